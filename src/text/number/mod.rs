//! The one number parser. It is exact: no spelling passes through floating point.

mod notation;
#[cfg(test)]
mod tests;

pub(crate) use self::notation::{Decimal, parse};
use crate::error::{Error, excerpt};
use crate::text::lines::{byte, skip};

/// The longest spelling of a number, in bytes.
pub(crate) const MAX_LEN: usize = 1024;

const MINUS_SIGN: &[u8] = "−".as_bytes();

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum NumberError {
    NotANumber,
    Fraction,
    OutOfRange,
    TooLong,
    Ambiguous,
}

impl NumberError {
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
pub(crate) fn scan(text: &[u8], at: usize) -> (Result<i64, NumberError>, usize) {
    match scan_plain(text, at) {
        Some((value, end)) => (Ok(value), end),
        None => scan_any(text, at),
    }
}

/// The quick path of [`scan`], for up to 15 digits and perhaps `.0`. It reads them eight at a time,
/// with no branch on the sign or the length.
#[inline(always)]
fn scan_plain(text: &[u8], at: usize) -> Option<(i64, usize)> {
    let window = text.get(at..)?.first_chunk::<QUICK_WINDOW>()?;
    let is_negative = window[0] == b'-';
    let first_digit = usize::from(is_negative | (window[0] == b'+'));
    let (mut size, mut length) = leading_digits(&window[first_digit..]);
    if length == 8 {
        let (rest, rest_length) = leading_digits(&window[first_digit + 8..]);
        size = size * POWERS_OF_TEN[rest_length] + rest;
        length += rest_length;
    }
    let mut end = first_digit + length;
    if window[end] == b'.' && window[end + 1] == b'0' && !window[end + 2].is_ascii_digit() {
        end += 2;
    }
    let goes_on = window[end] == b'.' || is_exponent_mark(window[end]);
    if goes_on || !(1..16).contains(&length) {
        return None;
    }
    Some((with_sign(size, is_negative), at + end))
}

/// The quick path needs so many bytes from a number's start on.
const QUICK_WINDOW: usize = 20;

#[inline(always)]
fn is_exponent_mark(byte: u8) -> bool {
    byte | 0x20 == b'e'
}

/// Signs are a coin toss, so this has no branch.
#[inline(always)]
fn with_sign(size: u64, is_negative: bool) -> i64 {
    let sign = -i64::from(is_negative);
    (size as i64 ^ sign) - sign
}

const POWERS_OF_TEN: [u64; 20] = {
    let mut powers = [1; 20];
    let mut exponent = 1;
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
    let length = non_digits(word).trailing_zeros() / 8;
    let value = eight_digits(word.unbounded_shl(64 - 8 * length));
    (value, length as usize)
}

const ONES: u64 = u64::MAX / 255;

/// The top bit of each byte that is above 9.
#[inline(always)]
fn non_digits(word: u64) -> u64 {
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
fn scan_any(text: &[u8], start: usize) -> (Result<i64, NumberError>, usize) {
    let (is_negative, mut at) = match byte(text, start) {
        b'-' => (true, start + 1),
        b'+' => (false, start + 1),
        0xe2 if text[start..].starts_with(MINUS_SIGN) => (true, start + MINUS_SIGN.len()),
        _ => (false, start),
    };
    let whole = digits_at(text, at);
    at += whole.len();
    let mut fraction: &[u8] = &[];
    if byte(text, at) == b'.' {
        fraction = digits_at(text, at + 1);
        at += 1 + fraction.len();
    }
    if whole.is_empty() && fraction.is_empty() {
        return (Err(NumberError::NotANumber), start);
    }
    let (exponent, end) = exponent_at(text, at).unwrap_or((0, at));
    if end - start > MAX_LEN {
        return (Err(NumberError::TooLong), end);
    }
    let value = magnitude(whole, fraction, exponent).and_then(|size| {
        let size = i128::from(size);
        i64::try_from(if is_negative { -size } else { size }).map_err(|_| NumberError::OutOfRange)
    });
    (value, end)
}

#[inline(always)]
fn digits_at(text: &[u8], at: usize) -> &[u8] {
    &text[at..skip(text, at, |byte| byte.is_ascii_digit())]
}

/// The value and the end of an exponent such as `e+02`, if one stands at `at`.
#[inline(always)]
fn exponent_at(text: &[u8], at: usize) -> Option<(i64, usize)> {
    /// Far more than the digits of any number can make up for.
    const LARGEST: i64 = 1 << 20;

    if !is_exponent_mark(byte(text, at)) {
        return None;
    }
    let (sign, first_digit) = match byte(text, at + 1) {
        b'-' => (-1, at + 2),
        b'+' => (1, at + 2),
        _ => (1, at + 1),
    };
    let digits = digits_at(text, first_digit);
    if digits.is_empty() {
        return None;
    }
    let append = |size: i64, digit: &u8| (size * 10 + i64::from(digit - b'0')).min(LARGEST);
    Some((
        sign * digits.iter().fold(0, append),
        first_digit + digits.len(),
    ))
}

/// The value of `whole.fraction` times ten to the `exponent`.
#[inline(always)]
fn magnitude(mut whole: &[u8], fraction: &[u8], mut exponent: i64) -> Result<u64, NumberError> {
    // Once the last digit is not a zero, a negative exponent means a fraction.
    let fraction = without_last_zeros(fraction);
    exponent -= fraction.len() as i64;
    if fraction.is_empty() {
        let significant = without_last_zeros(whole);
        if significant.is_empty() {
            return Ok(0);
        }
        exponent += (whole.len() - significant.len()) as i64;
        whole = significant;
    }
    let exponent = usize::try_from(exponent).map_err(|_| NumberError::Fraction)?;
    let scaled = || {
        let size = append_digits(append_digits(0, whole)?, fraction)?;
        size.checked_mul(*POWERS_OF_TEN.get(exponent)?)
    };
    scaled().ok_or(NumberError::OutOfRange)
}

#[inline(always)]
fn without_last_zeros(mut digits: &[u8]) -> &[u8] {
    while let [rest @ .., b'0'] = digits {
        digits = rest;
    }
    digits
}

#[inline(always)]
fn append_digits(size: u64, digits: &[u8]) -> Option<u64> {
    digits.iter().try_fold(size, |size, digit| {
        size.checked_mul(10)?.checked_add(u64::from(digit - b'0'))
    })
}

/// The value of a token that is a few digits and nothing else, apart from a minus.
#[inline(always)]
pub(crate) fn plain(token: &[u8]) -> Option<i64> {
    let (sign, digits) = match token {
        [b'-', digits @ ..] => (-1, digits),
        digits => (1, digits),
    };
    if !(1..=18).contains(&digits.len()) {
        return None;
    }
    let mut size = 0;
    for digit in digits {
        if !digit.is_ascii_digit() {
            return None;
        }
        size = size * 10 + i64::from(digit - b'0');
    }
    Some(sign * size)
}

/// Reads the digits that end at `end`, and the minus before them, with no branch on their number.
#[inline(always)]
pub(crate) fn ending_at(text: &[u8], end: usize) -> Result<i64, NumberError> {
    if let Some(window) = text[..end].last_chunk::<16>() {
        let values = u128::from_le_bytes(*window) ^ (u128::MAX / 255 * 0x30);
        let front = non_digits(values as u64);
        let back = non_digits((values >> 64) as u64);
        let length = (u128::from(back) << 64 | u128::from(front)).leading_zeros() as usize / 8;
        if length < 16 {
            let digits = values & !(u128::MAX >> (8 * length));
            let size =
                eight_digits(digits as u64) * 100_000_000 + eight_digits((digits >> 64) as u64);
            return Ok(with_sign(size, window[15 - length] == b'-'));
        }
    }
    let is_part = |byte: &&u8| byte.is_ascii_digit() || **byte == b'-';
    let length = text[..end].iter().rev().take_while(is_part).count();
    scan_any(text, end - length).0
}

/// Whether a number, or something meant as one, starts at `at`.
#[inline]
pub(crate) fn starts_at(text: &[u8], at: usize) -> bool {
    matches!(byte(text, at), b'0'..=b'9' | b'-' | b'+' | b'.')
        || text
            .get(at..)
            .is_some_and(|rest| rest.starts_with(MINUS_SIGN))
}
