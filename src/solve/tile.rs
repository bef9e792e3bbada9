//! Sweeps one tile in the narrowest lanes that are provably wide enough.

use super::lanes::Lane;
use super::rule::{self, Halt, Int, reach};
use super::transpose::BLOCK;
use super::{fused, scalar};
use crate::grid::View;
use crate::grid::hashed::Formula;
use crate::sys::simd::Kernel;

/// Under this many rows too many lanes would be idle.
const LEAST_VECTOR_ROWS: usize = 5;
/// Under this many columns the lanes would spend most of their time on the ramps.
const LEAST_VECTOR_COLS: usize = 4 * BLOCK;

/// The borders of a tile, converted for the lanes.
#[derive(Default)]
pub(super) struct Scratch {
    narrow: Vec<i32>,
    wide: Vec<i64>,
}

/// Like [`scalar::sweep`], but it checks that no value can overflow `N`.
pub(super) fn sweep<N: Int>(
    kernel: Kernel,
    tile: &View<'_>,
    across: &mut [N],
    side: &mut [N],
    scratch: &mut Scratch,
) -> Result<(), Halt> {
    let reach = kernel.vectorize(
        #[inline(always)]
        || reach(tile),
    );
    let window = Window::around(kernel, across, side, reach)?;
    let suits_vectors = !kernel.is_scalar()
        && tile.shape.rows >= LEAST_VECTOR_ROWS
        && tile.shape.cols >= LEAST_VECTOR_COLS;
    if suits_vectors && window.size < i32::HUGE.exact() {
        let sweep = |across: &mut _, side: &mut _| i32::sweep(kernel, tile, across, side);
        window.in_lanes(kernel, across, side, &mut scratch.narrow, sweep);
    } else if suits_vectors && window.size < i64::HUGE.exact() {
        let sweep = |across: &mut _, side: &mut _| i64::sweep(kernel, tile, across, side);
        window.in_lanes(kernel, across, side, &mut scratch.wide, sweep);
    } else {
        scalar::sweep(tile, across, side);
    }
    Ok(())
}

/// Like [`sweep`] for the cells of a formula, if 32-bit lanes are wide enough. Says whether they
/// were.
pub(super) fn try_formula<N: Int>(
    kernel: Kernel,
    formula: Formula,
    across: &mut [N],
    side: &mut [N],
    scratch: &mut Scratch,
) -> Result<bool, Halt> {
    let reach = kernel.vectorize(
        #[inline(always)]
        || fused::reach(&formula),
    );
    let window = Window::around(kernel, across, side, reach)?;
    // The kernel also moves the zero from which its values count, by up to `reach` again.
    if window.size + reach >= i32::HUGE.exact() {
        return Ok(false);
    }
    let sweep = |across: &mut _, side: &mut _| fused::sweep(kernel, formula, across, side);
    window.in_lanes(kernel, across, side, &mut scratch.narrow, sweep);
    Ok(true)
}

/// A range that holds every value in a tile.
///
/// Each lies within [`reach`] of a border value. So the lanes can count from just under the lowest
/// possible value and not from zero: values far past 32 bits still take 32-bit lanes, as long as
/// they are close to each other. The floor at zero cannot be touched whenever that base is
/// positive.
struct Window<N> {
    base: N,
    size: i128,
}

impl<N: Int> Window<N> {
    fn around(kernel: Kernel, across: &[N], side: &[N], reach: i128) -> Result<Self, Halt> {
        let Bounds { low, high } = kernel.vectorize_wide(
            #[inline(always)]
            || Bounds::of(across, side),
        );
        let highest = high.exact() + reach;
        if highest >= N::HUGE.exact() {
            return Err(Halt::TooWide);
        }
        let base = (low.exact() - reach - 1).max(0);
        Ok(Self {
            base: N::of(base),
            size: highest - base,
        })
    }

    /// Runs `sweep` on the borders as they count from the base.
    fn in_lanes<L: Int>(
        &self,
        kernel: Kernel,
        across: &mut [N],
        side: &mut [N],
        borders: &mut Vec<L>,
        sweep: impl FnOnce(&mut [L], &mut [L]),
    ) {
        let base = self.base;
        let lowered = move |value: N| L::of((value - base).exact());
        let raised = move |value: L| N::of(value.exact()) + base;
        borders.resize(across.len() + side.len(), L::ZERO);
        let (lane_across, lane_side) = borders.split_at_mut(across.len());
        convert(kernel, across, lane_across, lowered);
        convert(kernel, side, lane_side, lowered);
        sweep(lane_across, lane_side);
        convert(kernel, lane_across, across, raised);
        convert(kernel, lane_side, side, raised);
    }
}

/// Walls stay walls.
fn convert<A: Int, B: Int>(kernel: Kernel, from: &[A], to: &mut [B], change: impl Fn(A) -> B) {
    kernel.vectorize_wide(
        #[inline(always)]
        move || {
            let to = &mut to[..from.len()];
            for (index, &value) in from.iter().enumerate() {
                to[index] = if value == rule::wall() {
                    rule::wall()
                } else {
                    change(value)
                };
            }
        },
    );
}

/// The lowest and highest border value that is not a wall.
pub(super) struct Bounds<N> {
    pub low: N,
    pub high: N,
}

impl<N: Int> Bounds<N> {
    #[inline(always)]
    pub fn of(across: &[N], side: &[N]) -> Self {
        let mut low = N::HUGE;
        let mut high = -N::HUGE;
        for border in [across, side] {
            for &value in border {
                let is_wall = value == rule::wall();
                low = low.min(if is_wall { N::HUGE } else { value });
                high = high.max(if is_wall { -N::HUGE } else { value });
            }
        }
        Self { low, high }
    }
}
