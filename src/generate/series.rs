//! A plan that is ready to run: the dungeons of all its parts, numbered as one series.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use super::Sampler;
use super::feed::Chain;
use super::labels::Labels;
use super::plan::{Part, Plan};
use super::scores::Scores;
use super::task::Generate;
use crate::analysis::leak::Corpus;
use crate::error::{Error, Result};
use crate::grid::Grid;
use crate::job::{Job, Notice, Task, Worker};
use crate::read::Reader;
use crate::read::record::{Feed, Origin, RecordView};
use crate::runtime::engine::Engine;
use crate::write::{Encoder, Format, Schema, Writer};

/// For each part of a plan, the dungeons that it must keep clear of.
pub(crate) struct Exclusions(pub(super) Vec<Option<Arc<Corpus>>>);

impl Exclusions {
    /// Parts that name the same files share one reading.
    pub fn read(engine: &Engine, plan: &Plan, notify: &dyn Fn(Notice<'_>)) -> Result<Self> {
        let mut known = HashMap::new();
        let mut corpora = Vec::new();
        for Part { exclude, .. } in &plan.parts {
            if !exclude.is_empty() && !known.contains_key(exclude) {
                let corpus = Corpus::read(engine, Reader::open_all(exclude)?, notify)?;
                known.insert(exclude, Arc::new(corpus));
            }
            corpora.push(known.get(exclude).cloned());
        }
        Ok(Self(corpora))
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Series {
    pub engine: Engine,
    sections: Vec<Section>,
}

/// One part's dungeons.
#[derive(Clone, Debug)]
struct Section {
    part: Part,
    /// The index of its first dungeon in the series.
    start: u64,
    sampler: Arc<Sampler>,
}

/// Those of `indices` that lie among the `count` from `start`, counted from there.
fn within(indices: &Range<u64>, start: u64, count: u64) -> Range<u64> {
    let offset = |index: u64| index.saturating_sub(start).min(count);
    offset(indices.start)..offset(indices.end)
}

impl Series {
    /// Ready for the dungeons with these indices.
    pub fn new(
        engine: &Engine,
        plan: &Plan,
        exclusions: Exclusions,
        indices: &Range<u64>,
    ) -> Result<Self> {
        if plan.needs_seed() {
            return Err(Error::usage("the plan has no seed"));
        }
        let mut sections = Vec::new();
        let mut start = 0;
        for (part, excluded) in plan.parts.iter().zip(exclusions.0) {
            let mut own = within(indices, start, part.count);
            // To be distinct, a part would else be drawn whole for a run that lies past it.
            if own.is_empty() && part.name.is_some() {
                own = 0..0;
            }
            let name = part.name.as_deref();
            let sampler = Sampler::of_part(engine, &part.recipe, name, excluded, own.end);
            sections.push(Section {
                part: part.clone(),
                start,
                sampler: sampler.map_err(|error| plan.locate(error, part))?,
            });
            start += part.count;
        }
        Ok(Self {
            engine: engine.clone(),
            sections,
        })
    }

    /// Makes one record of each part that could fail, so that a goal that cannot be met, or a fault
    /// in a template, shows before anything is written.
    pub fn rehearse(&self, plan: &Plan) -> Result<()> {
        let series = self.on(&self.engine.unwatched());
        for Section { part, start, .. } in &series.sections {
            let may_find_no_dungeon = part.recipe.has_goal() || !part.exclude.is_empty();
            let has_labels = part.all_labels() != Labels::default();
            // A lone recipe whose labels pass a limit fails at once, but a later part would not.
            let may_pass_limit_late = part.name.is_some() && has_labels;
            let could_fail = may_find_no_dungeon || may_pass_limit_late || part.template.is_some();
            if part.count == 0 || !could_fail {
                continue;
            }
            let mut sinks = [Writer::new(std::io::sink(), Format::Jsonl)?];
            let job = Job::new(&series.engine, &mut sinks);
            let outcome = job.run(&mut series.feed(*start..start + 1), &series.task(), |_| {
                Ok(())
            });
            outcome.map_err(|error| plan.locate(error, part))?;
        }
        Ok(())
    }

    /// The same dungeons, made on another engine.
    pub fn on(&self, engine: &Engine) -> Self {
        let mut series = self.clone();
        series.engine = engine.clone();
        for section in &mut series.sections {
            section.sampler = section.sampler.on(engine);
        }
        series
    }

    pub fn set_labels(&mut self, labels: Labels) {
        for section in &mut self.sections {
            section.part.labels = labels;
        }
    }

    /// Fails if the format has no place for what is written with the dungeons.
    pub fn check_fit(&self, format: Format) -> Result<()> {
        let mut parts = self.sections.iter().map(|section| &section.part);
        parts.try_for_each(|part| part.task().check_fit(format))
    }

    /// Dungeon `index`, in memory.
    pub fn grid(&self, index: u64) -> Result<Grid> {
        let begun = self.sections.partition_point(|s| s.start <= index);
        let section = &self.sections[begun - 1];
        section.sampler.grid(index - section.start)
    }

    pub fn feed(&self, indices: Range<u64>) -> impl Feed + use<> {
        let feed_of = |(number, section): (usize, &Section)| {
            let prompt = section.part.task().prompt;
            let origin = Origin {
                name: "generated".to_owned(),
                index: number,
                skipped_records: section.start,
                ..Origin::default()
            };
            let own = within(&indices, section.start, section.part.count);
            section.sampler.feed(own, origin, prompt.as_ref())
        };
        Chain(self.sections.iter().enumerate().map(feed_of).collect())
    }

    pub fn task(&self) -> SeriesTask {
        let parts = self.sections.iter().map(|section| &section.part);
        let mut widest = self.sections[0].part.clone();
        for part in parts.clone() {
            widest.labels = widest.labels.union(part.all_labels());
        }
        SeriesTask {
            tasks: parts.map(Part::task).collect(),
            schema: widest.task().schema(),
            keeps_scores: false,
        }
    }
}

/// Gives each record to the task of its part.
pub(crate) struct SeriesTask {
    tasks: Vec<Generate>,
    /// It has the columns of all parts.
    schema: Schema,
    pub(super) keeps_scores: bool,
}

impl SeriesTask {
    pub(super) fn split_at(&mut self, bounds: &[u64]) {
        for task in &mut self.tasks {
            task.split_bounds = bounds.to_vec();
        }
    }
}

/// The scores of one chunk, whose dungeons are all of one part.
#[derive(Default)]
pub(crate) struct PartScores {
    pub(super) part: usize,
    pub(super) scores: Scores,
}

impl Task for SeriesTask {
    type Tally = PartScores;

    fn schema(&self) -> Schema {
        self.schema.clone()
    }

    fn wants_answers(&self, outputs: &[Encoder]) -> bool {
        self.tasks.iter().any(|task| task.wants_answers(outputs))
    }

    fn run(
        &self,
        record: &RecordView<'_>,
        worker: &mut Worker<'_>,
        tally: &mut PartScores,
    ) -> Result<()> {
        tally.part = record.origin.index;
        self.tasks[tally.part].run(record, worker, &mut ())?;
        if self.keeps_scores {
            let dungeon = record.dungeon()?;
            let added = tally.scores.add(dungeon.source(), &mut worker.solver);
            // The record has been written, so a fault can no longer cost just that one.
            added.map_err(Error::usage)?;
        }
        Ok(())
    }
}
