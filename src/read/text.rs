//! Cuts text into chunks of whole records.

use std::sync::Arc;

use super::decoder::{self, Decoder};
use super::detect::{self, HEAD};
use super::json_frame::Place;
use super::large::{self, LargeReader};
use super::options::ReadOptions;
use super::part::Style;
use super::rows::Dialect;
use super::stream::{Slice, Stream};
use super::syntax::Syntax;
use super::{foreign, judge_text};
use crate::error::{Error, Result};
use crate::read::record::{Batch, Body, Chunk, Failure, Large, Origin};
use crate::runtime::engine::Engine;
use crate::runtime::large::Use;
use crate::runtime::pipeline::{ALONE, Stop};
use crate::sys::disk::Spool;
use crate::text::lines::{self, Census};
use crate::text::units::{self, counted};

/// A chunk of tiny records is cut down to about this many, since their results outweigh them.
const RECORDS_PER_CHUNK: usize = 8192;

pub(crate) struct TextReader {
    engine: Engine,
    options: Arc<ReadOptions>,
    origin: Arc<Origin>,
    stream: Stream,
    syntax: Syntax,
    chunk_size: usize,
    warnings: Vec<String>,
    /// The grids that were cut out of the record being read.
    large: Vec<Large>,
    /// Chunks to read through the buffer, after a search for a seam has failed.
    seamless: usize,
    last_unread: usize,
    large_use: Use,
    is_first: bool,
    is_done: bool,
}

impl TextReader {
    pub fn open(
        engine: &Engine,
        options: &Arc<ReadOptions>,
        mut origin: Origin,
        mut stream: Stream,
        stop: &Stop<'_>,
    ) -> Result<Self> {
        let layout = loop {
            if stream.buffered().starts_with("\u{feff}".as_bytes()) {
                stream.discard(3);
            }
            if stream.has_ended()
                || !lines::complete(stream.buffered()).is_empty()
                || stream.buffered().len() > HEAD
            {
                foreign::refuse(&stream.buffered()[..stream.buffered().len().min(4096)])?;
                if let Some(layout) = detect::detect(stream.buffered(), stream.has_ended(), options)
                {
                    break layout?;
                }
            }
            stream.fill(HEAD + 1, stop)?;
        };
        let head = &stream.buffered()[..stream.buffered().len().min(HEAD)];
        let records = (lines::count(head) as usize)
            .max(memchr::memmem::find_iter(head, b"]]").count())
            .max(1);
        let chunk_size = (head.len() / records * RECORDS_PER_CHUNK)
            .max(32 << 10)
            .min(engine.sizes.chunk);
        for _ in 0..layout.skip {
            large::skip_until(&mut stream, stop, lines::first_end, |_| Ok(()))?;
        }

        origin.skipped_lines = Some(layout.skip as u64);
        origin.header = layout.header;
        origin.record_end = if matches!(layout.syntax, Syntax::Matrix(_)) {
            b"\n\n"
        } else {
            b"\n"
        };
        origin.may_be_one_grid =
            matches!(layout.syntax, Syntax::Matrix(matrix) if !matrix.titled && !matrix.header);
        Ok(Self {
            engine: engine.clone(),
            options: Arc::clone(options),
            origin: Arc::new(origin),
            stream,
            syntax: layout.syntax,
            chunk_size,
            warnings: layout.warnings,
            large: Vec::new(),
            seamless: 0,
            last_unread: 0,
            large_use: options.large_use,
            is_first: true,
            is_done: false,
        })
    }

    pub fn next(&mut self, stop: &Stop<'_>) -> Result<Option<Chunk>> {
        if self.is_done {
            return Ok(self.miscount());
        }
        let large_record = self.engine.sizes.large_record;
        self.seamless = self.seamless.saturating_sub(1);
        if self.seamless == 0 && self.syntax.has_seams() {
            // Long records tend to be equally long, so the search starts just before where the last one ended.
            let size = self
                .last_unread
                .saturating_sub(4 << 10)
                .clamp(self.chunk_size, 2 * self.chunk_size);
            match self
                .stream
                .take_unread(size, large_record / 2, |text| self.syntax.first_seam(text))?
            {
                Some(text) => {
                    self.last_unread = text.len();
                    return Ok(Some(self.chunk(text, self.syntax.clone())));
                }
                None => self.seamless = 32,
            }
        }

        let (mut target, mut must_read) = (self.chunk_size, self.stream.in_file().is_some());
        loop {
            if must_read {
                self.stream.fill(target, stop)?;
            }
            let buffered = self.stream.buffered();
            let text = &buffered[..buffered.len().min(target)];
            self.is_done = self.stream.has_ended() && text.len() == buffered.len();
            let before = self.syntax.clone();
            let cut = self.syntax.cut(text, self.is_done, &self.options);
            if cut > 0 || self.is_done {
                let text = Slice::Read(self.stream.take(cut));
                return Ok(Some(self.chunk(text, before)));
            }
            must_read = true;
            if text.len() < target {
                continue;
            }
            if target >= large_record {
                if let Some(chunk) = self.large_rows(stop)? {
                    return Ok(Some(chunk));
                }
                if self.cut_out_literal(target, stop)? {
                    (target, must_read) = (
                        self.large.last().map_or(0, |large| large.stand_in.end) + self.chunk_size,
                        false,
                    );
                    continue;
                }
                if target >= self.record_limit() {
                    return self.too_large(stop).map(Some);
                }
            }
            target = (2 * target).min(self.record_limit());
        }
    }

