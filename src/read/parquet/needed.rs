//! Which columns have to be read.

use arrow_schema::{DataType, Field, Schema};

use crate::error::{Error, Result, excerpt};
use crate::read::names;
use crate::read::options::ReadOptions;

/// One message for the file, in place of one for each of its rows.
pub(super) fn check_has_grids(schema: &Schema, options: &ReadOptions) -> Result<()> {
    let mut fields = schema.fields().iter();
    if !options.vocabulary.needs_grid() || fields.any(|field| may_hold_grids(field, options)) {
        return Ok(());
    }
    let names = schema.fields().iter().map(|field| excerpt(field.name()));
    let names = Vec::from_iter(names.take(8)).join(", ");
    Err(Error::usage(match &options.field {
        Some(field) => format!(
            "no column {}, which --field names, among {names}",
            excerpt(field)
        ),
        None => format!("no column of grids among {names}; name it with --field"),
    }))
}

/// Whether leaving the column out could change what is read.
pub(super) fn is_needed(field: &Field, options: &ReadOptions) -> bool {
    let name = field.name().as_bytes();
    options.keep_fields
        || options.keep_rejects
        || options.is_id(name)
        || options.is_named_in_a_path(name)
        || names::rank(&["rows", "cols", "columns", "extra"], name).is_some()
        || may_hold_grids(field, options)
}

fn may_hold_grids(field: &Field, options: &ReadOptions) -> bool {
    let name = field.name().as_bytes();
    let starts_the_path = |path: &String| names::starts_path(name, path);
    options.grid_rank(name).is_some()
        || options.field.iter().any(starts_the_path)
        || names::is(name, "cells")
        || (options.vocabulary.lists_cases)(name)
        || may_hold_cases(field.data_type(), options)
}

fn may_hold_cases(data_type: &DataType, options: &ReadOptions) -> bool {
    match data_type {
        DataType::List(item) => may_hold_cases(item.data_type(), options),
        DataType::Struct(members) => members.iter().any(|field| may_hold_grids(field, options)),
        // Its names are among its values.
        DataType::Map(..) => true,
        _ => false,
    }
}
