//! From the library's errors to Python's exceptions.

use std::fmt::Display;

use dungeondp::{Error, ErrorKind};
use pyo3::exceptions::{PyOSError, PyTypeError, PyValueError};
use pyo3::prelude::*;

/// The exception for a failure of a whole call.
pub fn raised(error: Error) -> PyErr {
    match error.kind() {
        ErrorKind::Io => PyOSError::new_err(error.to_string()),
        _ => PyValueError::new_err(error.to_string()),
    }
}

/// Why one grid cannot be used.
#[derive(Clone)]
pub enum Fault {
    Type(String),
    Value(String),
}

impl Fault {
    pub fn unexpected(expected: &str, found: &Bound<'_, PyAny>) -> Self {
        let found = found.get_type().name();
        let found = found.map(|name| name.to_string()).unwrap_or_default();
        Self::Type(format!("expected {expected}, found {found}"))
    }

    /// Puts the place in front of the message.
    pub fn at(self, place: impl Display) -> Self {
        match self {
            Self::Type(message) => Self::Type(format!("{place}: {message}")),
            Self::Value(message) => Self::Value(format!("{place}: {message}")),
        }
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::Value(error.to_string())
    }
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Self {
        let (Fault::Type(message) | Fault::Value(message)) = fault;
        Self::new(ErrorKind::Invalid, message)
    }
}

impl From<Fault> for PyErr {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Type(message) => PyTypeError::new_err(message),
            Fault::Value(message) => PyValueError::new_err(message),
        }
    }
}
