//! A submission, and what it takes to make it ready to run in a scratch folder.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{self, Path, PathBuf};
use std::time::Duration;

use super::language::{LANGUAGES, Language, MEMORY, TOOL};
use super::launcher::{Allowance, Launcher, ToolRun};
use super::source;
use crate::error::{At, Error, Result, shown};
use crate::read::input::files_in;

const MAX_SOURCE: u64 = 1 << 20;
const COMPILER: Allowance = Allowance {
    time: Duration::from_secs(60),
    memory: 4 << 30,
};

pub(crate) enum Program {
    /// A source file as on LeetCode, which is run in a harness.
    Solution(PathBuf, &'static Language),
    /// Any program that reads standard input, with its arguments.
    Command(Vec<OsString>, Protocol),
}

/// What a command reads in one run.
#[derive(Clone, Copy)]
pub(crate) enum Protocol {
    /// One dungeon.
    OneEach,
    /// A count, and then that many dungeons.
    Many,
}

pub(super) enum Prepared {
    Ready(Launcher),
    /// With the compiler's messages.
    NotCompiled(String),
}

impl Program {
    /// The solutions that `paths` stand for. A folder stands for its source files, in name order.
    pub fn list(paths: &[PathBuf]) -> Result<Vec<Self>> {
        let mut programs = Vec::new();
        for path in paths {
            let solutions = Self::solutions_at(path)?;
            if solutions.is_empty() {
                return Err(no_solution().at(shown(path)));
            }
            programs.extend(solutions);
        }
        Ok(programs)
    }

    fn solutions_at(path: &Path) -> Result<Vec<Self>> {
        let is_folder = fs::metadata(path).at(shown(path))?.is_dir();
        let files = if is_folder {
            files_in(path, &|_| true)?
        } else {
            vec![path.to_owned()]
        };
        let mut solutions = Vec::new();
        for file in files {
            if let Some(language) = Language::of(&file) {
                solutions.push(Self::Solution(file, language));
            }
        }
        Ok(solutions)
    }

    pub fn name(&self) -> String {
        match self {
            Self::Solution(path, _) => path.display().to_string(),
            Self::Command(words, _) => words.join(OsStr::new(" ")).display().to_string(),
        }
    }

    /// The paths that may name its files.
    pub fn files(&self) -> Vec<PathBuf> {
        match self {
            Self::Solution(path, _) => vec![path.clone()],
            Self::Command(words, _) => words.iter().map(PathBuf::from).collect(),
        }
    }

    /// Does what is needed only once, such as compiling.
    pub(super) fn prepare(&self, allowance: Allowance) -> Result<Prepared> {
        match self {
            Self::Solution(path, language) => compile(path, language, allowance),
            Self::Command(words, _) => {
                let launcher = Launcher::new(with_full_paths(words), allowance)?;
                Ok(Prepared::Ready(launcher))
            }
        }
    }
}

fn no_solution() -> Error {
    let describe = |language: &Language| format!("{} (.{})", language.name, language.extensions[0]);
    let known: Vec<_> = LANGUAGES.iter().map(describe).collect();
    Error::usage(format_args!(
        "no solution in {}; any other program is judged with `judge -- COMMAND`",
        known.join(", ")
    ))
}

fn compile(path: &Path, language: &Language, allowance: Allowance) -> Result<Prepared> {
    let tool = installed_tool(language)?;
    if fs::metadata(path)?.len() > MAX_SOURCE {
        let message = format!("the file passes the limit of {} MiB", MAX_SOURCE >> 20);
        return Ok(Prepared::NotCompiled(message));
    }
    let compile_command = fill_in(language.compile, tool, allowance);
    let compiler = Launcher::new(compile_command, COMPILER)?;
    compiler.write_file(language.harness_file, language.harness_text)?;

    let mut last_messages = String::new();
    for text in source::candidates(path, language)? {
        compiler.write_file(language.solution_file, &text)?;
        let is_compiled_language = !language.compile.is_empty();
        if is_compiled_language && let ToolRun::Failed { messages } = compiler.run_to_end()? {
            last_messages = messages;
            continue;
        }
        let run_command = fill_in(language.run, tool, allowance);
        return Ok(Prepared::Ready(compiler.switch_to(run_command, allowance)));
    }
    Ok(Prepared::NotCompiled(last_messages))
}

/// A language's command, with its placeholders replaced.
fn fill_in(template: &[&str], tool: &str, allowance: Allowance) -> Vec<OsString> {
    let memory = allowance.memory.to_string();
    let fill = |word: &&str| word.replace(TOOL, tool).replace(MEMORY, &memory).into();
    template.iter().map(fill).collect()
}

/// A command runs in its scratch folder, so the files that it names need their full paths.
fn with_full_paths(words: &[OsString]) -> Vec<OsString> {
    let mut words = words.to_vec();
    for (index, word) in words.iter_mut().enumerate() {
        let path = Path::new(word);
        // `python3` is looked for on the PATH, even if a file of that name is here.
        let is_bare_program_name = index == 0 && path.components().count() == 1;
        if is_bare_program_name || !path.exists() {
            continue;
        }
        if let Ok(full_path) = path::absolute(path) {
            *word = full_path.into();
        }
    }
    words
}

fn installed_tool(language: &Language) -> Result<&str> {
    let look_for_it = || language.tools.iter().find_map(|name| probe(name, language));
    match language.found_tool.get_or_init(look_for_it) {
        Some(tool) => Ok(tool),
        None => Err(Error::usage(format_args!(
            "{} cannot be judged here: {} is not installed, or not on the PATH",
            language.name, language.tools[0]
        ))),
    }
}

/// If the tool works, what to call it by: its own path if it prints that, else `name`.
fn probe(name: &str, language: &Language) -> Option<String> {
    let mut words = vec![OsString::from(name)];
    words.extend(language.probe.iter().map(OsString::from));
    let launcher = Launcher::new(words, COMPILER).ok()?;
    let Ok(ToolRun::Succeeded { first_line }) = launcher.run_to_end() else {
        return None;
    };
    let printed = first_line.trim();
    if Path::new(printed).is_file() {
        return Some(printed.to_owned());
    }
    Some(name.to_owned())
}
