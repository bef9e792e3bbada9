//! NumPy arrays, which are read in place.

use std::ops::Range;

use dungeondp::{Dtype, Error, GridView};
use pyo3::exceptions::PyValueError;
use pyo3::intern;
use pyo3::prelude::*;

/// `numpy.ndarray`.
pub fn array_type(py: Python<'_>) -> PyResult<Bound<'_, PyAny>> {
    py.import("numpy")?.getattr("ndarray")
}

/// The memory of a NumPy array, which is kept alive.
pub struct Array {
    _owner: Py<PyAny>,
    pub dtype: Dtype,
    /// The addresses from its lowest byte to past its highest.
    span: Range<usize>,
    /// Where in the span its first item lies: not at the start, if a stride is negative.
    offset: usize,
    pub shape: Vec<usize>,
    strides: Vec<isize>,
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
        let Ok(dtype) = notation.parse::<Dtype>() else {
            return Ok(None);
        };
        let shape: Vec<usize> = plain.getattr("shape")?.extract()?;
        let strides: Vec<isize> = plain.getattr("strides")?.extract()?;
        let first: usize = interface.get_item("data")?.get_item(0)?.extract()?;

        let mut span = first..first;
        if !shape.contains(&0) {
            span.end += dtype.size();
            for (&len, &stride) in shape.iter().zip(&strides) {
                let to_last = (len as isize - 1) * stride;
                span.start = span.start.wrapping_add_signed(to_last.min(0));
                span.end = span.end.wrapping_add_signed(to_last.max(0));
            }
        }
        Ok(Some(Self {
            _owner: plain.unbind(),
            dtype,
            offset: first - span.start,
            span,
            shape,
            strides,
        }))
    }

    /// Raises unless the object is a plain array with this many dimensions.
    pub fn with_dimensions(object: &Bound<'_, PyAny>, dimensions: usize) -> PyResult<Self> {
        match Self::of(object, &array_type(object.py())?)? {
            Some(array) if array.shape.len() == dimensions => Ok(array),
            _ => Err(PyValueError::new_err(format!(
                "expected an array of integers with {dimensions} dimensions"
            ))),
        }
    }

    /// The number of items.
    pub fn size(&self) -> usize {
        self.shape.iter().product()
    }

    #[inline]
    pub fn bytes(&self) -> &[u8] {
        if self.span.is_empty() {
            return &[];
        }
        // SAFETY: NumPy says that the array's items lie from the start of this span to its end, in
        // one allocation that `_owner` keeps alive. As with NumPy's own functions, no other thread
        // may write to it meanwhile.
        unsafe { std::slice::from_raw_parts(self.span.start as *const u8, self.span.len()) }
    }

    /// Grid `index` of an array with three dimensions. One with two is its own grid 0.
    #[inline]
    pub fn grid(&self, index: usize) -> Result<GridView<'_>, Error> {
        let last = self.shape.len() - 1;
        let to_grid = index as isize * self.strides[0];
        GridView::from_bytes(
            self.bytes(),
            self.dtype,
            self.offset.wrapping_add_signed(to_grid),
            [self.shape[last - 1], self.shape[last]],
            [self.strides[last - 1], self.strides[last]],
        )
    }

    /// The values of a contiguous array of one dimension and 64-bit integers.
    pub fn to_offsets(&self) -> Vec<i64> {
        let (items, _) = self.bytes().as_chunks();
        items.iter().copied().map(i64::from_ne_bytes).collect()
    }
}
