//! The records of files, a block at a time.

use std::mem;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use dungeondp::{DecimalMark, Error, ErrorKind, Format, ReadOptions, Record, Writer};
use pyo3::prelude::*;

use crate::buffer::SharedBuffer;
use crate::fault::raised;
use crate::running::{Job, Length};

/// About this many cells make a block.
const BLOCK_CELLS: usize = 1 << 16;
/// What a record costs besides its cells, in cells.
const COST_OF_A_RECORD: usize = 16;

/// The command's reading options.
#[derive(FromPyObject)]
pub struct Options {
    format: Option<String>,
    field: Option<String>,
    id: Option<String>,
    #[pyo3(attribute("where"))]
    filters: Vec<String>,
    header: Option<bool>,
    index: Option<bool>,
    one_grid: bool,
    decimal: Option<String>,
}

impl Options {
    pub fn parse(self) -> Result<ReadOptions, Error> {
        let mut options = ReadOptions::default();
        options.format = self.format.as_deref().map(str::parse).transpose()?;
        options.field = self.field;
        options.id = self.id;
        for filter in self.filters {
            options.filters.push(filter.parse()?);
        }
        options.header = self.header;
        options.index = self.index;
        options.one_grid = self.one_grid;
        options.decimal = match self.decimal.as_deref() {
            None => None,
            Some("point" | ".") => Some(DecimalMark::Point),
            Some("comma" | ",") => Some(DecimalMark::Comma),
            Some(_) => return Err(Error::new(ErrorKind::Usage, "decimal is point or comma")),
        };
        Ok(options)
    }
}

#[pyclass(frozen, module = "dungeondp._native")]
pub struct Reader {
    job: Job,
    state: Mutex<State>,
}

struct State {
    records: dungeondp::Reader<'static>,
    /// The name of the input, if the user named only one. Records from any other say their `file`.
    only_input: Option<String>,
    warnings_told: usize,
    /// What cut the last block short, and ends the reading.
    failure: Option<Error>,
}

/// Some records, and what was found while they were read. Python gets it as a dict.
#[derive(IntoPyObject)]
struct Block {
    /// As JSON Lines.
    records: Vec<u8>,
    warnings: Vec<String>,
    /// Why the record after these is bad.
    fault: Option<String>,
    is_last: bool,
}

#[pymethods]
impl Reader {
    #[new]
    fn new(py: Python<'_>, paths: Vec<PathBuf>, options: Options) -> PyResult<Self> {
        let options = options.parse().map_err(raised)?;
        let job = Job::new(py);
        let records = dungeondp::Reader::open_all(&paths).map_err(raised)?;
        let only_input = match &paths[..] {
            [path] => Some(path.display().to_string()),
            _ => None,
        };
        let state = Mutex::new(State {
            records: records.with_options(options).with_engine(&job.engine),
            only_input,
            warnings_told: 0,
            failure: None,
        });
        Ok(Self { job, state })
    }

    fn block(&self, py: Python<'_>) -> PyResult<Block> {
        self.job.run(py, Length::Long, |engine| {
            let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
            let buffer = SharedBuffer::default();
            let mut writer = Writer::new(buffer.clone(), Format::Jsonl)?.with_engine(engine);
            let mut block = state.fill(&mut writer)?;
            writer.finish()?;
            block.records = mem::take(&mut buffer.bytes());
            Ok(block)
        })
    }
}

impl State {
    /// Gives the records of the next block to the writer, and returns the rest of it.
    fn fill(&mut self, writer: &mut Writer) -> Result<Block, Error> {
        if let Some(error) = self.failure.take() {
            return Err(error);
        }
        let mut cells = 0;
        let mut fault = None;
        let mut is_last = false;
        while cells < BLOCK_CELLS && fault.is_none() && !is_last && self.failure.is_none() {
            match self.records.next() {
                Some(Ok(record)) => {
                    cells += record.grid().rows() * record.grid().cols() + COST_OF_A_RECORD;
                    writer.write(&self.with_its_file(record)?)?;
                }
                Some(Err(error)) => match error.kind() {
                    ErrorKind::Invalid | ErrorKind::Limit => fault = Some(error.to_string()),
                    _ => self.failure = Some(error),
                },
                None => is_last = true,
            }
        }
        let warnings = self.records.warnings()[self.warnings_told..].to_vec();
        self.warnings_told += warnings.len();
        Ok(Block {
            records: Vec::new(),
            warnings,
            fault,
            is_last,
        })
    }

    fn with_its_file(&self, record: Record) -> Result<Record, Error> {
        let is_evident = self.only_input.as_deref() == Some(record.file());
        if is_evident || record.field_names().any(|name| name == "file") {
            return Ok(record);
        }
        let file = record.file().to_owned();
        record.with_field("file", file)
    }
}
