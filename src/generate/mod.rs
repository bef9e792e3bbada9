//! Seeded dungeons.

mod card;
pub(crate) mod dataset;
mod distinct;
pub(crate) mod family;
mod feed;
mod goal;
mod lanes;
mod manifest;
mod mutation;
mod noise;
pub(crate) mod prompt;
mod random;
pub(crate) mod recipe;
mod search;
pub(crate) mod sets;
pub(crate) mod shard;
pub(crate) mod splits;
pub(crate) mod stress;
pub(crate) mod suite;
pub(crate) mod sweep;
pub(crate) mod task;
mod terrain;
#[cfg(test)]
mod tests;
mod traps;

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::ops::Range;
use std::sync::Arc;
use std::time::SystemTime;

use random::Key;
use recipe::Recipe;
use search::Search;
use terrain::Terrain;

use crate::error::Result;
use crate::grid::cells::{Cells, Width};
use crate::grid::source::Source;
use crate::grid::{Grid, Shape, View};
use crate::runtime::engine::Engine;

/// A dungeon with more rooms is made tile by tile whenever it is needed.
const MAX_HELD_CELLS: u64 = 1 << 18;
/// How much longer a dungeon takes if it has a goal, roughly.
const COST_OF_A_GOAL: u64 = 32;
/// What a record costs besides its cells, in cells.
const COST_OF_A_RECORD: u64 = 16;
/// The bytes that a cell takes with its text and labels, roughly.
const BYTES_PER_CELL: u64 = 12;

#[derive(Debug)]
pub(crate) struct Generator {
    pub recipe: Recipe,
    pub engine: Engine,
    search_engine: Engine,
    /// For each dungeon that was drawn again to be distinct, which draw counts.
    redraws: Arc<HashMap<u64, u64>>,
}

impl Generator {
    /// Ready for the dungeons before `end`.
    pub fn new(engine: &Engine, recipe: &Recipe, end: u64) -> Result<Arc<Self>> {
        recipe.check()?;
        let mut generator = Self {
            recipe: recipe.clone(),
            engine: engine.clone(),
            search_engine: search::engine_for(engine),
            redraws: Arc::default(),
        };
        if recipe.distinct {
            generator.redraws = Arc::new(distinct::find_redraws(&generator, end)?);
        }
        Ok(Arc::new(generator))
    }

    /// The same dungeons, made on another engine.
    pub fn on(&self, engine: &Engine) -> Arc<Self> {
        Arc::new(Self {
            recipe: self.recipe.clone(),
            engine: engine.clone(),
            search_engine: search::engine_for(engine),
            redraws: self.redraws.clone(),
        })
    }

    /// Dungeon `index`, in memory.
    pub fn grid(&self, index: u64) -> Result<Grid> {
        let copy = |source: &dyn Source| source.to_grid(&self.engine);
        Maker::new(self).inspect(self.chosen_key(index), &mut Cells::default(), copy)
    }

    /// Dungeon `index` of a recipe with no goal.
    pub fn terrain(&self, index: u64) -> Terrain {
        Maker::new(self).terrain(self.key(index, 0))
    }

    fn key(&self, index: u64, draw: u64) -> Key {
        Key::of_seed(self.recipe.seed).child(draw).child(index)
    }

    fn chosen_key(&self, index: u64) -> Key {
        self.key(index, self.redraws.get(&index).copied().unwrap_or(0))
    }

    /// Cuts `indices` into runs that are each worth one task.
    fn blocks(&self, indices: Range<u64>) -> impl Iterator<Item = Range<u64>> + Send + use<> {
        let cells = self.recipe.largest().cells();
        let mut cost = cells.saturating_add(COST_OF_A_RECORD);
        if self.recipe.has_goal() {
            cost = cost.saturating_mul(COST_OF_A_GOAL);
        }
        let len = (self.engine.sizes.chunk as u64 / BYTES_PER_CELL / cost).max(1);
        let end = indices.end;
        indices
            .step_by(len as usize)
            .map(move |start| start..end.min(start.saturating_add(len)))
    }
}

/// Makes one dungeon after another, on one thread.
struct Maker<'a> {
    generator: &'a Generator,
    /// Only a recipe with a goal has one.
    search: Option<Search<'a>>,
    /// The family's range of cells for the last shape, since it is slow to work out.
    last_range: Option<(Shape, (i64, i64))>,
}

enum Made {
    /// Its cells were appended to the buffer.
    Held(Shape),
    Large(Terrain),
}

impl<'a> Maker<'a> {
    fn new(generator: &'a Generator) -> Self {
        let mut search = None;
        if generator.recipe.has_goal() {
            search = Some(Search::new(&generator.recipe, &generator.search_engine));
        }
        Self {
            generator,
            search,
            last_range: None,
        }
    }

    #[inline]
    fn make(&mut self, key: Key, out: &mut Cells) -> Result<Made> {
        if let Some(search) = &mut self.search {
            let recipe = &self.generator.recipe;
            let found = search.find(key)?;
            let cells = (0..found.cells.len()).map(|room| found.cells.get(room));
            out.extend_with(Width::of_range(recipe.min, recipe.max), cells);
            return Ok(Made::Held(found.shape));
        }
        let terrain = self.terrain(key);
        let shape = terrain.shape();
        if shape.cells() > MAX_HELD_CELLS {
            return Ok(Made::Large(terrain));
        }
        terrain.load(&shape.whole(), out)?;
        Ok(Made::Held(shape))
    }

    /// Makes a dungeon only to show it to `look`.
    fn inspect<T>(
        &mut self,
        key: Key,
        buffer: &mut Cells,
        look: impl FnOnce(&dyn Source) -> Result<T>,
    ) -> Result<T> {
        buffer.clear();
        match self.make(key, buffer)? {
            Made::Held(shape) => look(&View::new(buffer.open(), shape)),
            Made::Large(terrain) => look(&terrain),
        }
    }

    fn terrain(&mut self, key: Key) -> Terrain {
        let Generator { recipe, engine, .. } = self.generator;
        let shape = recipe.shape(key.child(0));
        let range = match self.last_range {
            Some((last_shape, range)) if last_shape == shape => range,
            _ => recipe.family.range(shape, recipe.min, recipe.max),
        };
        self.last_range = Some((shape, range));
        Terrain::new(key.child(1), shape, range, recipe.family, engine.kernel)
    }
}

/// A seed for a run that was given none. It stays under 2^53, so that any program can hold it
/// exactly.
pub(crate) fn fresh_seed() -> u64 {
    RandomState::new().hash_one(SystemTime::now()) >> 11
}
