//! A dungeon that is never stored: each cell is a hash of its place, so any tile can be made alone.

use std::ops::Range;

use super::family::Family;
use super::lanes::BLOCK;
use super::noise::Noise;
use super::random::Key;
use crate::error::Result;
use crate::grid::cells::{Cell, Cells, Width, with_width};
use crate::grid::hashed::{Formula, Hashed};
use crate::grid::source::Source;
use crate::grid::{Rect, Shape};
use crate::sys::simd::Kernel;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Terrain {
    shape: Shape,
    width: Width,
    kernel: Kernel,
    cells: Noise,
    planted: Option<Planted>,
    ascent: Option<Ascent>,
}

/// The second half of a valley.
#[derive(Clone, Copy, Debug)]
struct Ascent {
    first_diagonal: usize,
    /// What is added to each of its cells.
    lift: i64,
}

impl Terrain {
    /// Families differ in their range, which is given, and in what is added to the drawn cells.
    pub fn new(
        key: Key,
        shape: Shape,
        (low, high): (i64, i64),
        family: Family,
        kernel: Kernel,
    ) -> Self {
        let mut highest_drawn = high;
        let mut planted = None;
        if family == Family::Planted {
            highest_drawn = low.midpoint(if low < 0 { high.min(0) } else { high });
            planted = Some(Planted {
                shape,
                lifts: Noise::new(key.child(1), 0, high.saturating_sub(highest_drawn)),
                route: key.child(2),
            });
        }
        let mut ascent = None;
        if family == Family::Valley {
            highest_drawn = 0;
            ascent = Some(Ascent {
                first_diagonal: shape.rows.midpoint(shape.cols),
                lift: high,
            });
        }
        Self {
            shape,
            width: Width::of_range(low, high),
            kernel,
            cells: Self::noise(key, low, highest_drawn),
            planted,
            ascent,
        }
    }

    /// All the cells of a dungeon with no planted route.
    #[inline(always)]
    pub(super) fn noise(key: Key, low: i64, high: i64) -> Noise {
        Noise::new(key.child(0), low, high)
    }

    /// The answer of a planted dungeon, from its construction alone.
    pub fn planted_answer(&self) -> Option<i128> {
        const AT_ONCE: usize = 1 << 14;
        let planted = self.planted?;
        let diagonals = self.shape.rows + self.shape.cols - 1;
        let mut sum = 0;
        let mut lowest = 0;
        for first in (0..diagonals).step_by(AT_ONCE) {
            let lifts = self.kernel.vectorize(
                #[inline(always)]
                || planted.lifts::<i64>(self.kernel, first..diagonals.min(first + AT_ONCE)),
            );
            for lift in lifts {
                sum += i128::from(self.cells.high()) + i128::from(lift);
                lowest = lowest.min(sum);
            }
        }
        Some(1 - lowest)
    }

    #[inline(always)]
    fn fill<T: Cell>(&self, rect: &Rect, out: &mut [T]) {
        self.cells.fill(self.kernel, rect, out);
        let cols = rect.cols.len();
        let out = &mut out[..rect.rows.len() * cols];
        if let Some(ascent) = self.ascent {
            for (row, cells) in rect.rows.clone().zip(out.chunks_exact_mut(cols)) {
                let descending = ascent.first_diagonal.saturating_sub(row + rect.cols.start);
                for cell in &mut cells[descending.min(cols)..] {
                    *cell = T::narrowed(cell.wide() + ascent.lift);
                }
            }
        }
        let Some(planted) = &self.planted else { return };
        if planted.crosses(rect) {
            let inside = |col: usize| col.clamp(rect.cols.start, rect.cols.end) - rect.cols.start;
            let mut entry = planted.entry(rect.rows.start);
            let mut rows = out.chunks_exact_mut(cols);
            planted.each_exit(&rect.rows, |exit| {
                if let Some(row) = rows.next() {
                    row[inside(entry)..inside(exit + 1)].fill(T::narrowed(self.cells.high()));
                }
                entry = exit;
            });
        }
        let lifts = planted.lifts::<T>(self.kernel, diagonals(rect));
        for (index, row) in out.chunks_exact_mut(cols).enumerate() {
            for (cell, lift) in row.iter_mut().zip(&lifts[index..]) {
                *cell = T::narrowed(cell.wide().wrapping_add(lift.wide()));
            }
        }
    }
}

/// The anti-diagonals that pass through a rectangle.
fn diagonals(rect: &Rect) -> Range<usize> {
    rect.rows.start + rect.cols.start..rect.rows.end + rect.cols.end - 1
}

impl Source for Terrain {
    fn shape(&self) -> Shape {
        self.shape
    }

