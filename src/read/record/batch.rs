//! The records of one chunk, in flat buffers that are used again.

use std::ops::Range;
use std::sync::{Arc, Mutex};

use super::{Origin, RecordView, Start};
use crate::error::Error;
use crate::grid::cells::{Buffer, CellSpan, Cells};
use crate::grid::source::{Dungeon, Source};
use crate::grid::{Grid, Shape, View};
use crate::read::node::Gap;
use crate::read::typed::TypedColumn;
use crate::read::value::Value;
use crate::sys::lock;
use crate::text::lines;

/// A range that is half the size. Of bytes, it lies in a batch's `text`, or past its end in `made`.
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
    /// An index into `Batch::sources`.
    Large(u32),
    /// An index into `Batch::columns`, and a row.
    Typed(u32, u32),
}

/// A record's dungeon, or why it has none.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Body {
    Cells(CellSpan, Shape),
    /// An index into `Batch::sources`.
    Large(usize),
    /// `Batch::owned`.
    Owned,
    /// An index into `Batch::failures`.
    Bad(usize),
    /// A record that needs no grid, such as an answer.
    FieldsOnly,
    /// Left out by a filter; it only keeps its position.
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

impl Failure {
    pub fn new(offset: usize, error: Error) -> Self {
        Self {
            offset,
            lines_on: 0,
            error,
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Warning {
    /// Of several warnings on one topic in one input, only the first is shown.
    pub topic: Option<&'static str>,
    pub about: About,
    pub message: String,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum About {
    Run,
    Input,
    /// A place in the batch's text.
    Offset(usize),
}

impl Warning {
    pub fn on_input(message: String) -> Self {
        Self {
            topic: None,
            about: About::Input,
            message,
        }
    }

    pub fn on_run(message: String) -> Self {
        Self {
            about: About::Run,
            ..Self::on_input(message)
        }
    }
}

#[derive(Default)]
pub(crate) struct Batch {
    pub text: Buffer<u8>,
    /// Where `text` lacks the cells of large grids.
    pub gaps: Vec<Gap>,
    /// Names and values that are not in `text` as they stand.
    pub made: Vec<u8>,
    pub cells: Cells,
    pub sources: Vec<Arc<dyn Source>>,
    pub columns: Vec<Arc<dyn TypedColumn>>,
    /// The column of the ids, which tells their type even where one is null.
    pub id_column: Option<Arc<dyn TypedColumn>>,
    /// The grid of a batch that is one owned record.
    pub owned: Grid,
    pub entries: Vec<Entry>,
    pub fields: Vec<(Span, Held)>,
    pub failures: Vec<Failure>,
    pub warnings: Vec<Warning>,
    /// The fields that the options name, and that some record here has.
    pub paths_found: Vec<String>,
    pub lines: u64,
    /// The entries that a filter left out.
    pub skipped: u64,
    pub start: Start,
    last_counted: Mutex<LineCount>,
}

#[derive(Clone, Copy, Default)]
struct LineCount {
    offset: usize,
    lines_before: u64,
}

impl Batch {
    pub fn clear(&mut self) {
        self.text.clear();
        self.gaps.clear();
        self.lines = 0;
        self.start = Start::default();
        self.last_counted = Mutex::default();
        self.clear_records();
    }

    /// Forgets what has been read from the text.
    pub fn clear_records(&mut self) {
        self.made.clear();
        self.cells.clear();
        self.sources.clear();
        self.columns.clear();
        self.id_column = None;
        self.entries.clear();
        self.fields.clear();
        self.failures.clear();
        self.warnings.clear();
        self.paths_found.clear();
        self.skipped = 0;
    }

    /// The number of records, apart from those that a filter left out.
    pub fn len(&self) -> usize {
        self.entries.len() - self.skipped as usize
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
        self.sources.push(source);
        Body::Large(self.sources.len() - 1)
    }

    /// Drops the open grid.
    pub fn failure(&mut self, offset: usize, error: Error) -> Body {
        self.failed(Failure::new(offset, error))
    }

    pub fn failed(&mut self, failure: Failure) -> Body {
        self.cells.discard();
        self.failures.push(failure);
        Body::Bad(self.failures.len() - 1)
    }

    /// Adds a warning, unless there is one on its topic.
    pub fn warn(&mut self, warning: Warning) {
        if self
            .warnings
            .iter()
            .all(|known| known.topic != warning.topic)
        {
            self.warnings.push(warning);
        }
    }

    pub fn records<'a>(&'a self, origin: &'a Origin) -> impl Iterator<Item = RecordView<'a>> {
        let positioned = self.entries.iter().zip(self.start.position + 1..);
        let kept = positioned.filter(|(entry, _)| !matches!(entry.body, Body::Skipped));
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
    pub fn dungeon(&self, body: Body) -> Option<Dungeon<'_>> {
        match body {
            Body::Cells(span, shape) => {
                let cells = self.cells.get(span, shape.rows * shape.cols);
                Some(Dungeon::Small(View::new(cells, shape)))
            }
            Body::Large(index) => Some(Dungeon::Large(&self.sources[index])),
            Body::Owned => Some(Dungeon::Small(self.owned.view())),
            Body::Bad(_) | Body::FieldsOnly | Body::Skipped => None,
        }
    }

    /// Keeps a value. `text` is this batch's own, which is on loan while the batch is filled.
    #[inline(always)]
    pub fn hold(&mut self, text: &[u8], value: Value<'_>) -> Held {
        match value {
            Value::Json(json) => Held::Json(self.hold_bytes(text, json)),
            Value::Text(cell) => Held::Text(self.hold_bytes(text, cell)),
            Value::Grid => Held::Grid,
            Value::Large(source) => {
                self.sources.push(Arc::clone(source));
                Held::Large(self.sources.len() as u32 - 1)
            }
            Value::Typed(column, row) => Held::Typed(self.hold_column(column), row as u32),
        }
    }

    /// Keeps bytes in place if they are part of `text`, and else as a copy.
    #[inline(always)]
    pub fn hold_bytes(&mut self, text: &[u8], bytes: &[u8]) -> Span {
        let in_text = bytes.first().and_then(|first| text.element_offset(first));
        let start = in_text.unwrap_or_else(|| {
            self.made.extend_from_slice(bytes);
            text.len() + self.made.len() - bytes.len()
        });
        (start..start + bytes.len()).into()
    }

    fn hold_column(&mut self, column: &Arc<dyn TypedColumn>) -> u32 {
        // Rows share their columns, but a search through very many would cost more than it saves.
        const SEARCHED: usize = 64;
        let mut latest = (0..self.columns.len()).rev().take(SEARCHED);
        let known = latest.find(|&index| Arc::ptr_eq(&self.columns[index], column));
        let index = known.unwrap_or_else(|| {
            self.columns.push(Arc::clone(column));
            self.columns.len() - 1
        });
        index as u32
    }

    #[inline(always)]
    pub(super) fn bytes(&self, span: Span) -> &[u8] {
        self.held_bytes(self.text.as_slice(), span)
    }

    /// What [`Self::hold_bytes`] has kept.
    #[inline(always)]
    pub fn held_bytes<'a>(&'a self, text: &'a [u8], span: Span) -> &'a [u8] {
        let range = span.range();
        if range.start < text.len() {
            &text[range]
        } else {
            &self.made[range.start - text.len()..range.end - text.len()]
        }
    }

    #[inline(always)]
    pub(super) fn value(&self, held: Held) -> Value<'_> {
        match held {
            Held::Json(span) => Value::Json(self.bytes(span)),
            Held::Text(span) => Value::Text(self.bytes(span)),
            Held::Grid => Value::Grid,
            Held::Large(index) => Value::Large(&self.sources[index as usize]),
            Held::Typed(index, row) => Value::Typed(&self.columns[index as usize], row as usize),
        }
    }

    /// The line of the input, from 1, on which an offset of the text lies.
    pub fn line_at(&self, origin: &Origin, offset: usize) -> Option<u64> {
        let gaps_before = self.gaps.iter().take_while(|gap| gap.at <= offset);
        let in_gaps: u64 = gaps_before.map(|gap| gap.grid.lines).sum();
        Some(origin.skipped_lines? + self.start.line + self.lines_before(offset) + in_gaps + 1)
    }

    /// Lines are counted only when asked for, and from the last offset if this one is later.
    fn lines_before(&self, offset: usize) -> u64 {
        let text = self.text.as_slice();
        let mut offset = offset.min(text.len());
        // The LF of a CRLF belongs to the line that it ends.
        if lines::is_end(lines::byte(text, offset)) {
            let before = text[..offset].iter().rev().take(2);
            offset -= before.take_while(|&&byte| byte == b'\r').count();
        }
        let mut count = lock(&self.last_counted);
        if offset < count.offset {
            count.lines_before -= lines::count(&text[offset..count.offset]);
        } else {
            count.lines_before += lines::count(&text[count.offset..offset]);
        }
        count.offset = offset;
        count.lines_before
    }
}
