//! The one place that joins reading, decoding, a task, encoding and writing.

pub(crate) mod convert;
pub(crate) mod gather;

use std::ops::{ControlFlow, Range};
use std::sync::{Arc, Mutex, OnceLock};

use crate::error::{At, Error, Printable, Result};
use crate::read::record::{Batch, Chunk, Feed, Origin, Raw, RecordView, Start};
use crate::read::{Input, ReadOptions, Reader};
use crate::runtime::engine::Engine;
use crate::runtime::large::Use;
use crate::runtime::pipeline::{self, Stages, Stop};
use crate::runtime::pool::BufferPool;
use crate::solve::Solver;
use crate::sys::disk;
use crate::sys::lock;
use crate::text::units::counted;
use crate::write::{self, Encoded, Encoder, Encoders, Layout, Schema, Target, Writer};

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

    /// Sees each batch in order, before any of its records is run. It must be brief.
    fn survey(&self, _batch: &Batch, _origin: &Origin) -> Result<()> {
        Ok(())
    }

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

pub(crate) enum Notice<'a> {
    Warning(&'a str),
    BadRecord(&'a str),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Summary {
    /// Always `done + rejected`.
    pub read: u64,
    pub done: u64,
    pub rejected: u64,
    /// Of those done, the dungeons with no rooms.
    pub empty: u64,
    pub cells: u64,
    /// Left out by `--where`.
    pub skipped: u64,
    /// Whether `fail_fast` ended the run, so that the writers are not ended.
    pub stopped: bool,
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

    /// Runs the task on every record of the inputs. See [`Self::run`].
    pub fn read<T: Task>(
        self,
        inputs: Vec<Input>,
        options: ReadOptions,
        task: &T,
        merge: impl FnMut(T::Tally) -> Result<()>,
    ) -> Result<Summary> {
        let mut reader = Reader::new(
            self.engine,
            inputs,
            ReadOptions {
                large_use: task.large_use(),
                ..options
            },
        );
        self.run(&mut reader, task, merge)
    }

    /// Runs the task on every record, hands its tallies to `merge` in order, and ends the writers.
    pub fn run<T: Task>(
        mut self,
        feed: &mut dyn Feed,
        task: &T,
        mut merge: impl FnMut(T::Tally) -> Result<()>,
    ) -> Result<Summary> {
        let steps = Steps {
            engine: self.engine,
            task,
            encoders: (self.writers.iter_mut())
                .map(|writer| writer.encoders(self.engine))
                .collect(),
            shows_file: self.shows_file,
            fail_fast: self.fail_fast,
            keeps_rejects: self.rejects.is_some(),
            layout: OnceLock::new(),
            next: Mutex::default(),
            batches: BufferPool::default(),
        };
        let (stop, mut ledger) = (Stop::default(), Ledger::default());
        let consume = |output: Result<Output<T::Tally>>| {
            let output = output?;
            self.tell(&output.report, &mut ledger)?;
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
        pipeline::run(steps.engine, &stop, || feed.next(&stop), &steps, consume)?;
        if !ledger.summary.stopped {
            self.close_input(&mut ledger);
            for (writer, encoders) in self.writers.iter_mut().zip(&steps.encoders) {
                writer.end(steps.layout(encoders, None))?;
            }
        }
        Ok(ledger.summary)
    }

    /// Passes on a chunk's warnings and bad records, and adds it to the ledger.
    fn tell(&mut self, report: &Report, ledger: &mut Ledger) -> Result<()> {
        if ledger
            .input
            .as_ref()
            .is_none_or(|input| !Arc::ptr_eq(&input.origin, &report.origin))
        {
            self.close_input(ledger);
        }
        let input = ledger.input.get_or_insert_with(|| Seen {
            origin: Arc::clone(&report.origin),
            records: 0,
            widths: Widths::None,
        });
        (input.records, input.widths) = (
            input.records + report.counts.read + report.counts.skipped,
            input.widths.and(report.widths),
        );
        report
            .warnings
            .iter()
            .for_each(|warning| self.warn(&report.origin, warning));
        let echoes = ECHOED.saturating_sub(ledger.summary.rejected as usize);
        report
            .messages
            .iter()
            .take(echoes)
            .for_each(|message| (self.notify)(Notice::BadRecord(message)));

        if let Some(rejects) = self.rejects.as_mut().filter(|_| !report.rejects.is_empty()) {
            if ledger.rejects_header != report.origin.header {
                report.origin.header.clone_into(&mut ledger.rejects_header);
                rejects.put(&ledger.rejects_header)?;
            }
            for raw in &report.rejects {
                match raw {
                    Raw::Bytes(bytes) => rejects.put(bytes)?,
                    Raw::File(file, range) => {
                        disk::copy_range(file, range.clone(), |bytes| rejects.put(bytes))?
                    }
                }
            }
        }
        let (sum, add) = (&mut ledger.summary, report.counts);
        (sum.read, sum.done, sum.rejected) = (
            sum.read + add.read,
            sum.done + add.done,
            sum.rejected + add.rejected,
        );
        (sum.empty, sum.cells, sum.skipped) = (
            sum.empty + add.empty,
            sum.cells.saturating_add(add.cells),
            sum.skipped + add.skipped,
        );
        sum.stopped = add.stopped;
        self.engine.monitor.dungeons.advance(add.read);
        Ok(())
    }

    /// Warns of what shows only in an input as a whole.
    fn close_input(&self, ledger: &mut Ledger) {
        match ledger.input.take() {
            Some(Seen {
                origin, records: 0, ..
            }) => self.warn(&origin, "no records were found"),
            Some(Seen {
                origin,
                records: records @ 2..,
                widths: Widths::All(_),
            }) if origin.may_be_one_grid => {
                let blocks = counted(records, "equally wide dungeon");
                self.warn(
                    &origin,
                    &format!("blank lines part the rows into {blocks}; if they are one grid, use --one-grid"),
                );
            }
            _ => {}
        }
    }

    fn warn(&self, origin: &Origin, warning: &str) {
        (self.notify)(Notice::Warning(&format!(
            "{}: {warning}",
            Printable(&origin.name)
        )));
    }
}

/// What the writing thread remembers.
#[derive(Default)]
struct Ledger {
    summary: Summary,
    input: Option<Seen>,
    rejects_header: Vec<u8>,
}

/// What has been seen of one input.
struct Seen {
    origin: Arc<Origin>,
    records: u64,
    widths: Widths,
}

#[derive(Clone, Copy, PartialEq)]
enum Widths {
    None,
    All(usize),
    Mixed,
}

impl Widths {
    fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::None, only) | (only, Self::None) => only,
            _ => {
                if self == other {
                    self
                } else {
                    Self::Mixed
                }
            }
        }
    }
}

