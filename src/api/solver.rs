//! Work on one borrowed dungeon at a time.

use std::ops::Range;
use std::{fmt, mem};

use serde::{Deserialize, Serialize};

use crate::analysis::rate::{self, Rating};
use crate::analysis::scene::Scene;
use crate::error::Result;
use crate::grade::claim::Claim;
use crate::grade::verdict::{self, Grade};
use crate::grid::array::{Array, Bytes};
use crate::grid::cells::Cells;
use crate::grid::route::Route;
use crate::grid::source::Source;
use crate::grid::{GridView, Rect, Storage};
use crate::render::{self, Picture};
use crate::runtime::engine::Engine;
use crate::solve::{self, Edges, Table, verify};

/// Works on one dungeon after another in the same buffers. It comes from [`Engine::solver`].
///
/// Each method takes a `&Grid` or a [`GridView`]. A large dungeon runs on all the engine's threads.
///
/// ```
/// use dungeondp::{Engine, GridView};
///
/// let cells: [i32; 8] = [-2, -3, 4, -1, 0, -9, -5, 0];
/// let engine = Engine::new();
/// let mut solver = engine.solver();
/// let mut answers = Vec::new();
/// for grid in cells.chunks(4) {
///     answers.push(solver.min_health(GridView::new(2, 2, grid)?)?);
/// }
/// assert_eq!(answers, [3, 6]);
/// # Ok::<(), dungeondp::Error>(())
/// ```
pub struct Solver<'e> {
    inner: solve::Solver<'e>,
    /// The cells of a small array that had to be converted.
    converted: Cells,
}

/// The least starting health, and a route that survives on it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Solution {
    /// What [`Solver::min_health`] gives.
    pub min_health: i64,
    /// What [`Solver::route`] gives.
    pub route: Route,
}

