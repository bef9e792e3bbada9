//! A dungeon's top-left corner, and whether two corners are more alike than chance would explain.

use crate::error::Result;
use crate::grid::Shape;
use crate::grid::cells::Cells;
use crate::grid::source::Source;

/// The most rooms of a corner: 5x5, or for a thin dungeon 4x6, 3x8, 2x12 or 1x25.
const ROOMS: usize = 25;
const SIDE: usize = 5;
/// Enough to hold cells within 2000 of 0 exactly.
const LEVEL_BITS: u32 = 12;
const BYTES: usize = (ROOMS * LEVEL_BITS as usize).div_ceil(8);
/// How many levels of the coarser corner fit one level of the other, since both were rounded.
const ROUNDING_SLACK: u32 = 4;

/// The cells as levels: from 0 for the lowest, in the largest step that all share, and rounded down
/// to [`LEVEL_BITS`]. So adding to all cells, or multiplying them, changes nothing.
#[derive(Clone, Copy)]
pub(super) struct Corner {
    rows: u8,
    cols: u8,
    /// Row after row, two levels in three bytes.
    levels: [u8; BYTES],
}

impl Corner {
    pub fn of(source: &dyn Source) -> Result<Self> {
        let whole = source.shape();
        let mut corner = Self {
            rows: 0,
            cols: 0,
            levels: [0; BYTES],
        };
        if whole.is_empty() {
            return Ok(corner);
        }
        let rows = whole.rows.min(ROOMS / whole.cols.min(SIDE));
        let cols = whole.cols.min(ROOMS / rows);
        corner.rows = rows as u8;
        corner.cols = cols as u8;

        let mut buffer = Cells::default();
        let view = source.fetch(&corner.shape().whole(), &mut buffer)?;
        let mut cells = Vec::with_capacity(ROOMS);
        view.runs().for_each(|run| run.widen_into(&mut cells));
        for (room, level) in as_levels(&cells).enumerate() {
            let [low, high] = (level << shift_of(room)).to_le_bytes();
            corner.levels[room * 3 / 2] |= low;
            corner.levels[room * 3 / 2 + 1] |= high;
        }
        Ok(corner)
    }

    pub fn shape(&self) -> Shape {
        Shape::new(self.rows.into(), self.cols.into())
    }

    /// The levels of the rooms within `shape`, which must fit.
    #[inline]
    pub fn patch(&self, shape: Shape) -> Patch {
        let mut patch = Patch::default();
        for row in 0..shape.rows {
            for col in 0..shape.cols {
                let room = row * usize::from(self.cols) + col;
                let bytes = [self.levels[room * 3 / 2], self.levels[room * 3 / 2 + 1]];
                let level = (u16::from_le_bytes(bytes) >> shift_of(room)) % (1 << LEVEL_BITS);
                patch.levels[patch.len] = level.into();
                patch.len += 1;
            }
        }
        patch
    }

    /// The odds that chance would give an exact copy.
    pub fn odds_of_a_copy(&self) -> u128 {
        let patch = self.patch(self.shape());
        patch.odds_of_a_copy()
    }

    /// Whether they agree from the first room on, up to scale, until chance is ruled out by
    /// `least_odds`. `start` is the smallest patch that counts, and must fit both.
    pub fn matches(&self, other: &Self, start: Shape, least_odds: u128) -> bool {
        let rows = usize::from(self.rows.min(other.rows));
        let cols = usize::from(self.cols.min(other.cols));
        let mut shape = start;
        loop {
            let Some(odds) = self.patch(shape).odds_of_match(&other.patch(shape)) else {
                return false;
            };
            if odds >= least_odds {
                return true;
            }
            let larger = Shape::new(rows.min(shape.rows + 1), cols.min(shape.cols + 1));
            if larger == shape {
                return false;
            }
            shape = larger;
        }
    }
}

/// Where a room's level starts in its first byte.
fn shift_of(room: usize) -> usize {
    room % 2 * 4
}

fn as_levels(cells: &[i64]) -> impl Iterator<Item = u16> {
    let lowest = cells.iter().copied().min().unwrap_or(0);
    let heights = cells.iter().map(move |cell| cell.abs_diff(lowest));
    let step = heights.clone().fold(0, common_divisor).max(1);
    let top = heights.clone().max().unwrap_or(0) / step;
    let excess_bits = (u64::BITS - top.leading_zeros()).saturating_sub(LEVEL_BITS);
    heights.map(move |height| ((height / step) >> excess_bits) as u16)
}

/// The greatest, by Euclid's algorithm.
fn common_divisor(mut one: u64, mut other: u64) -> u64 {
    // Most corners come to 1 at once, and a division is slow.
    if one == 1 {
        return 1;
    }
    while other != 0 {
        (one, other) = (other, one % other);
    }
    one
}

