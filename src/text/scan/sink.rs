//! Where the scanner puts its numbers.

use std::ops::RangeInclusive;

/// A growing list of cells, kept in an integer type that widens when a value needs it to.
pub(crate) trait CellSink {
    fn len(&self) -> usize;

    fn truncate(&mut self, len: usize);

    fn push(&mut self, value: i64);

    /// Appends `count` cells that `fill` writes in place. It gets `slack` more to scribble on.
    fn append_in_place(&mut self, count: usize, slack: usize, fill: impl FnOnce(&mut [i16]));

    /// Appends values that lie in `range`.
    fn append(&mut self, values: &[i32], range: RangeInclusive<i32>);

    /// Overwrites the cell at each index, counted from `first`, with the value beside it.
    fn overwrite(&mut self, first: usize, values: &[(usize, i64)]);
}
