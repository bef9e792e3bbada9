//! Where bytes go. A file is replaced whole or not at all; a pipe or device is written in place.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use crate::error::{At, Error, Result, shown};
use crate::sys::lock;
use crate::sys::staging::Staging;

pub(crate) struct Target {
    name: String,
    place: Place,
}

enum Place {
    Stream(Box<dyn Write + Send>),
    Replacement {
        file: File,
        staging: Staging,
        path: PathBuf,
    },
}

impl Target {
    pub fn stream(name: &str, writer: impl Write + Send + 'static) -> Self {
        Self {
            name: name.to_owned(),
            place: Place::Stream(Box::new(writer)),
        }
    }

    pub fn create(path: &Path) -> Result<Self> {
        let name = shown(path);
        let place = Place::open(path).at(&name)?;
        Ok(Self { name, place })
    }

    /// Writes a whole small file.
    pub fn save(path: &Path, content: &[u8]) -> Result<()> {
        let mut target = Self::create(path)?;
        target.put(content)?;
        target.commit()
    }

    pub fn staged_path(&self) -> Option<&Path> {
        if let Place::Replacement { staging, .. } = &self.place {
            Some(&staging.path)
        } else {
            None
        }
    }

    pub fn put(&mut self, bytes: &[u8]) -> Result<()> {
        Ok(self.write_all(bytes).and_then(|()| self.flush())?)
    }

    /// Puts the new file in the old one's place. A target that is dropped leaves the old one.
    pub fn commit(self) -> Result<()> {
        let Place::Replacement {
            file,
            staging,
            path,
        } = self.place
        else {
            return Ok(());
        };
        file.sync_all()
            .and_then(|()| fs::rename(&staging.path, &path))
            .at(&self.name)?;
        sync_folder(folder_of(&path));
        Ok(())
    }

    fn writer(&mut self) -> &mut dyn Write {
        match &mut self.place {
            Place::Stream(stream) => stream,
            Place::Replacement { file, .. } => file,
        }
    }

    fn named(&self, error: io::Error) -> io::Error {
        io::Error::new(error.kind(), format!("cannot write {}: {error}", self.name))
    }
}

impl Write for Target {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer()
            .write(bytes)
            .map_err(|error| self.named(error))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer().flush().map_err(|error| self.named(error))
    }
}

/// Output that is kept in memory.
#[derive(Clone, Default)]
pub(crate) struct Captured(Arc<Mutex<Vec<u8>>>);

impl Captured {
    pub fn take(&self) -> Vec<u8> {
        std::mem::take(&mut lock(&self.0))
    }
}

impl Write for Captured {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        lock(&self.0).write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Place {
    fn open(path: &Path) -> Result<Self> {
        let destination = follow_links(path)?;
        let path = destination.path;
        let old = fs::metadata(&path).ok();
        let ends_in_slash = path.to_string_lossy().ends_with(std::path::is_separator);
        if ends_in_slash || old.as_ref().is_some_and(fs::Metadata::is_dir) {
            return Err(Error::usage("this is a folder; name a file"));
        }
        let is_pipe_or_device = old.as_ref().is_some_and(|old| !old.is_file());
        if destination.is_descriptor || is_pipe_or_device {
            let stream = OpenOptions::new().append(true).open(&path)?;
            return Ok(Self::Stream(Box::new(stream)));
        }
        if old.is_some() {
            // A rename would replace a file that may not be written.
            OpenOptions::new().append(true).open(&path)?;
        }
        let name = path.file_name().unwrap_or_default();
        let (staging, file) = Staging::file(folder_of(&path), name)?;
        if let Some(old) = old {
            #[cfg(unix)]
            {
                use std::os::unix::fs::MetadataExt;
                // Only root may give a file away; anyone else gets what a copy would have.
                let _ = std::os::unix::fs::fchown(&file, Some(old.uid()), Some(old.gid()));
            }
            file.set_permissions(old.permissions())?;
        }
        Ok(Self::Replacement {
            file,
            staging,
            path,
        })
    }
}

/// Where a chain of links leads.
pub(super) struct Destination {
    /// It need not exist.
    pub path: PathBuf,
    /// `/dev/stdout` is a stream even when a file stands behind it.
    is_descriptor: bool,
}

pub(super) fn follow_links(path: &Path) -> Result<Destination> {
    const MOST_LINKS: usize = 40;
    let mut path = path.to_owned();
    for _ in 0..MOST_LINKS {
        let folder = fs::canonicalize(folder_of(&path)).unwrap_or_default();
        let is_descriptor =
            folder.ends_with("fd") && (folder.starts_with("/proc") || folder.starts_with("/dev"));
        match fs::read_link(&path) {
            Ok(next) if !is_descriptor => path = folder_of(&path).join(next),
            _ => {
                return Ok(Destination {
                    path,
                    is_descriptor,
                });
            }
        }
    }
    Err(Error::io("too many levels of links"))
}

/// Whether writing to both paths would replace one file twice.
pub(crate) fn same_place(one: &Path, other: &Path) -> bool {
    replaced_file(one).is_some_and(|one| replaced_file(other) == Some(one))
}

/// The full path of the file that writing to `path` replaces, unless it is written in place.
fn replaced_file(path: &Path) -> Option<PathBuf> {
    let Destination {
        path,
        is_descriptor,
    } = follow_links(path).ok()?;
    if is_descriptor || path.exists() && !path.is_file() {
        return None;
    }
    let folder = fs::canonicalize(folder_of(&path)).ok()?;
    Some(folder.join(path.file_name()?))
}

pub(super) fn folder_of(path: &Path) -> &Path {
    path.parent()
        .filter(|parent| !parent.as_os_str().is_empty())
        .unwrap_or(Path::new("."))
}

/// Makes a rename last. Not every system can open a folder, and the file itself is already safe.
pub(super) fn sync_folder(folder: &Path) {
    let _ = File::open(folder).and_then(|folder| folder.sync_all());
}
