//! A column that came from Parquet, and keeps its type and values.

use std::sync::Arc;

use arrow_array::{Array, ArrayRef, new_null_array};
use arrow_schema::DataType;

use super::builder::Builder;
use super::cannot_write;
use super::schema::type_of;
use crate::error::Result;
use crate::read::parquet::column::ArrowColumn;
use crate::write::{Item, Kind};

/// The places in [`Carried::arrays`] of a null, and of what [`Carried::others`] has built.
const NULL: usize = 0;
const OTHERS: usize = 1;

pub(super) struct Carried {
    /// The type of the arrays, and the one that their file declares.
    stored: DataType,
    declared: DataType,
    /// The arrays that rows are taken from.
    arrays: Vec<ArrayRef>,
    /// Each row, as an index into `arrays` and a row there.
    picks: Vec<(usize, usize)>,
    /// Takes values from other inputs, if the type is also one of our own.
    others: Option<Builder>,
    other_count: usize,
}

impl Carried {
    pub fn new(source: &ArrowColumn) -> Self {
        let stored = source.array().data_type().clone();
        let declared = declared_type(source).clone();
        // Durations are stored as integers, but an integer is no duration. Every form of string
        // holds any string.
        let is_plain = stored == declared || stored == DataType::Utf8;
        let kinds = [
            Kind::Int,
            Kind::Float,
            Kind::Bool,
            Kind::Text,
            Kind::Names,
            Kind::Grid,
        ];
        let own_kind = kinds
            .into_iter()
            .find(|&kind| is_plain && type_of(kind) == stored);
        Self {
            arrays: vec![new_null_array(&stored, 1); 2],
            picks: Vec::new(),
            others: own_kind.map(Builder::new),
            other_count: 0,
            stored,
            declared,
        }
    }

    /// As [`Builder::push`].
    pub fn push(&mut self, item: Item<'_>) -> Result<Option<usize>> {
        if let Item::Typed(column, row) = item
            && let Some(column) = ArrowColumn::of(column.as_ref())
            && let Some(array) = self.index_of(column)
        {
            self.picks.push((array, row));
            return Ok(Some(column.bytes(row..row + 1)));
        }
        let Some(others) = &mut self.others else {
            return Ok(None);
        };
        let bytes = others.push(item)?;
        if bytes.is_some() {
            self.picks.push((OTHERS, self.other_count));
            self.other_count += 1;
        }
        Ok(bytes)
    }

    /// Where the column's array is kept, if it has the right type.
    fn index_of(&mut self, column: &ArrowColumn) -> Option<usize> {
        let array = column.array();
        if !self
            .arrays
            .last()
            .is_some_and(|last| Arc::ptr_eq(last, array))
        {
            if *array.data_type() != self.stored || *declared_type(column) != self.declared {
                return None;
            }
            self.arrays.push(Arc::clone(array));
        }
        Some(self.arrays.len() - 1)
    }

    pub fn push_null(&mut self) {
        self.picks.push((NULL, 0));
    }

    /// Takes the rows, and leaves none.
    pub fn finish(&mut self) -> Result<ArrayRef> {
        if let Some(others) = &mut self.others {
            self.arrays[OTHERS] = others.finish()?;
        }
        let arrays: Vec<&dyn Array> = self.arrays.iter().map(AsRef::as_ref).collect();
        let rows = arrow_select::interleave::interleave(&arrays, &self.picks);
        self.arrays.truncate(OTHERS + 1);
        self.picks.clear();
        self.other_count = 0;
        rows.map_err(cannot_write)
    }
}

fn declared_type(column: &ArrowColumn) -> &DataType {
    match column.declaration() {
        Some(declared) => declared.hint.data_type(),
        None => column.array().data_type(),
    }
}
