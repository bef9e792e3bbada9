//! The rows of one chunk as Arrow arrays, built on a worker.

use arrow_array::ArrayRef;

use super::ENCODING_FACTOR;
use super::builder::Builder;
use super::carried::Carried;
use super::schema::source_of;
use crate::error::{Error, Result};
use crate::grid::Shape;
use crate::grid::cells::Cells;
use crate::grid::source::stretches;
use crate::runtime::engine::Engine;
use crate::write::layout::Heading;
use crate::write::parts::{Part, Parts};
use crate::write::table::{CellEncoder, Fit};
use crate::write::{Item, Layout};

/// What any value counts for, also a null.
const BYTES_PER_VALUE: usize = 8;

pub(super) struct Rows {
    pub columns: Vec<ArrayRef>,
    /// The bytes of each row. They depend on nothing but its values.
    pub sizes: Vec<usize>,
}

pub(super) struct ArrowCells {
    engine: Engine,
    columns: Vec<ColumnBuilder>,
    sizes: Vec<usize>,
    /// The bytes of all rows, and of those that have ended.
    bytes: usize,
    ended_bytes: usize,
}

impl ArrowCells {
    pub fn new(layout: &Layout, engine: &Engine) -> Self {
        Self {
            engine: engine.clone(),
            columns: layout.headings.iter().map(ColumnBuilder::new).collect(),
            sizes: Vec::new(),
            bytes: 0,
            ended_bytes: 0,
        }
    }

    /// A row cannot be written in parts, as it can in text.
    fn afford(&self, shape: Shape) -> Result<()> {
        let bytes = u128::from(shape.cells()) * (BYTES_PER_VALUE * ENCODING_FACTOR) as u128;
        self.engine
            .afford(bytes, format_args!("a Parquet row of {shape} cells"))
    }
}

impl CellEncoder for ArrowCells {
    fn cell(&mut self, column: usize, item: Item<'_>, out: &mut Parts) -> Result<Fit> {
        match item {
            Item::Grid(dungeon) => self.afford(dungeon.shape())?,
            Item::Table(table) => self.afford(table.shape())?,
            _ => {}
        }
        let Some(bytes) = self.columns[column].push(item)? else {
            self.empty_cell(column, out);
            return Ok(Fit::WrongType);
        };
        self.bytes += BYTES_PER_VALUE + bytes;
        Ok(Fit::Taken)
    }

    fn empty_cell(&mut self, column: usize, _out: &mut Parts) {
        self.columns[column].push_null();
        self.bytes += BYTES_PER_VALUE;
    }

    fn large_cell(&mut self, column: usize, text: Vec<Part>, out: &mut Parts) -> Result<()> {
        let mut whole = Vec::new();
        for part in text {
            match part {
                Part::Bytes(bytes) => whole.extend(bytes),
                Part::Grid(grid, style) => {
                    self.afford(grid.shape())?;
                    let mut buffer = Cells::default();
                    for stretch in stretches(grid.shape(), self.engine.sizes.chunk) {
                        let cells = grid.fetch(&stretch, &mut buffer)?;
                        style.part(&cells, &stretch, grid.shape(), &mut whole);
                    }
                }
                Part::Custom(_) => return Err(Error::io("a format left a part that is not text")),
            }
        }
        self.cell(column, Item::Text(&whole), out).map(drop)
    }

    fn end_row(&mut self, _out: &mut Parts) {
        self.sizes.push(self.bytes - self.ended_bytes);
        self.ended_bytes = self.bytes;
    }

    fn pending_bytes(&self) -> usize {
        self.bytes
    }

    fn flush(&mut self, out: &mut Parts) -> Result<()> {
        let columns = self.columns.iter_mut().map(ColumnBuilder::finish);
        out.push_custom(Rows {
            columns: columns.collect::<Result<_>>()?,
            sizes: std::mem::take(&mut self.sizes),
        });
        self.bytes = 0;
        self.ended_bytes = 0;
        Ok(())
    }
}

enum ColumnBuilder {
    Own(Builder),
    Carried(Carried),
}

impl ColumnBuilder {
    fn new(heading: &Heading) -> Self {
        match source_of(heading) {
            Some(source) => Self::Carried(Carried::new(source)),
            None => Self::Own(Builder::new(heading.kind)),
        }
    }

    fn push(&mut self, item: Item<'_>) -> Result<Option<usize>> {
        match self {
            Self::Own(builder) => builder.push(item),
            Self::Carried(carried) => carried.push(item),
        }
    }

    fn push_null(&mut self) {
        match self {
            Self::Own(builder) => builder.push_null(),
            Self::Carried(carried) => carried.push_null(),
        }
    }

    fn finish(&mut self) -> Result<ArrayRef> {
        match self {
            Self::Own(builder) => builder.finish(),
            Self::Carried(carried) => carried.finish(),
        }
    }
}
