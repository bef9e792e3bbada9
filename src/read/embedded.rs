//! A grid inside a string: a literal among other words, judge text, or plain rows.

use std::ops::Range;

use super::flaw::Flaw;
use super::literal::Literal;
use super::rows::{Dialect, Rows};
use super::{judge_text, prose};
use crate::error::excerpt;
use crate::grid::Shape;
use crate::grid::cells::Cells;
use crate::text::lines::{self, byte, skip_space};
use crate::text::number::{self, Decimal};
use crate::text::scan::{Scanner, Spelling};

/// Reads the one grid that `text` holds. Also returns the answer, if the text states one.
pub(crate) fn grid(
    text: &[u8],
    decimal: Option<Decimal>,
    scanner: &mut Scanner,
    cells: &mut Cells,
) -> Result<(Shape, Option<Range<usize>>), Flaw> {
    let first = skip_space(text, 0);
    let is_bare = matches!(text[first..], [b'[', b'[', ..] | [b'(', b'(', ..])
        && byte(text, first + 2) != b'[';
    let Some(start) = is_bare
        .then_some(first)
        .or_else(|| prose::find_literal(text, first))
    else {
        return plain_rows(text, first, decimal, scanner, cells).map(|shape| (shape, None));
    };
    let (shape, end) = literal(text, start, scanner, cells)?;
    if end == text.len() {
        return Ok((shape, None));
    }
    if prose::find_literal(text, end).is_some() {
        return Err(Flaw::invalid(end, "the text holds two grids"));
    }
    let stated =
        || prose::stated_answer(&text[end..]).map(|found| end + found.start..end + found.end);
    Ok((shape, prose::answer_after(text, end).or_else(stated)))
}

/// Reads the literal at `start`, and refuses one that was closed too early or opened too late.
pub(crate) fn literal(
    text: &[u8],
    start: usize,
    scanner: &mut Scanner,
    cells: &mut Cells,
) -> Result<(Shape, usize), Flaw> {
    let mut literal = Literal::new(text, scanner, cells);
    literal.comments = true;
    let end = literal.grid(start)?;
    let next = lines::skip(text, end, |byte| byte == b',' || byte == b' ');
    let more_rows = byte(text, next) == text[start] && number::starts_at(text, next + 1);
    if more_rows
        || byte(text, end) == text[end - 1]
            && text[start] != b'('
            && byte(text, start.wrapping_sub(1)) != text[start]
    {
        return Err(Flaw::invalid(
            end,
            format_args!(
                "{} follows the grid's closing bracket",
                excerpt(&text[end..lines::end(text, end)])
            ),
        ));
    }
    Ok((literal.shape, end))
}

fn plain_rows(
    text: &[u8],
    first: usize,
    decimal: Option<Decimal>,
    scanner: &mut Scanner,
    cells: &mut Cells,
) -> Result<Shape, Flaw> {
    if !number::starts_at(text, first) {
        let found = if first == text.len() {
            "nothing".to_owned()
        } else {
            excerpt(text)
        };
        return Err(Flaw::invalid(
            first,
            format_args!("expected a grid, found {found}"),
        ));
    }
    let (header, count) = judge_text::skip_count(text, first);
    if judge_text::counts::<2>(text, header).is_some() && count.is_none_or(|count| count == 1) {
        return judge_text::grid(text, header, scanner, cells);
    }
    // One line may as well be an answer, an id, or a grid that was flattened.
    if lines::end(text, first) >= text.trim_ascii_end().len() {
        return Err(Flaw::invalid(
            first,
            format_args!(
                "expected a grid, found {}; a flat list needs `rows` and `cols`",
                excerpt(text)
            ),
        ));
    }
    let mut rows = Rows::new(
        text,
        Dialect {
            decimal,
            ..Dialect::default()
        }
        .settled(&text[first..]),
        scanner,
        cells,
    );
    match rows.block(first)? {
        Some(blank) if skip_space(text, blank) < text.len() => {
            Err(Flaw::invalid(blank, "the text holds two grids"))
        }
        _ => Ok(rows.shape),
    }
}

/// Reads a flat list of cells, with or without brackets, and returns its length.
pub(crate) fn flat(
    text: &[u8],
    decimal: Option<Decimal>,
    scanner: &mut Scanner,
    cells: &mut Cells,
) -> Result<usize, Flaw> {
    let text = text.trim_ascii();
    if !text.is_empty() && !number::starts_at(text, 0) {
        let taken = scanner.rows(Spelling::Nested(b'['), text, 0, 0, cells);
        if taken.rows == 1 && taken.last_end + 1 == text.len() {
            return Ok(taken.cols);
        }
        cells.discard();
        return match Literal::new(text, scanner, cells).row(0)? {
            (count, end) if end == text.len() => Ok(count),
            (_, end) => Err(Flaw::invalid(
                end,
                format_args!("{} follows the list of cells", excerpt(&text[end..])),
            )),
        };
    }
    let dialect = Dialect {
        decimal,
        spans_blanks: true,
        ..Dialect::default()
    }
    .settled(text);
    let mut rows = Rows::new(text, dialect, scanner, cells);
    rows.block(0)?;
    Ok(rows.shape.rows * rows.shape.cols)
}
