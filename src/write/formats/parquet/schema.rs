//! The types and encodings of the columns.

use std::sync::Arc;

use arrow_schema::{DataType, Field, FieldRef, Fields, Schema, SchemaRef};
use parquet::arrow::{ArrowSchemaConverter, add_encoded_arrow_schema_to_metadata};
use parquet::basic::{Compression, LogicalType};
use parquet::errors::ParquetError;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::schema::types::{ColumnDescPtr, SchemaDescriptor, Type, TypePtr};

use super::cannot_write;
use crate::error::Result;
use crate::read::parquet::column::ArrowColumn;
use crate::write::layout::Heading;
use crate::write::{Kind, Layout};

pub(super) struct FileSchema {
    /// The types of the arrays.
    pub arrow: SchemaRef,
    pub parquet: SchemaDescriptor,
    pub properties: WriterProperties,
}

/// Every column may be null, since the row of a bad record has few values.
pub(super) fn of_layout(layout: &Layout) -> Result<FileSchema> {
    let arrow = Schema::new(Vec::from_iter(layout.headings.iter().map(stored_field)));
    let converted = ArrowSchemaConverter::new()
        .convert(&arrow)
        .map_err(cannot_write)?;
    let columns = converted.root_schema().get_fields().iter();
    let columns = columns.zip(&layout.headings).map(|(column, heading)| {
        match source_of(heading).and_then(ArrowColumn::declaration) {
            Some(declared) => annotated(column, &mut declared.leaves.iter()),
            None => Ok(Arc::clone(column)),
        }
    });
    let root = Type::group_type_builder("schema")
        .with_fields(columns.collect::<Result<_, _>>().map_err(cannot_write)?)
        .build()
        .map_err(cannot_write)?;
    let parquet = SchemaDescriptor::new(Arc::new(root));

    let mut properties = properties(&parquet);
    if layout
        .headings
        .iter()
        .any(|heading| heading.source.is_some())
    {
        let hints = Schema::new(Vec::from_iter(layout.headings.iter().map(hinted_field)));
        add_encoded_arrow_schema_to_metadata(&hints, &mut properties);
    }
    Ok(FileSchema {
        arrow: Arc::new(arrow),
        parquet,
        properties,
    })
}

/// The column of another Parquet file that this one carries on.
pub(super) fn source_of(heading: &Heading) -> Option<&ArrowColumn> {
    ArrowColumn::of(heading.source.as_deref()?)
}

fn stored_field(heading: &Heading) -> Field {
    let data_type = match source_of(heading) {
        Some(source) => source.array().data_type().clone(),
        None => type_of(heading.kind),
    };
    Field::new(&heading.name, data_type, true)
}

/// The field as readers of Arrow should restore it.
fn hinted_field(heading: &Heading) -> Field {
    let Some(declared) = source_of(heading).and_then(ArrowColumn::declaration) else {
        return stored_field(heading);
    };
    // A dictionary is built anew in the order of its first uses, which is no ranking.
    Field::clone(&declared.hint)
        .with_name(&heading.name)
        .with_nullable(true)
        .with_dict_is_ordered(false)
}

/// Gives the leaves of a column those meanings of its `sources` that no array has a type for.
fn annotated(
    column: &TypePtr,
    sources: &mut std::slice::Iter<'_, ColumnDescPtr>,
) -> Result<TypePtr, ParquetError> {
    use LogicalType::{Bson, Enum, Json, Uuid};
    let info = column.get_basic_info();
    let rebuilt = match column.as_ref() {
        Type::GroupType { fields, .. } => {
            let fields = fields.iter().map(|field| annotated(field, sources));
            Type::group_type_builder(info.name())
                .with_repetition(info.repetition())
                .with_logical_type(info.logical_type_ref().cloned())
                .with_fields(fields.collect::<Result<_, _>>()?)
                .build()?
        }
        Type::PrimitiveType {
            physical_type,
            type_length,
            ..
        } => match sources.next().and_then(|source| source.logical_type_ref()) {
            Some(meaning @ (Uuid | Json | Enum | Bson)) => {
                Type::primitive_type_builder(info.name(), *physical_type)
                    .with_repetition(info.repetition())
                    .with_length(*type_length)
                    .with_logical_type(Some(meaning.clone()))
                    .build()?
            }
            _ => return Ok(Arc::clone(column)),
        },
    };
    Ok(Arc::new(rebuilt))
}

fn properties(schema: &SchemaDescriptor) -> WriterProperties {
    // The writer's name has no version, so that the bytes stay the same while the encoding does.
    let mut builder = WriterProperties::builder()
        .set_created_by("dungeondp".to_owned())
        .set_compression(Compression::SNAPPY)
        .set_statistics_enabled(EnabledStatistics::Chunk)
        .set_offset_index_disabled(true);
    for column in schema.columns() {
        // Nobody filters by the least cell of a grid, and finding it takes time.
        if column.max_rep_level() > 1 {
            let path = column.path().clone();
            builder = builder.set_column_statistics_enabled(path, EnabledStatistics::None);
        }
    }
    builder.build()
}

pub(super) fn type_of(kind: Kind) -> DataType {
    match kind {
        Kind::Int => DataType::Int64,
        Kind::Float => DataType::Float64,
        Kind::Bool => DataType::Boolean,
        Kind::Text => DataType::Utf8,
        Kind::Names => DataType::List(element(DataType::Utf8)),
        Kind::Grid => DataType::List(element(DataType::List(element(DataType::Int64)))),
        Kind::Chat => DataType::List(element(DataType::Struct(message_fields()))),
    }
}

pub(super) fn message_fields() -> Fields {
    let text = |name| Field::new(name, DataType::Utf8, true);
    Fields::from(vec![text("role"), text("content")])
}

/// The items of a list, under the name that the Parquet standard gives them.
pub(super) fn element(data_type: DataType) -> FieldRef {
    Arc::new(Field::new("element", data_type, true))
}
