//! Cuts text into chunks of whole records.
//!
//! Where a format has seams, a chunk ends at one and a worker finds its records. Elsewhere the
//! records are framed here, and the chunk takes their frames along.

use std::sync::Arc;

use super::decode::decode;
use super::detect::{self, HEAD_BYTES, Layout};
use super::input::foreign;
use super::input::stream::{Search, Segment, Slice, Stream, search_lines};
use super::large::store::Store;
use super::large::{LargeReader, Outcome, Style};
use super::mapper::Context;
use super::node::{Gap, LargeGrid};
use super::options::ReadOptions;
use super::record::{Batch, Chunk, Failure, Origin, Warning};
use super::syntax::{Frame, Syntax, Window};
use crate::error::{Error, Result};
use crate::runtime::engine::Engine;
use crate::runtime::pipeline::{ALONE, Stop};
use crate::sys::disk::Stored;
use crate::text::{lines, units};

/// A chunk of small records is cut down to about this many, so that its text is still in the cache
/// when its results are written.
const RECORDS_PER_CHUNK: usize = 2048;
/// A smaller chunk would not be worth handing to a worker.
const LEAST_CHUNK: usize = 64 << 10;
/// After a search for a seam in a file has failed, so many chunks are cut without one.
const CHUNKS_WITHOUT_SEAMS: usize = 32;

pub(super) struct TextReader<'r> {
    context: Arc<Context>,
    stream: Stream<'r>,
    syntax: Box<dyn Syntax>,
    large: LargeReader,
    chunk_size: usize,
    warnings: Vec<String>,
    /// Where the buffered text lacks the cells of large grids.
    gaps: Vec<Gap>,
    /// The fault of a large grid in the buffered text, which is being read like a small one.
    declined: Option<Failure>,
    seam_rest: usize,
    last_unread: usize,
    is_done: bool,
}

impl<'r> TextReader<'r> {
    pub fn open(
        engine: &Engine,
        options: &Arc<ReadOptions>,
        mut origin: Origin,
        mut stream: Stream<'r>,
        stop: &Stop<'_>,
    ) -> Result<Self> {
        let layout = detect_layout(&mut stream, options, stop)?;
        let chunk_size = chunk_size(stream.buffered()).min(engine.sizes.chunk);
        for _ in 0..layout.skip {
            stream.skip_line(stop)?;
        }
        // A workbook's sheet has described itself already.
        origin.description = match origin.description.as_str() {
            "" => layout.description,
            sheet => describe_in_sheet(&layout.description, sheet),
        };
        origin.skipped_lines = Some(layout.skip as u64);
        origin.rejects_header = layout.rejects_header;
        origin.table = layout.table;
        origin.record_end = layout.record_end;
        origin.may_be_one_grid = layout.may_be_one_grid;
        let context = Context::new(engine, options, origin);
        Ok(Self {
            large: LargeReader::new(&context),
            context,
            stream,
            syntax: layout.syntax,
            chunk_size,
            warnings: layout.warnings,
            gaps: Vec::new(),
            declined: None,
            seam_rest: 0,
            last_unread: 0,
            is_done: false,
        })
    }

    pub fn next(&mut self, stop: &Stop<'_>) -> Result<Option<Chunk>> {
        if self.is_done {
            return Ok(None);
        }
        if let Some(text) = self.cut_file_unread()? {
            return Ok(Some(self.chunk(text, None)));
        }
        let mut target = self.chunk_size;
        if self.stream.is_file() {
            self.stream.fill(target, stop)?;
        }
        loop {
            if let Some(chunk) = self.cut_buffer(target) {
                return Ok(Some(chunk));
            }
            if self.stream.buffered().len() >= target {
                if let Some(chunk) = self.handle_long_record(&mut target, stop)? {
                    return Ok(Some(chunk));
                }
            } else {
                self.stream.fill(target, stop)?;
            }
        }
    }

    /// Cuts a plain file at a seam without reading it, so that a worker reads its own chunk.
    fn cut_file_unread(&mut self) -> Result<Option<Slice>> {
        self.seam_rest = self.seam_rest.saturating_sub(1);
        if self.seam_rest > 0 || !self.may_cut_at_seam() {
            return Ok(None);
        }
        // Long records tend to be equally long, so the search starts just before the last length.
        let size = self.last_unread.saturating_sub(4 << 10);
        let size = size.clamp(self.chunk_size, 2 * self.chunk_size);
        let reach = self.context.engine.sizes.large_record / 2;
        let text = self
            .stream
            .take_unread(size, reach, |stretch| self.syntax.seam(stretch))?;
        match &text {
            Some(text) => self.last_unread = text.len(),
            None => self.seam_rest = CHUNKS_WITHOUT_SEAMS,
        }
        Ok(text)
    }

