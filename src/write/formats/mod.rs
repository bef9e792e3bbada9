//! The formats, one file each. A new one is a file with a [`Spec`], and its line in [`FORMATS`].

mod aligned;
pub(super) mod batch;
pub(super) mod cases;
pub(super) mod csv;
pub(super) mod json;
mod judge;
mod kattis;
mod matrix;
mod npy;
#[cfg_attr(feature = "parquet", path = "parquet/mod.rs")]
#[cfg_attr(not(feature = "parquet"), path = "parquet/missing.rs")]
mod parquet;

use std::fmt;
use std::path::Path;
use std::str::FromStr;
use std::sync::Arc;

use super::Layout;
use super::output::Output;
use super::parts::{Part, Parts};
use super::table::CellEncoder;
use crate::error::{Error, Result, excerpt};
use crate::grid::source::Dungeon;
use crate::read::input::format_extension;
use crate::read::record::RecordView;
use crate::runtime::engine::Engine;

/// A format that a [`Writer`](crate::Writer) can write.
///
/// ```
/// use dungeondp::Format;
///
/// assert_eq!("csv".parse(), Ok(Format::Csv));
/// assert_eq!(Format::of_path("sets/train.jsonl.gz"), Some(Format::Jsonl));
/// assert_eq!(Format::Npy.to_string(), "npy");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// JSON Lines: one object a line.
    Jsonl,
    /// One JSON array of objects.
    Json,
    /// A table with a header, and grids as JSON.
    Csv,
    /// The same with tabs.
    Tsv,
    /// A table aligned for a terminal. It cannot be read back.
    Table,
    /// Typed columns, with grids as nested lists. It needs the feature `parquet`.
    Parquet,
    /// Only the grids: one row a line with commas, and a blank line between dungeons.
    Matrix,
    /// Only the grids: `ROWS COLS`, then one row a line with spaces.
    Judge,
    /// Only the grids, all of one size, as a NumPy array.
    Npy,
    /// A folder of `.in` files as in [`Judge`](Self::Judge), each with its answer in a `.ans` file.
    Cases,
    /// Requests for OpenAI's Batch API, one a line. It needs [`Writer::with_model`](crate::Writer::with_model).
    OpenAiBatch,
    /// The body of a request for Anthropic's Message Batches API. It needs a model too.
    AnthropicBatch,
    /// A folder that is a problem package for Kattis or DOMjudge, with the dungeons as its secret cases.
    Kattis,
}

/// Every format, in the order of the enum.
const FORMATS: &[(Format, &Spec)] = &[
    (Format::Jsonl, &json::LINES),
    (Format::Json, &json::ARRAY),
    (Format::Csv, &csv::CSV),
    (Format::Tsv, &csv::TSV),
    (Format::Table, &aligned::SPEC),
    (Format::Parquet, &parquet::SPEC),
    (Format::Matrix, &matrix::SPEC),
    (Format::Judge, &judge::SPEC),
    (Format::Npy, &npy::SPEC),
    (Format::Cases, &cases::SPEC),
    (Format::OpenAiBatch, &batch::OPENAI),
    (Format::AnthropicBatch, &batch::ANTHROPIC),
    (Format::Kattis, &kattis::SPEC),
];

/// All that there is to know about a format.
pub(super) struct Spec {
    /// What `--to` takes. The first is the one that is shown.
    names: &'static [&'static str],
    /// The extensions that choose it.
    extensions: &'static [&'static str],
    /// The extension of the files that we name ourselves.
    own_extension: &'static str,
    /// Whether a column holds only values of one type.
    has_typed_columns: bool,
    pub may_be_compressed: bool,
    /// What the workers do.
    pub encoding: Encoding,
    /// What is then done in order.
    pub open: Open,
}

/// How rows become [`Part`]s.
#[derive(Clone, Copy)]
pub(super) enum Encoding {
    /// Each row is a JSON object with the values that it has.
    Objects(json::Framing),
    /// Each row has every column of the layout.
    Cells(fn(&Layout, &Engine) -> Box<dyn CellEncoder>),
    /// There are no rows, only grids.
    Dungeons(EncodeDungeon),
}

