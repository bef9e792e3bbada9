//! `stress`: solves a dungeon that is never stored, and measures it.

mod rival;
pub(crate) mod sweep;

use std::time::Instant;

pub(crate) use rival::{LADDER_COLUMNS, Rival, Trial};

use crate::checkpoint::Checkpoint;
use crate::error::{Error, Result};
use crate::generate::Sampler;
use crate::generate::recipe::Recipe;
use crate::generate::terrain::Terrain;
use crate::grid::Shape;
use crate::grid::source::Source;
use crate::runtime::engine::Engine;
use crate::solve::{Solver, verify};
use crate::sys::process;
use crate::write::{COLS, Column, ID, Item, MIN_HEALTH, ROUTE, ROWS, Report, VERIFIED, column};

type Field<'a> = (Column, Item<'a>);

const PLANTED: Column = column!("planted", Int);
const SECONDS: Column = column!("seconds", Float);
const VERIFY_SECONDS: Column = column!("verify_seconds", Float);
const RATE: Column = column!("cells_per_second", Int);
const PEAK_MEMORY: Column = column!("peak_memory", Int);
const KERNEL: Column = column!("kernel", Text);
const THREADS: Column = column!("threads", Int);

#[derive(Clone, Copy)]
pub(crate) struct Options<'a> {
    /// Find the route too, as part of what is timed.
    pub route: bool,
    /// Check the answer by a forward pass.
    pub verify: bool,
    pub checkpoint: Option<&'a Checkpoint>,
    pub rival: Option<Rival<'a>>,
}

/// One timed solve.
pub(crate) struct Timing {
    pub shape: Shape,
    pub min_health: i64,
    seconds: f64,
}

impl Timing {
    fn measure(solver: &mut Solver<'_>, source: &dyn Source, options: Options<'_>) -> Result<Self> {
        if let Some(checkpoint) = options.checkpoint {
            let finished = checkpoint.solve(solver.engine, source)?;
            return Ok(Self {
                shape: source.shape(),
                min_health: finished.min_health,
                seconds: finished.seconds,
            });
        }
        // Starting the threads is not part of the work.
        solver.engine.pool()?;
        let started = Instant::now();
        let min_health = if options.route {
            solver.trail(source)?.min_health
        } else {
            solver.min_health(source)?
        };
        Ok(Self {
            shape: source.shape(),
            min_health,
            seconds: started.elapsed().as_secs_f64(),
        })
    }

    /// In cells a second.
    pub fn rate(&self) -> f64 {
        self.shape.cells() as f64 / self.seconds.max(1e-9)
    }

    fn speed_fields(&self, engine: &Engine) -> [Field<'static>; 4] {
        [
            (SECONDS, Item::Float(to_microseconds(self.seconds))),
            (RATE, Item::Int(self.rate() as i64)),
            (KERNEL, Item::text(engine.kernel.name())),
            (THREADS, Item::count(engine.threads)),
        ]
    }
}

fn answer_fields(shape: Shape, min_health: i64) -> [Field<'static>; 3] {
    [
        (ROWS, Item::count(shape.rows)),
        (COLS, Item::count(shape.cols)),
        (MIN_HEALTH, Item::Int(min_health)),
    ]
}

fn to_microseconds(seconds: f64) -> f64 {
    (seconds * 1e6).round() / 1e6
}

/// To two decimals.
fn rounded(ratio: f64) -> f64 {
    (ratio * 100.0).round() / 100.0
}

pub(crate) struct Outcome {
    pub timing: Timing,
    pub trial: Option<Trial>,
    /// Whether the answer passed every check that was made.
    pub checks_passed: bool,
}

/// The first dungeon of the recipe, which is made tile by tile as it is read.
pub(crate) fn first_dungeon(engine: &Engine, recipe: &Recipe) -> Result<Terrain> {
    if recipe.has_goal() {
        return Err(Error::usage(
            "a dungeon that is never stored cannot have a goal",
        ));
    }
    Ok(Sampler::new(engine, recipe, 1)?.terrain(0))
}

/// Solves the first dungeon of the recipe, and writes one row about it.
pub(crate) fn once(
    engine: &Engine,
    recipe: &Recipe,
    options: Options<'_>,
    report: &mut Report<'_>,
) -> Result<Outcome> {
    let dungeon = first_dungeon(engine, recipe)?;
    // It goes first, so that a mistyped command shows at once.
    let rivals_run = options
        .rival
        .map(|rival| rival.run_on(engine, dungeon))
        .transpose()?;
    let mut solver = Solver::new(engine);
    let timing = Timing::measure(&mut solver, &dungeon, options)?;

    let verify_started = Instant::now();
    let route = options.route.then(|| &solver.last_trail().route);
    let verified = options.verify && verify::holds(engine, &dungeon, timing.min_health, route)?;
    let verify_seconds = to_microseconds(verify_started.elapsed().as_secs_f64());

    let mut checks_passed = true;
    let mut row = vec![(ID, Item::Int(1))];
    row.extend(answer_fields(timing.shape, timing.min_health));
    if options.route {
        row.push((ROUTE, Item::text(solver.last_trail().route.as_str())));
    }
    if options.verify {
        checks_passed &= verified;
        row.push((VERIFIED, Item::Bool(verified)));
    }
    if let Some(planted) = dungeon.planted_answer() {
        checks_passed &= planted == timing.min_health.into();
        row.push((PLANTED, Item::count(planted)));
    }
    row.extend(timing.speed_fields(engine));
    if options.verify {
        row.push((VERIFY_SECONDS, Item::Float(verify_seconds)));
    }
    if let Some(bytes) = process::peak_memory() {
        row.push((PEAK_MEMORY, Item::count(bytes)));
    }
    let judge = |run| Trial::of(engine, run, &dungeon, timing.min_health);
    let trial = rivals_run.map(judge).transpose()?;
    row.extend(trial.iter().flat_map(Trial::fields));
    report.row(&row)?;
    Ok(Outcome {
        timing,
        trial,
        checks_passed,
    })
}
