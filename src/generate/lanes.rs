//! [`cell_bits`](crate::grid::hashed::cell_bits) and its narrow range, sixteen cells at once.
//!
//! Each 32-bit value is held as two 16-bit halves: vector units multiply twice as many of those,
//! and sooner.

use fearless_simd::prelude::*;
use fearless_simd::{u16x16, u32x8};

use crate::grid::hashed::{CELL_FACTOR, RowHash};
use crate::sys::simd::arch::high_products;

pub(super) const BLOCK: usize = 16;

/// Sixteen 32-bit values.
#[derive(Clone, Copy)]
struct Halves<S: Simd> {
    low: u16x16<S>,
    high: u16x16<S>,
}

impl<S: Simd> Halves<S> {
    #[inline(always)]
    fn splat(simd: S, bits: u32) -> Self {
        Self {
            low: u16x16::splat(simd, bits as u16),
            high: u16x16::splat(simd, (bits >> 16) as u16),
        }
    }

    /// The low 32 bits of each product.
    #[inline(always)]
    fn times(self, by: Self) -> Self {
        Self {
            low: self.low * by.low,
            high: high_products(self.low, by.low) + (self.low * by.high + self.high * by.low),
        }
    }

    /// The top 16 of the 48 bits of each product.
    #[inline(always)]
    fn scaled(self, count: u16x16<S>) -> u16x16<S> {
        let carries = high_products(self.low, count).simd_gt(!(self.high * count));
        // A set mask is -1.
        high_products(self.high, count) - carries.to_vector().bitcast::<u16x16<S>>()
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, words: &[u32]) -> u16x16<S> {
    u32x8::from_slice(simd, words).bitcast()
}

/// Reorders a block of column hashes in place: their low halves, then their high ones.
#[inline(always)]
pub(super) fn split<S: Simd>(simd: S, block: &mut [u32; BLOCK]) {
    let (low, high) = load(simd, &block[..8]).deinterleave(load(simd, &block[8..]));
    low.bitcast::<u32x8<S>>()
        .combine(high.bitcast::<u32x8<S>>())
        .store_array(block);
}

/// Fills one row with `count` values from `least` on. The columns have been [`split`].
#[inline(always)]
pub(super) fn draw<S: Simd>(
    simd: S,
    row: RowHash,
    columns: &[[u32; BLOCK]],
    least: i16,
    count: u16,
    out: &mut [[i16; BLOCK]],
) {
    let mask = Halves::splat(simd, row.mask);
    let factor = Halves::splat(simd, row.factor);
    let count = u16x16::splat(simd, count);
    for (block, out) in columns.iter().zip(out) {
        let masked = Halves {
            low: load(simd, &block[..8]) ^ mask.low,
            high: load(simd, &block[8..]) ^ mask.high,
        };
        let mut bits = masked.times(factor);
        bits.low ^= bits.high;
        let bits = bits.times(Halves::splat(simd, CELL_FACTOR));
        (bits.scaled(count) + least as u16).store_array(bytemuck::cast_mut(out));
    }
}
