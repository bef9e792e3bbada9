//! Cells in the narrowest integer type that holds them. Narrow cells are what make the kernels fast.

use std::mem;
use std::ops::RangeInclusive;

pub(crate) use super::buffer::Buffer;
pub(crate) use super::slice::{CellSlice, typed};
pub(crate) use super::width::{Width, with_width};
use crate::text::scan::CellSink;

/// An integer type in which cells are stored.
pub(crate) trait Cell: bytemuck::Pod + Ord + Default + Into<i64> + Send + Sync {
    const WIDTH: Width;
    /// Keeps the low bits; the caller has checked that the value fits.
    fn narrowed(value: i64) -> Self;
    fn run(cells: &mut Cells) -> &mut Buffer<Self>;
    fn slice(cells: &[Self]) -> CellSlice<'_>;

    #[inline(always)]
    fn wide(self) -> i64 {
        self.into()
    }
}

macro_rules! cell {
    ($($type:ty: $width:ident in $run:ident),*) => {$(
        impl Cell for $type {
            const WIDTH: Width = Width::$width;

            #[inline(always)]
            fn narrowed(value: i64) -> Self {
                value as Self
            }

            #[inline(always)]
            fn run(cells: &mut Cells) -> &mut Buffer<Self> {
                &mut cells.$run
            }

            #[inline(always)]
            fn slice(cells: &[Self]) -> CellSlice<'_> {
                CellSlice::$width(cells)
            }
        }
    )*};
}
cell!(i16: I16 in narrow, i32: I32 in medium, i64: I64 in wide);

/// Where a finished grid lies in its [`Cells`].
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct CellSpan {
    width: Width,
    start: usize,
}

/// A reusable arena of grids. The last one is open: it grows, and widens when a cell needs it to.
#[derive(Clone, Default)]
pub(crate) struct Cells {
    narrow: Buffer<i16>,
    medium: Buffer<i32>,
    wide: Buffer<i64>,
    open: CellSpan,
}

impl Cells {
    pub fn clear(&mut self) {
        self.narrow.clear();
        self.medium.clear();
        self.wide.clear();
        self.open = CellSpan::default();
    }

    pub fn allocated(&self) -> usize {
        self.narrow.allocated() + self.medium.allocated() + self.wide.allocated()
    }

    /// Closes the open grid and opens an empty one.
    #[inline]
    pub fn finish(&mut self) -> CellSpan {
        let next = CellSpan {
            width: Width::I16,
            start: self.narrow.len,
        };
        mem::replace(&mut self.open, next)
    }

    /// Empties the open grid.
    #[inline]
    pub fn discard(&mut self) {
        if self.len() > 0 {
            self.truncate(0);
        }
        self.finish();
    }

    #[inline]
    fn run_of(&self, width: Width) -> CellSlice<'_> {
        match width {
            Width::I16 => CellSlice::I16(self.narrow.as_slice()),
            Width::I32 => CellSlice::I32(self.medium.as_slice()),
            Width::I64 => CellSlice::I64(self.wide.as_slice()),
        }
    }

    #[inline]
    pub fn get(&self, span: CellSpan, len: usize) -> CellSlice<'_> {
        self.run_of(span.width).slice(span.start..span.start + len)
    }

    /// The cells of the open grid.
    pub fn open(&self) -> CellSlice<'_> {
        self.get(self.open, self.len())
    }

    #[inline]
    pub fn len(&self) -> usize {
        let ends = [self.narrow.len, self.medium.len, self.wide.len];
        ends[self.open.width as usize] - self.open.start
    }

    pub fn truncate(&mut self, len: usize) {
        let end = self.open.start + len.min(self.len());
        with_width!(self.open.width, T => T::run(self).len = end);
    }

    #[inline(always)]
    pub fn push(&mut self, value: i64) {
        self.widen(Width::of(value));
        with_width!(self.open.width, T => {
            let run = T::run(self);
            run.spare(1)[0] = T::narrowed(value);
            run.advance(1);
        });
    }

    pub fn extend(&mut self, slice: CellSlice<'_>) {
        typed!(slice, cells => {
            self.extend_with(slice.width(), cells.iter().map(|cell| cell.wide()));
        });
    }

    /// Appends values that are known to fit `width`.
    #[inline(always)]
    pub fn extend_with(&mut self, width: Width, values: impl ExactSizeIterator<Item = i64>) {
        self.widen(width);
        with_width!(self.open.width, T => {
            let run = T::run(self);
            let count = values.len();
            for (slot, value) in run.spare(count).iter_mut().zip(values) {
                *slot = T::narrowed(value);
            }
            run.advance(count);
        });
    }

    /// Appends `count` cells that `fill` writes in place. It gets `slack` more to scribble on.
    #[inline(always)]
    pub fn fill<T: Cell, R>(
        &mut self,
        count: usize,
        slack: usize,
        fill: impl FnOnce(&mut [T]) -> R,
    ) -> R {
        self.widen(T::WIDTH);
        let result = fill(T::run(self).spare(count + slack));
        if self.open.width == T::WIDTH {
            T::run(self).advance(count);
        } else {
            self.adopt_spare::<T>(count);
        }
        result
    }

    /// Moves `count` cells from past the end of `T`'s run into the open grid, which is wider.
    #[inline(never)]
    fn adopt_spare<T: Cell>(&mut self, count: usize) {
        let from = mem::take(T::run(self));
        let spare = &from.data[from.len..][..count];
        self.extend_with(self.open.width, spare.iter().map(|cell| cell.wide()));
        *T::run(self) = from;
    }

    #[inline(always)]
    fn widen(&mut self, width: Width) {
        if width > self.open.width {
            self.move_open_grid(width);
        }
    }

    #[cold]
    fn move_open_grid(&mut self, width: Width) {
        let old = self.open.width;
        let count = self.len();
        self.truncate(0);
        self.open = CellSpan {
            width,
            start: self.run_of(width).len(),
        };
        with_width!(old, T => self.adopt_spare::<T>(count));
    }
}

/// The scanner appends to the open grid.
impl CellSink for Cells {
    #[inline(always)]
    fn len(&self) -> usize {
        self.len()
    }

    fn truncate(&mut self, len: usize) {
        self.truncate(len);
    }

    #[inline(always)]
    fn append_in_place(&mut self, count: usize, slack: usize, fill: impl FnOnce(&mut [i16])) {
        self.fill(count, slack, fill);
    }

    fn push(&mut self, value: i64) {
        self.push(value);
    }

    #[inline(never)]
    fn append(&mut self, values: &[i32], range: RangeInclusive<i32>) {
        let (low, high) = range.into_inner();
        let width = Width::of_range(low.into(), high.into());
        self.extend_with(width, values.iter().map(|value| value.wide()));
    }

    fn overwrite(&mut self, first: usize, values: &[(usize, i64)]) {
        // A value and its complement need the same width.
        let bits = values
            .iter()
            .fold(0, |bits, &(_, value)| bits | value.max(!value));
        self.widen(Width::of(bits));
        let start = self.open.start + first;
        with_width!(self.open.width, T => {
            let cells = &mut T::run(self).data[start..];
            for &(index, value) in values {
                cells[index] = T::narrowed(value);
            }
        });
    }
}
