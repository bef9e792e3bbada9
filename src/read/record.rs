//! Records as the readers hand them to a task: a dungeon with its id, fields and place, a batch at a time.

use std::borrow::Cow;
use std::cell::Cell;
use std::fs::File;
use std::ops::Range;
use std::sync::Arc;

use super::value::Value;
use crate::error::{Error, Printable, Result};
use crate::grid::cells::{Buffer, CellSpan, Cells};
use crate::grid::source::{Dungeon, Source};
use crate::grid::{Shape, View};
use crate::runtime::pipeline::Stop;
use crate::text::lines;

/// The input that a batch came from.
#[derive(Debug, Default)]
pub(crate) struct Origin {
    pub name: String,
    /// Which input of the run this is, from 0.
    pub index: usize,
    /// The lines before the first record, or `None` if the format has no lines.
    pub skipped_lines: Option<u64>,
    /// The records before the first, as for a shard.
    pub skipped_records: u64,
    /// What a file of rejected records needs at its top, and after each record, to be read again.
    pub header: Vec<u8>,
    pub record_end: &'static [u8],
    /// The answers, in order, from the `.ans` or `.out` file beside an `.in` file.
    pub labels: Vec<String>,
    /// Whether the dungeons are blocks of a matrix that may have been meant as one.
    pub may_be_one_grid: bool,
}

/// Fills a batch, on a worker.
pub(crate) type Fill = Box<dyn FnOnce(&mut Batch) -> Result<()> + Send>;

/// Whole records that are still to be decoded.
pub(crate) struct Chunk {
    pub origin: Arc<Origin>,
    /// The bytes that it holds while it is in flight.
    pub weight: usize,
    pub fill: Fill,
}

/// Where chunks come from: a reader or a generator.
pub(crate) trait Feed: Send {
    fn next(&mut self, stop: &Stop<'_>) -> Result<Option<Chunk>>;
}

/// Bytes in a batch's `text`, or past its end in `made`.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Span {
    start: u32,
    end: u32,
}

impl From<Range<usize>> for Span {
    #[inline]
    fn from(range: Range<usize>) -> Self {
        Self {
            start: range.start as u32,
            end: range.end as u32,
        }
    }
}

impl Span {
    #[inline]
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// A [`Value`] inside a batch.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Held {
    Json(Span),
    Text(Span),
    Grid,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Body {
    Cells(CellSpan, Shape),
    /// An index into `Batch::large`.
    Large(usize),
    /// An index into `Batch::failures`.
    Bad(usize),
    /// An answer, which needs no dungeon.
    FieldsOnly,
    /// Left out by `--where`; it only keeps its position.
    Skipped,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Entry {
    /// The record as it was written.
    pub raw: Span,
    pub id: Option<Held>,
    /// A range of `Batch::fields`.
    pub fields: Span,
    pub body: Body,
}

#[derive(Clone, Debug)]
pub(crate) struct Failure {
    /// The fault lies `lines_on` lines after this offset in the text.
    pub offset: usize,
    pub lines_on: u64,
    pub error: Error,
}

/// Text that was too long for a chunk and was cut out of it, with the grid that it held.
#[derive(Clone)]
pub(crate) struct Large {
    /// What stands for it in the batch's text.
    pub stand_in: Range<usize>,
    pub lines: u64,
    pub grid: Result<Arc<dyn Source>, Failure>,
    /// The text itself, if it is in a file.
    pub raw: Option<(Arc<File>, Range<u64>)>,
}

/// How much came before a batch.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Start {
    /// Records and lines in the same input.
    pub position: u64,
    pub line: u64,
    /// Records in the whole run, apart from skipped ones.
    pub index: u64,
}

/// The records of one chunk, in flat buffers that are used again.
#[derive(Default)]
pub(crate) struct Batch {
    pub text: Buffer<u8>,
    /// Bytes that are not in `text` as they stand.
    pub made: Vec<u8>,
    pub cells: Cells,
    pub entries: Vec<Entry>,
    pub fields: Vec<(Span, Held)>,
    pub failures: Vec<Failure>,
    pub large: Vec<Large>,
    pub warnings: Vec<String>,
    pub lines: u64,
    pub skipped: u64,
    pub start: Start,
    /// The last offset whose line was asked for, and the lines before it.
    counted: Cell<(usize, u64)>,
}

impl Batch {
    pub fn clear(&mut self) {
        self.text.clear();
        self.made.clear();
        self.cells.clear();
        self.entries.clear();
        self.fields.clear();
        self.failures.clear();
        self.large.clear();
        (self.lines, self.skipped, self.start) = (0, 0, Start::default());
        self.counted.take();
    }

