//! CSV tables: a header, then one dungeon a row.
//!
//! Fields are split here, because the reader must agree on where records end and a quote that is never closed
//! must cost one line. The `csv` crate reads every field that has escapes in it.

use std::io::{Cursor, SeekFrom};
use std::ops::Range;

use memchr::{memchr, memchr3};

use super::decoder::{Decoder, Parsed};
use super::flaw::Flaw;
use super::literal::Literal;
use super::members::{self, Member};
use super::rows;
use crate::error::excerpt;
use crate::read::value::Value;
use crate::text::lines::{self, byte, skip};

/// A quoted field with line ends in it must close within this many bytes.
const MAX_QUOTED_LINES: usize = 16 << 20;

#[derive(Clone, Debug)]
pub(crate) struct Header {
    pub delimiter: u8,
    pub line: Vec<u8>,
    pub names: Vec<Vec<u8>>,
}

/// Where a field lies, without its quotes and padding.
struct Field {
    content: Range<usize>,
    has_escapes: bool,
}

/// The result of splitting one record.
enum Split {
    /// It ends at this offset, before the line end.
    Whole(usize),
    Broken(usize, Flaw),
    /// A quote is open at the end of the text.
    Open(Flaw),
}

/// Splits the record at `start`. `grid_end` may parse a quoted field, given its index and start, and say where it ends.
#[inline(always)]
fn split(
    text: &[u8],
    start: usize,
    delimiter: u8,
    fields: &mut Vec<Field>,
    mut grid_end: impl FnMut(usize, usize) -> Option<usize>,
) -> Split {
    fields.clear();
    let skip_padding = |at| skip(text, at, |byte| byte == b' ');
    let mut at = start;
    loop {
        let first = skip_padding(at);
        let quoted = byte(text, first) == b'"';
        let parsed = grid_end(fields.len(), first + usize::from(quoted));
        if quoted {
            let (mut closer, mut has_escapes) = (parsed.unwrap_or(first + 1), false);
            while byte(text, closer) != b'"' || byte(text, closer + 1) == b'"' {
                has_escapes |= byte(text, closer) == b'"';
                let from = closer + 2 * usize::from(byte(text, closer) == b'"');
                match memchr(b'"', &text[from..]) {
                    Some(found) => closer = from + found,
                    None if text.len() - first > MAX_QUOTED_LINES
                        && lines::end(text, first) < text.len() =>
                    {
                        return unclosed(text, start);
                    }
                    None => return Split::Open(never_closed(start)),
                }
            }
            at = if delimiter == b' ' {
                closer + 1
            } else {
                skip_padding(closer + 1)
            };
            let is_stray = at < text.len() && text[at] != delimiter && !lines::is_end(text[at]);
            if is_stray || closer - first > MAX_QUOTED_LINES {
                if lines::end(text, start) < closer {
                    return unclosed(text, start);
                } else if is_stray {
                    let end = lines::end(text, at);
                    return Split::Broken(
                        end,
                        Flaw::invalid(
                            at,
                            format_args!("{} follows a closing quote", excerpt(&text[at..end])),
                        ),
                    );
                }
            }
            fields.push(Field {
                content: first + 1..closer,
                has_escapes,
            });
        } else {
            let from = parsed.unwrap_or_else(|| {
                if byte(text, first) == b'[' {
                    brackets_end(text, first)
                } else {
                    first
                }
            });
            at = skip(&text[..text.len().min(from + 16)], from, |byte| {
                byte != delimiter && !lines::is_end(byte)
            });
            if at == from + 16 {
                at = memchr3(delimiter, b'\n', b'\r', &text[at..])
                    .map_or(text.len(), |found| at + found);
            }
            fields.push(Field {
                content: first..first + text[first..at].trim_ascii_end().len(),
                has_escapes: false,
            });
        }
        if byte(text, at) != delimiter {
            return Split::Whole(at);
        }
        at += 1;
    }
}

#[cold]
fn never_closed(start: usize) -> Flaw {
    Flaw::invalid(start, "a quote is never closed")
}

#[cold]
fn unclosed(text: &[u8], start: usize) -> Split {
    Split::Broken(lines::end(text, start), never_closed(start))
}

/// People leave the quotes off a grid. Its commas then stay in the field, if its brackets close on the line.
fn brackets_end(text: &[u8], start: usize) -> usize {
    let mut depth = 0;
    let line = text[start..]
        .iter()
        .take_while(|&&byte| !lines::is_end(byte));
    let closes = |&byte: &u8| {
        depth += i64::from(byte == b'[') - i64::from(byte == b']');
        depth == 0
    };
    { line }
        .position(closes)
        .map_or(start, |last| start + last + 1)
}

