//! A grid inside a string: a literal among other words, judge text, or plain rows.

use std::ops::Range;

use super::{judge, literal, prose};
use crate::grid::Shape;
use crate::grid::cells::Cells;
use crate::read::csv::{Dialect, Rows};
use crate::read::parse_error::{self, ParseError};
use crate::read::parsers::Parsers;
use crate::text::lines::{self, skip_space};
use crate::text::number;

pub(crate) struct Embedded {
    pub shape: Shape,
    /// Where the text states the answer.
    pub answer: Option<Range<usize>>,
}

/// Reads the one grid that `text` holds into the open grid of `cells`.
pub(crate) fn grid(
    text: &[u8],
    parsers: &mut Parsers,
    cells: &mut Cells,
) -> Result<Embedded, ParseError> {
    let Some(start) = prose::find_literal(text, 0) else {
        let shape = plain_rows(text, parsers, cells)?;
        return Ok(Embedded {
            shape,
            answer: None,
        });
    };
    let literal::Parsed { shape, end } = whole_literal(text, start, parsers, cells)?;
    if prose::find_literal(text, end).is_some() {
        return Err(two_grids(end));
    }
    let answer = prose::answer(text, end);
    Ok(Embedded { shape, answer })
}

/// Reads the literal at `start`, and refuses one that was closed too early.
pub(super) fn whole_literal(
    text: &[u8],
    start: usize,
    parsers: &mut Parsers,
    cells: &mut Cells,
) -> Result<literal::Parsed, ParseError> {
    let parsed = literal::grid(text, start, parsers, cells)?;
    if prose::is_closed_early(text, start..parsed.end) {
        return Err(stray_text(text, parsed.end, "the grid's closing bracket"));
    }
    Ok(parsed)
}

pub(crate) fn stray_text(text: &[u8], at: usize, after: &str) -> ParseError {
    let at = skip_space(text, at);
    let found = parse_error::found(&text[at..]);
    ParseError::invalid(at, format_args!("{found} follows {after}"))
}

fn two_grids(at: usize) -> ParseError {
    ParseError::invalid(at, "the text holds two grids")
}

fn plain_rows(text: &[u8], parsers: &mut Parsers, cells: &mut Cells) -> Result<Shape, ParseError> {
    let first = skip_space(text, 0);
    if first == text.len() {
        return Err(ParseError::invalid(0, "expected a grid, found nothing"));
    }
    let no_grid = |cure| {
        ParseError::invalid(
            first,
            format_args!(
                "expected a grid, found {}{cure}",
                parse_error::found(&text[first..])
            ),
        )
    };
    if !number::starts_at(text, first) {
        return Err(no_grid(""));
    }
    if let Some(start) = judge::only_dungeon(text, first) {
        return judge::grid(text, start, parsers, cells);
    }
    // One line may as well be an answer, an id, or a grid that was flattened.
    if lines::end(text, first) >= text.trim_ascii_end().len() {
        return Err(no_grid("; a flat list needs `rows` and `cols`"));
    }
    let mut rows = Rows::new(text, Dialect::default(), parsers, cells);
    match rows.block(first)? {
        blank if skip_space(text, blank) < text.len() => Err(two_grids(blank)),
        _ => Ok(rows.shape),
    }
}

/// Reads a flat list of cells, with or without brackets, and returns its length.
pub(crate) fn flat(
    text: &[u8],
    parsers: &mut Parsers,
    cells: &mut Cells,
) -> Result<usize, ParseError> {
    let text = text.trim_ascii();
    if text.is_empty() || number::starts_at(text, 0) {
        let dialect = Dialect {
            spans_blanks: true,
            ..Dialect::default()
        };
        let mut rows = Rows::new(text, dialect, parsers, cells);
        rows.block(0)?;
        return Ok(rows.shape.rows * rows.shape.cols);
    }
    let row = literal::row(text, 0, parsers, cells)?;
    if row.end < text.len() {
        return Err(stray_text(text, row.end, "the list of cells"));
    }
    Ok(row.shape.cols)
}
