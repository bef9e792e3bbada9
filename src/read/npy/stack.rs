//! An array as a stack of grids, and where each of them lies in its bytes.

use super::header::Header;
use crate::error::{Error, Result, excerpt};
use crate::grid::array::{Array, Bytes};
use crate::grid::source::Source;
use crate::grid::{Dtype, Shape};
use crate::text::units::grouped;

/// No bytes stand behind empty rows or grids, so nothing else would bound the work on them.
const MOST_EMPTY: u64 = 1 << 20;

#[derive(Clone, Copy, Debug)]
pub(super) struct Stack {
    pub dtype: Dtype,
    /// In Fortran order the grids are interleaved, and each lies column after column.
    pub is_fortran: bool,
    pub count: u64,
    pub shape: Shape,
}

impl Stack {
    pub fn of(header: &Header) -> Result<Self> {
        let written = || excerpt(format!("{:?}", header.sizes));
        let (count, rows, cols) = match header.sizes[..] {
            [rows, cols] => (1, rows, cols),
            [count, rows, cols] => (count, rows, cols),
            [0] => (1, 0, 0),
            _ => {
                return Err(Error::usage(format_args!(
                    "the array's shape is {}; a grid has 2 dimensions and a stack 3, so reshape it",
                    written()
                )));
            }
        };
        let shape = Shape::checked(rows, cols).map_err(Error::io)?;
        if shape.is_empty() && count.max(rows) > MOST_EMPTY {
            return Err(Error::io(format_args!(
                "the array's shape, {}, passes the limit of {MOST_EMPTY} empty rows or grids",
                written()
            )));
        }
        Ok(Self {
            dtype: header.dtype,
            is_fortran: header.is_fortran,
            count,
            shape,
        })
    }

    pub fn grid_bytes(&self) -> u128 {
        u128::from(self.shape.cells()) * self.dtype.size as u128
    }

    pub fn bytes(&self) -> u128 {
        self.grid_bytes().saturating_mul(self.count.into())
    }

    pub fn is_interleaved(&self) -> bool {
        self.is_fortran && self.count > 1
    }

    /// Grid `index`, if the stack lies in `bytes` from `offset` on.
    pub fn grid<'a>(&self, bytes: Bytes<'a>, offset: u64, index: u64) -> Box<dyn Source + 'a> {
        let size = self.dtype.size as i64;
        let (first, strides) = if self.is_fortran {
            let down = self.count as i64 * size;
            (index * size as u64, [down, down * self.shape.rows as i64])
        } else {
            (
                index * self.grid_bytes() as u64,
                [self.shape.cols as i64 * size, size],
            )
        };
        Array::new(bytes, self.dtype, offset + first, self.shape, strides).into_source()
    }

    pub fn cut_short(&self, found: u64) -> Error {
        Error::io(format_args!(
            "the .npy file is cut short: its header declares {} bytes of cells, but it ends after {}",
            self.bytes(),
            grouped(found)
        ))
    }
}
