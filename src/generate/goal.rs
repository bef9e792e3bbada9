//! How far a dungeon is from a recipe's goal.

use super::recipe::Recipe;
use super::traps::Trap;
use crate::analysis::mistakes::Mistake;
use crate::analysis::rate::Tier;
use crate::analysis::rooms::Rooms;
use crate::analysis::shortcuts::Shortcut;
use crate::error::Result;
use crate::grid::cells::CellSlice;
use crate::grid::{Shape, View};
use crate::solve::Solver;

/// What the goal asks of a method's answer.
#[derive(Clone, Copy, PartialEq)]
enum MustBe {
    Right,
    Wrong,
}

impl MustBe {
    fn allows(self, error: u128) -> bool {
        match self {
            Self::Right => error == 0,
            Self::Wrong => error > 0,
        }
    }
}

/// Distances are compared by their first field, and then by their second.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Distance {
    unmet_conditions: u32,
    /// By how much the methods that must be right are off.
    total_error: u128,
}

impl Distance {
    /// Further than any dungeon can be.
    pub const INFINITE: Self = Self {
        unmet_conditions: u32::MAX,
        total_error: 0,
    };

    pub fn is_zero(self) -> bool {
        self.unmet_conditions == 0
    }

    /// Adds the condition on a method that is off by `error`.
    fn require(&mut self, must_be: MustBe, error: u128) {
        if !must_be.allows(error) {
            self.unmet_conditions += 1;
            self.total_error += error;
        }
    }
}

/// The order in which [`Goal::is_met`] tries conditions, before all others. The first costs nothing,
/// and most draws fail the next.
const TELLING_CONDITIONS: [Condition; 5] = [
    (Shortcut::FirstRoom, MustBe::Right),
    (Shortcut::method("greedy"), MustBe::Right),
    (Shortcut::method("forward-min-need"), MustBe::Wrong),
    (Shortcut::method("forward-max-sum"), MustBe::Wrong),
    (Shortcut::method("split-tables"), MustBe::Wrong),
];

type Condition = (Shortcut, MustBe);

pub(super) struct Goal {
    unique_route: bool,
    /// Their order decides which traps are built, and so which dungeon a seed gives.
    conditions: Vec<Condition>,
    /// The same, in the order that rules a draw out soonest.
    telling_first: Vec<Condition>,
}

impl Goal {
    pub fn of(recipe: &Recipe) -> Self {
        let mut conditions = recipe.tier.map_or_else(Vec::new, conditions_of_tier);
        // The order in which the mistakes are named must not change the dungeons.
        for mistake in Mistake::all() {
            if recipe.defeats.contains(&mistake) {
                conditions.push((Shortcut::Method(mistake), MustBe::Wrong));
            }
        }
        if recipe.no_shortcuts {
            conditions.extend(Shortcut::ALL.map(|shortcut| (shortcut, MustBe::Wrong)));
        }

        let mut telling_first = conditions.clone();
        telling_first.sort_by_key(|condition| {
            let rank = TELLING_CONDITIONS.iter().position(|c| c == condition);
            rank.unwrap_or(usize::MAX)
        });
        Self {
            unique_route: recipe.unique_route,
            conditions,
            telling_first,
        }
    }

    pub fn must_defeat(&self, shortcut: Shortcut) -> bool {
        self.conditions.contains(&(shortcut, MustBe::Wrong))
    }

    /// Whether the distance is zero, with no more work than it takes to tell. `cells` are those of
    /// `grid`, which is solved faster if its own are narrower.
    pub fn is_met(&self, grid: &View<'_>, cells: &[i64], solver: &mut Solver<'_>) -> Result<bool> {
        let answer = solver.min_health(grid)?;
        let rooms = Rooms::held(cells, grid.shape);
        for &(shortcut, must_be) in &self.telling_first {
            if !must_be.allows(shortcut.gives(&rooms, answer)?.abs_diff(answer.into())) {
                return Ok(false);
            }
        }
        if self.unique_route {
            let trail = solver.trail(grid)?;
            return Ok(trail.choices == trail.forks);
        }
        Ok(true)
    }

    /// Leaves the dungeon's trail in `solver`, and in `helpful_traps` one for each method that has
    /// a trap and is still right though it must be wrong.
    pub fn distance(
        &self,
        cells: &[i64],
        shape: Shape,
        solver: &mut Solver<'_>,
        helpful_traps: &mut Vec<Trap>,
    ) -> Result<Distance> {
        let trail = solver.trail(&View::new(CellSlice::I64(cells), shape))?;
        let answer = trail.min_health;
        let mut distance = Distance::default();
        if self.unique_route {
            let other_ways_to_survive = trail.choices - trail.forks;
            distance.require(MustBe::Right, other_ways_to_survive.into());
        }
        let rooms = Rooms::held(cells, shape);
        helpful_traps.clear();
        for &(shortcut, must_be) in &self.conditions {
            let error = shortcut.gives(&rooms, answer)?.abs_diff(answer.into());
            distance.require(must_be, error);
            if must_be == MustBe::Wrong
                && error == 0
                && let Shortcut::Method(method) = shortcut
                && let Some(trap) = Trap::against(method)
            {
                helpful_traps.push(trap);
            }
        }
        Ok(distance)
    }
}

/// The method of the wanted tier must be right, and those of all lower tiers wrong.
fn conditions_of_tier(wanted: Tier) -> Vec<Condition> {
    let must_be = |tier| {
        if tier == wanted {
            MustBe::Right
        } else {
            MustBe::Wrong
        }
    };
    let mut conditions = vec![(Shortcut::FirstRoom, must_be(Tier::Trivial))];
    for (tier, method) in Tier::LADDER {
        if tier <= wanted {
            conditions.push((Shortcut::Method(method), must_be(tier)));
        }
    }
    conditions
}
