//! `solve` and `rate`, and the labels that `generate` shares with them.

use crate::analysis::mistakes::Mistake;
use crate::analysis::rate::{self, Rating};
use crate::checkpoint::Checkpoint;
use crate::error::{Error, Result};
use crate::grid::source::{Dungeon, Source};
use crate::job::{Task, Worker};
use crate::read::record::RecordView;
use crate::runtime::large::Use;
use crate::solve::{self, Solver, verify};
use crate::write::{
    COLS, Column, Encoder, Item, MIN_HEALTH, ROUTE, ROWS, Schema, TABLE, VERIFIED, column,
};

const TIER: Column = column!("tier", Text);
const DEFEATS: Column = column!("defeats", Names);
const FORKS: Column = column!("forks", Int);
const UNIQUE_ROUTE: Column = column!("unique_route", Bool);

/// What is worked out for each dungeon, besides its size and answer.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct SolveLabels {
    pub route: bool,
    pub table: bool,
    pub verify: bool,
    pub rate: bool,
}

/// The labels of one dungeon, apart from the route and the table, which stay in the solver.
pub(crate) struct Labelled {
    pub min_health: i64,
    pub rating: Option<Rating>,
}

impl SolveLabels {
    pub fn columns(self) -> Vec<Column> {
        let mut columns = vec![ROWS, COLS, MIN_HEALTH];
        if self.route {
            columns.push(ROUTE);
        }
        if self.table {
            columns.push(TABLE);
        }
        if self.verify {
            columns.push(VERIFIED);
        }
        if self.rate {
            columns.extend([TIER, DEFEATS, FORKS, UNIQUE_ROUTE]);
        }
        columns
    }

    /// Whether more than the answer is wanted, which takes more than one pass over the cells.
    fn any(self) -> bool {
        self.route || self.table || self.verify || self.rate
    }

    /// Whether the route is traced, which also gives the answer.
    pub fn needs_route(self) -> bool {
        self.route || self.rate
    }

    #[inline(always)]
    pub fn work_out(self, dungeon: &Dungeon<'_>, solver: &mut Solver<'_>) -> Result<Labelled> {
        let source = dungeon.source();
        // A table that cannot fit is refused before any other work is spent.
        if self.table {
            solver.table(source)?;
        }
        let min_health = if self.needs_route() {
            solver.trail(source)?.min_health
        } else {
            solver.answer(dungeon)?
        };
        self.rate_and_verify(source, min_health, solver)
    }

    #[inline(always)]
    fn rate_and_verify(
        self,
        source: &dyn Source,
        min_health: i64,
        solver: &mut Solver<'_>,
    ) -> Result<Labelled> {
        let rating = if self.rate {
            Some(rate::rate(source, min_health, solver)?)
        } else {
            None
        };
        if self.verify {
            let route = self.route.then(|| &solver.last_trail().route);
            if !verify::holds(solver.engine, source, min_health, route)? {
                return Err(Error::invalid(format_args!(
                    "walking the dungeon forward contradicts the answer {min_health} or its route"
                )));
            }
        }
        Ok(Labelled { min_health, rating })
    }

    #[inline(always)]
    pub fn put(
        self,
        dungeon: &Dungeon<'_>,
        labelled: &Labelled,
        solver: &Solver<'_>,
        out: &mut Encoder,
    ) {
        out.put(&ROWS, Item::Int(dungeon.shape().rows as i64));
        out.put(&COLS, Item::Int(dungeon.shape().cols as i64));
        out.put(&MIN_HEALTH, Item::Int(labelled.min_health));
        if self.route {
            out.put(&ROUTE, Item::text(solver.last_trail().route.as_str()));
        }
        if self.table {
            out.put(&TABLE, Item::Table(solver.last_table()));
        }
        if self.verify {
            out.put(&VERIFIED, Item::Bool(true));
        }
        if let Some(rating) = &labelled.rating {
            put_rating(rating, out);
        }
    }
}

#[inline]
fn put_rating(rating: &Rating, out: &mut Encoder) {
    // An array spares each record an allocation.
    let mut names = [""; Mistake::COUNT];
    for (name, mistake) in names.iter_mut().zip(&rating.defeats) {
        *name = mistake.name();
    }
    out.put(&TIER, Item::text(rating.tier.name()));
    out.put(&DEFEATS, Item::Names(&names[..rating.defeats.len()]));
    out.put(&FORKS, Item::count(rating.forks));
    out.put(&UNIQUE_ROUTE, Item::Bool(rating.unique_route));
}

/// The task of `solve` and `rate`.
pub(crate) struct Solve {
    pub labels: SolveLabels,
    /// Whether the record's other fields are carried into the result.
    pub keep: bool,
    /// For a run on one dungeon, with neither route nor table.
    pub checkpoint: Option<Checkpoint>,
}

impl Solve {
    #[cold]
    fn resume(
        &self,
        checkpoint: &Checkpoint,
        source: &dyn Source,
        solver: &mut Solver<'_>,
    ) -> Result<Labelled> {
        let min_health = checkpoint.solve(solver.engine, source)?.min_health;
        self.labels.rate_and_verify(source, min_health, solver)
    }
}

impl Task for Solve {
    type Tally = ();

    fn schema(&self) -> Schema {
        Schema {
            columns: self.labels.columns(),
            keeps: self.keep,
            ..Schema::default()
        }
    }

    fn wants_answers(&self, _: &[Encoder]) -> bool {
        !self.labels.needs_route()
    }

    fn large_use(&self) -> Use {
        if self.labels.any() {
            Use::Often
        } else {
            Use::Answer(solve::climb)
        }
    }

    #[inline(always)]
    fn run(&self, record: &RecordView<'_>, worker: &mut Worker<'_>, (): &mut ()) -> Result<()> {
        let dungeon = record.dungeon()?;
        let solver = &mut worker.solver;
        let labelled = match &self.checkpoint {
            None => self.labels.work_out(&dungeon, solver)?,
            Some(checkpoint) => self.resume(checkpoint, dungeon.source(), solver)?,
        };
        let out = &mut worker.outputs[0];
        out.begin(record);
        self.labels.put(&dungeon, &labelled, &worker.solver, out);
        if self.keep {
            out.carry(record);
        }
        out.end();
        Ok(())
    }
}
