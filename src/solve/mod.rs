//! From cells to the answer, the route, the table and the proof.

mod batch;
mod borders;
mod climb;
mod fused;
mod hashed;
mod lanes;
mod lattice;
mod plan;
mod rectangle;
pub mod reference;
mod rule;
mod scalar;
mod stack;
mod table;
#[cfg(test)]
mod tests;
mod tile;
mod trace;
mod transpose;
pub(crate) mod verify;
mod wavefront;

use std::ptr;

pub(crate) use batch::BatchSolver;
use borders::Borders;
pub(crate) use climb::climb;
use plan::Plan;
pub use rectangle::Edges;
pub(crate) use rectangle::{BYTES_PER_BORDER_ROOM, solve_rectangle};
use rule::Halt;
pub(crate) use rule::Int;
pub use table::Table;
pub(crate) use trace::Trail;
use wavefront::Sweep;

use crate::error::{Error, Result};
use crate::grid::View;
use crate::grid::cells::{CellSlice, Cells};
use crate::grid::source::{Dungeon, Source};
use crate::runtime::engine::Engine;

/// Bytes that a table takes for each room: the need, the cell, and the need again as text.
const TABLE_BYTES_PER_ROOM: u128 = 24;

/// Solves one dungeon after another in the same buffers.
pub(crate) struct Solver<'a> {
    pub engine: &'a Engine,
    /// A buffer for whoever needs a small dungeon in 64-bit cells.
    pub wide_cells: Vec<i64>,
    tile: tile::Scratch,
    needs: Vec<i64>,
    table: Table,
    trail: Trail,
    known: Option<Known<'a>>,
}

/// A dungeon that has been solved elsewhere. It is borrowed, so its cells cannot have changed
/// since.
struct Known<'a> {
    grid: View<'a>,
    answer: i64,
}

impl<'a> Solver<'a> {
    pub fn new(engine: &'a Engine) -> Self {
        Self {
            engine,
            wide_cells: Vec::new(),
            tile: tile::Scratch::default(),
            needs: Vec::new(),
            table: Table::default(),
            trail: Trail::default(),
            known: None,
        }
    }

    /// Has [`Self::min_health`] give `answer` for this very view, and forgets the one before.
    #[inline(always)]
    pub fn remember(&mut self, grid: View<'a>, answer: i64) {
        self.known = Some(Known { grid, answer });
    }

    #[inline(always)]
    pub fn min_health(&mut self, source: &dyn Source) -> Result<i64> {
        if source.shape().is_empty() {
            return Ok(0);
        }
        if let Some(grid) = source.resident() {
            if let Some(known) = &self.known
                && is_same_view(&known.grid, &grid)
            {
                return Ok(known.answer);
            }
            if grid.shape.cells() <= self.engine.sizes.lone_tile
                && let Some(answer) = scalar::narrow_dungeon(&grid)
            {
                return Ok(answer);
            }
        }
        match source.known_answer() {
            Some(answer) => Ok(answer),
            None => answer(self.first_need(source)?),
        }
    }

    /// [`Self::min_health`], with no call through a pointer for a small dungeon.
    #[inline(always)]
    pub fn answer(&mut self, dungeon: &Dungeon<'_>) -> Result<i64> {
        match dungeon {
            Dungeon::Small(view) => self.min_health(view),
            Dungeon::Large(source) => self.min_health(source.as_ref()),
        }
    }

    /// The answer, and the route with what is met on it.
    pub fn trail(&mut self, source: &dyn Source) -> Result<&Trail> {
        let narrow = trace::trace(self.engine, source, &mut self.needs, &mut self.trail);
        let need = or_wider(narrow, || {
            trace::trace::<i128>(self.engine, source, &mut Vec::new(), &mut self.trail)
        })?;
        self.trail.min_health = answer(need)?;
        Ok(&self.trail)
    }

    pub fn table(&mut self, source: &dyn Source) -> Result<&Table> {
        let shape = source.shape();
        let bytes = u128::from(shape.cells().max(shape.rows as u64)) * TABLE_BYTES_PER_ROOM;
        self.engine
            .afford(bytes, format_args!("the table of {shape} rooms"))?;
        let table = &mut self.table;
        table.shape = shape;
        table.wide.clear();
        if !shape.is_empty() {
            let mut buffer = Cells::default();
            let grid = source.fetch(&shape.whole(), &mut buffer)?;
            let narrow = table::fill(&grid, Borders::CORNER, &mut table.narrow);
            or_wider(narrow, || {
                table::fill(&grid, Borders::CORNER, &mut table.wide)
            })?;
        }
        Ok(table)
    }

    pub fn last_trail(&self) -> &Trail {
        &self.trail
    }

    pub fn last_table(&self) -> &Table {
        &self.table
    }

    /// The need of the first room.
    fn first_need(&mut self, source: &dyn Source) -> Result<i128> {
        // A grid and its transpose have the same routes.
        let source = source.stored_flipped().unwrap_or(source);
        let narrow = sweep::<i64>(self.engine, source, &mut self.needs, &mut self.tile);
        let value = or_wider(narrow, || {
            sweep::<i128>(self.engine, source, &mut Vec::new(), &mut self.tile)
        })?;
        Ok(value + 1)
    }
}

#[inline(always)]
fn is_same_view(one: &View<'_>, other: &View<'_>) -> bool {
    let is_same_slice = match (one.cells, other.cells) {
        (CellSlice::I16(one), CellSlice::I16(other)) => ptr::eq(one, other),
        (CellSlice::I32(one), CellSlice::I32(other)) => ptr::eq(one, other),
        _ => false,
    };
    is_same_slice && one.shape == other.shape && one.stride == other.stride
}

fn sweep<N: Int>(
    engine: &Engine,
    source: &dyn Source,
    values: &mut Vec<N>,
    scratch: &mut tile::Scratch,
) -> Result<i128, Halt> {
    let shape = source.shape();
    let borders = Borders::CORNER;
    let is_one_tile = shape.cells() <= engine.sizes.lone_tile
        && shape.rows.max(shape.cols) <= 4 * engine.sizes.tile_cols;
    if !is_one_tile {
        let plan = Plan::new(engine, source, shape, shape);
        let sweep = Sweep {
            engine,
            source,
            rect: shape.whole(),
            borders,
            plan,
            observer: &|_, _, _| {},
        };
        return sweep.run().map(N::exact);
    }
    values.clear();
    borders.across_into(0..shape.cols, shape.cols, values);
    borders.side_into(0..shape.rows, values);
    let (across, side) = values.split_at_mut(shape.cols);
    tile::sweep(
        engine.kernel,
        &source.fetch(&shape.whole(), &mut Cells::default())?,
        across,
        side,
        scratch,
    )?;
    Ok(across[0].exact())
}

/// Tries again in 128 bits if 64 might not do. No grid within the limits can outgrow those.
fn or_wider<T>(narrow: Result<T, Halt>, wide: impl FnOnce() -> Result<T, Halt>) -> Result<T> {
    let result = match narrow {
        Err(Halt::TooWide) => wide(),
        other => other,
    };
    result.map_err(|halt| match halt {
        Halt::Failed(error) => error,
        Halt::TooWide => Error::limit("the needs pass 128 bits"),
    })
}

pub(crate) fn answer(need: i128) -> Result<i64> {
    i64::try_from(need).map_err(|_| {
        Error::limit(format_args!(
            "overflow: the answer, {need}, is out of the 64-bit range"
        ))
    })
}
