//! Numbers, text and grids as bytes.

use std::sync::LazyLock;

use crate::grid::cells::{Cell, typed};
use crate::grid::{Rect, Shape, View};
use crate::read::table::needs_guard;
use crate::text::decode::utf8;
use crate::text::number;

const SHORT: i64 = 9999;

/// The digits of each short number, with their count in the last byte.
static SHORT_NUMBERS: LazyLock<Vec<[u8; 8]>> = LazyLock::new(|| {
    let spell = |value: i64| {
        let (mut entry, mut buffer) = ([0; 8], itoa::Buffer::new());
        let digits = buffer.format(value).as_bytes();
        entry[..digits.len()].copy_from_slice(digits);
        entry[7] = digits.len() as u8;
        entry
    };
    (-SHORT..=SHORT).map(spell).collect()
});

#[inline(always)]
pub(super) fn int(value: i64, out: &mut Vec<u8>) {
    let Ok(value @ ..100_000_000) = u64::try_from(value) else {
        return wide_int(value, out);
    };
    // Eight digits at once, with no branch on their number: halves, then pairs, then digits, the first lowest.
    let halves = (value / 10_000) | ((value % 10_000) << 32);
    let high = (halves * 10_486) >> 20 & 0x7f_0000_007f;
    let pairs = high | (halves - 100 * high) << 16;
    let high = (pairs * 103) >> 10 & 0x000f_000f_000f_000f;
    let digits = high | (pairs - 10 * high) << 8;
    let zeros = (digits | 1 << 56).trailing_zeros() / 8;
    let end = out.len() + 8 - zeros as usize;
    out.extend_from_slice(&((digits | 0x3030_3030_3030_3030) >> (8 * zeros)).to_le_bytes());
    out.truncate(end);
}

pub(super) fn wide_int(value: impl itoa::Integer, out: &mut Vec<u8>) {
    out.extend_from_slice(itoa::Buffer::new().format(value).as_bytes());
}

#[inline(always)]
pub(super) fn json_string(text: &[u8], out: &mut Vec<u8>) {
    if text
        .iter()
        .any(|&byte| byte < b' ' || byte == b'"' || byte == b'\\')
    {
        // Writing to memory cannot fail.
        let _ = serde_json::to_writer(out, &utf8(text));
    } else {
        quoted(text, out);
    }
}

#[inline(always)]
pub(super) fn quoted(text: &[u8], out: &mut Vec<u8>) {
    out.push(b'"');
    out.extend_from_slice(text);
    out.push(b'"');
}

/// JSON as it was written, but on one line.
#[inline(always)]
pub(super) fn json_on_one_line(json: &[u8], out: &mut Vec<u8>) {
    if matches!(json[0], b'[' | b'{') {
        joined_lines(json, out)
    } else {
        out.extend_from_slice(json)
    }
}

#[inline(never)]
fn joined_lines(json: &[u8], out: &mut Vec<u8>) {
    // No string has a raw line end in it, so the space around one is never part of a string.
    crate::text::lines::from(json, 0)
        .for_each(|(_, line)| out.extend_from_slice(line.trim_ascii()));
}

/// Text for a cell of a spreadsheet, which must never run it as a formula.
pub(super) fn guarded(text: &[u8], out: &mut Vec<u8>) {
    let is_number = || text[0] == b'-' && number::scan(text, 0).1 == text.len();
    if needs_guard(text) && !is_number() {
        out.push(b'\'');
    }
    out.extend_from_slice(text);
}

/// Quotes the CSV field that fills `out` from `start` on, if it needs that.
pub(super) fn quote_field(start: usize, delimiter: u8, out: &mut Vec<u8>) {
    let field = &out[start..];
    // A reader may guess another delimiter, trims spaces, and joins the commas after a bracket.
    let is_special =
        |&byte: &u8| byte == delimiter || matches!(byte, b'"' | b'\n' | b'\r' | b';' | b'\t');
    let is_left_open = field.starts_with(b"[") && !field.ends_with(b"]");
    if !field.iter().any(is_special) && field.trim_ascii().len() == field.len() && !is_left_open {
        return;
    }
    let field = out.split_off(start);
    out.resize(start + 2 * field.len() + 2, b'"');
    let (_, _, written) = csv_core::quote(&field, &mut out[start + 1..], b'"', b'\\', true);
    out.truncate(start + written + 1);
    out.push(b'"');
}

/// How the rows of a grid are written.
#[derive(Clone, Copy, Debug)]
pub(crate) enum GridStyle {
    Nested,
    /// One row a line, with this delimiter.
    Lines(u8),
}

impl GridStyle {
    /// Writes `cells`, which are the part `at` of a grid of `shape`. The parts in reading order make up the whole.
    pub fn part(self, cells: &View<'_>, at: &Rect, shape: Shape, out: &mut Vec<u8>) {
        typed!(cells.cells, all => self.rows(all, cells.stride, at, shape, out));
        if matches!(self, Self::Nested) && at.cols.end == shape.cols && at.rows.end == shape.rows {
            out.extend_from_slice(if shape.rows == 0 { b"[]" } else { b"]" });
        }
    }

    fn rows<T>(self, cells: &[T], stride: usize, at: &Rect, shape: Shape, out: &mut Vec<u8>)
    where
        T: Cell + itoa::Integer,
    {
        let (opens_row, delimiter, row_end) = match self {
            Self::Nested => (at.cols.start == 0, b',', b']'),
            Self::Lines(delimiter) => (false, delimiter, b'\n'),
        };
        let (short_numbers, cols, mut len) = (SHORT_NUMBERS.as_slice(), at.cols.len(), out.len());
        // Room for the longest spelling, so that each cell is one store and the vector never grows.
        out.resize(
            len + at.rows.len() * (cols * (3 * size_of::<T>() + 1) + 3) + 8,
            0,
        );
        let text = out.as_mut_slice();
        for (index, row) in at.rows.clone().enumerate() {
            if opens_row {
                text[len..][..2].copy_from_slice(if row == 0 { b"[[" } else { b",[" });
                len += 2;
            }
            for &cell in &cells[index * stride..][..cols] {
                len += match short_numbers.get(cell.wide().wrapping_add(SHORT) as usize) {
                    Some(&entry) => {
                        text[len..len + 8].copy_from_slice(&entry);
                        usize::from(entry[7])
                    }
                    None => long_number(cell, &mut text[len..]),
                };
                text[len] = delimiter;
                len += 1;
            }
            if at.cols.end == shape.cols {
                len += usize::from(cols == 0);
                text[len - 1] = row_end;
            }
        }
        out.truncate(len);
    }
}

/// Returns how many bytes it wrote.
#[inline(never)]
fn long_number(value: impl itoa::Integer, out: &mut [u8]) -> usize {
    let mut buffer = itoa::Buffer::new();
    let digits = buffer.format(value).as_bytes();
    out[..digits.len()].copy_from_slice(digits);
    digits.len()
}

#[cfg(test)]
mod tests {
    #[test]
    fn integers_are_spelled_as_std_spells_them() {
        let edges =
            (0..19).flat_map(|power| [10i64.pow(power) - 1, 10i64.pow(power), -(10i64.pow(power))]);
        for value in (0..10_000)
            .flat_map(|half| [half, half * 10_001])
            .chain(edges)
            .chain([i64::MIN, i64::MAX])
        {
            let mut out = Vec::new();
            super::int(value, &mut out);
            assert_eq!(out, value.to_string().as_bytes());
        }
    }
}
