//! Dungeons with a structure that chance never draws, and that some solutions break on.

use super::SEED;
use crate::error::Result;
use crate::generate::random::Key;
use crate::grid::{Grid, Shape};

const FULL: Shape = Shape::new(200, 200);
const WIDE: Shape = Shape::new(48, 75);
const TALL: Shape = Shape::new(75, 48);

pub(super) struct Pattern {
    pub name: &'static str,
    shape: Shape,
    cell: fn(Room) -> i64,
}

const fn pattern(name: &'static str, shape: Shape, cell: fn(Room) -> i64) -> Pattern {
    Pattern { name, shape, cell }
}

pub(super) const SMALL: &[Pattern] = &[
    pattern("small-trade-offs", Shape::new(8, 8), trade_offs),
    pattern("row-of-worst-rooms", Shape::new(1, 200), |_| -1000),
    pattern("column-of-worst-rooms", Shape::new(200, 1), |_| -1000),
];

/// A solution that is exponential only on ties, or only where nothing is lost, never meets three
/// such dungeons in a row. It would be spared the rest, and lose their points.
pub(super) const LARGE: &[Pattern] = &[
    pattern("rich-first-row", TALL, rich_first_row),
    pattern("all-zeros", FULL, |_| 0),
    pattern("zeros-then-loss", FULL, |room| room.at_end(-1000, 0)),
    pattern("rich-first-column", WIDE, |room| {
        rich_first_row(room.flipped())
    }),
    pattern("all-best-rooms", FULL, |_| 1000),
    pattern("all-worst-rooms", FULL, |_| -1000),
    pattern("rich-last-row", WIDE, rich_last_row),
    pattern("loss-then-zeros", WIDE, |room| room.at_start(-7, 0)),
    pattern("zeros-then-gain", TALL, |room| room.at_end(9, 0)),
    pattern("rich-last-column", TALL, |room| {
        rich_last_row(room.flipped())
    }),
    pattern("all-gains", WIDE, |room| room.random(1, 1000)),
    pattern("all-ones", TALL, |_| 1),
    pattern("route-by-top-right", FULL, route_by_top_right),
    pattern("all-minus-ones", WIDE, |_| -1),
    pattern("ties-everywhere", FULL, ties_everywhere),
    pattern("route-by-bottom-left", FULL, |room| {
        route_by_top_right(room.flipped())
    }),
    pattern("loss-then-best-rooms", FULL, |room| {
        room.at_start(-1000, 1000)
    }),
    pattern("gains-then-loss", TALL, |room| {
        room.at_end(-1000, room.random(1, 3))
    }),
    pattern("route-by-diagonal", Shape::new(120, 120), route_by_diagonal),
    pattern("deep-loss-then-gains", FULL, deep_loss_then_gains),
    pattern("gains-then-deep-loss", FULL, gains_then_deep_loss),
    pattern("nearly-worst-rooms", FULL, |room| room.random(-1000, -995)),
    pattern("checkerboard", WIDE, |room| {
        [-1000, 1000][room.steps_taken() % 2]
    }),
    pattern("trade-offs", Shape::new(40, 40), trade_offs),
    pattern("only-extremes", TALL, only_extremes),
    pattern("zeros-then-wall", WIDE, zeros_then_wall),
    pattern("maze-that-turns-left", WIDE, maze),
    pattern("mild-losses", TALL, |room| room.random(-3, 0)),
    pattern("maze-that-turns-up", TALL, |room| maze(room.flipped())),
    pattern("rich-last-row-and-column", WIDE, rich_last_row_and_column),
    pattern("three-long-rows", Shape::new(3, 200), harsh),
    pattern("three-long-columns", Shape::new(200, 3), harsh),
    pattern("gains-near-the-start", TALL, gains_near_the_start),
];

impl Pattern {
    pub fn grid(&self) -> Result<Grid> {
        let Shape { rows, cols } = self.shape;
        let mut cells = Vec::with_capacity(rows * cols);
        for row in 0..rows {
            for col in 0..cols {
                let shape = self.shape;
                cells.push((self.cell)(Room { row, col, shape }));
            }
        }
        Grid::new(rows, cols, &cells)
    }
}

#[derive(Clone, Copy)]
struct Room {
    row: usize,
    col: usize,
    shape: Shape,
}

