//! Splits a row into cells with the `csv` crate, and finds where rows end.
//!
//! `csv` is shown one row at a time. Left to itself it would drop blank lines, which part grids,
//! and let a quote that is never closed swallow the rest of the file.

use std::borrow::Cow;
use std::io::{Cursor, SeekFrom};
use std::ops::Range;

use memchr::{memchr, memchr2, memchr3};

use crate::error::Error;
use crate::read::node::MAX_FIELDS;
use crate::read::parse_error::{self, ParseError};
use crate::read::syntax::Window;
use crate::text::decode::BYTE_ORDER_MARK;
use crate::text::lines::{self, byte, skip};

/// A quoted cell with line ends in it must close within this many bytes.
const MAX_QUOTED_LINES: usize = 16 << 20;
/// No UTF-8 has this byte, so with it as the terminator a row is always one record.
const NO_TERMINATOR: u8 = 0xff;

/// How a quote is written inside quotes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Escape {
    /// `""`, as is usual.
    Doubled,
    /// `\"`, as Spark writes it.
    Backslash,
}

#[derive(Default)]
pub(crate) struct Splitter {
    /// A reader takes long to build, so it is pointed at row after row.
    reader: Option<(u8, ::csv::Reader<Cursor<Vec<u8>>>)>,
    record: ::csv::ByteRecord,
}

pub(crate) struct Cell<'a> {
    /// Without its quotes and escapes.
    pub text: &'a [u8],
    /// Where it was written in the row, with its quotes.
    pub span: Range<usize>,
    pub quoting: Quoting,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Quoting {
    None,
    Closed,
    /// The quote is never closed, or text follows it.
    Broken,
}

impl Cell<'_> {
    /// Why the cell's quotes are broken.
    pub fn fault(&self, row: &[u8]) -> ParseError {
        match closing_quote(row, self.span.start, Escape::Doubled) {
            Some(closer) => {
                let found = parse_error::found(&row[closer + 1..]);
                ParseError::invalid(closer, format_args!("{found} follows a closing quote"))
            }
            None => ParseError::invalid(self.span.start, "a quote is never closed"),
        }
    }
}

impl Splitter {
    /// The cells of a row, without the empty ones at its end. A space stands for any run of blanks.
    pub fn split<'a>(
        &'a mut self,
        row: &'a [u8],
        delimiter: u8,
    ) -> Result<impl Iterator<Item = Cell<'a>>, Error> {
        let mut start = 0;
        while row[start..].starts_with(BYTE_ORDER_MARK) {
            start += BYTE_ORDER_MARK.len();
        }
        let padding = row[start..]
            .iter()
            .rev()
            .take_while(|&&byte| byte == delimiter || byte == b' ');
        let row = &row[..row.len() - padding.count()];
        self.read(&row[start..], delimiter)?;

        // `csv` does not tell where a cell stood, or whether it was quoted, so the row is walked
        // beside its cells.
        let cells = self.record.iter().map(move |text| {
            let (end, quoting) = match row.get(start) {
                Some(b'"') => quoted_cell_end(row, start, delimiter),
                _ => (start + text.len(), Quoting::None),
            };
            let span = start.min(row.len())..end.min(row.len());
            start = end + 1;
            Cell {
                text,
                span,
                quoting,
            }
        });
        Ok(cells.filter(move |cell| delimiter != b' ' || !cell.span.is_empty()))
    }

    /// The text of each cell, trimmed, for a look at a line whose faults do not matter.
    pub fn words(&mut self, row: &[u8], delimiter: u8) -> Vec<Vec<u8>> {
        self.first_words(row, delimiter, usize::MAX)
    }

    /// The same, until `most` cells that are not empty have come.
    pub fn first_words(&mut self, row: &[u8], delimiter: u8, most: usize) -> Vec<Vec<u8>> {
        let Ok(cells) = self.split(row, delimiter) else {
            return Vec::new();
        };
        let mut words = Vec::new();
        let mut filled = 0;
        for cell in cells {
            let word = match cell.text.trim_ascii() {
                [b'"', inner @ .., b'"'] => inner.trim_ascii(),
                word => word,
            };
            words.push(word.to_vec());
            if !word.is_empty() {
                filled += 1;
            }
            if filled == most {
                break;
            }
        }
        while words.pop_if(|word| word.is_empty()).is_some() {}
        words
    }

    fn read(&mut self, row: &[u8], delimiter: u8) -> Result<(), Error> {
        // Each cell costs `csv` eight bytes, even an empty one. No real row is mostly those.
        if row.len() > MAX_FIELDS {
            let empty_cells = row
                .windows(2)
                .filter(|pair| *pair == [delimiter; 2])
                .count();
            if empty_cells > MAX_FIELDS.max(row.len() / 4 * 3) {
                return Err(too_many_columns());
            }
        }
        let (_, reader) = match &mut self.reader {
            Some(known) if known.0 == delimiter => known,
            other => other.insert((delimiter, reader_with(delimiter))),
        };
        let copy = reader.get_mut().get_mut();
        copy.clear();
        match delimiter {
            b' ' => copy.extend(
                row.iter()
                    .map(|&byte| if byte == b'\t' { b' ' } else { byte }),
            ),
            _ => copy.extend_from_slice(row),
        }
        reader
            .seek_raw(SeekFrom::Start(0), ::csv::Position::new())
            .map_err(Error::invalid)?;
        reader
            .read_byte_record(&mut self.record)
            .map_err(Error::invalid)?;
        if memchr(NO_TERMINATOR, row).is_some() {
            return Err(Error::invalid("the row is not text"));
        }
        Ok(())
    }
}