/// An error must come before anything is written.
pub(super) type EncodeDungeon = fn(Case<'_>, &mut Parts) -> Result<()>;

/// A dungeon on its way into a format that holds only grids.
pub(super) struct Case<'a> {
    pub record: &'a RecordView<'a>,
    pub dungeon: Dungeon<'a>,
    /// Whether nothing can stand before it in the file.
    pub is_first: bool,
    /// Whether the run has several files, so that ids may repeat.
    pub shows_file: bool,
    /// Solves it.
    pub answer: &'a mut dyn FnMut() -> Result<i64>,
}

#[derive(Clone, Copy)]
pub(super) enum Open {
    File(fn() -> Result<Box<dyn FormatWriter>>),
    /// The writer makes its own files, and points the output at each in turn.
    Folder(fn(&Path) -> Result<Box<dyn FormatWriter>>),
}

/// Writes the encoded chunks in order, with whatever the format needs around them.
pub(super) trait FormatWriter: Send {
    /// Only a batch of requests has a use for it.
    fn set_model(&mut self, _model: batch::Model) {}

    /// What the user should hear before anything is written, such as what will be replaced.
    fn warnings(&self) -> Vec<String> {
        Vec::new()
    }

    /// Comes once, before the first row.
    fn begin(&mut self, _layout: &Arc<Layout>, _out: &mut Output) -> Result<()> {
        Ok(())
    }

    /// Takes the parts of one chunk, which has at least one row.
    fn write(&mut self, parts: Vec<Part>, out: &mut Output) -> Result<()> {
        out.put_parts(parts)
    }

    /// Comes once, after the last row.
    fn end(&mut self, _out: &mut Output) -> Result<()> {
        Ok(())
    }

    /// Puts a folder in the old one's place.
    fn commit(&mut self) -> Result<()> {
        Ok(())
    }
}

/// The writer of a format that is nothing but its rows.
struct Plain;

impl FormatWriter for Plain {}

impl Spec {
    /// What most formats share.
    const PLAIN: Self = Self {
        names: &[],
        extensions: &[],
        own_extension: "txt",
        has_typed_columns: false,
        may_be_compressed: true,
        encoding: Encoding::Objects(json::Framing::Lines),
        open: Open::File(|| Ok(Box::new(Plain))),
    };
}

impl Format {
    /// The format that a path's extension names, before any `.gz` or `.zst`.
    pub fn of_path(path: impl AsRef<Path>) -> Option<Self> {
        let extension = format_extension(path.as_ref());
        Self::all().find(|format| format.spec().extensions.contains(&extension.as_str()))
    }

    /// Whether the format has no place for ids, fields, results or errors.
    #[inline]
    pub fn holds_only_grids(self) -> bool {
        matches!(self.spec().encoding, Encoding::Dungeons(_))
    }

    pub(crate) fn check_holds_results(self) -> Result<()> {
        if self.holds_only_grids() {
            return Err(Error::usage(
                "this format holds only dungeons, not results; use jsonl, json, csv, tsv or parquet",
            ));
        }
        Ok(())
    }

    pub(crate) fn is_folder(self) -> bool {
        matches!(self.spec().open, Open::Folder(_))
    }

    pub(crate) fn is_batch(self) -> bool {
        matches!(self, Self::OpenAiBatch | Self::AnthropicBatch)
    }

    pub(crate) fn all() -> impl Iterator<Item = Self> {
        FORMATS.iter().map(|(format, _)| *format)
    }

    /// What [`FromStr`] takes. The first is the one that is shown.
    pub(crate) fn names(self) -> &'static [&'static str] {
        self.spec().names
    }

    pub(crate) fn extension(self) -> &'static str {
        self.spec().own_extension
    }

    pub(super) fn has_typed_columns(self) -> bool {
        self.spec().has_typed_columns
    }

    #[inline]
    pub(super) fn spec(self) -> &'static Spec {
        FORMATS[self as usize].1
    }
}

/// Takes the names of the command's `--to`.
impl FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let found = Self::all().find(|format| format.names().contains(&name));
        found.ok_or_else(|| {
            let known: Vec<_> = Self::all().map(|format| format.to_string()).collect();
            Error::usage(format_args!(
                "{} is not a format; use {}",
                excerpt(name),
                known.join(", ")
            ))
        })
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.names()[0])
    }
}
