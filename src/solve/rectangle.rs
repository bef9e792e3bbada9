//! Solves part of a dungeon from the needs on its borders, so that the work can be cut up.

use std::mem;
use std::sync::Mutex;

use serde::{Deserialize, Serialize};

use super::borders::Borders;
use super::or_wider;
use super::plan::Plan;
use super::rule::{Halt, Int};
use super::wavefront::Sweep;
use crate::error::{Error, Result};
use crate::grid::Rect;
use crate::grid::source::Source;
use crate::runtime::engine::Engine;
use crate::sys::lock;

/// For each row and column: a given need, a found one, and their two copies in the sweep.
pub(crate) const BYTES_PER_BORDER_ROOM: usize = 48;

/// The needs along the top and the left of a rectangle: all that the rooms before it have to know.
///
/// It comes from [`Solver::rectangle`](crate::Solver::rectangle).
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Edges {
    /// Of its first row, from left to right.
    pub top: Vec<i128>,
    /// Of its first column, from top to bottom.
    pub left: Vec<i128>,
}

/// `below` and `right` are the needs just outside `rect`, and empty where the dungeon ends.
pub(crate) fn solve_rectangle(
    engine: &Engine,
    source: &dyn Source,
    rect: &Rect,
    below: &[i128],
    right: &[i128],
) -> Result<Edges> {
    check(source, rect, below, right)?;
    let shape = rect.shape();
    engine.afford(
        (shape.rows as u128 + shape.cols as u128) * BYTES_PER_BORDER_ROOM as u128,
        format_args!("the border of {shape} rooms"),
    )?;
    let Some(stored) = source.stored_flipped() else {
        return or_wider(sweep::<i64>(engine, source, rect, below, right), || {
            sweep::<i128>(engine, source, rect, below, right)
        });
    };
    let flipped = Rect {
        rows: rect.cols.clone(),
        cols: rect.rows.clone(),
    };
    let Edges { top, left } = solve_rectangle(engine, stored, &flipped, right, below)?;
    Ok(Edges {
        top: left,
        left: top,
    })
}

fn check(source: &dyn Source, rect: &Rect, below: &[i128], right: &[i128]) -> Result<()> {
    let whole = source.shape();
    let Rect { rows, cols } = rect;
    if rect.shape().is_empty() || rows.end > whole.rows || cols.end > whole.cols {
        return Err(Error::usage(format_args!(
            "rows {rows:?} and columns {cols:?} are no rectangle of rooms in a {whole} dungeon"
        )));
    }
    let wanted_below = if rows.end < whole.rows { cols.len() } else { 0 };
    let wanted_right = if cols.end < whole.cols { rows.len() } else { 0 };
    if (below.len(), right.len()) != (wanted_below, wanted_right) {
        return Err(Error::usage(format_args!(
            "this rectangle takes {wanted_below} needs below it and {wanted_right} to its right, \
             not {} and {}",
            below.len(),
            right.len()
        )));
    }
    if let Some(need) = below.iter().chain(right).find(|&&need| need < 1) {
        return Err(Error::usage(format_args!(
            "a need is at least 1, not {need}"
        )));
    }
    Ok(())
}

fn sweep<N: Int>(
    engine: &Engine,
    source: &dyn Source,
    rect: &Rect,
    below: &[i128],
    right: &[i128],
) -> Result<Edges, Halt> {
    let shape = rect.shape();
    let across = values::<N>(below)?;
    let side = values::<N>(right)?;
    let edges = Mutex::new(Edges {
        top: vec![0; shape.cols],
        left: vec![0; shape.rows],
    });
    let observer = &|tile: &Rect, top: &[N], left: &[N]| {
        if tile.rows.start == 0 {
            set_needs(&mut lock(&edges).top[tile.cols.clone()], top);
        }
        if tile.cols.start == 0 {
            set_needs(&mut lock(&edges).left[tile.rows.clone()], left);
        }
    };
    let sweep = Sweep {
        engine,
        source,
        rect: rect.clone(),
        borders: Borders {
            across: across.as_deref(),
            side: side.as_deref(),
        },
        plan: Plan::new(engine, source, shape, shape),
        observer,
    };
    sweep.run()?;
    let Edges { top, left } = &mut *lock(&edges);
    Ok(Edges {
        top: mem::take(top),
        left: mem::take(left),
    })
}

/// The needs as the sweep counts them, or `None` at the edge of the dungeon.
fn values<N: Int>(needs: &[i128]) -> Result<Option<Vec<N>>, Halt> {
    if needs.is_empty() {
        return Ok(None);
    }
    if needs.iter().any(|&need| need >= N::HUGE.exact()) {
        return Err(Halt::TooWide);
    }
    Ok(Some(needs.iter().map(|&need| N::of(need - 1)).collect()))
}

fn set_needs<N: Int>(needs: &mut [i128], values: &[N]) {
    for (need, value) in needs.iter_mut().zip(values) {
        *need = value.exact() + 1;
    }
}
