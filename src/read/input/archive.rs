//! zip archives, through the `zip` crate.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;
use std::sync::{Arc, Mutex};

use zip::ZipArchive;
use zip::result::ZipError;

use super::ZIP_MAGIC;
use crate::error::{Error, Result};
use crate::runtime::engine::Engine;
use crate::sys::disk::{Gatherer, Stored, StoredReader};
use crate::sys::lock;
use crate::text::units;

/// An archive may unpack to so many times its size, or to the memory budget if that is more.
/// Digits pack to about a third.
const MOST_GROWTH: u64 = 100;
/// A larger member is unpacked into a temporary file.
const MOST_HELD_BYTES: usize = 8 << 20;

/// Documents that are zip files too, by a member that each has.
const DOCUMENTS: [(&str, &str); 3] = [
    (
        "word/document.xml",
        "a Word document (.docx); save it as plain text",
    ),
    (
        "xl/workbook.bin",
        "a binary Excel workbook (.xlsb); save it as .xlsx or CSV",
    ),
    (
        "META-INF/manifest.xml",
        "an OpenDocument file, such as .ods; save it as .xlsx or CSV",
    ),
];

#[derive(Clone)]
pub(super) struct Archive(Arc<Shared>);

struct Shared {
    name: String,
    stored: Arc<Stored>,
    /// As the archive declares it. Each member is held to its share.
    unpacked_size: u128,
    zip: Mutex<ZipArchive<BufReader<StoredReader>>>,
}

#[derive(Clone)]
pub(super) struct Member {
    archive: Archive,
    index: usize,
    pub name: String,
    pub size: u64,
}

impl From<ZipError> for Error {
    fn from(error: ZipError) -> Self {
        match error {
            ZipError::UnsupportedArchive(_) => {
                Self::usage(format_args!("{error}; unpack it first"))
            }
            _ => Self::io(format_args!(
                "the zip archive is damaged or cut short: {error}"
            )),
        }
    }
}

impl Archive {
    /// The archive at `path`, if that is a regular file that starts like one.
    pub fn at(path: &Path) -> Result<Option<Self>> {
        if !path.is_file() {
            return Ok(None);
        }
        let mut file = File::open(path)?;
        let mut magic = Vec::new();
        file.by_ref()
            .take(ZIP_MAGIC.len() as u64)
            .read_to_end(&mut magic)?;
        if magic != ZIP_MAGIC {
            return Ok(None);
        }
        Self::open(
            &path.display().to_string(),
            Arc::new(Stored::of_file(file)?),
        )
        .map(Some)
    }

    pub fn open(name: &str, stored: Arc<Stored>) -> Result<Self> {
        let zip = ZipArchive::new(reader_of(&stored))?;
        if let Some((_, what)) = DOCUMENTS
            .iter()
            .find(|(member, _)| zip.index_for_name(member).is_some())
        {
            return Err(Error::usage(format_args!("this is {what}")));
        }
        let mut unpacked_size = 0;
        for index in 0..zip.len() {
            unpacked_size += u128::from(zip.by_index_data(index)?.size());
        }
        Ok(Self(Arc::new(Shared {
            name: name.to_owned(),
            stored,
            unpacked_size,
            zip: Mutex::new(zip),
        })))
    }

    pub fn is_workbook(&self) -> bool {
        lock(&self.0.zip)
            .index_for_name("xl/workbook.xml")
            .is_some()
    }

    /// The archive's own bytes, from their start.
    #[cfg(feature = "xlsx")]
    pub fn reader(&self) -> impl Read + io::Seek + use<> {
        reader_of(&self.0.stored)
    }

    #[cfg(feature = "xlsx")]
    pub fn unpacked_size(&self) -> u128 {
        self.0.unpacked_size
    }

    /// The files in it.
    pub fn members(&self) -> Result<Vec<Member>> {
        let zip = lock(&self.0.zip);
        let mut members = Vec::new();
        for index in 0..zip.len() {
            let entry = zip.by_index_data(index)?;
            if !entry.is_dir() {
                members.push(Member {
                    archive: self.clone(),
                    index,
                    // Some Windows tools write their own separator.
                    name: entry.name()?.replace('\\', "/"),
                    size: entry.size(),
                });
            }
        }
        Ok(members)
    }

    fn check_growth(&self, engine: &Engine) -> Result<()> {
        let limit = u128::from(self.0.stored.len()) * u128::from(MOST_GROWTH);
        if self.0.unpacked_size <= limit.max(engine.memory as u128) {
            return Ok(());
        }
        Err(Error::usage(format_args!(
            "the archive unpacks to {}, which passes the limit of {MOST_GROWTH} times its size or \
             --memory, whichever is more",
            units::size(self.0.unpacked_size)
        )))
    }
}

fn reader_of(stored: &Arc<Stored>) -> BufReader<StoredReader> {
    BufReader::new(StoredReader {
        stored: Arc::clone(stored),
        position: 0,
    })
}

impl Member {
    pub fn archive_name(&self) -> &str {
        &self.archive.0.name
    }

    pub fn unpack(&self, engine: &Engine) -> Result<Stored> {
        self.archive.check_growth(engine)?;
        let mut content = Gatherer::new(MOST_HELD_BYTES.min(engine.memory / 8));
        self.copy_to(&mut content)?;
        content.finish()
    }

    /// Fails if the member is damaged, or longer than it declares.
    pub fn copy_to(&self, out: &mut impl io::Write) -> Result<()> {
        let mut zip = lock(&self.archive.0.zip);
        let mut content = zip.by_index(self.index)?.take(self.size.saturating_add(1));
        let copied = io::copy(&mut content, out).map_err(|error| match error.kind() {
            io::ErrorKind::Other => Error::from(error),
            _ => Error::from(ZipError::Io(error)),
        })?;
        if copied != self.size {
            return Err(Error::io(
                "the zip archive is damaged: a file is not of the size that it declares",
            ));
        }
        Ok(())
    }
}
