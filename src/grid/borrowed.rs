//! The grid that borrows its cells.

use std::fmt;
use std::sync::Arc;

use super::array::{Array, Bytes, Layout};
use super::cells::CellSlice;
use super::source::{Dungeon, Source};
use super::{Dtype, Grid, Integer, Shape, View};
use crate::error::{Error, Result};

/// A dungeon whose cells stay where they are: in a [`Grid`], a slice, another library's array, or
/// the file that a large record came from. A [`Solver`](crate::Solver) works on it.
///
/// Making a view reads no cell. So a cell that is no 64-bit integer, such as `u64::MAX`, is an
/// error of the work that meets it.
///
/// ```
/// use dungeondp::{Engine, GridView};
///
/// let cells: Vec<i16> = vec![-2, -3, 3, -5, -10, 1, 10, 30, -5];
/// let view = GridView::new(3, 3, &cells)?;
/// assert_eq!(Engine::new().solver().min_health(view)?, 7);
/// # Ok::<(), dungeondp::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct GridView<'a>(pub(crate) Storage<'a>);

#[derive(Clone, Copy)]
pub(crate) enum Storage<'a> {
    /// Cells that the kernels take as they are.
    Cells(View<'a>),
    /// Items that must be converted first.
    Array(&'a [u8], Layout),
    Large(&'a Arc<dyn Source>),
}

impl<'a> GridView<'a> {
    /// Borrows the cells row after row. Fails unless there are `rows * cols` of them.
    ///
    /// `i16` and `i32` are the fastest: other types are converted, a tile at a time.
    #[inline]
    pub fn new<T: Integer>(rows: usize, cols: usize, cells: &'a [T]) -> Result<Self> {
        let size = size_of::<T>() as i64;
        let layout = Layout {
            dtype: T::DTYPE,
            offset: 0,
            shape: Shape::holding(rows, cols, cells.len())?,
            down: cols as i64 * size,
            across: size,
        };
        Ok(Self::of_array(bytemuck::cast_slice(cells), layout))
    }

    /// Borrows a strided array, as NumPy describes one.
    ///
    /// The room in row `r` and column `c` starts at byte `offset + r * strides[0] + c * strides[1]`.
    /// A stride may be negative or zero, and nothing need be aligned. Fails if a room lies outside
    /// `bytes`.
    ///
    /// ```
    /// use dungeondp::GridView;
    ///
    /// // Two rows of three, stored column after column.
    /// let view = GridView::from_bytes(&[1, 4, 2, 5, 3, 6], "|u1".parse()?, 0, [2, 3], [1, 2])?;
    /// assert_eq!(view.to_grid()?.to_rows(), [[1, 2, 3], [4, 5, 6]]);
    /// # Ok::<(), dungeondp::Error>(())
    /// ```
    #[inline]
    pub fn from_bytes(
        bytes: &'a [u8],
        dtype: Dtype,
        offset: usize,
        shape: [usize; 2],
        strides: [isize; 2],
    ) -> Result<Self> {
        let shape = Shape::checked(shape[0] as u64, shape[1] as u64)?;
        if shape.is_empty() {
            return Ok(Self(Storage::Cells(View::new(CellSlice::I16(&[]), shape))));
        }
        let to_last_row = (shape.rows as i128 - 1) * strides[0] as i128;
        let to_last_col = (shape.cols as i128 - 1) * strides[1] as i128;
        let lowest = offset as i128 + to_last_row.min(0) + to_last_col.min(0);
        let highest = offset as i128 + to_last_row.max(0) + to_last_col.max(0);
        if lowest < 0 || highest + dtype.size as i128 > bytes.len() as i128 {
            return Err(outside(shape, bytes.len()));
        }
        // A stride that is never taken may be anything, so it is replaced by the usual one.
        let across = match shape.cols {
            1 => dtype.size as i64,
            _ => strides[1] as i64,
        };
        let down = match shape.rows {
            1 => shape.cols as i64 * across,
            _ => strides[0] as i64,
        };
        let layout = Layout {
            dtype,
            offset: offset as u64,
            shape,
            down,
            across,
        };
        Ok(Self::of_array(bytes, layout))
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.shape().rows
    }

    /// The number of columns.
    pub fn cols(&self) -> usize {
        self.shape().cols
    }

    /// Copies the cells.
    ///
    /// Fails if one is no 64-bit integer, if their file cannot be read, or if the system has no
    /// room for them. No engine's memory budget applies.
    pub fn to_grid(&self) -> Result<Grid> {
        match self.0 {
            Storage::Cells(view) => copy(&view),
            Storage::Array(bytes, layout) => {
                copy(&Array::with_layout(Bytes::Memory(bytes), layout))
            }
            Storage::Large(source) => copy(source.as_ref()),
        }
    }

    #[inline]
    pub(crate) fn shape(&self) -> Shape {
        match self.0 {
            Storage::Cells(view) => view.shape,
            Storage::Array(_, layout) => layout.shape,
            Storage::Large(source) => source.shape(),
        }
    }

    #[inline]
    fn of_array(bytes: &'a [u8], layout: Layout) -> Self {
        match layout.view(bytes) {
            Some(view) => Self(Storage::Cells(view)),
            None => Self(Storage::Array(bytes, layout)),
        }
    }
}

#[cold]
fn outside(shape: Shape, len: usize) -> Error {
    Error::invalid(format_args!(
        "with this offset and these strides, {shape} rooms do not lie inside {len} bytes"
    ))
}

fn copy(source: &dyn Source) -> Result<Grid> {
    // A failed allocation would end the process, so a large one is tried first.
    const SURELY_AVAILABLE: u128 = 1 << 20;
    let shape = source.shape();
    let bytes = u128::from(shape.cells()) * source.width().bytes() as u128;
    if bytes > SURELY_AVAILABLE && !can_allocate(bytes) {
        return Err(Error::limit(format_args!(
            "the system has no memory for a copy of {shape} rooms"
        )));
    }
    Grid::load(source)
}

fn can_allocate(bytes: u128) -> bool {
    let mut probe = Vec::<u8>::new();
    let reserved = usize::try_from(bytes).is_ok_and(|bytes| probe.try_reserve_exact(bytes).is_ok());
    // An allocation that is never used may be optimised away, and would then always succeed.
    std::hint::black_box(&probe);
    reserved
}

impl<'a> From<&'a Grid> for GridView<'a> {
    #[inline]
    fn from(grid: &'a Grid) -> Self {
        Self(Storage::Cells(grid.view()))
    }
}

impl<'a> From<Dungeon<'a>> for GridView<'a> {
    #[inline]
    fn from(dungeon: Dungeon<'a>) -> Self {
        match dungeon {
            Dungeon::Small(view) => Self(Storage::Cells(view)),
            Dungeon::Large(source) => Self(Storage::Large(source)),
        }
    }
}

/// Shows only the size, since the cells may fill a disk.
impl fmt::Debug for GridView<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("GridView")
            .field("rows", &self.rows())
            .field("cols", &self.cols())
            .finish_non_exhaustive()
    }
}
