//! A fault in the text of a grid, with its place.

use std::fmt::Display;

use crate::error::{Error, excerpt};
use crate::grid::{Shape, ragged};
use crate::text::lines;

#[derive(Clone, Debug)]
pub(crate) struct ParseError {
    /// An offset into the text that was being parsed.
    pub offset: usize,
    /// From 0.
    pub row: Option<usize>,
    pub col: Option<usize>,
    pub cause: Error,
}

impl ParseError {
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

    pub fn in_row(mut self, row: usize) -> Self {
        self.row = Some(row);
        self
    }

    pub fn in_col(mut self, col: usize) -> Self {
        self.col = Some(col);
        self
    }

    /// For a fault in text that starts at `start` of a longer one.
    pub fn shifted(mut self, start: usize) -> Self {
        self.offset += start;
        self
    }

    /// For a fault in a copy of some text, which has no offsets in the original.
    pub fn moved_to(mut self, offset: usize) -> Self {
        self.offset = offset;
        self
    }

    pub fn into_error(self) -> Error {
        match (self.row, self.col) {
            (Some(row), Some(col)) => self.cause.in_cell(row, col),
            (Some(row), None) => self.cause.in_row(row),
            (None, Some(col)) => self.cause.at(format_args!("cell {}", col + 1)),
            (None, None) => self.cause,
        }
    }
}

/// The start of a line, quoted up to the cells of any grid: those of a large one are not at hand.
pub(crate) fn found(text: &[u8]) -> String {
    let line = text[..lines::end(text, 0)].trim_ascii();
    let opens_grid = |&at: &usize| line[..at].trim_ascii_end().ends_with(b"[");
    match memchr::memchr_iter(b'[', line).find(opens_grid) {
        Some(row) => excerpt([&line[..=row], "…".as_bytes()].concat()),
        None => excerpt(line),
    }
}

/// Adds the rows that start at `offset`, unless those before them are of another width.
#[inline]
pub(crate) fn add_rows(shape: &mut Shape, more: Shape, offset: usize) -> Result<(), ParseError> {
    if shape.rows > 0 && more.cols != shape.cols {
        return Err(ParseError::invalid(offset, ragged(more.cols, shape.cols)).in_row(shape.rows));
    }
    *shape = Shape::new(shape.rows + more.rows, more.cols);
    Ok(())
}
