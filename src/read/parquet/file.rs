//! The parquet crate's way into a file, and its failures as our errors.

use std::cell::Cell;
use std::fmt::Display;
use std::io::BufReader;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use bytes::Bytes;
use parquet::errors::ParquetError;
use parquet::file::reader::{ChunkReader, Length};

use crate::error::{Error, Printable, Result};
use crate::sys::disk::{Stored, StoredReader};

/// Most page headers are far shorter.
const HEADER_BYTES: usize = 1024;

/// It is read by position, so that all workers can share it.
#[derive(Clone)]
pub(super) struct ParquetFile {
    stored: Arc<Stored>,
    range: Range<u64>,
}

impl ParquetFile {
    pub fn new(stored: Arc<Stored>, range: Range<u64>) -> Self {
        Self { stored, range }
    }
}

impl Length for ParquetFile {
    fn len(&self) -> u64 {
        self.range.end - self.range.start
    }
}

impl ChunkReader for ParquetFile {
    type T = BufReader<StoredReader>;

    fn get_read(&self, start: u64) -> Result<Self::T, ParquetError> {
        let reader = StoredReader {
            stored: Arc::clone(&self.stored),
            position: self.range.start.saturating_add(start),
        };
        Ok(BufReader::with_capacity(HEADER_BYTES, reader))
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes, ParquetError> {
        // The length is only declared, so it is checked before anything is allocated.
        if start.saturating_add(length as u64) > self.len() {
            return Err(ParquetError::EOF("the file is cut short".to_owned()));
        }
        let mut bytes = vec![0; length];
        self.stored
            .read_at(self.range.start + start, &mut bytes)
            .map_err(|error| ParquetError::External(Box::new(error)))?;
        Ok(bytes.into())
    }
}

thread_local! {
    static IS_GUARDED: Cell<bool> = const { Cell::new(false) };
}

/// Whether a panic on this thread is about to be turned into an error.
pub(crate) fn catches_panics() -> bool {
    IS_GUARDED.get()
}

/// Calls into the parquet crate, which panics on some damaged files.
pub(super) fn guarded<T, E: Display>(call: impl FnOnce() -> Result<T, E>) -> Result<T> {
    IS_GUARDED.set(true);
    let result = catch_unwind(AssertUnwindSafe(call));
    IS_GUARDED.set(false);
    match result {
        Ok(result) => result.map_err(damaged),
        Err(_) => Err(damaged("it could not be decoded")),
    }
}

pub(super) fn damaged(cause: impl Display) -> Error {
    let cause = cause.to_string();
    // The crates wrap a cause in their own names: `Parquet argument error: Parquet error: ...`.
    let cause = cause.rsplit("error: ").next().unwrap_or_default();
    Error::io(format_args!(
        "the Parquet file is damaged, or uses a feature that cannot be read: {}",
        Printable(cause)
    ))
}
