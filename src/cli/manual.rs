//! `dungeondp completions` and `dungeondp man`, which clap derives from the options.

use clap::{Command, CommandFactory};
use clap_complete::Shell;
use clap_mangen::Man;
use clap_mangen::roff::{Roff, roman};

use super::{Cli, Context, Status};
use crate::error::Result;

/// The columns that `man` leaves for indented text on a terminal of 80.
const PAGE_WIDTH: usize = 72;

pub(super) fn print_completions(shell: Shell, context: &Context) -> Result<Status> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "dungeondp", &mut script);
    context.console.stdout().put(&script)?;
    Ok(Status::AllWell)
}

/// One page, with a section for each command.
pub(super) fn print_man_page(context: &Context) -> Result<Status> {
    let program = Cli::command().disable_help_subcommand(true);
    let man = Man::new(program.clone());
    let mut page = Vec::new();
    man.render_title(&mut page)?;
    man.render_name_section(&mut page)?;
    man.render_synopsis_section(&mut page)?;
    man.render_options_section(&mut page)?;
    for command in program.get_subcommands() {
        page.extend(section(command).bytes());
    }
    man.render_extra_section(&mut page)?;
    context.console.stdout().put(&page)?;
    Ok(Status::AllWell)
}

/// A command's `--help` under its name.
fn section(command: &Command) -> String {
    let name = command.get_name();
    let help = command
        .clone()
        .bin_name(format!("dungeondp {name}"))
        .term_width(PAGE_WIDTH)
        .render_help();
    // Between `nf` and `fi`, roff keeps the lines as they are.
    Roff::new()
        .control("SH", [name.to_uppercase().as_str()])
        .control("nf", [])
        .text([roman(help.to_string())])
        .control("fi", [])
        .to_roff()
}
