//! The one number parser. It is exact: no spelling passes through floating point.

use crate::error::{Error, excerpt};
use crate::text::lines::{byte, skip};

/// The longest spelling of a number, in bytes.
pub(crate) const MAX_LEN: usize = 1024;

const MINUS_SIGN: &[u8] = "−".as_bytes();

/// Which mark starts a fraction. The other one groups thousands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Decimal {
    #[default]
    Point,
    Comma,
    /// Either, as beside semicolons.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unfit {
    NotANumber,
    Fraction,
    OutOfRange,
    TooLong,
    Ambiguous,
}

impl Unfit {
    #[cold]
    pub fn explain(self, token: &[u8]) -> Error {
        let shown = excerpt(token);
        match self {
            Self::NotANumber if token.is_empty() => Error::invalid("the cell is empty"),
            Self::NotANumber if token.starts_with(b"...") || token.starts_with("…".as_bytes()) => {
                Error::invalid(format_args!(
                    "{shown} marks a print-out that was truncated; save the array with `tolist()` or `np.save`"
                ))
            }
            Self::NotANumber => Error::invalid(format_args!("{shown} is not a number")),
            Self::Fraction => Error::invalid(format_args!("{shown} is not a whole number")),
            Self::OutOfRange => Error::limit(format_args!("{shown} is out of the 64-bit range")),
            Self::TooLong => Error::limit(format_args!(
                "{shown} passes the limit of {MAX_LEN} bytes for a number"
            )),
            Self::Ambiguous => Error::invalid(format_args!(
                "{shown} is ambiguous beside semicolons: its mark may start decimals or group thousands; \
                 say which starts decimals with `--decimal point` or `--decimal comma`"
            )),
        }
    }
}

/// Reads the number that starts at `at`: a sign, digits, a fraction after a point, an exponent.
/// Returns it and where it ends.
#[inline(always)]
pub(crate) fn scan(text: &[u8], at: usize) -> (Result<i64, Unfit>, usize) {
    // Up to 15 digits are read eight at a time, with no branch on the sign or the length.
    if let Some(window) = text.get(at..).and_then(<[u8]>::first_chunk::<20>) {
        let negative = window[0] == b'-';
        let first = usize::from(negative | (window[0] == b'+'));
        let (mut value, mut length) = leading_digits(&window[first..]);
        if length == 8 {
            let (rest, more) = leading_digits(&window[first + 8..]);
            (value, length) = (value * POWERS_OF_TEN[more] + rest, 8 + more);
        }
        let mut end = first + length;
        if window[end] == b'.' && window[end + 1] == b'0' && !window[end + 2].is_ascii_digit() {
            end += 2;
        }
        if (1..16).contains(&length) && window[end] != b'.' && window[end] | 0x20 != b'e' {
            let sign = -i64::from(negative);
            return (Ok((value as i64 ^ sign) - sign), at + end);
        }
    }
    scan_any(text, at)
}

const POWERS_OF_TEN: [u64; 20] = {
    let (mut powers, mut exponent) = ([1; 20], 1);
    while exponent < powers.len() {
        powers[exponent] = powers[exponent - 1] * 10;
        exponent += 1;
    }
    powers
};

/// The value and the number of the digits among the first eight bytes.
#[inline(always)]
fn leading_digits(text: &[u8]) -> (u64, usize) {
    let word = u64::from_le_bytes(text.first_chunk().copied().unwrap_or_default()) ^ (ONES * 0x30);
    let length = others(word).trailing_zeros() / 8;
    (
        eight_digits(word.unbounded_shl(64 - 8 * length)),
        length as usize,
    )
}

const ONES: u64 = u64::MAX / 255;

/// The top bit of each byte that is above 9.
#[inline(always)]
fn others(word: u64) -> u64 {
    (((word & (ONES * 0x7f)) + ONES * 0x76) | word) & (ONES * 0x80)
}

