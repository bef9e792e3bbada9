//! The recurrence that is swept over a grid, and the integers it is computed in.
//!
//! A room's *value* is its need less one, so that the floor is zero.

use std::fmt::Debug;
use std::ops::{Add, Neg, Range, Sub};

use fearless_simd::prelude::*;

use crate::error::Error;
use crate::grid::View;
use crate::grid::cells::{Cell, CellSlice, typed};

/// An integer in which needs and healths are computed.
pub(crate) trait Int:
    Copy
    + Ord
    + Default
    + Debug
    + Send
    + Sync
    + Add<Output = Self>
    + Sub<Output = Self>
    + Neg<Output = Self>
    + 'static
{
    const ZERO: Self;
    const ONE: Self;
    const MAX: Self;
    /// Stands for infinity. Every real value and cell stays below it, so no sum of two can
    /// overflow.
    const HUGE: Self;

    /// Keeps the low bits; the caller has proved that the value fits.
    fn of(value: impl Into<i128>) -> Self;
    fn exact(self) -> i128;
}

macro_rules! int {
    ($($type:ty),*) => {$(
        impl Int for $type {
            const ZERO: Self = 0;
            const ONE: Self = 1;
            const MAX: Self = <$type>::MAX;
            const HUGE: Self = 1 << (Self::BITS - 2);

            #[inline(always)]
            fn of(value: impl Into<i128>) -> Self {
                value.into() as Self
            }

            #[inline(always)]
            fn exact(self) -> i128 {
                self.into()
            }
        }
    )*};
}
int!(i16, i32, i64, i128);

/// Why a sweep ended early.
#[derive(Debug)]
pub(crate) enum Halt {
    /// A value might not fit the integer; start again with a wider one.
    TooWide,
    Failed(Error),
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

/// A bound on how far any value inside a tile can lie from the values on its borders: a path
/// through the tile has fewer than `rows + cols` rooms, and each moves the value by at most the
/// largest cell.
#[inline(always)]
pub(crate) fn reach(tile: &View<'_>) -> i128 {
    let mut largest = 0;
    if let CellSlice::I16(_) = tile.cells {
        // Any such cells fit 32-bit lanes, so they need not be looked at.
        largest = 1 << 15;
    } else {
        for run in tile.runs() {
            // `!cell` is the size of a negative cell less one, and cannot overflow.
            let most = typed!(run, cells => {
                cells.iter().fold(0, |most, &cell| most.max(cell).max(!cell)).wide()
            });
            largest = largest.max(i128::from(most) + 1);
        }
    }
    (tile.shape.rows + tile.shape.cols) as i128 * largest
}

/// The value outside the grid.
#[inline(always)]
pub(super) fn wall<N: Int>() -> N {
    N::HUGE
}

/// A room's value, from those of its two neighbours that were swept before it.
#[inline(always)]
pub(super) fn step<N: Int>(one: N, other: N, cell: N) -> N {
    (one.min(other) - cell).max(N::ZERO)
}

/// [`step`] in each lane, for values that count from `zero`.
#[inline(always)]
pub(super) fn step_lanes<S: Simd, V: SimdInt<S>>(one: V, other: V, cell: V, zero: V) -> V {
    (one.min(other) - cell).max(zero)
}

/// Where the `index`th item that is swept lies, among `total`. A sweep starts with the last.
#[inline(always)]
pub(super) fn nth(index: usize, total: usize) -> usize {
    total - 1 - index
}

/// Where the `index`th part that is swept lies, when `total` items are cut into parts of `size`.
#[inline(always)]
pub(super) fn part(index: usize, size: usize, total: usize) -> Range<usize> {
    swept(index * size..total.min((index + 1) * size), total)
}

/// Where a range lies that is counted from the end.
#[inline(always)]
pub(super) fn swept(range: Range<usize>, total: usize) -> Range<usize> {
    total - range.end..total - range.start
}