fn reader_with(delimiter: u8) -> ::csv::Reader<Cursor<Vec<u8>>> {
    let mut reader = ::csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(delimiter)
        .terminator(::csv::Terminator::Any(NO_TERMINATOR))
        .from_reader(Cursor::default());
    // It keeps a copy of the first row that it sees, so let that be an empty one.
    reader.set_byte_headers(::csv::ByteRecord::new());
    reader
}

pub(super) fn too_many_columns() -> Error {
    Error::limit(format_args!(
        "the row passes the limit of {MAX_FIELDS} columns"
    ))
}

fn is_delimiter(byte: u8, delimiter: u8) -> bool {
    byte == delimiter || delimiter == b' ' && byte == b'\t'
}

/// Where the cell that opens with a quote at `start` ends, as `csv` has it.
fn quoted_cell_end(row: &[u8], start: usize, delimiter: u8) -> (usize, Quoting) {
    let Some(closer) = closing_quote(row, start, Escape::Doubled) else {
        return (row.len(), Quoting::Broken);
    };
    let end = skip(row, closer + 1, |byte| !is_delimiter(byte, delimiter));
    let is_closed = row[closer + 1..end].trim_ascii().is_empty();
    (
        end,
        if is_closed {
            Quoting::Closed
        } else {
            Quoting::Broken
        },
    )
}

/// The quote that closes the one at `start`.
pub(super) fn closing_quote(text: &[u8], start: usize, escape: Escape) -> Option<usize> {
    let mut at = start + 1;
    loop {
        at += match escape {
            Escape::Doubled => memchr(b'"', text.get(at..)?)?,
            Escape::Backslash => memchr2(b'"', b'\\', text.get(at..)?)?,
        };
        if text[at] == b'"' && byte(text, at + 1) != b'"' {
            return Some(at);
        }
        at += 2;
    }
}

/// How far a row reaches.
enum RowEnd {
    Whole(usize),
    /// A quote in it is broken. That costs the row up to the end of that quote's line.
    Broken(usize),
}

/// Where the row at `start` ends, before its line end; `None` if that takes more text.
pub(super) fn row_end(window: Window<'_>, start: usize, delimiter: u8) -> Option<usize> {
    match row_end_with(window, start, delimiter, Escape::Doubled)? {
        RowEnd::Whole(end) => Some(end),
        RowEnd::Broken(end) if !has_backslash_quote(&window.text[start..end]) => Some(end),
        RowEnd::Broken(end) => match row_end_with(window, start, delimiter, Escape::Backslash)? {
            RowEnd::Whole(end) => Some(end),
            RowEnd::Broken(_) => Some(end),
        },
    }
}

/// The row with `\"` as `""`, if only that way its quotes are sound. Its offsets stay the same.
pub(super) fn with_doubled_quotes(row: &[u8], delimiter: u8) -> Cow<'_, [u8]> {
    let window = Window::whole(row);
    let is_whole = |escape| {
        matches!(
            row_end_with(window, 0, delimiter, escape),
            Some(RowEnd::Whole(_))
        )
    };
    if !has_backslash_quote(row) || is_whole(Escape::Doubled) || !is_whole(Escape::Backslash) {
        return row.into();
    }
    let mut row = row.to_vec();
    let mut at = 0;
    while let Some(found) = row.get(at..).and_then(|rest| memchr(b'\\', rest)) {
        at += found;
        if byte(&row, at + 1) == b'"' {
            row[at] = b'"';
        }
        at += 2;
    }
    row.into()
}

fn has_backslash_quote(row: &[u8]) -> bool {
    memchr::memchr_iter(b'\\', row).any(|at| byte(row, at + 1) == b'"')
}

fn row_end_with(window: Window<'_>, start: usize, delimiter: u8, escape: Escape) -> Option<RowEnd> {
    let text = window.text;
    let mut at = start;
    loop {
        let Some(found) = memchr3(b'"', b'\n', b'\r', &text[at..]) else {
            return window.is_last.then_some(RowEnd::Whole(text.len()));
        };
        at += found;
        if text[at] != b'"' {
            return Some(RowEnd::Whole(at));
        }
        // A quote opens a cell only at its start: `12" map` is plain text.
        let before = text[start..at]
            .iter()
            .rfind(|&&byte| byte != b' ' || delimiter == b' ');
        if before.is_some_and(|&before| before != delimiter) {
            at += 1;
            continue;
        }
        let broken = || window.line_end(at).map(RowEnd::Broken);
        let closer = closing_quote(text, at, escape);
        let reach = closer.unwrap_or(text.len());
        if reach - at > MAX_QUOTED_LINES && lines::end(text, at) < reach {
            return broken();
        }
        let Some(closer) = closer else {
            return if window.is_last { broken() } else { None };
        };
        let next = skip(text, closer + 1, |byte| byte == b' ' && delimiter != b' ');
        if next < text.len() && text[next] != delimiter && !lines::is_end(text[next]) {
            return broken();
        }
        at = next;
    }
}

/// The first line in any stretch of a table whose first quote cannot close a cell. A row starts
/// there whatever came before, since a cell that was still open would be broken.
pub(super) fn seam(stretch: &[u8], delimiter: u8) -> Option<usize> {
    lines::from(stretch, 0).skip(1).find_map(|(start, line)| {
        let quote = memchr(b'"', line)?;
        let follows = *line.get(quote + 1)?;
        let may_be_escaped = follows == b'"' || line[..quote].ends_with(b"\\");
        let may_close = follows == delimiter || follows == b' ';
        (!may_be_escaped && !may_close).then_some(start)
    })
}
