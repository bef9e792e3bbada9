//! A data set folder: files for each split, a card, and a manifest that lets an interrupted run go on.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::ops::Range;
use std::path::Path;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::card;
use super::task::Generate;
use crate::error::shown;
use crate::error::{At, Error, Result, excerpt};
use crate::generate::recipe::Recipe;
use crate::generate::{Generator, shard};
use crate::job::Job;
use crate::runtime::engine::Engine;
use crate::sys::disk;
use crate::write::{Compression, Format, Sink, TEMPORARY_PREFIX, Target};

const MANIFEST: &str = ".dungeondp.json";
const MANIFEST_FORMAT: u32 = 1;
/// What goes into one file of each split together. They fix the files' names, so they must not change.
const CELLS_PER_PART: u64 = 1 << 24;
const DUNGEONS_PER_PART: u64 = 250_000;
const MAX_PARTS: u64 = 99_999;

/// The names of the splits, and their shares.
#[derive(Clone, Debug)]
pub(crate) struct Splits(Vec<(String, f64)>);

impl Default for Splits {
    fn default() -> Self {
        Self(vec![("train".to_owned(), 1.0)])
    }
}

impl FromStr for Splits {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut splits: Vec<(String, f64)> = Vec::new();
        for split in text.split(',') {
            let parsed = split
                .split_once('=')
                .and_then(|(name, share)| Some((name.trim(), share.trim().parse::<f64>().ok()?)));
            let (name, share) = parsed
                .filter(|(_, share)| *share > 0.0 && share.is_finite())
                .ok_or_else(|| {
                    Error::usage(format_args!(
                        "{} is not NAME=SHARE with a share above 0",
                        excerpt(split)
                    ))
                })?;
            if name.is_empty()
                || !name
                    .bytes()
                    .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
                || name.eq_ignore_ascii_case("all")
            {
                return Err(Error::usage(format_args!(
                    "{} cannot name a split: use letters, digits and `_`, and not `all`",
                    excerpt(name)
                )));
            }
            if splits
                .iter()
                .any(|(known, _)| known.eq_ignore_ascii_case(name))
            {
                return Err(Error::usage(format_args!(
                    "the split {} is named twice",
                    excerpt(name)
                )));
            }
            splits.push((name.to_owned(), share));
        }
        let total: f64 = splits.iter().map(|(_, share)| share).sum();
        if (total - 1.0).abs() > 0.011 && (total - 100.0).abs() > 1.1 {
            return Err(Error::usage(format_args!(
                "the shares add up to {total}, not to 1 or 100"
            )));
        }
        Ok(Self(splits))
    }
}

impl Splits {
    fn bounds(&self) -> Vec<u64> {
        let total: f64 = self.0.iter().map(|(_, share)| share).sum();
        let sums = self.0.iter().scan(0.0, |sum, (_, share)| {
            *sum += share;
            Some((*sum / total * u64::MAX as f64) as u64)
        });
        sums.take(self.0.len() - 1).collect()
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(name, _)| name.as_str())
    }
}

#[derive(Serialize, Deserialize)]
struct Manifest {
    format: u32,
    seed: String,
    /// The options that decide the files' content.
    options: String,
    /// A file is entered just before it is put in place. One with no rows is never put there.
    files: BTreeMap<String, Entry>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    split: String,
    rows: u64,
    sha256: String,
}

pub(crate) struct Dataset<'a> {
    pub folder: &'a Path,
    pub recipe: &'a Recipe,
    pub task: Generate,
    pub splits: &'a Splits,
    pub format: Format,
    pub count: u64,
    pub shard: (u64, u64),
}

/// What a run has done.
#[derive(Default)]
pub(crate) struct Written {
    pub files: u64,
    pub kept: u64,
    pub splits: Vec<(String, u64)>,
}

/// The seed of the data set in `folder`, so that a run that drew its own can be repeated.
pub(crate) fn seed_of(folder: &Path) -> Option<u64> {
    read_manifest(folder).ok()??.seed.parse().ok()
}

