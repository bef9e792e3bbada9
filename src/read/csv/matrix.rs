//! Matrices: numbers only, one grid row a line, with blank lines between dungeons.

use std::ops::Range;
use std::sync::Arc;

use super::labels;
use super::rows::{Dialect, Rows};
use super::split::Splitter;
use crate::read::large::{Ending, LargeStart, Style};
use crate::read::mapper::Mapper;
use crate::read::node::Node;
use crate::read::syntax::{Frame, Syntax, Window};
use crate::text::decode::utf8;
use crate::text::{lines, number};

#[derive(Default)]
pub(super) struct Matrix {
    pub dialect: Dialect,
    /// Whether the first block has a title. Only then may the others.
    pub has_titles: bool,
    /// The first block's header. Only if it has one may the others.
    pub header: Option<Arc<[u8]>>,
    /// Whether the next line is the first row, since the block's header has been passed.
    is_past_header: bool,
    splitter: Splitter,
}

impl Matrix {
    pub fn new(dialect: Dialect) -> Self {
        Self {
            dialect,
            ..Self::default()
        }
    }

    fn cells(&mut self, line: &[u8]) -> Vec<Vec<u8>> {
        let mut cells = self.splitter.words(line, self.dialect.delimiter_of(line));
        cells.drain(..self.dialect.margin.min(cells.len()));
        cells
    }

    fn is_header(&mut self, line: &[u8]) -> bool {
        if self.is_past_header {
            return false;
        }
        let Some(header) = self.header.clone() else {
            return false;
        };
        let cells = self.cells(line);
        let counts_too =
            labels::count_from(0, &cells) && labels::count_from(0, &self.cells(&header));
        *header == *line || labels::labels(&cells).is_some() || counts_too
    }

    fn may_be_title(&self, line: &[u8]) -> bool {
        self.has_titles && !self.is_past_header && !number::starts_at(line, 0)
    }

    fn is_bad_row(&mut self, line: &[u8], below: &[u8]) -> bool {
        let delimiter = Some(self.dialect.delimiter_of(below));
        let width = self.cells(below).len();
        labels::is_bad_row_above(&self.cells(line), delimiter, width)
    }
}

impl Syntax for Matrix {
    fn frame(&mut self, window: Window<'_>, at: usize) -> Option<Frame> {
        let text = window.text;
        let end = window.line_end(at)?;
        let line = utf8(&text[at..end]);
        let line = line.as_bytes();
        let next = lines::skip_end(text, end);
        if super::is_blank(line) {
            self.is_past_header &= self.dialect.spans_blanks;
            return Some(Frame::Skip(next));
        }
        if super::is_comment(line) {
            return Some(Frame::Skip(next));
        }
        if self.is_header(line) {
            self.is_past_header = true;
            return Some(Frame::Skip(next));
        }
        if self.may_be_title(line) {
            let below = utf8(&text[next..window.line_end(next)?]);
            let below = below.as_bytes();
            // Above another title, the width of a line tells nothing.
            let below = if number::starts_at(below, 0) {
                below
            } else {
                &[]
            };
            if !self.is_bad_row(line, below) {
                return Some(Frame::Skip(next));
            }
        }

        let is_end =
            |&(_, line): &(usize, &[u8])| !self.dialect.spans_blanks && super::is_blank(line);
        let block_end = match lines::from(text, next).find(is_end) {
            Some((blank, _)) => window.line_end(blank).map(|_| blank)?,
            None if window.is_last => text.len(),
            None => return None,
        };
        Some(self.frame_large(at..block_end))
    }

    fn parse(&self, record: Range<usize>, mapper: &mut Mapper<'_>) {
        if let Some(large) = mapper.large_at(record.end) {
            return mapper.bare(record, Ok(Node::Large(large)), None);
        }
        let text = &mapper.text[..record.end];
        let mut rows = Rows::new(
            text,
            self.dialect,
            &mut mapper.parsers,
            &mut mapper.batch.cells,
        );
        let grid = rows.block(record.start).map(|_| Node::Parsed(rows.shape));
        mapper.bare(record, grid, None);
    }

    fn seam(&self, stretch: &[u8]) -> Option<usize> {
        if self.dialect.spans_blanks {
            return None;
        }
        lines::find_later(lines::complete(stretch), super::is_blank)
    }

    fn large_grid(&self, text: &[u8]) -> Option<LargeStart> {
        // An unfinished first line may yet turn out to be a header or a comment.
        let is_surely_a_row = self.header.is_none() || self.is_past_header;
        if super::is_filler(text) || !is_surely_a_row && lines::first_end(text).is_none() {
            return None;
        }
        let dialect = Dialect {
            delimiter: Some(self.dialect.delimiter_of(text)),
            ..self.dialect
        };
        Some(LargeStart {
            record_start: 0,
            at: 0,
            style: Style::Rows(dialect),
            ending: if dialect.spans_blanks {
                Ending::EndOfInput
            } else {
                Ending::BlankLine
            },
        })
    }

    fn frame_large(&mut self, record: Range<usize>) -> Frame {
        self.is_past_header = false;
        Frame::Record(record)
    }

    fn abandon_record(&mut self) {
        self.is_past_header = false;
    }

    fn is_at_top(&self) -> bool {
        !self.is_past_header
    }

    fn duplicate(&self) -> Box<dyn Syntax> {
        Box::new(Self {
            header: self.header.clone(),
            splitter: Splitter::default(),
            ..*self
        })
    }
}
