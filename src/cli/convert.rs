//! `dungeondp convert`.

use clap::Args;

use super::reading::Inputs;
use super::writing::{Appending, Requests, Writing};
use super::{Context, Status};
use crate::Result;

/// Rewrite dungeons in another format, with their ids and fields where it can hold them
#[derive(Args)]
#[command(after_help = "\
Examples:
  dungeondp convert pasted.txt -o puzzles.jsonl
  dungeondp convert puzzles.jsonl -o puzzles.parquet
  dungeondp convert puzzles.jsonl --to cases -o tests/")]
pub(super) struct Convert {
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    writing: Writing,
    #[command(flatten)]
    appending: Appending,
    #[command(flatten)]
    requests: Requests,
}

impl Convert {
    pub fn run(self, context: &Context) -> Result<Status> {
        self.requests.check(&self.writing)?;
        let reader = self.inputs.open(&[self.writing.path()])?;
        let writer = self.appending.dungeons(&self.writing, &context.console)?;
        let writer = self.requests.apply(writer);
        let summary = self.inputs.run(reader, context).convert(writer)?;
        context.console.summarise("Converted", &summary, []);
        Ok(Status::well_if(summary.rejected == 0))
    }
}
