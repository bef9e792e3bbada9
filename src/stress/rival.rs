//! `stress -- COMMAND`: the user's own solver on a huge dungeon, or on a ladder of sizes.

use std::ffi::OsString;
use std::sync::Arc;

use super::{Field, Options, answer_fields, first_dungeon, rounded, to_microseconds};
use crate::analysis::rate::consistent_with;
use crate::error::{Error, ErrorKind, Result};
use crate::generate::recipe::Recipe;
use crate::generate::terrain::Terrain;
use crate::grade::task::CONSISTENT_WITH;
use crate::grid::Shape;
use crate::grid::source::Source;
use crate::judge::{self, Allowance, Outcome, Streamed, Verdict};
use crate::runtime::engine::Engine;
use crate::solve::{Solver, verify};
use crate::write::{COLS, Column, Item, MIN_HEALTH, ROWS, Report, column};

const VERDICT: Column = column!("verdict", Text);
const GOT: Column = column!("got", Int);
const SECONDS: Column = column!("solver_seconds", Float);
const CPU_SECONDS: Column = column!("solver_cpu_seconds", Float);
const PEAK_MEMORY: Column = column!("solver_peak_memory", Int);
const TIME_GROWTH: Column = column!("time_growth", Float);
const MEMORY_GROWTH: Column = column!("memory_growth", Float);

/// Those of [`Rival::climb`].
pub(crate) const LADDER_COLUMNS: &[Column] = &[
    ROWS,
    COLS,
    MIN_HEALTH,
    VERDICT,
    GOT,
    CONSISTENT_WITH,
    SECONDS,
    CPU_SECONDS,
    PEAK_MEMORY,
    TIME_GROWTH,
    MEMORY_GROWTH,
];

/// The ladder starts with the first dungeon that has at most so many rooms.
const LOWEST_RUNG: u64 = 1000;
/// On more rooms the known mistakes would take longer than the verdict is worth waiting for.
const MOST_DIAGNOSED: u64 = 100_000_000;

/// The user's own solver.
#[derive(Clone, Copy)]
pub(crate) struct Rival<'a> {
    pub command: &'a [OsString],
    pub allowance: Allowance,
}

/// How the rival did on one dungeon.
pub(crate) struct Trial {
    pub shape: Shape,
    min_health: i64,
    run: Streamed,
    /// The known mistakes that give its wrong answer, if they were tried.
    mistakes: Option<Vec<&'static str>>,
}

impl Rival<'_> {
    pub(super) fn run_on(self, engine: &Engine, dungeon: Terrain) -> Result<Streamed> {
        judge::stream_to(engine, self.command, Arc::new(dungeon), self.allowance)
    }

    /// Doubles the sides up to the recipe's size, with a row for each run, until the rival fails.
    /// Returns the last trial.
    pub fn climb(
        self,
        engine: &Engine,
        recipe: &Recipe,
        options: Options<'_>,
        report: &mut Report<'_>,
    ) -> Result<Trial> {
        let largest = first_dungeon(engine, recipe)?.shape();
        let mut halvings = 0;
        while halved(largest, halvings).cells() > LOWEST_RUNG {
            halvings += 1;
        }
        let mut previous = None;
        loop {
            let shape = halved(largest, halvings);
            let dungeon = first_dungeon(engine, &recipe.clone().sized(shape))?;
            let min_health = Solver::new(engine).min_health(&dungeon)?;
            if options.verify && !verify::is_least_health(engine, &dungeon, min_health)? {
                return Err(Error::invalid(format_args!(
                    "walking the {shape} dungeon forward contradicts the answer {min_health}"
                )));
            }
            let run = self.run_on(engine, dungeon)?;
            let trial = Trial::of(engine, run, &dungeon, min_health)?;

            let mut row = answer_fields(shape, min_health).to_vec();
            row.extend(trial.fields());
            if let Some(previous) = &previous {
                row.extend(trial.growth_from(previous));
            }
            report.row(&row)?;
            if halvings == 0 || !trial.is_accepted() {
                return Ok(trial);
            }
            halvings -= 1;
            previous = Some(trial);
        }
    }
}

fn halved(shape: Shape, times: u32) -> Shape {
    Shape::new((shape.rows >> times).max(1), (shape.cols >> times).max(1))
}

impl Trial {
    pub(super) fn of(
        engine: &Engine,
        run: Streamed,
        dungeon: &Terrain,
        min_health: i64,
    ) -> Result<Self> {
        let shape = dungeon.shape();
        let mut mistakes = None;
        if let Outcome::Answered(got) = run.outcome
            && got != min_health
            && shape.cells() <= MOST_DIAGNOSED
        {
            // The verdict must not depend on whether the mistakes fit the memory.
            mistakes = match consistent_with(dungeon, min_health, got, &mut Solver::new(engine)) {
                Ok(found) => Some(found.iter().map(|mistake| mistake.name()).collect()),
                Err(error) if error.kind() == ErrorKind::Limit => None,
                Err(error) => return Err(error),
            };
        }
        Ok(Self {
            shape,
            min_health,
            run,
            mistakes,
        })
    }

    pub fn verdict(&self) -> Verdict {
        self.run.outcome.verdict_on(self.min_health)
    }

    pub fn is_accepted(&self) -> bool {
        self.verdict() == Verdict::Accepted
    }

    /// What went wrong, with what the program wrote to standard error if it crashed.
    pub fn failure(&self) -> String {
        let outcome = &self.run.outcome;
        let message = outcome.message_on(self.shape, self.min_health);
        format!("{message}\n{}", outcome.output()).trim_end().into()
    }

    pub(super) fn fields(&self) -> Vec<Field<'_>> {
        let run = &self.run;
        let mut fields = vec![(VERDICT, Item::text(self.verdict().name()))];
        if let Outcome::Answered(got) = run.outcome
            && !self.is_accepted()
        {
            fields.push((GOT, Item::Int(got)));
        }
        if let Some(mistakes) = &self.mistakes {
            fields.push((CONSISTENT_WITH, Item::Names(mistakes)));
        }
        for (column, time) in [(SECONDS, run.elapsed), (CPU_SECONDS, run.cpu)] {
            fields.push((column, Item::Float(to_microseconds(time.as_secs_f64()))));
        }
        if let Some(bytes) = run.peak_memory {
            fields.push((PEAK_MEMORY, Item::count(bytes)));
        }
        fields
    }

    /// How many times the time and the memory of `earlier` this trial took.
    fn growth_from(&self, earlier: &Self) -> Vec<Field<'static>> {
        let time_growth = self.run.elapsed.div_duration_f64(earlier.run.elapsed);
        let mut fields = vec![(TIME_GROWTH, Item::Float(rounded(time_growth)))];
        if let (Some(now), Some(before)) = (self.run.peak_memory, earlier.run.peak_memory) {
            let memory_growth = now as f64 / before as f64;
            fields.push((MEMORY_GROWTH, Item::Float(rounded(memory_growth))));
        }
        fields
    }
}
