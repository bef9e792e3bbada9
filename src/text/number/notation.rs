//! Numbers as spreadsheets write them: quoted, with grouped thousands, or with a decimal comma.

use super::{MAX_LEN, NumberError, QUICK_WINDOW, digits_at, scan, scan_any};
use crate::text::lines::skip;

/// Which mark starts a fraction. The other one groups thousands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Decimal {
    #[default]
    Point,
    Comma,
    /// Either, as beside semicolons.
    Unknown,
}

/// Reads a whole token, which may also be quoted or have its thousands grouped.
pub(crate) fn parse(token: &[u8], decimal: Decimal) -> Result<i64, NumberError> {
    let token = match token.trim_ascii() {
        [b'"', inner @ .., b'"'] | [b'\'', inner @ .., b'\''] => inner.trim_ascii(),
        token => token,
    };
    if token.len() > MAX_LEN {
        let (_, number_end) = scan_any(token, 0);
        return Err(match number_end {
            0 => NumberError::NotANumber,
            _ => NumberError::TooLong,
        });
    }
    match (decimal, token) {
        (Decimal::Point, _) => Marks::POINT.parse(token),
        (Decimal::Comma, _) => Marks::COMMA.parse(token),
        // A last mark with one or two bytes after it cannot group thousands.
        (Decimal::Unknown, [.., b',', _] | [.., b',', _, _]) => Marks::COMMA.parse(token),
        (Decimal::Unknown, [.., b'.', _] | [.., b'.', _, _]) => Marks::POINT.parse(token),
        (Decimal::Unknown, _) => match (Marks::POINT.parse(token), Marks::COMMA.parse(token)) {
            (Err(NumberError::NotANumber), only) | (only, Err(NumberError::NotANumber)) => only,
            (one, other) if one == other => one,
            _ => Err(NumberError::Ambiguous),
        },
    }
}

/// What the point and the comma mean in one notation.
#[derive(Clone, Copy)]
struct Marks {
    fraction: u8,
    thousands: u8,
}

impl Marks {
    const POINT: Self = Self {
        fraction: b'.',
        thousands: b',',
    };
    const COMMA: Self = Self {
        fraction: b',',
        thousands: b'.',
    };

    fn parse(self, token: &[u8]) -> Result<i64, NumberError> {
        // Room for the token as `scan` takes it. A short one gets spare room for the quick path.
        let mut on_stack = [0; 48];
        let mut on_heap;
        let respelled = if token.len() + QUICK_WINDOW <= on_stack.len() {
            &mut on_stack[..]
        } else {
            on_heap = vec![0; token.len()];
            &mut on_heap[..]
        };
        let len = self
            .respell(token, respelled)
            .ok_or(NumberError::NotANumber)?;
        match scan(respelled, 0) {
            (value, end) if end == len => value,
            _ => Err(NumberError::NotANumber),
        }
    }

    /// Writes `-1.200,0` as `-1200.0`, and returns the length. `None` if a group is not of three.
    fn respell(self, token: &[u8], out: &mut [u8]) -> Option<usize> {
        let mut len = 0;
        let mut keep = |bytes: &[u8]| {
            for &byte in bytes {
                out[len] = match byte {
                    _ if byte == self.fraction => b'.',
                    // Out of place, as in `0,200`.
                    _ if byte == self.thousands => b'?',
                    _ => byte,
                };
                len += 1;
            }
        };
        let sign_end = skip(token, 0, |byte| {
            !byte.is_ascii_digit() && byte != self.fraction
        });
        let first_group = digits_at(token, sign_end);
        let (start, mut rest) = token.split_at(sign_end + first_group.len());
        keep(start);
        let may_group = (1..=3).contains(&first_group.len()) && first_group[0] != b'0';
        while may_group && let Some(after_mark) = self.after_thousands_mark(rest) {
            let group = digits_at(after_mark, 0);
            if group.len() != 3 {
                return None;
            }
            keep(group);
            rest = &after_mark[3..];
        }
        keep(rest);
        Some(len)
    }

    /// No-break spaces, in UTF-8 and Windows-1252, and the Swiss apostrophe group thousands in any
    /// notation.
    fn after_thousands_mark(self, text: &[u8]) -> Option<&[u8]> {
        match text {
            [mark, rest @ ..] if *mark == self.thousands => Some(rest),
            [b'\'' | 0xa0, rest @ ..] | [0xc2, 0xa0, rest @ ..] | [0xe2, 0x80, 0xaf, rest @ ..] => {
                Some(rest)
            }
            _ => None,
        }
    }
}
