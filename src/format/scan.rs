//! The vectorised fast path from text to cells.
//!
//! It takes the longest run of whole, equally wide rows in the common spelling, and leaves whatever follows to
//! the general parsers, which alone word errors. It works in two stages with no branch for each number:
//!
//! 1. Bit masks of a 64-byte window check the grammar and find where each number ends. The four bytes before
//!    each end are gathered as a word. Windows overlap by eight bytes, so no mask carries into the next.
//! 2. The words are converted sixteen at a time. The rare number that is longer than a word is then patched in.

use fearless_simd::prelude::*;
use fearless_simd::{i16x32, i32x16, u8x16, u8x64, u16x32, u32x16};

use crate::cells::{Cells, Run};
use crate::grid::Shape;
use crate::number;
use crate::simd::{Kernel, arch, dispatch};

const LOOK_BACK: usize = 8;
const STEP: usize = 64 - LOOK_BACK;
/// The bytes of a window that the previous one has not seen.
const FRESH: u64 = !0 << LOOK_BACK;
/// Room for the words of one window, and for the stores that overshoot them.
const WINDOW_WORDS: usize = 36;

#[derive(Clone, Copy)]
pub(crate) enum Spelling {
    /// `[1,2],[3,4]`, with at most one space after each comma.
    Nested,
    /// One row a line, with at most one space after each delimiter.
    Lines(u8),
}

/// The rows that were taken.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Taken {
    pub shape: Shape,
    /// The offset of the last row's closing bracket or line end.
    pub last_end: usize,
}

pub(crate) struct Scanner {
    kernel: Kernel,
    /// Checks and counts the cells, but keeps only those that may need more than 16 bits.
    pub count_only: bool,
    words: Run<u32>,
    /// The index and the end of each number that is longer than a word.
    long: Vec<(usize, usize)>,
}

impl Scanner {
    pub fn new(kernel: Kernel) -> Self {
        Self { kernel, count_only: false, words: Run::default(), long: Vec::new() }
    }

    /// Whether shortcuts are on. With the scalar kernel every record takes the general decoders.
    #[inline]
    pub fn is_fast(&self) -> bool {
        !self.kernel.is_scalar()
    }

    /// Appends the rows from `start` on that have `cols` cells, or as many as the first if that is 0.
    #[inline]
    pub fn rows(&mut self, spelling: Spelling, text: &[u8], start: usize, cols: usize, cells: &mut Cells) -> Taken {
        match spelling {
            Spelling::Nested => {
                dispatch!(self.kernel, simd => self.take::<_, true>(simd, b',', text, start, cols, cells), else Taken::default())
            }
            Spelling::Lines(delimiter) => {
                dispatch!(self.kernel, simd => self.take::<_, false>(simd, delimiter, text, start, cols, cells), else Taken::default())
            }
        }
    }

    #[inline(always)]
    fn take<S: Simd, const NESTED: bool>(
        &mut self,
        simd: S,
        delimiter: u8,
        text: &[u8],
        start: usize,
        cols: usize,
        cells: &mut Cells,
    ) -> Taken {
        self.words.clear();
        self.long.clear();
        let taken = self.find::<S, NESTED>(simd, delimiter, text, start, cols);
        let count = taken.shape.rows * taken.shape.cols;
        let first = if self.long.is_empty() { 0 } else { cells.len() };
        if !self.count_only {
            self.words.clear();
            let words = self.words.spare(count + 32);
            cells.fill(
                count,
                32,
                #[inline(always)]
                |out: &mut [i16]| {
                    for (words, out) in words.as_chunks::<32>().0.iter().zip(out.as_chunks_mut::<32>().0) {
                        convert(simd, &words[..16]).relaxed_narrow(convert(simd, &words[16..])).store_array(out);
                    }
                },
            );
        }
        if self.long.is_empty() || self.patch(text, first, count, cells) { taken } else { Taken::default() }
    }

    /// Stage one.
    #[inline(always)]
    fn find<S: Simd, const NESTED: bool>(
        &mut self,
        simd: S,
        delimiter: u8,
        text: &[u8],
        start: usize,
        mut cols: usize,
    ) -> Taken {
        let (mut at, mut count, mut rows, mut last_end) = (start, 0, 0, 0);
        let (mut next_row_end, mut row_ends) = (cols.wrapping_sub(1), every_nth_bit(cols));
        let mut seen = FRESH;
        loop {
            let padded;
            let window = match text.get(at.wrapping_sub(LOOK_BACK)..).and_then(<[u8]>::first_chunk) {
                Some(window) => window,
                None => {
                    padded = pad(text, at, if NESTED { 0 } else { b'\n' });
                    &padded
                }
            };
            let marks = Marks::of::<S, NESTED>(simd, window, delimiter, seen);
            let found = marks.ends.count_ones() as usize;

            // One bit for each number: does it end a row? That must repeat with the width of the first row.
            let closing = arch::extract_bits(simd, marks.row_ends, marks.ends);
            if cols == 0 && closing != 0 {
                cols = count + closing.trailing_zeros() as usize + 1;
                (next_row_end, row_ends) = (cols - 1, every_nth_bit(cols));
            }
            if closing != (row_ends << (next_row_end - count).min(63)) & ((1 << found) - 1) {
                break;
            }

            if !self.count_only {
                gather(simd, window, marks.ends, self.words.spare(WINDOW_WORDS));
                self.words.advance(found);
            }
            let mut long = marks.long_ends;
            while long != 0 {
                let earlier = marks.ends & (long - 1) & !long;
                self.long
                    .push((count + earlier.count_ones() as usize, at + long.trailing_zeros() as usize - LOOK_BACK));
                long &= long - 1;
            }

            let closed = closing.count_ones() as usize;
            (count, rows, next_row_end) = (count + found, rows + closed, next_row_end + closed * cols);
            let highest = (at + STEP - 1).wrapping_sub(marks.row_ends.leading_zeros() as usize);
            last_end = std::hint::select_unpredictable(closed > 0, highest, last_end);
            if marks.stops {
                break;
            }
            (at, seen) = (at + STEP, !0);
        }
        Taken { shape: Shape::new(rows, cols), last_end }
    }

