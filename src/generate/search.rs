//! Finds a dungeon that meets a goal.
//!
//! Edition 1 *builds* one: it mutates a draw, and keeps each change unless that leaves the dungeon
//! further from the goal. A search that stalls starts again from a new draw.
//!
//! Edition 2 takes the first plain draw that meets the goal, so nothing but the goal sets it apart.
//! Only where such draws are too rare does it build one, within the family's range. It then *blends*
//! that with plain draws, which wears away the marks of building. A family with a pattern is never
//! built, since that would break the pattern.
//!
//! The steps and budgets, and the order in which random numbers are drawn, are a lasting promise:
//! they decide which dungeon a seed gives.

use foldhash::HashMap;

use super::edition::Edition;
use super::family::Family;
use super::goal::{Distance, Goal};
use super::mutation::Candidate;
use super::random::{Dice, Key};
use super::recipe::Recipe;
use super::screen::{LANES, Screen};
use super::terrain::Terrain;
use super::traps::Trap;
use crate::analysis::shortcuts::Shortcut;
use crate::error::{Error, Result};
use crate::grid::cells::{CellSlice, Cells};
use crate::grid::source::Source;
use crate::grid::{Shape, View};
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
/// The plain draws that come before building.
const DRAWS_BEFORE_BUILDING: Allowance = Allowance {
    rooms: 1 << 17,
    least_draws: 32,
};
/// Those of a family that is never built. More would change no dungeon, but only refuse fewer.
const DRAWS_BEFORE_GIVING_UP: Allowance = Allowance {
    rooms: 1 << 24,
    least_draws: 1024,
};
/// Rooms that may be evaluated in blending, and in sliding the cells that blending leaves.
const BLEND_BUDGET: u64 = 1 << 17;
const SLIDE_BUDGET: u64 = 1 << 26;
/// How many plain draws a built dungeon is blended with: as many as [`BLEND_BUDGET`] allows, within
/// these bounds. The marks of building show most in a small one.
const LEAST_BLENDS: u64 = 2;
const MOST_BLENDS: u64 = 16;
/// Into how many runs of rooms a dungeon is cut for blending, at most.
const RUNS: usize = 64;

/// An engine that solves each candidate in one piece, on the calling thread.
pub(super) fn engine_for(engine: &Engine) -> Engine {
    let mut engine = engine.clone().with_memory(usize::MAX);
    engine.sizes = TileSizes {
        route_leaf: u64::MAX,
        ..TileSizes::default()
    };
    engine
}

/// How long plain draws go on.
struct Allowance {
    /// Rooms that may be evaluated.
    rooms: u64,
    /// The draws that even the largest dungeon gets.
    least_draws: u64,
}

/// What the search for one dungeon has used.
#[derive(Default)]
struct Effort {
    evaluations: u64,
    /// Of the [`BUDGET`].
    spent: u64,
}

impl Effort {
    fn count(&mut self, shape: Shape) {
        self.evaluations += 1;
        self.spent += shape.cells() + OVERHEAD;
    }

    fn is_exhausted(&self) -> bool {
        self.spent >= BUDGET
    }
}

pub(super) struct Search<'a> {
    recipe: &'a Recipe,
    goal: Goal,
    solver: Solver<'a>,
    candidate: Candidate,
    screen: Option<Screen>,
    /// The last draw.
    drawn: Cells,
    /// The family's range of cells for each shape so far, since it is slow to work out.
    ranges: HashMap<Shape, (i64, i64)>,
    /// The traps that would help the dungeon as it was last kept, and as it was last evaluated.
    helpful_traps: Vec<Trap>,
    evaluated_traps: Vec<Trap>,
}

impl<'a> Search<'a> {
    pub fn new(recipe: &'a Recipe, engine: &'a Engine) -> Self {
        let goal = Goal::of(recipe);
        let mut screen = None;
        if goal.must_defeat(Shortcut::method("forward-min-need")) {
            screen = Screen::of(recipe, engine.kernel);
        }
        Self {
            recipe,
            goal,
            screen,
            solver: Solver::new(engine),
            candidate: Candidate::default(),
            drawn: Cells::default(),
            ranges: HashMap::default(),
            helpful_traps: Vec::new(),
            evaluated_traps: Vec::new(),
        }
    }

