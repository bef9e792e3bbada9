//! The one place that joins reading, a task and writing.

mod answers;
pub(crate) mod convert;
mod rejects;
mod steps;
mod summary;

use std::ops::ControlFlow;

pub use summary::{Notice, Summary};

use self::rejects::RejectsFile;
use self::steps::{Output, Report, Steps};
use crate::error::{Error, Result};
use crate::read::Reader;
use crate::read::observer::Observer;
use crate::read::record::{Batch, Feed, Origin, RecordView};
use crate::runtime::engine::Engine;
use crate::runtime::large::Use;
use crate::runtime::pipeline::{self, Stop};
use crate::solve::Solver;
use crate::write::{Encoder, Schema, Target, Writer};

/// How many bad records are told of one by one.
pub(crate) const ECHOED: usize = 100;

/// What is done with each record.
pub(crate) trait Task: Sync {
    /// What the task gathers from one chunk, besides its rows.
    type Tally: Default + Send;

    fn schema(&self) -> Schema {
        Schema::default()
    }

    fn large_use(&self) -> Use {
        Use::Often
    }

    /// Whether it asks the solver for the least health of nearly every record. A batch's small
    /// dungeons are then solved together beforehand, which is faster.
    fn wants_answers(&self, _outputs: &[Encoder]) -> bool {
        matches!(self.large_use(), Use::Answer(_))
    }

    /// Sees each batch in order, before any of its records is run. It must be brief.
    fn survey(&self, _batch: &Batch, _origin: &Origin) -> Result<()> {
        Ok(())
    }

    /// Sees each batch on its worker, just before its records are run.
    fn prefetch(&self, _batch: &Batch, _origin: &Origin) {}

    /// An error that costs one record must come before anything is written for it.
    fn run(
        &self,
        record: &RecordView<'_>,
        worker: &mut Worker<'_>,
        tally: &mut Self::Tally,
    ) -> Result<()>;

    /// Hears of each bad record.
    fn reject(&self, _record: &RecordView<'_>, _error: &Error, _tally: &mut Self::Tally) {}
}

/// What a task works with.
pub(crate) struct Worker<'a> {
    pub solver: Solver<'a>,
    /// One for each writer.
    pub outputs: Vec<Encoder>,
}

pub(crate) struct Job<'a> {
    pub engine: &'a Engine,
    /// They all have one format.
    pub writers: &'a mut [Writer],
    pub shows_file: bool,
    pub fail_fast: bool,
    pub rejects: Option<&'a mut Target>,
    pub notify: &'a dyn Fn(Notice<'_>),
}

impl<'a> Job<'a> {
    pub fn new(engine: &'a Engine, writers: &'a mut [Writer]) -> Self {
        Self {
            engine,
            writers,
            shows_file: false,
            fail_fast: false,
            rejects: None,
            notify: &|_| {},
        }
    }

    /// Runs the task on every record of the reader. See [`Self::run`].
    pub fn read<T: Task>(
        self,
        mut reader: Reader<'_>,
        task: &T,
        merge: impl FnMut(T::Tally) -> Result<()>,
    ) -> Result<Summary> {
        reader.options.large_use = task.large_use();
        reader.options.keep_rejects = self.rejects.is_some();
        let observer = Observer::new(&reader.options);
        let mut feed = reader.into_feed(self.engine)?;
        self.run_observed(&mut feed, observer, task, merge)
    }

    /// Runs the task on every record, hands its tallies to `merge` in order, and ends the writers.
    pub fn run<T: Task>(
        self,
        feed: &mut dyn Feed,
        task: &T,
        merge: impl FnMut(T::Tally) -> Result<()>,
    ) -> Result<Summary> {
        self.run_observed(feed, Observer::default(), task, merge)
    }

    fn run_observed<T: Task>(
        mut self,
        feed: &mut dyn Feed,
        observer: Observer,
        task: &T,
        mut merge: impl FnMut(T::Tally) -> Result<()>,
    ) -> Result<Summary> {
        let steps = Steps::new(&mut self, task);
        let mut ledger = Ledger {
            engine: self.engine,
            summary: Summary::default(),
            observer,
            rejects: self.rejects.map(RejectsFile::new),
            notify: self.notify,
        };
        let consume = |output: Result<Output<T::Tally>>| {
            let output = output?;
            ledger.enter(output.report)?;
            for (writer, encoded) in self.writers.iter_mut().zip(output.encoded) {
                writer.append(encoded)?;
            }
            merge(output.tally)?;
            Ok(if ledger.summary.stopped {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            })
        };
        let stop = Stop::default();
        pipeline::run(self.engine, &stop, || feed.next(&stop), &steps, consume)?;

        let summary = ledger.close();
        if !summary.stopped {
            steps.end(self.writers)?;
        }
        Ok(summary)
    }
}

/// What the calling thread keeps track of.
struct Ledger<'a> {
    engine: &'a Engine,
    summary: Summary,
    observer: Observer,
    rejects: Option<RejectsFile<'a>>,
    notify: &'a dyn Fn(Notice<'_>),
}

impl Ledger<'_> {
    /// Passes on a chunk's warnings and bad records, and counts it.
    fn enter(&mut self, report: Report) -> Result<()> {
        let warnings = self.observer.see(report.notes);
        self.warn(warnings);
        let room = ECHOED.saturating_sub(self.summary.rejected as usize);
        for error in report.errors.iter().take(room) {
            (self.notify)(Notice::BadRecord(error));
        }
        if let Some(file) = &mut self.rejects {
            file.save(&report.rejects)?;
        }
        self.summary.add(&report.counts);
        self.engine.monitor.dungeons.advance(report.counts.read);
        Ok(())
    }

    fn close(mut self) -> Summary {
        if !self.summary.stopped {
            let warnings = self.observer.finish();
            self.warn(warnings);
        }
        self.summary.formats = self.observer.formats;
        self.summary
    }

    fn warn(&mut self, warnings: Vec<String>) {
        for warning in warnings {
            (self.notify)(Notice::Warning(&warning));
            self.summary.warnings.push(warning);
        }
    }
}
