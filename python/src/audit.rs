//! The audit of files, or of records that Python has written out.

use std::cell::RefCell;
use std::path::PathBuf;

use dungeondp::{AuditOptions, Error, ErrorKind, Notice, ReadOptions, Reader, Recipe};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::fault::raised;
use crate::reader;
use crate::running::{Length, run};

/// Where a set of dungeons is read from.
#[derive(FromPyObject)]
pub enum Source {
    JsonLines(PyBackedBytes),
    Files(Vec<PathBuf>),
}

impl Source {
    /// The options are for files. Python has applied them to its own records.
    fn open(&self, options: ReadOptions) -> Result<Reader<'_>, Error> {
        match self {
            Self::JsonLines(text) => Reader::new(&text[..]),
            Self::Files(paths) => Ok(Reader::open_all(paths)?.with_options(options)),
        }
    }
}

#[derive(FromPyObject)]
pub struct Options {
    size: String,
    min: i64,
    max: i64,
    claim: Option<String>,
    against: Option<Source>,
    reading: reader::Options,
}

/// Returns the audit as JSON, and the warnings and bad records in words.
#[pyfunction]
pub fn audit(py: Python<'_>, set: Source, options: Options) -> PyResult<(String, Vec<String>)> {
    let reading = options.reading.parse().map_err(raised)?;
    let size = Recipe::new(0).with_size(&options.size).map_err(raised)?;
    run(py, Length::Long, |engine| {
        let mut audit_options = AuditOptions::default();
        audit_options.limits.rows = *size.rows.end();
        audit_options.limits.cols = *size.cols.end();
        audit_options.limits.min = options.min;
        audit_options.limits.max = options.max;
        audit_options.claim = options.claim;
        if let Some(others) = &options.against {
            // `where` picks from the set alone.
            let mut whole = reading.clone();
            whole.filters.clear();
            audit_options.against = Some(others.open(whole)?);
        }

        let notices = RefCell::new(Vec::new());
        let run = engine
            .run(set.open(reading)?)
            .on_notice(|notice| match notice {
                Notice::Warning(text) => notices.borrow_mut().push(text.to_owned()),
                Notice::BadRecord(error) => notices.borrow_mut().push(error.to_string()),
                _ => {}
            });
        let (audit, _) = run.audit(audit_options)?;
        let json = serde_json::to_string(&audit);
        let json = json.map_err(|error| Error::new(ErrorKind::Io, error))?;
        Ok((json, notices.take()))
    })
}
