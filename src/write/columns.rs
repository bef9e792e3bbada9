//! The columns of a result.

use super::Format;
use crate::read::record::RecordView;
use crate::read::value::Value;
use crate::text::decode::utf8;
use crate::text::number::{self, Decimal};

/// What a column holds, for the formats that must know.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Int,
    Float,
    Bool,
    Text,
    /// A list of text.
    Names,
    /// A list of lists of integers.
    Grid,
}

impl Kind {
    /// The kind that suits a value; `None` for other nested JSON.
    fn of(value: Value<'_>) -> Option<Self> {
        Some(match value {
            Value::Grid | Value::Large(_) => Self::Grid,
            Value::Typed(..) => Self::Text,
            Value::Text(_) | Value::Json([b'"' | b'n', ..]) => Self::Text,
            Value::Json([b't' | b'f', ..]) => Self::Bool,
            Value::Json(json) if serde_json::from_slice::<Vec<String>>(json).is_ok() => Self::Names,
            Value::Json(json) if serde_json::from_slice::<Vec<Vec<i64>>>(json).is_ok() => {
                Self::Grid
            }
            Value::Json([b'[' | b'{', ..]) => return None,
            Value::Json(json)
                if !json.contains(&b'.') && number::parse(json, Decimal::Point).is_ok() =>
            {
                Self::Int
            }
            Value::Json(_) => Self::Float,
        })
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Column {
    pub name: &'static str,
    /// The name as it stands between two values of a JSON object.
    pub key: &'static str,
    pub kind: Kind,
}

macro_rules! column {
    ($name:literal, $kind:ident) => {
        $crate::write::Column {
            name: $name,
            key: concat!(",\"", $name, "\":"),
            kind: $crate::write::Kind::$kind,
        }
    };
}
pub(crate) use column;

pub(crate) const GRID: Column = column!("grid", Grid);
pub(crate) const ROWS: Column = column!("rows", Int);
pub(crate) const COLS: Column = column!("cols", Int);
pub(crate) const MIN_HEALTH: Column = column!("min_health", Int);
pub(crate) const ROUTE: Column = column!("route", Text);
pub(crate) const TABLE: Column = column!("table", Grid);
pub(super) const FILE: Column = column!("file", Text);
pub(super) const EXTRA: Column = column!("extra", Text);
pub(super) const LINE: Column = column!("line", Int);
pub(super) const ERROR: Column = column!("error", Text);

/// What a task says about its results.
#[derive(Clone, Debug, Default)]
pub(crate) struct Schema {
    /// In the order in which they are put.
    pub columns: Vec<Column>,
    /// Whether the records' own fields are carried along.
    pub keeps: bool,
    /// Whether the grid is left out of those, since the task writes it.
    pub writes_grid: bool,
    /// Whether no record can fail, so that tables need no columns for that.
    pub never_fails: bool,
    /// Whether the results are not about records, and so have no id.
    pub has_no_id: bool,
}

/// All the columns of one output.
#[derive(Debug)]
pub(crate) struct Layout {
    pub format: Format,
    pub schema: Schema,
    pub shows_file: bool,
    pub columns: Vec<(String, Kind)>,
    /// Which of them hold carried fields.
    pub kept: std::ops::Range<usize>,
}

impl Layout {
    /// The first record of the run gives the carried columns and the type of the id.
    pub fn new(
        format: Format,
        schema: Schema,
        shows_file: bool,
        first: Option<RecordView<'_>>,
    ) -> Self {
        let is_number = |id| Kind::of(id) == Some(Kind::Int);
        let id = if first.and_then(|first| first.own_id()).is_none_or(is_number) && !shows_file {
            Kind::Int
        } else {
            Kind::Text
        };
        let mut columns = Vec::from_iter((!schema.has_no_id).then(|| ("id".to_owned(), id)));
        let named = |column: &Column| (column.name.to_owned(), column.kind);
        columns.extend(
            shows_file
                .then_some(&FILE)
                .into_iter()
                .chain(&schema.columns)
                .map(named),
        );
        let mut layout = Self {
            format,
            schema,
            shows_file,
            kept: columns.len()..columns.len(),
            columns,
        };

        for (name, value) in first
            .iter()
            .filter(|_| layout.schema.keeps)
            .flat_map(RecordView::fields)
        {
            let kind = Kind::of(value).or((format != Format::Parquet).then_some(Kind::Text));
            if let (Some(name), Some(kind)) = (
                first.and_then(|first| layout.carried_name(&first, name, value)),
                kind,
            ) {
                let name = utf8(&name).into_owned();
                if layout.columns.iter().all(|(known, _)| *known != name) {
                    layout.columns.push((name, kind));
                }
            }
        }
        layout.kept.end = layout.columns.len();
        // In Parquet an id of another type than the first goes there too.
        let has_extra =
            layout.schema.keeps || format == Format::Parquet && !layout.schema.never_fails;
        layout.columns.extend(has_extra.then(|| named(&EXTRA)));
        layout.columns.extend(
            [LINE, ERROR]
                .iter()
                .filter(|_| !layout.schema.never_fails)
                .map(named),
        );
        layout
    }

    /// The name under which a field is carried, if it is: `input_NAME` where its own is taken.
    pub fn carried_name<'a>(
        &self,
        record: &RecordView<'_>,
        name: &'a [u8],
        value: Value<'_>,
    ) -> Option<std::borrow::Cow<'a, [u8]>> {
        let is_the_grid = value.is_grid()
            || name.eq_ignore_ascii_case(b"cells")
                && record.fields().all(|(_, value)| !value.is_grid());
        if self.schema.writes_grid && is_the_grid {
            return None;
        }
        let is_own = |column: &Column| column.name.as_bytes() == name;
        if !self
            .schema
            .columns
            .iter()
            .chain(&[EXTRA, LINE, ERROR])
            .chain(self.shows_file.then_some(&FILE))
            .any(is_own)
        {
            return Some(name.into());
        }
        let mut renamed = [b"input_", name].concat();
        while record.fields().any(|(other, _)| other == renamed) {
            renamed.splice(..0, *b"input_");
        }
        Some(renamed.into())
    }
}
