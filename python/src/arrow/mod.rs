//! Arrow's lists of lists of numbers, read in place through the PyCapsule interface.
//!
//! This needs no pyarrow, so a user of Polars need not install it.

mod ffi;
mod lists;

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

pub use ffi::Column;
use ffi::{ArrowArray, ArrowSchema, GridType};

/// What a schema or a stream holds: `grids`, a `table`, or some `other` type. It reads no data.
#[pyfunction]
pub fn arrow_content(capsule: &Bound<'_, PyCapsule>) -> PyResult<&'static str> {
    let content = |schema: &ArrowSchema| match GridType::of(schema) {
        Some(_) => "grids",
        None if schema.is_struct() => "table",
        None => "other",
    };
    if capsule.is_valid_checked(Some(ffi::STREAM)) {
        return Ok(content(&ArrowSchema::of_stream(capsule)?));
    }
    Ok(content(ArrowSchema::in_capsule(capsule)?))
}

impl Column {
    /// Takes what `__arrow_c_array__` returns.
    pub fn of_array(schema: &Bound<'_, PyCapsule>, array: &Bound<'_, PyCapsule>) -> PyResult<Self> {
        let grid_type = grid_type(ArrowSchema::in_capsule(schema)?)?;
        Self::new(ArrowArray::take(array)?, grid_type)
    }

    /// Takes the next chunk from what `__arrow_c_stream__` returns.
    pub fn next_of_stream(stream: &Bound<'_, PyCapsule>) -> PyResult<Option<Self>> {
        let grid_type = grid_type(&ArrowSchema::of_stream(stream)?)?;
        let chunk = ArrowArray::next_of_stream(stream)?;
        chunk.map(|array| Self::new(array, grid_type)).transpose()
    }
}

fn grid_type(schema: &ArrowSchema) -> PyResult<GridType> {
    GridType::of(schema).ok_or_else(|| PyTypeError::new_err("expected lists of lists of numbers"))
}
