//! Seeded dungeons, as a feed of records.

mod card;
pub(crate) mod dataset;
pub(crate) mod family;
mod lanes;
pub(crate) mod prompt;
mod random;
pub(crate) mod recipe;
mod search;
pub(crate) mod sets;
pub(crate) mod stress;
pub(crate) mod task;
mod terrain;
#[cfg(test)]
mod tests;
mod traps;

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use family::Family;
use random::Key;
use recipe::Recipe;
use search::Search;
use terrain::Terrain;

use crate::error::{Error, Result};
use crate::grid::cells::Width;
use crate::grid::fingerprint::fingerprint;
use crate::grid::source::Source;
use crate::grid::{Grid, Shape};
use crate::read::record::{Batch, Chunk, Feed, Origin};
use crate::runtime::engine::Engine;
use crate::runtime::pipeline::{self, ALONE, Stop};
use crate::text::units::{counted, grouped};

/// A dungeon with more rooms is made tile by tile whenever it is needed.
const MAX_HELD_CELLS: u64 = 1 << 18;
/// How much longer a dungeon takes if it has a goal, roughly.
const COST_OF_A_GOAL: u64 = 32;

#[derive(Debug)]
pub(crate) struct Generator {
    pub recipe: Recipe,
    engine: Engine,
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
            generator.redraws = Arc::new(generator.find_redraws(end)?);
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

    pub fn feed(self: &Arc<Self>, indices: Range<u64>) -> impl Feed + use<> {
        let origin = Origin {
            name: "generated".to_owned(),
            skipped_records: indices.start,
            ..Origin::default()
        };
        Generated {
            blocks: self.blocks(indices),
            generator: Arc::clone(self),
            origin: Arc::new(origin),
        }
    }

    /// Dungeon `index`, in memory.
    pub fn grid(&self, index: u64) -> Result<Grid> {
        let (mut batch, origin) = (Batch::default(), Origin::default());
        self.fill([self.chosen_key(index)].into_iter(), &mut batch)?;
        batch.records(&origin).next().map_or_else(
            || Ok(Grid::default()),
            |record| record.dungeon()?.source().to_grid(&self.engine),
        )
    }

    /// Dungeon `index` of a recipe with no goal.
    pub fn terrain(&self, index: u64) -> Terrain {
        self.terrain_of(self.key(index, 0), &mut None)
    }

    fn key(&self, index: u64, draw: u64) -> Key {
        Key::of_seed(self.recipe.seed).child(draw).child(index)
    }

    fn chosen_key(&self, index: u64) -> Key {
        self.key(index, self.redraws.get(&index).copied().unwrap_or(0))
    }

    /// `last` remembers the family's range for the last shape.
    fn terrain_of(&self, key: Key, last: &mut Option<(Shape, (i64, i64))>) -> Terrain {
        let Recipe {
            family, min, max, ..
        } = self.recipe;
        let shape = self.recipe.shape(key.child(0));
        let (_, range) = *last.insert(
            last.filter(|(known, _)| *known == shape)
                .unwrap_or_else(|| (shape, family.range(shape, min, max))),
        );
        Terrain::new(
            key.child(1),
            shape,
            range,
            family == Family::Planted,
            self.engine.kernel,
        )
    }

    fn blocks(&self, indices: Range<u64>) -> impl Iterator<Item = Range<u64>> + Send + use<> {
        let cost = self
            .recipe
            .largest()
            .cells()
            .saturating_add(16)
            .saturating_mul(if self.recipe.has_goal() {
                COST_OF_A_GOAL
            } else {
                1
            });
        let size = (self.engine.sizes.chunk as u64 / 12 / cost).max(1);
        indices
            .clone()
            .step_by(size as usize)
            .map(move |start| start..indices.end.min(start.saturating_add(size)))
    }

    fn fill(&self, keys: impl Iterator<Item = Key>, batch: &mut Batch) -> Result<()> {
        let mut search = self
            .recipe
            .has_goal()
            .then(|| Search::new(&self.recipe, &self.search_engine));
        let mut last_range = None;
        for key in keys {
            let body = if let Some(search) = &mut search {
                let found = search.find(key)?;
                let cells = (0..found.cells.len()).map(|room| found.cells.get(room));
                batch
                    .cells
                    .extend_with(Width::of_range(self.recipe.min, self.recipe.max), cells);
                batch.grid(found.shape)
            } else {
                let terrain = self.terrain_of(key, &mut last_range);
                if terrain.shape().cells() > MAX_HELD_CELLS {
                    batch.source(Arc::new(terrain))
                } else {
                    terrain.load(&terrain.shape().whole(), &mut batch.cells)?;
                    batch.grid(terrain.shape())
                }
            };
            batch.push(body);
        }
        Ok(())
    }