    fn may_cut_at_seam(&self) -> bool {
        self.syntax.is_at_top() && self.gaps.is_empty()
    }

    /// The whole records among the first `size` buffered bytes, if there are any.
    fn cut_buffer(&mut self, size: usize) -> Option<Chunk> {
        let buffered = self.stream.buffered();
        let is_last = self.stream.has_ended() && buffered.len() <= size;
        let mut text = &buffered[..buffered.len().min(size)];

        if self.may_cut_at_seam() && text.len() == self.chunk_size {
            let half = text.len() / 2;
            let near_end = text.len().saturating_sub(16 << 10).max(half);
            let seam_after = |from: usize| Some(from + self.syntax.seam(&text[from..])?);
            if let Some(seam) = seam_after(near_end).or_else(|| seam_after(half)) {
                let text = Slice::Read(self.stream.take(seam));
                return Some(self.chunk(text, None));
            }
        }

        if !is_last {
            text = settled(text, self.chunk_size / 4);
        }
        let mut frames = Vec::new();
        let mut end = 0;
        while end < text.len() && frames.len() < 4 * RECORDS_PER_CHUNK {
            let Some(frame) = self.syntax.frame(Window { text, is_last }, end) else {
                break;
            };
            end = frame.end();
            if !matches!(frame, Frame::Skip(_)) {
                frames.push(frame);
            }
        }
        if is_last && end == text.len() {
            frames.extend(self.syntax.finish(end));
            self.is_done = true;
        } else if end == 0 && frames.is_empty() {
            return None;
        }
        Some(self.framed_chunk(end, frames))
    }

    /// Goes on with a record that fills `target` bytes: leaves a large grid of it in its file, or
    /// raises the target, or gives up on it.
    fn handle_long_record(&mut self, target: &mut usize, stop: &Stop<'_>) -> Result<Option<Chunk>> {
        let text = &self.stream.buffered()[..*target];
        let is_long = *target >= self.context.engine.sizes.large_record;
        let start = if is_long && self.declined.is_none() {
            self.syntax.large_grid(text)
        } else {
            None
        };
        let is_new = |at| self.gaps.last().is_none_or(|gap| at > gap.at);
        if let Some(start) = start.filter(|start| is_new(start.at)) {
            let held = self.gaps.iter().map(|gap| gap.grid.text.len()).sum();
            match self.large.read(&mut self.stream, &start, held, stop)? {
                Outcome::Read(gap) => {
                    let end = gap.at;
                    self.gaps.push(gap);
                    if let Style::Rows(_) = start.style {
                        let record = self.syntax.frame_large(start.record_start..end);
                        return Ok(Some(self.framed_chunk(end, vec![record])));
                    }
                    *target = end + self.chunk_size;
                    return Ok(None);
                }
                Outcome::Declined(failure) => {
                    self.declined = Some(failure);
                    self.stream.fill_to(*target, stop)?;
                }
            }
        }
        if *target >= self.context.record_limit() {
            return self.give_up(stop).map(Some);
        }
        *target = (2 * *target).min(self.context.record_limit());
        Ok(None)
    }

    /// Makes a bad record of text that has no end within the limit. It reaches to the end of its
    /// line, or to the next record if it is a large grid with a fault.
    fn give_up(&mut self, stop: &Stop<'_>) -> Result<Chunk> {
        let text = self.stream.buffered();
        let start = lines::skip_space(text, 0).min(text.len() - 1);
        // What is kept is only for `--rejects` and the count of lines. The rest becomes a gap.
        let kept = self.gaps.last().map_or(0, |gap| gap.at).max(start + 1);
        let (failure, is_grid) = match self.declined.take() {
            Some(mut failure) if failure.offset >= kept => {
                failure.lines_on += lines::count(&text[kept..failure.offset]);
                failure.offset = kept - 1;
                (failure, true)
            }
            Some(failure) => (failure, true),
            None => (too_long(start, self.context.record_limit()), false),
        };
        let lead = self.stream.take(kept);

        let mut line_ends = 0;
        let syntax = &self.syntax;
        let search = |text: &[u8], is_last: bool| {
            let find = |text: &[u8]| {
                if is_grid {
                    syntax.next_record(text)
                } else {
                    lines::first_end(text)
                }
            };
            let search = match search_lines(text, find) {
                Search::NotBefore(_) if is_last => Search::Found(text.len()),
                search => search,
            };
            let (Search::Found(passed) | Search::NotBefore(passed)) = search;
            line_ends += lines::count(&text[..passed]);
            search
        };
        let mut rest = Segment::whole(Stored::Memory(Vec::new()));
        if self.context.options.keep_rejects {
            rest = self.stream.keep_until(0, stop, search)?;
        } else {
            self.stream.pass_until(stop, search, |_| Ok(()))?;
        }
        self.gaps.push(Gap {
            at: kept,
            grid: Arc::new(LargeGrid {
                text: rest,
                lines: line_ends,
                cells: Arc::new(Store::new("", 0)),
            }),
        });
        self.syntax.abandon_record();
        Ok(self.chunk(
            Slice::Read(lead),
            Some(vec![Frame::Bad(start..kept, failure)]),
        ))
    }

