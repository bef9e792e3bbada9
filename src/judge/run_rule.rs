//! `--run 'rb=ruby {}'`: how to run the files of a language that is not built in.

use std::str::FromStr;

use crate::error::{Error, Result};

/// In the command, the student's file.
pub(super) const FILE: &str = "{}";

#[derive(Clone, Debug)]
pub(crate) struct RunRule {
    /// In lower case, without its dot.
    pub(super) extension: String,
    pub(super) words: Vec<String>,
}

impl FromStr for RunRule {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let wrong_form = || Error::usage("write it as 'rb=ruby {}', with {} for the file");
        let (extension, command) = text.split_once('=').ok_or_else(wrong_form)?;
        let extension = extension.trim().trim_start_matches('.').to_lowercase();
        let words = shlex::split(command).ok_or_else(wrong_form)?;
        let is_extension = !extension.is_empty() && !extension.contains(['.', '/', '\\']);
        if !is_extension || !command.contains(FILE) || words.is_empty() {
            return Err(wrong_form());
        }
        let is_shell_syntax = |word: &String| matches!(&word[..], "&&" | "||" | "|" | ";" | "<");
        if words.iter().any(is_shell_syntax) {
            return Err(Error::usage(
                "the command goes through no shell; write it as \"EXT=sh -c 'COMMAND'\"",
            ));
        }
        Ok(Self { extension, words })
    }
}
