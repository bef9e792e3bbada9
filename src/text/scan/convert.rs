//! Turns gathered words into values, sixteen at a time.
//!
//! A number's first word starts with its last digit. Past its first digit the words go on with
//! whatever stood before: a minus, or a delimiter and the tail of the previous number.

use std::ops::RangeInclusive;

use fearless_simd::prelude::*;
use fearless_simd::{i16x32, i32x16, u8x64, u16x32, u32x16};

use super::grammar::is_digit;

/// The lists of words and of values must have room for this many more than they hold.
pub(super) const SLACK: usize = 32;

/// Converts `count` numbers of up to four characters.
#[inline(always)]
pub(super) fn short<S: Simd>(simd: S, words: &[u32], count: usize, out: &mut [i16]) {
    let groups = count.div_ceil(32);
    let words = &words.as_chunks::<32>().0[..groups];
    let out = &mut out.as_chunks_mut().0[..groups];
    for index in 0..groups {
        let words = &words[index];
        let first = Part::of(simd, &words[..16]);
        let second = Part::of(simd, &words[16..]);
        signed(first.value(), first.minus)
            .saturating_narrow(signed(second.value(), second.minus))
            .store_array(&mut out[index]);
    }
}

/// Converts `count` numbers of up to nine digits. Their values replace their first words. Returns
/// a range that holds them, and zero.
#[inline(always)]
pub(super) fn long<S: Simd>(simd: S, words: [&mut [u32]; 3], count: usize) -> RangeInclusive<i32> {
    let [near, middle, far] = words;
    // What is left of other numbers must not widen the range.
    near[count..][..16].fill(0);
    let mut lowest = i32x16::splat(simd, 0);
    let mut highest = lowest;
    for index in 0..count.div_ceil(16) {
        let near = &mut near.as_chunks_mut::<16>().0[index];
        let middle = &middle.as_chunks::<16>().0[index];
        let far = &far.as_chunks::<16>().0[index];
        let units = Part::of(simd, near);
        let myriads = Part::of(simd, middle).before(&units);
        let top = Part::of(simd, far).before(&myriads);
        let ninth_digit: i32x16<S> = (top.digits & 0xff).bitcast();
        let size = units.value() + times(myriads.value(), 10_000) + ninth_digit * 100_000_000;
        let values = signed(size, units.minus | myriads.minus | top.minus);
        lowest = lowest.min(values);
        highest = highest.max(values);
        values.bitcast::<u32x16<S>>().store_array(near);
    }
    lowest.reduce_min()..=highest.reduce_max()
}

/// What one word holds of its number.
struct Part<S: Simd> {
    /// The value of each digit. Other bytes are zero.
    digits: u32x16<S>,
    /// Not zero if the number starts here with a minus.
    minus: u32x16<S>,
    /// Zero if the word is all digits, so that the number may go on.
    stops: u32x16<S>,
}

impl<S: Simd> Part<S> {
    #[inline(always)]
    fn of(simd: S, words: &[u32]) -> Self {
        let bytes: u8x64<S> = u32x16::from_slice(simd, words).bitcast();
        let stops: u32x16<S> = (!is_digit(bytes)).to_vector().bitcast();
        let minuses: u32x16<S> = bytes.simd_eq(b'-').to_vector().bitcast();
        // Taking one fills the bytes below the first stop, and clears that stop's lowest bit.
        let borrowed = stops - 1;
        Self {
            digits: (bytes - b'0').bitcast::<u32x16<S>>() & borrowed & !stops,
            minus: minuses & !borrowed,
            stops,
        }
    }

    /// Empties the lanes whose number has already stopped in the `nearer` word.
    #[inline(always)]
    fn before(self, nearer: &Self) -> Self {
        let goes_on: u32x16<S> = nearer.stops.simd_eq(0).to_vector().bitcast();
        Self {
            digits: self.digits & goes_on,
            minus: self.minus & goes_on,
            stops: self.stops | nearer.stops,
        }
    }

    #[inline(always)]
    fn value(&self) -> i32x16<S> {
        // The product's high byte is the low digit plus ten times the high one.
        let digits: u16x32<S> = self.digits.bitcast();
        let pairs: i16x32<S> = ((digits * (1 << 8 | 10)) >> 8).bitcast();
        pairs.pairwise_dot_product(i32x16::splat(pairs.simd, 100 << 16 | 1).bitcast::<i16x32<S>>())
    }
}

/// A product of lanes that fit 16 bits, which is cheaper than a full one.
#[inline(always)]
fn times<S: Simd>(values: i32x16<S>, factor: i32) -> i32x16<S> {
    let factors: i16x32<S> = i32x16::splat(values.simd, factor).bitcast();
    values.bitcast::<i16x32<S>>().pairwise_dot_product(factors)
}

#[inline(always)]
fn signed<S: Simd>(size: i32x16<S>, minus: u32x16<S>) -> i32x16<S> {
    minus.simd_eq(0).select(size, -size)
}
