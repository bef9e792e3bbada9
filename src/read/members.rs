//! Splits JSON objects and arrays into their parts, as they were written.
//!
//! serde_json checks and words everything unusual. Plain strings and integers take a shortcut.

use std::borrow::Cow;

use serde::de::IgnoredAny;

use super::flaw::Flaw;
use crate::error::{Error, excerpt};
use crate::read::value::Value;
use crate::text::lines::{self, ByteSet, byte, skip, skip_space};

pub(crate) const MAX_DEPTH: usize = 128;
pub(crate) static STRUCTURE: ByteSet = ByteSet::of(b"[]{}\"");

/// A field as a reader found it; its text may not be UTF-8.
#[derive(Clone)]
pub(crate) struct Member<'a> {
    pub name: Cow<'a, [u8]>,
    pub value: Value<'a>,
}

impl<'a> Member<'a> {
    pub fn new(name: &'a str, value: Value<'a>) -> Self {
        Self {
            name: name.as_bytes().into(),
            value,
        }
    }

    #[inline(always)]
    pub fn is(&self, name: &str) -> bool {
        *self.name == *name.as_bytes() || self.name.eq_ignore_ascii_case(name.as_bytes())
    }
}

/// Appends the members of the object at `at`, and returns where it ends. `value_end` is given each member's
/// index, name and start, and says where its value ends.
#[inline(always)]
pub(crate) fn object<'a>(
    text: &'a [u8],
    at: usize,
    members: &mut Vec<Member<'a>>,
    mut value_end: impl FnMut(usize, &[u8], usize) -> Result<usize, Flaw>,
) -> Result<usize, Flaw> {
    let mut at = skip_space(text, at + 1);
    while byte(text, at) != b'}' {
        if byte(text, at) != b'"' {
            return Err(unexpected(text, at, "a field name in quotes"));
        }
        let (name, end) = match plain_string_end(text, at) {
            Some(end) => (Cow::Borrowed(&text[at + 1..end - 1]), end),
            None => general_end(text, at).map(|end| (Value::Json(&text[at..end]).bytes(), end))?,
        };
        let colon = skip_space(text, end);
        if byte(text, colon) != b':' {
            return Err(unexpected(text, colon, "`:`"));
        }
        let start = skip_space(text, colon + 1);
        let end = value_end(members.len(), &name, start)?;
        members.push(Member {
            name,
            value: Value::Json(&text[start..end]),
        });
        at = after_item(text, end, b'}')?;
    }
    Ok(at + 1)
}

/// The members of an object that is known to be valid.
pub(crate) fn of_object(json: &[u8]) -> Result<Vec<Member<'_>>, Flaw> {
    let mut members = Vec::new();
    object(json, 0, &mut members, |_, _, start| {
        checked_value_end(json, start)
    })?;
    Ok(members)
}

/// The items of an array that is known to be valid.
pub(crate) fn of_array(json: &[u8]) -> Result<Vec<&[u8]>, Flaw> {
    let (mut items, mut at) = (Vec::new(), skip_space(json, 1));
    while byte(json, at) != b']' {
        let end = checked_value_end(json, at)?;
        items.push(&json[at..end]);
        at = after_item(json, end, b']')?;
    }
    Ok(items)
}

/// [`value_end`] for a value that has been checked before, so that its brackets alone tell.
fn checked_value_end(json: &[u8], start: usize) -> Result<usize, Flaw> {
    let (mut depth, mut at) = (0usize, start);
    loop {
        match byte(json, at) {
            b'[' | b'{' => (depth, at) = (depth + 1, at + 1),
            b']' | b'}' if depth > 0 => (depth, at) = (depth - 1, at + 1),
            _ => at = value_end(json, at)?,
        }
        if depth == 0 {
            return Ok(at);
        }
        at = STRUCTURE.find(json, at);
    }
}

