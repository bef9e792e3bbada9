//! The grids that answers quote. They show whether a join by order is right.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::grid::fingerprint::fingerprint;
use crate::read::record::RecordView;
use crate::read::{names, parse_grid};
use crate::sys::simd::Kernel;

/// How many answers are held against their puzzles.
const TESTED_ROWS: u64 = 2000;

#[derive(Default)]
pub(crate) struct QuotedGrids {
    /// By the answer's place in its file.
    fingerprints: HashMap<u64, u128>,
    has_mismatch: AtomicBool,
}

impl QuotedGrids {
    /// Keeps the grid of an answer, if it has one.
    #[inline]
    pub fn note(&mut self, answer: &RecordView<'_>) {
        if answer.index < TESTED_ROWS
            && let Some(grid) = quoted_by(answer)
        {
            self.fingerprints.insert(answer.index, grid);
        }
    }

    pub fn append(&mut self, more: Self) {
        self.fingerprints.extend(more.fingerprints);
    }

    /// Holds a puzzle against the answer at its place.
    #[inline]
    pub fn compare(&self, puzzle: &RecordView<'_>) {
        if puzzle.index < TESTED_ROWS
            && let Some(&quoted) = self.fingerprints.get(&puzzle.index)
            && let Ok(dungeon) = puzzle.dungeon()
            && fingerprint(dungeon.source()).is_ok_and(|own| own != quoted)
        {
            self.has_mismatch.store(true, Relaxed);
        }
    }

    pub fn has_mismatch(&self) -> bool {
        self.has_mismatch.load(Relaxed)
    }
}

fn quoted_by(answer: &RecordView<'_>) -> Option<u128> {
    let value = names::GRIDS.iter().find_map(|name| answer.value(name))?;
    let text = value.bytes();
    // Under `input` there may be a whole question, with an example in it.
    if !text.starts_with(b"[") {
        return None;
    }
    let grid = parse_grid(&text, Kernel::SCALAR).ok()?;
    fingerprint(&grid.view()).ok()
}
