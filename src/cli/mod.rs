//! The command: the only user of clap and indicatif, and the only part that prints or exits.

mod audit;
mod class;
mod console;
mod convert;
mod generate;
mod grade;
mod judge;
mod reading;
mod recipe;
mod show;
mod solve;
mod stress;
mod writing;

use std::process::ExitCode;

use clap::{Args, CommandFactory, Parser, Subcommand};
use console::Console;

use crate::error::{ErrorKind, Result};
use crate::read;
use crate::runtime::engine::Engine;
use crate::sys::simd::Kernel;
use crate::sys::{cleanup, process};
use crate::text::units;

const EXAMPLES: &str = "\
Examples:
  dungeondp solve --grid '[[-2,-3,3],[-5,-10,1],[10,30,-5]]' --route
  dungeondp solve puzzles.jsonl -o results.csv
  dungeondp generate --count 1000 --size 8x8 --seed 1 -o set.parquet

Exit status: 0 all well; 1 a bad record or a failed verdict; 2 could not start or finish; 130 interrupted.";

/// Solves the Dungeon Game in bulk: the least starting health with which a knight, moving right or down, reaches
/// the last room alive.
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

/// What every command works with.
struct Context {
    engine: Engine,
    console: Console,
}

/// How a command that has finished went.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Status {
    AllWell = 0,
    Flawed = 1,
    Unfinished = 2,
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
    let Cli { command, tuning } = Cli::parse();
    let engine = Engine::new()
        .with_threads(tuning.threads.map_or(0, usize::from))
        .with_kernel(tuning.kernel)
        .with_memory(tuning.memory.try_into().unwrap_or(usize::MAX));
    let context = Context {
        console: Console::new(tuning.quiet),
        engine,
    };
    let status = match prepare_process(&context.console).and_then(|()| command.run(&context)) {
        Ok(status) => status,
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Status::AllWell,
        Err(error) => {
            context.console.error(&error.to_string());
            Status::Unfinished
        }
    };
    context.console.end_progress();
    ExitCode::from(status as u8)
}

fn prepare_process(console: &Console) -> Result<()> {
    let usual_hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !read::parquet::catches_panics() {
            usual_hook(panic);
        }
    }));
    let console = console.clone();
    Ok(process::on_interrupt(move || {
        let _nothing_new = cleanup::before_exit();
        console.end_progress();
        std::process::exit(130);
    })?)
}

impl Command {
    fn run(self, context: &Context) -> Result<Status> {
        match self {
            Self::Solve(command) => command.run(context),
            Self::Grade(command) => command.run(context),
            Self::Rate(command) => command.run(context),
            Self::Audit(command) => command.run(context),
            Self::Show(command) => command.run(context),
            Self::Generate(command) => command.run(context),
            Self::Convert(command) => command.run(context),
            Self::Stress(command) => command.run(context),
            Self::Judge(command) => command.run(context),
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Cli::command(), "dungeondp", &mut script);
                context
                    .console
                    .stdout()
                    .put(&script)
                    .map(|()| Status::AllWell)
            }
            Self::Man => context
                .console
                .stdout()
                .put(&man_page()?)
                .map(|()| Status::AllWell),
        }
    }
}

/// One page, with a section for each command.
fn man_page() -> Result<Vec<u8>> {
    let (mut command, mut page) = (Cli::command().disable_help_subcommand(true), Vec::new());
    let whole = clap_mangen::Man::new(command.clone());
    whole.render_title(&mut page)?;
    whole.render_name_section(&mut page)?;
    whole.render_synopsis_section(&mut page)?;
    whole.render_options_section(&mut page)?;
    for command in command.get_subcommands_mut() {
        let mut usage = command
            .clone()
            .bin_name(format!("dungeondp {}", command.get_name()))
            .term_width(72);
        let mut section = clap_mangen::roff::Roff::new();
        section
            .control("SH", [command.get_name().to_uppercase().as_str()])
            .control("nf", []);
        page.extend(
            section
                .text([clap_mangen::roff::roman(usage.render_help().to_string())])
                .control("fi", [])
                .to_roff()
                .bytes(),
        );
    }
    whole.render_extra_section(&mut page)?;
    Ok(page)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_help_fits_two_screens_and_ends_with_examples() {
        let mut command = Cli::command().disable_help_subcommand(true).term_width(120);
        command.build();
        for command in command.get_subcommands_mut() {
            let help = command.render_help().to_string();
            let last_paragraph = help.trim_end().rsplit("\n\n").next().unwrap();
            assert!(
                help.lines().count() <= 60 && last_paragraph.starts_with("Examples:"),
                "{help}"
            );
        }
    }
}