impl<'e> Solver<'e> {
    /// The least starting health; 0 for a dungeon with no rooms.
    ///
    /// It fails if the answer passes 64 bits, or if one row of needs passes the memory budget.
    #[inline]
    pub fn min_health<'g>(&mut self, grid: impl Into<GridView<'g>>) -> Result<i64> {
        match grid.into().0 {
            // A small dungeon is solved so fast that a call through a pointer would show.
            Storage::Cells(view) => self.inner.min_health(&view),
            other => self.on(GridView(other), |source, solver| solver.min_health(source)),
        }
    }

    /// The route that steps to the neighbour with the smaller need, right on a tie.
    pub fn route<'g>(&mut self, grid: impl Into<GridView<'g>>) -> Result<Route> {
        Ok(self.solve(grid)?.route)
    }

    /// The least health and the route, for the cost of the route alone.
    pub fn solve<'g>(&mut self, grid: impl Into<GridView<'g>>) -> Result<Solution> {
        self.on(grid.into(), |source, solver| {
            let trail = solver.trail(source)?;
            let min_health = trail.min_health;
            let route = trail.route.clone();
            Ok(Solution { min_health, route })
        })
    }

    /// The need of every room. It fails if the table passes the memory budget.
    pub fn table<'g>(&mut self, grid: impl Into<GridView<'g>>) -> Result<Table> {
        self.on(grid.into(), |source, solver| solver.table(source).cloned())
    }

    /// Whether `health` survives and one less does not, by a forward pass that shares only the
    /// loading of cells with the solver.
    pub fn verify<'g>(&mut self, grid: impl Into<GridView<'g>>, health: i64) -> Result<bool> {
        self.on(grid.into(), |source, solver| {
            verify::is_least_health(solver.engine, source, health)
        })
    }

    /// Solves only the rooms in `rows` and `cols`, and gives the needs along their top and left.
    ///
    /// `below` holds the needs of the row under them, and `right` those of the column beside them.
    /// Each is empty where the dungeon ends. So a dungeon can be solved in pieces, at different
    /// times or on different machines, and the first need of the last piece is the answer.
    ///
    /// ```
    /// use dungeondp::{Engine, Grid};
    ///
    /// let grid = Grid::from_rows([[-2, -3, 3], [-5, -10, 1], [10, 30, -5]])?;
    /// let engine = Engine::new();
    /// let mut solver = engine.solver();
    /// let lower = solver.rectangle(&grid, 1..3, 0..3, &[], &[])?;
    /// assert_eq!(lower.top, [6, 11, 5]);
    /// let upper = solver.rectangle(&grid, 0..1, 0..3, &lower.top, &[])?;
    /// assert_eq!(upper.top, [7, 5, 2]);
    /// # Ok::<(), dungeondp::Error>(())
    /// ```
    pub fn rectangle<'g>(
        &mut self,
        grid: impl Into<GridView<'g>>,
        rows: Range<usize>,
        cols: Range<usize>,
        below: &[i128],
        right: &[i128],
    ) -> Result<Edges> {
        let rect = Rect { rows, cols };
        self.on(grid.into(), |source, solver| {
            solve::solve_rectangle(solver.engine, source, &rect, below, right)
        })
    }

    /// How hard the dungeon is.
    pub fn rate<'g>(&mut self, grid: impl Into<GridView<'g>>) -> Result<Rating> {
        self.on(grid.into(), |source, solver| {
            let min_health = solver.trail(source)?.min_health;
            rate::rate(source, min_health, solver)
        })
    }

    /// Holds a claim against the dungeon.
    pub fn grade<'g>(&mut self, grid: impl Into<GridView<'g>>, claim: &Claim) -> Result<Grade> {
        self.on(grid.into(), |source, solver| {
            let min_health = solver.min_health(source)?;
            verdict::grade(source, min_health, claim, solver)
        })
    }

    /// Draws the dungeon under `name`, with its route and the room where one less would die.
    pub fn draw<'g>(
        &mut self,
        name: &str,
        grid: impl Into<GridView<'g>>,
        picture: Picture,
    ) -> Result<Vec<u8>> {
        self.on(grid.into(), |source, solver| {
            render::draw(&Scene::of(name, source, solver)?, picture)
        })
    }

    pub(super) fn new(inner: solve::Solver<'e>) -> Self {
        Self {
            inner,
            converted: Cells::default(),
        }
    }

    /// Lends a worker's solver, with its buffers, to a caller's closure.
    pub(crate) fn lend<T>(inner: &mut solve::Solver<'e>, work: impl FnOnce(&mut Self) -> T) -> T {
        let stand_in = solve::Solver::new(inner.engine);
        let mut solver = Self::new(mem::replace(inner, stand_in));
        let result = work(&mut solver);
        *inner = solver.inner;
        result
    }

    pub(crate) fn inner(&mut self) -> &mut solve::Solver<'e> {
        &mut self.inner
    }

    /// Runs `work` on the cells in the form in which they are solved fastest.
    fn on<T>(
        &mut self,
        grid: GridView<'_>,
        work: impl Fn(&dyn Source, &mut solve::Solver<'e>) -> Result<T>,
    ) -> Result<T> {
        let array = match grid.0 {
            Storage::Cells(view) => return work(&view, &mut self.inner),
            Storage::Large(source) => return work(source.as_ref(), &mut self.inner),
            Storage::Array(bytes, layout) => Array::with_layout(Bytes::Memory(bytes), layout),
        };
        let shape = array.shape();
        if shape.cells() > self.inner.engine.sizes.route_leaf {
            return work(array.into_source().as_ref(), &mut self.inner);
        }
        let view = (&array as &dyn Source).fetch(&shape.whole(), &mut self.converted)?;
        work(&view, &mut self.inner)
    }
}

impl Engine {
    /// A solver on this engine, for borrowed grids and for many grids in a row.
    pub fn solver(&self) -> Solver<'_> {
        Solver::new(solve::Solver::new(self))
    }
}

impl fmt::Debug for Solver<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Solver")
            .field("engine", self.inner.engine)
            .finish_non_exhaustive()
    }
}
