//! What an [`Engine`] does for a whole file.

use std::path::Path;
use std::sync::Mutex;

use crate::error::Result;
use crate::grid::Grid;
use crate::grid::source::Source;
use crate::job::gather::Outcomes;
use crate::job::{Job, Notice};
use crate::read::{Input, ReadOptions};
use crate::runtime::engine::Engine;
use crate::solve::Solver;
use crate::sys::lock;

impl Engine {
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
