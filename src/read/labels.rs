//! Tells the lines around a matrix apart: titles, labels, and rows with a typo.

use super::rows;
use crate::text::number::{self, Decimal, Unfit};

/// Whether the cell is a number, whole or not.
pub(crate) fn is_number(cell: &[u8]) -> bool {
    number::parse(cell, Decimal::Unknown) != Err(Unfit::NotANumber)
}

/// Whether the cell was probably meant as a number: `5x`, `1O`, `(3)`, `NaN`, `#REF!`.
fn is_meant_as_number(cell: &[u8]) -> bool {
    const GAPS: [&str; 8] = [
        "nan", "na", "n/a", "null", "none", "inf", "-inf", "infinity",
    ];
    let text = String::from_utf8_lossy(cell);
    let is_date = text.matches(['-', '/', ':']).count() > 1 && text.len() > 7;
    let letters = text.chars().filter(|c| c.is_alphabetic()).count();
    is_number(cell)
        || text.contains(char::is_numeric)
            && letters <= 1
            && !text.starts_with(char::is_alphabetic)
            && !is_date
        || text.starts_with('-') && text.len() <= 3
        || GAPS.iter().any(|gap| text.eq_ignore_ascii_case(gap))
        || rows::is_spreadsheet_error(cell)
}

/// Whether a line that is not all numbers is a row with a typo, where the other rows have `width` cells.
pub(crate) fn is_bad_row(cells: &[&[u8]], width: usize) -> bool {
    let filled = cells.iter().filter(|cell| !cell.is_empty()).count();
    let numbers = cells.iter().filter(|cell| is_meant_as_number(cell)).count();
    2 * numbers > filled || numbers > 0 && filled == width
}

/// Whether the cells count 0, 1, 2...
pub(crate) fn count_from_zero(cells: &[&[u8]]) -> bool {
    !cells.is_empty()
        && cells
            .iter()
            .zip(0..)
            .all(|(cell, index)| number::parse(cell, Decimal::Point) == Ok(index))
}

/// Whether the cells are names that only count: `V1,V2`, `col_0,col_1` or `A,B,C`.
pub(crate) fn are_serial_names(cells: &[&[u8]]) -> bool {
    fn stem_and_place(cell: &[u8]) -> Option<(&[u8], i64)> {
        if (1..=3).contains(&cell.len()) && cell.iter().all(u8::is_ascii_alphabetic) {
            let place = cell
                .iter()
                .fold(0, |place, letter| place * 26 + i64::from(letter & 31));
            return Some((b"", place));
        }
        let digits = cell.iter().rposition(|byte| !byte.is_ascii_digit())? + 1;
        let place = number::parse(&cell[digits..], Decimal::Point).ok()?;
        (!is_meant_as_number(cell)).then_some((&cell[..digits], place))
    }
    let Some((stem, first)) = cells.first().and_then(|cell| stem_and_place(cell)) else {
        return false;
    };
    first <= 1
        && cells
            .iter()
            .zip(first..)
            .all(|(cell, place)| stem_and_place(cell) == Some((stem, place)))
}

/// Whether the line labels the columns, and if so, whether it has a corner cell above a column of row labels.
pub(crate) fn header_corner(cells: &[&[u8]]) -> Option<bool> {
    let (corner, rest) = cells.split_first()?;
    if are_serial_names(cells) {
        return Some(false);
    }
    let names_an_index = ["", "index", "unnamed: 0", "row"]
        .iter()
        .any(|name| corner.eq_ignore_ascii_case(name.as_bytes()));
    (names_an_index && (count_from_zero(rest) || are_serial_names(rest))).then_some(true)
}
