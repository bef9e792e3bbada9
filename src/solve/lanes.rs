//! The vector kernel for stored cells: eight lanes on an anti-diagonal of blocks.
//!
//! The rows of a strip are shared out among the lanes, and each lane trails the one before it by a
//! block of eight columns. Inside a block the lanes are independent. Values cross from lane to lane
//! only between blocks, off the critical path.

use fearless_simd::prelude::*;
use fearless_simd::{i32x8, i64x8};

use super::rule::{self, Int};
use super::scalar;
use super::transpose::{BLOCK, Blocks, columns_16, columns_32, columns_64, widened};
use crate::grid::cells::{Cell, CellSlice};
use crate::grid::{Rect, Shape, View};
use crate::sys::simd::{Kernel, arch, array_of, dispatch};

pub(super) const LANES: usize = 8;
/// Rows for each lane. More rows make the hand-over between lanes rarer, but read more streams at
/// once.
const MAX_DEPTH: usize = 8;
/// How far ahead of the sweep cells are prefetched.
const PREFETCH_BYTES: usize = 192;

/// An integer that can be the type of a lane.
pub(super) trait Lane: Int {
    /// Like [`scalar::sweep`]. The caller has proved that every value and cell is below
    /// `Self::HUGE`.
    fn sweep(kernel: Kernel, tile: &View<'_>, across: &mut [Self], side: &mut [Self]);
}

/// Implements [`Lane`], given the way from blocks to columns for each width of cell.
macro_rules! lane {
    ($type:ty, |$simd:ident, $blocks:ident| $($width:ident => $columns:expr,)*) => {
        impl Lane for $type {
            fn sweep(
                kernel: Kernel,
                tile: &View<'_>,
                across: &mut [Self],
                side: &mut [Self],
            ) {
                match tile.cells {
                    $(CellSlice::$width(cells) => dispatch!(
                        kernel,
                        $simd => strips(
                            $simd, tile, cells, across, side, #[inline(always)] |$blocks| $columns,
                        ),
                        else scalar::sweep(tile, across, side)
                    ),)*
                }
            }
        }
    };
}

lane!(i32, |simd, blocks|
    I16 => columns_16(simd, blocks),
    I32 => columns_32(simd, blocks),
    I64 => columns_64::<_, i32x8<_>>(simd, blocks),
);

lane!(i64, |simd, blocks|
    I16 => widened(columns_16(simd, blocks)),
    I32 => widened(columns_32(simd, blocks)),
    I64 => columns_64::<_, i64x8<_>>(simd, blocks),
);

/// Sweeps the whole blocks of a tile in strips, and the few columns left over without vectors.
#[inline(always)]
fn strips<S: Simd, T: Cell, V: SimdInt<S, Element: Int>>(
    simd: S,
    tile: &View<'_>,
    cells: &[T],
    across: &mut [V::Element],
    side: &mut [V::Element],
    columns: impl Fn(Blocks<'_, T>) -> [V; BLOCK] + Copy,
) {
    let Shape { rows, cols } = tile.shape;
    let whole_cols = cols - cols % BLOCK;
    if whole_cols > 0 {
        let block_cols = rule::swept(0..whole_cols, cols);
        for index in 0..rows.div_ceil(LANES * MAX_DEPTH) {
            let strip_rows = rule::part(index, LANES * MAX_DEPTH, rows);
            strip(
                simd,
                &cells[strip_rows.start * tile.stride + block_cols.start..],
                tile.stride,
                &mut across[block_cols.clone()],
                &mut side[strip_rows],
                columns,
            );
        }
    }
    if whole_cols < cols {
        let rest = Rect {
            rows: 0..rows,
            cols: rule::swept(whole_cols..cols, cols),
        };
        scalar::sweep(&tile.crop(&rest), &mut across[rest.cols], side);
    }
}

/// How the rows of a strip are shared out. The last lanes have one more than the first.
#[derive(Clone, Copy)]
struct Shares {
    height: usize,
    /// The rows of the longest share.
    depth: usize,
    /// How many lanes have one row less.
    short_lanes: usize,
}

impl Shares {
    #[inline(always)]
    fn new(height: usize) -> Self {
        let depth = height.div_ceil(LANES);
        Self {
            height,
            depth,
            short_lanes: depth * LANES - height,
        }
    }

    /// The `k`th row of a lane. The row that a short lane lacks is the first of the next lane.
    #[inline(always)]
    fn row(self, lane: usize, k: usize) -> usize {
        rule::nth(
            lane * self.depth - lane.min(self.short_lanes) + k,
            self.height,
        )
    }
}

/// Sweeps `side.len()` rows of `across.len()` cells, which is a multiple of [`BLOCK`].
#[inline(always)]
fn strip<S: Simd, T: Cell, V: SimdInt<S, Element: Int>>(
    simd: S,
    cells: &[T],
    stride: usize,
    across: &mut [V::Element],
    side: &mut [V::Element],
    columns: impl Fn(Blocks<'_, T>) -> [V; BLOCK],
) {
    let shares = Shares::new(side.len());
    let depth = shares.depth;
    assert!(depth <= MAX_DEPTH && (side.len() - 1) * stride + across.len() <= cells.len());
    let across = across.as_chunks_mut::<BLOCK>().0;
    let blocks = across.len();
    let ahead = PREFETCH_BYTES / size_of::<T>();

    let wall = V::splat(simd, rule::wall());
    let first_lane = V::Mask::from_bitmask(simd, 1);
    let short_lanes = V::Mask::from_bitmask(simd, (1 << shares.short_lanes) - 1);
    // The values beside each row of a block, and before each column.
    let mut beside = [wall; MAX_DEPTH];
    let mut before = [wall; BLOCK];
    for (k, values) in beside[..depth].iter_mut().enumerate() {
        *values = V::from_fn(simd, |lane| side[shares.row(lane, k)]);
    }
    let first_rows: [usize; LANES] = array_of(|lane| shares.row(lane, 0) * stride);

    for step in 0..blocks + LANES - 1 {
        // On the ramps some lanes have no block. They compute on the nearest one, and are masked
        // out.
        let all_busy = (LANES - 1..blocks).contains(&step);
        let started = step.min(LANES - 1) + 1;
        let finished = (step + 1).saturating_sub(blocks);
        let busy = V::Mask::from_bitmask(simd, (1 << started) - (1 << finished));
        let mut starts = first_rows;
        for (lane, start) in starts.iter_mut().enumerate() {
            let block = if all_busy {
                step - lane
            } else {
                step.saturating_sub(lane).min(blocks - 1)
            };
            *start += rule::nth(block, blocks) * BLOCK;
        }
        let entering = across[rule::nth(step.min(blocks - 1), blocks)];
        for col in 0..BLOCK {
            before[col] = first_lane.select(V::splat(simd, entering[col]), before[col]);
        }

        // A cache line lasts several steps, so the lanes take turns to be prefetched.
        let prefetched = &starts[step * size_of::<T>() % LANES..][..size_of::<T>()];
        let mut row = cells.as_ptr();
        let busy = if all_busy { None } else { Some(busy) };
        for values in &mut beside[..shares.height / LANES] {
            for &start in prefetched {
                arch::prefetch(row.wrapping_add(start).wrapping_sub(ahead));
            }
            // SAFETY: each block lies in one of the strip's rows and within `across.len()` columns,
            // which the assertion above places inside `cells`. Eight bounds checks here would
            // outnumber the arithmetic.
            let cells = columns(unsafe { blocks_at(row, &starts) });
            sweep_blocks(cells, values, &mut before, busy);
            row = row.wrapping_sub(stride);
        }
        if shares.short_lanes > 0 {
            // SAFETY: as above, since a short lane reads a row of the next lane.
            let cells = columns(unsafe { blocks_at(row, &starts) });
            let mut after = before;
            sweep_blocks(cells, &mut beside[depth - 1], &mut after, busy);
            for col in 0..BLOCK {
                before[col] = short_lanes.select(before[col], after[col]);
            }
        }

        for values in &mut before {
            *values = values.rotate_elements_right::<1>();
        }
        if let Some(block) = step.checked_sub(LANES - 1) {
            let leaving = &mut across[rule::nth(block, blocks)];
            for col in 0..BLOCK {
                leaving[col] = before[col][0];
            }
        }
    }

    // The true owner of a row that a short lane also computed comes later, and overwrites it.
    for lane in 0..LANES {
        for (k, values) in beside[..depth].iter().enumerate() {
            side[shares.row(lane, k)] = values[lane];
        }
    }
}

/// # Safety
///
/// A block of cells that live for `'a` must lie at each of `starts` after `row`.
#[inline(always)]
unsafe fn blocks_at<'a, T>(row: *const T, starts: &[usize; LANES]) -> Blocks<'a, T> {
    // SAFETY: the caller's promise.
    array_of(|lane| unsafe { &*row.wrapping_add(starts[lane]).cast::<[T; BLOCK]>() })
}

/// Sweeps one block of each lane. Only lanes that are `busy` change what is `beside` it; `None`
/// stands for all.
#[inline(always)]
fn sweep_blocks<S: Simd, V: SimdInt<S, Element: Int>>(
    cells: [V; BLOCK],
    beside: &mut V,
    before: &mut [V; BLOCK],
    busy: Option<V::Mask>,
) {
    let zero = V::splat(beside.token(), V::Element::ZERO);
    let mut value = *beside;
    for col in 0..BLOCK {
        let col = rule::nth(col, BLOCK);
        value = rule::step_lanes(value, before[col], cells[col], zero);
        before[col] = value;
    }
    *beside = match busy {
        Some(busy) => busy.select(value, *beside),
        None => value,
    };
}
