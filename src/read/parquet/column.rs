//! An Arrow array as a [`TypedColumn`].

use std::any::Any;
use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef};
use arrow_buffer::{NullBuffer, OffsetBuffer};
use arrow_schema::{DataType, FieldRef};
use parquet::basic::LogicalType;
use parquet::schema::types::ColumnDescPtr;
use serde::{Serialize, Serializer};

use super::cells;
use super::scalar::{Scalar, Scalars};
use crate::error::Result;
use crate::grid::Shape;
use crate::grid::cells::Cells;
use crate::read::typed::{Kind, TypedColumn};

/// What a file says about a column, beyond the type of its arrays.
#[derive(Clone, Debug)]
pub(crate) struct Declared {
    /// The type that the file's writer had, such as a dictionary, or a timestamp with its zone.
    pub hint: FieldRef,
    /// The columns of Parquet that hold it, in order.
    pub leaves: Arc<[ColumnDescPtr]>,
}

#[derive(Debug)]
pub(crate) struct ArrowColumn {
    array: ArrayRef,
    nulls: Option<NullBuffer>,
    pub(super) content: Content,
    declared: Option<Declared>,
}

#[derive(Debug)]
pub(super) enum Content {
    Scalars(Scalars),
    List(List),
    Struct(Vec<(String, Arc<ArrowColumn>)>),
    /// Each entry is a struct of a key and a value.
    Map(List),
}

#[derive(Debug)]
pub(super) struct List {
    offsets: OffsetBuffer<i32>,
    pub items: Arc<ArrowColumn>,
}

impl List {
    /// The items of these lists.
    #[inline]
    pub fn span(&self, rows: Range<usize>) -> Range<usize> {
        self.offsets[rows.start] as usize..self.offsets[rows.end] as usize
    }

    #[inline]
    pub fn of_row(&self, row: usize) -> Range<usize> {
        self.span(row..row + 1)
    }
}

impl ArrowColumn {
    pub(super) fn new(array: ArrayRef) -> Self {
        Self::with_leaves(array, &mut [].iter())
    }

    pub(super) fn declared(array: ArrayRef, declared: &Declared) -> Self {
        Self {
            declared: Some(declared.clone()),
            ..Self::with_leaves(array, &mut declared.leaves.iter())
        }
    }

    fn with_leaves(array: ArrayRef, leaves: &mut std::slice::Iter<'_, ColumnDescPtr>) -> Self {
        let mut child = |array: &ArrayRef| Arc::new(Self::with_leaves(Arc::clone(array), leaves));
        let content = match array.data_type() {
            DataType::List(_) => Content::List(List {
                offsets: array.as_list::<i32>().offsets().clone(),
                items: child(array.as_list::<i32>().values()),
            }),
            DataType::Map(..) => Content::Map(List {
                offsets: array.as_map().offsets().clone(),
                items: child(&(Arc::new(array.as_map().entries().clone()) as ArrayRef)),
            }),
            DataType::Struct(fields) => {
                let names = fields.iter().map(|field| field.name().clone());
                let members = array.as_struct().columns().iter().map(child);
                Content::Struct(names.zip(members).collect())
            }
            _ => match leaves.next().and_then(|leaf| leaf.logical_type_ref()) {
                Some(LogicalType::Uuid) => Content::Scalars(Scalars::uuids(&array)),
                _ => Content::Scalars(Scalars::new(&array)),
            },
        };
        Self {
            nulls: array.logical_nulls().filter(|nulls| nulls.null_count() > 0),
            array,
            content,
            declared: None,
        }
    }

    /// The column behind a typed value, if it is one of these.
    pub fn of(column: &dyn TypedColumn) -> Option<&Self> {
        (column as &dyn Any).downcast_ref()
    }

    pub fn array(&self) -> &ArrayRef {
        &self.array
    }

    /// Only a whole column of a file has this, not a part of one.
    pub fn declaration(&self) -> Option<&Declared> {
        self.declared.as_ref()
    }

    /// The memory of these rows. It does not depend on the rows around them.
    pub fn bytes(&self, rows: Range<usize>) -> usize {
        match &self.content {
            Content::Scalars(scalars) => scalars.bytes(rows),
            Content::List(list) | Content::Map(list) => {
                rows.len() * size_of::<i32>() + list.items.bytes(list.span(rows))
            }
            Content::Struct(members) => members
                .iter()
                .map(|(_, member)| member.bytes(rows.clone()))
                .sum(),
        }
    }

