//! The random numbers behind every seed. Their values are a lasting promise: nothing here may
//! change, and nothing here uses floating point or another crate.

use crate::grid::hashed::{GOLDEN, RowHash, mix};

/// A node in a tree of unrelated random values, any of which can be had alone.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Key(pub u64);

impl Key {
    pub fn of_seed(seed: u64) -> Self {
        Self(mix(seed.wrapping_add(GOLDEN)))
    }

    #[inline(always)]
    pub fn child(self, index: u64) -> Self {
        let offset = index.wrapping_add(1).wrapping_mul(GOLDEN);
        Self(mix(self.0.wrapping_add(offset)))
    }

    /// A value from 0 to `span`, both included. It takes 128 random bits, so no span has a bias
    /// that shows.
    #[inline(always)]
    pub fn up_to(self, span: u64) -> u64 {
        let count = u128::from(span) + 1;
        let high = u128::from(self.0) * count;
        let low = u128::from(self.child(0).0) * count;
        ((high + (low >> 64)) >> 64) as u64
    }

    /// What a column adds to the hash of each of its cells: a bijection of the column.
    #[inline(always)]
    pub fn column(self, col: u32) -> u32 {
        let mut bits = col.wrapping_add(self.0 as u32);
        bits = (bits ^ (bits >> 16)).wrapping_mul(0x7feb_352d) ^ (self.0 >> 32) as u32;
        bits = (bits ^ (bits >> 15)).wrapping_mul(0x846c_a68b);
        bits ^ (bits >> 16)
    }

    /// What the row with this key adds to the hash of each of its cells. Both halves of the key
    /// take part, so two rows are alike only if their keys are, and no row is another one shifted.
    #[inline(always)]
    pub fn row(self) -> RowHash {
        RowHash {
            mask: self.0 as u32,
            factor: (self.0 >> 32) as u32 | 1,
        }
    }
}

/// A key's children, one after another.
#[derive(Clone)]
pub(crate) struct Dice {
    key: Key,
    rolls: u64,
}

impl Dice {
    pub fn new(key: Key) -> Self {
        Self { key, rolls: 0 }
    }

    #[inline]
    pub fn key(&mut self) -> Key {
        self.rolls += 1;
        self.key.child(self.rolls)
    }

    #[inline]
    pub fn between(&mut self, low: i64, high: i64) -> i64 {
        low.wrapping_add_unsigned(self.key().up_to(high.abs_diff(low)))
    }

    #[inline]
    pub fn below(&mut self, count: usize) -> usize {
        self.key().up_to(count as u64 - 1) as usize
    }
}
