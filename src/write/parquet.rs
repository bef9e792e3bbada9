//! Parquet output. Workers gather values and levels; the sink cuts them into row groups by their bytes.

use std::sync::Arc;

use parquet::basic::{Compression, LogicalType, Repetition, Type as Physical};
use parquet::column::writer::ColumnWriter;
use parquet::data_type::ByteArray;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::types::Type;

use super::columns::{Kind, Layout};
use super::encoder::Item;
use super::target::Target;
use crate::error::{Error, Result};
use crate::grid::Shape;
use crate::grid::cells::Cells;
use crate::read::value::Value;
use crate::runtime::engine::Engine;

/// The bytes of values and levels that a row group is gathered from.
const ROW_GROUP_BYTES: usize = 8 << 20;
/// A value and its levels, in the chunk and in the row group, and the encoded page.
const BYTES_PER_CELL: u128 = 32;

/// Some rows of one column.
pub(super) struct Values {
    kind: Kind,
    /// Integers, booleans, the bits of floats, or the lengths of the strings in `text`.
    numbers: Vec<i64>,
    text: Vec<u8>,
    definitions: Vec<i16>,
    repetitions: Vec<i16>,
}

/// The definition level of a value. Every column and item may be null, as other writers have it.
fn full_level(kind: Kind) -> i16 {
    match kind {
        Kind::Grid => 5,
        Kind::Names => 3,
        _ => 1,
    }
}

impl Values {
    pub fn new(kind: Kind) -> Self {
        Self {
            kind,
            numbers: Vec::new(),
            text: Vec::new(),
            definitions: Vec::new(),
            repetitions: Vec::new(),
        }
    }

