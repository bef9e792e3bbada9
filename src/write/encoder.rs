//! Encodes the results of one chunk, on a worker.

use std::io::Write;
use std::sync::Arc;

use super::columns::{Column, ERROR, EXTRA, FILE, LINE, Layout};
use super::parquet::Values;
use super::spell::{self, GridStyle};
use super::{Compression, Format};
use crate::error::{Error, Printable, Result};
use crate::grid::Shape;
use crate::grid::cells::Cells;
use crate::grid::source::Dungeon;
use crate::grid::source::Source;
use crate::read::record::RecordView;
use crate::read::value::Value;
use crate::runtime::engine::Engine;
use crate::solve::Table;
use crate::text::decode::utf8;

/// One value of a result.
#[derive(Clone, Copy)]
pub(crate) enum Item<'a> {
    Int(i64),
    Float(f64),
    Bool(bool),
    Text(&'a [u8]),
    Json(&'a [u8]),
    /// Our own words, which need no escapes.
    Names(&'a [&'a str]),
    Grid(Dungeon<'a>),
    Table(&'a Table),
}

impl<'a> Item<'a> {
    pub fn text(text: &'a str) -> Self {
        Self::Text(text.as_bytes())
    }

    pub fn count(count: impl TryInto<i64>) -> Self {
        Self::Int(count.try_into().unwrap_or(i64::MAX))
    }

    /// A field of `record`; `None` for the grid of a bad one.
    #[inline]
    fn of(value: Value<'a>, record: &RecordView<'a>) -> Option<Self> {
        match value {
            Value::Json(json) => Some(Self::Json(json)),
            Value::Text(text) => Some(Self::Text(text)),
            Value::Large(source) => Some(Self::Grid(Dungeon::Large(source))),
            Value::Typed(..) => None,
            Value::Grid => record.dungeon().ok().map(Self::Grid),
        }
    }
}

pub(super) enum Part {
    Bytes(Vec<u8>),
    /// A large grid, which the sink writes band by band.
    Grid(Arc<dyn Source>, GridStyle),
    /// The parts that follow go to a new file with this extension.
    File(&'static str),
    /// Grids for a `.npy` file, as small ones of one shape or as one large one.
    Stack(Cells, Shape, u64),
    Array(Arc<dyn Source>),
}

/// What an encoder hands to the sink.
#[derive(Default)]
pub(crate) struct Encoded {
    pub(super) parts: Vec<Part>,
    pub(super) columns: Vec<Values>,
    pub rows: u64,
}

impl Encoded {
    /// Adds rows of text to these.
    pub(super) fn append(&mut self, other: Self) {
        self.rows += other.rows;
        for part in other.parts {
            match (self.parts.last_mut(), part) {
                (Some(Part::Bytes(bytes)), Part::Bytes(more)) => bytes.extend(more),
                (_, part) => self.parts.push(part),
            }
        }
    }
}

pub(crate) struct Encoder<'a> {
    layout: &'a Layout,
    engine: &'a Engine,
    format: Format,
    out: Vec<u8>,
    encoded: Encoded,
    /// The table's next column, and the members of the row's `extra`.
    column: usize,
    extra: Vec<u8>,
    /// Whether earlier chunks have written rows.
    follows_rows: bool,
    /// The first value that the format could not hold.
    unfit: Option<Error>,
}

impl<'a> Encoder<'a> {
    pub fn new(
        layout: &'a Layout,
        engine: &'a Engine,
        mut out: Vec<u8>,
        follows_rows: bool,
    ) -> Self {
        out.clear();
        let columns = layout
            .columns
            .iter()
            .filter(|_| layout.format == Format::Parquet)
            .map(|(_, kind)| Values::new(*kind))
            .collect();
        let encoded = Encoded {
            columns,
            ..Encoded::default()
        };
        Self {
            layout,
            engine,
            format: layout.format,
            out,
            encoded,
            column: 0,
            extra: Vec::new(),
            follows_rows,
            unfit: None,
        }
    }

    pub fn finish(mut self, compression: Compression) -> Result<Encoded> {
        self.end_part();
        for part in &mut self.encoded.parts {
            if let Part::Bytes(bytes) = part {
                compression.pack(bytes)?;
            }
        }
        self.unfit.map_or(Ok(self.encoded), Err)
    }

    /// The bytes of rows that hold no large grid.
    pub fn into_bytes(self) -> Vec<u8> {
        self.out
    }

    pub fn format(&self) -> Format {
        self.format
    }

    #[inline(always)]
    fn is_json(&self) -> bool {
        matches!(self.format, Format::Jsonl | Format::Json)
    }

    /// Starts the row of a record.
    #[inline(always)]
    pub fn begin(&mut self, record: &RecordView<'_>) {
        match (self.format, record.own_id()) {
            (Format::Jsonl, id) => {
                self.out.extend_from_slice(b"{\"id\":");
                match id {
                    Some(Value::Json(json)) => self.json(Item::Json(json)),
                    Some(Value::Text(text)) => self.json(Item::Text(text)),
                    _ => self.json(Item::Int(record.position as i64)),
                }
            }
            (_, id) => self.begin_with(
                "id",
                id.and_then(|id| Item::of(id, record))
                    .unwrap_or(Item::Int(record.position as i64)),
            ),
        }
        if self.layout.shows_file {
            self.put(&FILE, Item::text(&record.origin.name));
        }
    }

    /// Starts a row with the value of its first column.
    pub fn begin_with(&mut self, name: &str, item: Item<'_>) {
        if self.format == Format::Json {
            self.out
                .extend_from_slice(if self.follows_rows || self.encoded.rows > 0 {
                    b",\n"
                } else {
                    b"\n"
                });
        }
        if self.is_json() {
            self.out.extend([b"{\"", name.as_bytes(), b"\":"].concat());
            self.json(item);
        } else {
            self.cell(name, Some(item));
        }
    }

    /// Adds a value. Columns come in the order of the schema, and any may be left out.
    #[inline(always)]
    pub fn put(&mut self, column: &Column, item: Item<'_>) {
        if self.is_json() {
            self.out.extend_from_slice(column.key.as_bytes());
            self.json(item);
        } else {
            self.put_in_table(column.name, item);
        }
    }

    /// Adds the record's own fields.
    pub fn carry(&mut self, record: &RecordView<'_>) {
        let layout = self.layout;
        let fields = record.fields().filter_map(|(name, value)| {
            Some((
                layout.carried_name(record, name, value)?,
                Item::of(value, record)?,
            ))
        });
        if self.is_json() {
            return fields.for_each(|(name, item)| self.member(&name, item));
        }
        let mut fields: Vec<_> = fields.collect();
        self.skip_to(layout.kept.start);
        for (name, _) in &layout.columns[layout.kept.clone()] {
            let found = fields
                .iter()
                .position(|(field, _)| **field == *name.as_bytes());
            self.cell(name, found.map(|index| fields.remove(index).1));
        }
        fields
            .into_iter()
            .for_each(|(name, item)| self.add_extra(&name, item));
    }

    #[inline(always)]
    pub fn end(&mut self) {
        match self.format {
            Format::Jsonl => self.out.extend_from_slice(b"}\n"),
            Format::Json => self.out.push(b'}'),
            _ => self.end_table_row(),
        }
        self.encoded.rows += 1;
    }

    /// Writes the row of a bad record.
    pub fn failure(&mut self, record: &RecordView<'_>, message: &str) {
        if !self.format.holds_only_grids() {
            self.begin(record);
            if self.layout.schema.keeps {
                self.carry(record);
            }
            self.put(&LINE, Item::count(record.line()));
            self.put(&ERROR, Item::text(message));
            self.end();
        }
    }

    /// Writes a dungeon in a format that holds only grids. `answer` is asked for only if the format has a place for it.
    pub fn dungeon(
        &mut self,
        record: &RecordView<'_>,
        dungeon: Dungeon<'_>,
        answer: impl FnOnce() -> Result<i64>,
    ) -> Result<()> {
        let shape = dungeon.shape();
        match self.format {
            Format::Matrix if shape.is_empty() => {
                return Err(
                    Error::usage("a matrix cannot hold a dungeon with no rooms").at(record.place())
                );
            }
            Format::Matrix => {
                self.out
                    .extend((record.position > 1 || record.index > 0).then_some(b'\n'));
                self.grid(dungeon, GridStyle::Lines(b','));
            }
            Format::Npy => self.stack(dungeon)?,
            _ => {
                let answer = (self.format == Format::Cases).then(answer).transpose()?;
                answer.inspect(|_| self.push_part(Part::File("in")));
                writeln!(self.out, "{} {}", shape.rows, shape.cols)?;
                self.grid(dungeon, GridStyle::Lines(b' '));
                if let Some(answer) = answer {
                    self.push_part(Part::File("ans"));
                    writeln!(self.out, "{answer}")?;
                }
            }
        }
        self.encoded.rows += 1;
        Ok(())
    }

    fn stack(&mut self, dungeon: Dungeon<'_>) -> Result<()> {
        let view = match dungeon {
            Dungeon::Small(view) => view,
            Dungeon::Large(source) => {
                self.push_part(Part::Array(Arc::clone(source)));
                return Ok(());
            }
        };
        if !matches!(self.encoded.parts.last(), Some(Part::Stack(_, shape, _)) if *shape == view.shape)
        {
            self.push_part(Part::Stack(Cells::default(), view.shape, 0));
        }
        if let Some(Part::Stack(cells, _, count)) = self.encoded.parts.last_mut() {
            view.load(&view.shape.whole(), cells)?;
            *count += 1;
        }
        Ok(())
    }

    fn end_part(&mut self) {
        if !self.out.is_empty() {
            self.encoded
                .parts
                .push(Part::Bytes(std::mem::take(&mut self.out)));
        }
    }

    fn push_part(&mut self, part: Part) {
        self.end_part();
        self.encoded.parts.push(part);
    }

    fn grid(&mut self, dungeon: Dungeon<'_>, style: GridStyle) {
        match dungeon {
            Dungeon::Small(view) => {
                style.part(&view, &view.shape.whole(), view.shape, &mut self.out)
            }
            Dungeon::Large(source) => self.push_part(Part::Grid(Arc::clone(source), style)),
        }
    }

    #[inline(always)]
    fn json(&mut self, item: Item<'_>) {
        match item {
            Item::Int(value) => spell::int(value, &mut self.out),
            Item::Text(text) => spell::json_string(text, &mut self.out),
            Item::Json(json) => spell::json_on_one_line(json, &mut self.out),
            _ => self.other_json(item),
        }
    }

    fn other_json(&mut self, item: Item<'_>) {
        fn list<T>(
            out: &mut Vec<u8>,
            items: impl Iterator<Item = T>,
            write: impl Fn(T, &mut Vec<u8>),
        ) {
            out.push(b'[');
            for item in items {
                write(item, out);
                out.push(b',');
            }
            out.pop_if(|last| *last == b',');
            out.push(b']');
        }
        match item {
            Item::Float(value) => self
                .out
                .extend(serde_json::Value::from(value).to_string().bytes()),
            Item::Bool(value) => self
                .out
                .extend_from_slice(if value { b"true" } else { b"false" }),
            Item::Names(names) => list(&mut self.out, names.iter(), |name, out| {
                spell::quoted(name.as_bytes(), out)
            }),
            Item::Grid(dungeon) => self.grid(dungeon, GridStyle::Nested),
            Item::Table(table) => list(&mut self.out, 0..table.shape().rows, |row, out| {
                list(
                    out,
                    (0..).map_while(|col| table.get(row, col)),
                    |need, out| match i64::try_from(need) {
                        Ok(need) => spell::int(need, out),
                        Err(_) => spell::wide_int(need, out),
                    },
                );
            }),
            Item::Int(_) | Item::Text(_) | Item::Json(_) => self.json(item),
        }
    }

    fn member(&mut self, name: &[u8], item: Item<'_>) {
        self.out.push(b',');
        spell::json_string(name, &mut self.out);
        self.out.push(b':');
        self.json(item);
    }

    fn add_extra(&mut self, name: &[u8], item: Item<'_>) {
        if matches!(item, Item::Grid(Dungeon::Large(_))) {
            let cause = format_args!(
                "a large grid under `{}` has no column, since the first record has no such field; write JSON Lines",
                Printable(&utf8(name))
            );
            self.unfit.get_or_insert(Error::usage(cause));
            return;
        }
        std::mem::swap(&mut self.out, &mut self.extra);
        self.member(name, item);
        std::mem::swap(&mut self.out, &mut self.extra);
    }

    #[inline(never)]
    fn put_in_table(&mut self, name: &str, item: Item<'_>) {
        if let Some(ahead) = self.layout.columns[self.column..]
            .iter()
            .position(|(column, _)| column == name)
        {
            self.skip_to(self.column + ahead);
            self.cell(name, Some(item));
        }
    }

    fn skip_to(&mut self, column: usize) {
        while self.column < column {
            if self.extra.is_empty() || self.layout.columns[self.column].0 != EXTRA.name {
                self.cell("", None);
            } else {
                let extra = [b"{", &std::mem::take(&mut self.extra)[1..], b"}"].concat();
                self.cell(EXTRA.name, Some(Item::Text(&extra)));
            }
        }
    }

    fn end_table_row(&mut self) {
        self.skip_to(self.layout.columns.len());
        self.column = 0;
        self.out
            .extend((self.format != Format::Parquet).then_some(b'\n'));
    }

    /// Fills the table's next column.
    fn cell(&mut self, name: &str, item: Option<Item<'_>>) {
        let item = item.filter(|item| !matches!(item, Item::Json(b"null")));
        self.column += 1;
        if self.format == Format::Parquet {
            match self.encoded.columns[self.column - 1].push(item, self.engine) {
                Ok(None) => {}
                Ok(Some(misfit)) => self.add_extra(name.as_bytes(), misfit),
                Err(error) => _ = self.unfit.get_or_insert(Error::usage(error)),
            }
            return;
        }
        let delimiter = if self.format == Format::Csv {
            b','
        } else {
            b'\t'
        };
        self.out.extend((self.column > 1).then_some(delimiter));
        let Some(item) = item else { return };
        let start = self.out.len();
        let text = match item {
            Item::Text(text) => Some(text.into()),
            Item::Json(json) => Value::Json(json).string(),
            Item::Names(names) if self.format == Format::Table => {
                Some(names.join(", ").into_bytes().into())
            }
            _ => None,
        };
        match (text, item, self.format) {
            (Some(text), _, Format::Table) => {
                self.out.extend(Printable(&utf8(&text)).to_string().bytes())
            }
            (Some(text), ..) => spell::guarded(&text, &mut self.out),
            (_, Item::Grid(Dungeon::Large(source)), Format::Table) => self
                .out
                .extend(format!("({} rooms)", source.shape()).bytes()),
            (_, Item::Json(json), Format::Table) => {
                self.out.extend(Printable(&utf8(json)).to_string().bytes())
            }
            (_, Item::Grid(_) | Item::Table(_), Format::Csv) => {
                self.out.push(b'"');
                self.json(item);
                return self.out.push(b'"');
            }
            (_, Item::Int(_) | Item::Grid(_) | Item::Table(_), _) => return self.json(item),
            _ => self.json(item),
        }
        if self.format != Format::Table {
            spell::quote_field(start, delimiter, &mut self.out);
        }
    }
}