    /// The text, its cells and its fields must all fit the budget.
    fn record_limit(&self) -> usize {
        (self.engine.memory / 4)
            .min(1 << 30)
            .max(self.engine.sizes.large_record)
            .max(self.chunk_size)
            .max(1 << 20)
    }

    fn chunk(&mut self, text: Slice, syntax: Syntax) -> Chunk {
        let (after, options, kernel) = (
            self.syntax.clone(),
            Arc::clone(&self.options),
            self.engine.kernel,
        );
        let (buffers, is_first) = (
            Arc::clone(&self.stream.buffers),
            std::mem::take(&mut self.is_first),
        );
        self.with_pending(text.len(), move |batch| {
            let mut bytes = std::mem::take(&mut batch.text);
            text.load(&mut bytes, &buffers)?;
            if is_first
                || options
                    .sieve
                    .as_ref()
                    .is_none_or(|sieve| sieve.is_match(bytes.as_slice()))
            {
                let Census { lines, is_ascii } = lines::census(kernel, bytes.as_slice());
                syntax.decode(
                    &after,
                    &mut Decoder {
                        is_ascii,
                        ..Decoder::new(bytes.as_slice(), batch, &options, kernel)
                    },
                    is_first,
                );
                batch.lines = lines;
            }
            batch.text = bytes;
            Ok(())
        })
    }

    /// A chunk that also carries the large grids and the warnings that are waiting.
    fn with_pending(
        &mut self,
        weight: usize,
        fill: impl FnOnce(&mut Batch) -> Result<()> + Send + 'static,
    ) -> Chunk {
        let (large, warnings) = (
            std::mem::take(&mut self.large),
            std::mem::take(&mut self.warnings),
        );
        let weight = if large.is_empty() { weight } else { ALONE };
        let fill = move |batch: &mut Batch| {
            let hidden_lines: u64 = large.iter().map(|large| large.lines).sum();
            (batch.large, batch.warnings) = (large, warnings);
            fill(batch)?;
            batch.lines += hidden_lines;
            Ok(())
        };
        Chunk {
            origin: Arc::clone(&self.origin),
            weight,
            fill: Box::new(fill),
        }
    }

    fn read_large(
        &mut self,
        style: Style,
        declared: Option<[u64; 2]>,
        stand_in: std::ops::Range<usize>,
        stop: &Stop<'_>,
    ) -> Result<()> {
        let reader = LargeReader {
            engine: &self.engine,
            name: &self.origin.name,
            style,
            declared,
            wants_raw: self.options.wants_raw,
            large_use: self.large_use,
        };
        let mut large = reader.read(&mut self.stream, stop)?;
        // If more grids follow, the guess that one fills the rest of the file would fail again.
        if matches!(self.large_use, Use::Answer(_)) {
            self.large_use = Use::Once;
        }
        if let Err(failure) = &mut large.grid {
            failure.offset = stand_in.start;
        }
        self.large.push(Large { stand_in, ..large });
        Ok(())
    }

    /// If the format is one of plain rows, reads the large block that the buffer starts with.
    fn large_rows(&mut self, stop: &Stop<'_>) -> Result<Option<Chunk>> {
        let text = self.stream.buffered();
        let (start, first_row, dialect, declared) = match &mut self.syntax {
            Syntax::Matrix(matrix) => {
                let start = matrix.first_row(text, 0);
                (start, start, matrix.dialect.settled(&text[start..]), None)
            }
            Syntax::Judge { found, .. } => {
                let start = judge_text::skip_filler(text, 0);
                let Some(declared) = judge_text::counts(
                    lines::complete(text),
                    start.min(lines::complete(text).len()),
                ) else {
                    return Ok(None);
                };
                *found += 1;
                (
                    start,
                    lines::next(text, start),
                    Dialect::JUDGE,
                    Some(declared),
                )
            }
            _ => return Ok(None),
        };
        if first_row == text.len() && declared.is_none() {
            return Ok(None);
        }
        let lead = text[..first_row].to_vec();
        self.stream.discard(first_row);
        self.read_large(
            Style::Rows(dialect),
            declared,
            first_row..first_row + 1,
            stop,
        )?;
        Ok(Some(self.lone_large(lead, start)))
    }

