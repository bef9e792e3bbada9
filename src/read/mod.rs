//! From bytes to records.
//!
//! ```text
//! input/      detect        json/ csv/ text/           mapper/
//! bytes   ->  one       ->  npy/ parquet/          ->  which value is the grid,
//!             decision      records of named values    the id, a list of cases
//! ```
//!
//! That is the general reader. `fast/` and `large/` stand beside it, and take only what is clean.

mod chunks;
pub(crate) mod csv;
mod decode;
pub(crate) mod detect;
mod fast;
mod feed;
mod filter;
pub(crate) mod input;
pub(crate) mod json;
pub(crate) mod large;
mod mapper;
pub(crate) mod names;
pub(crate) mod node;
pub(crate) mod npy;
pub(crate) mod observer;
mod options;
#[cfg(feature = "parquet")]
pub(crate) mod parquet;
mod parse_error;
mod parsers;
mod reader;
pub(crate) mod record;
mod syntax;
#[cfg(test)]
mod tests;
pub(crate) mod text;
pub(crate) mod typed;
pub(crate) mod value;
pub(crate) mod vocabulary;

pub use filter::Filter;
pub(crate) use input::{Input, Listing};
pub use options::{DecimalMark, InputFormat, ReadOptions};
pub use reader::Reader;

use self::parse_error::ParseError;
use self::parsers::Parsers;
use crate::error::{Error, Result};
use crate::grid::Grid;
use crate::sys::simd::Kernel;

/// Reads any spelling of one grid: JSON, `dungeon = [[..]]`, braces, a NumPy print-out, judge text
/// or plain rows.
impl std::str::FromStr for Grid {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        parse_grid(text.as_bytes(), Kernel::default())
    }
}

pub(crate) fn parse_grid(text: &[u8], kernel: Kernel) -> Result<Grid> {
    let mut grid = Grid::default();
    let parsed = text::embedded::grid(text, &mut Parsers::new(kernel, None), &mut grid.cells);
    grid.shape = parsed.map_err(ParseError::into_error)?.shape;
    Ok(grid)
}
