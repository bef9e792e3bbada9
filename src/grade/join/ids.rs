//! Columns of ids, and the search in them.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

use crate::read::record::RecordView;
use crate::read::typed::Kind;
use crate::read::value::Value;
use crate::text::number;

/// The file of an id that is not tied to one.
pub(crate) const ANY_FILE: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Id<'a> {
    pub text: &'a [u8],
    /// Whether it is a string in a format that also has numbers.
    pub is_quoted: bool,
}

/// What tells two ids apart.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Strictness {
    /// `1`, `1.0` and `"1"` are one id.
    #[default]
    Value,
    /// `1` and `"1"` are one.
    Spelling,
    Type,
}

impl<'a> Id<'a> {
    pub fn plain(text: &'a [u8]) -> Self {
        Self {
            text,
            is_quoted: false,
        }
    }

    /// Calls `then` with the id that a value spells.
    #[inline]
    pub fn with<T>(value: Value<'_>, then: impl FnOnce(Id<'_>) -> T) -> T {
        let is_quoted = match value {
            Value::Json(json) => json.starts_with(b"\""),
            Value::Typed(column, row) => column.kind(row) == Kind::Text,
            _ => false,
        };
        then(Id {
            text: &value.bytes(),
            is_quoted,
        })
    }

    pub fn number(self) -> Option<i64> {
        number::plain(self.key(Strictness::Value).text)
    }

    /// Whether another strictness would give it another text.
    pub fn has_decimals(self) -> bool {
        self.key(Strictness::Value).text != self.text
    }

    /// What is left to compare.
    #[inline]
    pub fn key(self, strictness: Strictness) -> Self {
        match strictness {
            Strictness::Type => self,
            Strictness::Spelling => Self::plain(self.text),
            Strictness::Value => {
                let digits = self.text.iter().rposition(|&byte| byte != b'0');
                let whole = digits
                    .filter(|&last| self.text[last] == b'.' && last + 1 < self.text.len())
                    .map(|point| &self.text[..point])
                    .filter(|whole| number::plain(whole).is_some());
                Self::plain(whole.unwrap_or(self.text))
            }
        }
    }
}

/// An id or none for each row, with no allocation for any.
#[derive(Default)]
pub(crate) struct Ids {
    /// Of each id its text, then whether it is quoted.
    bytes: Vec<u8>,
    ends: Vec<usize>,
}

impl Ids {
    #[inline]
    pub fn push(&mut self, value: Option<Value<'_>>) {
        if let Some(value) = value.filter(|value| !value.is_null()) {
            Id::with(value, |id| {
                self.bytes.extend(id.text);
                self.bytes.push(u8::from(id.is_quoted));
            });
        }
        self.ends.push(self.bytes.len());
    }

    /// The record's own id, else its position.
    pub fn push_id(&mut self, record: &RecordView<'_>) {
        match record.own_id() {
            None => self.push(Some(Value::Text(record.id().as_bytes()))),
            own => self.push(own),
        }
    }

    pub fn push_field(&mut self, record: &RecordView<'_>, path: &str) {
        match record.value(path) {
            None => self.push(record.at_path(path).as_ref().map(|node| node.value())),
            value => self.push(value),
        }
    }

    /// Gives the rows up to `rows` no id.
    pub fn pad_to(&mut self, rows: usize) {
        self.ends.resize(rows, self.bytes.len());
    }

    pub fn append(&mut self, more: &Self) {
        let first = self.bytes.len();
        self.bytes.extend(&more.bytes);
        self.ends.extend(more.ends.iter().map(|end| end + first));
    }

    pub fn rows(&self) -> usize {
        self.ends.len()
    }

    /// Whether no row has an id.
    pub fn is_blank(&self) -> bool {
        self.bytes.is_empty()
    }

    #[inline]
    pub fn get(&self, row: usize) -> Option<Id<'_>> {
        let end = *self.ends.get(row)?;
        let start = if row == 0 { 0 } else { self.ends[row - 1] };
        let (quoted, text) = self.bytes[start..end].split_last()?;
        Some(Id {
            text,
            is_quoted: *quoted == 1,
        })
    }

    pub fn iter(&self) -> impl Iterator<Item = Id<'_>> + Clone {
        (0..self.rows()).filter_map(|row| self.get(row))
    }
}

/// A row whose id an earlier row has too.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Repeat {
    pub first: usize,
    pub row: usize,
}