/// The value of a digit in each byte, the first lowest.
#[inline(always)]
fn eight_digits(digits: u64) -> u64 {
    let pairs = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let quads = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    quads.wrapping_mul(10_000 << 32 | 1) >> 32
}

#[inline(never)]
fn scan_any(text: &[u8], start: usize) -> (Result<i64, Unfit>, usize) {
    let digits = |at: usize| &text[at..skip(text, at, |byte| byte.is_ascii_digit())];
    let (negative, mut at) = match byte(text, start) {
        b'-' => (true, start + 1),
        b'+' => (false, start + 1),
        0xe2 if text[start..].starts_with(MINUS_SIGN) => (true, start + MINUS_SIGN.len()),
        _ => (false, start),
    };
    let whole = digits(at);
    at += whole.len();
    let mut fraction: &[u8] = &[];
    if byte(text, at) == b'.' {
        fraction = digits(at + 1);
        at += 1 + fraction.len();
    }
    if whole.is_empty() && fraction.is_empty() {
        return (Err(Unfit::NotANumber), start);
    }
    let mut exponent = 0;
    if byte(text, at) | 0x20 == b'e' {
        let sign = byte(text, at + 1);
        let first = at + 1 + usize::from(sign == b'-' || sign == b'+');
        let written = digits(first);
        if !written.is_empty() {
            let size = written.iter().fold(0, |size: i64, digit| {
                (size * 10 + i64::from(digit - b'0')).min(1 << 20)
            });
            (exponent, at) = (
                if sign == b'-' { -size } else { size },
                first + written.len(),
            );
        }
    }
    if at - start > MAX_LEN {
        return (Err(Unfit::TooLong), at);
    }
    let size = magnitude(whole, fraction, exponent);
    let signed = size.and_then(|size| match negative {
        true => 0i64.checked_sub_unsigned(size).ok_or(Unfit::OutOfRange),
        false => i64::try_from(size).map_err(|_| Unfit::OutOfRange),
    });
    (signed, at)
}

/// The value of `whole.fraction` times ten to the `exponent`.
#[inline(always)]
fn magnitude(whole: &[u8], fraction: &[u8], exponent: i64) -> Result<u64, Unfit> {
    fn without_zeros(digits: &[u8]) -> &[u8] {
        &digits[..digits
            .iter()
            .rposition(|&digit| digit != b'0')
            .map_or(0, |last| last + 1)]
    }
    let fraction = without_zeros(fraction);
    let significant = if fraction.is_empty() && exponent < 0 {
        without_zeros(whole)
    } else {
        whole
    };
    let scale = exponent + (whole.len() - significant.len()) as i64 - fraction.len() as i64;
    if scale < 0 {
        return if significant.is_empty() && fraction.is_empty() {
            Ok(0)
        } else {
            Err(Unfit::Fraction)
        };
    }
    let append = |size: u64, digit: &u8| size.checked_mul(10)?.checked_add(u64::from(digit - b'0'));
    let size = significant
        .iter()
        .try_fold(0, append)
        .and_then(|size| fraction.iter().try_fold(size, append));
    let scaled = |size: u64| {
        if size == 0 {
            Some(0)
        } else {
            size.checked_mul(*POWERS_OF_TEN.get(scale as usize)?)
        }
    };
    size.and_then(scaled).ok_or(Unfit::OutOfRange)
}

/// The value of a token that is a few digits and nothing else, apart from a minus.
#[inline(always)]
pub(crate) fn plain(token: &[u8]) -> Option<i64> {
    let (sign, digits) = token
        .strip_prefix(b"-")
        .map_or((1, token), |digits| (-1, digits));
    let append = |value: i64, byte: &u8| {
        byte.is_ascii_digit()
            .then(|| value * 10 + i64::from(byte - b'0'))
    };
    (1..=18)
        .contains(&digits.len())
        .then(|| digits.iter().try_fold(0, append))?
        .map(|value| sign * value)
}

