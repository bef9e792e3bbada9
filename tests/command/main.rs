//! The command, as its users run it.

mod classroom;
mod curricula;
#[cfg(unix)]
mod docs;
#[cfg(unix)]
mod faults;
mod generating;
mod grading;
mod joining;
#[cfg(unix)]
mod judging;
mod models;
mod progress;
mod solving;
#[cfg(unix)]
mod stressing;
mod writing;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;

const PROGRAM: &str = env!("CARGO_BIN_EXE_dungeondp");
/// The answers of every sample in `data/`.
const ANSWERS: [i64; 6] = [7, 7, 6, 2, 6, 2241];

/// A scratch folder with a copy of `data/`.
struct Folder(tempfile::TempDir);

struct Run {
    status: Option<i32>,
    out: String,
    err: String,
}

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// Ends each with a line feed.
fn lines(lines: &[&str]) -> String {
    lines.join("\n") + "\n"
}

fn copy_folder(from: &Path, to: &Path) {
    fs::create_dir(to).unwrap();
    for entry in fs::read_dir(from).unwrap() {
        let source = entry.unwrap().path();
        let copy = to.join(source.file_name().unwrap());
        if source.is_dir() {
            copy_folder(&source, &copy);
        } else {
            fs::copy(source, copy).unwrap();
        }
    }
}

impl Folder {
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        copy_folder(&repository().join("data"), &folder.path("data"));
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    fn read(&self, name: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.path(name)).unwrap()).into_owned()
    }

    fn list(&self, name: &str) -> Vec<String> {
        let mut names: Vec<_> = fs::read_dir(self.path(name))
            .unwrap()
            .map(|entry| entry.unwrap().file_name().into_string().unwrap())
            .collect();
        names.sort();
        names
    }

    /// The arguments are split at spaces.
    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(PROGRAM);
        command
            .args(arguments.split_whitespace())
            .current_dir(&self.0);
        command
    }

    #[cfg(unix)]
    fn shell(&self, script: &str) -> Command {
        let mut command = Command::new("sh");
        command.args(["-c", script]).current_dir(&self.0);
        command
    }

    /// Runs the program, which must exit with `status`.
    #[track_caller]
    fn run(&self, arguments: &str, status: i32) -> Run {
        Run::of(&mut self.command(arguments)).ends_with(status)
    }
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        Self {
            status: output.status.code(),
            out: String::from_utf8_lossy(&output.stdout).into_owned(),
            err: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }
}

impl Run {
    fn of(command: &mut Command) -> Self {
        command.output().unwrap().into()
    }

    #[track_caller]
    fn ends_with(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "{}{}", self.out, self.err);
        self
    }

    fn records(&self) -> Vec<Value> {
        self.out
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    }

    #[track_caller]
    fn only_record(&self) -> Value {
        let mut records = self.records();
        assert_eq!(records.len(), 1, "{}", self.out);
        records.remove(0)
    }

    fn column(&self, name: &str) -> Vec<Value> {
        self.records()
            .iter()
            .map(|record| record[name].clone())
            .collect()
    }

    /// Standard error must hold the text.
    #[track_caller]
    fn says(&self, text: &str) {
        assert!(self.err.contains(text), "{}", self.err);
    }
}
