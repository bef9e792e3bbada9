//! The size of a grid, and rectangles in it.

use std::fmt;
use std::ops::Range;

use crate::error::{Error, Result};
use crate::text::units::counted;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Shape {
    pub rows: usize,
    pub cols: usize,
}

impl Shape {
    pub const MAX_SIDE: usize = u32::MAX as usize;

    pub const fn new(rows: usize, cols: usize) -> Self {
        Self { rows, cols }
    }

    /// A shape that some input declares, held to the limit on each side.
    #[inline]
    pub fn checked(rows: u64, cols: u64) -> Result<Self> {
        if rows.max(cols) > Self::MAX_SIDE as u64 {
            return Err(Error::limit(format_args!(
                "{rows}x{cols} passes the limit of {} rows or columns",
                Self::MAX_SIDE
            )));
        }
        Ok(Self::new(rows as usize, cols as usize))
    }

    /// The shape of `count` cells that are said to form `rows` rows of `cols`.
    #[inline]
    pub fn holding(rows: usize, cols: usize, count: usize) -> Result<Self> {
        let shape = Self::checked(rows as u64, cols as u64)?;
        if shape.cells() != count as u64 {
            return Err(Error::invalid(format_args!(
                "{shape} needs {} cells, not {count}",
                shape.cells()
            )));
        }
        Ok(shape)
    }

    /// The shape with one more row, which has `len` cells.
    pub fn with_row(self, len: usize) -> Result<Self> {
        if self.rows > 0 && len != self.cols {
            return Err(Error::invalid(ragged(len, self.cols)).in_row(self.rows));
        }
        Self::checked(self.rows as u64 + 1, len as u64)
    }

    #[inline]
    pub fn cells(self) -> u64 {
        self.rows as u64 * self.cols as u64
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.rows == 0 || self.cols == 0
    }

    pub fn flipped(self) -> Self {
        Self::new(self.cols, self.rows)
    }

    #[inline]
    pub fn whole(self) -> Rect {
        Rect {
            rows: 0..self.rows,
            cols: 0..self.cols,
        }
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.rows, self.cols)
    }
}

/// The cause of a row of the wrong length.
pub(crate) fn ragged(found: usize, expected: usize) -> String {
    let found = counted(found as u64, "cell");
    format!("{found}, but the first row has {expected}")
}

/// Evaluates `$narrow` with the constant `$COLS` equal to `$cols` if that is small, else `$wide`.
///
/// A row of constant length is unrolled, which spares a mispredicted branch at the end of each.
macro_rules! with_cols {
    ($cols:expr, $COLS:ident => $narrow:expr, else $wide:expr) => {
        $crate::grid::with_cols!(@each $cols, $COLS, $narrow, $wide, 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16)
    };
    (@each $cols:expr, $COLS:ident, $narrow:expr, $wide:expr, $($count:literal)*) => {
        match $cols {
            $($count => {
                const $COLS: usize = $count;
                $narrow
            })*
            _ => $wide,
        }
    };
}
pub(crate) use with_cols;

/// A rectangle of rooms.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Rect {
    pub rows: Range<usize>,
    pub cols: Range<usize>,
}

impl Rect {
    #[inline]
    pub fn shape(&self) -> Shape {
        Shape::new(self.rows.len(), self.cols.len())
    }

    /// Where `inner`, which is given relative to this rectangle, lies in the whole grid.
    pub fn locate(&self, inner: &Rect) -> Rect {
        let shift = |inner: &Range<usize>, by: usize| inner.start + by..inner.end + by;
        Rect {
            rows: shift(&inner.rows, self.rows.start),
            cols: shift(&inner.cols, self.cols.start),
        }
    }
}
