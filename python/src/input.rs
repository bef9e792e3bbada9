//! Python's grids: NumPy arrays, which are read in place, and nested sequences or text, which are copied.

use dungeondp::unstable::embed::{self, Dungeon, Items};
use dungeondp::{Error, Grid};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{
    PyBool, PyByteArray, PyBytes, PyDict, PyFrozenSet, PyInt, PyIterator, PySet, PyString,
};

/// Why one grid cannot be used.
#[derive(Clone)]
pub struct Fault {
    is_type: bool,
    pub message: String,
}

impl Fault {
    fn of_value(message: impl ToString) -> Self {
        Self {
            is_type: false,
            message: message.to_string(),
        }
    }

    fn of_type(expected: &str, found: &Bound<'_, PyAny>) -> Self {
        let found = found
            .get_type()
            .name()
            .map(|name| name.to_string())
            .unwrap_or_default();
        Self {
            is_type: true,
            message: format!("expected {expected}, found {found}"),
        }
    }

    pub fn at(self, place: String) -> Self {
        Self {
            message: format!("{place}: {}", self.message),
            ..self
        }
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::of_value(error)
    }
}

impl From<Fault> for PyErr {
    fn from(fault: Fault) -> Self {
        if fault.is_type {
            PyTypeError::new_err(fault.message)
        } else {
            PyValueError::new_err(fault.message)
        }
    }
}

/// The memory of a NumPy array, which is kept alive.
pub struct Array {
    _owner: Py<PyAny>,
    notation: String,
    /// The addresses of its lowest byte and past its highest, and of its first item.
    span: std::ops::Range<usize>,
    first: usize,
    pub shape: Vec<usize>,
    strides: Vec<i64>,
}

impl Array {
    /// `None` for anything but a plain array of integers or floats.
    pub fn of(object: &Bound<'_, PyAny>, array_type: &Bound<'_, PyAny>) -> PyResult<Option<Self>> {
        let py = object.py();
        if !object.is_instance(array_type)? || object.hasattr(intern!(py, "mask"))? {
            return Ok(None);
        }
        // A subclass could say anything about itself.
        let plain = array_type.call_method1(intern!(py, "view"), (object, array_type))?;
        let interface = plain.getattr(intern!(py, "__array_interface__"))?;
        let notation: String = interface.get_item("typestr")?.extract()?;
        if Items::new(&[], &notation).is_err() {
            return Ok(None);
        }
        let (shape, strides): (Vec<usize>, Vec<i64>) = (
            plain.getattr("shape")?.extract()?,
            plain.getattr("strides")?.extract()?,
        );
        let first: usize = interface.get_item("data")?.get_item(0)?.extract()?;
        let reaches = shape
            .iter()
            .zip(&strides)
            .map(|(&size, &stride)| (size as isize - 1) * stride as isize);
        let (below, above) = reaches.fold((0, 0), |(below, above), reach| {
            (below + reach.min(0), above + reach.max(0))
        });
        let end =
            first.wrapping_add_signed(above) + plain.getattr("itemsize")?.extract::<usize>()?;
        let span = if shape.contains(&0) {
            first..first
        } else {
            first.wrapping_add_signed(below)..end
        };
        Ok(Some(Self {
            _owner: plain.unbind(),
            notation,
            span,
            first,
            shape,
            strides,
        }))
    }

    fn bytes(&self) -> &[u8] {
        if self.span.is_empty() {
            return &[];
        }
        // SAFETY: NumPy says that the array's items lie from the start of this span to its end, in one allocation
        // that `_owner` keeps alive. As with NumPy's own functions, no other thread may write to it meanwhile.
        unsafe { std::slice::from_raw_parts(self.span.start as *const u8, self.span.len()) }
    }

    pub fn items(&self) -> Result<Items<'_>, Error> {
        Items::new(self.bytes(), &self.notation)
    }

    /// The grid itself if the array has two dimensions, or grid `index` if it has three.
    #[inline]
    pub fn grid<'a>(&self, items: Items<'a>, index: usize) -> Result<Dungeon<'a>, Error> {
        let last = self.shape.len() - 1;
        let offset = (self.first - self.span.start)
            .wrapping_add_signed(index as isize * self.strides[0] as isize);
        items.grid(
            offset,
            [self.shape[last - 1], self.shape[last]],
            [self.strides[last - 1], self.strides[last]],
        )
    }

    /// The values of a contiguous array of one dimension and 64-bit integers.
    pub fn offsets(&self) -> Vec<i64> {
        self.bytes()
            .as_chunks()
            .0
            .iter()
            .map(|&bytes| i64::from_ne_bytes(bytes))
            .collect()
    }
}

