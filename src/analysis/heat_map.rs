//! A dungeon that is too large to draw room by room, as the mean cell of each block of rooms.

use crate::error::Result;
use crate::grid::Shape;
use crate::grid::cells::{Cell, CellSlice, Cells, typed};
use crate::grid::source::{STRETCH, Source, stretches};
use crate::runtime::engine::Engine;

/// The most blocks along a side.
const MAX_BLOCKS: usize = 320;
/// A thin dungeon keeps so many blocks across, to show its route.
const MIN_BLOCKS: usize = 40;

pub(crate) struct HeatMap {
    pub blocks: Shape,
    /// Row by row.
    pub means: Vec<f64>,
}

/// The lowest and the highest mean. Those of large blocks differ little, so shades are spread over
/// just this range.
pub(crate) struct MeanRange {
    pub low: f64,
    pub high: f64,
}

impl MeanRange {
    /// From 0 for the lowest mean to 1 for the highest.
    pub fn position(&self, mean: f64) -> f64 {
        (mean - self.low) / (self.high - self.low).max(1e-9)
    }
}

#[derive(Clone, Copy, Default)]
struct Total {
    sum: f64,
    count: f64,
}

impl HeatMap {
    /// The dungeon must have rooms.
    pub(super) fn of(source: &dyn Source, engine: &Engine) -> Result<Self> {
        let shape = source.shape();
        let rooms_per_block = shape.rows.max(shape.cols).div_ceil(MAX_BLOCKS);
        let side = |rooms: usize| (rooms / rooms_per_block).max(rooms.min(MIN_BLOCKS));
        let blocks = Shape::new(side(shape.rows), side(shape.cols));
        // A file in Fortran order is far quicker to read the way that it is stored.
        match source.stored_flipped() {
            Some(flipped) => Ok(Self::add_up(flipped, blocks.flipped(), engine)?.flipped()),
            None => Self::add_up(source, blocks, engine),
        }
    }

    fn add_up(source: &dyn Source, blocks: Shape, engine: &Engine) -> Result<Self> {
        let shape = source.shape();
        let progress = engine.monitor.cells.stage(shape.cells());
        let mut totals = vec![vec![Total::default(); blocks.cols]; blocks.rows];
        let mut buffer = Cells::default();
        for part in stretches(shape, STRETCH) {
            let cells = source.fetch(&part, &mut buffer)?;
            // Where a block starts within the part. A part may be narrower than the dungeon.
            let start_of = |block: usize| {
                let col = first_room_along(block, shape.cols, blocks.cols);
                col.clamp(part.cols.start, part.cols.end) - part.cols.start
            };
            for (index, row) in part.rows.clone().enumerate() {
                let block_row = block_along(row, shape.rows, blocks.rows);
                for (block, total) in totals[block_row].iter_mut().enumerate() {
                    let cols = start_of(block)..start_of(block + 1);
                    total.count += cols.len() as f64;
                    total.sum += sum(cells.row(index).slice(cols)) as f64;
                }
            }
            engine.monitor.check()?;
            progress.advance(part.shape().cells());
        }
        Ok(Self::of_totals(blocks, &totals))
    }

    fn of_totals(blocks: Shape, totals: &[Vec<Total>]) -> Self {
        let mean = |total: &Total| total.sum / total.count;
        let means = totals.iter().flatten().map(mean).collect();
        Self { blocks, means }
    }

    fn mean(&self, row: usize, col: usize) -> f64 {
        self.means[row * self.blocks.cols + col]
    }

    fn flipped(&self) -> Self {
        let mut means = Vec::new();
        for col in 0..self.blocks.cols {
            for row in 0..self.blocks.rows {
                means.push(self.mean(row, col));
            }
        }
        let blocks = self.blocks.flipped();
        Self { blocks, means }
    }

    /// The same map, with neighbouring blocks merged so that it has at most `most` of them.
    pub fn shrunk_to(&self, most: Shape) -> Self {
        let Shape { rows, cols } = self.blocks;
        let merged = Shape::new(rows.min(most.rows), cols.min(most.cols));
        let mut totals = vec![vec![Total::default(); merged.cols]; merged.rows];
        for row in 0..rows {
            let merged_row = &mut totals[block_along(row, rows, merged.rows)];
            for col in 0..cols {
                let total = &mut merged_row[block_along(col, cols, merged.cols)];
                total.sum += self.mean(row, col);
                total.count += 1.0;
            }
        }
        Self::of_totals(merged, &totals)
    }

    pub fn range(&self) -> MeanRange {
        MeanRange {
            low: self.means.iter().copied().fold(f64::MAX, f64::min),
            high: self.means.iter().copied().fold(f64::MIN, f64::max),
        }
    }
}

/// The block that holds `room`, when a side of `rooms` is cut into `blocks`.
pub(super) fn block_along(room: usize, rooms: usize, blocks: usize) -> usize {
    (room as u64 * blocks as u64 / rooms as u64) as usize
}

/// The first room that [`block_along`] puts in `block`.
fn first_room_along(block: usize, rooms: usize, blocks: usize) -> usize {
    (block as u64 * rooms as u64).div_ceil(blocks as u64) as usize
}

fn sum(cells: CellSlice<'_>) -> i128 {
    typed!(cells, cells => cells.iter().map(|cell| i128::from(cell.wide())).sum())
}
