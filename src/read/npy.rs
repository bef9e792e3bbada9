//! NumPy's `.npy` files: one grid or a stack, and several arrays one after another.

use std::sync::Arc;

use super::decoder::Decoder;
use super::options::ReadOptions;
use super::store::Store;
use super::stream::{Slice, Stream};
use crate::error::{Error, Result, excerpt};
use crate::grid::Shape;
use crate::grid::array::{self, Array, Bytes, Dtype};
use crate::grid::cells::{Buffer, Cells};
use crate::grid::source::{Flipped, Source};
use crate::read::record::{Batch, Body, Chunk, Origin};
use crate::runtime::engine::Engine;
use crate::runtime::pipeline::{ALONE, Stop};
use crate::sys::disk;
use crate::text::number::{self, Decimal};
use crate::text::units::grouped;

pub(crate) const MAGIC: &[u8] = b"\x93NUMPY";
const MAX_HEADER: usize = 1 << 16;
const GRIDS_PER_CHUNK: u64 = 4096;

#[derive(Clone, Copy, Debug)]
struct Header {
    dtype: Dtype,
    is_fortran: bool,
    count: u64,
    shape: Shape,
}

impl Header {
    fn read(stream: &mut Stream, answers: bool, stop: &Stop<'_>) -> Result<Self> {
        let cut_short = || Error::io("the .npy file is cut short inside its header");
        stream.fill_to(12, stop)?;
        let (start, len) = match *stream
            .buffered()
            .strip_prefix(MAGIC)
            .ok_or_else(|| Error::io("this is not a .npy file"))?
        {
            [1, _, a, b, ..] => (10, usize::from(u16::from_le_bytes([a, b]))),
            [2 | 3, _, a, b, c, d, ..] => (12, u32::from_le_bytes([a, b, c, d]) as usize),
            [0 | 4..=255, ..] => {
                return Err(Error::io("this version of the .npy format is unknown"));
            }
            _ => return Err(cut_short()),
        };
        if len > MAX_HEADER {
            return Err(Error::io(format_args!(
                "the .npy header passes the limit of {MAX_HEADER} bytes"
            )));
        }
        stream.fill_to(start + len, stop)?;
        let header = Self::parse(
            stream
                .buffered()
                .get(start..start + len)
                .ok_or_else(cut_short)?,
            answers,
        )?;
        stream.discard(start + len);
        Ok(header)
    }

    /// Reads the Python dictionary that describes the array.
    fn parse(text: &[u8], answers: bool) -> Result<Self> {
        let text = String::from_utf8_lossy(text).replace('"', "'");
        let damaged = || {
            Error::io(format_args!(
                "the .npy header is damaged: {}",
                excerpt(text.trim())
            ))
        };
        let value = |key: &str| {
            text.split_once(key)
                .and_then(|(_, rest)| rest.trim_start().strip_prefix(':'))
                .map(str::trim_start)
                .ok_or_else(damaged)
        };
        let descr = value("'descr'")?;
        let dtype = Dtype::parse(
            descr
                .strip_prefix('\'')
                .and_then(|rest| rest.split('\'').next())
                .unwrap_or(descr),
        )?;
        let is_fortran = match value("'fortran_order'")? {
            order if order.starts_with("True") => true,
            order if order.starts_with("False") => false,
            _ => return Err(damaged()),
        };
        let (sizes, _) = value("'shape'")?
            .strip_prefix('(')
            .and_then(|rest| rest.split_once(')'))
            .ok_or_else(damaged)?;
        let size = |size: &str| {
            number::parse(size.trim().trim_end_matches('L').as_bytes(), Decimal::Point)
                .ok()
                .and_then(|size| u64::try_from(size).ok())
        };
        let parsed: Option<Vec<u64>> = sizes
            .split(',')
            .filter(|size| !size.trim().is_empty())
            .map(size)
            .collect();
        let (count, rows, cols) = match *parsed.ok_or_else(damaged)? {
            [rows] | [rows, 1] if answers => (1, rows, 1),
            _ if answers => return Err(Error::usage("an array of answers has one dimension")),
            [rows, cols] => (1, rows, cols),
            [count, rows, cols] => (count, rows, cols),
            [0] => (1, 0, 0),
            _ => {
                return Err(Error::usage(format_args!(
                    "the array's shape is {}; a grid has 2 dimensions and a stack 3, so reshape it",
                    excerpt(format!("({sizes})"))
                )));
            }
        };
        let header = Self {
            dtype,
            is_fortran,
            count,
            shape: Shape::checked(rows, cols).map_err(Error::io)?,
        };
        // No bytes stand behind such a size, so nothing would bound the work.
        if header.shape.is_empty() && count.max(rows) > 1 << 20 {
            return Err(Error::io(format_args!(
                "the array's shape, ({sizes}), passes the limit of {} empty rows or grids",
                1 << 20
            )));
        }
        Ok(header)
    }

