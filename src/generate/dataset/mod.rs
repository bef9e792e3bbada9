//! A data set folder: files for each split, a card, and a manifest that lets an interrupted run go
//! on.
//!
//! The run is cut into pieces, and each piece gives one file to each split.

mod card;
mod manifest;
mod parts;
mod pieces;
mod workspace;

use std::path::Path;

use sha2::{Digest, Sha256};

use self::manifest::Manifest;
use self::pieces::{MAX_PIECES, Pieces};
use self::workspace::{Workspace, any_visible_file};
use super::plan::Plan;
use super::series::{Exclusions, Series};
use super::shard::Shard;
use super::splits::Splits;
use crate::error::{At, Error, Result, shown};
use crate::job::{Notice, Task};
use crate::read::input::DATA_SET_CARD;
use crate::runtime::engine::Engine;
use crate::write::Format;

const FORMATS: [Format; 4] = [Format::Parquet, Format::Jsonl, Format::Csv, Format::Tsv];

pub(crate) struct Dataset<'a> {
    pub folder: &'a Path,
    pub plan: &'a Plan,
    pub splits: &'a Splits,
    pub format: Format,
    pub shard: Shard,
}

/// What a run has put in the folder.
pub(crate) struct Written {
    pub files: u64,
    /// Of the files, those that an earlier run had finished.
    pub kept: u64,
    pub splits: Vec<SplitSize>,
    /// The card waits for these.
    pub unfinished_shards: u64,
}

pub(crate) struct SplitSize {
    pub name: String,
    pub rows: u64,
}

/// Whose files the folder holds.
#[derive(Clone, Copy, PartialEq)]
enum Sharing {
    /// Those of one run. It may be a shard that the first release has begun.
    Alone,
    /// Those of all shards.
    Shared,
}

/// The seed of the data set in `folder`, so that a run that drew its own can be repeated.
pub(crate) fn seed_of(folder: &Path) -> Option<u64> {
    match Manifest::read(folder, manifest::MAIN) {
        Ok(Some(manifest)) => manifest.seed.parse().ok(),
        _ => None,
    }
}

