//! A dungeon as rows of 64-bit cells, read down or up, with no more than a band of them in memory.

use crate::cells::Cells;
use crate::engine::Engine;
use crate::error::Result;
use crate::grid::{Rect, Shape};
use crate::source::Source;

/// The cells of a band, and of a dungeon that is held whole.
const BAND: usize = 1 << 18;
/// The most that a method keeps for each column: a band's row, and a pair of 128-bit values.
const BYTES_PER_COLUMN: u128 = 48;

pub(crate) struct Rooms<'a> {
    pub shape: Shape,
    /// No cell is further from zero.
    pub largest: u64,
    place: Place<'a>,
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
            largest: cells.iter().fold(0, |bits, cell| bits | cell.unsigned_abs()),
            place: Place::Held(cells),
        }
    }

    /// A small dungeon is widened into `buffer` once.
    pub fn of(source: &'a dyn Source, engine: &'a Engine, buffer: &'a mut Vec<i64>) -> Result<Self> {
        let shape = source.shape();
        if shape.cells() > BAND as u64 {
            engine.afford(
                shape.cols as u128 * BYTES_PER_COLUMN,
                format_args!("trying the known mistakes on {shape} rooms"),
            )?;
            let largest = 1 << (8 * source.width().bytes() - 1);
            return Ok(Self { shape, largest, place: Place::Streamed(source, engine) });
        }
        buffer.clear();
        source.fetch(&shape.whole(), &mut Cells::default())?.runs().for_each(|run| run.widen_into(buffer));
        Ok(Self::held(buffer, shape))
    }

    /// Whether the sum of any route is sure to fit 64 bits with room to spare.
    pub fn fits_64_bits(&self) -> bool {
        u128::from(self.largest) * (self.shape.rows + self.shape.cols) as u128 <= 1 << 61
    }

    pub fn first(&self) -> Result<i64> {
        match self.place {
            Place::Held(cells) => Ok(cells[0]),
            Place::Streamed(source, _) => Ok(source.fetch(&Shape::new(1, 1).whole(), &mut Cells::default())?.get(0, 0)),
        }
    }

    /// Shows each row to `visit`, from the first or from the last.
    #[inline(always)]
    pub fn each_row(&self, upward: bool, mut visit: impl FnMut(&[i64])) -> Result<()> {
        let cols = self.shape.cols;
        let mut visit_all = |cells: &[i64], rows: usize| {
            (0..rows).for_each(|index| visit(&cells[if upward { rows - 1 - index } else { index } * cols..][..cols]));
        };
        match self.place {
            Place::Held(cells) => visit_all(cells, self.shape.rows),
            Place::Streamed(source, engine) => each_band(source, engine, upward, &mut visit_all)?,
        }
        Ok(())
    }
}

fn each_band(source: &dyn Source, engine: &Engine, upward: bool, visit: &mut dyn FnMut(&[i64], usize)) -> Result<()> {
    let Shape { rows, cols } = source.shape();
    let (height, progress) = ((BAND / cols).max(1), engine.monitor.cells.stage(source.shape().cells()));
    let (bands, mut buffer, mut cells) = (rows.div_ceil(height), Cells::default(), Vec::new());
    for index in 0..bands {
        engine.monitor.check()?;
        let first = if upward { bands - 1 - index } else { index } * height;
        let band = Rect { rows: first..rows.min(first + height), cols: 0..cols };
        cells.clear();
        source.fetch(&band, &mut buffer)?.runs().for_each(|run| run.widen_into(&mut cells));
        visit(&cells, band.rows.len());
        progress.advance(band.shape().cells());
    }
    Ok(())
}
