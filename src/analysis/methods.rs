//! The algorithms behind the known mistakes. Each returns the answer that it would give.
//!
//! `rate`, `audit` and the generator's search run them on every dungeon, so their inner loops have
//! no branches.

use std::hint::select_unpredictable;

use super::rooms::{Direction, Rooms};
use crate::error::Result;
use crate::solve::Int;

/// What a method knows of a route so far.
#[derive(Clone, Copy, Default)]
struct Totals<N> {
    /// The least of 0 and every running total.
    low: N,
    /// The running total.
    sum: N,
}

impl<N: Int> Totals<N> {
    #[inline(always)]
    fn enter(self, cell: N) -> Self {
        let sum = self.sum + cell;
        let low = self.low.min(sum);
        Self { low, sum }
    }

    /// The least health that survives the route.
    #[inline(always)]
    fn cost(self) -> N {
        N::ONE - self.low
    }
}

pub(super) fn forward_min_need<N: Int>(rooms: &Rooms<'_>) -> Result<N> {
    keep_one_route(rooms, |route: Totals<N>| (route.low, route.sum))
}

pub(super) fn forward_max_sum<N: Int>(rooms: &Rooms<'_>) -> Result<N> {
    keep_one_route(rooms, |route: Totals<N>| (route.sum, route.low))
}

/// Keeps one route for each room: the one with the greater `rank`, after adding the cell.
#[inline(always)]
fn keep_one_route<N: Int>(rooms: &Rooms<'_>, rank: impl Fn(Totals<N>) -> (N, N)) -> Result<N> {
    let last_room = forward(rooms, |above: Totals<N>, left: Totals<N>, cell: N| {
        let above = above.enter(cell);
        let left = left.enter(cell);
        let above_wins = is_greater(rank(above), rank(left));
        Totals {
            low: select_unpredictable(above_wins, above.low, left.low),
            sum: select_unpredictable(above_wins, above.sum, left.sum),
        }
    })?;
    Ok(last_room.cost())
}

/// `one > other`, without the branch that comparing tuples takes.
#[inline(always)]
fn is_greater<N: Int>(one: (N, N), other: (N, N)) -> bool {
    let wins_outright = one.0 > other.0;
    let wins_the_tie = (one.0 == other.0) & (one.1 > other.1);
    wins_outright | wins_the_tie
}

pub(super) fn split_tables<N: Int>(rooms: &Rooms<'_>) -> Result<N> {
    let last_room = forward(rooms, |above: Totals<N>, left: Totals<N>, cell: N| {
        let best_of_each = Totals {
            low: above.low.max(left.low),
            sum: above.sum.max(left.sum),
        };
        best_of_each.enter(cell)
    })?;
    Ok(last_room.cost())
}

pub(super) fn final_sum_only<N: Int>(rooms: &Rooms<'_>) -> Result<N> {
    Ok(no_clamp::<N>(rooms)?.max(N::ONE))
}

/// Without `max(1, ...)` the recurrence only adds cells up, so it comes to 1 less the best total.
pub(super) fn no_clamp<N: Int>(rooms: &Rooms<'_>) -> Result<N> {
    let enter = |above: N, left: N, cell: N| above.max(left) + cell;
    let best_total = rooms.cached_best_total(|| forward(rooms, enter))?;
    Ok(N::ONE - best_total)
}

pub(super) fn worst_cell<N: Int>(rooms: &Rooms<'_>) -> Result<N> {
    let mut worst = 0;
    rooms.each_band(Direction::Down, |cells| {
        worst = cells.iter().copied().fold(worst, i64::min);
    })?;
    Ok(N::ONE - N::of(worst))
}

pub(super) fn capped_search<N: Int>(right_answer: N) -> N {
    const CAP: i64 = 2000;
    if right_answer <= N::of(CAP) {
        right_answer
    } else {
        -N::ONE
    }
}

/// Works out a value for each room from the start, and returns that of the last room.
///
/// `enter` gets the values above and to the left, and the cell. At an edge it gets the one
/// neighbour twice, and in the first room the default.
#[inline(always)]
fn forward<N: Int, T: Copy + Default>(
    rooms: &Rooms<'_>,
    enter: impl Fn(T, T, N) -> T,
) -> Result<T> {
    rooms.scan_rows::<N, T>(
        Direction::Down,
        T::default(),
        #[inline(always)]
        |is_top_row, cells, values| {
            let mut left = values[0];
            for (value, &cell) in values.iter_mut().zip(cells) {
                let above = if is_top_row { left } else { *value };
                *value = enter(above, left, N::of(cell));
                left = *value;
            }
            left
        },
    )
}

/// The recurrence with a need of 0 outside the grid. `pick` chooses between the needs below and to
/// the right.
#[inline(always)]
pub(super) fn zero_padded<N: Int>(rooms: &Rooms<'_>, pick: impl Fn(N, N) -> N) -> Result<N> {
    rooms.scan_rows::<N, N>(
        Direction::Up,
        N::ZERO,
        #[inline(always)]
        |is_bottom_row, cells, needs| {
            // Both neighbours of the last room are 1, so that either pick gives 1.
            let mut right = if is_bottom_row { N::ONE } else { N::ZERO };
            let last = needs.len() - 1;
            needs[last] = needs[last] + right;
            for (need, &cell) in needs.iter_mut().zip(cells).rev() {
                *need = (pick(*need, right) - N::of(cell)).max(N::ONE);
                right = *need;
            }
            right
        },
    )
}

/// The cost of stepping to the larger neighbour, right on a tie. `visit` gets the row and column of
/// each room.
pub(crate) fn greedy<N: Int>(rooms: &Rooms<'_>, mut visit: impl FnMut(usize, usize)) -> Result<N> {
    let mut route = Totals::<N>::default();
    let mut row = 0;
    let mut col = 0;
    rooms.each_row_with_next(|cells, cells_below| {
        loop {
            route = route.enter(N::of(cells[col]));
            visit(row, col);
            let Some(&right) = cells.get(col + 1) else {
                break;
            };
            let below_is_larger = cells_below.is_some_and(|below| below[col] > right);
            if below_is_larger {
                break;
            }
            col += 1;
        }
        row += 1;
    })?;
    Ok(route.cost())
}

/// One of the two routes that turn only once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Edge {
    RightThenDown,
    DownThenRight,
}

/// The cost of such a route.
pub(super) fn along_the_walls(rooms: &Rooms<'_>, edge: Edge) -> Result<i128> {
    let mut route = Totals::<i128>::default();
    let mut is_top_row = true;
    rooms.each_row_with_next(|cells, cells_below| {
        let is_bottom_row = cells_below.is_none();
        let entered = match edge {
            Edge::RightThenDown if !is_top_row => &cells[cells.len() - 1..],
            Edge::DownThenRight if !is_bottom_row => &cells[..1],
            _ => cells,
        };
        for &cell in entered {
            route = route.enter(cell.into());
        }
        is_top_row = false;
    })?;
    Ok(route.cost())
}