    /// The chunk of one record that is the last large text, after `lead`, in which the record starts at `start`.
    fn lone_large(&mut self, mut lead: Vec<u8>, start: usize) -> Chunk {
        let (options, kernel) = (Arc::clone(&self.options), self.engine.kernel);
        self.is_first = false;
        self.with_pending(0, move |batch| {
            lead.push(b'_');
            let body = Body::Large(batch.large.len() - 1);
            Decoder::new(&lead, batch, &options, kernel).bare_body(start..lead.len(), body, None);
            batch.text.extend(&lead);
            batch.lines = lines::count(&lead);
            Ok(())
        })
    }

    /// If the first `size` buffered bytes end inside a long literal, reads it and leaves a stand-in in its place.
    fn cut_out_literal(&mut self, size: usize, stop: &Stop<'_>) -> Result<bool> {
        let text = &self.stream.buffered()[..size];
        let has_literals = matches!(
            self.syntax,
            Syntax::Json(_) | Syntax::Table(_) | Syntax::Pasted
        );
        let after_stand_ins = |&start: &usize| {
            self.large
                .last()
                .is_none_or(|large| start >= large.stand_in.end)
        };
        let Some(start) = large::open_literal(text, self.engine.sizes.large_record / 2)
            .filter(|start| has_literals && after_stand_ins(start))
        else {
            return Ok(false);
        };
        let mut lead = text[..start].to_vec();
        let commas = text[start..].iter().take(4096).any(|&byte| byte == b',');
        lead.extend(decoder::stand_in(self.large.len()).bytes());
        self.stream.discard(start + 1);
        // The outer bracket stays in the chunk.
        self.read_large(Style::Literal { commas }, None, start + 1..lead.len(), stop)?;
        self.stream.unread(&lead);
        Ok(true)
    }

    /// Gives up on the first line of a record that has no end within the limit.
    fn too_large(&mut self, stop: &Stop<'_>) -> Result<Chunk> {
        let text = self.stream.buffered();
        let start = lines::skip_space(text, 0).min(
            self.large
                .first()
                .map_or(usize::MAX, |large| large.stand_in.start),
        );
        let lead = text[..start].to_vec();
        self.stream.discard(start);
        let mut raw = self.options.wants_raw.then(Spool::new).transpose()?;
        let line_end = |text: &[u8]| Some(lines::end(text, 0)).filter(|&end| end < text.len());
        large::skip_until(&mut self.stream, stop, line_end, |text| {
            raw.as_mut().map_or(Ok(()), |raw| raw.append(text))
        })?;
        if let Syntax::Json(place @ (Place::InList | Place::AfterItem)) = &mut self.syntax {
            *place = Place::Unsure;
        }
        let error = Error::limit(format_args!(
            "the record passes the limit of {} of text outside its grid's rows, a quarter of --memory; \
             perhaps a quote or bracket is never closed",
            units::size(self.record_limit() as u128)
        ));
        let lines = self.large.drain(..).map(|large| large.lines).sum();
        let (grid, raw) = (
            Err(Failure {
                offset: start,
                lines_on: 0,
                error,
            }),
            raw.map(|spool| (spool.file, 0..spool.len)),
        );
        self.large.push(Large {
            stand_in: start..start + 1,
            lines,
            grid,
            raw,
        });
        Ok(self.lone_large(lead, start))
    }

    /// The record that judge text lacks at its end, or a warning that it has too many.
    fn miscount(&mut self) -> Option<Chunk> {
        let Syntax::Judge { declared, found } = &mut self.syntax else {
            return None;
        };
        let (declared, found) = (
            declared.take().filter(|declared| declared != found)?,
            *found,
        );
        let message = format!(
            "the first line declares {}, but the file ends after {found}",
            counted(declared, "dungeon")
        );
        Some(self.with_pending(0, move |batch| {
            if found > declared {
                batch.warnings.push(message);
            } else {
                let body = batch.failure(0, Error::invalid(message));
                batch.push(body);
            }
            Ok(())
        }))
    }
}
