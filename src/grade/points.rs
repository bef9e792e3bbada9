//! From a gradebook's submissions to the points of a roster's students.

use std::collections::BTreeMap;

use super::gradebook::{Attendance, Score};
use crate::class::directory::Likeness;
use crate::class::import::{self, Points};
use crate::class::list_names;
use crate::class::roster::Roster;

/// Of one student's submissions, the last row of a sheet, else the best.
pub(crate) fn counting<'a>(scores: impl Iterator<Item = &'a Score>) -> Option<&'a Score> {
    scores.max_by_key(|score| {
        let row = match score.attendance {
            Attendance::Row(place) => place,
            Attendance::Present | Attendance::Absent => 0,
        };
        (score.error.is_none(), row, score.correct)
    })
}

/// Also gives the warnings, which name everyone whose points need a look. `title` is the heading of
/// the points.
pub(crate) fn of_roster(
    roster: &Roster,
    scores: &[Score],
    title: Option<&str>,
) -> (Points, Vec<String>) {
    let is_present = |score: &&Score| score.attendance != Attendance::Absent;
    let present: Vec<_> = scores.iter().filter(is_present).collect();
    let matches = roster
        .directory
        .find_all(present.iter().map(|score| &score.student));

    let mut notes = Notes::default();
    let mut handed_in = vec![Vec::new(); roster.students.len()];
    for (score, found) in present.into_iter().zip(matches) {
        let Some(found) = found else {
            notes.add(Note::Unknown, score.name.clone());
            continue;
        };
        if found.likeness == Likeness::Similar {
            let known = &roster.students[found.person].name;
            notes.add(Note::Similar, format!("{} as {known}", score.student.name));
        }
        handed_in[found.person].push(score);
    }

    let mut earned = Vec::new();
    let are_graded = import::are_graded(roster, title);
    for (index, (student, own)) in roster.students.iter().zip(handed_in).enumerate() {
        let cell = if are_graded[index] {
            Cell::Kept
        } else {
            Cell::Blank
        };
        let name = student.name.clone();
        let Some(score) = counting(own.iter().copied()) else {
            notes.add(Note::Absent(cell), name);
            earned.push(None);
            continue;
        };
        if score.error.is_some() {
            notes.add(Note::NotMarked(cell), name);
            earned.push(None);
            continue;
        }
        match score.attendance {
            _ if own.len() == 1 => {}
            Attendance::Row(_) => notes.add(Note::LastCounts, name),
            _ => notes.add(Note::BestCounts, name),
        }
        earned.push(Some(score.correct));
    }
    let possible = scores.iter().map(|score| score.total).max().unwrap_or(0);
    (Points { earned, possible }, notes.warnings())
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Note {
    Similar,
    LastCounts,
    BestCounts,
    NotMarked(Cell),
    Absent(Cell),
    Unknown,
}

/// What becomes of the cell of a student who gets no points.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Cell {
    Blank,
    Kept,
}

impl Note {
    fn words(self) -> &'static str {
        match self {
            Self::Similar => "matched to the roster by a similar name",
            Self::LastCounts => "the last row counts for those who answered under two names",
            Self::BestCounts => "the best file counts for those who handed in several",
            Self::NotMarked(Cell::Kept) => {
                "left with their earlier grade, since their work could not be marked"
            }
            Self::NotMarked(Cell::Blank) => "left blank, since their work could not be marked",
            Self::Absent(Cell::Kept) => "absent, and left with their earlier grade",
            Self::Absent(Cell::Blank) => "absent, and left blank",
            Self::Unknown => "unknown, or not told apart in the roster",
        }
    }
}

/// The students whom each note is about.
#[derive(Default)]
struct Notes(BTreeMap<Note, Vec<String>>);

impl Notes {
    fn add(&mut self, note: Note, name: String) {
        self.0.entry(note).or_default().push(name);
    }

    fn warnings(self) -> Vec<String> {
        let warning = |(note, names): (Note, Vec<String>)| {
            format!("{}: {}", note.words(), list_names(&names))
        };
        self.0.into_iter().map(warning).collect()
    }
}
