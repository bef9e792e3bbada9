//! gzip and zstd around any format that does not compress itself.

use std::io::{self, Write};
use std::path::Path;

use flate2::write::GzEncoder;

/// Higher levels take several times as long on digits, for a few percent.
const GZIP_LEVEL: u32 = 3;
const ZSTD_LEVEL: i32 = 1;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Compression {
    #[default]
    None,
    Gzip,
    Zstd,
}

impl Compression {
    pub fn of_path(path: &Path) -> Self {
        match path.extension().map(std::ffi::OsStr::to_ascii_lowercase) {
            Some(extension) if extension == "gz" => Self::Gzip,
            Some(extension) if extension == "zst" => Self::Zstd,
            _ => Self::None,
        }
    }

    /// Makes `bytes` one whole member or frame. Readers join them, so each worker can compress its
    /// own.
    pub fn compress(self, bytes: &mut Vec<u8>) -> io::Result<()> {
        let compressed = match self {
            Self::None => return Ok(()),
            Self::Gzip => {
                let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::new(GZIP_LEVEL));
                encoder.write_all(bytes)?;
                encoder.finish()?
            }
            Self::Zstd => {
                let mut compressor = zstd::bulk::Compressor::new(ZSTD_LEVEL)?;
                compressor.include_checksum(true)?;
                compressor.compress(bytes)?
            }
        };
        compressed.clone_into(bytes);
        Ok(())
    }
}