/// Reads the digits that end at `end`, and the minus before them, with no branch on their number.
#[inline(always)]
pub(crate) fn ending_at(text: &[u8], end: usize) -> Result<i64, Unfit> {
    if let Some(window) = text[..end].last_chunk::<16>() {
        let digits = u128::from_le_bytes(*window) ^ (u128::MAX / 255 * 0x30);
        let (low, high) = (digits as u64, (digits >> 64) as u64);
        let length = if others(high) == 0 {
            8 + others(low).leading_zeros() / 8
        } else {
            others(high).leading_zeros() / 8
        };
        if length < 16 {
            let digits = digits & !(u128::MAX >> (8 * length));
            let size = (eight_digits(digits as u64) * 100_000_000
                + eight_digits((digits >> 64) as u64)) as i64;
            let sign = -i64::from(window[15 - length as usize] == b'-');
            return Ok((size ^ sign) - sign);
        }
    }
    let before = text[..end]
        .iter()
        .rposition(|&byte| !byte.is_ascii_digit() && byte != b'-');
    scan(text, before.map_or(0, |before| before + 1)).0
}

/// Reads a whole token, which may also be quoted or have its thousands grouped.
pub(crate) fn parse(token: &[u8], decimal: Decimal) -> Result<i64, Unfit> {
    let token = match token.trim_ascii() {
        [b'"', inner @ .., b'"'] | [b'\'', inner @ .., b'\''] => inner.trim_ascii(),
        token => token,
    };
    if token.len() > MAX_LEN {
        return Err(if scan(token, 0).1 > 0 {
            Unfit::TooLong
        } else {
            Unfit::NotANumber
        });
    }
    match decimal {
        Decimal::Point => with_marks(token, b'.', b','),
        Decimal::Comma => with_marks(token, b',', b'.'),
        // A last mark with one or two bytes after it cannot group thousands.
        Decimal::Unknown if matches!(token, [.., b',', _] | [.., b',', _, _]) => {
            with_marks(token, b',', b'.')
        }
        Decimal::Unknown if matches!(token, [.., b'.', _] | [.., b'.', _, _]) => {
            with_marks(token, b'.', b',')
        }
        Decimal::Unknown => match (with_marks(token, b'.', b','), with_marks(token, b',', b'.')) {
            (Err(Unfit::NotANumber), only) | (only, Err(Unfit::NotANumber)) => only,
            (one, other) if one == other => one,
            _ => Err(Unfit::Ambiguous),
        },
    }
}

fn with_marks(token: &[u8], point: u8, group: u8) -> Result<i64, Unfit> {
    let first = token
        .iter()
        .position(|&byte| byte.is_ascii_digit() || byte == point)
        .unwrap_or(token.len());
    let mut at = skip(token, first, |byte| byte.is_ascii_digit());
    let may_group = (1..=3).contains(&(at - first)) && token[first] != b'0';
    // The token as `scan` takes it, with room after it for the quick path.
    let (mut short, mut long) = ([0; 48], Vec::new());
    let plain = short.get_mut(..token.len() + 20).unwrap_or_else(|| {
        long.resize(token.len(), 0);
        &mut long
    });
    let mut len = 0;
    let mut keep = |bytes: &[u8]| {
        for &byte in bytes {
            (plain[len], len) = (
                if byte == point {
                    b'.'
                } else if byte == group {
                    b'?'
                } else {
                    byte
                },
                len + 1,
            );
        }
    };
    keep(&token[..at]);
    loop {
        // No-break spaces, in UTF-8 and Windows-1252, and the Swiss apostrophe group thousands in any notation.
        let digits = at
            + match token[at..] {
                _ if !may_group => break,
                [mark, ..] if mark == group || mark == b'\'' || mark == 0xa0 => 1,
                [0xc2, 0xa0, ..] => 2,
                [0xe2, 0x80, 0xaf, ..] => 3,
                _ => break,
            };
        at = skip(token, digits, |byte| byte.is_ascii_digit());
        if at != digits + 3 {
            return Err(Unfit::NotANumber);
        }
        keep(&token[digits..at]);
    }
    keep(&token[at..]);
    match scan(plain, 0) {
        (value, end) if end == len => value,
        _ => Err(Unfit::NotANumber),
    }
}