    fn grid_bytes(&self) -> u128 {
        u128::from(self.shape.cells()) * self.dtype.size as u128
    }

    /// One of `count` grids that lie in `bytes` from `offset` on.
    fn grid<'a>(
        &self,
        bytes: Bytes<'a>,
        offset: u64,
        index: u64,
        count: u64,
    ) -> Box<dyn Source + 'a> {
        let (size, Shape { rows, cols }) = (self.dtype.size as i64, self.shape);
        let (first, strides) = match self.is_fortran {
            true => (
                index * size as u64,
                [count as i64 * size, count as i64 * size * rows as i64],
            ),
            false => (index * self.grid_bytes() as u64, [cols as i64 * size, size]),
        };
        Array::new(bytes, self.dtype, offset + first, self.shape, strides).into_source()
    }

    fn cut_short(&self, found: u64) -> Error {
        let needed = self.grid_bytes().saturating_mul(self.count.into());
        Error::io(format_args!(
            "the .npy file is cut short: its header declares {needed} bytes of cells, but it ends after {}",
            grouped(found)
        ))
    }
}

/// An array of answers as text, one a line.
pub(crate) fn as_lines(mut stream: Stream, engine: &Engine, stop: &Stop<'_>) -> Result<Stream> {
    let header = Header::read(&mut stream, true, stop)?;
    let (file, rest) = stream.make_seekable(stop)?;
    if u128::from(rest.end - rest.start) < header.grid_bytes() {
        return Err(header.cut_short(rest.end - rest.start));
    }
    let mut cells = Cells::default();
    header
        .grid(Bytes::File(file, "the array".into()), rest.start, 0, 1)
        .load(&header.shape.whole(), &mut cells)?;
    let text: String = (0..cells.len())
        .map(|index| format!("{}\n", cells.open().get(index)))
        .collect();
    Stream::of_reader(
        move || Ok(Box::new(std::io::Cursor::new(text))),
        &engine.monitor,
        &stream.buffers,
    )
}

pub(crate) struct NpyReader {
    engine: Engine,
    options: Arc<ReadOptions>,
    origin: Arc<Origin>,
    stream: Stream,
    /// The array that is being read, where its cells start in a plain file, and its next grid.
    array: Option<(Header, u64, u64)>,
}

impl NpyReader {
    pub fn new(
        engine: &Engine,
        options: &Arc<ReadOptions>,
        origin: Origin,
        stream: Stream,
    ) -> Self {
        Self {
            engine: engine.clone(),
            options: Arc::clone(options),
            origin: Arc::new(origin),
            stream,
            array: None,
        }
    }

    pub fn next(&mut self, stop: &Stop<'_>) -> Result<Option<Chunk>> {
        loop {
            match self.array {
                Some((header, start, next)) if next < header.count => {
                    return self.grids(header, start, next, stop).map(Some);
                }
                Some((header, start, _)) => self
                    .stream
                    .seek(start + header.grid_bytes() as u64 * header.count),
                None => {}
            }
            self.stream.fill_to(12, stop)?;
            if self.stream.buffered().is_empty() && self.array.is_some() {
                return Ok(None);
            }
            self.array = Some(self.open_array(stop)?);
        }
    }

    fn open_array(&mut self, stop: &Stop<'_>) -> Result<(Header, u64, u64)> {
        if self.array.is_some() && !self.stream.buffered().starts_with(MAGIC) {
            return Err(Error::io(
                "other bytes follow the .npy array, so its header may be wrong",
            ));
        }
        let header = Header::read(&mut self.stream, false, stop)?;
        // The grids of a Fortran stack are interleaved.
        if header.is_fortran && header.count > 1 {
            self.stream.make_seekable(stop)?;
        }
        let rest = self.stream.in_file().map(|(_, rest)| rest);
        match rest {
            Some(rest)
                if u128::from(rest.end - rest.start)
                    < header.grid_bytes().saturating_mul(header.count.into()) =>
            {
                Err(header.cut_short(rest.end - rest.start))
            }
            _ => Ok((header, rest.map_or(0, |rest| rest.start), 0)),
        }
    }

