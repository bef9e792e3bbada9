//! Records: a dungeon with its id, its fields and its place.

mod batch;
mod field;
mod origin;
mod owned;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use serde::de::DeserializeOwned;

pub(crate) use batch::{About, Batch, Body, Entry, Failure, Held, Warning};
pub(crate) use origin::{Chunk, Feed, Numbering, Origin, Start};
pub use owned::Record;

use self::batch::Span;
use super::input::stream::Segment;
use super::names;
use super::node::{self, Field, Node};
use super::typed::TypedColumn;
use super::value::Value;
use crate::error::{At, Error, Printable, Result, excerpt};
use crate::grid::source::Dungeon;
use crate::grid::{GridView, Shape};

/// A record that is borrowed from its reader's buffers, as [`Engine::map`](crate::Engine::map)
/// hands them out. Unlike a [`Record`], its grid may be too large for memory.
#[derive(Clone, Copy)]
pub struct RecordView<'a> {
    batch: &'a Batch,
    entry: &'a Entry,
    pub(crate) origin: &'a Origin,
    /// In its input, from 1.
    pub(crate) position: u64,
    /// In the run, from 0.
    pub(crate) index: u64,
}

impl<'a> RecordView<'a> {
    /// The typed column that the ids of its input come from, even if its own is null.
    pub(crate) fn id_column(&self) -> Option<&'a Arc<dyn TypedColumn>> {
        self.batch.id_column.as_ref()
    }

    /// The record's own id as text, else its position.
    pub fn id(&self) -> Cow<'a, str> {
        match self.own_id() {
            Some(id) => id.text(),
            None => self.position.to_string().into(),
        }
    }

    /// The dungeon.
    pub fn grid(&self) -> Result<GridView<'a>> {
        self.dungeon().map(GridView::from)
    }

    /// The field of this name in any case, or at a path such as `doc.level`; `None` if there is
    /// none, or it is null or empty. A table's text is parsed as the type asks.
    pub fn field<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        let parsed = match self.value(name) {
            Some(Value::Grid) => field::parse_grid(self.dungeon()?.source()),
            Some(value) => field::parse(value),
            None => match self.at_path(name) {
                Some(node) => field::parse(node.value()),
                None => Ok(None),
            },
        };
        let parsed = parsed.at(format_args!("the field {}", excerpt(name)));
        parsed.map_err(|error| self.locate(error))
    }

    /// The names of the fields, apart from the id.
    pub fn field_names(&self) -> impl Iterator<Item = Cow<'a, str>> + use<'a> {
        self.fields().map(|(name, _)| String::from_utf8_lossy(name))
    }

    /// The name of the input.
    pub fn file(&self) -> &'a str {
        &self.origin.name
    }

    /// The position in the input, from 1.
    pub fn position(&self) -> u64 {
        self.position
    }

    #[inline(always)]
    pub(crate) fn own_id(&self) -> Option<Value<'a>> {
        Some(self.batch.value(self.entry.id?))
    }

    /// The id, and the file too if there are several.
    pub(crate) fn name(&self, with_file: bool) -> String {
        if with_file {
            format!("{} in {}", self.id(), self.origin.name)
        } else {
            self.id().into_owned()
        }
    }

    /// Every field but the id.
    #[inline(always)]
    pub(crate) fn fields(&self) -> impl Iterator<Item = (&'a [u8], Value<'a>)> + use<'a> {
        let record = *self;
        (0..self.field_count()).map(move |index| (record.name_at(index), record.value_at(index)))
    }

    /// The label from a file beside the input counts as the last field.
    #[inline(always)]
    pub(crate) fn field_count(&self) -> usize {
        let own = self.own_fields().len();
        let has_label = self.position as usize <= self.origin.labels.len();
        if has_label { own + 1 } else { own }
    }

    #[inline(always)]
    pub(crate) fn name_at(&self, index: usize) -> &'a [u8] {
        match self.own_fields().get(index) {
            Some(&(name, _)) => self.batch.bytes(name),
            None => b"expected",
        }
    }

    /// `index` is below [`Self::field_count`].
    #[inline(always)]
    pub(crate) fn value_at(&self, index: usize) -> Value<'a> {
        match self.own_fields().get(index) {
            Some(&(_, value)) => self.batch.value(value),
            None => Value::Text(self.origin.labels[self.position as usize - 1].as_bytes()),
        }
    }

    #[inline(always)]
    fn own_fields(&self) -> &'a [(Span, Held)] {
        &self.batch.fields[self.entry.fields.range()]
    }

    /// The first field of this name, in any case.
    #[inline]
    pub(crate) fn value(&self, name: &str) -> Option<Value<'a>> {
        let index = (0..self.field_count()).find(|&index| names::is(self.name_at(index), name))?;
        Some(self.value_at(index))
    }

    /// What a name, or a path such as `doc.grid` or `out.0`, leads to. `id` is a field here too.
    pub(crate) fn at_path(&self, path: &str) -> Option<Node<'static>> {
        let id = self.own_id().map(|id| (b"id".as_slice(), id));
        let mut starts = Vec::new();
        for (name, value) in self.fields().chain(id) {
            if names::starts_path(name, path)
                && let Some(node) = Node::of_value(value)
            {
                let name = name.into();
                starts.push(Field { name, node });
            }
        }
        node::at_path(&starts, path)
    }

    /// Why the record could not be read.
    #[inline]
    pub(crate) fn failure(&self) -> Option<&'a Failure> {
        match self.entry.body {
            Body::Bad(index) => Some(&self.batch.failures[index]),
            _ => None,
        }
    }

    /// The shape of the dungeon, if the record has one.
    #[inline]
    pub(crate) fn shape(&self) -> Option<Shape> {
        match self.entry.body {
            Body::Cells(_, shape) => Some(shape),
            body => Some(self.batch.dungeon(body)?.shape()),
        }
    }

    #[inline(always)]
    pub(crate) fn dungeon(&self) -> Result<Dungeon<'a>> {
        self.batch
            .dungeon(self.entry.body)
            .ok_or_else(|| self.no_dungeon())
    }

    #[cold]
    fn no_dungeon(&self) -> Error {
        match self.failure() {
            Some(failure) => failure.error.clone(),
            None => Error::invalid("the record has no dungeon"),
        }
    }

    /// The line of the fault, else the record's first line; `None` if the format has no lines.
    fn text_line(&self) -> Option<u64> {
        match self.failure() {
            Some(failure) => {
                Some(self.batch.line_at(self.origin, failure.offset)? + failure.lines_on)
            }
            None => self.batch.line_at(self.origin, self.raw_range().start),
        }
    }

    /// The record's line, or its position where the format has no lines.
    pub(crate) fn line(&self) -> u64 {
        self.text_line().unwrap_or(self.position)
    }

    /// The file and line, for a message.
    pub(crate) fn place(&self) -> String {
        let file = Printable(&self.origin.name);
        match self.text_line() {
            Some(line) => format!("{file}:{line}"),
            None => format!("{file}: dungeon {}", self.position),
        }
    }

    /// Gives an error this record's place, unless it has a place already.
    pub(crate) fn locate(&self, error: Error) -> Error {
        if error.file().is_some() {
            return error;
        }
        let error = match self.text_line() {
            Some(line) => error.on_line(line),
            None => error.at(format_args!("dungeon {}", self.position)),
        };
        error.in_file(&self.origin.name)
    }

    /// The record as it was written. It ends with a part in memory.
    pub(crate) fn raw(&self) -> Vec<Raw> {
        // A binary format has no text, but its reader may have spelled the record out.
        if self.batch.text.as_slice().is_empty() {
            return vec![Raw::Bytes(self.batch.bytes(self.entry.raw).to_vec())];
        }
        let range = self.raw_range();
        let text = node::Text::within(self.batch.text.as_slice(), &self.batch.gaps, range);
        let mut parts = Vec::new();
        let mut from = 0;
        for gap in &text.gaps {
            parts.push(Raw::Bytes(text.bytes[from..gap.at].to_vec()));
            parts.push(Raw::Stored(gap.grid.text.clone()));
            from = gap.at;
        }
        parts.push(Raw::Bytes(text.bytes[from..].to_vec()));
        parts
    }

    /// Tells the cases of one written record from those of the next.
    pub(crate) fn raw_range(&self) -> Range<usize> {
        self.entry.raw.range()
    }
}

impl std::fmt::Debug for RecordView<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("RecordView")
            .field("id", &self.id())
            .field("file", &self.file())
            .finish_non_exhaustive()
    }
}

/// Part of a record as it was written.
pub(crate) enum Raw {
    Bytes(Vec<u8>),
    Stored(Segment),
}
