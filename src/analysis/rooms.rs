//! A dungeon as rows of 64-bit cells, read down or up, with no more than a band of them in memory.

use std::cell::Cell;

use crate::error::Result;
use crate::grid::cells::Cells;
use crate::grid::source::Source;
use crate::grid::{Rect, Shape, with_cols};
use crate::runtime::engine::Engine;
use crate::solve::Int;

/// The cells of a band, and of a dungeon that is held whole.
const BAND: usize = 1 << 18;
/// The most that a method keeps for each column: a band's row, and a pair of 128-bit values.
const BYTES_PER_COLUMN: u128 = 48;

pub(crate) struct Rooms<'a> {
    pub shape: Shape,
    /// No cell is further from zero.
    pub largest: u64,
    place: Place<'a>,
    total: Cell<Option<i128>>,
}

enum Place<'a> {
    Held(&'a [i64]),
    Streamed(&'a dyn Source, &'a Engine),
}

impl<'a> Rooms<'a> {
    /// The dungeon must have rooms.
    pub fn held(cells: &'a [i64], shape: Shape) -> Self {
        Self {
            shape,
            largest: cells
                .iter()
                .fold(0, |bits, cell| bits | cell.unsigned_abs()),
            place: Place::Held(cells),
            total: Cell::default(),
        }
    }

    /// A small dungeon is widened into `buffer` once.
    pub fn of(
        source: &'a dyn Source,
        engine: &'a Engine,
        buffer: &'a mut Vec<i64>,
    ) -> Result<Self> {
        let shape = source.shape();
        if shape.cells() > BAND as u64 {
            engine.afford(
                shape.cols as u128 * BYTES_PER_COLUMN,
                format_args!("trying the known mistakes on {shape} rooms"),
            )?;
            let largest = 1 << (8 * source.width().bytes() - 1);
            return Ok(Self {
                shape,
                largest,
                place: Place::Streamed(source, engine),
                total: Cell::default(),
            });
        }
        buffer.clear();
        source
            .fetch(&shape.whole(), &mut Cells::default())?
            .runs()
            .for_each(|run| run.widen_into(buffer));
        Ok(Self::held(buffer, shape))
    }

    /// Whether the sum of any route is sure to fit 64 bits with room to spare.
    pub fn fits_64_bits(&self) -> bool {
        u128::from(self.largest) * (self.shape.rows + self.shape.cols) as u128 <= 1 << 61
    }

    pub fn first(&self) -> Result<i64> {
        match self.place {
            Place::Held(cells) => Ok(cells[0]),
            Place::Streamed(source, _) => Ok(source
                .fetch(&Shape::new(1, 1).whole(), &mut Cells::default())?
                .get(0, 0)),
        }
    }

    /// The best total of any route, which several methods start from.
    pub fn remembered_total<N: Int>(&self, work_out: impl FnOnce() -> Result<N>) -> Result<N> {
        let total = self
            .total
            .get()
            .map_or_else(work_out, |total| Ok(N::of(total)))?;
        self.total.set(Some(total.exact()));
        Ok(total)
    }

    /// Rolls a row of values over the dungeon, down or up. `step` is told whether the row of cells is the first
    /// that it meets; what it returns for the last is the result.
    #[inline(always)]
    pub fn roll<N: Int, T: Copy>(
        &self,
        upward: bool,
        start: T,
        step: impl Fn(bool, &[i64], &mut [T]) -> T,
    ) -> Result<T> {
        let (cols, mut result) = (self.shape.cols, None);
        let mut roll = |cells: &[i64], values: &mut [T]| {
            let mut rows = cells.chunks_exact(values.len());
            while let Some(row) = if upward {
                rows.next_back()
            } else {
                rows.next()
            } {
                result = Some(step(result.is_none(), row, values));
            }
        };
        if let (Place::Held(cells), 8) = (&self.place, size_of::<N>()) {
            with_cols!(cols, COLS => return Ok(roll_narrow::<COLS, T>(cells, upward, start, &step)), else ());
        }
        let mut values = vec![start; cols];
        self.each_band(upward, |cells| roll(cells, &mut values))?;
        Ok(result.unwrap_or(start))
    }

    /// Shows each row from the top, with the one below it.
    #[inline(always)]
    pub fn each_row_with_next(&self, mut visit: impl FnMut(&[i64], Option<&[i64]>)) -> Result<()> {
        let (cols, mut rows_left, mut held_over) = (self.shape.cols, self.shape.rows, Vec::new());
        self.each_band(false, |mut cells| {
            if !held_over.is_empty() {
                visit(&held_over, Some(&cells[..cols]));
            }
            while let Some((here, rest)) = cells.split_at_checked(cols) {
                (cells, rows_left) = (rest, rows_left - 1);
                match rest.get(..cols) {
                    None if rows_left > 0 => here.clone_into(&mut held_over),
                    below => visit(here, below),
                }
            }
        })
    }

    /// Shows the cells a band of whole rows at a time, from the first or from the last.
    #[inline(always)]
    pub fn each_band(&self, upward: bool, mut visit: impl FnMut(&[i64])) -> Result<()> {
        match self.place {
            Place::Held(cells) => visit(cells),
            Place::Streamed(source, engine) => fetch_bands(source, engine, upward, &mut visit)?,
        }
        Ok(())
    }
}

#[inline(never)]
fn roll_narrow<const COLS: usize, T: Copy>(
    cells: &[i64],
    upward: bool,
    start: T,
    step: &impl Fn(bool, &[i64], &mut [T]) -> T,
) -> T {
    let (rows, mut values) = (cells.as_chunks::<COLS>().0, [start; COLS]);
    let row = |index: usize| {
        &rows[if upward {
            rows.len() - 1 - index
        } else {
            index
        }]
    };
    let mut result = step(true, row(0), &mut values);
    for index in 1..rows.len() {
        result = step(false, row(index), &mut values);
    }
    result
}

fn fetch_bands(
    source: &dyn Source,
    engine: &Engine,
    upward: bool,
    visit: &mut dyn FnMut(&[i64]),
) -> Result<()> {
    let Shape { rows, cols } = source.shape();
    let (height, progress) = (
        (BAND / cols).max(1),
        engine.monitor.cells.stage(source.shape().cells()),
    );
    let (bands, mut buffer, mut cells) = (rows.div_ceil(height), Cells::default(), Vec::new());
    for index in 0..bands {
        engine.monitor.check()?;
        let first = if upward { bands - 1 - index } else { index } * height;
        let band = Rect {
            rows: first..rows.min(first + height),
            cols: 0..cols,
        };
        cells.clear();
        source
            .fetch(&band, &mut buffer)?
            .runs()
            .for_each(|run| run.widen_into(&mut cells));
        visit(&cells);
        progress.advance(band.shape().cells());
    }
    Ok(())
}
