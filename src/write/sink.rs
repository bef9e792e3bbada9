//! Writes encoded chunks in order, with whatever their format needs before and after them.

use std::path::Path;

use super::aligned::Aligner;
use super::cases::CaseFolder;
use super::columns::Layout;
use super::encoder::{Encoded, Part};
use super::npy::{self, Stack};
use super::parquet::ParquetWriter;
use super::target::Target;
use super::{Compression, Format, spell};
use crate::error::{Error, Result};
use crate::grid::cells::Cells;
use crate::grid::source::{Source, stretches};
use crate::grid::{Rect, View};
use crate::runtime::engine::Engine;
use crate::runtime::pipeline;
use crate::runtime::pool::BufferPool;
use crate::text::decode::utf8;

pub(crate) struct Sink {
    pub format: Format,
    pub compression: Compression,
    pub rows: u64,
    state: State,
    aligner: Aligner,
    stack: Option<Stack>,
    is_started: bool,
    is_empty: bool,
}

enum State {
    Bytes(Target),
    Parquet(Box<ParquetWriter>),
    Cases(CaseFolder),
    Closed,
}

impl Sink {
    pub fn new(target: Target, format: Format, compression: Compression) -> Self {
        Self::with(State::Bytes(target), format, compression)
    }

    /// Compresses as the extension says.
    pub fn create(path: &Path, format: Format) -> Result<Self> {
        let compression = Compression::of_path(path);
        if compression != Compression::None
            && matches!(format, Format::Parquet | Format::Table | Format::Cases)
        {
            return Err(Error::usage(
                "this format cannot be put in gzip or zstd; Parquet compresses itself",
            ));
        }
        let state = if format == Format::Cases {
            State::Cases(CaseFolder::create(path)?)
        } else {
            State::Bytes(Target::create(path)?)
        };
        Ok(Self::with(state, format, compression))
    }

    fn with(state: State, format: Format, compression: Compression) -> Self {
        let stack = (format == Format::Npy).then(Stack::new);
        Self {
            format,
            compression,
            rows: 0,
            state,
            aligner: Aligner::default(),
            stack,
            is_started: false,
            is_empty: true,
        }
    }

    /// Where a finished file lies until it is committed.
    pub fn staged_path(&self) -> Option<&Path> {
        if let State::Bytes(target) = &self.state {
            target.staged_path()
        } else {
            None
        }
    }

    /// The buffers of what was written go to `spent`.
    pub fn write(
        &mut self,
        engine: &Engine,
        layout: &Layout,
        encoded: Encoded,
        spent: &BufferPool<Vec<u8>>,
    ) -> Result<()> {
        self.start(layout)?;
        self.rows += encoded.rows;
        if let State::Parquet(writer) = &mut self.state {
            return writer.add(&encoded.columns, encoded.rows);
        }
        let is_one_part = encoded.parts.len() == 1;
        for part in encoded.parts {
            match (part, &mut self.state, &mut self.stack) {
                (part, _, Some(stack)) => stack.add(part, engine)?,
                (Part::Bytes(bytes), ..) if self.format == Format::Table => {
                    let text = self.aligner.align(layout, &utf8(&bytes));
                    self.put(text.as_bytes())?;
                }
                (Part::Bytes(bytes), ..) => {
                    self.put(&bytes)?;
                    if is_one_part && bytes.capacity() <= 16 * engine.sizes.chunk {
                        spent.put(bytes);
                    }
                }
                (Part::Grid(grid, style), ..) => {
                    self.put_grid(engine, grid.as_ref(), |cells, at, out| {
                        style.part(cells, at, grid.shape(), out)
                    })?
                }
                (Part::File(extension), State::Cases(folder), _) => folder.start_file(extension)?,
                _ => {}
            }
        }
        Ok(())
    }

    /// Writes what ends the format.
    pub fn finish(&mut self, engine: &Engine, layout: &Layout) -> Result<()> {
        self.start(layout)?;
        if let Some((header, grid)) = self.stack.take().map(Stack::finish) {
            self.pack_and_put(header)?;
            self.put_grid(engine, grid.as_ref(), |cells, _, out| {
                npy::write_cells(cells, grid.width(), out)
            })?;
        }
        if self.format == Format::Json {
            self.pack_and_put(b"\n]\n".to_vec())?;
        }
        // An archive with nothing in it must still be an archive.
        if self.is_empty && self.compression != Compression::None {
            self.pack_and_put(Vec::new())?;
        }
        self.state = match std::mem::replace(&mut self.state, State::Closed) {
            State::Parquet(writer) => State::Bytes(writer.finish()?),
            other => other,
        };
        self.put(&[])
    }

    /// Puts a finished file in the old one's place.
    pub fn commit(self) -> Result<()> {
        match self.state {
            State::Bytes(target) => target.commit(),
            State::Cases(folder) => folder.commit(),
            State::Parquet(_) | State::Closed => Ok(()),
        }
    }

    fn start(&mut self, layout: &Layout) -> Result<()> {
        if std::mem::replace(&mut self.is_started, true) {
            return Ok(());
        }
        match (
            self.format,
            std::mem::replace(&mut self.state, State::Closed),
        ) {
            (Format::Parquet, State::Bytes(target)) => {
                self.state = State::Parquet(Box::new(ParquetWriter::new(target, layout)?))
            }
            (_, other) => self.state = other,
        }
        let delimiter = match self.format {
            Format::Json => return self.pack_and_put(b"[".to_vec()),
            Format::Csv => b',',
            Format::Tsv => b'\t',
            _ => return Ok(()),
        };
        let mut header = Vec::new();
        for (name, _) in &layout.columns {
            let start = header.len();
            spell::guarded(name.as_bytes(), &mut header);
            spell::quote_field(start, delimiter, &mut header);
            header.push(delimiter);
        }
        header.pop();
        header.push(b'\n');
        self.pack_and_put(header)
    }

    /// Spells a large grid on the workers, a stretch each.
    fn put_grid(
        &mut self,
        engine: &Engine,
        grid: &dyn Source,
        spell: impl Fn(&View<'_>, &Rect, &mut Vec<u8>) + Sync,
    ) -> Result<()> {
        let (compression, cell_buffers, buffers) = (
            self.compression,
            BufferPool::<Cells>::default(),
            BufferPool::<Vec<u8>>::default(),
        );
        let progress = engine.monitor.cells.stage(grid.shape().cells());
        let work = |part: Rect| {
            let (mut cells, mut bytes) = (cell_buffers.take(), buffers.take());
            bytes.clear();
            spell(
                &grid.fetch(&part, &mut cells).map_err(Error::io)?,
                &part,
                &mut bytes,
            );
            cell_buffers.put(cells);
            compression.pack(&mut bytes)?;
            progress.advance(part.shape().cells());
            Ok(bytes)
        };
        pipeline::map(
            engine,
            stretches(grid.shape(), engine.sizes.chunk / grid.width().bytes() / 2),
            work,
            |bytes| {
                self.put(&bytes)?;
                buffers.put(bytes);
                Ok(())
            },
        )
    }

    fn pack_and_put(&mut self, mut bytes: Vec<u8>) -> Result<()> {
        self.compression.pack(&mut bytes)?;
        self.put(&bytes)
    }

    fn put(&mut self, bytes: &[u8]) -> Result<()> {
        self.is_empty &= bytes.is_empty();
        match &mut self.state {
            State::Bytes(target) => target.put(bytes),
            State::Cases(folder) => folder.put(bytes),
            State::Parquet(_) | State::Closed => Ok(()),
        }
    }
}
