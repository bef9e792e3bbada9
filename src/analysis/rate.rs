//! How hard a dungeon is, told by which methods get it wrong.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::mistakes::Mistake;
use super::names::find_by_name;
use super::rooms::Rooms;
use crate::error::{Error, Result};
use crate::grid::source::Source;
use crate::solve::Solver;

/// The first of a ladder of methods that gets the answer right. It ranks methods, not people or
/// models.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Tier {
    /// The first room alone gives the answer.
    Trivial,
    /// The greedy route gives it.
    Easy,
    /// Keeping the route with the most health gives it.
    Medium,
    /// Keeping the route that has needed least gives it.
    Hard,
    /// None of those does.
    Expert,
}

impl Tier {
    pub(crate) const ALL: [Self; 5] = [
        Self::Trivial,
        Self::Easy,
        Self::Medium,
        Self::Hard,
        Self::Expert,
    ];

    /// The method that earns each tier between the first and the last.
    pub(crate) const LADDER: [(Self, Mistake); 3] = [
        (Self::Easy, Mistake::named("greedy")),
        (Self::Medium, Mistake::named("forward-max-sum")),
        (Self::Hard, Mistake::named("forward-min-need")),
    ];

    /// The name in results and options.
    pub fn name(self) -> &'static str {
        match self {
            Self::Trivial => "trivial",
            Self::Easy => "easy",
            Self::Medium => "medium",
            Self::Hard => "hard",
            Self::Expert => "expert",
        }
    }

    /// The tier of a dungeon that has rooms. `is_right` says whether a method gives its answer.
    fn of(first_cell: i64, min_health: i64, is_right: impl Fn(Mistake) -> bool) -> Self {
        if first_room_need(first_cell) == min_health.into() {
            return Self::Trivial;
        }
        for (tier, method) in Self::LADDER {
            if is_right(method) {
                return tier;
            }
        }
        Self::Expert
    }
}

impl fmt::Display for Tier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Tier {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        find_by_name("tier", Self::ALL, name)
    }
}

/// What makes a dungeon easy or hard.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Rating {
    /// The least starting health.
    pub min_health: i64,
    /// The first method that gets it right.
    pub tier: Tier,
    /// The mistakes that give another number.
    pub defeats: Vec<Mistake>,
    /// At how many moves of the route the other move, inside the grid, would be fatal on the least
    /// health.
    pub forks: u64,
    /// Whether only one route survives on the least health.
    pub unique_route: bool,
}

/// What the first room alone asks for.
pub(crate) fn first_room_need(first_cell: i64) -> i128 {
    (1 - i128::from(first_cell)).max(1)
}

/// Rates the dungeon whose trail the solver has just found.
pub(crate) fn rate(
    source: &dyn Source,
    min_health: i64,
    solver: &mut Solver<'_>,
) -> Result<Rating> {
    let trail = solver.last_trail();
    let mut rating = Rating {
        min_health,
        tier: Tier::Trivial,
        defeats: Vec::with_capacity(Mistake::COUNT),
        forks: trail.forks,
        // Any other route leaves this one somewhere, and survives only if that move was no fork.
        unique_route: trail.forks == trail.choices,
    };
    if source.shape().is_empty() {
        return Ok(rating);
    }
    let rooms = Rooms::of(source, solver.engine, &mut solver.wide_cells)?;
    for mistake in Mistake::all() {
        if mistake.gives(&rooms, min_health)? != min_health.into() {
            rating.defeats.push(mistake);
        }
    }
    let is_right = |method| !rating.defeats.contains(&method);
    rating.tier = Tier::of(rooms.first_cell()?, min_health, is_right);
    Ok(rating)
}

/// The tier of a dungeon on which these mistakes give the right answer.
pub(crate) fn tier(source: &dyn Source, min_health: i64, right: &[Mistake]) -> Result<Tier> {
    if source.shape().is_empty() {
        return Ok(Tier::Trivial);
    }
    let is_right = |method| right.contains(&method);
    Ok(Tier::of(source.first_cell()?, min_health, is_right))
}

/// The mistakes that give `claimed`.
pub(crate) fn consistent_with(
    source: &dyn Source,
    min_health: i64,
    claimed: i64,
    solver: &mut Solver<'_>,
) -> Result<Vec<Mistake>> {
    if source.shape().is_empty() {
        return Ok(Vec::new());
    }
    let rooms = Rooms::of(source, solver.engine, &mut solver.wide_cells)?;
    let mut mistakes = Vec::new();
    for mistake in Mistake::all() {
        if mistake.gives(&rooms, min_health)? == claimed.into() {
            mistakes.push(mistake);
        }
    }
    Ok(mistakes)
}
