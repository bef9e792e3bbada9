//! The row API, through which tasks write their results on the workers.

use std::sync::Arc;

use super::columns::{Column, ERROR, FILE, GRID, ID, LINE, Schema};
use super::formats::json::{self, Framing};
use super::formats::{Case, EncodeDungeon, Encoding, batch};
use super::parts::{Part, Parts};
use super::table::TableRows;
use super::{Compression, Format, Item, Layout};
use crate::error::Result;
use crate::grid::source::Dungeon;
use crate::read::record::RecordView;
use crate::read::value::Value;
use crate::runtime::engine::Engine;
use crate::runtime::pool::BufferPool;

/// Makes the encoders of one writer. The workers share it while the writer is busy.
#[derive(Clone)]
pub(crate) struct Encoders {
    pub format: Format,
    pub(super) compression: Compression,
    pub(super) engine: Engine,
    pub(super) buffers: Arc<BufferPool<Vec<u8>>>,
}

impl Encoders {
    pub fn encoder(&self, layout: &Arc<Layout>) -> Encoder {
        let rows = match self.format.spec().encoding {
            Encoding::Objects(framing) => Rows::Objects(framing),
            Encoding::Cells(new) => {
                let cells = new(layout, &self.engine);
                Rows::Table(TableRows::new(Arc::clone(layout), cells))
            }
            Encoding::Dungeons(encode) => Rows::Dungeons(encode),
        };
        let mut encoder = Encoder {
            format: self.format,
            compression: self.compression,
            layout: Arc::clone(layout),
            rows,
            out: Parts::default(),
            count: 0,
            has_flushed_rows: false,
        };
        encoder.take_buffer(&self.buffers);
        encoder
    }
}

/// The rows of one chunk, ready for [`Writer::append`](super::Writer::append).
pub(crate) struct Encoded {
    pub(super) layout: Arc<Layout>,
    pub(super) parts: Vec<Part>,
    pub(super) rows: u64,
}

/// Encodes rows in the format of one writer.
///
/// A row is always written in this order:
///
/// ```text
/// out.begin(record);                      // its id, and its file if there are several
/// out.put(&MIN_HEALTH, Item::Int(7));     // the schema's columns in order; any may be left out
/// out.carry(record);                      // its own fields, only if the schema keeps them
/// out.end();
/// ```
///
/// A row cannot be taken back, so do all that can fail before `begin`. These calls do not fail
/// themselves: a value that the format cannot hold ends the run at [`Self::flush`].
///
/// A format that [holds only grids](Format::holds_only_grids) has no rows, and takes each dungeon
/// through [`Self::dungeon`].
pub(crate) struct Encoder {
    format: Format,
    compression: Compression,
    layout: Arc<Layout>,
    rows: Rows,
    out: Parts,
    /// The rows since the last flush.
    count: u64,
    has_flushed_rows: bool,
}

enum Rows {
    /// JSON is inlined into the tasks, where the keys are constants.
    Objects(Framing),
    Table(TableRows),
    Dungeons(EncodeDungeon),
}

impl Encoder {
    pub fn format(&self) -> Format {
        self.format
    }

    /// Starts the row of a record.
    #[inline(always)]
    pub fn begin(&mut self, record: &RecordView<'_>) {
        // With a call for each kind of id, each is compiled for its own.
        match record.own_id() {
            Some(Value::Json(id)) => self.begin_with(&ID, Item::Json(id)),
            Some(Value::Text(id)) => self.begin_with(&ID, Item::Text(id)),
            Some(Value::Typed(column, row)) => self.begin_with(&ID, Item::Typed(column, row)),
            _ => self.begin_with(&ID, Item::Int(record.position as i64)),
        }
        if self.layout.shows_file {
            self.put(&FILE, Item::text(&record.origin.name));
        }
    }

    /// Starts a row with the value of its first column.
    #[inline(always)]
    pub(super) fn begin_with(&mut self, column: &Column, item: Item<'_>) {
        match &mut self.rows {
            Rows::Objects(framing) => framing.begin(column, item, &mut self.out),
            Rows::Table(table) => table.put(column.name, item, &mut self.out),
            Rows::Dungeons(_) => {}
        }
    }

    /// Adds a value.
    #[inline(always)]
    pub fn put(&mut self, column: &Column, item: Item<'_>) {
        match &mut self.rows {
            Rows::Objects(_) => json::put(column, item, &mut self.out),
            Rows::Table(table) => table.put(column.name, item, &mut self.out),
            Rows::Dungeons(_) => {}
        }
    }

