//! The full table of needs.

use serde::{Deserialize, Serialize};

use super::borders::Borders;
use super::rule::{self, Halt, Int, reach};
use super::scalar;
use super::tile::Bounds;
use crate::error::Error;
use crate::grid::cells::{Cell, typed};
use crate::grid::{Shape, View, with_cols};

/// The least health with which the knight can enter each room and still reach the last alive.
///
/// A need can pass 64 bits even where the answer does not. With serde it is a sequence of rows of
/// `i128`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(into = "Rows", try_from = "Rows")]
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
        if row >= self.shape.rows || col >= self.shape.cols {
            return None;
        }
        let room = row * self.shape.cols + col;
        let less_one = match self.wide.get(room) {
            Some(&wide) => wide,
            None => self.narrow[room].into(),
        };
        Some(less_one + 1)
    }

    /// A copy of the needs, one vector a row.
    pub fn to_rows(&self) -> Vec<Vec<i128>> {
        let row = |row| {
            (0..self.shape.cols)
                .filter_map(|col| self.get(row, col))
                .collect()
        };
        (0..self.shape.rows).map(row).collect()
    }

    pub(crate) fn shape(&self) -> Shape {
        self.shape
    }
}

/// A table as serde sees it.
#[derive(Serialize, Deserialize)]
#[serde(transparent)]
struct Rows(Vec<Vec<i128>>);

impl From<Table> for Rows {
    fn from(table: Table) -> Self {
        Self(table.to_rows())
    }
}

impl TryFrom<Rows> for Table {
    type Error = Error;

    fn try_from(Rows(rows): Rows) -> Result<Self, Error> {
        let mut table = Self::default();
        for (row, needs) in rows.iter().enumerate() {
            table.shape = table.shape.with_row(needs.len())?;
            if let Some(col) = needs.iter().position(|&need| need < 1) {
                return Err(Error::invalid("a need is at least 1").in_cell(row, col));
            }
            table.wide.extend(needs.iter().map(|need| need - 1));
        }
        Ok(table)
    }
}

/// Fills `needs` with the need less one of each room, then of the border below, then of the one to
/// the right.
pub(super) fn fill<N: Int>(
    grid: &View<'_>,
    borders: Borders<'_, N>,
    needs: &mut Vec<N>,
) -> Result<(), Halt> {
    let Shape { rows, cols } = grid.shape;
    if borders.is_corner() {
        needs.resize(needs.len().max((rows + 1) * cols + rows), N::ZERO);
        needs[rows * cols..(rows + 1) * cols + rows].fill(rule::wall());
        needs[(rows + 1) * cols - 1] = N::ZERO;
    } else {
        needs.resize(rows * cols, N::ZERO);
        borders.across_into(0..cols, cols, needs);
        borders.side_into(0..rows, needs);
    }
    let (needs, right) = needs[..(rows + 1) * cols + rows].split_at_mut((rows + 1) * cols);
    let high = if borders.is_corner() {
        N::ZERO
    } else {
        Bounds::of(&needs[rows * cols..], right).high
    };
    if high.exact() + reach(grid) >= N::HUGE.exact() {
        return Err(Halt::TooWide);
    }
    // The rare 128-bit needs get no copy of the loop for each width.
    let cols_if_common = if size_of::<N>() == 8 { cols } else { 0 };
    typed!(grid.cells, cells => {
        with_cols!(cols_if_common, COLS => {
            fill_rows(COLS, cells, grid.stride, right, needs)
        }, else fill_rows(cols, cells, grid.stride, right, needs));
    });
    Ok(())
}

#[inline(always)]
fn fill_rows<N: Int, T: Cell>(
    cols: usize,
    cells: &[T],
    stride: usize,
    right: &[N],
    needs: &mut [N],
) {
    for (row, &right) in right.iter().enumerate().rev() {
        let (here, below) = needs[row * cols..][..2 * cols].split_at_mut(cols);
        scalar::sweep_row_into(&cells[row * stride..][..cols], below, right, here);
    }
}
