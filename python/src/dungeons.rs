//! A collection of dungeons, and what can be asked of each.

use dungeondp::{Claim, Error, GridView, Mistake, Picture, Solver, Verdict};
use numpy::PyArray1;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use crate::array::Array;
use crate::arrow::Column;
use crate::input::Input;
use crate::running::{Length, run};
use crate::store::Store;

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
        let inputs = grids.try_iter()?.map(|grid| Input::of(&grid?));
        Ok(Self(Store::Each(inputs.collect::<PyResult<_>>()?)))
    }

    #[staticmethod]
    fn of_stack(stack: &Bound<'_, PyAny>) -> PyResult<Self> {
        match Array::of(stack)? {
            Some(array) if array.dimensions == 3 => Ok(Self(Store::Stack(array))),
            _ => Err(PyValueError::new_err(
                "expected an array of integers with 3 dimensions",
            )),
        }
    }

    #[staticmethod]
    fn of_arrow_array(
        schema: &Bound<'_, PyCapsule>,
        array: &Bound<'_, PyCapsule>,
    ) -> PyResult<Self> {
        Ok(Self(Store::Arrow(Column::of_array(schema, array)?)))
    }

    /// The stream's next chunk, until it ends.
    #[staticmethod]
    fn of_arrow_stream(stream: &Bound<'_, PyCapsule>) -> PyResult<Option<Self>> {
        Ok(Column::next_of_stream(stream)?.map(Store::Arrow).map(Self))
    }

    /// A bad dungeon's answer is 0.
    fn min_healths<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyArray1<i64>>, Faults)> {
        let mut answers = vec![0; self.0.len()];
        let length = Length::of_answers(self.0.cells());
        let failures = run(py, length, |engine| {
            self.0.min_healths_into(engine, &mut answers)
        })?;
        let exception = |(index, error)| (index, self.exception(py, index, error));
        let faults = failures.into_iter().map(exception).collect();
        Ok((PyArray1::from_vec(py, answers), faults))
    }

    /// `form` is `svg`, `png` or `text`.
    fn draw(&self, py: Python<'_>, name: &str, form: &str) -> PyResult<Results<Vec<u8>>> {
        let picture = match form {
            "svg" => Picture::Svg,
            "png" => Picture::Png,
            _ => Picture::Text,
        };
        self.map(py, |_, solver, grid| solver.draw(name, grid, picture))
    }

    /// Each grid as JSON.
    fn texts(&self, py: Python<'_>) -> PyResult<Results<String>> {
        self.map(py, |_, _, grid| Ok(grid.to_grid()?.to_string()))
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
