//! Rows of numbers, one a line: the body of a matrix or of judge text.

use super::flaw::{Flaw, add_rows};
use crate::error::excerpt;
use crate::grid::Shape;
use crate::grid::cells::Cells;
use crate::text::lines::{self, byte, skip};
use crate::text::number::{self, Decimal, Unfit};
use crate::text::scan::{Scanner, Spelling};

/// After the scanner has refused a line, so many lines are read without asking it.
const SCANNER_REST: usize = 16;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Dialect {
    /// A space stands for any run of blanks. `None` if the first line of each block is to tell.
    pub delimiter: Option<u8>,
    /// `None` if the delimiter is to tell.
    pub decimal: Option<Decimal>,
    /// Empty columns to the left of the grid.
    pub margin: usize,
    /// Whether each row starts with a label.
    pub index: bool,
    /// Whether the grid goes on after a blank line.
    pub spans_blanks: bool,
}

impl Dialect {
    pub const JUDGE: Self = Self {
        delimiter: Some(b' '),
        decimal: None,
        margin: 0,
        index: false,
        spans_blanks: true,
    };

    /// The dialect for the block that starts with the first line of `text`.
    pub fn settled(self, text: &[u8]) -> Self {
        let delimiter = self
            .delimiter
            .or_else(|| sniff(&text[..lines::end(text, 0)]))
            .unwrap_or(b',');
        Self {
            delimiter: Some(delimiter),
            decimal: Some(self.decimal.unwrap_or(decimal_beside(delimiter))),
            ..self
        }
    }
}

pub(crate) fn decimal_beside(delimiter: u8) -> Decimal {
    if delimiter == b';' {
        Decimal::Unknown
    } else {
        Decimal::Point
    }
}

/// The delimiter of a line of numbers; `None` if it has one cell.
pub(crate) fn sniff(line: &[u8]) -> Option<u8> {
    let line = line.trim_ascii();
    let line = &line[..line.len().min(4096)];
    let (mut seen, mut is_quoted, mut last) = ([false; 256], false, 0);
    let mut tabs_only_align = false;
    for &byte in line {
        is_quoted ^= byte == b'"';
        seen[if is_quoted { 0 } else { usize::from(byte) }] = true;
        (tabs_only_align, last) = (tabs_only_align | (last == b',') & (byte == b'\t'), byte);
    }
    b";\t|, "
        .iter()
        .copied()
        .find(|&delimiter| seen[usize::from(delimiter)] && !(delimiter == b'\t' && tabs_only_align))
}

/// Whether the line at `at` holds nothing but padding.
#[inline]
pub(crate) fn is_blank(text: &[u8], at: usize) -> bool {
    let end = skip(text, at, |byte| {
        matches!(byte, b' ' | b'\t' | b',' | b';' | b'|' | b'"' | 0x1a)
    });
    end == text.len() || lines::is_end(text[end])
}

/// Whether the line at `at` is a comment, a code fence or the rule under a Markdown header.
#[inline]
pub(crate) fn is_comment(text: &[u8], at: usize) -> bool {
    let line = &text[lines::skip_blanks(text, at)..];
    match line {
        [b'#', ..] => !is_spreadsheet_error(line),
        [b'|', b' ' | b'-' | b':', ..] => {
            let line = &line[..lines::end(line, 0)];
            line.iter().all(|byte| b"|-: ".contains(byte))
                && line.windows(2).any(|pair| pair == b"--")
        }
        _ => line.starts_with(b"```") || line.starts_with(b"//"),
    }
}

pub(crate) fn is_spreadsheet_error(cell: &[u8]) -> bool {
    const ERRORS: [&str; 8] = [
        "#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!",
    ];
    // A column that is too narrow shows only hashes.
    let after_hashes = skip(cell, 0, |byte| byte == b'#');
    ERRORS
        .iter()
        .any(|error| cell.starts_with(error.as_bytes()))
        || after_hashes > 2 && b",;\t|".contains(&byte(cell, after_hashes))
}

/// Parses one block of rows into the open grid of `cells`.
pub(crate) struct Rows<'a> {
    text: &'a [u8],
    dialect: Dialect,
    delimiter: u8,
    scanner: &'a mut Scanner,
    cells: &'a mut Cells,
    /// The rows so far.
    pub shape: Shape,
}

impl<'a> Rows<'a> {
    /// The dialect is settled.
    pub fn new(
        text: &'a [u8],
        dialect: Dialect,
        scanner: &'a mut Scanner,
        cells: &'a mut Cells,
    ) -> Self {
        Self {
            text,
            dialect,
            delimiter: dialect.delimiter.unwrap_or(b','),
            scanner,
            cells,
            shape: Shape::default(),
        }
    }

