//! The types of a binary array's items, and their exact conversion to cells.

use std::fmt::Display;
use std::str::FromStr;

use super::cells::{CellSlice, Cells, Width};
use crate::error::{Error, Result, excerpt};
use crate::text::number::NumberError;

/// The type and byte order of the items of a binary array.
///
/// It parses from NumPy's notation, as in `array.dtype.str`: a byte order (`<`, `>`, `=` or `|`),
/// then `i1` to `i8`, `u1` to `u8`, or `f2` to `f8`. A float is a cell only if it is whole.
///
/// ```
/// let dtype: dungeondp::Dtype = "<i2".parse()?;
/// assert_eq!(dtype.size(), 2);
/// # Ok::<(), dungeondp::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dtype {
    kind: Kind,
    pub(crate) size: usize,
    /// Whether the bytes are in the other order than this machine's.
    is_swapped: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Signed,
    Unsigned,
    Float,
}

impl Dtype {
    /// The bytes that one item takes.
    #[inline]
    pub fn size(self) -> usize {
        self.size
    }

    /// Whether an item can be no cell, as 0.5 and 2^63 are none.
    pub(crate) fn can_be_bad(self) -> bool {
        self.kind == Kind::Float || self.kind == Kind::Unsigned && self.size == 8
    }

    pub(super) const fn signed(size: usize) -> Self {
        Self {
            kind: Kind::Signed,
            size,
            is_swapped: false,
        }
    }

    pub(super) const fn unsigned(size: usize) -> Self {
        Self {
            kind: Kind::Unsigned,
            ..Self::signed(size)
        }
    }

    pub(crate) fn parse(notation: &str) -> Result<Self> {
        let (order, kind, digit) = match *notation.as_bytes() {
            [order @ (b'<' | b'>' | b'=' | b'|'), kind, digit] => (order, kind, digit),
            _ => return Err(unsupported(notation)),
        };
        let kind = match (kind, digit) {
            (b'i', b'1' | b'2' | b'4' | b'8') => Kind::Signed,
            (b'u', b'1' | b'2' | b'4' | b'8') => Kind::Unsigned,
            (b'f', b'2' | b'4' | b'8') if order != b'|' => Kind::Float,
            _ => return Err(unsupported(notation)),
        };
        let size = usize::from(digit - b'0');
        let other_order = if cfg!(target_endian = "little") {
            b'>'
        } else {
            b'<'
        };
        Ok(Self {
            kind,
            size,
            is_swapped: size > 1 && order == other_order,
        })
    }

    /// The narrowest cells that hold every item of this type.
    pub(super) fn width(self) -> Width {
        match (self.kind, self.size) {
            (_, 1) | (Kind::Signed, 2) => Width::I16,
            (Kind::Unsigned, 2) | (Kind::Float, 2) | (Kind::Signed, 4) => Width::I32,
            _ => Width::I64,
        }
    }

    /// The width of the items, if they are used as cells with no conversion.
    ///
    /// 64-bit items are always converted: most fit narrower cells, which the kernels take faster.
    #[inline]
    pub(super) fn direct_width(self) -> Option<Width> {
        match (self.kind, self.size, self.is_swapped) {
            (Kind::Signed, 2, false) => Some(Width::I16),
            (Kind::Signed, 4, false) => Some(Width::I32),
            _ => None,
        }
    }

    /// The items as cells, if they need no conversion and are aligned.
    #[inline]
    pub(super) fn as_cells(self, bytes: &[u8]) -> Option<CellSlice<'_>> {
        match self.direct_width()? {
            Width::I16 => bytemuck::try_cast_slice(bytes).ok().map(CellSlice::I16),
            Width::I32 => bytemuck::try_cast_slice(bytes).ok().map(CellSlice::I32),
            Width::I64 => None,
        }
    }

    /// Appends `count` items that lie `stride` bytes apart, from byte `first` on.
    /// A failure comes with the item's index.
    pub(crate) fn convert(
        self,
        bytes: &[u8],
        first: usize,
        stride: isize,
        count: usize,
        out: &mut Cells,
    ) -> Result<(), (usize, Error)> {
        let items = Items {
            bytes,
            first,
            stride,
            count,
            is_swapped: self.is_swapped,
        };
        match (self.kind, self.size) {
            (Kind::Signed, 1) => items.append(|raw| fitting(i8::from_ne_bytes(raw)), out),
            (Kind::Signed, 2) => items.append(|raw| fitting(i16::from_ne_bytes(raw)), out),
            (Kind::Signed, 4) => items.append(|raw| fitting(i32::from_ne_bytes(raw)), out),
            (Kind::Signed, 8) => items.append(|raw| fitting(i64::from_ne_bytes(raw)), out),
            (Kind::Signed, _) => items.append(|raw| fitting(i128::from_ne_bytes(raw)), out),
            (Kind::Unsigned, 1) => items.append(|raw| fitting(u8::from_ne_bytes(raw)), out),
            (Kind::Unsigned, 2) => items.append(|raw| fitting(u16::from_ne_bytes(raw)), out),
            (Kind::Unsigned, 4) => items.append(|raw| fitting(u32::from_ne_bytes(raw)), out),
            (Kind::Unsigned, 8) => items.append(|raw| fitting(u64::from_ne_bytes(raw)), out),
            (Kind::Unsigned, _) => items.append(|raw| fitting(u128::from_ne_bytes(raw)), out),
            (Kind::Float, 2) => items.append(|raw| whole(half(u16::from_ne_bytes(raw))), out),
            (Kind::Float, 4) => items.append(|raw| whole(f32::from_ne_bytes(raw).into()), out),
            (Kind::Float, _) => items.append(|raw| whole(f64::from_ne_bytes(raw)), out),
        }
    }
}

