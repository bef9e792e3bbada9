//! The hot paths of writing, by hand: integers, plain strings and grids. The tests hold them equal
//! to serde_json.

use serde::Serialize;

use crate::grid::cells::{Cell, typed};
use crate::grid::{Rect, Shape, View};
use crate::solve::Table;
use crate::text::decode::utf8;

/// Numbers up to this far from 0 are looked up.
const SHORT: i64 = 9999;

/// The digits of each short number, with their count in the last byte.
static SHORT_NUMBERS: [[u8; 8]; 2 * SHORT as usize + 1] = {
    let mut entries = [[0; 8]; _];
    let mut value = -SHORT;
    while value <= SHORT {
        entries[(value + SHORT) as usize] = short_number(value);
        value += 1;
    }
    entries
};

const fn short_number(value: i64) -> [u8; 8] {
    let mut size = value.unsigned_abs();
    // The digits take the place of all but the first minus, and of that too if there is no sign.
    let mut entry = [b'-'; 8];
    let sign = if value < 0 { 1 } else { 0 };
    let mut end = sign + (size | 1).ilog10() as usize + 1;
    entry[7] = end as u8;
    while end > sign {
        end -= 1;
        entry[end] = b'0' + (size % 10) as u8;
        size /= 10;
    }
    entry
}

/// Any value, through serde_json.
#[inline(never)]
pub(super) fn json(value: &(impl Serialize + ?Sized), out: &mut Vec<u8>) {
    // Memory takes every byte, and our values have only strings as keys.
    let _ = serde_json::to_writer(out, value);
}

#[inline(always)]
pub(super) fn int(value: i64, out: &mut Vec<u8>) {
    let Some(entry) = SHORT_NUMBERS.get(value.wrapping_add(SHORT) as usize) else {
        return long_int(value, out);
    };
    let end = out.len() + usize::from(entry[7]);
    out.extend_from_slice(entry);
    out.truncate(end);
}

#[inline(never)]
fn long_int(value: i64, out: &mut Vec<u8>) {
    out.extend_from_slice(itoa::Buffer::new().format(value).as_bytes());
}

#[inline(always)]
pub(super) fn json_string(text: &[u8], out: &mut Vec<u8>) {
    let needs_escape = |&byte: &u8| byte < b' ' || byte == b'"' || byte == b'\\';
    if text.iter().any(needs_escape) {
        return json(&*utf8(text), out);
    }
    out.push(b'"');
    out.extend_from_slice(text);
    out.push(b'"');
}

/// JSON as it was written, but on one line.
#[inline(always)]
pub(super) fn json_on_one_line(json: &[u8], out: &mut Vec<u8>) {
    match json.first() {
        Some(b'[' | b'{') => join_lines(json, out),
        _ => out.extend_from_slice(json),
    }
}

/// No JSON string has a raw line end in it, so the space around one is never part of a string.
#[inline(never)]
fn join_lines(json: &[u8], out: &mut Vec<u8>) {
    let mut start = 0;
    for end in memchr::memchr2_iter(b'\n', b'\r', json).chain([json.len()]) {
        out.extend_from_slice(json[start..end].trim_ascii());
        start = end;
    }
}

/// A table of needs as JSON.
pub(super) fn table(table: &Table, out: &mut Vec<u8>) {
    let close_list = |out: &mut Vec<u8>| {
        out.pop_if(|last| *last == b',');
        out.push(b']');
    };
    out.push(b'[');
    for row in 0..table.shape().rows {
        out.push(b'[');
        for need in (0..).map_while(|col| table.get(row, col)) {
            match i64::try_from(need) {
                Ok(need) => int(need, out),
                Err(_) => json(&need, out),
            }
            out.push(b',');
        }
        close_list(out);
        out.push(b',');
    }
    close_list(out);
}

/// How the rows of a grid are written.
#[derive(Clone, Copy, Debug)]
pub(crate) enum GridStyle {
    /// As JSON.
    Nested,
    /// One row a line, with this delimiter.
    Lines(u8),
}

impl GridStyle {
    /// Writes `cells`, which are the part `at` of a grid of `shape`. The parts in reading order
    /// make up the whole.
    pub fn part(self, cells: &View<'_>, at: &Rect, shape: Shape, out: &mut Vec<u8>) {
        typed!(cells.cells, all => self.rows(all, cells.stride, at, shape, out));
        let is_last_part = at.cols.end == shape.cols && at.rows.end == shape.rows;
        if is_last_part && matches!(self, Self::Nested) {
            out.extend_from_slice(if shape.rows == 0 { b"[]" } else { b"]" });
        }
    }

    fn rows<T>(self, cells: &[T], stride: usize, at: &Rect, shape: Shape, out: &mut Vec<u8>)
    where
        T: Cell + itoa::Integer,
    {
        let (delimiter, row_end) = match self {
            Self::Nested => (b',', b']'),
            Self::Lines(delimiter) => (delimiter, b'\n'),
        };
        let opens_rows = matches!(self, Self::Nested) && at.cols.start == 0;
        let closes_rows = at.cols.end == shape.cols;
        let cols = at.cols.len();

        // Room for the longest spelling, so that each cell is one store and the vector never grows.
        let longest_row = cols * (3 * size_of::<T>() + 1) + 3;
        let mut len = out.len();
        out.resize(len + at.rows.len() * longest_row + 8, 0);
        let text = out.as_mut_slice();
        for (index, row) in at.rows.clone().enumerate() {
            if opens_rows {
                text[len..][..2].copy_from_slice(if row == 0 { b"[[" } else { b",[" });
                len += 2;
            }
            for &cell in &cells[index * stride..][..cols] {
                len += match SHORT_NUMBERS.get(cell.wide().wrapping_add(SHORT) as usize) {
                    Some(&entry) => {
                        text[len..len + 8].copy_from_slice(&entry);
                        usize::from(entry[7])
                    }
                    None => long_number(cell, &mut text[len..]),
                };
                text[len] = delimiter;
                len += 1;
            }
            if closes_rows {
                // The row's end takes the place of its last delimiter, if it has one.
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
