//! Makes a submission of each student's last row, and holds each student to their own puzzles.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};

use super::handout::PuzzleLists;
use super::questions::Questions;
use super::sheet::{self, Sheet};
use crate::class::directory::{Likeness, Match};
use crate::class::identity::{Identity, folded};
use crate::class::list_names;
use crate::class::roster::Roster;
use crate::class::table::Row;
use crate::error::{Printable, Result};
use crate::grade::claim::Require;
use crate::grade::gradebook::{Attendance, Score};
use crate::grade::intake::Received;
use crate::grade::join::Submission;
use crate::grade::task::Claims;
use crate::text::units::counted;

const NO_PUZZLES: &str = "no puzzles were assigned under this name";

/// A submission, and its entry in the gradebook.
pub(crate) struct Work {
    pub submission: Submission,
    pub score: Score,
}

/// The row of a student that counts.
struct Response<'a> {
    student: Identity,
    sheet: usize,
    row: &'a Row,
    /// Among the rows of all sheets.
    place: usize,
    is_repeated: bool,
}

pub(crate) struct Class<'a> {
    pub lists: &'a PuzzleLists,
    pub roster: Option<&'a Roster>,
    pub require: Require,
    pub warn: &'a dyn Fn(&str),
}

impl Class<'_> {
    /// `works` are those of the files that are no sheets.
    pub fn receive(&self, mut works: Vec<Work>, sheets: &[Sheet]) -> Result<Received> {
        let responses = self.last_rows(sheets);
        let of_files = works.iter().map(|work| &work.score.student);
        let of_rows = responses.iter().map(|response| &response.student);
        let matches = self.lists.directory.find_all(of_files.chain(of_rows));
        // A model may answer the whole file, whoever its puzzles were made for.
        let is_for_students = !sheets.is_empty() || matches.iter().any(Option::is_some);
        let is_personal = self.lists.are_personal() && is_for_students;

        let mut columns = Columns::default();
        for (response, found) in responses.iter().zip(&matches[works.len()..]) {
            let list = match found {
                Some(found) => Some(found.person),
                None if is_personal => None,
                None => Some(0),
            };
            works.push(self.work_of(response, list, sheets, &mut columns)?);
        }
        let mut handout = None;
        if is_personal {
            let owners = self.give_own_puzzles(&mut works, &matches);
            handout = Some(self.lists.handout(&owners));
        }
        let split = |work: Work| (work.submission, work.score);
        let (submissions, scores) = works.into_iter().map(split).unzip();
        Ok(Received {
            claims: Claims::InFiles(submissions),
            scores,
            handout,
            sheets: columns.descriptions,
        })
    }

    /// In the order in which the students first appear.
    fn last_rows<'s>(&self, sheets: &'s [Sheet]) -> Vec<Response<'s>> {
        let mut responses: Vec<Response<'_>> = Vec::new();
        let mut index_of = HashMap::new();
        let mut place = 0;
        for (index, sheet) in sheets.iter().enumerate() {
            for row in &sheet.table.rows {
                place += 1;
                let Some(student) = self.student_of(sheet, row) else {
                    continue;
                };
                let mut response = Response {
                    student,
                    sheet: index,
                    row,
                    place,
                    is_repeated: false,
                };
                match index_of.entry(self.key_of(&response.student)) {
                    Entry::Occupied(earlier) => {
                        response.is_repeated = true;
                        responses[*earlier.get()] = response;
                    }
                    Entry::Vacant(entry) => {
                        entry.insert(responses.len());
                        responses.push(response);
                    }
                }
            }
        }
        let repeated = responses.iter().filter(|response| response.is_repeated);
        let names: Vec<_> = repeated.map(|response| &response.student.name).collect();
        self.warn_of("the last row counts for those who have several", &names);
        responses
    }

    /// None for a row with neither a name nor an answer, such as one of averages.
    fn student_of(&self, sheet: &Sheet, row: &Row) -> Option<Identity> {
        let mut student = sheet.student(row);
        if !student.name.is_empty() {
            return Some(student);
        }
        if !sheet.has_answers(row) {
            return None;
        }
        (self.warn)(&format!("{}: the row names no student", row.place));
        student.name = format!("no name, {}", row.place);
        Some(student)
    }

    /// Case does not count, unless it is all that tells two known students apart.
    fn key_of(&self, student: &Identity) -> String {
        let name = &student.name;
        let is_shared_in_roster = self
            .roster
            .is_some_and(|roster| roster.directory.is_shared(name));
        if is_shared_in_roster || self.lists.directory.is_shared(name) {
            return name.clone();
        }
        folded(name)
    }

    /// `list` is that of the student's puzzles, if they have any.
    fn work_of(
        &self,
        response: &Response<'_>,
        list: Option<usize>,
        sheets: &[Sheet],
        columns: &mut Columns,
    ) -> Result<Work> {
        let mut claims = Vec::new();
        if let Some(list) = list {
            let questions = columns.of(self, sheets, response.sheet, list)?;
            claims = sheet::claims(response.row, questions, self.require);
        }
        let name = response.student.name.clone();
        let attendance = Attendance::Row(response.place);
        Ok(Work {
            submission: Submission::placed(name.clone(), String::new(), claims),
            score: Score::new(name, response.student.clone(), attendance),
        })
    }

    /// Adds the absent. Returns the owner, if any, whose puzzles each work answers.
    fn give_own_puzzles(
        &self,
        works: &mut Vec<Work>,
        matches: &[Option<Match>],
    ) -> Vec<Option<usize>> {
        let mut unknown = Vec::new();
        let mut similar = Vec::new();
        for (Work { score, .. }, found) in works.iter_mut().zip(matches) {
            let Some(found) = found else {
                unknown.push(score.name.clone());
                score.error = Some(NO_PUZZLES.to_owned());
                continue;
            };
            let owner = &self.lists.owners[found.person];
            if found.likeness == Likeness::Similar {
                similar.push(format!("{} as {}", score.student.name, owner.name));
            }
            if score.attendance != Attendance::Present {
                score.name.clone_from(&owner.name);
            }
            score.student = owner.clone();
        }

        let mut owners: Vec<_> = matches.iter().map(|found| Some((*found)?.person)).collect();
        let present: HashSet<_> = owners.iter().flatten().copied().collect();
        let mut absent = Vec::new();
        for (index, owner) in self.lists.owners.iter().enumerate() {
            if present.contains(&index) {
                continue;
            }
            let name = &owner.name;
            works.push(Work {
                submission: Submission::placed(name.clone(), String::new(), Vec::new()),
                score: Score::new(name.clone(), owner.clone(), Attendance::Absent),
            });
            owners.push(Some(index));
            absent.push(name);
        }
        self.warn_of("matched to their puzzles by a similar name", &similar);
        self.warn_of("unknown, with no puzzles under their names", &unknown);
        // A roster names them later.
        if self.roster.is_none() {
            self.warn_of("absent", &absent);
        }
        owners
    }

    fn warn_of<T: AsRef<str>>(&self, matter: &str, names: &[T]) {
        if !names.is_empty() {
            (self.warn)(&format!("{matter}: {}", list_names(names)));
        }
    }
}

/// The columns of each list of puzzles in each sheet, which are worked out once.
#[derive(Default)]
struct Columns {
    known: HashMap<(usize, usize), Questions>,
    /// Personal puzzles give the same words for every student.
    said: HashSet<String>,
    descriptions: Vec<String>,
}

impl Columns {
    fn of(
        &mut self,
        class: &Class<'_>,
        sheets: &[Sheet],
        index: usize,
        list: usize,
    ) -> Result<&Questions> {
        let entry = match self.known.entry((index, list)) {
            Entry::Occupied(entry) => return Ok(entry.into_mut()),
            Entry::Vacant(entry) => entry,
        };
        let sheet = &sheets[index];
        let name = Printable(&sheet.name);
        let questions = sheet.questions(class.lists.list(list))?;
        for warning in &questions.warnings {
            let warning = format!("{name}: {warning}");
            if self.said.insert(warning.clone()) {
                (class.warn)(&warning);
            }
        }
        let description = format!(
            "{name}: {} named by {}, with answers joined by {}",
            counted(sheet.table.rows.len() as u64, "row"),
            sheet.student_heading(),
            questions.joined_by
        );
        if self.said.insert(description.clone()) {
            self.descriptions.push(description);
        }
        Ok(entry.insert(questions))
    }
}
