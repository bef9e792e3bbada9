//! `dungeondp stress`.

use std::ffi::OsString;
use std::time::Duration;

use clap::Args;

use super::checkpoint::Saving;
use super::recipe::CellOptions;
use super::writing::{Writing, keep_apart};
use super::{Context, Status, parse_seconds};
use crate::error::Result;
use crate::generate::recipe::Recipe;
use crate::judge::Allowance;
use crate::runtime::engine::Engine;
use crate::stress::{self, LADDER_COLUMNS, Options, Rival, Trial, sweep};
use crate::text::units::{self, counted, scaled};
use crate::write::Report;

/// Solve a dungeon that is never stored, and measure it: the first that `generate` would write
#[derive(Args)]
#[command(after_help = "\
Examples:
  dungeondp stress --size 100000x100000 --seed 1 --family harsh --verify
  dungeondp stress --size 1000000x1000000 --seed 1 --checkpoint run.ckpt
  dungeondp stress --size 4000x5000 --seed 1 --family valley --sweep -- ./my-solver")]
#[command(mut_arg("checkpoint", |arg| arg.requires("seed").conflicts_with("sweep")))]
pub(super) struct Stress {
    /// Rows and columns
    #[arg(long, value_name = "ROWSxCOLS", default_value = "50000x50000")]
    size: String,
    #[command(flatten)]
    cells: CellOptions,
    /// Check by a forward pass that the answer survives and one less does not
    #[arg(long)]
    verify: bool,
    /// Add the route
    #[arg(long, conflicts_with = "sweep")]
    route: bool,
    /// Run ladders of sizes (up to --size), shapes, kernels and threads; fail if two disagree
    #[arg(long)]
    sweep: bool,
    #[command(flatten)]
    rival: RivalOptions,
    #[command(flatten)]
    saving: Saving,
    #[command(flatten)]
    writing: Writing,
}

#[derive(Args)]
#[command(next_help_heading = "Your own solver")]
struct RivalOptions {
    /// It reads `ROWS COLS` and the rows, and prints the answer; with --sweep, at doubling sizes
    #[arg(last = true, value_name = "COMMAND")]
    command: Vec<OsString>,
    /// For each dungeon
    #[arg(
        long,
        value_name = "SECONDS",
        default_value = "86400",
        requires = "command"
    )]
    #[arg(value_parser = parse_seconds)]
    time_limit: Duration,
    /// For the command and what it starts
    #[arg(long, value_name = "SIZE", default_value = "4G", requires = "command")]
    #[arg(value_parser = units::parse_size)]
    memory_limit: u64,
}

impl RivalOptions {
    fn rival(&self) -> Option<Rival<'_>> {
        if self.command.is_empty() {
            return None;
        }
        Some(Rival {
            command: &self.command,
            allowance: Allowance {
                time: self.time_limit,
                memory: self.memory_limit,
                // The rows come in the wrong order for a solver, so a lean one spools them.
                file_size: u64::MAX,
            },
        })
    }
}

/// How the runs went, for the summary.
struct Conclusion {
    done: String,
    remarks: Vec<String>,
    checks_passed: bool,
    /// The last run of the user's solver.
    trial: Option<Trial>,
}

impl Stress {
    pub fn run(self, context: &Context) -> Result<Status> {
        let Context { engine, console } = context;
        let recipe = self.cells.recipe(&self.size, console)?;
        keep_apart(&[], &[self.writing.path(), self.saving.path()])?;
        let checkpoint = self.saving.open(|| Ok(describe(&recipe)), console)?;
        let options = Options {
            route: self.route,
            verify: self.verify,
            checkpoint: checkpoint.as_ref(),
            rival: self.rival.rival(),
        };

        let mut sink = self.writing.results(console)?;
        let is_ladder = self.sweep && options.rival.is_some();
        let columns = if is_ladder { LADDER_COLUMNS } else { &[] };
        let mut report = Report::new(engine, &mut sink, columns);
        console.watch(engine);
        let conclusion = if !self.sweep {
            run_once(engine, &recipe, options, &mut report)?
        } else if let Some(rival) = options.rival {
            run_ladder(engine, &recipe, rival, options, &mut report)?
        } else {
            run_sweep(engine, &recipe, options, &mut report)?
        };
        report.finish()?;
        sink.finish()?;

        if !conclusion.checks_passed {
            console.error("an answer failed its check");
        }
        let failed = conclusion.trial.filter(|trial| !trial.is_accepted());
        if let Some(trial) = &failed {
            console.error(&format!("the command {}", trial.failure()));
        }
        console.conclude(&conclusion.done, conclusion.remarks);
        Ok(Status::well_if(
            conclusion.checks_passed && failed.is_none(),
        ))
    }
}

/// A checkpoint is held to these words, so they must never change for a dungeon.
fn describe(recipe: &Recipe) -> String {
    let Recipe {
        seed,
        family,
        min,
        max,
        rows,
        cols,
        edition,
        ..
    } = recipe;
    format!(
        "stress --size {}-{}x{}-{} --seed {seed} --family {family} --min {min} --max {max} \
         --edition {edition}",
        rows.start(),
        rows.end(),
        cols.start(),
        cols.end()
    )
}

fn run_once(
    engine: &Engine,
    recipe: &Recipe,
    options: Options<'_>,
    report: &mut Report<'_>,
) -> Result<Conclusion> {
    let outcome = stress::once(engine, recipe, options, report)?;
    let mut remarks = vec![format!("{} cells/s", scaled(outcome.timing.rate()))];
    if let Some(trial) = &outcome.trial {
        remarks.push(format!(
            "the command's verdict is {}",
            trial.verdict().name()
        ));
    }
    Ok(Conclusion {
        done: format!("Solved {} rooms", outcome.timing.shape),
        remarks,
        checks_passed: outcome.checks_passed,
        trial: outcome.trial,
    })
}

fn run_ladder(
    engine: &Engine,
    recipe: &Recipe,
    rival: Rival<'_>,
    options: Options<'_>,
    report: &mut Report<'_>,
) -> Result<Conclusion> {
    let last = rival.climb(engine, recipe, options, report)?;
    let remark = if last.is_accepted() {
        format!("the command is accepted up to {}", last.shape)
    } else {
        format!("the command first fails at {}", last.shape)
    };
    Ok(Conclusion {
        done: "Swept".to_owned(),
        remarks: vec![remark],
        checks_passed: true,
        trial: Some(last),
    })
}

fn run_sweep(
    engine: &Engine,
    recipe: &Recipe,
    options: Options<'_>,
    report: &mut Report<'_>,
) -> Result<Conclusion> {
    let disagreements = sweep::run(engine, recipe, options, report)?;
    let remark = match disagreements {
        0 => "all runs agree".to_owned(),
        count => format!("{} disagreed", counted(count, "run")),
    };
    Ok(Conclusion {
        done: "Swept".to_owned(),
        remarks: vec![remark],
        checks_passed: disagreements == 0,
        trial: None,
    })
}
