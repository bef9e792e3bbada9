//! [`Key::cell`] and its narrow range, sixteen cells at once.
//!
//! Each 32-bit value is held as two 16-bit halves: vector units multiply twice as many of those, and sooner.

use fearless_simd::prelude::*;
use fearless_simd::{u16x16, u32x8};

use super::random::{CELL_FACTOR, Key};
use crate::sys::simd::arch::high_products;

pub(super) const BLOCK: usize = 16;

/// The low and the high halves.
type Halves<S> = (u16x16<S>, u16x16<S>);

#[inline(always)]
fn splat<S: Simd>(simd: S, bits: u32) -> Halves<S> {
    (
        u16x16::splat(simd, bits as u16),
        u16x16::splat(simd, (bits >> 16) as u16),
    )
}

/// The low 32 bits of each product.
#[inline(always)]
fn times<S: Simd>((low, high): Halves<S>, by: Halves<S>) -> Halves<S> {
    (
        low * by.0,
        high_products(low, by.0) + (low * by.1 + high * by.0),
    )
}

/// Reorders a block of column hashes in place: their low halves, then their high ones.
#[inline(always)]
pub(super) fn split<S: Simd>(simd: S, block: &mut [u32; BLOCK]) {
    let words = [&block[..8], &block[8..]].map(
        #[inline(always)]
        |half| u32x8::from_slice(simd, half).bitcast::<u16x16<S>>(),
    );
    let (low, high) = words[0].deinterleave(words[1]);
    low.bitcast::<u32x8<S>>()
        .combine(high.bitcast::<u32x8<S>>())
        .store_array(block);
}

/// Fills one row with `count` values from `least` on. The columns have been [`split`].
#[inline(always)]
pub(super) fn draw<S: Simd>(
    simd: S,
    row: Key,
    columns: &[[u32; BLOCK]],
    (least, count): (i16, u16),
    out: &mut [[i16; BLOCK]],
) {
    let (mask, factor, count) = (
        splat(simd, row.0 as u32),
        splat(simd, (row.0 >> 32) as u32 | 1),
        u16x16::splat(simd, count),
    );
    for (block, out) in columns.iter().zip(out) {
        let half = |at: usize| u32x8::from_slice(simd, &block[at..at + 8]).bitcast::<u16x16<S>>();
        let (low, high) = times((half(0) ^ mask.0, half(8) ^ mask.1), factor);
        let (low, high) = times((low ^ high, high), splat(simd, CELL_FACTOR));
        // The top 16 of the 48 bits of the product with `count`. A set mask is -1.
        let carries = high_products(low, count)
            .simd_gt(!(high * count))
            .to_vector()
            .bitcast::<u16x16<S>>();
        (high_products(high, count) - carries + least as u16).store_array(bytemuck::cast_mut(out));
    }
}