    fn fingerprints(&self, keys: impl Iterator<Item = Key>) -> Result<Vec<u128>> {
        let mut batch = Batch::default();
        self.fill(keys, &mut batch)?;
        batch
            .records(&Origin::default())
            .map(|record| fingerprint(record.dungeon()?.source()))
            .collect()
    }

    /// Goes through every dungeon before `end`, and draws each repeat again until it is new.
    fn find_redraws(&self, end: u64) -> Result<HashMap<u64, u64>> {
        let exhausted = |found: &str| {
            let Recipe {
                family, min, max, ..
            } = self.recipe;
            Error::usage(format_args!(
                "--distinct cannot give {}: at size {}, {family} with cells from {min} to {max}{} {found}; \
                 allow more rooms or a wider range",
                counted(end, "dungeon"),
                self.recipe.size(),
                self.recipe.goal()
            ))
        };
        if let Some(most) = self.possible_dungeons().filter(|&most| most < end) {
            return Err(exhausted(&format!("has at most {}", grouped(most))));
        }
        let (mut seen, mut redraws) = (HashSet::new(), HashMap::new());
        let progress = self
            .engine
            .monitor
            .cells
            .stage(end.saturating_mul(self.recipe.largest().cells()));
        let first_draws =
            |block: Range<u64>| self.fingerprints(block.map(|index| self.key(index, 0)));
        pipeline::map(
            &self.engine,
            self.blocks(0..end),
            first_draws,
            |fingerprints| {
                progress.advance(
                    (fingerprints.len() as u64).saturating_mul(self.recipe.largest().cells()),
                );
                for mut fingerprint in fingerprints {
                    let (index, mut draw) = (seen.len() as u64, 0);
                    while !seen.insert(fingerprint) {
                        // If one equally likely dungeon were left, this many draws would miss it once in 10^13 runs.
                        if draw > 30 * index + 1000 {
                            return Err(exhausted(&format!(
                                "gave no new one after {}",
                                grouped(index)
                            )));
                        }
                        self.engine.monitor.check()?;
                        draw += 1;
                        fingerprint = self.fingerprints([self.key(index, draw)].into_iter())?[0];
                    }
                    redraws.extend((draw > 0).then_some((index, draw)));
                }
                Ok(())
            },
        )?;
        Ok(redraws)
    }

    /// A bound on the number of different dungeons, if it is small enough to matter.
    fn possible_dungeons(&self) -> Option<u64> {
        let Recipe {
            family, min, max, ..
        } = self.recipe;
        let shapes = self.recipe.rows.clone().flat_map(|rows| {
            self.recipe
                .cols
                .clone()
                .map(move |cols| Shape::new(rows, cols))
        });
        shapes.enumerate().try_fold(0u64, |sum, (index, shape)| {
            let (low, high) = if self.recipe.has_goal() {
                (min, max)
            } else {
                family.range(shape, min, max)
            };
            let count = high
                .abs_diff(low)
                .checked_add(1)?
                .checked_pow(shape.cells().try_into().ok()?)?;
            sum.checked_add(count).filter(|_| index < 1 << 20)
        })
    }
}

struct Generated<B> {
    generator: Arc<Generator>,
    origin: Arc<Origin>,
    blocks: B,
}

impl<B: Iterator<Item = Range<u64>> + Send> Feed for Generated<B> {
    fn next(&mut self, _: &Stop<'_>) -> Result<Option<Chunk>> {
        let Some(block) = self.blocks.next() else {
            return Ok(None);
        };
        let generator = Arc::clone(&self.generator);
        let weight = if generator.recipe.largest().cells() > MAX_HELD_CELLS {
            ALONE
        } else {
            0
        };
        let fill = move |batch: &mut Batch| {
            generator.fill(
                block.clone().map(|index| generator.chosen_key(index)),
                batch,
            )?;
            generator
                .engine
                .monitor
                .input
                .advance(block.end - block.start);
            Ok(())
        };
        Ok(Some(Chunk {
            origin: Arc::clone(&self.origin),
            weight,
            fill: Box::new(fill),
        }))
    }
}

/// Part `part` of `parts`, counted from 1, of a run of `count` dungeons.
pub fn shard(count: u64, (part, parts): (u64, u64)) -> Range<u64> {
    let border = |part: u64| (u128::from(count) * u128::from(part) / u128::from(parts)) as u64;
    border(part - 1)..border(part)
}

/// Reads `K/N`.
pub fn parse_shard(text: &str) -> Result<(u64, u64)> {
    let parsed = text
        .split_once('/')
        .and_then(|(part, parts)| Some((part.parse().ok()?, parts.parse().ok()?)));
    parsed
        .filter(|&(part, parts)| (1..=parts).contains(&part))
        .ok_or_else(|| Error::usage("a shard is K/N, with K from 1 to N"))
}

/// A seed for a run that was given none. It stays under 2^53, so that any program can hold it exactly.
pub fn fresh_seed() -> u64 {
    std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), std::time::SystemTime::now())
        >> 11
}
