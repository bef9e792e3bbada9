//! The first stage: walks the text window by window, and collects the words of its numbers.

use fearless_simd::prelude::*;
use fearless_simd::u8x64;

use super::convert;
use super::grammar::{CellMarks, Grammar, RowMarks};
use super::rows::{Numbers, RowCounter, before_first};
use crate::sys::simd::gather::{self, Window, Words};
use crate::text::number;

/// A batch ends once it has this many numbers, so that their words stay in the nearest cache.
pub(super) const BATCH: usize = 1024;
const ROOM: usize = BATCH + size_of::<Words>() / size_of::<u32>() + convert::SLACK;

/// The first, second and third word of each number.
type WordLists = [[u32; ROOM]; 3];

/// How much of each number is gathered.
pub(super) trait Tier {
    /// By how many bytes a window overlaps the one before.
    const LOOK_BACK: usize;
    /// The bytes of a window that the one before has not judged.
    const FRESH: u64 = !0 << Self::LOOK_BACK;

    /// The ends of the numbers that are too long.
    fn outliers(marks: &CellMarks) -> u64;

    /// Stores the words before `ends` from `index` on.
    fn gather<S: Simd>(simd: S, window: &Window, ends: u64, lists: &mut WordLists, index: usize);
}

/// One word: up to four characters, the minus included.
pub(super) struct Short;

impl Tier for Short {
    const LOOK_BACK: usize = gather::ONE_WORD_START;

    #[inline(always)]
    fn outliers(marks: &CellMarks) -> u64 {
        let two_in_a_row = marks.numbers & (marks.numbers << 1);
        marks.ends & (two_in_a_row << 2) & (two_in_a_row << 4)
    }

    #[inline(always)]
    fn gather<S: Simd>(simd: S, window: &Window, ends: u64, lists: &mut WordLists, index: usize) {
        gather::one_word(simd, window, ends, room(&mut lists[0], index));
    }
}

/// Three words: up to nine digits and a minus.
pub(super) struct Long;

impl Tier for Long {
    const LOOK_BACK: usize = gather::THREE_WORDS_START;

    #[inline(always)]
    fn outliers(marks: &CellMarks) -> u64 {
        let two_in_a_row = marks.digits & (marks.digits << 1);
        let four_in_a_row = two_in_a_row & (two_in_a_row << 2);
        marks.ends & (four_in_a_row << 1) & (four_in_a_row << 5) & (two_in_a_row << 9)
    }

    #[inline(always)]
    fn gather<S: Simd>(simd: S, window: &Window, ends: u64, lists: &mut WordLists, index: usize) {
        let [near, middle, far] = lists;
        let out = [room(near, index), room(middle, index), room(far, index)];
        gather::three_words(simd, window, ends, out);
    }
}

#[inline(always)]
fn room(list: &mut [u32; ROOM], index: usize) -> &mut Words {
    list[index..]
        .first_chunk_mut()
        .expect("a batch ends before its lists are full")
}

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
    fn take<S: Simd, T: Tier>(
        &mut self,
        simd: S,
        marks: &CellMarks,
        row_marks: &RowMarks,
        numbers: Numbers,
        outlier_list: &mut Vec<(usize, i64)>,
    ) -> bool {
        let row_ends = row_marks.ends & T::FRESH;
        let faults = !(marks.allowed | row_marks.allowed);
        let outliers = T::outliers(marks);
        if (faults | outliers) & T::FRESH != 0 {
            let mut valid = before_first(faults & T::FRESH);
            let outliers = outliers & T::FRESH & valid;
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
    pub fn fill<S: Simd, T: Tier>(
        &mut self,
        simd: S,
        grammar: impl Grammar,
        cursor: &mut Cursor<'_>,
    ) {
        let step = 64 - T::LOOK_BACK;
        let text = cursor.text;
        let words = &mut *self.words;
        self.outliers.clear();
        let mut count = 0;
        let mut base = cursor.at.wrapping_sub(T::LOOK_BACK);
        loop {
            let mut rest = from_base(text, base, &mut self.padded);
            while let Some(window) = rest.first_chunk::<{ size_of::<Window>() }>() {
                if count >= BATCH {
                    cursor.at = base.wrapping_add(T::LOOK_BACK);
                    cursor.rows.end_batch(count);
                    return;
                }
                let bytes = u8x64::from_slice(simd, &window[..64]);
                let marks = CellMarks::of(bytes, grammar.delimiter());
                let ends = marks.ends & T::FRESH;
                // This need not wait for the grammar's verdict: surplus words are never converted.
                T::gather(simd, window, ends, words, count);

                if (!marks.allowed | T::outliers(&marks)) & T::FRESH != 0 {
                    let numbers = Numbers {
                        ends,
                        earlier: count,
                        base,
                    };
                    let row_marks = grammar.row_marks(bytes, &marks);
                    if !cursor.take::<S, T>(simd, &marks, &row_marks, numbers, &mut self.outliers) {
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
