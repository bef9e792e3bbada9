//! Finds grid literals, and the answers beside them, in prose and code.

use std::ops::Range;

use memchr::memchr3_iter;

use super::brackets::{self, End, closer_of, is_comment};
use super::literal::{is_name, row_start};
use crate::text::lines::{self, byte, skip, skip_blanks, skip_space};
use crate::text::number;

/// Where the next literal starts, or something that was meant as one and has lost a bracket.
pub(crate) fn find_literal(text: &[u8], from: usize) -> Option<usize> {
    first_literal(text, from..text.len())
}

/// Whether a literal starts within `range`.
pub(crate) fn has_literal(text: &[u8], range: Range<usize>) -> bool {
    first_literal(text, range).is_some()
}

fn first_literal(text: &[u8], range: Range<usize>) -> Option<usize> {
    let openers = memchr3_iter(b'[', b'{', b'(', &text[range.clone()]);
    openers
        .map(|found| range.start + found)
        .find(|&at| starts_literal(text, at))
}

fn starts_literal(text: &[u8], at: usize) -> bool {
    let mut line_before = text[..at]
        .iter()
        .rev()
        .take_while(|&&byte| !lines::is_end(byte));
    let before = line_before.find(|byte| !byte.is_ascii_whitespace());
    let is_value = matches!(before, None | Some(b'=' | b':' | b'('));
    let inner = skip_comments(text, at + 1);

    let Some(row) = row_start(text, inner) else {
        // `= [1, 2]` has lost a level, and `= []` is empty; but `[]int` and `[][]` are types.
        let after = byte(text, inner + 1);
        let is_empty = text[at..].starts_with(b"[]") && !is_name(after) && !b"[{".contains(&after);
        let is_row = is_cell(text, inner) && byte(text, inner) != b'"';
        return text[at] != b'(' && is_value && (is_empty || is_row);
    };
    let first_cell = skip_space(text, row.bracket + 1);
    if text[at] == b'(' {
        // `((1, 2), (3, 4))` and `listOf(listOf(1))`, but not `f([1], [2])` or `((1 + 2) * 3)`.
        let is_named = row.bracket > inner && text[row.bracket] == b'(';
        let follows = byte(text, skip_blanks(text, number::scan(text, first_cell).1));
        return is_cell(text, first_cell) && (is_named || is_value && follows == b',');
    }
    let is_empty_row =
        Some(byte(text, first_cell)) == closer_of(text[row.bracket]) && text[row.bracket] != b'(';
    // A typo in the first cell must not hide the grid.
    let is_doubled = byte(text, inner) == text[at] && is_value;
    is_cell(text, first_cell) || is_empty_row || is_doubled
}

fn is_cell(text: &[u8], at: usize) -> bool {
    const WORDS: [&str; 5] = ["np.int", "np.float", "null", "None", "nan"];
    match byte(text, at) {
        b'"' | b'\'' => number::starts_at(text, at + 1),
        _ => {
            number::starts_at(text, at)
                || WORDS
                    .iter()
                    .any(|word| text[at..].starts_with(word.as_bytes()))
        }
    }
}

/// Skips space and short comments. One with a bracket in it may hold a literal itself.
fn skip_comments(text: &[u8], at: usize) -> usize {
    let mut at = skip_space(text, at);
    while is_comment(&text[at..]) {
        let end = skip(text, at, |byte| {
            !lines::is_end(byte) && closer_of(byte).is_none()
        });
        if closer_of(byte(text, end)).is_some() {
            break;
        }
        at = skip_space(text, end);
    }
    at
}

