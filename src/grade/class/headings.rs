//! What the heading of a response sheet's column says about it.

use std::collections::HashSet;

use crate::class::columns::{is_in, names_students, words};

/// The words before a puzzle's number: `Question 3`, `… in dungeon 3?`.
const PUZZLE_WORDS: &str = "question puzzle dungeon problem task exercise grid frage aufgabe \
    pregunta";
/// Of those, the ones that a form does not use to count its own questions.
const NAMING_WORDS: &str = "puzzle dungeon";
/// These count only at the start: `Q3`.
const PUZZLE_LETTERS: &str = "q p a no nr";
/// Beside `Response 3`, Moodle's `Question 3` has the text of the question.
const RESPONSE_WORDS: &str = "response answer antwort réponse respuesta";
/// The first word, or the first after the number, of a column that is about an answer and holds
/// none: `Right answer 3`, `Q3 points`.
const REMARK_WORDS: &str = "right correct expected richtige point points score mark marks grade \
    feedback comment comments reasoning explanation";
const ROUTE_WORDS: &str = "route moves path";

/// The headings of the times that forms note, each as its words joined.
const TIMES: &str = "timestamp starttime completiontime lastmodifiedtime started startedon \
    completed submitted submittedon submittedat zeitstempel horodateur marcatemporal";
/// Their other own columns.
const BOOKKEEPING: &str = "id score totalscore total totalpoints quizfeedback gradepostedtime \
    state status duration timetaken grade attempt section group groups class institution \
    department date time comments";

/// How clearly a heading says that its column has the answers to a puzzle; the clearest is first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Clarity {
    Response,
    /// `Puzzle 3`, as on the worksheet.
    Named,
    /// `Q3` or `3.`, which may be the form's own count.
    Puzzle,
    /// A word of an unknown language, and a number: `Svar 3`.
    UnknownWord,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Numbered {
    pub number: u64,
    pub clarity: Clarity,
}

/// A whole number within a heading, with the text on either side.
struct Mention<'a> {
    before: &'a str,
    number: u64,
    after: &'a str,
}

/// The numbers that stand alone, as those of `4x4`, `1.0` and `[-2,3]` do not.
fn mentions(heading: &str) -> Vec<Mention<'_>> {
    const MOST_BYTES: usize = 400;
    let heading = &heading[..heading.floor_char_boundary(MOST_BYTES)];
    let is_digit = |letter: char| letter.is_ascii_digit();
    let mut mentions = Vec::new();
    let mut from = 0;
    while let Some(offset) = heading[from..].find(is_digit) {
        let (before, rest) = heading.split_at(from + offset);
        let after = rest.trim_start_matches(is_digit);
        let digits = &rest[..rest.len() - after.len()];
        from = heading.len() - after.len();
        let goes_on = after.starts_with(char::is_alphabetic)
            || after
                .trim_start_matches(['.', ',', '-', ':', '/'])
                .starts_with(is_digit);
        if goes_on || before.contains("[[") {
            break;
        }
        if let Ok(number) = digits.parse() {
            mentions.push(Mention {
                before,
                number,
                after,
            });
        }
    }
    mentions
}

/// The puzzle's number in a heading such as `3. What is…`, `Q3` or `Response 3`.
pub(super) fn numbered(heading: &str) -> Option<Numbered> {
    if is_remark(heading) || names_students(heading) {
        return None;
    }
    let mentions = mentions(heading);
    // In `2. Puzzle 1: what is…` the form has counted the question for the name too.
    if let Some(named) = mentions.iter().find(|mention| mention.names_puzzle()) {
        return named.numbered();
    }
    if let [first, second, ..] = &mentions[..]
        && words(first.before).is_empty()
        && words(second.before).len() == 1
        && let Some(found) = second.numbered()
        && found.clarity < Clarity::UnknownWord
    {
        return Some(found);
    }
    mentions.iter().find_map(Mention::numbered)
}

/// Whether it is surely a puzzle's heading, as `Q3` is. `Puzzle 3: 17` is an answer.
pub(super) fn is_question(heading: &str) -> bool {
    let is_clear = numbered(heading).is_some_and(|found| found.clarity < Clarity::UnknownWord);
    let asks = heading.trim_end().ends_with('?');
    let ends_in_its_number = matches!(&mentions(heading)[..], [only] if only.after.is_empty());
    is_clear && heading.contains(char::is_alphabetic) && (asks || ends_in_its_number)
}