/// Finds the first row that has an id.
pub(crate) struct Index {
    pub ids: Ids,
    /// Empty, or the file that each id is tied to.
    pub files: Vec<u32>,
    pub strictness: Strictness,
    pub repeats: Vec<Repeat>,
    rows: HashTable<u32>,
    hasher: foldhash::quality::RandomState,
}

impl Index {
    pub fn new(ids: Ids, files: Vec<u32>, strictness: Strictness) -> Self {
        let mut rows = HashTable::with_capacity(ids.rows());
        let index = Self {
            ids,
            files,
            strictness,
            repeats: Vec::new(),
            rows: HashTable::new(),
            hasher: Default::default(),
        };
        let mut repeats = Vec::new();
        for row in 0..index.ids.rows() {
            let Some(key) = index.key_of(row as u32) else {
                continue;
            };
            let is_same = |other: &u32| index.key_of(*other) == Some(key);
            let rehash = |other: &u32| index.key_of(*other).map_or(0, |key| index.hash(key));
            match rows.entry(index.hash(key), is_same, rehash) {
                Entry::Occupied(first) => repeats.push(Repeat {
                    first: *first.get() as usize,
                    row,
                }),
                Entry::Vacant(entry) => _ = entry.insert(row as u32),
            }
        }
        Self {
            rows,
            repeats,
            ..index
        }
    }

    /// As strict as it takes to tell these ids apart.
    pub fn telling_apart(ids: Ids) -> Self {
        let mut index = Self::new(ids, Vec::new(), Strictness::Value);
        for stricter in [Strictness::Spelling, Strictness::Type] {
            let key = |row| index.ids.get(row).map(|id| id.key(stricter));
            if index
                .repeats
                .iter()
                .any(|repeat| key(repeat.first) != key(repeat.row))
            {
                index = Self::new(index.ids, Vec::new(), stricter);
            }
        }
        index
    }

    #[inline]
    pub fn find(&self, file: u32, id: Id<'_>) -> Option<usize> {
        let key = (file, id.key(self.strictness));
        let row = self
            .rows
            .find(self.hash(key), |row| self.key_of(*row) == Some(key))?;
        Some(*row as usize)
    }

    /// The rows that the hashes of these ids lead to, which are nearly always theirs.
    pub fn likely_rows<'a>(&self, ids: impl Iterator<Item = Value<'a>>) -> Vec<usize> {
        let hash_of = |id: Id<'_>| self.hash((ANY_FILE, id.key(self.strictness)));
        let hashes: Vec<_> = ids.map(|id| Id::with(id, hash_of)).collect();
        let rows = hashes
            .iter()
            .filter_map(|&hash| self.rows.find(hash, |_| true));
        rows.map(|&row| row as usize).collect()
    }

    #[inline]
    fn key_of(&self, row: u32) -> Option<(u32, Id<'_>)> {
        let file = self.files.get(row as usize).copied().unwrap_or(ANY_FILE);
        Some((file, self.ids.get(row as usize)?.key(self.strictness)))
    }

    #[inline]
    fn hash(&self, (file, id): (u32, Id<'_>)) -> u64 {
        self.hasher.hash_one((file, id.text))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn find(ids: &[&str], wanted: &str) -> Option<usize> {
        let mut column = Ids::default();
        ids.iter()
            .for_each(|id| column.push(Some(Value::Json(id.as_bytes()))));
        let index = Index::telling_apart(column);
        Id::with(Value::Json(wanted.as_bytes()), |id| {
            index.find(ANY_FILE, id)
        })
    }

    #[test]
    fn rows_that_are_padded_have_no_id() {
        let mut ids = Ids::default();
        ids.pad_to(2);
        ids.push(Some(Value::Text(b"a")));
        assert_eq!([ids.get(1), ids.get(2)], [None, Some(Id::plain(b"a"))]);
    }

    #[test]
    fn spellings_of_a_number_are_one_id_unless_the_puzzles_tell_them_apart() {
        for spelling in ["10", "10.0", "\"10\"", "\"10.00\""] {
            assert_eq!(find(&["1", "null", "10"], spelling), Some(2), "{spelling}");
        }
        for other in ["\"01\"", "\"1.\"", "150"] {
            assert_eq!(find(&["1"], other), None, "{other}");
        }
        assert_eq!(find(&["\"v1\""], "\"v1.0\""), None);
        assert_eq!(find(&["\"1\"", "\"1.0\""], "1.0"), Some(1));
        assert_eq!(find(&["1", "\"1\""], "\"1\""), Some(1));
    }
}
