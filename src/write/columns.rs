//! The columns that a task writes.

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
    /// A list of messages, each with a `role` and a `content`, given as JSON.
    Chat,
}

/// A column of a task's own. Make one with [`column!`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Column {
    pub name: &'static str,
    /// The name as it stands between two values of a JSON object: `,"rows":`.
    pub key: &'static str,
    pub kind: Kind,
}

/// `column!("rows", Int)`. The name must need no escapes in JSON.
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
pub(crate) const VERIFIED: Column = column!("verified", Bool);
pub(crate) const ID: Column = column!("id", Int);
pub(super) const TEXT_ID: Column = column!("id", Text);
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

impl Schema {
    /// The schema of [`Encoder::record`](super::Encoder::record): the grid and the record's fields.
    pub fn of_records() -> Self {
        Self {
            columns: vec![GRID],
            keeps: true,
            writes_grid: true,
            ..Self::default()
        }
    }
}
