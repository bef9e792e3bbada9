//! A run of borrowed cells.

use std::ops::Range;

use super::cells::{Cell, Width};

/// Borrowed cells of any width.
#[derive(Clone, Copy, Debug)]
pub(crate) enum CellSlice<'a> {
    I16(&'a [i16]),
    I32(&'a [i32]),
    I64(&'a [i64]),
}

/// Evaluates `$body` with `$cells` bound to the typed slice inside a [`CellSlice`].
macro_rules! typed {
    ($slice:expr, $cells:ident => $body:expr) => {
        match $slice {
            $crate::grid::cells::CellSlice::I16($cells) => $body,
            $crate::grid::cells::CellSlice::I32($cells) => $body,
            $crate::grid::cells::CellSlice::I64($cells) => $body,
        }
    };
}
pub(crate) use typed;

impl<'a> CellSlice<'a> {
    pub fn len(self) -> usize {
        typed!(self, cells => cells.len())
    }

    pub fn width(self) -> Width {
        match self {
            Self::I16(_) => Width::I16,
            Self::I32(_) => Width::I32,
            Self::I64(_) => Width::I64,
        }
    }

    #[inline]
    pub fn get(self, index: usize) -> i64 {
        typed!(self, cells => cells[index].wide())
    }

    #[inline]
    pub fn slice(self, range: Range<usize>) -> Self {
        match self {
            Self::I16(cells) => Self::I16(&cells[range]),
            Self::I32(cells) => Self::I32(&cells[range]),
            Self::I64(cells) => Self::I64(&cells[range]),
        }
    }

    pub fn bytes(self) -> &'a [u8] {
        typed!(self, cells => bytemuck::cast_slice(cells))
    }

    pub fn widen_into(self, out: &mut Vec<i64>) {
        typed!(self, cells => out.extend(cells.iter().map(|cell| cell.wide())));
    }
}
