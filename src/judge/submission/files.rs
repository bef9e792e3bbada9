//! The files in a folder or a zip archive, and in the archives that students have put there.
//!
//! Nothing is unpacked to disk, so a name is only ever text.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use crate::error::{At, Error, Result, shown};

/// The most bytes of a file that is read.
const MAX_FILE: u64 = 4 << 20;
/// Folders that tools fill, which hold nobody's work.
const TOOL_FOLDERS: [&str; 7] = [
    "__MACOSX",
    "__pycache__",
    "node_modules",
    "site-packages",
    "CMakeFiles",
    "venv",
    "_temporary",
];

pub(super) struct Entry {
    /// The names that lead to it, from the folder or archive that was given.
    pub path: Vec<String>,
    pub content: Content,
}

pub(super) enum Content {
    /// Also an archive that could be opened.
    Folder,
    Bytes(Vec<u8>),
    Unwanted,
    Unreadable(Error),
}

impl Entry {
    pub fn name(&self) -> &str {
        self.path.last().map_or("", String::as_str)
    }

    pub fn is_folder(&self) -> bool {
        matches!(self.content, Content::Folder)
    }
}

/// In lower case; empty if there is none.
pub(super) fn extension(name: &str) -> String {
    match name.rsplit_once('.') {
        Some((_, extension)) => extension.to_lowercase(),
        None => String::new(),
    }
}

pub(super) fn is_archive(name: &str) -> bool {
    extension(name) == "zip"
}

/// `ada.zip` is Ada's, but the dot of a folder `ada.lovelace` is part of her name.
pub(super) fn without_archive_extension(name: &str) -> &str {
    match name.rsplit_once('.') {
        Some((stem, _)) if is_archive(name) => stem,
        _ => name,
    }
}

/// `~$` starts the lock file of a document that is open.
fn is_hidden(name: &str) -> bool {
    name.starts_with('.') || name.starts_with("~$") || TOOL_FOLDERS.contains(&name)
}

/// Everything in the folder or archive, in name order. Only the files whose names are wanted are
/// read. What is wrong with one of them is no error, but that file's content.
pub(super) fn entries(root: &Path, is_wanted: &dyn Fn(&str) -> bool) -> Result<Vec<Entry>> {
    let mut walk = Walk {
        is_wanted,
        entries: Vec::new(),
    };
    if root.is_dir() {
        walk.folder(root, &[]).at(shown(root))?;
    } else {
        walk.archive_file(root, &[]).at(shown(root))?;
    }
    walk.entries.sort_by(|one, other| one.path.cmp(&other.path));
    Ok(walk.entries)
}

pub(super) fn read_file(path: &Path) -> Result<Vec<u8>> {
    read_at_most(File::open(path)?, MAX_FILE)
}

fn read_at_most(input: impl Read, limit: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    input.take(limit + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit {
        return Err(Error::limit(format_args!(
            "the file passes the limit of {} MiB",
            limit >> 20
        )));
    }
    Ok(bytes)
}

struct Walk<'a> {
    is_wanted: &'a dyn Fn(&str) -> bool,
    entries: Vec<Entry>,
}

impl Walk<'_> {
    fn add(&mut self, path: Vec<String>, content: Result<Content>) {
        let content = content.unwrap_or_else(Content::Unreadable);
        self.entries.push(Entry { path, content });
    }

    fn folder(&mut self, folder: &Path, above: &[String]) -> Result<Content> {
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            let name = entry.file_name().to_string_lossy().into_owned();
            if is_hidden(&name) {
                continue;
            }
            let place = entry.path();
            // A link deeper down may lead in a circle.
            let follows_links = above.is_empty();
            let is_folder = entry.file_type()?.is_dir() || (follows_links && place.is_dir());
            let path = [above, std::slice::from_ref(&name)].concat();
            let content = if is_folder {
                self.folder(&place, &path)
            } else {
                self.file(&place, &name, &path)
            };
            self.add(path, content);
        }
        Ok(Content::Folder)
    }

    fn file(&mut self, place: &Path, name: &str, path: &[String]) -> Result<Content> {
        if !is_archive(name) && !(self.is_wanted)(name) {
            return Ok(Content::Unwanted);
        }
        // Opening a pipe would wait for ever.
        if !fs::metadata(place)?.is_file() {
            return Err(Error::invalid("this is no regular file"));
        }
        if is_archive(name) {
            return self.archive_file(place, path);
        }
        read_file(place).map(Content::Bytes)
    }

    #[cfg(not(feature = "zip"))]
    fn archive_file(&mut self, _place: &Path, _above: &[String]) -> Result<Content> {
        Err(Error::usage("reading this file needs the `zip` feature"))
    }
}

