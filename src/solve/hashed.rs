//! Sweeps a tile of a hashed source: by its formula where it has one, and from loaded cells
//! elsewhere.

use super::fused::STRIP_ROWS;
use super::rule::{self, Halt, Int};
use super::tile;
use crate::grid::Rect;
use crate::grid::cells::Cells;
use crate::grid::source::Source;
use crate::runtime::engine::Engine;

pub(super) struct HashedSweep<'a> {
    pub engine: &'a Engine,
    pub source: &'a dyn Source,
    pub buffer: &'a mut Cells,
    pub scratch: &'a mut tile::Scratch,
}

impl HashedSweep<'_> {
    /// Like [`tile::sweep`], for the rooms of the source in `tile`.
    pub fn run<N: Int>(
        &mut self,
        tile: &Rect,
        across: &mut [N],
        side: &mut [N],
    ) -> Result<(), Halt> {
        if self.try_formula(tile, across, side)? {
            return Ok(());
        }
        // The tile is too large to load, and most of its pieces may still have a formula.
        let shape = tile.shape();
        let piece_cols = self.engine.sizes.tile_cols;
        for down in 0..shape.rows.div_ceil(STRIP_ROWS) {
            for along in 0..shape.cols.div_ceil(piece_cols) {
                let piece = Rect {
                    rows: rule::part(down, STRIP_ROWS, shape.rows),
                    cols: rule::part(along, piece_cols, shape.cols),
                };
                let rooms = tile.locate(&piece);
                let across = &mut across[piece.cols];
                let side = &mut side[piece.rows];
                if !self.try_formula(&rooms, across, side)? {
                    let cells = self.source.fetch(&rooms, self.buffer)?;
                    tile::sweep(self.engine.kernel, &cells, across, side, self.scratch)?;
                }
            }
        }
        Ok(())
    }

    /// Says whether the rooms were swept.
    fn try_formula<N: Int>(
        &mut self,
        rooms: &Rect,
        across: &mut [N],
        side: &mut [N],
    ) -> Result<bool, Halt> {
        if !side.len().is_multiple_of(STRIP_ROWS) {
            return Ok(false);
        }
        match self
            .source
            .hashed()
            .and_then(|hashed| hashed.formula(rooms))
        {
            Some(formula) => {
                tile::try_formula(self.engine.kernel, formula, across, side, self.scratch)
            }
            None => Ok(false),
        }
    }
}
