//! Reads the text of one grid that is too large for a chunk, in parallel and in bounded memory.
//!
//! The solver climbs from the last row, so the text is first read forward to check it and to find its end.
//! From a pipe the cells are kept. From a plain file the places of its parts do, unless the grid will be used so
//! often that parsing it again would cost more.

use std::ops::{ControlFlow, Range};
use std::sync::Arc;

use super::backward::{self, Climbed};
use super::flaw::{Flaw, add_rows};
use super::literal::{CUT_SHORT, starts_anew};
use super::part::{Edges, Style};
use super::store::Store;
use super::stream::{Slice, Stream};
use super::{judge_text, matrix};
use crate::error::{Error, ErrorKind, Result};
use crate::grid::Shape;
use crate::grid::cells::{Buffer, Cells};
use crate::read::record::{Failure, Large};
use crate::runtime::engine::Engine;
use crate::runtime::large::Use;
use crate::runtime::pipeline::{self, Stop};
use crate::runtime::pool::BufferPool;
use crate::sys::disk::Spool;
use crate::text::lines;
use crate::text::number;
use crate::text::scan::Scanner;

/// A file is parsed again in parts of about this share of a chunk, so that little is parsed in vain.
const PARTS_PER_CHUNK: usize = 32;
/// Parts grow once the index has about this many.
const INDEX_SIZE: u64 = 1 << 14;

pub(crate) struct LargeReader<'a> {
    pub engine: &'a Engine,
    pub name: &'a str,
    pub style: Style,
    /// The rows and columns that a line of judge text declares.
    pub declared: Option<[u64; 2]>,
    pub wants_raw: bool,
    pub large_use: Use,
}

/// A stretch of the text that goes to one worker.
struct Stretch {
    text: Slice,
    edges: Edges,
    part_size: usize,
}

struct Part {
    bytes: Range<usize>,
    edges: Edges,
    shape: Shape,
    lines: u64,
    end: Result<Option<usize>, Flaw>,
    /// The lines before the flaw.
    flaw_line: u64,
}

/// What has been read of the grid, in order.
struct Progress {
    store: Store,
    /// The cells so far of a row that is not finished.
    in_row: usize,
    lines: u64,
    bytes: u64,
    ended: bool,
    keeps_cells: bool,
    failure: Option<Failure>,
    raw: Option<Spool>,
}

