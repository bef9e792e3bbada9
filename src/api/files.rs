//! What an [`Engine`] does for a whole file.

use std::path::Path;

use super::solver::Solver;
use crate::error::Result;
use crate::grid::Grid;
use crate::read::Reader;
use crate::read::record::RecordView;
use crate::runtime::engine::Engine;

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
            |record, solver| solver.min_health(record.grid()?),
            each,
        )
    }

    /// Like [`Self::solve_file`], but `each` gets the grids themselves.
    pub fn read_file(
        &self,
        path: impl AsRef<Path>,
        each: impl FnMut(String, Result<Grid>),
    ) -> Result<Vec<String>> {
        self.each_record(
            path.as_ref(),
            |record, _| record.dungeon()?.source().to_grid(self),
            each,
        )
    }

    fn each_record<T: Send>(
        &self,
        path: &Path,
        work: impl Fn(&RecordView<'_>, &mut Solver<'_>) -> Result<T> + Sync,
        mut each: impl FnMut(String, Result<T>),
    ) -> Result<Vec<String>> {
        let mut reader = Reader::open(path)?;
        reader.options.keep_fields = false;
        let summary = self.run(reader).map_all(
            |record, solver| Ok((record.id().into_owned(), Ok(work(record, solver)?))),
            |record, error| (record.id().into_owned(), Err(error.clone())),
            |(id, outcome)| {
                each(id, outcome);
                Ok(())
            },
        )?;
        Ok(summary.warnings)
    }
}