impl Room {
    /// The same room of the transposed dungeon.
    fn flipped(self) -> Self {
        Self {
            row: self.col,
            col: self.row,
            shape: self.shape.flipped(),
        }
    }

    fn steps_taken(self) -> usize {
        self.row + self.col
    }

    fn steps_left(self) -> usize {
        self.shape.rows + self.shape.cols - 2 - self.steps_taken()
    }

    fn at_start(self, first_cell: i64, other_cell: i64) -> i64 {
        match self.steps_taken() {
            0 => first_cell,
            _ => other_cell,
        }
    }

    fn at_end(self, last_cell: i64, other_cell: i64) -> i64 {
        match self.steps_left() {
            0 => last_cell,
            _ => other_cell,
        }
    }

    /// Always the same for one room.
    fn random(self, low: i64, high: i64) -> i64 {
        let row = Key::of_seed(SEED).child(self.row as u64);
        low + row.child(self.col as u64).up_to(high.abs_diff(low)) as i64
    }
}

fn harsh(room: Room) -> i64 {
    room.random(-1000, 300)
}

fn only_extremes(room: Room) -> i64 {
    match room.random(1, 8) {
        1 => 1000,
        _ => -1000,
    }
}

/// In a tall dungeon the gains cannot pay for the way down.
fn rich_first_row(room: Room) -> i64 {
    match room.row {
        0 => room.random(900, 1000),
        _ => room.random(-1000, -700),
    }
}

fn rich_last_row(room: Room) -> i64 {
    if room.row + 1 == room.shape.rows {
        return room.random(900, 1000);
    }
    room.at_start(1000, room.random(-1000, -1))
}

fn rich_last_row_and_column(room: Room) -> i64 {
    if room.col + 1 == room.shape.cols {
        return room.random(900, 1000);
    }
    rich_last_row(room)
}

/// A solution that looks only at the first rooms sees no danger.
fn gains_near_the_start(room: Room) -> i64 {
    if room.steps_taken() < room.steps_left() {
        return room.random(1, 50);
    }
    room.random(-1000, -1)
}

/// All routes meet the same cells in the same order.
fn ties_everywhere(room: Room) -> i64 {
    let in_first_row = Room {
        row: 0,
        col: room.steps_taken(),
        ..room
    };
    in_first_row.random(-1000, 800)
}

fn deep_loss_then_gains(room: Room) -> i64 {
    if room.steps_taken() < room.steps_left() {
        return room.random(-1000, -900);
    }
    room.random(950, 1000)
}

/// The health climbs past 180,000, and every point of it is needed later.
fn gains_then_deep_loss(room: Room) -> i64 {
    if room.steps_taken() < 190 {
        return room.random(950, 1000);
    }
    room.random(-1000, -950)
}

fn zeros_then_wall(room: Room) -> i64 {
    match room.steps_left() {
        10 => room.random(-1000, -500),
        _ => 0,
    }
}

/// A random dungeon's route stays near the diagonal, and hides any fault in the far corners.
fn route_by_top_right(room: Room) -> i64 {
    if room.row == 0 || room.col + 1 == room.shape.cols {
        return room.random(-300, 100);
    }
    room.random(-1000, -700)
}

fn route_by_diagonal(room: Room) -> i64 {
    if room.col == room.row || room.col == room.row + 1 {
        return room.random(-300, 100);
    }
    room.random(-1000, -700)
}

/// Walls with a gap at one end and then at the other, so a knight who may also walk left is never hurt.
fn maze(room: Room) -> i64 {
    let is_wall = match room.row % 4 {
        1 => room.col + 1 < room.shape.cols,
        3 => room.col > 0,
        _ => false,
    };
    let is_last_row = room.row + 1 == room.shape.rows;
    if is_wall && !is_last_row {
        return room.random(-1000, -500);
    }
    0
}

/// Halfway, the deeper a loss, the greater the gain behind it. The last room makes a middling one
/// best, so it is not enough to carry the safest and the richest route forward.
fn trade_offs(room: Room) -> i64 {
    let halfway = room.shape.rows - 2;
    let row = room.row as i64;
    if room.steps_taken() == halfway {
        return -10 * row;
    }
    if room.steps_taken() == halfway + 1 {
        return 20 * row;
    }
    room.at_end(-10 * (halfway as i64 + 2), 0)
}
