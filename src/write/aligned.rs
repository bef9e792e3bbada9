//! Lines up a table for a terminal. Rows are not held back, so a column widens when a later row needs it.

use unicode_width::UnicodeWidthStr;

use super::columns::{Kind, Layout};
use crate::error::Printable;
use crate::read::table::is_bookkeeping;

/// A longer cell does not widen its column.
const MAX_WIDTH: usize = 48;

#[derive(Default)]
pub(super) struct Aligner {
    widths: Vec<usize>,
}

impl Aligner {
    /// Takes lines of cells with tabs between them.
    pub fn align(&mut self, layout: &Layout, text: &str) -> String {
        let mut rows: Vec<Vec<&str>> = text
            .lines()
            .map(|line| line.split('\t').collect())
            .collect();
        let names: Vec<_> = layout
            .columns
            .iter()
            .map(|(name, _)| Printable(name).to_string())
            .collect();
        if self.widths.is_empty() {
            let is_sure = |column: usize| {
                !is_bookkeeping(names[column].as_bytes()) && !layout.schema.has_no_id
            };
            let is_shown =
                |column: usize| is_sure(column) || rows.iter().any(|row| !row[column].is_empty());
            let header = (0..names.len())
                .map(|column| {
                    if is_shown(column) {
                        names[column].as_str()
                    } else {
                        ""
                    }
                })
                .collect();
            rows.insert(0, header);
            self.widths = vec![0; names.len()];
        }
        for row in &rows {
            self.widths
                .iter_mut()
                .zip(row)
                .for_each(|(width, cell)| *width = cell.width().min(MAX_WIDTH).max(*width));
        }
        let mut out = String::new();
        for row in rows {
            for ((cell, &width), (_, kind)) in row
                .iter()
                .zip(&self.widths)
                .zip(&layout.columns)
                .filter(|((_, width), _)| **width > 0)
            {
                let padding = " ".repeat(width.saturating_sub(cell.width()));
                out.extend(if matches!(kind, Kind::Int | Kind::Float) {
                    [&padding, *cell, "  "]
                } else {
                    [*cell, &padding, "  "]
                });
            }
            out.truncate(out.trim_end_matches(' ').len());
            out.push('\n');
        }
        out
    }
}
