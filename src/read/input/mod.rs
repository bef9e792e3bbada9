//! What the user names as input, and the bytes behind it.

#[cfg(feature = "zip")]
mod archive;
mod folder;
pub(super) mod foreign;
mod pipe;
pub(crate) mod stream;
mod unpack;
#[cfg(feature = "xlsx")]
mod workbook;

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use folder::{DATA_SET_CARD, DATA_SET_MANIFEST, Listing, format_extension};

use self::stream::{Buffers, Stream};
use super::vocabulary::Vocabulary;
use crate::error::{At, Error, Result};
use crate::runtime::engine::Engine;
use crate::runtime::pipeline::Stop;
use crate::sys::disk::Stored;
use crate::text::{decode, lines};

pub(super) const ZIP_MAGIC: &[u8] = b"PK\x03\x04";

pub(crate) type ByteReader<'r> = Box<dyn Read + Send + 'r>;

/// One file's worth of input.
#[derive(Clone)]
pub(crate) struct Input {
    name: String,
    place: Place,
    /// The fields that its folders, named `key=value`, give it.
    pub(super) partitions: Vec<(String, String)>,
    /// The `.ans` or `.out` file beside an `.in` file.
    labels: Option<Box<Input>>,
}

#[derive(Clone)]
enum Place {
    Stdin,
    Path(PathBuf),
    Stored(Arc<Stored>),
    #[cfg(feature = "zip")]
    Member(archive::Member),
}

/// What a zip file turns out to be.
#[cfg_attr(not(feature = "zip"), expect(dead_code))]
pub(super) enum Zipped {
    Folder(Listing),
    /// The first sheet of a workbook, as CSV.
    Sheet {
        text: Arc<Stored>,
        description: String,
    },
}

impl Input {
    fn new(name: impl Into<String>, place: Place) -> Self {
        Self {
            name: name.into(),
            place,
            partitions: Vec::new(),
            labels: None,
        }
    }

    pub fn stdin() -> Self {
        Self::new("<stdin>", Place::Stdin)
    }

    pub fn path(path: PathBuf) -> Self {
        Self::new(path.display().to_string(), Place::Path(path))
    }

    pub fn text(name: &str, text: impl Into<Vec<u8>>) -> Self {
        Self::new(name, Place::Stored(Arc::new(Stored::Memory(text.into()))))
    }

    pub fn name(&self) -> String {
        self.name.clone()
    }

    pub fn is_stdin(&self) -> bool {
        matches!(self.place, Place::Stdin)
    }

    /// Whether reading it leaves it there to be read again, as a pipe does not.
    pub fn is_rereadable(&self) -> bool {
        !self.is_stdin() && self.size().is_some()
    }

    /// The same input, with a pipe's content kept so that it can be read again.
    pub fn spooled(&self, engine: &Engine) -> Result<Self> {
        if self.is_rereadable() {
            return Ok(self.clone());
        }
        let mut stream = self.open(engine, &Buffers::default())?;
        let rest = stream.make_seekable(engine.memory / 8, &Stop::default())?;
        if rest.range.start == 0 {
            return Ok(Self::new(&self.name, Place::Stored(rest.stored)));
        }
        stream.fill_to(usize::MAX, &Stop::default())?;
        Ok(Self::text(&self.name, stream.buffered()))
    }

    /// The size in bytes, if it is known.
    pub fn size(&self) -> Option<u64> {
        let metadata = match &self.place {
            Place::Stdin => stdin_file().ok()?.metadata().ok()?,
            Place::Path(path) => fs::metadata(path).ok()?,
            Place::Stored(stored) => return Some(stored.len()),
            #[cfg(feature = "zip")]
            Place::Member(member) => return Some(member.size),
        };
        metadata.is_file().then_some(metadata.len())
    }

