//! Makes a submission of each student's last row, and holds each student to their own puzzles.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};

use super::handout::PuzzleLists;
use super::long::LongColumns;
use super::questions::QuestionColumns;
use super::sheet::{self, Sheet};
use super::times;
use crate::class::directory::{Likeness, Match};
use crate::class::identity::{Identity, folded};
use crate::class::list_names;
use crate::class::roster::Roster;
use crate::class::table::Row;
use crate::error::{Printable, Result};
use crate::grade::claim::{Claim, Require};
use crate::grade::gradebook::{Attendance, Score};
use crate::grade::intake::Received;
use crate::grade::join::Submission;
use crate::grade::task::Claims;

const NO_PUZZLES: &str = "no puzzles were assigned under this name";

/// A submission, and its entry in the gradebook.
pub(crate) struct Work {
    pub submission: Submission,
    pub score: Score,
}

/// What counts of one student.
struct Response<'a> {
    student: Identity,
    sheet: usize,
    /// Their last row; or all of them, where each has one answer.
    rows: Vec<&'a Row>,
    /// That of the last, among the rows of all sheets.
    place: usize,
    has_answers: bool,
    is_repeated: bool,
}

/// Finds out whose each file and row is, and which puzzles it answers.
pub(crate) struct Matching<'a> {
    pub lists: &'a PuzzleLists,
    pub roster: Option<&'a Roster>,
    pub require: Require,
    pub warn: &'a dyn Fn(&str),
}

