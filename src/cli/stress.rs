//! `dungeondp stress`.

use clap::Args;

use super::recipe::Cells;
use super::writing::Writing;
use super::{Context, Status};
use crate::error::Result;
use crate::generate::stress;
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
    cells: Cells,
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

impl Stress {
    pub fn run(self, Context { engine, console }: &Context) -> Result<Status> {
        let (recipe, mut sink) = (
            self.cells.recipe(&self.size, console)?,
            self.writing.results(console)?,
        );
        let mut report = Report::new(engine, &mut sink, &[]);
        console.watch(engine);
        let (done, remark, holds) = if self.sweep {
            match stress::sweep(engine, &recipe, self.verify, &mut report)? {
                0 => ("Swept".to_owned(), "all runs agree".to_owned(), true),
                count => (
                    "Swept".to_owned(),
                    format!("{} disagreed", counted(count, "run")),
                    false,
                ),
            }
        } else {
            let measured = stress::once(engine, &recipe, self.route, self.verify, &mut report)?;
            (
                format!("Solved {} rooms", measured.shape),
                format!("{} cells/s", scaled(measured.rate())),
                measured.holds,
            )
        };
        report.finish()?;
        sink.commit()?;
        if !holds {
            console.error("an answer failed its check");
        }
        console.conclude(&done, [remark]);
        Ok(Status::well_if(holds))
    }
}
