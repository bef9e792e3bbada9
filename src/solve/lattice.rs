//! The needs along a coarse lattice of lines, from which any block between them can be solved
//! again.

use std::mem;
use std::sync::Mutex;

use super::borders::Borders;
use super::plan::Plan;
use super::rule::{Halt, Int};
use super::wavefront::Sweep;
use crate::error::Result;
use crate::grid::source::Source;
use crate::grid::{Rect, Shape};
use crate::runtime::engine::Engine;
use crate::sys::lock;

/// Blocks along the longer side, where memory allows. The route crosses at most an eighth of them.
const SPLITS: usize = 16;

/// A row and column relative to a rectangle; just outside it once the route has left.
#[derive(Clone, Copy, Default)]
pub(super) struct Room {
    pub row: usize,
    pub col: usize,
}

/// The needs on every `block.rows`th row and `block.cols`th column, counted from the last room.
pub(super) struct Lattice<N> {
    spacing: Spacing,
    rows: Vec<Vec<N>>,
    cols: Vec<Vec<N>>,
}

/// Rooms between the lines, and the needs beyond them.
pub(super) struct Block<'a, N> {
    pub rect: Rect,
    pub borders: Borders<'a, N>,
}

impl<N: Int> Lattice<N> {
    /// `budget` is the memory for this lattice and those inside its blocks.
    pub fn sweep(
        engine: &Engine,
        source: &dyn Source,
        rect: &Rect,
        borders: Borders<'_, N>,
        budget: usize,
    ) -> Result<Self, Halt> {
        let shape = rect.shape();
        let spacing = Spacing::finest::<N>(engine, source, shape, budget)?;
        let rows = Mutex::new(vec![vec![N::ZERO; shape.cols]; spacing.row_lines()]);
        let cols = Mutex::new(vec![vec![N::ZERO; shape.rows]; spacing.col_lines()]);
        let observer = &|tile: &Rect, top: &[N], left: &[N]| {
            if let Some(line) = line_at(tile.rows.start, shape.rows, spacing.block.rows) {
                lock(&rows)[line][tile.cols.clone()].copy_from_slice(top);
            }
            if let Some(line) = line_at(tile.cols.start, shape.cols, spacing.block.cols) {
                lock(&cols)[line][tile.rows.clone()].copy_from_slice(left);
            }
        };
        let sweep = Sweep {
            engine,
            source,
            rect: rect.clone(),
            borders,
            plan: spacing.plan,
            observer,
        };
        sweep.run()?;
        let rows = mem::take(&mut *lock(&rows));
        let cols = mem::take(&mut *lock(&cols));
        Ok(Self {
            spacing,
            rows,
            cols,
        })
    }

    pub fn bytes(&self) -> usize {
        self.spacing.bytes::<N>()
    }

    /// The rest of the block that holds `room`.
    pub fn block_from<'a>(&'a self, room: Room, outer: Borders<'a, N>) -> Block<'a, N> {
        let Spacing { shape, block, .. } = self.spacing;
        let lines_below = (shape.rows - 1 - room.row) / block.rows;
        let lines_beside = (shape.cols - 1 - room.col) / block.cols;
        let rect = Rect {
            rows: room.row..shape.rows - lines_below * block.rows,
            cols: room.col..shape.cols - lines_beside * block.cols,
        };
        let nearest = |lines: &'a [Vec<N>]| lines.last().map(Vec::as_slice);
        let across = nearest(&self.rows[..lines_below]).or(outer.across);
        let side = nearest(&self.cols[..lines_beside]).or(outer.side);
        let borders = Borders {
            across: across.map(|line| &line[rect.cols.clone()]),
            side: side.map(|line| &line[rect.rows.clone()]),
        };
        Block { rect, borders }
    }
}

/// The line on which row or column `index` of `total` lies, if any.
fn line_at(index: usize, total: usize, spacing: usize) -> Option<usize> {
    let from_end = total - index;
    if index > 0 && from_end.is_multiple_of(spacing) {
        Some(from_end / spacing - 1)
    } else {
        None
    }
}

/// Where the lines lie, and tiles whose borders fall on them.
#[derive(Clone, Copy)]
struct Spacing {
    shape: Shape,
    block: Shape,
    plan: Plan,
}

impl Spacing {
    fn finest<N>(
        engine: &Engine,
        source: &dyn Source,
        shape: Shape,
        budget: usize,
    ) -> Result<Self> {
        // The lattices inside the blocks take as much again.
        let spacing = (3..=SPLITS)
            .rev()
            .map(|splits| Self::new(engine, source, shape, splits))
            .find(|spacing| spacing.bytes::<N>() <= budget / 2)
            .unwrap_or_else(|| Self::new(engine, source, shape, 2));
        let row_of_needs = shape.cols * size_of::<N>();
        let route = shape.rows + shape.cols;
        engine.afford(
            (2 * spacing.bytes::<N>() + row_of_needs + route) as u128,
            format_args!("the route through {shape} rooms"),
        )?;
        Ok(spacing)
    }

    fn new(engine: &Engine, source: &dyn Source, shape: Shape, splits: usize) -> Self {
        let longest = shape.rows.max(shape.cols);
        let height = longest
            .div_ceil(splits)
            .max(engine.sizes.route_leaf.isqrt() as usize)
            .min(longest.div_ceil(2));
        // Narrow blocks of a file would read the same rows again and again.
        let mut least_width = source.least_run();
        if shape.rows <= height {
            least_width = least_width.min(shape.cols / 2);
        }
        let width = height.max(least_width);
        let plan = Plan::new(engine, source, shape, Shape::new(height, width));
        let block = Shape::new(
            whole_tiles(height, plan.tile.rows, shape.rows),
            whole_tiles(width, plan.tile.cols, shape.cols),
        );
        Self { shape, block, plan }
    }

    fn row_lines(&self) -> usize {
        (self.shape.rows - 1) / self.block.rows
    }

    fn col_lines(&self) -> usize {
        (self.shape.cols - 1) / self.block.cols
    }

    fn bytes<N>(&self) -> usize {
        (self.row_lines() * self.shape.cols + self.col_lines() * self.shape.rows) * size_of::<N>()
    }
}

/// Rounds `size` up to a multiple of `tile`, or down if that would leave `total` with no line.
fn whole_tiles(size: usize, tile: usize, total: usize) -> usize {
    let rounded_up = size.next_multiple_of(tile);
    if rounded_up < total || size >= total {
        rounded_up
    } else {
        size - size % tile
    }
}