    /// Parses the long numbers. If one is out of range, it takes all `count` cells back.
    #[inline(never)]
    fn patch(&self, text: &[u8], first: usize, count: usize, cells: &mut Cells) -> bool {
        for &(index, end) in self.long.iter().take_while(|(index, _)| *index < count) {
            let before = text[..end - 4].iter().rposition(|&byte| !byte.is_ascii_digit() && byte != b'-');
            match number::scan(text, before.map_or(0, |before| before + 1)).0 {
                Ok(value) if self.count_only => cells.push(value),
                Ok(value) => cells.set(first + index, value),
                Err(_) => {
                    cells.truncate(first);
                    return false;
                }
            }
        }
        true
    }
}

/// What one window holds before its first byte that breaks the grammar, a bit for each byte.
struct Marks {
    /// The byte after each number.
    ends: u64,
    row_ends: u64,
    long_ends: u64,
    stops: bool,
}

impl Marks {
    /// `seen` masks out the bytes before the start of the scan.
    #[inline(always)]
    fn of<S: Simd, const NESTED: bool>(simd: S, window: &[u8; 64], delimiter: u8, seen: u64) -> Self {
        let bytes = u8x64::load_array_ref(simd, window);
        macro_rules! is {
            ($byte:expr) => {
                bytes.simd_eq($byte).to_bitmask() & seen
            };
        }
        let digits = (bytes - b'0').simd_lt(10).to_bitmask() & seen;
        let (minuses, delimiters) = (is!(b'-'), is!(delimiter));
        let spaces = is!(b' ') & !delimiters;
        let origin = (!seen + 1) & FRESH;

        let numbers = digits | minuses;
        let (starts, ends) = (numbers & !(numbers << 1), !numbers & (numbers << 1));
        let after = |marks: u64| ((marks << 1) & !spaces) | (((marks << 1) & spaces) << 1);
        // Every token says what must follow it, so any other byte lands where something else was expected.
        let (closers, expected, mut bad);
        if NESTED {
            let openers = is!(b'[');
            closers = is!(b']');
            let between_rows = delimiters & (closers << 1);
            expected = after(delimiters ^ between_rows) | (openers << 1);
            bad = (openers ^ (after(between_rows) | origin)) | ((closers << 1) & !delimiters);
        } else {
            let (returns, feeds) = (is!(b'\r'), is!(b'\n'));
            closers = returns | feeds;
            expected = after(delimiters) | (feeds << 1) | ((returns << 1) & !feeds) | origin;
            bad = 0;
        }
        bad |= (starts ^ expected) | (minuses & !starts) | (ends & !((digits << 1) & (delimiters | closers)));
        // A leading zero may be the tail of `1,000`.
        bad |= ((is!(b'0') & !(digits << 1)) << 1) & digits;
        bad &= FRESH;

        let ends = ends & FRESH & bad.wrapping_sub(1) & !bad;
        let pairs = numbers & (numbers << 1);
        Self {
            ends,
            row_ends: ends & closers,
            long_ends: ends & (pairs << 1) & (pairs << 3) & (numbers << 5),
            stops: bad != 0,
        }
    }
}

/// The window at `at` where it sticks out of the text.
#[inline(never)]
fn pad(text: &[u8], at: usize, filler: u8) -> [u8; 64] {
    let mut window = [filler; 64];
    let (from, to) = (at.saturating_sub(LOOK_BACK).min(text.len()), text.len().min(at + STEP));
    window[LOOK_BACK.saturating_sub(at)..][..to - from].copy_from_slice(&text[from..to]);
    window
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
fn gather<S: Simd>(simd: S, window: &[u8; 64], ends: u64, out: &mut [u32]) {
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
    let mut filled = 0;
    for group in 0..STEP / 8 {
        let pattern = (ends >> (LOOK_BACK + 8 * group)) as u8;
        let shuffle = u8x16::load_array_ref(simd, &SHUFFLES[usize::from(pattern)]);
        let words = u8x16::from_slice(simd, &window[8 * group..][..16]).swizzle_dyn(shuffle);
        words.store_slice(bytemuck::cast_slice_mut(&mut out[filled % 32..][..4]));
        filled += pattern.count_ones() as usize;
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
    let size = pairs.pairwise_dot_product(u32x16::splat(simd, 1 << 16 | 100).bitcast::<i16x32<S>>());
    positive.select(size, -size)
}
