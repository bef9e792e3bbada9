//! The one parser of grid literals, in any language's spelling: `[[1, 2]]`, `{{1, 2}}`,
//! `((1, 2),)`, `[[1 2]]`, `[array([1, 2], dtype=int8)]`, `{new int[] {1, 2}}`.

use super::brackets::{closer_of, is_comment};
use crate::error::{Error, excerpt};
use crate::grid::Shape;
use crate::grid::cells::Cells;
use crate::read::parse_error::{ParseError, add_rows};
use crate::read::parsers::Parsers;
use crate::text::lines::{self, byte, skip, skip_blanks, skip_space};
use crate::text::number::{self, Decimal, NumberError};
use crate::text::scan::{Scanner, Spelling};

pub(crate) const CUT_SHORT: &str = "the grid ends before its closing bracket";

/// What stands between two items. Among the cells of a grid it must not change, or `1 200` could be
/// two cells. Its rows may have another, as in NumPy's `[array([1, 2]) array([3, 4])]`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Separator {
    Comma,
    Space,
}

pub(crate) struct Parsed {
    pub shape: Shape,
    /// Just after the closing bracket.
    pub end: usize,
}

/// Parses the grid whose outer bracket is at `start` into the open grid of `cells`.
pub(crate) fn grid(
    text: &[u8],
    start: usize,
    parsers: &mut Parsers,
    cells: &mut Cells,
) -> Result<Parsed, ParseError> {
    let mut parser = Parser::new(text, &mut parsers.scanner, cells);
    let closer = closer_of(byte(text, start)).unwrap_or(b']');
    let at = parser.rows(start + 1, closer)?;
    if at == text.len() {
        return Err(parser.cut_short());
    }
    Ok(Parsed {
        shape: parser.shape,
        end: at + 1,
    })
}

/// Parses the one row, or flat list, at `start`.
pub(crate) fn row(
    text: &[u8],
    start: usize,
    parsers: &mut Parsers,
    cells: &mut Cells,
) -> Result<Parsed, ParseError> {
    let mut parser = Parser::new(text, &mut parsers.scanner, cells);
    let before = parser.cells.len();
    if let Some(end) = parser.scan_rows(start)?
        && parser.shape.rows == 1
    {
        return Ok(Parsed {
            shape: parser.shape,
            end,
        });
    }
    parser.cells.truncate(before);
    parser.plain_row(start)
}

/// Parses text that is nothing but some rows of a grid. `shape` counts those before any fault.
///
/// Comments are refused: whoever cut the text could not tell the brackets in them from rows.
pub(crate) fn some_rows(
    text: &[u8],
    separator: Separator,
    parsers: &mut Parsers,
    cells: &mut Cells,
    shape: &mut Shape,
) -> Result<(), ParseError> {
    let mut parser = Parser::new(text, &mut parsers.scanner, cells);
    parser.separator = Some(separator);
    parser.has_comments = false;
    let end = parser.rows(0, b']');
    *shape = parser.shape;
    match end? {
        end if end < text.len() => Err(ParseError::invalid(end, "the grid is closed too early")),
        _ => Ok(()),
    }
}

/// How a row opens.
pub(crate) struct RowStart {
    /// The offset of the bracket before its first cell.
    pub bracket: usize,
    /// Whether a call is around it, as in `array([1, 2])`.
    is_in_call: bool,
}

/// How the row at `start` opens, if one does. A type or constructor may stand before its bracket.
pub(crate) fn row_start(text: &[u8], start: usize) -> Option<RowStart> {
    /// Functions whose arguments are the cells, by the end of their name.
    const OF_CELLS: [&str; 3] = ["Of", ".of", "asList"];
    const LONGEST_TYPE: usize = 40;

    let ahead = &text[..text.len().min(start + LONGEST_TYPE)];
    let mut at = start;
    if text[at..].starts_with(b"new ") {
        at += 4;
    } else if text[at..].starts_with(b"[]") && byte(text, at + 2).is_ascii_alphabetic() {
        at += 2;
    }
    if byte(text, at).is_ascii_alphabetic() {
        at = skip(ahead, at, |byte| is_name(byte) || b"!<>:".contains(&byte));
    }
    let name = &text[start..at];
    if !name.is_empty()
        && text[at..].starts_with(b"[]")
        && byte(text, skip_blanks(text, at + 2)) == b'{'
    {
        at += 2;
    }
    let bracket = if name.starts_with(b"new") {
        skip_blanks(text, at)
    } else {
        at
    };

    let opens = |bracket, is_in_call| {
        Some(RowStart {
            bracket,
            is_in_call,
        })
    };
    match byte(text, bracket) {
        b'[' | b'{' | b'(' if name.is_empty() => opens(bracket, false),
        b'[' if name.ends_with(b"!") => opens(bracket, false),
        b'{' if !name.ends_with(b":") => opens(bracket, false),
        b'(' if byte(text, bracket + 1) == b'[' => opens(bracket + 1, true),
        b'(' if OF_CELLS.iter().any(|end| name.ends_with(end.as_bytes())) => opens(bracket, false),
        _ => None,
    }
}