    /// Reads rows from `at` on, and returns the start of the blank line that ends them, if one does.
    pub fn block(&mut self, mut at: usize) -> Result<Option<usize>, Flaw> {
        let (text, mut rest) = (self.text, 0);
        let scannable = self.dialect.margin == 0 && !self.dialect.index;
        while at < text.len() {
            if is_blank(text, at) && !self.dialect.spans_blanks {
                return Ok(Some(at));
            }
            if is_blank(text, at) || is_comment(text, at) {
                at = lines::next(text, at);
                continue;
            }
            if scannable && rest == 0 {
                let taken = self.scanner.rows(
                    Spelling::Lines(self.delimiter),
                    text,
                    at,
                    self.shape.cols,
                    self.cells,
                );
                if taken.rows > 0 {
                    add_rows(&mut self.shape, taken.rows, taken.cols, at)?;
                    at = lines::skip_end(text, taken.last_end);
                    continue;
                }
                rest = SCANNER_REST;
            }
            let (cols, end) = self.line(at).map_err(|flaw| flaw.in_row(self.shape.rows))?;
            add_rows(&mut self.shape, 1, cols, at)?;
            (at, rest) = (lines::skip_end(text, end), rest.saturating_sub(1));
        }
        Ok(None)
    }

    /// Reads one line. Returns how many cells it has and where it ends.
    fn line(&mut self, start: usize) -> Result<(usize, usize), Flaw> {
        let (text, delimiter) = (self.text, self.delimiter);
        let decimal = self.dialect.decimal.unwrap_or_default();
        let mut at = skip_padding(text, start, delimiter);
        for column in 0..self.dialect.margin + usize::from(self.dialect.index) {
            let end = cell_end(text, at, delimiter);
            if column < self.dialect.margin && !unquoted(&text[at..end]).is_empty() {
                let found = excerpt(&text[at..end]);
                return Err(Flaw::invalid(
                    at,
                    format_args!("{found} stands in a column that is empty in the first rows"),
                ));
            }
            at = next_cell(text, end, delimiter);
        }
        let mut count = 0;
        while at < text.len() && !lines::is_end(text[at]) {
            let quoted = usize::from(text[at] == b'"');
            let (value, mut end) = number::scan(text, at + quoted);
            if decimal != Decimal::Point && delimiter != b',' && text[end..].starts_with(b",0") {
                end += if byte(text, end + 2) == b'0' { 3 } else { 2 };
            }
            let follows = byte(text, end + quoted);
            let is_whole_cell = (quoted == 0 || byte(text, end) == b'"')
                && (follows == delimiter || lines::is_end(follows));
            let end = match value {
                Ok(value)
                    if is_whole_cell
                        && (decimal == Decimal::Point
                            || text[at..end]
                                .iter()
                                .all(|&byte| byte != b'.' && byte | 0x20 != b'e')) =>
                {
                    self.cells.push(value);
                    end + quoted
                }
                _ if is_blank(text, at)
                    || count > 0
                        && text[at] == b'#'
                        && delimiter == b' '
                        && is_comment(text, at) =>
                {
                    return Ok((count, lines::end(text, at)));
                }
                _ => self
                    .odd_cell(at, decimal)
                    .map_err(|flaw| flaw.in_col(count))?,
            };
            count += 1;
            at = next_cell(text, end, delimiter);
        }
        Ok((count, at))
    }

    #[inline(never)]
    fn odd_cell(&mut self, at: usize, decimal: Decimal) -> Result<usize, Flaw> {
        let mut end = cell_end(self.text, at, self.delimiter);
        let mut token = &self.text[at..end];
        if let Some(comment) = (1..if token.ends_with(b"\"") {
            0
        } else {
            token.len()
        })
            .find(|&at| token[at] == b'#' && token[at - 1] == b' ')
            .map(|at| at - 1)
        {
            (token, end) = (&token[..comment], lines::end(self.text, at));
        }
        let value = number::parse(token, decimal)
            .map_err(|unfit: Unfit| Flaw::new(at, unfit.explain(unquoted(token))))?;
        self.cells.push(value);
        Ok(end)
    }
}

#[inline(always)]
fn skip_padding(text: &[u8], at: usize, delimiter: u8) -> usize {
    skip(text, at, |byte| {
        byte == b' ' || byte == b'\t' && delimiter != b'\t'
    })
}

/// Where the cell after the one that ends at `end` starts.
#[inline(always)]
fn next_cell(text: &[u8], end: usize, delimiter: u8) -> usize {
    skip_padding(
        text,
        end + usize::from(byte(text, end) == delimiter),
        delimiter,
    )
}

fn cell_end(text: &[u8], mut at: usize, delimiter: u8) -> usize {
    if byte(text, at) == b'"' {
        at = skip(text, at + 1, |byte| byte != b'"' && !lines::is_end(byte));
    }
    skip(text, at, |byte| {
        byte != delimiter && !lines::is_end(byte) && (byte != b'\t' || delimiter != b' ')
    })
}

fn unquoted(cell: &[u8]) -> &[u8] {
    match cell.trim_ascii() {
        [b'"', inner @ .., b'"'] => inner.trim_ascii(),
        cell => cell,
    }
}

/// The cells of a line without their quotes, and without the empty ones at its end.
pub(crate) fn split(line: &[u8], delimiter: u8) -> Vec<&[u8]> {
    let (mut cells, mut at) = (Vec::new(), skip_padding(line, 0, delimiter));
    while at < line.len() {
        let end = cell_end(line, at, delimiter);
        cells.push(unquoted(&line[at..end]));
        at = next_cell(line, end, delimiter).max(at + 1);
    }
    cells.truncate(
        cells
            .iter()
            .rposition(|cell| !cell.is_empty())
            .map_or(0, |last| last + 1),
    );
    cells
}
