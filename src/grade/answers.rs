//! A file of answers, in memory: the claims of each record, and whatever might be its puzzle's id.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::OnceLock;

use super::claim::{Claim, Doubt, Require, plain_number};
use super::class::sheet::{self, Signs};
use super::field::{self, Among, ClaimField};
use super::files::{AnswerFiles, Files};
use super::join::grids::QuotedGrids;
use super::join::ids::{ANY_FILE, Ids};
use super::look_ahead::reader_of;
use super::names::{Name, Role};
use crate::class::table::{self, Header, Table};
use crate::error::{Error, Printable, Result};
use crate::job::{Job, Task, Worker};
use crate::read::record::{Batch, Origin, RecordView};
use crate::read::typed::Kind;
use crate::read::value::Value;
use crate::read::vocabulary::Vocabulary;
use crate::read::{ReadOptions, csv, json, text};

/// How many fields are kept as possible ids, and how long their first values may be.
const MAX_ID_COLUMNS: usize = 8;
const MAX_ID_LEN: usize = 200;
/// How many records show whether a field could hold ids.
const SAMPLED_RECORDS: usize = 256;
/// Stands for a `file` that is none of the puzzles'.
const UNKNOWN_FILE: u32 = ANY_FILE - 1;

pub(crate) static ANSWERS: Vocabulary = Vocabulary {
    grids: &[],
    lists_cases: |_| false,
    is_header,
    unnamed: "answer",
    formats: &[csv::TABLE, json::JSON, text::PAIRS, text::LINES],
    extensions: &[
        "jsonl", "ndjson", "json", "csv", "tsv", "txt", "ans", "out", "npy", "parquet", "xlsx",
        "eval",
    ],
};

/// `Answer: 7` and `I have no answer` are answers, and no headers.
fn is_header(columns: &[Vec<u8>]) -> bool {
    let is_known = |column: &Vec<u8>| {
        let words = column.split(|&byte| byte == b' ');
        let is_sentence = words.clone().count() > 3
            || column.iter().any(|byte| b":<>{}\\".contains(byte))
            || words
                .clone()
                .any(|word| word.first().is_some_and(u8::is_ascii_digit));
        let name = Name::new(column);
        let has_letters = column.iter().any(u8::is_ascii_alphabetic);
        let says_id = columns.len() > 1 && has_letters && name.may_say_id();
        !is_sentence && (name.role() != Role::Other || says_id)
    };
    columns.iter().any(is_known) || sheet::is_header(columns)
}

/// What the user says about the answers.
#[derive(Clone, Copy)]
pub(crate) struct AnswerOptions<'a> {
    pub claim: Option<&'a str>,
    pub id: Option<&'a str>,
    pub require: Require,
    /// Whether repeats of an id are samples.
    pub samples: bool,
    /// The column of a response sheet that names the students.
    pub student: Option<&'a str>,
    /// Whether a roster or personal puzzles show that the answers are a class's.
    pub has_students: bool,
}

/// What a file of answers turns out to be.
pub(super) enum Found {
    Answers(Box<Answers>),
    /// A table that may have one row a student.
    Table(Table),
}

/// Which tables are kept whole, as possible response sheets.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sheets {
    None,
    /// Of a pipe, which could not be read again as something else.
    Evident,
    Possible,
}

pub(crate) struct Answers {
    /// Nothing, if no record could be read.
    pub(super) layout: Option<Layout>,
    pub(super) rows: Rows,
}

/// What the first records have shown.
pub(super) struct Layout {
    pub field: ClaimField,
    /// The paths of [`Rows::ids`].
    pub id_paths: Vec<String>,
    /// All fields, for messages.
    pub listed: String,
    /// Of the copies that a harness writes of each record, the one that is read.
    copy: Option<Vec<u8>>,
    /// Whether the file is one object from id to answer.
    pub is_keyed: bool,
}

