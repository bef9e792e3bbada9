//! Rules out plain draws sixteen at a time, one a vector lane.
//!
//! The goals that take most draws ask that `forward-min-need` be wrong, and on nearly all draws it is
//! right. The screen only saves time: the scalar kernel goes without it, and gives the same dungeons.

use std::array::from_fn;

use super::noise::Noise;
use super::random::Key;
use super::recipe::Recipe;
use super::terrain::Terrain;
use crate::grid::Shape;
use crate::sys::simd::Kernel;

pub(super) const LANES: usize = 16;
/// In a larger dungeon the method is often wrong, so little would be ruled out.
const MAX_ROOMS: u64 = 400;
/// Every sum of so many cells then fits 32 bits, and the range is [narrow](Noise::is_narrow).
const MAX_CELL: u64 = 32_767;

/// One value for each draw.
type Lanes = [i32; LANES];

pub(super) struct Screen {
    pub shape: Shape,
    range: (i64, i64),
    kernel: Kernel,
    cells: Vec<Lanes>,
    /// One for each column.
    needs: Vec<Lanes>,
    routes: Vec<Totals>,
}

/// The running total of a route, and the least of 0 and all its running totals.
#[derive(Clone, Copy, Default)]
struct Totals {
    low: Lanes,
    sum: Lanes,
}

impl Screen {
    /// `None` unless the recipe's draws are small, of one shape, and nothing but noise.
    pub fn of(recipe: &Recipe, kernel: Kernel) -> Option<Self> {
        let shape = recipe.largest();
        let has_one_shape =
            *recipe.rows.start() == shape.rows && *recipe.cols.start() == shape.cols;
        let furthest_cell = recipe.min.unsigned_abs().max(recipe.max.unsigned_abs());
        let is_small = shape.cells() <= MAX_ROOMS && furthest_cell <= MAX_CELL;
        if kernel.is_scalar() || !has_one_shape || !is_small || recipe.family.has_pattern() {
            return None;
        }
        Some(Self {
            shape,
            range: recipe.family.range(shape, recipe.min, recipe.max),
            kernel,
            cells: vec![[0; LANES]; shape.rows * shape.cols],
            needs: vec![[0; LANES]; shape.cols],
            routes: vec![Totals::default(); shape.cols],
        })
    }

    /// Whether `forward-min-need` is wrong on the [`Terrain`] of each key.
    pub fn defeats_forward_min_need(&mut self, keys: [Key; LANES]) -> [bool; LANES] {
        let kernel = self.kernel;
        kernel.vectorize(
            #[inline(always)]
            || {
                let (low, high) = self.range;
                let noises = from_fn(|lane| Terrain::noise(keys[lane], low, high));
                Noise::fill_lanes(&noises, self.shape, &mut self.cells);
                let answers = self.answers();
                let lows = self.lows_of_the_method();
                from_fn(|lane| 1 - lows[lane] != answers[lane])
            },
        )
    }

    #[inline(always)]
    fn answers(&mut self) -> Lanes {
        const WALL: Lanes = [i32::MAX; LANES];
        self.needs.fill(WALL);
        let mut right = [1; LANES];
        for cells in self.cells.chunks_exact(self.shape.cols).rev() {
            for (below, cell) in self.needs.iter_mut().zip(cells).rev() {
                for lane in 0..LANES {
                    right[lane] = (below[lane].min(right[lane]) - cell[lane]).max(1);
                }
                *below = right;
            }
            right = WALL;
        }
        self.needs[0]
    }

    /// At an edge the one neighbour stands for both.
    #[inline(always)]
    fn lows_of_the_method(&mut self) -> Lanes {
        self.routes[0] = Totals::default();
        for (row, cells) in self.cells.chunks_exact(self.shape.cols).enumerate() {
            let mut left = self.routes[0];
            for (route, cell) in self.routes.iter_mut().zip(cells) {
                let above = if row == 0 { left } else { *route };
                left = better(above.enter(cell), left.enter(cell));
                *route = left;
            }
        }
        self.routes[self.shape.cols - 1].low
    }
}

impl Totals {
    #[inline(always)]
    fn enter(mut self, cell: &Lanes) -> Self {
        for (lane, cell) in cell.iter().enumerate() {
            self.sum[lane] += cell;
            self.low[lane] = self.low[lane].min(self.sum[lane]);
        }
        self
    }
}

/// The higher low, then the higher sum.
#[inline(always)]
fn better(one: Totals, other: Totals) -> Totals {
    let mut best = Totals::default();
    for lane in 0..LANES {
        let low = one.low[lane].max(other.low[lane]);
        let (sum, other_sum) = (one.sum[lane], other.sum[lane]);
        let sum = if one.low[lane] == low { sum } else { other_sum };
        let other_sum = if other.low[lane] == low {
            other_sum
        } else {
            sum
        };
        best.low[lane] = low;
        best.sum[lane] = sum.max(other_sum);
    }
    best
}
