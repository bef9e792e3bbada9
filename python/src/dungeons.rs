//! A collection of dungeons, and what can be asked of each.

use dungeondp::{Claim, Error, GridView, Mistake, Solver, Verdict};
use pyo3::exceptions::{PyMemoryError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyByteArray;

use crate::array::{Array, array_type};
use crate::input::Input;
use crate::running::{Length, run};
use crate::store::{Lists, Store};

/// Each method returns a result for each dungeon, and the exception of each bad one after its index.
#[pyclass(frozen, module = "dungeondp._native")]
pub struct Dungeons(Store);

type Faults = Vec<(usize, Py<PyAny>)>;
type Results<T> = (Vec<Option<T>>, Faults);

// These reach Python as tuples, in the order of the fields of its classes of the same names.
type Solution = (i64, Option<String>, Option<Vec<Vec<i128>>>);
type Rating = (i64, &'static str, Vec<&'static str>, u64, bool);
type Grade = (
    &'static str,
    Option<i64>,
    i64,
    Option<String>,
    Vec<&'static str>,
    Option<String>,
);

#[pymethods]
impl Dungeons {
    #[staticmethod]
    fn of_each(grids: &Bound<'_, PyAny>) -> PyResult<Self> {
        let array_type = array_type(grids.py())?;
        let inputs = grids.try_iter()?.map(|grid| Input::of(&grid?, &array_type));
        Ok(Self(Store::Each(inputs.collect::<PyResult<_>>()?)))
    }

    #[staticmethod]
    fn of_stack(stack: &Bound<'_, PyAny>) -> PyResult<Self> {
        Ok(Self(Store::Stack(Array::with_dimensions(stack, 3)?)))
    }

    #[staticmethod]
    fn of_lists(
        grids: &Bound<'_, PyAny>,
        rows: &Bound<'_, PyAny>,
        cells: &Bound<'_, PyAny>,
    ) -> PyResult<Self> {
        Ok(Self(Store::Lists(Lists {
            grid_starts: Array::with_dimensions(grids, 1)?.to_offsets(),
            row_starts: Array::with_dimensions(rows, 1)?.to_offsets(),
            cells: Array::with_dimensions(cells, 1)?,
        })))
    }

    /// The answers as the bytes of 64-bit integers, which NumPy then uses in place.
    fn min_healths<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyByteArray>, Faults)> {
        let mut failures = Vec::new();
        let answers = PyByteArray::new_with(py, size_of::<i64>() * self.0.len(), |bytes| {
            // Python aligns every buffer but the empty one.
            if bytes.is_empty() {
                return Ok(());
            }
            let answers = bytemuck::try_cast_slice_mut(bytes)
                .map_err(|_| PyMemoryError::new_err("the answers' buffer is not aligned"))?;
            failures = run(py, self.length(), |engine| {
                engine.min_healths_into(answers, |index| self.0.grid(index))
            })?;
            Ok(())
        })?;
        let exception = |(index, error)| (index, self.exception(py, index, error));
        Ok((answers, failures.into_iter().map(exception).collect()))
    }

    fn solve(&self, py: Python<'_>, route: bool, table: bool) -> PyResult<Results<Solution>> {
        self.map(py, |_, solver, grid| {
            // A table that cannot fit is refused before any other work is spent.
            let mut needs = None;
            if table {
                needs = Some(solver.table(grid)?.to_rows());
            }
            if !route {
                return Ok((solver.min_health(grid)?, None, needs));
            }
            let solution = solver.solve(grid)?;
            let letters = solution.route.to_string();
            Ok((solution.min_health, Some(letters), needs))
        })
    }

    fn rate(&self, py: Python<'_>) -> PyResult<Results<Rating>> {
        self.map(py, |_, solver, grid| {
            let rating = solver.rate(grid)?;
            Ok((
                rating.min_health,
                rating.tier.name(),
                names(&rating.defeats),
                rating.forks,
                rating.unique_route,
            ))
        })
    }

    /// Each claim is its answer and its route, both as JSON. A wrong one gets the right route.
    fn grade(&self, py: Python<'_>, claims: Vec<(String, String)>) -> PyResult<Results<Grade>> {
        if claims.len() != self.0.len() {
            return Err(PyValueError::new_err("each dungeon needs one claim"));
        }
        self.map(py, |index, solver, grid| {
            let (answer, route) = &claims[index];
            let claim = Claim::from_json(answer).with_json_route(route);
            let grade = solver.grade(grid, &claim)?;
            let mut right_route = None;
            if grade.verdict == Verdict::Wrong {
                right_route = Some(solver.route(grid)?.to_string());
            }
            Ok((
                grade.verdict.name(),
                grade.claimed,
                grade.min_health,
                right_route,
                names(&grade.consistent_with),
                grade.reason,
            ))
        })
    }
}

impl Dungeons {
    fn length(&self) -> Length {
        Length::of_cells(self.0.cells())
    }

    fn map<T: Send>(
        &self,
        py: Python<'_>,
        work: impl Fn(usize, &mut Solver<'_>, GridView<'_>) -> Result<T, Error> + Sync,
    ) -> PyResult<Results<T>> {
        let outcomes = run(py, self.length(), |engine| {
            engine.map_indices(self.0.len(), |index, solver| {
                work(index, solver, self.0.grid(index)?)
            })
        })?;
        let mut faults = Vec::new();
        let result = |(index, outcome)| match outcome {
            Ok(result) => Some(result),
            Err(error) => {
                faults.push((index, self.exception(py, index, error)));
                None
            }
        };
        let results = outcomes.into_iter().enumerate().map(result).collect();
        Ok((results, faults))
    }

    fn exception(&self, py: Python<'_>, index: usize, error: Error) -> Py<PyAny> {
        let exception = PyErr::from(self.0.fault(index, error));
        exception.into_value(py).into_any()
    }
}

fn names(mistakes: &[Mistake]) -> Vec<&'static str> {
    mistakes.iter().map(|mistake| mistake.name()).collect()
}
