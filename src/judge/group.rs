//! The kinds of dungeon that a program's score is broken down by.

use crate::analysis::rate::{self, Tier};
use crate::analysis::weakness::is_large;
use crate::error::Result;
use crate::grid::Grid;
use crate::solve::Solver;

/// A dungeon is in the first group that fits: edge, large, tricky, small.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Group {
    /// One row or one column.
    Edge,
    Small,
    /// Of the tier `hard` or `expert`.
    Tricky,
    /// At least as many rooms as 20x20.
    Large,
}

impl Group {
    pub const ALL: [Self; 4] = [Self::Edge, Self::Small, Self::Tricky, Self::Large];

    pub fn name(self) -> &'static str {
        match self {
            Self::Edge => "edge",
            Self::Small => "small",
            Self::Tricky => "tricky",
            Self::Large => "large",
        }
    }

    pub(super) fn of(grid: &Grid, solver: &mut Solver<'_>) -> Result<Self> {
        if grid.rows() <= 1 || grid.cols() <= 1 {
            return Ok(Self::Edge);
        }
        if is_large(grid.shape) {
            return Ok(Self::Large);
        }
        let view = grid.view();
        let min_health = solver.trail(&view)?.min_health;
        if rate::rate(&view, min_health, solver)?.tier >= Tier::Hard {
            return Ok(Self::Tricky);
        }
        Ok(Self::Small)
    }
}