#[inline(always)]
fn after_item(text: &[u8], end: usize, closer: u8) -> Result<usize, Flaw> {
    let at = skip_space(text, end);
    match byte(text, at) {
        b',' => Ok(skip_space(text, at + 1)),
        found if found == closer => Ok(at),
        _ => Err(unexpected(
            text,
            at,
            &format!("`,` or `{}`", char::from(closer)),
        )),
    }
}

/// Checks the value at `at`, and returns where it ends.
#[inline(always)]
pub(crate) fn value_end(text: &[u8], at: usize) -> Result<usize, Flaw> {
    let shortcut = match byte(text, at) {
        b'"' => plain_string_end(text, at),
        b'1'..=b'9' => Some(skip(text, at, |byte| byte.is_ascii_digit()))
            .filter(|&end| matches!(byte(text, end), b',' | b'}')),
        _ => None,
    };
    shortcut.map_or_else(|| general_end(text, at), Ok)
}

#[inline(always)]
fn plain_string_end(text: &[u8], at: usize) -> Option<usize> {
    const ONES: u64 = u64::MAX / 255;
    let below =
        |word: u64, bound: u8| word.wrapping_sub(ONES * u64::from(bound)) & !word & (ONES * 0x80);
    let mut at = at + 1;
    while let Some(&bytes) = text.get(at..).and_then(<[u8]>::first_chunk) {
        let word = u64::from_le_bytes(bytes);
        let special =
            below(word ^ (ONES * 0x22), 1) | below(word ^ (ONES * 0x5c), 1) | below(word, b' ');
        if special != 0 {
            at += special.trailing_zeros() as usize / 8;
            return (text[at] == b'"').then_some(at + 1);
        }
        at += 8;
    }
    None
}

#[inline(never)]
fn general_end(text: &[u8], at: usize) -> Result<usize, Flaw> {
    let mut values = serde_json::Deserializer::from_slice(&text[at..]).into_iter::<IgnoredAny>();
    match values.next() {
        Some(Ok(_)) if is_too_deep(&text[at..at + values.byte_offset()], 1) => Err(too_deep(at)),
        Some(Ok(_)) => Ok(at + values.byte_offset()),
        Some(Err(error)) if !error.is_eof() => {
            let message = error.to_string();
            let cause = message.split(" at line ").next().unwrap_or_default();
            let line = (1..error.line()).fold(at, |line, _| lines::next(text, line));
            let start = skip_space(text, line);
            Err(Flaw::invalid(
                start,
                format_args!(
                    "not valid JSON: {cause} in {}",
                    excerpt(&text[start..lines::end(text, start)])
                ),
            ))
        }
        _ => Err(unexpected(text, text.len(), "more")),
    }
}

/// Whether brackets nest past the limit in `json`, which lies `depth` levels down.
pub(crate) fn is_too_deep(json: &[u8], mut depth: usize) -> bool {
    let (mut in_string, mut escaped) = (false, false);
    let count = |opener| memchr::memchr_iter(opener, json).count();
    json.len() >= MAX_DEPTH
        && depth + count(b'[') + count(b'{') > MAX_DEPTH
        && json.iter().any(|&byte| {
            match byte {
                _ if escaped => escaped = false,
                b'\\' => escaped = in_string,
                b'"' => in_string = !in_string,
                b'[' | b'{' if !in_string => depth += 1,
                b']' | b'}' if !in_string => depth = depth.saturating_sub(1),
                _ => {}
            }
            depth > MAX_DEPTH
        })
}

pub(crate) fn too_deep(at: usize) -> Flaw {
    Flaw::new(
        at,
        Error::limit(format_args!(
            "the nesting passes the limit of {MAX_DEPTH} levels"
        )),
    )
}

#[cold]
pub(crate) fn unexpected(text: &[u8], at: usize, expected: &str) -> Flaw {
    if at >= text.len() {
        return Flaw::invalid(
            text.trim_ascii_end().len(),
            "not valid JSON: the record ends before its closing bracket",
        );
    }
    Flaw::invalid(
        at,
        format_args!(
            "not valid JSON: expected {expected}, found {}",
            excerpt(&text[at..lines::end(text, at)])
        ),
    )
}
