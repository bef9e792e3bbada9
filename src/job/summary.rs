//! What a run tells while it goes, and at its end.

use serde::{Deserialize, Serialize};

use crate::error::Error;

/// What a run has to tell as soon as it is known.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Notice<'a> {
    /// Something was ambiguous. The text says how it was read, and what settles it.
    Warning(&'a str),
    /// One of the first hundred bad records.
    BadRecord(&'a Error),
}

/// The counts of a finished run.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Summary {
    /// All records that the filters picked: always `done + rejected`.
    pub read: u64,
    /// Those on which the work succeeded.
    pub done: u64,
    /// The bad records.
    pub rejected: u64,
    /// Of those done, the dungeons with no rooms.
    pub empty: u64,
    /// The cells of those done.
    pub cells: u64,
    /// The records that a filter left out.
    pub skipped: u64,
    /// Whether the run stopped at its first bad record, as it was asked to.
    pub stopped: bool,
    /// How the inputs were read, such as `a table with semicolons`; each way once.
    pub formats: Vec<String>,
    /// Every [`Notice::Warning`].
    pub warnings: Vec<String>,
}

impl Summary {
    /// Adds the counts of the next chunk.
    pub(super) fn add(&mut self, next: &Self) {
        self.read += next.read;
        self.done += next.done;
        self.rejected += next.rejected;
        self.empty += next.empty;
        self.cells = self.cells.saturating_add(next.cells);
        self.skipped += next.skipped;
        self.stopped = next.stopped;
    }
}
