//! What the user names as input: files, folders and standard input.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::stream::{Buffers, Reader, Stream};
use crate::error::{At, Error, Result, shown};
use crate::runtime::monitor::Monitor;

const DATA_EXTENSIONS: [&str; 9] = [
    "jsonl", "ndjson", "json", "csv", "tsv", "txt", "in", "npy", "parquet",
];
/// The files that hold the answers to a `.in` file of the same name.
pub(crate) const ANSWER_EXTENSIONS: [&str; 2] = ["ans", "out"];

pub(crate) enum Input {
    Stdin,
    Path(PathBuf),
    /// A name and its content.
    Reader(String, Reader),
    /// A name and a file that is already open.
    File(String, File),
}

impl Input {
    /// The inputs that `paths` stand for. A folder stands for its data files, in name order.
    pub fn list(paths: &[PathBuf], answers: bool) -> Result<Vec<Self>> {
        let mut inputs = Vec::new();
        for path in paths {
            if path.as_os_str() == "-" {
                inputs.push(Self::Stdin);
            } else if fs::metadata(path).at(shown(path))?.is_dir() {
                let is_data = |extension: &str| {
                    DATA_EXTENSIONS.contains(&extension) && !(answers && extension == "in")
                        || answers && ANSWER_EXTENSIONS.contains(&extension)
                };
                let files = files_in(path, &|file| is_data(&format_extension(file)))?;
                if files.is_empty() {
                    return Err(Error::usage(format_args!(
                        "no data files (.{})",
                        DATA_EXTENSIONS.join(", .")
                    ))
                    .at(shown(path)));
                }
                inputs.extend(files.into_iter().map(Self::Path));
            } else {
                inputs.push(Self::Path(path.clone()));
            }
        }
        Ok(if paths.is_empty() {
            vec![Self::Stdin]
        } else {
            inputs
        })
    }

    pub fn text(name: &str, text: impl Into<Vec<u8>>) -> Self {
        Self::Reader(name.to_owned(), Box::new(io::Cursor::new(text.into())))
    }

    pub fn name(&self) -> String {
        match self {
            Self::Stdin => "<stdin>".to_owned(),
            Self::Path(path) => path.display().to_string(),
            Self::Reader(name, _) | Self::File(name, _) => name.clone(),
        }
    }

    /// The size in bytes, if this is a regular file.
    pub fn size(&self) -> Option<u64> {
        let metadata = match self {
            Self::Stdin => stdin_file().ok()?.metadata(),
            Self::Path(path) => fs::metadata(path),
            Self::File(_, file) => file.metadata(),
            Self::Reader(..) => return None,
        };
        metadata
            .ok()
            .filter(fs::Metadata::is_file)
            .map(|metadata| metadata.len())
    }

    /// The `.ans` or `.out` file beside a `.in` file.
    pub fn answer_file(&self) -> Option<PathBuf> {
        let Self::Path(path) = self else { return None };
        path.extension()
            .filter(|extension| extension.eq_ignore_ascii_case("in"))?;
        ANSWER_EXTENSIONS
            .iter()
            .map(|extension| path.with_extension(extension))
            .find(|sibling| sibling.is_file())
    }

    /// Whether writing to `path` would destroy this input.
    pub fn is_at(&self, path: &Path) -> bool {
        let own = match self {
            _ if self.size().is_none() || !path.is_file() => return false,
            Self::Path(own) => same_file::Handle::from_path(own),
            _ => same_file::Handle::stdin(),
        };
        own.is_ok_and(|own| same_file::Handle::from_path(path).is_ok_and(|other| own == other))
    }

    pub(super) fn open(self, monitor: &Arc<Monitor>, buffers: &Buffers) -> Result<Stream> {
        match self {
            Self::Stdin => Stream::of_file(stdin_file()?, monitor, buffers),
            Self::Path(path) if path.is_file() => {
                Stream::of_file(File::open(path)?, monitor, buffers)
            }
            Self::Path(path) => {
                Stream::of_reader(move || Ok(Box::new(File::open(path)?)), monitor, buffers)
            }
            Self::File(_, file) => Stream::of_file(file, monitor, buffers),
            Self::Reader(_, reader) => Stream::of_reader(move || Ok(reader), monitor, buffers),
        }
    }
}

/// The lower-case extension under any `.gz` or `.zst`.
pub(crate) fn format_extension(path: &Path) -> String {
    let name = path
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase();
    let name = name
        .strip_suffix(".gz")
        .or_else(|| name.strip_suffix(".zst"))
        .unwrap_or(&name);
    name.rsplit_once('.')
        .map_or("", |(_, extension)| extension)
        .to_owned()
}

/// The wanted files in and under a folder, in name order. Hidden ones, and links to folders, are left out.
pub(crate) fn files_in(folder: &Path, is_wanted: &dyn Fn(&Path) -> bool) -> Result<Vec<PathBuf>> {
    let mut entries = fs::read_dir(folder)
        .and_then(Iterator::collect::<io::Result<Vec<_>>>)
        .at(shown(folder))?;
    entries.sort_by_key(fs::DirEntry::file_name);
    let mut files = Vec::new();
    for entry in entries.iter().filter(|entry| {
        !entry.file_name().to_string_lossy().starts_with(['.', '~'])
            && entry.file_name() != "__MACOSX"
    }) {
        if entry.file_type().at(shown(&entry.path()))?.is_dir() {
            files.extend(files_in(&entry.path(), is_wanted)?);
        } else if is_wanted(&entry.path()) {
            files.push(entry.path());
        }
    }
    Ok(files)
}

/// Standard input with no buffer in between, so that a file behind it is read as a file.
fn stdin_file() -> io::Result<File> {
    #[cfg(unix)]
    let handle = std::os::fd::AsFd::as_fd(&io::stdin()).try_clone_to_owned();
    #[cfg(windows)]
    let handle = std::os::windows::io::AsHandle::as_handle(&io::stdin()).try_clone_to_owned();
    handle.map(File::from)
}
