//! Mutates a dungeon toward a goal.
//!
//! A change is kept unless it leaves the dungeon further from the goal. Changes build traps, or touch the best route
//! and its neighbours, since in a large grid nothing else moves the answer. A search that stalls starts again from
//! a new draw. Its steps are a lasting promise too: they decide which dungeon a seed gives.

use super::family::Family;
use super::random::{Dice, Key};
use super::recipe::Recipe;
use super::terrain::Terrain;
use super::traps::Site;
use crate::analysis::mistakes::{self, Mistake};
use crate::analysis::rate::{Tier, first_room_need};
use crate::analysis::rooms::Rooms;
use crate::error::{Error, Result};
use crate::grid::cells::{CellSlice, Cells};
use crate::grid::source::Source;
use crate::grid::{Shape, View};
use crate::runtime::engine::{Engine, TileSizes};
use crate::solve::Solver;
use crate::text::units::grouped;

/// Rooms that may be looked at for one dungeon. It is counted, not timed, so that giving up is repeatable too.
const BUDGET: u64 = 300_000_000;
/// What a look costs besides its rooms.
const OVERHEAD: u64 = 40;
/// Changes in a row that may bring no gain.
const PATIENCE: usize = 30;

const MAX_SUM: Mistake = Mistake::named("forward-max-sum");
const MIN_NEED: Mistake = Mistake::named("forward-min-need");

/// How many conditions are unmet, then by how much.
type Distance = (u32, u128);

/// An engine that solves each candidate in one piece, on the calling thread.
pub(super) fn engine_for(engine: &Engine) -> Engine {
    let mut engine = engine.clone().with_memory(usize::MAX);
    engine.sizes = TileSizes {
        route_leaf: u64::MAX,
        ..TileSizes::default()
    };
    engine
}

pub(super) struct Search<'a> {
    recipe: &'a Recipe,
    solver: Solver<'a>,
    /// Methods, and whether each must be right.
    methods: Vec<(Mistake, bool)>,
    shape: Shape,
    cells: Vec<i64>,
    /// The rooms of the best route, and the health on leaving each.
    route: Vec<usize>,
    healths: Vec<i128>,
    /// The methods that have a trap and must be wrong, but were right at the last look; and in the dungeon as kept.
    seen_untrapped: Vec<Mistake>,
    untrapped: Vec<Mistake>,
    /// The rooms that the last change touched, with their old cells.
    undo: Vec<(usize, i64)>,
}

impl<'a> Search<'a> {
    pub fn new(recipe: &'a Recipe, engine: &'a Engine) -> Self {
        let ladder = Tier::LADDER
            .iter()
            .filter(|(tier, _)| Some(*tier) <= recipe.tier)
            .map(|&(tier, method)| (method, Some(tier) == recipe.tier));
        // The order in which the mistakes are named must not change the dungeons.
        let defeated = Mistake::all().filter(|mistake| recipe.defeats.contains(mistake));
        let methods = ladder
            .chain(defeated.map(|mistake| (mistake, false)))
            .collect();
        Self {
            recipe,
            solver: Solver::new(engine),
            methods,
            shape: Shape::default(),
            cells: Vec::new(),
            route: Vec::new(),
            healths: Vec::new(),
            seen_untrapped: Vec::new(),
            untrapped: Vec::new(),
            undo: Vec::new(),
        }
    }

