//! Finds the route in bounded memory.
//!
//! One sweep stores the needs along a coarse lattice of lines. The route crosses only a few of the blocks
//! between the lines, and each of those is traced in the same way, until one is small enough for a table.

use std::sync::Mutex;

use rayon::prelude::*;

use super::plan::Plan;
use super::rule::{Backward, Halt, Int, Rule};
use super::table;
use super::wavefront::{Borders, Sweep};
use crate::error::Result;
use crate::grid::cells::Cells;
use crate::grid::route::Route;
use crate::grid::source::{Source, stretches};
use crate::grid::{Rect, Shape, View};
use crate::runtime::engine::Engine;
use crate::sys::lock;

/// Blocks along the longer side, where memory allows. The route crosses at most an eighth of them.
const SPLITS: usize = 16;

/// The route, and what a knight with the least health meets on it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Trail {
    pub min_health: i128,
    pub route: Route,
    /// Moves at which the other move stays inside the grid.
    pub choices: u64,
    /// Choices at which the other move is fatal.
    pub forks: u64,
    /// How many moves lead to the first room that leaves him at 1, where one less would die.
    pub tightest: Option<usize>,
    health: i128,
}

impl Trail {
    pub(super) fn clear(&mut self) {
        self.route.clear();
        *self = Self {
            route: std::mem::take(&mut self.route),
            ..Self::default()
        };
    }
}

pub(super) struct Tracer<'a, N> {
    pub engine: &'a Engine,
    /// Whether the source is the transpose of the dungeon.
    pub flipped: bool,
    pub needs: &'a mut Vec<N>,
    pub trail: &'a mut Trail,
    /// For the cells of a block, and for its parts while they are loaded.
    pub buffers: Vec<Cells>,
}

/// A row and column relative to a rectangle; just outside it once the route has left.
type Room = (usize, usize);

impl<N: Int> Tracer<'_, N> {
    /// Follows the route from the first room of `rect` until it leaves. `budget` is the memory for the lines.
    pub fn trace(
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
        let is_part = shape != source.shape();
        let bytes = u128::from(shape.cells()) * source.width().bytes() as u128;
        if is_part && source.least_run() > 0 && bytes <= budget as u128 / 2 {
            let cells = load_in_parallel(self.engine, source, rect, &mut self.buffers)?;
            let left_at = self.trace(
                &View::new(cells.open(), shape),
                &shape.whole(),
                borders,
                budget / 2,
            );
            self.buffers.push(cells);
            return left_at;
        }

        let (lattice, spent) = Lattice::sweep(self.engine, source, rect, borders, budget)?;
        let mut room = (0, 0);
        while room.0 < shape.rows && room.1 < shape.cols {
            let (block, borders) = lattice.block_from(room, borders);
            let left_at = self.trace(
                source,
                &rect.locate(&block),
                borders,
                budget.saturating_sub(spent),
            )?;
            room = (room.0 + left_at.0, room.1 + left_at.1);
        }
        Ok(room)
    }

    pub fn walk(&mut self, grid: &View<'_>, borders: Borders<'_, N>) -> Result<Room, Halt> {
        table::fill(grid, borders, self.needs)?;
        let Shape { rows, cols } = grid.shape;
        let (needs, right_border) = self.needs.split_at((rows + 1) * cols);
        let (trail, wall) = (&mut *self.trail, Backward::wall::<N>());
        if trail.min_health == 0 {
            trail.min_health = needs[0].exact() + 1;
            trail.health = trail.min_health;
        }
        let (mut row, mut col) = (0, 0);
        while row < rows && col < cols {
            trail.health += i128::from(grid.get(row, col));
            if trail.health == 1 {
                trail.tightest.get_or_insert(trail.route.as_str().len());
            }
            if (row + 1, col + 1) == (rows, cols)
                && borders.across.is_none()
                && borders.side.is_none()
            {
                return Ok((rows, cols));
            }
            let down = needs[(row + 1) * cols + col];
            let right = if col + 1 < cols {
                needs[row * cols + col + 1]
            } else {
                right_border[row]
            };
            let other = right.max(down);
            trail.choices += u64::from(other != wall);
            trail.forks += u64::from(other != wall && trail.health <= other.exact());
            let goes_right = right < down || (right == down && !self.flipped);
            trail.route.push(goes_right != self.flipped);
            (row, col) = (
                row + usize::from(!goes_right),
                col + usize::from(goes_right),
            );
        }
        Ok((row, col))
    }
}

/// The needs on every `block.rows`th row and `block.cols`th column, counted from the last room.
struct Lattice<N> {
    shape: Shape,
    block: Shape,
    rows: Vec<Vec<N>>,
    cols: Vec<Vec<N>>,
}

