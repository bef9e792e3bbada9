//! Where bytes go. A file is replaced whole or not at all; a pipe or device is written in place.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use std::sync::{Arc, Mutex};

use crate::error::shown;
use crate::error::{At, Error, Result};
use crate::sys::cleanup::{self, Guard};
use crate::sys::lock;

/// How temporary files and folders start. The dot hides them from whoever reads the folder.
pub(crate) const TEMPORARY_PREFIX: &str = ".dungeondp-tmp-";

pub(crate) struct Target {
    name: String,
    place: Place,
}

enum Place {
    Stream(Box<dyn Write + Send>),
    Replacement {
        file: File,
        temporary: PathBuf,
        path: PathBuf,
        _guard: Guard,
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
        if let Place::Replacement { temporary, .. } = &self.place {
            Some(temporary)
        } else {
            None
        }
    }

    pub fn put(&mut self, bytes: &[u8]) -> Result<()> {
        Ok(self.write_all(bytes).and_then(|()| self.flush())?)
    }

    /// Puts the new file in the old one's place. Without this, dropping the target leaves the old one.
    pub fn commit(self) -> Result<()> {
        let Place::Replacement {
            file,
            temporary,
            path,
            _guard,
        } = self.place
        else {
            return Ok(());
        };
        file.sync_all()
            .and_then(|()| fs::rename(&temporary, &path))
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
    pub fn target(&self) -> Target {
        Target::stream("memory", self.clone())
    }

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
        let (path, is_descriptor) = follow_links(path)?;
        let old = fs::metadata(&path).ok();
        if old.as_ref().is_some_and(fs::Metadata::is_dir)
            || path
                .as_os_str()
                .to_string_lossy()
                .ends_with(std::path::is_separator)
        {
            return Err(Error::usage("this is a folder; name a file"));
        }
        if is_descriptor || old.as_ref().is_some_and(|old| !old.is_file()) {
            return Ok(Self::Stream(Box::new(
                OpenOptions::new().append(true).open(&path)?,
            )));
        }
        if old.is_some() {
            // A rename would replace a file that may not be written.
            OpenOptions::new().append(true).open(&path)?;
        }
        let ((file, temporary), _guard) = cleanup::guarded(|| {
            let create = |path: &Path| OpenOptions::new().write(true).create_new(true).open(path);
            let named = tempfile::Builder::new()
                .prefix(TEMPORARY_PREFIX)
                .make_in(folder_of(&path), create)?;
            let (file, temporary) = named.keep().map_err(|error| error.error)?;
            io::Result::Ok(((file, temporary.clone()), cleanup::removal(temporary)))
        })?;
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
            temporary,
            path,
            _guard,
        })
    }
}

/// The path that a chain of links leads to, which need not exist, and whether it names an open descriptor.
/// `/dev/stdout` is a stream even when a file stands behind it.
pub(crate) fn follow_links(path: &Path) -> Result<(PathBuf, bool)> {
    let mut path = path.to_owned();
    for _ in 0..40 {
        let folder = fs::canonicalize(folder_of(&path)).unwrap_or_default();
        if folder.ends_with("fd") && (folder.starts_with("/proc") || folder.starts_with("/dev")) {
            return Ok((path, true));
        }
        match fs::read_link(&path) {
            Ok(next) => path = folder_of(&path).join(next),
            Err(_) => return Ok((path, false)),
        }
    }
    Err(Error::io("too many levels of links"))
}

/// Whether writing to both paths would replace one file twice.
pub(crate) fn same_place(one: &Path, other: &Path) -> bool {
    let place = |path: &Path| {
        let (path, _) = follow_links(path)
            .ok()
            .filter(|(path, is_descriptor)| !is_descriptor && (path.is_file() || !path.exists()))?;
        Some(
            fs::canonicalize(folder_of(&path))
                .ok()?
                .join(path.file_name()?),
        )
    };
    place(one).is_some_and(|one| place(other) == Some(one))
}

pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent()
        .filter(|parent| !parent.as_os_str().is_empty())
        .unwrap_or(Path::new("."))
}

/// Makes a rename last. Not every system can open a folder, and the file itself is already safe.
pub(crate) fn sync_folder(folder: &Path) {
    let _ = File::open(folder).and_then(|folder| folder.sync_all());
}