    pub fn find(&mut self, key: Key) -> Result<View<'_>> {
        let (mut dice, mut spent, mut looks) = (Dice::new(key), 0, 0);
        for attempt in 0.. {
            self.solver.engine.monitor.check()?;
            self.start(attempt, &mut dice)?;
            let (mut best, mut stalled) = ((u32::MAX, 0), 0);
            while stalled < PATIENCE && spent < BUDGET {
                let distance = self.distance()?;
                (spent, looks) = (spent + self.shape.cells() + OVERHEAD, looks + 1);
                if distance.0 == 0 {
                    return Ok(View::new(CellSlice::I64(&self.cells), self.shape));
                }
                stalled = if distance < best { 0 } else { stalled + 1 };
                if distance <= best {
                    best = distance;
                    self.keep();
                } else {
                    self.undo
                        .iter()
                        .rev()
                        .for_each(|&(room, cell)| self.cells[room] = cell);
                }
                self.change(&mut dice)?;
            }
            if spent >= BUDGET {
                break;
            }
        }
        let Recipe { min, max, .. } = self.recipe;
        Err(Error::usage(format_args!(
            "no {} dungeon with cells from {min} to {max} meets{} after {} tries, \
             so the goal is probably impossible there; \
             allow more rooms or a wider range",
            self.recipe.size(),
            self.recipe.goal(),
            grouped(looks)
        )))
    }

    /// Draws a new dungeon. Later attempts also try other ranges than the family's.
    fn start(&mut self, attempt: u32, dice: &mut Dice) -> Result<()> {
        let Recipe {
            family, min, max, ..
        } = *self.recipe;
        self.shape = self.recipe.shape(dice.key());
        let keeps_family = attempt < 2 || attempt.is_multiple_of(2);
        let range = if keeps_family {
            family.range(self.shape, min, max)
        } else {
            (min, dice.between(min, max))
        };
        let terrain = Terrain::new(
            dice.key(),
            self.shape,
            range,
            family == Family::Planted && attempt == 0,
            self.solver.engine.kernel,
        );
        let mut cells = Cells::default();
        terrain.load(&self.shape.whole(), &mut cells)?;
        self.cells.clear();
        cells.open().widen_into(&mut self.cells);
        Ok(())
    }

    /// Adopts the dungeon of the last look.
    fn keep(&mut self) {
        let trail = self.solver.last_trail();
        let mut health = trail.min_health;
        self.route.clear();
        self.healths.clear();
        for room in trail
            .route
            .rooms()
            .map(|(row, col)| row * self.shape.cols + col)
        {
            health += i128::from(self.cells[room]);
            self.route.push(room);
            self.healths.push(health);
        }
        std::mem::swap(&mut self.untrapped, &mut self.seen_untrapped);
    }

    fn distance(&mut self) -> Result<Distance> {
        let (answer, trail) = self
            .solver
            .trail(&View::new(CellSlice::I64(&self.cells), self.shape))?;
        let mut distance = (0, 0);
        let mut want = |must_be_right: bool, error: u128| {
            if must_be_right != (error == 0) {
                distance = (distance.0 + 1, distance.1 + error);
            }
        };
        if let Some(tier) = self.recipe.tier {
            want(
                tier == Tier::Trivial,
                first_room_need(self.cells[0]).abs_diff(answer.into()),
            );
        }
        if self.recipe.unique_route {
            want(true, (trail.choices - trail.forks).into());
        }
        let rooms = Rooms::held(&self.cells, self.shape);
        self.seen_untrapped.clear();
        for &(method, must_be_right) in &self.methods {
            let error = method.gives(&rooms, answer)?.abs_diff(answer.into());
            want(must_be_right, error);
            self.seen_untrapped.extend(
                (!must_be_right && error == 0 && [MAX_SUM, MIN_NEED].contains(&method))
                    .then_some(method),
            );
        }
        Ok(distance)
    }

    fn change(&mut self, dice: &mut Dice) -> Result<()> {
        self.undo.clear();
        if !self.untrapped.is_empty() && dice.below(3) > 0 {
            let site = Site {
                recipe: self.recipe,
                cells: &self.cells,
                route: &self.route,
                healths: &self.healths,
            };
            let trap = if self.untrapped[dice.below(self.untrapped.len())] == MAX_SUM {
                site.bait(dice)
            } else {
                Some(site.dip(dice))
            };
            for (room, cell) in trap.into_iter().flatten() {
                self.undo.push((room, self.cells[room]));
                self.cells[room] =
                    cell.clamp(self.recipe.min.into(), self.recipe.max.into()) as i64;
            }
        }
        if self.undo.is_empty() {
            self.change_blindly(dice)
        } else {
            Ok(())
        }
    }

    fn change_blindly(&mut self, dice: &mut Dice) -> Result<()> {
        let Shape { rows, cols } = self.shape;
        let (one, other) = (dice.below(self.route.len()), dice.below(self.route.len()));
        let (early, late) = (one.min(other), one.max(other));
        let raises = dice.below(2) == 0;
        match dice.below(8) {
            0 => self.shift(dice.below(rows * cols), raises, dice),
            1 => self.shift(self.route[one], raises, dice),
            // A dip and a potion set the lowest point against the total, which is what forward methods miss.
            2 => {
                self.shift(self.route[early], raises, dice);
                self.shift(self.route[late], !raises, dice);
            }
            3 | 4 => {
                let (row, col) = (self.route[one] / cols, self.route[one] % cols);
                let (row, col) = if dice.below(2) == 0 {
                    (row + 1, col.saturating_sub(1))
                } else {
                    (row.saturating_sub(1), col + 1)
                };
                self.shift(row.min(rows - 1) * cols + col.min(cols - 1), raises, dice);
            }
            5 => (early..=late).for_each(|step| self.shift_some(self.route[step], raises, dice)),
            6 => {
                let mut greedy = vec![0];
                let moved = |right: bool| {
                    greedy.push(greedy[greedy.len() - 1] + if right { 1 } else { cols })
                };
                mistakes::greedy::<i128>(&Rooms::held(&self.cells, self.shape), moved)?;
                // Each of these keeps the greedy route as it is, and brings it closer to the best.
                for (step, &room) in greedy.iter().enumerate() {
                    if room != self.route[step] {
                        self.shift_some(if raises { room } else { self.route[step] }, raises, dice);
                    }
                }
            }
            _ => {
                let first = if dice.below(2) == 0 {
                    0
                } else {
                    self.route.len().saturating_sub(3)
                };
                self.shift(
                    self.route[(first + dice.below(3)).min(self.route.len() - 1)],
                    raises,
                    dice,
                );
            }
        }
        Ok(())
    }

    /// Draws a room's cell again, from above or below its value.
    fn shift(&mut self, room: usize, raises: bool, dice: &mut Dice) {
        let cell = self.cells[room];
        self.undo.push((room, cell));
        self.cells[room] = if raises {
            dice.between(cell, self.recipe.max)
        } else {
            dice.between(self.recipe.min, cell)
        };
    }

    fn shift_some(&mut self, room: usize, raises: bool, dice: &mut Dice) {
        if dice.below(3) == 0 {
            self.shift(room, raises, dice);
        }
    }
}
