//! Seeded dungeons, as grids or as labelled records.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::generate::recipe::{self, Recipe};
use crate::generate::{self, task};
use crate::grid::Grid;
use crate::job::{Job, Summary};
use crate::runtime::engine::Engine;
use crate::write::{Format, Writer};

/// Some of a recipe's dungeons. Index 0 is the first that the command writes, with the id 1.
///
/// ```
/// use dungeondp::{Engine, Generator, Recipe, Shard};
///
/// let recipe = Recipe::new(7).with_size("3-5x4")?;
/// let second_half = Shard::new(2, 2)?.indices(10);
/// let generator = Generator::new(&Engine::new(), &recipe, second_half)?;
/// for grid in generator.grids() {
///     assert_eq!(grid?.cols(), 4);
/// }
/// # Ok::<(), dungeondp::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Generator {
    dungeons: Arc<generate::Generator>,
    indices: Range<u64>,
    labels: Labels,
}

/// What a generated record holds besides `id`, `grid`, `rows`, `cols` and `min_health`.
/// The default is nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Labels {
    /// `route`.
    pub route: bool,
    /// `table`, the need of every room.
    pub table: bool,
    /// `tier`, `defeats`, `forks` and `unique_route`.
    pub rate: bool,
    /// `question`, `answer` as a string, and a worked `solution`.
    pub prompt: bool,
}

impl Generator {
    /// Fails if the recipe contradicts itself.
    ///
    /// For a [`distinct`](Recipe::distinct) recipe this draws every dungeon before `indices.end`
    /// once, to find the repeats. So make one generator and take [`part`](Self::part)s of it.
    pub fn new(engine: &Engine, recipe: &Recipe, indices: Range<u64>) -> Result<Self> {
        Ok(Self {
            dungeons: generate::Generator::new(engine, recipe, indices.end)?,
            indices,
            labels: Labels::default(),
        })
    }

    /// Sets what is written with each dungeon.
    #[must_use]
    pub fn with_labels(self, labels: Labels) -> Self {
        Self { labels, ..self }
    }

    /// Makes the same dungeons on another engine.
    #[must_use]
    pub fn with_engine(self, engine: &Engine) -> Self {
        Self {
            dungeons: self.dungeons.on(engine),
            ..self
        }
    }

    /// The indices of its dungeons.
    pub fn indices(&self) -> Range<u64> {
        self.indices.clone()
    }

    /// A generator of those of its dungeons whose indices lie in `indices`. It costs next to nothing.
    #[must_use]
    pub fn part(&self, indices: Range<u64>) -> Self {
        let start = indices.start.max(self.indices.start);
        let end = indices.end.min(self.indices.end);
        Self {
            indices: start.min(end)..end,
            ..self.clone()
        }
    }

    /// The grids in order, each made on the calling thread when it is asked for.
    pub fn grids(&self) -> impl Iterator<Item = Result<Grid>> + use<> {
        let dungeons = Arc::clone(&self.dungeons);
        self.indices().map(move |index| {
            dungeons.engine.monitor.check()?;
            dungeons.grid(index)
        })
    }

    /// Writes the very records that the command `generate` does, on all the engine's threads, and
    /// [finishes](Writer::finish) the writer.
    ///
    /// Fails if the writer already holds records, or if its format has no place for the labels.
    ///
    /// ```
    /// use dungeondp::{Engine, Generator, Recipe, Writer};
    ///
    /// let folder = tempfile::tempdir()?;
    /// let path = folder.path().join("set.csv");
    /// Generator::new(&Engine::new(), &Recipe::new(1), 0..100)?.write(Writer::create(&path)?)?;
    /// assert!(std::fs::read_to_string(&path)?.starts_with("id,grid,rows,cols,min_health\n1,"));
    /// # Ok::<(), dungeondp::Error>(())
    /// ```
    pub fn write(&self, writer: Writer) -> Result<()> {
        self.write_and_summarise(writer)?;
        Ok(())
    }

    pub(crate) fn write_and_summarise(&self, mut writer: Writer) -> Result<Summary> {
        if !writer.is_unused() {
            return Err(Error::usage("generated records need a writer of their own"));
        }
        let task = self.labels.task_for(writer.format())?;
        let engine = &self.dungeons.engine;
        let count = self.indices.end.saturating_sub(self.indices.start);
        engine.monitor.dungeons.expect(count);
        let mut feed = self.dungeons.feed(self.indices());
        let job = Job::new(engine, std::slice::from_mut(&mut writer));
        let summary = job.run(&mut feed, &task, Ok)?;
        writer.finish()?;
        Ok(summary)
    }
}

impl Labels {
    /// Fails if the format has no place for them.
    pub(crate) fn task_for(self, format: Format) -> Result<task::Generate> {
        let task = self.task();
        if format.holds_only_grids() && self != Self::default() {
            return Err(Error::usage(format_args!(
                "this format holds only the grids, and has no place for{}",
                task.options()
            )));
        }
        Ok(task)
    }

    pub(crate) fn task(self) -> task::Generate {
        task::Generate {
            labels: crate::analysis::labels::Labels {
                route: self.route,
                table: self.table,
                rate: self.rate,
                verify: false,
            },
            prompt: self.prompt,
            split_bounds: Vec::new(),
            origin_column: None,
        }
    }
}

impl Recipe {
    /// Sets [`rows`](Self::rows) and [`cols`](Self::cols) from the text that `--size` takes: `8x8`,
    /// `3-12x3-12`, or `8` for both.
    pub fn with_size(self, size: &str) -> Result<Self> {
        let [rows, cols] = recipe::parse_size(size)?;
        Ok(Self { rows, cols, ..self })
    }

    /// A random seed. It is under 2^53, so that any program can hold it exactly.
    /// Keep it, or the run cannot be repeated.
    pub fn fresh_seed() -> u64 {
        generate::fresh_seed()
    }
}
