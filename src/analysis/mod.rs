//! What can be said of a dungeon beyond its answer.

pub(crate) mod audit;
pub(crate) mod heat_map;
pub(crate) mod labels;
pub(crate) mod leak;
pub(crate) mod limits;
pub(crate) mod methods;
pub(crate) mod mistakes;
pub(crate) mod names;
pub(crate) mod rate;
pub(crate) mod rooms;
pub(crate) mod scene;
pub(crate) mod shortcuts;
#[cfg(test)]
mod tests;
pub(crate) mod weakness;
