//! The values of a record as a format hands them over, before it is known what they mean.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use super::input::stream::Segment;
use super::json;
use super::names;
use super::parse_error::ParseError;
use super::typed::{Kind, TypedColumn};
use super::value::{Value, unescape};
use crate::error::Result;
use crate::grid::Shape;
use crate::grid::source::Source;

/// The most fields that a record, or columns that a table, may have.
pub(crate) const MAX_FIELDS: usize = 1 << 20;

/// A grid that is too large for a chunk: a range of its file, and its cells.
pub(crate) struct LargeGrid {
    pub text: Segment,
    /// The line ends in that range.
    pub lines: u64,
    pub cells: Arc<dyn Source>,
}

/// Where the cells of a large grid belong in some text.
#[derive(Clone)]
pub(crate) struct Gap {
    pub at: usize,
    pub grid: Arc<LargeGrid>,
}

/// Text in which the cells of large grids have been left in their file.
///
/// Of `{"grid":[[1,2],[3,4]]}` the bytes then hold `{"grid":[[]]}`, and a gap between the inner
/// brackets has the range of `1,2],[3,4`. The record keeps its structure, so it is read by the same
/// code at any size.
#[derive(Clone)]
pub(crate) struct Text<'a> {
    pub bytes: Cow<'a, [u8]>,
    /// In rising order.
    pub gaps: Vec<Gap>,
}

impl<'a> Text<'a> {
    pub fn new(bytes: impl Into<Cow<'a, [u8]>>) -> Self {
        Self {
            bytes: bytes.into(),
            gaps: Vec::new(),
        }
    }

    /// A range of `bytes`, with the gaps that lie after its start.
    pub fn within(bytes: &'a [u8], gaps: &[Gap], range: Range<usize>) -> Self {
        let first = gaps.partition_point(|gap| gap.at <= range.start);
        let inside = gaps[first..].iter().take_while(|gap| gap.at <= range.end);
        let shifted = inside.map(|gap| Gap {
            at: gap.at - range.start,
            grid: Arc::clone(&gap.grid),
        });
        Self {
            gaps: shifted.collect(),
            bytes: bytes[range].into(),
        }
    }

    pub fn slice(&self, range: Range<usize>) -> Text<'_> {
        Text::within(&self.bytes, &self.gaps, range)
    }

    /// The same as [`Self::slice`], for a part that is given as a subslice.
    pub fn part(&self, part: &[u8]) -> Text<'_> {
        let start = part
            .first()
            .and_then(|first| self.bytes.element_offset(first));
        let start = start.unwrap_or(0);
        self.slice(start..start + part.len())
    }

    /// Rewrites the text between the gaps, such as to undo its escapes.
    pub fn rewrite(&self, rewrite: impl Fn(&[u8]) -> Vec<u8>) -> Text<'static> {
        let mut bytes = Vec::new();
        let mut gaps = self.gaps.clone();
        let mut from = 0;
        for gap in &mut gaps {
            bytes.extend(rewrite(&self.bytes[from..gap.at]));
            from = gap.at;
            gap.at = bytes.len();
        }
        bytes.extend(rewrite(&self.bytes[from..]));
        Text {
            bytes: bytes.into(),
            gaps,
        }
    }

    /// The length with the gaps filled.
    pub fn full_len(&self) -> u64 {
        let in_gaps: u64 = self.gaps.iter().map(|gap| gap.grid.text.len()).sum();
        self.bytes.len() as u64 + in_gaps
    }

    /// The text with its gaps read back from their file.
    pub fn filled(&self) -> Result<Text<'static>> {
        let mut bytes = Vec::new();
        let mut from = 0;
        for gap in &self.gaps {
            bytes.extend(&self.bytes[from..gap.at]);
            gap.grid.text.copy(|block| {
                bytes.extend(block);
                Ok(())
            })?;
            from = gap.at;
        }
        bytes.extend(&self.bytes[from..]);
        Ok(Text::new(bytes))
    }

    fn into_owned(self) -> Text<'static> {
        Text {
            bytes: self.bytes.into_owned().into(),
            gaps: self.gaps,
        }
    }
}

#[derive(Clone)]
pub(crate) enum Node<'a> {
    /// Valid JSON, as it was written.
    Json(Text<'a>),
    /// A cell of a table, or a line.
    Text(Text<'a>),
    Typed(Arc<dyn TypedColumn>, usize),
    /// A grid that the format has parsed already. It is the open one of the batch's cells.
    Parsed(Shape),
    /// A grid that stays in its file.
    Large(Arc<dyn Source>),
}

#[derive(Clone)]
pub(crate) struct Field<'a> {
    pub name: Cow<'a, [u8]>,
    pub node: Node<'a>,
}

impl<'a> Field<'a> {
    pub fn new(name: &'a str, node: Node<'a>) -> Self {
        Self {
            name: name.as_bytes().into(),
            node,
        }
    }

    pub fn is(&self, name: &str) -> bool {
        names::is(&self.name, name)
    }
}

impl<'a> Node<'a> {
    pub fn text(bytes: &'a [u8]) -> Self {
        Self::Text(Text::new(bytes))
    }

