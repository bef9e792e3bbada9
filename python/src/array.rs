//! NumPy arrays, which are read in place.

use std::ops::Range;

use dungeondp::{Dtype, Error, GridView};
use numpy::{PyArrayDescrMethods, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::intern;
use pyo3::prelude::*;

/// The memory of a NumPy array, which is kept alive. It counts as a stack of grids: a single grid
/// is a stack of one, and a single row is a grid of one.
pub struct Array {
    _owner: Py<PyUntypedArray>,
    pub dtype: Dtype,
    pub dimensions: usize,
    /// Whether the items lie in C order with no gaps.
    pub is_contiguous: bool,
    /// The addresses from its lowest byte to past its highest.
    span: Range<usize>,
    /// Where in the span its first item lies: not at the start, if a stride is negative.
    offset: usize,
    pub shape: [usize; 3],
    strides: [isize; 3],
}

impl Array {
    /// `None` for anything but an array of integers or floats with no mask.
    pub fn of(object: &Bound<'_, PyAny>) -> PyResult<Option<Self>> {
        let Ok(array) = object.cast::<PyUntypedArray>() else {
            return Ok(None);
        };
        let Some(dtype) = dtype_of(array) else {
            return Ok(None);
        };
        let is_subclass = !object.is_exact_instance_of::<PyUntypedArray>();
        if is_subclass && object.hasattr(intern!(object.py(), "mask"))? {
            return Ok(None);
        }

        // SAFETY: the pointer is to a live array, and the GIL is held.
        let first = unsafe { (*array.as_array_ptr()).fields.data } as usize;
        let mut span = first..first;
        if !array.is_empty() {
            span.end += dtype.size();
            for (&len, &stride) in array.shape().iter().zip(array.strides()) {
                let to_last = (len as isize - 1) * stride;
                span.start = span.start.wrapping_add_signed(to_last.min(0));
                span.end = span.end.wrapping_add_signed(to_last.max(0));
            }
        }
        Ok(Some(Self {
            _owner: array.clone().unbind(),
            dtype,
            dimensions: array.ndim(),
            is_contiguous: array.is_c_contiguous(),
            offset: first - span.start,
            span,
            shape: last_three(array.shape(), 1),
            strides: last_three(array.strides(), 0),
        }))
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

    /// The items, if they are contiguous, aligned and of the type `T`, which NumPy calls `notation`.
    pub fn as_slice<T: bytemuck::Pod>(&self, notation: &str) -> Option<&[T]> {
        if !self.is_contiguous || notation.parse() != Ok(self.dtype) {
            return None;
        }
        bytemuck::try_cast_slice(self.bytes()).ok()
    }

    #[inline]
    pub fn grid(&self, index: usize) -> Result<GridView<'_>, Error> {
        let [_, rows, cols] = self.shape;
        let [onward, down, across] = self.strides;
        let offset = self.offset.wrapping_add_signed(index as isize * onward);
        GridView::from_bytes(
            self.bytes(),
            self.dtype,
            offset,
            [rows, cols],
            [down, across],
        )
    }
}

/// Spells the type as `dtype.str` does, which takes too long to ask for each row of a grid.
fn dtype_of(array: &Bound<'_, PyUntypedArray>) -> Option<Dtype> {
    let dtype = array.dtype();
    if !b"iuf".contains(&dtype.kind()) {
        return None;
    }
    let size = char::from_digit(dtype.itemsize() as u32, 10)?;
    let notation = [dtype.byteorder(), dtype.kind(), size as u8];
    str::from_utf8(&notation).ok()?.parse().ok()
}

/// With `missing` in front, if there are fewer.
fn last_three<T: Copy>(values: &[T], missing: T) -> [T; 3] {
    let mut three = [missing; 3];
    for (slot, &value) in three.iter_mut().rev().zip(values.iter().rev()) {
        *slot = value;
    }
    three
}
