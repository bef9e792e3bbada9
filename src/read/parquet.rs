//! Parquet tables. A grid of nested lists is read level by level, since a null at any of them must be seen;
//! every other column becomes JSON and takes the common path.

use std::cell::Cell;
use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use parquet::basic::{ConvertedType, Repetition, Type as Physical};
use parquet::column::reader::ColumnReader;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;
use parquet::record::reader::RowIter;
use parquet::schema::types::{ColumnDescriptor, Type};

use super::input::stream::Stream;
use super::mapper::{Context, Mapper};
use super::names;
use super::node::{Field as Member, Node, Text};
use super::options::ReadOptions;
use crate::error::{Error, Result, excerpt};
use crate::grid::Shape;
use crate::grid::array;
use crate::grid::cells::Width;
use crate::read::record::{Batch, Chunk};
use crate::runtime::engine::Engine;
use crate::runtime::pipeline::Stop;

const ROWS_PER_CHUNK: usize = 4096;
/// A value, its two levels, and the cell it becomes.
const BYTES_PER_CELL: u128 = 24;

thread_local! {
    static GUARDED: Cell<bool> = const { Cell::new(false) };
}

/// Whether a panic on this thread is about to be turned into an error.
pub(crate) fn catches_panics() -> bool {
    GUARDED.get()
}

/// The parquet crate panics on some damaged files.
fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    GUARDED.set(true);
    let result = catch_unwind(AssertUnwindSafe(work));
    GUARDED.set(false);
    result.unwrap_or_else(|_| {
        Err(Error::io(
            "the Parquet file is damaged, or uses a feature that cannot be read",
        ))
    })
}

impl From<parquet::errors::ParquetError> for Error {
    fn from(error: parquet::errors::ParquetError) -> Self {
        match error {
            parquet::errors::ParquetError::External(inner) => {
                match inner.downcast::<std::io::Error>() {
                    Ok(error) => Self::from(*error),
                    Err(other) => Self::io(other),
                }
            }
            other => Self::io(format_args!("the Parquet data cannot be used: {other}")),
        }
    }
}

pub(crate) struct ParquetReader {
    engine: Engine,
    options: Arc<ReadOptions>,
    context: Arc<Context>,
    file: SerializedFileReader<std::fs::File>,
    grid: Option<GridColumn>,
    others: Option<RowIter<'static>>,
    next_group: usize,
    rows_left_in_group: u64,
    /// The file's share of the progress bar for each row.
    bytes_per_row: f64,
}

