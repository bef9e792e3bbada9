//! Generated dungeons as records, so that they take the same pipeline as those of a file.

use std::ops::Range;
use std::sync::Arc;

use super::{Generator, MAX_HELD_CELLS, Made, Maker};
use crate::error::Result;
use crate::read::record::{Batch, Chunk, Feed, Origin};
use crate::runtime::pipeline::{ALONE, Stop};

impl Generator {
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

    fn fill(&self, block: Range<u64>, batch: &mut Batch) -> Result<()> {
        let mut maker = Maker::new(self);
        for index in block {
            let body = match maker.make(self.chosen_key(index), &mut batch.cells)? {
                Made::Held(shape) => batch.grid(shape),
                Made::Large(terrain) => batch.source(Arc::new(terrain)),
            };
            batch.push(body);
        }
        Ok(())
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
        let may_be_large = generator.recipe.largest().cells() > MAX_HELD_CELLS;
        Ok(Some(Chunk {
            origin: Arc::clone(&self.origin),
            weight: if may_be_large { ALONE } else { 0 },
            fill: Box::new(move |batch| generator.fill(block, batch)),
        }))
    }
}