impl LargeReader<'_> {
    /// Reads from the grid's first row to its end.
    pub fn read(&self, stream: &mut Stream, stop: &Stop<'_>) -> Result<Large> {
        let in_file = stream.in_file();
        let store = match &in_file {
            Some((file, _)) => Store::in_text(
                self.name,
                self.engine.memory / 8,
                Arc::clone(file),
                self.style,
                self.engine.kernel,
            ),
            None => Store::new(self.name, self.engine.memory / 8),
        };
        let raw = (self.wants_raw && in_file.is_none())
            .then(Spool::new)
            .transpose()?;
        let keeps_cells = in_file.is_none() || matches!(self.large_use, Use::Often);
        let mut progress = Progress {
            keeps_cells,
            store,
            in_row: 0,
            lines: 0,
            bytes: 0,
            ended: false,
            failure: None,
            raw,
        };
        let start = in_file.as_ref().map(|(_, rest)| rest.start);

        let climb = if let Use::Answer(climb) = self.large_use {
            Some(climb)
        } else {
            None
        };
        let climb = climb
            .zip(in_file.as_ref())
            .filter(|_| self.row_limit() == u64::MAX);
        let surplus = match climb.and_then(|(climb, rest)| {
            backward::read(
                self.engine,
                self.name,
                self.style,
                rest,
                stream.buffered(),
                climb,
            )
        }) {
            Some(Climbed {
                store,
                bytes,
                lines,
            }) => {
                progress = Progress {
                    store,
                    bytes,
                    lines,
                    ended: true,
                    ..progress
                };
                Vec::new()
            }
            None => self.read_parts(stream, stop, &mut progress, start)?,
        };
        match start {
            Some(start) => stream.seek(start + progress.bytes),
            None => stream.unread(&surplus),
        }
        if progress.failure.is_some() {
            skip_until(
                stream,
                stop,
                |text| self.end_of_wreck(text),
                |text| progress.pass(text),
            )?;
        } else if !progress.ended && matches!(self.style, Style::Literal { .. }) {
            progress.fail(Flaw::invalid(0, CUT_SHORT), 0);
        }

        let Progress {
            mut store,
            lines,
            bytes,
            failure,
            raw,
            ..
        } = progress;
        let found = Shape::checked(store.shape.rows as u64, store.shape.cols as u64)
            .map_err(|error| Flaw::new(0, error));
        let shape = found.and_then(|found| {
            self.declared.map_or(Ok(found), |declared| {
                judge_text::check_shape(declared, found)
            })
        });
        let grid = match (failure, shape) {
            (None, Ok(shape)) => {
                store.shape = shape;
                Ok(Arc::new(store) as _)
            }
            (Some(failure), _) => Err(failure),
            (None, Err(flaw)) => Err(Failure {
                offset: 0,
                lines_on: 0,
                error: flaw.into_error(),
            }),
        };
        let raw = in_file
            .map(|(file, rest)| (file, rest.start..rest.start + bytes))
            .or(raw.map(|spool| (spool.file, 0..spool.len)));
        Ok(Large {
            stand_in: 0..0,
            lines,
            grid,
            raw,
        })
    }

    /// Workers run ahead of the grid's end. Returns what they took of a pipe beyond it, or beyond a flaw.
    fn read_parts(
        &self,
        stream: &mut Stream,
        stop: &Stop<'_>,
        progress: &mut Progress,
        start: Option<u64>,
    ) -> Result<Vec<u8>> {
        let (buffers, cell_buffers) = (Arc::clone(&stream.buffers), BufferPool::<Cells>::default());
        let (enough, count_only) = (Stop::within(stop), !progress.keeps_cells);
        let mut cutter = Cutter {
            reader: self,
            stream,
            in_row: false,
            taken: 0,
            rows_left: self.row_limit(),
            is_indexed: count_only,
        };
        let feed = || match enough.check().and_then(|()| cutter.next(&enough)) {
            Err(error) if error.kind() == ErrorKind::Cancelled => {
                stop.check().and(self.engine.monitor.check()).map(|()| None)
            }
            next => next,
        };
        let work = |stretch: Stretch| {
            let (mut text, mut cells) = (buffers.take(), cell_buffers.take());
            stretch.text.load(&mut text, &buffers)?;
            cells.clear();
            let parts = self.parse(
                text.as_slice(),
                stretch.edges,
                stretch.part_size,
                count_only,
                &mut cells,
            );
            if start.is_some() {
                buffers.put(std::mem::take(&mut text));
            }
            Ok((text, cells, parts))
        };
        let mut surplus = Vec::new();
        let consume = |parsed: Result<(Buffer<u8>, Cells, Vec<Part>)>| {
            let (text, cells, parts) = parsed?;
            let used = if progress.ended {
                0
            } else {
                progress.add(&parts, &cells, start)?
            };
            if start.is_none() {
                progress.keep_raw(&text.as_slice()[..used])?;
                surplus.extend(&text.as_slice()[used..]);
                buffers.put(text);
            }
            cell_buffers.put(cells);
            if progress.ended {
                enough.request();
            }
            Ok(ControlFlow::Continue(()))
        };
        pipeline::run(
            self.engine,
            &Stop::within(stop),
            feed,
            &pipeline::one_stage(work),
            consume,
        )?;
        Ok(surplus)
    }

    /// Rows of two cells look like the next dungeon's first line, so there only the count ends judge text.
    fn row_limit(&self) -> u64 {
        self.declared
            .filter(|&[_, cols]| cols == 2)
            .map_or(u64::MAX, |[rows, _]| rows)
    }

    fn parse(
        &self,
        text: &[u8],
        edges: Edges,
        part_size: usize,
        count_only: bool,
        cells: &mut Cells,
    ) -> Vec<Part> {
        let mut scanner = Scanner::new(self.engine.kernel);
        scanner.count_only = count_only;
        let (mut parts, mut at, mut in_row) = (Vec::new(), 0, edges.starts_in_row);
        while at < text.len() {
            let rest = &text[at..];
            let cut = match self
                .style
                .first_row_start(&rest[..rest.len().min(part_size)])
                .filter(|_| in_row)
            {
                Some(len) => Some((
                    len,
                    Edges {
                        starts_in_row: true,
                        ends_in_row: false,
                    },
                )),
                None if rest.len() > part_size => self
                    .style
                    .cut(&rest[..part_size], in_row)
                    .or_else(|| self.style.cut(rest, in_row)),
                None => None,
            };
            let (len, edges) = cut
                .filter(|&(len, _)| len > 0 && len < rest.len())
                .unwrap_or((
                    rest.len(),
                    Edges {
                        starts_in_row: in_row,
                        ..edges
                    },
                ));
            let (shape, end) = self.style.parse(&rest[..len], edges, &mut scanner, cells);
            let len = if let Ok(Some(end)) = end { end } else { len };
            let flaw_line = end
                .as_ref()
                .err()
                .map_or(0, |flaw| lines::count(&rest[..flaw.offset.min(len)]));
            let goes_on = matches!(end, Ok(None));
            parts.push(Part {
                bytes: at..at + len,
                edges,
                shape,
                lines: lines::census(self.engine.kernel, &rest[..len]).lines,
                end,
                flaw_line,
            });
            (at, in_row) = (
                if goes_on { at + len } else { text.len() },
                edges.ends_in_row,
            );
        }
        parts
    }

    /// Where the rest of a grid with a flaw in it ends.
    fn end_of_wreck(&self, text: &[u8]) -> Option<usize> {
        let whole_lines = lines::complete(text);
        match self.style {
            Style::Rows(_) if self.declared.is_some() => lines::from(whole_lines, 0)
                .skip(1)
                .map(|(at, _)| at)
                .find(|&at| judge_text::counts::<2>(text, at).is_some()),
            Style::Rows(dialect) => {
                matrix::block_end(whole_lines, 0).filter(|_| !dialect.spans_blanks)
            }
            Style::Literal { .. } => {
                memchr::memchr3_iter(b']', b'\n', b'\r', text).find_map(|at| {
                    let next = lines::skip_space(text, at + 1);
                    let follows = *text.get(next)?;
                    if text[at] == b']' {
                        return (follows == b']').then_some(next + 1);
                    }
                    let is_foreign = lines::is_end(text[next - 1])
                        && !b"[],".contains(&follows)
                        && !number::starts_at(text, next);
                    (is_foreign
                        || starts_anew(text, next)
                        || lines::is_end(text[next - 1]) && text[next..].starts_with(b"[["))
                    .then_some(at)
                })
            }
        }
    }
}

