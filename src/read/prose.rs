//! Finds grid literals, and the answers beside them, in prose and code.

use std::ops::Range;

use memchr::memchr2_iter;

use super::literal::{closer_of, is_comment, is_name, starts_anew};
use crate::text::lines::{self, ByteSet, byte, skip, skip_blanks, skip_space};
use crate::text::number;

/// Where the next literal starts, or something that was meant as one and has lost a bracket.
pub(crate) fn find_literal(text: &[u8], from: usize) -> Option<usize> {
    memchr2_iter(b'[', b'{', &text[from..])
        .map(|found| from + found)
        .find(|&at| starts_literal(text, at))
}

fn starts_literal(text: &[u8], at: usize) -> bool {
    let is_cell = |at: usize| {
        number::starts_at(
            text,
            at + usize::from(matches!(byte(text, at), b'"' | b'\'')),
        ) || ["np.", "null", "None", "nan"]
            .iter()
            .any(|word| text[at..].starts_with(word.as_bytes()))
    };
    let mut inner = skip_space(text, at + 1);
    // A comment with a bracket in it may hold a literal itself, which must not depend on the lines after it.
    while is_comment(&text[inner..])
        && memchr::memchr2(b'[', b'{', &text[inner..lines::end(text, inner)]).is_none()
    {
        inner = skip_space(text, lines::end(text, inner));
    }
    if ["array(", "np.array(", "vec![", "new int[]"]
        .iter()
        .any(|row| text[inner..].starts_with(row.as_bytes()))
    {
        return true;
    }
    let before = text[..at]
        .iter()
        .rev()
        .take_while(|&&byte| !lines::is_end(byte))
        .find(|byte| !byte.is_ascii_whitespace());
    let is_value = matches!(before, None | Some(b'=' | b':' | b'('));
    match closer_of(byte(text, inner)) {
        Some(closer) => {
            let first = skip_space(text, inner + 1);
            // A typo in the first cell must not hide the grid.
            is_cell(first)
                || byte(text, first) == closer
                || byte(text, inner) == text[at] && is_value
        }
        None => {
            is_value
                && (is_cell(inner) && byte(text, inner) != b'"' || text[at..].starts_with(b"[]"))
        }
    }
}

/// Where the literal at `start` ends, judged by its brackets alone; `None` if the text ends inside it.
///
/// A literal that lacks a bracket ends before the first line that cannot be part of it, and one that has a
/// bracket too many takes the rest of its line, so that parsing it fails.
pub(crate) fn literal_end(text: &[u8], start: usize) -> Option<usize> {
    static MARKS: ByteSet = ByteSet::of(b"[]{}\n\r#/");
    let (mut depth, mut at) = (0, start);
    loop {
        at = MARKS.find(text, at);
        match *text.get(at)? {
            b'[' | b'{' => depth += 1,
            b']' | b'}' if depth == 1 => {
                let next = skip(text, at + 1, |byte| byte == b',' || byte == b' ');
                let more_rows =
                    closer_of(byte(text, next)).is_some() && number::starts_at(text, next + 1);
                let stray = more_rows
                    || byte(text, at + 1) == text[at]
                        && byte(text, start.wrapping_sub(1)) != text[start];
                return Some(if stray { lines::end(text, at) } else { at + 1 });
            }
            b']' | b'}' => depth -= 1,
            b'\n' | b'\r' => {
                let next = skip_space(text, at);
                let word = &text[next..skip(text, next, is_name)];
                let is_prose = text.get(next)?.is_ascii_alphabetic()
                    && !["array", "np.", "vec", "new"]
                        .iter()
                        .any(|row| word.starts_with(row.as_bytes()));
                if is_prose || starts_anew(text, next) {
                    return Some(at);
                }
                at = next - 1;
            }
            _ if is_comment(&text[at..]) => at = lines::end(text, at) - 1,
            _ => {}
        }
        at += 1;
    }
}

/// The answer that follows a literal on its line: `) == 7`, `, 7)` or `-> 7`.
pub(crate) fn answer_after(text: &[u8], end: usize) -> Option<Range<usize>> {
    let at = skip(text, end, |byte| matches!(byte, b')' | b' ' | b'"'));
    let mark = ["==", "->", "=>", "→", ",", "\t"]
        .into_iter()
        .find(|mark| text[at..].starts_with(mark.as_bytes()))?;
    number_at(text, skip_blanks(text, at + mark.len()))
}

/// The answer in a line such as `Output: 7`. It may stand on the next line.
pub(crate) fn stated_answer(text: &[u8]) -> Option<Range<usize>> {
    let marks = [
        "Output", "output", "OUTPUT", "Expected", "expected", "Answer", "输出",
    ];
    (0..text.len())
        .filter(|&at| matches!(text[at], b'O' | b'o' | b'E' | b'e' | b'A' | 0xe8))
        .find_map(|at| {
            let mark = marks
                .iter()
                .find(|mark| text[at..].starts_with(mark.as_bytes()))?;
            let at = at
                + mark.len()
                + if text[at + mark.len()..].starts_with("：".as_bytes()) {
                    3
                } else {
                    0
                };
            number_at(
                text,
                skip(text, at, |byte| {
                    byte.is_ascii_whitespace() || b":=*`".contains(&byte)
                }),
            )
        })
}

/// The whole of the number at `at`, grouping marks and all, for a strict reader to judge.
fn number_at(text: &[u8], at: usize) -> Option<Range<usize>> {
    let mut end = number::scan(text, at).1;
    while end > at && byte(text, end) == b',' && byte(text, end + 1).is_ascii_digit() {
        end = number::scan(text, end + 1).1;
    }
    (end > at).then_some(at..end)
}
