//! Reads the answer out of free text, by the rules that docs/models.md gives as a table.
//!
//! A model that is trained on these rules will probe them. So wherever a reply could mean two
//! things it is unreadable, and no rule reads any part of the text more than a few times.

mod corrections;
mod hedges;
mod marks;
mod phrases;
mod routes;
mod statement;
#[cfg(test)]
mod tests;
mod thinking;
mod tokens;

use super::claim::{Claim, Doubt, Require, Said};
use crate::text::number;

/// Why the model stopped writing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Finish {
    /// It was done, as far as anyone says.
    Complete,
    /// It ran out of tokens.
    CutOff,
}

/// What a reply claims. A route beside a number is looked for only where one is required.
pub(crate) fn read(reply: &str, finish: Finish, require: Require) -> Claim {
    if finish == Finish::Complete {
        if let Some(number) = number::plain(reply.as_bytes()) {
            return Claim::from_number(number);
        }
        if reply.trim().is_empty() {
            return Claim::default();
        }
    }
    let normalised = normalise(reply);
    let text = match thinking::strip(&normalised) {
        Ok(text) => text,
        Err(_) if finish == Finish::CutOff => return Claim::unreadable(Doubt::CutOff),
        Err(doubt) => return Claim::unreadable(doubt),
    };
    let said = read_number(text, finish);

    let has_no_number = said == Said::Unreadable(Doubt::NoNumber);
    if !has_no_number && !require.needs_route() {
        return Claim::saying(said);
    }
    match routes::find(text, finish) {
        Some(route) if has_no_number => Claim::default().with_route(route),
        Some(route) => Claim::saying(said).with_route(route),
        None => Claim::saying(said),
    }
}

/// The rules, in order. The first that applies decides.
fn read_number(text: &str, finish: Finish) -> Said {
    if let Some(said) = marks::last(text, finish) {
        return said;
    }
    if finish == Finish::CutOff {
        return Said::Unreadable(Doubt::CutOff);
    }
    if let Some(said) = phrases::last(text) {
        return said;
    }
    phrases::only_number(text)
}

/// Lower case, with one spelling for each dash, colon, quote and digit.
fn normalise(reply: &str) -> String {
    if reply.is_ascii() {
        return reply.to_ascii_lowercase();
    }
    /// From `！` to `～`, the full-width forms are ASCII moved up by this much.
    const FULL_WIDTH_OFFSET: u32 = 0xfee0;

    let mut text = String::with_capacity(reply.len());
    let mut copied = 0;
    for (at, found) in reply.match_indices(|letter: char| !letter.is_ascii()) {
        let plain = match found.chars().next() {
            Some('−' | '–' | '‐' | '‑' | '‒') => '-',
            Some('’' | '‘') => '\'',
            Some('“' | '”') => '"',
            Some('。') => '.',
            Some(wide @ '！'..='～') => char::from((u32::from(wide) - FULL_WIDTH_OFFSET) as u8),
            _ => continue,
        };
        text.push_str(&reply[copied..at]);
        text.push(plain);
        copied = at + found.len();
    }
    text.push_str(&reply[copied..]);
    text.make_ascii_lowercase();
    text
}

/// Finds any of several strings in one pass, the earlier in the list where two start together.
fn searcher<'a>(patterns: impl IntoIterator<Item = &'a str>) -> aho_corasick::AhoCorasick {
    aho_corasick::AhoCorasick::builder()
        .match_kind(aho_corasick::MatchKind::LeftmostFirst)
        .build(patterns)
        .expect("a few short patterns are within every limit")
}
