//! `dungeondp audit`.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};

use super::reading::Inputs;
use super::writing::Writing;
use super::{Context, Status};
use crate::analysis::audit::{self, Limits};
use crate::error::shown;
use crate::error::{Error, Result};
use crate::generate::recipe::parse_size;
use crate::generate::sets;
use crate::generate::task::Generate;
use crate::job::Job;
use crate::job::gather::{Gather, finding};
use crate::read::input::format_extension;
use crate::read::record::RecordView;
use crate::read::{Input, ReadOptions};
use crate::render;
use crate::solve::Solver;
use crate::text::units::counted;
use crate::write::{Sink, Target};

/// Say how strong a test set is: wrong labels, duplicates, tiers, and the mistakes that it lets through
#[derive(Args)]
#[command(after_help = "\
Examples:
  dungeondp audit tests.jsonl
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

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum To {
    #[value(alias = "table")]
    Text,
    #[value(alias = "jsonl")]
    Json,
}

impl Audit {
    pub fn run(self, context: &Context) -> Result<Status> {
        let [rows, cols] = parse_size(&self.size)?.map(|side| *side.end());
        if rows == 0 || cols == 0 || self.min > self.max {
            return Err(Error::usage(
                "the limits allow no dungeon; check --size, --min and --max",
            ));
        }
        let limits = Limits {
            rows,
            cols,
            min: self.min,
            max: self.max,
        };
        let output = self
            .output
            .as_deref()
            .filter(|path| path.as_os_str() != "-");
        let run = self
            .inputs
            .open(&[output, self.fill.as_deref()])?
            .with_fields(true);
        let mut target = output.map_or_else(|| Ok(context.console.stdout()), Target::create)?;
        let filling = self
            .fill
            .as_deref()
            .map(|path| Writing::to_file(path).dungeons(&context.console))
            .transpose()?;

        let mut audit = audit::Audit::new(limits);
        let task = Gather(|record: &RecordView<'_>, solver: &mut Solver<'_>| {
            finding(record, self.claim.as_deref(), &limits, solver).map(Some)
        });
        let summary = run.through(context, &task, None, |findings| {
            findings.into_iter().for_each(|finding| audit.add(finding));
            Ok(())
        })?;
        let mut filled = None;
        if !summary.stopped {
            let is_json = self.to.map_or(
                output.is_some_and(|path| format_extension(path).starts_with("json")),
                |to| to == To::Json,
            );
            let render = if is_json {
                render::audit::as_json
            } else {
                render::audit::as_text
            };
            filled = filling
                .zip(self.fill.as_deref())
                .map(|(sink, path)| fill(context, &audit, sink, path))
                .transpose()?;
            target.put(render(&audit, summary.rejected).as_bytes())?;
            target.commit()?;
        }
        context.console.summarise("Audited", &summary, filled);
        Ok(Status::well_if(audit.passes() && summary.rejected == 0))
    }
}

/// Returns a remark for the summary.
fn fill(context: &Context, audit: &audit::Audit, mut sink: Sink, path: &Path) -> Result<String> {
    let engine = &context.engine.unwatched();
    let (fillings, hopeless) = sets::fill(engine, audit)?;
    for mistake in hopeless {
        context.console.warn(&format!(
            "no dungeon within the limits was found that exposes {mistake}"
        ));
    }
    let records: String = fillings
        .iter()
        .map(|(gap, grid)| format!("{{\"id\":\"fill-{gap}\",\"grid\":{grid}}}\n"))
        .collect();
    let inputs = vec![Input::text("--fill", records)];
    Job::new(engine, std::slice::from_mut(&mut sink)).read(
        inputs,
        ReadOptions::default(),
        &Generate::default(),
        Ok,
    )?;
    sink.commit()?;
    Ok(format!(
        "wrote {} to {}",
        counted(fillings.len() as u64, "dungeon"),
        shown(path)
    ))
}
