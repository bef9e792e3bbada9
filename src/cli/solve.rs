//! `dungeondp solve` and `dungeondp rate`.

use std::fs::File;
use std::io::Read;

use clap::Args;

use super::checkpoint::Saving;
use super::reading::Inputs;
use super::writing::Writing;
use super::{Context, Status};
use crate::checkpoint::{self, Checkpoint};
use crate::read::npy;
use crate::{Error, Result, SolveOptions};

/// Find the least starting health of each dungeon
#[derive(Args)]
#[command(after_help = "\
Examples:
  dungeondp solve --grid '[[-2,-3,3],[-5,-10,1],[10,30,-5]]' --route --table
  dungeondp solve puzzles.jsonl.gz --keep -o results.csv
  dungeondp solve huge.npy --verify --memory 64M")]
#[command(mut_arg("checkpoint", |arg| arg.conflicts_with("table")))]
pub(super) struct Solve {
    #[command(flatten)]
    options: Options,
    #[command(flatten)]
    saving: Saving,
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
        let describe = || self.describe_input(context);
        let checkpoint = self.saving.open(describe, &context.console)?;
        let wanted = self.options.wanted();
        self.options.run(context, "Solved", wanted, checkpoint)
    }

    /// Refuses any input but one `.npy` file with one grid.
    fn describe_input(&self, context: &Context) -> Result<String> {
        let Options {
            inputs, writing, ..
        } = &self.options;
        let refusal = || {
            Error::usage(
                "--checkpoint takes one uncompressed .npy file with one grid; \
                 `dungeondp convert FILE -o grid.npy` makes one",
            )
        };
        let reader = inputs.open(&[writing.path(), self.saving.path()])?;
        let [path] = &inputs.files[..] else {
            return Err(refusal());
        };
        let mut magic = [0; npy::MAGIC.len()];
        if !path.is_file()
            || File::open(path)?.read_exact(&mut magic).is_err()
            || magic != npy::MAGIC
        {
            return Err(refusal());
        }
        let mut grids = 0;
        let count = |_| {
            grids += 1;
            if grids > 1 { Err(refusal()) } else { Ok(()) }
        };
        context
            .engine
            .unwatched()
            .map(reader, |_, _| Ok(()), count)?;
        checkpoint::describe_file(path)
    }
}

impl Rate {
    pub fn run(self, context: &Context) -> Result<Status> {
        let wanted = SolveOptions {
            rate: true,
            ..self.options.wanted()
        };
        self.options.run(context, "Rated", wanted, None)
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

    fn run(
        &self,
        context: &Context,
        verb: &str,
        wanted: SolveOptions,
        checkpoint: Option<Checkpoint>,
    ) -> Result<Status> {
        let reader = self.inputs.open(&[self.writing.path()])?;
        let writer = self.writing.results(&context.console)?;
        let run = self.inputs.run(reader, context);
        let summary = run.solve_from(checkpoint, wanted, writer)?;
        context.console.summarise(verb, &summary, []);
        Ok(Status::well_if(summary.rejected == 0))
    }
}
