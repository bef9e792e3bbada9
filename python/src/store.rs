//! The ways in which Python holds many grids.

use dungeondp::{Error, ErrorKind, GridView};

use crate::array::Array;
use crate::fault::Fault;
use crate::input::Input;

pub enum Store {
    Each(Vec<Input>),
    /// An array with three dimensions.
    Stack(Array),
    Lists(Lists),
}

/// Arrow's list of lists of numbers.
pub struct Lists {
    /// Where each grid's rows start, and where the last one's end.
    pub grid_starts: Vec<i64>,
    /// Where each row's cells start, and where the last one's end.
    pub row_starts: Vec<i64>,
    pub cells: Array,
}

impl Store {
    pub fn len(&self) -> usize {
        match self {
            Self::Each(inputs) => inputs.len(),
            Self::Stack(stack) => stack.shape[0],
            Self::Lists(lists) => lists.grid_starts.len().saturating_sub(1),
        }
    }

    pub fn cells(&self) -> usize {
        match self {
            Self::Each(inputs) => inputs.iter().map(Input::cells).sum(),
            Self::Stack(stack) => stack.size(),
            Self::Lists(lists) => lists.cells.size(),
        }
    }

    #[inline]
    pub fn grid(&self, index: usize) -> Result<GridView<'_>, Error> {
        match self {
            Self::Each(inputs) => inputs[index].view(),
            Self::Stack(stack) => stack.grid(index),
            Self::Lists(lists) => lists.grid(index),
        }
    }

    /// The error of grid `index` as Python should see it, which may be as a `TypeError`.
    pub fn fault(&self, index: usize, error: Error) -> Fault {
        if let Self::Each(inputs) = self
            && let Input::Bad(fault) = &inputs[index]
        {
            return fault.clone();
        }
        error.into()
    }
}

impl Lists {
    fn grid(&self, index: usize) -> Result<GridView<'_>, Error> {
        let damaged = || Error::new(ErrorKind::Invalid, "the list's offsets are damaged");
        let rows = self.grid_starts[index] as usize..=self.grid_starts[index + 1] as usize;
        let starts = self.row_starts.get(rows).unwrap_or_default();
        let (Some(&first), Some(&last)) = (starts.first(), starts.last()) else {
            return Err(damaged());
        };
        if first < 0 || !starts.is_sorted() || last as usize > self.cells.size() {
            return Err(damaged());
        }
        let cols = starts.get(1).map_or(0, |second| second - first);
        for (row, pair) in (1..).zip(starts.windows(2)) {
            let len = pair[1] - pair[0];
            if len != cols {
                return Err(ragged(row, len, cols));
            }
        }
        let size = self.cells.dtype.size();
        GridView::from_bytes(
            self.cells.bytes(),
            self.cells.dtype,
            first as usize * size,
            [starts.len() - 1, cols as usize],
            [cols as isize * size as isize, size as isize],
        )
    }
}

#[cold]
fn ragged(row: usize, len: i64, cols: i64) -> Error {
    let cells = if len == 1 { "cell" } else { "cells" };
    Error::new(
        ErrorKind::Invalid,
        format_args!("row {row}: {len} {cells}, but the first row has {cols}"),
    )
}
