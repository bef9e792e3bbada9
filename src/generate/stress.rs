//! `stress`: solves a dungeon that is never stored, and measures it.

use std::time::Instant;

use crate::error::Result;
use crate::generate::Generator;
use crate::generate::recipe::Recipe;
use crate::grid::Shape;
use crate::grid::source::Source;
use crate::runtime::engine::Engine;
use crate::solve::Solver;
use crate::sys::process;
use crate::sys::simd::Kernel;
use crate::write::{COLS, Column, Item, MIN_HEALTH, ROUTE, ROWS, Report, column};

const ID: Column = column!("id", Int);
const LADDER: Column = column!("ladder", Text);
const VERIFIED: Column = column!("verified", Bool);
const PLANTED: Column = column!("planted", Int);
const SECONDS: Column = column!("seconds", Float);
const VERIFY_SECONDS: Column = column!("verify_seconds", Float);
const RATE: Column = column!("cells_per_second", Int);
const PEAK_MEMORY: Column = column!("peak_memory", Int);
const KERNEL: Column = column!("kernel", Text);
const THREADS: Column = column!("threads", Int);
const RELATIVE: Column = column!("relative_rate", Float);
const AGREES: Column = column!("agrees", Bool);

/// One timed solve.
pub(crate) struct Measured {
    pub shape: Shape,
    pub min_health: i64,
    pub seconds: f64,
    /// Whether the answer passed every check that was made.
    pub holds: bool,
}

impl Measured {
    pub fn rate(&self) -> f64 {
        self.shape.cells() as f64 / self.seconds.max(1e-9)
    }

