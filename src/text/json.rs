//! Skips JSON strings at the speed of a search, and checks them as `serde_json` checks a value that
//! it ignores: every escape is a known one, and no control character is raw. Like that crate, it
//! leaves UTF-8 and the pairing of surrogates to whoever decodes the string.

use fearless_simd::prelude::*;
use fearless_simd::{u8x16, u8x64};

use crate::sys::simd::{Kernel, dispatch_wide};

/// The offset after the closing quote of the string that opens at `opening_quote`, if it is valid.
#[inline(always)]
pub(crate) fn string_end(kernel: Kernel, text: &[u8], opening_quote: usize) -> Option<usize> {
    let mut at = opening_quote + 1;
    // Most strings are ids and names, for which a call would cost more than the search.
    for _ in 0..2 {
        let Some(&word) = text.get(at..)?.first_chunk() else {
            break;
        };
        let plain = plain_prefix(word);
        at += plain;
        match word.get(plain) {
            Some(b'"') => return Some(at + 1),
            Some(_) => break,
            None => {}
        }
    }
    long_string_end(kernel, text, at)
}

/// How many bytes stand before the first quote, backslash or control character.
#[inline(always)]
fn plain_prefix(word: [u8; 8]) -> usize {
    const ONES: u64 = u64::MAX / 255;
    let word = u64::from_le_bytes(word);
    // Flipping this bit moves the quote to just above the control characters.
    let quotes_and_controls = (word ^ (ONES * 0x02)).wrapping_sub(ONES * 0x21);
    let backslashes = (word ^ (ONES * u64::from(b'\\'))).wrapping_sub(ONES);
    // The first byte that borrowed has gained its top bit.
    let found = (quotes_and_controls | backslashes) & !word & (ONES * 0x80);
    found.trailing_zeros() as usize / 8
}

/// `at` lies in the string, and not within an escape.
#[inline(never)]
fn long_string_end(kernel: Kernel, text: &[u8], at: usize) -> Option<usize> {
    dispatch_wide!(kernel, simd => by_vectors(simd, text, at), else by_bytes(text, at))
}

fn by_bytes(text: &[u8], mut at: usize) -> Option<usize> {
    loop {
        at += match &text[at..] {
            [b'"', ..] => return Some(at + 1),
            [b'\\', b'u', rest @ ..] if rest.get(..4)?.iter().all(u8::is_ascii_hexdigit) => 6,
            [b'\\', letter, ..] if ESCAPES.contains(letter) => 2,
            [] | [b'\\' | ..b' ', ..] => return None,
            _ => 1,
        };
    }
}

/// What may follow a backslash, apart from `u`.
const ESCAPES: &[u8] = br#""\/bfnrt"#;

#[inline(always)]
fn by_vectors<S: Simd>(simd: S, text: &[u8], mut at: usize) -> Option<usize> {
    // Escapes are looked at only from the first on. From there a branch for them would be a gamble.
    let mut escapes: Option<Escapes> = None;
    loop {
        let bytes = load(simd, text, at);
        let mut quotes = bytes.simd_eq(b'"').to_bitmask();
        let mut faults = bytes.simd_le(0x1f).to_bitmask();
        let backslashes = bytes.simd_eq(b'\\').to_bitmask();
        if backslashes != 0 || escapes.is_some() {
            let marks = escapes.get_or_insert_default().mark(bytes, backslashes);
            quotes &= !marks.escaped;
            faults |= marks.faults;
        }
        let stops = quotes | faults;
        if stops != 0 {
            let first = stops.trailing_zeros();
            let is_fault = faults >> first & 1 == 1;
            return (!is_fault).then_some(at + first as usize + 1);
        }
        at += 64;
    }
}

/// The 64 bytes from `at` on. Past the end of the text they are zeros, which no string may hold.
#[inline(always)]
fn load<S: Simd>(simd: S, text: &[u8], at: usize) -> u8x64<S> {
    #[cold]
    fn padded(rest: &[u8]) -> [u8; 64] {
        let mut bytes = [0; 64];
        bytes[..rest.len()].copy_from_slice(rest);
        bytes
    }
    match text[at..].first_chunk() {
        Some(bytes) => u8x64::load_array_ref(simd, bytes),
        None => u8x64::load_array(simd, padded(&text[at..])),
    }
}

/// What the escapes of one window demand of the next, with a bit for each of its bytes.
#[derive(Default)]
struct Escapes {
    escaped: u64,
    hex_digits: u64,
}

struct EscapeMarks {
    /// The byte after each backslash that is not itself escaped.
    escaped: u64,
    faults: u64,
}