    /// `None` for the record's own grid, which a value only refers to.
    pub fn of_value(value: Value<'a>) -> Option<Self> {
        match value {
            Value::Json(json) => Some(Self::Json(Text::new(json))),
            Value::Text(text) => Some(Self::text(text)),
            Value::Typed(column, row) => Some(Self::Typed(Arc::clone(column), row)),
            Value::Large(source) => Some(Self::Large(Arc::clone(source))),
            Value::Grid => None,
        }
    }

    /// The node as a value. Any gaps in its text stay unfilled.
    pub fn value(&self) -> Value<'_> {
        match self {
            Self::Json(json) => Value::Json(&json.bytes),
            Self::Text(text) => Value::Text(&text.bytes),
            Self::Typed(column, row) => Value::Typed(column, *row),
            Self::Parsed(_) => Value::Grid,
            Self::Large(source) => Value::Large(source),
        }
    }

    pub fn kind(&self) -> Kind {
        match self {
            Self::Json(json) => match json.bytes.first() {
                Some(b'{') => Kind::Object,
                Some(b'[') => Kind::List,
                Some(b'"') => Kind::Text,
                Some(b'n') => Kind::Null,
                _ => Kind::Scalar,
            },
            Self::Text(_) => Kind::Text,
            Self::Typed(column, row) => column.kind(*row),
            Self::Parsed(_) | Self::Large(_) => Kind::List,
        }
    }

    pub fn is_typed_null(&self) -> bool {
        matches!(self, Self::Typed(..)) && self.kind() == Kind::Null
    }

    /// The content of a string or a cell.
    pub fn string(&self) -> Option<Text<'_>> {
        match self {
            _ if self.kind() != Kind::Text => None,
            Self::Json(json) => {
                let inner = json.slice(1..json.bytes.len() - 1);
                if !inner.bytes.contains(&b'\\') {
                    return Some(inner);
                }
                Some(inner.rewrite(|piece| unescape(&[b"\"", piece, b"\""].concat())))
            }
            Self::Text(text) => Some(text.slice(0..text.bytes.len())),
            _ => self.value().string().map(Text::new),
        }
    }

    /// The list or object that a string spells in JSON, as a table's cell may.
    pub fn parsed_string(&self) -> Option<Node<'static>> {
        let text = self.string()?;
        let text = text.part(text.bytes.trim_ascii());
        if !matches!(text.bytes.first(), Some(b'[' | b'{')) {
            return None;
        }
        Some(Node::Json(json::checked(text).ok()?.into_owned()))
    }

    /// The members of an object; none for anything else.
    pub fn members(&self) -> Result<Vec<Field<'_>>> {
        match self {
            _ if self.kind() != Kind::Object => Ok(Vec::new()),
            Self::Json(json) => json::members(json).map_err(ParseError::into_error),
            Self::Typed(column, row) => {
                let field = |(name, column, row): (String, _, _)| Field {
                    name: name.into_bytes().into(),
                    node: Node::Typed(column, row),
                };
                Ok(column.members(*row).into_iter().map(field).collect())
            }
            _ => Ok(Vec::new()),
        }
    }

    /// The first `most` items of a list; none for anything else.
    pub fn items(&self, most: usize) -> Vec<Node<'_>> {
        match self {
            _ if self.kind() != Kind::List => Vec::new(),
            Self::Json(json) => json::items(json, most),
            Self::Typed(column, row) => match column.items(*row) {
                Some((items, rows)) => {
                    let item = |row| Node::Typed(Arc::clone(&items), row);
                    rows.take(most).map(item).collect()
                }
                None => Vec::new(),
            },
            _ => Vec::new(),
        }
    }

    pub fn into_owned(self) -> Node<'static> {
        match self {
            Self::Json(json) => Node::Json(json.into_owned()),
            Self::Text(text) => Node::Text(text.into_owned()),
            Self::Typed(column, row) => Node::Typed(column, row),
            Self::Parsed(shape) => Node::Parsed(shape),
            Self::Large(source) => Node::Large(source),
        }
    }

    /// What a path such as `grid` or `out.0` leads to inside this value.
    pub fn at_path(&self, path: &str) -> Option<Node<'static>> {
        match self.kind() {
            Kind::Text => self.parsed_string()?.at_path(path),
            Kind::Object => at_path(&self.members().ok()?, path),
            Kind::List => {
                let (step, rest) = path.split_once('.').unwrap_or((path, ""));
                let index: usize = step.parse().ok()?;
                let item = self.items(index.checked_add(1)?).into_iter().nth(index)?;
                match rest {
                    "" => Some(item.into_owned()),
                    _ => item.at_path(rest),
                }
            }
            Kind::Null | Kind::Scalar => None,
        }
    }
}

/// The field of this name, or else what the name leads to as a path such as `doc.grid`.
pub(crate) fn at_path(fields: &[Field<'_>], path: &str) -> Option<Node<'static>> {
    if let Some(field) = fields.iter().find(|field| field.is(path)) {
        return Some(field.node.clone().into_owned());
    }
    let mut starts = fields
        .iter()
        .filter(|field| names::starts_path(&field.name, path));
    starts.find_map(|field| field.node.at_path(path.get(field.name.len() + 1..)?))
}