fn read_manifest(folder: &Path) -> Result<Option<Manifest>> {
    let path = folder.join(MANIFEST);
    let Some(text) = path
        .exists()
        .then(|| fs::read(&path))
        .transpose()
        .at(MANIFEST)?
    else {
        return Ok(None);
    };
    let manifest = serde_json::from_slice::<Manifest>(&text)
        .ok()
        .filter(|manifest| manifest.format == MANIFEST_FORMAT);
    manifest.map(Some).ok_or_else(|| {
        Error::usage("this manifest is damaged, or from a later release").at(MANIFEST)
    })
}

impl Dataset<'_> {
    pub fn write(mut self, engine: &Engine) -> Result<Written> {
        if !matches!(
            self.format,
            Format::Parquet | Format::Jsonl | Format::Csv | Format::Tsv
        ) {
            return Err(Error::usage(
                "a data set folder holds parquet, jsonl, csv or tsv",
            ));
        }
        self.task.split_bounds = self.splits.bounds();
        let mut manifest = self.manifest().at(shown(self.folder))?;
        let indices = shard(self.count, self.shard);
        let generator = Generator::new(engine, self.recipe, indices.end)?;
        // A goal that cannot be met must not leave a folder that then refuses other options.
        if self.recipe.has_goal() {
            generator.grid(indices.start)?;
        }
        let _lock = self.prepare(&manifest).at(shown(self.folder))?;

        let (parts, mut written) = (self.parts(indices), Written::default());
        for (number, part) in parts.iter().enumerate() {
            let name = |split: &str| {
                format!(
                    "data/{split}-{number:05}-of-{:05}.{}",
                    parts.len(),
                    self.format.extension()
                )
            };
            let missing: Vec<_> = self
                .splits
                .names()
                .map(|split| Some(name(split)).filter(|name| !self.is_finished(&manifest, name)))
                .collect();
            written.kept += self
                .splits
                .names()
                .zip(&missing)
                .filter(|(split, missing)| {
                    missing.is_none() && manifest.files[&name(split)].rows > 0
                })
                .count() as u64;
            if missing.iter().all(Option::is_none) {
                engine.monitor.input.advance(part.end - part.start);
                continue;
            }
            let nowhere = || {
                Ok(Sink::new(
                    Target::stream("nowhere", std::io::sink()),
                    self.format,
                    Compression::None,
                ))
            };
            let sink = |name: &Option<String>| {
                name.as_ref().map_or_else(nowhere, |name| {
                    Sink::create(&self.folder.join(name), self.format)
                })
            };
            let mut sinks = missing.iter().map(sink).collect::<Result<Vec<_>>>()?;
            Job::new(engine, &mut sinks).run(&mut generator.feed(part.clone()), &self.task, Ok)?;
            for (split, (name, sink)) in self.splits.names().zip(missing.into_iter().zip(&sinks)) {
                if let Some((name, staged)) = name.zip(sink.staged_path()) {
                    manifest.files.insert(
                        name,
                        Entry {
                            split: split.to_owned(),
                            rows: sink.rows,
                            sha256: sha256(staged)?,
                        },
                    );
                }
            }
            self.save(&manifest)?;
            sinks
                .into_iter()
                .filter(|sink| sink.rows > 0)
                .try_for_each(Sink::commit)?;
        }

        let rows_of = |split: &str| {
            manifest
                .files
                .values()
                .filter(|entry| entry.split == split)
                .map(|entry| entry.rows)
                .sum()
        };
        let files: Vec<_> = manifest
            .files
            .iter()
            .filter(|(_, entry)| entry.rows > 0)
            .map(|(name, entry)| (name.as_str(), entry.sha256.as_str()))
            .collect();
        (written.files, written.splits) = (
            files.len() as u64,
            self.splits
                .names()
                .map(|split| (split.to_owned(), rows_of(split)))
                .collect(),
        );
        let card = card::text(
            &manifest.options,
            &files,
            &written.splits,
            self.recipe,
            &self.task,
            self.format,
        );
        Target::save(&self.folder.join("README.md"), card.as_bytes())?;
        Ok(written)
    }

    /// The folder's manifest if it is of these options, or a new one if the folder is free.
    fn manifest(&self) -> Result<Manifest> {
        let splits: Vec<_> = self
            .splits
            .0
            .iter()
            .map(|(name, share)| format!("{name}={share}"))
            .collect();
        let shard = if self.shard.1 > 1 {
            format!(" --shard {}/{}", self.shard.0, self.shard.1)
        } else {
            String::new()
        };
        let options = format!(
            "--count {} {}{}{shard} --splits {} --to {}",
            self.count,
            self.recipe.options(),
            self.task.options(),
            splits.join(","),
            self.format.extension()
        );
        match read_manifest(self.folder)? {
            Some(manifest) if manifest.options == options => Ok(manifest),
            Some(other) => Err(Error::usage(format_args!(
                "the folder holds a data set of other options, `{}`; name a new folder, or remove this one",
                other.options.escape_debug()
            ))),
            None => {
                let mut entries = fs::read_dir(self.folder)
                    .into_iter()
                    .flatten()
                    .flatten()
                    .map(|entry| entry.file_name());
                match entries.find(|name| !name.to_string_lossy().starts_with('.')) {
                    Some(name) => Err(Error::usage(format_args!(
                        "the folder holds other files, such as {}; name a new or empty one",
                        shown(name.as_ref())
                    ))),
                    None => Ok(Manifest {
                        format: MANIFEST_FORMAT,
                        seed: self.recipe.seed.to_string(),
                        options,
                        files: BTreeMap::new(),
                    }),
                }
            }
        }
    }

    /// Claims the folder, and clears away what a killed run has left. Returns the lock, where folders have one.
    fn prepare(&self, manifest: &Manifest) -> Result<Option<File>> {
        fs::create_dir_all(self.folder)?;
        let lock = File::open(self.folder).ok();
        if lock
            .as_ref()
            .is_some_and(|lock| matches!(lock.try_lock(), Err(fs::TryLockError::WouldBlock)))
        {
            return Err(Error::usage("another run is writing this folder"));
        }
        self.save(manifest)?;
        fs::create_dir_all(self.folder.join("data"))?;
        for entry in fs::read_dir(self.folder)?.chain(fs::read_dir(self.folder.join("data"))?) {
            let entry = entry?;
            if entry
                .file_name()
                .to_string_lossy()
                .starts_with(TEMPORARY_PREFIX)
            {
                fs::remove_file(entry.path())?;
            }
        }
        Ok(lock)
    }

    fn parts(&self, indices: Range<u64>) -> Vec<Range<u64>> {
        let count = indices.end - indices.start;
        let size = (CELLS_PER_PART / self.recipe.largest().cells()).clamp(1, DUNGEONS_PER_PART);
        let parts = count.div_ceil(size).clamp(1, MAX_PARTS);
        (1..=parts)
            .map(|number| shard(count, (number, parts)))
            .map(|part| indices.start + part.start..indices.start + part.end)
            .collect()
    }

    fn is_finished(&self, manifest: &Manifest, name: &str) -> bool {
        manifest.files.get(name).is_some_and(|entry| {
            entry.rows == 0 || sha256(&self.folder.join(name)).is_ok_and(|sum| sum == entry.sha256)
        })
    }

    fn save(&self, manifest: &Manifest) -> Result<()> {
        Target::save(
            &self.folder.join(MANIFEST),
            &serde_json::to_vec_pretty(manifest).map_err(Error::io)?,
        )
    }
}

fn sha256(path: &Path) -> Result<String> {
    let (file, mut hasher) = (File::open(path).at(shown(path))?, Sha256::new());
    disk::copy_range(&file, 0..file.metadata()?.len(), |bytes| {
        hasher.update(bytes);
        Ok(())
    })?;
    Ok(format!("{:x}", hasher.finalize()))
}
