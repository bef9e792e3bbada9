//! How the files of a class are arranged: which of them are one student's.

use std::collections::HashMap;

use super::files::{Content, Entry, is_archive, without_archive_extension};
use crate::class::platform::{
    GRADESCOPE_METADATA, Student, gradescope_submitters, is_gradescope_folder,
};
use crate::text::decode::utf8;

pub(super) struct Layout {
    /// The name of the folder or archive that was given.
    root: String,
    /// The folders that only wrap the class, as `submissions/` does in many an archive.
    wrappers: Vec<String>,
    submitters: HashMap<String, Vec<Student>>,
}

pub(super) enum Owner {
    /// The first `depth` names of the path are the folder or the upload of these students.
    Students {
        students: Vec<Student>,
        depth: usize,
    },
    /// A file that lies beside the students' folders, and whose name is no platform's.
    Loose,
    /// A wrapper, or what a platform has added.
    Nobody,
}

impl Owner {
    fn one(student: Student, depth: usize) -> Self {
        let students = vec![student];
        Self::Students { students, depth }
    }
}

impl Layout {
    /// `is_work` tells by its name whether a file is a program, in any language, and `is_enrolled`
    /// whether a roster has a name.
    pub fn of(
        root: &str,
        entries: &[Entry],
        is_work: &dyn Fn(&str) -> bool,
        is_enrolled: &dyn Fn(&str) -> bool,
    ) -> Self {
        let mut layout = Self {
            root: root.to_owned(),
            wrappers: Vec::new(),
            submitters: HashMap::new(),
        };
        while let Some(wrapper) = layout.next_wrapper(entries, is_work)
            && !is_enrolled(&wrapper)
        {
            layout.wrappers.push(wrapper);
        }
        for entry in entries {
            if let Content::Bytes(text) = &entry.content
                && layout.is_metadata(entry)
            {
                layout.submitters = gradescope_submitters(&utf8(text));
            }
        }
        layout
    }

    fn is_metadata(&self, entry: &Entry) -> bool {
        entry.name() == GRADESCOPE_METADATA && entry.path.len() == self.wrappers.len() + 1
    }

    /// The only folder at the top, if it holds the work of several and is no student's own.
    fn next_wrapper(&self, entries: &[Entry], is_work: &dyn Fn(&str) -> bool) -> Option<String> {
        let mut only_folder = None;
        let mut programs_inside = 0;
        let mut has_subfolder = false;
        for entry in entries {
            let Some([top, below @ ..]) = entry.path.strip_prefix(&self.wrappers[..]) else {
                continue;
            };
            let is_students = self.on_platform(top).is_some() || is_gradescope_folder(top);
            let is_loose_file = below.is_empty() && !entry.is_folder();
            if is_students || (is_loose_file && (is_work(top) || is_archive(top))) {
                return None;
            }
            if is_loose_file {
                continue;
            }
            if *only_folder.get_or_insert(top) != top {
                return None;
            }
            has_subfolder |= below.len() > 1 && below[0] != "src";
            if below.len() == 1 && is_work(entry.name()) && !is_part_of_a_project(entry.name()) {
                programs_inside += 1;
            }
        }
        if has_subfolder || programs_inside > 1 {
            return only_folder.cloned();
        }
        None
    }

    /// The student whom a name at the top of the class stands for.
    fn on_platform(&self, name: &str) -> Option<Student> {
        let class_folder = self.wrappers.last().unwrap_or(&self.root);
        // Canvas's names end as the upload's did. A folder `cs_101_2024_fall` is none of them.
        let is_upload = name.contains('.');
        if is_upload && let Some(student) = Student::of_file(name) {
            return Some(student);
        }
        Student::of_moodle(name).or_else(|| Student::of_github(class_folder, name))
    }

    pub fn owner(&self, entry: &Entry) -> Owner {
        if let Some(student) = Student::of_moodle(&self.root) {
            return Owner::one(student, 0);
        }
        let Some([top, below @ ..]) = entry.path.strip_prefix(&self.wrappers[..]) else {
            let is_beside_wrapper = !entry.is_folder();
            return if is_beside_wrapper {
                Owner::Loose
            } else {
                Owner::Nobody
            };
        };
        let depth = self.wrappers.len() + 1;
        if let Some(students) = self.submitters.get(top) {
            let students = students.clone();
            return Owner::Students { students, depth };
        }
        if let Some(student) = self.on_platform(top) {
            return Owner::one(student, depth);
        }
        // Each section of a course may have a download of its own.
        if let Some(student) = below.first().and_then(|name| in_section(name)) {
            return Owner::one(student, depth + 1);
        }
        if self.is_metadata(entry) {
            return Owner::Nobody;
        }
        if is_archive(top) {
            return Owner::one(Student::named(without_archive_extension(top)), depth);
        }
        if below.is_empty() && !entry.is_folder() {
            return Owner::Loose;
        }
        Owner::one(Student::named(top), depth)
    }
}

/// Whether a file is named for its job, as `sol.py` and `test_sol.py` are, and not for a student.
fn is_part_of_a_project(name: &str) -> bool {
    const JOBS: [&str; 6] = ["sol", "solution", "main", "test", "tests", "utils"];
    let name = name.to_lowercase();
    let stem = name.split('.').next().unwrap_or(&name);
    JOBS.contains(&stem) || stem.starts_with("test_") || stem.ends_with("_test")
}

/// Here a student's own `hw_1_2_final.py` or `hw_2024_01_final.py` must not pass for one of
/// Canvas's names, whose ids are long.
fn in_section(name: &str) -> Option<Student> {
    const LEAST_DIGITS: usize = 4;
    let is_long_id = |part: &&str| part.len() >= LEAST_DIGITS && part.parse::<u64>().is_ok();
    if name.split('_').filter(is_long_id).count() >= 2 {
        return Student::of_file(name);
    }
    Student::of_moodle(name)
}