impl FromStr for Dtype {
    type Err = Error;

    fn from_str(notation: &str) -> Result<Self> {
        Self::parse(notation)
    }
}

fn unsupported(notation: &str) -> Error {
    if notation.contains('O') {
        return Error::usage(
            "the array holds Python objects, as a ragged list does; save each grid as integers, \
             or use JSON Lines",
        );
    }
    Error::usage(format_args!(
        "the array's type is {}; it must hold integers or whole floats",
        excerpt(notation)
    ))
}

/// Evenly spaced items, which all lie inside `bytes`.
#[derive(Clone, Copy)]
struct Items<'a> {
    bytes: &'a [u8],
    first: usize,
    stride: isize,
    count: usize,
    is_swapped: bool,
}

impl Items<'_> {
    #[inline(always)]
    fn append<const SIZE: usize>(
        self,
        to_cell: impl Fn([u8; SIZE]) -> Result<i64>,
        out: &mut Cells,
    ) -> Result<(), (usize, Error)> {
        let to_cell = |mut raw: [u8; SIZE]| {
            if self.is_swapped {
                raw.reverse();
            }
            to_cell(raw)
        };
        if self.stride == SIZE as isize {
            let (items, _) = self.bytes[self.first..][..self.count * SIZE].as_chunks();
            return append_narrowed(items.iter().copied(), to_cell, out);
        }
        let item = |index: usize| {
            let start = self.first.wrapping_add_signed(index as isize * self.stride);
            *self.bytes[start..].first_chunk().unwrap_or(&[0; SIZE])
        };
        append_narrowed((0..self.count).map(item), to_cell, out)
    }
}

/// Appends the items in the narrowest width that holds them.
#[inline(always)]
fn append_narrowed<T>(
    items: impl ExactSizeIterator<Item = T> + Clone,
    to_cell: impl Fn(T) -> Result<i64>,
    out: &mut Cells,
) -> Result<(), (usize, Error)> {
    // All the bits in which any value differs from its sign.
    let mut bits = 0;
    for (index, item) in items.clone().enumerate() {
        let value = to_cell(item).map_err(|error| (index, error))?;
        bits |= value ^ (value >> 63);
    }
    let cells = items.map(|item| to_cell(item).unwrap_or(0));
    out.extend_with(Width::of(bits), cells);
    Ok(())
}

#[inline(always)]
fn fitting(value: impl TryInto<i64> + Display + Copy) -> Result<i64> {
    let out_of_range = |_| NumberError::OutOfRange.explain(value.to_string().as_bytes());
    value.try_into().map_err(out_of_range)
}

/// A float as a cell, if it is exactly one.
#[inline(always)]
pub(crate) fn whole(value: f64) -> Result<i64> {
    // 2^63 is the one float that the conversion clips and that still compares equal.
    if value as i64 as f64 == value && value != -(i64::MIN as f64) {
        return Ok(value as i64);
    }
    let error = if value.is_nan() {
        NumberError::NotANumber
    } else if value.abs() < 1e18 {
        NumberError::Fraction
    } else {
        NumberError::OutOfRange
    };
    Err(error.explain(format!("{value:?}").as_bytes()))
}

/// The value of an IEEE 754 half-precision float.
fn half(bits: u16) -> f64 {
    let exponent = i32::from(bits >> 10 & 31);
    let fraction = f64::from(bits & 1023);
    let magnitude = match exponent {
        0 => fraction * 2f64.powi(-24),
        31 if fraction == 0.0 => f64::INFINITY,
        31 => f64::NAN,
        _ => (fraction + 1024.0) * 2f64.powi(exponent - 25),
    };
    let is_negative = bits >> 15 == 1;
    if is_negative { -magnitude } else { magnitude }
}
