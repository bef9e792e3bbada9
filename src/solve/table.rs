//! The full table of needs.

use super::rule::{Backward, Halt, Int, reach};
use super::wavefront::Borders;
use super::{scalar, tile};
use crate::cells::typed;
use crate::grid::{Shape, View};

/// The least health with which the knight can enter each room and still reach the last alive.
///
/// A need can pass 64 bits even where the answer does not.
#[derive(Clone, Debug, Default)]
pub struct Table {
    pub(super) shape: Shape,
    pub(super) narrow: Vec<i64>,
    /// Holds the needs in place of `narrow` if they might not fit there.
    pub(super) wide: Vec<i128>,
}

impl Table {
    /// The need at a row and column, both from 0, if that room exists.
    #[inline]
    pub fn get(&self, row: usize, col: usize) -> Option<i128> {
        (row < self.shape.rows && col < self.shape.cols).then(|| {
            let at = row * self.shape.cols + col;
            self.wide.get(at).copied().unwrap_or_else(|| self.narrow[at].into()) + 1
        })
    }

    /// A copy of the needs, one vector a row.
    pub fn to_rows(&self) -> Vec<Vec<i128>> {
        let row = |row| (0..self.shape.cols).filter_map(|col| self.get(row, col)).collect();
        (0..self.shape.rows).map(row).collect()
    }

    pub(crate) fn shape(&self) -> Shape {
        self.shape
    }
}

/// Fills `needs` with the need less one of each room, then of the border below, then of the one to the right.
pub(super) fn fill<N: Int>(grid: &View<'_>, borders: Borders<'_, N>, needs: &mut Vec<N>) -> Result<(), Halt> {
    let Shape { rows, cols } = grid.shape;
    needs.resize(rows * cols, N::ZERO);
    borders.across_into::<Backward>(0..cols, cols, needs);
    borders.side_into::<Backward>(0..rows, needs);
    let (needs, right) = needs.split_at_mut((rows + 1) * cols);
    let (_, high) = tile::bounds::<Backward, N>(&needs[rows * cols..], right);
    if high.exact() + reach(grid) >= N::HUGE.exact() {
        return Err(Halt::TooWide);
    }
    typed!(grid.cells, cells => {
        for row in (0..rows).rev() {
            let (here, below) = needs[row * cols..].split_at_mut(cols);
            scalar::sweep_row_into(&cells[row * grid.stride..][..cols], &below[..cols], right[row], here);
        }
    });
    Ok(())
}
