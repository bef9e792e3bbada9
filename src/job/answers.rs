//! Solves the small dungeons of a batch together, before the task sees them one by one.

use crate::error::Result;
use crate::grid::source::Dungeon;
use crate::read::record::{Batch, Origin, RecordView};
use crate::runtime::engine::Engine;
use crate::solve::{BatchSolver, Solver};

/// The least health of each record of a batch, or 0 where it has not been worked out.
#[derive(Default)]
pub(super) struct Answers(Vec<i64>);

impl Answers {
    pub fn of(engine: &Engine, batch: &Batch, origin: &Origin) -> Result<Self> {
        let mut answers = vec![0; batch.len()];
        let mut solver = BatchSolver::new(engine);
        for (index, record) in batch.records(origin).enumerate() {
            if let Ok(Dungeon::Small(grid)) = record.dungeon() {
                solver.offer(index, &grid, &mut answers)?;
            }
        }
        solver.finish(&mut answers)?;
        Ok(Self(answers))
    }

    /// Lets the solver know the answer of the batch's record `index`, if there is one.
    #[inline(always)]
    pub fn tell<'a>(&self, index: usize, record: &RecordView<'a>, solver: &mut Solver<'a>) {
        if let Some(&answer @ 1..) = self.0.get(index)
            && let Ok(Dungeon::Small(grid)) = record.dungeon()
        {
            solver.remember(grid, answer);
        }
    }
}