    /// Adds the record's own fields.
    pub fn carry(&mut self, record: &RecordView<'_>) {
        let fields = self.layout.carried(record);
        let fields = fields.filter_map(|(name, value)| Some((name, Item::of(value, record)?)));
        match &mut self.rows {
            Rows::Objects(_) => {
                fields.for_each(|(name, item)| json::put_named(&name, item, &mut self.out));
            }
            Rows::Table(table) => table.carry(fields, &mut self.out),
            Rows::Dungeons(_) => {}
        }
    }

    /// Ends the row.
    #[inline(always)]
    pub fn end(&mut self) {
        match &mut self.rows {
            Rows::Objects(framing) => framing.end(&mut self.out),
            Rows::Table(table) => table.end(&mut self.out),
            Rows::Dungeons(_) => return,
        }
        self.count += 1;
    }

    /// Writes the whole row of a bad record.
    pub fn failure(&mut self, record: &RecordView<'_>, message: &str) {
        self.begin(record);
        if self.layout.schema.keeps {
            self.carry(record);
        }
        self.put(&LINE, Item::count(record.line()));
        self.put(&ERROR, Item::text(message));
        self.end();
    }

    /// Writes a dungeon in a format that holds only grids. `answer` is called only if the format
    /// has a place for it.
    pub fn dungeon(
        &mut self,
        record: &RecordView<'_>,
        dungeon: Dungeon<'_>,
        mut answer: impl FnMut() -> Result<i64>,
    ) -> Result<()> {
        let Rows::Dungeons(encode) = self.rows else {
            return Ok(());
        };
        // A later shard starts past position 1, and must join onto the one before it.
        let starts_the_run = record.position == 1 && record.index == 0;
        let case = Case {
            record,
            dungeon,
            is_first: starts_the_run && self.count == 0 && !self.has_flushed_rows,
            shows_file: self.layout.shows_file,
            answer: &mut answer,
        };
        encode(case, &mut self.out)?;
        self.count += 1;
        Ok(())
    }

    /// Writes a request with this question. The format must be a [batch](Format::is_batch).
    pub fn request(&mut self, record: &RecordView<'_>, question: String) {
        batch::ask(record, question, self.layout.shows_file, &mut self.out);
        self.count += 1;
    }

    /// Writes as much of a record as the format can hold, under [`Schema::of_records`].
    pub fn record(
        &mut self,
        record: &RecordView<'_>,
        mut solve: impl FnMut(Dungeon<'_>) -> Result<i64>,
    ) -> Result<()> {
        let dungeon = record.dungeon()?;
        if self.format.holds_only_grids() {
            return self.dungeon(record, dungeon, || solve(dungeon));
        }
        self.begin(record);
        self.put(&GRID, Item::Grid(dungeon));
        self.carry(record);
        self.end();
        Ok(())
    }

    /// Compresses the rows so far and hands them over.
    pub fn flush(&mut self) -> Result<Encoded> {
        if let Rows::Table(table) = &mut self.rows {
            table.flush(&mut self.out)?;
        }
        let mut parts = self.out.take();
        for part in &mut parts {
            if let Part::Bytes(bytes) = part {
                self.compression.compress(bytes)?;
            }
        }
        self.has_flushed_rows |= self.count > 0;
        Ok(Encoded {
            layout: Arc::clone(&self.layout),
            parts,
            rows: std::mem::take(&mut self.count),
        })
    }

    /// Starts a chunk in a buffer that an earlier one has left.
    pub(super) fn take_buffer(&mut self, buffers: &BufferPool<Vec<u8>>) {
        self.out.bytes = buffers.take();
        self.out.bytes.clear();
    }

    /// Roughly the memory that waits for a flush, apart from custom parts.
    pub(super) fn pending_bytes(&self) -> usize {
        match &self.rows {
            Rows::Table(table) => self.out.bytes.len() + table.pending_bytes(),
            _ => self.out.bytes.len(),
        }
    }
}

/// A record's id, file and small grid as a line of JSON, for one that has no text of its own.
pub(crate) fn json_line(record: &RecordView<'_>) -> Vec<u8> {
    let mut encoder = Encoder {
        format: Format::Jsonl,
        compression: Compression::None,
        layout: Layout::new(Format::Jsonl, Schema::default(), true, None),
        rows: Rows::Objects(Framing::Lines),
        out: Parts::default(),
        count: 0,
        has_flushed_rows: false,
    };
    encoder.begin(record);
    if let Ok(dungeon @ Dungeon::Small(_)) = record.dungeon() {
        encoder.put(&GRID, Item::Grid(dungeon));
    }
    encoder.end();
    encoder.out.bytes
}
