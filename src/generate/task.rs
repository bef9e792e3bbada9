//! `generate`: labels each dungeon, and sends it to its split.

use super::edition::Edition;
use super::labels::Labels;
use super::prompt::{Generated, Prompt};
use crate::analysis::labels::SolveLabels;
use crate::analysis::leak::hash_up_to_transposing;
use crate::error::{Error, Result};
use crate::grid::fingerprint::fingerprint;
use crate::grid::hashed::mix;
use crate::grid::source::Source;
use crate::job::{Task, Worker};
use crate::read::record::RecordView;
use crate::write::{Column, Encoder, Format, GRID, Item, Schema, column};

const PART: Column = column!("part", Text);

#[derive(Clone, Debug, Default)]
pub(crate) struct Generate {
    pub labels: SolveLabels,
    pub prompt: Option<Prompt>,
    /// The dungeons' part of a plan.
    pub part: Option<String>,
    /// It decides which hash picks a dungeon's split.
    pub edition: Edition,
    /// A dungeon goes to the first output whose bound its hash is under, else to the last.
    pub split_bounds: Vec<u64>,
    /// A column for the name of each dungeon's origin, such as the student whom it is for.
    pub origin_column: Option<Column>,
}

impl Generate {
    /// Fails if the format has no place for what is written with the dungeons.
    pub fn check_fit(&self, format: Format) -> Result<()> {
        if !format.holds_only_grids() {
            return Ok(());
        }
        // A request has a place for a question in the user's words, but for nothing else.
        let words_requests = |prompt: &Prompt| format.is_batch() && prompt.template.is_some();
        let unplaced = Labels {
            route: self.labels.route,
            table: self.labels.table,
            rate: self.labels.rate,
            prompt: self.prompt.as_ref().is_some_and(|p| !words_requests(p)),
            messages: self.prompt.as_ref().is_some_and(|p| p.messages),
        };
        match unplaced.options().as_str() {
            "" => Ok(()),
            options => Err(Error::usage(format_args!(
                "this format holds only the grids, and has no place for{options}"
            ))),
        }
    }

    /// The index of the output that the dungeon goes to.
    #[inline]
    fn split_of(&self, source: &dyn Source) -> Result<usize> {
        if self.split_bounds.is_empty() {
            return Ok(0);
        }
        let hash = match self.edition {
            Edition::One => fingerprint(source)? as u64,
            // A transpose in another split would be a leak. This hash is the lesser of two, so it
            // is mixed to make all values equally likely.
            Edition::Two => mix(hash_up_to_transposing(source)?),
        };
        Ok(self.split_bounds.partition_point(|&bound| bound <= hash))
    }

    fn write(&self, record: &RecordView<'_>, worker: &mut Worker<'_>) -> Result<()> {
        let Worker { solver, outputs } = worker;
        let dungeon = record.dungeon()?;
        let source = dungeon.source();
        let out = &mut outputs[self.split_of(source)?];
        if self.prompt.is_none() && out.format().holds_only_grids() {
            return out.dungeon(record, dungeon, || solver.min_health(source));
        }

        let needed = match &self.prompt {
            Some(prompt) => prompt.needs(self.labels, record, solver)?,
            None => self.labels,
        };
        let labelled = needed.work_out(&dungeon, solver)?;
        let mut prompted = None;
        if let Some(prompt) = &self.prompt {
            let generated = Generated {
                part: self.part.as_deref(),
                rating: labelled.rating.as_ref(),
            };
            let worded = prompt.word(record, generated, solver)?;
            if out.format().is_batch() {
                out.request(record, worded.question);
                return Ok(());
            }
            prompted = Some((prompt, worded));
        }

        out.begin(record);
        if let Some(column) = &self.origin_column {
            out.put(column, Item::text(&record.origin.name));
        }
        out.put(&GRID, Item::Grid(dungeon));
        self.labels.put(&dungeon, &labelled, solver, out);
        if let Some((prompt, worded)) = prompted {
            prompt.put(&worded, out);
        }
        if let Some(part) = &self.part {
            out.put(&PART, Item::text(part));
        }
        out.end();
        Ok(())
    }
}

impl Task for Generate {
    type Tally = ();

    fn schema(&self) -> Schema {
        let mut columns = Vec::from_iter(self.origin_column);
        columns.push(GRID);
        columns.extend(self.labels.columns());
        if let Some(prompt) = &self.prompt {
            columns.extend(prompt.columns());
        }
        if self.part.is_some() {
            columns.push(PART);
        }
        Schema {
            columns,
            never_fails: true,
            ..Schema::default()
        }
    }

    fn wants_answers(&self, outputs: &[Encoder]) -> bool {
        let is_labelled = outputs.iter().any(|out| !out.format().holds_only_grids());
        is_labelled && self.prompt.is_none() && !self.labels.needs_route()
    }

    /// A set with holes is no use, so a dungeon past a limit ends the run.
    fn run(&self, record: &RecordView<'_>, worker: &mut Worker<'_>, (): &mut ()) -> Result<()> {
        match self.write(record, worker) {
            Err(error) if error.costs_one_record() => Err(Error::usage(error)),
            result => result,
        }
    }
}