    /// Adds a record that is nothing but its body.
    #[inline]
    pub fn push(&mut self, body: Body) {
        self.entries.push(Entry {
            raw: Span::default(),
            id: None,
            fields: Span::default(),
            body,
        });
    }

    /// Closes the open grid.
    #[inline]
    pub fn grid(&mut self, shape: Shape) -> Body {
        Body::Cells(self.cells.finish(), shape)
    }

    pub fn source(&mut self, source: Arc<dyn Source>) -> Body {
        self.large.push(Large {
            stand_in: 0..0,
            lines: 0,
            grid: Ok(source),
            raw: None,
        });
        Body::Large(self.large.len() - 1)
    }

    /// Drops the open grid.
    pub fn failure(&mut self, offset: usize, error: Error) -> Body {
        self.cells.discard();
        self.failures.push(Failure {
            offset,
            lines_on: 0,
            error,
        });
        Body::Bad(self.failures.len() - 1)
    }

    pub fn records<'a>(&'a self, origin: &'a Origin) -> impl Iterator<Item = RecordView<'a>> {
        let kept = self
            .entries
            .iter()
            .zip(self.start.position + 1..)
            .filter(|(entry, _)| !matches!(entry.body, Body::Skipped));
        kept.zip(self.start.index..)
            .map(move |((entry, position), index)| RecordView {
                batch: self,
                origin,
                entry,
                position,
                index,
            })
    }

    #[inline(always)]
    fn bytes(&self, span: Span) -> &[u8] {
        let (text, range) = (self.text.as_slice(), span.range());
        if range.start < text.len() {
            &text[range]
        } else {
            &self.made[range.start - text.len()..range.end - text.len()]
        }
    }

    #[inline(always)]
    fn value(&self, held: Held) -> Value<'_> {
        match held {
            Held::Json(span) => Value::Json(self.bytes(span)),
            Held::Text(span) => Value::Text(self.bytes(span)),
            Held::Grid => Value::Grid,
        }
    }

    /// Lines are counted only for messages, which ask in rising order.
    fn lines_before(&self, offset: usize) -> u64 {
        let text = self.text.as_slice();
        // An offset inside a line end belongs to the line that it ends.
        let offset = if lines::is_end(lines::byte(text, offset)) {
            offset
                - text[..offset]
                    .iter()
                    .rev()
                    .take(2)
                    .take_while(|&&byte| byte == b'\r')
                    .count()
        } else {
            offset.min(text.len())
        };
        let (from, before) = Some(self.counted.get())
            .filter(|&(from, _)| from <= offset)
            .unwrap_or_default();
        let counted = before + lines::count(&text[from..offset]);
        self.counted.set((offset, counted));
        counted
            + self
                .large
                .iter()
                .filter(|large| large.stand_in.end <= offset)
                .map(|large| large.lines)
                .sum::<u64>()
    }
}

#[derive(Clone, Copy)]
pub(crate) struct RecordView<'a> {
    batch: &'a Batch,
    entry: &'a Entry,
    pub origin: &'a Origin,
    /// In its input, from 1.
    pub position: u64,
    /// In the run, from 0.
    pub index: u64,
}

