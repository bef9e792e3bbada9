//! The wavefront over bands of unknown height, which lets a text file be solved in the pass that
//! first reads it.

use super::borders::Borders;
use super::plan::{Plan, Supply};
use super::rule::Halt;
use super::wavefront::Sweep;
use crate::error::{Error, Result};
use crate::grid::cells::{Cells, Width};
use crate::grid::source::Source;
use crate::grid::{Rect, Shape};
use crate::runtime::engine::Engine;
use crate::runtime::large::Bands;

/// Each band poses as one row, which turns out to be several when it is loaded.
struct AsRows<'a>(&'a dyn Bands);

impl Source for AsRows<'_> {
    fn shape(&self) -> Shape {
        self.0.shape()
    }

    fn width(&self) -> Width {
        Width::I64
    }

    fn load(&self, rect: &Rect, out: &mut Cells) -> Result<()> {
        self.0.load(rect.rows.start, out)
    }

    fn least_run(&self) -> usize {
        self.0.shape().cols
    }
}

/// A [`crate::runtime::large::Climb`]. It gives up where the needs might pass 64 bits.
pub(crate) fn climb(engine: &Engine, bands: &dyn Bands) -> Result<i64> {
    let source = &AsRows(bands);
    let shape = bands.shape();
    let plan = Plan::new(engine, source, shape, Shape::new(1, shape.cols));
    let plan = Plan {
        supply: Supply::Slabs {
            cols: shape.cols.next_multiple_of(plan.tile.cols),
        },
        ..plan
    };
    let sweep = Sweep {
        engine,
        source,
        rect: shape.whole(),
        borders: Borders::<i64>::CORNER,
        plan,
        observer: &|_, _, _| {},
    };
    match sweep.run() {
        Ok(need) => Ok(need + 1),
        Err(Halt::Failed(error)) => Err(error),
        Err(Halt::TooWide) => Err(Error::limit("the needs may pass 64 bits")),
    }
}