#[cfg(feature = "zip")]
mod archive {
    use std::io::{BufReader, Cursor, Seek};

    use zip::ZipArchive;

    use super::*;

    /// The most bytes that are unpacked from an archive of a class, and from a student's own.
    const MAX_FROM_CLASS: u64 = 4 << 30;
    const MAX_FROM_STUDENT: u64 = 64 << 20;
    /// How many archives may lie inside each other.
    const MAX_DEPTH: usize = 3;

    /// So that all archives share one copy of the code.
    trait Seekable: Read + Seek {}
    impl<T: Read + Seek> Seekable for T {}

    impl Walk<'_> {
        pub(super) fn archive_file(&mut self, place: &Path, above: &[String]) -> Result<Content> {
            let mut bytes_left = if above.is_empty() {
                MAX_FROM_CLASS
            } else {
                MAX_FROM_STUDENT
            };
            let mut file = BufReader::new(File::open(place)?);
            self.archive(&mut file, above, &mut bytes_left)
        }

        fn archive(
            &mut self,
            bytes: &mut dyn Seekable,
            above: &[String],
            bytes_left: &mut u64,
        ) -> Result<Content> {
            let mut zip = ZipArchive::new(bytes)?;
            for index in 0..zip.len() {
                let member = zip.by_index_data(index)?;
                let mut is_folder = member.is_dir();
                let mut names = names_in(&member.name()?);
                // The folder above stays, since it may be all that tells of a student.
                if let Some(hidden) = names.iter().position(|name| is_hidden(name)) {
                    names.truncate(hidden);
                    is_folder = true;
                }
                if names.is_empty() {
                    continue;
                }
                let path = [above, &names].concat();
                let content = if is_folder {
                    Ok(Content::Folder)
                } else {
                    self.member(&mut zip, index, &path, bytes_left)
                };
                self.add(path, content);
            }
            Ok(Content::Folder)
        }

        fn member(
            &mut self,
            zip: &mut ZipArchive<&mut dyn Seekable>,
            index: usize,
            path: &[String],
            bytes_left: &mut u64,
        ) -> Result<Content> {
            let name = path.last().map_or("", String::as_str);
            if !is_archive(name) {
                if !(self.is_wanted)(name) {
                    return Ok(Content::Unwanted);
                }
                return unpack(zip, index, MAX_FILE, bytes_left).map(Content::Bytes);
            }
            if path.iter().filter(|name| is_archive(name)).count() >= MAX_DEPTH {
                return Err(Error::limit("too many archives lie inside each other"));
            }
            let inner = unpack(zip, index, MAX_FROM_STUDENT, bytes_left)?;
            let allowed = MAX_FROM_STUDENT.min(*bytes_left);
            let mut inner_left = allowed;
            let content = self.archive(&mut Cursor::new(inner), path, &mut inner_left);
            *bytes_left -= allowed - inner_left;
            content
        }
    }

    fn unpack(
        zip: &mut ZipArchive<&mut dyn Seekable>,
        index: usize,
        limit: u64,
        bytes_left: &mut u64,
    ) -> Result<Vec<u8>> {
        if *bytes_left == 0 {
            return Err(Error::limit(format_args!(
                "the archive unpacks to more than the limit: {} MiB for a student, {} GiB in all",
                MAX_FROM_STUDENT >> 20,
                MAX_FROM_CLASS >> 30
            )));
        }
        let bytes = read_at_most(zip.by_index(index)?, limit);
        let unpacked = bytes.as_ref().map_or(limit, |bytes| bytes.len() as u64);
        *bytes_left = bytes_left.saturating_sub(unpacked);
        bytes
    }

    /// The parts of a member's name. Some Windows tools write their own separator. `..` leads
    /// nowhere, and is dropped.
    fn names_in(name: &str) -> Vec<String> {
        name.split(['/', '\\'])
            .filter(|part| !matches!(*part, "" | "." | ".."))
            .map(str::to_owned)
            .collect()
    }
}