/// Where the literal at `start` ends, judged by its brackets alone; `None` if the text ends first.
///
/// One that lacks a bracket ends before the first line that cannot be part of it. One that has a
/// bracket too many takes the rest of its line, so that parsing it fails.
pub(crate) fn literal_end(text: &[u8], start: usize) -> Option<usize> {
    let is_foreign = |at: usize| {
        let is_prose =
            text[at].is_ascii_alphabetic() && row_start(text, at).is_none() && !is_cell(text, at);
        let goes_on_with_call = text[at..].starts_with(b"dtype");
        is_prose && !goes_on_with_call || brackets::is_seam(text, at)
    };
    match brackets::end(text, start, is_foreign) {
        End::Closed(end) if is_closed_early(text, start..end) => Some(lines::end(text, end)),
        End::Closed(end) | End::Broken(end) => Some(end),
        End::TooDeep(at) => Some(lines::end(text, at)),
        End::Open => None,
    }
}

/// Whether more rows or a further bracket follow the literal: `[[1]], [2]]` or `[[1]]]`.
pub(crate) fn is_closed_early(text: &[u8], literal: Range<usize>) -> bool {
    let opener = text[literal.start];
    let next = skip(text, literal.end, |byte| byte == b',' || byte == b' ');
    let has_more_rows =
        byte(text, next) == opener && number::starts_at(text, next + 1) && opener != b'(';
    let is_last_of_list = text[..literal.start]
        .trim_ascii_end()
        .last()
        .is_some_and(|&before| before == opener || before == b',');
    let has_stray_closer =
        Some(byte(text, literal.end)) == closer_of(opener) && opener != b'(' && !is_last_of_list;
    has_more_rows || has_stray_closer
}

/// The answer that `text` gives for the literal that ends at `end`: `) == 7`, `, 7)`, `-> 7`, a
/// next line that is only a number, or a later `Output: 7`.
pub(crate) fn answer(text: &[u8], end: usize) -> Option<Range<usize>> {
    answer_beside(text, end)
        .or_else(|| answer_below(text, end))
        .or_else(|| stated_answer(text, end))
}

pub(crate) fn answer_beside(text: &[u8], end: usize) -> Option<Range<usize>> {
    const MARKS: [&str; 6] = ["==", "->", "=>", "→", ",", "\t"];
    let at = skip(text, end, |byte| matches!(byte, b')' | b' ' | b'"'));
    let mark = MARKS
        .iter()
        .find(|mark| text[at..].starts_with(mark.as_bytes()))?;
    number_at(text, skip_blanks(text, at + mark.len()))
}

pub(crate) fn answer_below(text: &[u8], end: usize) -> Option<Range<usize>> {
    let line_end = skip_blanks(text, end);
    if !lines::is_end(byte(text, line_end)) {
        return None;
    }
    let number = number_at(text, skip_blanks(text, lines::skip_end(text, line_end)))?;
    let rest = skip_blanks(text, number.end);
    // `2.` alone numbers the next example.
    let is_alone = rest == text.len() || lines::is_end(text[rest]);
    (is_alone && text[number.end - 1] != b'.').then_some(number)
}

/// The answer in a line such as `Output: 7`. It may stand on the next line.
pub(crate) fn stated_answer(text: &[u8], from: usize) -> Option<Range<usize>> {
    const MARKS: [&str; 7] = [
        "Output", "output", "OUTPUT", "Expected", "expected", "Answer", "输出",
    ];
    (from..text.len()).find_map(|at| {
        let mark = MARKS
            .iter()
            .find(|mark| text[at..].starts_with(mark.as_bytes()))?;
        let mut at = at + mark.len();
        if text[at..].starts_with("：".as_bytes()) {
            at += "：".len();
        }
        number_at(
            text,
            skip(text, at, |byte| {
                byte.is_ascii_whitespace() || b":=*`".contains(&byte)
            }),
        )
    })
}

/// The whole of the number at `at`, even `1,200` or `3+4`, for a strict reader to judge.
fn number_at(text: &[u8], at: usize) -> Option<Range<usize>> {
    let mut end = number::scan(text, at).1;
    while end > at && b",+-*/".contains(&byte(text, end)) && byte(text, end + 1).is_ascii_digit() {
        end = number::scan(text, end + 1).1;
    }
    (end > at).then_some(at..end)
}