struct Parser<'a> {
    text: &'a [u8],
    scanner: &'a mut Scanner,
    cells: &'a mut Cells,
    has_comments: bool,
    /// Between cells, once that is known.
    separator: Option<Separator>,
    /// The rows so far.
    shape: Shape,
}

impl<'a> Parser<'a> {
    fn new(text: &'a [u8], scanner: &'a mut Scanner, cells: &'a mut Cells) -> Self {
        Self {
            text,
            scanner,
            cells,
            has_comments: true,
            separator: None,
            shape: Shape::default(),
        }
    }

    /// Reads rows, and returns the offset of `closer`, or the end of the text if that comes first.
    fn rows(&mut self, start: usize, closer: u8) -> Result<usize, ParseError> {
        let mut at = self.skip_filler(start);
        let mut may_scan = self.separator != Some(Separator::Space);
        while at < self.text.len() && self.text[at] != closer {
            let scanned = if may_scan { self.scan_rows(at)? } else { None };
            may_scan = scanned.is_some();
            let end = match scanned {
                Some(end) => end,
                None => {
                    let row = self
                        .plain_row(at)
                        .map_err(|error| error.in_row(self.shape.rows))?;
                    add_rows(&mut self.shape, row.shape, at)?;
                    row.end
                }
            };
            let next = self.next_item(end, closer, &mut None);
            at = next.map_err(|error| error.in_row(self.shape.rows - 1))?;
        }
        Ok(at)
    }

    /// The fast path: takes the clean rows from `at` on, if there are any, and returns their end.
    fn scan_rows(&mut self, at: usize) -> Result<Option<usize>, ParseError> {
        let opener = byte(self.text, at);
        if !matches!(opener, b'[' | b'{') || self.separator == Some(Separator::Space) {
            return Ok(None);
        }
        let taken = self
            .scanner
            .rows(Spelling::Nested(opener), self.text, at, 0, self.cells);
        if taken.rows == 0 {
            return Ok(None);
        }
        if taken.cols > 1 {
            self.separator = Some(Separator::Comma);
        }
        add_rows(&mut self.shape, Shape::new(taken.rows, taken.cols), at)?;
        Ok(Some(taken.last_end + 1))
    }

    fn plain_row(&mut self, start: usize) -> Result<Parsed, ParseError> {
        let text = self.text;
        let Some(RowStart {
            bracket,
            is_in_call,
        }) = row_start(text, start)
        else {
            return Err(match self.token(start) {
                dots @ [b'.', b'.', ..] => {
                    ParseError::new(start, NumberError::NotANumber.explain(dots))
                }
                other => {
                    let cause =
                        format_args!("expected a row in brackets, found {}", excerpt(other));
                    ParseError::invalid(start, cause)
                }
            });
        };
        let closer = closer_of(text[bracket]).unwrap_or(b']');
        let mut cols = 0;
        let mut separator = self.separator;
        let mut at = self.skip_filler(bracket + 1);
        while byte(text, at) != closer {
            let next = self
                .cell(at)
                .and_then(|end| self.next_item(end, closer, &mut separator));
            at = next.map_err(|error| error.in_col(cols))?;
            cols += 1;
        }
        self.separator = separator;
        at += 1;
        if is_in_call {
            // The rest of the call, such as `, dtype=int32)`.
            at = skip(text, at, |byte| {
                is_name(byte) || b", ='\n\r".contains(&byte)
            });
            if byte(text, at) != b')' {
                return Err(ParseError::invalid(start, "a `(` is never closed"));
            }
            at += 1;
        }
        Ok(Parsed {
            shape: Shape::new(1, cols),
            end: at,
        })
    }

