//! Finds the route in bounded memory.
//!
//! One sweep stores the needs along a coarse lattice of lines. The route crosses only a few of the
//! blocks between the lines, and each of those is traced in the same way, until one is small enough
//! for a table.

use rayon::prelude::*;

use super::borders::Borders;
use super::lattice::{Lattice, Room};
use super::rule::{self, Halt, Int};
use super::table;
use crate::error::Result;
use crate::grid::cells::Cells;
use crate::grid::route::Route;
use crate::grid::source::{Source, stretches};
use crate::grid::{Rect, Shape, View};
use crate::runtime::engine::Engine;

/// The route, and what a knight with the least health meets on it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Trail {
    pub min_health: i64,
    pub route: Route,
    /// Moves at which the other move stays inside the grid.
    pub choices: u64,
    /// Choices at which the other move is fatal.
    pub forks: u64,
    /// How many moves lead to the first room that leaves him at 1, where one less would die.
    pub tightest: Option<usize>,
}

/// Fills in the trail, all but its least health, which may pass 64 bits and is returned.
pub(super) fn trace<N: Int>(
    engine: &Engine,
    source: &dyn Source,
    needs: &mut Vec<N>,
    trail: &mut Trail,
) -> Result<i128, Halt> {
    trail.route.clear();
    *trail = Trail {
        route: std::mem::take(&mut trail.route),
        ..Trail::default()
    };
    let stored = source.stored_flipped();
    let source = stored.unwrap_or(source);
    let shape = source.shape();
    if shape.is_empty() {
        return Ok(0);
    }
    let mut tracer = Tracer {
        engine,
        is_flipped: stored.is_some(),
        needs,
        trail,
        buffers: Vec::new(),
        min_health: 0,
        health: 0,
    };
    let budget = engine.memory / 3 * 2;
    tracer.trace(source, &shape.whole(), Borders::CORNER, budget)?;
    Ok(tracer.min_health)
}

struct Tracer<'a, N> {
    engine: &'a Engine,
    /// Whether the source is the transpose of the dungeon.
    is_flipped: bool,
    needs: &'a mut Vec<N>,
    trail: &'a mut Trail,
    /// For the cells of a block, and for its parts while they are loaded.
    buffers: Vec<Cells>,
    /// 0 until the first room is reached.
    min_health: i128,
    /// What the knight has where the route has got to.
    health: i128,
}

impl<N: Int> Tracer<'_, N> {
    /// Follows the route from the first room of `rect` until it leaves. `budget` is the memory for
    /// the lines.
    fn trace(
        &mut self,
        source: &dyn Source,
        rect: &Rect,
        borders: Borders<'_, N>,
        budget: usize,
    ) -> Result<Room, Halt> {
        let shape = rect.shape();
        if shape.cells() <= self.engine.sizes.route_leaf {
            return match source.resident() {
                Some(view) if view.shape == shape => self.walk(&view, borders),
                _ => self.walk(&source.fetch(rect, &mut Cells::default())?, borders),
            };
        }
        let is_part_of_file = shape != source.shape() && source.least_run() > 0;
        let bytes = u128::from(shape.cells()) * source.width().bytes() as u128;
        if is_part_of_file && bytes <= budget as u128 / 2 {
            let cells = self.load_in_parallel(source, rect)?;
            let held = View::new(cells.open(), shape);
            let left_at = self.trace(&held, &shape.whole(), borders, budget / 2);
            self.buffers.push(cells);
            return left_at;
        }

        let lattice = Lattice::sweep(self.engine, source, rect, borders, budget)?;
        let budget = budget.saturating_sub(lattice.bytes());
        let mut room = Room::default();
        while room.row < shape.rows && room.col < shape.cols {
            let block = lattice.block_from(room, borders);
            let left_at = self.trace(source, &rect.locate(&block.rect), block.borders, budget)?;
            room.row += left_at.row;
            room.col += left_at.col;
        }
        Ok(room)
    }

    /// Like [`Self::trace`], by a full table.
    fn walk(&mut self, grid: &View<'_>, borders: Borders<'_, N>) -> Result<Room, Halt> {
        table::fill(grid, borders, self.needs)?;
        let Shape { rows, cols } = grid.shape;
        let (needs, right_border) = self.needs.split_at((rows + 1) * cols);
        if self.min_health == 0 {
            self.min_health = needs[0].exact() + 1;
            self.health = self.min_health;
        }
        let trail = &mut *self.trail;
        let mut row = 0;
        let mut col = 0;
        while row < rows && col < cols {
            self.health += i128::from(grid.get(row, col));
            if self.health == 1 {
                trail.tightest.get_or_insert(trail.route.as_str().len());
            }
            let is_last_room = row + 1 == rows && col + 1 == cols && borders.is_corner();
            if is_last_room {
                return Ok(Room {
                    row: rows,
                    col: cols,
                });
            }
            let down = needs[(row + 1) * cols + col];
            let right = if col + 1 < cols {
                needs[row * cols + col + 1]
            } else {
                right_border[row]
            };
            // The moves are as good as random, so a branch on one would be mispredicted half the
            // time.
            let other = right.max(down);
            let is_choice = other != rule::wall();
            trail.choices += u64::from(is_choice);
            trail.forks += u64::from(is_choice && self.health <= other.exact());
            let goes_right = right < down || (right == down && !self.is_flipped);
            trail.route.push(goes_right != self.is_flipped);
            row += usize::from(!goes_right);
            col += usize::from(goes_right);
        }
        Ok(Room { row, col })
    }

    fn load_in_parallel(&mut self, source: &dyn Source, rect: &Rect) -> Result<Cells> {
        let engine = self.engine;
        let buffers = &mut self.buffers;
        let parts: Vec<Rect> = stretches(rect.shape(), engine.sizes.chunk / 8).collect();
        let mut whole = buffers.pop().unwrap_or_default();
        whole.clear();
        buffers.resize(2 * engine.threads, Cells::default());
        for parts in parts.chunks(buffers.len()) {
            let load = |(part, buffer): (&Rect, &mut Cells)| {
                source.fetch(&rect.locate(part), buffer).map(drop)
            };
            engine
                .pool()?
                .install(|| parts.par_iter().zip(&mut *buffers).try_for_each(load))?;
            for buffer in &buffers[..parts.len()] {
                whole.extend(buffer.open());
            }
        }
        Ok(whole)
    }
}
