//! The grammar of rows of integers, checked for 64 bytes at once with a bit for each byte.
//!
//! Every byte must be allowed by the few before it. `marks << 1` is "the byte after one of these",
//! and adding the spaces to that carries each bit over a space.

use fearless_simd::prelude::*;
use fearless_simd::{i8x64, mask8x64, u8x64};

/// What differs between the spellings: how a row starts and ends.
pub(super) trait Grammar: Copy {
    /// The byte between two cells.
    fn delimiter(self) -> u8;

    fn row_marks<S: Simd>(self, bytes: u8x64<S>, cells: &CellMarks) -> RowMarks;
}

/// What a window holds as far as the inside of a row goes. That is all in most windows of a wide
/// grid.
pub(super) struct CellMarks {
    pub digits: u64,
    /// Digits and minus signs.
    pub numbers: u64,
    /// The byte after each number.
    pub ends: u64,
    /// The bytes that rightly go on with a row.
    pub allowed: u64,
    delimiters: u64,
    spaces: u64,
}

impl CellMarks {
    #[inline(always)]
    pub fn of<S: Simd>(bytes: u8x64<S>, delimiter: u8) -> Self {
        let digits = is_digit(bytes).to_bitmask();
        let numbers = digits | find(bytes, b'-');
        let delimiters = find(bytes, delimiter);
        let spaces = find(bytes, b' ') & !delimiters;
        let after_digit = digits << 1;
        let between_cells = delimiters & after_digit;
        // No digit may follow a first zero: that may be the tail of `1,000`.
        let first_zeros = find(bytes, b'0') & !after_digit;
        let allowed = (digits & ((numbers ^ first_zeros) << 1))
            | (numbers & next_token(between_cells, spaces))
            | between_cells
            | (spaces & (delimiters << 1));
        Self {
            digits,
            numbers,
            ends: after_digit & !digits,
            allowed,
            delimiters,
            spaces,
        }
    }
}

/// What a window holds of the starts and ends of rows.
pub(super) struct RowMarks {
    /// The ends of numbers that end a row too.
    pub ends: u64,
    /// The bytes that rightly end a row or start one.
    pub allowed: u64,
}

/// `[1,2],[3,4]`, or the same with braces.
#[derive(Clone, Copy)]
pub(super) struct Nested {
    pub opener: u8,
}

impl Nested {
    /// ASCII has `]` two places after `[`, and `}` two after `{`.
    #[inline(always)]
    fn closer(self) -> u8 {
        self.opener + 2
    }
}

impl Grammar for Nested {
    #[inline(always)]
    fn delimiter(self) -> u8 {
        b','
    }

    #[inline(always)]
    fn row_marks<S: Simd>(self, bytes: u8x64<S>, cells: &CellMarks) -> RowMarks {
        let openers = find(bytes, self.opener);
        let closers = find(bytes, self.closer());
        let ends = closers & cells.ends;
        let between_rows = cells.delimiters & (closers << 1);
        let allowed = ends
            | between_rows
            | (openers & next_token(between_rows, cells.spaces))
            | (cells.numbers & (openers << 1));
        RowMarks { ends, allowed }
    }
}

/// One row a line.
#[derive(Clone, Copy)]
pub(super) struct Lines {
    pub delimiter: u8,
}

impl Grammar for Lines {
    #[inline(always)]
    fn delimiter(self) -> u8 {
        self.delimiter
    }

    #[inline(always)]
    fn row_marks<S: Simd>(self, bytes: u8x64<S>, cells: &CellMarks) -> RowMarks {
        let returns = find(bytes, b'\r');
        let feeds = find(bytes, b'\n');
        let line_ends = returns | feeds;
        let ends = line_ends & cells.ends;
        let allowed = ends | (feeds & (returns << 1)) | (cells.numbers & (line_ends << 1));
        RowMarks { ends, allowed }
    }
}

/// The byte after each of `marks`, or the next if that is a space.
#[inline(always)]
fn next_token(marks: u64, spaces: u64) -> u64 {
    (marks << 1).wrapping_add(spaces)
}

#[inline(always)]
fn find<S: Simd>(bytes: u8x64<S>, wanted: u8) -> u64 {
    bytes.simd_eq(wanted).to_bitmask()
}

#[inline(always)]
pub(super) fn is_digit<S: Simd>(bytes: u8x64<S>) -> mask8x64<S> {
    // Before AVX-512 only signed bytes can be compared, so move the digits to the lowest ten.
    let moved: i8x64<S> = (bytes + (0x80 - b'0')).bitcast();
    moved.simd_lt(i8::MIN + 10)
}
