//! How a rectangle is cut into tiles.

use super::lanes::LANES;
use crate::grid::Shape;
use crate::grid::source::Source;
use crate::runtime::engine::Engine;

/// A band read from a file should still be in the cache when it is swept.
const SLAB_BYTES: usize = 2 << 20;

#[derive(Clone, Copy, Debug)]
pub(super) struct Plan {
    pub tile: Shape,
    /// How many tiles of a band are fetched at once.
    pub tiles_per_slab: usize,
    /// How many bands are under way at once.
    pub bands_in_flight: usize,
}

impl Plan {
    /// No tile is larger than `most`, which lets a caller see borders that close together.
    pub fn new(engine: &Engine, source: &dyn Source, shape: Shape, most: Shape) -> Self {
        let sizes = engine.sizes;
        let bands_in_flight = if engine.threads == 1 {
            1
        } else {
            engine.threads + 1
        };
        let slab_cells =
            (engine.memory / 4 / bands_in_flight).min(SLAB_BYTES) / source.width().bytes();

        // Each thread needs a tile on the anti-diagonal, and some slack.
        let shared_cols = (shape.cols / (2 * engine.threads)).max(sizes.tile_cols / 4);
        let cols = whole_blocks(sizes.tile_cols.min(shared_cols).min(most.cols)).min(shape.cols);
        let fetched_cols = if source.least_run() > 0 {
            shape.cols
        } else {
            cols
        };
        // A narrow grid gets tall tiles, so that a tile is always worth a task.
        let mut rows = (sizes.tile_rows * sizes.tile_cols / shape.cols).max(sizes.tile_rows);
        if source.resident().is_none() {
            rows = rows.min((slab_cells / fetched_cols).max(sizes.tile_rows / 2));
        }
        let rows = whole_blocks(rows.min(most.rows)).min(shape.rows);

        let tiles_per_slab = fetched_cols.min(slab_cells / rows).div_ceil(cols).max(1);
        Self {
            tile: Shape::new(rows, cols),
            tiles_per_slab,
            bands_in_flight,
        }
    }
}

fn whole_blocks(size: usize) -> usize {
    if size < LANES {
        size.max(1)
    } else {
        size - size % LANES
    }
}
