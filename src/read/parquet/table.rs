//! The columns of a file that are needed, and their rows as arrays.

use std::ops::Range;
use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_schema::{DataType, Field, Schema};
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReader,
    ParquetRecordBatchReaderBuilder,
};
use parquet::arrow::{ProjectionMask, parquet_to_arrow_schema};
use parquet::file::metadata::{ParquetMetaData, ParquetMetaDataReader};

use super::column::{ArrowColumn, Declared};
use super::file::{ParquetFile, damaged, guarded};
use super::needed::{check_has_grids, is_needed};
use super::pandas::{self, Index, RangeIndex};
use super::plan::GroupPlan;
use crate::error::{Error, Result};
use crate::read::options::ReadOptions;
use crate::read::text::brackets::{MAX_DEPTH, too_deep};

pub(super) struct Table {
    pub file: ParquetFile,
    metadata: ArrowReaderMetadata,
    pub projection: ProjectionMask,
    /// One for each column that is read.
    declared: Vec<Declared>,
    /// The fields of a row, in order.
    fields: Vec<(Arc<str>, Values)>,
}

/// Where the values of a field come from.
#[derive(Clone, Copy)]
enum Values {
    /// An index into the columns that are read.
    Column(usize),
    Range(RangeIndex),
}

impl Table {
    pub fn open(file: ParquetFile, options: &ReadOptions) -> Result<Self> {
        let metadata = read_footer(&file)?;
        let footer = metadata.metadata().file_metadata();
        let schema = Arc::clone(metadata.schema());
        check_has_grids(&schema, options)?;
        let hints =
            guarded(|| parquet_to_arrow_schema(footer.schema_descr(), footer.key_value_metadata()));
        let hints = hints.unwrap_or_else(|_| Schema::clone(&schema));
        let index = pandas::index(footer);

        let is_index = |field: &Field| match &index {
            Some(Index::Column(name)) => name == field.name(),
            _ => false,
        };
        let mut roots = Vec::new();
        let mut declared = Vec::new();
        let mut fields = Vec::new();
        let mut leaves = footer.schema_descr().columns().iter();
        for (root, (field, hint)) in schema.fields().iter().zip(hints.fields()).enumerate() {
            let own_leaves = leaves.by_ref().take(leaf_count(field.data_type()));
            let column = Declared {
                hint: Arc::clone(hint),
                leaves: own_leaves.cloned().collect(),
            };
            if is_index(field) || is_needed(field, options) {
                fields.push((field.name().as_str().into(), Values::Column(roots.len())));
                roots.push(root);
                declared.push(column);
            }
        }
        let mut table = Self {
            file,
            projection: ProjectionMask::roots(footer.schema_descr(), roots),
            metadata,
            declared,
            fields,
        };
        if let Some(index) = index {
            table.add_index(index, options);
        }
        Ok(table)
    }

    /// The index of a data frame gives the ids, unless a column or an option does. One with a name
    /// is also a field of that name.
    fn add_index(&mut self, index: Index, options: &ReadOptions) {
        let (name, values) = match index {
            Index::Column(name) => match self.values_of(&name) {
                Some(values) => (name, values),
                None => return,
            },
            Index::Range { name, range } => {
                let name = name.unwrap_or_else(|| pandas::UNNAMED.to_owned());
                (name, Values::Range(range))
            }
        };
        if name != pandas::UNNAMED && self.values_of(&name).is_none() {
            self.fields.push((name.as_str().into(), values));
        }
        let is_id = |(name, _): &(Arc<str>, _)| options.is_id(name.as_bytes());
        let has_ids = options.id.is_some() || self.fields.iter().any(is_id);
        if has_ids || options.grid_rank(name.as_bytes()).is_some() {
            return;
        }
        self.fields.retain(|(name, _)| **name != *pandas::UNNAMED);
        self.fields.push(("id".into(), values));
    }

    fn values_of(&self, name: &str) -> Option<Values> {
        let field = self.fields.iter().find(|(known, _)| **known == *name);
        field.map(|(_, values)| *values)
    }

    pub fn metadata(&self) -> &ParquetMetaData {
        self.metadata.metadata()
    }

    pub fn rows(&self) -> i64 {
        self.metadata().file_metadata().num_rows()
    }

