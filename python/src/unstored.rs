//! A dungeon that is never stored, solved a block at a time.

use dungeondp::UnstoredGrid;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::fault::raised;
use crate::generator::Options;
use crate::running::{Length, run};

#[pyclass(frozen, module = "dungeondp._native")]
pub struct Unstored(UnstoredGrid);

#[pymethods]
impl Unstored {
    #[new]
    fn new(py: Python<'_>, options: Options) -> PyResult<Self> {
        let recipe = options.recipe().map_err(raised)?;
        run(py, Length::Brief, |engine| {
            UnstoredGrid::new(engine, &recipe)
        })
        .map(Self)
    }

    #[getter]
    fn shape(&self) -> (usize, usize) {
        (self.0.rows(), self.0.cols())
    }

    /// From the needs below a block and to its right, those along its top and its left.
    fn rectangle<'py>(
        &self,
        py: Python<'py>,
        rows: (usize, usize),
        cols: (usize, usize),
        below: &[u8],
        right: &[u8],
    ) -> PyResult<(Bound<'py, PyBytes>, Bound<'py, PyBytes>)> {
        let edges = run(py, Length::Long, |engine| {
            let mut solver = engine.solver();
            solver.rectangle(
                &self.0,
                rows.0..rows.1,
                cols.0..cols.1,
                &unpack(below),
                &unpack(right),
            )
        })?;
        Ok((
            PyBytes::new(py, &pack(&edges.top)),
            PyBytes::new(py, &pack(&edges.left)),
        ))
    }
}

/// Eight bytes a need, lowest first. A recipe is refused if its needs could take more.
fn pack(needs: &[i128]) -> Vec<u8> {
    let bytes = needs.iter().flat_map(|&need| (need as i64).to_le_bytes());
    bytes.collect()
}

fn unpack(bytes: &[u8]) -> Vec<i128> {
    let needs = bytes.as_chunks().0.iter().copied().map(i64::from_le_bytes);
    needs.map(i128::from).collect()
}
