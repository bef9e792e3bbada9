//! Builds the array of one column of our own [`Kind`]s.

use std::sync::Arc;

use arrow_array::builder::{
    BooleanBuilder, Float64Builder, Int64Builder, ListBuilder, StringBuilder,
};
use arrow_array::{Array, ArrayRef, Int64Array, ListArray, StructArray};
use arrow_buffer::{NullBufferBuilder, OffsetBuffer};
use arrow_schema::DataType;
use serde::Deserialize;

use super::cannot_write;
use super::schema::{element, message_fields};
use crate::error::{Error, Result};
use crate::grid::cells::Cells;
use crate::grid::source::Dungeon;
use crate::grid::{Grid, Shape};
use crate::read::value::Value;
use crate::solve::Table;
use crate::text::decode::utf8;
use crate::write::{Item, Kind};

/// Arrow's lists and strings count in 32 bits.
const MOST_ITEMS: usize = i32::MAX as usize;

pub(super) enum Builder {
    Int(Int64Builder),
    Float(Float64Builder),
    Bool(BooleanBuilder),
    Text(StringBuilder),
    Names(ListBuilder<StringBuilder>),
    Grid(Grids),
    Chat(Box<Chats>),
}

impl Builder {
    pub fn new(kind: Kind) -> Self {
        let strings = || StringBuilder::with_capacity(0, 0);
        match kind {
            Kind::Int => Self::Int(Int64Builder::with_capacity(0)),
            Kind::Float => Self::Float(Float64Builder::with_capacity(0)),
            Kind::Bool => Self::Bool(BooleanBuilder::with_capacity(0)),
            Kind::Text => Self::Text(strings()),
            Kind::Names => Self::Names(
                ListBuilder::with_capacity(strings(), 0).with_field(element(DataType::Utf8)),
            ),
            Kind::Grid => Self::Grid(Grids::default()),
            Kind::Chat => Self::Chat(Box::default()),
        }
    }

    /// Adds a value, and returns the bytes of its text or cells. Adds nothing and returns `None`
    /// if the column cannot hold it unchanged.
    pub fn push(&mut self, item: Item<'_>) -> Result<Option<usize>> {
        let bytes = match (self, item) {
            (Self::Int(ints), Item::Int(value)) => {
                ints.append_value(value);
                0
            }
            (Self::Float(floats), Item::Float(value)) => {
                floats.append_value(value);
                0
            }
            (Self::Bool(bools), Item::Bool(value)) => {
                bools.append_value(value);
                0
            }
            // A position among ids that are words.
            (Self::Text(strings), Item::Int(value)) => push_text(strings, &value.to_string())?,
            (Self::Text(strings), Item::Text(text)) => push_text(strings, &utf8(text))?,
            (Self::Names(lists), Item::Names(names)) => push_names(lists, names)?,
            (Self::Grid(grids), Item::Grid(dungeon)) => grids.push(dungeon)?,
            (Self::Grid(grids), Item::Table(table)) => grids.push_table(table)?,
            (builder, Item::Json(json)) => return builder.push_json(json),
            (builder, Item::Typed(column, row)) => {
                let json = Value::Typed(column, row).json().unwrap_or_default();
                return builder.push_json(&json);
            }
            _ => return Ok(None),
        };
        Ok(Some(bytes))
    }

    fn push_json(&mut self, json: &[u8]) -> Result<Option<usize>> {
        let text;
        let grid;
        let item = match self {
            Self::Int(_) => serde_json::from_slice(json).ok().map(Item::Int),
            Self::Float(_) => exact_float(json).map(Item::Float),
            Self::Bool(_) => serde_json::from_slice(json).ok().map(Item::Bool),
            Self::Text(_) => {
                text = Value::Json(json).string();
                text.as_deref().map(Item::Text)
            }
            Self::Names(lists) => {
                let names = serde_json::from_slice::<Vec<String>>(json).ok();
                return names.map(|names| push_names(lists, &names)).transpose();
            }
            Self::Chat(chats) => {
                let messages = serde_json::from_slice::<Vec<Message>>(json).ok();
                return messages.map(|messages| chats.push(&messages)).transpose();
            }
            Self::Grid(_) => {
                let rows = serde_json::from_slice::<Vec<Vec<i64>>>(json).ok();
                grid = rows.and_then(|rows| Grid::from_rows(rows).ok());
                grid.as_ref()
                    .map(|grid| Item::Grid(Dungeon::Small(grid.view())))
            }
        };
        item.map_or(Ok(None), |item| self.push(item))
    }

    pub fn push_null(&mut self) {
        match self {
            Self::Int(ints) => ints.append_null(),
            Self::Float(floats) => floats.append_null(),
            Self::Bool(bools) => bools.append_null(),
            Self::Text(strings) => strings.append_null(),
            Self::Names(lists) => lists.append_null(),
            Self::Grid(grids) => grids.push_null(),
            Self::Chat(chats) => chats.lengths.push(None),
        }
    }

    /// Takes the rows, and leaves the builder empty.
    pub fn finish(&mut self) -> Result<ArrayRef> {
        Ok(match self {
            Self::Int(ints) => Arc::new(ints.finish()),
            Self::Float(floats) => Arc::new(floats.finish()),
            Self::Bool(bools) => Arc::new(bools.finish()),
            Self::Text(strings) => Arc::new(strings.finish()),
            Self::Names(lists) => Arc::new(lists.finish()),
            Self::Grid(grids) => Arc::new(std::mem::take(grids).finish()?),
            Self::Chat(chats) => Arc::new(chats.finish()?),
        })
    }
}

