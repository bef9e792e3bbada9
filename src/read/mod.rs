//! From bytes to records, in layers: input, stream, format, dialect, record, grid literal, number.

mod backward;
mod decoder;
mod detect;
mod embedded;
mod flaw;
mod foreign;
pub(crate) mod input;
mod json;
mod json_frame;
mod judge_text;
mod labels;
mod large;
mod literal;
mod matrix;
pub(crate) mod members;
pub(crate) mod names;
pub(crate) mod npy;
mod options;
pub(crate) mod parquet;
mod part;
mod pasted;
mod prose;
pub(crate) mod record;
mod rows;
mod skeleton;
pub(crate) mod store;
mod stream;
mod syntax;
pub(crate) mod table;
#[cfg(test)]
mod tests;
mod text;
pub(crate) mod typed;
pub(crate) mod value;

use std::sync::Arc;

pub(crate) use input::Input;
pub(crate) use options::{InputFormat, ReadOptions};

use self::npy::NpyReader;
use self::parquet::ParquetReader;
use self::stream::Buffers;
use self::text::TextReader;
use crate::error::{At, Error, Printable, Result};
use crate::grid::Grid;
use crate::read::record::{Chunk, Feed, Origin};
use crate::runtime::engine::Engine;
use crate::runtime::pipeline::Stop;
use crate::sys::simd::Kernel;
use crate::text::decode::utf8;
use crate::text::lines;

/// Yields the chunks of one input after another.
pub(crate) struct Reader {
    engine: Engine,
    options: Arc<ReadOptions>,
    inputs: std::iter::Enumerate<std::vec::IntoIter<Input>>,
    buffers: Buffers,
    current: Option<(String, Format)>,
}

enum Format {
    Text(Box<TextReader>),
    Npy(Box<NpyReader>),
    Parquet(Box<ParquetReader>),
}

impl Reader {
    pub fn new(engine: &Engine, inputs: Vec<Input>, options: ReadOptions) -> Self {
        engine.monitor.input.expect(
            inputs
                .iter()
                .map(Input::size)
                .sum::<Option<u64>>()
                .unwrap_or(0),
        );
        let inputs = inputs.into_iter().enumerate();
        Self {
            engine: engine.clone(),
            options: Arc::new(options),
            inputs,
            buffers: Buffers::default(),
            current: None,
        }
    }

    fn open(&self, index: usize, input: Input, stop: &Stop<'_>) -> Result<Format> {
        let (engine, options) = (&self.engine, &self.options);
        let mut origin = Origin {
            name: input.name(),
            index,
            record_end: b"\n",
            ..Origin::default()
        };
        if let Some(path) = input.answer_file().filter(|_| options.wants_fields) {
            let text = std::fs::read(&path).at(crate::error::shown(&path))?;
            let text = encoding_rs::Encoding::for_bom(&text)
                .map_or_else(|| utf8(&text), |(encoding, _)| encoding.decode(&text).0);
            origin.labels = lines::from(text.as_bytes(), 0)
                .map(|(_, line)| utf8(line.trim_ascii()).into_owned())
                .collect();
        }
        let mut stream = input.open(&engine.monitor, &self.buffers)?;
        let starts_like =
            |head: &[u8], magic: &[u8]| head.len() < magic.len() && magic.starts_with(head);
        while !stream.has_ended()
            && [npy::MAGIC, parquet::MAGIC]
                .iter()
                .any(|magic| starts_like(stream.buffered(), magic))
        {
            stream.fill(4096, stop)?;
        }
        let head = stream.buffered();
        let is_npy = head.starts_with(npy::MAGIC) || options.format == Some(InputFormat::Npy);
        Ok(if is_npy && options.answers {
            Format::Text(Box::new(TextReader::open(
                engine,
                options,
                origin,
                npy::as_lines(stream, engine, stop)?,
                stop,
            )?))
        } else if is_npy {
            Format::Npy(Box::new(NpyReader::new(engine, options, origin, stream)))
        } else if head.starts_with(parquet::MAGIC) || options.format == Some(InputFormat::Parquet) {
            Format::Parquet(Box::new(ParquetReader::open(
                engine, options, origin, stream, stop,
            )?))
        } else {
            Format::Text(Box::new(TextReader::open(
                engine, options, origin, stream, stop,
            )?))
        })
    }
}

impl Feed for Reader {
    fn next(&mut self, stop: &Stop<'_>) -> Result<Option<Chunk>> {
        loop {
            if let Some((name, format)) = &mut self.current {
                let chunk = match format {
                    Format::Text(reader) => reader.next(stop),
                    Format::Npy(reader) => reader.next(stop),
                    Format::Parquet(reader) => reader.next(),
                };
                if let Some(chunk) = chunk.at(Printable(name))? {
                    return Ok(Some(chunk));
                }
            }
            self.current = None;
            let Some((index, input)) = self.inputs.next() else {
                return Ok(None);
            };
            let name = input.name();
            let format = self.open(index, input, stop).at(Printable(&name))?;
            self.current = Some((name, format));
        }
    }
}

/// Reads any spelling of one grid: JSON, `dungeon = [[..]]`, braces, a NumPy print-out, judge text or plain rows.
impl std::str::FromStr for Grid {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        parse_grid(text.as_bytes(), Kernel::default())
    }
}

pub(crate) fn parse_grid(text: &[u8], kernel: Kernel) -> Result<Grid> {
    let mut grid = Grid::default();
    let parsed = embedded::grid(
        text,
        None,
        &mut crate::text::scan::Scanner::new(kernel),
        &mut grid.cells,
    );
    grid.shape = parsed.map_err(flaw::Flaw::into_error)?.0;
    Ok(grid)
}