impl Escapes {
    #[inline(always)]
    fn mark<S: Simd>(&mut self, bytes: u8x64<S>, backslashes: u64) -> EscapeMarks {
        const ODD: u64 = 0xaaaa_aaaa_aaaa_aaaa;
        // In a run of backslashes, every other one starts an escape. The subtraction borrows through
        // each run, and leaves those and the byte after an odd run set. The method is simdjson's.
        let candidates = backslashes & !self.escaped;
        let alternating = ((candidates << 1) | ODD).wrapping_sub(candidates) ^ ODD;
        let escaped = alternating ^ (backslashes | self.escaped);
        self.escaped = (alternating & backslashes) >> 63;

        let unicode = escaped & bytes.simd_eq(b'u').to_bitmask();
        // No `u` may stand among the digits of another, so the sum in this product never carries.
        let following = u128::from(unicode) * 0b11110;
        let hex_digits = following as u64 | self.hex_digits;
        self.hex_digits = (following >> 64) as u64;

        let classes = classes(bytes);
        let not_escapes = (classes & ESCAPE_CLASSES).simd_eq(0).to_bitmask();
        let not_hex_digits = (classes & HEX_CLASSES).simd_eq(0).to_bitmask();
        let faults = (escaped & not_escapes) | (hex_digits & not_hex_digits);
        EscapeMarks { escaped, faults }
    }
}

/// Sets of bytes, one for each bit of a class. A set holds every pairing of its high and low halves.
const CLASSES: [&[u8]; 6] = [
    b"\"/",
    b"\\",
    b"bfn",
    b"rtu",
    b"0123456789",
    b"ABCDEFabcdef",
];
const ESCAPE_CLASSES: u8 = 0b00_1111;
const HEX_CLASSES: u8 = 0b11_0000;

/// Looks up the class of each byte by its two halves.
#[inline(always)]
fn classes<S: Simd>(bytes: u8x64<S>) -> u8x64<S> {
    const fn table(shift: u32) -> [u8; 16] {
        let mut table = [0; 16];
        let mut class = 0;
        while class < CLASSES.len() {
            let mut members = CLASSES[class];
            while let [member, rest @ ..] = members {
                table[(*member >> shift & 0xf) as usize] |= 1 << class;
                members = rest;
            }
            class += 1;
        }
        table
    }
    let low = u8x64::block_splat(u8x16::load_array(bytes.simd, const { table(0) }));
    let high = u8x64::block_splat(u8x16::load_array(bytes.simd, const { table(4) }));
    low.swizzle_dyn_within_blocks(bytes & 0xf) & high.swizzle_dyn_within_blocks(bytes >> 4)
}

#[cfg(test)]
mod tests {
    use serde::de::IgnoredAny;

    use super::*;
    use crate::testing::Dice;

    fn end_by_serde(text: &[u8]) -> Option<usize> {
        let mut values = serde_json::Deserializer::from_slice(text).into_iter::<IgnoredAny>();
        values.next()?.ok()?;
        Some(values.byte_offset())
    }

    #[track_caller]
    fn assert_agrees_with_serde(text: &[u8]) {
        let expected = end_by_serde(text);
        for kernel in Kernel::available() {
            let shown = text.escape_ascii();
            assert_eq!(string_end(kernel, text, 0), expected, "{kernel} on {shown}");
        }
    }

    #[test]
    fn every_byte_is_judged_alone_and_in_an_escape_around_each_boundary() {
        for padding in (0..20).chain(56..84).chain(136..146) {
            for before in ["", r"\", r"\\", r"\\\", r"\u", r"\u12a", r"\u12aF"] {
                for byte in 0..=u8::MAX {
                    let mut text = format!("\"{}{before}", "x".repeat(padding)).into_bytes();
                    text.push(byte);
                    text.extend(br#"000","y""#);
                    assert_agrees_with_serde(&text);
                }
            }
        }
    }

    #[test]
    fn replies_end_where_serde_says_when_whole_cut_or_damaged() {
        let pieces = [
            "word ", "a", "u", "é", "😀", r"\n", r#"\""#, r"\\", r"\/", r"\u00e9", r"\ud83d",
        ];
        let mut dice = Dice(13);
        for round in 0..20_000 {
            let favourite = dice.pick(&pieces);
            let mut text = b"\"".to_vec();
            for _ in 0..dice.size(0, 90) {
                let other = dice.pick(&pieces);
                text.extend(dice.pick(&[favourite, favourite, other]).bytes());
            }
            text.push(b'"');
            text.extend(b",\n\\x\"".repeat(dice.size(0, 15)));
            let at = dice.size(1, text.len() - 1);
            match round % 4 {
                0 => text.truncate(at),
                1 => text[at] = dice.pick(b"\\\"u0g\n\x1f\x7f\xff"),
                2 => text.insert(at, b'\\'),
                _ => assert!(end_by_serde(&text).is_some()),
            }
            assert_agrees_with_serde(&text);
        }
    }
}
