//! From the paths that a teacher names to the programs in them, each with its student.
//!
//! No student is dropped: one who has nothing to run gets a submission that says why.

mod files;
mod layout;

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{self, Path, PathBuf};

use crate::class::identity::Identity;
use crate::class::platform::GRADESCOPE_METADATA;
pub(crate) use crate::class::platform::Student;
use crate::class::roster::Roster;
use files::{Content, Entry, extension, is_archive, without_archive_extension};
use layout::{Layout, Owner};

use super::language::{LANGUAGES, Language};
use super::program::Program;
use super::run_rule::RunRule;
use crate::error::{At, Error, Printable, Result, shown};

/// Source files that need `--run`.
const OTHER_LANGUAGES: &str = "\
    adb asm awk bas bash clj cob coffee cr cs cu d dart el elm erl ex exs f f90 f95 fs fsx gleam \
    groovy hs hx ipynb jl jsx kt kts lean lhs lisp lua m ml mm mojo nim odin pas php pl pro ps1 r \
    raku rb rkt sc scala scm sh sml sql swift tcl ts tsx v vb zig";
const MAX_NAMED: usize = 20;
/// A student who uploads a whole library must not hold up the class.
const MAX_PROGRAMS_OF_A_STUDENT: usize = 50;

pub(crate) struct SubmittedProgram {
    /// The path of the program, or of a student's folder with nothing to run.
    pub name: String,
    /// A student with several programs has a submission for each. A command has no student.
    pub student: Option<Student>,
    /// An error says why there is nothing to run.
    pub program: Result<Program>,
}

pub(crate) struct SubmittedPrograms {
    pub list: Vec<SubmittedProgram>,
    /// The files on disk that they come from.
    pub files: Vec<PathBuf>,
    /// Notes, and whatever else is no program.
    passed_over: Vec<String>,
}

impl SubmittedPrograms {
    pub fn of_command(program: Program) -> Self {
        let files = program.named_files();
        let name = program.command_line();
        let submission = SubmittedProgram {
            name,
            student: None,
            program: Ok(program),
        };
        Self {
            list: vec![submission],
            files,
            passed_over: Vec::new(),
        }
    }

    /// Work in which no program was found.
    pub fn of_nothing(paths: &[PathBuf], error: Error) -> Self {
        let submission = SubmittedProgram {
            name: "submission".to_owned(),
            student: None,
            program: Err(error),
        };
        Self {
            list: vec![submission],
            files: paths.to_vec(),
            passed_over: Vec::new(),
        }
    }

    /// A folder or a zip archive stands for the programs in it, in name order.
    pub fn find(paths: &[PathBuf], rules: &[RunRule], roster: Option<&Roster>) -> Result<Self> {
        let mut finder = Finder {
            rules,
            roster,
            found: Self {
                list: Vec::new(),
                files: paths.to_vec(),
                passed_over: Vec::new(),
            },
            loose: Vec::new(),
        };
        for path in paths {
            let is_folder = fs::metadata(path).at(shown(path))?.is_dir();
            if is_folder || is_archive(&file_name(path)) {
                finder.add_class(path, paths.len())?;
            } else {
                finder.add_file(path);
            }
        }
        finder.name_loose_files();
        Ok(finder.found)
    }

    /// Names the files that were passed over, if there are any.
    pub fn warning(&self) -> Option<String> {
        if self.passed_over.is_empty() {
            return None;
        }
        let names = some_of(&self.passed_over);
        Some(format!("passed over as no programs: {names}"))
    }
}

fn some_of(names: &[String]) -> String {
    let named = names.iter().take(MAX_NAMED);
    let mut shown: Vec<_> = named.map(|name| Printable(name).to_string()).collect();
    if names.len() > MAX_NAMED {
        shown.push(format!("and {} more", names.len() - MAX_NAMED));
    }
    shown.join(", ")
}

/// The last name of the path, also if that is written `.`.
fn file_name(path: &Path) -> String {
    let full_path = path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let name = full_path.file_name().unwrap_or_default();
    name.to_string_lossy().into_owned()
}

/// The name of the folder or archive that a file lies in.
fn folder_name(file: &Path) -> String {
    file_name(&file.with_file_name("."))
}

/// `ada.py` is Ada's. But `ada/sol.py` and `bob/sol.py` are not both Sol's, and `ada/knight.py` is
/// Ada's if a roster has her and no Knight.
fn owners_of_loose_files(files: &[&Path], is_enrolled: &dyn Fn(&str) -> bool) -> Vec<String> {
    let stem = |file: &Path| file.file_stem().unwrap_or_default().display().to_string();
    let mut folders_of = HashMap::<String, HashSet<PathBuf>>::new();
    for file in files {
        let folders = folders_of.entry(stem(file)).or_default();
        folders.insert(file.with_file_name(""));
    }
    let owner = |file: &&Path| {
        let stem = stem(file);
        let folder = without_archive_extension(&folder_name(file)).to_owned();
        let is_shared = folders_of[&stem].len() > 1;
        if is_shared || is_enrolled(&folder) && !is_enrolled(&stem) {
            folder
        } else {
            stem
        }
    };
    files.iter().map(owner).collect()
}

