//! Checks an answer by walking the dungeon forward.
//!
//! Once his start is fixed, one number sums up a knight's past: the most health with which he can
//! leave a room alive.
//!
//! This file stands alone on purpose. It uses none of the solver's recurrence, kernels, tiles or
//! wavefront, so a fault in those cannot pass here too. It shares only the [`Source`] of the
//! cells, and the choice of the processor's instructions.

use std::mem;
use std::ops::{Add, Range};

use rayon::prelude::*;

use crate::error::Result;
use crate::grid::cells::{Cell, Cells, Width, typed};
use crate::grid::route::Route;
use crate::grid::source::Source;
use crate::grid::{Rect, Shape};
use crate::runtime::engine::Engine;
use crate::runtime::pool::BufferPool;

/// Whether `health` is the least, and the route, if there is one, survives on it.
pub(crate) fn holds(
    engine: &Engine,
    source: &dyn Source,
    health: i64,
    route: Option<&Route>,
) -> Result<bool> {
    if let Some(route) = route
        && !survives_route(source, route, health)?
    {
        return Ok(false);
    }
    is_least_health(engine, source, health)
}

/// Whether a knight who starts with `health` can get through, and one with one less cannot.
pub(crate) fn is_least_health(engine: &Engine, source: &dyn Source, health: i64) -> Result<bool> {
    // A grid and its transpose have the same routes.
    let source = source.stored_flipped().unwrap_or(source);
    let shape = source.shape();
    if shape.is_empty() || health < 1 {
        return Ok(shape.is_empty() && health == 0);
    }
    let starts = [health, health - 1];
    let rooms_on_a_route = shape.rows as u64 + shape.cols as u64;
    // A route then gains under 2^29 * 2^31, so no health reaches 2^61.
    let fits_64_bits =
        source.width() <= Width::I32 && rooms_on_a_route < 1 << 29 && health < 1 << 60;
    let survivors = if fits_64_bits {
        Walk::new(engine, source).survivors::<i64>(&starts)?
    } else {
        Walk::new(engine, source).survivors::<i128>(&starts)?
    };
    Ok(survivors == [true, false])
}

/// Whether the route ends in the last room, and a knight who starts with `health` survives it.
fn survives_route(source: &dyn Source, route: &Route, health: i64) -> Result<bool> {
    let shape = source.shape();
    if shape.is_empty() {
        return Ok(route.as_str().is_empty());
    }
    let ends_in_last_room = route.rooms().last() == Some((shape.rows - 1, shape.cols - 1));
    Ok(ends_in_last_room && fatal_room(source, route, health)?.is_none())
}

/// The row and column in which the knight dies, if he does. The route must stay inside the grid.
pub(crate) fn fatal_room(
    source: &dyn Source,
    route: &Route,
    start: i64,
) -> Result<Option<(usize, usize)>> {
    const ROOMS_AT_ONCE: usize = 1 << 16;
    let mut health = i128::from(start);
    let mut entry = 0;
    let mut buffer = Cells::default();
    for (row, rights) in route.as_str().split('D').map(str::len).enumerate() {
        let exit = entry + rights;
        for first in (entry..=exit).step_by(ROOMS_AT_ONCE) {
            let stretch = Rect {
                rows: row..row + 1,
                cols: first..(first + ROOMS_AT_ONCE).min(exit + 1),
            };
            buffer.clear();
            source.load(&stretch, &mut buffer)?;
            for col in stretch.cols {
                health += i128::from(buffer.open().get(col - first));
                if health <= 0 {
                    return Ok(Some((row, col)));
                }
            }
        }
        entry = exit;
    }
    Ok(None)
}

trait Health: Copy + Ord + Send + Sync + From<i64> + Add<Output = Self> {
    /// So low that no cell brings him back, and so far from the limit that none overflows.
    const DEAD: Self;
}

impl Health for i64 {
    const DEAD: Self = i64::MIN / 2;
}

impl Health for i128 {
    const DEAD: Self = i128::MIN / 2;
}

/// A dungeon in blocks. Those of one anti-diagonal are walked at the same time.
struct Walk<'a> {
    engine: &'a Engine,
    source: &'a dyn Source,
    block: Shape,
    /// How many blocks there are down and across.
    blocks: Shape,
    buffers: BufferPool<Cells>,
}

/// The healths along one side of a block, for each knight.
type Side<H> = Vec<Vec<H>>;

/// A block, and the healths with which it is entered, or left once it has been walked.
struct Block<H> {
    rect: Rect,
    /// From the last column to the first, which is their order on an anti-diagonal.
    top: Side<H>,
    left: Side<H>,
}

impl<'a> Walk<'a> {
    fn new(engine: &'a Engine, source: &'a dyn Source) -> Self {
        let shape = source.shape();
        let sizes = engine.sizes;
        let shared_cols = shape.cols / (2 * engine.threads);
        let cols = shared_cols.clamp(sizes.tile_cols.div_ceil(4), 4 * sizes.tile_cols);
        let affordable = engine.memory / 4 / engine.threads / source.width().bytes();
        let cells = affordable.min(256 * cols);
        let block = Shape::new((cells / cols).max(sizes.tile_rows), cols);
        Self {
            engine,
            source,
            block,
            blocks: Shape::new(shape.rows.div_ceil(block.rows), shape.cols.div_ceil(cols)),
            buffers: BufferPool::default(),
        }
    }

