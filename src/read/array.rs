//! Binary arrays as NumPy lays them out: any integer or float type, byte order and strides.

use std::fs::File;
use std::sync::{Arc, OnceLock};

use crate::error::{At, Error, Result, excerpt};
use crate::grid::cells::{CellSlice, Cells, Width};
use crate::grid::source::{Flipped, Source, load_runs, stretches};
use crate::grid::{Rect, Shape, View};
use crate::sys::disk;
use crate::text::number::Unfit;

/// Bytes that are converted at once, so that they stay in the cache.
const BLOCK: usize = 64 << 10;

/// The type of an array's items.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Dtype {
    kind: u8,
    pub size: usize,
    is_swapped: bool,
}

impl Dtype {
    /// Reads NumPy's notation, such as `<i2`.
    pub fn parse(notation: &str) -> Result<Self> {
        let (order, kind, size) = match *notation.as_bytes() {
            [
                order @ (b'<' | b'>' | b'|' | b'='),
                kind @ (b'i' | b'u'),
                size @ (b'1' | b'2' | b'4' | b'8'),
            ]
            | [
                order @ (b'<' | b'>' | b'='),
                kind @ b'f',
                size @ (b'2' | b'4' | b'8'),
            ] => (order, kind, usize::from(size - b'0')),
            _ if notation.contains('O') => {
                return Err(Error::usage(
                    "the array holds Python objects, as a ragged list does; save each grid as integers, \
                     or use JSON Lines",
                ));
            }
            _ => {
                return Err(Error::usage(format_args!(
                    "the array's type is {}; it must hold integers or whole floats",
                    excerpt(notation)
                )));
            }
        };
        Ok(Self {
            kind,
            size,
            is_swapped: size > 1
                && order
                    == if cfg!(target_endian = "little") {
                        b'>'
                    } else {
                        b'<'
                    },
        })
    }

    fn width(self) -> Width {
        match (self.kind, self.size) {
            (_, 1) | (b'i', 2) => Width::I16,
            (_, 2) | (b'i', 4) => Width::I32,
            _ => Width::I64,
        }
    }

    /// The items as cells, if they are cells as they stand.
    fn as_cells(self, bytes: &[u8]) -> Option<CellSlice<'_>> {
        match (self.kind, self.size, self.is_swapped) {
            (b'i', 2, false) => bytemuck::try_cast_slice(bytes).ok().map(CellSlice::I16),
            (b'i', 4, false) => bytemuck::try_cast_slice(bytes).ok().map(CellSlice::I32),
            _ => None,
        }
    }

    /// Appends `count` items that lie `stride` bytes apart, from `first` on. A failure comes with its index.
    pub fn convert(
        self,
        bytes: &[u8],
        first: usize,
        stride: isize,
        count: usize,
        out: &mut Cells,
    ) -> Result<(), (usize, Error)> {
        macro_rules! each {
            ($type:ty, $exact:expr) => {{
                let read = |mut raw: [u8; size_of::<$type>()]| {
                    if self.is_swapped {
                        raw.reverse();
                    }
                    <$type>::from_ne_bytes(raw)
                };
                if stride == self.size as isize {
                    narrow(
                        bytes[first..][..count * self.size]
                            .as_chunks()
                            .0
                            .iter()
                            .map(|&raw| read(raw)),
                        $exact,
                        out,
                    )
                } else {
                    let item = |index: usize| {
                        bytes[first.wrapping_add_signed(index as isize * stride)..]
                            .first_chunk()
                            .map_or(<$type>::default(), |&raw| read(raw))
                    };
                    narrow((0..count).map(item), $exact, out)
                }
            }};
        }
        let integer = |value: i64| Ok(value);
        match (self.kind, self.size) {
            (b'i', 1) => each!(i8, |item| integer(item.into())),
            (b'i', 2) => each!(i16, |item| integer(item.into())),
            (b'i', 4) => each!(i32, |item| integer(item.into())),
            (b'i', _) => each!(i64, integer),
            (b'u', 1) => each!(u8, |item| integer(item.into())),
            (b'u', 2) => each!(u16, |item| integer(item.into())),
            (b'u', 4) => each!(u32, |item| integer(item.into())),
            (b'u', _) => each!(u64, |item| i64::try_from(item)
                .map_err(|_| Unfit::OutOfRange.explain(item.to_string().as_bytes()))),
            (_, 2) => each!(u16, |item| whole(half_to_f64(item))),
            (_, 4) => each!(f32, |item| whole(item.into())),
            _ => each!(f64, whole),
        }
    }
}

