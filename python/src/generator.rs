//! The records of `generate`, a block at a time.

use std::path::PathBuf;

use dungeondp::{Error, Format, Labels, Plan, Recipe, Shard, Template, Writer};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::buffer::SharedBuffer;
use crate::fault::raised;
use crate::running::{Length, run};

/// About this many cells make a block.
const BLOCK_CELLS: u64 = 1 << 18;
/// What a record costs besides its cells, in cells.
const COST_OF_A_RECORD: u64 = 16;

/// The options of the command.
#[derive(FromPyObject)]
pub struct Options {
    count: u64,
    size: String,
    seed: Option<u64>,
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
    edition: Option<i64>,
    no_shortcuts: bool,
    plan: Option<Document>,
    exclude: Vec<PathBuf>,
    messages: bool,
    template: Option<Document>,
}

/// A plan or a template: a `str` is its text, and a path names its file.
#[derive(FromPyObject)]
enum Document {
    Text(String),
    File(PathBuf),
}

impl Document {
    fn plan(&self) -> Result<Plan, Error> {
        match self {
            Self::Text(text) => text.parse(),
            Self::File(path) => Plan::open(path),
        }
    }

    fn template(&self) -> Result<Template, Error> {
        match self {
            Self::Text(text) => text.parse(),
            Self::File(path) => Template::open(path),
        }
    }
}

/// What a plan says of a run, before any of it is made.
#[pyclass(frozen, get_all, module = "dungeondp._native")]
pub struct PlanFacts {
    count: u64,
    needs_seed: bool,
}

#[pymethods]
impl PlanFacts {
    #[new]
    fn new(document: Document) -> PyResult<Self> {
        let plan = document.plan().map_err(raised)?;
        Ok(Self {
            count: plan.count(),
            needs_seed: plan.needs_seed(),
        })
    }
}

impl Options {
    fn plan(&self) -> Result<Plan, Error> {
        let mut plan = match &self.plan {
            Some(document) => document.plan()?,
            None => Plan::of_recipe(&self.recipe()?, self.count),
        };
        if let Some(seed) = self.seed {
            plan = plan.with_seed(seed);
        }
        if let Some(document) = &self.template {
            plan = plan.with_template(&document.template()?);
        }
        Ok(plan.with_labels(self.labels()).excluding(&self.exclude))
    }

    pub fn recipe(&self) -> Result<Recipe, Error> {
        let mut recipe = Recipe::new(self.seed.unwrap_or_default()).with_size(&self.size)?;
        if let Some(edition) = self.edition {
            recipe.edition = edition.to_string().parse()?;
        }
        recipe.no_shortcuts = self.no_shortcuts;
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
        labels.messages = self.messages;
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
        let plan = options.plan().map_err(raised)?;
        let shard: Shard = options.shard.parse().map_err(raised)?;
        let whole = run(py, Length::Long, |engine| {
            dungeondp::Generator::of_plan(engine, &plan, shard.indices(options.count))
        })?;
        let block_len = BLOCK_CELLS / plan.most_rooms().saturating_add(COST_OF_A_RECORD);
        Ok(Self {
            whole,
            block_len: block_len.max(1),
        })
    }

    /// The first index of each block, as Python's `range` takes them.
    #[getter]
    fn blocks(&self) -> (u64, u64, u64) {
        let indices = self.whole.indices();
        (indices.start, indices.end, self.block_len)
    }

    /// Those of its records from `start` to `end`, as JSON Lines or as a Parquet file.
    fn records<'py>(
        &self,
        py: Python<'py>,
        start: u64,
        end: u64,
        as_parquet: bool,
    ) -> PyResult<Bound<'py, PyBytes>> {
        let block = self.whole.part(start..end);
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