    fn width(&self) -> Width {
        self.width
    }

    fn load(&self, rect: &Rect, out: &mut Cells) -> Result<()> {
        let count = rect.rows.len() * rect.cols.len();
        with_width!(self.width, T => out.fill(count, BLOCK, |out: &mut [T]| {
            self.kernel.vectorize(#[inline(always)] || self.fill(rect, out));
        }));
        Ok(())
    }

    fn hashed(&self) -> Option<&dyn Hashed> {
        if self.width <= Width::I32 && self.cells.is_narrow() {
            Some(self)
        } else {
            None
        }
    }
}

impl Hashed for Terrain {
    fn formula(&self, rect: &Rect) -> Option<Formula> {
        if self.planted.is_some_and(|planted| planted.crosses(rect)) {
            return None;
        }
        let mut formula = self.kernel.vectorize(
            #[inline(always)]
            || self.cells.formula(rect),
        );
        if let Some(planted) = &self.planted {
            let lifts = planted.lifts::<i32>(self.kernel, diagonals(rect));
            for (low, lift) in formula.lows.iter_mut().zip(lifts) {
                *low = low.wrapping_add(lift);
            }
        }
        if let Some(ascent) = self.ascent {
            let descending = ascent.first_diagonal.saturating_sub(diagonals(rect).start);
            for low in formula.lows.iter_mut().skip(descending) {
                *low += ascent.lift as i32;
            }
        }
        Some(formula)
    }
}

/// Every route crosses each anti-diagonal once. The planted route holds the highest cell of each,
/// so no route is ever ahead of it, and its cost is the answer.
#[derive(Clone, Copy, Debug)]
struct Planted {
    shape: Shape,
    /// The highest cell of each diagonal, less the highest that is drawn. It has one row.
    lifts: Noise,
    route: Key,
}

/// Rows that the route is known to leave between two columns, both included.
struct Leg {
    rows: Range<usize>,
    least: usize,
    most: usize,
}

impl Planted {
    /// A lift may not fit `T`, but the cell that it is added to does, so its low bits are enough.
    #[inline(always)]
    fn lifts<T: Cell>(&self, kernel: Kernel, diagonals: Range<usize>) -> Vec<T> {
        let count = diagonals.len();
        let row = Rect {
            rows: 0..1,
            cols: diagonals,
        };
        let mut lifts = vec![T::zeroed(); count + BLOCK];
        self.lifts.fill(kernel, &row, &mut lifts);
        lifts.truncate(count);
        lifts
    }

    /// Whether a room of the route lies in `rect`.
    fn crosses(&self, rect: &Rect) -> bool {
        self.entry(rect.rows.start) < rect.cols.end && self.entry(rect.rows.end) >= rect.cols.start
    }

    /// The column in which the route leaves the row above `row`.
    fn entry(&self, row: usize) -> usize {
        let mut entry = 0;
        if row > 0 {
            self.each_exit(&(row - 1..row), |exit| entry = exit);
        }
        entry
    }

    /// Visits the column in which the route leaves each of `rows`, in order.
    fn each_exit(&self, rows: &Range<usize>, mut visit: impl FnMut(usize)) {
        let last_col = self.shape.cols - 1;
        let all_but_last_row = Leg {
            rows: 0..self.shape.rows - 1,
            least: 0,
            most: last_col,
        };
        self.exits_within(all_but_last_row, rows, &mut visit);
        if rows.end == self.shape.rows {
            visit(last_col);
        }
    }

    /// The middle row's exit is drawn first, and bounds those of each half.
    fn exits_within(&self, leg: Leg, wanted: &Range<usize>, visit: &mut impl FnMut(usize)) {
        let shared = leg.rows.start.max(wanted.start)..leg.rows.end.min(wanted.end);
        if shared.is_empty() {
            return;
        }
        // In a tall, thin dungeon the route runs straight down for most of its way.
        if leg.least == leg.most {
            return shared.for_each(|_| visit(leg.most));
        }
        let middle = leg.rows.start.midpoint(leg.rows.end - 1);
        let key = self.route.child(middle as u64);
        let span = (leg.most - leg.least) as u64;
        let two_draws = key.up_to(span) + key.child(1).up_to(span);
        let exit = leg.least + ((two_draws + (key.0 & 1)) / 2) as usize;

        let above = Leg {
            rows: leg.rows.start..middle,
            most: exit,
            ..leg
        };
        let below = Leg {
            rows: middle + 1..leg.rows.end,
            least: exit,
            ..leg
        };
        self.exits_within(above, wanted, visit);
        if wanted.contains(&middle) {
            visit(exit);
        }
        self.exits_within(below, wanted, visit);
    }
}
