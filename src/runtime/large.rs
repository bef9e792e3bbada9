//! What reading and solving agree on about a large grid, so that neither imports the other.

use super::engine::Engine;
use crate::error::Result;
use crate::grid::cells::Cells;
use crate::grid::source::Source;
use crate::grid::{Grid, Shape};

/// What will be done with a large grid, so that a reader can keep it in the cheapest way.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) enum Use {
    /// Only its answer is wanted, which may be found while it is read.
    Answer(Climb),
    #[default]
    Once,
    Often,
}

/// Finds the least health of a grid in one pass over its bands, from the last to the first.
pub(crate) type Climb = fn(&Engine, &dyn Bands) -> Result<i64>;

/// The rows of a grid as bands whose heights show only when they are loaded, as in text that nobody
/// has read yet.
pub(crate) trait Bands: Send + Sync {
    /// The number of bands, and of columns.
    fn shape(&self) -> Shape;

    /// Appends the rows of one band, of which there is at least one.
    fn load(&self, band: usize, out: &mut Cells) -> Result<()>;
}

impl dyn Source + '_ {
    /// All the cells in memory, if they fit the budget.
    pub fn to_grid(&self, engine: &Engine) -> Result<Grid> {
        let shape = self.shape();
        let bytes = u128::from(shape.cells()) * self.width().bytes() as u128;
        engine.afford(bytes, format_args!("holding {shape} rooms"))?;
        Grid::load(self)
    }
}