/// What there is to say about one chunk.
struct Report {
    origin: Arc<Origin>,
    counts: Summary,
    widths: Widths,
    warnings: Vec<String>,
    messages: Vec<String>,
    rejects: Vec<Raw>,
    /// Where the last rejected record was written. Its other cases are not saved again.
    last_reject: Range<usize>,
}

struct Output<T> {
    report: Report,
    encoded: Vec<Encoded>,
    tally: T,
}

/// What the workers do.
struct Steps<'a, T> {
    engine: &'a Engine,
    task: &'a T,
    encoders: Vec<Encoders>,
    shows_file: bool,
    fail_fast: bool,
    keeps_rejects: bool,
    layout: OnceLock<Arc<Layout>>,
    /// The input of the last batch, and the start of the next.
    next: Mutex<(Option<Arc<Origin>>, Start)>,
    batches: BufferPool<Box<Batch>>,
}

impl<T: Task> Steps<'_, T> {
    /// The columns of every writer, which the first call settles.
    fn layout(&self, encoders: &Encoders, first: Option<RecordView<'_>>) -> &Arc<Layout> {
        self.layout.get_or_init(|| {
            Layout::new(encoders.format, self.task.schema(), self.shows_file, first)
        })
    }

    #[cold]
    fn reject(
        &self,
        record: &RecordView<'_>,
        message: String,
        outputs: &mut [Encoder],
        report: &mut Report,
    ) {
        if let Some(output) = outputs.first_mut() {
            output.failure(record, &message);
        }
        if report.messages.len() < ECHOED {
            report.messages.push(message);
        }
        let written = record.raw_range();
        if self.keeps_rejects
            && (written.is_empty()
                || std::mem::replace(&mut report.last_reject, written.clone()) != written)
        {
            let mut parts = if written.is_empty() {
                Self::as_json(record)
            } else {
                record.raw()
            };
            if let Some(Raw::Bytes(last)) = parts.last_mut() {
                last.truncate(
                    last.iter()
                        .rposition(|&byte| !crate::text::lines::is_end(byte))
                        .map_or(0, |end| end + 1),
                );
                last.extend(record.origin.record_end);
            }
            report.rejects.extend(parts);
        }
        report.counts.rejected += 1;
        report.counts.stopped = self.fail_fast;
    }

    /// A record of a binary format has no text to save, so its grid is spelled out if it has one.
    fn as_json(record: &RecordView<'_>) -> Vec<Raw> {
        match record.origin.skipped_lines {
            None => vec![Raw::Bytes(write::json_line(record))],
            Some(_) => Vec::new(),
        }
    }
}

