//! The marks that set an answer apart: a tag, a box, `####`, a JSON field, or "final answer".

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

use super::statement::{self, Statement};
use super::tokens::{self, Token, Tokens, any_in};
use super::{Finish, corrections, hedges, phrases};
use crate::grade::claim::{Doubt, Said};

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// With its closing tag.
    Tag(&'static str),
    Box,
    Hashes,
    Field,
    FinalAnswer,
}

const MARKS: &[(&str, Kind)] = &[
    ("<answer>", Kind::Tag("</answer>")),
    ("<final_answer>", Kind::Tag("</final_answer>")),
    ("<|begin_of_box|>", Kind::Tag("<|end_of_box|>")),
    ("\\boxed", Kind::Box),
    ("\\fbox", Kind::Box),
    ("####", Kind::Hashes),
    ("\"answer\"", Kind::Field),
    ("'answer'", Kind::Field),
    ("\"final_answer\"", Kind::Field),
    ("\"finalanswer\"", Kind::Field),
    ("\"min_health\"", Kind::Field),
    ("\"minimum_health\"", Kind::Field),
    ("final answer", Kind::FinalAnswer),
];

static SEARCHER: LazyLock<AhoCorasick> =
    LazyLock::new(|| super::searcher(MARKS.iter().map(|(opening, _)| *opening)));

/// Where a mark opens.
#[derive(Clone, Copy)]
struct Opening {
    kind: Kind,
    start: usize,
    end: usize,
    /// Where the next mark opens. A tag or box that is still open there leaves the word to that one.
    limit: usize,
}

const CUT_OFF: Said = Said::Unreadable(Doubt::CutOff);

/// What the last mark says, if there is one.
pub(super) fn last(text: &str, finish: Finish) -> Option<Said> {
    let mut statements = openings(text)
        .into_iter()
        .rev()
        .filter_map(|opening| opening.read(text, finish));
    let last = statements.next()?;
    let after = Tokens::starting_at(text, last.span.end);
    if matches!(last.said, Said::Number(_)) && corrections::is_replaced(after, last.said) {
        return Some(Said::Unreadable(Doubt::TwoCandidates));
    }
    Some(hedges::settle(text, &last, statements))
}

/// What is inside the last closed tag or box.
pub(super) fn last_content(text: &str) -> Option<&str> {
    let opening = openings(text).pop()?;
    opening.content(text).map(|content| content.text)
}

fn openings(text: &str) -> Vec<Opening> {
    let mut openings: Vec<Opening> = Vec::new();
    for found in SEARCHER.find_iter(text) {
        if let Some(previous) = openings.last_mut() {
            previous.limit = found.start();
        }
        openings.push(Opening {
            kind: MARKS[found.pattern()].1,
            start: found.start(),
            end: found.end(),
            limit: text.len(),
        });
    }
    openings
}

struct Content<'a> {
    text: &'a str,
    /// Where the closing tag or brace ends.
    end: usize,
}

impl Opening {
    /// Nothing, if the mark is only mentioned or is a heading.
    fn read(self, text: &str, finish: Finish) -> Option<Statement> {
        let mut after = Tokens::starting_at(text, self.end);
        let said = match self.kind {
            Kind::Tag(_) | Kind::Box => return self.read_enclosed(text),
            Kind::Hashes => after_hashes(&mut after)?,
            Kind::Field => self.field_value(text, &mut after)?,
            Kind::FinalAnswer => phrases::final_answer(text, self.start, &mut after)?,
        };
        // The 7 at the end of a reply that was cut off may be the start of 72.
        let rest = text[after.at..].trim_start_matches(['"', '\'', ' ']);
        let is_cut = match (self.kind, finish) {
            (Kind::Field, Finish::Complete) => rest.is_empty(),
            (Kind::Field, Finish::CutOff) => !rest.starts_with([',', '}', '\n', '\r']),
            (Kind::Hashes, Finish::CutOff) => !rest.starts_with(['\n', '\r']),
            _ => finish == Finish::CutOff,
        };
        Some(Statement {
            span: self.start..after.at,
            said: if is_cut { CUT_OFF } else { said },
        })
    }

