//! A dungeon as rows of 64-bit cells, read down or up, with no more than a band of them in memory.

use std::cell::Cell;

use crate::error::Result;
use crate::grid::cells::Cells;
use crate::grid::source::Source;
use crate::grid::{Rect, Shape, with_cols};
use crate::runtime::engine::Engine;
use crate::solve::Int;

/// The cells of a band, and the most of a dungeon that is held whole.
const BAND_CELLS: usize = 1 << 18;
/// The most that a method keeps for each column: a band's row, and a pair of 128-bit values.
const BYTES_PER_COLUMN: u128 = 48;

pub(crate) struct Rooms<'a> {
    shape: Shape,
    /// No cell is further from zero.
    cell_bound: u64,
    storage: Storage<'a>,
    best_total: Cell<Option<i128>>,
}

enum Storage<'a> {
    Held(&'a [i64]),
    Streamed(&'a dyn Source, &'a Engine),
}

/// The order in which rows are visited.
#[derive(Clone, Copy)]
pub(super) enum Direction {
    Down,
    Up,
}

impl Direction {
    /// Which of `count` rows is visited at `step`.
    #[inline(always)]
    fn index(self, step: usize, count: usize) -> usize {
        match self {
            Self::Down => step,
            Self::Up => count - 1 - step,
        }
    }

    #[inline(always)]
    fn next<I: DoubleEndedIterator>(self, rows: &mut I) -> Option<I::Item> {
        match self {
            Self::Down => rows.next(),
            Self::Up => rows.next_back(),
        }
    }
}

impl<'a> Rooms<'a> {
    /// The dungeon must have rooms.
    pub fn held(cells: &'a [i64], shape: Shape) -> Self {
        // The bits of all cells together bound them within a factor of two, and are quicker to find
        // than the largest.
        let cell_bound = cells
            .iter()
            .fold(0, |bits, cell| bits | cell.unsigned_abs());
        Self {
            shape,
            cell_bound,
            storage: Storage::Held(cells),
            best_total: Cell::default(),
        }
    }

    /// A small dungeon is widened into `buffer` once. A large one is read again by each method.
    pub fn of(
        source: &'a dyn Source,
        engine: &'a Engine,
        buffer: &'a mut Vec<i64>,
    ) -> Result<Self> {
        let shape = source.shape();
        if shape.cells() > BAND_CELLS as u64 {
            return Self::streamed(source, engine);
        }
        fetch_wide(source, &shape.whole(), &mut Cells::default(), buffer)?;
        Ok(Self::held(buffer, shape))
    }

    fn streamed(source: &'a dyn Source, engine: &'a Engine) -> Result<Self> {
        let shape = source.shape();
        engine.afford(
            shape.cols as u128 * BYTES_PER_COLUMN,
            format_args!("trying the known mistakes on {shape} rooms"),
        )?;
        let bits_per_cell = 8 * source.width().bytes();
        Ok(Self {
            shape,
            cell_bound: 1 << (bits_per_cell - 1),
            storage: Storage::Streamed(source, engine),
            best_total: Cell::default(),
        })
    }

    /// Whether the sum of any route is sure to fit 64 bits with room to spare.
    pub(super) fn fits_64_bits(&self) -> bool {
        let route_len = (self.shape.rows + self.shape.cols) as u128;
        u128::from(self.cell_bound) * route_len <= 1 << 61
    }

    pub(super) fn first_cell(&self) -> Result<i64> {
        match self.storage {
            Storage::Held(cells) => Ok(cells[0]),
            Storage::Streamed(source, _) => source.first_cell(),
        }
    }

    /// The best total of any route. Several methods start from it, so it is worked out only once.
    pub(super) fn cached_best_total<N: Int>(
        &self,
        work_out: impl FnOnce() -> Result<N>,
    ) -> Result<N> {
        if let Some(total) = self.best_total.get() {
            return Ok(N::of(total));
        }
        let total = work_out()?;
        self.best_total.set(Some(total.exact()));
        Ok(total)
    }

