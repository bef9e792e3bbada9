//! The first stage: walks the text window by window, and collects the words of its numbers.

use fearless_simd::prelude::*;
use fearless_simd::u8x64;

use super::grammar::{CellMarks, Grammar, RowMarks};
use super::rows::{Numbers, RowCounter, before_first};
use super::words::{BATCH, Length, ROOM, WordLists};
use crate::sys::simd::gather::Window;
use crate::text::number;

/// How far a scan has come.
pub(super) struct Cursor<'a> {
    text: &'a [u8],
    /// The first byte that has not been judged.
    at: usize,
    pub rows: RowCounter,
    pub is_done: bool,
}

impl<'a> Cursor<'a> {
    /// The first number is to start at `at`: after a bracket, a line end or nothing.
    #[inline(always)]
    pub fn new(text: &'a [u8], at: usize, cols: usize) -> Self {
        Self {
            text,
            at,
            rows: RowCounter::new(cols),
            is_done: false,
        }
    }

    /// Deals with a window that holds more than the inside of a row: a row's end, an outlier, or
    /// a byte that ends the scan. Returns whether the scan goes on.
    #[inline(always)]
    fn take<S: Simd, L: Length>(
        &mut self,
        simd: S,
        marks: &CellMarks,
        row_marks: &RowMarks,
        numbers: Numbers,
        outlier_list: &mut Vec<(usize, i64)>,
    ) -> bool {
        let row_ends = row_marks.ends & L::FRESH;
        let faults = !(marks.allowed | row_marks.allowed);
        let outliers = L::outliers(marks);
        if (faults | outliers) & L::FRESH != 0 {
            let mut valid = before_first(faults & L::FRESH);
            let outliers = outliers & L::FRESH & valid;
            if outliers != 0 {
                valid &= parse_outliers(simd, self.text, outliers, numbers, outlier_list);
            }
            if valid != !0 {
                let ends = numbers.ends & valid;
                self.rows
                    .take(simd, row_ends & valid, Numbers { ends, ..numbers });
                return false;
            }
        }
        self.rows.take(simd, row_ends, numbers)
    }
}

/// The numbers of a stretch of text, before they are converted.
pub(super) struct Batch {
    pub words: Box<WordLists>,
    /// The index and value of each number that is too long for its words.
    pub outliers: Vec<(usize, i64)>,
    padded: Window,
}

impl Batch {
    pub fn new() -> Self {
        Self {
            words: Box::new([[0; ROOM]; 3]),
            outliers: Vec::new(),
            padded: [0; _],
        }
    }

    /// Moves the cursor on until the batch is full or the rows end.
    #[inline(always)]
    pub fn fill<S: Simd, L: Length>(
        &mut self,
        simd: S,
        grammar: impl Grammar,
        cursor: &mut Cursor<'_>,
    ) {
        let step = 64 - L::LOOK_BACK;
        let text = cursor.text;
        let words = &mut *self.words;
        self.outliers.clear();
        let mut count = 0;
        let mut base = cursor.at.wrapping_sub(L::LOOK_BACK);
        loop {
            let mut rest = from_base(text, base, &mut self.padded);
            while let Some(window) = rest.first_chunk::<{ size_of::<Window>() }>() {
                if count >= BATCH {
                    cursor.at = base.wrapping_add(L::LOOK_BACK);
                    cursor.rows.end_batch(count);
                    return;
                }
                let bytes = u8x64::from_slice(simd, &window[..64]);
                let marks = CellMarks::of(bytes, grammar.delimiter());
                let ends = marks.ends & L::FRESH;
                // This need not wait for the grammar's verdict: surplus words are never converted.
                L::gather(simd, window, ends, words, count);

                if (!marks.allowed | L::outliers(&marks)) & L::FRESH != 0 {
                    let numbers = Numbers {
                        ends,
                        earlier: count,
                        base,
                    };
                    let row_marks = grammar.row_marks(bytes, &marks);
                    if !cursor.take::<S, L>(simd, &marks, &row_marks, numbers, &mut self.outliers) {
                        cursor.is_done = true;
                        return;
                    }
                }
                count += ends.count_ones() as usize;
                base = base.wrapping_add(step);
                rest = &rest[step..];
            }
        }
    }
}

/// At least a window of the text from `base` on. Near either end of the text it is a copy in
/// `padded`, with line feeds for what is missing.
#[inline(always)]
fn from_base<'a>(text: &'a [u8], base: usize, padded: &'a mut Window) -> &'a [u8] {
    #[cold]
    fn pad<'a>(text: &[u8], base: usize, window: &'a mut Window) -> &'a [u8] {
        let missing = (base as isize).min(0).unsigned_abs();
        let rest = text.get(base.wrapping_add(missing)..).unwrap_or_default();
        let len = rest.len().min(window.len() - missing);
        window.fill(b'\n');
        window[missing..][..len].copy_from_slice(&rest[..len]);
        window
    }
    match text.get(base..) {
        Some(rest) if rest.len() >= padded.len() => rest,
        _ => pad(text, base, padded),
    }
}

/// Parses and lists the `outliers` among `numbers`. Returns the window's bytes up to the end of
/// the first that is out of range.
#[cold]
#[inline(never)]
fn parse_outliers<S: Simd>(
    simd: S,
    text: &[u8],
    mut outliers: u64,
    numbers: Numbers,
    list: &mut Vec<(usize, i64)>,
) -> u64 {
    simd.vectorize(
        #[inline(always)]
        move || {
            while outliers != 0 {
                let before = before_first(outliers);
                let end = numbers
                    .base
                    .wrapping_add(outliers.trailing_zeros() as usize);
                let Ok(value) = number::ending_at(text, end) else {
                    return before;
                };
                let index = numbers.earlier + (numbers.ends & before).count_ones() as usize;
                list.push((index, value));
                outliers &= outliers - 1;
            }
            !0
        },
    )
}