/// Appends the items in the narrowest width that holds them.
#[inline(always)]
fn narrow<T>(
    items: impl ExactSizeIterator<Item = T> + Clone,
    exact: impl Fn(T) -> Result<i64>,
    out: &mut Cells,
) -> Result<(), (usize, Error)> {
    // All the bits in which any value differs from its sign.
    let mut bits = 0;
    for (index, item) in items.clone().enumerate() {
        let value = exact(item).map_err(|error| (index, error))?;
        bits |= value ^ (value >> 63);
    }
    out.extend_with(Width::of(bits), items.map(|item| exact(item).unwrap_or(0)));
    Ok(())
}

#[inline(always)]
pub(crate) fn whole(value: f64) -> Result<i64> {
    // 2^63 is the one float that the conversion clips and that still compares equal.
    if value as i64 as f64 == value && value != -(i64::MIN as f64) {
        return Ok(value as i64);
    }
    let unfit = if value.is_nan() {
        Unfit::NotANumber
    } else if value.abs() < 1e18 {
        Unfit::Fraction
    } else {
        Unfit::OutOfRange
    };
    Err(unfit.explain(format!("{value:?}").as_bytes()))
}

fn half_to_f64(bits: u16) -> f64 {
    let (exponent, fraction) = (i32::from(bits >> 10 & 31), f64::from(bits & 1023));
    let size = match exponent {
        0 => fraction * 2f64.powi(-24),
        31 => {
            if fraction == 0.0 {
                f64::INFINITY
            } else {
                f64::NAN
            }
        }
        _ => (fraction + 1024.0) * 2f64.powi(exponent - 25),
    };
    if bits >> 15 == 1 { -size } else { size }
}

#[derive(Clone)]
pub(crate) enum Bytes<'a> {
    Memory(&'a [u8]),
    /// A file and its name.
    File(Arc<File>, Arc<str>),
}

/// One grid of an array. Every item must lie inside `bytes`.
#[derive(Clone)]
pub(crate) struct Array<'a> {
    bytes: Bytes<'a>,
    dtype: Dtype,
    /// The offset of the first room.
    offset: u64,
    shape: Shape,
    /// Bytes from row to row, and from column to column.
    strides: [i64; 2],
    /// Whether this is the transpose of the dungeon.
    is_flipped: bool,
    first_bad_cell: OnceLock<Error>,
}

impl<'a> Array<'a> {
    pub fn new(
        bytes: Bytes<'a>,
        dtype: Dtype,
        offset: u64,
        shape: Shape,
        strides: [i64; 2],
    ) -> Self {
        Self {
            bytes,
            dtype,
            offset,
            shape,
            strides,
            is_flipped: false,
            first_bad_cell: OnceLock::new(),
        }
    }

