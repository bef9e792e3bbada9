//! The command, as its users run it.

#[cfg(unix)]
mod docs;
#[cfg(unix)]
mod faults;
mod generating;
mod grading;
#[cfg(unix)]
mod judging;
mod solving;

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

impl Folder {
    fn new() -> Self {
        fn copy(from: &Path, to: &Path) {
            std::fs::create_dir(to).unwrap();
            for entry in std::fs::read_dir(from).unwrap().map(Result::unwrap) {
                let (from, to) = (entry.path(), to.join(entry.file_name()));
                if from.is_dir() {
                    copy(&from, &to)
                } else {
                    _ = std::fs::copy(from, to).unwrap()
                }
            }
        }
        let folder = Self(tempfile::tempdir().unwrap());
        copy(
            &Path::new(env!("CARGO_MANIFEST_DIR")).join("data"),
            &folder.path("data"),
        );
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    fn read(&self, name: &str) -> String {
        String::from_utf8_lossy(&std::fs::read(self.path(name)).unwrap()).into_owned()
    }

    fn list(&self, name: &str) -> Vec<String> {
        let mut names: Vec<_> = std::fs::read_dir(self.path(name))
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

    #[track_caller]
    fn run(&self, arguments: &str, status: i32) -> Run {
        Run::from(self.command(arguments).output().unwrap()).ends_with(status)
    }
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        let [out, err] = [output.stdout, output.stderr]
            .map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Self {
            status: output.status.code(),
            out,
            err,
        }
    }
}

impl Run {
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

    fn column(&self, name: &str) -> Vec<Value> {
        self.records()
            .iter()
            .map(|record| record[name].clone())
            .collect()
    }

    #[track_caller]
    fn says(&self, text: &str) {
        assert!(self.err.contains(text), "{}", self.err);
    }
}
