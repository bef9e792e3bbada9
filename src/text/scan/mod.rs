//! The vectorised fast path from text to cells.
//!
//! It takes the longest run of whole, equally wide rows in the common spelling, and leaves whatever
//! follows to the general parsers, which alone word errors. It works on batches of about a thousand
//! numbers, in two stages with no branch for each number:
//!
//! 1. Bit masks of a 64-byte window check the grammar and find where each number ends. The bytes
//!    before each end are gathered as words. Windows overlap, so no mask carries into the next.
//! 2. The words are converted sixteen at a time. An *outlier*, a number that is too long for its
//!    words, is parsed alone and patched in.
//!
//! A number gets one word or three, whichever would have suited the previous batch.

mod batch;
mod convert;
mod grammar;
mod rows;
mod sink;
#[cfg(test)]
mod tests;
mod words;

use fearless_simd::Simd;

use self::batch::{Batch, Cursor};
use self::grammar::{Grammar, Lines, Nested};
use self::rows::RowCounter;
pub(crate) use self::sink::CellSink;
use self::words::{Length, Long, Short};
use crate::sys::simd::{Kernel, dispatch_wide};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Spelling {
    /// `[1,2],[3,4]` opened by this `[` or `{`, with at most one space after each comma.
    Nested(u8),
    /// One row a line, with at most one space after each delimiter.
    Lines(u8),
}

/// The rows that were taken.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Taken {
    pub rows: usize,
    pub cols: usize,
    /// The offset of the last row's closing bracket or line end.
    pub last_end: usize,
}

pub(crate) struct Scanner {
    kernel: Kernel,
    /// Checks and counts the cells, but keeps only enough of them to show how wide they are.
    pub count_only: bool,
    expects_long_numbers: bool,
    batch: Batch,
}

impl Scanner {
    pub fn new(kernel: Kernel) -> Self {
        Self {
            kernel,
            count_only: false,
            expects_long_numbers: false,
            batch: Batch::new(),
        }
    }

    #[inline]
    pub fn kernel(&self) -> Kernel {
        self.kernel
    }

    /// Whether shortcuts are on. With the scalar kernel every record takes the general decoders.
    #[inline]
    pub fn is_fast(&self) -> bool {
        !self.kernel.is_scalar()
    }

    /// Appends the rows from `start` on that have `cols` cells, or as many as the first if that is 0.
    #[inline(always)]
    pub fn rows(
        &mut self,
        spelling: Spelling,
        text: &[u8],
        start: usize,
        cols: usize,
        cells: &mut impl CellSink,
    ) -> Taken {
        match spelling {
            Spelling::Nested(opener) if text.get(start) == Some(&opener) => {
                self.scan(Nested { opener }, Cursor::new(text, start + 1, cols), cells)
            }
            Spelling::Nested(_) => RowCounter::new(cols).taken,
            Spelling::Lines(delimiter) => {
                // What stands before the start is no part of the grammar, unless it ends a line.
                let hidden = if text[..start].ends_with(b"\n") {
                    0
                } else {
                    start
                };
                let cursor = Cursor::new(&text[hidden..], start - hidden, cols);
                let mut taken = self.scan(Lines { delimiter }, cursor, cells);
                if taken.rows > 0 {
                    taken.last_end += hidden;
                }
                taken
            }
        }
    }

    #[inline(always)]
    fn scan(
        &mut self,
        grammar: impl Grammar,
        mut cursor: Cursor<'_>,
        cells: &mut impl CellSink,
    ) -> Taken {
        let cursor = &mut cursor;
        while !cursor.is_done {
            if self.expects_long_numbers {
                dispatch_wide!(self.kernel, simd => self.long_batch(simd, grammar, cursor, cells), else break);
            } else {
                dispatch_wide!(self.kernel, simd => self.short_batch(simd, grammar, cursor, cells), else break);
            }
        }
        cursor.rows.taken
    }

    #[inline(always)]
    fn short_batch<S: Simd>(
        &mut self,
        simd: S,
        grammar: impl Grammar,
        cursor: &mut Cursor<'_>,
        cells: &mut impl CellSink,
    ) {
        let count = self.find::<S, Short>(simd, grammar, cursor, cells);
        if count == 0 {
            return;
        }
        if !self.count_only {
            let words = &self.batch.words[0];
            cells.append_in_place(
                count,
                convert::SLACK,
                #[inline(always)]
                |out| convert::short(simd, words, count, out),
            );
        }
        if !self.batch.outliers.is_empty() {
            self.patch(count, cells);
            // An outlier costs about as much as three words for sixteen numbers.
            self.expects_long_numbers = self.batch.outliers.len() > 1 + count / 16;
        }
    }

    #[inline(always)]
    fn long_batch<S: Simd>(
        &mut self,
        simd: S,
        grammar: impl Grammar,
        cursor: &mut Cursor<'_>,
        cells: &mut impl CellSink,
    ) {
        let count = self.find::<S, Long>(simd, grammar, cursor, cells);
        if count == 0 {
            return;
        }
        let [near, middle, far] = &mut *self.batch.words;
        let range = convert::long(simd, [near, middle, far], count);
        let lowest = *range.start();
        let highest = *range.end();
        if self.count_only {
            cells.push(lowest.into());
            cells.push(highest.into());
        } else {
            cells.append(bytemuck::cast_slice(&near[..count]), range);
        }
        if self.batch.outliers.is_empty() {
            let fit_one_word = -999 <= lowest && highest <= 9999;
            self.expects_long_numbers = !fit_one_word;
        } else {
            self.patch(count, cells);
        }
    }

    /// Runs the first stage. Returns how many of the batch's numbers are to be appended.
    #[inline(always)]
    fn find<S: Simd, L: Length>(
        &mut self,
        simd: S,
        grammar: impl Grammar,
        cursor: &mut Cursor<'_>,
        cells: &mut impl CellSink,
    ) -> usize {
        let earlier = cursor.rows.batched;
        self.batch.fill::<S, L>(simd, grammar, cursor);
        if !cursor.is_done {
            return cursor.rows.batched - earlier;
        }
        // Only whole rows count, and the broken one may have begun in an earlier batch.
        let whole = cursor.rows.taken.rows * cursor.rows.taken.cols;
        if whole < earlier && !self.count_only {
            cells.truncate(cells.len() - (earlier - whole));
        }
        whole.saturating_sub(earlier)
    }

    /// Puts the outliers right among the last `count` cells.
    #[inline(never)]
    fn patch(&mut self, count: usize, cells: &mut impl CellSink) {
        let outliers = &mut self.batch.outliers;
        while outliers.pop_if(|(index, _)| *index >= count).is_some() {}
        if self.count_only {
            let values = outliers.iter().map(|&(_, value)| value);
            cells.push(values.clone().fold(0, i64::min));
            cells.push(values.fold(0, i64::max));
        } else {
            cells.overwrite(cells.len() - count, outliers);
        }
    }
}
