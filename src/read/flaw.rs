//! A fault in the text of a grid, with its place.

use std::fmt::Display;

use crate::error::Error;
use crate::grid::{Shape, ragged};

#[derive(Clone, Debug)]
pub(crate) struct Flaw {
    /// An offset into the text that was being parsed.
    pub offset: usize,
    /// From 0.
    pub row: Option<usize>,
    pub col: Option<usize>,
    pub cause: Error,
}

impl Flaw {
    pub fn new(offset: usize, cause: Error) -> Self {
        Self {
            offset,
            row: None,
            col: None,
            cause,
        }
    }

    #[cold]
    pub fn invalid(offset: usize, cause: impl Display) -> Self {
        Self::new(offset, Error::invalid(cause))
    }

    pub fn in_row(self, row: usize) -> Self {
        Self {
            row: Some(row),
            ..self
        }
    }

    pub fn in_col(self, col: usize) -> Self {
        Self {
            col: Some(col),
            ..self
        }
    }

    /// For a flaw in text that was taken out of a record at `offset`.
    pub fn moved_to(self, offset: usize) -> Self {
        Self { offset, ..self }
    }

    pub fn into_error(self) -> Error {
        match (self.row, self.col) {
            (Some(row), Some(col)) => {
                self.cause
                    .at(format_args!("row {}, column {}", row + 1, col + 1))
            }
            (Some(row), None) => self.cause.at(format_args!("row {}", row + 1)),
            (None, Some(col)) => self.cause.at(format_args!("cell {}", col + 1)),
            (None, None) => self.cause,
        }
    }
}

/// Adds `rows` rows of `cols` cells, which start at `offset`, unless the rows before them are of another width.
#[inline]
pub(crate) fn add_rows(
    shape: &mut Shape,
    rows: usize,
    cols: usize,
    offset: usize,
) -> Result<(), Flaw> {
    if shape.rows > 0 && cols != shape.cols {
        return Err(Flaw::invalid(offset, ragged(cols, shape.cols)).in_row(shape.rows));
    }
    *shape = Shape::new(shape.rows + rows, cols);
    Ok(())
}
