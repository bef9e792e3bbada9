//! `.npy`. The header needs the count and the widest cell, so the grids are gathered first.

use std::sync::Arc;

use super::{Case, Encoding, FormatWriter, Open, Spec};
use crate::error::{Error, Result};
use crate::grid::cells::{Cell, Cells, Width, typed, with_width};
use crate::grid::source::{Dungeon, Source, stretches};
use crate::grid::{Shape, View};
use crate::read::large::store::Store;
use crate::read::npy::MAGIC;
use crate::runtime::engine::Engine;
use crate::write::output::Output;
use crate::write::parts::{Part, Parts};

pub(super) const SPEC: Spec = Spec {
    names: &["npy"],
    extensions: &["npy"],
    own_extension: "npy",
    encoding: Encoding::Dungeons(encode),
    open: Open::File(|| Ok(Box::new(Stack::new()))),
    ..Spec::PLAIN
};

/// The cells that are gathered in memory. The rest go to a temporary file.
const BYTES_IN_MEMORY: usize = 8 << 20;
/// Version 1.0, and the length of a dictionary that ends the header at 128 bytes.
const VERSION_AND_LENGTH: &[u8] = b"\x01\x00\x76\x00";

/// Grids of one shape that follow each other.
enum Grids {
    Small {
        cells: Cells,
        shape: Shape,
        count: usize,
    },
    Large(Arc<dyn Source>),
}

fn encode(case: Case<'_>, out: &mut Parts) -> Result<()> {
    let view = match case.dungeon {
        Dungeon::Small(view) => view,
        Dungeon::Large(source) => {
            out.push_custom(Grids::Large(Arc::clone(source)));
            return Ok(());
        }
    };
    if let Some(Grids::Small {
        cells,
        shape,
        count,
    }) = out.last_custom()
        && *shape == view.shape
    {
        *count += 1;
        return view.load(&view.shape.whole(), cells);
    }
    let mut cells = Cells::default();
    view.load(&view.shape.whole(), &mut cells)?;
    out.push_custom(Grids::Small {
        cells,
        shape: view.shape,
        count: 1,
    });
    Ok(())
}

struct Stack {
    shape: Option<Shape>,
    count: usize,
    store: Store,
    /// A large first grid. If it stays the only one, it is written from where it is.
    only: Option<Arc<dyn Source>>,
}

impl FormatWriter for Stack {
    fn write(&mut self, parts: Vec<Part>, out: &mut Output) -> Result<()> {
        parts
            .into_iter()
            .flat_map(Part::into_custom)
            .try_for_each(|grids| self.add(grids, &out.engine))
    }

    fn end(&mut self, out: &mut Output) -> Result<()> {
        let Shape { rows, cols } = self.shape.unwrap_or_default();
        self.store.shape = Shape::new(rows * self.count, cols);
        let all: &dyn Source = self.only.as_deref().unwrap_or(&self.store);
        let width = all.width();
        let dimensions = match self.count {
            1 => format!("({rows}, {cols})"),
            count => format!("({count}, {rows}, {cols})"),
        };
        let dictionary = format!(
            "{{'descr': '<i{}', 'fortran_order': False, 'shape': {dimensions}, }}",
            width.bytes()
        );
        let padded = format!("{dictionary:117}\n");
        out.put([MAGIC, VERSION_AND_LENGTH, padded.as_bytes()].concat())?;
        out.put_grid(all, &|cells, _, bytes| write_cells(cells, width, bytes))
    }
}

impl Stack {
    fn new() -> Self {
        Self {
            shape: None,
            count: 0,
            store: Store::new("the .npy spool", BYTES_IN_MEMORY),
            only: None,
        }
    }

    fn add(&mut self, grids: Grids, engine: &Engine) -> Result<()> {
        if let Some(first) = self.only.take() {
            self.keep(first.as_ref(), engine)?;
        }
        match grids {
            Grids::Small {
                cells,
                shape,
                count,
            } => {
                self.check_shape(shape)?;
                self.store.push(cells.open())?;
                self.count += count;
            }
            Grids::Large(source) => {
                self.check_shape(source.shape())?;
                if self.count == 0 {
                    self.only = Some(source);
                } else {
                    self.keep(source.as_ref(), engine)?;
                }
                self.count += 1;
            }
        }
        Ok(())
    }

    fn check_shape(&mut self, shape: Shape) -> Result<()> {
        let first = *self.shape.get_or_insert(shape);
        if shape == first {
            return Ok(());
        }
        Err(Error::usage(format_args!(
            "a .npy file holds grids of one size, but the first is {first} and dungeon {} is \
             {shape}; write JSON Lines or Parquet",
            self.count + 1
        )))
    }

    fn keep(&mut self, source: &dyn Source, engine: &Engine) -> Result<()> {
        let mut buffer = Cells::default();
        for stretch in stretches(source.shape(), engine.sizes.chunk) {
            for run in source.fetch(&stretch, &mut buffer)?.runs() {
                self.store.push(run)?;
            }
        }
        Ok(())
    }
}

fn write_cells(cells: &View<'_>, width: Width, out: &mut Vec<u8>) {
    for run in cells.runs() {
        with_width!(width, T => typed!(run, run => {
            out.extend(run.iter().flat_map(|cell| T::narrowed(cell.wide()).to_le_bytes()));
        }));
    }
}
