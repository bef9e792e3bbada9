//! The options of every command that reads dungeons.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};

use super::Context;
use super::writing::keep_apart;
use crate::read::{Input, Listing};
use crate::{DecimalMark, Filter, InputFormat, ReadOptions, Reader, Result, Run};

#[derive(Args)]
pub(super) struct Inputs {
    /// Files, folders or zip archives; `-` or nothing for standard input
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// One dungeon, such as '[[-2,-3],[4,-1]]'
    #[arg(
        long,
        value_name = "TEXT",
        conflicts_with = "files",
        allow_hyphen_values = true
    )]
    grid: Option<String>,
    #[command(flatten)]
    pub reading: Reading,
}

#[derive(Args)]
#[command(next_help_heading = "Reading")]
pub(super) struct Reading {
    /// jsonl, json, csv, tsv, matrix, judge, text, npy or parquet [default: told from the content]
    #[arg(long, value_name = "FORMAT")]
    from: Option<InputFormat>,
    /// The field or column that holds the grid, or a path such as doc.grid
    #[arg(long, value_name = "NAME")]
    field: Option<String>,
    /// Only the records whose field has this value; also with !=, <, <=, >, >=
    #[arg(long = "where", value_name = "KEY=VALUE")]
    filters: Vec<Filter>,
    /// A matrix's first row is a header
    #[arg(long, overrides_with = "no_header")]
    header: bool,
    /// A matrix's first row is cells
    #[arg(long)]
    no_header: bool,
    /// A matrix's first column is an index
    #[arg(long, overrides_with = "no_index")]
    index: bool,
    /// A matrix's first column is cells
    #[arg(long)]
    no_index: bool,
    /// Blank lines do not separate dungeons
    #[arg(long)]
    one_grid: bool,
    /// What starts decimals: point or comma; the other groups thousands
    #[arg(long, value_name = "MARK", hide_possible_values = true)]
    decimal: Option<Mark>,
    /// Save the bad records, whole, to this file
    #[arg(long, value_name = "FILE")]
    pub rejects: Option<PathBuf>,
    /// Stop at the first bad record, and keep the old output file
    #[arg(long)]
    pub fail_fast: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Mark {
    Point,
    Comma,
}

impl Inputs {
    /// `outputs` are the files that the command will write.
    pub fn open(&self, outputs: &[Option<&Path>]) -> Result<Reader<'static>> {
        let reader = match &self.grid {
            Some(text) => Reader::of(Listing::of(Input::text("--grid", text.as_str()))),
            None if self.files.is_empty() => Reader::open("-")?,
            None => Reader::open_all(&self.files)?,
        };
        self.reading.apply(reader, outputs)
    }

    /// A run over what [`Self::open`] has returned.
    pub fn run<'a>(&self, reader: Reader<'a>, context: &'a Context) -> Run<'a> {
        self.reading.run(reader, context)
    }
}

impl Reading {
    /// Gives the reader these options, unless one of `outputs` would overwrite what it reads.
    pub fn apply<'r>(&self, reader: Reader<'r>, outputs: &[Option<&Path>]) -> Result<Reader<'r>> {
        let outputs = [outputs, &[self.rejects.as_deref()]].concat();
        keep_apart(&reader.listing.inputs, &outputs)?;
        Ok(reader.with_options(ReadOptions {
            format: self.from,
            field: self.field.clone(),
            filters: self.filters.clone(),
            header: choice(self.header, self.no_header),
            index: choice(self.index, self.no_index),
            one_grid: self.one_grid,
            decimal: self.decimal.map(|mark| match mark {
                Mark::Point => DecimalMark::Point,
                Mark::Comma => DecimalMark::Comma,
            }),
            ..ReadOptions::default()
        }))
    }

    /// A run that shows its progress, warnings and bad records on the console.
    pub fn run<'a>(&self, reader: Reader<'a>, context: &'a Context) -> Run<'a> {
        let Context { engine, console } = context;
        if reader.listing.inputs.iter().any(Input::is_stdin) && std::io::stdin().is_terminal() {
            console.inform("Reading dungeons from the keyboard; Ctrl-D ends them.");
        } else {
            console.watch(engine);
        }
        let run = engine.run(reader).fail_fast(self.fail_fast);
        let run = run.on_notice(|notice| console.notify(notice));
        match &self.rejects {
            Some(path) => run.save_rejects(path),
            None => run,
        }
    }
}

/// What a pair of flags such as `--header` and `--no-header` says.
fn choice(yes: bool, no: bool) -> Option<bool> {
    (yes || no).then_some(yes)
}
