//! Submissions whose claims have found their puzzles already, as those of a response sheet have.

use std::sync::atomic::AtomicU8;

use super::{Row, Submission, Surplus};
use crate::grade::claim::Claim;

impl Submission {
    /// One claim for each puzzle, in their order. Those after the last claim are missing.
    pub fn placed(name: String, source: String, claims: Vec<Claim>) -> Self {
        let row = |place: u32| Row {
            claims: place..place + 1,
            uses: AtomicU8::new(0),
        };
        Self {
            name,
            source,
            warnings: Vec::new(),
            has_samples: false,
            duplicates: Surplus::default(),
            rows: (0..claims.len() as u32).map(row).collect(),
            claims,
            by_id: None,
            grids: Default::default(),
            is_filtered: false,
        }
    }
}