    fn framed_chunk(&mut self, len: usize, frames: Vec<Frame>) -> Chunk {
        let text = Slice::Read(self.stream.take(len));
        self.chunk(text, Some(frames))
    }

    /// A chunk that also takes its gaps along, and the warnings that are waiting.
    fn chunk(&mut self, text: Slice, frames: Option<Vec<Frame>>) -> Chunk {
        let gaps: Vec<Gap> = self
            .gaps
            .extract_if(.., |gap| gap.at <= text.len())
            .collect();
        for later in &mut self.gaps {
            later.at -= text.len();
        }
        self.declined = None;
        let weight = if gaps.is_empty() { text.len() } else { ALONE };
        let warnings = std::mem::take(&mut self.warnings);
        let mut syntax = self.syntax.duplicate();
        let context = Arc::clone(&self.context);
        let buffers = Arc::clone(&self.stream.buffers);

        let fill = move |batch: &mut Batch| {
            let mut bytes = std::mem::take(&mut batch.text);
            text.load(&mut bytes, &buffers)?;
            batch.gaps = gaps;
            let outcome = decode(&context, syntax.as_mut(), frames, &mut bytes, batch);
            batch
                .warnings
                .splice(..0, warnings.into_iter().map(Warning::on_input));
            batch.text = bytes;
            outcome
        };
        Chunk {
            origin: Arc::clone(&self.context.origin),
            weight,
            fill: Box::new(fill),
        }
    }
}

fn detect_layout(
    stream: &mut Stream<'_>,
    options: &ReadOptions,
    stop: &Stop<'_>,
) -> Result<Layout> {
    let mut target = HEAD_BYTES + 1;
    // A pipe may have given a whole record already, and then wait for its answer.
    if stream.is_file() {
        stream.fill(target, stop)?;
    }
    loop {
        let text = stream.buffered();
        let is_last = stream.has_ended();
        if is_last || text.len() > HEAD_BYTES || !lines::complete(text).is_empty() {
            let layout = match foreign::refuse(text) {
                Ok(()) => detect::detect(Window { text, is_last }, options)?,
                // More of a pipe may yet show a grid.
                Err(_) if !is_last && text.len() < foreign::HEAD_BYTES => None,
                Err(error) => return Err(error),
            };
            if let Some(layout) = layout {
                return Ok(layout);
            }
        }
        if text.len() >= target {
            target = 4 * (target - 1) + 1;
        }
        stream.fill(target, stop)?;
    }
}

/// `a table in the sheet ..., its header on line 3`. The commas of a sheet's CSV are not the user's.
fn describe_in_sheet(layout: &str, sheet: &str) -> String {
    let plain = layout.replace(" with commas", "");
    match plain.split_once(", ") {
        Some((format, details)) => format!("{format} in {sheet}, {details}"),
        None => format!("{plain} in {sheet}"),
    }
}

/// The size that holds about [`RECORDS_PER_CHUNK`] records like the first ones.
fn chunk_size(head: &[u8]) -> usize {
    let head = &head[..head.len().min(HEAD_BYTES)];
    let grids = memchr::memmem::find_iter(head, b"]]").count();
    let records = grids.max(lines::count(head) as usize).max(1);
    (head.len() / records * RECORDS_PER_CHUNK).max(LEAST_CHUNK)
}

/// The part of unfinished text that is worth framing: its whole lines, and the last one if that is
/// `long`. A CR at its end may yet turn out to be half of a CRLF.
fn settled(text: &[u8], long: usize) -> &[u8] {
    let whole_lines = lines::complete(text);
    if text.len() - whole_lines.len() < long {
        return whole_lines;
    }
    let returns = text.iter().rev().take_while(|&&byte| byte == b'\r').count();
    &text[..text.len() - returns]
}

fn too_long(offset: usize, limit: usize) -> Failure {
    let error = Error::limit(format_args!(
        "the record passes the limit of {} of text outside its grid's rows, a quarter of --memory; \
         perhaps a quote or bracket is never closed",
        units::size(limit as u128)
    ));
    Failure::new(offset, error)
}
