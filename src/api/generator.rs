//! Seeded dungeons, as grids or as labelled records.

use std::ops::Range;
use std::sync::Arc;

use crate::error::{Error, Result};
use crate::generate::labels::Labels;
use crate::generate::plan::Plan;
use crate::generate::recipe::Recipe;
use crate::generate::series::{Exclusions, Series};
use crate::grid::Grid;
use crate::job::{Job, Notice, Summary};
use crate::runtime::engine::Engine;
use crate::write::Writer;

/// Some dungeons of a recipe or a plan. Index 0 is the first that the command writes.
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
    series: Arc<Series>,
    indices: Range<u64>,
}

impl Generator {
    /// Fails if the recipe contradicts itself.
    ///
    /// For a [`distinct`](Recipe::distinct) recipe this draws every dungeon before `indices.end`
    /// once, to find the repeats. So make one generator and take [`part`](Self::part)s of it.
    pub fn new(engine: &Engine, recipe: &Recipe, indices: Range<u64>) -> Result<Self> {
        Self::of_plan(engine, &Plan::of_recipe(recipe, u64::MAX), indices)
    }

    /// Those of the plan's dungeons that have these indices, which run through all its parts. What
    /// [`new`](Self::new) says of distinct recipes holds for each part.
    ///
    /// It reads the files that the plan excludes. It fails if the plan [needs a seed](Plan::needs_seed),
    /// or if the first record of some part of a curriculum cannot be made.
    pub fn of_plan(engine: &Engine, plan: &Plan, indices: Range<u64>) -> Result<Self> {
        Self::with_notices(engine, plan, indices, &|_| {})
    }

    /// [`Self::of_plan`], which tells of the warnings about the excluded files.
    pub(crate) fn with_notices(
        engine: &Engine,
        plan: &Plan,
        indices: Range<u64>,
        notify: &dyn Fn(Notice<'_>),
    ) -> Result<Self> {
        let indices = indices.start..indices.end.min(plan.count());
        let exclusions = Exclusions::read(engine, plan, notify)?;
        let series = Series::new(engine, plan, exclusions, &indices)?;
        // A single recipe fails at its own first record.
        if plan.is_curriculum() {
            series.rehearse(plan)?;
        }
        Ok(Self {
            series: Arc::new(series),
            indices,
        })
    }

    /// Sets what is written with each dungeon, in place of a plan's labels.
    #[must_use]
    pub fn with_labels(mut self, labels: Labels) -> Self {
        Arc::make_mut(&mut self.series).set_labels(labels);
        self
    }

    /// Makes the same dungeons on another engine.
    #[must_use]
    pub fn with_engine(self, engine: &Engine) -> Self {
        Self {
            series: Arc::new(self.series.on(engine)),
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
        let series = Arc::clone(&self.series);
        self.indices().map(move |index| {
            series.engine.monitor.check()?;
            series.grid(index)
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
        self.series.check_fit(writer.format())?;
        let engine = &self.series.engine;
        let count = self.indices.end.saturating_sub(self.indices.start);
        engine.monitor.dungeons.expect(count);
        let mut feed = self.series.feed(self.indices());
        let job = Job::new(engine, std::slice::from_mut(&mut writer));
        let summary = job.run(&mut feed, &self.series.task(), |_| Ok(()))?;
        writer.finish()?;
        Ok(summary)
    }
}