    /// Carries one value a column over the dungeon, each at first `start`, in a method that runs in
    /// `N`.
    ///
    /// `step` updates the values from a row of cells, and is told whether that row is the first
    /// that it meets. What it returns for the last row is the result.
    #[inline(always)]
    pub(super) fn scan_rows<N: Int, T: Copy>(
        &self,
        direction: Direction,
        start: T,
        step: impl Fn(bool, &[i64], &mut [T]) -> T,
    ) -> Result<T> {
        // 128-bit sums are too rare to earn a copy of the loop for each width.
        if size_of::<N>() == size_of::<i64>()
            && let Storage::Held(cells) = self.storage
        {
            with_cols!(
                self.shape.cols,
                COLS => return Ok(scan_narrow_rows::<COLS, T>(cells, direction, start, &step)),
                else ()
            );
        }
        let mut values = vec![start; self.shape.cols];
        let mut result = start;
        let mut is_first = true;
        self.each_band(direction, |cells| {
            let mut rows = cells.chunks_exact(values.len());
            while let Some(row) = direction.next(&mut rows) {
                result = step(is_first, row, &mut values);
                is_first = false;
            }
        })?;
        Ok(result)
    }

    /// Visits each row from the top, with the one below it.
    #[inline(always)]
    pub(super) fn each_row_with_next(
        &self,
        mut visit: impl FnMut(&[i64], Option<&[i64]>),
    ) -> Result<()> {
        let cols = self.shape.cols;
        let mut rows_left = self.shape.rows;
        // The last row of a band has to wait for the first row of the next.
        let mut waiting_row = Vec::new();
        self.each_band(Direction::Down, |mut cells| {
            if !waiting_row.is_empty() {
                visit(&waiting_row, Some(&cells[..cols]));
            }
            while let Some((row, rest)) = cells.split_at_checked(cols) {
                cells = rest;
                rows_left -= 1;
                let below = rest.get(..cols);
                if below.is_none() && rows_left > 0 {
                    row.clone_into(&mut waiting_row);
                } else {
                    visit(row, below);
                }
            }
        })
    }

    /// Visits the cells a band of whole rows at a time. Within a band the top row always comes
    /// first.
    #[inline(always)]
    pub(super) fn each_band(
        &self,
        direction: Direction,
        mut visit: impl FnMut(&[i64]),
    ) -> Result<()> {
        match self.storage {
            Storage::Held(cells) => visit(cells),
            Storage::Streamed(source, engine) => {
                fetch_bands(source, engine, direction, &mut visit)?;
            }
        }
        Ok(())
    }
}

/// [`Rooms::scan_rows`] for a constant width, where the values stay in registers.
#[inline(never)]
fn scan_narrow_rows<const COLS: usize, T: Copy>(
    cells: &[i64],
    direction: Direction,
    start: T,
    step: &impl Fn(bool, &[i64], &mut [T]) -> T,
) -> T {
    let (rows, _) = cells.as_chunks::<COLS>();
    let row = |index: usize| &rows[direction.index(index, rows.len())];
    let mut values = [start; COLS];
    let mut result = step(true, row(0), &mut values);
    for index in 1..rows.len() {
        result = step(false, row(index), &mut values);
    }
    result
}

fn fetch_bands(
    source: &dyn Source,
    engine: &Engine,
    direction: Direction,
    visit: &mut dyn FnMut(&[i64]),
) -> Result<()> {
    let shape = source.shape();
    let height = (BAND_CELLS / shape.cols).max(1);
    let bands = shape.rows.div_ceil(height);
    let progress = engine.monitor.cells.stage(shape.cells());
    let mut buffer = Cells::default();
    let mut cells = Vec::new();
    for step in 0..bands {
        engine.monitor.check()?;
        let first_row = direction.index(step, bands) * height;
        let band = Rect {
            rows: first_row..shape.rows.min(first_row + height),
            cols: 0..shape.cols,
        };
        fetch_wide(source, &band, &mut buffer, &mut cells)?;
        visit(&cells);
        progress.advance(band.shape().cells());
    }
    Ok(())
}

/// Replaces `wide` with the cells of `rect`. They pass through `buffer` if the source does not hold
/// them.
#[inline]
fn fetch_wide(
    source: &dyn Source,
    rect: &Rect,
    buffer: &mut Cells,
    wide: &mut Vec<i64>,
) -> Result<()> {
    wide.clear();
    for run in source.fetch(rect, buffer)?.runs() {
        run.widen_into(wide);
    }
    Ok(())
}
