//! Generated records in memory, for the Python package.

use crate::write::{Captured, Format, Writer};
use crate::{Generator, Result};

/// As JSON Lines, or as a Parquet file.
pub fn block(generator: &Generator, as_parquet: bool) -> Result<Vec<u8>> {
    let output = Captured::default();
    let format = if as_parquet {
        Format::Parquet
    } else {
        Format::Jsonl
    };
    generator.write_to(&mut Writer::new(output.clone(), format)?)?;
    Ok(output.take())
}