    /// Adds one row. An item of another type leaves a null, and is handed back.
    pub fn push<'a>(
        &mut self,
        item: Option<Item<'a>>,
        engine: &Engine,
    ) -> Result<Option<Item<'a>>> {
        let Some(item) = item else {
            self.levels(0, 0);
            return Ok(None);
        };
        match (self.kind, item) {
            (Kind::Int, Item::Int(value)) => self.number(value),
            (Kind::Float, Item::Float(value)) => self.number(value.to_bits() as i64),
            (Kind::Bool, Item::Bool(value)) => self.number(value.into()),
            (Kind::Text, Item::Int(value)) => self.string(value.to_string().as_bytes(), 0),
            (Kind::Text, Item::Text(text)) => self.string(text, 0),
            (Kind::Names, Item::Names(names)) => self.names(names),
            (Kind::Grid, Item::Grid(dungeon)) => {
                let shape = dungeon.shape();
                engine.afford(
                    u128::from(shape.cells()) * BYTES_PER_CELL,
                    format_args!("a Parquet row of {shape} cells"),
                )?;
                dungeon
                    .source()
                    .fetch(&shape.whole(), &mut Cells::default())?
                    .runs()
                    .for_each(|run| run.widen_into(&mut self.numbers));
                self.grid_levels(shape);
            }
            (Kind::Grid, Item::Table(table)) => {
                let needs = table
                    .to_rows()
                    .into_iter()
                    .flatten()
                    .map(i64::try_from)
                    .collect::<Result<Vec<_>, _>>();
                self.numbers.extend(needs.map_err(|_| {
                    Error::limit("Parquet cannot hold a need past 64 bits; write JSON Lines")
                })?);
                self.grid_levels(table.shape());
            }
            (_, Item::Json(json)) if self.json(json).is_some() => {}
            _ => {
                self.levels(0, 0);
                return Ok(Some(item));
            }
        }
        Ok(None)
    }

    /// Adds a carried value if that changes nothing about it.
    fn json(&mut self, json: &[u8]) -> Option<()> {
        match self.kind {
            Kind::Int => self.number(serde_json::from_slice(json).ok()?),
            Kind::Bool => self.number(serde_json::from_slice::<bool>(json).ok()?.into()),
            Kind::Float => {
                let is_long_integer =
                    json.len() > 15 && !json.iter().any(|byte| b".eE".contains(byte));
                let value = std::str::from_utf8(json)
                    .ok()?
                    .parse::<f64>()
                    .ok()
                    .filter(|value| value.is_finite() && !is_long_integer)?;
                self.number(value.to_bits() as i64);
            }
            Kind::Text => self.string(&Value::Json(json).string()?, 0),
            Kind::Names => self.names(&serde_json::from_slice::<Vec<String>>(json).ok()?),
            Kind::Grid => {
                let grid = crate::grid::Grid::from_rows(
                    serde_json::from_slice::<Vec<Vec<i64>>>(json).ok()?,
                )
                .ok()?;
                grid.view().cells.widen_into(&mut self.numbers);
                self.grid_levels(grid.shape);
            }
        }
        Some(())
    }

    fn levels(&mut self, definition: i16, repetition: i16) {
        self.definitions.push(definition);
        self.repetitions.push(repetition);
    }

    fn number(&mut self, number: i64) {
        self.numbers.push(number);
        self.levels(1, 0);
    }

    fn string(&mut self, text: &[u8], repetition: i16) {
        self.text.extend_from_slice(text);
        self.numbers.push(text.len() as i64);
        self.levels(full_level(self.kind), repetition);
    }

    fn names(&mut self, names: &[impl AsRef<str>]) {
        if names.is_empty() {
            self.levels(1, 0);
        }
        names
            .iter()
            .enumerate()
            .for_each(|(index, name)| self.string(name.as_ref().as_bytes(), (index > 0).into()));
    }

    fn grid_levels(&mut self, shape: Shape) {
        if shape.rows == 0 {
            self.levels(1, 0);
        }
        for row in 0..shape.rows {
            self.levels(if shape.cols == 0 { 3 } else { 5 }, (row > 0).into());
            let end = self.definitions.len() + shape.cols.saturating_sub(1);
            self.definitions.resize(end, 5);
            self.repetitions.resize(end, 2);
        }
    }

    /// Moves the row at `from` (its level, number and text offsets) to the end of `to`. Returns its bytes.
    fn move_row(&self, from: &mut [usize; 3], to: &mut Self) -> usize {
        let [level, number, text] = *from;
        let levels = level
            ..level
                + 1
                + self.repetitions[level + 1..]
                    .iter()
                    .take_while(|&&repetition| repetition > 0)
                    .count();
        let count = self.definitions[levels.clone()]
            .iter()
            .filter(|&&level| level == full_level(self.kind))
            .count();
        let numbers = &self.numbers[number..number + count];
        let len = if matches!(self.kind, Kind::Text | Kind::Names) {
            numbers.iter().sum::<i64>() as usize
        } else {
            0
        };
        to.definitions.extend(&self.definitions[levels.clone()]);
        to.repetitions.extend(&self.repetitions[levels.clone()]);
        to.numbers.extend(numbers);
        to.text.extend(&self.text[text..text + len]);
        *from = [levels.end, number + count, text + len];
        4 * levels.len() + 8 * count + len
    }

    fn write(&mut self, writer: &mut ColumnWriter<'_>) -> Result<()> {
        let definitions = Some(self.definitions.as_slice());
        let repetitions = (full_level(self.kind) > 1).then_some(self.repetitions.as_slice());
        let numbers = self.numbers.iter().copied();
        match writer {
            ColumnWriter::Int64ColumnWriter(writer) => {
                writer.write_batch(&self.numbers, definitions, repetitions)
            }
            ColumnWriter::BoolColumnWriter(writer) => writer.write_batch(
                &Vec::from_iter(numbers.map(|number| number != 0)),
                definitions,
                None,
            ),
            ColumnWriter::DoubleColumnWriter(writer) => writer.write_batch(
                &Vec::from_iter(numbers.map(|bits| f64::from_bits(bits as u64))),
                definitions,
                None,
            ),
            ColumnWriter::ByteArrayColumnWriter(writer) => {
                let (text, mut end) = (ByteArray::from(std::mem::take(&mut self.text)), 0);
                let strings = numbers.map(|len| {
                    end += len as usize;
                    text.slice(end - len as usize, len as usize)
                });
                writer.write_batch(&Vec::from_iter(strings), definitions, repetitions)
            }
            _ => {
                return Err(Error::io(
                    "a Parquet column has a type that is never written",
                ));
            }
        }?;
        self.numbers.clear();
        self.definitions.clear();
        self.repetitions.clear();
        Ok(())
    }
}

