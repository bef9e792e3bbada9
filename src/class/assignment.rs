//! Personal puzzles: for each student, the first dungeons of a seed of their own.

use std::fs;
use std::path::Path;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::identity::folded;
use crate::error::{At, Error, Result, shown};
use crate::generate::feed::Chain;
use crate::generate::recipe::Recipe;
use crate::generate::{Sampler, task};
use crate::grid::Grid;
use crate::job::{Job, Task, Worker};
use crate::read::record::{Origin, RecordView};
use crate::runtime::engine::Engine;
use crate::write::{Column, Encoder, Schema, Target, Writer, column};

/// The field of a puzzle that says whose it is.
pub(crate) const STUDENT: Column = column!("student", Text);

/// The version of the folder: its files, and how a name becomes a seed.
const VERSION: u32 = 1;
/// Hidden, so that the folder can be read as puzzles.
pub(crate) const MANIFEST: &str = ".assignment.json";

/// The seed of one student's puzzles. It is a lasting promise, and must never change.
fn seed_of(seed: u64, name: &str) -> u64 {
    let digest = Sha256::new()
        .chain_update(b"dungeondp assign 1\n")
        .chain_update(seed.to_le_bytes())
        .chain_update(folded(name))
        .finalize();
    u64::from_le_bytes(std::array::from_fn(|index| digest[index]))
}

pub(crate) struct Assignment<'a> {
    pub recipe: &'a Recipe,
    /// How many puzzles each student gets.
    pub count: u64,
    pub labels: task::Generate,
}

impl Assignment<'_> {
    /// Writes the puzzles of each name, and returns their grids in the same order.
    pub fn write(
        self,
        engine: &Engine,
        names: &[&str],
        writer: &mut Writer,
    ) -> Result<Vec<Vec<Grid>>> {
        let mut feeds = Vec::new();
        for (index, &name) in names.iter().enumerate() {
            let recipe = Recipe {
                seed: seed_of(self.recipe.seed, name),
                ..self.recipe.clone()
            };
            let sampler = Sampler::new(engine, &recipe, self.count)?;
            let origin = Origin {
                name: name.to_owned(),
                index,
                ..Origin::default()
            };
            // As an input of their own, so that ids start again at 1.
            feeds.push(sampler.feed(0..self.count, origin, self.labels.prompt.as_ref()));
        }
        let task = KeepGrids(task::Generate {
            origin_column: Some(STUDENT),
            ..self.labels
        });
        let total = self.count.saturating_mul(names.len() as u64);
        engine.monitor.dungeons.expect(total);

        let mut grids = vec![Vec::new(); names.len()];
        let job = Job::new(engine, std::slice::from_mut(writer));
        job.run(&mut Chain(feeds.into()), &task, |made| {
            for (student, grid) in made {
                grids[student].push(grid);
            }
            Ok(())
        })?;
        Ok(grids)
    }
}

/// The task of `generate`, which also keeps each grid with the index of its student.
struct KeepGrids(task::Generate);

impl Task for KeepGrids {
    type Tally = Vec<(usize, Grid)>;

    fn schema(&self) -> Schema {
        self.0.schema()
    }

    fn wants_answers(&self, outputs: &[Encoder]) -> bool {
        self.0.wants_answers(outputs)
    }

    fn run(
        &self,
        record: &RecordView<'_>,
        worker: &mut Worker<'_>,
        grids: &mut Self::Tally,
    ) -> Result<()> {
        self.0.run(record, worker, &mut ())?;
        let grid = record.dungeon()?.source().to_grid(worker.solver.engine);
        grids.push((record.origin.index, grid.map_err(Error::usage)?));
        Ok(())
    }
}

/// What an assignment's folder was made with, so that a late student can be added to it.
#[derive(Serialize, Deserialize, PartialEq)]
pub(crate) struct Manifest {
    version: u32,
    /// As text, since many JSON readers round a 64-bit number.
    seed: String,
    pub options: String,
}

impl Manifest {
    /// `student` is the column that `--student` names.
    pub fn new(recipe: &Recipe, count: u64, student: Option<&str>) -> Self {
        let mut options = format!("--count {count} {}", recipe.options());
        if let Some(column) = student {
            options += &format!(" --student '{}'", folded(column));
        }
        Self {
            version: VERSION,
            seed: recipe.seed.to_string(),
            options,
        }
    }

    /// That of an earlier run into this folder.
    pub fn of_folder(folder: &Path) -> Result<Option<Self>> {
        let path = folder.join(MANIFEST);
        if !path.is_file() {
            return Ok(None);
        }
        let json = fs::read(&path).at(shown(&path))?;
        match serde_json::from_slice::<Self>(&json) {
            Ok(manifest) if manifest.version == VERSION && manifest.seed().is_some() => {
                Ok(Some(manifest))
            }
            _ => {
                let cause = "this is damaged, or from a later release; name another folder";
                Err(Error::usage(cause).at(shown(&path)))
            }
        }
    }

    pub fn seed(&self) -> Option<u64> {
        self.seed.parse().ok()
    }

    pub fn save(&self, folder: &Path) -> Result<()> {
        let json = serde_json::to_string_pretty(self).map_err(Error::io)? + "\n";
        Target::save(&folder.join(MANIFEST), json.as_bytes())
    }
}
