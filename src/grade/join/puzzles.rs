//! A look at the puzzles' ids before they are graded, where the answers alone leave a doubt.

use super::ids::{Ids, Index};
use crate::error::{Error, Result};
use crate::grade::look_ahead::reader_of;
use crate::job::{Job, Task, Worker};
use crate::read::record::RecordView;
use crate::read::{Input, ReadOptions};
use crate::runtime::engine::Engine;

/// Up to this many bytes of puzzles, a look costs too little to be worth avoiding.
const CHEAP_BYTES: u64 = 8 << 20;

/// The path that stands for a puzzle's own id, or else its position.
pub(super) const ID: &str = "id";

pub(crate) struct Puzzles<'a> {
    engine: &'a Engine,
    inputs: &'a [Input],
    options: &'a ReadOptions,
    /// Nothing, if they can be read only once.
    bytes: Option<u64>,
    /// The fields that have been read so far. All submissions share them.
    columns: Vec<(String, Index)>,
}

impl<'a> Puzzles<'a> {
    pub fn new(engine: &'a Engine, inputs: &'a [Input], options: &'a ReadOptions) -> Self {
        let size = |input: &Input| if input.is_stdin() { None } else { input.size() };
        Self {
            engine,
            inputs,
            options,
            bytes: inputs.iter().map(size).sum(),
            columns: Vec::new(),
        }
    }

    pub(super) fn can_be_read(&self) -> bool {
        self.bytes.is_some()
    }

    pub(super) fn are_filtered(&self) -> bool {
        !self.options.filters.is_empty()
    }

    pub fn are_cheap(&self) -> bool {
        self.bytes.is_some_and(|bytes| bytes <= CHEAP_BYTES)
    }

    /// Reads these fields, and the ids, unless that has been done.
    pub(super) fn read(&mut self, paths: &[&str]) -> Result<()> {
        let mut wanted = [&[ID], paths].concat();
        wanted.sort_unstable();
        wanted.dedup();
        wanted.retain(|path| self.columns.iter().all(|(read, _)| read != path));
        if wanted.is_empty() {
            return Ok(());
        }
        let options = ReadOptions {
            keep_fields: wanted != [ID],
            ..self.options.clone()
        };
        let mut columns: Vec<_> = wanted.iter().map(|_| Ids::default()).collect();
        let job = Job::new(self.engine, &mut []);
        job.read(
            reader_of(self.inputs, &options),
            &Collect(&wanted),
            |more| {
                columns
                    .iter_mut()
                    .zip(&more)
                    .for_each(|(ids, more)| ids.append(more));
                Ok(())
            },
        )?;
        for (path, ids) in wanted.into_iter().zip(columns) {
            self.columns
                .push((path.to_owned(), Index::telling_apart(ids)));
        }
        Ok(())
    }

    /// A field that has been read, if any puzzle has it.
    pub(super) fn column(&self, path: &str) -> Option<&Index> {
        let (_, index) = self.columns.iter().find(|(read, _)| read == path)?;
        Some(index).filter(|index| !index.ids.is_blank())
    }
}

struct Collect<'a>(&'a [&'a str]);

impl Collect<'_> {
    fn add(&self, record: &RecordView<'_>, columns: &mut Vec<Ids>) {
        columns.resize_with(self.0.len(), Ids::default);
        for (ids, &path) in columns.iter_mut().zip(self.0) {
            match path {
                ID => ids.push_id(record),
                _ => ids.push_field(record, path),
            }
        }
    }
}

impl Task for Collect<'_> {
    type Tally = Vec<Ids>;

    fn run(
        &self,
        record: &RecordView<'_>,
        _: &mut Worker<'_>,
        columns: &mut Vec<Ids>,
    ) -> Result<()> {
        self.add(record, columns);
        Ok(())
    }

    fn reject(&self, record: &RecordView<'_>, _: &Error, columns: &mut Vec<Ids>) {
        self.add(record, columns);
    }
}
