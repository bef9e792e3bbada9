//! Grids as people and programs write them out: literals, pasted text and judge text.

pub(crate) mod brackets;
pub(crate) mod embedded;
pub(crate) mod judge;
pub(crate) mod literal;
mod pairs;
mod pasted;
mod plain_lines;
pub(crate) mod prose;

pub(crate) use judge::JUDGE;
pub(crate) use pairs::PAIRS;
pub(crate) use pasted::PASTED;
pub(crate) use plain_lines::LINES;