impl ParquetReader {
    pub fn open(context: Context, mut stream: Stream<'_>, stop: &Stop<'_>) -> Result<Self> {
        let (engine, options) = (&context.engine.clone(), &context.options.clone());
        let unread = stream
            .in_file()
            .map_or(0, |rest| rest.len() - stream.buffered().len() as u64);
        let rest = stream.make_seekable(0, stop)?;
        let mut spool = crate::sys::disk::Spool::new()?;
        rest.copy(|block| spool.append(block))?;
        let handle = spool.file;
        guarded(|| {
            let file = SerializedFileReader::new(handle.try_clone()?)?;
            let schema = file.metadata().file_metadata().schema_descr_ptr();
            let columns = schema.root_schema().get_fields();
            let ranked = columns
                .iter()
                .filter_map(|column| Some((options.grid_rank(column.name().as_bytes())?, column)));
            let best = ranked
                .min_by_key(|(rank, column)| (column.is_primitive(), *rank))
                .map(|(_, column)| column);
            let has = |names: &[&str]| {
                columns
                    .iter()
                    .any(|column| names::rank(names, column.name().as_bytes()).is_some())
            };
            if best.is_none()
                && options.vocabulary.needs_grid()
                && !columns
                    .iter()
                    .any(|column| names::lists_cases(column.name().as_bytes()))
                && !has(&["cells"])
            {
                let found: Vec<_> = columns
                    .iter()
                    .take(8)
                    .map(|column| excerpt(column.name()))
                    .collect();
                return Err(Error::usage(format_args!(
                    "no column of grids among {}; name it with --field",
                    found.join(", ")
                )));
            }
            let grid = best.and_then(|column| {
                let mut leaves = (0..schema.num_columns())
                    .filter(|&leaf| schema.get_column_root(leaf).name() == column.name());
                let leaf = leaves.next().filter(|_| leaves.next().is_none())?;
                GridColumn::new(column, leaf, &schema.column(leaf))
            });

            let is_needed = |name: &str| match &grid {
                Some(grid) if name == grid.name => false,
                Some(_) => {
                    options.keep_fields
                        || options.keep_rejects
                        || !options.filters.is_empty()
                        || name.eq_ignore_ascii_case("id")
                        || name == "extra"
                        || options.grid_rank(name.as_bytes()).is_some()
                }
                None => true,
            };
            let needed: Vec<_> = columns
                .iter()
                .filter(|column| is_needed(column.name()))
                .cloned()
                .collect();
            let others = if needed.is_empty() {
                None
            } else {
                let projection = Type::group_type_builder(schema.name())
                    .with_fields(needed)
                    .build()?;
                let second = Box::new(SerializedFileReader::new(handle.try_clone()?)?);
                // Batches are counted in values, whatever their size.
                Some(
                    RowIter::from_file_into(second)
                        .with_batch_size(16)
                        .project(Some(projection))?,
                )
            };
            let bytes_per_row =
                unread as f64 / file.metadata().file_metadata().num_rows().max(1) as f64;
            let (engine, options, origin) =
                (engine.clone(), Arc::clone(options), Arc::new(context));
            Ok(Self {
                engine,
                options,
                context: origin,
                file,
                grid,
                others,
                next_group: 0,
                rows_left_in_group: 0,
                bytes_per_row,
            })
        })
    }

    pub fn next(&mut self) -> Result<Option<Chunk>> {
        let mut rows = Rows::default();
        guarded(|| {
            while rows.ends.len() < ROWS_PER_CHUNK
                && rows.bytes() < self.engine.sizes.chunk.max(1)
                && self.next_row()?
            {
                self.read_row(&mut rows)?;
            }
            Ok(())
        })?;
        if rows.ends.is_empty() {
            return Ok(None);
        }
        self.engine
            .monitor
            .input
            .advance((self.bytes_per_row * rows.ends.len() as f64) as u64);
        let context = Arc::clone(&self.context);
        let (name, weight) = (
            self.grid
                .as_ref()
                .map(|grid| grid.name.clone())
                .unwrap_or_default(),
            rows.bytes(),
        );
        let fill = move |batch: &mut Batch| {
            rows.decode(&name, &mut Mapper::new(&context, &rows.json, batch));
            batch.text.extend(&rows.json);
            Ok(())
        };
        Ok(Some(Chunk {
            origin: Arc::clone(&self.context.origin),
            weight,
            fill: Box::new(fill),
        }))
    }

    fn next_row(&mut self) -> Result<bool> {
        while self.rows_left_in_group == 0 {
            if self.next_group == self.file.num_row_groups() {
                return Ok(false);
            }
            let group = self.file.get_row_group(self.next_group)?;
            (self.next_group, self.rows_left_in_group) = (
                self.next_group + 1,
                group.metadata().num_rows().max(0) as u64,
            );
            if let Some(grid) = &mut self.grid {
                let cells = group.metadata().column(grid.leaf).num_values().max(0) as u128
                    / u128::from(self.rows_left_in_group.max(1));
                self.engine
                    .afford(
                        cells * BYTES_PER_CELL,
                        format_args!("a Parquet row of {cells} cells"),
                    )
                    .map_err(Error::usage)?;
                grid.reader = Some(group.get_column_reader(grid.leaf)?);
            }
        }
        self.rows_left_in_group -= 1;
        Ok(true)
    }

