//! The submissions that a path after `--answers` stands for.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::Path;

use super::answers::ANSWERS;
use crate::error::{Error, Result};
use crate::read::input::format_extension;
use crate::read::{Input, Listing};

/// The files of one submission.
pub(crate) struct AnswerFiles {
    pub name: String,
    pub inputs: Vec<Input>,
    pub files: Files,
    /// Whether it was found in a folder or an archive, and not named by the user.
    pub is_in_folder: bool,
    /// Why there are no inputs, as of a damaged archive.
    pub fault: Option<Error>,
}

/// How the answers name the files of puzzles, whose ids repeat from file to file.
pub(crate) enum Files {
    /// There is only one.
    One,
    /// An answer may give one of these names as its `file`.
    Named(HashMap<String, u32>),
    /// Each file of answers belongs to this file of puzzles.
    Paired(Vec<u32>),
}

/// Adds to `passed_over` the files of a folder that are in no format of answers.
///
/// Each file is a submission. But so is an Inspect log, and a folder whose files are named like
/// those of the puzzles, as `001.out` is for `001.in`.
pub(crate) fn list(
    path: &Path,
    puzzles: &Listing,
    passed_over: &mut Vec<String>,
    warn: &dyn Fn(&str),
) -> Result<Vec<AnswerFiles>> {
    let listing = match Listing::new(&[path.to_owned()], &ANSWERS) {
        Ok(listing) => listing,
        // It may be one student's upload, which must not stop a class.
        Err(error) if path.exists() => {
            return Ok(vec![AnswerFiles {
                name: path.display().to_string(),
                inputs: Vec::new(),
                files: Files::One,
                is_in_folder: false,
                fault: Some(error),
            }]);
        }
        Err(error) => return Err(error),
    };
    if let Some(warning) = listing.warning() {
        warn(&warning);
    }
    passed_over.extend_from_slice(&listing.passed_over);
    let named_files = || {
        if !puzzles.has_several_files() {
            return Files::One;
        }
        Files::Named(puzzles.inputs.iter().map(Input::name).zip(0..).collect())
    };
    let whole = |inputs, files| {
        let name = path.display().to_string();
        Ok(vec![AnswerFiles {
            name,
            inputs,
            files,
            is_in_folder: false,
            fault: None,
        }])
    };
    if format_extension(path) == "eval" {
        return whole(listing.inputs, named_files());
    }
    if let Some(pairs) = pair(&listing, puzzles) {
        return whole(listing.inputs, Files::Paired(pairs));
    }
    let single = |input: Input| AnswerFiles {
        name: input.name(),
        inputs: vec![input],
        files: named_files(),
        is_in_folder: listing.has_folder,
        fault: None,
    };
    Ok(listing.inputs.into_iter().map(single).collect())
}

/// For each file of answers, the file of puzzles with its name, if all have one.
fn pair(answers: &Listing, puzzles: &Listing) -> Option<Vec<u32>> {
    if !answers.has_folder || !puzzles.has_several_files() {
        return None;
    }
    let mut by_stem: HashMap<OsString, Vec<u32>> = HashMap::new();
    for (input, index) in puzzles.inputs.iter().zip(0..) {
        by_stem
            .entry(Path::new(&input.name()).file_stem()?.to_owned())
            .or_default()
            .push(index);
    }
    let partner = |input: &Input| {
        let name = input.name();
        let path = Path::new(&name);
        // `sample/1.in` and `secret/1.in` differ only in their folders.
        let shared_folders = |index: &&u32| {
            let name = puzzles.inputs[**index as usize].name();
            let folders = Path::new(&name).iter().rev().zip(path.iter().rev()).skip(1);
            folders.take_while(|(one, other)| one == other).count()
        };
        by_stem
            .get(path.file_stem()?)?
            .iter()
            .rev()
            .max_by_key(shared_folders)
            .copied()
    };
    answers.inputs.iter().map(partner).collect()
}