fn push_text(strings: &mut StringBuilder, text: &str) -> Result<usize> {
    if strings.values_slice().len() + text.len() > MOST_ITEMS {
        return Err(cannot_write("a text is longer than 2 GiB"));
    }
    strings.append_value(text);
    Ok(text.len())
}

fn push_names(lists: &mut ListBuilder<StringBuilder>, names: &[impl AsRef<str>]) -> Result<usize> {
    let mut bytes = 0;
    for name in names {
        bytes += size_of::<i32>() + push_text(lists.values(), name.as_ref())?;
    }
    lists.append(true);
    Ok(bytes)
}

/// A JSON number as a double, unless it is an integer that a double might round.
fn exact_float(json: &[u8]) -> Option<f64> {
    const EXACT_DIGITS: usize = 15;
    let is_integer = !json.iter().any(|byte| b".eE".contains(byte));
    if is_integer && json.len() > EXACT_DIGITS {
        return None;
    }
    let value: f64 = str::from_utf8(json).ok()?.parse().ok()?;
    value.is_finite().then_some(value)
}

#[derive(Deserialize)]
struct Message {
    role: String,
    content: String,
}

/// Lists of messages.
#[derive(Default)]
pub(super) struct Chats {
    roles: StringBuilder,
    contents: StringBuilder,
    /// `None` for a null.
    lengths: Vec<Option<usize>>,
}

impl Chats {
    fn push(&mut self, messages: &[Message]) -> Result<usize> {
        let mut bytes = 0;
        for message in messages {
            bytes += push_text(&mut self.roles, &message.role)?;
            bytes += push_text(&mut self.contents, &message.content)?;
        }
        self.lengths.push(Some(messages.len()));
        Ok(bytes)
    }

    fn finish(&mut self) -> Result<ListArray> {
        let lengths = std::mem::take(&mut self.lengths);
        let mut nulls = NullBufferBuilder::new(lengths.len());
        for length in &lengths {
            nulls.append(length.is_some());
        }
        let texts: Vec<ArrayRef> = vec![
            Arc::new(self.roles.finish()),
            Arc::new(self.contents.finish()),
        ];
        let messages = StructArray::try_new(message_fields(), texts, None).map_err(cannot_write)?;
        ListArray::try_new(
            element(messages.data_type().clone()),
            OffsetBuffer::from_lengths(lengths.iter().map(|length| length.unwrap_or(0))),
            Arc::new(messages),
            nulls.finish(),
        )
        .map_err(cannot_write)
    }
}

/// Lists of lists of integers, which are added a whole grid at a time.
#[derive(Default)]
pub(super) struct Grids {
    cells: Vec<i64>,
    /// `None` for a null.
    shapes: Vec<Option<Shape>>,
    rows: usize,
}

impl Grids {
    fn push(&mut self, dungeon: Dungeon<'_>) -> Result<usize> {
        let bytes = self.push_shape(dungeon.shape())?;
        let mut buffer = Cells::default();
        let whole = dungeon.shape().whole();
        for run in dungeon.source().fetch(&whole, &mut buffer)?.runs() {
            run.widen_into(&mut self.cells);
        }
        Ok(bytes)
    }

    fn push_table(&mut self, table: &Table) -> Result<usize> {
        let bytes = self.push_shape(table.shape())?;
        for row in 0..table.shape().rows {
            for need in (0..).map_while(|col| table.get(row, col)) {
                self.cells.push(i64::try_from(need).map_err(|_| {
                    Error::limit("Parquet cannot hold a need past 64 bits; write JSON Lines")
                })?);
            }
        }
        Ok(bytes)
    }

    fn push_shape(&mut self, shape: Shape) -> Result<usize> {
        let cells = self.cells.len() as u64 + shape.cells();
        if cells > MOST_ITEMS as u64 || self.rows + shape.rows > MOST_ITEMS {
            return Err(cannot_write(format_args!(
                "{shape} passes the limit of {MOST_ITEMS} cells; write .npy"
            )));
        }
        self.shapes.push(Some(shape));
        self.rows += shape.rows;
        Ok(shape.rows * (size_of::<i32>() + shape.cols * size_of::<i64>()))
    }

    fn push_null(&mut self) {
        self.shapes.push(None);
    }

    fn finish(mut self) -> Result<ListArray> {
        // The array waits for its row group, and must not hold twice its size meanwhile.
        self.cells.shrink_to_fit();
        let mut nulls = NullBufferBuilder::new(self.shapes.len());
        let mut heights = Vec::with_capacity(self.shapes.len());
        let mut widths = Vec::with_capacity(self.rows);
        for shape in self.shapes {
            nulls.append(shape.is_some());
            let shape = shape.unwrap_or_default();
            heights.push(shape.rows);
            widths.extend(std::iter::repeat_n(shape.cols, shape.rows));
        }
        let rows = ListArray::try_new(
            element(DataType::Int64),
            OffsetBuffer::from_lengths(widths),
            Arc::new(Int64Array::from(self.cells)),
            None,
        )
        .map_err(cannot_write)?;
        ListArray::try_new(
            element(rows.data_type().clone()),
            OffsetBuffer::from_lengths(heights),
            Arc::new(rows),
            nulls.finish(),
        )
        .map_err(cannot_write)
    }
}
