//! How a rectangle is cut into tiles.

use super::fused::STRIP_ROWS;
use super::lanes::LANES;
use super::transpose::BLOCK;
use crate::grid::Shape;
use crate::grid::source::Source;
use crate::runtime::engine::Engine;

/// A band read from a file should still be in the cache when it is swept.
const SLAB_BYTES: usize = 2 << 20;
/// How many times taller and wider than others the tiles of a formula are. They take no memory, and
/// their ramps and borders cost more.
const FORMULA_SCALE: Shape = Shape::new(16, 4);

#[derive(Clone, Copy, Debug)]
pub(super) struct Plan {
    pub tile: Shape,
    pub supply: Supply,
    /// How many bands are under way at once.
    pub bands_in_flight: usize,
}

/// How the kernel gets the cells of a tile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Supply {
    /// They lie in memory, or are loaded this many columns at a time, which is a whole number of
    /// tiles.
    Slabs { cols: usize },
    /// It makes them.
    Formula,
}

impl Plan {
    /// No tile is larger than `most`, which lets a caller see borders that close together.
    pub fn new(engine: &Engine, source: &dyn Source, shape: Shape, most: Shape) -> Self {
        let most = Shape::new(most.rows.min(shape.rows), most.cols.min(shape.cols));
        let suits_formula = source.hashed().is_some()
            && !engine.kernel.is_scalar()
            && most.rows.min(most.cols) >= STRIP_ROWS;
        if suits_formula {
            Self::for_formula(engine, shape, most)
        } else {
            Self::for_slabs(engine, source, shape, most)
        }
    }

    fn for_formula(engine: &Engine, shape: Shape, most: Shape) -> Self {
        let widest = FORMULA_SCALE.cols * engine.sizes.tile_cols;
        let cols = widest.min(shared_cols(engine, shape)).min(most.cols);
        // The first and the last tile are swept alone, so a band is a small share of the grid.
        let shared_rows = shape.rows / (8 * engine.threads);
        let tallest = FORMULA_SCALE.rows * engine.sizes.tile_rows;
        let strips = tallest.min(shared_rows).min(most.rows) / STRIP_ROWS;
        Self {
            tile: Shape::new(strips.max(1) * STRIP_ROWS, cols),
            supply: Supply::Formula,
            bands_in_flight: bands_in_flight(engine),
        }
    }

    fn for_slabs(engine: &Engine, source: &dyn Source, shape: Shape, most: Shape) -> Self {
        let sizes = engine.sizes;
        let bands_in_flight = bands_in_flight(engine);
        let slab_bytes = (engine.memory / 4 / bands_in_flight).min(SLAB_BYTES);
        let slab_cells = slab_bytes / source.width().bytes();

        let cols = sizes
            .tile_cols
            .min(shared_cols(engine, shape))
            .min(most.cols);
        let cols = rounded_down(cols, BLOCK, shape.cols);
        let is_read = source.least_run() > 0;
        let fetched_cols = if is_read { shape.cols } else { cols };

        // A narrow grid gets tall tiles, so that a tile is always worth a task.
        let mut rows = (sizes.tile_rows * sizes.tile_cols / shape.cols).max(sizes.tile_rows);
        if source.resident().is_none() {
            rows = rows.min((slab_cells / fetched_cols).max(sizes.tile_rows / 2));
        }
        let rows = rounded_down(rows.min(most.rows), LANES, shape.rows);

        let tiles_per_slab = fetched_cols.min(slab_cells / rows).div_ceil(cols).max(1);
        Self {
            tile: Shape::new(rows, cols),
            supply: Supply::Slabs {
                cols: tiles_per_slab * cols,
            },
            bands_in_flight,
        }
    }
}

fn bands_in_flight(engine: &Engine) -> usize {
    match engine.threads {
        1 => 1,
        threads => threads + 1,
    }
}

/// The widest tile that leaves each thread one on the anti-diagonal, and some slack.
fn shared_cols(engine: &Engine, shape: Shape) -> usize {
    let least = (engine.sizes.tile_cols / 4).max(1);
    (shape.cols / (2 * engine.threads)).max(least)
}

/// A multiple of `unit`, unless `size` is less than one or is the `total`.
fn rounded_down(size: usize, unit: usize, total: usize) -> usize {
    if size < unit || size == total {
        size.max(1)
    } else {
        size - size % unit
    }
}