    /// The array as a source that reads along whichever way the items lie closer.
    pub fn into_source(self) -> Box<dyn Source + 'a> {
        let [down, across] = self.strides;
        if self.shape.cols > 1 && (across.abs() <= down.abs() || self.shape.rows == 1)
            || self.shape.cols == 1 && down == self.dtype.size as i64
        {
            return Box::new(self);
        }
        Box::new(Flipped(Self {
            shape: self.shape.flipped(),
            strides: [across, down],
            is_flipped: true,
            ..self
        }))
    }

    /// Appends the items from the one at `offset` on, `stride` bytes apart.
    fn read(
        &self,
        mut offset: u64,
        stride: i64,
        count: usize,
        scratch: &mut Vec<u8>,
        out: &mut Cells,
    ) -> Result<Result<(), (usize, Error)>> {
        let size = self.dtype.size;
        if let (Bytes::File(file, name), Some(cells)) = (
            &self.bytes,
            self.dtype.as_cells(bytemuck::cast_slice(&[0i32])),
        ) && stride == size as i64
        {
            let read = |cells: &mut [u8]| disk::read_at(file, offset, cells).at(name).map(Ok);
            return match cells.width() {
                Width::I16 => out.fill(count, 0, |cells: &mut [i16]| {
                    read(bytemuck::cast_slice_mut(cells))
                }),
                _ => out.fill(count, 0, |cells: &mut [i32]| {
                    read(bytemuck::cast_slice_mut(cells))
                }),
            };
        }
        let step = (BLOCK / (stride.unsigned_abs() as usize).max(size)).max(1);
        for done in (0..count).step_by(step) {
            let items = step.min(count - done);
            let converted = match &self.bytes {
                Bytes::Memory(bytes) => {
                    self.dtype
                        .convert(bytes, offset as usize, stride as isize, items, out)
                }
                Bytes::File(file, name) => {
                    scratch.resize((items - 1) * stride as usize + size, 0);
                    disk::read_at(file, offset, scratch).at(name)?;
                    self.dtype.convert(scratch, 0, stride as isize, items, out)
                }
            };
            if let Err((index, error)) = converted {
                return Ok(Err((done + index, error)));
            }
            offset = offset.wrapping_add_signed(items as i64 * stride);
        }
        Ok(Ok(()))
    }

    fn load_anywhere(&self, rect: &Rect, out: &mut Cells) -> Result<()> {
        let ([down, across], cols) = (self.strides, self.shape.cols as u64);
        let mut scratch = Vec::new();
        let mut read = |first: u64, count: usize, stride: i64, out: &mut Cells| {
            let offset = self
                .offset
                .wrapping_add_signed((first / cols) as i64 * down + (first % cols) as i64 * across);
            self.read(offset, stride, count, &mut scratch, out)?
                .map_err(|(index, error)| {
                    bad_cell(error, first + index as u64, cols, self.is_flipped)
                })
        };
        if cols == 1 || Some(down) == across.checked_mul(cols as i64) {
            let stride = if cols == 1 { down } else { across };
            return load_runs(self.shape.cols, rect, out, |cells, out| {
                read(cells.start, (cells.end - cells.start) as usize, stride, out)
            });
        }
        rect.rows.clone().try_for_each(|row| {
            read(
                row as u64 * cols + rect.cols.start as u64,
                rect.cols.len(),
                across,
                out,
            )
        })
    }
}

/// Names the room of the item at `position`, in storage that is `cols` wide.
pub(crate) fn bad_cell(error: Error, position: u64, cols: u64, is_flipped: bool) -> Error {
    let (row, col) = if is_flipped {
        (position % cols, position / cols)
    } else {
        (position / cols, position % cols)
    };
    error.at(format_args!("row {}, column {}", row + 1, col + 1))
}

impl Source for Array<'_> {
    fn shape(&self) -> Shape {
        self.shape
    }

    fn width(&self) -> Width {
        self.dtype.width()
    }

    fn load(&self, rect: &Rect, out: &mut Cells) -> Result<()> {
        // Which bad cell a wavefront meets first depends on its threads, so the first of all is named.
        let first_bad_cell = |error: Error| {
            let mut cells = Cells::default();
            let mut check = |part: Rect| {
                cells.clear();
                self.load_anywhere(&part, &mut cells).err()
            };
            self.first_bad_cell
                .get_or_init(|| {
                    stretches(self.shape, BLOCK)
                        .find_map(&mut check)
                        .unwrap_or(error)
                })
                .clone()
        };
        if rect.shape().is_empty() {
            return Ok(());
        }
        self.load_anywhere(rect, out).map_err(|error| {
            if error.costs_one_record() {
                first_bad_cell(error)
            } else {
                error
            }
        })
    }

    fn resident(&self) -> Option<View<'_>> {
        let (Bytes::Memory(bytes), [down, across], size) =
            (&self.bytes, self.strides, self.dtype.size)
        else {
            return None;
        };
        let stride = usize::try_from(down)
            .ok()
            .filter(|down| down % size == 0 && across == size as i64 && !self.shape.is_empty())?
            / size;
        let bytes = bytes
            .get(self.offset as usize..)?
            .get(..((self.shape.rows - 1) * stride + self.shape.cols) * size)?;
        Some(View {
            cells: self.dtype.as_cells(bytes)?,
            shape: self.shape,
            stride,
        })
    }

    fn least_run(&self) -> usize {
        if matches!(self.bytes, Bytes::File(..)) {
            2 << 10
        } else {
            0
        }
    }
}