impl<T: Task> Stages for Steps<'_, T> {
    type Item = Chunk;
    type Decoded = Result<(Arc<Origin>, Box<Batch>)>;
    type Output = Result<Output<T::Tally>>;

    fn weight(&self, chunk: &Chunk) -> usize {
        chunk.weight
    }

    fn decode(&self, chunk: Chunk) -> Self::Decoded {
        let mut batch = self.batches.take();
        (chunk.fill)(&mut batch).at(Printable(&chunk.origin.name))?;
        Ok((chunk.origin, batch))
    }

    fn number(&self, decoded: &mut Self::Decoded) {
        let Ok((origin, batch)) = decoded else { return };
        let (last, next) = &mut *lock(&self.next);
        if last
            .replace(Arc::clone(origin))
            .is_none_or(|last| !Arc::ptr_eq(&last, origin))
        {
            *next = Start {
                position: origin.skipped_records,
                line: 0,
                index: next.index,
            };
        }
        batch.start = *next;
        next.position += batch.entries.len() as u64;
        next.index += batch.entries.len() as u64 - batch.skipped;
        next.line += batch.lines;
        if let Some(encoders) = self.encoders.first()
            && let Some(first) = batch.records(origin).next()
        {
            self.layout(encoders, Some(first));
        }
        if let Err(error) = self.task.survey(batch, origin) {
            *decoded = Err(error);
        }
    }

    fn work(&self, decoded: Self::Decoded) -> Self::Output {
        let (origin, mut batch) = decoded?;
        let counts = Summary {
            skipped: batch.skipped,
            ..Summary::default()
        };
        let (warnings, messages, rejects) =
            (std::mem::take(&mut batch.warnings), Vec::new(), Vec::new());
        let mut report = Report {
            origin: Arc::clone(&origin),
            counts,
            widths: Widths::None,
            warnings,
            messages,
            rejects,
            last_reject: 0..0,
        };
        let has_records = batch.entries.len() as u64 > batch.skipped;
        // A batch with no record must not settle the layout.
        let mut outputs = Vec::new();
        if has_records {
            let encoder = |encoders: &Encoders| encoders.encoder(self.layout(encoders, None));
            outputs.extend(self.encoders.iter().map(encoder));
        }
        let (mut worker, mut tally) = (
            Worker {
                solver: Solver::new(self.engine),
                outputs,
            },
            T::Tally::default(),
        );

        for record in batch.records(&origin) {
            report.counts.read += 1;
            match record.failure().map_or_else(
                || self.task.run(&record, &mut worker, &mut tally),
                |failure| Err(failure.error.clone()),
            ) {
                Ok(()) => {
                    let shape = record.shape();
                    report.counts.done += 1;
                    report.counts.empty += u64::from(shape.is_some_and(|shape| shape.is_empty()));
                    report.counts.cells += shape.map_or(0, |shape| shape.cells());
                    if origin.may_be_one_grid {
                        report.widths = report
                            .widths
                            .and(shape.map_or(Widths::None, |shape| Widths::All(shape.cols)));
                    }
                }
                Err(error) if error.costs_one_record() => {
                    let error = error.at(record.place());
                    self.task.reject(&record, &error, &mut tally);
                    self.reject(&record, error.to_string(), &mut worker.outputs, &mut report);
                    if report.counts.stopped {
                        break;
                    }
                }
                Err(error) => return Err(error),
            }
        }

        let encoded = worker.outputs.iter_mut().map(Encoder::flush);
        let encoded = encoded.collect::<Result<_>>()?;
        // One long record must not leave its memory on the shelf.
        if batch.text.allocated() + batch.cells.allocated() <= 16 * self.engine.sizes.chunk {
            batch.clear();
            self.batches.put(batch);
        }
        Ok(Output {
            report,
            encoded,
            tally,
        })
    }
}
