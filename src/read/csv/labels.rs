//! Tells the lines around a matrix apart: titles, labels, and rows with a typo.

use crate::read::names;
use crate::text::number::{self, Decimal, NumberError};

/// Whether the cell is a number, whole or not.
pub(super) fn is_number(cell: &[u8]) -> bool {
    number::plain(cell).is_some()
        || number::parse(cell, Decimal::Unknown) != Err(NumberError::NotANumber)
}

/// Whether the cell was probably meant as a number: `5x`, `1O`, `(3)`, `-`, `NaN`, `#REF!`.
fn is_meant_as_number(cell: &[u8]) -> bool {
    const MISSING: [&str; 8] = [
        "nan", "na", "n/a", "null", "none", "inf", "-inf", "infinity",
    ];
    let text = String::from_utf8_lossy(cell);
    let is_date = text.matches(['-', '/', ':']).count() > 1 && text.len() > 7;
    let is_word =
        text.starts_with(char::is_alphabetic) || text.matches(char::is_alphabetic).count() > 1;
    let has_typo = text.contains(char::is_numeric) && !is_word && !is_date;
    let is_dash = text.starts_with('-') && text.len() <= 3;
    let is_loss = matches!(cell, [b'-', b'0'..=b'9', ..]);
    let is_missing = MISSING.iter().any(|word| text.eq_ignore_ascii_case(word));
    let is_placeholder = is_dash || is_missing || super::is_spreadsheet_error(cell);
    is_number(cell) || has_typo || is_loss || is_placeholder
}

/// Whether a line that is not all numbers is a row with a typo, and no title.
///
/// It is if most of its cells are numbers, or if one is and it has the `width` of the other rows.
pub(crate) fn is_bad_row(cells: &[Vec<u8>], width: Option<usize>) -> bool {
    let filled = cells.iter().filter(|cell| !cell.is_empty()).count();
    let numbers = cells.iter().filter(|cell| is_meant_as_number(cell)).count();
    2 * numbers > filled || numbers > 0 && Some(filled) == width
}

/// The same for a line above a row that is `width` wide.
///
/// Between spaces any words are cells, so `Dungeon 1` has the width of two columns by chance. No
/// title has a negative number.
pub(super) fn is_bad_row_above(cells: &[Vec<u8>], delimiter: Option<u8>, width: usize) -> bool {
    let is_word = |cell: &Vec<u8>| {
        let letters = cell.iter().filter(|byte| byte.is_ascii_alphabetic());
        letters.count() > 2 && !is_meant_as_number(cell)
    };
    let has_loss = cells
        .iter()
        .any(|cell| cell.starts_with(b"-") && is_number(cell));
    let is_sentence = delimiter == Some(b' ') && cells.iter().any(is_word) && !has_loss;
    is_bad_row(cells, (!is_sentence).then_some(width))
}

/// Whether the cells count up from `first`.
pub(super) fn count_from(first: i64, cells: &[Vec<u8>]) -> bool {
    let is_at = |(cell, place): (&Vec<u8>, i64)| number::parse(cell, Decimal::Point) == Ok(place);
    !cells.is_empty() && cells.iter().zip(first..).all(is_at)
}

/// Whether the cells are names that only count: `V1,V2`, `col_0,col_1` or `A,B,C`.
pub(super) fn are_serial_names(cells: &[Vec<u8>]) -> bool {
    let Some((stem, first)) = cells.first().and_then(|cell| stem_and_place(cell)) else {
        return false;
    };
    let is_at = |(cell, place): (&Vec<u8>, i64)| stem_and_place(cell) == Some((stem, place));
    first <= 1 && cells.iter().zip(first..).all(is_at)
}

/// `col_3` is `col_` and 3. `C` has no stem, and is 3 too.
fn stem_and_place(cell: &[u8]) -> Option<(&[u8], i64)> {
    if (1..=3).contains(&cell.len()) && cell.iter().all(u8::is_ascii_alphabetic) {
        let place_of = |letter: &u8| i64::from(letter.to_ascii_lowercase() - b'a' + 1);
        return Some((
            b"",
            cell.iter()
                .fold(0, |place, letter| place * 26 + place_of(letter)),
        ));
    }
    let digits = cell.iter().rposition(|byte| !byte.is_ascii_digit())? + 1;
    let place = number::parse(&cell[digits..], Decimal::Point).ok()?;
    (!is_meant_as_number(cell)).then_some((&cell[..digits], place))
}

/// A line that labels a matrix's columns.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Labels {
    /// `V1,V2`
    Columns,
    /// `,0,1`: its first cell stands above a column of row labels.
    WithCorner,
}

pub(super) fn labels(cells: &[Vec<u8>]) -> Option<Labels> {
    let (corner, rest) = cells.split_first()?;
    // `Dungeon 1` alone is a title.
    let is_numbered_title =
        rest.is_empty() && stem_and_place(corner).is_some_and(|(stem, _)| stem.len() > 1);
    if are_serial_names(cells) && !is_numbered_title {
        return Some(Labels::Columns);
    }
    let are_labels = count_from(0, rest) || are_serial_names(rest);
    (is_corner(corner) && are_labels).then_some(Labels::WithCorner)
}

/// Whether a header's first cell stands above row labels.
pub(super) fn is_corner(cell: &[u8]) -> bool {
    const CORNERS: [&str; 4] = ["", "index", "unnamed: 0", "row"];
    names::rank(&CORNERS, cell).is_some()
}
