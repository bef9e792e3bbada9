//! Where records come from, and how they travel to the workers.

use std::sync::Arc;

use super::Batch;
use crate::error::Result;
use crate::read::csv::Header;
use crate::runtime::pipeline::Stop;

/// The input that a batch came from.
#[derive(Debug, Default)]
pub(crate) struct Origin {
    pub name: String,
    /// Which input of the run this is, from 0.
    pub index: usize,
    /// How it was read, for the summary: `a table with semicolons`.
    pub description: String,
    /// The lines before the first record, or `None` if the format has no lines.
    pub skipped_lines: Option<u64>,
    /// The records before the first, as for a shard.
    pub skipped_records: u64,
    /// What a file of rejected records needs at its top, and after each record, to be read again.
    pub rejects_header: Vec<u8>,
    pub record_end: &'static [u8],
    /// The columns, if it is a table of text.
    pub table: Option<Arc<Header>>,
    /// The answers, in order, from the `.ans` or `.out` file beside an `.in` file.
    pub labels: Vec<String>,
    /// The fields that folders named `key=value` give every record.
    pub partitions: Vec<(String, String)>,
    /// Whether the dungeons are blocks of a matrix that may have been meant as one.
    pub may_be_one_grid: bool,
}

/// Fills a batch, on a worker.
pub(crate) type Fill = Box<dyn FnOnce(&mut Batch) -> Result<()> + Send>;

/// Whole records that are still to be decoded.
pub(crate) struct Chunk {
    pub origin: Arc<Origin>,
    /// The bytes that it holds while it is in flight.
    pub weight: usize,
    pub fill: Fill,
}

/// Where chunks come from: a reader or a generator.
pub(crate) trait Feed: Send {
    fn next(&mut self, stop: &Stop<'_>) -> Result<Option<Chunk>>;
}

/// How much came before a batch.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Start {
    /// Records and lines in the same input.
    pub position: u64,
    pub line: u64,
    /// Records in the whole run, apart from those that a filter left out.
    pub index: u64,
}

/// Tells each batch where it starts. It must see them in order.
#[derive(Default)]
pub(crate) struct Numbering {
    origin: Option<Arc<Origin>>,
    next: Start,
}

impl Numbering {
    pub fn number(&mut self, origin: &Arc<Origin>, batch: &mut Batch) {
        let is_same_input = self
            .origin
            .as_ref()
            .is_some_and(|last| Arc::ptr_eq(last, origin));
        if !is_same_input {
            self.origin = Some(Arc::clone(origin));
            self.next.position = origin.skipped_records;
            self.next.line = 0;
        }
        batch.start = self.next;
        self.next.position += batch.entries.len() as u64;
        self.next.index += batch.len() as u64;
        self.next.line += batch.lines;
    }
}
