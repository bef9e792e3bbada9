//! What closes the gaps of an audited test set.

use super::Sampler;
use super::family::Family;
use super::recipe::Recipe;
use super::suite::NamedGrid;
use crate::analysis::audit::{Audit, Limits};
use crate::analysis::mistakes::Mistake;
use crate::error::{ErrorKind, Result};
use crate::grid::{Grid, Shape};
use crate::runtime::engine::Engine;

/// What closes the gaps of a test set.
#[derive(Default)]
pub(crate) struct Fill {
    /// Each is named for the gap that it closes, such as `fill-greedy` or `fill-one-row`.
    pub fillers: Vec<NamedGrid>,
    /// The mistakes that nothing within the limits was found to expose.
    pub unexposed: Vec<Mistake>,
}

impl Fill {
    fn add(&mut self, gap: &str, grid: Grid) {
        let name = format!("fill-{}", gap.replace(' ', "-"));
        self.fillers.push(NamedGrid { name, grid });
    }
}

/// Dungeons within the audit's limits for its uncaught mistakes and missing shapes, and a flat one.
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
            Some(grid) => fill.add(mistake.name(), grid),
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
        let grid = Sampler::new(engine, &recipe, 1)?.grid(0)?;
        fill.add(kind.name(), grid);
    }
    if audit.lacks_flat_dungeon() {
        fill.add("flat", flat(limits)?);
    }
    Ok(fill)
}

/// Zeros that end in a loss, as far as the limits allow.
fn flat(limits: &Limits) -> Result<Grid> {
    let rows = limits.rows.min(200);
    let cols = limits.cols.min(200);
    let mut cells = vec![0.clamp(limits.min, limits.max); rows * cols];
    cells[rows * cols - 1] = limits.min.max(-1000).min(limits.max);
    Grid::new(rows, cols, &cells)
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
        let found = Sampler::new(engine, &recipe, 1).and_then(|sampler| sampler.grid(index));
        match found {
            Ok(grid) => return Ok(Some(grid)),
            // The goal cannot be met at this shape.
            Err(error) if error.kind() == ErrorKind::Usage => {}
            Err(error) => return Err(error),
        }
    }
    Ok(None)
}