impl Mention<'_> {
    /// As `puzzle #3` does, but not `dungeon: -3 5` or `dungeon 3 by 4`.
    fn names_puzzle(&self) -> bool {
        let is_gap = |letter: char| letter.is_whitespace() || letter == '#';
        let before = self.before.trim_end_matches(is_gap);
        let follows_word = before.ends_with(char::is_alphabetic)
            && words(before)
                .last()
                .is_some_and(|word| is_in(NAMING_WORDS, word));
        let next = self.after.split_whitespace().next();
        follows_word && !next.is_some_and(|word| is_in("x × by", word))
    }

    fn numbered(&self) -> Option<Numbered> {
        let before = words(self.before);
        let is_word_and_number = self.before.ends_with(' ') && self.after.is_empty();
        let clarity = match &before[..] {
            _ if self.names_puzzle() => Clarity::Named,
            [] => Clarity::Puzzle,
            [.., last] if is_in(RESPONSE_WORDS, last) => Clarity::Response,
            [.., last] if is_in(PUZZLE_WORDS, last) => Clarity::Puzzle,
            [only] if is_in(PUZZLE_LETTERS, only) => Clarity::Puzzle,
            [_] if is_word_and_number => Clarity::UnknownWord,
            _ => return None,
        };
        Some(Numbered {
            number: self.number,
            clarity,
        })
    }
}

fn is_remark(heading: &str) -> bool {
    let mentions = mentions(heading);
    let Some(first) = mentions.first() else {
        return false;
    };
    // Moodle's `Q. 3 /1.00` has marks.
    if first.after.trim_start().starts_with('/') {
        return true;
    }
    let before = words(first.before);
    let after = words(first.after);
    let starts_so = before.first().is_some_and(|word| is_in(REMARK_WORDS, word));
    starts_so || matches!(&after[..], [only] if is_in(REMARK_WORDS, only))
}

/// Whether it asks for a route, and not for the health.
pub(super) fn asks_for_route(heading: &str) -> bool {
    says(heading, ROUTE_WORDS) && !asks_for_health(heading)
}

pub(super) fn asks_for_health(heading: &str) -> bool {
    says(heading, "health hp")
}

fn says(heading: &str, list: &str) -> bool {
    words(heading).iter().any(|word| is_in(list, word))
}

pub(super) fn is_time(heading: &str) -> bool {
    is_in(TIMES, &words(heading).concat())
}

/// Whether a form has written the sheet, as a column of times shows.
pub(super) fn are_from_form(headings: &[String]) -> bool {
    headings.iter().any(|heading| is_time(heading))
}

pub(super) fn is_bookkeeping(heading: &str) -> bool {
    let words = words(heading).concat();
    heading.is_empty() || is_in(TIMES, &words) || is_in(BOOKKEEPING, &words)
}

/// The columns that are not about another one, as Microsoft's `Points - Q` and Google's `Q [Score]`
/// are about `Q`.
pub(super) fn own_columns(headings: &[String]) -> Vec<usize> {
    let all: HashSet<&str> = headings.iter().map(|heading| heading.trim()).collect();
    let is_about_another = |heading: &str| {
        let after_dash = heading.split_once(" - ").or(heading.split_once(" – "));
        let before_bracket = heading.rsplit_once(" [");
        let is_prefixed = after_dash.is_some_and(|(_, other)| all.contains(other.trim()));
        let is_suffixed = before_bracket
            .is_some_and(|(other, tag)| all.contains(other.trim()) && !asks_for_route(tag));
        is_prefixed || is_suffixed
    };
    let columns = 0..headings.len();
    columns
        .filter(|&column| !is_about_another(&headings[column]))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_heading_gives_its_puzzles_number() {
        for heading in [
            "3",
            "#3",
            "3. What is the least health of this 4x5 dungeon?",
            "3) [[-2,1],[4,5]] =",
            "Q3",
            "q_03",
            "Response 3",
            "Svar 3",
            "4. Puzzle 3: least health",
            "4. What is the least health for puzzle 3?",
            "Question 4: dungeon #3",
            "3. The least health of this dungeon 4 by 5",
            "What is the least health in dungeon 3?",
        ] {
            let number = numbered(heading).map(|found| found.number);
            assert_eq!(number, Some(3), "{heading}");
        }
    }

    #[test]
    fn other_numbers_are_no_puzzles() {
        for heading in [
            "Right answer 3",
            "Points - Q3",
            "Q3 [Score]",
            "Q. 3 /1.00",
            "Grade/3.00",
            "1. Your name",
            "4x4",
            "2026-01-03",
            "gpt4",
        ] {
            assert_eq!(numbered(heading), None, "{heading}");
        }
    }
}