impl Dataset<'_> {
    pub fn write(&self, engine: &Engine, notify: &dyn Fn(Notice<'_>)) -> Result<Written> {
        if !FORMATS.contains(&self.format) {
            return Err(Error::usage(
                "a data set folder holds parquet, jsonl, csv or tsv",
            ));
        }
        if self.shard.parts > MAX_PIECES {
            return Err(Error::usage(format_args!(
                "at most {MAX_PIECES} shards can share a folder"
            )));
        }
        let place = shown(self.folder);
        let exclusions = Exclusions::read(engine, self.plan, notify)?;
        let (sharing, blank) = self.check_folder(&exclusions).at(&place)?;
        let indices = self.shard.indices(self.plan.count());
        let series = Series::new(engine, self.plan, exclusions, &indices)?;
        // A goal that cannot be met must not leave a folder that then refuses other options.
        series.rehearse(self.plan)?;

        let mut pieces = self.claim_folder(sharing, &blank).at(&place)?;
        let kept = pieces.write(&series)?;

        let (whole, unfinished_shards) = match sharing {
            Sharing::Alone => (pieces.manifest.clone(), 0),
            Sharing::Shared => self.gather_shards(&blank).at(&place)?,
        };
        if unfinished_shards == 0 {
            let card = card::text(self, sharing, &whole, &series.task().schema().columns);
            pieces.workspace.save(DATA_SET_CARD, card.as_bytes())?;
        }
        Ok(Written {
            files: pieces.manifest.written_files().count() as u64,
            kept,
            splits: self.split_sizes(&pieces.manifest),
            unfinished_shards,
        })
    }

    /// Everything that decides the files' content, as options of `generate`.
    fn options(&self, sharing: Sharing) -> String {
        let mut options = self.plan.options();
        if sharing == Sharing::Shared {
            options += &format!(" --shard K/{}", self.shard.parts);
        } else if self.shard.parts > 1 {
            options += &format!(" --shard {}", self.shard);
        }
        options += &format!(" --splits {} --to {}", self.splits, self.format.extension());
        options
    }

    /// A hash of what the options do not show. A plan's comments and layout are no part of it.
    fn digest(&self, exclusions: &Exclusions) -> Option<String> {
        if self.plan.inputs().is_empty() {
            return None;
        }
        let mut hasher = Sha256::new();
        for (part, excluded) in self.plan.parts.iter().zip(&exclusions.0) {
            let description = serde_json::json!([
                part.name,
                part.count,
                part.recipe.options() + &part.labels.options(),
                part.template.as_ref().map(|t| &t.document().text),
                excluded.as_ref().map(|corpus| corpus.digest()),
            ]);
            hasher.update(description.to_string());
        }
        Some(format!("{:x}", hasher.finalize()))
    }

    /// Refuses a folder that is neither free nor of this run. Returns the run's manifest, with no
    /// files in it.
    fn check_folder(&self, exclusions: &Exclusions) -> Result<(Sharing, Manifest)> {
        // In this order, since another shard may be creating the manifest and then its files.
        let visible_file = any_visible_file(self.folder);
        let found = Manifest::read(self.folder, manifest::MAIN)?;

        let is_begun_alone = |found: &Manifest| found.options == self.options(Sharing::Alone);
        let mut sharing = Sharing::Shared;
        if self.shard.parts == 1 || found.as_ref().is_some_and(is_begun_alone) {
            sharing = Sharing::Alone;
        }
        let seed = self.plan.seed.unwrap_or_default();
        let mut blank = Manifest::new(seed, self.options(sharing), self.digest(exclusions));
        if sharing == Sharing::Shared {
            blank = blank.shared();
        }
        match (found, visible_file) {
            (Some(found), _) => found.check_is_of(&blank)?,
            (None, Some(name)) => {
                return Err(Error::usage(format_args!(
                    "the folder holds other files, such as {}; name a new or empty one",
                    shown(name.as_ref())
                )));
            }
            (None, None) => {}
        }
        Ok((sharing, blank))
    }

    /// Claims this run's place in the folder, and takes up what an earlier one has finished.
    fn claim_folder(&self, sharing: Sharing, blank: &Manifest) -> Result<Pieces<'_>> {
        let (shard, manifest_name) = match sharing {
            Sharing::Alone => (None, manifest::MAIN.to_owned()),
            Sharing::Shared => (Some(self.shard.part), manifest::of_shard(self.shard.part)),
        };
        let workspace = Workspace::claim(self.folder, shard)?;
        if self.read_manifest(manifest::MAIN, blank)?.is_none() {
            blank.save(&workspace, manifest::MAIN)?;
        }
        workspace.create_data_folder()?;
        let manifest = self.read_manifest(&manifest_name, blank)?;
        Ok(Pieces {
            dataset: self,
            sharing,
            workspace,
            manifest: manifest.unwrap_or_else(|| blank.clone()),
            manifest_name,
        })
    }

    /// The manifest of this name, which must be of the same run as `blank`.
    fn read_manifest(&self, name: &str, blank: &Manifest) -> Result<Option<Manifest>> {
        let found = Manifest::read(self.folder, name)?;
        if let Some(found) = &found {
            found.check_is_of(blank)?;
        }
        Ok(found)
    }

    /// The files of all shards, and the number of shards that still lack some. Each shard looks after
    /// its own are in place, so the last to finish sees all.
    fn gather_shards(&self, blank: &Manifest) -> Result<(Manifest, u64)> {
        let files_each = pieces::count(self, Sharing::Shared) * self.splits.names().count() as u64;
        let mut whole = blank.clone();
        let mut unfinished = self.shard.parts;
        for shard in 1..=self.shard.parts {
            let Some(manifest) = self.read_manifest(&manifest::of_shard(shard), blank)? else {
                continue;
            };
            let is_in_place = |(name, _)| self.folder.join(name).exists();
            let is_listed_whole = manifest.files.len() as u64 == files_each;
            if is_listed_whole && manifest.written_files().all(is_in_place) {
                unfinished -= 1;
            }
            whole.merge(manifest);
        }
        Ok((whole, unfinished))
    }

    fn split_sizes(&self, manifest: &Manifest) -> Vec<SplitSize> {
        let size = |name: &str| SplitSize {
            name: name.to_owned(),
            rows: manifest.rows_in(name),
        };
        self.splits.names().map(size).collect()
    }
}
