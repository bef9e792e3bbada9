//! The one error type, and the way users' text is quoted in it.

use std::fmt::{self, Display, Write};
use std::io;

/// A result whose error is an [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, as a sentence that names the place and the cause.
///
/// The place is also there for programs: see [`file`](Self::file), [`line`](Self::line) and
/// [`cell`](Self::cell).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    kind: ErrorKind,
    message: String,
    file: Option<String>,
    line: Option<u64>,
    row: Option<usize>,
    col: Option<usize>,
}

/// The broad cause of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// One dungeon or record is malformed.
    Invalid,
    /// One dungeon passes a limit, such as the memory budget or a 64-bit answer.
    Limit,
    /// The options contradict each other or the input.
    Usage,
    /// A file could not be read or written, or is damaged.
    Io,
    /// The reader of the output has left.
    BrokenPipe,
    /// The work was cancelled.
    Cancelled,
}

impl Error {
    /// An error of this kind, with no place. It lets a caller's own work reject a record.
    pub fn new(kind: ErrorKind, message: impl Display) -> Self {
        Self(Box::new(Details {
            kind,
            message: message.to_string(),
            file: None,
            line: None,
            row: None,
            col: None,
        }))
    }

    /// The broad cause.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The input in which the fault lies.
    pub fn file(&self) -> Option<&str> {
        self.0.file.as_deref()
    }

    /// The line of the fault, from 1. Formats such as Parquet have no lines.
    pub fn line(&self) -> Option<u64> {
        self.0.line
    }

    /// The row of the grid in which the fault lies, from 1.
    pub fn row(&self) -> Option<usize> {
        self.0.row
    }

    /// The row and column of the bad cell, both from 1.
    pub fn cell(&self) -> Option<(usize, usize)> {
        self.0.row.zip(self.0.col)
    }

    pub(crate) fn invalid(message: impl Display) -> Self {
        Self::new(ErrorKind::Invalid, message)
    }

    pub(crate) fn limit(message: impl Display) -> Self {
        Self::new(ErrorKind::Limit, message)
    }

    pub(crate) fn usage(message: impl Display) -> Self {
        Self::new(ErrorKind::Usage, message)
    }

    pub(crate) fn io(message: impl Display) -> Self {
        Self::new(ErrorKind::Io, message)
    }

    /// Puts the place in front of the message.
    pub(crate) fn at(mut self, place: impl Display) -> Self {
        self.0.message = format!("{place}: {self}");
        self
    }

    /// Names the row, given from 0.
    pub(crate) fn in_row(mut self, row: usize) -> Self {
        self.0.row = Some(row + 1);
        self.at(format_args!("row {}", row + 1))
    }

    /// Names the cell, given from 0.
    pub(crate) fn in_cell(mut self, row: usize, col: usize) -> Self {
        self.0.row = Some(row + 1);
        self.0.col = Some(col + 1);
        self.at(format_args!("row {}, column {}", row + 1, col + 1))
    }

    /// Notes the line for [`Self::in_file`], which must follow.
    pub(crate) fn on_line(mut self, line: u64) -> Self {
        self.0.line = Some(line);
        self
    }

    /// Names the input, and the line if one was noted: `a.csv:3: ...`.
    pub(crate) fn in_file(mut self, file: &str) -> Self {
        if self.0.file.is_some() {
            return self;
        }
        self.0.file = Some(file.to_owned());
        match self.0.line {
            Some(line) => self.at(format_args!("{}:{line}", Printable(file))),
            None => self.at(Printable(file)),
        }
    }

    /// Whether a run can go on with the next record.
    pub(crate) fn costs_one_record(&self) -> bool {
        matches!(self.kind(), ErrorKind::Invalid | ErrorKind::Limit)
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)
    }
}

impl std::error::Error for Error {}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Self::new(ErrorKind::BrokenPipe, error),
            _ => Self::io(error),
        }
    }
}

/// Adds the place to a failure.
pub(crate) trait At<T> {
    fn at(self, place: impl Display) -> Result<T>;
    fn in_file(self, file: &str) -> Result<T>;
}

impl<T, E: Into<Error>> At<T> for Result<T, E> {
    fn at(self, place: impl Display) -> Result<T> {
        self.map_err(|error| error.into().at(place))
    }

    fn in_file(self, file: &str) -> Result<T> {
        self.map_err(|error| error.into().in_file(file))
    }
}

/// Shows text with its control characters escaped, so that it cannot steer a terminal.
pub(crate) struct Printable<'a>(pub &'a str);

impl Display for Printable<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for letter in self.0.chars() {
            let reorders_text = matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
            if letter.is_control() || reorders_text {
                write!(f, "{}", letter.escape_default())?;
            } else {
                f.write_char(letter)?;
            }
        }
        Ok(())
    }
}

/// A path for a message.
pub(crate) fn shown(path: &std::path::Path) -> String {
    Printable(&path.display().to_string()).to_string()
}

/// The start of some input, quoted for a message.
pub(crate) fn excerpt(text: impl AsRef<[u8]>) -> String {
    const MOST_LETTERS: usize = 40;
    let text = text.as_ref();
    let start = String::from_utf8_lossy(&text[..text.len().min(4 * MOST_LETTERS + 4)]);
    let shown: String = start.chars().take(MOST_LETTERS).collect();
    let more = if shown.len() < start.len() { "…" } else { "" };
    format!("`{}{more}`", Printable(&shown))
}
