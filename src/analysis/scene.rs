//! What a picture of a dungeon shows.

use super::heat_map::{HeatMap, block_along};
use crate::error::Result;
use crate::grid::route::Route;
use crate::grid::source::Source;
use crate::grid::{Grid, Shape};
use crate::solve::Solver;

/// The most rooms along a side that are shown one by one, with their numbers.
const MAX_DETAILED_SIDE: usize = 40;
/// The most letters of a name that are shown.
const MAX_NAME: usize = 80;

/// A row and a column, from 0.
pub(crate) type Room = (usize, usize);

pub(crate) struct Scene {
    name: String,
    pub shape: Shape,
    pub min_health: i64,
    pub route: Route,
    /// The room in which a knight with one less dies on the route. With an answer of 1 he never
    /// starts.
    pub fatal: Option<Room>,
    pub detail: Detail,
}

pub(crate) enum Detail {
    Rooms(Grid),
    Heat(HeatMap),
}

/// A room of the route.
pub(crate) struct Visit {
    pub room: Room,
    /// The health on leaving it.
    pub health: i128,
    /// `R` or `D`; none in the last room.
    pub next_move: Option<char>,
}

impl Scene {
    pub fn of(name: &str, source: &dyn Source, solver: &mut Solver<'_>) -> Result<Self> {
        let shape = source.shape();
        let engine = solver.engine;
        let trail = solver.trail(source)?;
        let min_health = trail.min_health;
        let fatal = match trail.tightest {
            Some(moves) if min_health > 1 => trail.route.rooms().nth(moves),
            _ => None,
        };
        let is_small = shape.rows.max(shape.cols) <= MAX_DETAILED_SIDE;
        let detail = if is_small || shape.is_empty() {
            Detail::Rooms(source.to_grid(engine)?)
        } else {
            Detail::Heat(HeatMap::of(source, engine)?)
        };
        Ok(Self {
            name: shortened(name),
            shape,
            min_health,
            route: trail.route.clone(),
            fatal,
            detail,
        })
    }

    /// The rooms of the route in order, so the one in `row` and `col` is at `row + col`.
    pub fn visits(&self, grid: &Grid) -> Vec<Visit> {
        let mut health = i128::from(self.min_health);
        let mut moves = self.route.as_str().chars();
        let mut visits = Vec::new();
        for (row, col) in self.route.rooms() {
            // The empty route starts in a room that a dungeon with no rooms lacks.
            let Some(cell) = grid.get(row, col) else {
                break;
            };
            health += i128::from(cell);
            visits.push(Visit {
                room: (row, col),
                health,
                next_move: moves.next(),
            });
        }
        visits
    }

    /// The same dungeon, as a knight with the least health walks it by another route. The fatal room
    /// is then his own. There is none of a heat map.
    pub fn along(&self, route: &Route) -> Option<Self> {
        let Detail::Rooms(grid) = &self.detail else {
            return None;
        };
        let mut walk = Self {
            name: self.name.clone(),
            route: route.clone(),
            fatal: None,
            detail: Detail::Rooms(grid.clone()),
            ..*self
        };
        let visits = walk.visits(grid);
        walk.fatal = visits
            .iter()
            .find(|visit| visit.health <= 0)
            .map(|visit| visit.room);
        Some(walk)
    }

    /// How the walk of [`Self::along`] ends.
    pub fn ending(&self) -> String {
        let start = self.min_health;
        let last_room = (
            self.shape.rows.saturating_sub(1),
            self.shape.cols.saturating_sub(1),
        );
        match self.fatal {
            Some((row, col)) => format!(
                "With {start} he dies in row {}, column {}.",
                row + 1,
                col + 1
            ),
            None if self.route.rooms().last() == Some(last_room) => {
                format!("With {start} he gets through.")
            }
            None => "It does not end in the last room.".to_owned(),
        }
    }

    /// The grid, if it is short enough to be copied from a page.
    pub fn small_grid(&self) -> Option<&Grid> {
        const MOST_ROOMS: u64 = 100;
        match &self.detail {
            Detail::Rooms(grid) if self.shape.cells() <= MOST_ROOMS => Some(grid),
            _ => None,
        }
    }

    /// The caption of a picture that has no words of its own.
    pub fn explanation(&self) -> String {
        let legend = match self.detail {
            Detail::Rooms(_) if self.fatal.is_some() => {
                "The cross marks that room, and “hp” is his health after each.".to_owned()
            }
            Detail::Rooms(_) => "“hp” is his health after each room.".to_owned(),
            Detail::Heat(_) => format!(
                "In these {} rooms, orange is low and blue is high.",
                self.shape
            ),
        };
        format!(
            "With {} he gets through. {} {legend}",
            self.min_health,
            self.verdict()
        )
    }

    /// The block that holds a room, when the dungeon is cut into `blocks`.
    pub fn block_of(&self, (row, col): Room, blocks: Shape) -> (usize, usize) {
        let block_row = block_along(row, self.shape.rows, blocks.rows);
        let block_col = block_along(col, self.shape.cols, blocks.cols);
        (block_row, block_col)
    }

    pub fn title(&self) -> String {
        format!(
            "Dungeon {}: {} rooms, least starting health {}",
            self.name, self.shape, self.min_health
        )
    }

    /// Why one less will not do.
    pub fn verdict(&self) -> String {
        if self.shape.is_empty() {
            return "A dungeon with no rooms needs no health.".to_owned();
        }
        let Some((row, col)) = self.fatal else {
            return "With 0 he is dead before the first room.".to_owned();
        };
        format!(
            "With {} he dies in row {}, column {}, and no other route saves him.",
            self.min_health - 1,
            row + 1,
            col + 1
        )
    }
}

/// The visit to a room, if the route goes through it. `visits` are those of [`Scene::visits`].
pub(crate) fn visit_to(visits: &[Visit], row: usize, col: usize) -> Option<&Visit> {
    let on_same_diagonal = visits.get(row + col);
    on_same_diagonal.filter(|visit| visit.room == (row, col))
}

fn shortened(name: &str) -> String {
    match name.char_indices().nth(MAX_NAME) {
        Some((end, _)) => format!("{}…", &name[..end]),
        None => name.to_owned(),
    }
}
