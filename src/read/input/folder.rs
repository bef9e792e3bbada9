//! The inputs that paths stand for. A folder or a zip archive stands for its data files.

use std::collections::HashMap;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use super::Input;
#[cfg(feature = "zip")]
use super::archive::Archive;
use crate::error::{At, Error, Printable, Result, shown};
use crate::read::vocabulary::Vocabulary;
use crate::text::units::grouped;

/// The files that hold the answers to an `.in` file of the same name.
const LABEL_EXTENSIONS: [&str; 2] = ["ans", "out"];
/// What Spark leaves in a folder that it has written.
const LEFTOVERS: [&str; 3] = ["__MACOSX", "_temporary", "_SUCCESS"];
/// How Hive and Spark name the folder of the records whose value is null.
const NULL_PARTITION: &str = "__HIVE_DEFAULT_PARTITION__";
/// What `generate` puts at the top of a data set's folder.
pub(crate) const DATA_SET_CARD: &str = "README.md";
pub(crate) const DATA_SET_MANIFEST: &str = ".dungeondp.json";
const MOST_NAMED: usize = 20;

#[derive(Clone, Default)]
pub(crate) struct Listing {
    pub inputs: Vec<Input>,
    /// The files of folders that are no data files.
    pub passed_over: Vec<String>,
    pub has_folder: bool,
}

/// A file in a folder or an archive.
struct Found {
    /// From that folder or archive on.
    path: PathBuf,
    input: Input,
}

impl Listing {
    /// `-`, or no path at all, is standard input.
    pub fn new(paths: &[PathBuf], vocabulary: &Vocabulary) -> Result<Self> {
        if paths.is_empty() {
            return Ok(Self::of(Input::stdin()));
        }
        let mut all = Self::default();
        for path in paths {
            let listing = list(path, vocabulary).in_file(&path.display().to_string())?;
            all.inputs.extend(listing.inputs);
            all.passed_over.extend(listing.passed_over);
            all.has_folder |= listing.has_folder;
        }
        Ok(all)
    }

    pub fn of(input: Input) -> Self {
        Self {
            inputs: vec![input],
            ..Self::default()
        }
    }

    /// Whether results must say which file they are from.
    pub fn has_several_files(&self) -> bool {
        self.has_folder || self.inputs.len() > 1
    }

    /// Names the files that were passed over, if there are any.
    pub fn warning(&self) -> Option<String> {
        if self.passed_over.is_empty() {
            return None;
        }
        let named = self.passed_over.iter().take(MOST_NAMED);
        let mut names: Vec<_> = named.map(|name| Printable(name).to_string()).collect();
        if self.passed_over.len() > MOST_NAMED {
            names.push(format!(
                "and {} more",
                grouped((self.passed_over.len() - MOST_NAMED) as u64)
            ));
        }
        Some(format!(
            "passed over as no data files: {}",
            names.join(", ")
        ))
    }
}

fn list(path: &Path, vocabulary: &Vocabulary) -> Result<Listing> {
    if path.as_os_str() == "-" {
        return Ok(Listing::of(Input::stdin()));
    }
    if fs::metadata(path)?.is_dir() {
        // The folder's own name may be a partition too.
        let parent = path.parent().unwrap_or(path);
        let found = |file: PathBuf| Found {
            path: file.strip_prefix(parent).unwrap_or(&file).to_owned(),
            input: Input::path(file),
        };
        let mut files = files_in(path)?;
        files.retain(|file| !is_own_card(file));
        return data_files(files.into_iter().map(found).collect(), vocabulary);
    }
    #[cfg(feature = "zip")]
    if let Some(archive) = Archive::at(path)?.filter(|archive| !archive.is_workbook()) {
        return list_archive(&archive, vocabulary);
    }
    let mut input = Input::path(path.to_owned());
    let labels = label_paths(path).find(|sibling| sibling.is_file());
    input.labels = labels.map(|labels| Box::new(Input::path(labels)));
    Ok(Listing::of(input))
}

