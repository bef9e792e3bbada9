//! The options with which `stress` and `solve` can be killed and go on.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;

use super::console::Console;
use super::parse_seconds;
use crate::checkpoint::Checkpoint;
use crate::error::Result;

#[derive(Args)]
#[command(next_help_heading = "Long runs")]
pub(super) struct Saving {
    /// Save the progress to this file; the same command then goes on from there
    #[arg(long, value_name = "FILE", conflicts_with = "route")]
    checkpoint: Option<PathBuf>,
    /// The time between saves
    #[arg(
        long,
        value_name = "SECONDS",
        default_value = "60",
        requires = "checkpoint"
    )]
    #[arg(value_parser = parse_seconds)]
    checkpoint_every: Duration,
}

impl Saving {
    pub fn path(&self) -> Option<&Path> {
        self.checkpoint.as_deref()
    }

    /// `describe` says which dungeon is solved.
    pub fn open(
        &self,
        describe: impl FnOnce() -> Result<String>,
        console: &Console,
    ) -> Result<Option<Checkpoint>> {
        let Some(path) = self.path() else {
            return Ok(None);
        };
        let checkpoint = Checkpoint::open(path, self.checkpoint_every, describe()?)?;
        if let Some(share) = checkpoint.share_done() {
            let percent = (100.0 * share) as u32;
            console.inform(&format!("Going on from the checkpoint, at {percent}%"));
        }
        Ok(Some(checkpoint))
    }
}
