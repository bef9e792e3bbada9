//! The `dungeondp` command.

use dungeondp::cli;

#[global_allocator]
static ALLOCATOR: cli::Allocator = cli::Allocator::new();

fn main() -> std::process::ExitCode {
    cli::main()
}