/// Drops input up to the place that `find` accepts, showing it to `pass` on the way.
pub(crate) fn skip_until(
    stream: &mut Stream,
    stop: &Stop<'_>,
    find: impl Fn(&[u8]) -> Option<usize>,
    mut pass: impl FnMut(&[u8]) -> Result<()>,
) -> Result<()> {
    /// Kept from one look to the next, for an end that lies across the two.
    const TAIL: usize = 256;
    loop {
        let text = stream.buffered();
        let found = find(text).or(stream.has_ended().then_some(text.len()));
        let count = found.unwrap_or_else(|| {
            text[..text.len().saturating_sub(TAIL)]
                .iter()
                .rposition(|&byte| byte != b'\r')
                .map_or(0, |last| last + 1)
        });
        pass(&text[..count])?;
        stream.discard(count);
        if found.is_some() {
            return Ok(());
        }
        stream.fill(stream.buffered().len() + (256 << 10), stop)?;
    }
}

impl Progress {
    /// Takes in the parts of one stretch. Returns how much of its text belongs to the grid and has no flaw.
    fn add(&mut self, parts: &[Part], cells: &Cells, file_start: Option<u64>) -> Result<usize> {
        let (mut used, mut places) = (0, Vec::new());
        for part in parts {
            if let Err((flaw, line)) = self.check(part) {
                self.fail(flaw, line);
                return Ok(used);
            }
            let (start, len) = (
                file_start.unwrap_or(0) + self.bytes,
                part.bytes.len() as u64,
            );
            places.extend((part.shape.cells() > 0).then_some((start..start + len, part)));
            (self.bytes, self.lines, used) =
                (self.bytes + len, self.lines + part.lines, part.bytes.end);
            self.ended = matches!(part.end, Ok(Some(_)));
        }
        if self.keeps_cells {
            match self.store.push(cells.open()) {
                // The file itself will do, if there is no room for a spool.
                Err(_) if file_start.is_some() => self.keeps_cells = false,
                pushed => return pushed.map(|()| used),
            }
        }
        for (bytes, part) in places {
            self.store
                .push_text(bytes, part.edges, part.shape.cells(), cells.open().width());
        }
        Ok(used)
    }

    /// Fits the part's rows to those before it. A flaw comes with its line within the part.
    fn check(&mut self, part: &Part) -> Result<(), (Flaw, u64)> {
        let (rows_before, cells_before) = (self.store.shape.rows, self.in_row);
        if part.shape.rows > 0 && part.edges.ends_in_row && matches!(part.end, Ok(None)) {
            self.in_row += part.shape.cols;
        } else if part.shape.rows > 0 {
            let cols = std::mem::take(&mut self.in_row) + part.shape.cols;
            add_rows(&mut self.store.shape, part.shape.rows, cols, 0).map_err(|flaw| (flaw, 0))?;
        }
        let Err(flaw) = &part.end else { return Ok(()) };
        let col = flaw
            .col
            .map(|col| col + if flaw.row == Some(0) { cells_before } else { 0 });
        Err((
            Flaw {
                row: flaw.row.map(|row| row + rows_before),
                col,
                ..flaw.clone()
            },
            part.flaw_line,
        ))
    }

    fn fail(&mut self, flaw: Flaw, line: u64) {
        self.failure = Some(Failure {
            offset: 0,
            lines_on: self.lines + line,
            error: flaw.into_error(),
        });
        self.ended = true;
    }