/// The fields of a single line.
pub(crate) fn names(line: &[u8], delimiter: u8) -> Vec<Vec<u8>> {
    let mut fields = Vec::new();
    split(line, 0, delimiter, &mut fields, |_, _| None);
    let name = |field: &Field| {
        unguarded(Unescaper::new(delimiter).field(line, field).trim_ascii()).to_vec()
    };
    fields.iter().map(name).collect()
}

/// The first place in any stretch of a table where a record surely starts: a line whose first quote could not
/// close a field.
pub(crate) fn first_seam(text: &[u8], delimiter: u8) -> Option<usize> {
    lines::from(text, 0).skip(1).find_map(|(start, line)| {
        let follows = *line.get(memchr(b'"', line)? + 1)?;
        (follows != delimiter && follows != b'"' && follows != b' ').then_some(start)
    })
}

/// The end of the last record that is surely whole, or 0.
pub(crate) fn cut(text: &[u8], delimiter: u8) -> usize {
    let text = lines::complete(text);
    let Some(first_quote) = memchr(b'"', text) else {
        return text.len();
    };
    let tail = text.len().saturating_sub(16 << 10);
    let mut at = first_seam(&text[tail..], delimiter)
        .map_or_else(|| lines::start(text, first_quote), |seam| tail + seam);
    let mut fields = Vec::new();
    while at < text.len() {
        match split(text, at, delimiter, &mut fields, |_, _| None) {
            Split::Whole(end) | Split::Broken(end, _) => at = lines::skip_end(text, end),
            Split::Open(_) => break,
        }
    }
    at
}

pub(crate) fn decode(decoder: &mut Decoder<'_>, header: &Header) {
    let (text, delimiter) = (decoder.text, header.delimiter);
    decoder.decimal = decoder
        .decimal
        .or((delimiter == b';').then(|| rows::decimal_beside(delimiter)));
    let ranked = header
        .names
        .iter()
        .enumerate()
        .filter_map(|(index, name)| Some((decoder.options.grid_rank(name)?, index)));
    let grid_column = ranked
        .min()
        .map(|(_, index)| index)
        .filter(|_| decoder.scanner.is_fast());
    let has_plain_names = header
        .names
        .iter()
        .all(|name| !name.is_empty() && !is_bookkeeping(name));
    let roles = decoder
        .roles(header.names.iter().map(Vec::as_slice))
        .filter(|_| has_plain_names)
        .unwrap_or_default();
    let (mut fields, mut unescaper) = (Vec::new(), Unescaper::new(delimiter));
    let mut at = 0;
    while at < text.len() {
        let (start, mut parsed) = (at, None);
        // Tables that were joined with `cat` repeat their header.
        let repeats_header = text[at] == header.line[0]
            && text[at..].starts_with(&header.line)
            && lines::is_end(byte(text, at + header.line.len()));
        if repeats_header
            || rows::is_blank(text, at)
            || matches!(text[at], b'`' | b'|') && rows::is_comment(text, at)
        {
            at = lines::next(text, at);
            continue;
        }
        let found = split(
            text,
            start,
            delimiter,
            &mut fields,
            #[inline(always)]
            |column, at| {
                if Some(column) != grid_column
                    || byte(text, at) != b'['
                    || byte(text, at.wrapping_sub(1)) != b'"'
                {
                    return None;
                }
                // Only the scanner's own spelling is sure to have no quotes in it.
                let (shape, end) =
                    Literal::new(text, &mut decoder.scanner, &mut decoder.batch.cells)
                        .clean_grid(at)?;
                parsed = (byte(text, end) == b'"' && byte(text, end + 1) != b'"')
                    .then_some((column, shape));
                parsed.as_ref().map(|_| end)
            },
        );
        if parsed.is_none() {
            decoder.batch.cells.discard();
        }
        let is_plain = fields.len() == roles.len() && fields.iter().all(|field| !field.has_escapes);
        let end = match found {
            Split::Whole(end) if is_plain && parsed.is_some() => {
                let values = fields
                    .iter()
                    .map(|field| Value::Text(unguarded(&text[field.content.clone()])));
                let named = roles
                    .iter()
                    .zip(&header.names)
                    .zip(values)
                    .map(|((&role, name), value)| (role, name.as_slice(), value));
                decoder.plain(start..end, parsed.unwrap_or_default().1, named);
                end
            }
            Split::Whole(end) => {
                any_record(decoder, header, start..end, &fields, parsed, &mut unescaper);
                end
            }
            Split::Broken(end, flaw) => broken(decoder, header, start..end, &fields, flaw),
            Split::Open(flaw) => broken(
                decoder,
                header,
                start..lines::end(text, start),
                &fields,
                flaw,
            ),
        };
        at = lines::skip_end(text, end);
    }
}

