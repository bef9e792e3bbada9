//! A table lined up for a terminal.
//!
//! The workers write cells with tabs between them, and the writer pads those. Rows are not held
//! back, so a column widens when a later row needs it.

use std::io::Write;
use std::sync::Arc;

use unicode_width::UnicodeWidthStr;

use super::{Encoding, FormatWriter, Open, Spec};
use crate::error::{Printable, Result};
use crate::grid::Shape;
use crate::grid::source::Dungeon;
use crate::read::value::Value;
use crate::text::decode::utf8;
use crate::write::output::Output;
use crate::write::parts::{Part, Parts};
use crate::write::table::{CellEncoder, Fit};
use crate::write::{Item, Kind, Layout};

pub(super) const SPEC: Spec = Spec {
    names: &["table"],
    may_be_compressed: false,
    encoding: Encoding::Cells(|_, _| Box::new(PrintableCells)),
    open: Open::File(|| Ok(Box::new(Aligner::default()))),
    ..Spec::PLAIN
};

/// A longer cell does not widen its column.
const MAX_WIDTH: usize = 48;
const GAP: &str = "  ";

/// Control characters are escaped, so no cell holds a tab or a line end.
struct PrintableCells;

impl CellEncoder for PrintableCells {
    fn cell(&mut self, column: usize, item: Item<'_>, out: &mut Parts) -> Result<Fit> {
        self.empty_cell(column, out);
        match item {
            Item::Text(text) => print(text, out)?,
            Item::Json(json) => print(&Value::Json(json).bytes(), out)?,
            Item::Typed(column, row) => print(&column.text(row), out)?,
            Item::Names(names) => print(names.join(", ").as_bytes(), out)?,
            Item::Grid(Dungeon::Large(grid)) => print_size(grid.shape(), out)?,
            _ => item.write_json(out),
        }
        Ok(Fit::Taken)
    }

    fn empty_cell(&mut self, column: usize, out: &mut Parts) {
        if column > 0 {
            out.bytes.push(b'\t');
        }
    }

    fn large_cell(&mut self, column: usize, text: Vec<Part>, out: &mut Parts) -> Result<()> {
        self.empty_cell(column, out);
        for part in text {
            match part {
                Part::Bytes(bytes) => print(&bytes, out)?,
                Part::Grid(grid, _) => print_size(grid.shape(), out)?,
                Part::Custom(_) => {}
            }
        }
        Ok(())
    }

    fn end_row(&mut self, out: &mut Parts) {
        out.bytes.push(b'\n');
    }
}

fn print(text: &[u8], out: &mut Parts) -> Result<()> {
    Ok(write!(out.bytes, "{}", Printable(&utf8(text)))?)
}

fn print_size(shape: Shape, out: &mut Parts) -> Result<()> {
    Ok(write!(out.bytes, "({shape} rooms)")?)
}

#[derive(Default)]
struct Aligner {
    columns: Vec<AlignedColumn>,
    has_header: bool,
}

struct AlignedColumn {
    name: String,
    holds_numbers: bool,
    /// Whether it is named only if one of the first rows uses it, as `error` is.
    is_optional: bool,
    width: usize,
}

impl FormatWriter for Aligner {
    fn begin(&mut self, layout: &Arc<Layout>, _out: &mut Output) -> Result<()> {
        for (index, heading) in layout.headings.iter().enumerate() {
            self.columns.push(AlignedColumn {
                name: Printable(&heading.name).to_string(),
                holds_numbers: matches!(heading.kind, Kind::Int | Kind::Float),
                is_optional: layout.schema.has_no_id || index >= layout.kept.end,
                width: 0,
            });
        }
        Ok(())
    }

    fn write(&mut self, parts: Vec<Part>, out: &mut Output) -> Result<()> {
        for part in parts {
            if let Part::Bytes(bytes) = part {
                out.put(self.align(&utf8(&bytes)))?;
            }
        }
        Ok(())
    }
}

impl Aligner {
    fn align(&mut self, text: &str) -> String {
        let mut rows: Vec<Vec<&str>> = text
            .lines()
            .map(|line| line.split('\t').collect())
            .collect();
        let header = self.header(&rows);
        if !self.has_header {
            self.has_header = true;
            rows.insert(0, header.iter().map(String::as_str).collect());
        }
        for row in &rows {
            for (column, cell) in self.columns.iter_mut().zip(row) {
                column.width = column.width.max(cell.width().min(MAX_WIDTH));
            }
        }
        let mut out = String::new();
        for row in &rows {
            self.add_line(row, &mut out);
        }
        out
    }

    fn header(&self, rows: &[Vec<&str>]) -> Vec<String> {
        let name = |(index, column): (usize, &AlignedColumn)| {
            if column.is_optional && rows.iter().all(|row| row[index].is_empty()) {
                return String::new();
            }
            column.name.clone()
        };
        self.columns.iter().enumerate().map(name).collect()
    }

    fn add_line(&self, row: &[&str], out: &mut String) {
        for (column, &cell) in self.columns.iter().zip(row) {
            if column.width == 0 {
                continue;
            }
            let padding = " ".repeat(column.width.saturating_sub(cell.width()));
            if column.holds_numbers {
                out.extend([&padding, cell, GAP]);
            } else {
                out.extend([cell, &padding, GAP]);
            }
        }
        out.truncate(out.trim_end_matches(' ').len());
        out.push('\n');
    }
}
