//! Which column of a response sheet answers which puzzle.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::handout::Listed;
use super::headings::{self, Clarity};
use crate::class::identity::folded;
use crate::class::list_names;
use crate::error::{Error, Result, excerpt};
use crate::grade::join::ids::Id;

/// The columns of one puzzle.
#[derive(Clone, Copy)]
pub(super) struct Question {
    pub answer: usize,
    /// A second column, which asks for the route.
    pub route: Option<usize>,
}

pub(super) struct QuestionColumns {
    /// By the puzzle's place among the student's own.
    pub by_place: BTreeMap<usize, Question>,
    /// For the summary.
    pub joined_by: &'static str,
    pub warnings: Vec<String>,
}

/// A column that may answer a puzzle.
#[derive(Clone, Copy)]
struct Link {
    column: usize,
    place: usize,
    clarity: Clarity,
}

#[derive(Clone, Copy)]
struct NumberedColumn {
    column: usize,
    number: u64,
    clarity: Clarity,
}

/// Holds a sheet's columns against one student's puzzles.
pub(super) struct Matcher<'a> {
    pub headings: &'a [String],
    /// Those that name no student, and are not about another column.
    pub columns: &'a [usize],
    pub puzzles: &'a [Listed],
}

impl Matcher<'_> {
    pub fn questions(&self) -> Result<QuestionColumns> {
        let mut questions = QuestionColumns {
            by_place: BTreeMap::new(),
            joined_by: "the ids in their headings",
            warnings: Vec::new(),
        };
        let mut links = self.by_id();
        let numbered = self.numbered_columns(&links);
        if !numbered.is_empty() {
            questions.joined_by = "the numbers in their headings";
            links.extend(self.by_number(&numbered, &mut questions.warnings)?);
        }
        if links.is_empty() {
            questions.joined_by = "order";
            links = self.by_order(&mut questions.warnings)?;
        }
        // Stable, so that a message names two columns in their order.
        links.sort_by_key(|link| (link.place, link.clarity));
        for rivals in links.chunk_by(|one, other| one.place == other.place) {
            let question = self.choose(rivals)?;
            questions.by_place.insert(rivals[0].place, question);
        }

        let places = 0..self.puzzles.len();
        let unasked = places.filter(|place| !questions.by_place.contains_key(place));
        let ids: Vec<_> = unasked.map(|place| &self.puzzles[place].id).collect();
        if !ids.is_empty() {
            let warning = format!("no column answers these puzzles: {}", list_names(&ids));
            questions.warnings.push(warning);
        }
        Ok(questions)
    }

    /// Whether any column is headed by a puzzle's id or number.
    pub fn has_any(&self) -> bool {
        !self.by_id().is_empty() || !self.numbered_columns(&[]).is_empty()
    }

    /// The columns headed `classic`, `classic: what is…` or `classic route`.
    fn by_id(&self) -> Vec<Link> {
        let places = self.places_by(|puzzle| match number_in(puzzle) {
            Some(_) => None,
            None => Some(folded(&puzzle.id)),
        });
        let mut links = Vec::new();
        for &column in self.columns {
            let heading = folded(&self.headings[column]);
            let before = |end| heading.split(end).next().unwrap_or_default();
            let starts = [&heading, before(":"), before(". "), before(" route")];
            if let Some(&place) = starts.iter().find_map(|start| places.get(*start)) {
                links.push(Link {
                    column,
                    place,
                    clarity: Clarity::Response,
                });
            }
        }
        links
    }

    fn numbered_columns(&self, taken: &[Link]) -> Vec<NumberedColumn> {
        let mut is_taken = vec![false; self.headings.len()];
        taken.iter().for_each(|link| is_taken[link.column] = true);
        let mut numbered = Vec::new();
        for &column in self.columns.iter().filter(|&&column| !is_taken[column]) {
            if let Some(found) = headings::numbered(&self.headings[column]) {
                numbered.push(NumberedColumn {
                    column,
                    number: found.number,
                    clarity: found.clarity,
                });
            }
        }
        // Beside `Q1`, a column `Week 2` is no puzzle's.
        let is_clear = |column: &NumberedColumn| column.clarity < Clarity::UnknownWord;
        if !taken.is_empty() || numbered.iter().any(is_clear) {
            numbered.retain(is_clear);
        }
        // Beside `Puzzle 1`, a column too many such as `1. Your section` has the form's own number.
        let mut answers = numbered.clone();
        answers.retain(|column| !headings::asks_for_route(&self.headings[column.column]));
        let has_named = answers
            .iter()
            .any(|column| column.clarity == Clarity::Named);
        if has_named && answers.len() > self.puzzles.len() {
            numbered.retain(|column| column.clarity <= Clarity::Named);
        }
        numbered
    }

    /// The numbers are the puzzles' ids, unless more of them fit as positions.
    fn by_number(
        &self,
        numbered: &[NumberedColumn],
        warnings: &mut Vec<String>,
    ) -> Result<Vec<Link>> {
        let ids = self.places_by(number_in);
        let positions = self.places_by(|puzzle| Some(puzzle.position));
        let fitting = |places: &HashMap<u64, usize>| {
            let columns = numbered.iter();
            columns
                .filter(|column| places.contains_key(&column.number))
                .count()
        };
        let differ =
            |column: &NumberedColumn| ids.get(&column.number) != positions.get(&column.number);
        if fitting(&ids) == fitting(&positions) && numbered.iter().any(differ) {
            let warning = "the numbers in the headings are taken as the puzzles' ids, which are \
                           not their positions in the file";
            warnings.push(warning.to_owned());
        }
        let places = if fitting(&positions) > fitting(&ids) {
            &positions
        } else {
            &ids
        };
        if fitting(places) < numbered.len() && self.is_shifted(numbered) {
            let columns = Vec::from_iter(numbered.iter().map(|column| column.column));
            return Ok(self.in_order(&columns, warnings));
        }
        if self.may_be_shifted(numbered, places) {
            return Err(self.unclear_numbers(numbered, places));
        }

        let mut links = Vec::new();
        let mut unknown = Vec::new();
        for column in numbered {
            match places.get(&column.number) {
                Some(&place) => links.push(Link {
                    column: column.column,
                    place,
                    clarity: column.clarity,
                }),
                None => unknown.push(&self.headings[column.column]),
            }
        }
        if !unknown.is_empty() {
            warnings.push(format!(
                "no puzzle has these columns: {}",
                list_names(&unknown)
            ));
        }
        Ok(links)
    }

    /// Whether some numbered columns are no puzzle's, and the headings do not show which.
    fn may_be_shifted(&self, numbered: &[NumberedColumn], places: &HashMap<u64, usize>) -> bool {
        let count = self.puzzles.len();
        let counts_from_one = (1..=count as u64).all(|number| places.contains_key(&number));
        let numbers: HashSet<_> = numbered.iter().map(|column| column.number).collect();
        let fits = |column: &NumberedColumn| places.contains_key(&column.number);
        if !counts_from_one || numbers.len() < count || numbered.iter().all(fits) {
            return false;
        }
        // After three questions for the health, `4. Any comments?` leaves no doubt.
        let is_clear = |column: &NumberedColumn| {
            let asks_for_health = headings::asks_for_health(&self.headings[column.column]);
            column.clarity == Clarity::Named || asks_for_health == fits(column)
        };
        !numbered.iter().all(is_clear)
    }

    fn unclear_numbers(&self, numbered: &[NumberedColumn], places: &HashMap<u64, usize>) -> Error {
        const MOST_SHOWN: usize = 30;
        let mut mapping = Vec::new();
        for column in numbered.iter().take(MOST_SHOWN) {
            let puzzle = match places.get(&column.number) {
                Some(&place) => format!("puzzle {}", excerpt(&self.puzzles[place].id)),
                None => "none".to_owned(),
            };
            mapping.push(format!(
                "{} to {puzzle}",
                excerpt(&self.headings[column.column])
            ));
        }
        Error::usage(format_args!(
            "not every numbered column can be a puzzle's, and their numbers would join {}; head the \
             puzzles' columns `Puzzle 1`, `Puzzle 2` and so on, and take the numbers off the others",
            mapping.join(", ")
        ))
    }

    /// Whether the form has numbered other questions before those of the puzzles.
    fn is_shifted(&self, numbered: &[NumberedColumn]) -> bool {
        let follows =
            |pair: &[NumberedColumn]| pair[0].number.checked_add(1) == Some(pair[1].number);
        numbered.len() == self.puzzles.len() && numbered.windows(2).all(follows)
    }

    fn by_order(&self, warnings: &mut Vec<String>) -> Result<Vec<Link>> {
        let mut columns = self.columns.to_vec();
        columns.retain(|&column| !headings::is_bookkeeping(&self.headings[column]));
        if columns.len() != self.puzzles.len() {
            return Err(Error::usage(format_args!(
                "no column is headed by a puzzle's number or id, as `Q1` and `1. What is…` are; the \
                 columns are {}",
                list_names(self.headings)
            )));
        }
        Ok(self.in_order(&columns, warnings))
    }

    fn in_order(&self, columns: &[usize], warnings: &mut Vec<String>) -> Vec<Link> {
        let headings = Vec::from_iter(
            columns
                .iter()
                .map(|&column| excerpt(&self.headings[column])),
        );
        warnings.push(format!(
            "the headings do not say which puzzle is which, so these columns are taken in order: {}",
            headings.join(", ")
        ));
        let link = |(place, &column)| Link {
            column,
            place,
            clarity: Clarity::Puzzle,
        };
        columns.iter().enumerate().map(link).collect()
    }

    /// Of the columns of one puzzle, the clearest first.
    fn choose(&self, rivals: &[Link]) -> Result<Question> {
        let asks_for_route = |link: &&Link| headings::asks_for_route(&self.headings[link.column]);
        let (routes, answers): (Vec<&Link>, Vec<&Link>) = rivals.iter().partition(asks_for_route);
        for links in [&answers, &routes] {
            if let [one, other, ..] = &links[..]
                && one.clarity == other.clarity
            {
                return Err(Error::usage(format_args!(
                    "both {} and {} seem to answer puzzle {}; rename or delete one of these columns",
                    excerpt(&self.headings[one.column]),
                    excerpt(&self.headings[other.column]),
                    excerpt(&self.puzzles[one.place].id)
                )));
            }
        }
        let route = routes.first().map(|link| link.column);
        Ok(match answers.first() {
            Some(link) => Question {
                answer: link.column,
                route,
            },
            None => Question {
                answer: rivals[0].column,
                route: None,
            },
        })
    }

    /// The place of each puzzle under a key that no other has.
    fn places_by<K: Eq + std::hash::Hash>(
        &self,
        key_of: impl Fn(&Listed) -> Option<K>,
    ) -> HashMap<K, usize> {
        let mut places = HashMap::new();
        let mut shared = Vec::new();
        for (place, puzzle) in self.puzzles.iter().enumerate() {
            if let Some(key) = key_of(puzzle)
                && places.insert(key, place).is_some()
            {
                shared.extend(key_of(puzzle));
            }
        }
        for key in shared {
            places.remove(&key);
        }
        places
    }
}

/// The id, if it is a number.
fn number_in(puzzle: &Listed) -> Option<u64> {
    Id::plain(puzzle.id.as_bytes()).number()?.try_into().ok()
}
