//! The record that owns its grid and fields.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Batch, Body, Entry, Origin, RecordView};
use crate::error::{Error, Result};
use crate::grid::Grid;
use crate::read::value::Value;

/// A dungeon with its id and its other fields, as a [`Reader`](crate::Reader) yields it and a
/// [`Writer`](crate::Writer) takes it.
///
/// ```
/// use dungeondp::Record;
///
/// let record = Record::new("classic", "[[-2,-3],[4,-1]]".parse()?).with_field("level", 3)?;
/// assert_eq!(record.id(), "classic");
/// assert_eq!(record.grid().rows(), 2);
/// assert_eq!(record.field::<u8>("level")?, Some(3));
/// # Ok::<(), dungeondp::Error>(())
/// ```
pub struct Record {
    /// It holds this record alone.
    batch: Box<Batch>,
    origin: Arc<Origin>,
}

impl Record {
    /// A record with no other fields.
    pub fn new(id: &str, grid: Grid) -> Self {
        let origin = Origin {
            name: "<record>".to_owned(),
            ..Origin::default()
        };
        let mut record = Self::of(Arc::new(origin), Some(Value::Text(id.as_bytes())), grid);
        record.add_field(b"grid", Value::Grid);
        record
    }

    /// Adds a field, or replaces the one of this name. It fails if the value has no JSON form.
    pub fn with_field(mut self, name: &str, value: impl Serialize) -> Result<Self> {
        if name == "id" || name == "grid" {
            return Err(Error::usage(format_args!(
                "`{name}` is set by `Record::new`"
            )));
        }
        let json = serde_json::to_vec(&value).map_err(Error::invalid)?;
        let own_count = self.batch.fields.len();
        let old = self
            .view()
            .fields()
            .take(own_count)
            .position(|(known, _)| known == name.as_bytes());
        match old {
            Some(index) => self.batch.fields[index].1 = self.batch.hold(&[], Value::Json(&json)),
            None => self.add_field(name.as_bytes(), Value::Json(&json)),
        }
        Ok(self)
    }

    /// The record's own id as text, else its position.
    pub fn id(&self) -> Cow<'_, str> {
        self.view().id()
    }

    /// The dungeon.
    pub fn grid(&self) -> &Grid {
        &self.batch.owned
    }

    /// The dungeon, without the rest.
    pub fn into_grid(self) -> Grid {
        self.batch.owned
    }

    /// The field of this name in any case, or at a path such as `doc.level`; `None` if there is
    /// none, or it is null or empty. A table's text is parsed as the type asks.
    pub fn field<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        self.view().field(name)
    }

    /// The names of the fields, apart from the id.
    pub fn field_names(&self) -> impl Iterator<Item = Cow<'_, str>> {
        self.view().field_names()
    }

    /// The name of the input.
    pub fn file(&self) -> &str {
        &self.origin.name
    }

    /// The position in the input, from 1.
    pub fn position(&self) -> u64 {
        self.view().position
    }

    /// The line on which the record starts, from 1. Formats such as Parquet have no lines.
    pub fn line(&self) -> Option<u64> {
        self.view().text_line()
    }

    pub(crate) fn view(&self) -> RecordView<'_> {
        RecordView {
            batch: &self.batch,
            entry: &self.batch.entries[0],
            origin: &self.origin,
            position: self.batch.start.position + 1,
            index: self.batch.start.index,
        }
    }

    /// A copy of a record of `origin`, with this grid.
    pub(crate) fn copy(view: &RecordView<'_>, origin: &Arc<Origin>, grid: Grid) -> Self {
        let mut record = Self::of(Arc::clone(origin), view.own_id(), grid);
        // The origin adds the fields after these again.
        for (name, value) in view.fields().take(view.entry.fields.range().len()) {
            record.add_field(name, value);
        }
        record.batch.id_column = view.id_column().cloned();
        let start = &mut record.batch.start;
        start.position = view.position - 1;
        start.index = view.index;
        if let (Some(line), Some(skipped)) = (view.text_line(), origin.skipped_lines) {
            start.line = line - skipped - 1;
        }
        record
    }

    fn of(origin: Arc<Origin>, id: Option<Value<'_>>, grid: Grid) -> Self {
        let mut batch = Box::<Batch>::default();
        batch.owned = grid;
        let id = id.map(|id| batch.hold(&[], id));
        batch.entries = vec![Entry {
            raw: Default::default(),
            id,
            fields: Default::default(),
            body: Body::Owned,
        }];
        Self { batch, origin }
    }

    fn add_field(&mut self, name: &[u8], value: Value<'_>) {
        let batch = &mut self.batch;
        let field = (batch.hold_bytes(&[], name), batch.hold(&[], value));
        batch.fields.push(field);
        batch.entries[0].fields = (0..batch.fields.len()).into();
    }
}

impl Clone for Record {
    fn clone(&self) -> Self {
        Self::copy(&self.view(), &self.origin, self.grid().clone())
    }
}

impl fmt::Debug for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Record")
            .field("id", &self.id())
            .field("grid", self.grid())
            .field("fields", &Vec::from_iter(self.field_names()))
            .finish()
    }
}
