//! CSV and TSV tables.
//!
//! Numbers, grids and plain words are copied straight into the row. Any other cell is written by
//! the `csv` crate.

use std::borrow::Cow;
use std::io;
use std::sync::Arc;

use csv::{QuoteStyle, WriterBuilder};

use super::{Encoding, FormatWriter, Open, Spec};
use crate::error::Result;
use crate::read::csv::needs_guard;
use crate::read::value::Value;
use crate::write::output::Output;
use crate::write::parts::{Part, Parts};
use crate::write::table::{CellEncoder, Fit};
use crate::write::{Item, Layout, spell};

pub(super) const CSV: Spec = Spec {
    names: &["csv"],
    extensions: &["csv"],
    own_extension: "csv",
    encoding: Encoding::Cells(|_, _| Box::new(Csv::COMMAS)),
    open: Open::File(|| Ok(Box::new(Csv::COMMAS))),
    ..Spec::PLAIN
};

pub(super) const TSV: Spec = Spec {
    names: &["tsv"],
    extensions: &["tsv"],
    own_extension: "tsv",
    encoding: Encoding::Cells(|_, _| Box::new(Csv::TABS)),
    open: Open::File(|| Ok(Box::new(Csv::TABS))),
    ..Spec::PLAIN
};

struct Csv {
    delimiter: u8,
}

impl Csv {
    const COMMAS: Self = Self { delimiter: b',' };
    const TABS: Self = Self { delimiter: b'\t' };

    fn start_cell(&self, column: usize, out: &mut Parts) {
        if column > 0 {
            out.bytes.push(self.delimiter);
        }
    }

    fn text(&self, text: &[u8], out: &mut Vec<u8>) -> io::Result<()> {
        self.field(&guarded(text), out)
    }

    fn field(&self, text: &[u8], out: &mut Vec<u8>) -> io::Result<()> {
        if self.needs_quotes(text) {
            return quote(text, out);
        }
        out.extend_from_slice(text);
        Ok(())
    }

    /// More than the standard asks for, since readers guess the delimiter, trim spaces, and take
    /// the commas after an open bracket for those of a grid.
    fn needs_quotes(&self, text: &[u8]) -> bool {
        let is_special = |&byte: &u8| {
            byte == self.delimiter || matches!(byte, b'"' | b'\n' | b'\r' | b';' | b'\t')
        };
        let is_padded = text.trim_ascii().len() < text.len();
        is_padded || leaves_bracket_open(text) || text.iter().any(is_special)
    }

    fn grid(&self, item: Item<'_>, out: &mut Parts) {
        if self.delimiter != b',' {
            return item.write_json(out);
        }
        out.bytes.push(b'"');
        item.write_json(out);
        out.bytes.push(b'"');
    }
}

impl CellEncoder for Csv {
    fn cell(&mut self, column: usize, item: Item<'_>, out: &mut Parts) -> Result<Fit> {
        self.start_cell(column, out);
        match item {
            Item::Int(value) => spell::int(value, &mut out.bytes),
            Item::Bool(_) | Item::Float(_) => item.write_json(out),
            Item::Grid(_) | Item::Table(_) => self.grid(item, out),
            Item::Text(text) => self.text(text, &mut out.bytes)?,
            Item::Typed(column, row) => match column.integer(row) {
                Some(value) => spell::int(value, &mut out.bytes),
                None => self.text(&column.text(row), &mut out.bytes)?,
            },
            Item::Json(json @ [b'"', ..]) => {
                self.text(&Value::Json(json).bytes(), &mut out.bytes)?;
            }
            Item::Json(_) | Item::Names(_) => {
                let start = out.bytes.len();
                item.write_json(out);
                if self.needs_quotes(&out.bytes[start..]) {
                    let json = out.bytes.split_off(start);
                    quote(&json, &mut out.bytes)?;
                }
            }
        }
        Ok(Fit::Taken)
    }

    fn empty_cell(&mut self, column: usize, out: &mut Parts) {
        self.start_cell(column, out);
    }

    fn large_cell(&mut self, column: usize, text: Vec<Part>, out: &mut Parts) -> Result<()> {
        self.start_cell(column, out);
        out.bytes.push(b'"');
        for part in text {
            match part {
                Part::Bytes(bytes) => {
                    let mut quoted = Vec::new();
                    quote(&bytes, &mut quoted)?;
                    out.bytes.extend(&quoted[1..quoted.len() - 1]);
                }
                grid => out.push(grid),
            }
        }
        out.bytes.push(b'"');
        Ok(())
    }

    fn end_row(&mut self, out: &mut Parts) {
        out.bytes.push(b'\n');
    }
}

impl FormatWriter for Csv {
    fn begin(&mut self, layout: &Arc<Layout>, out: &mut Output) -> Result<()> {
        let mut header = Parts::default();
        for (column, heading) in layout.headings.iter().enumerate() {
            self.cell(column, Item::text(&heading.name), &mut header)?;
        }
        self.end_row(&mut header);
        out.put(header.bytes)
    }
}

/// Users' text, which a spreadsheet must never run as a formula.
#[inline]
pub(crate) fn guarded(text: &[u8]) -> Cow<'_, [u8]> {
    if needs_guard(text) && !is_negative_number(text) {
        return [b"'", text].concat().into();
    }
    text.into()
}

/// Appends one field in quotes.
fn quote(text: &[u8], out: &mut Vec<u8>) -> io::Result<()> {
    let mut writer = WriterBuilder::new()
        .quote_style(QuoteStyle::Always)
        .buffer_capacity(512)
        .from_writer(&mut *out);
    writer.write_record([text])?;
    writer.flush()?;
    drop(writer);
    // The record's line end.
    out.pop();
    Ok(())
}

/// `-5` and `-1.5e3` are no formulas, but `-5+A1` and `-inf` are.
fn is_negative_number(text: &[u8]) -> bool {
    let [b'-', b'0'..=b'9' | b'.', ..] = text else {
        return false;
    };
    str::from_utf8(text).is_ok_and(|text| text.parse::<f64>().is_ok())
}

fn leaves_bracket_open(text: &[u8]) -> bool {
    let count = |bracket: u8| memchr::memchr_iter(bracket, text).count();
    text.starts_with(b"[") && (!text.ends_with(b"]") || count(b'[') > count(b']'))
}
