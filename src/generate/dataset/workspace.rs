//! Where a run writes its files before they are put in the data set's folder.

use std::ffi::OsString;
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};

use crate::error::{At, Error, Result, shown};
use crate::sys::cleanup::{self, Guard};
use crate::sys::staging::TEMPORARY_PREFIX;
use crate::write::Target;

pub(super) const DATA: &str = "data";

/// A run that is alone works in the folder itself. A shard works in a hidden folder of its own, so
/// that it can clear away what a killed run has left while other shards are writing. Shards thus need
/// no lock in common, which a network file system may not have.
pub(super) struct Workspace {
    folder: PathBuf,
    own: PathBuf,
    _removal: Option<Guard>,
    /// Held where folders have one.
    _lock: Option<File>,
}

impl Workspace {
    pub fn claim(folder: &Path, shard: Option<u64>) -> Result<Self> {
        let own = match shard {
            Some(shard) => folder.join(format!("{TEMPORARY_PREFIX}shard-{shard}")),
            None => folder.to_owned(),
        };
        fs::create_dir_all(&own)?;
        let lock = File::open(&own).ok();
        if let Some(lock) = &lock
            && let Err(TryLockError::WouldBlock) = lock.try_lock()
        {
            let what = if shard.is_some() { "shard" } else { "folder" };
            return Err(Error::usage(format!("another run is writing this {what}")));
        }
        remove_temporary_files(&own)?;
        let hidden = own.clone();
        Ok(Self {
            folder: folder.to_owned(),
            _removal: shard.map(|_| cleanup::register(move || cleanup::remove(&hidden))),
            own,
            _lock: lock,
        })
    }

    /// It must come after the manifest, or the folder would seem to hold someone else's files.
    pub fn create_data_folder(&self) -> Result<()> {
        fs::create_dir_all(self.folder.join(DATA))?;
        fs::create_dir_all(self.own.join(DATA))?;
        remove_temporary_files(&self.own.join(DATA))
    }

    /// Where to write the file that has this path in the folder.
    pub fn path_of(&self, name: &str) -> PathBuf {
        self.own.join(name)
    }

    /// Puts a written file in its place.
    pub fn publish(&self, name: &str) -> Result<()> {
        if self.own != self.folder {
            let place = self.folder.join(name);
            fs::rename(self.path_of(name), &place).at(shown(&place))?;
        }
        Ok(())
    }

    pub fn save(&self, name: &str, content: &[u8]) -> Result<()> {
        Target::save(&self.path_of(name), content)?;
        self.publish(name)
    }
}

/// The name of something in the folder that is not hidden, if the folder exists.
pub(super) fn any_visible_file(folder: &Path) -> Option<OsString> {
    let entries = fs::read_dir(folder).ok()?.flatten();
    let mut names = entries.map(|entry| entry.file_name());
    names.find(|name| !name.to_string_lossy().starts_with('.'))
}

fn remove_temporary_files(folder: &Path) -> Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name();
        if name.to_string_lossy().starts_with(TEMPORARY_PREFIX) {
            cleanup::remove(&entry.path());
        }
    }
    Ok(())
}
