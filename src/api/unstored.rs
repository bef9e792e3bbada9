//! A generated dungeon of any size that takes no memory.

use std::fmt;
use std::sync::Arc;

use crate::error::Result;
use crate::generate::recipe::Recipe;
use crate::grid::source::Source;
use crate::grid::{GridView, Storage};
use crate::runtime::engine::Engine;
use crate::stress::first_dungeon;

/// The first dungeon of a recipe, as `dungeondp stress` solves it: each cell is made when it is
/// needed. A [`Solver`](crate::Solver) takes a reference to it.
///
/// ```
/// use dungeondp::{Engine, Recipe, UnstoredGrid};
///
/// let engine = Engine::new();
/// let huge = UnstoredGrid::new(&engine, &Recipe::new(1).with_size("1000000x1000000")?)?;
/// let last = 999_900..1_000_000;
/// let corner = engine.solver().rectangle(&huge, last.clone(), last, &[], &[])?;
/// assert_eq!(corner.top.len(), 100);
/// # Ok::<(), dungeondp::Error>(())
/// ```
#[derive(Clone)]
pub struct UnstoredGrid(Arc<dyn Source>);

impl UnstoredGrid {
    /// Fails if the recipe contradicts itself, or has a goal.
    pub fn new(engine: &Engine, recipe: &Recipe) -> Result<Self> {
        Ok(Self(Arc::new(first_dungeon(engine, recipe)?)))
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.0.shape().rows
    }

    /// The number of columns.
    pub fn cols(&self) -> usize {
        self.0.shape().cols
    }
}

impl<'a> From<&'a UnstoredGrid> for GridView<'a> {
    fn from(grid: &'a UnstoredGrid) -> Self {
        Self(Storage::Large(&grid.0))
    }
}

impl fmt::Debug for UnstoredGrid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "UnstoredGrid({})", self.0.shape())
    }
}
