//! The hidden files in a data set folder that let an interrupted run go on.
//!
//! Format 2 adds `digest` and `scores`, and lets shards share the folder. The main manifest then only
//! holds the options, and each shard lists its files in one of its own.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::Path;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::workspace::Workspace;
use crate::error::{At, Error, Result, shown};
use crate::generate::scores::Scores;
use crate::read::input::DATA_SET_MANIFEST;
use crate::sys::disk;

pub(super) const MAIN: &str = DATA_SET_MANIFEST;
const LATEST_FORMAT: u32 = 2;

/// The name of a shard's own manifest.
pub(super) fn of_shard(shard: u64) -> String {
    format!(".dungeondp-shard-{shard}.json")
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Manifest {
    format: u32,
    pub seed: String,
    /// The options that decide the files' content.
    pub options: String,
    /// By path in the folder. A file is entered just before it is put in place. One with no rows is
    /// never put there.
    pub files: BTreeMap<String, DataFile>,
    /// A hash of what the files that the options name hold: a plan, templates, excluded dungeons.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub digest: Option<String>,
    /// By part of a plan, of the dungeons in `files`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub scores: BTreeMap<String, Scores>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct DataFile {
    pub split: String,
    pub rows: u64,
    pub sha256: String,
}

impl Manifest {
    /// In format 1 where that can hold it, so that the first release can finish the folder too.
    pub fn new(seed: u64, options: String, digest: Option<String>) -> Self {
        Self {
            format: if digest.is_some() { 2 } else { 1 },
            seed: seed.to_string(),
            options,
            files: BTreeMap::new(),
            digest,
            scores: BTreeMap::new(),
        }
    }

    /// The same, for a folder that shards share.
    pub fn shared(self) -> Self {
        Self { format: 2, ..self }
    }

    /// The folder's manifest of this name, if it has one.
    pub fn read(folder: &Path, name: &str) -> Result<Option<Self>> {
        let path = folder.join(name);
        if !path.exists() {
            return Ok(None);
        }
        let json = fs::read(&path).at(name)?;
        match serde_json::from_slice::<Self>(&json) {
            Ok(manifest) if (1..=LATEST_FORMAT).contains(&manifest.format) => Ok(Some(manifest)),
            _ => {
                let cause = "this manifest is damaged, or from a later release";
                Err(Error::usage(cause).at(name))
            }
        }
    }

    /// Refuses a manifest that is not of the same run as `wanted`.
    pub fn check_is_of(&self, wanted: &Self) -> Result<()> {
        let difference = if self.options != wanted.options {
            format!("other options, `{}`", self.options.escape_debug())
        } else if self.digest != wanted.digest {
            "these options, but the plan, a template or an excluded file has changed".to_owned()
        } else {
            return Ok(());
        };
        Err(Error::usage(format_args!(
            "the folder holds a data set of {difference}; name a new folder, or remove this one"
        )))
    }

    pub fn save(&self, workspace: &Workspace, name: &str) -> Result<()> {
        let json = serde_json::to_vec_pretty(self).map_err(Error::io)?;
        workspace.save(name, &json)
    }

    /// Adds the files and scores of a shard.
    pub fn merge(&mut self, shard: Self) {
        self.files.extend(shard.files);
        for (part, scores) in shard.scores {
            self.scores.entry(part).or_default().merge(&scores);
        }
    }

    /// The rows of a file that an earlier run has finished and that is still intact.
    pub fn finished_rows(&self, folder: &Path, name: &str) -> Option<u64> {
        let file = self.files.get(name)?;
        if file.rows > 0 && sha256(&folder.join(name)).ok()? != file.sha256 {
            return None;
        }
        Some(file.rows)
    }

    /// The files that exist, with their paths in the folder.
    pub fn written_files(&self) -> impl Iterator<Item = (&String, &DataFile)> {
        self.files.iter().filter(|(_, file)| file.rows > 0)
    }

    pub fn rows_in(&self, split: &str) -> u64 {
        let files = self.files.values().filter(|file| file.split == split);
        files.map(|file| file.rows).sum()
    }
}

pub(super) fn sha256(path: &Path) -> Result<String> {
    let file = File::open(path).at(shown(path))?;
    let len = file.metadata()?.len();
    let mut hasher = Sha256::new();
    disk::copy_range(&file, 0..len, |bytes| {
        hasher.update(bytes);
        Ok(())
    })?;
    Ok(format!("{:x}", hasher.finalize()))
}
