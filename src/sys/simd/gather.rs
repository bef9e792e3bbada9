//! Collects the bytes that stand before marked places in a text. The best way differs by level.
//!
//! A *word* is four bytes with the nearest in its lowest place: before the comma of `-123,` it is
//! `u32::from_le_bytes(*b"321-")`.

use fearless_simd::prelude::*;
use fearless_simd::{mask8x64, u8x16, u8x32, u8x64, u32x4};

/// 64 bytes whose places are marked by the bits of a mask, and 16 more that loads may touch.
pub(crate) type Window = [u8; 80];

/// Room for the words of one window, of which there are at most 32. The rest is scribbled on. It
/// is so large that the compiler sees that no store can pass it.
pub(crate) type Words = [u32; 68];

/// The first place that [`one_word`] takes.
pub(crate) const ONE_WORD_START: usize = 5;
/// The first place that [`three_words`] takes.
pub(crate) const THREE_WORDS_START: usize = 12;

/// Stores the word before each of `places`, no two of which are neighbours.
#[inline(always)]
pub(crate) fn one_word<S: Simd>(simd: S, window: &Window, places: u64, out: &mut Words) {
    if has_wide_shuffles(simd) {
        return by_wide_shuffles(simd, window, places, [out]);
    }
    let mut done = 0;
    for first in (ONE_WORD_START..64).step_by(GROUP) {
        let pattern = (places >> first) as usize % SHUFFLES.len();
        let shuffle = u8x32::load_array_ref(simd, &SHUFFLES[pattern].0);
        let bytes = u8x16::from_slice(simd, &window[first - 4..][..16]);
        let words = u8x32::block_splat(bytes).swizzle_dyn_within_blocks(shuffle);
        words.store_slice(bytemuck::cast_slice_mut(&mut out[done..][..8]));
        done += pattern.count_ones() as usize;
    }
}

/// How many places 16 bytes serve, since the first four are only looked back at.
const GROUP: usize = 12;

#[derive(Clone, Copy)]
#[repr(align(32))]
struct Shuffle([u8; 32]);

/// For each pattern of places in a group, the shuffle that picks their words. Only the 377 patterns
/// without neighbours are filled or read, so it takes little of the cache.
static SHUFFLES: [Shuffle; 1 << GROUP] = {
    let mut shuffles = [Shuffle([0; 32]); 1 << GROUP];
    let mut pattern = 0;
    while pattern < shuffles.len() {
        let has_neighbours = pattern & (pattern << 1) != 0;
        let mut places = pattern;
        let mut slot = 0;
        while places != 0 && !has_neighbours {
            shuffles[pattern].0[slot] = places.trailing_zeros() as u8 + 3 - slot as u8 % 4;
            slot += 1;
            if slot % 4 == 0 {
                places &= places - 1;
            }
        }
        pattern += 1;
    }
    shuffles
};

/// Stores the three words before each of `places`, no two of which are neighbours. The nearest
/// word goes to the first list.
#[inline(always)]
pub(crate) fn three_words<S: Simd>(simd: S, window: &Window, places: u64, out: [&mut Words; 3]) {
    if has_wide_shuffles(simd) {
        return by_wide_shuffles(simd, window, places, out);
    }
    let [near, middle, far] = out;
    let mut starts = places >> THREE_WORDS_START;
    for done in (0..32).step_by(4) {
        let a = load_next(simd, window, &mut starts);
        let b = load_next(simd, window, &mut starts);
        let c = load_next(simd, window, &mut starts);
        let d = load_next(simd, window, &mut starts);
        // A transposition, without the fourth word of each load.
        let (front_ac, back_ac) = a.interleave(c);
        let (front_bd, back_bd) = b.interleave(d);
        let (first, second) = front_ac.interleave(front_bd);
        let third = back_ac.zip_low(back_bd);
        first.swap_bytes().store_slice(&mut far[done..][..4]);
        second.swap_bytes().store_slice(&mut middle[done..][..4]);
        third.swap_bytes().store_slice(&mut near[done..][..4]);
        // Nine-digit numbers come four to six a window: asking after four would be mispredicted.
        if done > 0 && starts == 0 {
            break;
        }
    }
}

/// Takes the first of `starts`, and loads 16 bytes from there.
#[inline(always)]
fn load_next<S: Simd>(simd: S, window: &Window, starts: &mut u64) -> u32x4<S> {
    let start = starts.trailing_zeros() as usize;
    *starts &= starts.wrapping_sub(1);
    u8x16::from_slice(simd, &window[start..][..16]).bitcast()
}

/// Whether one instruction compresses or shuffles all 64 bytes.
#[inline(always)]
fn has_wide_shuffles<S: Simd>(simd: S) -> bool {
    #[cfg(target_arch = "x86_64")]
    if simd.level().as_avx512().is_some() {
        return true;
    }
    let _ = simd;
    false
}

#[inline(always)]
fn by_wide_shuffles<S: Simd, const WORDS: usize>(
    simd: S,
    window: &Window,
    places: u64,
    mut out: [&mut Words; WORDS],
) {
    let bytes = u8x64::from_slice(simd, &window[..64]);
    let lanes = u8x64::from_fn(simd, |lane| lane as u8);
    let listed = lanes.compress(mask8x64::from_bitmask(simd, places));
    for done in [0, 16] {
        let spread = listed.swizzle_dyn(u8x64::from_fn(simd, |lane| (done + lane / 4) as u8));
        for (word, out) in out.iter_mut().enumerate() {
            let distances = u8x64::from_fn(simd, |lane| (4 * word + lane % 4 + 1) as u8);
            let words = bytes.swizzle_dyn(spread - distances);
            words.store_slice(bytemuck::cast_slice_mut(&mut out[done..][..16]));
        }
        if places.count_ones() <= 16 {
            break;
        }
    }
}