pub enum Held {
    Array(Array),
    Grid(Box<Grid>),
}

impl Held {
    /// The outer error is one that Python raised on the way, such as `KeyboardInterrupt`.
    pub fn of(
        object: &Bound<'_, PyAny>,
        array_type: &Bound<'_, PyAny>,
    ) -> PyResult<Result<Self, Fault>> {
        let grid = match (Array::of(object, array_type)?, object.cast::<PyString>()) {
            (Some(array), _) if array.shape.len() == 2 => return Ok(Ok(Self::Array(array))),
            (Some(array), _) if array.shape != [0] => Err(Fault::of_value(format_args!(
                "a grid has 2 dimensions, not {}",
                array.shape.len()
            ))),
            (_, Ok(text)) => text
                .to_string_lossy()
                .parse()
                .map_err(|error: Error| error.into()),
            _ => nested(object)?,
        };
        Ok(grid.map(|grid| Self::Grid(Box::new(grid))))
    }

    pub fn cells(&self) -> usize {
        match self {
            Self::Array(array) => array.shape.iter().product(),
            Self::Grid(grid) => grid.rows() * grid.cols(),
        }
    }

    pub fn dungeon(&self) -> Result<Dungeon<'_>, Error> {
        match self {
            Self::Array(array) => array.grid(array.items()?, 0),
            Self::Grid(grid) => Ok(grid.as_ref().into()),
        }
    }
}

/// The items of anything that has them in an order and is no text.
fn in_order<'py>(object: &Bound<'py, PyAny>) -> Option<Bound<'py, PyIterator>> {
    let is_text = object.is_instance_of::<PyString>()
        || object.is_instance_of::<PyBytes>()
        || object.is_instance_of::<PyByteArray>();
    let is_unordered = object.is_instance_of::<PyDict>()
        || object.is_instance_of::<PySet>()
        || object.is_instance_of::<PyFrozenSet>();
    (!is_text && !is_unordered && object.len().is_ok())
        .then(|| object.try_iter().ok())
        .flatten()
}

fn nested(object: &Bound<'_, PyAny>) -> PyResult<Result<Grid, Fault>> {
    let Some(items) = in_order(object) else {
        return Ok(Err(Fault::of_type("a grid", object)));
    };
    let mut rows = Vec::new();
    for (row, item) in (1..).zip(items) {
        let item = item?;
        let Some(cells) = in_order(&item) else {
            return Ok(Err(
                Fault::of_type("a row of cells", &item).at(format!("row {row}"))
            ));
        };
        let mut values = Vec::with_capacity(rows.last().map_or(0, Vec::len));
        for (col, item) in (1..).zip(cells) {
            match cell(&item?) {
                Ok(value) => values.push(value),
                Err(fault) => return Ok(Err(fault.at(format!("row {row}, column {col}")))),
            }
        }
        rows.push(values);
        object.py().check_signals()?;
    }
    Ok(Grid::from_rows(rows).map_err(Fault::from))
}

fn cell(object: &Bound<'_, PyAny>) -> Result<i64, Fault> {
    let py = object.py();
    match object.extract::<i64>() {
        Ok(value) if !object.is_instance_of::<PyBool>() => Ok(value),
        Err(_)
            if object.is_instance_of::<PyInt>()
                || object.hasattr(intern!(py, "bit_count")).unwrap_or(false) =>
        {
            Err(Fault::of_value("the cell is out of the 64-bit range"))
        }
        // Floats, fractions and decimals give their exact value this way.
        Err(_)
            if object
                .hasattr(intern!(py, "as_integer_ratio"))
                .unwrap_or(false) =>
        {
            match object
                .call_method0(intern!(py, "as_integer_ratio"))
                .and_then(|ratio| ratio.extract::<(i64, i64)>())
            {
                Ok((value, 1)) => Ok(value),
                _ => Err(embed::whole(object.extract().unwrap_or(f64::NAN))
                    .err()
                    .map_or_else(
                        || Fault::of_value("the cell is not a whole number"),
                        Fault::from,
                    )),
            }
        }
        _ => Err(Fault::of_type("an integer", object)),
    }
}
