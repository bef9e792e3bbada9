//! Test sets: what closes the gaps of an audited one, and the one that `judge` has built in.

use super::Generator;
use super::family::Family;
use super::recipe::Recipe;
use crate::analysis::audit::{Audit, Limits};
use crate::analysis::mistakes::Mistake;
use crate::analysis::rate::Tier;
use crate::error::{ErrorKind, Result};
use crate::grid::{Grid, Shape};
use crate::runtime::engine::Engine;

/// What closes the gaps of a test set.
#[derive(Default)]
pub(crate) struct Fill {
    pub fillers: Vec<Filler>,
    /// The mistakes that nothing within the limits was found to expose.
    pub unexposed: Vec<Mistake>,
}

pub(crate) struct Filler {
    /// The gap that it closes, such as `greedy` or `one-row`.
    pub gap: String,
    pub grid: Grid,
}

/// Small dungeons within the audit's limits for its uncaught mistakes and missing shapes.
pub(crate) fn fill(engine: &Engine, audit: &Audit) -> Result<Fill> {
    let limits = &audit.limits;
    // A set that has grown gets other dungeons, so that filling it again adds no duplicate.
    let seed = audit.dungeons;
    let base = Recipe {
        min: limits.min,
        max: limits.max,
        ..Recipe::new(seed)
    };
    let mut fill = Fill::default();
    for mistake in audit.uncaught() {
        match find_exposing(mistake, &base, limits, engine)? {
            Some(grid) => {
                let gap = mistake.to_string();
                fill.fillers.push(Filler { gap, grid });
            }
            None => fill.unexposed.push(mistake),
        }
    }

    let allows_losses = limits.min < 0;
    let family = if allows_losses {
        Family::Harsh
    } else {
        Family::Uniform
    };
    for kind in audit.missing_shape_kinds() {
        let mut recipe = base.clone().sized(kind.example(limits));
        recipe.family = family;
        let gap = kind.name().replace(' ', "-");
        let grid = Generator::new(engine, &recipe, 1)?.grid(0)?;
        fill.fillers.push(Filler { gap, grid });
    }
    Ok(fill)
}

/// Tries a small shape and then a large one: with mild cells, `capped-search` needs a long route.
fn find_exposing(
    mistake: Mistake,
    base: &Recipe,
    limits: &Limits,
    engine: &Engine,
) -> Result<Option<Grid>> {
    let at_most = |rows, cols| Shape::new(limits.rows.min(rows), limits.cols.min(cols));
    let mut shapes = vec![at_most(3, 4), at_most(200, 200)];
    shapes.dedup();
    for shape in shapes {
        let mut recipe = base.clone().sized(shape);
        recipe.defeats = vec![mistake];
        let index = mistake.index() as u64;
        let found = Generator::new(engine, &recipe, 1).and_then(|generator| generator.grid(index));
        match found {
            Ok(grid) => return Ok(Some(grid)),
            // The goal cannot be met at this shape.
            Err(error) if error.kind() == ErrorKind::Usage => {}
            Err(error) => return Err(error),
        }
    }
    Ok(None)
}

/// The edge cases and well-known examples of the built-in set.
const FIXED_GRIDS: [&str; 10] = [
    "[[0]]",
    "[[5]]",
    "[[-5]]",
    "[[1000]]",
    "[[-1000]]",
    "[[0,-3]]",
    "[[-3],[5]]",
    "[[0,0],[0,0]]",
    "[[1,-3,3],[0,-2,0],[-3,-3,-3]]",
    "[[-2,-3,3],[-5,-10,1],[10,30,-5]]",
];
/// The problem's number on LeetCode.
const BUILT_IN_SEED: u64 = 174;

/// From small to large, within 200x200 and cells within 1000 of 0.
pub(crate) fn built_in(engine: &Engine) -> Result<Vec<Grid>> {
    let mut set = SetBuilder {
        engine,
        grids: Vec::new(),
    };
    for text in FIXED_GRIDS {
        set.grids.push(text.parse()?);
    }
    set.add_mistakes()?;
    set.add_tiers()?;
    set.add_thin_shapes()?;
    set.add_large_shapes()?;
    set.grids.sort_by_key(|grid| grid.shape.cells());
    Ok(set.grids)
}

struct SetBuilder<'a> {
    engine: &'a Engine,
    grids: Vec<Grid>,
}

impl SetBuilder<'_> {
    fn add(&mut self, count: u64, recipe: &Recipe) -> Result<()> {
        let generator = Generator::new(self.engine, recipe, count)?;
        for index in 0..count {
            self.grids.push(generator.grid(index)?);
        }
        Ok(())
    }

    fn add_mistakes(&mut self) -> Result<()> {
        for mistake in Mistake::all() {
            let seed = mistake.index() as u64;
            // The answer of a small dungeon never reaches the cap.
            let mut recipe = if mistake == Mistake::named("capped-search") {
                medium(seed)
            } else {
                small(seed)
            };
            recipe.defeats = vec![mistake];
            self.add(3, &recipe)?;
        }
        Ok(())
    }

    fn add_tiers(&mut self) -> Result<()> {
        for tier in Tier::ALL {
            let mut recipe = medium(tier as u64);
            recipe.tier = Some(tier);
            self.add(4, &recipe)?;
        }
        Ok(())
    }

    fn add_thin_shapes(&mut self) -> Result<()> {
        for (rows, cols) in [(1, 9), (9, 1), (2, 30), (30, 2), (1, 200), (200, 1)] {
            self.add(2, &sized(rows, cols, Family::Balanced))?;
        }
        Ok(())
    }

    fn add_large_shapes(&mut self) -> Result<()> {
        let expert = Recipe {
            tier: Some(Tier::Expert),
            ..sized(200, 200, Family::Balanced)
        };
        let all_worst_cells = Recipe {
            max: -1000,
            ..sized(200, 200, Family::Uniform)
        };
        self.add(1, &sized(200, 37, Family::Planted))?;
        self.add(1, &sized(41, 200, Family::Uniform))?;
        self.add(1, &expert)?;
        self.add(1, &sized(200, 200, Family::Harsh))?;
        self.add(1, &all_worst_cells)
    }
}

fn small(seed: u64) -> Recipe {
    Recipe {
        rows: 2..=5,
        cols: 2..=5,
        min: -20,
        max: 20,
        ..Recipe::new(seed)
    }
}

fn medium(seed: u64) -> Recipe {
    Recipe {
        rows: 4..=9,
        cols: 4..=9,
        ..Recipe::new(seed)
    }
}

fn sized(rows: usize, cols: usize, family: Family) -> Recipe {
    Recipe {
        family,
        ..Recipe::new(BUILT_IN_SEED).sized(Shape::new(rows, cols))
    }
}
