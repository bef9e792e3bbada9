//! One row group: gathered from the chunks, and then encoded on a worker.

use std::collections::VecDeque;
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

/// Rows are encoded this many bytes at a time, so that their levels stay in the cache.
const STEP_BYTES: usize = 128 << 10;

pub(super) struct RowGroup {
    schema: SchemaRef,
    /// The slices of each column.
    columns: Vec<VecDeque<ArrayRef>>,
    rows: usize,
    bytes: usize,
}

impl RowGroup {
    pub fn new(schema: SchemaRef) -> Self {
        Self {
            columns: vec![VecDeque::new(); schema.fields().len()],
            schema,
            rows: 0,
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
            slices.push_back(array.slice(start, end - start));
        }
        self.rows += end - start;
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

    fn encode(self, mut writers: Vec<ArrowColumnWriter>) -> Encoded {
        let rows_per_step = (self.rows / self.bytes.div_ceil(STEP_BYTES).max(1)).max(1);
        let mut first_leaf = 0;
        for (field, mut slices) in self.schema.fields().iter().zip(self.columns) {
            let mut leaf_count = 0;
            while !slices.is_empty() {
                let leaves = compute_leaves(field, &take_rows(&mut slices, rows_per_step)?)?;
                leaf_count = leaves.len();
                for (leaf, writer) in leaves.iter().zip(&mut writers[first_leaf..]) {
                    writer.write(leaf)?;
                }
            }
            first_leaf += leaf_count;
        }
        writers.into_iter().map(ArrowColumnWriter::close).collect()
    }
}

/// Takes up to `count` rows from the front, as one array. Pages end where arrays do, so the borders
/// between the slices must not show.
fn take_rows(slices: &mut VecDeque<ArrayRef>, mut count: usize) -> Result<ArrayRef, ArrowError> {
    let mut taken = Vec::new();
    while count > 0
        && let Some(slice) = slices.pop_front()
    {
        let len = slice.len().min(count);
        if len < slice.len() {
            slices.push_front(slice.slice(len, slice.len() - len));
        }
        taken.push(slice.slice(0, len));
        count -= len;
    }
    let borrowed: Vec<&dyn Array> = taken.iter().map(AsRef::as_ref).collect();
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