#[cfg(feature = "zip")]
pub(super) fn list_archive(archive: &Archive, vocabulary: &Vocabulary) -> Result<Listing> {
    let mut files = Vec::new();
    for member in archive.members()? {
        let path = PathBuf::from(&member.name);
        if !path
            .components()
            .any(|part| matches!(part, std::path::Component::Normal(name) if is_hidden(name)))
        {
            let name = format!("{}/{}", member.archive_name(), member.name);
            let input = Input::new(name, super::Place::Member(member));
            files.push(Found { path, input });
        }
    }
    // Beside its samples, an Inspect log has only summaries of them.
    let is_sample = |file: &Found| file.path.starts_with("samples");
    let is_summary =
        |file: &Found| file.path.starts_with("_journal") || file.path == Path::new("header.json");
    if files.iter().any(is_summary) && files.iter().any(is_sample) {
        files.retain(is_sample);
    }
    files.sort_by(|one, other| one.path.cmp(&other.path));
    data_files(files, vocabulary)
}

/// Whether `generate` has written this card, so that it needs no warning.
fn is_own_card(file: &Path) -> bool {
    file.ends_with(DATA_SET_CARD) && file.with_file_name(DATA_SET_MANIFEST).is_file()
}

/// Picks the data files, each with its labels and partitions.
fn data_files(files: Vec<Found>, vocabulary: &Vocabulary) -> Result<Listing> {
    let is_data = |file: &Found| {
        vocabulary
            .extensions
            .contains(&format_extension(&file.path).as_str())
    };
    let (data, others): (Vec<_>, Vec<_>) = files.into_iter().partition(is_data);
    if data.is_empty() {
        return Err(Error::usage(format_args!(
            "no data files (.{})",
            vocabulary.extensions.join(", .")
        )));
    }
    let mut others: HashMap<_, _> = others
        .into_iter()
        .map(|file| (file.path, file.input))
        .collect();
    let mut inputs = Vec::new();
    for Found { path, mut input } in data {
        input.labels = label_paths(&path)
            .find_map(|labels| others.remove(&labels))
            .map(Box::new);
        input.partitions = partitions(&path);
        // Where the `.ans` files are the data, the `.in` files beside them are no surprise.
        others.remove(&path.with_extension("in"));
        inputs.push(input);
    }
    let mut passed_over: Vec<_> = others.into_values().map(|input| input.name).collect();
    passed_over.sort();
    Ok(Listing {
        inputs,
        passed_over,
        has_folder: true,
    })
}

/// Where the answers to this file may be, if it is an `.in` file.
fn label_paths(path: &Path) -> impl Iterator<Item = PathBuf> {
    let is_in = path
        .extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("in"));
    let extensions = if is_in { &LABEL_EXTENSIONS[..] } else { &[] };
    extensions
        .iter()
        .map(|extension| path.with_extension(extension))
}

/// The fields of a file under folders such as `split=train/level=3`.
fn partitions(file: &Path) -> Vec<(String, String)> {
    let decoded = |text: &str| {
        percent_encoding::percent_decode_str(text)
            .decode_utf8_lossy()
            .into_owned()
    };
    let mut partitions = Vec::new();
    for folder in file.parent().into_iter().flatten() {
        match folder.to_string_lossy().split_once('=') {
            None | Some(("", _)) => {}
            Some((key, NULL_PARTITION)) => partitions.push((decoded(key), String::new())),
            Some((key, value)) => partitions.push((decoded(key), decoded(value))),
        }
    }
    partitions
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
        .or(name.strip_suffix(".zst"))
        .unwrap_or(&name);
    name.rsplit_once('.')
        .map_or("", |(_, extension)| extension)
        .to_owned()
}

/// `~` starts the lock file of a workbook that is open.
fn is_hidden(name: &std::ffi::OsStr) -> bool {
    let name = name.to_string_lossy();
    name.starts_with(['.', '~']) || LEFTOVERS.contains(&name.as_ref())
}

/// The files in and under a folder, in name order, apart from hidden ones. A link to a folder is not
/// followed.
fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder).and_then(Iterator::collect::<io::Result<Vec<_>>>);
    let mut entries = entries.at(shown(folder))?;
    entries.retain(|entry| !is_hidden(&entry.file_name()));
    entries.sort_by_cached_key(fs::DirEntry::file_name);
    let mut files = Vec::new();
    for entry in entries {
        let path = entry.path();
        if entry.file_type().at(shown(&path))?.is_dir() {
            files.extend(files_in(&path)?);
        } else {
            files.push(path);
        }
    }
    Ok(files)
}