    fn read_row(&mut self, rows: &mut Rows) -> Result<()> {
        rows.json.push(b'{');
        if let Some(others) = &mut self.others {
            for (name, field) in others.next().ok_or_else(too_few_rows)??.get_column_iter() {
                write_member(name, field, &mut rows.json)?;
            }
        }
        let mut shape = None;
        if let Some(grid) = &mut self.grid {
            grid.read()?;
            shape = grid.shape().filter(|_| !self.options.keep_rejects);
            match shape {
                Some(_) => rows.cells.extend(grid.values.iter().flatten()),
                // The JSON decoder words the fault, and a file of rejects gets the row whole.
                None => grid.write_member(&mut rows.json)?,
            }
        }
        rows.json.pop_if(|last| *last == b',');
        rows.json.push(b'}');
        rows.ends.push((rows.json.len(), shape));
        Ok(())
    }
}

fn too_few_rows() -> Error {
    Error::io("the Parquet file is damaged: a column has too few rows")
}

fn write_member(name: &str, field: &Field, json: &mut Vec<u8>) -> Result<()> {
    match field {
        Field::Null if names::is_bookkeeping(name.as_bytes()) => return Ok(()),
        Field::Str(extra)
            if name == "extra"
                && extra.starts_with("{\"")
                && serde_json::from_str::<serde::de::IgnoredAny>(extra).is_ok() =>
        {
            json.extend(&extra.as_bytes()[1..extra.len() - 1]);
        }
        Field::Null if name == "id" => return Ok(()),
        _ => {
            let value = match field {
                Field::Bytes(bytes) if bytes.as_utf8().is_ok() => bytes.as_utf8()?.into(),
                _ => field.to_json_value(),
            };
            write!(json, "{}:{value}", serde_json::Value::from(name))?;
        }
    }
    json.push(b',');
    Ok(())
}

/// The rows of one chunk.
#[derive(Default)]
struct Rows {
    /// An object for each row.
    json: Vec<u8>,
    cells: Vec<i64>,
    /// Where each row's object ends, and the shape of its grid unless that is in the object.
    ends: Vec<(usize, Option<Shape>)>,
}

impl Rows {
    fn bytes(&self) -> usize {
        self.json.len() + size_of_val(self.cells.as_slice())
    }

    fn decode(&self, grid_name: &str, decoder: &mut Mapper<'_>) {
        let (mut start, mut cells) = (0, self.cells.as_slice());
        for &(end, shape) in &self.ends {
            let (own, rest) = cells.split_at(shape.map_or(0, |shape| shape.rows * shape.cols));
            let width = own
                .iter()
                .map(|&cell| Width::of(cell))
                .max()
                .unwrap_or_default();
            decoder.batch.cells.extend_with(width, own.iter().copied());
            let object = Text::new(&self.json[start..end]);
            match super::json::members(&object) {
                Ok(mut members) => {
                    members.extend(shape.map(|shape| Member::new(grid_name, Node::Parsed(shape))));
                    decoder.record(start..end, &members);
                }
                Err(error) => decoder.broken(start..end, error, &[]),
            }
            (start, cells) = (end, rest);
        }
    }
}

/// A column of lists of lists of numbers, and its current row.
struct GridColumn {
    name: String,
    leaf: usize,
    is_unsigned: bool,
    /// The definition levels from which the grid has a row, the row has a cell, and the cell has a value.
    defined: [i16; 3],
    reader: Option<ColumnReader>,
    definitions: Vec<i16>,
    repetitions: Vec<i16>,
    /// Each value, or how it is written if it is no cell.
    values: Vec<Result<i64, String>>,
}

impl GridColumn {
    fn new(column: &Type, leaf: usize, descriptor: &ColumnDescriptor) -> Option<Self> {
        use ConvertedType::*;
        let is_number = matches!(
            descriptor.physical_type(),
            Physical::INT32 | Physical::INT64 | Physical::FLOAT | Physical::DOUBLE
        ) && matches!(
            descriptor.converted_type(),
            NONE | INT_8 | INT_16 | INT_32 | INT_64 | UINT_8 | UINT_16 | UINT_32 | UINT_64
        );
        let path = std::iter::successors(Some(column), |node| {
            node.is_group()
                .then(|| node.get_fields().first().map(AsRef::as_ref))
                .flatten()
        });
        let optional = path
            .map(|node| node.get_basic_info().repetition())
            .filter(|&repetition| repetition != Repetition::REQUIRED);
        let lists: Vec<i16> = optional
            .zip(1..)
            .filter(|&(repetition, _)| repetition == Repetition::REPEATED)
            .map(|(_, level)| level)
            .collect();
        let [rows, cells] = <[i16; 2]>::try_from(lists).ok().filter(|_| is_number)?;
        Some(Self {
            name: column.name().to_owned(),
            leaf,
            is_unsigned: matches!(descriptor.converted_type(), UINT_32 | UINT_64),
            defined: [rows, cells, descriptor.max_def_level()],
            reader: None,
            definitions: Vec::new(),
            repetitions: Vec::new(),
            values: Vec::new(),
        })
    }

