//! Cuts the text of a large grid into parts that can be parsed apart: whole rows, or a stretch of
//! one row.

use memchr::{memchr, memrchr};

use crate::grid::Shape;
use crate::grid::cells::Cells;
use crate::read::csv::{Dialect, Rows};
use crate::read::parse_error::ParseError;
use crate::read::parsers::Parsers;
use crate::read::text::literal::{self, Separator};
use crate::text::lines::{self, byte, skip};
use crate::text::number;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Style {
    /// Rows in square brackets.
    Literal(Separator),
    /// One row a line. The delimiter is known.
    Rows(Dialect),
}

/// A place where one part ends and the next starts.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Cut {
    pub at: usize,
    /// Whether it is just after the separator between two cells, and not between two rows.
    pub is_in_row: bool,
}

impl Cut {
    pub fn between_rows(at: usize) -> Self {
        Self {
            at,
            is_in_row: false,
        }
    }
}

/// How a part joins its neighbours.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Edges {
    pub starts_in_row: bool,
    pub ends_in_row: bool,
}

impl Style {
    /// The first row of a grid that starts `text`, if a second one starts there too.
    pub(super) fn first_row(self, text: &[u8]) -> Option<&[u8]> {
        Some(&text[..1 + self.first_row_start(text.get(1..)?)?])
    }

    fn first_row_start(self, stretch: &[u8]) -> Option<usize> {
        match self {
            Self::Literal(_) => memchr(b'[', stretch),
            Self::Rows(_) => lines::first_end(stretch),
        }
    }

    fn last_row_start(self, stretch: &[u8]) -> usize {
        match self {
            Self::Literal(_) => memrchr(b'[', stretch).unwrap_or(0),
            Self::Rows(_) => lines::start(stretch, stretch.len()),
        }
    }

    /// The first cut in `text` from `from` on: between rows if one is within `reach`, else between
    /// cells. Two neighbours search the same bytes, and so agree on it.
    pub(super) fn cut_after(self, text: &[u8], from: usize, reach: usize) -> Option<Cut> {
        let stretch = &text[from..from + reach];
        if let Some(row) = self.first_row_start(stretch) {
            return Some(Cut::between_rows(from + row));
        }
        let separator = match self {
            Self::Literal(Separator::Comma) => b',',
            Self::Literal(Separator::Space) => b' ',
            Self::Rows(dialect) => dialect.delimiter.unwrap_or(b','),
        };
        let parts_cells = |&at: &usize| {
            if stretch[at] != separator
                || !matches!(stretch[at - 1], b'0'..=b'9' | b'"' | b')' | b'.')
            {
                return false;
            }
            let next = skip(stretch, at + 1, |byte| byte == b' ');
            number::starts_at(stretch, next) || matches!(byte(stretch, next), b'"' | b'n')
        };
        let at = from + (1..reach).find(parts_cells)? + 1;
        Some(Cut {
            at,
            is_in_row: true,
        })
    }

    /// Where the part from `start` on ends: after about `size` bytes, and at `end` at the latest.
    pub(super) fn part_end(self, text: &[u8], start: Cut, end: Cut, size: usize) -> Cut {
        let from = if start.is_in_row {
            start.at
        } else {
            end.at.min(start.at + size)
        };
        if let Some(row) = self.first_row_start(&text[from..end.at]) {
            return Cut::between_rows(from + row);
        }
        match self.last_row_start(&text[start.at..end.at]) {
            row @ 1.. if end.is_in_row => Cut::between_rows(start.at + row),
            _ => end,
        }
    }

    /// Parses one part into the open grid of `cells`. `shape` counts the rows before any fault.
    pub(super) fn parse(
        self,
        text: &[u8],
        edges: Edges,
        parsers: &mut Parsers,
        cells: &mut Cells,
        shape: &mut Shape,
    ) -> Result<(), ParseError> {
        let text = if edges.ends_in_row {
            &text[..text.len() - 1]
        } else {
            text
        };
        match self {
            Self::Rows(_) if edges.ends_in_row && memchr(b'#', text).is_some() => Err(
                ParseError::invalid(0, "a row this wide cannot have a comment"),
            ),
            Self::Rows(mut dialect) => {
                if edges.starts_in_row {
                    dialect.margin = 0;
                    dialect.has_index = false;
                }
                let mut rows = Rows::new(text, dialect, parsers, cells);
                let end = rows.block(0);
                *shape = rows.shape;
                match end? {
                    blank if blank < text.len() => {
                        Err(ParseError::invalid(blank, "a blank line ends the grid"))
                    }
                    _ => Ok(()),
                }
            }
            Self::Literal(separator) if edges == Edges::default() => {
                literal::some_rows(text, separator, parsers, cells, shape)
            }
            Self::Literal(separator) => {
                // A stretch of a row gets the brackets that make it a row.
                let opener: &[u8] = if edges.starts_in_row { b"[" } else { b"" };
                let closer: &[u8] = if edges.ends_in_row { b"]" } else { b"" };
                let row = [opener, text.trim_ascii_start(), closer].concat();
                let parsed = literal::some_rows(&row, separator, parsers, cells, shape);
                parsed.map_err(|error| {
                    let offset = error.offset.min(text.len());
                    error.moved_to(offset)
                })
            }
        }
    }
}
