//! Whose each file of answers is, by its path.

use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::path::Path;

use super::identity::{Identity, Kind};
use super::platform::Student;

/// By a platform's naming, else by the file's own name or that of its folder.
pub(crate) fn students_of_files(files: &[&str]) -> Vec<Identity> {
    let paths: Vec<_> = files.iter().map(Path::new).collect();
    let has_folder_each = has_folder_each(&paths);
    let student_of = |path: &&Path| {
        let folder = text(path.parent().and_then(Path::file_name));
        let file = text(path.file_name());
        if let Some(student) = Student::of_download(&folder, &file) {
            return student.identity();
        }
        if has_folder_each && !folder.is_empty() {
            return Identity::named(&folder);
        }
        let mut student = Identity::named(&text(path.file_stem()));
        // A folder `101` is more likely a course than the student with that number.
        if folder.contains(char::is_alphabetic) {
            student.add(Kind::Name, &folder);
        }
        student
    };
    paths.iter().map(student_of).collect()
}

/// Whether most folders have a file of one name, as `student-01/answers.csv` and
/// `student-02/answers.csv` do.
fn has_folder_each(paths: &[&Path]) -> bool {
    let mut folders = HashSet::new();
    let mut folders_with = HashMap::<_, HashSet<_>>::new();
    for path in paths {
        folders.insert(path.parent());
        let same_name = folders_with.entry(path.file_stem()).or_default();
        same_name.insert(path.parent());
    }
    let most = folders_with.values().map(HashSet::len).max().unwrap_or(0);
    // Two sections' folders may each have a student of one name, beside many others.
    most > 1 && 2 * most > folders.len() && paths.len() <= 2 * folders.len()
}

fn text(name: Option<&OsStr>) -> String {
    name.unwrap_or_default().display().to_string()
}