/// The records, column by column.
#[derive(Default)]
pub(super) struct Rows {
    pub claims: Vec<Claim>,
    /// Each record's part of `claims`.
    pub spans: Vec<Range<u32>>,
    pub ids: Vec<Ids>,
    /// Empty, unless there are several files of puzzles.
    pub files: Vec<u32>,
    /// Empty, unless a harness numbers the samples.
    pub epochs: Vec<i64>,
    pub grids: QuotedGrids,
    /// Whether any record has the field of the claims.
    has_field: bool,
    /// In place of all these, the rows of a possible response sheet.
    sheet: Vec<table::Row>,
}

impl Rows {
    fn append(&mut self, mut more: Self) {
        let first = self.claims.len() as u32;
        self.ids
            .resize_with(self.ids.len().max(more.ids.len()), Ids::default);
        for (ids, more) in self.ids.iter_mut().zip(&more.ids) {
            ids.pad_to(self.spans.len());
            ids.append(more);
        }
        self.claims.append(&mut more.claims);
        let moved = more
            .spans
            .iter()
            .map(|span| span.start + first..span.end + first);
        self.spans.extend(moved);
        self.files.append(&mut more.files);
        self.epochs.append(&mut more.epochs);
        self.grids.append(more.grids);
        self.has_field |= more.has_field;
        self.sheet.append(&mut more.sheet);
    }
}

impl Answers {
    pub(super) fn read(
        job: Job<'_>,
        AnswerFiles {
            name,
            inputs,
            files,
            ..
        }: &AnswerFiles,
        options: AnswerOptions<'_>,
        sheets: Sheets,
    ) -> Result<Found> {
        let reading = ReadOptions {
            vocabulary: &ANSWERS,
            known_columns: options
                .claim
                .into_iter()
                .chain(options.id)
                .chain(options.student)
                .map(str::to_owned)
                .collect(),
            ..ReadOptions::default()
        };
        let task = Load {
            options,
            files,
            layout: OnceLock::new(),
            sheets,
            sheet_header: OnceLock::new(),
        };
        let mut rows = Rows::default();
        job.read(reader_of(inputs, &reading), &task, |more| {
            rows.append(more);
            Ok(())
        })?;
        if let Some(header) = task.sheet_header.into_inner() {
            let rows = rows.sheet;
            return Ok(Found::Table(Table { header, rows }));
        }
        let layout = task.layout.into_inner();
        if let (Some(layout), Some(claim)) = (&layout, options.claim)
            && !rows.has_field
        {
            return Err(field::no_such_field(name, "--claim", claim, &layout.listed));
        }
        Ok(Found::Answers(Box::new(Self { layout, rows })))
    }
}

struct Load<'a> {
    options: AnswerOptions<'a>,
    files: &'a Files,
    layout: OnceLock<Layout>,
    sheets: Sheets,
    sheet_header: OnceLock<Header>,
}

