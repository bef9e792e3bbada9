//! Response sheets: one row a student, and one column a puzzle.

use std::collections::HashSet;

use super::handout::Listed;
use super::headings::{self, Clarity, numbered};
use super::long::LongColumns;
use super::questions::{Matcher, Question, QuestionColumns};
use crate::class::columns::{StudentColumns, names_students};
use crate::class::identity::Identity;
use crate::class::list_names;
use crate::class::table::{Row, Table};
use crate::error::{At, Error, Printable, Result};
use crate::grade::answers::AnswerOptions;
use crate::grade::claim::{Claim, Doubt, Require};
use crate::grade::names::{Name, Role};
use crate::grade::reply::{self, Finish};
use crate::read::value::Value;
use crate::text::units::counted;

/// What Moodle writes where a student has given no answer.
const NO_ANSWER: &str = "-";

/// How much a table's headings look like those of a response sheet.
pub(crate) enum Signs {
    None,
    /// It is one if the other headings are puzzles' ids.
    Possible,
    Evident,
}

/// Whether a line is a sheet's header.
pub(crate) fn is_header(cells: &[Vec<u8>]) -> bool {
    let text = |cell: &Vec<u8>| String::from_utf8_lossy(cell).into_owned();
    let headings: Vec<_> = cells.iter().map(text).collect();
    // `first,17` is an id and its answer, but `Name,1` heads a sheet of one puzzle.
    if let [_, second] = &headings[..]
        && second.parse::<i64>().is_ok_and(|number| number != 1)
    {
        return false;
    }
    let has_students = headings.iter().any(|heading| names_students(heading));
    headings.len() > 1 && has_students
        || only_other_column(&headings).is_some()
        || is_form(&headings)
}

/// Whether the columns are a form's questions, whichever of the others names the students.
fn is_form(headings: &[String]) -> bool {
    let is_from_form = headings::are_from_form(headings);
    let mut questions = 0;
    for heading in headings {
        match numbered(heading).map(|found| found.clarity) {
            // With `task_id` there is one row a puzzle.
            None if !heading.contains(' ') && Name::new(heading.as_bytes()).says_id() => {
                return false;
            }
            None | Some(Clarity::UnknownWord) => {}
            Some(_) if is_from_form => questions += 1,
            // `response_1` and `response_2` may be a model's.
            Some(Clarity::Response) => {}
            Some(_) => questions += usize::from(headings::is_question(heading)),
        }
    }
    questions > 1 && questions < headings.len()
}

/// In `Badge,Q1,Q2` the one column that is no question must be that of the students.
fn only_other_column(headings: &[String]) -> Option<usize> {
    let is_question = |column: &usize| headings::is_question(&headings[*column]);
    let own = headings::own_columns(headings).into_iter();
    let (questions, mut others): (Vec<_>, Vec<_>) = own.partition(is_question);
    if others.len() > 1 {
        others.retain(|&column| !headings::is_bookkeeping(&headings[column]));
    }
    match others[..] {
        [only] if questions.len() > 1 && !headings::is_time(&headings[only]) => Some(only),
        _ => None,
    }
}

pub(crate) fn signs(headings: &[String], options: AnswerOptions<'_>) -> Signs {
    if options.student.is_some() {
        return Signs::Evident;
    }
    let students = StudentColumns::evident(headings);
    if !students.is_empty() && long_columns(headings, options).is_some() {
        return Signs::Evident;
    }
    if options.claim.is_some() || options.id.is_some() {
        return Signs::None;
    }
    if students.is_empty() {
        return match only_other_column(headings) {
            Some(_) => Signs::Possible,
            None if is_form(headings) => Signs::Evident,
            None => Signs::None,
        };
    }
    let is_from_form = headings::are_from_form(headings);
    let mut questions = 0;
    let mut has_claims = false;
    for column in headings::own_columns(headings) {
        let heading = &headings[column];
        if numbered(heading).is_some() {
            questions += 1;
        } else if !students.contains(column) && heading.split(' ').count() <= 2 {
            has_claims |= Name::new(heading.as_bytes()).role() != Role::Other;
        }
    }
    // `student,id,answer` has one row an answer.
    match (questions, has_claims) {
        (2.., _) | (1, false) => Signs::Evident,
        (_, true) => Signs::None,
        _ if is_from_form => Signs::Evident,
        _ => Signs::Possible,
    }
}

/// Without students to expect, `name,id,answer` is one submission.
fn long_columns(headings: &[String], options: AnswerOptions<'_>) -> Option<LongColumns> {
    if !options.has_students && options.student.is_none() {
        return None;
    }
    LongColumns::find(headings, options)
}

pub(crate) struct Sheet {
    pub name: String,
    pub table: Table,
    /// The student who handed in this file. All its rows are theirs, whatever name they give.
    pub owner: Option<Identity>,
    /// If it has one row an answer, and not one a student.
    pub(super) long: Option<LongColumns>,
    students: StudentColumns,
    /// Whether no heading says that its column has the students.
    is_guessed: bool,
    /// Those that may hold answers.
    columns: Vec<usize>,
}

