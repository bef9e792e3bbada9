//! Finds a language's compiler or interpreter, learns what it can do, and builds with it.

use std::ffi::OsString;
use std::path::Path;
use std::sync::OnceLock;

use super::language::{Build, FLAGS, LANGUAGES, Language, MEMORY, SANITIZERS, TOOL};
use super::launcher::{Launcher, Scratch, ToolRun};
use crate::error::{Error, Result};

/// The memory that the empty program is run with.
const TRIAL_MEMORY: u64 = 1 << 30;

/// What is known of a language's tool on this machine. Each fact is found out once, when it is
/// first needed.
pub(super) struct Toolchain {
    found: OnceLock<Option<Tool>>,
    /// An error if it fails even on the empty program.
    health: OnceLock<Result<()>>,
}

impl Toolchain {
    pub const fn unknown() -> Self {
        Self {
            found: OnceLock::new(),
            health: OnceLock::new(),
        }
    }
}

pub(super) struct Tool {
    command: String,
    /// Those of the language's optional flags that work.
    flags: Vec<&'static str>,
}

pub(super) enum Built {
    Ready(Launcher),
    /// With the compiler's messages.
    Failed(String),
}

impl Tool {
    pub fn of(language: &Language) -> Result<&Self> {
        match language.toolchain.found.get_or_init(|| find(language)) {
            Some(tool) => Ok(tool),
            None => Err(Error::usage(format_args!(
                "{} cannot be judged here: {} is not installed, or not on the PATH",
                language.name, language.tools[0]
            ))),
        }
    }

    /// Compiles the text in a new scratch folder. `memory` is what the program will have.
    pub fn build(
        &self,
        language: &Language,
        build: &Build,
        text: &str,
        memory: u64,
    ) -> Result<Built> {
        let scratch = Scratch::new(language.environment)?;
        for (name, text) in language.harness {
            scratch.write_file(name, text)?;
        }
        scratch.write_file(build.file, text)?;
        if !build.compile.is_empty() {
            let compile = self.fill_in(build.compile, memory);
            if let ToolRun::Failed { messages } = scratch.run_tool(&compile)? {
                return Ok(Built::Failed(messages));
            }
        }
        Ok(Built::Ready(Launcher {
            scratch,
            words: self.fill_in(build.run, memory),
            reservations: language.reservations,
        }))
    }

    /// Before a student is blamed: a compiler may lack its linker, say, or a place for its cache.
    pub fn check_health(&self, language: &Language) -> Result<()> {
        let health = &language.toolchain.health;
        health.get_or_init(|| self.try_out(language)).clone()
    }

    /// Builds and runs the empty program.
    fn try_out(&self, language: &Language) -> Result<()> {
        let build = &language.whole[0];
        let messages = match self.build(language, build, language.empty_program, TRIAL_MEMORY)? {
            Built::Failed(messages) => messages,
            Built::Ready(launcher) => match launcher.scratch.run_tool(&launcher.words)? {
                ToolRun::Succeeded { .. } => return Ok(()),
                ToolRun::Failed { messages } => messages,
            },
        };
        Err(Error::usage(format_args!(
            "{} cannot be judged here: {} fails even on an empty program: {}",
            language.name,
            language.tools[0],
            messages.lines().next().unwrap_or_default()
        )))
    }

    fn fill_in(&self, template: &str, memory: u64) -> Vec<OsString> {
        let template = template
            .replace(FLAGS, &self.flags.join(" "))
            .replace(MEMORY, &memory.to_string());
        // The tool's path may hold spaces.
        let fill = |word: &str| word.replace(TOOL, &self.command).into();
        template.split_whitespace().map(fill).collect()
    }
}

fn find(language: &Language) -> Option<Tool> {
    let command = language
        .tools
        .iter()
        .find_map(|name| probe(name, language))?;
    let mut tool = Tool {
        command,
        flags: language.optional_flags.to_vec(),
    };
    if tool.flags.is_empty() || tool.try_out(language).is_ok() {
        return Some(tool);
    }
    tool.flags.clear();
    for flag in language.optional_flags {
        tool.flags.push(flag);
        if tool.try_out(language).is_err() {
            tool.flags.pop();
        }
    }
    Some(tool)
}

/// If the tool works, what to call it by: its own path if it prints that, else `name`.
fn probe(name: &str, language: &Language) -> Option<String> {
    let mut words = vec![OsString::from(name)];
    words.extend(language.probe.iter().map(OsString::from));
    let scratch = Scratch::new(language.environment).ok()?;
    let Ok(ToolRun::Succeeded { first_line }) = scratch.run_tool(&words) else {
        return None;
    };
    let printed = first_line.trim();
    if Path::new(printed).is_file() {
        return Some(printed.to_owned());
    }
    Some(name.to_owned())
}

/// One for each language that has been judged without the checks that LeetCode makes.
pub(crate) fn warnings() -> Vec<String> {
    let mut warnings = Vec::new();
    for language in &LANGUAGES {
        let Some(Some(tool)) = language.toolchain.found.get() else {
            continue;
        };
        if language.optional_flags.contains(&SANITIZERS) && !tool.flags.contains(&SANITIZERS) {
            warnings.push(format!(
                "the sanitizers of {} do not work here, so overflow and bad indices in {} may have \
                 gone unseen",
                tool.command, language.name
            ));
        }
    }
    warnings
}
