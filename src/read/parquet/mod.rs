//! Parquet tables, read as Arrow arrays.
//!
//! A small row group is one chunk, which a worker reads and decodes. A large one can only be
//! decoded from its start, so that is done here, and the workers get its rows a chunk at a time.

mod cells;
pub(crate) mod column;
mod file;
mod needed;
mod pandas;
mod plan;
mod rows;
mod scalar;
mod table;
#[cfg(test)]
mod tests;

use std::sync::Arc;

pub(crate) use self::file::catches_panics;

use self::file::ParquetFile;
use self::plan::GroupPlan;
use self::table::{GroupReader, Rows, Table};
use super::input::stream::Stream;
use super::mapper::{Context, Mapper};
use super::record::Chunk;
use crate::error::Result;
use crate::runtime::pipeline::Stop;

pub(crate) struct ParquetReader {
    context: Arc<Context>,
    table: Arc<Table>,
    next_group: usize,
    /// The row of the file with which that group starts.
    next_row: u64,
    large_group: Option<GroupReader>,
    /// Each row's share of the progress bar.
    bytes_per_row: f64,
}

impl ParquetReader {
    pub fn open(context: Arc<Context>, mut stream: Stream<'_>, stop: &Stop<'_>) -> Result<Self> {
        let unread = match stream.rest_of_file() {
            Some(rest) => rest.len().saturating_sub(stream.buffered().len() as u64),
            None => 0,
        };
        // The footer says where the columns are, so a pipe has to be stored first.
        let whole = stream.make_seekable(context.engine.memory / 64, stop)?;
        let file = ParquetFile::new(whole.stored, whole.range);
        let table = Table::open(file, &context.options)?;
        Ok(Self {
            context,
            bytes_per_row: unread as f64 / table.rows().max(1) as f64,
            table: Arc::new(table),
            next_group: 0,
            next_row: 0,
            large_group: None,
        })
    }

    pub fn next(&mut self) -> Result<Option<Chunk>> {
        loop {
            if let Some(chunk) = self.next_in_large_group()? {
                return Ok(Some(chunk));
            }
            if self.next_group == self.table.groups() {
                return Ok(None);
            }
            let engine = &self.context.engine;
            let plan = GroupPlan::new(&self.table, self.next_group, self.next_row, engine)?;
            self.next_group += 1;
            self.next_row = self.next_row.saturating_add(plan.rows);
            if plan.is_one_chunk {
                return Ok(Some(self.whole_group(plan)));
            }
            self.large_group = Some(GroupReader::new(&self.table, &plan)?);
        }
    }

    fn whole_group(&self, plan: GroupPlan) -> Chunk {
        let table = Arc::clone(&self.table);
        // Cells are narrowed as they come, but a task that keeps the fields writes them out again.
        let weight = if self.context.options.keep_fields {
            plan.bytes as usize
        } else {
            plan.bytes as usize / 2
        };
        self.chunk(plan.rows, weight, move |mapper| {
            let mut group = GroupReader::new(&table, &plan)?;
            while let Some(rows) = group.next()? {
                rows::add(&rows, mapper);
            }
            Ok(())
        })
    }

    fn next_in_large_group(&mut self) -> Result<Option<Chunk>> {
        let mut decoded: Vec<Rows> = Vec::new();
        let mut bytes = 0;
        while bytes < self.context.engine.sizes.chunk.max(1)
            && let Some(group) = &mut self.large_group
        {
            match group.next()? {
                Some(rows) => {
                    bytes += rows.bytes();
                    decoded.push(rows);
                }
                None => self.large_group = None,
            }
        }
        if decoded.is_empty() {
            return Ok(None);
        }
        let count = decoded.iter().map(|rows| rows.count as u64).sum();
        Ok(Some(self.chunk(count, bytes, move |mapper| {
            decoded.iter().for_each(|rows| rows::add(rows, mapper));
            Ok(())
        })))
    }

    fn chunk(
        &self,
        rows: u64,
        weight: usize,
        add_rows: impl FnOnce(&mut Mapper<'_>) -> Result<()> + Send + 'static,
    ) -> Chunk {
        let progress = &self.context.engine.monitor.input;
        progress.advance((self.bytes_per_row * rows as f64) as u64);
        self.context.binary_chunk(weight, add_rows)
    }
}
