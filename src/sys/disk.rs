//! Positional reads, and temporary files.
//!
//! Files are not mapped: a mapped file that shrinks kills the process, and its pages count as memory.

use std::fs::File;
use std::io::{self, Write};
use std::ops::Range;
use std::sync::Arc;

use crate::error::{Error, Result};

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
            Ok(count) => (offset, buffer) = (offset + count as u64, &mut buffer[count..]),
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
    mut consume: impl FnMut(&[u8]) -> Result<()>,
) -> Result<()> {
    let mut buffer = vec![0; 1 << 18];
    for start in range.clone().step_by(buffer.len()) {
        let block = &mut buffer[..(range.end - start).min(1 << 18) as usize];
        read_at(file, start, block)?;
        consume(block)?;
    }
    Ok(())
}

/// A file in the temporary folder. It has no name, so it is gone however the process ends.
pub(crate) struct Spool {
    pub file: Arc<File>,
    pub len: u64,
}

impl Spool {
    pub fn new() -> Result<Self> {
        Ok(Self {
            file: Arc::new(tempfile::tempfile().map_err(Self::error)?),
            len: 0,
        })
    }

    pub fn append(&mut self, bytes: &[u8]) -> Result<()> {
        self.file.as_ref().write_all(bytes).map_err(Self::error)?;
        self.len += bytes.len() as u64;
        Ok(())
    }

    fn error(error: io::Error) -> Error {
        let folder = std::env::temp_dir();
        Error::io(format_args!(
            "cannot write the temporary spool in {}: {error}; set TMPDIR to a folder with room",
            folder.display()
        ))
    }
}
