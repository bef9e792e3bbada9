//! A collection of dungeons, and what can be asked of each.

use std::sync::{Mutex, PoisonError};

use dungeondp::unstable::embed::{self, Desk, Dungeon};
use dungeondp::{Error, Mistake, Route};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyByteArray;

use crate::input::{Array, Fault, Held};
use crate::running::{raised, run};

/// Work on fewer cells ends before anyone could press Ctrl-C.
const BRIEF: usize = 1 << 20;

enum Layout {
    Each(Vec<Result<Held, Fault>>),
    Stack(Array),
    /// As in Arrow: where each grid's rows start, where each row's cells start, and the cells.
    Lists(Vec<i64>, Vec<i64>, Array),
}

/// Each method returns a result for each dungeon, and the exception of each bad one after its index.
#[pyclass(frozen, module = "dungeondp._native")]
pub struct Dungeons(Layout);

type Faults = Vec<(usize, Py<PyAny>)>;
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

fn array_type(py: Python<'_>) -> PyResult<Bound<'_, PyAny>> {
    py.import("numpy")?.getattr("ndarray")
}

fn array(object: &Bound<'_, PyAny>, dimensions: usize) -> PyResult<Array> {
    let array = Array::of(object, &array_type(object.py())?)?
        .filter(|array| array.shape.len() == dimensions);
    array.ok_or_else(|| {
        PyValueError::new_err(format!(
            "expected an array of integers with {dimensions} dimensions"
        ))
    })
}

fn names(mistakes: &[Mistake]) -> Vec<&'static str> {
    mistakes.iter().map(|mistake| mistake.name()).collect()
}

fn letters(route: Option<Route>) -> Option<String> {
    route.map(|route| route.to_string())
}

#[pymethods]
impl Dungeons {
    #[staticmethod]
    fn of_each(grids: &Bound<'_, PyAny>) -> PyResult<Self> {
        let array_type = array_type(grids.py())?;
        Ok(Self(Layout::Each(
            grids
                .try_iter()?
                .map(|grid| Held::of(&grid?, &array_type))
                .collect::<PyResult<_>>()?,
        )))
    }

    #[staticmethod]
    fn of_stack(stack: &Bound<'_, PyAny>) -> PyResult<Self> {
        Ok(Self(Layout::Stack(array(stack, 3)?)))
    }

    #[staticmethod]
    fn of_lists(
        grids: &Bound<'_, PyAny>,
        rows: &Bound<'_, PyAny>,
        cells: &Bound<'_, PyAny>,
    ) -> PyResult<Self> {
        Ok(Self(Layout::Lists(
            array(grids, 1)?.offsets(),
            array(rows, 1)?.offsets(),
            array(cells, 1)?,
        )))
    }

    /// The answers as the bytes of 64-bit integers.
    fn min_healths<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyByteArray>, Faults)> {
        let mut faults = Vec::new();
        let answers = PyByteArray::new_with(py, 8 * self.len(), |bytes| {
            faults = self.fill(py, bytes.as_chunks_mut().0, |_, desk, dungeon| {
                desk.min_health(dungeon).map(i64::to_ne_bytes)
            })?;
            Ok(())
        })?;
        Ok((answers, faults))
    }

    fn solve(
        &self,
        py: Python<'_>,
        route: bool,
        table: bool,
    ) -> PyResult<(Vec<Option<Solution>>, Faults)> {
        self.map(py, |_, desk, dungeon| {
            let (answer, route, table) = desk.solve(dungeon, route, table)?;
            Ok((answer, letters(route), table.map(|table| table.to_rows())))
        })
    }

    fn rate(&self, py: Python<'_>) -> PyResult<(Vec<Option<Rating>>, Faults)> {
        self.map(py, |_, desk, dungeon| {
            let rating = desk.rate(dungeon)?;
            Ok((
                rating.min_health,
                rating.tier.name(),
                names(&rating.defeats),
                rating.forks,
                rating.unique_route,
            ))
        })
    }

    /// Each claim is its answer and its route, both as JSON.
    fn grade(
        &self,
        py: Python<'_>,
        claims: Vec<(String, String)>,
    ) -> PyResult<(Vec<Option<Grade>>, Faults)> {
        if claims.len() != self.len() {
            return Err(PyValueError::new_err("each dungeon needs one claim"));
        }
        self.map(py, |index, desk, dungeon| {
            let (grade, route) = desk.grade(
                dungeon,
                &embed::claim_of_json(&claims[index].0, &claims[index].1),
            )?;
            Ok((
                grade.verdict.name(),
                grade.claimed,
                grade.min_health,
                letters(route),
                names(&grade.consistent_with),
                grade.reason,
            ))
        })
    }
}

impl Dungeons {
    fn len(&self) -> usize {
        match &self.0 {
            Layout::Each(grids) => grids.len(),
            Layout::Stack(stack) => stack.shape[0],
            Layout::Lists(grids, ..) => grids.len().saturating_sub(1),
        }
    }

    fn map<T: Send>(
        &self,
        py: Python<'_>,
        work: impl Fn(usize, &mut Desk<'_>, Dungeon<'_>) -> Result<T, Error> + Sync,
    ) -> PyResult<(Vec<Option<T>>, Faults)> {
        let mut results = Vec::from_iter((0..self.len()).map(|_| None));
        let faults = self.fill(py, &mut results, |index, desk, dungeon| {
            work(index, desk, dungeon).map(Some)
        })?;
        Ok((results, faults))
    }

    fn fill<T: Default + Send>(
        &self,
        py: Python<'_>,
        slots: &mut [T],
        work: impl Fn(usize, &mut Desk<'_>, Dungeon<'_>) -> Result<T, Error> + Sync,
    ) -> PyResult<Faults> {
        let (cells, items) = match &self.0 {
            Layout::Each(grids) => (grids.iter().flatten().map(Held::cells).sum(), None),
            Layout::Stack(array) | Layout::Lists(_, _, array) => (
                array.shape.iter().product::<usize>(),
                Some(array.items().map_err(raised)?),
            ),
        };
        let faults = Mutex::new(Vec::new());
        let attempt = |index: usize, desk: &mut Desk<'_>| -> Result<T, Fault> {
            let dungeon = match (&self.0, items) {
                (Layout::Stack(stack), Some(items)) => stack.grid(items, index)?,
                (Layout::Lists(grids, rows, _), Some(items)) => items.listed(
                    rows.get(grids[index] as usize..=grids[index + 1] as usize)
                        .unwrap_or(&[-1]),
                )?,
                (Layout::Each(grids), _) => {
                    grids[index].as_ref().map_err(Fault::clone)?.dungeon()?
                }
                (_, None) => return Ok(T::default()),
            };
            Ok(work(index, desk, dungeon)?)
        };
        let note = |index, fault| {
            faults
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .push((index, fault))
        };
        run(py, cells < BRIEF, |engine| {
            embed::fill(engine, slots, |index, desk| {
                attempt(index, desk)
                    .map_err(|fault| note(index, fault))
                    .unwrap_or_default()
            })
        })?;
        let mut faults = faults.into_inner().unwrap_or_else(PoisonError::into_inner);
        faults.sort_by_key(|(index, _)| *index);
        Ok(faults
            .into_iter()
            .map(|(index, fault)| (index, PyErr::from(fault).into_value(py).into_any()))
            .collect())
    }
}
