//! The one error type, and the way users' text is quoted in it.

use std::fmt::{self, Display, Write};
use std::io;

/// A result whose error is an [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, as a sentence that names the place and the cause.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<(ErrorKind, String)>);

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
    pub(crate) fn new(kind: ErrorKind, message: impl Display) -> Self {
        Self(Box::new((kind, message.to_string())))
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
    pub(crate) fn at(self, place: impl Display) -> Self {
        Self::new(self.kind(), format_args!("{place}: {self}"))
    }

    /// Whether a run can go on with the next record.
    pub(crate) fn costs_one_record(&self) -> bool {
        matches!(self.kind(), ErrorKind::Invalid | ErrorKind::Limit)
    }

    /// The broad cause.
    pub fn kind(&self) -> ErrorKind {
        self.0.0
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.1)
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
}

impl<T, E: Into<Error>> At<T> for Result<T, E> {
    fn at(self, place: impl Display) -> Result<T> {
        self.map_err(|error| error.into().at(place))
    }
}

/// Shows text with its control characters escaped, so that it cannot steer a terminal.
pub(crate) struct Printable<'a>(pub &'a str);

impl Display for Printable<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|c| {
            let reorders = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
            if c.is_control() || reorders {
                write!(f, "{}", c.escape_default())
            } else {
                f.write_char(c)
            }
        })
    }
}

/// The start of some input, quoted for a message.
pub(crate) fn excerpt(text: impl AsRef<[u8]>) -> String {
    const MOST: usize = 40;
    let text = text.as_ref();
    let start = String::from_utf8_lossy(&text[..text.len().min(4 * MOST + 4)]);
    let shown: String = start.chars().take(MOST).collect();
    let more = if shown.len() < start.len() { "…" } else { "" };
    format!("`{}{more}`", Printable(&shown))
}
