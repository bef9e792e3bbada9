//! The vectorised fast path from text to cells.
//!
//! It takes the longest run of whole, equally wide rows in the common spelling, and leaves whatever follows to
//! the general parsers, which alone word errors. It works in two stages with no branch for each number:
//!
//! 1. Bit masks of a 64-byte window check the grammar and find where each number ends. The four bytes before
//!    each end are gathered as a word. Windows overlap by eight bytes, so no mask carries into the next.
//! 2. The words are converted sixteen at a time. The rare number that is longer than a word is then patched in.

mod sink;

use fearless_simd::prelude::*;
use fearless_simd::{i8x64, i16x32, i32x16, u8x16, u8x64, u16x32, u32x16};

pub(crate) use self::sink::CellSink;
use crate::sys::simd::{Kernel, arch, dispatch};
use crate::text::lines::byte;
use crate::text::number;

const LOOK_BACK: usize = 8;
const STEP: usize = 64 - LOOK_BACK;
/// The bytes of a window that the previous one has not seen.
const FRESH: u64 = !0 << LOOK_BACK;
/// Room for the words of one window: so much that the compiler sees that no store can pass it.
const WINDOW_WORDS: usize = 68;

#[derive(Clone, Copy)]
pub(crate) enum Spelling {
    /// `[1,2],[3,4]` opened by this `[` or `{`, with at most one space after each comma.
    Nested(u8),
    /// One row a line, with at most one space after each delimiter.
    Lines(u8),
}

/// The rows that were taken.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Taken {
    pub rows: usize,
    pub cols: usize,
    /// The offset of the last row's closing bracket or line end.
    pub last_end: usize,
}

pub(crate) struct Scanner {
    kernel: Kernel,
    /// Checks and counts the cells, but keeps only those that may need more than 16 bits.
    pub count_only: bool,
    /// Whether a space has been met after a separator. Until then a leaner loop does.
    is_spaced: bool,
    words: Vec<u32>,
    /// The index and the end of each number that is longer than a word.
    long: Vec<(usize, usize)>,
    /// Room for the values of those.
    values: Vec<i64>,
}

impl Scanner {
    pub fn new(kernel: Kernel) -> Self {
        Self {
            kernel,
            count_only: false,
            is_spaced: false,
            words: Vec::new(),
            long: Vec::new(),
            values: Vec::new(),
        }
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
        macro_rules! take {
            ($nested:literal, $spaced:literal, $delimiter:expr) => {{
                let input = Input { text, start, delimiter: $delimiter };
                dispatch!(self.kernel, simd => {
                    self.take::<_, $nested, $spaced>(simd, input, cols, cells)
                }, else Some(Taken::default()))
            }};
        }
        loop {
            let taken = match (spelling, self.is_spaced) {
                (Spelling::Nested(opener), false) => take!(true, false, opener),
                (Spelling::Nested(opener), true) => take!(true, true, opener),
                (Spelling::Lines(delimiter), false) => take!(false, false, delimiter),
                (Spelling::Lines(delimiter), true) => take!(false, true, delimiter),
            };
            match taken {
                Some(taken) => return taken,
                None => self.is_spaced = true,
            }
        }
    }

    /// `None` if it takes the loop that knows spaces.
    #[inline(always)]
    fn take<S: Simd, const NESTED: bool, const SPACED: bool>(
        &mut self,
        simd: S,
        input: Input<'_>,
        cols: usize,
        cells: &mut impl CellSink,
    ) -> Option<Taken> {
        self.long.clear();
        let (taken, stop) = match self.count_only {
            true => self.find::<S, NESTED, SPACED, false>(simd, input, cols),
            false => self.find::<S, NESTED, SPACED, true>(simd, input, cols),
        };
        if !SPACED && byte(input.text, stop) == b' ' {
            return None;
        }
        let count = taken.rows * taken.cols;
        let first = if self.long.is_empty() { 0 } else { cells.len() };
        if !self.count_only && count > 0 {
            let words = self.words[..count.next_multiple_of(32)].as_chunks::<32>().0;
            cells.append_in_place(
                count,
                32,
                #[inline(always)]
                |out: &mut [i16]| {
                    for (words, out) in words.iter().zip(out.as_chunks_mut::<32>().0) {
                        convert(simd, &words[..16])
                            .relaxed_narrow(convert(simd, &words[16..]))
                            .store_array(out);
                    }
                },
            );
        }
        Some(
            if self.long.is_empty() || self.patch(input.text, first, count, cells) {
                taken
            } else {
                Taken::default()
            },
        )
    }

