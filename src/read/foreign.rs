//! Names the files that hold no dungeons as they stand, and says what to do with them.

use memchr::memmem::find;

use crate::error::{Error, Result};

const AS_CSV: &str = "save the sheet as CSV";
const UNPACK: &str = "unpack it first; only gzip and zstd are read as they are";
const EXPORT: &str = "export the grids as JSON Lines, CSV, Parquet or .npy";

const SIGNATURES: &[(&[u8], &str, &str)] = &[
    (
        b"\xd0\xcf\x11\xe0",
        "an old Excel workbook (.xls) or another Office file",
        AS_CSV,
    ),
    (b"BZh", "a bzip2 archive", UNPACK),
    (b"\xfd7zXZ\0", "an xz archive", UNPACK),
    (b"7z\xbc\xaf", "a 7-Zip archive", UNPACK),
    (b"Rar!", "a RAR archive", UNPACK),
    (b"\x04\x22\x4d\x18", "an LZ4 archive", UNPACK),
    (b"%PDF", "a PDF document", "copy the grids into a text file"),
    (b"{\\rtf", "an RTF document", "save it as plain text"),
    (b"\x89PNG", "a PNG image", EXPORT),
    (b"\xff\xd8\xff", "a JPEG image", EXPORT),
    (b"GIF8", "a GIF image", EXPORT),
    (b"\x89HDF", "an HDF5 file", EXPORT),
    (b"MATLAB ", "a MATLAB file", EXPORT),
    (b"SQLite format", "an SQLite database", EXPORT),
    (b"ARROW1", "an Arrow (Feather) file", EXPORT),
    (b"\xff\xff\xff\xff", "an Arrow stream", EXPORT),
    (b"\x80\x02", "a Python pickle", EXPORT),
    (b"\x80\x03", "a Python pickle", EXPORT),
    (b"\x80\x04", "a Python pickle", EXPORT),
    (b"\x80\x05", "a Python pickle", EXPORT),
    (b"\x7fELF", "a program", "name a file of dungeons"),
    (b"\xff\xfe\0\0", "UTF-32 text", "save it as UTF-8"),
    (b"\0\0\xfe\xff", "UTF-32 text", "save it as UTF-8"),
    (
        b"version https://git-lfs",
        "a Git LFS pointer",
        "fetch the real file with `git lfs pull`",
    ),
    (b"<?xml", "an XML document", EXPORT),
    (b"<!DOCTYPE", "an HTML page", "download the raw file"),
    (b"<!doctype", "an HTML page", "download the raw file"),
    (b"<html", "an HTML page", "download the raw file"),
];

/// Refuses content that starts like no format that is read here.
pub(crate) fn refuse(head: &[u8]) -> Result<()> {
    let has = |name: &str| find(head, name.as_bytes()).is_some();
    let first_line = &head[..crate::text::lines::end(head, 0).min(64)];
    let (what, cure) = match SIGNATURES
        .iter()
        .find(|(signature, ..)| head.starts_with(signature))
    {
        Some(&(_, what, cure)) => (what, cure),
        None if head.starts_with(b"PK\x03\x04") || head.starts_with(b"PK\x05\x06") => match () {
            () if has("xl/") => ("an Excel workbook (.xlsx)", AS_CSV),
            () if has("opendocument.spreadsheet") => ("an OpenDocument workbook (.ods)", AS_CSV),
            () if has("word/") => ("a Word document (.docx)", "save it as plain text"),
            () if has(".npy") => ("a NumPy .npz archive", "unzip it and read the .npy files"),
            () => (
                "a zip archive, or a workbook such as .xlsx",
                "unzip it, or save the sheet as CSV",
            ),
        },
        None if head.get(257..262) == Some(b"ustar") => ("a tar archive", UNPACK),
        None if first_line.contains(&0) && !has("[[") => {
            ("binary data in an unknown format", EXPORT)
        }
        None => return Ok(()),
    };
    Err(Error::usage(format_args!("this is {what}; {cure}")))
}