#[inline(never)]
fn any_record(
    decoder: &mut Decoder<'_>,
    header: &Header,
    raw: Range<usize>,
    fields: &[Field],
    parsed: Parsed,
    unescaper: &mut Unescaper,
) {
    let values: Vec<_> = fields
        .iter()
        .map(|field| unescaper.field(decoder.text, field))
        .collect();
    if let Some(surplus) = values
        .iter()
        .skip(header.names.len())
        .find(|value| !value.is_empty())
    {
        let cause = format_args!(
            "{} stands past the header's {} columns; a field with a delimiter in it needs quotes",
            excerpt(surplus),
            header.names.len()
        );
        broken(
            decoder,
            header,
            raw.clone(),
            fields,
            Flaw::invalid(raw.start, cause),
        );
        return;
    }
    let (mut members, mut grid) = (Vec::new(), None);
    for (column, (name, value)) in header.names.iter().zip(&values).enumerate() {
        if parsed.as_ref().is_some_and(|(parsed, _)| *parsed == column) {
            grid = Some(members.len());
        }
        let is_object = value.starts_with(b"{")
            && members::value_end(value, 0).is_ok_and(|end| end == value.len());
        if name == b"extra" && is_object {
            let extra = members::of_object(value).unwrap_or_default();
            members.extend(extra);
        } else if !value.is_empty() || !name.is_empty() && !is_bookkeeping(name) {
            let name = if name.is_empty() {
                format!("column_{}", column + 1).into_bytes().into()
            } else {
                name.as_slice().into()
            };
            members.push(Member {
                name,
                value: Value::Text(unguarded(value)),
            });
        }
    }
    decoder.record(raw, &members, grid.zip(parsed.map(|(_, shape)| shape)));
}

/// The columns that tables written here have whether they are used or not.
pub(crate) fn is_bookkeeping(name: &[u8]) -> bool {
    matches!(name, b"extra" | b"line" | b"error")
}

/// Adds a bad record with the fields before its fault, and returns its end.
fn broken(
    decoder: &mut Decoder<'_>,
    header: &Header,
    raw: Range<usize>,
    fields: &[Field],
    flaw: Flaw,
) -> usize {
    let text = decoder.text;
    let readable = header
        .names
        .iter()
        .zip(fields)
        .filter(|(_, field)| field.content.end <= raw.end && !field.has_escapes);
    let id = readable.filter(|(name, _)| name.eq_ignore_ascii_case(b"id"));
    let id: Vec<_> = id
        .map(|(_, field)| Member::new("id", Value::Text(unguarded(&text[field.content.clone()]))))
        .collect();
    let body = decoder.body(&raw, Err(flaw));
    decoder.entry(&raw, &id, None, body);
    raw.end
}

/// Whether a spreadsheet would run the text as a formula, or would after the reader has taken a `'` off it.
pub(crate) fn needs_guard(text: &[u8]) -> bool {
    matches!(
        text.iter().find(|&&byte| byte != b'\''),
        Some(b'=' | b'+' | b'-' | b'@' | b'\t' | b'\r')
    )
}

#[inline(always)]
fn unguarded(text: &[u8]) -> &[u8] {
    match text {
        [b'\'', rest @ ..] if needs_guard(rest) => rest,
        _ => text,
    }
}

/// One `csv` reader that is pointed at field after field.
struct Unescaper {
    delimiter: u8,
    reader: Option<csv::Reader<Cursor<Vec<u8>>>>,
    record: csv::ByteRecord,
}

impl Unescaper {
    fn new(delimiter: u8) -> Self {
        Self {
            delimiter,
            reader: None,
            record: csv::ByteRecord::new(),
        }
    }

    fn field<'a>(&mut self, text: &'a [u8], field: &Field) -> std::borrow::Cow<'a, [u8]> {
        if !field.has_escapes {
            return text[field.content.clone()].into();
        }
        let reader = self.reader.get_or_insert_with(|| {
            csv::ReaderBuilder::new()
                .has_headers(false)
                .flexible(true)
                .delimiter(self.delimiter)
                .from_reader(Cursor::default())
        });
        text[field.content.start - 1..=field.content.end].clone_into(reader.get_mut().get_mut());
        // Reading from memory cannot fail.
        let _ = reader
            .seek_raw(SeekFrom::Start(0), csv::Position::new())
            .and_then(|()| reader.read_byte_record(&mut self.record));
        self.record.get(0).unwrap_or_default().to_vec().into()
    }
}
