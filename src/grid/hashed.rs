//! Cells that are a hash of their place, in a form from which a kernel can make them itself.

use crate::grid::Rect;

/// The step of SplitMix64.
pub(crate) const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;

/// The finaliser of SplitMix64: a bijection in which every bit affects every other. Released seeds
/// depend on it.
#[inline(always)]
pub(crate) fn mix(mut bits: u64) -> u64 {
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}

/// The second multiplier of [`cell_bits`]. Released seeds depend on it.
pub(crate) const CELL_FACTOR: u32 = 0x735a_2d97;

/// What a row adds to the hash of each of its cells.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RowHash {
    pub mask: u32,
    /// Odd, so that multiplying by it loses no bits.
    pub factor: u32,
}

/// The 32 random bits of one cell. Released seeds depend on them.
#[inline(always)]
pub(crate) fn cell_bits(row: RowHash, column: u32) -> u32 {
    let bits = (column ^ row.mask).wrapping_mul(row.factor);
    (bits ^ (bits >> 16)).wrapping_mul(CELL_FACTOR)
}

/// The cells of a rectangle, as a formula:
///
/// ```text
/// cell[r][c] = lows[r + c] + (cell_bits(rows[r], columns[c]) * count >> 32)
/// ```
pub(crate) struct Formula {
    pub rows: Vec<RowHash>,
    pub columns: Vec<u32>,
    /// The lowest value that a cell of each anti-diagonal can have.
    pub lows: Vec<i32>,
    /// How many values a cell can have; at most 65,536.
    pub count: u32,
}

/// A source most of whose rectangles have a formula.
pub(crate) trait Hashed {
    /// `None` if some cell of `rect` is an exception, such as a room on a planted route.
    fn formula(&self, rect: &Rect) -> Option<Formula>;
}
