//! Seeded dungeons.

pub(crate) mod dataset;
mod distinct;
mod document;
pub(crate) mod edition;
pub(crate) mod family;
pub(crate) mod feed;
pub(crate) mod gaps;
mod goal;
pub(crate) mod labels;
mod lanes;
mod mutation;
mod noise;
pub(crate) mod plan;
pub(crate) mod prompt;
mod random;
pub(crate) mod recipe;
mod scores;
mod screen;
mod search;
pub(crate) mod series;
pub(crate) mod shard;
mod solution;
pub(crate) mod splits;
pub(crate) mod suite;
pub(crate) mod task;
pub(crate) mod template;
pub(crate) mod terrain;
#[cfg(test)]
mod tests;
mod traps;

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use random::Key;
use recipe::Recipe;
use search::Search;
use terrain::Terrain;

use crate::analysis::leak::Corpus;
use crate::error::{Error, Result};
use crate::grid::cells::{Cells, Width};
use crate::grid::source::Source;
use crate::grid::{Grid, Shape, View};
use crate::runtime::engine::Engine;
use crate::text::units::grouped;

/// A dungeon with more rooms is made tile by tile whenever it is needed.
const MAX_HELD_CELLS: u64 = 1 << 18;
/// How much longer a dungeon takes if it has a goal, roughly.
const COST_OF_A_GOAL: u64 = 32;
/// What a record costs besides its cells, in cells.
const COST_OF_A_RECORD: u64 = 16;
/// The bytes that a cell takes with its text and labels, roughly.
const BYTES_PER_CELL: u64 = 12;

/// Draws the dungeons of one recipe by their index. A [`series`] has one for each part of a plan.
#[derive(Clone, Debug)]
pub(crate) struct Sampler {
    pub recipe: Recipe,
    pub engine: Engine,
    search_engine: Engine,
    /// The recipe's name in a plan.
    part: Option<String>,
    root: Key,
    /// No dungeon may have leaked from these.
    excluded: Option<Arc<Corpus>>,
    /// For each dungeon that was drawn again to be distinct, which draw counts.
    redraws: Arc<HashMap<u64, u64>>,
}

impl Sampler {
    /// Ready for the dungeons before `end`.
    pub fn new(engine: &Engine, recipe: &Recipe, end: u64) -> Result<Arc<Self>> {
        Self::of_part(engine, recipe, None, None, end)
    }

    fn of_part(
        engine: &Engine,
        recipe: &Recipe,
        part: Option<&str>,
        excluded: Option<Arc<Corpus>>,
        end: u64,
    ) -> Result<Arc<Self>> {
        recipe.check()?;
        let mut sampler = Self {
            recipe: recipe.clone(),
            engine: engine.clone(),
            search_engine: search::engine_for(engine),
            part: part.map(str::to_owned),
            root: edition::root_key(recipe, part),
            excluded,
            redraws: Arc::default(),
        };
        if recipe.distinct {
            sampler.redraws = Arc::new(distinct::find_redraws(&sampler, end)?);
        }
        Ok(Arc::new(sampler))
    }

    /// The same dungeons, made on another engine.
    pub fn on(&self, engine: &Engine) -> Arc<Self> {
        Arc::new(Self {
            engine: engine.clone(),
            search_engine: search::engine_for(engine),
            ..self.clone()
        })
    }

    /// Dungeon `index`, in memory.
    pub fn grid(&self, index: u64) -> Result<Grid> {
        let mut buffer = Cells::default();
        let made = Maker::new(self).make_chosen(index, &mut buffer)?;
        made.inspect(&buffer, |source| source.to_grid(&self.engine))
    }

    /// Dungeon `index` of a recipe with no goal.
    pub fn terrain(&self, index: u64) -> Terrain {
        Maker::new(self).terrain(self.key(index, 0))
    }

    fn key(&self, index: u64, draw: u64) -> Key {
        self.root.child(draw).child(index)
    }

