//! The native part of the Python package. Only `dungeondp/*.py` calls it.

mod dungeons;
mod generator;
mod input;
mod running;

#[pyo3::pymodule]
mod _native {
    use dungeondp::unstable::embed;
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{dungeons::Dungeons, generator::Generator, running::configure};

    #[pyfunction]
    fn fresh_seed() -> u64 {
        embed::fresh_seed()
    }

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
        [
            ("GRIDS", embed::GRIDS),
            ("REPLIES", embed::REPLIES),
            ("LABELS", embed::LABELS),
        ]
        .into_iter()
        .try_for_each(|(name, fields)| module.add(name, fields))
    }
}