impl Load<'_> {
    /// Whether the file is kept as a table, which its first records decide.
    fn survey_sheet(&self, batch: &Batch, origin: &Origin) -> bool {
        if self.sheet_header.get().is_some() {
            return true;
        }
        if self.sheets == Sheets::None || batch.start.index > 0 || batch.len() == 0 {
            return false;
        }
        let header = Header::of(batch, origin);
        let is_kept = match sheet::signs(&header.headings, self.options) {
            Signs::Evident => true,
            Signs::Possible => self.sheets == Sheets::Possible,
            Signs::None => false,
        };
        if is_kept {
            self.sheet_header.get_or_init(|| header);
        }
        is_kept
    }

    /// Adds a row for each member of an object from id to answer.
    fn add_keyed(&self, record: &RecordView<'_>, rows: &mut Rows) -> Result<()> {
        if record.index > 0 {
            let listed = field::list_fields(&[*record]);
            return Err(field::no_claims(&record.origin.name, &listed));
        }
        for (id, answer) in record.fields() {
            let first = rows.claims.len();
            field::read_replies(answer, record, self.options.require, &mut rows.claims);
            self.end_row(record, Some(Value::Text(id)), first, rows);
        }
        Ok(())
    }

    /// Closes the row whose claims start at `first`.
    #[inline]
    fn end_row(
        &self,
        record: &RecordView<'_>,
        id: Option<Value<'_>>,
        first: usize,
        rows: &mut Rows,
    ) {
        rows.spans.push(first as u32..rows.claims.len() as u32);
        match self.files {
            Files::One => {}
            Files::Named(files) => rows.files.push(match record.value("file") {
                Some(file) => files.get(&*file.text()).copied().unwrap_or(UNKNOWN_FILE),
                None => ANY_FILE,
            }),
            Files::Paired(files) => rows.files.push(files[record.origin.index]),
        }
        let layout = self.layout.get();
        let paths = layout.map_or(&[][..], |layout| &layout.id_paths);
        rows.ids.resize_with(paths.len().max(1), Ids::default);
        match self.files {
            Files::Paired(_) if id.is_none() => rows.ids[0].push_id(record),
            _ => rows.ids[0].push(id),
        }
        for (ids, path) in rows.ids.iter_mut().zip(paths).skip(1) {
            ids.pad_to(rows.spans.len() - 1);
            ids.push_field(record, path);
        }
        if let Some(epoch) = layout.and_then(|layout| layout.field.harness?.sample) {
            rows.epochs
                .push(record.value(epoch).and_then(plain_number).unwrap_or(0));
        }
    }
}

impl Task for Load<'_> {
    type Tally = Rows;

    fn survey(&self, batch: &Batch, origin: &Origin) -> Result<()> {
        if self.layout.get().is_some() || self.survey_sheet(batch, origin) {
            return Ok(());
        }
        let records = field::whole_records(batch, origin);
        if records.is_empty() {
            return Ok(());
        }
        let is_question = |record: &RecordView<'_>| {
            record
                .value("role")
                .is_some_and(|role| role.text() == "user")
                && record.value("content").is_some()
        };
        if records.iter().any(is_question) {
            let cause =
                "these are single messages of chats; write each chat as {\"messages\": [...]}";
            return Err(Error::usage(cause).at(Printable(&origin.name)));
        }
        let listed = field::list_fields(&records);
        let is_keyed = self.options.claim.is_none() && is_keyed(&records);
        let named = if is_keyed {
            Some(ANSWERS.unnamed)
        } else {
            self.options.claim
        };
        let Some(field) = ClaimField::choose(&records, named, Among::Answers) else {
            return Err(field::no_claims(&origin.name, &listed));
        };
        let sample = &records[..records.len().min(SAMPLED_RECORDS)];
        self.layout.get_or_init(|| Layout {
            id_paths: if is_keyed {
                vec!["id".to_owned()]
            } else {
                id_paths(sample, &field, self.options)
            },
            is_keyed,
            copy: field.copy_of(&records[0]),
            field,
            listed,
        });
        Ok(())
    }

    #[inline]
    fn run(&self, record: &RecordView<'_>, _: &mut Worker<'_>, rows: &mut Rows) -> Result<()> {
        let Some(layout) = self.layout.get() else {
            if let Some(header) = self.sheet_header.get() {
                rows.sheet.extend(header.row(record));
            }
            return Ok(());
        };
        if layout.is_keyed {
            return self.add_keyed(record, rows);
        }
        if layout.copy.is_some() && layout.field.copy_of(record) != layout.copy {
            return Ok(());
        }
        let first = rows.claims.len();
        layout
            .field
            .read(record, self.options.require, &mut rows.claims)?;
        rows.has_field = rows.has_field || field::has_path(record, &layout.field.name);
        rows.grids.note(record);
        self.end_row(record, record.own_id(), first, rows);
        Ok(())
    }

    /// A broken answer keeps its place, or all after it would go to the wrong puzzles.
    fn reject(&self, record: &RecordView<'_>, _: &Error, rows: &mut Rows) {
        if let Some(header) = self.sheet_header.get() {
            return rows.sheet.extend(header.row(record));
        }
        rows.claims.push(Claim::unreadable(Doubt::BadRecord));
        self.end_row(record, record.own_id(), rows.claims.len() - 1, rows);
    }
}

