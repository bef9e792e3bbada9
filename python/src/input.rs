//! One of Python's grids: an array, which is borrowed, or nested sequences or text, which are copied.

use dungeondp::{Error, Grid, GridView};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{
    PyBool, PyByteArray, PyBytes, PyDict, PyFrozenSet, PyInt, PyIterator, PySet, PyString,
};

use crate::array::Array;
use crate::fault::Fault;

pub enum Input {
    Array(Array),
    Grid(Box<Grid>),
    Bad(Fault),
}

impl Input {
    /// It fails only if Python raises on the way, as with `KeyboardInterrupt`.
    pub fn of(object: &Bound<'_, PyAny>, array_type: &Bound<'_, PyAny>) -> PyResult<Self> {
        if let Some(array) = Array::of(object, array_type)? {
            return Ok(match array.shape[..] {
                [_, _] => Self::Array(array),
                // `np.array([])` is the empty grid.
                [0] => Self::Grid(Box::default()),
                _ => Self::Bad(Fault::Value(format!(
                    "a grid has 2 dimensions, not {}",
                    array.shape.len()
                ))),
            });
        }
        if let Ok(text) = object.cast::<PyString>() {
            return Ok(Self::of_copy(text.to_string_lossy().parse()));
        }
        Self::of_nested(object)
    }

    pub fn cells(&self) -> usize {
        match self {
            Self::Array(array) => array.size(),
            Self::Grid(grid) => grid.rows() * grid.cols(),
            Self::Bad(_) => 0,
        }
    }

    pub fn view(&self) -> Result<GridView<'_>, Error> {
        match self {
            Self::Array(array) => array.grid(0),
            Self::Grid(grid) => Ok(grid.as_ref().into()),
            Self::Bad(Fault::Type(message) | Fault::Value(message)) => {
                Err(Error::new(dungeondp::ErrorKind::Invalid, message))
            }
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