struct Finder<'a> {
    rules: &'a [RunRule],
    roster: Option<&'a Roster>,
    found: SubmittedPrograms,
    /// The submissions that have only their file's name to tell whose they are, by their index.
    loose: Vec<usize>,
}

/// What lies in one student's folder, or came in their uploads.
struct StudentFiles<'a> {
    student: Student,
    folder: &'a [String],
    entries: Vec<&'a Entry>,
}

impl Finder<'_> {
    fn rule(&self, name: &str) -> Option<&RunRule> {
        let extension = extension(name);
        self.rules.iter().find(|rule| rule.extension == extension)
    }

    fn is_runnable(&self, name: &str) -> bool {
        self.rule(name).is_some() || Language::of(name).is_some()
    }

    fn is_source(&self, name: &str) -> bool {
        let extension = extension(name);
        let mut others = OTHER_LANGUAGES.split_whitespace();
        self.is_runnable(name) || others.any(|other| other == extension)
    }

    fn is_enrolled(&self, name: &str) -> bool {
        let student = Identity::named(name);
        self.roster
            .is_some_and(|roster| roster.directory.find(&student).is_some())
    }

    /// Whether it gets a result, as a note or a folder does not.
    fn is_program(&self, entry: &Entry) -> bool {
        match entry.content {
            Content::Unreadable(_) => true,
            Content::Folder => false,
            Content::Bytes(_) | Content::Unwanted => self.is_source(entry.name()),
        }
    }

    fn program(&self, name: &str, bytes: Vec<u8>) -> Result<Program> {
        if let Some(rule) = self.rule(name) {
            return Ok(Program::Script(bytes, rule.clone()));
        }
        match Language::of(name) {
            Some(language) => Ok(Program::Source(bytes, language)),
            None => Err(unknown_language(name)),
        }
    }

    /// `None` for a note.
    fn program_of(&self, entry: &Entry) -> Option<Result<Program>> {
        let name = entry.name();
        match &entry.content {
            _ if !self.is_program(entry) => None,
            Content::Unreadable(error) => Some(Err(Error::invalid(error))),
            Content::Bytes(bytes) => Some(self.program(name, bytes.clone())),
            Content::Unwanted | Content::Folder => Some(Err(unknown_language(name))),
        }
    }

    fn add(&mut self, name: String, student: Option<Student>, program: Result<Program>) {
        if student.is_none() {
            self.loose.push(self.found.list.len());
        }
        self.found.list.push(SubmittedProgram {
            name,
            student,
            program,
        });
    }

    fn add_file(&mut self, path: &Path) {
        let name = file_name(path);
        let program = if self.is_runnable(&name) {
            files::read_file(path).and_then(|bytes| self.program(&name, bytes))
        } else {
            Err(unknown_language(&name))
        };
        let student = Student::of_download(&folder_name(path), &name);
        self.add(path.display().to_string(), student, program);
    }

    fn add_class(&mut self, root: &Path, paths_given: usize) -> Result<()> {
        let is_wanted = |name: &str| self.is_runnable(name) || name == GRADESCOPE_METADATA;
        let entries = match files::entries(root, &is_wanted) {
            Ok(entries) => entries,
            // In `judge class/*` it is one student's.
            Err(error) if paths_given > 1 => {
                self.add_failure(root, Error::invalid(error));
                return Ok(());
            }
            Err(error) => return Err(error),
        };
        if root.is_dir() {
            let places = entries.iter().map(|entry| place(root, &entry.path));
            let read = places.filter(|place| self.is_source(&file_name(place)));
            let read: Vec<_> = read.collect();
            self.found.files.extend(read);
        }

        let before = self.found.list.len();
        self.add_entries(root, &entries);
        if self.found.list.len() > before {
            return Ok(());
        }
        if paths_given == 1 {
            return Err(no_solution().at(shown(root)));
        }
        self.add_failure(root, no_solution());
        Ok(())
    }

    /// A student's folder or archive with nothing to run.
    fn add_failure(&mut self, root: &Path, error: Error) {
        let student = Student::named(without_archive_extension(&file_name(root)));
        self.add(root.display().to_string(), Some(student), Err(error));
    }

    fn add_entries(&mut self, root: &Path, entries: &[Entry]) {
        let layout = Layout::of(
            &file_name(root),
            entries,
            &|name| self.is_source(name),
            &|name| self.is_enrolled(name),
        );
        let mut parts = Vec::new();
        let mut index_of = HashMap::new();
        let mut sections = HashSet::new();
        for entry in entries {
            let (students, depth) = match layout.owner(entry) {
                Owner::Students { students, depth } => (students, depth),
                Owner::Loose => {
                    parts.push(Part::Loose(entry));
                    continue;
                }
                Owner::Nobody => continue,
            };
            let folder = &entry.path[..depth];
            sections.extend(folder.split_last().map(|(_, above)| above));
            for student in students {
                let index = *index_of.entry(student.clone()).or_insert(parts.len());
                if index == parts.len() {
                    parts.push(Part::Work(StudentFiles {
                        student,
                        folder,
                        entries: Vec::new(),
                    }));
                }
                if let Part::Work(work) = &mut parts[index] {
                    work.entries.push(entry);
                }
            }
        }
        for part in parts {
            match part {
                Part::Loose(entry) => self.add_entry(root, entry, None),
                // A folder of other students' work is no student.
                Part::Work(work) if sections.contains(work.folder) => {
                    for entry in work.entries {
                        self.add_entry(root, entry, None);
                    }
                }
                Part::Work(work) => self.add_work(root, work),
            }
        }
    }

    fn add_entry(&mut self, root: &Path, entry: &Entry, student: Option<Student>) {
        let name = place(root, &entry.path).display().to_string();
        match self.program_of(entry) {
            Some(program) => self.add(name, student, program),
            None if entry.is_folder() => {}
            None => self.found.passed_over.push(name),
        }
    }

    fn add_work(&mut self, root: &Path, work: StudentFiles<'_>) {
        let is_program = |entry: &&&Entry| self.is_program(entry);
        let programs = work.entries.iter().filter(is_program).count();
        // With no platform to tell, the folder may be a teacher's collection.
        let are_too_many = work.student.platform.is_some() && programs > MAX_PROGRAMS_OF_A_STUDENT;
        if programs > 0 && !are_too_many {
            for entry in work.entries {
                self.add_entry(root, entry, Some(work.student.clone()));
            }
            return;
        }
        let files = work.entries.iter().filter(|entry| !entry.is_folder());
        let names: Vec<_> = files.map(|entry| entry.name().to_owned()).collect();
        let error = if are_too_many {
            Error::limit(format_args!(
                "{programs} programs pass the limit of {MAX_PROGRAMS_OF_A_STUDENT} for one student; \
                 name the one to judge"
            ))
        } else if names.is_empty() {
            Error::invalid("nothing to run: no file was handed in")
        } else {
            Error::invalid(format_args!("nothing to run, only {}", some_of(&names)))
        };
        let name = place(root, work.folder).display().to_string();
        self.add(name, Some(work.student), Err(error));
    }

    fn name_loose_files(&mut self) {
        let path_of = |&index: &usize| Path::new(&self.found.list[index].name);
        let files: Vec<_> = self.loose.iter().map(path_of).collect();
        let owners = owners_of_loose_files(&files, &|name| self.is_enrolled(name));
        for (&index, name) in self.loose.iter().zip(owners) {
            self.found.list[index].student = Some(Student::named(&name));
        }
    }
}