impl Sheet {
    pub fn new(name: String, table: Table, options: AnswerOptions<'_>) -> Result<Self> {
        let headings = &table.header.headings;
        let evident = StudentColumns::evident(headings);
        let mut columns = headings::own_columns(headings);
        columns.retain(|&column| !evident.contains(column));
        let is_guessed = options.student.is_none() && evident.is_empty();
        let students = match (options.student, only_other_column(headings)) {
            (Some(chosen), _) => StudentColumns::chosen(headings, chosen).at(Printable(&name))?,
            (None, Some(column)) if is_guessed => StudentColumns::only(column),
            (None, None) if is_guessed => {
                let cause = format!(
                    "no column says who the students are; name it with --student; the columns are {}",
                    list_names(headings)
                );
                return Err(Error::usage(cause).at(Printable(&name)));
            }
            (None, _) => evident,
        };
        columns.retain(|&column| !students.contains(column));
        Ok(Self {
            name,
            long: long_columns(headings, options),
            table,
            owner: None,
            students,
            is_guessed,
            columns,
        })
    }

    /// Whether the puzzles bear out that it is a response sheet. In `name,value` the names may be
    /// those of the puzzles.
    pub fn fits(&self, puzzles: &[Listed], options: AnswerOptions<'_>) -> bool {
        if options.student.is_some() {
            return true;
        }
        let rows = &self.table.rows;
        let ids: HashSet<_> = puzzles.iter().map(|puzzle| &puzzle.id).collect();
        let names_puzzle = |row: &&Row| {
            let name = self.students.student(&row.cells).name;
            // Students may be numbered from 1 too.
            ids.contains(&name) && (self.is_guessed || name.parse::<u64>().is_err())
        };
        if 2 * rows.iter().filter(names_puzzle).count() > rows.len() {
            return false;
        }
        match signs(&self.table.header.headings, options) {
            Signs::Evident => true,
            _ => self.matcher(puzzles).has_any(),
        }
    }

    /// Fails if the columns cannot be joined to the puzzles.
    pub fn check(&self, puzzles: &[Listed]) -> Result<()> {
        if self.long.is_none() {
            self.questions(puzzles)?;
        }
        Ok(())
    }

    pub(super) fn student(&self, row: &Row) -> Identity {
        match &self.owner {
            Some(owner) => owner.clone(),
            None => self.students.student(&row.cells),
        }
    }

    /// For the summary.
    pub(super) fn describe(&self, joined_by: &str) -> String {
        format!(
            "{}: {} named by {}, with answers joined by {joined_by}",
            Printable(&self.name),
            counted(self.table.rows.len() as u64, "row"),
            self.students.describe(&self.table),
        )
    }

    /// Whether the row is no response, as one of averages is not.
    pub(super) fn is_filler(&self, row: &Row) -> bool {
        let headings = &self.table.header.headings;
        let is_filled = |&column: &usize| {
            is_answer(&row.cells[column]) && !headings::is_bookkeeping(&headings[column])
        };
        if row.is_damaged || self.columns.iter().any(is_filled) {
            return false;
        }
        let student = self.students.student(&row.cells);
        student.name.is_empty() || self.students.is_only_a_label(&row.cells)
    }

    /// The columns that hold the answers to these puzzles.
    pub(super) fn answer_columns(&self, puzzles: &[Listed]) -> Result<Vec<usize>> {
        let questions = match self.long {
            Some(long) => vec![long.question],
            None => self.questions(puzzles)?.by_place.into_values().collect(),
        };
        let columns_of = |question: Question| [Some(question.answer), question.route];
        Ok(questions
            .into_iter()
            .flat_map(columns_of)
            .flatten()
            .collect())
    }

    /// When the form took the row, if it says so.
    pub(super) fn time_of<'r>(&self, row: &'r Row) -> Option<&'r str> {
        let mut headings = self.table.header.headings.iter();
        let column = headings.position(|heading| headings::is_time(heading))?;
        Some(&row.cells[column])
    }

    /// The columns of one student's puzzles.
    pub(super) fn questions(&self, puzzles: &[Listed]) -> Result<QuestionColumns> {
        self.matcher(puzzles).questions().at(Printable(&self.name))
    }

    fn matcher<'a>(&'a self, puzzles: &'a [Listed]) -> Matcher<'a> {
        Matcher {
            headings: &self.table.header.headings,
            columns: &self.columns,
            puzzles,
        }
    }
}

pub(super) fn is_answer(cell: &str) -> bool {
    !matches!(cell.trim(), "" | NO_ANSWER)
}

/// A row's claims, in the order of the puzzles.
pub(super) fn claims(row: &Row, questions: &QuestionColumns, require: Require) -> Vec<Claim> {
    let mut claims = Vec::new();
    for (&place, &question) in &questions.by_place {
        claims.resize(place, Claim::NOTHING);
        claims.push(claim(row, question, require));
    }
    claims
}

/// A cell is one answer, even if it spells a list.
pub(super) fn claim(row: &Row, question: Question, require: Require) -> Claim {
    if row.is_damaged {
        return Claim::unreadable(Doubt::BadRecord);
    }
    let cell = |column: usize| match row.cells[column].trim() {
        NO_ANSWER => "",
        text => text,
    };
    let claim = reply::read(cell(question.answer), Finish::Complete, require);
    match question.route {
        Some(column) if require != Require::Number => {
            claim.and_route(Some(Value::Text(cell(column).as_bytes())))
        }
        _ => claim,
    }
}
