//! A data set folder: files for each split, a card, and a manifest that lets an interrupted run go
//! on.
//!
//! The run is cut into parts, and each part gives one file to each split.

use std::ffi::OsString;
use std::fs::{self, File, TryLockError};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use super::manifest::{DataFile, Manifest, sha256};
use super::recipe::Recipe;
use super::shard::Shard;
use super::splits::Splits;
use super::task::Generate;
use super::{Generator, card};
use crate::error::{At, Error, Result, shown};
use crate::job::Job;
use crate::runtime::engine::Engine;
use crate::write::{Format, TEMPORARY_PREFIX, Target, Writer};

const FORMATS: [Format; 4] = [Format::Parquet, Format::Jsonl, Format::Csv, Format::Tsv];
/// The most that goes into one part. They fix the files' names, so they must not change.
const CELLS_PER_PART: u64 = 1 << 24;
const DUNGEONS_PER_PART: u64 = 250_000;
const MAX_PARTS: u64 = 99_999;

pub(crate) struct Dataset<'a> {
    pub folder: &'a Path,
    pub recipe: &'a Recipe,
    pub task: Generate,
    pub splits: &'a Splits,
    pub format: Format,
    pub count: u64,
    pub shard: Shard,
}

/// What the folder holds after a run.
pub(crate) struct Written {
    pub files: u64,
    /// Of the files, those that an earlier run had finished.
    pub kept: u64,
    pub splits: Vec<SplitSize>,
}

pub(crate) struct SplitSize {
    pub name: String,
    pub rows: u64,
}

/// One split's file of one part.
struct PartFile<'a> {
    split: &'a str,
    /// Its path in the folder.
    name: String,
    /// Its rows, if an earlier run has finished it.
    finished_rows: Option<u64>,
}

impl PartFile<'_> {
    fn is_finished(&self) -> bool {
        self.finished_rows.is_some()
    }

    /// A file with no rows may be finished, but is never put in the folder.
    fn is_in_place(&self) -> bool {
        self.finished_rows.is_some_and(|rows| rows > 0)
    }
}

/// The seed of the data set in `folder`, so that a run that drew its own can be repeated.
pub(crate) fn seed_of(folder: &Path) -> Option<u64> {
    match Manifest::read(folder) {
        Ok(Some(manifest)) => manifest.seed.parse().ok(),
        _ => None,
    }
}