    /// Stage one. Also returns where the grammar broke, if it was that which ended the rows.
    #[inline(always)]
    fn find<S: Simd, const NESTED: bool, const SPACED: bool, const GATHERS: bool>(
        &mut self,
        simd: S,
        input: Input<'_>,
        mut cols: usize,
    ) -> (Taken, usize) {
        let Input {
            text,
            start,
            delimiter,
        } = input;
        let (mut at, mut count, mut rows, mut last_end) = (start, 0, 0, 0);
        let (mut next_row_end, mut row_ends) = (cols.wrapping_sub(1), every_nth_bit(cols));
        let (mut words, mut padded) = (self.words.as_mut_slice(), [0; 64]);
        let mut window = window_at::<NESTED>(text, at, &mut padded);
        // What stands before the start is no part of the grammar.
        let mut bytes = u8x64::load_array_ref(simd, window)
            & u8x64::from_fn(simd, |index| if index < LOOK_BACK { 0 } else { !0 });
        let mut origin = 1 << LOOK_BACK;
        let stop = loop {
            let marks = Marks::of::<S, NESTED, SPACED>(bytes, delimiter, origin);
            // It does not wait for the grammar's verdict: surplus words are never converted.
            if GATHERS {
                if words.len() < count + WINDOW_WORDS {
                    words = grown(&mut self.words, count);
                }
                if let Some(out) = words[count..].first_chunk_mut() {
                    gather(simd, window, marks.ends, out);
                }
            }
            let valid = marks.bad.wrapping_sub(1) & !marks.bad;
            if marks.long_ends & valid != 0 {
                note_long(
                    &mut self.long,
                    marks.long_ends & valid,
                    marks.ends,
                    count,
                    at,
                );
            }

            let closers = marks.ends & marks.closers & valid;
            if closers != 0 {
                // One bit for each number: does it end a row? That must repeat with the width of the first row.
                let closing = arch::extract_bits(simd, closers, marks.ends);
                if cols == 0 {
                    cols = count + closing.trailing_zeros() as usize + 1;
                    (next_row_end, row_ends) = (cols - 1, every_nth_bit(cols));
                }
                if closing
                    != (row_ends << next_row_end.wrapping_sub(count).min(63))
                        & (!0 >> closing.leading_zeros())
                {
                    break text.len();
                }
                let closed = closing.count_ones() as usize;
                (rows, next_row_end) = (rows + closed, next_row_end + closed * cols);
                last_end = at + STEP - 1 - closers.leading_zeros() as usize;
            }
            if marks.bad != 0 {
                break at + marks.bad.trailing_zeros() as usize - LOOK_BACK;
            }
            (at, count, origin) = (at + STEP, count + marks.ends.count_ones() as usize, 0);
            window = window_at::<NESTED>(text, at, &mut padded);
            bytes = u8x64::load_array_ref(simd, window);
        };
        (
            Taken {
                rows,
                cols,
                last_end,
            },
            stop,
        )
    }

