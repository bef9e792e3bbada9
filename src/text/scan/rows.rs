//! Counts the rows, and holds them to one width.

use fearless_simd::Simd;

use super::Taken;
use crate::sys::simd::arch;

/// The numbers that end in one window.
#[derive(Clone, Copy)]
pub(super) struct Numbers {
    /// The byte after each.
    pub ends: u64,
    /// How many numbers of the batch came before them.
    pub earlier: usize,
    /// The offset of the window's first byte. It wraps if that lies before the text.
    pub base: usize,
}

#[derive(Clone, Copy)]
pub(super) struct RowCounter {
    pub taken: Taken,
    /// How many numbers the earlier batches had.
    pub batched: usize,
    /// The index in the batch of the number that must end the next row.
    due: usize,
    /// The ends of rows of the right width, with a bit for each number.
    pattern: u64,
}

impl RowCounter {
    /// With `cols` 0, the first row gives the width.
    #[inline(always)]
    pub fn new(cols: usize) -> Self {
        Self {
            taken: Taken {
                cols,
                ..Taken::default()
            },
            batched: 0,
            due: cols.wrapping_sub(1),
            pattern: every_nth_bit(cols),
        }
    }

    /// Counts from zero again, after a batch of `count` numbers.
    #[inline(always)]
    pub fn end_batch(&mut self, count: usize) {
        self.batched += count;
        self.due = self.due.wrapping_sub(count);
    }

    /// Takes the rows that end at `row_ends`, up to the first of another width. Returns whether the
    /// scan may go on.
    #[inline(always)]
    pub fn take<S: Simd>(&mut self, simd: S, row_ends: u64, numbers: Numbers) -> bool {
        if row_ends == 0 {
            return true;
        }
        // One bit for each number: does it end a row?
        let found = arch::extract_bits(simd, row_ends, numbers.ends);
        if self.taken.cols == 0 {
            self.due = numbers.earlier + found.trailing_zeros() as usize;
            self.taken.cols = self.batched + self.due + 1;
            self.pattern = every_nth_bit(self.taken.cols);
        }
        let all = (1 << numbers.ends.count_ones()) - 1;
        let expected = self.pattern << self.due.wrapping_sub(numbers.earlier).min(63);
        if found != expected & all {
            let right = found & before_first(found ^ expected);
            self.advance(first_bits(row_ends, right.count_ones()), numbers.base);
            return false;
        }
        self.advance(row_ends, numbers.base);
        true
    }

    #[inline(always)]
    fn advance(&mut self, row_ends: u64, base: usize) {
        if let Some(last) = row_ends.checked_ilog2() {
            let rows = row_ends.count_ones() as usize;
            self.taken.rows += rows;
            self.taken.last_end = base.wrapping_add(last as usize);
            self.due = self.due.wrapping_add(rows * self.taken.cols);
        }
    }
}

/// The bits below the lowest of `bits`, or all if there is none.
#[inline(always)]
pub(super) fn before_first(bits: u64) -> u64 {
    bits.wrapping_sub(1) & !bits
}

/// The lowest `count` of `bits`.
#[cold]
fn first_bits(bits: u64, count: u32) -> u64 {
    let rest = (0..count).fold(bits, |rest, _| rest & rest.wrapping_sub(1));
    bits ^ rest
}

/// Bits 0, `n`, `2 * n` and so on, as far as the 32 numbers of a window go.
#[inline(always)]
fn every_nth_bit(n: usize) -> u64 {
    const PATTERNS: [u64; 33] = {
        let mut patterns = [0; 33];
        let mut n = 1;
        while n < patterns.len() {
            let mut bit = 0;
            while bit < 32 {
                patterns[n] |= 1 << bit;
                bit += n;
            }
            n += 1;
        }
        patterns
    };
    PATTERNS[n.min(32)]
}