fn column_type(name: &str, kind: Kind) -> Result<Arc<Type>> {
    let list = |name: &str, item: Arc<Type>| {
        let repeated = Type::group_type_builder("list")
            .with_repetition(Repetition::REPEATED)
            .with_fields(vec![item])
            .build()?;
        let list = Type::group_type_builder(name)
            .with_repetition(Repetition::OPTIONAL)
            .with_logical_type(Some(LogicalType::List));
        Ok(Arc::new(
            list.with_fields(vec![Arc::new(repeated)]).build()?,
        ))
    };
    let physical = match kind {
        Kind::Names => return list(name, column_type("element", Kind::Text)?),
        Kind::Grid => return list(name, list("element", column_type("element", Kind::Int)?)?),
        Kind::Int => Physical::INT64,
        Kind::Float => Physical::DOUBLE,
        Kind::Bool => Physical::BOOLEAN,
        Kind::Text => Physical::BYTE_ARRAY,
    };
    let logical = (kind == Kind::Text).then_some(LogicalType::String);
    Ok(Arc::new(
        Type::primitive_type_builder(name, physical)
            .with_repetition(Repetition::OPTIONAL)
            .with_logical_type(logical)
            .build()?,
    ))
}

pub(super) struct ParquetWriter {
    file: SerializedFileWriter<Target>,
    group: Vec<Values>,
    bytes: usize,
}

impl ParquetWriter {
    pub fn new(target: Target, layout: &Layout) -> Result<Self> {
        let columns = layout
            .columns
            .iter()
            .map(|(name, kind)| column_type(name, *kind))
            .collect::<Result<_>>()?;
        let schema = Type::group_type_builder("schema")
            .with_fields(columns)
            .build()?;
        // The writer's name has no version, so that the bytes stay the same while the encoding does.
        let properties = WriterProperties::builder()
            .set_compression(Compression::SNAPPY)
            .set_created_by("dungeondp".to_owned())
            .set_statistics_enabled(EnabledStatistics::Chunk)
            .set_offset_index_disabled(true);
        let file =
            SerializedFileWriter::new(target, Arc::new(schema), Arc::new(properties.build()))?;
        Ok(Self {
            file,
            group: layout
                .columns
                .iter()
                .map(|(_, kind)| Values::new(*kind))
                .collect(),
            bytes: 0,
        })
    }

    /// Row groups end at the same rows however the input was cut into chunks.
    pub fn add(&mut self, columns: &[Values], rows: u64) -> Result<()> {
        let mut cursors = vec![[0; 3]; columns.len()];
        for _ in 0..rows {
            let moves = columns.iter().zip(&mut cursors).zip(&mut self.group);
            self.bytes += moves
                .map(|((column, cursor), group)| column.move_row(cursor, group))
                .sum::<usize>();
            if self.bytes >= ROW_GROUP_BYTES {
                self.flush()?;
            }
        }
        Ok(())
    }

    fn flush(&mut self) -> Result<()> {
        let mut group = self.file.next_row_group()?;
        for values in &mut self.group {
            if let Some(mut column) = group.next_column()? {
                values.write(column.untyped())?;
                column.close()?;
            }
        }
        group.close()?;
        self.bytes = 0;
        Ok(())
    }

    pub fn finish(mut self) -> Result<Target> {
        if self.bytes > 0 {
            self.flush()?;
        }
        Ok(self.file.into_inner()?)
    }
}