    #[inline]
    pub(super) fn is_null(&self, row: usize) -> bool {
        self.nulls.as_ref().is_some_and(|nulls| nulls.is_null(row))
    }

    #[inline]
    pub(super) fn has_null(&self, mut rows: Range<usize>) -> bool {
        self.nulls.is_some() && rows.any(|row| self.is_null(row))
    }

    /// The lists, if this row is one.
    #[inline]
    pub(super) fn list(&self, row: usize) -> Option<&List> {
        match &self.content {
            Content::List(list) if !self.is_null(row) => Some(list),
            _ => None,
        }
    }

    /// The value, unless it is null or nested.
    #[inline]
    pub(super) fn scalar(&self, row: usize) -> Option<Scalar<'_>> {
        match &self.content {
            Content::Scalars(scalars) if !self.is_null(row) => Some(scalars.get(row)),
            _ => None,
        }
    }

    fn member_values(&self, row: usize) -> Vec<(Cow<'_, str>, &Arc<Self>, usize)> {
        match &self.content {
            _ if self.is_null(row) => Vec::new(),
            Content::Struct(members) => members
                .iter()
                .map(|(name, column)| (name.into(), column, row))
                .collect(),
            Content::Map(entries) => match &entries.items.content {
                Content::Struct(pair) if pair.len() == 2 => {
                    let key = |entry| String::from_utf8_lossy(&pair[0].1.text(entry)).into_owned();
                    entries
                        .of_row(row)
                        .map(|entry| (key(entry).into(), &pair[1].1, entry))
                        .collect()
                }
                _ => Vec::new(),
            },
            Content::Scalars(_) | Content::List(_) => Vec::new(),
        }
    }
}

impl TypedColumn for ArrowColumn {
    fn kind(&self, row: usize) -> Kind {
        match &self.content {
            _ if self.is_null(row) => Kind::Null,
            Content::Scalars(scalars) if scalars.are_text() => Kind::Text,
            Content::Scalars(_) => Kind::Scalar,
            Content::List(_) => Kind::List,
            Content::Struct(_) | Content::Map(_) => Kind::Object,
        }
    }

    fn text(&self, row: usize) -> Cow<'_, [u8]> {
        match self.scalar(row).map(Scalar::into_text) {
            Some(Cow::Borrowed(text)) => text.as_bytes().into(),
            Some(Cow::Owned(text)) => text.into_bytes().into(),
            None => {
                let mut json = Vec::new();
                self.write_json(row, &mut json);
                json.into()
            }
        }
    }

    fn integer(&self, row: usize) -> Option<i64> {
        match self.scalar(row)? {
            Scalar::Int(value) => Some(value),
            _ => None,
        }
    }

    fn write_json(&self, row: usize, out: &mut Vec<u8>) {
        // Memory takes every byte, and every key is a string.
        let _ = serde_json::to_writer(out, &AsJson(self, row));
    }

    fn members(&self, row: usize) -> Vec<(String, Arc<dyn TypedColumn>, usize)> {
        (self.member_values(row).into_iter())
            .map(|(name, column, row)| (name.into_owned(), Arc::clone(column) as _, row))
            .collect()
    }

    fn items(&self, row: usize) -> Option<(Arc<dyn TypedColumn>, Range<usize>)> {
        let list = self.list(row)?;
        Some((Arc::clone(&list.items) as _, list.of_row(row)))
    }

    fn flat_cells(&self, row: usize, cells: &mut Cells) -> Result<usize> {
        cells::flat(self, row, cells)
    }

    fn grid(&self, row: usize, cells: &mut Cells) -> Result<Shape> {
        cells::nested(self, row, cells)
    }
}

/// One row of a column.
struct AsJson<'a>(&'a ArrowColumn, usize);

impl Serialize for AsJson<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(column, row) = *self;
        match &column.content {
            _ if column.is_null(row) => serializer.serialize_none(),
            Content::Scalars(scalars) => scalars.get(row).serialize(serializer),
            Content::List(list) => {
                serializer.collect_seq(list.of_row(row).map(|item| Self(&list.items, item)))
            }
            Content::Struct(_) | Content::Map(_) => {
                let members = column.member_values(row).into_iter();
                serializer.collect_map(members.map(|(name, column, row)| (name, Self(column, row))))
            }
        }
    }
}
