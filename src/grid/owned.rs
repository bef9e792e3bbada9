//! The grid that owns its cells.

use std::fmt;

use super::cells::{Cells, Width};
use super::source::Source;
use super::{Integer, Shape, View};
use crate::error::{Error, Result};

/// A dungeon held in memory: a rectangle of 64-bit cells.
///
/// It converts from rows of any integer type, and parses from text in any spelling that the command
/// reads. To work on cells where they lie, use a [`GridView`](crate::GridView).
///
/// ```
/// use dungeondp::Grid;
///
/// let grid: Grid = "[[-2, -3, 3], [-5, -10, 1]]".parse()?;
/// assert_eq!(grid, Grid::try_from(vec![vec![-2_i32, -3, 3], vec![-5, -10, 1]])?);
/// assert_eq!((grid.rows(), grid.cols(), grid.get(1, 2)), (2, 3, Some(1)));
/// # Ok::<(), dungeondp::Error>(())
/// ```
///
/// With serde it is a sequence of rows of integers. Rows of different lengths are an error. So is a
/// float, even `1.0`: it may have been rounded before it arrives.
///
/// ```
/// use dungeondp::Grid;
///
/// let grid: Grid = serde_json::from_str("[[-2, -3], [4, -1]]")?;
/// assert_eq!(serde_json::to_string(&grid)?, "[[-2,-3],[4,-1]]");
/// assert!(serde_json::from_str::<Grid>("[[1], [1, 2]]").is_err());
/// # Ok::<(), serde_json::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Grid {
    pub(crate) cells: Cells,
    pub(crate) shape: Shape,
}

impl Grid {
    /// Takes the cells row after row. Fails unless there are `rows * cols` of them.
    pub fn new(rows: usize, cols: usize, cells: &[i64]) -> Result<Self> {
        let mut grid = Self {
            cells: Cells::default(),
            shape: Shape::holding(rows, cols, cells.len())?,
        };
        let width = cells.iter().copied().map(Width::of).max();
        grid.cells
            .extend_with(width.unwrap_or_default(), cells.iter().copied());
        Ok(grid)
    }

    /// Takes one slice a row. Fails if they differ in length.
    pub fn from_rows<R: AsRef<[i64]>>(rows: impl IntoIterator<Item = R>) -> Result<Self> {
        Self::from_integer_rows(rows)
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
        if row >= self.rows() || col >= self.cols() {
            return None;
        }
        Some(self.view().get(row, col))
    }

    /// A copy of the cells, one vector a row.
    pub fn to_rows(&self) -> Vec<Vec<i64>> {
        let view = self.view();
        let copy_row = |row| (0..self.cols()).map(|col| view.get(row, col)).collect();
        (0..self.rows()).map(copy_row).collect()
    }

    #[inline]
    pub(crate) fn view(&self) -> View<'_> {
        View::new(self.cells.open(), self.shape)
    }

    /// Copies all the cells. The caller has checked that they fit in memory.
    pub(crate) fn load(source: &dyn Source) -> Result<Self> {
        let shape = source.shape();
        let mut cells = Cells::default();
        source.load(&shape.whole(), &mut cells)?;
        Ok(Self { cells, shape })
    }

    fn from_integer_rows<T: Integer>(
        rows: impl IntoIterator<Item = impl AsRef<[T]>>,
    ) -> Result<Self> {
        let mut grid = Self::default();
        for row in rows {
            grid.push_row(row.as_ref())?;
        }
        Ok(grid)
    }

    /// After a failure the grid is of no use.
    pub(super) fn push_row<T: Integer>(&mut self, cells: &[T]) -> Result<()> {
        let row = self.shape.rows;
        self.shape = self.shape.with_row(cells.len())?;
        T::DTYPE
            .convert(
                bytemuck::cast_slice(cells),
                0,
                size_of::<T>() as isize,
                cells.len(),
                &mut self.cells,
            )
            .map_err(|(col, error)| error.in_cell(row, col))
    }
}

/// Fails if the rows differ in length, or if a cell does not fit an `i64`.
impl<T: Integer> TryFrom<Vec<Vec<T>>> for Grid {
    type Error = Error;

    fn try_from(rows: Vec<Vec<T>>) -> Result<Self> {
        Self::from_integer_rows(rows)
    }
}

/// Fails if the rows differ in length, or if a cell does not fit an `i64`.
impl<T: Integer> TryFrom<&Vec<Vec<T>>> for Grid {
    type Error = Error;

    fn try_from(rows: &Vec<Vec<T>>) -> Result<Self> {
        Self::from_integer_rows(rows)
    }
}

/// Fails if the rows differ in length, or if a cell does not fit an `i64`.
impl<T: Integer> TryFrom<&[Vec<T>]> for Grid {
    type Error = Error;

    fn try_from(rows: &[Vec<T>]) -> Result<Self> {
        Self::from_integer_rows(rows)
    }
}

/// Fails if a cell does not fit an `i64`.
impl<T: Integer, const ROWS: usize, const COLS: usize> TryFrom<[[T; COLS]; ROWS]> for Grid {
    type Error = Error;

    fn try_from(rows: [[T; COLS]; ROWS]) -> Result<Self> {
        Self::from_integer_rows(rows)
    }
}

impl PartialEq for Grid {
    fn eq(&self, other: &Self) -> bool {
        let ours = self.cells.open();
        let theirs = other.cells.open();
        self.shape == other.shape
            && (0..ours.len()).all(|index| ours.get(index) == theirs.get(index))
    }
}

impl Eq for Grid {}

/// Writes the grid as JSON: `[[-2,-3],[4,-1]]`.
impl fmt::Display for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&serde_json::to_string(self).map_err(|_| fmt::Error)?)
    }
}

impl fmt::Debug for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
