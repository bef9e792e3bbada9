//! A hash of a dungeon's shape and cells, however they are stored. It picks a data set's splits, so it must never
//! change.

use std::collections::HashSet;

use crate::error::Result;
use crate::grid::cells::{Cell, Cells, typed};
use crate::grid::source::{STRETCH, Source, stretches};

/// Two unrelated 64-bit hashes, so that no two dungeons of any real set share one by chance.
#[derive(Clone, Copy)]
struct State {
    high: u64,
    low: u64,
}

impl State {
    const START: Self = Self {
        high: 0x243f_6a88_85a3_08d3,
        low: 0x1319_8a2e_0370_7344,
    };

    #[inline(always)]
    fn absorb(self, word: u64) -> Self {
        let mix = |value: u64, by: u64| (value ^ (value >> 29)).wrapping_mul(by).rotate_left(32);
        Self {
            high: mix(self.high ^ word, 0x9e37_79b9_7f4a_7c15).wrapping_add(1),
            low: mix(self.low.wrapping_add(word), 0xd1b5_4a32_d192_ed03) ^ self.high,
        }
    }

    fn finish(self) -> u128 {
        // Two more rounds spread the last cell over all the bits.
        let Self { high, low } = self.absorb(0).absorb(0);
        u128::from(high) << 64 | u128::from(low)
    }
}

pub(crate) fn fingerprint(source: &dyn Source) -> Result<u128> {
    let shape = source.shape();
    let mut state = State::START
        .absorb(shape.rows as u64)
        .absorb(shape.cols as u64);
    let mut buffer = Cells::default();
    for part in stretches(shape, STRETCH) {
        for run in source.fetch(&part, &mut buffer)?.runs() {
            state = typed!(run, cells => {
                cells.iter().map(|cell| cell.wide() as u64).fold(state, State::absorb)
            });
        }
    }
    Ok(state.finish())
}

/// The fingerprints that have been seen.
///
/// A table that grows holds its old and its new memory at once, so they are spread over many.
#[derive(Clone, Debug, Default)]
pub(crate) struct Fingerprints {
    tables: [HashSet<u128, foldhash::fast::RandomState>; 32],
    len: u64,
}

impl Fingerprints {
    /// Whether it is new.
    pub fn insert(&mut self, fingerprint: u128) -> bool {
        let table = (fingerprint >> 64) as usize % self.tables.len();
        let is_new = self.tables[table].insert(fingerprint);
        if is_new {
            self.len += 1;
        }
        is_new
    }

    pub fn len(&self) -> u64 {
        self.len
    }
}
