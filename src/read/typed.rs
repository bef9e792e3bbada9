//! Values that come with a type of their own, as those of a Parquet column do.

use std::any::Any;
use std::borrow::Cow;
use std::fmt::Debug;
use std::ops::Range;
use std::sync::Arc;

use crate::error::Result;
use crate::grid::Shape;
use crate::grid::cells::Cells;

/// What a value is, as far as finding a grid in it goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Null,
    /// A number, a boolean, a date and the like.
    Scalar,
    Text,
    List,
    Object,
}

/// A column of typed values. A writer that knows the concrete type can carry them unchanged.
pub(crate) trait TypedColumn: Any + Debug + Send + Sync {
    fn kind(&self, row: usize) -> Kind;

    /// The content of a string, and any other value as people write it.
    fn text(&self, row: usize) -> Cow<'_, [u8]>;

    /// The value, if it is of an integer type.
    fn integer(&self, row: usize) -> Option<i64>;

    fn write_json(&self, row: usize, out: &mut Vec<u8>);

    /// The members of an object: each name, with the column and row of its value.
    fn members(&self, row: usize) -> Vec<(String, Arc<dyn TypedColumn>, usize)>;

    /// The items of a list, as some rows of another column.
    fn items(&self, row: usize) -> Option<(Arc<dyn TypedColumn>, Range<usize>)>;

    /// Appends a list of numbers to the open grid, and returns its length.
    fn flat_cells(&self, row: usize, cells: &mut Cells) -> Result<usize>;

    /// Appends a list of lists of numbers to the open grid.
    fn grid(&self, row: usize, cells: &mut Cells) -> Result<Shape>;
}
