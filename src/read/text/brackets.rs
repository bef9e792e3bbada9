//! The one bracket matcher. It finds where a value ends without parsing it.

use crate::error::Error;
use crate::text::lines::{self, ByteSet};

pub(crate) const MAX_DEPTH: usize = 128;

/// How a bracketed value ends.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum End {
    /// Just before this offset.
    Closed(usize),
    /// It cannot go on past the line end at this offset.
    Broken(usize),
    TooDeep(usize),
    /// The text ends first.
    Open,
}

pub(crate) fn too_deep() -> Error {
    Error::limit(format_args!(
        "the nesting passes the limit of {MAX_DEPTH} levels"
    ))
}

#[inline]
pub(crate) fn closer_of(opener: u8) -> Option<u8> {
    match opener {
        b'[' => Some(b']'),
        b'{' => Some(b'}'),
        b'(' => Some(b')'),
        _ => None,
    }
}

pub(crate) fn is_comment(text: &[u8]) -> bool {
    text.starts_with(b"//") || text.starts_with(b"#")
}

/// Whether the text starts with at least this many `[`.
pub(crate) fn opens_levels(text: &[u8], levels: usize) -> bool {
    let marks = text.iter().filter(|byte| !byte.is_ascii_whitespace());
    marks.take(levels).filter(|&&byte| byte == b'[').count() == levels
}

/// Where the value ends whose opening bracket is at `start`. Strings and comments are passed over.
///
/// Only brackets of the first one's kind must pair up, so the bad grid in `{"grid":[[1,2]}` spoils
/// no more than its object. `starts_anew` is asked about the first word of each further line.
pub(crate) fn end(text: &[u8], start: usize, starts_anew: impl Fn(usize) -> bool) -> End {
    static MARKS: ByteSet = ByteSet::of(b"[]{}()\"#/\n\r");
    let opener = text[start];
    let closer = closer_of(opener);
    let mut open = 0;
    let mut depth = 0usize;
    let mut at = start;
    loop {
        at = MARKS.find(text, at);
        let Some(&mark) = text.get(at) else {
            return End::Open;
        };
        let mut next = at + 1;
        match mark {
            b'[' | b'{' | b'(' if depth == MAX_DEPTH => return End::TooDeep(at),
            b'[' | b'{' | b'(' => depth += 1,
            b']' | b'}' | b')' => depth = depth.saturating_sub(1),
            b'"' => match string_end(text, at) {
                End::Closed(end) => next = end,
                other => return other,
            },
            b'\n' | b'\r' => {
                next = lines::skip_space(text, at);
                if next < text.len() && starts_anew(next) {
                    return End::Broken(at);
                }
            }
            _ if is_comment(&text[at..]) => next = lines::end(text, at),
            _ => {}
        }
        if mark == opener {
            open += 1;
        } else if Some(mark) == closer {
            open -= 1;
            if open == 0 {
                return End::Closed(next);
            }
        }
        at = next;
    }
}

/// Where the string ends whose opening quote is at `start`. It cannot span lines.
pub(crate) fn string_end(text: &[u8], start: usize) -> End {
    static MARKS: ByteSet = ByteSet::of(b"\"\\\n\r");
    let mut at = start + 1;
    loop {
        at = MARKS.find(text, at);
        match text[at..] {
            [] | [b'\\'] => return End::Open,
            [b'"', ..] => return End::Closed(at + 1),
            [b'\\', escaped, ..] if !lines::is_end(escaped) => at += 2,
            [b'\\', ..] => return End::Broken(at + 1),
            _ => return End::Broken(at),
        }
    }
}

/// Whether a record of JSON, or a bare grid, could start at `at`.
#[inline]
pub(crate) fn opens_record(text: &[u8], at: usize) -> bool {
    matches!(
        text[at..],
        [b'{', b'"' | b'{' | b'}' | b'\n' | b'\r', ..]
            | [b'{', b' ', b'"', ..]
            | [b'[', b'[' | b']' | b'{' | b'\n' | b'\r', ..]
    )
}

/// Whether a line starts with a record at `at`, right after a line that closed one. No JSON value
/// or literal has such a seam inside it, since a comma would stand between.
#[inline]
pub(crate) fn is_seam(text: &[u8], at: usize) -> bool {
    at > 0
        && lines::is_end(text[at - 1])
        && opens_record(text, at)
        && matches!(text[..at].trim_ascii_end().last(), Some(b'}' | b']'))
}