    pub fn find(&mut self, key: Key) -> Result<View<'_>> {
        let mut dice = Dice::new(key);
        match self.recipe.drawn_as() {
            Edition::One => self.build(&mut dice)?,
            Edition::Two if self.recipe.family.has_pattern() => {
                let mut effort = Effort::default();
                if !self.draw_until_met(DRAWS_BEFORE_GIVING_UP, &mut dice, &mut effort)? {
                    return Err(self.give_up_drawing(&effort));
                }
            }
            Edition::Two => {
                let mut effort = Effort::default();
                if !self.draw_until_met(DRAWS_BEFORE_BUILDING, &mut dice, &mut effort)? {
                    self.build_and_blend(&mut dice)?;
                }
            }
        }
        Ok(self.found())
    }

    pub fn found(&self) -> View<'_> {
        View::new(CellSlice::I64(&self.candidate.cells), self.candidate.shape)
    }

    pub fn build_and_blend(&mut self, dice: &mut Dice) -> Result<()> {
        self.build(dice)?;
        self.blend(dice)
    }

    /// Whether a plain draw met the goal before the allowance ran out.
    fn draw_until_met(
        &mut self,
        allowance: Allowance,
        dice: &mut Dice,
        effort: &mut Effort,
    ) -> Result<bool> {
        self.solver.engine.monitor.check()?;
        let mut may_meet_goal = [true; LANES];
        while effort.spent < allowance.rooms || effort.evaluations < allowance.least_draws {
            if let Some(screen) = &mut self.screen {
                let lane = effort.evaluations as usize % LANES;
                if lane == 0 {
                    let mut ahead = dice.clone();
                    let keys = std::array::from_fn(|_| pass_draw(&mut ahead));
                    may_meet_goal = screen.defeats_forward_min_need(keys);
                }
                if !may_meet_goal[lane] {
                    pass_draw(dice);
                    effort.count(screen.shape);
                    continue;
                }
            }
            let shape = self.recipe.shape(dice.key());
            self.draw_plainly(shape, dice)?;
            self.adopt_draw(shape);
            effort.count(shape);
            let grid = View::new(self.drawn.open(), shape);
            let cells = &self.candidate.cells;
            if self.goal.is_met(&grid, cells, &mut self.solver)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn build(&mut self, dice: &mut Dice) -> Result<()> {
        let mut effort = Effort::default();
        let mut attempt = 0;
        while !effort.is_exhausted() {
            self.solver.engine.monitor.check()?;
            self.draw_start(attempt, dice)?;
            if self.climb(dice, &mut effort)?.is_zero() {
                return Ok(());
            }
            attempt += 1;
        }
        Err(self.give_up(&effort))
    }

    /// Makes the dungeon that was just built tend toward a plain draw that meets the goal. Each
    /// change is a step of Metropolis or slice sampling.
    fn blend(&mut self, dice: &mut Dice) -> Result<()> {
        let shape = self.candidate.shape;
        let rooms = self.candidate.cells.len();
        let run_len = rooms.div_ceil(RUNS);
        let cost_of_one = rooms.div_ceil(run_len) as u64 * (shape.cells() + OVERHEAD);
        let blends = (BLEND_BUDGET / cost_of_one).clamp(LEAST_BLENDS, MOST_BLENDS);

        let mut edits = self.edits();
        let mut effort = Effort::default();
        for round in 0..blends {
            self.take_over_runs(run_len, dice)?;
            if round == 0 {
                edits.retain(|&(room, cell)| self.candidate.cells[room] == cell);
            }
            for &(room, _) in &edits {
                self.slide(room, dice, &mut effort)?;
            }
        }
        Ok(())
    }

    /// The rooms that building has changed, with their cells. Those on a bound of the range show
    /// most, so they come first.
    fn edits(&self) -> Vec<(usize, i64)> {
        let Candidate {
            cells, min, max, ..
        } = &self.candidate;
        let mut start = Vec::new();
        self.drawn.open().widen_into(&mut start);
        let rooms = cells.iter().copied().enumerate();
        let mut edits = Vec::from_iter(rooms.filter(|&(room, cell)| cell != start[room]));
        edits.sort_by_key(|(_, cell)| cell != min && cell != max);
        edits
    }

    /// Takes over each run of rooms from a plain draw, unless the goal would then be missed.
    fn take_over_runs(&mut self, run_len: usize, dice: &mut Dice) -> Result<()> {
        self.draw_plainly(self.candidate.shape, dice)?;
        let mut spare = Vec::new();
        self.drawn.open().widen_into(&mut spare);
        let rooms = spare.len();
        for start in (0..rooms).step_by(run_len) {
            let run = start..rooms.min(start + run_len);
            self.candidate.cells[run.clone()].swap_with_slice(&mut spare[run.clone()]);
            if !self.candidate_meets_goal()? {
                self.candidate.cells[run.clone()].copy_from_slice(&spare[run]);
            }
        }
        Ok(())
    }

    /// Draws one cell again, ever nearer to its old value until the goal holds. This moves even a
    /// cell that the goal allows so few values that no plain draw hits one.
    fn slide(&mut self, room: usize, dice: &mut Dice, effort: &mut Effort) -> Result<()> {
        let old = self.candidate.cells[room];
        let mut low = self.candidate.min;
        let mut high = self.candidate.max;
        while effort.spent < SLIDE_BUDGET {
            let new = dice.between(low, high);
            if new == old {
                break;
            }
            self.candidate.cells[room] = new;
            effort.count(self.candidate.shape);
            if self.candidate_meets_goal()? {
                return Ok(());
            }
            if new < old {
                low = new + 1;
            } else {
                high = new - 1;
            }
        }
        self.candidate.cells[room] = old;
        Ok(())
    }

    fn candidate_meets_goal(&mut self) -> Result<bool> {
        let Candidate { cells, shape, .. } = &self.candidate;
        let grid = View::new(CellSlice::I64(cells), *shape);
        self.goal.is_met(&grid, cells, &mut self.solver)
    }

    /// Draws a dungeon to build on. Later attempts also try other ranges than the family's.
    fn draw_start(&mut self, attempt: u32, dice: &mut Dice) -> Result<()> {
        let recipe = self.recipe;
        let shape = recipe.shape(dice.key());
        let (min, max) = match recipe.drawn_as() {
            Edition::One => (recipe.min, recipe.max),
            Edition::Two => self.family_range(shape),
        };
        let keeps_family = attempt < 2 || attempt.is_multiple_of(2);
        let range = if keeps_family {
            self.family_range(shape)
        } else {
            (min, dice.between(min, max))
        };
        let family = match attempt {
            0 => recipe.family,
            _ => Family::Uniform,
        };
        self.draw(shape, range, family, dice)?;
        self.adopt_draw(shape);
        self.candidate.min = min;
        self.candidate.max = max;
        Ok(())
    }

    fn draw_plainly(&mut self, shape: Shape, dice: &mut Dice) -> Result<()> {
        let range = self.family_range(shape);
        self.draw(shape, range, self.recipe.family, dice)
    }

    fn draw(
        &mut self,
        shape: Shape,
        range: (i64, i64),
        family: Family,
        dice: &mut Dice,
    ) -> Result<()> {
        let kernel = self.solver.engine.kernel;
        let terrain = Terrain::new(dice.key(), shape, range, family, kernel);
        self.drawn.clear();
        terrain.load(&shape.whole(), &mut self.drawn)
    }

    fn adopt_draw(&mut self, shape: Shape) {
        self.candidate.shape = shape;
        self.candidate.cells.clear();
        self.drawn.open().widen_into(&mut self.candidate.cells);
    }

    fn family_range(&mut self, shape: Shape) -> (i64, i64) {
        let Recipe {
            family, min, max, ..
        } = *self.recipe;
        let range = self.ranges.entry(shape);
        *range.or_insert_with(|| family.range(shape, min, max))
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
        effort.count(*shape);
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

    fn give_up_drawing(&self, effort: &Effort) -> Error {
        let family = self.recipe.family;
        let size = self.recipe.size();
        let goal = self.recipe.goal();
        let draws = grouped(effort.evaluations);
        Error::usage(format_args!(
            "none of {draws} {family} {size} dungeons meets{goal}, and one that was built to \
             meet it would lose the family's pattern; take another --family or another goal"
        ))
    }

    fn give_up(&self, effort: &Effort) -> Error {
        let Recipe { min, max, .. } = self.recipe;
        let size = self.recipe.size();
        let goal = self.recipe.goal();
        let tries = grouped(effort.evaluations);
        let kind = match self.recipe.drawn_as() {
            Edition::One => size,
            Edition::Two => format!("{} {size}", self.recipe.family),
        };
        Error::usage(format_args!(
            "no {kind} dungeon with cells from {min} to {max} meets{goal} after {tries} tries, \
             so the goal is probably impossible there; allow more rooms or a wider range"
        ))
    }
}

/// Rolls the dice as one draw does, for its shape and then for its cells. Returns the key of those.
#[inline]
fn pass_draw(dice: &mut Dice) -> Key {
    dice.key();
    dice.key()
}