    /// Counts text that is skipped.
    fn pass(&mut self, text: &[u8]) -> Result<()> {
        (self.bytes, self.lines) = (
            self.bytes + text.len() as u64,
            self.lines + lines::count(text),
        );
        self.keep_raw(text)
    }

    fn keep_raw(&mut self, text: &[u8]) -> Result<()> {
        self.raw.as_mut().map_or(Ok(()), |raw| raw.append(text))
    }
}

/// Cuts the stream into stretches, knowing nothing of where the grid ends.
struct Cutter<'a> {
    reader: &'a LargeReader<'a>,
    stream: &'a mut Stream,
    in_row: bool,
    taken: u64,
    rows_left: u64,
    /// Whether the text will be parsed again, so that small parts pay.
    is_indexed: bool,
}

impl Cutter<'_> {
    fn next(&mut self, stop: &Stop<'_>) -> Result<Option<Stretch>> {
        let (style, size) = (self.reader.style, self.reader.engine.sizes.chunk);
        let unread = match self.in_row || self.reader.declared.is_some() {
            true => None,
            false => self
                .stream
                .take_unread(size, size, |text| style.first_row_start(text))?,
        };
        let (text, edges) = match unread {
            Some(text) => (text, Edges::default()),
            None => match self.cut_buffered(size, stop)? {
                (0, _) => return Ok(None),
                (len, edges) => (Slice::Read(self.stream.take(len)), edges),
            },
        };
        (self.in_row, self.taken) = (edges.ends_in_row, self.taken + text.len() as u64);
        let part_size = if self.is_indexed {
            (size / PARTS_PER_CHUNK)
                .max((self.taken / INDEX_SIZE) as usize)
                .max(8)
        } else {
            usize::MAX
        };
        Ok(Some(Stretch {
            text,
            edges,
            part_size,
        }))
    }

    fn cut_buffered(&mut self, size: usize, stop: &Stop<'_>) -> Result<(usize, Edges)> {
        let style = self.reader.style;
        let mut cut = (self.rows_left == 0).then_some((0, Edges::default()));
        let mut target = size;
        while cut.is_none() {
            // What is buffered may hold the grid's end, and then the pipe may have nothing more to give.
            let may_hold_end = |text: &[u8]| {
                matches!(style, Style::Literal { .. }) && self.reader.end_of_wreck(text).is_some()
            };
            let is_short = |text: &[u8]| text.len() < target.min(64 << 10);
            if !(is_short(self.stream.buffered()) && may_hold_end(self.stream.buffered())) {
                self.stream.fill(target, stop)?;
            }
            let text = self.stream.buffered();
            cut = style
                .cut(text, self.in_row)
                .filter(|(_, edges)| !edges.ends_in_row || text.len() >= size);
            if cut.is_none()
                && (self.stream.has_ended() || may_hold_end(text) && text.ends_with(b"\n"))
            {
                cut = Some((
                    text.len(),
                    Edges {
                        starts_in_row: self.in_row,
                        ends_in_row: false,
                    },
                ));
            } else if cut.is_none() && is_short(text) && may_hold_end(text) {
                self.stream.fill(text.len() + size, stop)?;
            } else if cut.is_none() && text.len() >= target {
                if target > (16 << 20) {
                    return Err(Error::io(
                        "a grid goes on for 16 MiB with no cell in it; the file is damaged",
                    ));
                }
                target *= 2;
            }
        }
        let (mut len, edges) = cut.unwrap_or_default();
        if let Some([_, cols]) = self
            .reader
            .declared
            .filter(|_| !edges.ends_in_row && len > 0)
        {
            let text = &self.stream.buffered()[..len];
            let (end, left) = judge_text::skip_rows(
                text,
                0,
                self.rows_left,
                Some(if self.in_row { 2 } else { cols }),
            );
            (len, self.rows_left) = (if left == 0 { end } else { len }, left);
        }
        Ok((len, edges))
    }
}

/// Where the literal starts that has been open for at least `least` bytes at the end of `text`.
pub(crate) fn open_literal(text: &[u8], least: usize) -> Option<usize> {
    let before = |at: usize| text[..at].trim_ascii_end().len().checked_sub(1);
    let twin = memchr::memchr2_iter(b'[', b']', text)
        .rev()
        .find(|&at| before(at).is_some_and(|before| text[before] == text[at]))?;
    let first = lines::skip_space(text, twin + 1);
    let holds_cells =
        number::starts_at(text, first + usize::from(lines::byte(text, first) == b'"'))
            || text[first..].starts_with(b"np.");
    before(twin).filter(|&start| text[twin] == b'[' && holds_cells && text.len() - start >= least)
}
