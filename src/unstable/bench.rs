//! The layers that the benchmarks measure apart.

use crate::{Grid, Kernel, Result};

/// From the text of one grid to its cells.
pub fn decode(text: &[u8], kernel: Kernel) -> Result<Grid> {
    crate::read::parse_grid(text, kernel)
}