    /// For each start, whether that knight can get through.
    fn survivors<H: Health>(&self, starts: &[i64]) -> Result<Vec<bool>> {
        let cols = self.source.shape().cols;
        let bytes_a_knight = cols * size_of::<H>();
        // A single row of blocks keeps no row of healths.
        let all_fit =
            self.blocks.rows == 1 || starts.len() * bytes_a_knight <= self.engine.memory / 2;
        if all_fit {
            return self.walk_together::<H>(starts);
        }
        self.engine.afford(
            bytes_a_knight as u128,
            format_args!("one row of healths, {cols} columns wide,"),
        )?;
        let mut survivors = Vec::new();
        for &start in starts {
            survivors.extend(self.walk_together::<H>(&[start])?);
        }
        Ok(survivors)
    }

    fn walk_together<H: Health>(&self, starts: &[i64]) -> Result<Vec<bool>> {
        let monitor = &self.engine.monitor;
        let progress = monitor.cells.stage(self.source.shape().cells());
        // The blocks of the latest anti-diagonal, from the highest, which is in this row of blocks.
        let mut front: Vec<Block<H>> = Vec::new();
        let mut front_row = 0;
        for diagonal in 0..self.blocks.rows + self.blocks.cols - 1 {
            monitor.check()?;
            let rows = rows_on(diagonal, self.blocks);
            let mut next = Vec::new();
            for row in rows.clone() {
                let col = diagonal - row;
                let rect = self.rect_of(row, col);
                let mut top = match row {
                    0 => vec![vec![H::DEAD; rect.cols.len()]; starts.len()],
                    _ => mem::take(&mut front[row - 1 - front_row].top),
                };
                let left = match col {
                    0 => vec![vec![H::DEAD; rect.rows.len()]; starts.len()],
                    _ => mem::take(&mut front[row - front_row].left),
                };
                if diagonal == 0 {
                    // The knights come in from above the first room.
                    for (top, &start) in top.iter_mut().zip(starts) {
                        top[rect.cols.len() - 1] = alive_or_dead(start.into());
                    }
                }
                next.push(Block { rect, top, left });
            }
            front = next;
            front_row = rows.start;
            self.walk_blocks(&mut front)?;
            progress.advance(front.iter().map(|block| block.rect.shape().cells()).sum());
        }
        let in_last_room = front[0].top.iter().map(|healths| healths[0]);
        Ok(in_last_room.map(|health| health != H::DEAD).collect())
    }

    fn rect_of(&self, row: usize, col: usize) -> Rect {
        let shape = self.source.shape();
        let span =
            |index: usize, size: usize, total: usize| index * size..total.min((index + 1) * size);
        Rect {
            rows: span(row, self.block.rows, shape.rows),
            cols: span(col, self.block.cols, shape.cols),
        }
    }

    fn walk_blocks<H: Health>(&self, blocks: &mut [Block<H>]) -> Result<()> {
        if let [only] = blocks {
            return self.walk_block(only);
        }
        let walk_all = || {
            blocks
                .par_iter_mut()
                .try_for_each(|block| self.walk_block(block))
        };
        self.engine.pool()?.install(walk_all)
    }

    fn walk_block<H: Health>(&self, block: &mut Block<H>) -> Result<()> {
        let mut buffer = self.buffers.take();
        buffer.clear();
        self.source.load(&block.rect, &mut buffer)?;
        typed!(buffer.open(), cells => self.engine.kernel.vectorize_wide(
            #[inline(always)]
            || walk_rooms(cells, block),
        ));
        self.buffers.put(buffer);
        Ok(())
    }
}

/// The rows of a grid that its anti-diagonal passes through.
#[inline(always)]
fn rows_on(diagonal: usize, grid: Shape) -> Range<usize> {
    (diagonal + 1).saturating_sub(grid.cols)..grid.rows.min(diagonal + 1)
}

/// The rooms of an anti-diagonal do not depend on each other, so the compiler gives them vectors.
#[inline(always)]
fn walk_rooms<T: Cell, H: Health>(cells: &[T], block: &mut Block<H>) {
    let shape = block.rect.shape();
    let mut on_diagonal = vec![H::DEAD; shape.rows.min(shape.cols)];
    for diagonal in 0..shape.rows + shape.cols - 1 {
        let rows = rows_on(diagonal, shape);
        let highest_col = diagonal - rows.start;
        let on_diagonal = &mut on_diagonal[..rows.len()];
        for (cell, row) in on_diagonal.iter_mut().zip(rows.clone()) {
            *cell = cells[row * shape.cols + diagonal - row].wide().into();
        }
        for (top, left) in block.top.iter_mut().zip(&mut block.left) {
            let above = &mut top[shape.cols - 1 - highest_col..];
            let beside = &mut left[rows.clone()];
            for ((above, beside), &cell) in above.iter_mut().zip(beside).zip(&*on_diagonal) {
                let health = alive_or_dead(H::max(*above, *beside) + cell);
                *above = health;
                *beside = health;
            }
        }
    }
}

#[inline(always)]
fn alive_or_dead<H: Health>(health: H) -> H {
    if health > H::from(0) { health } else { H::DEAD }
}
