//! Cells in the narrowest integer type that holds them. Narrow cells are what make the kernels fast.

use std::ops::{Range, RangeInclusive};

use crate::text::scan::CellSink;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Width {
    #[default]
    I16,
    I32,
    I64,
}

impl Width {
    #[inline]
    pub fn of(value: i64) -> Self {
        if i16::try_from(value).is_ok() {
            Self::I16
        } else if i32::try_from(value).is_ok() {
            Self::I32
        } else {
            Self::I64
        }
    }

    pub fn of_range(low: i64, high: i64) -> Self {
        Self::of(low).max(Self::of(high))
    }

    pub fn bytes(self) -> usize {
        2 << self as usize
    }
}

/// An integer type in which cells are stored.
pub(crate) trait Cell: bytemuck::Pod + Ord + Into<i64> + Send + Sync {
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

/// Evaluates `$body` with `$type` naming the integer type of a [`Width`].
macro_rules! with_width {
    ($width:expr, $type:ident => $body:expr) => {
        match $width {
            $crate::grid::cells::Width::I16 => {
                type $type = i16;
                $body
            }
            $crate::grid::cells::Width::I32 => {
                type $type = i32;
                $body
            }
            $crate::grid::cells::Width::I64 => {
                type $type = i64;
                $body
            }
        }
    };
}
pub(crate) use with_width;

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

/// A vector that stays initialised past its length, so that it can be filled in place without zeroing.
#[derive(Clone, Default)]
pub(crate) struct Buffer<T> {
    data: Vec<T>,
    len: usize,
}

impl<T: bytemuck::Pod> Buffer<T> {
    /// Room for `count` more items, which `advance` then adopts.
    #[inline(always)]
    pub fn spare(&mut self, count: usize) -> &mut [T] {
        if self.data.len() < self.len + count {
            self.grow(count);
        }
        &mut self.data[self.len..][..count]
    }

    #[cold]
    fn grow(&mut self, count: usize) {
        self.data
            .resize(self.len + count + self.len.min(1024), T::zeroed());
    }

    #[inline(always)]
    pub fn advance(&mut self, count: usize) {
        self.len += count;
    }

    pub fn extend(&mut self, items: &[T]) {
        self.spare(items.len()).copy_from_slice(items);
        self.advance(items.len());
    }

    pub fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }

    pub fn clear(&mut self) {
        self.len = 0;
    }

    #[inline(always)]
    pub fn as_slice(&self) -> &[T] {
        &self.data[..self.len]
    }

    pub fn allocated(&self) -> usize {
        size_of_val(self.data.as_slice())
    }
}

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
        (self.narrow.len, self.medium.len, self.wide.len) = (0, 0, 0);
        self.open = CellSpan::default();
    }

    pub fn allocated(&self) -> usize {
        self.narrow.allocated() + self.medium.allocated() + self.wide.allocated()
    }

    /// Closes the open grid and opens an empty one.
    #[inline]
    pub fn finish(&mut self) -> CellSpan {
        std::mem::replace(
            &mut self.open,
            CellSpan {
                width: Width::I16,
                start: self.narrow.len,
            },
        )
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
        [self.narrow.len, self.medium.len, self.wide.len][self.open.width as usize]
            - self.open.start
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
        typed!(slice, cells => self.extend_with(slice.width(), cells.iter().map(|cell| cell.wide())));
    }

    /// Appends values that are known to fit `width`.
    #[inline(always)]
    pub fn extend_with(&mut self, width: Width, values: impl ExactSizeIterator<Item = i64>) {
        self.widen(width);
        with_width!(self.open.width, T => {
            let (run, count) = (T::run(self), values.len());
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
        let from = std::mem::replace(
            T::run(self),
            Buffer {
                data: Vec::new(),
                len: 0,
            },
        );
        self.extend_with(
            self.open.width,
            from.data[from.len..][..count]
                .iter()
                .map(|cell| cell.wide()),
        );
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
        let (old, count) = (self.open.width, self.len());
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
