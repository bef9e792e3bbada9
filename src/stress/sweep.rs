//! `stress --sweep`: how the rate scales with the size, the shape, the kernel and the threads.
//!
//! Each of these is a ladder of runs that differ only in it.

use std::collections::HashMap;
use std::mem;

use super::{Options, Timing, answer_fields, first_dungeon, rounded};
use crate::error::Result;
use crate::generate::recipe::Recipe;
use crate::grid::Shape;
use crate::runtime::engine::Engine;
use crate::solve::{Solver, verify};
use crate::sys::simd::Kernel;
use crate::write::{Column, Item, Report, column};

const LADDER: Column = column!("ladder", Text);
const RELATIVE_RATE: Column = column!("relative_rate", Float);
const AGREES: Column = column!("agrees", Bool);

/// The sides on the ladder of sizes, as shares of the largest. Each step has ten times the cells.
const SIDE_SHARES: [f64; 4] = [0.0316, 0.1, 0.316, 1.0];
/// The most cells on the other ladders. The slow kernels run at this size too, so it stays modest.
const MODEST_CELLS: f64 = 1e8;

/// One run on a ladder.
struct Rung {
    shape: Shape,
    engine: Engine,
}

impl Rung {
    fn new(shape: Shape, engine: Engine) -> Self {
        Self { shape, engine }
    }
}

/// Runs the ladders up to the recipe's size, and writes a row for each run. Returns how many runs
/// disagree.
pub(crate) fn run(
    engine: &Engine,
    recipe: &Recipe,
    options: Options<'_>,
    report: &mut Report<'_>,
) -> Result<u64> {
    recipe.check()?;
    let largest = recipe.largest();
    let modest_share = (MODEST_CELLS / largest.cells() as f64).sqrt().min(1.0);
    let modest = scale(largest, modest_share);
    let mut sweep = Sweep {
        recipe,
        options,
        modest,
        second_opinions: HashMap::new(),
        disagreements: 0,
    };
    sweep.climb("size", sizes(largest, engine), report)?;
    sweep.climb("shape", shapes(modest, engine), report)?;
    sweep.climb("kernel", kernels(modest, engine), report)?;
    sweep.climb("threads", thread_counts(modest, engine), report)?;
    Ok(sweep.disagreements)
}

fn scale(shape: Shape, share: f64) -> Shape {
    let side = |rooms: usize| ((rooms as f64 * share) as usize).max(1);
    Shape::new(side(shape.rows), side(shape.cols))
}

fn sizes(largest: Shape, engine: &Engine) -> Vec<Rung> {
    let rung = |share| Rung::new(scale(largest, share), engine.clone());
    SIDE_SHARES.into_iter().map(rung).collect()
}

/// A square, one row, a wide shape, a tall one and one column, all with about as many cells.
fn shapes(modest: Shape, engine: &Engine) -> Vec<Rung> {
    let cells = (modest.cells() / 10).max(1) as usize;
    let mut rungs = Vec::new();
    for rows in [cells.isqrt(), 1, 100, cells / 100, cells] {
        let rows = rows.clamp(1, cells);
        let cols = cells / rows;
        let one_row_fits = cols * size_of::<i64>() <= engine.memory / 2;
        if one_row_fits {
            rungs.push(Rung::new(Shape::new(rows, cols), engine.clone()));
        }
    }
    rungs
}

fn kernels(shape: Shape, engine: &Engine) -> Vec<Rung> {
    let rung = |kernel| Rung::new(shape, engine.clone().with_kernel(kernel));
    Kernel::available().into_iter().map(rung).collect()
}

/// 1, 2, 4 and so on, and last all of the engine's threads.
fn thread_counts(shape: Shape, engine: &Engine) -> Vec<Rung> {
    let mut rungs = Vec::new();
    let mut threads = 1;
    loop {
        rungs.push(Rung::new(shape, engine.clone().with_threads(threads)));
        if threads >= engine.threads {
            return rungs;
        }
        threads = engine.threads.min(2 * threads);
    }
}

struct Sweep<'a> {
    recipe: &'a Recipe,
    options: Options<'a>,
    modest: Shape,
    /// For each shape that has been run, the answer by another kernel.
    second_opinions: HashMap<Shape, i64>,
    disagreements: u64,
}

impl Sweep<'_> {
    fn climb(&mut self, ladder: &str, rungs: Vec<Rung>, report: &mut Report<'_>) -> Result<()> {
        let mut first_rate = None;
        for rung in rungs {
            let recipe = self.recipe.clone().sized(rung.shape);
            let dungeon = first_dungeon(&rung.engine, &recipe)?;
            let mut solver = Solver::new(&rung.engine);
            let timing = Timing::measure(&mut solver, &dungeon, self.options)?;

            let answer = timing.min_health;
            let mut agrees = answer == self.second_opinion(&rung, &recipe)?;
            if let Some(planted) = dungeon.planted_answer() {
                agrees &= planted == answer.into();
            }
            if agrees && self.options.verify {
                agrees = verify::is_least_health(&rung.engine, &dungeon, answer)?;
            }
            if !agrees {
                self.disagreements += 1;
            }

            let relative_rate = timing.rate() / *first_rate.get_or_insert(timing.rate());
            let mut row = vec![(LADDER, Item::text(ladder))];
            row.extend(answer_fields(timing.shape, answer));
            row.extend(timing.speed_fields(&rung.engine));
            row.push((RELATIVE_RATE, Item::Float(rounded(relative_rate))));
            row.push((AGREES, Item::Bool(agrees)));
            report.row(&row)?;
        }
        Ok(())
    }

    fn second_opinion(&mut self, rung: &Rung, recipe: &Recipe) -> Result<i64> {
        if let Some(&answer) = self.second_opinions.get(&rung.shape) {
            return Ok(answer);
        }
        let engine = rung.engine.clone().with_kernel(self.other_kernel(rung));
        let answer = Solver::new(&engine).min_health(&first_dungeon(&engine, recipe)?)?;
        self.second_opinions.insert(rung.shape, answer);
        Ok(answer)
    }

    /// One that shares no code with the rung's: the scalar one, unless that would take too long.
    fn other_kernel(&self, rung: &Rung) -> Kernel {
        let own = rung.engine.kernel;
        if !own.is_scalar() && rung.shape.cells() <= self.modest.cells() {
            return Kernel::SCALAR;
        }
        // AVX-512 runs the AVX2 copy of most loops.
        let level = |kernel: Kernel| kernel.narrow_level().as_ref().map(mem::discriminant);
        Kernel::available()
            .into_iter()
            .rfind(|&kernel| level(kernel) != level(own))
            .unwrap_or(Kernel::SCALAR)
    }
}
