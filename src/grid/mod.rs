//! Grids in memory: their shapes, borrowed views, and the owned [`Grid`].

pub(crate) mod cells;
pub(crate) mod fingerprint;
pub(crate) mod route;
pub(crate) mod source;

use std::fmt;
use std::ops::Range;

use crate::error::{Error, Result};
use crate::grid::cells::{CellSlice, Cells, Width};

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
    pub fn checked(rows: u64, cols: u64) -> Result<Self> {
        if rows.max(cols) > Self::MAX_SIDE as u64 {
            return Err(Error::limit(format_args!(
                "{rows}x{cols} passes the limit of {} rows or columns",
                Self::MAX_SIDE
            )));
        }
        Ok(Self::new(rows as usize, cols as usize))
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

/// A dungeon held in memory: a rectangle of 64-bit cells.
///
/// ```
/// use dungeondp::Grid;
///
/// let grid: Grid = "[[-2, -3, 3], [-5, -10, 1]]".parse()?;
/// assert_eq!(grid, Grid::from_rows([[-2, -3, 3], [-5, -10, 1]])?);
/// assert_eq!((grid.rows(), grid.cols(), grid.get(1, 2)), (2, 3, Some(1)));
/// # Ok::<(), dungeondp::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Grid {
    pub(crate) cells: Cells,
    pub(crate) shape: Shape,
}

impl Grid {
    /// Takes the cells row after row. Fails unless there are `rows * cols` of them.
    pub fn new(rows: usize, cols: usize, cells: &[i64]) -> Result<Self> {
        let shape = Shape::checked(rows as u64, cols as u64)?;
        if shape.cells() != cells.len() as u64 {
            return Err(Error::invalid(format_args!(
                "{shape} needs {} cells, not {}",
                shape.cells(),
                cells.len()
            )));
        }
        let (low, high) = cells
            .iter()
            .fold((0, 0), |(low, high), &cell| (cell.min(low), cell.max(high)));
        let mut narrowed = Cells::default();
        narrowed.extend_with(Width::of_range(low, high), cells.iter().copied());
        Ok(Self {
            cells: narrowed,
            shape,
        })
    }

    /// Takes one slice a row. Fails if they differ in length.
    pub fn from_rows<R: AsRef<[i64]>>(rows: impl IntoIterator<Item = R>) -> Result<Self> {
        let (mut cells, mut shape) = (Cells::default(), Shape::default());
        for row in rows {
            let row = row.as_ref();
            if shape.rows > 0 && row.len() != shape.cols {
                return Err(Error::invalid(ragged(row.len(), shape.cols))
                    .at(format_args!("row {}", shape.rows + 1)));
            }
            shape = Shape::checked(shape.rows as u64 + 1, row.len() as u64)?;
            row.iter().for_each(|&cell| cells.push(cell));
        }
        Ok(Self { cells, shape })
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.shape.rows
    }

    /// The number of columns.
    pub fn cols(&self) -> usize {
        self.shape.cols
    }

    /// The cell at a row and column, both from 0, if that room exists.
    pub fn get(&self, row: usize, col: usize) -> Option<i64> {
        (row < self.rows() && col < self.cols()).then(|| self.view().get(row, col))
    }

    /// A copy of the cells, one vector a row.
    pub fn to_rows(&self) -> Vec<Vec<i64>> {
        let view = self.view();
        (0..self.rows())
            .map(|row| (0..self.cols()).map(|col| view.get(row, col)).collect())
            .collect()
    }

    pub(crate) fn view(&self) -> View<'_> {
        View::new(self.cells.open(), self.shape)
    }
}

/// The cause of a row of the wrong length.
pub(crate) fn ragged(found: usize, expected: usize) -> String {
    format!(
        "{}, but the first row has {expected}",
        crate::text::units::counted(found as u64, "cell")
    )
}

impl PartialEq for Grid {
    fn eq(&self, other: &Self) -> bool {
        let (ours, theirs) = (self.cells.open(), other.cells.open());
        self.shape == other.shape
            && (0..ours.len()).all(|index| ours.get(index) == theirs.get(index))
    }
}

impl Eq for Grid {}

/// Writes the grid as JSON: `[[-2,-3],[4,-1]]`.
impl fmt::Display for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&serde_json::to_string(&self.to_rows()).map_err(|_| fmt::Error)?)
    }
}

impl fmt::Debug for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
