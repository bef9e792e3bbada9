//! How far a dungeon is from a recipe's goal.

use super::recipe::Recipe;
use super::traps::Trap;
use crate::analysis::mistakes::Mistake;
use crate::analysis::rate::{Tier, first_room_need};
use crate::analysis::rooms::Rooms;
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
        let is_met = match must_be {
            MustBe::Right => error == 0,
            MustBe::Wrong => error > 0,
        };
        if !is_met {
            self.unmet_conditions += 1;
            self.total_error += error;
        }
    }
}

pub(super) struct Goal {
    /// What is asked of the first room's need, if a tier is.
    first_room: Option<MustBe>,
    unique_route: bool,
    methods: Vec<(Mistake, MustBe)>,
}

impl Goal {
    pub fn of(recipe: &Recipe) -> Self {
        let mut first_room = None;
        let mut methods = Vec::new();
        if let Some(wanted) = recipe.tier {
            // The method of the wanted tier must be right, and those of all lower tiers wrong.
            let must_be = |tier| {
                if tier == wanted {
                    MustBe::Right
                } else {
                    MustBe::Wrong
                }
            };
            first_room = Some(must_be(Tier::Trivial));
            for (tier, method) in Tier::LADDER {
                if tier <= wanted {
                    methods.push((method, must_be(tier)));
                }
            }
        }
        // The order in which the mistakes are named must not change the dungeons.
        for mistake in Mistake::all() {
            if recipe.defeats.contains(&mistake) {
                methods.push((mistake, MustBe::Wrong));
            }
        }
        Self {
            first_room,
            unique_route: recipe.unique_route,
            methods,
        }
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
        if let Some(must_be) = self.first_room {
            distance.require(must_be, first_room_need(cells[0]).abs_diff(answer.into()));
        }
        if self.unique_route {
            let other_ways_to_survive = trail.choices - trail.forks;
            distance.require(MustBe::Right, other_ways_to_survive.into());
        }
        let rooms = Rooms::held(cells, shape);
        helpful_traps.clear();
        for &(method, must_be) in &self.methods {
            let error = method.gives(&rooms, answer)?.abs_diff(answer.into());
            distance.require(must_be, error);
            if must_be == MustBe::Wrong
                && error == 0
                && let Some(trap) = Trap::against(method)
            {
                helpful_traps.push(trap);
            }
        }
        Ok(distance)
    }
}
