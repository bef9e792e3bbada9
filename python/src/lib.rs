//! The native part of the Python package. Only `dungeondp/*.py` calls it.

#![warn(clippy::undocumented_unsafe_blocks)]

mod array;
mod arrow;
mod audit;
mod buffer;
mod dungeons;
mod fault;
mod generator;
mod input;
mod reader;
mod running;
mod store;
mod unstored;

/// The command's own, so that it is as fast here. Python's objects do not use it.
#[global_allocator]
static ALLOCATOR: dungeondp::cli::Allocator = dungeondp::cli::Allocator::new();

#[pyo3::pymodule]
mod _native {
    use std::ffi::OsString;
    use std::io::{self, Write};

    use dungeondp::{Recipe, fields};
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        arrow::arrow_content,
        audit::audit,
        dungeons::Dungeons,
        generator::{Generator, PlanFacts},
        reader::Reader,
        running::configure,
        unstored::Unstored,
    };

    /// Runs the command, and returns its exit status.
    #[pyfunction]
    fn command(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
        let status = py.detach(|| dungeondp::cli::run(arguments));
        // As at the end of a Rust program, which does not report a failure either.
        let _ = io::stdout().flush();
        status
    }

    #[pyfunction]
    fn fresh_seed() -> u64 {
        Recipe::fresh_seed()
    }

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
        module.add("GRIDS", fields::GRIDS)?;
        module.add("REPLIES", fields::REPLIES)?;
        module.add("LABELS", fields::LABELS)
    }
}