impl Dataset<'_> {
    pub fn write(mut self, engine: &Engine) -> Result<Written> {
        if !FORMATS.contains(&self.format) {
            return Err(Error::usage(
                "a data set folder holds parquet, jsonl, csv or tsv",
            ));
        }
        self.task.split_bounds = self.splits.bounds();
        let mut manifest = self.manifest().at(shown(self.folder))?;
        let indices = self.shard.indices(self.count);
        let generator = Generator::new(engine, self.recipe, indices.end)?;
        // A goal that cannot be met must not leave a folder that then refuses other options.
        if self.recipe.has_goal() {
            generator.grid(indices.start)?;
        }
        let _lock = self.claim_folder(&manifest).at(shown(self.folder))?;

        engine.monitor.dungeons.expect(indices.end - indices.start);
        let parts = self.parts(indices);
        let mut kept = 0;
        for (number, part) in parts.iter().enumerate() {
            let files = self.files_of_part(number, parts.len(), &manifest);
            kept += files.iter().filter(|file| file.is_in_place()).count() as u64;
            if files.iter().all(PartFile::is_finished) {
                engine.monitor.dungeons.withdraw(part.end - part.start);
            } else {
                self.write_part(engine, &generator, part.clone(), &files, &mut manifest)?;
            }
        }

        let splits = self.split_sizes(&manifest);
        let card = card::text(&self, &manifest, &splits);
        Target::save(&self.folder.join("README.md"), card.as_bytes())?;
        Ok(Written {
            files: manifest.written_files().count() as u64,
            kept,
            splits,
        })
    }

    /// Everything that decides the files' content, as options of `generate`.
    fn options(&self) -> String {
        let mut options = format!("--count {} {}", self.count, self.recipe.options());
        options += &self.task.options();
        if self.shard.parts > 1 {
            options += &format!(" --shard {}", self.shard);
        }
        options += &format!(" --splits {} --to {}", self.splits, self.format.extension());
        options
    }

    /// The folder's manifest if it is of these options, or a new one if the folder is free.
    fn manifest(&self) -> Result<Manifest> {
        let options = self.options();
        if let Some(manifest) = Manifest::read(self.folder)? {
            if manifest.options != options {
                return Err(Error::usage(format_args!(
                    "the folder holds a data set of other options, `{}`; name a new folder, or remove this one",
                    manifest.options.escape_debug()
                )));
            }
            return Ok(manifest);
        }
        if let Some(name) = any_visible_file(self.folder) {
            return Err(Error::usage(format_args!(
                "the folder holds other files, such as {}; name a new or empty one",
                shown(name.as_ref())
            )));
        }
        Ok(Manifest::new(self.recipe.seed, options))
    }

    /// Claims the folder, and clears away what a killed run has left. Returns the lock, where
    /// folders have one.
    fn claim_folder(&self, manifest: &Manifest) -> Result<Option<File>> {
        fs::create_dir_all(self.folder)?;
        let lock = File::open(self.folder).ok();
        if let Some(lock) = &lock
            && let Err(TryLockError::WouldBlock) = lock.try_lock()
        {
            return Err(Error::usage("another run is writing this folder"));
        }
        manifest.save(self.folder)?;
        let data = self.folder.join("data");
        fs::create_dir_all(&data)?;
        remove_temporary_files(self.folder)?;
        remove_temporary_files(&data)?;
        Ok(lock)
    }

    /// Cuts the dungeons into parts of nearly equal size.
    fn parts(&self, indices: Range<u64>) -> Vec<Range<u64>> {
        let count = indices.end - indices.start;
        let most_cells = self.recipe.largest().cells();
        let part_size = (CELLS_PER_PART / most_cells).clamp(1, DUNGEONS_PER_PART);
        let parts = count.div_ceil(part_size).clamp(1, MAX_PARTS);
        let indices_of = |part| {
            let offsets = Shard { part, parts }.indices(count);
            (indices.start + offsets.start)..(indices.start + offsets.end)
        };
        (1..=parts).map(indices_of).collect()
    }

    fn files_of_part(&self, number: usize, parts: usize, manifest: &Manifest) -> Vec<PartFile<'_>> {
        let extension = self.format.extension();
        let mut files = Vec::new();
        for split in self.splits.names() {
            let name = format!("data/{split}-{number:05}-of-{parts:05}.{extension}");
            files.push(PartFile {
                split,
                finished_rows: manifest.finished_rows(self.folder, &name),
                name,
            });
        }
        files
    }

    fn write_part(
        &self,
        engine: &Engine,
        generator: &Arc<Generator>,
        indices: Range<u64>,
        files: &[PartFile<'_>],
        manifest: &mut Manifest,
    ) -> Result<()> {
        let mut sinks = Vec::new();
        for file in files {
            sinks.push(self.sink_for(file)?);
        }
        let mut feed = generator.feed(indices);
        Job::new(engine, &mut sinks).run(&mut feed, &self.task, Ok)?;

        for (file, sink) in files.iter().zip(&sinks) {
            if !file.is_finished()
                && let Some(staged) = sink.staged_path()
            {
                let entry = DataFile {
                    split: file.split.to_owned(),
                    rows: sink.rows(),
                    sha256: sha256(staged)?,
                };
                manifest.files.insert(file.name.clone(), entry);
            }
        }
        // The manifest goes first. If the run is then killed, the next finds a file missing and
        // writes it again.
        manifest.save(self.folder)?;
        for sink in sinks {
            if sink.rows() > 0 {
                sink.finish()?;
            }
        }
        Ok(())
    }

    /// A dungeon's split is only known once it is made, so those of a finished file are made and
    /// thrown away.
    fn sink_for(&self, file: &PartFile<'_>) -> Result<Writer> {
        if file.is_finished() {
            return Writer::new(std::io::sink(), self.format);
        }
        Writer::create_as(self.folder.join(&file.name), self.format)
    }

    fn split_sizes(&self, manifest: &Manifest) -> Vec<SplitSize> {
        let size = |name: &str| SplitSize {
            name: name.to_owned(),
            rows: manifest.rows_in(name),
        };
        self.splits.names().map(size).collect()
    }
}

/// The name of something in the folder that is not hidden, if the folder exists.
fn any_visible_file(folder: &Path) -> Option<OsString> {
    let entries = fs::read_dir(folder).ok()?.flatten();
    let mut names = entries.map(|entry| entry.file_name());
    names.find(|name| !name.to_string_lossy().starts_with('.'))
}

fn remove_temporary_files(folder: &Path) -> Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name();
        if name.to_string_lossy().starts_with(TEMPORARY_PREFIX) {
            fs::remove_file(entry.path())?;
        }
    }
    Ok(())
}