    /// Parses the long numbers. If one is out of range, it takes all `count` cells back.
    #[inline(always)]
    fn patch(
        &mut self,
        text: &[u8],
        first: usize,
        count: usize,
        cells: &mut impl CellSink,
    ) -> bool {
        let long = &self.long[..self
            .long
            .iter()
            .rposition(|&(index, _)| index < count)
            .map_or(0, |last| last + 1)];
        self.values.resize(self.values.len().max(long.len()), 0);
        let (values, mut low, mut high) = (&mut self.values[..long.len()], 0, 0);
        for (slot, &(_, end)) in values.iter_mut().zip(long) {
            let Ok(value) = number::ending_at(text, end) else {
                cells.truncate(first);
                return false;
            };
            (*slot, low, high) = (value, low.min(value), high.max(value));
        }
        let values = values.iter().copied();
        if self.count_only {
            cells.append(low..=high, values);
        } else {
            cells.overwrite(
                low..=high,
                long.iter().map(|&(index, _)| first + index).zip(values),
            );
        }
        true
    }
}

#[derive(Clone, Copy)]
struct Input<'a> {
    text: &'a [u8],
    start: usize,
    /// Of nested rows, the opening bracket. ASCII has the closing one two places on.
    delimiter: u8,
}

#[cold]
fn grown(words: &mut Vec<u32>, count: usize) -> &mut [u32] {
    words.resize(2 * count + 4 * WINDOW_WORDS, 0);
    words
}

#[inline(always)]
fn note_long(
    notes: &mut Vec<(usize, usize)>,
    mut long_ends: u64,
    ends: u64,
    count: usize,
    at: usize,
) {
    notes.extend((0..long_ends.count_ones()).map(|_| {
        let (earlier, end) = (
            ends & (long_ends - 1) & !long_ends,
            long_ends.trailing_zeros() as usize,
        );
        long_ends &= long_ends - 1;
        (count + earlier.count_ones() as usize, at + end - LOOK_BACK)
    }));
}

/// What one window holds, a bit for each byte.
struct Marks {
    /// The byte after each number.
    ends: u64,
    long_ends: u64,
    /// What would end a row.
    closers: u64,
    /// The bytes that break the grammar. Nothing from the first on counts.
    bad: u64,
}

impl Marks {
    /// `origin` marks the first byte of the scan, if this window has it.
    #[inline(always)]
    fn of<S: Simd, const NESTED: bool, const SPACED: bool>(
        bytes: u8x64<S>,
        delimiter: u8,
        origin: u64,
    ) -> Self {
        macro_rules! is {
            ($byte:expr) => {
                bytes.simd_eq($byte).to_bitmask()
            };
        }
        let digits = (bytes + (0x80 - b'0'))
            .bitcast::<i8x64<S>>()
            .simd_lt(i8::MIN + 10)
            .to_bitmask();
        let (minuses, delimiters) = (is!(b'-'), is!(if NESTED { b',' } else { delimiter }));
        let spaces = if SPACED {
            is!(b' ') & if NESTED { !0 } else { !delimiters }
        } else {
            0
        };

        let numbers = digits | minuses;
        let (starts, ends) = (numbers & !(numbers << 1), !numbers & (numbers << 1));
        // Adding a space to its own bit moves that bit past it.
        let after = |marks: u64| (marks << 1).wrapping_add((marks << 1) & spaces);
        // Every token says what must follow it, so any other byte lands where something else was expected.
        let (closers, expected, mut bad);
        if NESTED {
            let openers = is!(delimiter);
            closers = is!(delimiter + 2);
            let between_rows = delimiters & (closers << 1);
            expected = after(delimiters ^ between_rows) | (openers << 1);
            bad = (openers ^ (after(between_rows) | origin)) | ((closers << 1) & !delimiters);
        } else {
            let (returns, feeds) = (is!(b'\r'), is!(b'\n'));
            closers = returns | feeds;
            expected = after(delimiters) | (feeds << 1) | ((returns << 1) & !feeds) | origin;
            bad = 0;
        }
        bad |= (starts ^ expected)
            | (minuses & !starts)
            | (ends & !((digits << 1) & (delimiters | closers)));
        // A leading zero may be the tail of `1,000`.
        bad |= ((is!(b'0') & !(digits << 1)) << 1) & digits;

        let (ends, pairs) = (ends & FRESH, numbers & (numbers << 1));
        Self {
            ends,
            long_ends: ends & (pairs << 2) & (pairs << 4),
            closers,
            bad: bad & FRESH,
        }
    }
}

