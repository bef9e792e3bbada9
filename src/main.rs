//! The `dungeondp` command.

fn main() -> std::process::ExitCode {
    dungeondp::cli::main()
}
