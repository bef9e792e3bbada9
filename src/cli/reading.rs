//! The options of every command that reads dungeons, and the run over what they name.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};

use super::Context;
use super::writing::keep_apart;
use crate::error::{Error, Result};
use crate::job::{Job, Summary, Task};
use crate::read::{Input, InputFormat, ReadOptions};
use crate::text::number::Decimal;
use crate::write::{Target, Writer};

#[derive(Args)]
pub(super) struct Inputs {
    /// Files or folders; `-` or nothing for standard input
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// One dungeon, such as '[[-2,-3],[4,-1]]'
    #[arg(
        long,
        value_name = "TEXT",
        conflicts_with = "files",
        allow_hyphen_values = true
    )]
    grid: Option<String>,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Args)]
#[command(next_help_heading = "Reading")]
pub(super) struct Reading {
    /// jsonl, json, csv, tsv, matrix, judge, text, npy or parquet [default: told from the content]
    #[arg(long, value_name = "FORMAT", hide_possible_values = true)]
    from: Option<InputFormat>,
    /// The field or column that holds the grid
    #[arg(long, value_name = "NAME")]
    field: Option<String>,
    /// Only the records whose field has this value
    #[arg(long = "where", value_name = "KEY=VALUE", value_parser = parse_filter)]
    filters: Vec<(String, String)>,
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
    rejects: Option<PathBuf>,
    /// Stop at the first bad record, and keep the old output file
    #[arg(long)]
    fail_fast: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Mark {
    Point,
    Comma,
}

fn parse_filter(text: &str) -> Result<(String, String)> {
    let (name, value) = text
        .split_once('=')
        .ok_or_else(|| Error::usage("a filter is KEY=VALUE"))?;
    Ok((name.to_owned(), value.to_owned()))
}

impl Inputs {
    /// `outputs` are the files that the command will write.
    pub fn open<'a>(&'a self, outputs: &[Option<&Path>]) -> Result<Run<'a>> {
        match &self.grid {
            Some(text) => {
                self.reading
                    .open(vec![Input::text("--grid", text.as_str())], false, outputs)
            }
            None => self.reading.open_files(&self.files, outputs),
        }
    }
}

impl Reading {
    pub fn fails_fast(&self) -> bool {
        self.fail_fast
    }

    pub fn open_files(&self, files: &[PathBuf], outputs: &[Option<&Path>]) -> Result<Run<'_>> {
        self.open(
            Input::list(files, false)?,
            files.iter().any(|file| file.is_dir()),
            outputs,
        )
    }

    fn open(
        &self,
        inputs: Vec<Input>,
        has_folder: bool,
        outputs: &[Option<&Path>],
    ) -> Result<Run<'_>> {
        keep_apart(&inputs, &[outputs, &[self.rejects.as_deref()]].concat())?;
        let either = |yes: bool, no: bool| (yes || no).then_some(yes);
        let options = ReadOptions {
            format: self.from,
            field: self.field.clone(),
            filters: self.filters.clone(),
            header: either(self.header, self.no_header),
            index: either(self.index, self.no_index),
            one_grid: self.one_grid,
            decimal: self.decimal.map(|mark| {
                if matches!(mark, Mark::Point) {
                    Decimal::Point
                } else {
                    Decimal::Comma
                }
            }),
            wants_raw: self.rejects.is_some(),
            ..ReadOptions::default()
        };
        Ok(Run {
            reading: self,
            shows_file: inputs.len() > 1 || has_folder,
            inputs,
            options,
        })
    }
}

/// Inputs that are ready to be read.
pub(super) struct Run<'a> {
    reading: &'a Reading,
    pub inputs: Vec<Input>,
    pub options: ReadOptions,
    pub shows_file: bool,
}

impl Run<'_> {
    pub fn rejects(&self) -> Option<&Path> {
        self.reading.rejects.as_deref()
    }

    pub fn with_fields(mut self, wanted: bool) -> Self {
        self.options.wants_fields = wanted;
        self
    }

    /// Runs the task on every record. The sink takes the old file's place unless `--fail-fast` stops the run.
    pub fn through<T: Task>(
        self,
        context: &Context,
        task: &T,
        mut sink: Option<Writer>,
        merge: impl FnMut(T::Tally) -> Result<()>,
    ) -> Result<Summary> {
        let Context { engine, console } = context;
        if self
            .inputs
            .iter()
            .any(|input| matches!(input, Input::Stdin))
            && std::io::stdin().is_terminal()
        {
            console.inform("Reading dungeons from the keyboard; Ctrl-D ends them.");
        } else {
            console.watch(engine);
        }
        let mut rejects = self
            .reading
            .rejects
            .as_deref()
            .map(Target::create)
            .transpose()?;
        let job = Job {
            shows_file: self.shows_file,
            fail_fast: self.reading.fail_fast,
            rejects: rejects.as_mut(),
            notify: &|notice| console.notify(notice),
            ..Job::new(engine, sink.as_mut_slice())
        };
        let summary = job.read(self.inputs, self.options, task, merge)?;
        rejects.map(Target::commit).transpose()?;
        sink.filter(|_| !summary.stopped)
            .map(Writer::finish)
            .transpose()?;
        Ok(summary)
    }
}
