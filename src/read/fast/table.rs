//! The fast path through a table: rows on one line each, whose cells need no unescaping.

use std::ops::Range;
use std::sync::Arc;

use memchr::memchr3;

use super::clean_grid;
use crate::grid::Shape;
use crate::read::csv::{Header, unguarded};
use crate::read::mapper::{Mapper, Role};
use crate::read::names;
use crate::read::syntax::Shortcut;
use crate::read::value::Value;
use crate::text::lines::{self, byte, skip};

pub(crate) struct TableShortcut<'a> {
    header: Arc<Header>,
    /// `None` until they are worked out, and empty if the table's rows are not plain.
    columns: Option<Vec<Column>>,
    /// The cells of the row that is being scanned.
    cells: Vec<&'a [u8]>,
}

#[derive(Clone, Copy, PartialEq)]
enum Column {
    Field(Role),
    /// One with no name, or for bookkeeping. A clean row has nothing in it.
    Unused,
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
            cells: Vec::new(),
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
            let Some(row) = scan_row(mapper, at, header.delimiter, columns, &mut self.cells) else {
                mapper.batch.cells.discard();
                break;
            };
            let named = columns.iter().zip(&header.names).zip(&self.cells);
            let fields = named.filter_map(|((column, name), cell)| match column {
                Column::Field(role) => Some((*role, name.as_slice(), Value::Text(unguarded(cell)))),
                Column::Unused => None,
            });
            mapper.plain(at..row.next, row.grid, fields);
            at = row.next;
        }
        at
    }
}

fn columns_of(header: &Header, mapper: &mut Mapper<'_>) -> Option<Vec<Column>> {
    if header.delimiter == b' ' {
        return None;
    }
    let is_used = |name: &&Vec<u8>| !name.is_empty() && !names::is_bookkeeping(name);
    let mut roles = mapper
        .roles(header.names.iter().filter(is_used).map(Vec::as_slice))?
        .into_iter();
    let column = |name| {
        if is_used(&name) {
            roles.next().map(Column::Field)
        } else {
            Some(Column::Unused)
        }
    };
    header.names.iter().map(column).collect()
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
    columns: &[Column],
    cells: &mut Vec<&'a [u8]>,
) -> Option<Row> {
    let text = mapper.text;
    let mut grid = None;
    let mut at = start;
    cells.clear();
    for (index, &column) in columns.iter().enumerate() {
        if index > 0 {
            if byte(text, at) != delimiter {
                return None;
            }
            at += 1;
        }
        let is_quoted = byte(text, at) == b'"';
        let first = if is_quoted { at + 1 } else { at };
        let end = if column == Column::Field(Role::Grid) {
            let clean = clean_grid(mapper, first)?;
            grid = Some(clean.shape);
            clean.end
        } else if is_quoted {
            first + memchr3(b'"', b'\n', b'\r', &text[first..])?
        } else {
            bare_cell_end(text, first, delimiter)?
        };
        if is_quoted && byte(text, end) != b'"' || column == Column::Unused && end > first {
            return None;
        }
        cells.push(&text[first..end]);
        at = if is_quoted { end + 1 } else { end };
    }
    let next = lines::skip_end(text, at);
    (next > at).then_some(Row { grid, next })
}

/// Where a cell without quotes ends, if it needs no trimming and is no list with delimiters in it.
#[inline(always)]
fn bare_cell_end(text: &[u8], start: usize, delimiter: u8) -> Option<usize> {
    // Most are so short that a call of `memchr` would cost more.
    const SHORT: usize = 16;
    let near = &text[..text.len().min(start + SHORT)];
    let mut end = skip(near, start, |byte| {
        byte != delimiter && !lines::is_end(byte)
    });
    if end == start + SHORT {
        end += memchr3(delimiter, b'\n', b'\r', &text[end..])?;
    }
    match text[start..end] {
        [b'[' | b' ' | 0xef, ..] | [.., b' ' | b'\t' | 0x0c] => None,
        _ => Some(end),
    }
}
