//! Saves bad records whole, so that they can be mended and read again.

use std::ops::Range;
use std::sync::Arc;

use crate::error::Result;
use crate::read::record::{Origin, Raw, RecordView};
use crate::text::lines;
use crate::write::{self, Target};

/// The bad records of one chunk.
pub(super) struct Rejects {
    origin: Arc<Origin>,
    parts: Vec<Raw>,
    /// Where the last one was written. Its other cases are not saved again.
    last: Range<usize>,
}

impl Rejects {
    pub fn new(origin: &Arc<Origin>) -> Self {
        Self {
            origin: Arc::clone(origin),
            parts: Vec::new(),
            last: 0..0,
        }
    }

    pub fn add(&mut self, record: &RecordView<'_>) {
        let written = record.raw_range();
        // An array has no text, so it is spelled out.
        if written.is_empty() && self.origin.skipped_lines.is_none() {
            return self.parts.push(Raw::Bytes(write::json_line(record)));
        }
        if written.is_empty() || written == self.last {
            return;
        }
        self.last = written;
        self.parts.extend(record.raw());
        if let Some(Raw::Bytes(last)) = self.parts.last_mut() {
            while last.pop_if(|byte| lines::is_end(*byte)).is_some() {}
            last.extend(self.origin.record_end);
        }
    }
}

pub(super) struct RejectsFile<'a> {
    target: &'a mut Target,
    /// The header that was written last.
    header: Vec<u8>,
}

impl<'a> RejectsFile<'a> {
    pub fn new(target: &'a mut Target) -> Self {
        Self {
            target,
            header: Vec::new(),
        }
    }

    pub fn save(&mut self, rejects: &Rejects) -> Result<()> {
        if !rejects.parts.is_empty() && self.header != rejects.origin.rejects_header {
            self.header.clone_from(&rejects.origin.rejects_header);
            self.target.put(&self.header)?;
        }
        for part in &rejects.parts {
            match part {
                Raw::Bytes(bytes) => self.target.put(bytes)?,
                Raw::Stored(text) => text.copy(|block| self.target.put(block))?,
            }
        }
        Ok(())
    }
}
