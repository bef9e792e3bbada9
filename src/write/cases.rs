//! A folder of `.in` and `.ans` pairs, which takes the place of the old folder only when it is whole.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::target::{TEMPORARY_PREFIX, folder_of, follow_links, sync_folder};
use crate::error::shown;
use crate::error::{At, Error, Result};
use crate::sys::cleanup::{self, Guard};

/// Names have at least this many digits, and more if the count needs them.
const LEAST_DIGITS: usize = 3;

pub(super) struct CaseFolder {
    path: PathBuf,
    /// Holds the new folder, and for a moment the old one.
    staging: PathBuf,
    count: u64,
    file: Option<File>,
    _guard: Guard,
}

impl CaseFolder {
    pub fn create(path: &Path) -> Result<Self> {
        let path = follow_links(&path.components().collect::<PathBuf>())?.0;
        let is_case = |name: &str| {
            name.rsplit_once('.').is_some_and(|(stem, extension)| {
                stem.parse::<u64>().is_ok() && ["in", "ans"].contains(&extension)
            })
        };
        if path.exists() {
            for entry in fs::read_dir(&path).at(shown(&path))? {
                let name = entry?.file_name();
                if !is_case(&name.to_string_lossy()) {
                    let cause = format_args!(
                        "the folder holds other files than numbered cases, such as {}; name a new one",
                        shown(name.as_ref())
                    );
                    return Err(Error::usage(cause).at(shown(&path)));
                }
            }
        }
        let (staging, _guard) = cleanup::guarded(|| {
            let staging = tempfile::Builder::new()
                .prefix(TEMPORARY_PREFIX)
                .tempdir_in(folder_of(&path))?
                .keep();
            io::Result::Ok((staging.clone(), cleanup::removal(staging)))
        })
        .at(shown(&path))?;
        fs::create_dir(staging.join("new")).at(shown(&path))?;
        Ok(Self {
            path,
            staging,
            count: 0,
            file: None,
            _guard,
        })
    }

    fn case(&self, number: u64, digits: usize, extension: &str) -> PathBuf {
        self.staging
            .join("new")
            .join(format!("{number:0digits$}.{extension}"))
    }

    pub fn start_file(&mut self, extension: &str) -> Result<()> {
        self.count += u64::from(extension == "in");
        self.file = Some(
            File::create(self.case(self.count, LEAST_DIGITS, extension)).at(shown(&self.path))?,
        );
        Ok(())
    }

    pub fn put(&mut self, bytes: &[u8]) -> Result<()> {
        self.file
            .as_mut()
            .map_or(Ok(()), |file| file.write_all(bytes))
            .at(shown(&self.path))
    }

    pub fn commit(mut self) -> Result<()> {
        self.file = None;
        let digits = self.count.to_string().len().max(LEAST_DIGITS);
        let (new, old) = (self.staging.join("new"), self.staging.join("old"));
        let replace = || {
            for (number, extension) in
                (1..=self.count).flat_map(|number| [(number, "in"), (number, "ans")])
            {
                let path = self.case(number, digits, extension);
                fs::rename(self.case(number, LEAST_DIGITS, extension), &path)?;
                File::options().append(true).open(path)?.sync_data()?;
            }
            cleanup::uninterrupted(|| {
                if let Ok(metadata) = fs::metadata(&self.path) {
                    fs::set_permissions(&new, metadata.permissions())?;
                    fs::rename(&self.path, &old)?;
                }
                fs::rename(&new, &self.path).inspect_err(|_| _ = fs::rename(&old, &self.path))
            })
        };
        replace().at(shown(&self.path))?;
        sync_folder(folder_of(&self.path));
        Ok(())
    }
}
