//! Parallel work on many dungeons that are in memory.

use std::ops::Range;

use rayon::prelude::*;

use super::many;
use super::solver::Solver;
use crate::error::{Error, Result};
use crate::grid::{Grid, GridView};
use crate::runtime::engine::Engine;

/// Enough parts that dungeons of different sizes even out over the threads.
const PARTS_PER_THREAD: usize = 16;
const MAX_PART_LEN: usize = 4096;

impl Engine {
    /// [`min_health`](Self::min_health) of each grid, in parallel and in order.
    pub fn min_healths(&self, grids: &[Grid]) -> Result<Vec<Result<i64>>> {
        let mut answers = vec![0; grids.len()];
        let failures = self.min_healths_into(&mut answers, |index| Ok((&grids[index]).into()))?;
        let mut results: Vec<_> = answers.into_iter().map(Ok).collect();
        for (index, error) in failures {
            results[index] = Err(error);
        }
        Ok(results)
    }

    /// Sets each `answers[index]` to the least health of `grid_at(index)`, in parallel.
    /// This is the fastest way to solve many small dungeons.
    ///
    /// Returns the index and the error of each dungeon that has no answer, in order; its place in
    /// `answers` is set to 0. The call itself fails only if it is cancelled or no thread can start.
    ///
    /// ```
    /// use dungeondp::{Engine, GridView};
    ///
    /// // A thousand 8x8 grids, one after another.
    /// let stack = vec![-1_i16; 1000 * 64];
    /// let grid_at = |index: usize| GridView::new(8, 8, &stack[index * 64..][..64]);
    ///
    /// let mut answers = vec![0; 1000];
    /// let failures = Engine::new().min_healths_into(&mut answers, grid_at)?;
    /// assert!(failures.is_empty());
    /// assert_eq!(answers, [16; 1000]);
    /// # Ok::<(), dungeondp::Error>(())
    /// ```
    pub fn min_healths_into<'g>(
        &self,
        answers: &mut [i64],
        grid_at: impl Fn(usize) -> Result<GridView<'g>> + Sync,
    ) -> Result<Vec<(usize, Error)>> {
        self.in_parts(answers, |indices, answers, solver| {
            let first = indices.start;
            let mut failures =
                many::min_healths(self, solver, answers, |slot| grid_at(first + slot))?;
            for (slot, _) in &mut failures {
                *slot += first;
            }
            Ok(failures)
        })
    }

    /// Calls `work` with each index below `count` and a solver, in parallel, and returns the results
    /// in order. It fails only if it is cancelled or no thread can start.
    ///
    /// ```
    /// use dungeondp::{Engine, Grid};
    ///
    /// let grids = [Grid::from_rows([[1, 2]])?, Grid::from_rows([[1], [2]])?];
    /// let routes = Engine::new().map_indices(grids.len(), |index, solver| solver.route(&grids[index]))?;
    /// assert_eq!(routes, [Ok("R".parse()?), Ok("D".parse()?)]);
    /// # Ok::<(), dungeondp::Error>(())
    /// ```
    pub fn map_indices<T: Send>(
        &self,
        count: usize,
        work: impl Fn(usize, &mut Solver<'_>) -> T + Sync,
    ) -> Result<Vec<T>> {
        self.in_parts(&mut vec![(); count], |indices, _, solver| {
            let mut results = Vec::with_capacity(indices.len());
            for index in indices {
                self.monitor.check()?;
                results.push(work(index, solver));
            }
            Ok(results)
        })
    }

    /// Cuts `slots` into parts, one for each call of `work`, and joins what the calls return.
    fn in_parts<S: Send, T: Send>(
        &self,
        slots: &mut [S],
        work: impl Fn(Range<usize>, &mut [S], &mut Solver<'_>) -> Result<Vec<T>> + Sync,
    ) -> Result<Vec<T>> {
        let monitor = &self.monitor;
        let count = slots.len();
        monitor.dungeons.expect(count as u64);
        let run_part = |first: usize, part: &mut [S]| -> Result<Vec<T>> {
            let results = work(first..first + part.len(), part, &mut self.solver())?;
            // A large dungeon that was cancelled halfway must not pass for a bad one.
            monitor.check()?;
            monitor.dungeons.advance(part.len() as u64);
            Ok(results)
        };
        if count < 2 {
            return run_part(0, slots);
        }
        let part_len = (count / (PARTS_PER_THREAD * self.threads)).clamp(1, MAX_PART_LEN);
        let parts: Result<Vec<Vec<T>>> = self.pool()?.install(|| {
            slots
                .par_chunks_mut(part_len)
                .enumerate()
                .map(|(number, part)| run_part(number * part_len, part))
                .collect()
        });
        Ok(parts?.into_iter().flatten().collect())
    }
}
