//! The ways in which Python holds many grids.

use dungeondp::{Engine, Error, GridView, Integer};

use crate::array::Array;
use crate::arrow::Column;
use crate::fault::Fault;
use crate::input::Input;

type Failures = Vec<(usize, Error)>;

pub enum Store {
    Each(Vec<Input>),
    /// An array with three dimensions.
    Stack(Array),
    Arrow(Column),
}

impl Store {
    pub fn len(&self) -> usize {
        match self {
            Self::Each(inputs) => inputs.len(),
            Self::Stack(stack) => stack.shape[0],
            Self::Arrow(column) => column.lists().grids.len,
        }
    }

    pub fn cells(&self) -> usize {
        match self {
            Self::Each(inputs) => inputs.iter().map(Input::cells).sum(),
            Self::Stack(stack) => stack.size(),
            Self::Arrow(column) => column.lists().cells.len(),
        }
    }

    #[inline]
    pub fn grid(&self, index: usize) -> Result<GridView<'_>, Error> {
        match self {
            Self::Each(inputs) => inputs[index].view(),
            Self::Stack(stack) => stack.grid(index),
            Self::Arrow(column) => Ok(column.lists().grid(index)?),
        }
    }

    /// Sets the answers, and returns the index and the error of each grid that has none.
    pub fn min_healths_into(
        &self,
        engine: &Engine,
        answers: &mut [i64],
    ) -> Result<Failures, Error> {
        // A stack of plain cells needs no look at its strides for each grid, which on 8x8 takes a
        // quarter of the time.
        if let Self::Stack(stack) = self {
            if let Some(cells) = stack.as_slice::<i16>("=i2") {
                return min_healths_of_cells(engine, cells, stack.shape, answers);
            }
            if let Some(cells) = stack.as_slice::<i32>("=i4") {
                return min_healths_of_cells(engine, cells, stack.shape, answers);
            }
        }
        engine.min_healths_into(answers, |index| self.grid(index))
    }

    /// The error of grid `index` as Python should see it, which may be as a `TypeError`.
    pub fn fault(&self, index: usize, error: Error) -> Fault {
        if let Self::Each(inputs) = self
            && let Input::Bad(fault) = &inputs[index]
        {
            return fault.clone();
        }
        if let Self::Arrow(column) = self
            && let Err(fault) = column.lists().grid(index)
        {
            return fault;
        }
        error.into()
    }
}

fn min_healths_of_cells<T: Integer + Sync>(
    engine: &Engine,
    cells: &[T],
    [_, rows, cols]: [usize; 3],
    answers: &mut [i64],
) -> Result<Failures, Error> {
    let rooms = rows * cols;
    engine.min_healths_into(answers, |index| {
        GridView::new(rows, cols, &cells[index * rooms..][..rooms])
    })
}
