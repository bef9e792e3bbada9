//! The text of a large grid, cut into parts that can be parsed apart: whole rows, or a stretch of one row.

use memchr::{memchr, memchr_iter, memrchr};

use super::flaw::Flaw;
use super::literal::Literal;
use super::rows::{self, Dialect, Rows};
use crate::grid::Shape;
use crate::grid::cells::Cells;
use crate::text::lines;
use crate::text::number;
use crate::text::scan::Scanner;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Style {
    /// The inside of a literal in square brackets.
    Literal {
        commas: bool,
    },
    Rows(Dialect),
}

/// How a part joins its neighbours.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Edges {
    pub starts_in_row: bool,
    /// The part then ends with the separator before the row's next cell.
    pub ends_in_row: bool,
}

impl Style {
    /// The first place after the start of any stretch where a row starts.
    pub fn first_row_start(self, text: &[u8]) -> Option<usize> {
        match self {
            Self::Literal { .. } => memchr(b'[', text),
            Self::Rows(_) => lines::first_end(text),
        }
    }

    /// The length and the edges of the longest part that `text` starts with.
    pub fn cut(self, text: &[u8], starts_in_row: bool) -> Option<(usize, Edges)> {
        let row_start = match self {
            _ if starts_in_row => self.first_row_start(text),
            Self::Literal { .. } => memrchr(b'[', text),
            Self::Rows(_) => Some(lines::complete(text).len()),
        };
        match row_start.filter(|&at| at > 0) {
            Some(at) => Some((
                at,
                Edges {
                    starts_in_row,
                    ends_in_row: false,
                },
            )),
            None => self.last_cell_start(text).map(|at| {
                (
                    at,
                    Edges {
                        starts_in_row,
                        ends_in_row: true,
                    },
                )
            }),
        }
    }

    /// Just after the last separator that stands between two cells.
    fn last_cell_start(self, text: &[u8]) -> Option<usize> {
        let separator = match self {
            Self::Literal { commas } => {
                if commas {
                    b','
                } else {
                    b' '
                }
            }
            Self::Rows(_) if rows::is_comment(text, 0) || memchr(b'#', text).is_some() => {
                return None;
            }
            Self::Rows(dialect) => dialect.delimiter.unwrap_or(b','),
        };
        let mut quotes = memchr_iter(b'"', text).count();
        (1..text.len())
            .rev()
            .find(|&at| {
                quotes -= usize::from(text[at] == b'"');
                let is_separator = text[at] == separator || separator == b' ' && text[at] == b'\t';
                is_separator
                    && quotes.is_multiple_of(2)
                    && matches!(text[at - 1], b'0'..=b'9' | b'"' | b')' | b'.')
                    && {
                        let next = lines::skip(text, at + 1, |byte| {
                            byte.is_ascii_whitespace() && byte != b'\t'
                        });
                        let next = next + usize::from(lines::byte(text, next) == b'"');
                        (number::starts_at(text, next) || lines::byte(text, next) == b'n')
                            && !(matches!(self, Self::Rows(_))
                                && text[at..next].iter().any(|&byte| lines::is_end(byte)))
                    }
            })
            .map(|at| at + 1)
    }

    /// Parses one part. Returns the rows before any flaw, and where the grid ends if that is in this part.
    pub fn parse(
        self,
        text: &[u8],
        edges: Edges,
        scanner: &mut Scanner,
        cells: &mut Cells,
    ) -> (Shape, Result<Option<usize>, Flaw>) {
        let text = &text[..text.len() - usize::from(edges.ends_in_row)];
        match self {
            Self::Rows(dialect) => {
                let dialect = if edges.starts_in_row {
                    Dialect {
                        margin: 0,
                        index: false,
                        ..dialect
                    }
                } else {
                    dialect
                };
                let mut rows = Rows::new(text, dialect, scanner, cells);
                let end = rows.block(0);
                (rows.shape, end)
            }
            Self::Literal { commas } => {
                // A stretch of a row gets the brackets that make it a row. The first takes the place of a space.
                let spaces = if edges.starts_in_row {
                    lines::skip_space(text, 0)
                } else {
                    0
                };
                let (opener, closer) = (
                    &b"["[..usize::from(edges.starts_in_row)],
                    &b"]"[..usize::from(edges.ends_in_row)],
                );
                let bracketed = (opener.len() + closer.len() > 0)
                    .then(|| [opener, &text[spaces..], closer].concat());
                let mut literal =
                    Literal::new(bracketed.as_deref().unwrap_or(text), scanner, cells);
                literal.commas = Some(commas);
                let end = literal.rows(0, b']');
                let in_text =
                    |at: usize| (at + spaces).saturating_sub(opener.len()).min(text.len());
                (
                    literal.shape,
                    end.map(|end| end.map(in_text)).map_err(|flaw| Flaw {
                        offset: in_text(flaw.offset),
                        ..flaw
                    }),
                )
            }
        }
    }
}
