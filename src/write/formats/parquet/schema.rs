//! The types and encodings of the columns.

use std::sync::Arc;

use arrow_schema::{DataType, Field, FieldRef, Schema, SchemaRef};
use parquet::arrow::ArrowSchemaConverter;
use parquet::basic::Compression;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::schema::types::SchemaDescriptor;

use super::cannot_write;
use crate::error::Result;
use crate::write::{Kind, Layout};

pub(super) struct FileSchema {
    /// The types of the arrays.
    pub arrow: SchemaRef,
    pub parquet: SchemaDescriptor,
    pub properties: WriterProperties,
}

/// Every column and item may be null, as other writers have it.
pub(super) fn of_layout(layout: &Layout) -> Result<FileSchema> {
    let fields = (layout.headings.iter())
        .map(|heading| Field::new(&heading.name, type_of(heading.kind), true));
    let arrow = Schema::new(Vec::from_iter(fields));
    let parquet = ArrowSchemaConverter::new()
        .schema_root("schema")
        .convert(&arrow)
        .map_err(cannot_write)?;
    Ok(FileSchema {
        properties: properties(&parquet),
        arrow: Arc::new(arrow),
        parquet,
    })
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
    }
}

/// The items of a list, under the name that the Parquet standard gives them.
pub(super) fn element(data_type: DataType) -> FieldRef {
    Arc::new(Field::new("element", data_type, true))
}