    /// Reads the cell at `start`, and returns where it ends.
    #[inline]
    fn cell(&mut self, start: usize) -> Result<usize, ParseError> {
        if let (Ok(value), end) = number::scan(self.text, start)
            && ends_token(byte(self.text, end))
            && !has_leading_zero(&self.text[start..end])
        {
            self.cells.push(value);
            return Ok(end);
        }
        let token = self.token(start);
        let value = match token {
            [] => return Err(self.cut_short()),
            _ => dressed_cell(token).map_err(|cause| ParseError::new(start, cause))?,
        };
        self.cells.push(value);
        Ok(start + token.len())
    }

    /// Skips what parts two items, and returns where the next item or the closer starts.
    #[inline]
    fn next_item(
        &self,
        end: usize,
        closer: u8,
        separator: &mut Option<Separator>,
    ) -> Result<usize, ParseError> {
        let at = self.skip_filler(end);
        if at == self.text.len() || self.text[at] == closer {
            return Ok(at);
        }
        let found = match self.text[at] {
            b',' => Some(Separator::Comma),
            _ if at > end => Some(Separator::Space),
            _ => None,
        };
        *separator = separator.or(found);
        let expected = match found {
            Some(Separator::Comma) if *separator == found => {
                return Ok(self.skip_filler(at + 1));
            }
            Some(Separator::Space) if *separator == found => return Ok(at),
            Some(Separator::Comma) => "a space, as between the cells before,",
            _ => "`,`",
        };
        let closer = char::from(closer);
        let found = excerpt(self.token(at));
        Err(ParseError::invalid(
            at,
            format_args!("expected {expected} or `{closer}` next, found {found}"),
        ))
    }

    #[inline]
    fn skip_filler(&self, at: usize) -> usize {
        let mut at = skip_space(self.text, at);
        while self.has_comments && is_comment(&self.text[at..]) {
            at = skip_space(self.text, lines::end(self.text, at));
        }
        at
    }

    /// What stands at `at`, up to the next separator: `5x`, `"1,200"` or `np.int64(5)`.
    fn token(&self, at: usize) -> &'a [u8] {
        let text = self.text;
        let first = byte(text, at);
        let mut end = match first {
            b'"' | b'\'' => skip(text, at + 1, |byte| byte != first && !lines::is_end(byte)) + 1,
            _ => skip(text, at + 1, |byte| !ends_token(byte)),
        };
        end = end.min(text.len());
        if first.is_ascii_alphabetic() && byte(text, end) == b')' && text[at..end].contains(&b'(') {
            end += 1;
        }
        &text[at.min(end)..end]
    }

    fn cut_short(&self) -> ParseError {
        ParseError::invalid(self.text.trim_ascii_end().len(), CUT_SHORT)
    }
}

/// The value of a cell that is more than plain digits, or why it has none.
fn dressed_cell(token: &[u8]) -> Result<i64, Error> {
    match token {
        [b',', ..] => Err(NumberError::NotANumber.explain(b"")),
        [b'[', ..] => Err(Error::invalid(
            "expected a number, found a list: a grid has two levels",
        )),
        _ => {
            let digits = numpy_scalar(token).unwrap_or(token);
            let value =
                number::parse(digits, Decimal::Point).map_err(|error| error.explain(digits))?;
            if has_leading_zero(token) {
                return Err(Error::invalid(format_args!(
                    "{} has a leading zero; if it is part of a number such as 1,000, drop the comma",
                    excerpt(token)
                )));
            }
            Ok(value)
        }
    }
}

/// The `5` of `np.int64(5)`.
fn numpy_scalar(token: &[u8]) -> Option<&[u8]> {
    let call = token
        .strip_prefix(b"np.")
        .or(token.strip_prefix(b"numpy."))?;
    let is_number = ["int", "uint", "float"]
        .iter()
        .any(|kind| call.starts_with(kind.as_bytes()));
    let opener = call.iter().position(|&byte| byte == b'(')?;
    if is_number {
        call[opener + 1..].strip_suffix(b")")
    } else {
        None
    }
}

pub(crate) fn is_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'.'
}

#[inline]
fn ends_token(byte: u8) -> bool {
    matches!(
        byte,
        b',' | b']' | b'}' | b')' | b' ' | b'\t' | b'\n' | b'\r'
    )
}

#[inline]
fn has_leading_zero(token: &[u8]) -> bool {
    matches!(
        token,
        [b'0', b'0'..=b'9', ..] | [b'-', b'0', b'0'..=b'9', ..]
    )
}
