//! What an [`Engine`] does for grids that the caller owns.

use std::ops::Range;

use super::generator::Generator;
use crate::analysis::audit::{Audit, Finding, Limits};
use crate::analysis::rate::Rating;
use crate::error::Result;
use crate::generate::recipe::Recipe;
use crate::grade::claim::Claim;
use crate::grade::verdict::Grade;
use crate::grid::Grid;
use crate::grid::route::Route;
use crate::render::Picture;
use crate::runtime::engine::Engine;
use crate::solve::{self, Table};

impl Engine {
    /// The least starting health; 0 for a dungeon with no rooms. A large grid is solved on all
    /// threads.
    ///
    /// It fails if the answer passes 64 bits, or if one row of needs passes the memory budget.
    pub fn min_health(&self, grid: &Grid) -> Result<i64> {
        self.solver().min_health(grid)
    }

    /// The route that steps to the neighbour with the smaller need, right on a tie.
    pub fn route(&self, grid: &Grid) -> Result<Route> {
        self.solver().route(grid)
    }

    /// The need of every room.
    pub fn table(&self, grid: &Grid) -> Result<Table> {
        self.solver().table(grid)
    }

    /// Whether `health` survives and one less does not, by a forward pass that shares only the
    /// loading of cells with the solver.
    pub fn verify(&self, grid: &Grid, health: i64) -> Result<bool> {
        self.solver().verify(grid, health)
    }

    /// How hard the dungeon is.
    pub fn rate(&self, grid: &Grid) -> Result<Rating> {
        self.solver().rate(grid)
    }

    /// Holds a claim against the dungeon.
    pub fn grade(&self, grid: &Grid, claim: &Claim) -> Result<Grade> {
        self.solver().grade(grid, claim)
    }

    /// Draws the dungeon under `name`, with its route and the room where one less would die.
    pub fn draw(&self, name: &str, grid: &Grid, picture: Picture) -> Result<Vec<u8>> {
        self.solver().draw(name, grid, picture)
    }

    /// How strong a test set is. Each dungeon comes with its label, if it has one.
    pub fn audit(
        &self,
        set: impl IntoIterator<Item = (Grid, Option<i64>)>,
        limits: Limits,
    ) -> Result<Audit> {
        let mut audit = Audit::new(limits);
        let mut solver = solve::Solver::new(self);
        for (grid, label) in set {
            audit.add(Finding::of(
                &grid.view(),
                label.map(Ok).as_slice(),
                &limits,
                String::new,
                &mut solver,
            )?);
        }
        Ok(audit)
    }

    /// The recipe's dungeons with these indices. Index 0 is the first that the command writes.
    ///
    /// A [`Generator`] also labels and writes them.
    pub fn generate(
        &self,
        recipe: &Recipe,
        indices: Range<u64>,
    ) -> Result<impl Iterator<Item = Result<Grid>> + use<>> {
        Ok(Generator::new(self, recipe, indices)?.grids())
    }
}
