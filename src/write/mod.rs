//! From results to bytes. Workers encode rows; a sink writes them in order.

mod aligned;
mod cases;
mod columns;
mod encoder;
mod npy;
mod parquet;
mod report;
mod sink;
mod spell;
mod target;

use std::path::Path;

pub(crate) use columns::{
    COLS, Column, GRID, Kind, Layout, MIN_HEALTH, ROUTE, ROWS, Schema, TABLE, column,
};
pub(crate) use encoder::{Encoded, Encoder, Item};
pub(crate) use report::Report;
pub(crate) use sink::Sink;
pub(crate) use spell::GridStyle;
pub(crate) use target::{Captured, TEMPORARY_PREFIX, Target, same_place};

use crate::read::input::format_extension;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Format {
    #[value(alias = "ndjson")]
    Jsonl,
    Json,
    Csv,
    Tsv,
    /// Aligned for a terminal.
    Table,
    Parquet,
    Matrix,
    Judge,
    Npy,
    /// A folder of `.in` and `.ans` files.
    Cases,
}

impl Format {
    pub fn of_path(path: &Path) -> Option<Self> {
        Some(match format_extension(path).as_str() {
            "jsonl" | "ndjson" => Self::Jsonl,
            "json" => Self::Json,
            "csv" => Self::Csv,
            "tsv" => Self::Tsv,
            "parquet" => Self::Parquet,
            "npy" => Self::Npy,
            "in" => Self::Judge,
            _ => return None,
        })
    }

    pub fn extension(self) -> &'static str {
        match self {
            Self::Jsonl => "jsonl",
            Self::Json => "json",
            Self::Csv | Self::Matrix => "csv",
            Self::Tsv => "tsv",
            Self::Parquet => "parquet",
            Self::Npy => "npy",
            Self::Table | Self::Judge | Self::Cases => "txt",
        }
    }

    /// Whether the format has no place for ids, results or errors.
    #[inline]
    pub fn holds_only_grids(self) -> bool {
        matches!(self, Self::Matrix | Self::Judge | Self::Npy | Self::Cases)
    }
}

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

    /// Makes `bytes` one whole member or frame. Readers join them, so each worker can pack its own.
    fn pack(self, bytes: &mut Vec<u8>) -> std::io::Result<()> {
        use std::io::Write;
        let packed = match self {
            Self::None => return Ok(()),
            Self::Gzip => {
                // Higher levels take several times as long on digits, for a few percent.
                let mut packer =
                    flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::new(3));
                packer.write_all(bytes)?;
                packer.finish()?
            }
            Self::Zstd => {
                let mut packer = zstd::bulk::Compressor::new(1)?;
                packer.include_checksum(true)?;
                packer.compress(bytes)?
            }
        };
        packed.clone_into(bytes);
        Ok(())
    }
}
