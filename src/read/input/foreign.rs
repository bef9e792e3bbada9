//! Names the files that hold no dungeons as they stand, and says what to do with them.

use crate::error::{Error, Result};
use crate::text::lines;

/// How much of a file's start is looked at.
pub(crate) const HEAD_BYTES: usize = 4096;

const UNPACK: &str = "unpack it first; only gzip, zstd and zip are read as they are";
const EXPORT: &str = "export the grids as JSON Lines, CSV, Parquet or .npy";
const DOWNLOAD: &str = "download the raw file";

/// How a file starts, what it is, and the cure. None is text that a title could start with.
const SIGNATURES: &[(&[u8], &str, &str)] = &[
    (
        b"\xd0\xcf\x11\xe0",
        "an old Excel workbook (.xls) or another Office file",
        "save the sheet as .xlsx or CSV",
    ),
    (
        b"PK\x05\x06",
        "an empty zip archive",
        "name a file of dungeons",
    ),
    (b"BZh91AY&SY", "a bzip2 archive", UNPACK),
    (b"\xfd7zXZ\0", "an xz archive", UNPACK),
    (b"7z\xbc\xaf", "a 7-Zip archive", UNPACK),
    (b"Rar!\x1a", "a RAR archive", UNPACK),
    (b"\x04\x22\x4d\x18", "an LZ4 archive", UNPACK),
    (
        b"%PDF-",
        "a PDF document",
        "copy the grids into a text file",
    ),
    (b"{\\rtf", "an RTF document", "save it as plain text"),
    (b"\x89PNG", "a PNG image", EXPORT),
    (b"\xff\xd8\xff", "a JPEG image", EXPORT),
    (b"GIF87a", "a GIF image", EXPORT),
    (b"GIF89a", "a GIF image", EXPORT),
    (b"\x89HDF", "an HDF5 file", EXPORT),
    (b"MATLAB 5.0 MAT-file", "a MATLAB file", EXPORT),
    (b"MATLAB 7.3 MAT-file", "a MATLAB file", EXPORT),
    (b"SQLite format 3\0", "an SQLite database", EXPORT),
    (b"ARROW1\0", "an Arrow (Feather) file", EXPORT),
    (b"\xff\xff\xff\xff", "an Arrow stream", EXPORT),
    (b"\x80\x02", "a Python pickle", EXPORT),
    (b"\x80\x03", "a Python pickle", EXPORT),
    (b"\x80\x04", "a Python pickle", EXPORT),
    (b"\x80\x05", "a Python pickle", EXPORT),
    (b"\x7fELF", "a program", "name a file of dungeons"),
    (
        b"version https://git-lfs",
        "a Git LFS pointer",
        "fetch the real file with `git lfs pull`",
    ),
    (b"<?xml", "an XML document", EXPORT),
    (b"<!DOCTYPE", "an HTML page", DOWNLOAD),
    (b"<!doctype", "an HTML page", DOWNLOAD),
    (b"<html", "an HTML page", DOWNLOAD),
];

/// Refuses content that starts like no format that is read here.
pub(crate) fn refuse(head: &[u8]) -> Result<()> {
    let head = &head[..head.len().min(HEAD_BYTES)];
    let first_line = &head[..lines::end(head, 0).min(64)];
    let has_grid = memchr::memmem::find(head, b"[[").is_some();
    let (what, cure) = match SIGNATURES
        .iter()
        .find(|(signature, ..)| head.starts_with(signature))
    {
        Some(&(_, what, cure)) => (what, cure),
        None if head.get(257..262) == Some(b"ustar") && head.contains(&0) => {
            ("a tar archive", UNPACK)
        }
        None if first_line.contains(&0) && !has_grid => (
            "binary data, UTF-32, or UTF-16 with no byte-order mark",
            "save text as UTF-8, or export the grids as JSON Lines, CSV, Parquet or .npy",
        ),
        None => return Ok(()),
    };
    Err(Error::usage(format_args!("this is {what}; {cure}")))
}
