//! The `dungeondp` command.

#[path = "sys/allocator.rs"]
mod allocator;

#[global_allocator]
static ALLOCATOR: allocator::Allocator = allocator::Allocator;

fn main() -> std::process::ExitCode {
    dungeondp::cli::main()
}
