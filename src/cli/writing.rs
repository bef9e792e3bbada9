//! The options that say where results go.

use std::path::{Path, PathBuf};

use clap::Args;

use super::console::Console;
use crate::error::shown;
use crate::error::{Error, Result};
use crate::read::Input;
use crate::read::input::format_extension;
use crate::write::{Compression, Format, Sink, same_place};

/// Extensions that promise what no format here would keep. Any other unknown one gets JSON Lines.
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
    /// jsonl, json, csv, tsv, table or parquet; dungeons also as matrix, judge, npy or cases
    #[arg(long, value_name = "FORMAT", hide_possible_values = true)]
    to: Option<Format>,
}

impl Writing {
    pub fn to_file(path: &Path) -> Self {
        Self {
            output: Some(path.to_owned()),
            to: None,
        }
    }

    pub fn path(&self) -> Option<&Path> {
        self.output
            .as_deref()
            .filter(|path| path.as_os_str() != "-")
    }

    pub fn named_format(&self) -> Option<Format> {
        self.to
    }

    fn format(&self, console: &Console) -> Result<Format> {
        match (
            self.named_format()
                .or_else(|| self.path().and_then(Format::of_path)),
            self.path(),
        ) {
            (Some(format), _) => Ok(format),
            (None, Some(path)) if FOREIGN.contains(&format_extension(path).as_str()) => {
                Err(Error::usage(
                    "this format cannot be written; use .jsonl, .json, .csv, .tsv or .parquet",
                )
                .at(shown(path)))
            }
            (None, None) if console.is_terminal() => Ok(Format::Table),
            (None, _) => Ok(Format::Jsonl),
        }
    }

    /// A sink for rows of results.
    pub fn results(&self, console: &Console) -> Result<Sink> {
        if self.format(console)?.holds_only_grids() {
            return Err(Error::usage(
                "this format holds only dungeons, not results; use jsonl, json, csv, tsv or parquet",
            ));
        }
        self.dungeons(console)
    }

    /// A sink for dungeons, in any format.
    pub fn dungeons(&self, console: &Console) -> Result<Sink> {
        match (self.format(console)?, self.path()) {
            (format, Some(path)) => Sink::create(path, format),
            (Format::Cases, None) => Err(Error::usage("`--to cases` needs a folder: -o FOLDER/")),
            (Format::Parquet | Format::Npy, None) if console.is_terminal() => {
                Err(Error::usage("this format is binary; name a file with -o"))
            }
            (format, None) => Ok(Sink::new(console.stdout(), format, Compression::None)),
        }
    }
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
