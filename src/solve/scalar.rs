//! The kernels that use no vectors.

use super::rule::{self, Int};
use crate::grid::cells::{Cell, CellSlice, typed};
use crate::grid::{View, with_cols};
use crate::sys::simd::array_of;

/// Each room waits for the one beside it, so several rows keep the processor busier than one.
const ROWS_AT_ONCE: usize = 4;

/// Sweeps a tile with a rolling row. `across` and `side` hold the values on the borders where the
/// sweep comes in, and get those of the tile's own rooms where it leaves.
pub(super) fn sweep<N: Int>(tile: &View<'_>, across: &mut [N], side: &mut [N]) {
    typed!(tile.cells, cells => {
        let rows = side.len();
        let grouped = rows - rows % ROWS_AT_ONCE;
        for first in (0..grouped).step_by(ROWS_AT_ONCE) {
            sweep_rows::<N, _, ROWS_AT_ONCE>(cells, tile.stride, first, across, side);
        }
        for first in grouped..rows {
            sweep_rows::<N, _, 1>(cells, tile.stride, first, across, side);
        }
    });
}

/// Sweeps `ROWS` rows from the `first` that is swept, column by column.
#[inline(always)]
fn sweep_rows<N: Int, T: Cell, const ROWS: usize>(
    cells: &[T],
    stride: usize,
    first: usize,
    across: &mut [N],
    side: &mut [N],
) {
    let cols = across.len();
    let rows: [usize; ROWS] = array_of(|index| rule::nth(first + index, side.len()));
    let cells: [_; ROWS] = array_of(|index| &cells[rows[index] * stride..][..cols]);
    let mut beside: [N; ROWS] = array_of(|index| side[rows[index]]);
    for col in 0..cols {
        let col = rule::nth(col, cols);
        let mut value = across[col];
        for index in 0..ROWS {
            value = rule::step(value, beside[index], N::of(cells[index][col].wide()));
            beside[index] = value;
        }
        across[col] = value;
    }
    for index in 0..ROWS {
        side[rows[index]] = beside[index];
    }
}

/// One backward row that keeps the row below.
#[inline(always)]
pub(super) fn sweep_row_into<N: Int, T: Cell>(
    cells: &[T],
    below: &[N],
    mut right: N,
    needs: &mut [N],
) {
    for ((need, &below), cell) in needs.iter_mut().zip(below).zip(cells).rev() {
        right = rule::step(below, right, N::of(cell.wide()));
        *need = right;
    }
}

/// The answer for a narrow dungeon whose needs surely fit 64 bits. With the width a constant the
/// row of needs stays in registers, and the only unpredictable branches are the choice of width and
/// the last row.
#[inline(always)]
pub(super) fn narrow_dungeon(grid: &View<'_>) -> Option<i64> {
    #[inline(never)]
    fn solve<const COLS: usize, T: Cell>(cells: &[T]) -> i64 {
        let mut below = [rule::wall::<i64>(); COLS];
        below[COLS - 1] = 0;
        for row in cells.as_chunks::<COLS>().0.iter().rev() {
            below[COLS - 1] = (below[COLS - 1] - row[COLS - 1].wide()).max(0);
            for col in (0..COLS - 1).rev() {
                below[col] = rule::step(below[col], below[col + 1], row[col].wide());
            }
        }
        below[0] + 1
    }

    if grid.stride != grid.shape.cols {
        return None;
    }
    match grid.cells {
        CellSlice::I16(cells) => {
            with_cols!(grid.shape.cols, COLS => Some(solve::<COLS, _>(cells)), else None)
        }
        CellSlice::I32(cells) => {
            with_cols!(grid.shape.cols, COLS => Some(solve::<COLS, _>(cells)), else None)
        }
        CellSlice::I64(_) => None,
    }
}