/// The parts of a class, in the order of their first files.
enum Part<'a> {
    Loose(&'a Entry),
    Work(StudentFiles<'a>),
}

/// What an entry is called. Only in a folder is that a file's path too.
fn place(root: &Path, names: &[String]) -> PathBuf {
    let mut place = root.to_owned();
    place.extend(names);
    place
}

fn known_languages() -> String {
    let describe = |language: &Language| format!("{} (.{})", language.name, language.extensions[0]);
    let known: Vec<_> = LANGUAGES.iter().map(describe).collect();
    known.join(", ")
}

fn no_solution() -> Error {
    Error::invalid(format_args!(
        "no solution in {}; `--run 'EXT=COMMAND {{}}'` adds another language",
        known_languages()
    ))
}

fn unknown_language(name: &str) -> Error {
    match extension(name).as_str() {
        "" => no_solution(),
        "ipynb" => Error::invalid("a notebook is not run; save its solution as a .py file"),
        extension => Error::invalid(format_args!(
            "no language is known for .{0}; if it is a program that reads standard input, add \
             `--run '{0}=COMMAND {{}}'`",
            Printable(extension)
        )),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn files_of_one_name_belong_to_their_folders() {
        let files = [
            "class/ada.lovelace/sol.py",
            "class/ada.byron/sol.py",
            "class/bob.ZIP/sol.py",
            "class/eve.py",
            "class/kim/knight.py",
        ];
        let owners = owners_of_loose_files(&files.map(Path::new), &|name| name == "kim");
        assert_eq!(owners, ["ada.lovelace", "ada.byron", "bob", "eve", "kim"]);
    }
}
