//! Cells as the kernels take them.

use super::cells::CellSlice;
use super::{Rect, Shape};

/// Borrowed rooms, row after row, `stride` cells apart.
#[derive(Clone, Copy, Debug)]
pub(crate) struct View<'a> {
    pub cells: CellSlice<'a>,
    pub shape: Shape,
    pub stride: usize,
}

impl<'a> View<'a> {
    #[inline]
    pub fn new(cells: CellSlice<'a>, shape: Shape) -> Self {
        Self {
            cells,
            shape,
            stride: shape.cols,
        }
    }

    #[inline]
    pub fn get(&self, row: usize, col: usize) -> i64 {
        self.cells.get(row * self.stride + col)
    }

    #[inline]
    pub fn row(&self, row: usize) -> CellSlice<'a> {
        self.cells
            .slice(row * self.stride..row * self.stride + self.shape.cols)
    }

    pub fn crop(&self, rect: &Rect) -> Self {
        let shape = rect.shape();
        if shape.is_empty() {
            return Self {
                cells: self.cells.slice(0..0),
                shape,
                stride: 0,
            };
        }
        let start = rect.rows.start * self.stride + rect.cols.start;
        let end = (rect.rows.end - 1) * self.stride + rect.cols.end;
        Self {
            cells: self.cells.slice(start..end),
            shape,
            stride: self.stride,
        }
    }

    /// The cells as runs that are contiguous in memory.
    #[inline]
    pub fn runs(&self) -> impl Iterator<Item = CellSlice<'a>> + use<'a> {
        let Shape { rows, cols } = self.shape;
        let view = if self.stride == cols {
            Self::new(self.cells, Shape::new(1, rows * cols))
        } else {
            *self
        };
        (0..view.shape.rows).map(move |row| view.row(row))
    }
}
