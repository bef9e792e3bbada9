//! The public writer, which the command uses too.

use std::fmt;
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use super::formats::batch::Model;
use super::formats::{FormatWriter, Open, cases};
use super::output::Output;
use super::{Compression, Encoded, Encoder, Encoders, Format, Layout, Schema, Target};
use crate::error::{Error, Result, shown};
use crate::read::record::Record;
use crate::runtime::engine::Engine;
use crate::solve::Solver;

/// Writes records in any [`Format`], as `dungeondp convert` does: each with its id, its grid and
/// its other fields, as far as the format can hold them.
///
/// In a table the first record gives the columns, and fields that only later ones have go into a
/// JSON column `extra`.
///
/// Nothing is complete before [`finish`](Self::finish). A file is replaced whole or not at all: a
/// writer that is dropped leaves the old file, and no other.
///
/// ```
/// use dungeondp::{Record, Writer};
///
/// let folder = tempfile::tempdir()?;
/// let path = folder.path().join("set.jsonl");
///
/// let mut writer = Writer::create(&path)?;
/// writer.write(&Record::new("a", "[[-1,-2]]".parse()?).with_field("level", 3)?)?;
/// assert!(!path.exists());
/// writer.finish()?;
///
/// let text = std::fs::read_to_string(&path)?;
/// assert_eq!(text.trim_end(), r#"{"id":"a","grid":[[-1,-2]],"level":3}"#);
/// # Ok::<(), dungeondp::Error>(())
/// ```
pub struct Writer {
    format: Format,
    format_writer: Box<dyn FormatWriter>,
    out: Output,
    stage: Stage,
    rows: u64,
    pending: Option<Pending>,
}

enum Stage {
    New,
    Begun,
    Ended,
    /// Rows were lost, so the file must never take the old one's place.
    Failed(Error),
}

/// Records that were written one by one, and wait until they fill a chunk.
struct Pending {
    encoder: Encoder,
    /// The memory of their grids, for the formats that do not hold them as bytes.
    cell_bytes: u64,
}

impl Writer {
    /// Writes to a file, in the format of its extension. A further `.gz` or `.zst` compresses it.
    ///
    /// Fails if the extension names no format.
    pub fn create(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        match Format::of_path(path) {
            Some(format) => Self::create_as(path, format),
            None => Err(Error::usage(
                "the extension names no format; use .jsonl, .json, .csv, .tsv, .parquet or .npy",
            )
            .at(shown(path))),
        }
    }

    /// Writes to a file in this format, or to a folder for [`Format::Cases`] and
    /// [`Format::Kattis`]. The extension `.gz` or `.zst` compresses it.
    pub fn create_as(path: impl AsRef<Path>, format: Format) -> Result<Self> {
        let path = path.as_ref();
        let compression = Compression::of_path(path);
        if compression != Compression::None && !format.spec().may_be_compressed {
            return Err(Error::usage(
                "this format cannot be put in gzip or zstd; Parquet compresses itself",
            ));
        }
        match format.spec().open {
            Open::Folder(open) => Ok(Self::to_folder(path, format, open(path)?)),
            Open::File(_) => Self::to_target(Target::create(path)?, format, compression),
        }
    }

    /// Adds to a folder of cases, and numbers the new ones on from its last.
    pub(crate) fn append_cases(path: &Path) -> Result<Self> {
        Ok(Self::to_folder(
            path,
            Format::Cases,
            cases::appending(path)?,
        ))
    }

    fn to_folder(path: &Path, format: Format, format_writer: Box<dyn FormatWriter>) -> Self {
        let nowhere = Target::stream(&shown(path), io::sink());
        Self::assemble(format, format_writer, nowhere, Compression::None)
    }

    /// Writes to a stream, which needs no buffer of its own.
    ///
    /// Fails for [`Format::Cases`] and [`Format::Kattis`], which are folders.
    pub fn new(stream: impl Write + Send + 'static, format: Format) -> Result<Self> {
        let target = Target::stream("the output", stream);
        Self::to_target(target, format, Compression::None)
    }

    pub(crate) fn to_target(
        target: Target,
        format: Format,
        compression: Compression,
    ) -> Result<Self> {
        match format.spec().open {
            Open::File(open) => Ok(Self::assemble(format, open()?, target, compression)),
            Open::Folder(_) => Err(Error::usage(format_args!(
                "`--to {format}` needs a folder: -o FOLDER/"
            ))),
        }
    }

    fn assemble(
        format: Format,
        format_writer: Box<dyn FormatWriter>,
        target: Target,
        compression: Compression,
    ) -> Self {
        Self {
            format,
            format_writer,
            out: Output::new(target, compression),
            stage: Stage::New,
            rows: 0,
            pending: None,
        }
    }

    /// Sets the threads and the memory budget for large grids and for Parquet.
    ///
    /// The writer waits for these threads, so it must not be used on one of them.
    #[must_use]
    pub fn with_engine(mut self, engine: &Engine) -> Self {
        self.out.engine = engine.clone();
        self
    }

