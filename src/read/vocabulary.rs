//! What a reader looks for. A file of answers is read by the same code as a file of dungeons, with
//! other words.

use super::detect::Detector;
use super::{csv, json, names, text};

#[derive(Debug)]
pub(crate) struct Vocabulary {
    /// The fields that hold a grid, the most preferred first. With none, records need no grid.
    pub grids: &'static [&'static str],
    /// Whether a field of this name lists cases, each of which is a record.
    pub lists_cases: fn(&[u8]) -> bool,
    /// Whether these columns make a line the header of a table, even with no grid among them.
    pub is_header: fn(&[Vec<u8>]) -> bool,
    /// The name that a value gets if it has none, such as a line of its own.
    pub unnamed: &'static str,
    /// The formats of text, in the order in which they are tried.
    pub formats: &'static [Detector],
    /// The files of a folder that are read.
    pub extensions: &'static [&'static str],
}

pub(crate) static DUNGEONS: Vocabulary = Vocabulary {
    grids: names::GRIDS,
    lists_cases: names::lists_cases,
    is_header: |columns| {
        let has = |name| columns.iter().any(|column| names::is(column, name));
        has("rows") && has("cells")
    },
    unnamed: "grid",
    formats: &[
        csv::TABLE,
        json::JSON,
        text::JUDGE,
        csv::MATRIX,
        csv::UNKNOWN_TABLE,
        text::PASTED,
    ],
    extensions: &[
        "jsonl", "ndjson", "json", "csv", "tsv", "txt", "in", "npy", "parquet", "xlsx", "eval",
    ],
};

impl Vocabulary {
    pub fn needs_grid(&self) -> bool {
        !self.grids.is_empty()
    }
}
