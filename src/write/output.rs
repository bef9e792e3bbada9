//! Puts a format's bytes into its target, compressed if that is wanted.

use std::sync::Arc;

use super::parts::Part;
use super::{Compression, Target};
use crate::error::{Error, Result};
use crate::grid::cells::Cells;
use crate::grid::source::{Source, stretches};
use crate::grid::{Rect, View};
use crate::runtime::engine::Engine;
use crate::runtime::pipeline;
use crate::runtime::pool::BufferPool;

pub(super) struct Output {
    pub target: Target,
    pub compression: Compression,
    pub engine: Engine,
    /// Buffers that have been written, for the encoders to use again.
    pub buffers: Arc<BufferPool<Vec<u8>>>,
    is_empty: bool,
}

impl Output {
    pub fn new(target: Target, compression: Compression) -> Self {
        Self {
            target,
            compression,
            engine: Engine::new(),
            buffers: Arc::default(),
            is_empty: true,
        }
    }

    /// Writes bytes that no encoder has compressed, such as a header.
    pub fn put(&mut self, bytes: impl Into<Vec<u8>>) -> Result<()> {
        let mut bytes = bytes.into();
        self.compression.compress(&mut bytes)?;
        self.put_compressed(&bytes)
    }

    /// Writes the text of one encoder, and gives its buffer back.
    pub fn put_parts(&mut self, parts: Vec<Part>) -> Result<()> {
        parts.iter().try_for_each(|part| self.put_part(part))?;
        // One long record must not leave its memory in the pool.
        if let Some(Part::Bytes(bytes)) = parts.into_iter().next()
            && bytes.capacity() <= 16 * self.engine.sizes.chunk
        {
            self.buffers.put(bytes);
        }
        Ok(())
    }

    pub fn put_part(&mut self, part: &Part) -> Result<()> {
        match part {
            Part::Bytes(bytes) => self.put_compressed(bytes),
            Part::Grid(grid, style) => self.put_grid(grid.as_ref(), &|cells, at, out| {
                style.part(cells, at, grid.shape(), out);
            }),
            Part::Custom(_) => Err(Error::io("a format left a part that is not text")),
        }
    }

    /// Spells a large grid on the workers, a stretch each.
    pub fn put_grid(&mut self, grid: &dyn Source, spell: &Spell<'_>) -> Result<()> {
        let engine = self.engine.clone();
        let compression = self.compression;
        let cell_buffers = BufferPool::<Cells>::default();
        let byte_buffers = BufferPool::<Vec<u8>>::default();
        let progress = engine.monitor.cells.stage(grid.shape().cells());
        let work = |stretch: Rect| {
            let mut cells = cell_buffers.take();
            let mut bytes = byte_buffers.take();
            bytes.clear();
            // Part of the grid has been written, so a bad cell can no longer cost just one record.
            let view = grid.fetch(&stretch, &mut cells).map_err(Error::io)?;
            spell(&view, &stretch, &mut bytes);
            cell_buffers.put(cells);
            compression.compress(&mut bytes)?;
            progress.advance(stretch.shape().cells());
            Ok(bytes)
        };
        let write = |bytes: Vec<u8>| {
            self.put_compressed(&bytes)?;
            byte_buffers.put(bytes);
            Ok(())
        };
        let cells = engine.sizes.chunk / grid.width().bytes() / 2;
        pipeline::map(&engine, stretches(grid.shape(), cells), work, write)
    }

    pub fn end(&mut self) -> Result<()> {
        if self.is_empty {
            // An archive with nothing in it must still be an archive.
            return self.put([]);
        }
        Ok(())
    }

    fn put_compressed(&mut self, bytes: &[u8]) -> Result<()> {
        self.is_empty &= bytes.is_empty();
        self.target.put(bytes)
    }
}

/// Appends some cells, which lie at the given place in their grid.
type Spell<'a> = dyn Fn(&View<'_>, &Rect, &mut Vec<u8>) + Sync + 'a;