    fn is_excluded(&self, source: &dyn Source) -> Result<bool> {
        match &self.excluded {
            Some(corpus) => Ok(corpus.leak_of(source)?.is_some()),
            None => Ok(false),
        }
    }

    /// The last draw that is tried for a dungeon which must differ from `taken` others, and from the
    /// excluded ones and their transposes. If one equally likely dungeon were left, this many draws
    /// would miss it once in 10^13 runs.
    fn last_draw(&self, taken: u64) -> u64 {
        let excluded = self.excluded.as_ref().map_or(0, |corpus| corpus.len());
        30 * (taken + 2 * excluded) + 1001
    }

    /// Cuts `indices` into runs that are each worth one task.
    fn blocks(
        &self,
        indices: Range<u64>,
        bytes_per_cell: u64,
    ) -> impl Iterator<Item = Range<u64>> + Send + use<> {
        let cells = self.recipe.largest().cells();
        let mut cost = cells.saturating_add(COST_OF_A_RECORD);
        if self.recipe.has_goal() {
            cost = cost.saturating_mul(COST_OF_A_GOAL);
        }
        let len = (self.engine.sizes.chunk as u64 / bytes_per_cell / cost).max(1);
        let end = indices.end;
        indices
            .step_by(len as usize)
            .map(move |start| start..end.min(start.saturating_add(len)))
    }
}

/// Makes one dungeon after another, on one thread.
struct Maker<'a> {
    sampler: &'a Sampler,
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

impl Made {
    /// Shows the dungeon to `look`. `buffer` is the one that it was made in.
    fn inspect<T>(&self, buffer: &Cells, look: impl FnOnce(&dyn Source) -> Result<T>) -> Result<T> {
        match self {
            Self::Held(shape) => look(&View::new(buffer.open(), *shape)),
            Self::Large(terrain) => look(terrain),
        }
    }
}

impl<'a> Maker<'a> {
    fn new(sampler: &'a Sampler) -> Self {
        let mut search = None;
        if sampler.recipe.has_goal() {
            search = Some(Search::new(&sampler.recipe, &sampler.search_engine));
        }
        Self {
            sampler,
            search,
            last_range: None,
        }
    }

    #[inline]
    fn make(&mut self, key: Key, out: &mut Cells) -> Result<Made> {
        if let Some(search) = &mut self.search {
            let recipe = &self.sampler.recipe;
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

    /// Makes dungeon `index`: the draw that is distinct, or else the first that is not excluded.
    #[inline]
    fn make_chosen(&mut self, index: u64, out: &mut Cells) -> Result<Made> {
        let sampler = self.sampler;
        if sampler.excluded.is_none() || sampler.redraws.contains_key(&index) {
            let draw = sampler.redraws.get(&index).copied().unwrap_or(0);
            return self.make(sampler.key(index, draw), out);
        }
        let last_draw = sampler.last_draw(0);
        for draw in 0..=last_draw {
            let made = self.make(sampler.key(index, draw), out)?;
            if !made.inspect(out, |source| sampler.is_excluded(source))? {
                return Ok(made);
            }
            out.discard();
            sampler.engine.monitor.check()?;
        }
        Err(Error::usage(format_args!(
            "--exclude rules out all of {} draws at size {}; allow more rooms or a wider range",
            grouped(last_draw + 1),
            sampler.recipe.size()
        )))
    }

    fn terrain(&mut self, key: Key) -> Terrain {
        let Sampler { recipe, engine, .. } = self.sampler;
        let shape = recipe.shape(key.child(0));
        let range = match self.last_range {
            Some((last_shape, range)) if last_shape == shape => range,
            _ => recipe.family.range(shape, recipe.min, recipe.max),
        };
        self.last_range = Some((shape, range));
        Terrain::new(key.child(1), shape, range, recipe.family, engine.kernel)
    }
}
