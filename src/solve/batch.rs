//! Sorts small dungeons by shape, so that those of one shape are solved together, one a lane.

use super::Solver;
use super::stack::{self, LANES, StackCell, StackSolver};
use super::transpose::BLOCK;
use crate::error::Result;
use crate::grid::cells::CellSlice;
use crate::grid::{Shape, View};
use crate::runtime::engine::Engine;

/// Shapes share a queue only if their sides differ by multiples of this.
const QUEUES_PER_SIDE: usize = 32;

/// Solves dungeons in any order, and sets each one's place in a slice of answers.
///
/// An answer may be set only by a later call, at the latest by [`Self::finish`].
pub(crate) struct BatchSolver<'a> {
    /// For the dungeons that have too little company.
    single: Solver<'a>,
    narrow: Queues<'a, i16>,
    wide: Queues<'a, i32>,
}

impl<'a> BatchSolver<'a> {
    pub fn new(engine: &'a Engine) -> Self {
        Self {
            single: Solver::new(engine),
            narrow: Queues::new(),
            wide: Queues::new(),
        }
    }

    /// Takes on the dungeon if it suits a lane, and says whether it did. One that does has an
    /// answer above 0.
    #[inline(always)]
    pub fn offer(&mut self, index: usize, grid: &View<'a>, answers: &mut [i64]) -> Result<bool> {
        let shape = grid.shape;
        let engine = self.single.engine;
        let is_small = shape.rows.max(shape.cols) <= stack::BAND_ROOMS
            && (BLOCK as u64..=engine.sizes.lone_tile).contains(&shape.cells());
        if !is_small || grid.stride != shape.cols || engine.kernel.is_scalar() {
            return Ok(false);
        }
        match grid.cells {
            CellSlice::I16(cells) => {
                self.narrow
                    .push(index, shape, cells, &mut self.single, answers)?
            }
            CellSlice::I32(cells) => {
                self.wide
                    .push(index, shape, cells, &mut self.single, answers)?
            }
            CellSlice::I64(_) => return Ok(false),
        }
        Ok(true)
    }

    /// Solves the dungeons that still wait.
    pub fn finish(mut self, answers: &mut [i64]) -> Result<()> {
        self.narrow.finish(&mut self.single, answers)?;
        self.wide.finish(&mut self.single, answers)
    }
}

/// The dungeons with one type of cell.
struct Queues<'a, T: StackCell> {
    /// For each class of shapes, its place in `queues` counted from 1, or 0 if none has come yet.
    places: [u16; QUEUES_PER_SIDE * QUEUES_PER_SIDE],
    queues: Vec<Queue<'a, T>>,
    stacked: StackSolver<T>,
}

impl<'a, T: StackCell> Queues<'a, T> {
    fn new() -> Self {
        Self {
            places: [0; _],
            queues: Vec::new(),
            stacked: StackSolver::new(),
        }
    }

    #[inline(always)]
    fn push(
        &mut self,
        index: usize,
        shape: Shape,
        cells: &'a [T],
        single: &mut Solver<'_>,
        answers: &mut [i64],
    ) -> Result<()> {
        let class = shape.rows % QUEUES_PER_SIDE * QUEUES_PER_SIDE + shape.cols % QUEUES_PER_SIDE;
        if self.places[class] == 0 {
            self.queues.push(Queue::new(shape));
            self.places[class] = self.queues.len() as u16;
        }
        let queue = &mut self.queues[usize::from(self.places[class]) - 1];
        if queue.len == LANES || queue.shape != shape {
            queue.solve(&mut self.stacked, single, answers)?;
            queue.shape = shape;
        }
        queue.indices[queue.len] = index;
        queue.cells[queue.len] = cells;
        queue.len += 1;
        Ok(())
    }

    fn finish(&mut self, single: &mut Solver<'_>, answers: &mut [i64]) -> Result<()> {
        for queue in &mut self.queues {
            queue.solve(&mut self.stacked, single, answers)?;
        }
        Ok(())
    }
}

/// Dungeons of one shape.
struct Queue<'a, T> {
    shape: Shape,
    len: usize,
    indices: [usize; LANES],
    cells: [&'a [T]; LANES],
}

impl<T: StackCell> Queue<'_, T> {
    fn new(shape: Shape) -> Self {
        Self {
            shape,
            len: 0,
            indices: [0; LANES],
            cells: [&[]; LANES],
        }
    }

    /// Empties the queue.
    #[inline(never)]
    fn solve(
        &mut self,
        stacked: &mut StackSolver<T>,
        single: &mut Solver<'_>,
        answers: &mut [i64],
    ) -> Result<()> {
        let len = std::mem::take(&mut self.len);
        if len >= least_company(self.shape) {
            // Idle lanes solve the first dungeon again.
            let first = self.cells[0];
            self.cells[len..].fill(first);
            if let Some(found) = stacked.solve(single.engine.kernel, self.shape, &self.cells) {
                for lane in 0..len {
                    answers[self.indices[lane]] = found[lane];
                }
                return Ok(());
            }
        }
        for lane in 0..len {
            let grid = View::new(T::slice(self.cells[lane]), self.shape);
            answers[self.indices[lane]] = single.min_health(&grid)?;
        }
        Ok(())
    }
}

/// How many dungeons take as long one by one as a whole stack does. A larger one has vectors to
/// itself too.
fn least_company(shape: Shape) -> usize {
    if shape.rows.min(shape.cols) < 64 {
        LANES / 4
    } else {
        LANES * 3 / 4
    }
}
