//! A dungeon that is never stored: each cell is a hash of its place, so any tile can be made alone.

use std::ops::Range;

use super::lanes::{self, BLOCK};
use super::random::Key;
use crate::error::Result;
use crate::grid::cells::{Cell, Cells, Width, with_width};
use crate::grid::source::Source;
use crate::grid::{Rect, Shape};
use crate::sys::simd::{Kernel, dispatch};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Terrain {
    shape: Shape,
    width: Width,
    kernel: Kernel,
    cells: Noise,
    planted: Option<Planted>,
}

/// Every route crosses each anti-diagonal once. The planted route holds the highest cell of each, so no route
/// is ever ahead of it, and its cost is the answer.
#[derive(Clone, Copy, Debug)]
struct Planted {
    /// The highest cell of each diagonal, less the highest that `cells` draws. It has one row.
    lifts: Noise,
    route: Key,
}

/// Uniform values from `low` to `low + span`.
#[derive(Clone, Copy, Debug)]
struct Noise {
    rows: Key,
    cols: Key,
    low: i64,
    span: u64,
}

impl Noise {
    fn new(key: Key, low: i64, high: i64) -> Self {
        Self {
            rows: key.child(0),
            cols: key.child(1),
            low,
            span: high.abs_diff(low),
        }
    }

    fn high(&self) -> i64 {
        self.low.wrapping_add_unsigned(self.span)
    }

    /// Fills `out`, which has [`BLOCK`] spare cells at its end, row after row.
    #[inline(always)]
    fn fill<T: Cell>(self, kernel: Kernel, rect: &Rect, out: &mut [T]) {
        let cols = rect.cols.len();
        let (mut short, mut long) = ([[0; BLOCK]], Vec::new());
        let columns = if cols <= BLOCK {
            &mut short[..]
        } else {
            long.resize(cols.div_ceil(BLOCK), [0; BLOCK]);
            &mut long[..]
        };
        for (index, column) in columns.as_flattened_mut().iter_mut().enumerate() {
            *column = self
                .cols
                .column((rect.cols.start as u32).wrapping_add(index as u32));
        }
        if let (Width::I16, Ok(count), false) = (
            T::WIDTH,
            u16::try_from(self.span.saturating_add(1)),
            kernel.is_scalar(),
        ) {
            let out: &mut [i16] = bytemuck::cast_slice_mut(out);
            return dispatch!(kernel, simd => {
                columns.iter_mut().for_each(#[inline(always)] |block| lanes::split(simd, block));
                for (index, row) in rect.rows.clone().enumerate() {
                    let (key, out) = (self.rows.child(row as u64), out[index * cols..].as_chunks_mut().0);
                    lanes::draw(simd, key, columns, (self.low as i16, count), out);
                }
            }, else ());
        }
        let count = u64::from((self.span as u32).wrapping_add(1));
        for (index, row) in rect.rows.clone().enumerate() {
            let (key, out) = (
                self.rows.child(row as u64),
                out[index * cols..].as_chunks_mut().0,
            );
            // A wide range takes more random bits, so that its bias stays under one part in 65,536.
            if self.span < 1 << 16 {
                draw(columns, out, |column| {
                    self.low
                        .wrapping_add_unsigned((u64::from(key.cell(column)) * count) >> 32)
                });
            } else if self.span < u32::MAX.into() {
                let second = key.child(0);
                let value = |high: u32, low: u32| {
                    (u64::from(high) * count + ((u64::from(low) * count) >> 32)) >> 32
                };
                draw(
                    columns,
                    out,
                    #[inline(always)]
                    |column| {
                        self.low
                            .wrapping_add_unsigned(value(key.cell(column), second.cell(column)))
                    },
                );
            } else {
                draw(columns, out, |column| {
                    self.low
                        .wrapping_add_unsigned(key.child(column.into()).up_to(self.span))
                });
            }
        }
    }
}

#[inline(always)]
fn draw<T: Cell>(columns: &[[u32; BLOCK]], out: &mut [[T; BLOCK]], cell: impl Fn(u32) -> i64) {
    for (out, &column) in out
        .as_flattened_mut()
        .iter_mut()
        .zip(columns.as_flattened())
    {
        *out = T::narrowed(cell(column));
    }
}

impl Terrain {
    pub fn new(
        key: Key,
        shape: Shape,
        (low, high): (i64, i64),
        is_planted: bool,
        kernel: Kernel,
    ) -> Self {
        let middle = low.midpoint(if low < 0 { high.min(0) } else { high });
        let planted = is_planted.then(|| Planted {
            lifts: Noise::new(key.child(1), 0, high.saturating_sub(middle)),
            route: key.child(2),
        });
        let cells = Noise::new(key.child(0), low, if is_planted { middle } else { high });
        Self {
            shape,
            width: Width::of_range(low, high),
            kernel,
            cells,
            planted,
        }
    }

