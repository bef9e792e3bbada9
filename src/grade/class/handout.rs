//! Who has which puzzles. A puzzle with a `student` is that student's, and any other is everyone's.

use std::collections::HashMap;

use crate::class::assignment::STUDENT;
use crate::class::directory::Directory;
use crate::class::identity::{Identity, Kind};
use crate::class::roster::Roster;
use crate::error::{Error, Result};
use crate::grade::look_ahead::again_with_fields;
use crate::job::{Job, Task, Worker};
use crate::read::Reader;
use crate::read::record::RecordView;
use crate::runtime::engine::Engine;

/// What is known of a puzzle before it is graded.
#[derive(Clone)]
pub(crate) struct Listed {
    pub id: String,
    /// From 1: in its file if there is only one, else among the student's puzzles.
    pub position: u64,
    /// In the run, from 0.
    index: u64,
    student: Option<String>,
    is_bad: bool,
}

/// The puzzles of a run, student by student.
#[derive(Default)]
pub(crate) struct PuzzleLists {
    /// Those who have puzzles of their own. Without any, there is one list, which is everyone's.
    pub owners: Vec<Identity>,
    pub directory: Directory,
    /// One for each owner.
    lists: Vec<Vec<Listed>>,
    count: usize,
}

impl PuzzleLists {
    /// The roster lends an owner's other names, so that an address finds puzzles under a login.
    pub fn read(engine: &Engine, reader: &Reader<'_>, roster: Option<&Roster>) -> Result<Self> {
        let mut puzzles = Vec::new();
        let again = again_with_fields(reader);
        Job::new(engine, &mut []).read(again, &List, |more| {
            puzzles.extend(more);
            Ok(())
        })?;

        let mut all = Self::sorted_by_owner(puzzles);
        if !all.owners.is_empty() || reader.listing.has_several_files() {
            for list in &mut all.lists {
                for (puzzle, position) in list.iter_mut().zip(1..) {
                    puzzle.position = position;
                }
            }
        }
        if let Some(roster) = roster {
            let found = roster.directory.find_all(all.owners.iter());
            for (owner, found) in all.owners.iter_mut().zip(found) {
                let Some(found) = found else { continue };
                for alias in &roster.students[found.person].aliases {
                    owner.add(alias.kind, &alias.text);
                }
            }
        }
        all.directory = Directory::new(&all.owners);
        Ok(all)
    }

    fn sorted_by_owner(puzzles: Vec<Listed>) -> Self {
        let mut all = Self {
            count: puzzles.len(),
            ..Self::default()
        };
        let mut index_of = HashMap::new();
        for name in puzzles.iter().filter_map(|puzzle| puzzle.student.clone()) {
            index_of.entry(name).or_insert_with_key(|name| {
                let mut owner = Identity::default();
                owner.add(Kind::Chosen, name);
                all.owners.push(owner);
                all.owners.len() - 1
            });
        }
        if all.owners.is_empty() {
            all.lists = vec![puzzles];
            return all;
        }
        all.lists = vec![Vec::new(); all.owners.len()];
        for puzzle in puzzles {
            match &puzzle.student {
                Some(name) => all.lists[index_of[name]].push(puzzle),
                // Its student may be in the part that could not be read.
                None if puzzle.is_bad => {}
                None => all
                    .lists
                    .iter_mut()
                    .for_each(|list| list.push(puzzle.clone())),
            }
        }
        all
    }

    pub fn are_personal(&self) -> bool {
        !self.owners.is_empty()
    }

    /// One owner's puzzles. Where they are not personal, the list 0 is everyone's.
    pub fn list(&self, owner: usize) -> &[Listed] {
        &self.lists[owner]
    }

    /// `owners` has the owner, if any, whose puzzles each submission answers.
    pub fn handout(&self, owners: &[Option<usize>]) -> Handout {
        let mut seats = vec![Vec::new(); self.count];
        for (submission, owner) in owners.iter().enumerate() {
            let Some(owner) = *owner else { continue };
            for (puzzle, place) in self.lists[owner].iter().zip(0..) {
                seats[puzzle.index as usize].push(Seat { submission, place });
            }
        }
        Handout { seats }
    }
}

/// A submission that has a puzzle.
#[derive(Clone, Copy)]
pub(crate) struct Seat {
    pub submission: usize,
    /// Where the puzzle stands among its own, from 0.
    pub place: u64,
}

pub(crate) struct Handout {
    /// For each puzzle of the run, in the order of the submissions.
    seats: Vec<Vec<Seat>>,
}

impl Handout {
    pub fn seats(&self, puzzle: u64) -> &[Seat] {
        self.seats.get(puzzle as usize).map_or(&[], Vec::as_slice)
    }
}

struct List;

fn listed(record: &RecordView<'_>) -> Listed {
    let mut student = None;
    if let Some(value) = record.value(STUDENT.name)
        && !value.is_null()
        && !value.text().trim().is_empty()
    {
        student = Some(value.text().trim().to_owned());
    }
    Listed {
        id: record.id().into_owned(),
        position: record.position,
        index: record.index,
        student,
        is_bad: record.failure().is_some(),
    }
}

impl Task for List {
    type Tally = Vec<Listed>;

    fn run(
        &self,
        record: &RecordView<'_>,
        _: &mut Worker<'_>,
        list: &mut Vec<Listed>,
    ) -> Result<()> {
        list.push(listed(record));
        Ok(())
    }

    fn reject(&self, record: &RecordView<'_>, _: &Error, list: &mut Vec<Listed>) {
        list.push(listed(record));
    }
}