    /// Whether writing to `path` would destroy this input.
    pub fn is_at(&self, path: &Path) -> bool {
        if !path.is_file() {
            return false;
        }
        let own = match &self.place {
            Place::Stored(_) => None,
            _ if self.size().is_none() => None,
            Place::Stdin => same_file::Handle::stdin().ok(),
            Place::Path(own) => same_file::Handle::from_path(own).ok(),
            #[cfg(feature = "zip")]
            Place::Member(member) => same_file::Handle::from_path(member.archive_name()).ok(),
        };
        let is_own = own
            .is_some_and(|own| same_file::Handle::from_path(path).is_ok_and(|other| own == other));
        is_own
            || self
                .labels
                .as_ref()
                .is_some_and(|labels| labels.is_at(path))
    }

    pub(super) fn open(&self, engine: &Engine, buffers: &Buffers) -> Result<Stream<'static>> {
        let monitor = &engine.monitor;
        match &self.place {
            Place::Stdin => Stream::of_file(stdin_file()?, monitor, buffers),
            Place::Path(path) if path.is_file() => {
                Stream::of_file(File::open(path)?, monitor, buffers)
            }
            Place::Path(path) => {
                let path = path.clone();
                Stream::pumped(move || File::open(path), monitor, buffers)
            }
            Place::Stored(stored) => Stream::of_stored(Arc::clone(stored), 0, monitor, buffers),
            #[cfg(feature = "zip")]
            Place::Member(member) => {
                Stream::of_stored(Arc::new(member.unpack(engine)?), 0, monitor, buffers)
            }
        }
    }

    /// The answers in the file beside this one, one a line.
    pub(super) fn read_labels(&self, engine: &Engine) -> Result<Vec<String>> {
        let Some(labels) = &self.labels else {
            return Ok(Vec::new());
        };
        let bytes = labels.read_whole(engine).in_file(&labels.name)?;
        let text = decode::utf8(&bytes);
        let trimmed =
            |(_, line): (usize, &[u8])| String::from_utf8_lossy(line.trim_ascii()).into_owned();
        Ok(lines::from(text.as_bytes(), 0).map(trimmed).collect())
    }

    fn read_whole(&self, engine: &Engine) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        if let Place::Path(path) = &self.place {
            decode::without_mark(&fs::read(path)?[..]).read_to_end(&mut bytes)?;
            return Ok(bytes);
        }
        let mut stream = self.open(&engine.unwatched(), &Buffers::default())?;
        stream.fill_to(usize::MAX, &Stop::default())?;
        Ok(stream.buffered().to_vec())
    }

    /// Looks into this input, which is a zip file with these bytes.
    pub(super) fn open_zip(
        &self,
        stored: Arc<Stored>,
        vocabulary: &Vocabulary,
        engine: &Engine,
    ) -> Result<Zipped> {
        #[cfg(feature = "zip")]
        {
            let archive = archive::Archive::open(&self.name, stored)?;
            if archive.is_workbook() {
                #[cfg(feature = "xlsx")]
                return workbook::first_sheet(&archive, engine);
                #[cfg(not(feature = "xlsx"))]
                return Err(missing_feature("xlsx", engine));
            }
            if let Place::Member(_) = self.place {
                return Err(Error::usage(
                    "this is an archive inside an archive; unpack the outer one first",
                ));
            }
            folder::list_archive(&archive, vocabulary).map(Zipped::Folder)
        }
        #[cfg(not(feature = "zip"))]
        Err(missing_feature("zip", (stored, vocabulary, engine)))
    }
}

/// The refusal of a format that this build has left out. `_unused` is what reading it would take.
#[cfg(not(all(feature = "xlsx", feature = "parquet")))]
pub(super) fn missing_feature<T>(feature: &str, _unused: T) -> Error {
    Error::usage(format_args!(
        "reading this file needs the `{feature}` feature of dungeondp"
    ))
}

/// Standard input with no buffer in between, so that a file behind it is read as a file.
fn stdin_file() -> io::Result<File> {
    #[cfg(unix)]
    let handle = std::os::fd::AsFd::as_fd(&io::stdin()).try_clone_to_owned();
    #[cfg(windows)]
    let handle = std::os::windows::io::AsHandle::as_handle(&io::stdin()).try_clone_to_owned();
    handle.map(File::from)
}