    pub fn groups(&self) -> usize {
        // With no column, nothing would bound the rows that a footer declares.
        if self.declared.is_empty() {
            return 0;
        }
        self.metadata().num_row_groups()
    }

    fn named(&self, batch: &RecordBatch, first_row: u64) -> Rows {
        let column = |values: Values| match values {
            Values::Column(index) => {
                ArrowColumn::declared(Arc::clone(batch.column(index)), &self.declared[index])
            }
            Values::Range(range) => ArrowColumn::new(range.values(first_row, batch.num_rows())),
        };
        let columns = self.fields.iter().map(|(name, values)| NamedColumn {
            name: Arc::clone(name),
            values: Arc::new(column(*values)),
        });
        Rows {
            columns: columns.collect(),
            count: batch.num_rows(),
        }
    }
}

/// The Arrow schema that a writer may have stored is left out. It only picks among forms of the
/// same values, such as large lists or dictionaries, so without it every file has the plain forms.
fn read_footer(file: &ParquetFile) -> Result<ArrowReaderMetadata> {
    let metadata = guarded(|| ParquetMetaDataReader::new().parse_and_finish(file))?;
    let columns = metadata.file_metadata().schema_descr().columns();
    // A list takes two steps of a path.
    if columns
        .iter()
        .any(|column| column.path().parts().len() > 2 * MAX_DEPTH)
    {
        return Err(Error::usage(too_deep()));
    }
    let mut groups = metadata.row_groups().iter();
    let rows = groups.try_fold(0_i64, |sum, group| sum.checked_add(group.num_rows()));
    // Some old writers leave the total at 0.
    let declared_rows = metadata.file_metadata().num_rows();
    if declared_rows != 0 && rows != Some(declared_rows) {
        return Err(damaged("its row groups do not add up to its rows"));
    }
    let options = ArrowReaderOptions::new().with_skip_arrow_metadata(true);
    guarded(|| ArrowReaderMetadata::try_new(Arc::new(metadata), options))
}

/// The columns of Parquet that a value of this type is stored in.
fn leaf_count(data_type: &DataType) -> usize {
    match data_type {
        DataType::List(item) | DataType::Map(item, _) => leaf_count(item.data_type()),
        DataType::Struct(members) => members
            .iter()
            .map(|member| leaf_count(member.data_type()))
            .sum(),
        _ => 1,
    }
}

/// Some rows that follow each other.
pub(super) struct Rows {
    pub columns: Vec<NamedColumn>,
    pub count: usize,
}

pub(super) struct NamedColumn {
    pub name: Arc<str>,
    pub values: Arc<ArrowColumn>,
}

impl Rows {
    pub fn bytes(&self) -> usize {
        let arrays = self.columns.iter().map(|column| column.values.array());
        arrays.map(|array| array.get_array_memory_size()).sum()
    }
}

/// Decodes one row group.
pub(super) struct GroupReader {
    table: Arc<Table>,
    reader: ParquetRecordBatchReader,
    /// The rows of the file that are still to come.
    rows: Range<u64>,
}

impl GroupReader {
    pub fn new(table: &Arc<Table>, plan: &GroupPlan) -> Result<Self> {
        let reader = guarded(|| {
            let metadata = table.metadata.clone();
            ParquetRecordBatchReaderBuilder::new_with_metadata(table.file.clone(), metadata)
                .with_projection(table.projection.clone())
                .with_row_groups(vec![plan.index])
                .with_batch_size(plan.rows_per_batch)
                .build()
        })?;
        Ok(Self {
            table: Arc::clone(table),
            reader,
            rows: plan.first_row..plan.first_row.saturating_add(plan.rows),
        })
    }

    pub fn next(&mut self) -> Result<Option<Rows>> {
        let batch = guarded(|| self.reader.next().transpose())?;
        let left = self.rows.end - self.rows.start;
        match batch {
            None if left == 0 => Ok(None),
            Some(batch) if batch.num_rows() as u64 <= left => {
                let rows = self.table.named(&batch, self.rows.start);
                self.rows.start += rows.count as u64;
                Ok(Some(rows))
            }
            _ => Err(damaged(
                "a row group does not have the rows that it declares",
            )),
        }
    }
}
