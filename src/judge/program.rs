//! A submission, and what it takes to make it ready to run in a scratch folder.

use std::ffi::{OsStr, OsString};
use std::path::{self, Path, PathBuf};
use std::time::Duration;

use super::language::{Language, MEMORY, TOOL};
use super::launcher::{Allowance, Launcher, ToolRun};
use super::run_rule::{FILE, RunRule};
use super::source;
use crate::error::{Error, Result};

const COMPILER: Allowance = Allowance {
    time: Duration::from_secs(60),
    memory: 4 << 30,
};

pub(crate) enum Program {
    /// The bytes of a source file in one of our languages.
    Source(Vec<u8>, &'static Language),
    /// The bytes of a file that reads standard input, and how to run it.
    Script(Vec<u8>, RunRule),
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
    fn words(&self) -> &[OsString] {
        match self {
            Self::Command(words, _) => words,
            Self::Source(..) | Self::Script(..) => &[],
        }
    }

    pub(super) fn command_line(&self) -> String {
        self.words().join(OsStr::new(" ")).display().to_string()
    }

    /// The words of a command, any of which may name a file.
    pub(super) fn named_files(&self) -> Vec<PathBuf> {
        self.words().iter().map(PathBuf::from).collect()
    }

    /// Does what is needed only once, such as compiling.
    pub(super) fn prepare(&self, allowance: Allowance) -> Result<Prepared> {
        match self {
            Self::Source(bytes, language) => compile(bytes, language, allowance),
            Self::Script(bytes, rule) => script(bytes, rule, allowance).map(Prepared::Ready),
            Self::Command(words, _) => {
                let launcher = Launcher::new(with_full_paths(words), allowance)?;
                Ok(Prepared::Ready(launcher))
            }
        }
    }
}

/// The file gets a name of ours, so the student's own never reaches a command.
fn script(bytes: &[u8], rule: &RunRule, allowance: Allowance) -> Result<Launcher> {
    let file = format!("./solution.{}", rule.extension);
    let words: Vec<_> = rule.words.iter().map(OsString::from).collect();
    let mut words = with_full_paths(&words);
    for (word, template) in words.iter_mut().zip(&rule.words) {
        if template.contains(FILE) {
            *word = template.replace(FILE, &file).into();
        }
    }
    let launcher = Launcher::new(words, allowance)?;
    launcher.write_file(&file, bytes)?;
    Ok(launcher)
}

fn compile(bytes: &[u8], language: &Language, allowance: Allowance) -> Result<Prepared> {
    let tool = installed_tool(language)?;
    let compile_command = fill_in(language.compile, tool, allowance);
    let compiler = Launcher::new(compile_command, COMPILER)?;
    compiler.write_file(language.harness_file, language.harness_text)?;

    let mut last_messages = String::new();
    for text in source::candidates(bytes, language)? {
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
