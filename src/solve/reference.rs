//! The recurrence, written as plainly as possible. Every fast path is tested against it.
//!
//! ```text
//! need[r][c] = max(1, min(need[r+1][c], need[r][c+1]) - cell[r][c])
//! ```
//!
//! Outside the grid the need is infinite, and past the last room it is 1.

use crate::grid::Grid;
use crate::grid::route::Route;

/// The least health with which the knight can enter each room and still reach the last alive.
pub fn table(grid: &Grid) -> Vec<Vec<i128>> {
    let cells = grid.to_rows();
    let rows = grid.rows();
    let cols = grid.cols();
    let mut need = vec![vec![0; cols]; rows];
    for r in (0..rows).rev() {
        for c in (0..cols).rev() {
            let down = need.get(r + 1).map(|row: &Vec<i128>| row[c]);
            let right = need[r].get(c + 1).copied();
            let after = down.into_iter().chain(right).min().unwrap_or(1);
            need[r][c] = (after - i128::from(cells[r][c])).max(1);
        }
    }
    need
}

/// The least starting health; 0 for a dungeon with no rooms.
pub fn min_health(grid: &Grid) -> i128 {
    table(grid)
        .first()
        .and_then(|row| row.first().copied())
        .unwrap_or(0)
}

/// The route that steps to the neighbour with the smaller need, right on a tie.
pub fn route(grid: &Grid) -> Route {
    let need = table(grid);
    let at = |r: usize, c: usize| need.get(r).and_then(|row| row.get(c)).copied();
    let mut route = Route::default();
    let mut r = 0;
    let mut c = 0;
    loop {
        let right = match (at(r, c + 1), at(r + 1, c)) {
            (None, None) => return route,
            (Some(right), Some(down)) => right <= down,
            (right, _) => right.is_some(),
        };
        route.push(right);
        if right {
            c += 1;
        } else {
            r += 1;
        }
    }
}