/// Whether the records are one JSON object whose names are ids: `{"1": 7, "2": 12}`.
fn is_keyed(records: &[RecordView<'_>]) -> bool {
    let [record] = records else {
        return false;
    };
    let has_digit = |name: &[u8]| name.iter().any(u8::is_ascii_digit);
    let is_entry = |(name, value): (&[u8], Value<'_>)| {
        let words = Name::new(name);
        let names_a_field = words.role() != Role::Other || words.says_id() && !has_digit(name);
        matches!(value, Value::Json(_)) && !names_a_field
    };
    // `{"value": 7}` is one answer under an unknown name.
    let has_ids = record.fields().count() > 1 || record.fields().any(|(name, _)| has_digit(name));
    record.own_id().is_none() && has_ids && record.fields().all(is_entry)
}

/// The fields that might hold the puzzles' ids. The first is always `id`.
fn id_paths(
    records: &[RecordView<'_>],
    field: &ClaimField,
    options: AnswerOptions<'_>,
) -> Vec<String> {
    let mut paths = vec!["id".to_owned()];
    paths.extend(options.id.map(str::to_owned));
    match field.harness {
        Some(harness) => {
            paths.push(harness.id.to_owned());
            paths.extend(harness.position.map(str::to_owned));
            if let Some(puzzle) = harness.puzzle {
                paths.extend(ids_within(&records[0], puzzle));
            }
        }
        None => {
            let mut others: Vec<_> = field.other_fields().collect();
            others.retain(|name| may_hold_ids(records, name, options));
            others.sort_by_key(|name| !Name::new(name.as_bytes()).may_say_id());
            paths.extend(others);
            for name in field.other_fields() {
                paths.extend(ids_within(&records[0], &name));
            }
        }
    }
    let mut seen = HashSet::new();
    paths.retain(|path| seen.insert(path.to_ascii_lowercase()));
    paths.truncate(MAX_ID_COLUMNS);
    paths
}

/// The members of an object whose names may say "id", as paths such as `metadata.task_id`.
fn ids_within(record: &RecordView<'_>, name: &str) -> Vec<String> {
    let Some(object) = record.at_path(name) else {
        return Vec::new();
    };
    let mut paths = Vec::new();
    for member in object.members().unwrap_or_default() {
        let is_scalar = matches!(member.node.kind(), Kind::Scalar | Kind::Text);
        let is_short = member.node.value().bytes().len() <= MAX_ID_LEN;
        if is_scalar && is_short && Name::new(&member.name).may_say_id() {
            paths.push(format!("{name}.{}", String::from_utf8_lossy(&member.name)));
        }
    }
    paths
}

/// Ids are short. Under a name that does not say "id" they also differ, and are not evidently
/// something else, as the numbers under `tokens` are.
fn may_hold_ids(records: &[RecordView<'_>], name: &str, options: AnswerOptions<'_>) -> bool {
    let values = records.iter().filter_map(|record| record.value(name));
    let values: Vec<_> = values
        .filter(|value| !value.is_null())
        .map(|value| value.bytes())
        .collect();
    let is_no_id = |value: &[u8]| value.len() > MAX_ID_LEN || matches!(value, [b'{' | b'[', ..]);
    if values.is_empty() || values.iter().any(|value| is_no_id(value)) {
        return false;
    }
    let name = Name::new(name.as_bytes());
    if name.may_say_id() {
        return true;
    }
    let distinct = HashSet::<_>::from_iter(&values).len();
    let differ = 2 * distinct > values.len() || options.samples && distinct > 1;
    let has_words = values
        .iter()
        .any(|value| value.iter().any(u8::is_ascii_alphabetic));
    differ && (has_words || !name.is_metadata())
}
