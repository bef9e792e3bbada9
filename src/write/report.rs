//! Rows that are not about records, such as measurements and scores, in any tabular format.

use std::sync::Arc;

use super::{Column, Encoder, Encoders, Format, Item, Layout, Schema, Writer};
use crate::error::Result;
use crate::runtime::engine::Engine;

pub(crate) struct Report<'a> {
    writer: &'a mut Writer,
    encoders: Encoders,
    columns: Vec<Column>,
    encoder: Option<Encoder>,
}

impl<'a> Report<'a> {
    /// With no columns, those of the first row are taken.
    pub fn new(engine: &Engine, writer: &'a mut Writer, columns: &[Column]) -> Self {
        Self {
            encoders: writer.encoders(engine),
            writer,
            columns: columns.to_vec(),
            encoder: None,
        }
    }

    /// The first column must have a value; any other may be left out.
    pub fn row(&mut self, row: &[(Column, Item<'_>)]) -> Result<()> {
        let [(first_column, first_item), rest @ ..] = row else {
            return Ok(());
        };
        if self.columns.is_empty() {
            self.columns.extend(row.iter().map(|(column, _)| column));
        }
        let buffers = Arc::clone(&self.encoders.buffers);
        let encoder = self.encoder();
        encoder.begin_with(first_column, *first_item);
        for (column, item) in rest {
            encoder.put(column, *item);
        }
        encoder.end();
        // An aligned table looks best when all its rows are measured together.
        if encoder.format() == Format::Table {
            return Ok(());
        }
        let encoded = encoder.flush()?;
        encoder.take_buffer(&buffers);
        self.writer.append(encoded)
    }

    /// Ends the format. The writer still has to be finished.
    pub fn finish(mut self) -> Result<()> {
        let encoded = self.encoder().flush()?;
        let layout = Arc::clone(&encoded.layout);
        self.writer.append(encoded)?;
        self.writer.end(&layout)
    }

    fn encoder(&mut self) -> &mut Encoder {
        self.encoder.get_or_insert_with(|| {
            let schema = Schema {
                columns: self.columns.clone(),
                never_fails: true,
                has_no_id: true,
                ..Schema::default()
            };
            let layout = Layout::new(self.encoders.format, schema, false, None);
            self.encoders.encoder(&layout)
        })
    }
}