/// The levels of some rooms. Odds are the number of equally likely outcomes for each that would be
/// as good a match. They come from the levels alone, so no family of cells is assumed.
#[derive(Clone, Copy, Default)]
pub(super) struct Patch {
    levels: [u32; ROOMS],
    len: usize,
}

impl Patch {
    pub fn levels(&self) -> &[u32] {
        &self.levels[..self.len]
    }

    /// From the lowest level to the highest.
    pub fn span(&self) -> u32 {
        let levels = self.levels().iter();
        levels.clone().max().unwrap_or(&0) - levels.min().unwrap_or(&0)
    }

    /// How far apart two of its levels can be, if they tie in a match of at least this span.
    pub fn widest_tie(&self, least_span: u32) -> u32 {
        let ratio = (2 * self.span()).checked_div(least_span);
        ratio.map_or(self.span(), |ratio| ratio + 2)
    }

    /// `None` if neither is the other rescaled.
    fn odds_of_match(mut self, other: &Self) -> Option<u128> {
        let mut other = *other;
        let span = self.lower_to_zero();
        let other_span = other.lower_to_zero();
        if self.levels() == other.levels() {
            return Some(self.odds_of_a_copy());
        }

        // Rounding moves a level by less than one, on either side.
        let mut pairs = self.levels().iter().zip(other.levels());
        let is_in_proportion = pairs.all(|(level, other_level)| {
            (level * other_span).abs_diff(other_level * span) <= span + other_span
        });
        if !is_in_proportion || self.contradicts(&other) {
            return None;
        }

        // Rounding may have split a tie, and then any order of its rooms would have done.
        let sorted = self.sorted();
        let other_sorted = other.sorted();
        let splits = other_sorted.orders_of_ties() / self.paired(&other).orders_of_ties();
        let orders = factorial(self.len) / sorted.orders_of_ties() / splits;
        let coarser = if span < other_span {
            sorted
        } else {
            other_sorted
        };
        Some(orders.saturating_mul(coarser.odds_of_values(ROUNDING_SLACK)))
    }

    fn odds_of_a_copy(&self) -> u128 {
        let sorted = self.sorted();
        let orders = factorial(self.len) / sorted.orders_of_ties();
        orders.saturating_mul(sorted.odds_of_values(1))
    }

    /// Returns the highest level.
    fn lower_to_zero(&mut self) -> u32 {
        let levels = &mut self.levels[..self.len];
        let lowest = levels.iter().copied().min().unwrap_or(0);
        levels.iter_mut().for_each(|level| *level -= lowest);
        levels.iter().copied().max().unwrap_or(0)
    }

    /// Whether some room is above another here and below it there, which no rescaling does.
    fn contradicts(&self, other: &Self) -> bool {
        let rooms = || self.levels().iter().zip(other.levels());
        rooms().any(|(here, there)| rooms().any(|pair| here < pair.0 && there > pair.1))
    }

    /// Rooms tie in it if they do in both.
    fn paired(mut self, other: &Self) -> Sorted {
        for (level, other_level) in self.levels.iter_mut().zip(other.levels) {
            *level = *level << LEVEL_BITS | other_level;
        }
        self.sorted()
    }

    fn sorted(mut self) -> Sorted {
        self.levels[..self.len].sort_unstable();
        Sorted(self)
    }
}

struct Sorted(Patch);

impl Sorted {
    /// In how many orders the equal levels can stand among themselves.
    fn orders_of_ties(&self) -> u128 {
        let ties = self.0.levels().chunk_by(u32::eq);
        ties.map(|tie| factorial(tie.len())).product()
    }

    /// Once the order is given, each level could have lain anywhere between its neighbours.
    fn odds_of_values(&self, slack: u32) -> u128 {
        let mut different = self.0.levels().to_vec();
        different.dedup();
        // Many ties mean few possible values, however far apart those lie: -1000, -1, 0 and 500.
        if 4 * different.len() < 3 * self.0.len {
            return 1;
        }
        let mut odds: u128 = 1;
        for &[below, _, above] in different.array_windows() {
            let places = (above - below - 1) / slack;
            odds = odds.saturating_mul(places.max(1).into());
        }
        odds
    }
}

fn factorial(count: usize) -> u128 {
    const FACTORIALS: [u128; ROOMS + 1] = {
        let mut table = [1; ROOMS + 1];
        let mut count = 1;
        while count <= ROOMS {
            table[count] = table[count - 1] * count as u128;
            count += 1;
        }
        table
    };
    FACTORIALS[count]
}