/// The window whose fresh bytes start at `at`.
#[inline(always)]
fn window_at<'a, const NESTED: bool>(
    text: &'a [u8],
    at: usize,
    padded: &'a mut [u8; 64],
) -> &'a [u8; 64] {
    #[cold]
    fn pad<'a>(text: &[u8], at: usize, filler: u8, window: &'a mut [u8; 64]) -> &'a [u8; 64] {
        window.fill(filler);
        let (from, to) = (
            at.saturating_sub(LOOK_BACK).min(text.len()),
            text.len().min(at + STEP),
        );
        window[LOOK_BACK.saturating_sub(at)..][..to - from].copy_from_slice(&text[from..to]);
        window
    }
    let inside = text.get(..at + STEP).and_then(<[u8]>::last_chunk);
    inside.unwrap_or_else(|| pad(text, at, if NESTED { 0 } else { b'\n' }, padded))
}

#[inline(always)]
fn every_nth_bit(n: usize) -> u64 {
    const PATTERNS: [u64; 33] = {
        let (mut patterns, mut index) = ([1; 33], 32);
        while index < 32 * 32 {
            let (n, bit) = (index / 32, index % 32);
            patterns[n] |= ((bit % n == 0) as u64) << bit;
            index += 1;
        }
        patterns
    };
    PATTERNS[n.min(32)]
}

/// Stores the four bytes before each of `ends` as a word.
#[inline(always)]
fn gather<S: Simd>(simd: S, window: &[u8; 64], ends: u64, out: &mut [u32; WINDOW_WORDS]) {
    // For each pattern of ends among eight bytes, the shuffle that picks their words from sixteen.
    static SHUFFLES: [[u8; 16]; 256] = {
        let (mut shuffles, mut pattern) = ([[0; 16]; 256], 0);
        while pattern < 256 {
            let (mut ends, mut slot) = (pattern as u8, 0);
            while ends != 0 && slot < 16 {
                shuffles[pattern][slot] = 4 + ends.trailing_zeros() as u8 + slot as u8 % 4;
                slot += 1;
                ends &= if slot % 4 == 0 { ends - 1 } else { ends };
            }
            pattern += 1;
        }
        shuffles
    };
    for group in 0..STEP / 8 {
        let first = LOOK_BACK + 8 * group;
        let shuffle = u8x16::load_array_ref(simd, &SHUFFLES[usize::from((ends >> first) as u8)]);
        let words = u8x16::from_slice(simd, &window[8 * group..][..16]).swizzle_dyn(shuffle);
        let earlier = if group == 0 {
            0
        } else {
            (ends << (64 - first)).count_ones() as usize
        };
        words.store_slice(bytemuck::cast_slice_mut(&mut out[earlier..][..4]));
    }
}

/// Stage two. A word ends with a number's last digit, and may start with whatever stood before the number.
#[inline(always)]
fn convert<S: Simd>(simd: S, words: &[u32]) -> i32x16<S> {
    let bytes: u8x64<S> = u32x16::from_slice(simd, words).bitcast();
    let digits = bytes - b'0';
    let others: u32x16<S> = digits.simd_gt(9).to_vector().bitcast();
    let outside = others | (others >> 8);
    let outside = outside | (outside >> 16);
    let minuses: u32x16<S> = bytes.simd_eq(b'-').to_vector().bitcast();
    let positive = (minuses & !(outside >> 8)).simd_eq(0);

    let digits: u16x32<S> = (digits.bitcast::<u32x16<S>>() & !outside).bitcast();
    let pairs: i16x32<S> = ((digits * (10 << 8 | 1)) >> 8).bitcast();
    let size =
        pairs.pairwise_dot_product(u32x16::splat(simd, 1 << 16 | 100).bitcast::<i16x32<S>>());
    positive.select(size, -size)
}
