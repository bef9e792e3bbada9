//! What the user says about the input.

use super::names;
use crate::text::number::Decimal;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum InputFormat {
    #[value(name = "jsonl", aliases = ["json", "ndjson"])]
    Json,
    /// A table or a matrix, with any delimiter.
    Csv,
    Tsv,
    Matrix,
    Judge,
    Text,
    Npy,
    Parquet,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct ReadOptions {
    pub format: Option<InputFormat>,
    /// The field that holds the grid.
    pub field: Option<String>,
    /// Fields and the text that each must have.
    pub filters: Vec<(String, String)>,
    pub header: Option<bool>,
    pub index: Option<bool>,
    pub one_grid: bool,
    pub decimal: Option<Decimal>,
    /// Whether the task looks at fields other than the id and the grid.
    pub wants_fields: bool,
    /// Whether the text of bad records is needed.
    pub wants_raw: bool,
    pub large_use: crate::runtime::large::Use,
    /// After the first chunk of text, only those in which this matches are decoded.
    pub sieve: Option<aho_corasick::AhoCorasick>,
    /// Whether the records are answers, with no dungeon. `field` then names the claim.
    pub answers: bool,
}

impl ReadOptions {
    /// How strongly a field of this name is preferred as the grid; lower is better.
    #[inline(always)]
    pub fn grid_rank(&self, name: &[u8]) -> Option<usize> {
        match &self.field {
            _ if self.answers => None,
            Some(field) => name.eq_ignore_ascii_case(field.as_bytes()).then_some(0),
            None if name == b"grid" => Some(0),
            None => names::rank(names::GRIDS, name),
        }
    }
}
