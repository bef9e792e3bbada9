//! Tables: a header, then one record a row.

use std::ops::Range;
use std::sync::Arc;

use super::split::{self, Cell, Escape, Quoting, Splitter};
use crate::read::fast::TableShortcut;
use crate::read::large::LargeStart;
use crate::read::mapper::Mapper;
use crate::read::node::{Field, MAX_FIELDS, Node, Text};
use crate::read::parse_error::{self, ParseError};
use crate::read::syntax::{Frame, Shortcut, Syntax, Window};
use crate::read::text::brackets::{self, End};
use crate::text::decode::{BYTE_ORDER_MARK, utf8};
use crate::text::lines::{self, byte};

#[derive(Debug)]
pub(crate) struct Header {
    pub delimiter: u8,
    /// As it was written.
    pub line: Vec<u8>,
    pub names: Vec<Vec<u8>>,
    /// Whether a line of empty cells is a row, as among answers, where it keeps the others in place.
    pub keeps_blank_rows: bool,
}

impl Header {
    /// Whether the first line of `text` is no row. Tables that were joined repeat their header.
    #[inline]
    pub fn is_filler(&self, text: &[u8]) -> bool {
        let text = text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text);
        let is_header = byte(text, 0) == self.line[0]
            && text.starts_with(&self.line)
            && text
                .get(self.line.len())
                .is_none_or(|&next| lines::is_end(next));
        let is_markdown = matches!(byte(text, 0), b'`' | b'|') && super::is_comment(text);
        is_header || is_markdown || super::is_blank(text) && !self.is_blank_row(text)
    }

    fn is_blank_row(&self, text: &[u8]) -> bool {
        let line = &text[..lines::end(text, 0)];
        if self.names.len() == 1 {
            // So that it does not vanish, pandas writes a lone empty cell as `""`.
            return self.keeps_blank_rows || line == b"\"\"";
        }
        self.keeps_blank_rows && line.contains(&self.delimiter)
    }
}

#[derive(Clone, Debug)]
pub(super) struct Table(pub Arc<Header>);

impl Syntax for Table {
    fn frame(&mut self, window: Window<'_>, at: usize) -> Option<Frame> {
        let end = split::row_end(window, at, self.0.delimiter)?;
        let next = lines::skip_end(window.text, end);
        let row = utf8(&window.text[at..end]);
        let row = row.as_bytes();
        if self.0.is_filler(row) && (lines::end(row, 0) == row.len() || row == self.0.line) {
            return Some(Frame::Skip(next));
        }
        Some(Frame::Record(at..next))
    }

    fn parse(&self, record: Range<usize>, mapper: &mut Mapper<'_>) {
        let header = &*self.0;
        if header.delimiter == b';' {
            mapper
                .parsers
                .decimal
                .get_or_insert(super::notation_beside(b';'));
        }
        let line_end = mapper.text[record.clone()]
            .iter()
            .rev()
            .take_while(|&&byte| lines::is_end(byte));
        let mut row = mapper.slice(record.start..record.end - line_end.count());
        if let std::borrow::Cow::Owned(doubled) =
            split::with_doubled_quotes(&row.bytes, header.delimiter)
        {
            row.bytes = doubled.into();
        }

        let mut values = Vec::new();
        let outcome = read_cells(&row, header, &mut mapper.parsers.splitter, &mut values);
        let surplus = values
            .iter()
            .skip(header.names.len())
            .find(|value| !value.bytes.is_empty());
        let outcome = match surplus {
            Some(surplus) if outcome.is_ok() => Err(past_the_header(&surplus.bytes, header)),
            _ => outcome,
        };
        if outcome.is_ok() {
            values.resize(header.names.len(), Text::new(&[]));
        }
        let fields = named(header, values);
        match outcome {
            Ok(()) => mapper.row(record, fields),
            Err(error) => mapper.broken(record.clone(), error.shifted(record.start), &fields),
        }
    }

    fn seam(&self, stretch: &[u8]) -> Option<usize> {
        split::seam(stretch, self.0.delimiter)
    }

    fn large_grid(&self, text: &[u8]) -> Option<LargeStart> {
        LargeStart::of_literal(text)
    }

    /// The lines of a large grid start with a bracket or a space, and the next row with its id.
    fn next_record(&self, stretch: &[u8]) -> Option<usize> {
        let is_row = |line: &[u8]| {
            !matches!(
                line,
                [] | [b' ', ..] | [b'[', b' ' | b'-' | b'0'..=b'9', ..]
            )
        };
        lines::find_later(stretch, is_row)
    }

    fn shortcut<'a>(&self) -> Option<Box<dyn Shortcut<'a> + 'a>> {
        Some(Box::new(TableShortcut::new(Arc::clone(&self.0))))
    }

    fn duplicate(&self) -> Box<dyn Syntax> {
        Box::new(self.clone())
    }
}

