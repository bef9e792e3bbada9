//! `dungeondp audit`.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};

use super::reading::Inputs;
use super::writing::Writing;
use super::{Context, Status, output_file};
use crate::analysis::audit::{self, Limits};
use crate::api::audit::AuditOptions;
use crate::error::{Result, shown};
use crate::generate::recipe::parse_size;
use crate::generate::task::Generate;
use crate::generate::{gaps, suite};
use crate::read::Reader;
use crate::read::input::format_extension;
use crate::render;
use crate::text::units::counted;
use crate::write::{Target, Writer};

/// Say how strong a test set is: wrong labels, duplicates, tiers, and the mistakes that it lets
/// through
#[derive(Args)]
#[command(after_help = "\
Examples:
  dungeondp audit tests.jsonl
  dungeondp audit test.jsonl --against train.jsonl
  dungeondp audit tests/ --size 50x50 --min -100 --max 100 --to json
  dungeondp audit tests.jsonl --fill more.jsonl; dungeondp audit tests.jsonl more.jsonl")]
pub(super) struct Audit {
    /// The most rows and columns that the problem allows
    #[arg(long, value_name = "ROWSxCOLS", default_value = "200x200")]
    size: String,
    /// The lowest cell that it allows
    #[arg(long, value_name = "N", default_value_t = Limits::default().min, allow_negative_numbers = true)]
    min: i64,
    /// The highest cell that it allows
    #[arg(long, value_name = "N", default_value_t = Limits::default().max, allow_negative_numbers = true)]
    max: i64,
    /// The field that holds the label [default: every label there is]
    #[arg(long, value_name = "FIELD")]
    claim: Option<String>,
    /// Fail on a dungeon that equals one in these files, or its transpose, or shares its corner
    #[arg(long, value_name = "FILE", num_args = 1..)]
    against: Vec<PathBuf>,
    /// Write a few labelled dungeons that close the gaps
    #[arg(long, value_name = "FILE")]
    fill: Option<PathBuf>,
    /// Write the report to this file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// text or json [default: text, unless the file is .json]
    #[arg(long, value_name = "FORMAT", hide_possible_values = true)]
    to: Option<To>,
    #[command(flatten)]
    inputs: Inputs,
}

#[derive(Clone, Copy, ValueEnum)]
enum To {
    #[value(alias = "table")]
    Text,
    #[value(alias = "jsonl")]
    Json,
}

impl Audit {
    pub fn run(self, context: &Context) -> Result<Status> {
        let console = &context.console;
        let limits = self.limits()?;
        let output = output_file(&self.output);
        let fill_path = self.fill.as_deref();
        let reader = self.inputs.open(&[output, fill_path])?;
        let others = self.open_others(&[output, fill_path])?;
        // The outputs are opened first, so that a bad path costs no run.
        let mut target = match output {
            Some(path) => Target::create(path)?,
            None => console.stdout(),
        };
        let fill_file = match fill_path {
            Some(path) => Some(FillFile::create(path, context)?),
            None => None,
        };

        let options = AuditOptions {
            limits,
            claim: self.claim.clone(),
            against: others,
        };
        let (audit, summary) = self.inputs.run(reader, context).audit(options)?;

        let mut remarks = Vec::new();
        if !summary.stopped {
            if let Some(file) = fill_file {
                remarks.push(file.write(&audit, context)?);
            }
            let report = match self.format() {
                To::Text => render::audit::as_text(&audit),
                To::Json => render::audit::as_json(&audit)?,
            };
            target.put(report.as_bytes())?;
            target.commit()?;
        }
        console.summarise("Audited", &summary, remarks);
        Ok(Status::well_if(audit.passes()))
    }

    /// The files of `--against`. They are read with the same options as the set, but whole.
    fn open_others(&self, outputs: &[Option<&Path>]) -> Result<Option<Reader<'static>>> {
        if self.against.is_empty() {
            return Ok(None);
        }
        let reader = Reader::open_all(&self.against)?;
        let mut reader = self.inputs.reading.apply(reader, outputs)?;
        reader.options.filters.clear();
        Ok(Some(reader))
    }

    fn limits(&self) -> Result<Limits> {
        let [rows, cols] = parse_size(&self.size)?;
        Ok(Limits {
            rows: *rows.end(),
            cols: *cols.end(),
            min: self.min,
            max: self.max,
        })
    }

    fn format(&self) -> To {
        if let Some(to) = self.to {
            return to;
        }
        match output_file(&self.output) {
            Some(path) if format_extension(path).starts_with("json") => To::Json,
            _ => To::Text,
        }
    }
}

/// The file of `--fill`.
struct FillFile<'a> {
    path: &'a Path,
    sink: Writer,
}

impl<'a> FillFile<'a> {
    fn create(path: &'a Path, context: &Context) -> Result<Self> {
        let sink = Writing::to_file(path).dungeons(&context.console)?;
        Ok(Self { path, sink })
    }

    /// Writes dungeons that close the audit's gaps. Returns a remark for the summary.
    fn write(self, audit: &audit::Audit, context: &Context) -> Result<String> {
        let engine = &context.engine.unwatched();
        let fill = gaps::fill(engine, audit)?;
        for mistake in &fill.unexposed {
            context.console.warn(&format!(
                "no dungeon within the limits was found that exposes {mistake}"
            ));
        }

        let reader = suite::as_reader(&fill.fillers)?;
        engine
            .run(reader)
            .task(&Generate::default(), Some(self.sink), Ok)?;

        let dungeons = counted(fill.fillers.len() as u64, "dungeon");
        Ok(format!("wrote {dungeons} to {}", shown(self.path)))
    }
}
