//! A short text that a user has written: a plan or a template.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::error::{At, Error, Result};
use crate::text::decode::{utf8, without_mark};

const MAX_BYTES: u64 = 1 << 20;

#[derive(Clone, Debug)]
pub(crate) struct Document {
    /// Text that came from no file has a name that says what it is.
    pub path: PathBuf,
    /// Every line ends with a line feed alone.
    pub text: String,
}

impl Document {
    pub fn new(name: impl Into<PathBuf>, text: &str) -> Self {
        let text = text.trim_start_matches('\u{feff}').replace("\r\r\n", "\n");
        Self {
            path: name.into(),
            text: text.replace("\r\n", "\n").replace('\r', "\n"),
        }
    }

    pub fn read(path: &Path) -> Result<Self> {
        let name = path.to_string_lossy();
        let mut bytes = Vec::new();
        let file = without_mark(File::open(path).in_file(&name)?);
        file.take(MAX_BYTES + 1)
            .read_to_end(&mut bytes)
            .in_file(&name)?;
        if bytes.len() as u64 > MAX_BYTES {
            return Err(Error::usage("the limit for this file is 1 MiB").in_file(&name));
        }
        Ok(Self::new(path, &utf8(&bytes)))
    }

    /// The line, from 1, that holds this byte of the text.
    pub fn line_at(&self, offset: usize) -> u64 {
        let before = self.text.bytes().take(offset);
        before.filter(|&byte| byte == b'\n').count() as u64 + 1
    }

    /// Gives an error its place in this text.
    pub fn locate(&self, error: Error, line: u64) -> Error {
        let error = Error::usage(error).on_line(line);
        error.in_file(&self.path.to_string_lossy())
    }
}

/// A file as an argument of the command on a data set's card, which should not show its folder.
pub(super) fn argument(path: &Path) -> String {
    let name = path
        .file_name()
        .unwrap_or(path.as_os_str())
        .to_string_lossy();
    shlex::try_quote(&name).unwrap_or_default().into_owned()
}
