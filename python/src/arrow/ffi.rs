//! Arrow's C data interface, as far as columns of grids need it.
//!
//! The three structures are fixed by Arrow's specification. Each has an owner who calls its
//! `release` once, and until then all that it points to is valid.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::{mem, ptr, slice};

use dungeondp::Dtype;
use pyo3::exceptions::{PyOSError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use super::lists::{Cells, List, Lists, Offsets, Validity};

const SCHEMA: &CStr = c"arrow_schema";
const ARRAY: &CStr = c"arrow_array";
pub const STREAM: &CStr = c"arrow_array_stream";

#[repr(C)]
pub struct ArrowSchema {
    format: *const c_char,
    name: *const c_char,
    metadata: *const c_char,
    flags: i64,
    n_children: i64,
    children: *const *const Self,
    dictionary: *const Self,
    release: Option<unsafe extern "C" fn(*mut Self)>,
    private_data: *mut c_void,
}

#[repr(C)]
pub struct ArrowArray {
    length: i64,
    null_count: i64,
    offset: i64,
    n_buffers: i64,
    n_children: i64,
    buffers: *const *const u8,
    children: *const *const Self,
    dictionary: *const Self,
    release: Option<unsafe extern "C" fn(*mut Self)>,
    private_data: *mut c_void,
}

#[repr(C)]
struct ArrowArrayStream {
    get_schema: unsafe extern "C" fn(*mut Self, *mut ArrowSchema) -> c_int,
    get_next: unsafe extern "C" fn(*mut Self, *mut ArrowArray) -> c_int,
    get_last_error: unsafe extern "C" fn(*mut Self) -> *const c_char,
    release: Option<unsafe extern "C" fn(*mut Self)>,
    private_data: *mut c_void,
}

impl ArrowSchema {
    pub fn in_capsule<'a>(capsule: &'a Bound<'_, PyCapsule>) -> PyResult<&'a Self> {
        // SAFETY: a capsule of this name owns a schema.
        let schema: &Self = unsafe { capsule.pointer_checked(Some(SCHEMA))?.cast().as_ref() };
        schema.release.ok_or_else(used_up)?;
        Ok(schema)
    }

    pub fn of_stream(capsule: &Bound<'_, PyCapsule>) -> PyResult<Self> {
        let stream = live_stream(capsule)?;
        // SAFETY: zeroes are a released schema, for the live stream to fill in.
        unsafe {
            let mut schema = mem::zeroed();
            check(stream, ((*stream).get_schema)(stream, &mut schema))?;
            Ok(schema)
        }
    }

    pub fn is_struct(&self) -> bool {
        self.format() == "+s"
    }

    fn format(&self) -> &str {
        // SAFETY: a live schema has a format.
        let format = unsafe { CStr::from_ptr(self.format) };
        format.to_str().unwrap_or_default()
    }

    fn only_child(&self) -> Option<&Self> {
        // SAFETY: a live schema has as many children as it says.
        (self.n_children == 1).then(|| unsafe { &**self.children })
    }
}

impl Drop for ArrowSchema {
    fn drop(&mut self) {
        if let Some(release) = self.release {
            // SAFETY: this is its owner.
            unsafe { release(self) }
        }
    }
}

impl ArrowArray {
    pub fn take(capsule: &Bound<'_, PyCapsule>) -> PyResult<Self> {
        let place = capsule.pointer_checked(Some(ARRAY))?.cast::<Self>();
        // SAFETY: a capsule of this name owns an array, which may be moved out if a released one
        // is left behind. Zeroes are such a one.
        let array = unsafe { ptr::replace(place.as_ptr(), mem::zeroed()) };
        array.release.ok_or_else(used_up)?;
        Ok(array)
    }

    pub fn next_of_stream(capsule: &Bound<'_, PyCapsule>) -> PyResult<Option<Self>> {
        let stream = live_stream(capsule)?;
        // SAFETY: zeroes are a released array, for the live stream to fill in.
        let array: Self = unsafe {
            let mut array = mem::zeroed();
            check(stream, ((*stream).get_next)(stream, &mut array))?;
            array
        };
        // A released array marks the end.
        Ok(array.release.is_some().then_some(array))
    }

    fn only_child(&self) -> Option<&Self> {
        // SAFETY: a live array has as many children as it says.
        (self.n_children == 1).then(|| unsafe { &**self.children })
    }

    /// # Safety
    /// The array's type must give this buffer `len` bytes. They live as long as the array.
    unsafe fn buffer<'a>(&self, number: usize, len: usize) -> Option<&'a [u8]> {
        if number as i64 >= self.n_buffers {
            return None;
        }
        // SAFETY: a live array has as many buffers as it says, and the caller vouches for the size.
        unsafe {
            let start = *self.buffers.add(number);
            (!start.is_null()).then(|| slice::from_raw_parts(start, len))
        }
    }

    /// The first `count` values or offsets. An empty array may have no buffer for them.
    ///
    /// # Safety
    /// The array's type must have so many of this size. They live as long as the array.
    unsafe fn items<'a>(&self, count: usize, size: usize) -> Option<&'a [u8]> {
        if self.length == 0 {
            return Some(&[]);
        }
        let skipped = self.offset as usize;
        // SAFETY: the caller's promise.
        let bytes = unsafe { self.buffer(1, (skipped + count) * size) }?;
        Some(&bytes[skipped * size..])
    }

    /// # Safety
    /// The array must hold lists or numbers, and outlive the result.
    unsafe fn validity<'a>(&self) -> Option<Validity<'a>> {
        if self.null_count == 0 {
            return None;
        }
        let skipped = self.offset as usize;
        // SAFETY: in those types the first buffer has a bit an item.
        let bits = unsafe { self.buffer(0, (skipped + self.length as usize).div_ceil(8)) }?;
        Some(Validity { bits, skipped })
    }

    /// # Safety
    /// The array must be of this type, and outlive the result.
    unsafe fn list<'a>(&self, list_type: ListType) -> Option<List<'a>> {
        let len = self.length as usize;
        let skipped = self.offset as usize;
        // SAFETY: a list of no fixed size has one offset more than items.
        unsafe {
            let offsets = match list_type {
                ListType::Small => Offsets::Small(self.items(len + 1, 4)?.as_chunks().0),
                ListType::Large => Offsets::Large(self.items(len + 1, 8)?.as_chunks().0),
                ListType::Fixed(size) => Offsets::Fixed { size, skipped },
            };
            let validity = self.validity();
            Some(List {
                len,
                offsets,
                validity,
            })
        }
    }
}

impl Drop for ArrowArray {
    fn drop(&mut self) {
        if let Some(release) = self.release {
            // SAFETY: this is its owner.
            unsafe { release(self) }
        }
    }
}

fn live_stream(capsule: &Bound<'_, PyCapsule>) -> PyResult<*mut ArrowArrayStream> {
    let stream: *mut ArrowArrayStream = capsule.pointer_checked(Some(STREAM))?.cast().as_ptr();
    // SAFETY: a capsule of this name owns a stream.
    unsafe { (*stream).release }.ok_or_else(used_up)?;
    Ok(stream)
}

/// # Safety
/// `status` must be from the last call to this live stream.
unsafe fn check(stream: *mut ArrowArrayStream, status: c_int) -> PyResult<()> {
    if status == 0 {
        return Ok(());
    }
    // SAFETY: after a failed call a stream gives a message or null.
    let message = unsafe {
        let message = ((*stream).get_last_error)(stream).as_ref();
        message.map_or(c"the Arrow stream failed", |start| CStr::from_ptr(start))
    };
    Err(PyOSError::new_err(message.to_string_lossy().into_owned()))
}

fn used_up() -> PyErr {
    PyValueError::new_err("this Arrow capsule has been used already")
}

/// The type of a list of lists of numbers.
#[derive(Clone, Copy)]
pub struct GridType {
    grids: ListType,
    rows: ListType,
    cells: Dtype,
}

#[derive(Clone, Copy)]
enum ListType {
    Small,
    Large,
    Fixed(usize),
}

impl GridType {
    pub fn of(grids: &ArrowSchema) -> Option<Self> {
        let rows = grids.only_child()?;
        Some(Self {
            grids: list_type(grids)?,
            rows: list_type(rows)?,
            cells: number_type(rows.only_child()?)?,
        })
    }
}

fn list_type(schema: &ArrowSchema) -> Option<ListType> {
    match schema.format() {
        "+l" => Some(ListType::Small),
        "+L" => Some(ListType::Large),
        other => other.strip_prefix("+w:")?.parse().ok().map(ListType::Fixed),
    }
}

fn number_type(schema: &ArrowSchema) -> Option<Dtype> {
    // A dictionary's format is that of its indices.
    if !schema.dictionary.is_null() {
        return None;
    }
    let notation = match schema.format() {
        "c" => "=i1",
        "s" => "=i2",
        "i" => "=i4",
        "l" => "=i8",
        "C" => "=u1",
        "S" => "=u2",
        "I" => "=u4",
        "L" => "=u8",
        "e" => "=f2",
        "f" => "=f4",
        "g" => "=f8",
        _ => return None,
    };
    notation.parse().ok()
}

/// One chunk of a column of grids, which is kept alive.
pub struct Column {
    /// It borrows from `_owner`, so it is lent out only for as long as that lives.
    lists: Lists<'static>,
    _owner: ArrowArray,
}

// SAFETY: exported data is immutable, and may be released on any thread.
unsafe impl Send for Column {}
// SAFETY: as for `Send`.
unsafe impl Sync for Column {}

impl Column {
    /// `grid_type` comes from the array's own schema.
    pub(super) fn new(array: ArrowArray, grid_type: GridType) -> PyResult<Self> {
        let lists = || {
            let rows = array.only_child()?;
            let cells = rows.only_child()?;
            let dtype = grid_type.cells;
            // SAFETY: the types are the arrays' own, and the array is stored with what borrows it.
            unsafe {
                Some(Lists {
                    grids: array.list(grid_type.grids)?,
                    rows: rows.list(grid_type.rows)?,
                    cells: Cells {
                        bytes: cells.items(cells.length as usize, dtype.size())?,
                        dtype,
                        validity: cells.validity(),
                    },
                })
            }
        };
        let misfit = || PyValueError::new_err("the Arrow array does not match its schema");
        Ok(Self {
            lists: lists().ok_or_else(misfit)?,
            _owner: array,
        })
    }

    pub fn lists(&self) -> &Lists<'_> {
        &self.lists
    }
}