impl<'a> RecordView<'a> {
    #[inline(always)]
    pub fn own_id(&self) -> Option<Value<'a>> {
        Some(self.batch.value(self.entry.id?))
    }

    /// The record's own id as text, else its position.
    pub fn id(&self) -> Cow<'a, str> {
        self.own_id()
            .map_or_else(|| self.position.to_string().into(), Value::text)
    }

    /// The id, and the file too if there are several.
    pub fn name(&self, with_file: bool) -> String {
        if with_file {
            format!("{} in {}", self.id(), self.origin.name)
        } else {
            self.id().into_owned()
        }
    }

    /// Every field but the id.
    #[inline(always)]
    pub fn fields(&self) -> impl Iterator<Item = (&'a [u8], Value<'a>)> + use<'a> {
        let batch = self.batch;
        let own = batch.fields[self.entry.fields.range()]
            .iter()
            .map(|&(name, value)| (batch.bytes(name), batch.value(value)));
        let label = self.origin.labels.get(self.position as usize - 1);
        own.chain(label.map(|label| (b"expected".as_slice(), Value::Text(label.as_bytes()))))
    }

    /// The first field of this name, in any case.
    #[inline]
    pub fn field(&self, name: &str) -> Option<Value<'a>> {
        self.fields()
            .find(|(found, _)| found.eq_ignore_ascii_case(name.as_bytes()))
            .map(|(_, value)| value)
    }

    /// Why the record could not be read.
    pub fn failure(&self) -> Option<&'a Failure> {
        match self.entry.body {
            Body::Bad(index) => Some(&self.batch.failures[index]),
            Body::Large(index) => self.batch.large[index].grid.as_ref().err(),
            _ => None,
        }
    }

    /// The shape of the dungeon, if the record has one.
    #[inline]
    pub fn shape(&self) -> Option<Shape> {
        match self.entry.body {
            Body::Cells(_, shape) => Some(shape),
            Body::Large(index) => self.batch.large[index]
                .grid
                .as_ref()
                .ok()
                .map(|grid| grid.shape()),
            _ => None,
        }
    }

    #[inline(always)]
    pub fn dungeon(&self) -> Result<Dungeon<'a>> {
        match self.entry.body {
            Body::Cells(span, shape) => Ok(Dungeon::Small(View::new(
                self.batch.cells.get(span, shape.rows * shape.cols),
                shape,
            ))),
            Body::Large(index) if self.failure().is_none() => self.batch.large[index]
                .grid
                .as_ref()
                .map(Dungeon::Large)
                .map_err(|failure| failure.error.clone()),
            _ => Err(self.failure().map_or_else(
                || Error::invalid("no dungeon"),
                |failure| failure.error.clone(),
            )),
        }
    }

    /// The line of the fault, else the record's first line; its position where the format has no lines.
    pub fn line(&self) -> u64 {
        let Some(skipped) = self.origin.skipped_lines else {
            return self.position;
        };
        let (offset, lines_on) = self
            .failure()
            .map_or((self.entry.raw.range().start, 0), |at| {
                (at.offset, at.lines_on)
            });
        skipped + self.batch.start.line + self.batch.lines_before(offset) + lines_on + 1
    }

    /// The file and line, to go in front of a message.
    pub fn place(&self) -> String {
        let name = Printable(&self.origin.name);
        match self.origin.skipped_lines {
            Some(_) => format!("{name}:{}", self.line()),
            None => format!("{name}: dungeon {}", self.position),
        }
    }

    /// The record as it was written.
    pub fn raw(&self) -> Vec<Raw> {
        let (mut parts, mut range) = (Vec::new(), self.entry.raw.range());
        for large in &self.batch.large {
            if let Some((file, bytes)) = large
                .raw
                .clone()
                .filter(|_| range.contains(&large.stand_in.start))
            {
                parts.push(Raw::Bytes(
                    self.batch
                        .bytes((range.start..large.stand_in.start).into())
                        .to_vec(),
                ));
                parts.push(Raw::File(file, bytes));
                range.start = large.stand_in.end.min(range.end);
            }
        }
        parts.push(Raw::Bytes(self.batch.bytes(range.into()).to_vec()));
        parts
    }

    /// Tells the cases of one written record from those of the next.
    pub fn raw_range(&self) -> Range<usize> {
        self.entry.raw.range()
    }
}

/// Part of a record as it was written.
pub(crate) enum Raw {
    Bytes(Vec<u8>),
    File(Arc<File>, Range<u64>),
}
