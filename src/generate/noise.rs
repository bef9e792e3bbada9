//! Uniform cells, each a hash of its place.

use std::ops::Range;

use super::lanes::{self, BLOCK};
use super::random::Key;
use crate::grid::cells::{Cell, Width};
use crate::grid::hashed::{Formula, RowHash, cell_bits};
use crate::grid::{Rect, Shape};
use crate::sys::simd::{Kernel, dispatch};

/// A wider range takes more than 32 random bits a cell, so that its bias stays under one part in
/// 65,536.
const NARROW_COUNT: u64 = 1 << 16;

/// Uniform values from `low` to `low + span`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Noise {
    rows: Key,
    cols: Key,
    low: i64,
    span: u64,
}

impl Noise {
    #[inline(always)]
    pub fn new(key: Key, low: i64, high: i64) -> Self {
        Self {
            rows: key.child(0),
            cols: key.child(1),
            low,
            span: high.abs_diff(low),
        }
    }

    pub fn high(&self) -> i64 {
        self.low.wrapping_add_unsigned(self.span)
    }

    pub fn is_narrow(&self) -> bool {
        self.span < NARROW_COUNT
    }

    /// The range must be narrow, and fit 32 bits.
    #[inline(always)]
    pub fn formula(&self, rect: &Rect) -> Formula {
        let shape = rect.shape();
        let mut columns = vec![0; shape.cols];
        self.hash_columns(rect.cols.start, &mut columns);
        let row_hash = |row| self.rows.child(row as u64).row();
        Formula {
            rows: rect.rows.clone().map(row_hash).collect(),
            columns,
            lows: vec![self.low as i32; shape.rows + shape.cols - 1],
            count: self.span as u32 + 1,
        }
    }

    /// Fills `out`, which has [`BLOCK`] spare cells at its end, row after row.
    #[inline(always)]
    pub fn fill<T: Cell>(self, kernel: Kernel, rect: &Rect, out: &mut [T]) {
        let cols = rect.cols.len();
        // A small dungeon is made so fast that an allocation would show.
        let mut on_stack = [[0; BLOCK]];
        let mut on_heap = Vec::new();
        let columns = if cols <= BLOCK {
            &mut on_stack[..]
        } else {
            on_heap.resize(cols.div_ceil(BLOCK), [0; BLOCK]);
            &mut on_heap[..]
        };
        self.hash_columns(rect.cols.start, columns.as_flattened_mut());

        let fits_halves = T::WIDTH == Width::I16 && self.span < u16::MAX.into();
        if fits_halves && !kernel.is_scalar() {
            let out = bytemuck::cast_slice_mut(out);
            return self.fill_in_halves(kernel, rect.rows.clone(), cols, columns, out);
        }
        for (index, row) in rect.rows.clone().enumerate() {
            let key = self.rows.child(row as u64);
            self.fill_row(key, columns.as_flattened(), &mut out[index * cols..]);
        }
    }

    /// Fills `out` with a whole dungeon of each noise, one a lane. They must have one range, which is
    /// narrow and fits 32 bits.
    #[inline(always)]
    pub fn fill_lanes<const N: usize>(noises: &[Self; N], shape: Shape, out: &mut [[i32; N]]) {
        let low = noises[0].low as i32;
        let count = noises[0].span as u32 + 1;
        let mut columns = vec![[0; N]; shape.cols];
        for (col, hashes) in (0..).zip(&mut columns) {
            for (hash, noise) in hashes.iter_mut().zip(noises) {
                *hash = noise.cols.column(col);
            }
        }
        for (row, cells) in (0..).zip(out.chunks_exact_mut(shape.cols)) {
            let mut masks = [0; N];
            let mut factors = [0; N];
            for (lane, noise) in noises.iter().enumerate() {
                let hash = noise.rows.child(row).row();
                masks[lane] = hash.mask;
                factors[lane] = hash.factor;
            }
            for (cell, column) in cells.iter_mut().zip(&columns) {
                let mut values = [0; N];
                for (lane, value) in values.iter_mut().enumerate() {
                    let row = RowHash {
                        mask: masks[lane],
                        factor: factors[lane],
                    };
                    let scaled = u64::from(cell_bits(row, column[lane])) * u64::from(count);
                    *value = low + (scaled >> 32) as i32;
                }
                *cell = values;
            }
        }
    }

    #[inline(always)]
    fn hash_columns(&self, first: usize, out: &mut [u32]) {
        for (index, column) in out.iter_mut().enumerate() {
            *column = self.cols.column((first as u32).wrapping_add(index as u32));
        }
    }

    #[inline(always)]
    fn fill_in_halves(
        self,
        kernel: Kernel,
        rows: Range<usize>,
        cols: usize,
        columns: &mut [[u32; BLOCK]],
        out: &mut [i16],
    ) {
        let low = self.low as i16;
        let count = self.span as u16 + 1;
        dispatch!(kernel, simd => {
            for block in &mut *columns {
                lanes::split(simd, block);
            }
            for (index, row) in rows.enumerate() {
                let row = self.rows.child(row as u64).row();
                let out = out[index * cols..].as_chunks_mut().0;
                lanes::draw(simd, row, columns, low, count, out);
            }
        }, else ());
    }

    /// The choice is made outside the loops, so that the compiler can give them vectors.
    #[inline(always)]
    fn fill_row<T: Cell>(self, key: Key, columns: &[u32], out: &mut [T]) {
        let count = u64::from((self.span as u32).wrapping_add(1));
        let scaled = |key: Key, column: u32| u64::from(cell_bits(key.row(), column)) * count;
        let cell = |draw: u64| T::narrowed(self.low.wrapping_add_unsigned(draw));
        let rooms = out.iter_mut().zip(columns);
        if self.is_narrow() {
            for (out, &column) in rooms {
                *out = cell(scaled(key, column) >> 32);
            }
        } else if self.span < u32::MAX.into() {
            let second = key.child(0);
            for (out, &column) in rooms {
                *out = cell((scaled(key, column) + (scaled(second, column) >> 32)) >> 32);
            }
        } else {
            for (out, &column) in rooms {
                *out = cell(key.child(column.into()).up_to(self.span));
            }
        }
    }
}
