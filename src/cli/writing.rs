//! The options that say where results go.

use std::path::{Path, PathBuf};

use clap::Args;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

use super::console::Console;
use super::output_file;
use crate::error::{Error, Result, shown};
use crate::read::Input;
use crate::read::input::format_extension;
use crate::write::{Compression, Format, Writer, same_place};

/// Extensions that promise what no format here would keep. Any other unknown one gets JSON Lines
/// and a warning.
const FOREIGN: &[&str] = &[
    "xlsx", "xls", "ods", "html", "xml", "yaml", "pdf", "png", "svg", "arrow", "feather", "npz",
    "pkl", "h5", "db", "zip", "bz2", "xz",
];

#[derive(Args)]
#[command(next_help_heading = "Writing")]
pub(super) struct Writing {
    /// Write to this file, in the format of its extension; .gz and .zst compress
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// jsonl, json, csv, tsv, table or parquet; dungeons also as matrix, judge, npy, cases, kattis, openai-batch or anthropic-batch
    #[arg(long, value_name = "FORMAT", hide_possible_values = true)]
    #[arg(value_parser = format_parser())]
    to: Option<Format>,
}

/// The option of `--to cases`.
#[derive(Args)]
#[command(next_help_heading = "Writing")]
pub(super) struct Appending {
    /// With --to cases, add to the folder's cases instead of replacing them
    #[arg(long)]
    append: bool,
}

impl Appending {
    /// A writer for dungeons, in any format.
    pub fn dungeons(&self, writing: &Writing, console: &Console) -> Result<Writer> {
        self.check(writing)?;
        match writing.path() {
            Some(folder) if self.append => Writer::append_cases(folder),
            _ => writing.dungeons(console),
        }
    }

    pub fn check(&self, writing: &Writing) -> Result<()> {
        if self.append && writing.to != Some(Format::Cases) {
            return Err(Error::usage("--append goes with --to cases"));
        }
        Ok(())
    }
}

/// The options of `--to openai-batch` and `--to anthropic-batch`.
#[derive(Args)]
#[command(next_help_heading = "Batch requests")]
pub(super) struct Requests {
    /// The model that the requests ask. Nothing is sent
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
    /// The most tokens of a reply [default: 8192 for Anthropic, no limit for OpenAI]
    #[arg(long, value_name = "N", requires = "model")]
    #[arg(value_parser = clap::value_parser!(u64).range(1..))]
    max_tokens: Option<u64>,
}

impl Requests {
    /// Refuses a batch with no model, and a model with no batch.
    pub fn check(&self, writing: &Writing) -> Result<()> {
        match (&self.model, writing.to.filter(|format| format.is_batch())) {
            (None, Some(format)) => Err(Error::usage(format_args!(
                "--to {format} needs --model NAME"
            ))),
            (Some(_), None) => Err(Error::usage(
                "--model goes with --to openai-batch or --to anthropic-batch",
            )),
            _ => Ok(()),
        }
    }

    pub fn apply(&self, writer: Writer) -> Writer {
        match &self.model {
            Some(model) => writer.with_model(model, self.max_tokens),
            None => writer,
        }
    }
}

/// Names the formats to clap, for its hints and for shell completions.
fn format_parser() -> impl TypedValueParser<Value = Format> {
    let value = |format: Format| {
        let names = format.names();
        PossibleValue::new(names[0]).aliases(&names[1..])
    };
    PossibleValuesParser::new(Format::all().map(value)).try_map(|name| name.parse::<Format>())
}

impl Writing {
    pub fn to_file(path: &Path) -> Self {
        Self {
            output: Some(path.to_owned()),
            to: None,
        }
    }

    pub fn path(&self) -> Option<&Path> {
        output_file(&self.output)
    }

    pub fn named_format(&self) -> Option<Format> {
        self.to
    }

    fn format(&self, console: &Console) -> Result<Format> {
        match (self.to, self.path()) {
            (Some(format), _) => Ok(format),
            (None, Some(path)) => format_of_path(path, console),
            (None, None) if console.is_terminal() => Ok(Format::Table),
            (None, None) => Ok(Format::Jsonl),
        }
    }

    /// A writer for rows of results.
    pub fn results(&self, console: &Console) -> Result<Writer> {
        let format = self.format(console)?;
        format.check_holds_results()?;
        self.writer(format, console)
    }

    /// A writer for dungeons, in any format.
    pub fn dungeons(&self, console: &Console) -> Result<Writer> {
        self.writer(self.format(console)?, console)
    }

    fn writer(&self, format: Format, console: &Console) -> Result<Writer> {
        if let Some(path) = self.path() {
            let writer = Writer::create_as(path, format)?;
            for warning in writer.warnings() {
                console.warn(&warning);
            }
            return Ok(writer);
        }
        let is_binary = matches!(format, Format::Parquet | Format::Npy);
        if is_binary && console.is_terminal() {
            return Err(Error::usage("this format is binary; name a file with -o"));
        }
        Writer::to_target(console.stdout(), format, Compression::None)
    }
}

fn format_of_path(path: &Path, console: &Console) -> Result<Format> {
    if let Some(format) = Format::of_path(path) {
        return Ok(format);
    }
    let extension = format_extension(path);
    if FOREIGN.contains(&extension.as_str()) {
        let cause = "this format cannot be written; use .jsonl, .json, .csv, .tsv or .parquet";
        return Err(Error::usage(cause).at(shown(path)));
    }
    // A name such as /dev/stdout promises nothing.
    if !extension.is_empty() {
        console.warn(&format!(
            "{}: the extension names no format, so this is JSON Lines; --to picks another",
            shown(path)
        ));
    }
    Ok(Format::Jsonl)
}

/// Refuses an output that is an input, or another output.
pub(super) fn keep_apart(inputs: &[Input], outputs: &[Option<&Path>]) -> Result<()> {
    let outputs: Vec<&Path> = outputs.iter().copied().flatten().collect();
    for (index, output) in outputs.iter().enumerate() {
        if inputs.iter().any(|input| input.is_at(output)) {
            return Err(Error::usage(
                "this is an input, and would be overwritten; name another file",
            )
            .at(shown(output)));
        }
        if outputs[..index]
            .iter()
            .any(|other| same_place(output, other))
        {
            return Err(Error::usage("two outputs name this file").at(shown(output)));
        }
    }
    Ok(())
}
