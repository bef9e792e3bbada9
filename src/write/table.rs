//! What the formats with fixed columns share: each value finds its column, or goes to `extra`.

use std::borrow::Cow;
use std::sync::Arc;

use super::formats::json;
use super::parts::{Part, Parts};
use super::{Item, Layout};
use crate::error::{Error, Result, excerpt};

/// Whether a column could take a value unchanged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fit {
    Taken,
    /// The cell was left empty.
    WrongType,
}

/// Spells the cells of a table. Every row gets each column once, in order.
pub(super) trait CellEncoder: Send {
    /// `item` is never null.
    fn cell(&mut self, column: usize, item: Item<'_>, out: &mut Parts) -> Result<Fit>;

    fn empty_cell(&mut self, column: usize, out: &mut Parts);

    /// A cell of JSON text with a large grid in it.
    fn large_cell(&mut self, column: usize, text: Vec<Part>, out: &mut Parts) -> Result<()>;

    fn end_row(&mut self, out: &mut Parts);

    /// The bytes that it holds back from `out`.
    fn pending_bytes(&self) -> usize {
        0
    }

    /// Moves those to `out`.
    fn flush(&mut self, _out: &mut Parts) -> Result<()> {
        Ok(())
    }
}

pub(super) struct TableRows {
    layout: Arc<Layout>,
    cells: Box<dyn CellEncoder>,
    /// The next column of the row.
    column: usize,
    /// The row's `extra`: a JSON object without its closing brace, or nothing.
    extra: Parts,
    /// Why the first value that could not be written failed.
    error: Option<Error>,
}

impl TableRows {
    pub fn new(layout: Arc<Layout>, cells: Box<dyn CellEncoder>) -> Self {
        Self {
            layout,
            cells,
            column: 0,
            extra: Parts::default(),
            error: None,
        }
    }

    /// A value whose column is not in the layout is left out.
    #[inline(never)]
    pub fn put(&mut self, name: &str, item: Item<'_>, out: &mut Parts) {
        let rest = &self.layout.headings[self.column..];
        if let Some(ahead) = rest.iter().position(|heading| heading.name == name) {
            self.skip_to(self.column + ahead, out);
            self.cell(item, out);
        }
    }

    pub fn carry<'a>(
        &mut self,
        fields: impl Iterator<Item = (Cow<'a, [u8]>, Item<'a>)>,
        out: &mut Parts,
    ) {
        let kept = self.layout.kept.clone();
        let mut cells = vec![None; kept.len()];
        let mut others = Vec::new();
        for (guess, (name, item)) in (kept.start..).zip(fields) {
            let column = self.layout.kept_column(&name, guess);
            match column.map(|column| &mut cells[column - kept.start]) {
                Some(cell @ None) => *cell = Some(item),
                _ => others.push((name, item)),
            }
        }
        for (column, cell) in kept.zip(cells) {
            if let Some(item) = cell {
                self.skip_to(column, out);
                self.cell(item, out);
            }
        }
        for (name, item) in others {
            self.add_extra(&name, item);
        }
    }

    #[inline(never)]
    pub fn end(&mut self, out: &mut Parts) {
        self.skip_to(self.layout.headings.len(), out);
        self.cells.end_row(out);
        self.column = 0;
    }

    pub fn pending_bytes(&self) -> usize {
        self.cells.pending_bytes()
    }

    /// After an error the columns may differ in length, so every later flush fails too.
    pub fn flush(&mut self, out: &mut Parts) -> Result<()> {
        match &self.error {
            // The rows of other records are lost with it, so it ends the run.
            Some(error) if error.costs_one_record() => Err(Error::usage(error)),
            Some(error) => Err(error.clone()),
            None => self.cells.flush(out),
        }
    }

    fn skip_to(&mut self, column: usize, out: &mut Parts) {
        while self.column < column {
            if self.layout.extra == Some(self.column) && !self.extra.is_empty() {
                self.extra_cell(out);
            } else {
                self.cells.empty_cell(self.column, out);
                self.column += 1;
            }
        }
    }

    fn cell(&mut self, item: Item<'_>, out: &mut Parts) {
        let column = self.column;
        self.column += 1;
        if item.is_null() {
            return self.cells.empty_cell(column, out);
        }
        match self.cells.cell(column, item, out) {
            Ok(Fit::Taken) => {}
            Ok(Fit::WrongType) => {
                let name = self.layout.headings[column].name.clone();
                self.add_extra(name.as_bytes(), item);
            }
            Err(error) => self.fail(error),
        }
    }

    fn add_extra(&mut self, name: &[u8], item: Item<'_>) {
        if self.layout.extra.is_none_or(|extra| extra < self.column) {
            let cause = format_args!("no column can hold the value of {}", excerpt(name));
            return self.fail(Error::usage(cause));
        }
        let separator = if self.extra.is_empty() { b'{' } else { b',' };
        self.extra.bytes.push(separator);
        json::member(name, item, &mut self.extra);
    }

    fn extra_cell(&mut self, out: &mut Parts) {
        let mut extra = std::mem::take(&mut self.extra);
        extra.bytes.push(b'}');
        if extra.is_only_bytes() {
            return self.cell(Item::Text(&extra.bytes), out);
        }
        if let Err(error) = self.cells.large_cell(self.column, extra.take(), out) {
            self.fail(error);
        }
        self.column += 1;
    }

    fn fail(&mut self, error: Error) {
        self.error.get_or_insert(error);
    }
}
