//! Opens one input after another, and yields their chunks.

use std::collections::VecDeque;
use std::sync::Arc;

use super::chunks::TextReader;
use super::input::stream::{Buffers, Stream};
use super::input::{ByteReader, Input, Listing, ZIP_MAGIC, Zipped};
use super::mapper::Context;
use super::npy::{self, NpyReader};
use super::options::{InputFormat, ReadOptions};
#[cfg(feature = "parquet")]
use super::parquet::ParquetReader;
use super::record::{Batch, Chunk, Feed, Origin, Warning};
use crate::error::{At, Result};
use crate::runtime::engine::Engine;
use crate::runtime::pipeline::Stop;

const PARQUET_MAGIC: &[u8] = b"PAR1";

pub(crate) struct ChunkFeed<'r> {
    engine: Engine,
    options: Arc<ReadOptions>,
    /// Each with its number among those that the user named. An archive's members share theirs.
    inputs: VecDeque<(usize, Input)>,
    /// A caller's own reader. The first input then only gives its name.
    borrowed: Option<ByteReader<'r>>,
    buffers: Buffers,
    current: Option<Open<'r>>,
    /// To go with the next chunk.
    warnings: Vec<String>,
}

struct Open<'r> {
    name: String,
    reader: FormatReader<'r>,
}

enum FormatReader<'r> {
    Text(Box<TextReader<'r>>),
    Npy(Box<NpyReader<'r>>),
    #[cfg(feature = "parquet")]
    Parquet(Box<ParquetReader>),
    /// Its members have been queued.
    Archive,
}

impl<'r> ChunkFeed<'r> {
    pub(super) fn new(
        engine: &Engine,
        listing: Listing,
        borrowed: Option<ByteReader<'r>>,
        options: ReadOptions,
    ) -> Self {
        let size: Option<u64> = listing.inputs.iter().map(Input::size).sum();
        engine.monitor.input.expect(size.unwrap_or(0));
        Self {
            engine: engine.clone(),
            options: Arc::new(options),
            warnings: Vec::from_iter(listing.warning()),
            inputs: listing.inputs.into_iter().enumerate().collect(),
            borrowed,
            buffers: Buffers::default(),
            current: None,
        }
    }

    fn open(&mut self, index: usize, input: &Input, stop: &Stop<'_>) -> Result<FormatReader<'r>> {
        let engine = &self.engine;
        let mut stream = match self.borrowed.take() {
            Some(reader) => Stream::of_reader(reader, &engine.monitor, &self.buffers)?,
            None => input.open(engine, &self.buffers)?,
        };
        let mut origin = Origin {
            name: input.name(),
            index,
            record_end: b"\n",
            partitions: input.partitions.clone(),
            ..Origin::default()
        };
        if self.options.keep_fields {
            origin.labels = input.read_labels(engine)?;
        }

        let is_named = |format| self.options.format == Some(format);
        if starts_with(&mut stream, npy::MAGIC, stop)? || is_named(InputFormat::Npy) {
            origin.description = "NumPy arrays".to_owned();
            let context = Context::new(engine, &self.options, origin);
            return Ok(FormatReader::Npy(Box::new(NpyReader::new(context, stream))));
        }
        if starts_with(&mut stream, PARQUET_MAGIC, stop)? || is_named(InputFormat::Parquet) {
            origin.description = "Parquet".to_owned();
            let context = Context::new(engine, &self.options, origin);
            #[cfg(feature = "parquet")]
            return Ok(FormatReader::Parquet(Box::new(ParquetReader::open(
                context, stream, stop,
            )?)));
            #[cfg(not(feature = "parquet"))]
            return Err(super::input::missing_feature("parquet", context));
        }
        if starts_with(&mut stream, ZIP_MAGIC, stop)? {
            let stored = stream.make_seekable(engine.memory / 8, stop)?.stored;
            match input.open_zip(stored, self.options.vocabulary, engine)? {
                Zipped::Sheet { text, description } => {
                    origin.description = description;
                    stream =
                        Stream::of_stored(text, 0, &engine.unwatched().monitor, &self.buffers)?;
                }
                Zipped::Folder(listing) => {
                    self.warnings.extend(listing.warning());
                    for member in listing.inputs.into_iter().rev() {
                        self.inputs.push_front((index, member));
                    }
                    return Ok(FormatReader::Archive);
                }
            }
        }
        let reader = TextReader::open(engine, &self.options, origin, stream, stop)?;
        Ok(FormatReader::Text(Box::new(reader)))
    }
}

impl Feed for ChunkFeed<'_> {
    fn next(&mut self, stop: &Stop<'_>) -> Result<Option<Chunk>> {
        loop {
            if let Some(Open { name, reader }) = &mut self.current
                && let Some(chunk) = reader.next(stop).in_file(name)?
            {
                let warnings = std::mem::take(&mut self.warnings);
                return Ok(Some(with_warnings(chunk, warnings)));
            }
            self.current = None;
            let Some((index, input)) = self.inputs.pop_front() else {
                return Ok(None);
            };
            let name = input.name();
            let reader = self.open(index, &input, stop).in_file(&name)?;
            self.current = Some(Open { name, reader });
        }
    }
}

impl FormatReader<'_> {
    fn next(&mut self, stop: &Stop<'_>) -> Result<Option<Chunk>> {
        match self {
            Self::Text(reader) => reader.next(stop),
            Self::Npy(reader) => reader.next(stop),
            #[cfg(feature = "parquet")]
            Self::Parquet(reader) => reader.next(),
            Self::Archive => Ok(None),
        }
    }
}

/// Reads no more than it takes to tell, so that a short first line need not wait.
fn starts_with(stream: &mut Stream<'_>, magic: &[u8], stop: &Stop<'_>) -> Result<bool> {
    while !stream.has_ended()
        && stream.buffered().len() < magic.len()
        && magic.starts_with(stream.buffered())
    {
        stream.fill(4096, stop)?;
    }
    Ok(stream.buffered().starts_with(magic))
}

fn with_warnings(chunk: Chunk, warnings: Vec<String>) -> Chunk {
    if warnings.is_empty() {
        return chunk;
    }
    let Chunk {
        origin,
        weight,
        fill,
    } = chunk;
    let fill = Box::new(move |batch: &mut Batch| {
        fill(batch)?;
        batch
            .warnings
            .splice(..0, warnings.into_iter().map(Warning::on_run));
        Ok(())
    });
    Chunk {
        origin,
        weight,
        fill,
    }
}
