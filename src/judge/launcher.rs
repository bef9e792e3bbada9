//! Starts commands, again and again, in a scratch folder of their own.

use std::ffi::OsString;
use std::path::{self, Path};
use std::process::Command;
use std::time::Duration;
use std::{env, fs, io};

use super::meter::Excess;
use super::process::{CpuTotal, Event, Process, Reservations};
use super::turns;
use crate::error::{At, Result, shown};
use crate::sys::staging::Staging;
use crate::text::decode::utf8;

/// What a program may use for one dungeon.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Allowance {
    pub time: Duration,
    pub memory: u64,
    /// The largest file that it may write.
    pub file_size: u64,
}

impl Allowance {
    pub const fn new(time: Duration, memory: u64) -> Self {
        Self {
            time,
            memory,
            file_size: 64 << 20,
        }
    }
}

const COMPILER: Allowance = Allowance::new(Duration::from_secs(60), 4 << 30);

/// Variables for a program's environment.
pub(super) type Environment = &'static [(&'static str, &'static str)];

pub(super) struct Scratch {
    folder: Staging,
    environment: Environment,
}

/// How a run of a compiler or an interpreter went.
pub(super) enum ToolRun {
    Succeeded { first_line: String },
    Failed { messages: String },
}

impl Scratch {
    pub fn new(environment: Environment) -> Result<Self> {
        let folder = Staging::folder(&path::absolute(env::temp_dir())?, "judge".as_ref())
            .at("cannot make a scratch folder")?;
        Ok(Self {
            folder,
            environment,
        })
    }

    /// `name` must be ours, and never a student's.
    pub fn write_file(&self, name: &str, text: impl AsRef<[u8]>) -> io::Result<()> {
        let path = self.folder.path.join(name);
        fs::create_dir_all(path.parent().unwrap_or(&self.folder.path))?;
        fs::write(path, text)
    }

    fn start(
        &self,
        words: &[OsString],
        allowance: Allowance,
        reservations: Reservations,
        cpu: &CpuTotal,
    ) -> Result<Process> {
        let name = Path::new(&words[0]);
        // Systems differ on whether `./solution` is looked for in the child's folder or in ours.
        let program = if name.starts_with(".") {
            self.folder.path.join(name)
        } else {
            name.to_owned()
        };
        let mut command = Command::new(program);
        command
            .args(&words[1..])
            .current_dir(&self.folder.path)
            .envs(self.environment.iter().copied())
            .env("TMPDIR", &self.folder.path);
        Process::start(command, allowance, reservations, cpu)
            .at(format_args!("cannot start {}", shown(name)))
    }

    pub fn run_tool(&self, words: &[OsString]) -> Result<ToolRun> {
        turns::beside_others(|| {
            let process = self.start(words, COMPILER, Reservations::Free, &CpuTotal::default())?;
            run_to_end(process)
        })
    }
}

fn run_to_end(mut process: Process) -> Result<ToolRun> {
    process.close_input();
    let mut first_line = String::new();
    let messages = loop {
        match process.next()? {
            Event::Line(line) if first_line.is_empty() => first_line = utf8(&line).into_owned(),
            Event::Line(_) => {}
            Event::Ended(status) if status.success() => {
                return Ok(ToolRun::Succeeded { first_line });
            }
            Event::Ended(_) => break process.errors(),
            Event::Passed(Excess::Memory) => {
                break format!(
                    "the compiler needed more than {} GiB",
                    COMPILER.memory >> 30
                );
            }
            Event::Passed(Excess::Time | Excess::Stalled) => {
                let seconds = COMPILER.time.as_secs();
                break format!("the compiler did not end within {seconds} s");
            }
        }
    };
    Ok(ToolRun::Failed { messages })
}

/// A program that is ready to run.
pub(super) struct Launcher {
    pub scratch: Scratch,
    pub words: Vec<OsString>,
    pub reservations: Reservations,
}

impl Launcher {
    pub fn start(&self, allowance: Allowance, cpu: &CpuTotal) -> Result<Process> {
        self.scratch
            .start(&self.words, allowance, self.reservations, cpu)
    }
}
