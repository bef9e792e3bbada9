//! One value of a result, and its JSON.

use std::sync::Arc;

use super::parts::Parts;
use super::spell::{self, GridStyle};
use crate::grid::source::Dungeon;
use crate::read::record::RecordView;
use crate::read::typed::TypedColumn;
use crate::read::value::Value;
use crate::solve::Table;

#[derive(Clone, Copy)]
pub(crate) enum Item<'a> {
    Int(i64),
    Float(f64),
    Bool(bool),
    /// UTF-8.
    Text(&'a [u8]),
    /// Valid JSON, which is written as it stands.
    Json(&'a [u8]),
    Names(&'a [&'a str]),
    Grid(Dungeon<'a>),
    Table(&'a Table),
    /// One row of a typed column.
    Typed(&'a Arc<dyn TypedColumn>, usize),
}

impl<'a> Item<'a> {
    pub fn text(text: &'a str) -> Self {
        Self::Text(text.as_bytes())
    }

    pub fn count(count: impl TryInto<i64>) -> Self {
        Self::Int(count.try_into().unwrap_or(i64::MAX))
    }

    /// A field of `record`; `None` for the grid of a bad one.
    #[inline(always)]
    pub(super) fn of(value: Value<'a>, record: &RecordView<'a>) -> Option<Self> {
        match value {
            Value::Json(json) => Some(Self::Json(json)),
            Value::Text(text) => Some(Self::Text(text)),
            Value::Grid => record.dungeon().ok().map(Self::Grid),
            Value::Large(source) => Some(Self::Grid(Dungeon::Large(source))),
            Value::Typed(column, row) => Some(Self::Typed(column, row)),
        }
    }

    pub(super) fn is_null(self) -> bool {
        match self {
            Self::Json(json) => json == b"null",
            Self::Typed(column, row) => Value::Typed(column, row).is_null(),
            _ => false,
        }
    }

    /// Writes what serde_json would, on one line. The values of nearly every row are spelled by
    /// hand, since that is most of the work of `generate`.
    #[inline(always)]
    pub(super) fn write_json(self, out: &mut Parts) {
        match self {
            Self::Int(value) => spell::int(value, &mut out.bytes),
            Self::Text(text) => spell::json_string(text, &mut out.bytes),
            Self::Json(json) => spell::json_on_one_line(json, &mut out.bytes),
            _ => self.write_other_json(out),
        }
    }

    fn write_other_json(self, out: &mut Parts) {
        match self {
            Self::Grid(dungeon) => out.grid(dungeon, GridStyle::Nested),
            Self::Table(table) => spell::table(table, &mut out.bytes),
            Self::Typed(column, row) => match column.integer(row) {
                Some(value) => spell::int(value, &mut out.bytes),
                None => column.write_json(row, &mut out.bytes),
            },
            Self::Float(value) => spell::json(&value, &mut out.bytes),
            Self::Bool(value) => spell::json(&value, &mut out.bytes),
            Self::Names(names) => spell::json(names, &mut out.bytes),
            Self::Int(_) | Self::Text(_) | Self::Json(_) => {
                unreachable!("`write_json` takes these")
            }
        }
    }
}
