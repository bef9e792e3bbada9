//! A small table in memory, such as a roster, made of the reader's records.

use std::collections::{HashMap, HashSet};

use crate::read::csv::Splitter;
use crate::read::record::{Batch, Origin, Raw, RecordView};

pub(crate) struct Table {
    pub header: Header,
    /// Without the blank ones.
    pub rows: Vec<Row>,
}

#[derive(Clone)]
pub(crate) struct Header {
    pub headings: Vec<String>,
    /// None, if the file is no table of text.
    pub delimiter: Option<u8>,
    /// The columns that each name of a field leads to. Headings may repeat.
    columns: HashMap<Vec<u8>, Vec<usize>>,
}

pub(crate) struct Row {
    /// One for each heading.
    pub cells: Vec<String>,
    /// The file and line, for a message.
    pub place: String,
    /// Whether the reader has rejected it, so that only its first cells may be right.
    pub is_damaged: bool,
}

impl Header {
    /// The header of a table, or else the fields of a file's first records.
    pub fn of(batch: &Batch, origin: &Origin) -> Self {
        let names = match &origin.table {
            Some(table) => table.names.clone(),
            None => field_names(batch, origin),
        };
        let mut columns: HashMap<_, Vec<_>> = HashMap::new();
        for (index, name) in names.iter().enumerate() {
            let field = match &name[..] {
                [] => format!("column_{}", index + 1).into_bytes(),
                name if name.eq_ignore_ascii_case(b"id") => b"id".to_vec(),
                name => name.to_vec(),
            };
            columns.entry(field).or_default().push(index);
        }
        Self {
            headings: names.iter().map(|name| text(name)).collect(),
            delimiter: origin.table.as_ref().map(|table| table.delimiter),
            columns,
        }
    }

    /// The record as a row, unless it is blank.
    pub fn row(&self, record: &RecordView<'_>) -> Option<Row> {
        let is_damaged = record.failure().is_some();
        let cells = if is_damaged {
            self.salvage(record)
        } else {
            self.cells(record)
        };
        if !is_damaged && cells.iter().all(String::is_empty) {
            return None;
        }
        Some(Row {
            cells,
            place: record.place(),
            is_damaged,
        })
    }

    fn cells(&self, record: &RecordView<'_>) -> Vec<String> {
        let mut cells = vec![String::new(); self.headings.len()];
        let mut repeats: HashMap<&[u8], usize> = HashMap::new();
        let id = record.own_id().map(|id| (b"id".as_slice(), id));
        for (name, value) in record.fields().chain(id) {
            let earlier = repeats.entry(name).or_default();
            let columns = self.columns.get(name);
            if let Some(&column) = columns.and_then(|columns| columns.get(*earlier))
                && !value.is_null()
            {
                cells[column] = value.text().into_owned();
            }
            *earlier += 1;
        }
        cells
    }

    /// What can still be read of a bad row, which is enough to tell whose it is.
    fn salvage(&self, record: &RecordView<'_>) -> Vec<String> {
        let mut cells = Vec::new();
        if let (Some(delimiter), Some(Raw::Bytes(row))) = (self.delimiter, record.raw().first()) {
            let words = Splitter::default().words(row.trim_ascii_end(), delimiter);
            cells.extend(words.iter().map(|word| text(word)));
        }
        cells.resize(self.headings.len(), String::new());
        cells
    }
}

fn field_names(batch: &Batch, origin: &Origin) -> Vec<Vec<u8>> {
    const SEARCHED_RECORDS: usize = 256;
    let mut names = Vec::new();
    let mut seen = HashSet::new();
    for record in batch.records(origin).take(SEARCHED_RECORDS) {
        let id = record.own_id().map(|_| b"id".as_slice());
        for name in id.into_iter().chain(record.fields().map(|(name, _)| name)) {
            if seen.insert(name) {
                names.push(name.to_vec());
            }
        }
    }
    names
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}
