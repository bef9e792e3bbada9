//! What the workers do with a chunk: decode it, run the task on each record, and encode the rows.

use std::sync::{Arc, Mutex, OnceLock};

use super::answers::Answers;
use super::rejects::Rejects;
use super::{ECHOED, Job, Summary, Task, Worker};
use crate::error::{At, Error, Result};
use crate::read::observer::Notes;
use crate::read::record::{Batch, Chunk, Numbering, Origin, RecordView};
use crate::runtime::engine::Engine;
use crate::runtime::pipeline::Stages;
use crate::runtime::pool::BufferPool;
use crate::solve::Solver;
use crate::sys::lock;
use crate::write::{Encoded, Encoder, Encoders, Layout, Writer};

pub(super) struct Steps<'a, T> {
    engine: &'a Engine,
    task: &'a T,
    encoders: Vec<Encoders>,
    shows_file: bool,
    fail_fast: bool,
    keeps_rejects: bool,
    layout: OnceLock<Arc<Layout>>,
    numbering: Mutex<Numbering>,
    batches: BufferPool<Box<Batch>>,
}

pub(super) struct Decoded {
    origin: Arc<Origin>,
    batch: Box<Batch>,
}

pub(super) struct Output<T> {
    pub report: Report,
    /// One for each writer.
    pub encoded: Vec<Encoded>,
    pub tally: T,
}

/// What there is to say about one chunk.
pub(super) struct Report {
    pub counts: Summary,
    pub notes: Notes,
    /// Those of the first bad records.
    pub errors: Vec<Error>,
    pub rejects: Rejects,
}

impl<'a, T: Task> Steps<'a, T> {
    pub fn new<'j: 'a>(job: &mut Job<'j>, task: &'a T) -> Self {
        let engine = job.engine;
        Self {
            engine,
            task,
            encoders: job
                .writers
                .iter_mut()
                .map(|writer| writer.encoders(engine))
                .collect(),
            shows_file: job.shows_file,
            fail_fast: job.fail_fast,
            keeps_rejects: job.rejects.is_some(),
            layout: OnceLock::new(),
            numbering: Mutex::default(),
            batches: BufferPool::default(),
        }
    }

    /// Writes what ends each writer's format.
    pub fn end(&self, writers: &mut [Writer]) -> Result<()> {
        for (writer, encoders) in writers.iter_mut().zip(&self.encoders) {
            writer.end(self.layout(encoders, None))?;
        }
        Ok(())
    }

    /// The columns of every writer, which the first call settles.
    fn layout(&self, encoders: &Encoders, first: Option<RecordView<'_>>) -> &Arc<Layout> {
        self.layout.get_or_init(|| {
            Layout::new(encoders.format, self.task.schema(), self.shows_file, first)
        })
    }

    fn worker_for(&self, batch: &Batch) -> Worker<'a> {
        let mut outputs = Vec::new();
        // A batch with no record must not settle the layout.
        if batch.len() > 0 {
            let encoder = |encoders: &Encoders| encoders.encoder(self.layout(encoders, None));
            outputs.extend(self.encoders.iter().map(encoder));
        }
        Worker {
            solver: Solver::new(self.engine),
            outputs,
        }
    }

    #[cold]
    fn reject(
        &self,
        record: &RecordView<'_>,
        error: Error,
        worker: &mut Worker<'_>,
        report: &mut Report,
    ) {
        if let Some(output) = worker.outputs.first_mut() {
            output.failure(record, &error.to_string());
        }
        if report.errors.len() < ECHOED {
            report.errors.push(error);
        }
        if self.keeps_rejects {
            report.rejects.add(record);
        }
        report.counts.rejected += 1;
        report.counts.stopped = self.fail_fast;
    }

    /// One long record must not leave its memory in the pool.
    fn recycle(&self, mut batch: Box<Batch>) {
        if batch.text.allocated() + batch.cells.allocated() <= 16 * self.engine.sizes.chunk {
            batch.clear();
            self.batches.put(batch);
        }
    }
}

impl<T: Task> Stages for Steps<'_, T> {
    type Item = Chunk;
    type Decoded = Result<Decoded>;
    type Output = Result<Output<T::Tally>>;

    fn weight(&self, chunk: &Chunk) -> usize {
        chunk.weight
    }

    fn decode(&self, chunk: Chunk) -> Result<Decoded> {
        let Chunk { origin, fill, .. } = chunk;
        let mut batch = self.batches.take();
        fill(&mut batch).in_file(&origin.name)?;
        Ok(Decoded { origin, batch })
    }

    fn number(&self, decoded: &mut Result<Decoded>) {
        let Ok(Decoded { origin, batch }) = decoded else {
            return;
        };
        lock(&self.numbering).number(origin, batch);
        // The schema may depend on what the task sees in the first batch.
        let surveyed = self.task.survey(batch, origin);
        if let Some(encoders) = self.encoders.first()
            && let Some(first) = batch.records(origin).next()
        {
            self.layout(encoders, Some(first));
        }
        if let Err(error) = surveyed {
            *decoded = Err(error);
        }
    }

    fn work(&self, decoded: Result<Decoded>) -> Result<Output<T::Tally>> {
        let Decoded { origin, batch } = decoded?;
        let mut worker = self.worker_for(&batch);
        let mut tally = T::Tally::default();
        let mut report = Report {
            counts: Summary::default(),
            notes: Notes::of(&origin, &batch),
            errors: Vec::new(),
            rejects: Rejects::new(&origin),
        };
        report.counts.skipped = batch.skipped;

        let mut answers = Answers::default();
        if self.task.wants_answers(&worker.outputs) {
            answers = Answers::of(self.engine, &batch, &origin)?;
        }

        self.task.prefetch(&batch, &origin);

        for (index, record) in batch.records(&origin).enumerate() {
            report.counts.read += 1;
            answers.tell(index, &record, &mut worker.solver);
            let outcome = match record.failure() {
                None => self.task.run(&record, &mut worker, &mut tally),
                Some(failure) => Err(failure.error.clone()),
            };
            match outcome {
                Ok(()) => count_done(&record, &mut report.counts),
                Err(error) if error.costs_one_record() => {
                    let error = record.locate(error);
                    self.task.reject(&record, &error, &mut tally);
                    self.reject(&record, error, &mut worker, &mut report);
                    if report.counts.stopped {
                        break;
                    }
                }
                Err(error) => return Err(error),
            }
        }

        let encoded = worker
            .outputs
            .iter_mut()
            .map(Encoder::flush)
            .collect::<Result<_>>()?;
        drop(worker);
        self.recycle(batch);
        Ok(Output {
            report,
            encoded,
            tally,
        })
    }
}

#[inline(always)]
fn count_done(record: &RecordView<'_>, counts: &mut Summary) {
    counts.done += 1;
    if let Some(shape) = record.shape() {
        counts.cells += shape.cells();
        if shape.is_empty() {
            counts.empty += 1;
        }
    }
}