impl<N: Int> Lattice<N> {
    /// Also returns the bytes that the lattice takes.
    fn sweep(
        engine: &Engine,
        source: &dyn Source,
        rect: &Rect,
        borders: Borders<'_, N>,
        budget: usize,
    ) -> Result<(Self, usize), Halt> {
        let shape = rect.shape();
        let (plan, block) = Self::plan(engine, source, shape, budget)?;
        let (row_lines, col_lines) = Self::lines(shape, block);
        let lines = |count, length| Mutex::new(vec![vec![N::ZERO; length]; count]);
        let (rows, cols) = (lines(row_lines, shape.cols), lines(col_lines, shape.rows));
        let line_at = |start: usize, total: usize, spacing: usize| {
            (start > 0 && (total - start).is_multiple_of(spacing))
                .then(|| (total - start) / spacing - 1)
        };
        let observer = &|tile: &Rect, top: &[N], left: &[N]| {
            if let Some(line) = line_at(tile.rows.start, shape.rows, block.rows) {
                lock(&rows)[line][tile.cols.clone()].copy_from_slice(top);
            }
            if let Some(line) = line_at(tile.cols.start, shape.cols, block.cols) {
                lock(&cols)[line][tile.rows.clone()].copy_from_slice(left);
            }
        };
        Sweep {
            engine,
            source,
            rect: rect.clone(),
            borders,
            plan,
            observer,
        }
        .run::<Backward>()?;
        let (rows, cols) = (
            std::mem::take(&mut *lock(&rows)),
            std::mem::take(&mut *lock(&cols)),
        );
        Ok((
            Self {
                shape,
                block,
                rows,
                cols,
            },
            Self::bytes(shape, block),
        ))
    }

    /// The finest lattice that fits the budget, with tiles whose borders fall on its lines.
    fn plan(
        engine: &Engine,
        source: &dyn Source,
        shape: Shape,
        budget: usize,
    ) -> Result<(Plan, Shape)> {
        let longest = shape.rows.max(shape.cols);
        let with_splits = |splits: usize| {
            let side = longest
                .div_ceil(splits)
                .max(engine.sizes.route_leaf.isqrt() as usize)
                .min(longest.div_ceil(2));
            // Narrow blocks of a file would read the same rows again and again.
            let width = side.max(source.least_run().min(if shape.rows > side {
                usize::MAX
            } else {
                shape.cols / 2
            }));
            let plan = Plan::new(engine, source, shape, Shape::new(side, width));
            let fitted = |size: usize, tile: usize, total: usize| {
                let whole_tiles = size.next_multiple_of(tile);
                if whole_tiles < total || size >= total {
                    whole_tiles
                } else {
                    size - size % tile
                }
            };
            (
                plan,
                Shape::new(
                    fitted(side, plan.tile.rows, shape.rows),
                    fitted(width, plan.tile.cols, shape.cols),
                ),
            )
        };
        let fits = |(_, block): &(Plan, Shape)| Self::bytes(shape, *block) <= budget / 2;
        let (plan, block) = (3..=SPLITS)
            .rev()
            .map(with_splits)
            .find(fits)
            .unwrap_or_else(|| with_splits(2));
        // The lattices inside the blocks take as much again.
        let bytes =
            2 * Self::bytes(shape, block) + shape.cols * size_of::<N>() + shape.rows + shape.cols;
        engine.afford(
            bytes as u128,
            format_args!("the route through {shape} rooms"),
        )?;
        Ok((plan, block))
    }

    fn lines(shape: Shape, block: Shape) -> (usize, usize) {
        ((shape.rows - 1) / block.rows, (shape.cols - 1) / block.cols)
    }

    fn bytes(shape: Shape, block: Shape) -> usize {
        let (row_lines, col_lines) = Self::lines(shape, block);
        (row_lines * shape.cols + col_lines * shape.rows) * size_of::<N>()
    }

    /// The rest of the block that holds `room`, and the needs beyond it.
    fn block_from<'a>(&'a self, room: Room, outer: Borders<'a, N>) -> (Rect, Borders<'a, N>) {
        let below = (self.shape.rows - 1 - room.0) / self.block.rows;
        let beside = (self.shape.cols - 1 - room.1) / self.block.cols;
        let block = Rect {
            rows: room.0..self.shape.rows - below * self.block.rows,
            cols: room.1..self.shape.cols - beside * self.block.cols,
        };
        let line = |lines: &'a [Vec<N>], index: usize| {
            index.checked_sub(1).map(|index| lines[index].as_slice())
        };
        let across = line(&self.rows, below)
            .or(outer.across)
            .map(|line| &line[block.cols.clone()]);
        let side = line(&self.cols, beside)
            .or(outer.side)
            .map(|line| &line[block.rows.clone()]);
        (
            block,
            Borders {
                across,
                side,
                seed: outer.seed,
            },
        )
    }
}

fn load_in_parallel(
    engine: &Engine,
    source: &dyn Source,
    rect: &Rect,
    buffers: &mut Vec<Cells>,
) -> Result<Cells> {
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
        buffers[..parts.len()]
            .iter()
            .for_each(|buffer| whole.extend(buffer.open()));
    }
    Ok(whole)
}
