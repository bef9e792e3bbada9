//! `dungeondp convert`.

use clap::Args;

use super::reading::Inputs;
use super::recipe::Wording;
use super::writing::{Appending, Requests, Writing};
use super::{Context, Status};
use crate::{Edition, Labels, Result};

/// Rewrite dungeons in another format, with their ids and fields where it can hold them
#[derive(Args)]
#[command(after_help = "\
Examples:
  dungeondp convert pasted.txt -o puzzles.jsonl
  dungeondp convert puzzles.jsonl -o puzzles.parquet
  dungeondp convert puzzles.jsonl --to cases -o tests/
  dungeondp convert puzzles.jsonl --prompt --template question.jinja -o prompts.jsonl")]
pub(super) struct Convert {
    #[command(flatten)]
    inputs: Inputs,
    /// Add a question, the answer as a string, and a worked solution
    #[arg(long, help_heading = "Labels")]
    prompt: bool,
    #[command(flatten)]
    wording: Wording,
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
        self.wording.keep_apart(self.writing.path())?;
        let labels = Labels {
            prompt: self.prompt,
            messages: self.wording.messages,
            ..Labels::default()
        };
        let task = labels.task(Edition::Two, self.wording.template()?);
        let reader = self.inputs.open(&[self.writing.path()])?;
        let writer = self.appending.dungeons(&self.writing, &context.console)?;
        let writer = self.requests.apply(writer);
        task.check_fit(writer.format())?;
        let run = self.inputs.run(reader, context);
        let summary = match &task.prompt {
            Some(prompt) => run.task(prompt, Some(writer), Ok)?,
            None => run.convert(writer)?,
        };
        context.console.summarise("Converted", &summary, []);
        Ok(Status::well_if(summary.rejected == 0))
    }
}
