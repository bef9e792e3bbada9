//! The vector kernel: eight lanes on an anti-diagonal of blocks.
//!
//! A strip of `8 * depth` rows is shared out so that each lane owns `depth` rows, and trails the lane before
//! it by one block of eight columns. Inside a block the lanes are independent. Values cross from lane to lane
//! only between blocks, off the critical path.

use fearless_simd::prelude::*;
use fearless_simd::{i16x8, i32x4, i32x8, i64x4, i64x8};

use super::rule::{Int, Rule};
use super::scalar;
use crate::grid::cells::{Cell, CellSlice};
use crate::grid::{Rect, Shape, View};
use crate::sys::simd::{Kernel, arch, dispatch};

pub(super) const LANES: usize = 8;
/// Rows for each lane. More rows make the hand-over between lanes rarer, but read more streams at once.
const MAX_DEPTH: usize = 8;
/// How far ahead of the sweep cells are prefetched.
const PREFETCH_BYTES: usize = 192;

/// One block of each lane.
type Blocks<'a, T> = [&'a [T; LANES]; LANES];

/// An integer that can be the type of a lane.
pub(super) trait Lane: Int {
    /// Like [`scalar::sweep`]. The caller has proved that every value and cell is below `Self::HUGE`.
    fn sweep<R: Rule>(kernel: Kernel, tile: &View<'_>, across: &mut [Self], side: &mut [Self]);
}

/// Runs [`blocks`] with `$columns` as the way from a block of each lane to a vector for each column.
macro_rules! sweep_with {
    ($kernel:ident, $tile:ident, $cells:ident, $across:ident, $side:ident, |$simd:ident, $rows:ident| $columns:expr) => {
        dispatch!(
            $kernel,
            $simd => blocks::<_, R, _, _>($simd, $tile, $cells, $across, $side, #[inline(always)] |$rows| $columns),
            else scalar::sweep::<R, _>($tile, $across, $side)
        )
    };
}

impl Lane for i32 {
    fn sweep<R: Rule>(kernel: Kernel, tile: &View<'_>, across: &mut [i32], side: &mut [i32]) {
        match tile.cells {
            CellSlice::I16(cells) => {
                sweep_with!(kernel, tile, cells, across, side, |simd, rows| columns_16(
                    simd, rows
                ))
            }
            CellSlice::I32(cells) => {
                sweep_with!(kernel, tile, cells, across, side, |simd, rows| columns_32(
                    simd, rows
                ))
            }
            CellSlice::I64(cells) => {
                sweep_with!(kernel, tile, cells, across, side, |simd, rows| gathered::<
                    _,
                    i32x8<_>,
                >(
                    simd, rows
                ))
            }
        }
    }
}

impl Lane for i64 {
    fn sweep<R: Rule>(kernel: Kernel, tile: &View<'_>, across: &mut [i64], side: &mut [i64]) {
        match tile.cells {
            CellSlice::I16(cells) => {
                sweep_with!(kernel, tile, cells, across, side, |simd, rows| widened(
                    columns_16(simd, rows)
                ))
            }
            CellSlice::I32(cells) => {
                sweep_with!(kernel, tile, cells, across, side, |simd, rows| widened(
                    columns_32(simd, rows)
                ))
            }
            CellSlice::I64(cells) => {
                sweep_with!(kernel, tile, cells, across, side, |simd, rows| gathered::<
                    _,
                    i64x8<_>,
                >(
                    simd, rows
                ))
            }
        }
    }
}

/// Sweeps the whole blocks of a tile in strips, and the few rows and columns left over without vectors.
#[inline(always)]
fn blocks<S: Simd, R: Rule, T: Cell, V: SimdInt<S, Element: Int>>(
    simd: S,
    tile: &View<'_>,
    cells: &[T],
    across: &mut [V::Element],
    side: &mut [V::Element],
    columns: impl Fn(Blocks<'_, T>) -> [V; LANES] + Copy,
) {
    let Shape { rows, cols } = tile.shape;
    let (whole_rows, whole_cols) = (rows - rows % LANES, cols - cols % LANES);
    let block_cols = R::swept(0..whole_cols, cols);
    for start in (0..if whole_cols > 0 { whole_rows } else { 0 }).step_by(LANES * MAX_DEPTH) {
        let strip_rows = R::swept(start..whole_rows.min(start + LANES * MAX_DEPTH), rows);
        let cells = &cells[strip_rows.start * tile.stride + block_cols.start..];
        strip::<S, R, T, V>(
            simd,
            cells,
            tile.stride,
            &mut across[block_cols.clone()],
            &mut side[strip_rows],
            columns,
        );
    }
    for rest in [
        Rect {
            rows: R::swept(0..whole_rows, rows),
            cols: R::swept(whole_cols..cols, cols),
        },
        Rect {
            rows: R::swept(whole_rows..rows, rows),
            cols: 0..cols,
        },
    ] {
        if !rest.shape().is_empty() {
            scalar::sweep::<R, _>(
                &tile.crop(&rest),
                &mut across[rest.cols],
                &mut side[rest.rows],
            );
        }
    }
}

/// Sweeps `side.len()` rows of `across.len()` cells, both multiples of eight.
#[inline(always)]
fn strip<S: Simd, R: Rule, T: Cell, V: SimdInt<S, Element: Int>>(
    simd: S,
    cells: &[T],
    stride: usize,
    across: &mut [V::Element],
    side: &mut [V::Element],
    columns: impl Fn(Blocks<'_, T>) -> [V; LANES],
) {
    let (height, depth) = (side.len(), side.len() / LANES);
    assert!(depth <= MAX_DEPTH && (height - 1) * stride + across.len() <= cells.len());
    let across = across.as_chunks_mut::<LANES>().0;
    let blocks = across.len();
    let mirror = |index: usize, total: usize| if R::FORWARD { index } else { total - 1 - index };
    let row_of = |lane: usize, k: usize| mirror(lane * depth + k, height);
    let direction: isize = if R::FORWARD { 1 } else { -1 };

    let wall = V::splat(simd, R::wall());
    let first_lane = V::Mask::from_bitmask(simd, 1);
    let mut beside = [wall; MAX_DEPTH];
    for (k, values) in beside[..depth].iter_mut().enumerate() {
        *values = V::from_fn(simd, |lane| side[row_of(lane, k)]);
    }
    let mut before = [wall; LANES];

    for step in 0..blocks + LANES - 1 {
        // On the ramps some lanes have no block. They compute on the nearest one, and are masked out.
        let all_busy = (LANES - 1..blocks).contains(&step);
        let busy = V::Mask::from_bitmask(
            simd,
            (2 << step.min(LANES - 1)) - (1 << (step + 1).saturating_sub(blocks)),
        );
        let mut starts = [0; LANES];
        for (lane, start) in starts.iter_mut().enumerate() {
            let block = if all_busy {
                step - lane
            } else {
                step.saturating_sub(lane).min(blocks - 1)
            };
            *start = row_of(lane, 0) * stride + mirror(block, blocks) * LANES;
        }
        let entering = across[mirror(step.min(blocks - 1), blocks)];
        for col in 0..LANES {
            before[col] = first_lane.select(V::splat(simd, entering[col]), before[col]);
        }

        // A cache line lasts several steps, so the lanes take turns to be prefetched.
        let ahead = direction * (PREFETCH_BYTES / size_of::<T>()) as isize;
        let due = &starts[step * size_of::<T>() % LANES..][..size_of::<T>()];
        let mut row = cells.as_ptr();
        for values in &mut beside[..depth] {
            for &start in due {
                arch::prefetch(row.wrapping_add(start).wrapping_offset(ahead));
            }
            // SAFETY: each block lies in one of the strip's rows and within `across.len()` columns, which the
            // assertion above places inside `cells`. Eight bounds checks here would outnumber the arithmetic.
            let block =
                |lane: usize| unsafe { &*row.wrapping_add(starts[lane]).cast::<[T; LANES]>() };
            let cells = columns([
                block(0),
                block(1),
                block(2),
                block(3),
                block(4),
                block(5),
                block(6),
                block(7),
            ]);
            let mut value = *values;
            for col in 0..LANES {
                let col = mirror(col, LANES);
                value = R::step_lanes(value, before[col], cells[col]);
                before[col] = value;
            }
            *values = if all_busy {
                value
            } else {
                busy.select(value, *values)
            };
            row = row.wrapping_offset(direction * stride as isize);
        }

        for values in &mut before {
            *values = values.rotate_elements_right::<1>();
        }
        if let Some(block) = step.checked_sub(LANES - 1) {
            let leaving = &mut across[mirror(block, blocks)];
            for col in 0..LANES {
                leaving[col] = before[col][0];
            }
        }
    }

    for (k, values) in beside[..depth].iter().enumerate() {
        for lane in 0..LANES {
            side[row_of(lane, k)] = values[lane];
        }
    }
}

/// Transposes pairs of cells as 32-bit words, then widens each half.
#[inline(always)]
fn columns_16<S: Simd>(simd: S, rows: Blocks<'_, i16>) -> [i32x8<S>; LANES] {
    let [a, b, c, d] = transposed(
        #[inline(always)]
        |lane| i16x8::load_array_ref(simd, rows[lane]).bitcast(),
    );
    [
        (a << 16) >> 16,
        a >> 16,
        (b << 16) >> 16,
        b >> 16,
        (c << 16) >> 16,
        c >> 16,
        (d << 16) >> 16,
        d >> 16,
    ]
}

#[inline(always)]
fn columns_32<S: Simd>(simd: S, rows: Blocks<'_, i32>) -> [i32x8<S>; LANES] {
    let [a, b, c, d] = transposed(
        #[inline(always)]
        |lane| i32x4::from_slice(simd, &rows[lane][..4]),
    );
    let [e, f, g, h] = transposed(
        #[inline(always)]
        |lane| i32x4::from_slice(simd, &rows[lane][4..]),
    );
    [a, b, c, d, e, f, g, h]
}

#[inline(always)]
fn gathered<S: Simd, V: SimdInt<S, Element: Int>>(simd: S, rows: Blocks<'_, i64>) -> [V; LANES] {
    let mut columns = [V::splat(simd, V::Element::ZERO); LANES];
    for (col, column) in columns.iter_mut().enumerate() {
        *column = V::from_fn(
            simd,
            #[inline(always)]
            |lane| V::Element::of(rows[lane][col]),
        );
    }
    columns
}

#[inline(always)]
fn widened<S: Simd>(columns: [i32x8<S>; LANES]) -> [i64x8<S>; LANES] {
    let mut wide = [i64x8::splat(columns[0].simd, 0); LANES];
    for (wide, column) in wide.iter_mut().zip(columns) {
        let (low, high) = column.widen();
        *wide = low.combine(high);
    }
    wide
}

/// Turns four words of each lane into four vectors with a word of each lane.
#[inline(always)]
fn transposed<S: Simd>(words: impl Fn(usize) -> i32x4<S>) -> [i32x8<S>; 4] {
    // Written so that it compiles to the unpack instructions, which work within 128-bit halves.
    macro_rules! unpack {
        ($type:ty: $one:expr, $other:expr) => {{
            let (low, high) = $one
                .bitcast::<$type>()
                .interleave($other.bitcast::<$type>());
            let (low, high) = (low.split(), high.split());
            (
                low.0.combine(high.0).bitcast::<i32x8<S>>(),
                low.1.combine(high.1).bitcast::<i32x8<S>>(),
            )
        }};
    }
    let (a, b) = unpack!(i32x8<S>: words(0).combine(words(4)), words(1).combine(words(5)));
    let (c, d) = unpack!(i32x8<S>: words(2).combine(words(6)), words(3).combine(words(7)));
    let ((first, second), (third, fourth)) = (unpack!(i64x4<S>: a, c), unpack!(i64x4<S>: b, d));
    [first, second, third, fourth]
}
