//! How a row group is decoded within the budget. The crate counts its batches in rows, whatever
//! their size, so that is estimated from the footer.

use std::sync::Arc;

use parquet::basic::Type as Physical;
use parquet::column::page::{Page, PageReader};
use parquet::errors::ParquetError;
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::serialized_reader::SerializedPageReader;

use super::file::{ParquetFile, damaged, guarded};
use super::table::Table;
use crate::error::{Error, Result};
use crate::runtime::engine::Engine;

/// A group is one chunk up to this many times a chunk's size. Those that we write are smaller.
const CHUNKS_PER_GROUP: u64 = 8;
/// Batches that stay in the cache decode a quarter faster than those of several megabytes.
const BATCHES_PER_CHUNK: u64 = 8;
const MOST_ROWS: u64 = 1024;
/// For a group that passes the budget, where a run of unusually large rows might do so too.
const MOST_ROWS_IF_TIGHT: u64 = 16;
/// A row is held as its page, its levels, its arrays and its cells.
const DECODING_FACTOR: u128 = 3;

#[derive(Clone, Copy, Debug)]
pub(super) struct GroupPlan {
    pub index: usize,
    pub first_row: u64,
    pub rows: u64,
    /// The size of the needed columns as arrays.
    pub bytes: u64,
    pub rows_per_batch: usize,
    pub is_one_chunk: bool,
}

impl GroupPlan {
    pub fn new(table: &Table, index: usize, first_row: u64, engine: &Engine) -> Result<Self> {
        let group = table.metadata().row_group(index);
        let rows = u64::try_from(group.num_rows()).map_err(|_| damaged("a count is negative"))?;
        let mut bytes = 0_u64;
        for (leaf, column) in group.columns().iter().enumerate() {
            if table.projection.leaf_included(leaf) {
                bytes = bytes.saturating_add(decoded_bytes(&table.file, column)?);
            }
        }
        let row_bytes = (bytes / rows.max(1)).max(1);
        engine
            .afford(u128::from(row_bytes) * DECODING_FACTOR, "a Parquet row")
            .map_err(Error::usage)?;

        let chunk = engine.sizes.chunk as u64;
        let memory = engine.memory as u64;
        let most_rows = if bytes > memory {
            MOST_ROWS_IF_TIGHT
        } else {
            MOST_ROWS
        };
        Ok(Self {
            index,
            first_row,
            rows,
            bytes,
            rows_per_batch: (chunk / BATCHES_PER_CHUNK / row_bytes).clamp(1, most_rows) as usize,
            is_one_chunk: bytes <= (CHUNKS_PER_GROUP * chunk).min(memory / 8),
        })
    }
}

fn decoded_bytes(file: &ParquetFile, column: &ColumnChunkMetaData) -> Result<u64> {
    let count = |declared: i64| u64::try_from(declared).unwrap_or(0);
    let values = count(column.num_values());
    let width = match column.column_type() {
        Physical::BOOLEAN => 1,
        Physical::INT32 | Physical::FLOAT | Physical::BYTE_ARRAY => 4,
        Physical::INT64 | Physical::INT96 | Physical::DOUBLE => 8,
        Physical::FIXED_LEN_BYTE_ARRAY => count(column.column_descr().type_length().into()),
    };
    let text = match column.unencoded_byte_array_data_bytes() {
        _ if column.column_type() != Physical::BYTE_ARRAY => 0,
        Some(bytes) => count(bytes),
        // A long string that many rows share is stored once, but decoded for each.
        None => values
            .saturating_mul(guarded(|| mean_dictionary_entry(file, column))?)
            .max(count(column.uncompressed_size())),
    };
    Ok(values.saturating_mul(width).saturating_add(text))
}

/// 0 if the column has no dictionary.
fn mean_dictionary_entry(
    file: &ParquetFile,
    column: &ColumnChunkMetaData,
) -> Result<u64, ParquetError> {
    let mut pages = SerializedPageReader::new(Arc::new(file.clone()), column, 0, None)?;
    if !pages.peek_next_page()?.is_some_and(|page| page.is_dict) {
        return Ok(0);
    }
    Ok(match pages.get_next_page()? {
        Some(Page::DictionaryPage {
            buf, num_values, ..
        }) => buf.len() as u64 / u64::from(num_values.max(1)),
        _ => 0,
    })
}
