//! `.npy` output. The header needs the count and the widest cell, so the grids are gathered first.

use std::sync::Arc;

use super::encoder::Part;
use crate::error::{Error, Result};
use crate::grid::cells::{Cell, Cells, Width, typed, with_width};
use crate::grid::source::{Source, stretches};
use crate::grid::{Shape, View};
use crate::read::npy::MAGIC;
use crate::read::store::Store;
use crate::runtime::engine::Engine;

pub(super) struct Stack {
    shape: Option<Shape>,
    count: u64,
    store: Store,
    /// A large first grid. If it stays the only one, it is written from where it is.
    first: Option<Arc<dyn Source>>,
}

impl Stack {
    pub fn new() -> Self {
        Self {
            shape: None,
            count: 0,
            store: Store::new("the .npy spool", 8 << 20),
            first: None,
        }
    }

    pub fn add(&mut self, part: Part, engine: &Engine) -> Result<()> {
        let (shape, count) = match &part {
            Part::Stack(_, shape, count) => (*shape, *count),
            Part::Array(source) => (source.shape(), 1),
            _ => return Ok(()),
        };
        let first = *self.shape.get_or_insert(shape);
        if shape != first {
            return Err(Error::usage(format_args!(
                "a .npy file holds grids of one size, but the first is {first} and dungeon {} is {shape}; \
                 write JSON Lines or Parquet",
                self.count + 1
            )));
        }
        if let Some(first) = self.first.take() {
            self.keep(first.as_ref(), engine)?;
        }
        match part {
            Part::Array(source) if self.count == 0 => self.first = Some(source),
            Part::Array(source) => self.keep(source.as_ref(), engine)?,
            Part::Stack(cells, ..) => self.store.push(cells.open())?,
            _ => {}
        }
        self.count += count;
        Ok(())
    }

    fn keep(&mut self, source: &dyn Source, engine: &Engine) -> Result<()> {
        let mut buffer = Cells::default();
        stretches(source.shape(), engine.sizes.chunk).try_for_each(|part| {
            source
                .fetch(&part, &mut buffer)?
                .runs()
                .try_for_each(|run| self.store.push(run))
        })
    }

    /// The header, and all the cells as one grid. One dungeon has two dimensions, any other number three.
    pub fn finish(mut self) -> (Vec<u8>, Arc<dyn Source>) {
        let Shape { rows, cols } = self.shape.unwrap_or_default();
        self.store.shape = Shape::new(rows * self.count as usize, cols);
        let cells = self.first.unwrap_or_else(|| Arc::new(self.store));
        let count = if self.count == 1 {
            String::new()
        } else {
            format!("{}, ", self.count)
        };
        let size = cells.width().bytes();
        let dictionary = format!(
            "{{'descr': '<i{size}', 'fortran_order': False, 'shape': ({count}{rows}, {cols}), }}"
        );
        (
            [
                MAGIC,
                b"\x01\x00\x76\x00",
                format!("{dictionary:117}\n").as_bytes(),
            ]
            .concat(),
            cells,
        )
    }
}

pub(super) fn write_cells(cells: &View<'_>, width: Width, out: &mut Vec<u8>) {
    for run in cells.runs() {
        with_width!(width, T => typed!(run, run => {
            out.extend(run.iter().flat_map(|cell| T::narrowed(cell.wide()).to_le_bytes()));
        }));
    }
}
