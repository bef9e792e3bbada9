//! The fast path through a table: rows on one line each, whose cells need no unescaping.

use std::ops::Range;
use std::sync::Arc;

use super::clean_grid;
use crate::grid::Shape;
use crate::read::csv::{Header, unguarded};
use crate::read::mapper::{Mapper, Role};
use crate::read::names;
use crate::read::syntax::Shortcut;
use crate::read::value::Value;
use crate::text::lines::{self, byte};

pub(crate) struct TableShortcut<'a> {
    header: Arc<Header>,
    /// `None` until they are worked out, and empty if the table's rows are not plain.
    columns: Option<Vec<Column<'a>>>,
}

struct Column<'a> {
    name: Vec<u8>,
    /// `None` for a column with no name, or for bookkeeping. A clean row has nothing in it.
    role: Option<Role>,
    /// Its cell in the row that was scanned last.
    cell: &'a [u8],
}

impl<'a> Shortcut<'a> for TableShortcut<'a> {
    fn take_lines(&mut self, mapper: &mut Mapper<'a>, at: usize) -> usize {
        self.take_rows(mapper, at..mapper.text.len())
    }

    fn take(&mut self, mapper: &mut Mapper<'a>, record: Range<usize>) -> bool {
        self.take_rows(mapper, record.clone()) > record.start
    }
}

impl<'a> TableShortcut<'a> {
    pub fn new(header: Arc<Header>) -> Self {
        Self {
            header,
            columns: None,
        }
    }

    /// Takes the clean rows that start in `range`, and returns where the first other one starts.
    fn take_rows(&mut self, mapper: &mut Mapper<'a>, range: Range<usize>) -> usize {
        let header = &*self.header;
        let columns = self
            .columns
            .get_or_insert_with(|| columns_of(header, mapper).unwrap_or_default());
        let mut at = range.start;
        while at < range.end && !columns.is_empty() && !header.is_filler(&mapper.text[at..]) {
            let Some(row) = scan_row(mapper, at, header.delimiter, columns) else {
                mapper.batch.cells.discard();
                break;
            };
            let fields = columns.iter().filter_map(|column| {
                let value = Value::Text(unguarded(column.cell));
                Some((column.role?, column.name.as_slice(), value))
            });
            mapper.plain(at..row.next, row.grid, fields);
            at = row.next;
        }
        at
    }
}

fn columns_of<'a>(header: &Header, mapper: &mut Mapper<'_>) -> Option<Vec<Column<'a>>> {
    if header.delimiter == b' ' {
        return None;
    }
    let is_used = |name: &&Vec<u8>| !name.is_empty() && !names::is_bookkeeping(name);
    let mut roles = mapper
        .roles(header.names.iter().filter(is_used).map(Vec::as_slice))?
        .into_iter();
    let column = |name: &Vec<u8>| Column {
        name: name.clone(),
        role: if is_used(&name) { roles.next() } else { None },
        cell: &[],
    };
    Some(header.names.iter().map(column).collect())
}

struct Row {
    grid: Option<Shape>,
    /// Where the next one starts.
    next: usize,
}

#[inline(always)]
fn scan_row<'a>(
    mapper: &mut Mapper<'a>,
    start: usize,
    delimiter: u8,
    columns: &mut [Column<'a>],
) -> Option<Row> {
    let text = mapper.text;
    let mut grid = None;
    let mut at = start;
    for (index, column) in columns.iter_mut().enumerate() {
        if index > 0 {
            if byte(text, at) != delimiter {
                return None;
            }
            at += 1;
        }
        let is_quoted = byte(text, at) == b'"';
        let first = if is_quoted { at + 1 } else { at };
        let end = if column.role == Some(Role::Grid) {
            let clean = clean_grid(mapper, first)?;
            grid = Some(clean.shape);
            clean.end
        } else if is_quoted {
            lines::end_or_mark(text, first, b'"')?
        } else {
            bare_cell_end(text, first, delimiter)?
        };
        let is_unclosed = is_quoted && byte(text, end) != b'"';
        let is_stray = column.role.is_none() && end > first;
        if is_unclosed || is_stray {
            return None;
        }
        column.cell = &text[first..end];
        at = if is_quoted { end + 1 } else { end };
    }
    let next = lines::skip_end(text, at);
    (next > at).then_some(Row { grid, next })
}

/// Where a cell without quotes ends, if it needs no trimming and is no list with delimiters in it.
#[inline(always)]
fn bare_cell_end(text: &[u8], start: usize, delimiter: u8) -> Option<usize> {
    let end = lines::end_or_mark(text, start, delimiter)?;
    match text[start..end] {
        [b'[' | b' ' | 0xef, ..] | [.., b' ' | b'\t' | 0x0c] => None,
        _ => Some(end),
    }
}
