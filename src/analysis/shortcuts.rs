//! Ways to guess the answer without solving the dungeon.

use std::fmt;

use super::methods::{self, Edge};
use super::mistakes::Mistake;
use super::rate::first_room_need;
use super::rooms::Rooms;
use crate::error::Result;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shortcut {
    /// What the first room alone asks for.
    FirstRoom,
    /// The cost of a route along the walls.
    Along(Edge),
    Method(Mistake),
}

impl Shortcut {
    /// Those that `--no-shortcuts` rules out. They decide which dungeon a seed gives, so a mistake
    /// that becomes known later must not join them.
    pub const ALL: [Self; 13] = [
        Self::FirstRoom,
        Self::Along(Edge::RightThenDown),
        Self::Along(Edge::DownThenRight),
        Self::method("forward-min-need"),
        Self::method("forward-max-sum"),
        Self::method("split-tables"),
        Self::method("greedy"),
        Self::method("final-sum-only"),
        Self::method("no-clamp"),
        Self::method("zero-is-alive"),
        Self::method("zero-padding"),
        Self::method("max-for-min"),
        Self::method("worst-cell"),
    ];

    pub const fn method(name: &str) -> Self {
        Self::Method(Mistake::named(name))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::FirstRoom => "first-room",
            Self::Along(Edge::RightThenDown) => "right-then-down",
            Self::Along(Edge::DownThenRight) => "down-then-right",
            Self::Method(mistake) => mistake.name(),
        }
    }

    /// What it gives for a dungeon whose right answer is `answer`.
    #[inline]
    pub fn gives(self, rooms: &Rooms<'_>, answer: i64) -> Result<i128> {
        match self {
            Self::FirstRoom => Ok(first_room_need(rooms.first_cell()?)),
            Self::Along(edge) => methods::along_the_walls(rooms, edge),
            Self::Method(mistake) => mistake.gives(rooms, answer),
        }
    }
}

impl fmt::Display for Shortcut {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