    fn read(&mut self) -> Result<()> {
        self.definitions.clear();
        self.repetitions.clear();
        self.values.clear();
        macro_rules! read {
            ($reader:ident, $exact:expr) => {{
                let mut values = Vec::new();
                let (rows, ..) = $reader.read_records(
                    1,
                    Some(&mut self.definitions),
                    Some(&mut self.repetitions),
                    &mut values,
                )?;
                self.values.extend(values.into_iter().map($exact));
                rows
            }};
        }
        let float = |value: f64| {
            array::whole(value).map_err(|_| {
                if value.is_finite() {
                    format!("{value:?}")
                } else {
                    format!("\"{value}\"")
                }
            })
        };
        let unsigned = self.is_unsigned;
        let rows = match &mut self.reader {
            Some(ColumnReader::Int32ColumnReader(reader)) => {
                read!(reader, |value| Ok(if unsigned {
                    i64::from(value as u32)
                } else {
                    value.into()
                }))
            }
            Some(ColumnReader::Int64ColumnReader(reader)) => {
                read!(reader, |value| if unsigned && value < 0 {
                    Err((value as u64).to_string())
                } else {
                    Ok(value)
                })
            }
            Some(ColumnReader::FloatColumnReader(reader)) => {
                read!(reader, |value| float(value.into()))
            }
            Some(ColumnReader::DoubleColumnReader(reader)) => read!(reader, float),
            _ => 0,
        };
        if rows == 1 {
            Ok(())
        } else {
            Err(too_few_rows())
        }
    }

    /// The shape of the row's grid, if it is a full rectangle of cells.
    fn shape(&self) -> Option<Shape> {
        let cols = 1 + self
            .repetitions
            .iter()
            .skip(1)
            .take_while(|&&level| level == 2)
            .count();
        let is_row = |row: &[i16]| {
            row.len() == cols && row[0] < 2 && row[1..].iter().all(|&level| level == 2)
        };
        let is_full =
            self.values.len() == self.definitions.len() && self.values.iter().all(Result::is_ok);
        (is_full && self.repetitions.chunks(cols).all(is_row))
            .then(|| Shape::new(self.values.len() / cols, cols))
    }

    fn write_member(&self, json: &mut Vec<u8>) -> Result<()> {
        let [has_rows, has_cells, has_value] = self.defined;
        let (mut rows, mut values) = (Vec::<Option<Vec<String>>>::new(), self.values.iter());
        for (&level, &repetition) in self
            .definitions
            .iter()
            .zip(&self.repetitions)
            .filter(|(level, _)| **level >= has_rows)
        {
            if repetition < 2 {
                rows.push((level >= has_cells - 1).then(Vec::new));
            }
            if let Some(Some(row)) = rows.last_mut().filter(|_| level >= has_cells) {
                let value = (level == has_value).then(|| values.next()).flatten();
                row.push(value.map_or("null".to_owned(), |value| {
                    value
                        .clone()
                        .map_or_else(|text| text, |cell| cell.to_string())
                }));
            }
        }
        let rows: Vec<_> = rows
            .iter()
            .map(|row| {
                row.as_ref()
                    .map_or("null".to_owned(), |row| format!("[{}]", row.join(",")))
            })
            .collect();
        let is_null = self
            .definitions
            .first()
            .is_none_or(|&level| level < has_rows - 1);
        let grid = if is_null {
            "null".to_owned()
        } else {
            format!("[{}]", rows.join(","))
        };
        Ok(write!(
            json,
            "{}:{grid}",
            serde_json::Value::from(self.name.as_str())
        )?)
    }
}
