//! Hands rows of arrays to the mapper.

use std::ops::Range;
use std::sync::Arc;

use arrow_schema::DataType;

use super::table::Rows;
use crate::read::mapper::{Mapper, Role};
use crate::read::names;
use crate::read::node::{Field, Node};
use crate::read::typed::{Kind, TypedColumn};
use crate::read::value::Value;

struct Column<'a> {
    name: &'a str,
    values: Arc<dyn TypedColumn>,
}

pub(super) fn add(rows: &Rows, mapper: &mut Mapper<'_>) {
    let columns: Vec<_> = rows
        .columns
        .iter()
        .map(|column| Column {
            name: &column.name,
            values: Arc::clone(&column.values) as _,
        })
        .collect();
    let is_id = |column: &&Column<'_>| mapper.options.is_id(column.name.as_bytes());
    if let Some(ids) = columns.iter().find(is_id) {
        mapper.batch.id_column = Some(Arc::clone(&ids.values));
    }
    let plain = PlainRows::new(rows, &columns, mapper);
    for row in 0..rows.count {
        let raw = if mapper.options.keep_rejects {
            keep_as_json(&columns, row, mapper)
        } else {
            0..0
        };
        let is_added = plain
            .as_ref()
            .is_some_and(|plain| plain.add(row, raw.clone(), mapper));
        if !is_added {
            mapper.row(raw, fields(&columns, row));
        }
    }
}

fn fields<'a>(columns: &[Column<'a>], row: usize) -> Vec<Field<'a>> {
    let field =
        |column: &Column<'a>| Field::new(column.name, Node::Typed(Arc::clone(&column.values), row));
    columns.iter().map(field).collect()
}

/// What a file of rejects gets if the row turns out bad. Returns where it is in the batch.
fn keep_as_json(columns: &[Column<'_>], row: usize, mapper: &mut Mapper<'_>) -> Range<usize> {
    let mut json = vec![b'{'];
    for column in columns {
        if names::is_bookkeeping(column.name.as_bytes()) && column.values.kind(row) == Kind::Null {
            continue;
        }
        json.extend(serde_json::Value::from(column.name).to_string().bytes());
        json.push(b':');
        column.values.write_json(row, &mut json);
        json.push(b',');
    }
    json.pop_if(|last| *last == b',');
    json.push(b'}');
    mapper.batch.hold_bytes(mapper.text, &json).range()
}

/// The quick way, for a table with one column of grids as nested lists.
struct PlainRows<'a> {
    grids: &'a dyn TypedColumn,
    fields: Vec<(Role, &'a Column<'a>)>,
    /// A row that uses one of these takes the general way.
    bookkeeping: Vec<&'a dyn TypedColumn>,
}

impl<'a> PlainRows<'a> {
    fn new(rows: &Rows, columns: &'a [Column<'a>], mapper: &mut Mapper<'_>) -> Option<Self> {
        let mut own = Vec::new();
        let mut bookkeeping = Vec::new();
        for (column, typed) in columns.iter().zip(&rows.columns) {
            let array = typed.values.array();
            if !names::is_bookkeeping(column.name.as_bytes()) {
                own.push((column, array.data_type()));
            } else if array.logical_null_count() < rows.count {
                bookkeeping.push(column.values.as_ref());
            }
        }
        let roles = mapper.roles(own.iter().map(|(column, _)| column.name.as_bytes()))?;
        let (grids, grid_type) = own[roles.iter().position(|&role| role == Role::Grid)?];
        if !is_nested_list(grid_type) {
            return None;
        }
        Some(Self {
            grids: grids.values.as_ref(),
            fields: roles
                .into_iter()
                .zip(own.into_iter().map(|(column, _)| column))
                .collect(),
            bookkeeping,
        })
    }

    /// Returns whether the row was plain. If not, nothing has been added.
    #[inline]
    fn add(&self, row: usize, raw: Range<usize>, mapper: &mut Mapper<'_>) -> bool {
        if self
            .bookkeeping
            .iter()
            .any(|column| column.kind(row) != Kind::Null)
        {
            return false;
        }
        let Ok(shape) = self.grids.grid(row, &mut mapper.batch.cells) else {
            mapper.batch.cells.discard();
            return false;
        };
        let fields = self.fields.iter().map(|(role, column)| {
            let value = Value::Typed(&column.values, row);
            (*role, column.name.as_bytes(), value)
        });
        mapper.plain(raw, Some(shape), fields);
        true
    }
}

fn is_nested_list(data_type: &DataType) -> bool {
    matches!(data_type, DataType::List(rows) if matches!(rows.data_type(), DataType::List(_)))
}