    fn read_enclosed(self, text: &str) -> Option<Statement> {
        let Some(content) = self.content(text) else {
            return self.read_unclosed(text);
        };
        // `between <answer> and </answer>`, `in \boxed{}`
        let is_mention = Tokens::new(content.text).all(|token| token.is_in("and . … n x number"));
        if is_mention {
            return None;
        }
        Some(Statement {
            span: self.start..content.end,
            said: phrases::enclosed(content.text),
        })
    }

    fn read_unclosed(self, text: &str) -> Option<Statement> {
        let mut after = Tokens::starting_at(text, self.end);
        if self.limit < text.len() || after.next_is_in("tag tags") {
            return None;
        }
        // `\boxed 7` needs no braces.
        let mut said = CUT_OFF;
        if self.kind == Kind::Box && !text[self.end..].trim_start().starts_with('{') {
            said = statement::value(&mut after).unwrap_or(CUT_OFF);
        }
        if after.peek().is_none() && !text.ends_with('$') {
            said = CUT_OFF;
        }
        Some(Statement {
            span: self.start..after.at,
            said,
        })
    }

    fn content(self, text: &str) -> Option<Content<'_>> {
        let rest = &text[self.end..self.limit];
        match self.kind {
            Kind::Tag(closing) => {
                let length = rest.find(closing)?;
                Some(Content {
                    text: &rest[..length],
                    end: self.end + length + closing.len(),
                })
            }
            Kind::Box => {
                let inside = rest.trim_start().strip_prefix('{')?;
                let length = closing_brace(inside)?;
                Some(Content {
                    text: &inside[..length],
                    end: self.limit - inside.len() + length + 1,
                })
            }
            _ => None,
        }
    }

    /// `"answer": 7`, `"answer": "7 HP"`
    fn field_value<'a>(self, text: &'a str, after: &mut Tokens<'a>) -> Option<Said> {
        let value = text[self.end..self.limit]
            .trim_start()
            .strip_prefix(':')?
            .trim_start();
        let start = self.limit - value.len();
        let length = match value.chars().next() {
            None => None,
            Some(quote @ ('"' | '\'')) => value[1..].find(quote).map(|inner| inner + 2),
            Some('[') => value.find(']').map(|last| last + 1),
            _ => value.find(['}', '\n', '"', '\'']).or(Some(value.len())),
        };
        if length.is_none() && self.limit < text.len() {
            return None;
        }
        let value = value[..length.unwrap_or(value.len())].trim_end_matches([',', ' ', '\r']);
        if self.is_code(text, value) {
            return None;
        }
        *after = Tokens::starting_at(text, start + value.len());
        Some(phrases::enclosed(value))
    }

    /// `{'answer': dp[0][0]}` and `return {'answer': best}` state nothing.
    fn is_code(self, text: &str, value: &str) -> bool {
        if !value.starts_with(|letter: char| letter.is_ascii_alphabetic()) {
            return false;
        }
        let sentence = tokens::sentence_before(text, self.start);
        value.contains(['[', '(']) || any_in(&sentence, "return print")
    }
}

/// `#### 7`, but not the heading `#### 1. The last row`.
fn after_hashes(after: &mut Tokens<'_>) -> Option<Said> {
    if !after.peek().is_some_and(Token::is_number) {
        return None;
    }
    let said = statement::value(after)?;
    (statement::ends_line(*after) || after.next_is_in("or , (")).then_some(said)
}

/// Where the brace that is open at the start of `text` closes.
fn closing_brace(text: &str) -> Option<usize> {
    let mut depth = 1;
    text.bytes().position(|byte| {
        match byte {
            b'{' => depth += 1,
            b'}' => depth -= 1,
            _ => {}
        }
        depth == 0
    })
}
