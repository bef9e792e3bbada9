//! One row group: gathered from the chunks, and then encoded on a worker.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, sync_channel};

use arrow_array::{Array, ArrayRef};
use arrow_schema::{ArrowError, SchemaRef};
use parquet::arrow::arrow_writer::{ArrowColumnChunk, ArrowColumnWriter, compute_leaves};
use parquet::errors::ParquetError;

use super::cannot_write;
use super::rows::Rows;
use crate::error::Result;
use crate::runtime::engine::Engine;

pub(super) struct RowGroup {
    schema: SchemaRef,
    /// The slices of each column.
    columns: Vec<Vec<ArrayRef>>,
    bytes: usize,
}

impl RowGroup {
    pub fn new(schema: SchemaRef) -> Self {
        Self {
            columns: vec![Vec::new(); schema.fields().len()],
            schema,
            bytes: 0,
        }
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Takes the rows from `start` on until it has `limit` bytes. Returns the first that is left.
    pub fn fill(&mut self, rows: &Rows, start: usize, limit: usize) -> usize {
        let mut end = start;
        while end < rows.sizes.len() && self.bytes < limit {
            self.bytes += rows.sizes[end];
            end += 1;
        }
        for (slices, array) in self.columns.iter_mut().zip(&rows.columns) {
            slices.push(array.slice(start, end - start));
        }
        end
    }

    /// Takes the rows, and leaves the group empty.
    pub fn take(&mut self) -> Self {
        let empty = Self::new(Arc::clone(&self.schema));
        std::mem::replace(self, empty)
    }

    /// Starts to encode the group on a worker.
    pub fn start(self, writers: Vec<ArrowColumnWriter>, engine: &Engine) -> Result<EncodingGroup> {
        let bytes = self.bytes;
        let (done, result) = sync_channel(1);
        engine.pool()?.spawn(move || {
            // A panic in a spawned task would abort the process. Now it only drops the sender.
            if let Ok(columns) = catch_unwind(AssertUnwindSafe(|| self.encode(writers))) {
                let _ = done.send(columns);
            }
        });
        Ok(EncodingGroup { bytes, result })
    }

    fn encode(self, writers: Vec<ArrowColumnWriter>) -> Encoded {
        let mut writers = writers.into_iter();
        let mut encoded = Vec::new();
        for (field, slices) in self.schema.fields().iter().zip(self.columns) {
            // Pages end where the arrays do, so the chunks' borders must not show.
            let array = joined(slices)?;
            for (leaf, mut writer) in compute_leaves(field, &array)?.iter().zip(&mut writers) {
                writer.write(leaf)?;
                encoded.push(writer.close()?);
            }
        }
        Ok(encoded)
    }
}

/// The arrays as one. There must be at least one.
pub(super) fn joined(arrays: Vec<ArrayRef>) -> Result<ArrayRef, ArrowError> {
    let borrowed: Vec<&dyn Array> = arrays.iter().map(AsRef::as_ref).collect();
    arrow_select::concat::concat(&borrowed)
}

type Encoded = Result<Vec<ArrowColumnChunk>, ParquetError>;

pub(super) struct EncodingGroup {
    /// The size of its arrays.
    pub bytes: usize,
    result: Receiver<Encoded>,
}

impl EncodingGroup {
    pub fn wait(self) -> Result<Vec<ArrowColumnChunk>> {
        match self.result.recv() {
            Ok(columns) => columns.map_err(cannot_write),
            Err(_) => Err(cannot_write("a column could not be encoded")),
        }
    }
}
