//! `dungeondp convert`.

use clap::Args;

use super::reading::Inputs;
use super::writing::Writing;
use super::{Context, Status};
use crate::error::Result;
use crate::job::convert;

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
}

impl Convert {
    pub fn run(self, context: &Context) -> Result<Status> {
        let run = self.inputs.open(&[self.writing.path()])?;
        let sink = self.writing.dungeons(&context.console)?;
        let summary = run.with_fields(!sink.format().holds_only_grids()).through(
            context,
            &convert::Convert,
            Some(sink),
            Ok,
        )?;
        context.console.summarise("Converted", &summary, []);
        Ok(Status::well_if(summary.rejected == 0))
    }
}
