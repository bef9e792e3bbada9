//! What lets slow or careless solutions through a test set, even one that catches every known mistake.

use crate::error::Result;
use crate::grid::Shape;
use crate::grid::cells::Cells;
use crate::grid::source::{Source, stretches};

/// A square dungeon with so many rooms has billions of routes.
const LARGE_ROOMS: u64 = 20 * 20;
/// How many of a dungeon's first cells show whether it is flat.
const SAMPLED_CELLS: usize = 1 << 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Weakness {
    MostlyTrivial,
    NoLargeDungeon,
    NoFlatDungeon,
}

impl Weakness {
    pub fn description(self) -> &'static str {
        match self {
            Self::MostlyTrivial => "most dungeons are trivial: the first room gives the answer",
            Self::NoLargeDungeon => "no dungeon is large, so trying every route passes",
            Self::NoFlatDungeon => {
                "no large dungeon is flat, such as all zeros, so a search that is slow on ties passes"
            }
        }
    }
}

/// One row or column has one route, however long it is.
pub(crate) fn is_large(shape: Shape) -> bool {
    shape.rows > 1 && shape.cols > 1 && shape.cells() >= LARGE_ROOMS
}

/// Whether three cells in four repeat the one before, so that countless routes tie.
pub(super) fn is_flat(source: &dyn Source) -> Result<bool> {
    let Some(start) = stretches(source.shape(), SAMPLED_CELLS).next() else {
        return Ok(false);
    };
    let mut cells = Vec::new();
    for run in source.fetch(&start, &mut Cells::default())?.runs() {
        run.widen_into(&mut cells);
    }
    let repeats = cells.windows(2).filter(|pair| pair[0] == pair[1]).count();
    Ok(4 * repeats >= 3 * cells.len())
}
