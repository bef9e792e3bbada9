//! A parallel run over the records of a reader. Every command that reads is one of these.

use std::fmt;
use std::path::{Path, PathBuf};

use super::solver::Solver;
use crate::analysis::labels::{Solve, SolveLabels};
use crate::checkpoint::Checkpoint;
use crate::error::{Error, Result};
use crate::job::convert::Convert;
use crate::job::{Job, Notice, Summary, Task, Worker};
use crate::read::Reader;
use crate::read::record::RecordView;
use crate::runtime::engine::Engine;
use crate::runtime::large::Use;
use crate::solve;
use crate::write::{Target, Writer};

/// A run over the records of a [`Reader`]: on all the engine's threads, in order, and in bounded
/// memory. It comes from [`Engine::run`].
///
/// The engine's [`Progress`](crate::Progress) shows how far it is, and can cancel it. The calling
/// thread waits for the engine's, so it must not be one of them.
///
/// ```
/// use dungeondp::{Engine, Reader, SolveOptions, Writer};
///
/// let folder = tempfile::tempdir()?;
/// let writer = Writer::create(folder.path().join("results.csv"))?;
/// let mut options = SolveOptions::default();
/// options.route = true;
///
/// let engine = Engine::new();
/// let summary = engine
///     .run(Reader::open("data/puzzles.jsonl")?)
///     .on_notice(|notice| eprintln!("{notice:?}"))
///     .solve(options, writer)?;
/// assert_eq!((summary.done, summary.rejected), (6, 0));
/// # Ok::<(), dungeondp::Error>(())
/// ```
#[must_use = "nothing is read before `map`, `solve`, `convert` or `audit`"]
pub struct Run<'a> {
    pub(super) engine: &'a Engine,
    pub(crate) reader: Reader<'a>,
    fail_fast: bool,
    rejects: Option<PathBuf>,
    pub(super) notify: Box<dyn Fn(Notice<'_>) + 'a>,
    /// What the closure of `map` will do with a large grid.
    pub(crate) large_use: Use,
}

/// What [`Run::solve`] writes beside each dungeon's id, size and least health.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct SolveOptions {
    /// The route.
    pub route: bool,
    /// The need of every room.
    pub table: bool,
    /// `verified`, after a forward pass has confirmed the answer.
    pub verify: bool,
    /// The fields of a [`Rating`](crate::Rating).
    pub rate: bool,
    /// The record's other fields, and its grid.
    pub keep: bool,
}

impl Engine {
    /// Prepares a run over the records of a reader.
    pub fn run<'a>(&'a self, reader: Reader<'a>) -> Run<'a> {
        Run {
            engine: self,
            reader,
            fail_fast: false,
            rejects: None,
            notify: Box::new(|_| {}),
            large_use: Use::Answer(solve::climb),
        }
    }

    /// Runs `work` on each record in parallel, and hands the results to `each` in order.
    ///
    /// It is short for `self.run(reader).map(work, each)`: see [`Run::map`].
    ///
    /// ```
    /// use dungeondp::{Engine, Reader};
    ///
    /// let mut answers = Vec::new();
    /// Engine::new().map(
    ///     Reader::open("data/puzzles.csv")?,
    ///     |record, solver| solver.min_health(record.grid()?),
    ///     |answer| {
    ///         answers.push(answer?);
    ///         Ok(())
    ///     },
    /// )?;
    /// assert_eq!(answers, [7, 7, 6, 2, 6, 2241]);
    /// # Ok::<(), dungeondp::Error>(())
    /// ```
    pub fn map<T: Send>(
        &self,
        reader: Reader<'_>,
        work: impl Fn(&RecordView<'_>, &mut Solver<'_>) -> Result<T> + Sync,
        each: impl FnMut(Result<T>) -> Result<()>,
    ) -> Result<Summary> {
        self.run(reader).map(work, each)
    }
}

impl<'a> Run<'a> {
    /// Stops at the first bad record. A writer's old file then stays, and the summary is `stopped`.
    pub fn fail_fast(mut self, fail_fast: bool) -> Self {
        self.fail_fast = fail_fast;
        self
    }

    /// Saves the bad records to this file as they were written.
    pub fn save_rejects(mut self, path: impl AsRef<Path>) -> Self {
        self.rejects = Some(path.as_ref().to_owned());
        self
    }

