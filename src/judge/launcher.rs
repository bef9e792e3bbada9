//! Starts one command, again and again, in a scratch folder of its own.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};
use std::{fs, io};

use super::process::{Event, Process};
use crate::error::{At, Result, shown};
use crate::sys::cleanup::{self, Guard};
use crate::text::decode::utf8;

/// What a program may use for one dungeon.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Allowance {
    pub time: Duration,
    pub memory: u64,
}

pub(super) struct Launcher {
    words: Vec<OsString>,
    pub allowance: Allowance,
    folder: PathBuf,
    _removes_folder: Guard,
}

/// How a run of a compiler or an interpreter went.
pub(super) enum ToolRun {
    Succeeded { first_line: String },
    Failed { messages: String },
}

impl Launcher {
    pub fn new(words: Vec<OsString>, allowance: Allowance) -> Result<Self> {
        let (folder, guard) = scratch_folder().at("cannot make a scratch folder")?;
        Ok(Self {
            words,
            allowance,
            folder,
            _removes_folder: guard,
        })
    }

    /// Another command in the same folder, such as the program that this one has compiled.
    pub fn switch_to(self, words: Vec<OsString>, allowance: Allowance) -> Self {
        Self {
            words,
            allowance,
            ..self
        }
    }

    pub fn write_file(&self, name: &str, text: impl AsRef<[u8]>) -> io::Result<()> {
        fs::write(self.folder.join(name), text)
    }

    pub fn start(&self) -> Result<Process> {
        let name = Path::new(&self.words[0]);
        // Systems differ on whether `./solution` is looked for in the child's folder or in ours.
        let program = if name.starts_with(".") {
            self.folder.join(name)
        } else {
            name.to_owned()
        };
        let mut command = Command::new(program);
        command
            .args(&self.words[1..])
            .current_dir(&self.folder)
            .env("TMPDIR", &self.folder);
        Process::start(command, self.allowance.memory)
            .at(format_args!("cannot start {}", shown(name)))
    }

    pub fn run_to_end(&self) -> Result<ToolRun> {
        let mut process = self.start()?;
        let deadline = Instant::now() + self.allowance.time;
        process.close_input();
        let mut first_line = String::new();
        let messages = loop {
            match process.next(deadline)? {
                Event::Line(line) if first_line.is_empty() => first_line = utf8(&line).into_owned(),
                Event::Line(_) => {}
                Event::Ended(status) if status.success() => {
                    return Ok(ToolRun::Succeeded { first_line });
                }
                Event::Ended(_) => break process.errors(),
                Event::Timeout => {
                    let seconds = self.allowance.time.as_secs();
                    break format!("the compiler did not end within {seconds} s");
                }
            }
        };
        Ok(ToolRun::Failed { messages })
    }
}

fn scratch_folder() -> io::Result<(PathBuf, Guard)> {
    cleanup::guarded(|| {
        let folder = tempfile::Builder::new()
            .prefix("dungeondp-judge-")
            .tempdir()?
            .keep();
        Ok((folder.clone(), cleanup::removal(folder)))
    })
}
