//! The public reader.

use std::collections::VecDeque;
use std::fmt;
use std::io::Read;
use std::path::Path;

use super::feed::ChunkFeed;
use super::input::{ByteReader, Input, Listing};
use super::observer::{Notes, Observer};
use super::options::ReadOptions;
use super::record::{Batch, Feed, Numbering, Record};
use super::vocabulary::DUNGEONS;
use crate::error::{At, Error, Result};
use crate::runtime::engine::Engine;
use crate::runtime::pipeline::Stop;

/// Reads records in any format that the command reads, which it tells from the content.
///
/// As an iterator it decodes on the calling thread. A bad record is an error in its place, and the
/// iterator goes on; after an error that is not [`Invalid`](crate::ErrorKind::Invalid) or
/// [`Limit`](crate::ErrorKind::Limit) it ends. To use all cores, or for grids that do not fit in
/// memory, hand the reader to [`Engine::map`].
///
/// ```
/// use dungeondp::Reader;
///
/// let table = "id,level,grid\na,3,\"[[-1,-2]]\"\nb,4,\"[[1,2.5]]\"\n";
/// let mut reader = Reader::new(table.as_bytes())?;
///
/// let first = reader.next().unwrap()?;
/// assert_eq!(first.field::<u8>("level")?, Some(3));
///
/// let error = reader.next().unwrap().unwrap_err();
/// assert_eq!(error.line(), Some(3));
/// assert_eq!(error.cell(), Some((1, 2)));
/// # Ok::<(), dungeondp::Error>(())
/// ```
pub struct Reader<'r> {
    pub(crate) listing: Listing,
    borrowed: Option<ByteReader<'r>>,
    pub(crate) options: ReadOptions,
    engine: Engine,
    /// `None` until the first record is asked for.
    iteration: Option<Box<Iteration<'r>>>,
}

struct Iteration<'r> {
    /// `None` once it has ended.
    feed: Option<ChunkFeed<'r>>,
    batch: Batch,
    numbering: Numbering,
    observer: Observer,
    ready: VecDeque<Result<Record>>,
    warnings: Vec<String>,
}

impl Reader<'static> {
    /// Reads a file, or the data files of a folder or a zip archive in name order. `-` is standard
    /// input.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_all([path])
    }

    /// Reads several of those, one after another.
    pub fn open_all(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Self> {
        let paths: Vec<_> = paths
            .into_iter()
            .map(|path| path.as_ref().to_owned())
            .collect();
        if paths.is_empty() {
            return Ok(Self::of(Listing::default()));
        }
        Ok(Self::of(Listing::new(&paths, &DUNGEONS)?))
    }
}

impl<'r> Reader<'r> {
    /// Reads from anything, as far as records are asked for. It need not be buffered.
    pub fn new(input: impl Read + Send + 'r) -> Result<Self> {
        Ok(Self::named("<input>", input))
    }

    /// Sets the options. They count from the first record on, and cannot change after it.
    #[must_use]
    pub fn with_options(mut self, options: ReadOptions) -> Self {
        self.options = options;
        self
    }

    /// Sets the engine whose memory budget, threads and [`Progress`](crate::Progress) the iterator
    /// uses. [`Engine::map`] uses its own.
    #[must_use]
    pub fn with_engine(mut self, engine: &Engine) -> Self {
        self.engine = engine.clone();
        self
    }

    /// What was ambiguous in the records so far, and how it was read. Some of it shows only at the
    /// end, so ask after the last record.
    pub fn warnings(&self) -> &[String] {
        self.iteration
            .as_ref()
            .map_or(&[], |iteration| &iteration.warnings)
    }

    /// How the inputs so far were read, such as `a table with semicolons`; each way once.
    pub fn formats(&self) -> &[String] {
        self.iteration
            .as_ref()
            .map_or(&[], |iteration| &iteration.observer.formats)
    }

    pub(crate) fn of(listing: Listing) -> Self {
        Self {
            listing,
            borrowed: None,
            options: ReadOptions::default(),
            engine: Engine::new(),
            iteration: None,
        }
    }

    pub(crate) fn named(name: &str, input: impl Read + Send + 'r) -> Self {
        Self {
            borrowed: Some(Box::new(input)),
            ..Self::of(Listing::of(Input::text(name, [])))
        }
    }

    /// The chunks of the records, for the workers of `engine`.
    pub(crate) fn into_feed(self, engine: &Engine) -> Result<ChunkFeed<'r>> {
        if self.iteration.is_some() {
            return Err(Error::usage(
                "this reader has been used as an iterator already",
            ));
        }
        Ok(ChunkFeed::new(
            engine,
            self.listing,
            self.borrowed,
            self.options,
        ))
    }

    fn start(&mut self) -> Box<Iteration<'r>> {
        let listing = std::mem::take(&mut self.listing);
        let feed = ChunkFeed::new(
            &self.engine,
            listing,
            self.borrowed.take(),
            self.options.clone(),
        );
        Box::new(Iteration {
            feed: Some(feed),
            batch: Batch::default(),
            numbering: Numbering::default(),
            observer: Observer::new(&self.options),
            ready: VecDeque::new(),
            warnings: Vec::new(),
        })
    }
}

impl Iterator for Reader<'_> {
    type Item = Result<Record>;

    fn next(&mut self) -> Option<Result<Record>> {
        let iteration = match self.iteration.take() {
            Some(iteration) => iteration,
            None => self.start(),
        };
        let iteration = self.iteration.insert(iteration);
        while iteration.ready.is_empty() && iteration.feed.is_some() {
            if let Err(error) = iteration.read_chunk(&self.engine) {
                iteration.feed = None;
                iteration.ready.push_back(Err(error));
            }
        }
        iteration.ready.pop_front()
    }
}

impl Iteration<'_> {
    fn read_chunk(&mut self, engine: &Engine) -> Result<()> {
        engine.monitor.check()?;
        let next = self.feed.as_mut().map(|feed| feed.next(&Stop::default()));
        let Some(chunk) = next.transpose()?.flatten() else {
            self.feed = None;
            self.warnings.extend(self.observer.finish());
            return Ok(());
        };
        let origin = &chunk.origin;
        self.batch.clear();
        (chunk.fill)(&mut self.batch).in_file(&origin.name)?;
        self.numbering.number(origin, &mut self.batch);
        self.warnings
            .extend(self.observer.see(Notes::of(origin, &self.batch)));

        for view in self.batch.records(origin) {
            let record = match view
                .dungeon()
                .and_then(|dungeon| dungeon.source().to_grid(engine))
            {
                Ok(grid) => Ok(Record::copy(&view, origin, grid)),
                Err(error) if error.costs_one_record() => Err(view.locate(error)),
                Err(error) => return Err(error),
            };
            self.ready.push_back(record);
        }
        let count = self.batch.len() as u64;
        engine.monitor.dungeons.advance(count);
        Ok(())
    }
}

impl fmt::Debug for Reader<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reader")
            .field("options", &self.options)
            .finish_non_exhaustive()
    }
}
