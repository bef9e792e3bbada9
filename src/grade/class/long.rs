//! Sheets with one row an answer, such as `student,id,answer`.

use std::collections::HashMap;

use super::handout::Listed;
use super::questions::Question;
use crate::class::columns::{self, is_in, words};
use crate::class::identity::folded;
use crate::class::table::Row;
use crate::grade::answers::AnswerOptions;
use crate::grade::join::ids::Id;
use crate::grade::names::{Name, Role};

/// The headings of a column that says which puzzle a row answers, each as its words joined.
const PUZZLE_HEADINGS: &str = "puzzle puzzleid question questionid problem problemid id";

#[derive(Clone, Copy)]
pub(super) struct LongColumns {
    puzzle: usize,
    pub question: Question,
}

/// One student's rows, sorted out.
pub(super) struct Placed<'a> {
    /// The last row for each of the student's puzzles.
    pub rows: Vec<Option<&'a Row>>,
    pub has_repeats: bool,
    /// The ids that are none of theirs.
    pub unknown: Vec<&'a str>,
}

impl LongColumns {
    pub fn find(headings: &[String], options: AnswerOptions<'_>) -> Option<Self> {
        let is_numbered = |heading: &String| heading.contains(|letter: char| letter.is_numeric());
        let with_role = |role: Role| {
            let has_role = |heading: &String| Name::new(heading.as_bytes()).role() == role;
            headings
                .iter()
                .position(|heading| !is_numbered(heading) && has_role(heading))
        };
        let headed = |known: &str| {
            headings
                .iter()
                .position(|heading| !is_numbered(heading) && is_in(known, &words(heading).concat()))
        };
        let puzzle = match options.id {
            Some(name) => columns::find(headings, name)?,
            None => PUZZLE_HEADINGS.split(' ').find_map(headed)?,
        };
        let answer = match options.claim {
            Some(name) => columns::find(headings, name)?,
            None => with_role(Role::Reply).or(with_role(Role::Label))?,
        };
        // In a form, `ID` numbers the responses.
        let is_from_form = super::headings::are_from_form(headings);
        let student_column = options
            .student
            .and_then(|name| columns::find(headings, name));
        if is_from_form && folded(&headings[puzzle]) == "id" || student_column == Some(puzzle) {
            return None;
        }
        let route = with_role(Role::Route);
        let question = Question { answer, route };
        Some(Self { puzzle, question })
    }

    pub fn place<'a>(&self, rows: &[&'a Row], puzzles: &[Listed]) -> Placed<'a> {
        let keys = puzzles.iter().map(|puzzle| key_of(&puzzle.id));
        let places: HashMap<_, usize> = keys.zip(0..).collect();
        let mut placed = Placed {
            rows: vec![None; puzzles.len()],
            has_repeats: false,
            unknown: Vec::new(),
        };
        for &row in rows {
            let id = &row.cells[self.puzzle];
            match places.get(&key_of(id)) {
                Some(&place) => placed.has_repeats |= placed.rows[place].replace(row).is_some(),
                None => placed.unknown.push(id),
            }
        }
        placed
    }
}

/// `1` and `1.0` are one id.
fn key_of(id: &str) -> String {
    let id = id.trim();
    match Id::plain(id.as_bytes()).number() {
        Some(number) => number.to_string(),
        None => id.to_owned(),
    }
}