    fn row(&self, engine: &Engine) -> [(Column, Item<'static>); 7] {
        [
            (ROWS, Item::count(self.shape.rows)),
            (COLS, Item::count(self.shape.cols)),
            (MIN_HEALTH, Item::Int(self.min_health)),
            (SECONDS, Item::Float(rounded(self.seconds, 1e6))),
            (RATE, Item::Int(self.rate() as i64)),
            (KERNEL, Item::text(engine.kernel.name())),
            (THREADS, Item::count(engine.threads)),
        ]
    }
}

fn rounded(value: f64, steps: f64) -> f64 {
    (value * steps).round() / steps
}

fn measure(solver: &mut Solver<'_>, source: &dyn Source, route: bool) -> Result<Measured> {
    solver.engine.pool()?;
    let started = Instant::now();
    let min_health = if route {
        solver.trail(source)?.0
    } else {
        solver.min_health(source)?
    };
    Ok(Measured {
        shape: source.shape(),
        min_health,
        seconds: started.elapsed().as_secs_f64(),
        holds: true,
    })
}

/// Solves the first dungeon of the recipe.
pub(crate) fn once(
    engine: &Engine,
    recipe: &Recipe,
    route: bool,
    verify: bool,
    report: &mut Report<'_>,
) -> Result<Measured> {
    let (terrain, mut solver) = (
        Generator::new(engine, recipe, 1)?.terrain(0),
        Solver::new(engine),
    );
    let mut measured = measure(&mut solver, &terrain, route)?;
    let started = Instant::now();
    let verified = verify
        .then(|| solver.verify(&terrain, measured.min_health))
        .transpose()?;
    let (verify_seconds, planted) = (started.elapsed().as_secs_f64(), terrain.planted_answer());
    measured.holds = verified != Some(false)
        && planted.is_none_or(|planted| planted == measured.min_health.into());

    let mut row = vec![(ID, Item::Int(1))];
    let figures = measured.row(engine);
    row.extend(&figures[..3]);
    row.extend(route.then(|| (ROUTE, Item::text(solver.last_trail().route.as_str()))));
    row.extend(verified.map(|verified| (VERIFIED, Item::Bool(verified))));
    row.extend(planted.map(|planted| (PLANTED, Item::count(planted))));
    row.extend(&figures[3..]);
    row.extend(verify.then(|| (VERIFY_SECONDS, Item::Float(rounded(verify_seconds, 1e6)))));
    row.extend(process::peak_memory().map(|bytes| (PEAK_MEMORY, Item::count(bytes))));
    report.row(&row)?;
    Ok(measured)
}

/// Runs ladders of sizes, shapes, kernels and thread counts up to the recipe's size. Returns how many runs disagree.
pub(crate) fn sweep(
    engine: &Engine,
    recipe: &Recipe,
    verify: bool,
    report: &mut Report<'_>,
) -> Result<u64> {
    recipe.check()?;
    let top = recipe.largest();
    let scaled = |share: f64| {
        Shape::new(
            ((top.rows as f64 * share) as usize).max(1),
            ((top.cols as f64 * share) as usize).max(1),
        )
    };
    // The slow kernels run at this size too, so it stays modest.
    let middle = scaled((1e8 / top.cells() as f64).sqrt().min(1.0));
    let cells = (middle.cells() / 10).max(1) as usize;
    let fits = |shape: &Shape| shape.cols * size_of::<i64>() <= engine.memory / 2;
    let shapes = [cells.isqrt(), 1, 100, cells / 100, cells]
        .map(|rows| Shape::new(rows.clamp(1, cells), cells / rows.clamp(1, cells)));
    let thread_counts = std::iter::successors(Some(1), |&threads| {
        (threads < engine.threads).then(|| engine.threads.min(2 * threads))
    });

    let ladders: [(&str, Vec<(Shape, Engine)>); 4] = [
        (
            "size",
            [0.0316, 0.1, 0.316, 1.0]
                .map(|share| (scaled(share), engine.clone()))
                .into(),
        ),
        (
            "shape",
            shapes
                .into_iter()
                .filter(fits)
                .map(|shape| (shape, engine.clone()))
                .collect(),
        ),
        (
            "kernel",
            Kernel::available()
                .into_iter()
                .map(|kernel| (middle, engine.clone().with_kernel(kernel)))
                .collect(),
        ),
        (
            "threads",
            thread_counts
                .map(|threads| (middle, engine.clone().with_threads(threads)))
                .collect(),
        ),
    ];
    let (mut witnessed, mut disagreements) = (Vec::<(Shape, i64)>::new(), 0);
    for (ladder, rungs) in ladders {
        let mut first_rate = None;
        for (shape, engine) in rungs {
            let terrain = |engine: &Engine| {
                Generator::new(engine, &recipe.clone().sized(shape), 1)
                    .map(|generator| generator.terrain(0))
            };
            let (source, mut solver) = (terrain(&engine)?, Solver::new(&engine));
            let measured = measure(&mut solver, &source, false)?;
            // Every dungeon is also solved by another kernel: the scalar one, unless that would take too long.
            if witnessed.iter().all(|(known, _)| *known != shape) {
                let other = Kernel::available()
                    .into_iter()
                    .rfind(|&kernel| kernel != engine.kernel && shape.cells() > middle.cells());
                let witness = engine.clone().with_kernel(other.unwrap_or(Kernel::SCALAR));
                witnessed.push((
                    shape,
                    Solver::new(&witness).min_health(&terrain(&witness)?)?,
                ));
            }
            let agrees = witnessed.contains(&(shape, measured.min_health))
                && source
                    .planted_answer()
                    .is_none_or(|planted| planted == measured.min_health.into())
                && (!verify || solver.verify(&source, measured.min_health)?);
            disagreements += u64::from(!agrees);
            let relative = rounded(
                measured.rate() / *first_rate.get_or_insert(measured.rate()),
                100.0,
            );
            let ends = [
                (RELATIVE, Item::Float(relative)),
                (AGREES, Item::Bool(agrees)),
            ];
            report.row(
                &[
                    &[(LADDER, Item::text(ladder))][..],
                    &measured.row(&engine),
                    &ends,
                ]
                .concat(),
            )?;
        }
    }
    Ok(disagreements)
}
