//! Positional reads, and temporary files.
//!
//! Files are not mapped: a mapped file that shrinks kills the process, and its pages count as
//! memory.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::sync::Arc;
use std::time::SystemTime;

use crate::error::{Error, Result};

const BLOCK_BYTES: usize = 1 << 18;

/// Fills `buffer` from `offset`, which the file's length has been checked to hold.
pub(crate) fn read_at(file: &File, mut offset: u64, mut buffer: &mut [u8]) -> Result<()> {
    while !buffer.is_empty() {
        #[cfg(unix)]
        let read = std::os::unix::fs::FileExt::read_at(file, buffer, offset);
        #[cfg(windows)]
        let read = std::os::windows::fs::FileExt::seek_read(file, buffer, offset);
        match read {
            Ok(0) => {
                return Err(Error::io(format_args!(
                    "the file shrank while it was read, and ends before byte {offset}"
                )));
            }
            Ok(count) => {
                offset += count as u64;
                buffer = &mut buffer[count..];
            }
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(Error::from(error).at(format_args!("byte {offset}"))),
        }
    }
    Ok(())
}

/// Hands a range of a file to `consume`, a block at a time.
pub(crate) fn copy_range(
    file: &File,
    range: Range<u64>,
    consume: impl FnMut(&[u8]) -> Result<()>,
) -> Result<()> {
    copy_blocks(range, |offset, block| read_at(file, offset, block), consume)
}

fn copy_blocks(
    range: Range<u64>,
    read: impl Fn(u64, &mut [u8]) -> Result<()>,
    mut consume: impl FnMut(&[u8]) -> Result<()>,
) -> Result<()> {
    let mut block = Vec::new();
    for start in range.clone().step_by(BLOCK_BYTES) {
        block.resize((range.end - start).min(BLOCK_BYTES as u64) as usize, 0);
        read(start, &mut block)?;
        consume(&block)?;
    }
    Ok(())
}

/// Bytes that any thread can read by position.
#[derive(Debug)]
pub(crate) enum Stored {
    Memory(Vec<u8>),
    File { file: Arc<File>, version: Version },
}

/// What tells that a file has been written to.
#[derive(Debug, PartialEq)]
pub(crate) struct Version {
    len: u64,
    modified: Option<SystemTime>,
}

impl Version {
    fn of(file: &File) -> Result<Self> {
        let metadata = file.metadata()?;
        Ok(Self {
            len: metadata.len(),
            modified: metadata.modified().ok(),
        })
    }
}

impl Stored {
    /// The file as it is now. Reading fails once it has changed.
    pub fn of_file(file: impl Into<Arc<File>>) -> Result<Self> {
        let file = file.into();
        let version = Version::of(&file)?;
        Ok(Self::File { file, version })
    }

    pub fn len(&self) -> u64 {
        match self {
            Self::Memory(bytes) => bytes.len() as u64,
            Self::File { version, .. } => version.len,
        }
    }

    /// Fills `buffer` from `offset`.
    pub fn read_at(&self, offset: u64, buffer: &mut [u8]) -> Result<()> {
        if offset.saturating_add(buffer.len() as u64) > self.len() {
            return Err(Error::io("the file is cut short"));
        }
        match self {
            Self::Memory(bytes) => {
                buffer.copy_from_slice(&bytes[offset as usize..][..buffer.len()]);
            }
            Self::File { file, version } => {
                read_at(file, offset, buffer)?;
                if Version::of(file)? != *version {
                    return Err(Error::io("the file changed while it was read"));
                }
            }
        }
        Ok(())
    }

    /// Hands a range to `consume`, a block at a time.
    pub fn copy(&self, range: Range<u64>, consume: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        copy_blocks(range, |offset, block| self.read_at(offset, block), consume)
    }
}

/// Reads [`Stored`] bytes in order, for the crates that want `Read` and `Seek`.
#[derive(Clone, Debug)]
pub(crate) struct StoredReader {
    pub stored: Arc<Stored>,
    pub position: u64,
}

impl Read for StoredReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let left = self.stored.len().saturating_sub(self.position);
        let count = left.min(buffer.len() as u64) as usize;
        if count > 0 {
            let read = self.stored.read_at(self.position, &mut buffer[..count]);
            read.map_err(io::Error::other)?;
        }
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for StoredReader {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(offset) => Some(offset),
            SeekFrom::End(offset) => self.stored.len().checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}

/// A file in the temporary folder. It has no name, so it is gone however the process ends.
pub(crate) struct Spool {
    pub file: Arc<File>,
    pub len: u64,
}

impl Spool {
    pub fn new() -> Result<Self> {
        let file = tempfile::tempfile().map_err(Self::error)?;
        Ok(Self {
            file: Arc::new(file),
            len: 0,
        })
    }

    pub fn append(&mut self, bytes: &[u8]) -> Result<()> {
        self.file.as_ref().write_all(bytes).map_err(Self::error)?;
        self.len += bytes.len() as u64;
        Ok(())
    }

    fn error(error: io::Error) -> Error {
        Error::io(format_args!(
            "cannot write the temporary spool in {}: {error}; set TMPDIR to a folder with room",
            std::env::temp_dir().display()
        ))
    }
}

/// Gathers bytes in memory, and moves them to a [`Spool`] when they pass an allowance.
pub(crate) struct Gatherer {
    allowance: usize,
    memory: Vec<u8>,
    spool: Option<Spool>,
}

impl Gatherer {
    pub fn new(allowance: usize) -> Self {
        Self {
            allowance,
            memory: Vec::new(),
            spool: None,
        }
    }

    pub fn append(&mut self, bytes: &[u8]) -> Result<()> {
        if self.spool.is_none() && self.memory.len() + bytes.len() > self.allowance {
            let spool = self.spool.insert(Spool::new()?);
            spool.append(&std::mem::take(&mut self.memory))?;
        }
        match &mut self.spool {
            Some(spool) => spool.append(bytes)?,
            None => self.memory.extend_from_slice(bytes),
        }
        Ok(())
    }

    pub fn finish(self) -> Result<Stored> {
        match self.spool {
            Some(spool) => Stored::of_file(spool.file),
            None => Ok(Stored::Memory(self.memory)),
        }
    }
}

impl Write for Gatherer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.append(bytes).map_err(io::Error::other)?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
