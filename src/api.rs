//! What an [`Engine`] does for a program that uses the library.

use std::ops::Range;
use std::path::Path;
use std::sync::Mutex;

use rayon::prelude::*;

use crate::analysis::audit::{Audit, Finding, Limits};
use crate::analysis::rate::{self, Rating};
use crate::analysis::scene::Scene;
use crate::error::Result;
use crate::generate::Generator;
use crate::generate::recipe::Recipe;
use crate::grade::claim::Claim;
use crate::grade::verdict::{self, Grade};
use crate::grid::Grid;
use crate::grid::route::Route;
use crate::grid::source::Source;
use crate::job::gather::Outcomes;
use crate::job::{Job, Notice};
use crate::read::{Input, ReadOptions};
use crate::render::{self, Picture};
use crate::runtime::engine::Engine;
use crate::solve::{Solver, Table};
use crate::sys::lock;

impl Engine {
    /// The least starting health; 0 for a dungeon with no rooms. A large grid is solved on all threads.
    ///
    /// It fails if the answer passes 64 bits, or if one row of needs passes the memory budget.
    pub fn min_health(&self, grid: &Grid) -> Result<i64> {
        Solver::new(self).min_health(&grid.view())
    }

    /// [`Self::min_health`] of each grid, in parallel and in order.
    pub fn min_healths(&self, grids: &[Grid]) -> Result<Vec<Result<i64>>> {
        let solve = |solver: &mut Solver<'_>, grid: &Grid| solver.min_health(&grid.view());
        Ok(self.pool()?.install(|| {
            grids
                .par_iter()
                .map_init(|| Solver::new(self), solve)
                .collect()
        }))
    }

    /// The route that steps to the neighbour with the smaller need, right on a tie.
    pub fn route(&self, grid: &Grid) -> Result<Route> {
        Ok(Solver::new(self).trail(&grid.view())?.1.route.clone())
    }

    /// The need of every room.
    pub fn table(&self, grid: &Grid) -> Result<Table> {
        Solver::new(self).table(&grid.view()).cloned()
    }

    /// Whether `health` survives and one less does not, by a forward pass that shares no recurrence with the solver.
    pub fn verify(&self, grid: &Grid, health: i64) -> Result<bool> {
        Solver::new(self).verify(&grid.view(), health)
    }

    /// How hard the dungeon is.
    pub fn rate(&self, grid: &Grid) -> Result<Rating> {
        let (view, mut solver) = (grid.view(), Solver::new(self));
        rate::rate(&view, solver.trail(&view)?.0, &mut solver)
    }

    /// Holds a claim against the dungeon.
    pub fn grade(&self, grid: &Grid, claim: &Claim) -> Result<Grade> {
        let (view, mut solver) = (grid.view(), Solver::new(self));
        verdict::grade(&view, solver.min_health(&view)?, claim, &mut solver)
    }

    /// How strong a test set is. Each dungeon comes with its label, if it has one.
    pub fn audit(
        &self,
        set: impl IntoIterator<Item = (Grid, Option<i64>)>,
        limits: Limits,
    ) -> Result<Audit> {
        let (mut audit, mut solver) = (Audit::new(limits), Solver::new(self));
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

    /// Draws the dungeon under `name`, with its route and the room where one less would die.
    pub fn draw(&self, name: &str, grid: &Grid, picture: Picture) -> Result<Vec<u8>> {
        render::draw(
            &Scene::of(name, &grid.view(), &mut Solver::new(self))?,
            picture,
        )
    }

    /// The recipe's dungeons with these indices. Index 0 is the first that the command writes.
    pub fn generate(
        &self,
        recipe: &Recipe,
        indices: Range<u64>,
    ) -> Result<impl Iterator<Item = Result<Grid>> + use<>> {
        let generator = Generator::new(self, recipe, indices.end)?;
        Ok(indices.map(move |index| generator.grid(index)))
    }

    /// Solves a file or folder in any format that the command reads, in parallel and in bounded memory.
    ///
    /// `each` gets the id and the answer of every record in order, or why it has none. Returns the warnings about
    /// how the text was read.
    ///
    /// ```
    /// let mut answers = Vec::new();
    /// dungeondp::Engine::new().solve_file("data/puzzles.jsonl", |id, answer| answers.push((id, answer)))?;
    /// assert_eq!(answers[0], ("classic".to_owned(), Ok(7)));
    /// # Ok::<(), dungeondp::Error>(())
    /// ```
    pub fn solve_file(
        &self,
        path: impl AsRef<Path>,
        each: impl FnMut(String, Result<i64>),
    ) -> Result<Vec<String>> {
        self.each_record(
            path.as_ref(),
            |source, solver| solver.min_health(source),
            each,
        )
    }

    /// Like [`Self::solve_file`], but `each` gets the grids themselves.
    pub fn read_file(
        &self,
        path: impl AsRef<Path>,
        each: impl FnMut(String, Result<Grid>),
    ) -> Result<Vec<String>> {
        self.each_record(path.as_ref(), |source, _| source.to_grid(self), each)
    }

    fn each_record<T: Send>(
        &self,
        path: &Path,
        work: impl Fn(&dyn Source, &mut Solver<'_>) -> Result<T> + Sync,
        mut each: impl FnMut(String, Result<T>),
    ) -> Result<Vec<String>> {
        let inputs = Input::list(&[path.to_owned()], false)?;
        let warnings = Mutex::new(Vec::new());
        let notify = &|notice: Notice<'_>| {
            if let Notice::Warning(warning) = notice {
                lock(&warnings).push(warning.to_owned());
            }
        };
        Job {
            notify,
            ..Job::new(self, &mut [])
        }
        .read(
            inputs,
            ReadOptions::default(),
            &Outcomes(work),
            |outcomes| {
                outcomes
                    .into_iter()
                    .for_each(|(id, outcome)| each(id, outcome));
                Ok(())
            },
        )?;
        Ok(std::mem::take(&mut lock(&warnings)))
    }
}
