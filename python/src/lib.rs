//! The native part of the Python package. Only `dungeondp/*.py` calls it.

mod array;
mod dungeons;
mod fault;
mod generator;
mod input;
mod running;
mod store;

#[pyo3::pymodule]
mod _native {
    use dungeondp::{Recipe, fields};
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{dungeons::Dungeons, generator::Generator, running::configure};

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
