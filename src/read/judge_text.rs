//! Judge text: an optional count, then `ROWS COLS` and the rows, repeated.

use std::ops::Range;

use super::flaw::Flaw;
use super::rows::{self, Dialect, Rows};
use crate::error::excerpt;
use crate::grid::Shape;
use crate::grid::cells::Cells;
use crate::text::lines::{self, byte, skip_blanks, skip_space};
use crate::text::number;
use crate::text::scan::Scanner;
use crate::text::units::counted;

/// The `N` counts that make up the line at `at`.
#[inline]
pub(crate) fn counts<const N: usize>(text: &[u8], mut at: usize) -> Option<[u64; N]> {
    let mut counts = [0; N];
    for count in &mut counts {
        at = skip_blanks(text, at);
        let (value, end) = byte(text, at)
            .is_ascii_digit()
            .then(|| number::scan(text, at))?;
        (*count, at) = (value.ok()? as u64, end);
    }
    at = skip_blanks(text, at);
    (at == text.len() || lines::is_end(text[at])).then_some(counts)
}

/// The start of the first line from `at` on that holds anything.
#[inline]
pub(crate) fn skip_filler(text: &[u8], mut at: usize) -> usize {
    while at < text.len() && (rows::is_blank(text, at) || rows::is_comment(text, at)) {
        at = lines::next(text, at);
    }
    at
}

/// Passes over up to `rows` rows, of `cols` cells if known. A line of two counts ends them early, so a dungeon
/// that lacks a row does not swallow the next. Returns where they end, and how many more may follow the text.
pub(crate) fn skip_rows(
    text: &[u8],
    mut at: usize,
    mut rows: u64,
    cols: Option<u64>,
) -> (usize, u64) {
    while rows > 0 {
        let line = skip_filler(text, at);
        if line == text.len() {
            return (at, rows);
        }
        if cols != Some(2) && counts::<2>(text, line).is_some() {
            break;
        }
        (at, rows) = (lines::next(text, line), rows - 1);
    }
    (at, 0)
}

/// The extent of the next dungeon, and whether it is surely whole.
pub(crate) fn frame(text: &[u8], at: usize) -> Option<(Range<usize>, bool)> {
    let start = Some(skip_filler(text, at)).filter(|&start| start < text.len())?;
    let (rows, cols) = match counts(text, start) {
        Some([_, 0]) => (0, None),
        Some([rows, cols]) => (rows, Some(cols)),
        None => (u64::MAX, None),
    };
    let (end, missing) = skip_rows(text, lines::next(text, start), rows, cols);
    // A row too many belongs to this dungeon, and spoils it.
    let next = skip_filler(text, end);
    if missing == 0
        && next < text.len()
        && counts::<2>(text, next).is_none()
        && !text[next].is_ascii_alphabetic()
    {
        let (end, more) = skip_rows(text, next, u64::MAX, None);
        return Some((start..end, more == 0));
    }
    Some((start..end, missing == 0))
}

/// Reads the dungeon that fills `text` from `start` on.
pub(crate) fn grid(
    text: &[u8],
    start: usize,
    scanner: &mut Scanner,
    cells: &mut Cells,
) -> Result<Shape, Flaw> {
    let Some(declared) = counts(text, start) else {
        let found = excerpt(&text[start..lines::end(text, start)]);
        return Err(Flaw::invalid(
            start,
            format_args!("expected `ROWS COLS`, found {found}"),
        ));
    };
    let mut rows = Rows::new(text, Dialect::JUDGE, scanner, cells);
    rows.block(lines::next(text, start))?;
    check_shape(declared, rows.shape).map_err(|flaw| flaw.moved_to(start))
}

pub(crate) fn check_shape([rows, cols]: [u64; 2], found: Shape) -> Result<Shape, Flaw> {
    let declared = Shape::checked(rows, cols).map_err(|error| Flaw::new(0, error))?;
    if declared == found || declared.is_empty() && found.is_empty() && rows <= 1 {
        return Ok(declared);
    }
    let (found_rows, found_cols) = (
        counted(found.rows as u64, "row"),
        counted(found.cols as u64, "cell"),
    );
    Err(Flaw::invalid(
        0,
        format_args!(
            "this line declares {declared} rooms, but the dungeon ends after {found_rows} of {found_cols}; \
         if the line is a row of cells, use `--from matrix`"
        ),
    ))
}

/// Where the first dungeon starts, and the count before it if there is one.
pub(crate) fn skip_count(text: &[u8], at: usize) -> (usize, Option<u64>) {
    match counts(text, at) {
        Some([count]) => (lines::next(text, at), Some(count)),
        None => (at, None),
    }
}

/// Whether `text` has the structure of judge text, as far as it goes. `whole` says that nothing follows it.
pub(crate) fn fits(text: &[u8], whole: bool) -> bool {
    let (mut at, declared) = skip_count(text, skip_space(text, 0));
    let mut found = 0;
    while let Some((range, complete)) = frame(text, at) {
        let Some([rows, cols]) = counts(text, range.start) else {
            return false;
        };
        let body = lines::from(&text[..range.end], range.start).skip(1);
        let widths: Vec<_> = body
            .filter(|&(at, _)| skip_filler(text, at) == at)
            .map(|(_, line)| rows::split(line, b' ').len())
            .collect();
        let is_short = (widths.len() as u64) < rows && (complete || whole);
        if rows == 0
            || is_short
            || widths.len() as u64 > rows
            || widths.iter().any(|&width| width as u64 != cols)
        {
            return false;
        }
        (at, found) = (range.end, found + 1);
    }
    found > 0 && declared.is_none_or(|declared| found == declared || !whole && found < declared)
}
