//! The random changes that the search makes to a dungeon.
//!
//! They build traps, or touch the best route and its neighbours, since in a large grid nothing else
//! moves the answer. Every draw from the dice, and its order, decides which dungeon a seed gives:
//! even one whose value goes unused.

use super::random::Dice;
use super::traps::{Site, Trap};
use crate::analysis::methods;
use crate::analysis::rooms::Rooms;
use crate::error::Result;
use crate::grid::Shape;
use crate::grid::route::Route;

/// Which way a cell is moved.
#[derive(Clone, Copy)]
enum Shift {
    Raise,
    Lower,
}

impl Shift {
    fn draw(dice: &mut Dice) -> Self {
        if one_in(2, dice) {
            Self::Raise
        } else {
            Self::Lower
        }
    }

    fn opposite(self) -> Self {
        match self {
            Self::Raise => Self::Lower,
            Self::Lower => Self::Raise,
        }
    }
}

fn one_in(count: usize, dice: &mut Dice) -> bool {
    dice.below(count) == 0
}

/// The dungeon that is being changed. A room is its index in `cells`.
#[derive(Default)]
pub(super) struct Candidate {
    /// The lowest and highest cell that a change may give.
    pub min: i64,
    pub max: i64,
    pub shape: Shape,
    pub cells: Vec<i64>,
    /// The rooms of the best route, and the health on leaving each.
    route: Vec<usize>,
    healths: Vec<i128>,
    /// The rooms that the last change touched, with their old cells.
    undo: Vec<(usize, i64)>,
}

impl Candidate {
    pub fn set_best_route(&mut self, route: &Route, min_health: i128) {
        self.route.clear();
        self.healths.clear();
        let mut health = min_health;
        for (row, col) in route.rooms() {
            let room = row * self.shape.cols + col;
            health += i128::from(self.cells[room]);
            self.route.push(room);
            self.healths.push(health);
        }
    }

    pub fn undo_change(&mut self) {
        for &(room, cell) in self.undo.iter().rev() {
            self.cells[room] = cell;
        }
    }

    /// Two times in three it builds one of the traps, if there is one and it finds a place.
    pub fn change(&mut self, helpful_traps: &[Trap], dice: &mut Dice) -> Result<()> {
        self.undo.clear();
        if !helpful_traps.is_empty() && !one_in(3, dice) {
            let trap = helpful_traps[dice.below(helpful_traps.len())];
            self.build(trap, dice);
        }
        let has_changed = !self.undo.is_empty();
        if !has_changed {
            self.change_blindly(dice)?;
        }
        Ok(())
    }

    fn build(&mut self, trap: Trap, dice: &mut Dice) {
        let site = Site {
            min: self.min,
            max: self.max,
            cells: &self.cells,
            route: &self.route,
            healths: &self.healths,
        };
        for edit in site.plan(trap, dice) {
            let cell = edit.cell.clamp(self.min.into(), self.max.into());
            self.set(edit.room, cell as i64);
        }
    }

    fn change_blindly(&mut self, dice: &mut Dice) -> Result<()> {
        let step = dice.below(self.route.len());
        let other_step = dice.below(self.route.len());
        let early = step.min(other_step);
        let late = step.max(other_step);
        let shift = Shift::draw(dice);
        match dice.below(8) {
            0 => {
                let any_room = dice.below(self.cells.len());
                self.redraw(any_room, shift, dice);
            }
            1 => self.redraw(self.route[step], shift, dice),
            // A dip and a potion set the lowest point against the total, which is what forward
            // methods miss.
            2 => {
                self.redraw(self.route[early], shift, dice);
                self.redraw(self.route[late], shift.opposite(), dice);
            }
            3 | 4 => {
                let room = self.room_beside(self.route[step], dice);
                self.redraw(room, shift, dice);
            }
            5 => {
                for step in early..=late {
                    self.maybe_redraw(self.route[step], shift, dice);
                }
            }
            6 => self.favour_greedy_route(shift, dice)?,
            _ => {
                let room = self.room_near_an_end(dice);
                self.redraw(room, shift, dice);
            }
        }
        Ok(())
    }

    /// A room that another route could enter in place of this one: down and left of it, or up and
    /// right.
    fn room_beside(&self, room: usize, dice: &mut Dice) -> usize {
        let Shape { rows, cols } = self.shape;
        let mut row = room / cols;
        let mut col = room % cols;
        if one_in(2, dice) {
            row = (row + 1).min(rows - 1);
            col = col.saturating_sub(1);
        } else {
            row = row.saturating_sub(1);
            col = (col + 1).min(cols - 1);
        }
        row * cols + col
    }

    /// One of the first three rooms of the route, or of the last three.
    fn room_near_an_end(&self, dice: &mut Dice) -> usize {
        let len = self.route.len();
        let first_step = if one_in(2, dice) {
            0
        } else {
            len.saturating_sub(3)
        };
        let step = first_step + dice.below(3);
        self.route[step.min(len - 1)]
    }

    /// Raises rooms of the greedy route, or lowers those of the best, where the two differ. Either
    /// keeps the greedy route as it is, and brings it closer to the best.
    fn favour_greedy_route(&mut self, shift: Shift, dice: &mut Dice) -> Result<()> {
        let rooms = Rooms::held(&self.cells, self.shape);
        let mut greedy_route = Vec::new();
        methods::greedy::<i128>(&rooms, |row, col| {
            greedy_route.push(row * self.shape.cols + col);
        })?;
        for (step, greedy_room) in greedy_route.into_iter().enumerate() {
            let best_room = self.route[step];
            if greedy_room == best_room {
                continue;
            }
            let room = match shift {
                Shift::Raise => greedy_room,
                Shift::Lower => best_room,
            };
            self.maybe_redraw(room, shift, dice);
        }
        Ok(())
    }

    /// Draws a room's cell again, from above or below its value.
    fn redraw(&mut self, room: usize, shift: Shift, dice: &mut Dice) {
        let old = self.cells[room];
        let new = match shift {
            Shift::Raise => dice.between(old, self.max),
            Shift::Lower => dice.between(self.min, old),
        };
        self.set(room, new);
    }

    fn maybe_redraw(&mut self, room: usize, shift: Shift, dice: &mut Dice) {
        if one_in(3, dice) {
            self.redraw(room, shift, dice);
        }
    }

    fn set(&mut self, room: usize, cell: i64) {
        self.undo.push((room, self.cells[room]));
        self.cells[room] = cell;
    }
}
