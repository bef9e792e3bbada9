//! Generated dungeons as records, so that they take the same pipeline as those of a file.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use super::prompt::Prompt;
use super::{BYTES_PER_CELL, MAX_HELD_CELLS, Made, Maker, Sampler};
use crate::error::Result;
use crate::read::record::{Batch, Chunk, Feed, Origin};
use crate::read::value::Value;
use crate::runtime::pipeline::{ALONE, Stop};

impl Sampler {
    /// The origin's records start at `indices`, after any that it has skipped. A `prompt` makes them
    /// longer, and so the chunks shorter.
    pub fn feed(
        self: &Arc<Self>,
        indices: Range<u64>,
        mut origin: Origin,
        prompt: Option<&Prompt>,
    ) -> impl Feed + use<> {
        origin.skipped_records += indices.start;
        let bytes_per_cell = prompt.map_or(BYTES_PER_CELL, Prompt::bytes_per_room);
        BlockFeed {
            blocks: self.blocks(indices, bytes_per_cell),
            sampler: Arc::clone(self),
            origin: Arc::new(origin),
        }
    }

    fn fill(&self, block: Range<u64>, batch: &mut Batch) -> Result<()> {
        let mut maker = Maker::new(self);
        for index in block {
            let body = match maker.make_chosen(index, &mut batch.cells)? {
                Made::Held(shape) => batch.grid(shape),
                Made::Large(terrain) => batch.source(Arc::new(terrain)),
            };
            batch.push(body);
            if let Some(part) = &self.part {
                // Numbering within the part keeps its ids the same when other parts change.
                let id = format!("{part}-{}", index + 1);
                let id = batch.hold(&[], Value::Text(id.as_bytes()));
                let last = batch.entries.len() - 1;
                batch.entries[last].id = Some(id);
            }
        }
        Ok(())
    }
}

struct BlockFeed<B> {
    sampler: Arc<Sampler>,
    origin: Arc<Origin>,
    blocks: B,
}

impl<B: Iterator<Item = Range<u64>> + Send> Feed for BlockFeed<B> {
    fn next(&mut self, _: &Stop<'_>) -> Result<Option<Chunk>> {
        let Some(block) = self.blocks.next() else {
            return Ok(None);
        };
        let sampler = Arc::clone(&self.sampler);
        let may_be_large = sampler.recipe.largest().cells() > MAX_HELD_CELLS;
        Ok(Some(Chunk {
            origin: Arc::clone(&self.origin),
            weight: if may_be_large { ALONE } else { 0 },
            fill: Box::new(move |batch| sampler.fill(block, batch)),
        }))
    }
}

/// One feed after another.
pub(crate) struct Chain<F>(pub VecDeque<F>);

impl<F: Feed> Feed for Chain<F> {
    fn next(&mut self, stop: &Stop<'_>) -> Result<Option<Chunk>> {
        while let Some(feed) = self.0.front_mut() {
            if let Some(chunk) = feed.next(stop)? {
                return Ok(Some(chunk));
            }
            self.0.pop_front();
        }
        Ok(None)
    }
}
