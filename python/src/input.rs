//! One of Python's grids: an array, which is borrowed, or nested sequences or text, which are copied.

use dungeondp::{Dtype, Error, Grid, GridView};
use numpy::PyUntypedArray;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{
    PyBool, PyByteArray, PyBytes, PyDict, PyFrozenSet, PyInt, PyIterator, PyList, PySet, PyString,
};

use crate::array::Array;
use crate::fault::Fault;

pub enum Input {
    Array(Array),
    Rows(Rows),
    Grid(Box<Grid>),
    Bad(Fault),
}

impl Input {
    /// It fails only if Python raises on the way, as with `KeyboardInterrupt`.
    pub fn of(object: &Bound<'_, PyAny>) -> PyResult<Self> {
        if let Some(array) = Array::of(object)? {
            return Ok(match array.dimensions {
                2 => Self::Array(array),
                // `np.array([])` is the empty grid.
                1 if array.size() == 0 => Self::Grid(Box::default()),
                other => Self::Bad(Fault::Value(format!(
                    "a grid has 2 dimensions, not {other}"
                ))),
            });
        }
        if let Some(rows) = Rows::of(object)? {
            return Ok(Self::Rows(rows));
        }
        if let Ok(text) = object.cast::<PyString>() {
            return Ok(Self::of_copy(text.to_string_lossy().parse()));
        }
        Self::of_nested(object)
    }

    pub fn cells(&self) -> usize {
        match self {
            Self::Array(array) => array.size(),
            Self::Rows(rows) => rows.count * rows.cols,
            Self::Grid(grid) => grid.rows() * grid.cols(),
            Self::Bad(_) => 0,
        }
    }

    pub fn view(&self) -> Result<GridView<'_>, Error> {
        match self {
            Self::Array(array) => array.grid(0),
            Self::Rows(rows) => rows.view(),
            Self::Grid(grid) => Ok(grid.as_ref().into()),
            Self::Bad(fault) => Err(fault.clone().into()),
        }
    }

    fn of_copy(grid: Result<Grid, Error>) -> Self {
        match grid {
            Ok(grid) => Self::Grid(Box::new(grid)),
            Err(error) => Self::Bad(error.into()),
        }
    }

    fn of_nested(object: &Bound<'_, PyAny>) -> PyResult<Self> {
        let Some(items) = sequence(object) else {
            return Ok(Self::Bad(Fault::unexpected("a grid", object)));
        };
        let mut rows = Vec::new();
        for (row, item) in (1..).zip(items) {
            let item = item?;
            let Some(cells) = sequence(&item) else {
                let fault = Fault::unexpected("a row of cells", &item);
                return Ok(Self::Bad(fault.at(format_args!("row {row}"))));
            };
            let mut values = Vec::with_capacity(rows.last().map_or(0, Vec::len));
            for (col, item) in (1..).zip(cells) {
                match cell(&item?) {
                    Ok(value) => values.push(value),
                    Err(fault) => {
                        return Ok(Self::Bad(fault.at(format_args!("row {row}, column {col}"))));
                    }
                }
            }
            rows.push(values);
            object.py().check_signals()?;
        }
        Ok(Self::of_copy(Grid::from_rows(rows)))
    }
}

/// A grid that came as one array a row, which is how pandas holds what it reads from Parquet.
pub struct Rows {
    /// A copy of the rows, one after another.
    bytes: Vec<u8>,
    dtype: Dtype,
    count: usize,
    cols: usize,
}

impl Rows {
    /// `None` unless the rows are contiguous arrays of one type and length.
    fn of(object: &Bound<'_, PyAny>) -> PyResult<Option<Self>> {
        if !object.is_instance_of::<PyList>() && !object.is_instance_of::<PyUntypedArray>() {
            return Ok(None);
        }
        let mut rows = None;
        // An array's iterator ends by raising, which takes longer than copying a small grid.
        let count = object.len().unwrap_or(0);
        for index in 0..count {
            let Some(row) = Array::of(&object.get_item(index)?)? else {
                return Ok(None);
            };
            let rows = rows.get_or_insert_with(|| Self {
                bytes: Vec::new(),
                dtype: row.dtype,
                count,
                cols: row.size(),
            });
            let is_alike = row.dtype == rows.dtype && row.size() == rows.cols;
            if row.dimensions != 1 || !row.is_contiguous || !is_alike {
                return Ok(None);
            }
            rows.bytes.extend_from_slice(row.bytes());
        }
        Ok(rows)
    }

    fn view(&self) -> Result<GridView<'_>, Error> {
        let size = self.dtype.size() as isize;
        let strides = [self.cols as isize * size, size];
        GridView::from_bytes(&self.bytes, self.dtype, 0, [self.count, self.cols], strides)
    }
}

/// The items of anything that has them in an order and is no text.
fn sequence<'py>(object: &Bound<'py, PyAny>) -> Option<Bound<'py, PyIterator>> {
    let is_text = object.is_instance_of::<PyString>()
        || object.is_instance_of::<PyBytes>()
        || object.is_instance_of::<PyByteArray>();
    let is_unordered = object.is_instance_of::<PyDict>()
        || object.is_instance_of::<PySet>()
        || object.is_instance_of::<PyFrozenSet>();
    if is_text || is_unordered || object.len().is_err() {
        return None;
    }
    object.try_iter().ok()
}

fn cell(object: &Bound<'_, PyAny>) -> Result<i64, Fault> {
    if object.is_instance_of::<PyBool>() {
        return Err(Fault::unexpected("an integer", object));
    }
    if let Ok(value) = object.extract() {
        return Ok(value);
    }
    let py = object.py();
    let has = |name| object.hasattr(name).unwrap_or(false);
    // NumPy's integers are no `int`, but have this method of it.
    if object.is_instance_of::<PyInt>() || has(intern!(py, "bit_count")) {
        return Err(Fault::Value("the cell is out of the 64-bit range".into()));
    }
    // Floats, fractions and decimals give their exact value this way.
    let as_ratio = intern!(py, "as_integer_ratio");
    if !has(as_ratio) {
        return Err(Fault::unexpected("an integer", object));
    }
    let ratio = object.call_method0(as_ratio);
    match ratio.and_then(|ratio| ratio.extract::<(i64, i64)>()) {
        Ok((value, 1)) => Ok(value),
        _ => Err(not_whole(object.extract().unwrap_or(f64::NAN))),
    }
}

/// Why a number is no cell, given the float that is nearest to it.
fn not_whole(nearest: f64) -> Fault {
    let cell_range = i64::MIN as f64..-(i64::MIN as f64);
    Fault::Value(if nearest.is_nan() {
        "`NaN` is not a number".to_owned()
    } else if !cell_range.contains(&nearest) {
        format!("`{nearest:?}` is out of the 64-bit range")
    } else if nearest.fract() != 0.0 {
        format!("`{nearest:?}` is not a whole number")
    } else {
        "the cell is not a whole number".to_owned()
    })
}