    /// Names the model that a batch of requests asks, and the most tokens that it may reply with.
    /// Without a limit, Anthropic's requests get 8,192 and OpenAI's none. Other formats ignore both.
    #[must_use]
    pub fn with_model(mut self, name: &str, max_tokens: Option<u64>) -> Self {
        let name = name.to_owned();
        self.format_writer.set_model(Model { name, max_tokens });
        self
    }

    /// The format that is written.
    pub fn format(&self) -> Format {
        self.format
    }

    /// Writes one record. Records are passed on a megabyte at a time, so an error may be about an
    /// earlier one. Once output has been lost, [`finish`](Self::finish) fails too.
    pub fn write(&mut self, record: &Record) -> Result<()> {
        let record = &record.view();
        let mut pending = self.pending.take().unwrap_or_else(|| {
            let layout = Layout::new(self.format, Schema::of_records(), false, Some(*record));
            Pending {
                encoder: self.current_encoders().encoder(&layout),
                cell_bytes: 0,
            }
        });
        let engine = &self.out.engine;
        let written = pending.encoder.record(record, |dungeon| {
            Solver::new(engine).min_health(dungeon.source())
        });
        let cells = record.shape().map_or(0, |shape| shape.cells());
        pending.cell_bytes += cells.saturating_add(1).saturating_mul(2);
        let held = pending
            .cell_bytes
            .max(pending.encoder.pending_bytes() as u64);
        let is_full = held >= engine.sizes.chunk as u64;
        self.pending = Some(pending);
        if is_full {
            self.flush()?;
        }
        written
    }

    /// Passes on the records that wait in the writer. Parquet and `.npy` still hold theirs back.
    pub fn flush(&mut self) -> Result<()> {
        let Some(pending) = &mut self.pending else {
            return Ok(());
        };
        pending.cell_bytes = 0;
        let encoded = pending.encoder.flush();
        pending.encoder.take_buffer(&self.out.buffers);
        self.attempt(|writer| writer.append(encoded?))
    }

    /// Writes what ends the format, and puts a new file in the old one's place.
    pub fn finish(mut self) -> Result<()> {
        self.flush()?;
        self.end(&Layout::new(self.format, Schema::of_records(), false, None))?;
        self.format_writer.commit()?;
        self.out.target.commit()
    }

    /// Gives the writer the engine of a run, and returns what its workers encode rows with.
    pub(crate) fn encoders(&mut self, engine: &Engine) -> Encoders {
        self.out.engine = engine.clone();
        self.current_encoders()
    }

    fn current_encoders(&self) -> Encoders {
        Encoders {
            format: self.format,
            compression: self.out.compression,
            engine: self.out.engine.clone(),
            buffers: Arc::clone(&self.out.buffers),
        }
    }

    /// Writes the rows of the next chunk.
    pub(crate) fn append(&mut self, encoded: Encoded) -> Result<()> {
        self.attempt(|writer| {
            writer.begin(&encoded.layout)?;
            if encoded.rows == 0 {
                return Ok(());
            }
            writer.rows += encoded.rows;
            writer.format_writer.write(encoded.parts, &mut writer.out)
        })
    }

    /// Writes what ends the format, but leaves the old file. `layout` serves if no row came.
    pub(crate) fn end(&mut self, layout: &Arc<Layout>) -> Result<()> {
        if matches!(self.stage, Stage::Ended) {
            return Ok(());
        }
        self.attempt(|writer| {
            writer.begin(layout)?;
            writer.format_writer.end(&mut writer.out)?;
            writer.stage = Stage::Ended;
            writer.out.end()
        })
    }

    pub(crate) fn warnings(&self) -> Vec<String> {
        self.format_writer.warnings()
    }

    /// Whether no record was given to it yet.
    pub(crate) fn is_unused(&self) -> bool {
        matches!(self.stage, Stage::New) && self.pending.is_none()
    }

    /// The rows that have been appended.
    pub(crate) fn rows(&self) -> u64 {
        self.rows
    }

    /// Where an ended file lies until [`Self::finish`].
    pub(crate) fn staged_path(&self) -> Option<&Path> {
        self.out.target.staged_path()
    }

    fn begin(&mut self, layout: &Arc<Layout>) -> Result<()> {
        if !matches!(self.stage, Stage::New) {
            return Ok(());
        }
        self.stage = Stage::Begun;
        self.format_writer.begin(layout, &mut self.out)
    }

    /// Runs a step unless an earlier one failed, and remembers if this one does.
    fn attempt(&mut self, step: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        if let Stage::Failed(error) = &self.stage {
            return Err(error.clone());
        }
        step(self).inspect_err(|error| self.stage = Stage::Failed(error.clone()))
    }
}

impl fmt::Debug for Writer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Writer")
            .field("format", &self.format)
            .finish_non_exhaustive()
    }
}
