//! What the user says about the input.

use std::str::FromStr;

use super::filter::Filter;
use super::names;
use super::vocabulary::{DUNGEONS, Vocabulary};
use crate::error::{Error, excerpt};
use crate::runtime::large::Use;
use crate::text::number::Decimal;

/// A format that can be read. It parses from the names that `--from` takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum InputFormat {
    /// JSON Lines or JSON.
    Json,
    /// A table or a matrix, with any delimiter.
    Csv,
    /// A table or a matrix, with tabs.
    Tsv,
    /// Numbers only, one grid row a line.
    Matrix,
    /// `ROWS COLS` and the rows, repeated.
    Judge,
    /// Grid literals among prose or code.
    Text,
    /// NumPy arrays.
    Npy,
    /// Parquet.
    Parquet,
}

impl FromStr for InputFormat {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        match name {
            "jsonl" | "json" | "ndjson" => Ok(Self::Json),
            "csv" => Ok(Self::Csv),
            "tsv" => Ok(Self::Tsv),
            "matrix" => Ok(Self::Matrix),
            "judge" => Ok(Self::Judge),
            "text" => Ok(Self::Text),
            "npy" => Ok(Self::Npy),
            "parquet" => Ok(Self::Parquet),
            _ => Err(Error::usage(format_args!(
                "{} is none of jsonl, json, csv, tsv, matrix, judge, text, npy and parquet",
                excerpt(name)
            ))),
        }
    }
}

/// The mark that starts a number's decimals. The other one groups thousands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DecimalMark {
    /// `1,200.0`
    Point,
    /// `1.200,0`
    Comma,
}

/// How to read an input: the command's reading options. By default all is told from the content.
///
/// ```
/// use dungeondp::{ReadOptions, Reader};
///
/// let mut options = ReadOptions::default();
/// options.field = Some("maze".into());
/// options.filters.push("level>=2".parse()?);
///
/// let table = "level,maze\n1,[[-1]]\n2,[[-7]]\n";
/// let mut reader = Reader::new(table.as_bytes())?.with_options(options);
/// assert_eq!(reader.next().unwrap()?.grid().to_rows(), [[-7]]);
/// # Ok::<(), dungeondp::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ReadOptions {
    /// The format, as `--from`.
    pub format: Option<InputFormat>,
    /// The field that holds the grid, or a path to it such as `doc.grid`.
    pub field: Option<String>,
    /// The field that holds the id, or a path to it.
    pub id: Option<String>,
    /// The tests that a record must pass, as `--where`.
    pub filters: Vec<Filter>,
    /// Whether a matrix's first row is a header.
    pub header: Option<bool>,
    /// Whether a matrix's first column is an index.
    pub index: Option<bool>,
    /// Whether a matrix goes on after a blank line.
    pub one_grid: bool,
    /// The notation of numbers. Beside semicolons, `1.000` is refused without it.
    pub decimal: Option<DecimalMark>,
    /// Whether records keep their other fields beside the id and the grid. They do by default;
    /// reading is a little faster without them.
    pub keep_fields: bool,

    pub(crate) vocabulary: &'static Vocabulary,
    /// Columns that the user has named, and that therefore mark a line as a table's header.
    pub(crate) known_columns: Vec<String>,
    /// Whether bad records will be saved whole.
    pub(crate) keep_rejects: bool,
    pub(crate) large_use: Use,
}

impl Default for ReadOptions {
    fn default() -> Self {
        Self {
            format: None,
            field: None,
            id: None,
            filters: Vec::new(),
            header: None,
            index: None,
            one_grid: false,
            decimal: None,
            keep_fields: true,
            vocabulary: &DUNGEONS,
            known_columns: Vec::new(),
            keep_rejects: false,
            large_use: Use::default(),
        }
    }
}

impl ReadOptions {
    /// How strongly a field of this name is preferred as the grid; lower is better.
    pub(crate) fn grid_rank(&self, name: &[u8]) -> Option<usize> {
        match &self.field {
            Some(field) => names::rank(&[field], name),
            None => names::rank(self.vocabulary.grids, name),
        }
    }

    pub(crate) fn is_id(&self, name: &[u8]) -> bool {
        names::is(name, self.id.as_deref().unwrap_or("id"))
    }

    /// The paths that the options name: each needs the column that it starts with.
    pub(crate) fn paths(&self) -> impl Iterator<Item = &str> {
        let filtered = self.filters.iter().map(Filter::field);
        let chosen = self.field.iter().chain(&self.id).map(String::as_str);
        chosen.chain(filtered)
    }

    /// Whether the column has this path's name, or holds what the path leads to.
    #[cfg(feature = "parquet")]
    pub(crate) fn is_named_in_a_path(&self, column: &[u8]) -> bool {
        self.paths().any(|path| names::starts_path(column, path))
    }

    pub(crate) fn notation(&self) -> Option<Decimal> {
        self.decimal.map(|mark| match mark {
            DecimalMark::Point => Decimal::Point,
            DecimalMark::Comma => Decimal::Comma,
        })
    }
}
