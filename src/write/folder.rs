//! A folder that is filled beside its place, and put there only when it is whole.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use super::target::{Target, folder_of, follow_links, sync_folder};
use crate::error::{At, Result, shown};
use crate::sys::cleanup;
use crate::sys::staging::Staging;

pub(super) struct StagedFolder {
    /// Where it will go.
    pub path: PathBuf,
    /// Holds the new folder, and for a moment the old one.
    staging: Staging,
}

impl StagedFolder {
    pub fn create(path: &Path) -> Result<Self> {
        let without_end_slash: PathBuf = path.components().collect();
        let path = follow_links(&without_end_slash)?.path;
        let name = path.file_name().unwrap_or_default();
        let staging = Staging::folder(folder_of(&path), name).at(shown(&path))?;
        fs::create_dir(staging.path.join("new")).at(shown(&path))?;
        Ok(Self { path, staging })
    }

    /// Where a file lies until the folder is put in place.
    pub fn staged(&self, name: &str) -> PathBuf {
        self.staging.path.join("new").join(name)
    }

    pub fn create_file(&self, name: &str) -> Result<Target> {
        let path = self.staged(name);
        // Once a signal has come, nothing may be added to the folder that is being removed.
        let file = cleanup::uninterrupted(|| {
            fs::create_dir_all(folder_of(&path))?;
            File::create(&path)
        });
        let folder = shown(&self.path);
        Ok(Target::stream(&folder, file.at(&folder)?))
    }

    /// Takes the old folder's place.
    pub fn replace(&self) -> Result<()> {
        let new = self.staging.path.join("new");
        let old = self.staging.path.join("old");
        self.sync_files()?;
        cleanup::uninterrupted(|| {
            if let Ok(metadata) = fs::metadata(&self.path) {
                fs::set_permissions(&new, metadata.permissions())?;
                fs::rename(&self.path, &old)?;
            }
            fs::rename(&new, &self.path).inspect_err(|_| _ = fs::rename(&old, &self.path))
        })
        .at(shown(&self.path))?;
        sync_folder(folder_of(&self.path));
        Ok(())
    }

    /// Moves the files into the old folder, which must have none of their names.
    pub fn merge(&self) -> Result<()> {
        if !self.path.exists() {
            return self.replace();
        }
        let names = self.sync_files()?;
        cleanup::uninterrupted(|| {
            let move_in = |name: &String| fs::rename(self.staged(name), self.path.join(name));
            names.iter().try_for_each(move_in)
        })
        .at(shown(&self.path))?;
        sync_folder(&self.path);
        Ok(())
    }

    /// Returns their names.
    fn sync_files(&self) -> Result<Vec<String>> {
        let names = file_names(&self.staging.path.join("new"), usize::MAX)?;
        for name in &names {
            let file = File::options().append(true).open(self.staged(name));
            file.and_then(|file| file.sync_data())
                .at(shown(&self.path))?;
        }
        Ok(names)
    }
}

/// The files in name order, such as `data/secret/001.in`; none if there is no folder. Subfolders
/// below `depth` levels are named, but not opened.
pub(super) fn file_names(folder: &Path, depth: usize) -> Result<Vec<String>> {
    let mut names = Vec::new();
    if folder.exists() {
        add_files(folder, "", depth, &mut names).at(shown(folder))?;
    }
    names.sort();
    Ok(names)
}

fn add_files(folder: &Path, prefix: &str, depth: usize, names: &mut Vec<String>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = format!("{prefix}{}", entry.file_name().display());
        if depth > 0 && entry.file_type()?.is_dir() {
            add_files(&entry.path(), &format!("{name}/"), depth - 1, names)?;
        } else {
            names.push(name);
        }
    }
    Ok(())
}
