//! Skips strings at the speed of a search.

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
    let mut escapes = Escapes::default();
    // Each loop knows more escapes than the one before, and takes over at the first window that
    // needs it. To decide anew for every window would often be mispredicted.
    loop {
        let bytes = load(simd, text, at);
        if find(bytes, b'\\') != 0 {
            break;
        }
        let stops = find(bytes, b'"') | controls(bytes);
        if stops != 0 {
            return end_at(text, at, stops);
        }
        at += 64;
    }
    loop {
        let bytes = load(simd, text, at);
        let quotes = find(bytes, b'"');
        let backslashes = find(bytes, b'\\');
        let (escaped, next) = escapes.after(backslashes);
        if escaped & !(quotes | backslashes | find(bytes, b'n')) != 0 {
            break;
        }
        let stops = (quotes & !escaped) | controls(bytes);
        if stops != 0 {
            return end_at(text, at, stops);
        }
        escapes = next;
        at += 64;
    }
    let mut hex_digits = HexDigits::default();
    loop {
        let bytes = load(simd, text, at);
        let escaped;
        (escaped, escapes) = escapes.after(find(bytes, b'\\'));
        let classes = classes(bytes);
        let not_escapes = (classes & ESCAPE_CLASSES).simd_eq(0).to_bitmask();
        let not_hex_digits = (classes & HEX_CLASSES).simd_eq(0).to_bitmask();
        let must_be_hex = hex_digits.after(escaped & find(bytes, b'u'));
        let faults = (escaped & not_escapes) | (must_be_hex & not_hex_digits) | controls(bytes);
        let stops = (find(bytes, b'"') & !escaped) | faults;
        if stops != 0 {
            let is_fault = faults.trailing_zeros() == stops.trailing_zeros();
            return if is_fault {
                None
            } else {
                end_at(text, at, stops)
            };
        }
        at += 64;
    }
}

/// The end of the string, if the first of `stops` in the window at `at` is a quote.
#[inline(always)]
fn end_at(text: &[u8], at: usize, stops: u64) -> Option<usize> {
    let stop = at + stops.trailing_zeros() as usize;
    (text.get(stop) == Some(&b'"')).then_some(stop + 1)
}

#[inline(always)]
fn find<S: Simd>(bytes: u8x64<S>, wanted: u8) -> u64 {
    bytes.simd_eq(wanted).to_bitmask()
}

#[inline(always)]
fn controls<S: Simd>(bytes: u8x64<S>) -> u64 {
    bytes.simd_le(0x1f).to_bitmask()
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

/// Finds the escaped bytes of one window after another.
#[derive(Clone, Copy, Default)]
struct Escapes {
    /// 1 if the previous window ended with the start of an escape.
    carry: u64,
}

impl Escapes {
    /// The byte after each backslash that is not itself escaped, and the state for the next window.
    #[inline(always)]
    fn after(self, backslashes: u64) -> (u64, Self) {
        const ODD: u64 = 0xaaaa_aaaa_aaaa_aaaa;
        // In a run of backslashes, every other one starts an escape. The subtraction borrows through
        // each run, and leaves those and the byte after an odd run set. The method is simdjson's.
        let candidates = backslashes & !self.carry;
        let alternating = ((candidates << 1) | ODD).wrapping_sub(candidates) ^ ODD;
        let escaped = alternating ^ (backslashes | self.carry);
        let carry = (alternating & backslashes) >> 63;
        (escaped, Self { carry })
    }
}

/// Finds the bytes that must be hex digits in one window after another.
#[derive(Default)]
struct HexDigits {
    /// Those that the previous window left to this one.
    carry: u64,
}

impl HexDigits {
    /// The four bytes after the `u` of each `\u`.
    #[inline(always)]
    fn after(&mut self, unicode_marks: u64) -> u64 {
        // Where two escapes overlap the product is wrong, but only after the first fault.
        let following = u128::from(unicode_marks) * 0b11110;
        let carried = std::mem::replace(&mut self.carry, (following >> 64) as u64);
        following as u64 | carried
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