/// Whether a number, or something meant as one, starts at `at`.
#[inline]
pub(crate) fn starts_at(text: &[u8], at: usize) -> bool {
    matches!(byte(text, at), b'0'..=b'9' | b'-' | b'+' | b'.')
        || text
            .get(at..)
            .is_some_and(|rest| rest.starts_with(MINUS_SIGN))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::Unfit::*;
    use super::*;

    #[test]
    fn spellings_are_read_exactly() {
        let cases = [
            ("3.0", Ok(3)),
            ("3e+00", Ok(3)),
            ("+3", Ok(3)),
            ("−3", Ok(-3)),
            ("-2.", Ok(-2)),
            ("-0", Ok(0)),
            ("-0.9e1", Ok(-9)),
            ("1200e-2", Ok(12)),
            ("0e-5", Ok(0)),
            ("0e999999999999", Ok(0)),
            ("\"-1,200\"", Ok(-1200)),
            ("1\u{a0}200", Ok(1200)),
            ("9007199254740993.0", Ok(9_007_199_254_740_993)),
            ("-9223372036854775808", Ok(i64::MIN)),
            ("-9223372036854775809", Err(OutOfRange)),
            ("9223372036854775807", Ok(i64::MAX)),
            ("9223372036854775808", Err(OutOfRange)),
            ("1e999999999", Err(OutOfRange)),
            ("2.5", Err(Fraction)),
            ("1.0000000000000000000001", Err(Fraction)),
            ("1,20", Err(NotANumber)),
            ("0,200", Err(NotANumber)),
            ("1-2", Err(NotANumber)),
            ("--1", Err(NotANumber)),
            ("1e", Err(NotANumber)),
            (".", Err(NotANumber)),
            ("", Err(NotANumber)),
            ("NaN", Err(NotANumber)),
        ];
        for (text, expected) in cases {
            assert_eq!(parse(text.as_bytes(), Decimal::Point), expected, "{text}");
        }
    }

    #[test]
    fn beside_semicolons_only_one_reading_may_fit() {
        let read = |text: &str| {
            [Decimal::Unknown, Decimal::Point, Decimal::Comma]
                .map(|mark| parse(text.as_bytes(), mark))
        };
        assert_eq!(read("-1.000"), [Err(Ambiguous), Ok(-1), Ok(-1000)]);
        assert_eq!(read("1,200"), [Err(Ambiguous), Ok(1200), Err(Fraction)]);
        assert_eq!(read("3,0"), [Ok(3), Err(NotANumber), Ok(3)]);
        assert_eq!(
            read("1.000.000,00"),
            [Ok(1_000_000), Err(NotANumber), Ok(1_000_000)]
        );
    }

    #[test]
    fn the_length_limit_is_exact() {
        let padded = |length| format!("{:0>length$}", 7);
        assert_eq!(parse(padded(MAX_LEN).as_bytes(), Decimal::Point), Ok(7));
        assert_eq!(
            parse(padded(MAX_LEN + 1).as_bytes(), Decimal::Point),
            Err(TooLong)
        );
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(3000))]

        #[test]
        fn the_quick_path_equals_the_general_one(text in "[-+]?[0-9]{0,18}(\\.0?[05]?)?([eE]-?[0-9]?)?[, x.]") {
            let padded = format!("{text:24}");
            prop_assert_eq!(scan(padded.as_bytes(), 0), scan_any(padded.as_bytes(), 0));
        }

        #[test]
        fn every_integer_survives_scientific_notation(value: i64, shift in 0u32..63) {
            let value = value >> shift;
            prop_assert_eq!(parse(format!("{value:e}").as_bytes(), Decimal::Point), Ok(value));
        }
    }
}
