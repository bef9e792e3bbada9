//! All the columns of one output, in order:
//!
//! ```text
//! id  file  the task's columns  the first record's fields  extra  line  error
//! ```

use std::borrow::Cow;
use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use super::Format;
use super::columns::{Column, ERROR, EXTRA, FILE, ID, Kind, LINE, Schema, TEXT_ID};
use crate::read::record::RecordView;
use crate::read::typed::TypedColumn;
use crate::read::value::Value;
use crate::text::decode::utf8;

#[derive(Debug)]
pub(crate) struct Layout {
    pub(super) schema: Schema,
    pub(super) shows_file: bool,
    pub(super) headings: Vec<Heading>,
    /// The columns that hold carried fields. Those after them are `extra`, `line` and `error`.
    pub(super) kept: Range<usize>,
    /// The column for what has no other: late fields, and values of the wrong type.
    pub(super) extra: Option<usize>,
    index_of_kept: HashMap<Vec<u8>, usize>,
}

/// One column of a table.
#[derive(Debug)]
pub(super) struct Heading {
    pub name: String,
    pub kind: Kind,
    /// The column that its first value came from, if that has a type of its own.
    pub source: Option<Arc<dyn TypedColumn>>,
}

impl Heading {
    fn of_column(column: &Column) -> Self {
        Self {
            name: column.name.to_owned(),
            kind: column.kind,
            source: None,
        }
    }

    fn of_value(name: &str, value: Value<'_>) -> Self {
        let source = match value {
            Value::Typed(column, _) => Some(Arc::clone(column)),
            _ => None,
        };
        Self {
            name: name.to_owned(),
            kind: kind_of(value).unwrap_or(Kind::Text),
            source,
        }
    }

    /// Typed ids keep their type. Others are numbers if the first is one, and else text.
    fn of_id(first: Option<RecordView<'_>>) -> Self {
        let Some(first) = first else {
            return Self::of_column(&ID);
        };
        match (first.own_id(), first.id_column()) {
            (Some(id @ Value::Typed(..)), _) => Self::of_value(ID.name, id),
            (None, Some(ids)) => Self::of_value(ID.name, Value::Typed(ids, 0)),
            (Some(id), _) if kind_of(id) != Some(Kind::Int) => Self::of_column(&TEXT_ID),
            _ => Self::of_column(&ID),
        }
    }
}

impl Layout {
    /// The first record of the run gives the carried columns and the type of the id.
    pub fn new(
        format: Format,
        schema: Schema,
        shows_file: bool,
        first: Option<RecordView<'_>>,
    ) -> Arc<Self> {
        let mut headings = Vec::new();
        if shows_file {
            // A later file may bring words as ids.
            headings.extend([TEXT_ID, FILE].iter().map(Heading::of_column));
        } else if !schema.has_no_id {
            headings.push(Heading::of_id(first));
        }
        headings.extend(schema.columns.iter().map(Heading::of_column));

        let mut layout = Self {
            schema,
            shows_file,
            kept: headings.len()..headings.len(),
            headings,
            extra: None,
            index_of_kept: HashMap::new(),
        };
        if let Some(first) = first
            && layout.schema.keeps
        {
            layout.add_fields(format, &first);
        }
        layout.add_bookkeeping(format);
        Arc::new(layout)
    }

    fn add_fields(&mut self, format: Format, record: &RecordView<'_>) {
        let fields: Vec<_> = self.carried(record).collect();
        for (name, value) in fields {
            let heading = Heading::of_value(&utf8(&name), value);
            let has_type = heading.source.is_some() || kind_of(value).is_some();
            let is_taken = heading.name == ID.name || self.index_of_kept.contains_key(&*name);
            if is_taken || format.has_typed_columns() && !has_type {
                continue;
            }
            self.index_of_kept
                .insert(name.into_owned(), self.headings.len());
            self.headings.push(heading);
        }
        self.kept.end = self.headings.len();
    }

    fn add_bookkeeping(&mut self, format: Format) {
        let may_fail = !self.schema.never_fails;
        let id_may_not_fit = may_fail && format.has_typed_columns();
        if self.schema.keeps || id_may_not_fit {
            self.extra = Some(self.headings.len());
            self.headings.push(Heading::of_column(&EXTRA));
        }
        if may_fail {
            self.headings.push(Heading::of_column(&LINE));
            self.headings.push(Heading::of_column(&ERROR));
        }
    }

    /// The column of a carried field. Most records have their fields in the first one's order, so
    /// `guess` is tried first.
    pub(super) fn kept_column(&self, name: &[u8], guess: usize) -> Option<usize> {
        if self.kept.contains(&guess) && self.headings[guess].name.as_bytes() == name {
            return Some(guess);
        }
        self.index_of_kept.get(name).copied()
    }

    /// The fields that are carried, each with its name: `input_NAME` where its own is taken.
    pub(super) fn carried<'a>(
        &self,
        record: &RecordView<'a>,
    ) -> impl Iterator<Item = (Cow<'a, [u8]>, Value<'a>)> {
        const PREFIX: &[u8] = b"input_";
        let names = || record.fields().map(|(name, _)| name);
        let prefixed = LazyCell::new(move || {
            HashSet::<&[u8]>::from_iter(names().filter(|name| name.starts_with(PREFIX)))
        });
        let is_flat = LazyCell::new(|| !record.fields().any(|(_, value)| value.is_grid()));

        record.fields().filter_map(move |(name, value)| {
            let is_the_grid = value.is_grid() || name.eq_ignore_ascii_case(b"cells") && *is_flat;
            if self.schema.writes_grid && is_the_grid {
                return None;
            }
            if !self.is_own_column(name) {
                return Some((name.into(), value));
            }
            let mut renamed = [PREFIX, name].concat();
            while prefixed.contains(&renamed[..]) {
                renamed = [PREFIX, &renamed].concat();
            }
            Some((renamed.into(), value))
        })
    }

    fn is_own_column(&self, name: &[u8]) -> bool {
        let is_named = |column: &Column| column.name.as_bytes() == name;
        self.schema.columns.iter().any(is_named)
            || [EXTRA, LINE, ERROR].iter().any(is_named)
            || self.shows_file && is_named(&FILE)
    }
}

/// The kind that suits a value; `None` for nested values that are neither names nor a grid.
fn kind_of(value: Value<'_>) -> Option<Kind> {
    match value {
        Value::Grid | Value::Large(_) => Some(Kind::Grid),
        Value::Text(_) => Some(Kind::Text),
        Value::Json(_) | Value::Typed(..) => kind_of_json(&value.json()?),
    }
}

fn kind_of_json(json: &[u8]) -> Option<Kind> {
    match json.first()? {
        b'"' | b'n' => Some(Kind::Text),
        b't' | b'f' => Some(Kind::Bool),
        b'[' if serde_json::from_slice::<Vec<String>>(json).is_ok() => Some(Kind::Names),
        b'[' if serde_json::from_slice::<Vec<Vec<i64>>>(json).is_ok() => Some(Kind::Grid),
        b'[' | b'{' => None,
        _ if serde_json::from_slice::<i64>(json).is_ok() => Some(Kind::Int),
        _ => Some(Kind::Float),
    }
}
