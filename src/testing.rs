//! What the unit tests share.

use crate::grid::Grid;
use crate::runtime::engine::{Engine, TileSizes};

/// A seeded source of test values that owes nothing to the product's generator.
pub struct Dice(pub u64);

impl Dice {
    pub fn between(&mut self, low: i64, high: i64) -> i64 {
        self.0 = self
            .0
            .wrapping_mul(6364136223846793005)
            .wrapping_add(1442695040888963407);
        let span = (i128::from(high) - i128::from(low) + 1) as u128;
        (i128::from(low) + ((u128::from(self.0) * span) >> 64) as i128) as i64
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
        let (rows, cols) = (self.size(1, side), self.size(1, side));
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
    fn extend(
        grid: &Grid,
        room: (usize, usize),
        moves: &str,
        sum: i128,
        low: i128,
        all: &mut Vec<(String, i128)>,
    ) {
        let Some(cell) = grid.get(room.0, room.1) else {
            return;
        };
        let sum = sum + i128::from(cell);
        let low = low.min(sum);
        if room == (grid.rows() - 1, grid.cols() - 1) {
            all.push((moves.to_owned(), 1 - low));
        }
        extend(
            grid,
            (room.0, room.1 + 1),
            &format!("{moves}R"),
            sum,
            low,
            all,
        );
        extend(
            grid,
            (room.0 + 1, room.1),
            &format!("{moves}D"),
            sum,
            low,
            all,
        );
    }
    let mut all = Vec::new();
    extend(grid, (0, 0), "", 0, 0, &mut all);
    all
}

/// A property test's settings: seeded, and with no files left behind.
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(174);
    proptest::test_runner::Config {
        cases,
        rng_seed,
        failure_persistence: None,
        ..Default::default()
    }
}
