//! The records of `generate`, a block at a time.

use dungeondp::unstable::embed;
use dungeondp::{Error, Recipe};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::running::{raised, run};

/// About this many cells make a block.
const BLOCK_CELLS: usize = 1 << 18;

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
        let mut recipe = Recipe::new(self.seed);
        [recipe.rows, recipe.cols] = embed::parse_size(&self.size)?;
        (recipe.min, recipe.max, recipe.unique_route, recipe.distinct) =
            (self.min, self.max, self.unique_route, self.distinct);
        recipe.family = self.family.parse()?;
        recipe.tier = self.tier.as_deref().map(str::parse).transpose()?;
        recipe.defeats = self
            .defeats
            .iter()
            .map(|name| name.parse())
            .collect::<Result<_, _>>()?;
        Ok(recipe)
    }
}

#[pyclass(frozen, module = "dungeondp._native")]
pub struct Generator {
    inner: embed::Generator,
    /// The indices of its dungeons, as Python's `range` takes them, in steps of a block.
    #[pyo3(get)]
    blocks: (u64, u64, u64),
}

#[pymethods]
impl Generator {
    #[new]
    fn new(py: Python<'_>, options: Options) -> PyResult<Self> {
        let recipe = options.recipe().map_err(raised)?;
        let indices = embed::shard(
            options.count,
            embed::parse_shard(&options.shard).map_err(raised)?,
        );
        let labels = [options.route, options.table, options.rate, options.prompt];
        let inner = run(py, false, |engine| {
            embed::Generator::new(engine, &recipe, indices.end, labels)
        })?;
        let step = BLOCK_CELLS
            / recipe
                .rows
                .end()
                .saturating_mul(*recipe.cols.end())
                .saturating_add(16);
        Ok(Self {
            inner,
            blocks: (indices.start, indices.end, step.max(1) as u64),
        })
    }

    /// The block that starts at `start`, as JSON Lines or as a Parquet file.
    fn block<'py>(
        &self,
        py: Python<'py>,
        start: u64,
        as_parquet: bool,
    ) -> PyResult<Bound<'py, PyBytes>> {
        let indices = start..self.blocks.1.min(start.saturating_add(self.blocks.2));
        Ok(PyBytes::new(
            py,
            &run(py, false, |engine| {
                self.inner.block(engine, indices, as_parquet)
            })?,
        ))
    }
}
