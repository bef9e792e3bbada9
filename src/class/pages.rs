//! A folder with a page for each student. Their names never decide more than a file's name in it.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

use super::identity::{Identity, folded};
use super::list_names;
use crate::error::{At, Result, shown};

/// The most bytes of a name that go into that of a file. File systems allow 255.
const MAX_STEM: usize = 100;

/// Names that Windows keeps for devices, whatever the extension.
const DEVICES: [&str; 4] = ["con", "prn", "aux", "nul"];
const NUMBERED_DEVICES: [&str; 2] = ["com", "lpt"];

pub(crate) struct Pages {
    folder: PathBuf,
    /// One for each student, in their order.
    pub paths: Vec<PathBuf>,
}

impl Pages {
    /// Gives each student a file of their own, also where the file system ignores case.
    pub fn new(folder: &Path, students: &[Identity]) -> Self {
        let mut taken = HashSet::new();
        let mut last_numbers: HashMap<String, usize> = HashMap::new();
        let mut paths = Vec::new();
        for stem in stems_of(students) {
            let number = last_numbers.entry(folded(&stem)).or_insert(1);
            let mut file = format!("{stem}.html");
            while !taken.insert(folded(&file)) {
                *number += 1;
                file = format!("{stem}~{number}.html");
            }
            paths.push(folder.join(file));
        }
        Self {
            folder: folder.to_owned(),
            paths,
        }
    }

    pub fn create_folder(&self) -> Result<()> {
        fs::create_dir_all(&self.folder).at(shown(&self.folder))
    }

    /// Names the folder's other pages, which could be handed out by mistake.
    pub fn warning_of_others(&self) -> Option<String> {
        let own: HashSet<_> = self.paths.iter().collect();
        let mut others = Vec::new();
        for entry in fs::read_dir(&self.folder).ok()?.flatten() {
            let path = entry.path();
            if path.extension().is_some_and(|found| found == "html") && !own.contains(&path) {
                others.push(entry.file_name().to_string_lossy().into_owned());
            }
        }
        if others.is_empty() {
            return None;
        }
        others.sort();
        Some(format!(
            "{} also holds pages that are not from this run: {}",
            shown(&self.folder),
            list_names(&others)
        ))
    }
}

/// Namesakes get their numbers too, or nobody could tell whose page is whose.
fn stems_of(students: &[Identity]) -> Vec<String> {
    let mut counts = HashMap::<String, usize>::new();
    for student in students {
        *counts.entry(folded(&stem_of(&student.name))).or_default() += 1;
    }
    let stem_for = |student: &Identity| {
        let stem = stem_of(&student.name);
        match student.other_name() {
            Some(other) if counts[&folded(&stem)] > 1 => stem_of(&format!("{stem} {other}")),
            _ => stem,
        }
    };
    students.iter().map(stem_for).collect()
}

/// Keeps letters, digits and the signs of an address, and puts one `_` for whatever is between.
fn stem_of(name: &str) -> String {
    let is_kept = |letter: char| letter.is_alphanumeric() || "@.-".contains(letter);
    let name: String = name.nfc().collect();
    let parts = name.split(|letter| !is_kept(letter));
    let parts: Vec<_> = parts.filter(|part| !part.is_empty()).collect();
    let joined = parts.join("_");
    // A dot would hide the file, and a hyphen would pass for an option.
    let stem = joined.trim_start_matches(['.', '-', '_']);
    let stem = &stem[..stem.floor_char_boundary(MAX_STEM)];
    if stem.is_empty() {
        return "student".to_owned();
    }
    if is_device(stem) {
        return format!("_{stem}");
    }
    stem.to_owned()
}

fn is_device(stem: &str) -> bool {
    let first = stem.split('.').next().unwrap_or(stem).to_lowercase();
    match first.strip_suffix(char::is_numeric) {
        Some(device) => NUMBERED_DEVICES.contains(&device),
        None => DEVICES.contains(&first.as_str()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_name_gets_its_own_file_in_the_folder() {
        let long = "é".repeat(300);
        let cut = format!("{}.html", "é".repeat(50));
        let names_and_files = [
            ("s1@example.org", "s1@example.org.html"),
            ("S1@Example.org", "S1@Example.org~2.html"),
            ("a/b", "a_b.html"),
            ("a\\b", "a_b~2.html"),
            ("a_b~2", "a_b_2.html"),
            ("../../up", "up.html"),
            ("..", "student.html"),
            ("/", "student~2.html"),
            ("COM1.x", "_COM1.x.html"),
            (&long, &cut),
        ];
        let folder = Path::new("pages");
        let pages = Pages::new(
            folder,
            &names_and_files.map(|(name, _)| Identity::named(name)),
        );
        let expected = names_and_files.map(|(_, file)| folder.join(file));
        assert_eq!(pages.paths, expected);
    }
}
