//! The command: the only user of clap and indicatif, and the only part that prints or exits.

mod assign;
mod audit;
mod checkpoint;
mod class;
mod console;
mod convert;
mod generate;
mod grade;
mod judge;
mod manual;
mod progress;
mod reading;
mod recipe;
mod show;
mod solve;
mod stress;
mod suite;
mod writing;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use clap::{Args, Parser, Subcommand};
use console::{Console, Verbosity};

use crate::error::{Error, ErrorKind, Result};
use crate::read;
use crate::runtime::engine::Engine;
pub use crate::sys::allocator::Allocator;
use crate::sys::simd::Kernel;
use crate::sys::{allocator, cleanup, signals};
use crate::text::units;

const EXAMPLES: &str = "\
Examples:
  dungeondp solve --grid '[[-2,-3,3],[-5,-10,1],[10,30,-5]]' --route
  dungeondp solve puzzles.jsonl -o results.csv
  dungeondp generate --count 1000 --size 8x8 --seed 1 -o set.parquet

Exit status: 0 all well; 1 a bad record or a failed verdict; 2 could not start or finish; 130 interrupted.";

/// Solves the Dungeon Game in bulk: the least starting health with which a knight, moving right or
/// down, reaches the last room alive.
#[derive(Parser)]
#[command(name = "dungeondp", version, after_help = EXAMPLES, max_term_width = 120)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    tuning: Tuning,
}

#[derive(Subcommand)]
enum Command {
    Solve(solve::Solve),
    Grade(grade::Grade),
    Assign(assign::Assign),
    Rate(solve::Rate),
    Audit(audit::Audit),
    Show(show::Show),
    Generate(generate::Generate),
    Convert(convert::Convert),
    Stress(stress::Stress),
    Judge(judge::Judge),
    /// Print a completion script for a shell
    #[command(
        after_help = "Examples:\n  dungeondp completions bash > ~/.local/share/bash-completion/completions/dungeondp"
    )]
    Completions {
        shell: clap_complete::Shell,
    },
    /// Print the man page
    #[command(after_help = "Examples:\n  dungeondp man | man -l -")]
    Man,
}

#[derive(Args)]
#[command(next_help_heading = "Every command")]
struct Tuning {
    /// Print only warnings and errors on standard error
    #[arg(short, long, global = true)]
    quiet: bool,
    /// Print progress as plain lines, for a log
    #[arg(long, global = true)]
    progress: bool,
    /// Worker threads [default: one a core]
    #[arg(short = 'j', long, global = true, value_name = "N")]
    #[arg(value_parser = clap::value_parser!(u16).range(..=Engine::MAX_THREADS as i64))]
    threads: Option<u16>,
    /// auto, scalar, or the vector instructions: sse4.2, avx2, avx512, neon
    #[arg(long, global = true, value_name = "NAME", default_value = "auto")]
    kernel: Kernel,
    /// The memory for large dungeons
    #[arg(long, global = true, value_name = "SIZE", default_value = "1G", value_parser = units::parse_size)]
    memory: u64,
}

impl Tuning {
    fn engine(&self) -> Engine {
        // To the engine, 0 means one thread a core.
        let threads = self.threads.unwrap_or(0);
        let memory = self.memory.try_into().unwrap_or(usize::MAX);
        Engine::new()
            .with_threads(threads.into())
            .with_kernel(self.kernel)
            .with_memory(memory)
    }

    fn verbosity(&self) -> Verbosity {
        if self.quiet {
            Verbosity::Quiet
        } else if self.progress {
            Verbosity::ProgressLines
        } else {
            Verbosity::Normal
        }
    }
}

/// What every command works with.
struct Context {
    engine: Engine,
    console: Console,
}

/// How a command went, which is its exit status.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Status {
    AllWell = 0,
    /// It finished, with a bad record or a failed verdict.
    Flawed = 1,
    /// It could not start or finish.
    Unfinished = 2,
    Interrupted = 130,
}

impl Status {
    fn well_if(condition: bool) -> Self {
        if condition {
            Self::AllWell
        } else {
            Self::Flawed
        }
    }
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    ExitCode::from(run(std::env::args_os()))
}

/// Runs the command that these arguments name, and returns its exit status. The first is the
/// program's own name.
///
/// It is all that a process should do: it takes over the signals, and may exit by itself.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let Cli { command, tuning } = Cli::parse_from(arguments);
    let context = Context {
        engine: tuning.engine(),
        console: Console::new(tuning.verbosity()),
    };
    hide_caught_panics();
    allocator::exit_when_memory_runs_out();
    let result = exit_cleanly_on_interrupt(&context.console).and_then(|()| command.run(&context));
    let status = match result {
        Ok(status) => status,
        // The reader has had all that it wants, as in `dungeondp solve big.jsonl | head`.
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Status::AllWell,
        Err(error) => {
            context.console.error(&error.to_string());
            Status::Unfinished
        }
    };
    context.console.end_progress();
    status as u8
}

/// The parquet crate panics on some damaged files. The reader reports that as an error, which is
/// all the user needs.
fn hide_caught_panics() {
    let usual_hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !read::parquet::catches_panics() {
            usual_hook(panic);
        }
    }));
}

fn exit_cleanly_on_interrupt(console: &Console) -> Result<()> {
    let console = console.clone();
    signals::on_interrupt(move || {
        // While this is held, no other thread can make a temporary file or start a child.
        let _lock = cleanup::before_exit();
        console.end_progress();
        std::process::exit(Status::Interrupted as i32);
    })?;
    Ok(())
}

/// The file that `-o` names, unless it is `-` for standard output.
fn output_file(option: &Option<PathBuf>) -> Option<&Path> {
    option.as_deref().filter(|path| path.as_os_str() != "-")
}

/// Reads `2`, `0.5` or `2s`.
fn parse_seconds(text: &str) -> Result<Duration> {
    const DAY: f64 = 86_400.0;
    match text.trim_end_matches('s').parse::<f64>() {
        Ok(seconds) if seconds > 0.0 && seconds <= DAY => Ok(Duration::from_secs_f64(seconds)),
        _ => Err(Error::usage(format_args!(
            "the time must be above 0 and at most {DAY} seconds"
        ))),
    }
}

impl Command {
    fn run(self, context: &Context) -> Result<Status> {
        match self {
            Self::Solve(command) => command.run(context),
            Self::Grade(command) => command.run(context),
            Self::Assign(command) => command.run(context),
            Self::Rate(command) => command.run(context),
            Self::Audit(command) => command.run(context),
            Self::Show(command) => command.run(context),
            Self::Generate(command) => command.run(context),
            Self::Convert(command) => command.run(context),
            Self::Stress(command) => command.run(context),
            Self::Judge(command) => command.run(context),
            Self::Completions { shell } => manual::print_completions(shell, context),
            Self::Man => manual::print_man_page(context),
        }
    }
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    #[test]
    fn each_help_fits_two_screens_and_ends_with_examples() {
        let mut command = Cli::command().disable_help_subcommand(true).term_width(120);
        command.build();
        for command in command.get_subcommands_mut() {
            let help = command.render_help().to_string();
            let last_paragraph = help.trim_end().rsplit("\n\n").next().unwrap();
            assert!(help.lines().count() <= 60, "{help}");
            assert!(last_paragraph.starts_with("Examples:"), "{help}");
        }
    }
}
