//! One thread's share of [`Engine::min_healths_into`](crate::Engine::min_healths_into).

use super::solver::Solver;
use crate::error::{Error, Result};
use crate::grid::array::{Array, Bytes};
use crate::grid::cells::{CellSpan, Cells};
use crate::grid::source::Source;
use crate::grid::{GridView, Shape, Storage, View};
use crate::runtime::engine::Engine;
use crate::solve::BatchSolver;

/// Converted cells are solved once there are this many, while they are still in the cache.
const CONVERTED_AT_ONCE: u64 = 1 << 16;
/// A larger array would have too little company among those.
const LARGEST_CONVERTED: u64 = CONVERTED_AT_ONCE / 16;

/// Sets `answers[slot]` to the least health of `grid_at(slot)`. Returns the slots that have none,
/// in order.
pub(super) fn min_healths<'g>(
    engine: &Engine,
    solver: &mut Solver<'_>,
    answers: &mut [i64],
    grid_at: impl Fn(usize) -> Result<GridView<'g>>,
) -> Result<Vec<(usize, Error)>> {
    let mut batch = BatchSolver::new(engine);
    let mut converted = Converted::default();
    let mut failures = Vec::new();
    for slot in 0..answers.len() {
        engine.monitor.check()?;
        let outcome = match grid_at(slot) {
            Ok(GridView(Storage::Cells(view))) if batch.offer(slot, &view, answers)? => continue,
            Ok(GridView(Storage::Array(bytes, layout)))
                if layout.shape.cells() <= LARGEST_CONVERTED =>
            {
                converted.push(slot, &Array::with_layout(Bytes::Memory(bytes), layout))
            }
            Ok(grid) => solver.min_health(grid).map(|answer| answers[slot] = answer),
            Err(error) => Err(error),
        };
        if let Err(error) = outcome {
            failures.push((slot, error));
        }
        if converted.rooms >= CONVERTED_AT_ONCE {
            converted.solve(engine, solver, answers, &mut failures)?;
        }
    }
    converted.solve(engine, solver, answers, &mut failures)?;
    batch.finish(answers)?;
    failures.sort_by_key(|(slot, _)| *slot);
    for (slot, _) in &failures {
        answers[*slot] = 0;
    }
    Ok(failures)
}

/// Small arrays whose items are not cells as they stand, such as NumPy's default 64-bit integers.
#[derive(Default)]
struct Converted {
    cells: Cells,
    grids: Vec<ConvertedGrid>,
    rooms: u64,
}

struct ConvertedGrid {
    slot: usize,
    span: CellSpan,
    shape: Shape,
}

impl Converted {
    fn push(&mut self, slot: usize, array: &Array<'_>) -> Result<()> {
        let shape = array.shape();
        if let Err(error) = array.load(&shape.whole(), &mut self.cells) {
            self.cells.discard();
            return Err(error);
        }
        let span = self.cells.finish();
        self.grids.push(ConvertedGrid { slot, span, shape });
        self.rooms += shape.cells();
        Ok(())
    }

    /// Solves the grids, and forgets them.
    fn solve(
        &mut self,
        engine: &Engine,
        solver: &mut Solver<'_>,
        answers: &mut [i64],
        failures: &mut Vec<(usize, Error)>,
    ) -> Result<()> {
        let mut batch = BatchSolver::new(engine);
        for ConvertedGrid { slot, span, shape } in self.grids.drain(..) {
            let view = View::new(self.cells.get(span, shape.cells() as usize), shape);
            if !batch.offer(slot, &view, answers)? {
                match solver.min_health(GridView(Storage::Cells(view))) {
                    Ok(answer) => answers[slot] = answer,
                    Err(error) => failures.push((slot, error)),
                }
            }
        }
        batch.finish(answers)?;
        self.cells.clear();
        self.rooms = 0;
        Ok(())
    }
}
