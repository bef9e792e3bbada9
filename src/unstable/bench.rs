//! The layers that the benchmarks measure apart.

use std::path::Path;

use crate::analysis::labels::{Labels, Solve};
use crate::job::Job;
use crate::read::{Input, ReadOptions};
use crate::write::{Captured, Format, Writer};
use crate::{Engine, Grid, Kernel, Result};

/// From the text of one grid to its cells.
pub fn decode(text: &[u8], kernel: Kernel) -> Result<Grid> {
    crate::read::parse_grid(text, kernel)
}

/// From a file to its results as JSON Lines.
pub fn pipeline(engine: &Engine, path: &Path) -> Result<Vec<u8>> {
    let (output, task) = (
        Captured::default(),
        Solve {
            labels: Labels::default(),
            keep: false,
        },
    );
    let sinks = &mut [Writer::new(output.clone(), Format::Jsonl)?];
    Job::new(engine, sinks).read(
        vec![Input::Path(path.to_owned())],
        ReadOptions::default(),
        &task,
        Ok,
    )?;
    Ok(output.take())
}