    /// Tells of warnings and bad records as they come, on the calling thread.
    pub fn on_notice(mut self, notify: impl Fn(Notice<'_>) + 'a) -> Self {
        self.notify = Box::new(notify);
        self
    }

    /// Runs `work` on each record in parallel, and hands the results to `each` in order, on the
    /// calling thread.
    ///
    /// A bad record reaches `each` as an error with its place. So does an error of `work` that is
    /// [`Invalid`](crate::ErrorKind::Invalid) or [`Limit`](crate::ErrorKind::Limit). Any other error
    /// of `work`, and any of `each`, ends the run.
    pub fn map<T: Send>(
        self,
        work: impl Fn(&RecordView<'_>, &mut Solver<'_>) -> Result<T> + Sync,
        each: impl FnMut(Result<T>) -> Result<()>,
    ) -> Result<Summary> {
        self.map_all(
            |record, solver| work(record, solver).map(Ok),
            |_, error| Err(error.clone()),
            each,
        )
    }

    /// Writes the least health of each dungeon, as `dungeondp solve` does, and finishes the writer.
    /// A bad record keeps its place, with its error.
    pub fn solve(self, options: SolveOptions, writer: Writer) -> Result<Summary> {
        self.solve_from(None, options, writer)
    }

    pub(crate) fn solve_from(
        mut self,
        checkpoint: Option<Checkpoint>,
        options: SolveOptions,
        writer: Writer,
    ) -> Result<Summary> {
        writer.format().check_holds_results()?;
        self.reader.options.keep_fields = options.keep;
        let labels = SolveLabels {
            route: options.route,
            table: options.table,
            verify: options.verify,
            rate: options.rate,
        };
        let task = Solve {
            labels,
            keep: options.keep,
            checkpoint,
        };
        self.task(&task, Some(writer), Ok)
    }

    /// Writes the records themselves, as `dungeondp convert` does, and finishes the writer.
    pub fn convert(mut self, writer: Writer) -> Result<Summary> {
        // A request asks the record's own `question`.
        let format = writer.format();
        self.reader.options.keep_fields &= !format.holds_only_grids() || format.is_batch();
        self.task(&Convert, Some(writer), Ok)
    }

    /// [`Self::map`], with `of_bad` to say what becomes of a bad record.
    pub(crate) fn map_all<T: Send>(
        self,
        work: impl Fn(&RecordView<'_>, &mut Solver<'_>) -> Result<T> + Sync,
        of_bad: impl Fn(&RecordView<'_>, &Error) -> T + Sync,
        mut each: impl FnMut(T) -> Result<()>,
    ) -> Result<Summary> {
        let large_use = self.large_use;
        self.task(
            &Map {
                work,
                of_bad,
                large_use,
            },
            None,
            |results| results.into_iter().try_for_each(&mut each),
        )
    }

    pub(crate) fn task<T: Task>(
        self,
        task: &T,
        mut writer: Option<Writer>,
        merge: impl FnMut(T::Tally) -> Result<()>,
    ) -> Result<Summary> {
        let mut rejects = self.rejects.as_deref().map(Target::create).transpose()?;
        let job = Job {
            shows_file: self.reader.listing.has_several_files(),
            fail_fast: self.fail_fast,
            rejects: rejects.as_mut(),
            notify: &self.notify,
            ..Job::new(self.engine, writer.as_mut_slice())
        };
        let summary = job.read(self.reader, task, merge)?;
        if let Some(rejects) = rejects {
            rejects.commit()?;
        }
        if let Some(writer) = writer
            && !summary.stopped
        {
            writer.finish()?;
        }
        Ok(summary)
    }
}

impl fmt::Debug for Run<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Run")
            .field("reader", &self.reader)
            .finish_non_exhaustive()
    }
}

struct Map<W, B> {
    work: W,
    of_bad: B,
    large_use: Use,
}

impl<T, W, B> Task for Map<W, B>
where
    T: Send,
    W: Fn(&RecordView<'_>, &mut Solver<'_>) -> Result<T> + Sync,
    B: Fn(&RecordView<'_>, &Error) -> T + Sync,
{
    type Tally = Vec<T>;

    fn large_use(&self) -> Use {
        self.large_use
    }

    fn run(
        &self,
        record: &RecordView<'_>,
        worker: &mut Worker<'_>,
        results: &mut Vec<T>,
    ) -> Result<()> {
        results.push(Solver::lend(&mut worker.solver, |solver| {
            (self.work)(record, solver)
        })?);
        Ok(())
    }

    fn reject(&self, record: &RecordView<'_>, error: &Error, results: &mut Vec<T>) {
        results.push((self.of_bad)(record, error));
    }
}
