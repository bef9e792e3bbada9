//! Mutates a dungeon toward a goal.
//!
//! A change is kept unless it leaves the dungeon further from the goal. A search that stalls starts
//! again from a new draw. Its steps, and the order in which they draw random numbers, are a lasting
//! promise: they decide which dungeon a seed gives.

use super::family::Family;
use super::goal::{Distance, Goal};
use super::mutation::Candidate;
use super::random::{Dice, Key};
use super::recipe::Recipe;
use super::terrain::Terrain;
use super::traps::Trap;
use crate::error::{Error, Result};
use crate::grid::View;
use crate::grid::cells::{CellSlice, Cells};
use crate::grid::source::Source;
use crate::runtime::engine::{Engine, TileSizes};
use crate::solve::Solver;
use crate::text::units::grouped;

/// Rooms that may be evaluated for one dungeon. They are counted, not timed, so that giving up is
/// repeatable too.
const BUDGET: u64 = 300_000_000;
/// What an evaluation costs besides its rooms.
const OVERHEAD: u64 = 40;
/// Changes in a row that may bring no gain.
const PATIENCE: usize = 30;

/// An engine that solves each candidate in one piece, on the calling thread.
pub(super) fn engine_for(engine: &Engine) -> Engine {
    let mut engine = engine.clone().with_memory(usize::MAX);
    engine.sizes = TileSizes {
        route_leaf: u64::MAX,
        ..TileSizes::default()
    };
    engine
}

/// What the search for one dungeon has used.
#[derive(Default)]
struct Effort {
    evaluations: u64,
    /// Of the [`BUDGET`].
    spent: u64,
}

impl Effort {
    fn is_exhausted(&self) -> bool {
        self.spent >= BUDGET
    }
}

pub(super) struct Search<'a> {
    recipe: &'a Recipe,
    goal: Goal,
    solver: Solver<'a>,
    candidate: Candidate<'a>,
    /// The traps that would help the dungeon as it was last kept, and as it was last evaluated.
    helpful_traps: Vec<Trap>,
    evaluated_traps: Vec<Trap>,
}

impl<'a> Search<'a> {
    pub fn new(recipe: &'a Recipe, engine: &'a Engine) -> Self {
        Self {
            recipe,
            goal: Goal::of(recipe),
            solver: Solver::new(engine),
            candidate: Candidate::new(recipe),
            helpful_traps: Vec::new(),
            evaluated_traps: Vec::new(),
        }
    }

    pub fn find(&mut self, key: Key) -> Result<View<'_>> {
        let mut dice = Dice::new(key);
        let mut effort = Effort::default();
        let mut attempt = 0;
        while !effort.is_exhausted() {
            self.solver.engine.monitor.check()?;
            self.draw_start(attempt, &mut dice)?;
            if self.climb(&mut dice, &mut effort)?.is_zero() {
                let cells = CellSlice::I64(&self.candidate.cells);
                return Ok(View::new(cells, self.candidate.shape));
            }
            attempt += 1;
        }
        Err(self.give_up(&effort))
    }

    /// Draws a new dungeon. Later attempts also try other ranges than the family's.
    fn draw_start(&mut self, attempt: u32, dice: &mut Dice) -> Result<()> {
        let recipe = self.recipe;
        let shape = recipe.shape(dice.key());
        let keeps_family = attempt < 2 || attempt.is_multiple_of(2);
        let range = if keeps_family {
            recipe.family.range(shape, recipe.min, recipe.max)
        } else {
            (recipe.min, dice.between(recipe.min, recipe.max))
        };
        let family = match attempt {
            0 => recipe.family,
            _ => Family::Uniform,
        };
        let kernel = self.solver.engine.kernel;
        let terrain = Terrain::new(dice.key(), shape, range, family, kernel);

        let mut cells = Cells::default();
        terrain.load(&shape.whole(), &mut cells)?;
        self.candidate.shape = shape;
        self.candidate.cells.clear();
        cells.open().widen_into(&mut self.candidate.cells);
        Ok(())
    }

    /// Changes the dungeon until it meets the goal or stalls. Returns the least distance that was
    /// reached.
    fn climb(&mut self, dice: &mut Dice, effort: &mut Effort) -> Result<Distance> {
        let mut best = Distance::INFINITE;
        let mut changes_without_gain = 0;
        while changes_without_gain < PATIENCE && !effort.is_exhausted() {
            let distance = self.evaluate(effort)?;
            if distance.is_zero() {
                return Ok(distance);
            }
            if distance < best {
                changes_without_gain = 0;
            } else {
                changes_without_gain += 1;
            }
            if distance <= best {
                best = distance;
                self.keep_change();
            } else {
                self.candidate.undo_change();
            }
            self.candidate.change(&self.helpful_traps, dice)?;
        }
        Ok(best)
    }

    fn evaluate(&mut self, effort: &mut Effort) -> Result<Distance> {
        let Candidate { cells, shape, .. } = &self.candidate;
        effort.evaluations += 1;
        effort.spent += shape.cells() + OVERHEAD;
        self.goal
            .distance(cells, *shape, &mut self.solver, &mut self.evaluated_traps)
    }

    /// Adopts the dungeon that was last evaluated.
    fn keep_change(&mut self) {
        let trail = self.solver.last_trail();
        self.candidate
            .set_best_route(&trail.route, trail.min_health.into());
        std::mem::swap(&mut self.helpful_traps, &mut self.evaluated_traps);
    }

    fn give_up(&self, effort: &Effort) -> Error {
        let Recipe { min, max, .. } = self.recipe;
        let size = self.recipe.size();
        let goal = self.recipe.goal();
        let tries = grouped(effort.evaluations);
        Error::usage(format_args!(
            "no {size} dungeon with cells from {min} to {max} meets{goal} after {tries} tries, \
             so the goal is probably impossible there; allow more rooms or a wider range"
        ))
    }
}
