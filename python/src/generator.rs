//! The records of `generate`, a block at a time.

use std::io::{self, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use dungeondp::{Error, Format, Labels, Recipe, Shard, Writer};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::fault::raised;
use crate::running::{Length, run};

/// About this many cells make a block.
const BLOCK_CELLS: usize = 1 << 18;
/// What a record costs besides its cells, in cells.
const COST_OF_A_RECORD: usize = 16;

/// The options of the command.
#[derive(FromPyObject)]
struct Options {
    count: u64,
    size: String,
    seed: u64,
    family: String,
    min: i64,
    max: i64,
    tier: Option<String>,
    defeats: Vec<String>,
    unique_route: bool,
    distinct: bool,
    shard: String,
    route: bool,
    table: bool,
    rate: bool,
    prompt: bool,
}

impl Options {
    fn recipe(&self) -> Result<Recipe, Error> {
        let mut recipe = Recipe::new(self.seed).with_size(&self.size)?;
        recipe.min = self.min;
        recipe.max = self.max;
        recipe.unique_route = self.unique_route;
        recipe.distinct = self.distinct;
        recipe.family = self.family.parse()?;
        recipe.tier = self.tier.as_deref().map(str::parse).transpose()?;
        recipe.defeats = self
            .defeats
            .iter()
            .map(|name| name.parse())
            .collect::<Result<_, _>>()?;
        Ok(recipe)
    }

    fn labels(&self) -> Labels {
        let mut labels = Labels::default();
        labels.route = self.route;
        labels.table = self.table;
        labels.rate = self.rate;
        labels.prompt = self.prompt;
        labels
    }
}

#[pyclass(frozen, module = "dungeondp._native")]
pub struct Generator {
    whole: dungeondp::Generator,
    block_len: u64,
}

#[pymethods]
impl Generator {
    #[new]
    fn new(py: Python<'_>, options: Options) -> PyResult<Self> {
        let recipe = options.recipe().map_err(raised)?;
        let shard: Shard = options.shard.parse().map_err(raised)?;
        let whole = run(py, Length::Long, |engine| {
            dungeondp::Generator::new(engine, &recipe, shard.indices(options.count))
        })?;
        let cells = recipe.rows.end().saturating_mul(*recipe.cols.end());
        let block_len = BLOCK_CELLS / cells.saturating_add(COST_OF_A_RECORD);
        Ok(Self {
            whole: whole.with_labels(options.labels()),
            block_len: block_len.max(1) as u64,
        })
    }

    /// The first index of each block, as Python's `range` takes them.
    #[getter]
    fn blocks(&self) -> (u64, u64, u64) {
        let indices = self.whole.indices();
        (indices.start, indices.end, self.block_len)
    }

    /// The block that starts at `start`, as JSON Lines or as a Parquet file.
    fn block<'py>(
        &self,
        py: Python<'py>,
        start: u64,
        as_parquet: bool,
    ) -> PyResult<Bound<'py, PyBytes>> {
        let block = self.whole.part(start..start.saturating_add(self.block_len));
        let format = if as_parquet {
            Format::Parquet
        } else {
            Format::Jsonl
        };
        let buffer = SharedBuffer::default();
        // The engine is this call's own: the process may have forked since the last.
        run(py, Length::Long, |engine| {
            let writer = Writer::new(buffer.clone(), format)?;
            block.with_engine(engine).write(writer)
        })?;
        Ok(PyBytes::new(py, &buffer.bytes()))
    }
}

/// A writer owns its stream, so the bytes are reached through a clone.
#[derive(Clone, Default)]
struct SharedBuffer(Arc<Mutex<Vec<u8>>>);

impl SharedBuffer {
    fn bytes(&self) -> MutexGuard<'_, Vec<u8>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Write for SharedBuffer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.bytes().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
