//! What a binding to another language needs: dungeons that stay in its memory, cancelling, and generated rows.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use crate::analysis::labels::Labels;
use crate::analysis::rate;
pub use crate::generate::recipe::parse_size;
use crate::generate::task::Generate;
pub use crate::generate::{fresh_seed, parse_shard, shard};
use crate::grade::verdict;
use crate::grid::array::{Array, Bytes, Dtype};
use crate::grid::cells::Cells;
use crate::grid::source::Source;
use crate::grid::{Shape, ragged};
use crate::job::Job;
pub use crate::read::names::{GRIDS, LABELS, REPLIES};
use crate::read::value::Value;
use crate::solve::Solver;
use crate::write::{Captured, Compression, Format, Sink};
use crate::{Claim, Engine, Error, Grade, Grid, Rating, Recipe, Result, Route, Table, generate};

/// An engine on the same threads, and what cancels its work alone.
pub fn cancellable(engine: &Engine) -> (Engine, impl Fn() + Send + use<>) {
    let engine = engine.unwatched();
    let monitor = Arc::clone(&engine.monitor);
    (engine, move || monitor.cancel())
}

/// The claim in a JSON value, and the route in another.
pub fn claim_of_json(claim: &str, route: &str) -> Claim {
    Claim::from_value(Value::Json(claim.as_bytes())).and_route(Some(Value::Json(route.as_bytes())))
}

/// A cell from a float, which must be whole.
pub fn whole(value: f64) -> Result<i64> {
    crate::grid::array::whole(value)
}

/// Items of one NumPy type, somewhere in `bytes`.
#[derive(Clone, Copy)]
pub struct Items<'a> {
    bytes: &'a [u8],
    dtype: Dtype,
}

impl<'a> Items<'a> {
    pub fn new(bytes: &'a [u8], notation: &str) -> Result<Self> {
        Ok(Self {
            bytes,
            dtype: Dtype::parse(notation)?,
        })
    }

    /// The grid whose first room lies at `offset`. Every room must lie inside the bytes.
    #[inline]
    pub fn grid(
        self,
        offset: usize,
        [rows, cols]: [usize; 2],
        strides: [i64; 2],
    ) -> Result<Dungeon<'a>> {
        let shape = Shape::checked(rows as u64, cols as u64)?;
        Ok(Dungeon(Place::Array(Array::new(
            Bytes::Memory(self.bytes),
            self.dtype,
            offset as u64,
            shape,
            strides,
        ))))
    }

    /// The grid whose rows start at these items and end at the last, as in a list of lists in Arrow.
    pub fn listed(self, starts: &[i64]) -> Result<Dungeon<'a>> {
        let (&first, size) = (starts.first().unwrap_or(&0), self.dtype.size as i64);
        let lengths = starts.windows(2).map(|pair| pair[1].wrapping_sub(pair[0]));
        let cols = lengths.clone().next().unwrap_or(0);
        if first < 0
            || !starts.is_sorted()
            || starts
                .last()
                .is_some_and(|&last| last > self.bytes.len() as i64 / size)
        {
            return Err(Error::invalid("the list's offsets are damaged"));
        }
        if let Some((row, found)) = lengths
            .clone()
            .enumerate()
            .find(|&(_, found)| found != cols)
        {
            return Err(Error::invalid(ragged(found as usize, cols as usize))
                .at(format_args!("row {}", row + 1)));
        }
        self.grid(
            (first * size) as usize,
            [lengths.len(), cols as usize],
            [cols * size, size],
        )
    }
}

/// Borrowed cells.
pub struct Dungeon<'a>(Place<'a>);

enum Place<'a> {
    Grid(&'a Grid),
    Array(Array<'a>),
}

impl<'a> From<&'a Grid> for Dungeon<'a> {
    fn from(grid: &'a Grid) -> Self {
        Self(Place::Grid(grid))
    }
}

/// Works on one dungeon after another in the same buffers.
pub struct Desk<'a> {
    solver: Solver<'a>,
    cells: Cells,
}

