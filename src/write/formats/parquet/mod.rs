//! Parquet, through Arrow.
//!
//! ```text
//! workers           writer                       workers             writer
//! rows -> arrays -> cut into row groups by size -> encode each group -> append in order
//! ```
//!
//! Chunks differ between a file and a pipe. Row groups are cut by the sizes of the rows alone, so
//! the bytes do not.

mod builder;
mod carried;
mod group;
mod rows;
mod schema;

use std::collections::VecDeque;
use std::fmt::Display;
use std::sync::Arc;

use parquet::arrow::arrow_writer::ArrowRowGroupWriterFactory;
use parquet::file::writer::SerializedFileWriter;

use super::{Encoding, FormatWriter, Open, Spec};
use crate::error::{Error, Result};
use crate::runtime::engine::Engine;
use crate::write::Layout;
use crate::write::output::Output;
use crate::write::parts::Part;
use group::{EncodingGroup, RowGroup};
use rows::{ArrowCells, Rows};

pub(super) const SPEC: Spec = Spec {
    names: &["parquet"],
    extensions: &["parquet"],
    own_extension: "parquet",
    has_typed_columns: true,
    may_be_compressed: false,
    encoding: Encoding::Cells(|layout, engine| Box::new(ArrowCells::new(layout, engine))),
    open: Open::File(|| Ok(Box::new(ParquetWriter::default()))),
};

/// A row group ends with the row that brings its arrays to this size.
const ROW_GROUP_BYTES: usize = 4 << 20;
/// Encoding takes this many times the size of the arrays, with their levels and indices.
const ENCODING_FACTOR: usize = 4;

#[derive(Default)]
struct ParquetWriter {
    /// There is none until the columns are known.
    file: Option<OpenFile>,
}

impl FormatWriter for ParquetWriter {
    fn begin(&mut self, layout: &Arc<Layout>, _out: &mut Output) -> Result<()> {
        self.file = Some(OpenFile::new(layout)?);
        Ok(())
    }

    fn write(&mut self, parts: Vec<Part>, out: &mut Output) -> Result<()> {
        let Some(file) = &mut self.file else {
            return Ok(());
        };
        parts
            .into_iter()
            .flat_map(Part::into_custom)
            .try_for_each(|rows| file.add(&rows, out))
    }

    fn end(&mut self, out: &mut Output) -> Result<()> {
        self.file.take().map_or(Ok(()), |file| file.close(out))
    }
}

struct OpenFile {
    /// It writes to memory, which is emptied into the output after each row group.
    writer: SerializedFileWriter<Vec<u8>>,
    factory: ArrowRowGroupWriterFactory,
    filling: RowGroup,
    /// The groups that the workers have, oldest first.
    encoding: VecDeque<EncodingGroup>,
}

impl OpenFile {
    fn new(layout: &Layout) -> Result<Self> {
        let schema = schema::of_layout(layout)?;
        let root = schema.parquet.root_schema_ptr();
        let writer = SerializedFileWriter::new(Vec::new(), root, Arc::new(schema.properties))
            .map_err(cannot_write)?;
        let factory = ArrowRowGroupWriterFactory::try_new(&writer, Arc::clone(&schema.arrow))
            .map_err(cannot_write)?;
        Ok(Self {
            writer,
            factory,
            filling: RowGroup::new(schema.arrow),
            encoding: VecDeque::new(),
        })
    }

    fn add(&mut self, rows: &Rows, out: &mut Output) -> Result<()> {
        let mut start = 0;
        while start < rows.sizes.len() {
            start = self.filling.fill(rows, start, ROW_GROUP_BYTES);
            if self.filling.bytes() >= ROW_GROUP_BYTES {
                self.start_group(out)?;
            }
        }
        Ok(())
    }

    /// Hands the filled group to the workers, once there is room for it.
    fn start_group(&mut self, out: &mut Output) -> Result<()> {
        while !self.has_room(&out.engine) {
            self.append_oldest(out)?;
        }
        let index = self.writer.flushed_row_groups().len() + self.encoding.len();
        let columns = self
            .factory
            .create_column_writers(index)
            .map_err(cannot_write)?;
        let group = self.filling.take().start(columns, &out.engine)?;
        self.encoding.push_back(group);
        Ok(())
    }

    /// Half of the budget is left for the chunks on their way here. One group always has room.
    fn has_room(&self, engine: &Engine) -> bool {
        let busy: usize = self.encoding.iter().map(|group| group.bytes).sum();
        let needed = (busy + self.filling.bytes()).saturating_mul(ENCODING_FACTOR);
        self.encoding.is_empty()
            || self.encoding.len() < engine.threads && needed <= engine.memory / 2
    }

    fn append_oldest(&mut self, out: &mut Output) -> Result<()> {
        let Some(oldest) = self.encoding.pop_front() else {
            return Ok(());
        };
        let mut group = self.writer.next_row_group().map_err(cannot_write)?;
        for column in oldest.wait()? {
            column
                .append_to_row_group(&mut group)
                .map_err(cannot_write)?;
        }
        group.close().map_err(cannot_write)?;
        out.put(std::mem::take(self.writer.inner_mut()))
    }

    fn close(mut self, out: &mut Output) -> Result<()> {
        if self.filling.bytes() > 0 {
            self.start_group(out)?;
        }
        while !self.encoding.is_empty() {
            self.append_oldest(out)?;
        }
        out.put(self.writer.into_inner().map_err(cannot_write)?)
    }
}

fn cannot_write(cause: impl Display) -> Error {
    Error::usage(format_args!("Parquet cannot hold these rows: {cause}"))
}
