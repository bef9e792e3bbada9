//! Turns a block of cells from each lane into a vector for each column.
//!
//! Halves of vectors are filled straight from memory, which is cheaper than moving values between
//! halves.

use fearless_simd::prelude::*;
use fearless_simd::{i16x8, i32x4, i32x8, i64x8};

use super::rule::Int;
use crate::sys::simd::arch::{unpack_16, unpack_32, unpack_64};

/// Cells in a block.
pub(super) const BLOCK: usize = 8;

/// One block of each of eight lanes.
pub(super) type Blocks<'a, T> = [&'a [T; BLOCK]; 8];

/// Transposes pairs of cells as 32-bit words, then widens each half.
#[inline(always)]
pub(super) fn columns_16<S: Simd>(simd: S, blocks: Blocks<'_, i16>) -> [i32x8<S>; BLOCK] {
    let pairs = words_of_eight_lanes(
        #[inline(always)]
        |lane| i16x8::load_array_ref(simd, blocks[lane]).bitcast(),
    );
    let mut columns = [pairs[0]; BLOCK];
    for index in 0..BLOCK / 2 {
        columns[2 * index] = (pairs[index] << 16) >> 16;
        columns[2 * index + 1] = pairs[index] >> 16;
    }
    columns
}

#[inline(always)]
pub(super) fn columns_32<S: Simd>(simd: S, blocks: Blocks<'_, i32>) -> [i32x8<S>; BLOCK] {
    let [a, b, c, d] = words_of_eight_lanes(
        #[inline(always)]
        |lane| i32x4::from_slice(simd, &blocks[lane][..4]),
    );
    let [e, f, g, h] = words_of_eight_lanes(
        #[inline(always)]
        |lane| i32x4::from_slice(simd, &blocks[lane][4..]),
    );
    [a, b, c, d, e, f, g, h]
}

#[inline(always)]
pub(super) fn columns_64<S: Simd, V: SimdInt<S, Element: Int>>(
    simd: S,
    blocks: Blocks<'_, i64>,
) -> [V; BLOCK] {
    let mut columns = [V::splat(simd, V::Element::ZERO); BLOCK];
    for (col, column) in columns.iter_mut().enumerate() {
        *column = V::from_fn(
            simd,
            #[inline(always)]
            |lane| V::Element::of(blocks[lane][col]),
        );
    }
    columns
}

#[inline(always)]
pub(super) fn widened<S: Simd>(columns: [i32x8<S>; BLOCK]) -> [i64x8<S>; BLOCK] {
    let mut wide = [i64x8::splat(columns[0].simd, 0); BLOCK];
    for col in 0..BLOCK {
        let (low, high) = columns[col].widen();
        wide[col] = low.combine(high);
    }
    wide
}

/// Sixteen lanes that stay 16 bits wide, two to a word: those of `first`, then those of `second`.
#[inline(always)]
pub(super) fn narrow_columns<S: Simd>(
    simd: S,
    first: Blocks<'_, i16>,
    second: Blocks<'_, i16>,
) -> [i32x8<S>; BLOCK] {
    // Interleaving two lanes makes a word of each column: of four columns in `left`, and of four in
    // `right`.
    let mut left = [i32x8::splat(simd, 0); 4];
    let mut right = left;
    for pair in 0..4 {
        let even = halves(simd, first[2 * pair], second[2 * pair]);
        let odd = halves(simd, first[2 * pair + 1], second[2 * pair + 1]);
        (left[pair], right[pair]) = unpack_16(even, odd);
    }
    let [a, b, c, d] = within_halves(left);
    let [e, f, g, h] = within_halves(right);
    [a, b, c, d, e, f, g, h]
}

#[inline(always)]
fn halves<S: Simd>(simd: S, low: &[i16; BLOCK], high: &[i16; BLOCK]) -> i32x8<S> {
    i16x8::load_array_ref(simd, low)
        .combine(i16x8::load_array_ref(simd, high))
        .bitcast()
}

/// Turns four words of each lane into four vectors with a word of each lane.
#[inline(always)]
fn words_of_eight_lanes<S: Simd>(words: impl Fn(usize) -> i32x4<S>) -> [i32x8<S>; 4] {
    within_halves([
        words(0).combine(words(4)),
        words(1).combine(words(5)),
        words(2).combine(words(6)),
        words(3).combine(words(7)),
    ])
}

/// Transposes the four by four words in each half.
#[inline(always)]
fn within_halves<S: Simd>(rows: [i32x8<S>; 4]) -> [i32x8<S>; 4] {
    let (top_left, top_right) = unpack_32(rows[0], rows[1]);
    let (bottom_left, bottom_right) = unpack_32(rows[2], rows[3]);
    let (first, second) = unpack_64(top_left, bottom_left);
    let (third, fourth) = unpack_64(top_right, bottom_right);
    [first, second, third, fourth]
}
