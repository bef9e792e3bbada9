//! The index of a data frame, which pandas describes in the footer.

use std::sync::Arc;

use arrow_array::{ArrayRef, Int64Array};
use parquet::file::metadata::FileMetaData;
use serde::Deserialize;

/// The column of an index that has no name.
pub(super) const UNNAMED: &str = "__index_level_0__";

#[derive(Deserialize)]
#[serde(untagged)]
pub(super) enum Index {
    Column(String),
    /// It has no column.
    Range {
        name: Option<String>,
        #[serde(flatten)]
        range: RangeIndex,
    },
}

#[derive(Clone, Copy, Deserialize)]
pub(super) struct RangeIndex {
    start: i64,
    stop: i64,
    step: i64,
}

impl RangeIndex {
    pub fn values(self, first_row: u64, count: usize) -> ArrayRef {
        let value = |row: u64| self.start.wrapping_add(self.step.wrapping_mul(row as i64));
        let values = (first_row..).take(count).map(value);
        Arc::new(Int64Array::from_iter_values(values))
    }

    fn len(self) -> Option<i64> {
        let step = i128::from(self.step);
        let span = i128::from(self.stop) - i128::from(self.start);
        let len = (span + step - step.signum()).checked_div(step)?;
        i64::try_from(len).ok()
    }
}

/// The index, if it has one level and says something about the rows.
pub(super) fn index(footer: &FileMetaData) -> Option<Index> {
    #[derive(Deserialize)]
    struct Frame {
        index_columns: [Index; 1],
    }

    let mut entries = footer.key_value_metadata()?.iter();
    let entry = entries.find(|entry| entry.key == "pandas")?;
    let [index] = serde_json::from_str::<Frame>(entry.value.as_ref()?)
        .ok()?
        .index_columns;
    match &index {
        // Other tools copy the footer of a file whose rows they filter or join.
        Index::Range { range, .. } if range.len() != Some(footer.num_rows()) => None,
        // Every frame that was given no index has this one.
        Index::Range { name: None, range } if range.start == 0 && range.step == 1 => None,
        _ => Some(index),
    }
}