/// Appends the value of each cell, up to any fault.
fn read_cells<'t>(
    row: &'t Text<'t>,
    header: &Header,
    splitter: &mut Splitter,
    values: &mut Vec<Text<'t>>,
) -> Result<(), ParseError> {
    let bytes = &*row.bytes;
    let cells = splitter
        .split(bytes, header.delimiter)
        .map_err(|error| ParseError::new(0, error))?;
    let mut cells = cells.peekable();
    while let Some(cell) = cells.next() {
        if values.len() == MAX_FIELDS {
            return Err(ParseError::new(0, split::too_many_columns()));
        }
        let value = match cell.quoting {
            Quoting::Broken => return Err(cell.fault(bytes)),
            Quoting::Closed => quoted_value(row, &cell),
            Quoting::None => {
                let start = lines::skip(bytes, cell.span.start, |byte| byte == b' ');
                let mut end = cell.span.end;
                let whole = whole_value_end(bytes, start).unwrap_or(end);
                while end < whole
                    && let Some(part) = cells.next_if(|part| part.span.start < whole)
                {
                    end = part.span.end;
                }
                unquoted_value(row, start.min(end)..end)
            }
        };
        values.push(value);
    }
    Ok(())
}

/// Where a value ends that has delimiters in it although `csv` sees no quotes around it: a grid
/// such as `[[1,2]]`, or `"a,b"` after a space.
fn whole_value_end(row: &[u8], start: usize) -> Option<usize> {
    match row.get(start)? {
        b'"' => split::closing_quote(row, start, Escape::Doubled).map(|closer| closer + 1),
        b'[' => match brackets::end(row, start, |_| true) {
            End::Closed(end) => Some(end),
            _ => None,
        },
        _ => None,
    }
}

fn quoted_value<'t>(row: &'t Text<'t>, cell: &Cell<'_>) -> Text<'t> {
    let written = row.bytes[cell.span.clone()].trim_ascii_end();
    let inner = row.slice(cell.span.start + 1..cell.span.start + written.len() - 1);
    let spaces_after = cell.span.len() - written.len();
    match &cell.text[..cell.text.len().saturating_sub(spaces_after)] {
        // It is the same text, and need not be copied.
        text if text.len() == inner.bytes.len() => inner,
        text if inner.gaps.is_empty() => Text::new(text.to_vec()),
        _ => inner.rewrite(undouble),
    }
}

fn unquoted_value<'t>(row: &'t Text<'t>, span: Range<usize>) -> Text<'t> {
    match row.bytes[span.clone()].trim_ascii_end() {
        quoted @ [b'"', .., b'"'] => row
            .slice(span.start + 1..span.start + quoted.len() - 1)
            .rewrite(undouble),
        plain => row.slice(span.start..span.start + plain.len()),
    }
}

fn undouble(text: &[u8]) -> Vec<u8> {
    String::from_utf8_lossy(text)
        .replace("\"\"", "\"")
        .into_bytes()
}

/// Gives each value its column's name. A column with none gets one, unless its cell is empty.
fn named<'t>(header: &'t Header, values: Vec<Text<'t>>) -> Vec<Field<'t>> {
    let mut fields = Vec::new();
    for (column, (name, mut value)) in header.names.iter().zip(values).enumerate() {
        let name = match &name[..] {
            [] if value.bytes.is_empty() => continue,
            [] => format!("column_{}", column + 1).into_bytes().into(),
            name => name.into(),
        };
        if unguarded(&value.bytes).len() < value.bytes.len() {
            value = value.slice(1..value.bytes.len()).rewrite(<[u8]>::to_vec);
        }
        let node = Node::Text(value);
        fields.push(Field { name, node });
    }
    fields
}

fn past_the_header(surplus: &[u8], header: &Header) -> ParseError {
    let cause = format_args!(
        "{} stands past the header's {} columns; a field with a delimiter in it needs quotes",
        parse_error::found(surplus),
        header.names.len()
    );
    ParseError::invalid(0, cause)
}

/// Whether a spreadsheet would run the text as a formula, or would once a `'` is taken off it.
pub(crate) fn needs_guard(text: &[u8]) -> bool {
    let first = text.iter().find(|&&byte| byte != b'\'');
    matches!(first, Some(b'=' | b'+' | b'-' | b'@' | b'\t' | b'\r'))
}

/// The text without the `'` that keeps a spreadsheet from running it.
#[inline]
pub(crate) fn unguarded(text: &[u8]) -> &[u8] {
    match text {
        [b'\'', rest @ ..] if needs_guard(rest) => rest,
        _ => text,
    }
}
