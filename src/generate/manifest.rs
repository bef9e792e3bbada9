//! The hidden file in a data set folder that lets an interrupted run go on.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::Path;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::error::{At, Error, Result, shown};
use crate::sys::disk;
use crate::write::Target;

const FILE_NAME: &str = ".dungeondp.json";
const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
pub(super) struct Manifest {
    format: u32,
    pub seed: String,
    /// The options that decide the files' content.
    pub options: String,
    /// By path in the folder. A file is entered just before it is put in place. One with no rows is
    /// never put there.
    pub files: BTreeMap<String, DataFile>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct DataFile {
    pub split: String,
    pub rows: u64,
    pub sha256: String,
}

impl Manifest {
    pub fn new(seed: u64, options: String) -> Self {
        Self {
            format: FORMAT,
            seed: seed.to_string(),
            options,
            files: BTreeMap::new(),
        }
    }

    /// The folder's manifest, if it has one.
    pub fn read(folder: &Path) -> Result<Option<Self>> {
        let path = folder.join(FILE_NAME);
        if !path.exists() {
            return Ok(None);
        }
        let json = fs::read(&path).at(FILE_NAME)?;
        match serde_json::from_slice::<Self>(&json) {
            Ok(manifest) if manifest.format == FORMAT => Ok(Some(manifest)),
            _ => {
                let cause = "this manifest is damaged, or from a later release";
                Err(Error::usage(cause).at(FILE_NAME))
            }
        }
    }

    pub fn save(&self, folder: &Path) -> Result<()> {
        let json = serde_json::to_vec_pretty(self).map_err(Error::io)?;
        Target::save(&folder.join(FILE_NAME), &json)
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
