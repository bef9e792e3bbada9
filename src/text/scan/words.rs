//! How much of each number is gathered, and the lists that hold it.

use fearless_simd::Simd;

use super::convert;
use super::grammar::CellMarks;
use crate::sys::simd::gather::{self, Window, Words};

/// A batch ends once it has this many numbers, so that their words stay in the nearest cache.
pub(super) const BATCH: usize = 1024;
pub(super) const ROOM: usize = BATCH + size_of::<Words>() / size_of::<u32>() + convert::SLACK;

/// The first, second and third word of each number.
pub(super) type WordLists = [[u32; ROOM]; 3];

/// The length of number that a batch is made for.
pub(super) trait Length {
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

impl Length for Short {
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

impl Length for Long {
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
