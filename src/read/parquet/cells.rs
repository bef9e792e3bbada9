//! Lists of numbers as cells. A null reads as an arbitrary number, so each level is checked.

use std::ops::Range;

use super::column::{ArrowColumn, Content, List};
use super::scalar::{Scalar, Scalars};
use crate::error::{Error, Result, excerpt};
use crate::grid::array::whole;
use crate::grid::cells::{Cells, Width};
use crate::grid::{Shape, ragged};
use crate::read::typed::TypedColumn;
use crate::text::number::{self, Decimal, NumberError};

/// Appends the list of lists in `row`.
#[inline]
pub(super) fn nested(column: &ArrowColumn, row: usize, cells: &mut Cells) -> Result<Shape> {
    let Some(grids) = column.list(row) else {
        return Err(expected("a grid", column, row));
    };
    let rows = grids.of_row(row);
    if rows.is_empty() {
        return Ok(Shape::default());
    }
    let lists = rows_of_grid(&grids.items, rows.clone())?;
    let shape = Shape::new(rows.len(), lists.of_row(rows.start).len());
    append(&lists.items, lists.span(rows), cells).map_err(|bad| {
        bad.error
            .in_cell(bad.index / shape.cols, bad.index % shape.cols)
    })?;
    Ok(shape)
}

/// Appends the list in `row`, and returns its length.
pub(super) fn flat(column: &ArrowColumn, row: usize, cells: &mut Cells) -> Result<usize> {
    let Some(lists) = column.list(row) else {
        return Err(expected("a list of cells", column, row));
    };
    let items = lists.of_row(row);
    append(&lists.items, items.clone(), cells)
        .map_err(|bad| bad.error.at(format_args!("cell {}", bad.index + 1)))?;
    Ok(items.len())
}

/// The lists of `column`, if these rows are all there and equally long.
#[inline]
fn rows_of_grid(column: &ArrowColumn, rows: Range<usize>) -> Result<&List> {
    let not_a_row = |row| expected("a row in brackets", column, row).in_row(row - rows.start);
    let lists = column
        .list(rows.start)
        .ok_or_else(|| not_a_row(rows.start))?;
    let cols = lists.of_row(rows.start).len();
    for row in rows.clone() {
        if column.is_null(row) {
            return Err(not_a_row(row));
        }
        let found = lists.of_row(row).len();
        if found != cols {
            return Err(Error::invalid(ragged(found, cols)).in_row(row - rows.start));
        }
    }
    Ok(lists)
}

#[cold]
fn expected(what: &str, column: &ArrowColumn, row: usize) -> Error {
    let found = excerpt(column.text(row));
    Error::invalid(format_args!("expected {what}, found {found}"))
}

struct BadCell {
    /// Among the cells that were asked for.
    index: usize,
    error: Error,
}

#[inline]
fn append(column: &ArrowColumn, items: Range<usize>, cells: &mut Cells) -> Result<(), BadCell> {
    match &column.content {
        _ if column.has_null(items.clone()) => return append_each(column, items, cells),
        Content::Scalars(Scalars::Int64(values)) => append_integers(&values[items], cells),
        Content::Scalars(Scalars::Int32(values)) => append_integers(&values[items], cells),
        _ => return append_each(column, items, cells),
    }
    Ok(())
}

#[inline]
fn append_integers<T: Copy + Into<i64>>(values: &[T], cells: &mut Cells) {
    // A value fits in `bits` if, moved up by half that range, it has no higher bit. Unlike a
    // minimum and maximum of 64 bits, this is vector code on every processor.
    let all_fit = |bits: u32| {
        let moved = |&value: &T| value.into().wrapping_add(1 << (bits - 1));
        values.iter().map(moved).fold(0, |all, value| all | value) >> bits == 0
    };
    let width = if all_fit(16) {
        Width::I16
    } else if all_fit(32) {
        Width::I32
    } else {
        Width::I64
    };
    cells.extend_with(width, values.iter().map(|&value| value.into()));
}

#[inline(never)]
fn append_each(
    column: &ArrowColumn,
    items: Range<usize>,
    cells: &mut Cells,
) -> Result<(), BadCell> {
    for (index, item) in items.enumerate() {
        cells.push(cell(column, item).map_err(|error| BadCell { index, error })?);
    }
    Ok(())
}

fn cell(column: &ArrowColumn, item: usize) -> Result<i64> {
    let parse = |text: &str| {
        number::parse(text.as_bytes(), Decimal::Point)
            .map_err(|error| error.explain(text.as_bytes()))
    };
    match column.scalar(item) {
        Some(Scalar::Int(value)) => Ok(value),
        Some(Scalar::Float(value)) => whole(value),
        Some(Scalar::Exact(digits)) => parse(&digits),
        Some(Scalar::Text(text)) => parse(&text),
        Some(Scalar::Bool(_)) | None => Err(NumberError::NotANumber.explain(&column.text(item))),
    }
}
