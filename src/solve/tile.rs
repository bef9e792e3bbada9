//! Sweeps one tile in the narrowest lanes that are provably wide enough.

use super::lanes::{LANES, Lane};
use super::rule::{Halt, Int, Rule, reach};
use super::scalar;
use crate::grid::View;
use crate::sys::simd::Kernel;

/// Under this many columns the lanes would spend most of their time on the ramps.
const LEAST_VECTOR_COLS: usize = 3 * LANES;

/// The borders of a tile, converted for the lanes.
#[derive(Default)]
pub(super) struct Scratch {
    narrow: Vec<i32>,
    wide: Vec<i64>,
}

/// Like [`scalar::sweep`], but it checks that no value can overflow `N`.
///
/// Every value in the tile lies within [`reach`] of a border value. So the lanes can count from just under
/// the lowest possible value and not from zero: values far past 32 bits still take 32-bit lanes, as long as
/// they are close to each other. The floor at zero cannot be touched whenever that base is positive.
pub(super) fn sweep<R: Rule, N: Int>(
    kernel: Kernel,
    tile: &View<'_>,
    across: &mut [N],
    side: &mut [N],
    scratch: &mut Scratch,
) -> Result<(), Halt> {
    let (reach, (low, high)) = kernel.vectorize(
        #[inline(always)]
        || (reach(tile), bounds::<R, N>(across, side)),
    );
    if low > high {
        return Ok(());
    }
    let highest = high.exact() + reach;
    if highest >= N::HUGE.exact() {
        return Err(Halt::TooWide);
    }
    let base = (low.exact() - reach - 1).max(0);
    let vectors =
        !kernel.is_scalar() && tile.shape.rows >= LANES && tile.shape.cols >= LEAST_VECTOR_COLS;
    if vectors && highest - base < i32::HUGE.exact() {
        in_lanes::<R, N, i32>(kernel, tile, N::of(base), across, side, &mut scratch.narrow);
    } else if vectors && highest - base < i64::HUGE.exact() {
        in_lanes::<R, N, i64>(kernel, tile, N::of(base), across, side, &mut scratch.wide);
    } else {
        scalar::sweep::<R, N>(tile, across, side);
    }
    Ok(())
}

/// The lowest and highest border value that is not a wall; reversed if there is none.
#[inline(always)]
pub(super) fn bounds<R: Rule, N: Int>(across: &[N], side: &[N]) -> (N, N) {
    let (mut low, mut high) = (N::HUGE, -N::HUGE);
    for border in [across, side] {
        for &value in border {
            let wall = value == R::wall();
            low = low.min(if wall { N::HUGE } else { value });
            high = high.max(if wall { -N::HUGE } else { value });
        }
    }
    (low, high)
}

fn in_lanes<R: Rule, N: Int, L: Lane>(
    kernel: Kernel,
    tile: &View<'_>,
    base: N,
    across: &mut [N],
    side: &mut [N],
    borders: &mut Vec<L>,
) {
    borders.resize(across.len() + side.len(), L::ZERO);
    let (lane_across, lane_side) = borders.split_at_mut(across.len());
    for (from, to) in [(&*across, &mut *lane_across), (&*side, &mut *lane_side)] {
        kernel.vectorize(
            #[inline(always)]
            || {
                for (to, &value) in to.iter_mut().zip(from) {
                    *to = if value == R::wall() {
                        R::wall()
                    } else {
                        L::of((value - base).exact())
                    };
                }
            },
        );
    }
    L::sweep::<R>(kernel, tile, lane_across, lane_side);
    for (from, to) in [(&*lane_across, across), (&*lane_side, side)] {
        kernel.vectorize(
            #[inline(always)]
            || {
                for (to, &value) in to.iter_mut().zip(from) {
                    *to = if value == R::wall() {
                        R::wall()
                    } else {
                        N::of(value.exact()) + base
                    };
                }
            },
        );
    }
}