impl Desk<'_> {
    #[inline(always)]
    fn on<T>(
        &mut self,
        dungeon: Dungeon<'_>,
        work: impl FnOnce(&dyn Source, &mut Solver<'_>) -> Result<T>,
    ) -> Result<T> {
        let array = match dungeon.0 {
            Place::Grid(grid) => return work(&grid.view(), &mut self.solver),
            Place::Array(array) => array,
        };
        if let Some(view) = array.resident() {
            work(&view, &mut self.solver)
        } else if array.shape().cells() <= self.solver.engine.sizes.route_leaf {
            work(
                &(&array as &dyn Source).fetch(&array.shape().whole(), &mut self.cells)?,
                &mut self.solver,
            )
        } else {
            work(array.into_source().as_ref(), &mut self.solver)
        }
    }

    #[inline]
    pub fn min_health(&mut self, dungeon: Dungeon<'_>) -> Result<i64> {
        self.on(
            dungeon,
            #[inline(always)]
            |source, solver| solver.min_health(source),
        )
    }

    pub fn solve(
        &mut self,
        dungeon: Dungeon<'_>,
        route: bool,
        table: bool,
    ) -> Result<(i64, Option<Route>, Option<Table>)> {
        self.on(dungeon, |source, solver| {
            let table = table.then(|| solver.table(source).cloned()).transpose()?;
            let traced = route
                .then(|| {
                    solver
                        .trail(source)
                        .map(|(answer, trail)| (answer, trail.route.clone()))
                })
                .transpose()?;
            let (answer, route) = traced.unzip();
            Ok((
                answer.map_or_else(|| solver.min_health(source), Ok)?,
                route,
                table,
            ))
        })
    }

    pub fn rate(&mut self, dungeon: Dungeon<'_>) -> Result<Rating> {
        self.on(dungeon, |source, solver| {
            rate::rate(source, solver.trail(source)?.0, solver)
        })
    }

    /// A wrong claim comes with the right route.
    pub fn grade(&mut self, dungeon: Dungeon<'_>, claim: &Claim) -> Result<(Grade, Option<Route>)> {
        self.on(dungeon, |source, solver| {
            let grade = verdict::grade(source, solver.min_health(source)?, claim, solver)?;
            let route = (grade.verdict == crate::Verdict::Wrong)
                .then(|| solver.trail(source).map(|(_, trail)| trail.route.clone()));
            Ok((grade, route.transpose()?))
        })
    }
}

/// Fills each slot in parallel with what `work` makes of its index. It fails only if it is cancelled.
pub fn fill<T: Send>(
    engine: &Engine,
    slots: &mut [T],
    work: impl Fn(usize, &mut Desk<'_>) -> T + Sync,
) -> Result<()> {
    let size = (slots.len() / (16 * engine.threads)).clamp(1, 4096);
    let fill_part = |(part, slots): (usize, &mut [T])| {
        let mut desk = Desk {
            solver: Solver::new(engine),
            cells: Cells::default(),
        };
        for (index, slot) in (part * size..).zip(slots) {
            engine.monitor.check()?;
            *slot = work(index, &mut desk);
        }
        engine.monitor.check()
    };
    if slots.len() < 2 {
        return fill_part((0, slots));
    }
    engine.pool()?.install(|| {
        slots
            .par_chunks_mut(size)
            .enumerate()
            .try_for_each(fill_part)
    })
}

/// The records of `generate`, a block at a time.
pub struct Generator {
    dungeons: Arc<generate::Generator>,
    task: Generate,
}

impl Generator {
    /// The flags are those of `--route`, `--table`, `--rate` and `--prompt`.
    pub fn new(
        engine: &Engine,
        recipe: &Recipe,
        end: u64,
        [route, table, rate, prompt]: [bool; 4],
    ) -> Result<Self> {
        let task = Generate {
            labels: Labels {
                route,
                table,
                rate,
                verify: false,
            },
            prompt,
            split_bounds: Vec::new(),
        };
        Ok(Self {
            dungeons: generate::Generator::new(engine, recipe, end)?,
            task,
        })
    }

    /// As JSON Lines, or as a Parquet file.
    pub fn block(&self, engine: &Engine, indices: Range<u64>, as_parquet: bool) -> Result<Vec<u8>> {
        let (output, format) = (
            Captured::default(),
            if as_parquet {
                Format::Parquet
            } else {
                Format::Jsonl
            },
        );
        let sinks = &mut [Sink::new(output.target(), format, Compression::None)];
        Job::new(engine, sinks).run(&mut self.dungeons.on(engine).feed(indices), &self.task, Ok)?;
        Ok(output.take())
    }
}
