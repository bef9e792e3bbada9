//! `dungeondp stress`.

use clap::Args;

use super::recipe::CellOptions;
use super::writing::Writing;
use super::{Context, Status};
use crate::error::Result;
use crate::generate::recipe::Recipe;
use crate::generate::stress::{self, Options};
use crate::generate::sweep;
use crate::runtime::engine::Engine;
use crate::text::units::{counted, scaled};
use crate::write::Report;

/// Solve a dungeon that is never stored, and measure it: the first that `generate` would write
#[derive(Args)]
#[command(after_help = "\
Examples:
  dungeondp stress --size 100000x100000 --seed 1 --family harsh --verify
  dungeondp stress --size 1000000x1000000 --seed 1 --family planted
  dungeondp stress --sweep --seed 1")]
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
    writing: Writing,
}

/// How the runs went, for the summary.
struct Conclusion {
    done: String,
    remark: String,
    checks_passed: bool,
}

impl Stress {
    pub fn run(self, context: &Context) -> Result<Status> {
        let Context { engine, console } = context;
        let recipe = self.cells.recipe(&self.size, console)?;
        let mut sink = self.writing.results(console)?;
        let mut report = Report::new(engine, &mut sink, &[]);
        console.watch(engine);
        let conclusion = if self.sweep {
            self.run_sweep(engine, &recipe, &mut report)?
        } else {
            self.run_once(engine, &recipe, &mut report)?
        };
        report.finish()?;
        sink.finish()?;

        if !conclusion.checks_passed {
            console.error("an answer failed its check");
        }
        console.conclude(&conclusion.done, [conclusion.remark]);
        Ok(Status::well_if(conclusion.checks_passed))
    }

    fn options(&self) -> Options {
        Options {
            route: self.route,
            verify: self.verify,
        }
    }

    fn run_once(
        &self,
        engine: &Engine,
        recipe: &Recipe,
        report: &mut Report<'_>,
    ) -> Result<Conclusion> {
        let outcome = stress::once(engine, recipe, self.options(), report)?;
        Ok(Conclusion {
            done: format!("Solved {} rooms", outcome.timing.shape),
            remark: format!("{} cells/s", scaled(outcome.timing.rate())),
            checks_passed: outcome.checks_passed,
        })
    }

    fn run_sweep(
        &self,
        engine: &Engine,
        recipe: &Recipe,
        report: &mut Report<'_>,
    ) -> Result<Conclusion> {
        let disagreements = sweep::run(engine, recipe, self.options(), report)?;
        let remark = match disagreements {
            0 => "all runs agree".to_owned(),
            count => format!("{} disagreed", counted(count, "run")),
        };
        Ok(Conclusion {
            done: "Swept".to_owned(),
            remark,
            checks_passed: disagreements == 0,
        })
    }
}
