//! What the unit tests share.

use proptest::test_runner::{Config, RngSeed};

use crate::grid::Grid;
use crate::runtime::engine::{Engine, TileSizes};

/// A seeded source of test values that owes nothing to the product's generator.
pub struct Dice(pub u64);

impl Dice {
    /// Both ends are included.
    pub fn between(&mut self, low: i64, high: i64) -> i64 {
        // Knuth's linear congruential generator. Its high bits are the good ones, so they pick the
        // value.
        self.0 = self
            .0
            .wrapping_mul(6364136223846793005)
            .wrapping_add(1442695040888963407);
        let span = u128::from(high.abs_diff(low)) + 1;
        let offset = (u128::from(self.0) * span) >> 64;
        low.wrapping_add_unsigned(offset as u64)
    }

    pub fn size(&mut self, low: usize, high: usize) -> usize {
        self.between(low as i64, high as i64) as usize
    }

    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.size(0, items.len() - 1)]
    }

    pub fn grid(&mut self, rows: usize, cols: usize, low: i64, high: i64) -> Grid {
        let cells: Vec<i64> = (0..rows * cols).map(|_| self.between(low, high)).collect();
        Grid::new(rows, cols, &cells).unwrap()
    }

    /// A grid of up to `side` rows and columns.
    pub fn any_grid(&mut self, side: usize, low: i64, high: i64) -> Grid {
        let rows = self.size(1, side);
        let cols = self.size(1, side);
        self.grid(rows, cols, low, high)
    }
}

/// An engine whose tiles are so small that every grid takes the wavefront.
pub fn tiled(engine: &Engine, tile_rows: usize, tile_cols: usize) -> Engine {
    let mut engine = engine.clone();
    engine.sizes = TileSizes {
        tile_rows,
        tile_cols,
        lone_tile: 0,
        route_leaf: 30,
        ..engine.sizes
    };
    engine
}

/// Every route through a grid as its letters, with the least health that survives it.
pub fn every_route(grid: &Grid) -> Vec<(String, i128)> {
    /// A route that is about to enter the room at `row` and `col`.
    #[derive(Clone, Default)]
    struct Walk {
        moves: String,
        row: usize,
        col: usize,
        sum: i128,
        lowest_sum: i128,
    }

    let mut routes = Vec::new();
    let mut walks = vec![Walk::default()];
    while let Some(mut walk) = walks.pop() {
        let Some(cell) = grid.get(walk.row, walk.col) else {
            continue;
        };
        walk.sum += i128::from(cell);
        walk.lowest_sum = walk.lowest_sum.min(walk.sum);
        if walk.row + 1 == grid.rows() && walk.col + 1 == grid.cols() {
            routes.push((walk.moves, 1 - walk.lowest_sum));
            continue;
        }
        let mut down = walk.clone();
        down.moves.push('D');
        down.row += 1;
        let mut right = walk;
        right.moves.push('R');
        right.col += 1;
        // The last is taken first, so routes that go right earlier come earlier.
        walks.extend([down, right]);
    }
    routes
}

/// A property test's settings: seeded, and with no files left behind.
pub fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(174),
        failure_persistence: None,
        ..Config::default()
    }
}
