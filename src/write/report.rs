//! Rows that are not about records, such as measurements and scores, in any tabular format.

use super::columns::{Column, Layout, Schema};
use super::encoder::{Encoded, Encoder, Item};
use super::{Format, Sink};
use crate::error::Result;
use crate::runtime::engine::Engine;
use crate::runtime::pool::BufferPool;

pub(crate) struct Report<'a> {
    engine: &'a Engine,
    sink: &'a mut Sink,
    layout: Option<Layout>,
    /// A table is lined up once all of it is known.
    held: Encoded,
}

impl<'a> Report<'a> {
    /// With no columns, those of the first row are taken.
    pub fn new(engine: &'a Engine, sink: &'a mut Sink, columns: &[Column]) -> Self {
        let layout = (!columns.is_empty()).then(|| layout_of(sink.format, columns.to_vec()));
        Self {
            engine,
            sink,
            layout,
            held: Encoded::default(),
        }
    }

    /// The first column must have a value; any other may be left out.
    pub fn row(&mut self, row: &[(Column, Item<'_>)]) -> Result<()> {
        let layout = self.layout.get_or_insert_with(|| {
            layout_of(
                self.sink.format,
                row.iter().map(|(column, _)| *column).collect(),
            )
        });
        let mut encoder = Encoder::new(layout, self.engine, Vec::new(), self.sink.rows > 0);
        encoder.begin_with(row[0].0.name, row[0].1);
        row[1..]
            .iter()
            .for_each(|(column, item)| encoder.put(column, *item));
        encoder.end();
        let encoded = encoder.finish(self.sink.compression)?;
        if self.sink.format == Format::Table {
            self.held.append(encoded);
            return Ok(());
        }
        self.sink
            .write(self.engine, layout, encoded, &BufferPool::default())
    }

    pub fn finish(self) -> Result<()> {
        let layout = self
            .layout
            .unwrap_or_else(|| layout_of(self.sink.format, Vec::new()));
        self.sink
            .write(self.engine, &layout, self.held, &BufferPool::default())?;
        self.sink.finish(self.engine, &layout)
    }
}

fn layout_of(format: Format, columns: Vec<Column>) -> Layout {
    Layout::new(
        format,
        Schema {
            columns,
            never_fails: true,
            has_no_id: true,
            ..Schema::default()
        },
        false,
        None,
    )
}
