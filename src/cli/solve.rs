//! `dungeondp solve` and `dungeondp rate`.

use clap::Args;

use super::reading::Inputs;
use super::writing::Writing;
use super::{Context, Status};
use crate::{Result, SolveOptions};

/// Find the least starting health of each dungeon
#[derive(Args)]
#[command(after_help = "\
Examples:
  dungeondp solve --grid '[[-2,-3,3],[-5,-10,1],[10,30,-5]]' --route --table
  dungeondp solve puzzles.jsonl.gz --keep -o results.csv
  dungeondp solve huge.npy --verify --memory 64M")]
pub(super) struct Solve {
    #[command(flatten)]
    options: Options,
}

/// Solve each dungeon, and say how hard it is: tier, defeated mistakes, forks, unique route
#[derive(Args)]
#[command(after_help = "\
Examples:
  dungeondp rate --grid '[[0,-1,2,-1],[0,0,0,-2]]'
  dungeondp rate puzzles.jsonl --keep -o rated.parquet")]
pub(super) struct Rate {
    #[command(flatten)]
    options: Options,
}

#[derive(Args)]
struct Options {
    /// Add the route, such as RRDD
    #[arg(long)]
    route: bool,
    /// Add the need of every room
    #[arg(long)]
    table: bool,
    /// Check by a forward pass that the answer survives and one less does not
    #[arg(long)]
    verify: bool,
    /// Carry the record's other fields into the result
    #[arg(long)]
    keep: bool,
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    writing: Writing,
}

impl Solve {
    pub fn run(self, context: &Context) -> Result<Status> {
        self.options.run(context, "Solved", self.options.wanted())
    }
}

impl Rate {
    pub fn run(self, context: &Context) -> Result<Status> {
        let wanted = SolveOptions {
            rate: true,
            ..self.options.wanted()
        };
        self.options.run(context, "Rated", wanted)
    }
}

impl Options {
    fn wanted(&self) -> SolveOptions {
        SolveOptions {
            route: self.route,
            table: self.table,
            verify: self.verify,
            rate: false,
            keep: self.keep,
        }
    }

    fn run(&self, context: &Context, verb: &str, wanted: SolveOptions) -> Result<Status> {
        let reader = self.inputs.open(&[self.writing.path()])?;
        let writer = self.writing.results(&context.console)?;
        let summary = self.inputs.run(reader, context).solve(wanted, writer)?;
        context.console.summarise(verb, &summary, []);
        Ok(Status::well_if(summary.rejected == 0))
    }
}
