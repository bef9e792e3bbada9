//! Skips any value that stands on one line.

use super::string_end;
use crate::sys::simd::Kernel;
use crate::text::lines::{byte, skip};

/// A value with more levels of lists and objects is declined.
const MOST_LEVELS: usize = 32;

/// Where the value at `start` ends, if it is valid, not very deep, and has no white space but spaces.
///
/// What follows is the caller's to judge: of `01` or `nullx` only the `0` or the `null` is taken.
#[inline(always)]
pub(crate) fn value_end(kernel: Kernel, text: &[u8], start: usize) -> Option<usize> {
    Skipper { kernel, text }.value(start, MOST_LEVELS)
}

#[derive(Clone, Copy)]
struct Skipper<'a> {
    kernel: Kernel,
    text: &'a [u8],
}

/// Each method takes the offset at which something starts, and returns the one at which it ends.
impl Skipper<'_> {
    #[inline(always)]
    fn value(&self, at: usize, levels_left: usize) -> Option<usize> {
        match byte(self.text, at) {
            b'"' => string_end(self.kernel, self.text, at),
            b'0'..=b'9' => self.unsigned_number(at),
            b'-' => self.unsigned_number(at + 1),
            opener @ (b'[' | b'{') => self.container(opener, at, levels_left.checked_sub(1)?),
            _ => match self.text.get(at..)? {
                [b'n', b'u', b'l', b'l', ..] | [b't', b'r', b'u', b'e', ..] => Some(at + 4),
                [b'f', b'a', b'l', b's', b'e', ..] => Some(at + 5),
                _ => None,
            },
        }
    }

    #[inline(never)]
    fn container(&self, opener: u8, at: usize, levels_left: usize) -> Option<usize> {
        let is_object = opener == b'{';
        let closer = if is_object { b'}' } else { b']' };
        let mut at = self.spaces(at + 1);
        if byte(self.text, at) == closer {
            return Some(at + 1);
        }
        loop {
            if is_object {
                at = self.key(at)?;
            }
            at = self.spaces(self.value(at, levels_left)?);
            match byte(self.text, at) {
                b',' => at = self.spaces(at + 1),
                other => return (other == closer).then_some(at + 1),
            }
        }
    }

    /// A member's name and its colon.
    #[inline(always)]
    fn key(&self, at: usize) -> Option<usize> {
        if byte(self.text, at) != b'"' {
            return None;
        }
        let colon = self.spaces(string_end(self.kernel, self.text, at)?);
        if byte(self.text, colon) != b':' {
            return None;
        }
        Some(self.spaces(colon + 1))
    }

    #[inline(always)]
    fn unsigned_number(&self, at: usize) -> Option<usize> {
        let mut at = match byte(self.text, at) {
            b'0' => at + 1,
            _ => self.digits(at)?,
        };
        if byte(self.text, at) == b'.' {
            at = self.digits(at + 1)?;
        }
        match self.text[at..] {
            [b'e' | b'E', b'+' | b'-', ..] => self.digits(at + 2),
            [b'e' | b'E', ..] => self.digits(at + 1),
            _ => Some(at),
        }
    }

    /// At least one.
    #[inline(always)]
    fn digits(&self, at: usize) -> Option<usize> {
        let end = skip(self.text, at, |byte| byte.is_ascii_digit());
        (end > at).then_some(end)
    }

    #[inline(always)]
    fn spaces(&self, at: usize) -> usize {
        skip(self.text, at, |byte| byte == b' ')
    }
}
