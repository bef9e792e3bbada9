//! A submission, and what it takes to make it ready to run in a scratch folder.

use std::ffi::OsString;
use std::fs;
use std::io;
use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use super::language::{LANGUAGES, Language, MEMORY, TOOL};
use super::process::{Event, Process};
use crate::error::shown;
use crate::error::{At, Error, Result};
use crate::read::input::files_in;
use crate::sys::cleanup::{self, Guard};

const MAX_SOURCE: u64 = 1 << 20;
const COMPILER: Allowance = Allowance {
    time: Duration::from_secs(60),
    memory: 4 << 30,
};

/// What a program may use for one dungeon.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Allowance {
    pub time: Duration,
    pub memory: u64,
}

pub(crate) enum Program {
    Solution(PathBuf, &'static Language),
    /// With `many`, it reads a count and then that many dungeons.
    Command {
        words: Vec<OsString>,
        many: bool,
    },
}

impl Program {
    /// The solutions that `paths` stand for. A folder stands for its source files, in name order.
    pub fn list(paths: &[PathBuf]) -> Result<Vec<Self>> {
        let mut programs = Vec::new();
        for path in paths {
            let is_folder = fs::metadata(path).at(shown(path))?.is_dir();
            let files = if is_folder {
                files_in(path, &|_| true)?
            } else {
                vec![path.clone()]
            };
            let count = programs.len();
            programs.extend(files.into_iter().filter_map(|file| {
                Language::of(&file).map(|language| Self::Solution(file, language))
            }));
            if programs.len() == count {
                let known: Vec<_> = LANGUAGES
                    .iter()
                    .map(|language| format!("{} (.{})", language.name, language.extensions[0]))
                    .collect();
                let cause = format_args!(
                    "no solution in {}; any other program is judged with `judge -- COMMAND`",
                    known.join(", ")
                );
                return Err(Error::usage(cause).at(shown(path)));
            }
        }
        Ok(programs)
    }

    pub fn name(&self) -> String {
        match self {
            Self::Solution(path, _) => path.display().to_string(),
            Self::Command { words, .. } => words
                .iter()
                .map(|word| word.to_string_lossy())
                .collect::<Vec<_>>()
                .join(" "),
        }
    }

    /// The paths that may name its files.
    pub fn files(&self) -> Vec<PathBuf> {
        match self {
            Self::Solution(path, _) => vec![path.clone()],
            Self::Command { words, .. } => words.iter().map(PathBuf::from).collect(),
        }
    }

    /// Compiles once. The inner error holds the compiler's messages.
    pub(super) fn prepare(&self, allowance: Allowance) -> Result<Result<Launcher, String>> {
        let (path, language) = match self {
            Self::Solution(path, language) => (path, *language),
            Self::Command { words, .. } => {
                return Ok(Ok(Launcher::new(anchored(words), allowance)?));
            }
        };
        let tool = language
            .found_tool
            .get_or_init(|| find_tool(language))
            .as_deref()
            .ok_or_else(|| {
                Error::usage(format_args!(
                    "{} cannot be judged here: {} is not installed, or not on the PATH",
                    language.name, language.tools[0]
                ))
            })?;
        if fs::metadata(path)?.len() > MAX_SOURCE {
            return Ok(Err(format!(
                "the file passes the limit of {} MiB",
                MAX_SOURCE >> 20
            )));
        }
        let filled = |words: &[&str]| {
            Vec::from_iter(words.iter().map(|word| {
                word.replace(TOOL, tool)
                    .replace(MEMORY, &allowance.memory.to_string())
                    .into()
            }))
        };
        let mut launcher = Launcher::new(filled(language.compile), COMPILER)?;
        fs::write(launcher.folder.join(language.harness.0), language.harness.1)?;
        let mut messages = String::new();
        for text in language.readings(&fs::read(path)?) {
            fs::write(launcher.folder.join(language.solution_file), text)?;
            let compiled = if launcher.words.is_empty() {
                Ok(String::new())
            } else {
                launcher.run_to_end()?
            };
            match compiled {
                Ok(_) => {
                    (launcher.words, launcher.allowance) = (filled(language.run), allowance);
                    return Ok(Ok(launcher));
                }
                Err(errors) => messages = errors,
            }
        }
        Ok(Err(messages))
    }
}

/// A command runs in its scratch folder, so the files that it names need their full paths.
fn anchored(words: &[OsString]) -> Vec<OsString> {
    let anchor = |(index, word): (usize, &OsString)| {
        let path = Path::new(word);
        let is_on_path = index == 0 && path.components().count() == 1;
        path::absolute(path)
            .ok()
            .filter(|_| path.exists() && !is_on_path)
            .map_or_else(|| word.clone(), PathBuf::into_os_string)
    };
    words.iter().enumerate().map(anchor).collect()
}

fn find_tool(language: &Language) -> Option<String> {
    language.tools.iter().find_map(|tool| {
        let words = [tool]
            .into_iter()
            .chain(language.probe)
            .map(OsString::from)
            .collect();
        let printed = Launcher::new(words, COMPILER)
            .ok()?
            .run_to_end()
            .ok()?
            .ok()?;
        Some(
            Some(printed.trim())
                .filter(|path| Path::new(path).is_file())
                .unwrap_or(tool)
                .to_owned(),
        )
    })
}

/// Starts one command, again and again, in a scratch folder of its own.
pub(super) struct Launcher {
    words: Vec<OsString>,
    pub allowance: Allowance,
    folder: PathBuf,
    _guard: Guard,
}

impl Launcher {
    fn new(words: Vec<OsString>, allowance: Allowance) -> Result<Self> {
        let (folder, _guard) = cleanup::guarded(|| {
            let folder = tempfile::Builder::new()
                .prefix("dungeondp-judge-")
                .tempdir()?
                .keep();
            io::Result::Ok((folder.clone(), cleanup::removal(folder)))
        })
        .at("cannot make a scratch folder")?;
        Ok(Self {
            words,
            allowance,
            folder,
            _guard,
        })
    }

    pub fn start(&self) -> Result<Process> {
        let name = Path::new(&self.words[0]);
        let mut command = Command::new(if name.starts_with(".") {
            self.folder.join(name)
        } else {
            name.to_owned()
        });
        command
            .args(&self.words[1..])
            .current_dir(&self.folder)
            .env("TMPDIR", &self.folder);
        Process::start(command, self.allowance.memory)
            .at(format_args!("cannot start {}", shown(name)))
    }

    /// The first line that a tool prints, or its messages if it fails.
    fn run_to_end(&self) -> Result<Result<String, String>> {
        let (mut process, deadline, mut first) =
            (self.start()?, Instant::now() + self.allowance.time, None);
        process.close_input();
        loop {
            match process.next(deadline)? {
                Event::Line(line) => _ = first.get_or_insert(line),
                Event::Ended(status) if status.success() => {
                    return Ok(Ok(
                        String::from_utf8_lossy(&first.unwrap_or_default()).into_owned()
                    ));
                }
                Event::Ended(_) => return Ok(Err(process.errors())),
                Event::Timeout => {
                    return Ok(Err(format!(
                        "the compiler did not end within {} s",
                        self.allowance.time.as_secs()
                    )));
                }
            }
        }
    }
}