    /// The answer of a planted dungeon, from its construction alone.
    pub fn planted_answer(&self) -> Option<i128> {
        let (planted, diagonals) = (self.planted?, self.shape.rows + self.shape.cols - 1);
        let (mut sum, mut low) = (0, 0);
        for first in (0..diagonals).step_by(1 << 16) {
            for lift in planted.lifts::<i64>(self.kernel, first..diagonals.min(first + (1 << 16))) {
                sum += i128::from(self.cells.high()) + i128::from(lift);
                low = low.min(sum);
            }
        }
        Some(1 - low)
    }

    #[inline(always)]
    fn fill<T: Cell>(&self, rect: &Rect, out: &mut [T]) {
        self.cells.fill(self.kernel, rect, out);
        let Some(planted) = &self.planted else { return };
        let (cols, last_row) = (rect.cols.len(), rect.rows.end - 1);
        let lifts = planted.lifts::<T>(
            self.kernel,
            rect.rows.start + rect.cols.start..last_row + rect.cols.end,
        );
        let mut entry = rect
            .rows
            .start
            .checked_sub(1)
            .map_or(0, |above| planted.exit(above, self.shape));
        let is_on_route =
            entry < rect.cols.end && planted.exit(last_row, self.shape) >= rect.cols.start;
        for (index, row) in rect.rows.clone().enumerate() {
            let out = &mut out[index * cols..][..cols];
            if is_on_route {
                let exit = planted.exit(row, self.shape);
                let inside =
                    |col: usize| col.clamp(rect.cols.start, rect.cols.end) - rect.cols.start;
                out[inside(entry)..inside(exit + 1)].fill(T::narrowed(self.cells.high()));
                entry = exit;
            }
            for (cell, lift) in out.iter_mut().zip(&lifts[index..]) {
                *cell = T::narrowed(cell.wide().wrapping_add(lift.wide()));
            }
        }
    }
}

impl Planted {
    /// A lift may not fit `T`, but the cell that it is added to does, so its low bits are enough.
    #[inline(always)]
    fn lifts<T: Cell>(&self, kernel: Kernel, diagonals: Range<usize>) -> Vec<T> {
        let mut lifts = vec![T::zeroed(); diagonals.len() + BLOCK];
        self.lifts.fill(
            kernel,
            &Rect {
                rows: 0..1,
                cols: diagonals.clone(),
            },
            &mut lifts,
        );
        lifts.truncate(diagonals.len());
        lifts
    }

    /// The column in which the route leaves `row`. The middle row's is drawn first, and bounds those of each half.
    fn exit(&self, row: usize, shape: Shape) -> usize {
        let (mut rows, mut least, mut most) = (0..shape.rows - 1, 0, shape.cols - 1);
        while rows.contains(&row) {
            let middle = rows.start.midpoint(rows.end - 1);
            let (key, span) = (self.route.child(middle as u64), (most - least) as u64);
            let col =
                least + ((key.up_to(span) + key.child(1).up_to(span) + (key.0 & 1)) / 2) as usize;
            match row.cmp(&middle) {
                std::cmp::Ordering::Less => (rows.end, most) = (middle, col),
                std::cmp::Ordering::Equal => return col,
                std::cmp::Ordering::Greater => (rows.start, least) = (middle + 1, col),
            }
        }
        most
    }
}

impl Source for Terrain {
    fn shape(&self) -> Shape {
        self.shape
    }

    fn width(&self) -> Width {
        self.width
    }

    fn load(&self, rect: &Rect, out: &mut Cells) -> Result<()> {
        with_width!(self.width, T => out.fill(rect.rows.len() * rect.cols.len(), BLOCK, |out: &mut [T]| {
            self.kernel.vectorize(#[inline(always)] || self.fill(rect, out));
        }));
        Ok(())
    }
}
