//! Rows of numbers, one a line: the body of a matrix or of judge text.

use super::split::Quoting;
use crate::error::excerpt;
use crate::grid::Shape;
use crate::grid::cells::Cells;
use crate::read::parse_error::{ParseError, add_rows};
use crate::read::parsers::Parsers;
use crate::text::lines;
use crate::text::number::{self, NumberError};
use crate::text::scan::Spelling;

/// After the scanner has declined a line, so many are read without asking it.
const SCANNER_REST: usize = 16;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Dialect {
    /// A space stands for any run of blanks. `None` if the first line of each block is to tell.
    pub delimiter: Option<u8>,
    /// Empty columns to the left of the grid.
    pub margin: usize,
    /// Whether each row starts with a label.
    pub has_index: bool,
    /// Whether the grid goes on after a blank line.
    pub spans_blanks: bool,
}

impl Dialect {
    pub const JUDGE: Self = Self {
        delimiter: Some(b' '),
        margin: 0,
        has_index: false,
        spans_blanks: true,
    };

    /// The delimiter of the block that starts with the first line of `text`.
    pub fn delimiter_of(&self, text: &[u8]) -> u8 {
        self.delimiter
            .or_else(|| super::sniff(text))
            .unwrap_or(b',')
    }
}

/// Parses one block of rows into the open grid of `cells`.
pub(crate) struct Rows<'a> {
    text: &'a [u8],
    dialect: Dialect,
    parsers: &'a mut Parsers,
    cells: &'a mut Cells,
    /// The rows so far.
    pub shape: Shape,
}

impl<'a> Rows<'a> {
    pub fn new(
        text: &'a [u8],
        dialect: Dialect,
        parsers: &'a mut Parsers,
        cells: &'a mut Cells,
    ) -> Self {
        Self {
            text,
            dialect,
            parsers,
            cells,
            shape: Shape::default(),
        }
    }

    /// Reads rows from `start` on, and returns where they end: at a blank line, or with the text.
    pub fn block(&mut self, start: usize) -> Result<usize, ParseError> {
        let text = self.text;
        let delimiter = self.dialect.delimiter_of(&text[start..]);
        let is_scannable = self.dialect.margin == 0 && !self.dialect.has_index;
        let mut scanner_rest = 0;
        let mut at = start;
        while at < text.len() {
            let is_blank = super::is_blank(&text[at..]);
            if is_blank && !self.dialect.spans_blanks {
                break;
            }
            if is_blank || super::is_comment(&text[at..]) {
                at = lines::next(text, at);
                continue;
            }
            if is_scannable && scanner_rest == 0 {
                if let Some(next) = self.scan_lines(at, delimiter)? {
                    at = next;
                    continue;
                }
                scanner_rest = SCANNER_REST;
            }
            let end = lines::end(text, at);
            let cols = self.line(&text[at..end], delimiter);
            let cols = cols.map_err(|error| error.shifted(at).in_row(self.shape.rows))?;
            add_rows(&mut self.shape, Shape::new(1, cols), at)?;
            at = lines::skip_end(text, end);
            scanner_rest = scanner_rest.saturating_sub(1);
        }
        Ok(at)
    }

    /// The fast path: takes the clean lines from `at` on, if there are any, and returns their end.
    fn scan_lines(&mut self, at: usize, delimiter: u8) -> Result<Option<usize>, ParseError> {
        let scanner = &mut self.parsers.scanner;
        let taken = scanner.rows(
            Spelling::Lines(delimiter),
            self.text,
            at,
            self.shape.cols,
            self.cells,
        );
        if taken.rows == 0 {
            return Ok(None);
        }
        add_rows(&mut self.shape, Shape::new(taken.rows, taken.cols), at)?;
        Ok(Some(lines::skip_end(self.text, taken.last_end)))
    }

    /// Reads one line, and returns how many cells it has.
    fn line(&mut self, line: &[u8], delimiter: u8) -> Result<usize, ParseError> {
        let line = without_comment(line);
        let notation = self
            .parsers
            .decimal
            .unwrap_or(super::notation_beside(delimiter));
        let cells = self.parsers.splitter.split(line, delimiter);
        let mut cells = cells.map_err(|error| ParseError::new(0, error))?;

        for cell in cells.by_ref().take(self.dialect.margin) {
            if !cell.text.trim_ascii().is_empty() {
                let found = excerpt(cell.text);
                let cause =
                    format_args!("{found} stands in a column that is empty in the first rows");
                return Err(ParseError::invalid(0, cause));
            }
        }
        if self.dialect.has_index {
            cells.next();
        }

        let mut count = 0;
        // Empty cells are padding, unless a number follows them.
        let mut has_hole = false;
        for cell in cells {
            let token = match cell.quoting {
                Quoting::Broken => &line[cell.span],
                _ => cell.text.trim_ascii(),
            };
            if token.is_empty() || token == b"\x1a" {
                has_hole = true;
                continue;
            }
            let value = match number::plain(token) {
                _ if has_hole => Err(NumberError::NotANumber.explain(b"")),
                Some(value) => Ok(value),
                None => number::parse(token, notation).map_err(|error| error.explain(token)),
            };
            self.cells
                .push(value.map_err(|cause| ParseError::new(0, cause).in_col(count))?);
            count += 1;
        }
        Ok(count)
    }
}

/// The line without a trailing ` # comment`.
pub(crate) fn without_comment(line: &[u8]) -> &[u8] {
    let is_comment = |&at: &usize| {
        let follows_space =
            line[..at].ends_with(b" ") && !line[..at].trim_ascii_end().ends_with(b",");
        follows_space && super::is_comment(&line[at..])
    };
    let comment = memchr::memchr(b'#', line).filter(is_comment);
    &line[..comment.unwrap_or(line.len())]
}
