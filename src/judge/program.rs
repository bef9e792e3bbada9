//! A submitted program, and what it takes to make it ready to run in a scratch folder.

use std::ffi::{OsStr, OsString};
use std::path::{self, Path, PathBuf};

use super::case::{Case, Outcome};
use super::language::{Build, Language};
use super::launcher::{Allowance, Launcher, Scratch};
use super::process::Reservations;
use super::run_rule::{FILE, RunRule};
use super::runner::{Protocol, Runner, Start};
use super::source::{self, mentions};
use super::toolchain::{Built, Tool};
use crate::error::{Error, Result};

pub(crate) enum Program {
    /// The bytes of a source file in one of our languages.
    Source(Vec<u8>, &'static Language),
    /// The bytes of a file that reads standard input, and how to run it.
    Script(Vec<u8>, RunRule),
    /// Any program that reads standard input, with its arguments.
    Command(Vec<OsString>, Protocol),
}

pub(super) enum Prepared {
    Ready(Box<Runner>),
    /// It never came as far as a dungeon.
    Failed(Outcome),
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
    pub(super) fn prepare(&self, cases: &[Case], allowance: Allowance) -> Result<Prepared> {
        let runner = match self {
            Self::Source(bytes, language) => {
                let source = SourceFile {
                    text: &source::read(bytes)?,
                    language,
                    tool: Tool::of(language)?,
                    allowance,
                };
                return source.prepare(cases);
            }
            Self::Script(bytes, rule) => {
                Runner::new(script(bytes, rule)?, Protocol::OneEach, allowance)
            }
            Self::Command(words, protocol) => {
                Runner::new(command(with_full_paths(words))?, *protocol, allowance)
            }
        };
        Ok(Prepared::Ready(Box::new(runner)))
    }
}

fn command(words: Vec<OsString>) -> Result<Launcher> {
    Ok(Launcher {
        scratch: Scratch::new(&[])?,
        words,
        reservations: Reservations::Free,
    })
}

/// The file gets a name of ours, so the student's own never reaches a command.
fn script(bytes: &[u8], rule: &RunRule) -> Result<Launcher> {
    let file = format!("./solution.{}", rule.extension);
    let words: Vec<_> = rule.words.iter().map(OsString::from).collect();
    let mut words = with_full_paths(&words);
    for (word, template) in words.iter_mut().zip(&rule.words) {
        if template.contains(FILE) {
            *word = template.replace(FILE, &file).into();
        }
    }
    let launcher = command(words)?;
    launcher.scratch.write_file(&file, bytes)?;
    Ok(launcher)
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

/// A file in one of our languages: a solution as on LeetCode, or a whole program.
struct SourceFile<'a> {
    text: &'a str,
    language: &'a Language,
    tool: &'a Tool,
    allowance: Allowance,
}

impl SourceFile<'_> {
    fn prepare(&self, cases: &[Case]) -> Result<Prepared> {
        let signs = self.language.signs_of_input;
        let code = source::without_comments(self.text);
        let reads_input = signs.iter().any(|sign| mentions(&code, sign));
        let has_function = self.text.contains(self.language.function);
        // Without any of these it is a solution whose function is misnamed, and is told so.
        let prepared = if !has_function && (reads_input || self.does_anything()) {
            self.as_whole_program()?
        } else {
            self.check_cells_fit(cases)?;
            let solution = self.first_that_starts(&self.language.solution, Protocol::Harness)?;
            // It may only mention the function, give it other parameters, or read its input as soon
            // as it is loaded.
            match solution {
                Prepared::Failed(_) if reads_input => self.as_whole_program()?,
                _ => solution,
            }
        };
        if let Prepared::Failed(_) = prepared {
            self.tool.check_health(self.language)?;
        }
        Ok(prepared)
    }

    fn does_anything(&self) -> bool {
        let prints = |line: &str| line.starts_with("print") || line.starts_with("console.log");
        self.text.contains(" main(") || self.text.lines().any(prints)
    }

    /// A Java solution takes `int[][]`, for example, and must not be blamed for cells that do not
    /// fit.
    fn check_cells_fit(&self, cases: &[Case]) -> Result<()> {
        let limit = self.language.largest_cell;
        if cases.iter().any(|case| case.largest_cell > limit) {
            return Err(Error::usage(format_args!(
                "the cases hold cells that a {} solution cannot take, past {limit}",
                self.language.name
            )));
        }
        Ok(())
    }

    fn as_whole_program(&self) -> Result<Prepared> {
        let mut prepared = Prepared::Failed(Outcome::NotCompiled(String::new()));
        for build in self.language.whole {
            prepared = self.first_that_starts(build, Protocol::OneEach)?;
            if let Prepared::Ready(_) = prepared {
                break;
            }
        }
        Ok(prepared)
    }

    /// Tries the build's texts in order. If none will do, the failure is the last one's.
    fn first_that_starts(&self, build: &Build, protocol: Protocol) -> Result<Prepared> {
        let mut failure = Outcome::NotCompiled(String::new());
        for text in (build.adapt)(self.text) {
            let memory = self.allowance.memory;
            failure = match self.tool.build(self.language, build, &text, memory)? {
                Built::Failed(messages) => Outcome::NotCompiled(messages),
                Built::Ready(launcher) => {
                    let mut runner = Runner::new(launcher, protocol, self.allowance);
                    return Ok(match runner.restart()? {
                        Start::Ready => Prepared::Ready(Box::new(runner)),
                        Start::Failed(outcome) => Prepared::Failed(outcome),
                    });
                }
            };
        }
        Ok(Prepared::Failed(failure))
    }
}
