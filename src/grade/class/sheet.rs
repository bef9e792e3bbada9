//! Response sheets: one row a student, and one column a puzzle.

use std::collections::HashSet;

use super::handout::Listed;
use super::headings::{self, numbered};
use super::questions::{Matcher, Question, Questions};
use crate::class::columns::{StudentColumns, names_students};
use crate::class::identity::Identity;
use crate::class::table::{Row, Table};
use crate::error::{At, Printable, Result};
use crate::grade::answers::AnswerOptions;
use crate::grade::claim::{Claim, Doubt, Require};
use crate::grade::names::{Name, Role};
use crate::grade::reply::{self, Finish};
use crate::read::value::Value;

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
    let names_students = |cell: &Vec<u8>| names_students(&String::from_utf8_lossy(cell));
    cells.len() > 1 && cells.iter().any(names_students)
}

pub(crate) fn signs(headings: &[String], options: AnswerOptions<'_>) -> Signs {
    if options.student.is_some() {
        return Signs::Evident;
    }
    let students = StudentColumns::evident(headings);
    if students.is_empty() || options.claim.is_some() || options.id.is_some() {
        return Signs::None;
    }
    let is_from_form = headings.iter().any(|heading| headings::is_time(heading));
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

pub(crate) struct Sheet {
    pub name: String,
    pub table: Table,
    students: StudentColumns,
    /// Those that may hold answers.
    columns: Vec<usize>,
}

impl Sheet {
    /// `chosen` is the column that `--student` names.
    pub fn new(name: String, table: Table, chosen: Option<&str>) -> Result<Self> {
        let headings = &table.header.headings;
        let evident = StudentColumns::evident(headings);
        let mut columns = headings::own_columns(headings);
        columns.retain(|&column| !evident.contains(column));
        let students = match chosen {
            Some(chosen) => StudentColumns::chosen(headings, chosen).at(Printable(&name))?,
            None => evident,
        };
        columns.retain(|&column| !students.contains(column));
        Ok(Self {
            name,
            table,
            students,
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
            let name = self.student(row).name;
            // Students may be numbered from 1 too.
            ids.contains(&name) && name.parse::<u64>().is_err()
        };
        if 2 * rows.iter().filter(names_puzzle).count() > rows.len() {
            return false;
        }
        match signs(&self.table.header.headings, options) {
            Signs::Evident => true,
            _ => self.matcher(puzzles).has_any(),
        }
    }

    pub fn student(&self, row: &Row) -> Identity {
        self.students.student(&row.cells)
    }

    /// For the summary.
    pub fn student_heading(&self) -> String {
        self.students.describe(&self.table.header.headings)
    }

    /// Whether anything stands where answers may.
    pub fn has_answers(&self, row: &Row) -> bool {
        let headings = &self.table.header.headings;
        let is_filled = |&column: &usize| {
            let cell = row.cells[column].trim();
            !cell.is_empty() && cell != NO_ANSWER && !headings::is_bookkeeping(&headings[column])
        };
        row.is_damaged || self.columns.iter().any(is_filled)
    }

    /// The columns of one student's puzzles.
    pub(super) fn questions(&self, puzzles: &[Listed]) -> Result<Questions> {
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

/// A row's claims, in the order of the puzzles.
pub(super) fn claims(row: &Row, questions: &Questions, require: Require) -> Vec<Claim> {
    let mut claims = Vec::new();
    for (&place, &question) in &questions.by_place {
        claims.resize(place, Claim::NOTHING);
        claims.push(claim(row, question, require));
    }
    claims
}

/// A cell is one answer, even if it spells a list.
fn claim(row: &Row, question: Question, require: Require) -> Claim {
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
