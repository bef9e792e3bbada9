//! The kernels that use no vectors.

use super::rule::{Backward, Int, Rule};
use crate::cells::{Cell, CellSlice, typed};
use crate::grid::View;

/// Sweeps a tile with a rolling row. `across` and `side` hold the values on the borders where the sweep
/// comes in, and get those of the tile's own rooms where it leaves.
pub(super) fn sweep<R: Rule, N: Int>(tile: &View<'_>, across: &mut [N], side: &mut [N]) {
    typed!(tile.cells, cells => {
        for index in 0..side.len() {
            let row = if R::FORWARD { index } else { side.len() - 1 - index };
            side[row] = sweep_row::<R, N, _>(&cells[row * tile.stride..][..across.len()], across, side[row]);
        }
    });
}

#[inline(always)]
fn sweep_row<R: Rule, N: Int, T: Cell>(cells: &[T], across: &mut [N], side: N) -> N {
    let step = |side, (value, cell): (&mut N, &T)| {
        *value = R::step(*value, side, N::of(cell.wide()));
        *value
    };
    let rooms = across.iter_mut().zip(cells);
    if R::FORWARD { rooms.fold(side, step) } else { rooms.rev().fold(side, step) }
}

/// One backward row that keeps the row below.
#[inline(always)]
pub(super) fn sweep_row_into<N: Int, T: Cell>(cells: &[T], below: &[N], mut right: N, needs: &mut [N]) {
    for ((need, &below), cell) in needs.iter_mut().zip(below).zip(cells).rev() {
        right = Backward::step(below, right, N::of(cell.wide()));
        *need = right;
    }
}

/// The answer for a narrow dungeon of 16-bit cells. With the width a constant the row of needs stays in
/// registers, and the only unpredictable branches are the choice of width and the last row.
#[inline]
pub(super) fn narrow_dungeon(grid: &View<'_>) -> Option<i64> {
    #[inline(never)]
    fn solve<const COLS: usize>(cells: &[i16]) -> i64 {
        let mut below = [Backward::wall::<i64>(); COLS];
        below[COLS - 1] = 0;
        for row in cells.as_chunks::<COLS>().0.iter().rev() {
            below[COLS - 1] = (below[COLS - 1] - i64::from(row[COLS - 1])).max(0);
            for col in (0..COLS - 1).rev() {
                below[col] = Backward::step(below[col], below[col + 1], i64::from(row[col]));
            }
        }
        below[0] + 1
    }

    macro_rules! widths {
        ($($cols:literal)*) => { [$(solve::<$cols> as fn(&[i16]) -> i64),*] };
    }
    const SOLVERS: [fn(&[i16]) -> i64; 16] = widths!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16);

    match grid.cells {
        CellSlice::I16(cells) if grid.stride == grid.shape.cols => Some(SOLVERS.get(grid.shape.cols - 1)?(cells)),
        _ => None,
    }
}