impl Matching<'_> {
    /// `works` are those of the files that are no sheets.
    pub fn receive(&self, mut works: Vec<Work>, sheets: &[Sheet]) -> Result<Received> {
        let responses = self.last_rows(sheets)?;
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
            is_class: is_for_students,
            sheets: columns.descriptions,
        })
    }

    /// In the order in which the students first appear.
    fn last_rows<'s>(&self, sheets: &'s [Sheet]) -> Result<Vec<Response<'s>>> {
        let mut responses: Vec<Response<'_>> = Vec::new();
        let mut index_of = HashMap::new();
        let mut place = 0;
        let mut out_of_order = Vec::new();
        for (index, sheet) in sheets.iter().enumerate() {
            let answer_columns = sheet.answer_columns(self.lists.list(0))?;
            for row in &sheet.table.rows {
                place += 1;
                if sheet.is_filler(row) {
                    continue;
                }
                let is_answered = |&column: &usize| sheet::is_answer(&row.cells[column]);
                let has_answers = row.is_damaged || answer_columns.iter().any(is_answered);
                let mut response = Response {
                    student: self.student_of(sheet, row),
                    sheet: index,
                    rows: vec![row],
                    place,
                    has_answers,
                    is_repeated: false,
                };
                match index_of.entry(self.key_of(&response.student)) {
                    Entry::Occupied(entry) => {
                        let earlier: &mut Response<'_> = &mut responses[*entry.get()];
                        let is_same_sheet = earlier.sheet == index;
                        if earlier.has_answers && !has_answers {
                            // Such as an attempt that was opened and never finished.
                            earlier.is_repeated |= sheet.long.is_none();
                        } else if sheet.long.is_some() && is_same_sheet {
                            earlier.rows.push(row);
                            earlier.place = place;
                            earlier.has_answers = has_answers;
                        } else {
                            if is_same_sheet
                                && earlier.has_answers
                                && is_older(sheet, row, earlier.rows[0])
                            {
                                out_of_order.push(response.student.name.clone());
                            }
                            response.is_repeated = true;
                            *earlier = response;
                        }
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
        self.warn_of(
            "the last row with answers counts for those who have several",
            &names,
        );
        out_of_order.dedup();
        let matter =
            "a lower row is older than one above it, so sort the sheet with the oldest first";
        self.warn_of(matter, &out_of_order);
        Ok(responses)
    }

    fn student_of(&self, sheet: &Sheet, row: &Row) -> Identity {
        let mut student = sheet.student(row);
        if student.name.is_empty() {
            (self.warn)(&format!("{}: the row names no student", row.place));
            student.name = format!("no name, {}", row.place);
        }
        student
    }

    /// Case does not count, unless it is all that tells two known students apart.
    fn key_of(&self, student: &Identity) -> (String, Option<String>) {
        let name = &student.name;
        // Namesakes in a platform's download differ in their numbers.
        let number = student.platform_number().map(str::to_owned);
        let is_shared_in_roster = self
            .roster
            .is_some_and(|roster| roster.directory.is_shared(name));
        if is_shared_in_roster || self.lists.directory.is_shared(name) {
            return (name.clone(), number);
        }
        (folded(name), number)
    }

    /// `list` is that of the student's puzzles, if they have any.
    fn work_of(
        &self,
        response: &Response<'_>,
        list: Option<usize>,
        sheets: &[Sheet],
        columns: &mut Columns,
    ) -> Result<Work> {
        let sheet = &sheets[response.sheet];
        let claims = match (list, sheet.long) {
            (None, _) => Vec::new(),
            (Some(list), Some(long)) => {
                columns.describe(sheet, "their ids");
                self.claims_in_rows(response, long, list)
            }
            (Some(list), None) => {
                let questions = columns.of(self, sheets, response.sheet, list)?;
                sheet::claims(response.rows[0], questions, self.require)
            }
        };
        let name = response.student.name.clone();
        // An empty row must not count over one that the student filled in under another name.
        let place = if response.has_answers {
            response.place
        } else {
            0
        };
        let attendance = Attendance::Row(place);
        Ok(Work {
            submission: Submission::placed(name.clone(), String::new(), claims),
            score: Score::new(name, response.student.clone(), attendance),
        })
    }

    fn claims_in_rows(
        &self,
        response: &Response<'_>,
        long: LongColumns,
        list: usize,
    ) -> Vec<Claim> {
        let name = Printable(&response.student.name);
        let placed = long.place(&response.rows, self.lists.list(list));
        if placed.has_repeats {
            (self.warn)(&format!("{name}: the last of a puzzle's answers counts"));
        }
        self.warn_of(&format!("{name}: no puzzle has these ids"), &placed.unknown);
        let claim_in = |row: Option<&Row>| match row {
            Some(row) => sheet::claim(row, long.question, self.require),
            None => Claim::NOTHING,
        };
        placed.rows.into_iter().map(claim_in).collect()
    }

    /// Adds the absent. Returns the owner, if any, whose puzzles each work answers.
    fn give_own_puzzles(
        &self,
        works: &mut Vec<Work>,
        matches: &[Option<Match>],
    ) -> Vec<Option<usize>> {
        let mut unknown = Vec::new();
        let mut similar = Vec::new();
        let students = works.iter().map(|work| &work.score.student);
        let enrolled = self
            .roster
            .map(|roster| roster.directory.find_all(students));
        for (index, (Work { score, .. }, found)) in works.iter_mut().zip(matches).enumerate() {
            let Some(found) = found else {
                score.error = Some(NO_PUZZLES.to_owned());
                if enrolled
                    .as_ref()
                    .is_some_and(|found| found[index].is_none())
                {
                    // The roster names them as unknown. By then the others go by their logins, and
                    // an outside address would pass for the school's.
                    score
                        .student
                        .aliases
                        .retain(|alias| !alias.text.contains('@'));
                } else {
                    unknown.push(score.name.clone());
                }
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

fn is_older(sheet: &Sheet, row: &Row, other: &Row) -> bool {
    let stamps = sheet.time_of(row).zip(sheet.time_of(other));
    stamps.is_some_and(|(time, other)| times::is_surely_before(time, other))
}

/// The columns of each list of puzzles in each sheet, which are worked out once.
#[derive(Default)]
struct Columns {
    known: HashMap<(usize, usize), QuestionColumns>,
    /// Personal puzzles give the same words for every student.
    said: HashSet<String>,
    descriptions: Vec<String>,
}

impl Columns {
    fn of(
        &mut self,
        matching: &Matching<'_>,
        sheets: &[Sheet],
        index: usize,
        list: usize,
    ) -> Result<&QuestionColumns> {
        if !self.known.contains_key(&(index, list)) {
            let sheet = &sheets[index];
            let questions = sheet.questions(matching.lists.list(list))?;
            for warning in &questions.warnings {
                let warning = format!("{}: {warning}", Printable(&sheet.name));
                if self.said.insert(warning.clone()) {
                    (matching.warn)(&warning);
                }
            }
            self.describe(sheet, questions.joined_by);
            self.known.insert((index, list), questions);
        }
        Ok(&self.known[&(index, list)])
    }

    fn describe(&mut self, sheet: &Sheet, joined_by: &str) {
        let description = sheet.describe(joined_by);
        if sheet.owner.is_none() && self.said.insert(description.clone()) {
            self.descriptions.push(description);
        }
    }
}