    fn grids(&mut self, header: Header, start: u64, first: u64, stop: &Stop<'_>) -> Result<Chunk> {
        let (file, sizes) = (
            self.stream.in_file().map(|(file, _)| file),
            self.engine.sizes,
        );
        if header.grid_bytes() > sizes.large_record as u128 {
            self.array = Some((header, start, first + 1));
            let grid = match file {
                Some(file) => Ok(header
                    .grid(
                        Bytes::File(file, self.origin.name.as_str().into()),
                        start,
                        first,
                        header.count,
                    )
                    .into()),
                None => self.spool(header, first, stop)?,
            };
            return Ok(self.chunk(ALONE, move |batch, add| {
                let body = match grid {
                    Ok(grid) => batch.source(grid),
                    Err(error) => batch.failure(0, error),
                };
                add(batch, body);
                Ok(())
            }));
        }

        let grid_bytes = header.grid_bytes() as u64;
        let count = (sizes.chunk as u64 / grid_bytes.max(1))
            .clamp(1, GRIDS_PER_CHUNK)
            .min(header.count - first);
        let len = (count * grid_bytes) as usize;
        self.array = Some((header, start, first + count));
        let slice = match file {
            Some(file) => {
                self.stream.seek(start + (first + count) * grid_bytes);
                Slice::InFile(
                    file,
                    start + first * grid_bytes..start + (first + count) * grid_bytes,
                )
            }
            None => Slice::Read(self.take(len, header, first * grid_bytes, stop)?),
        };
        let buffers = Arc::clone(&self.stream.buffers);
        Ok(self.chunk(len, move |batch, add| {
            let mut bytes = buffers.take();
            match slice {
                Slice::InFile(file, _) if header.is_fortran && count < header.count => {
                    let (run, size) =
                        (count as usize * header.dtype.size, header.dtype.size as u64);
                    bytes.clear();
                    for (room, run) in (0..).zip(bytes.spare(len).chunks_mut(run)) {
                        disk::read_at(&file, start + (room * header.count + first) * size, run)?;
                    }
                    bytes.advance(len);
                }
                slice => slice.load(&mut bytes, &buffers)?,
            }
            for index in 0..count {
                let body = match header
                    .grid(Bytes::Memory(bytes.as_slice()), 0, index, count)
                    .load(&header.shape.whole(), &mut batch.cells)
                {
                    Ok(()) => batch.grid(header.shape),
                    Err(error) => batch.failure(0, error),
                };
                add(batch, body);
            }
            buffers.put(bytes);
            Ok(())
        }))
    }

    fn chunk(
        &self,
        weight: usize,
        fill: impl FnOnce(&mut Batch, &dyn Fn(&mut Batch, Body)) -> Result<()> + Send + 'static,
    ) -> Chunk {
        let (options, kernel) = (Arc::clone(&self.options), self.engine.kernel);
        let add = move |batch: &mut Batch, body: Body| {
            Decoder::new(&[], batch, &options, kernel).bare_body(0..0, body, None)
        };
        Chunk {
            origin: Arc::clone(&self.origin),
            weight,
            fill: Box::new(move |batch| fill(batch, &add)),
        }
    }

    /// Takes `len` bytes of a pipe, which has given `before` bytes of this array.
    fn take(
        &mut self,
        len: usize,
        header: Header,
        before: u64,
        stop: &Stop<'_>,
    ) -> Result<Buffer<u8>> {
        self.stream.fill_to(len, stop)?;
        match self.stream.buffered().len() {
            found if found < len => Err(header.cut_short(before + found as u64)),
            _ => Ok(self.stream.take(len)),
        }
    }

    /// Keeps a large grid from a pipe, in the narrowest cells that hold it.
    fn spool(
        &mut self,
        header: Header,
        index: u64,
        stop: &Stop<'_>,
    ) -> Result<Result<Arc<dyn Source>>> {
        let (mut store, mut cells, mut failure) = (
            Store::new(&self.origin.name, self.engine.memory / 8),
            Cells::default(),
            None,
        );
        store.shape = if header.is_fortran {
            header.shape.flipped()
        } else {
            header.shape
        };
        let (size, step) = (
            header.dtype.size,
            self.engine.sizes.chunk.div_ceil(header.dtype.size),
        );
        for done in (0..header.shape.cells()).step_by(step) {
            let count = (header.shape.cells() - done).min(step as u64) as usize;
            let bytes = self.take(
                count * size,
                header,
                index * header.grid_bytes() as u64 + done * size as u64,
                stop,
            )?;
            cells.clear();
            match header
                .dtype
                .convert(bytes.as_slice(), 0, size as isize, count, &mut cells)
            {
                _ if failure.is_some() => {}
                Ok(()) => store.push(cells.open())?,
                Err((at, error)) => {
                    failure = Some(array::bad_cell(
                        error,
                        done + at as u64,
                        store.shape.cols as u64,
                        header.is_fortran,
                    ))
                }
            }
            self.stream.buffers.put(bytes);
        }
        Ok(failure.map_or_else(
            || {
                Ok(if header.is_fortran {
                    Arc::new(Flipped(store)) as Arc<dyn Source>
                } else {
                    Arc::new(store)
                })
            },
            Err,
        ))
    }
}
