//! The role of each field, and the adding of a record once those are known.

use std::ops::Range;

use super::Mapper;
use crate::error::Error;
use crate::grid::Shape;
use crate::read::names;
use crate::read::node::{Field, Node};
use crate::read::record::{About, Body, Entry, Held, Warning};
use crate::read::typed::Kind;
use crate::read::value::Value;
use crate::text::number::{self, Decimal};

const MAX_ID_LEN: usize = 64 << 10;

/// What a field is to its record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Id,
    Grid,
    /// The number of rows, or of columns, that the record declares.
    Rows,
    Cols,
    Other,
}

impl Mapper<'_> {
    /// The role that a field of this name has, if it holds what the name says.
    pub fn role(&self, name: &[u8]) -> Role {
        match self.options.grid_rank(name) {
            Some(_) => Role::Grid,
            None => self.role_beside_grid(name),
        }
    }

    pub(super) fn role_beside_grid(&self, name: &[u8]) -> Role {
        if self.options.is_id(name) {
            Role::Id
        } else if names::is(name, "rows") {
            Role::Rows
        } else if names::is(name, "cols") || names::is(name, "columns") {
            Role::Cols
        } else {
            Role::Other
        }
    }

    /// The role of each of these fields, if a record that has them is plain: one that leaves no
    /// choice to make once its grid, if it needs one, has been parsed.
    pub fn roles<'n>(&mut self, names: impl Iterator<Item = &'n [u8]>) -> Option<Vec<Role>> {
        let vocabulary = self.options.vocabulary;
        let mut roles = Vec::new();
        for name in names {
            let may_list_records = (vocabulary.lists_cases)(name) || names::is(name, "eval");
            if !vocabulary.needs_grid() && may_list_records {
                return None;
            }
            if let Some(path) = self.options.paths().find(|path| names::is(name, path)) {
                self.note_found(path);
            }
            roles.push(self.role(name));
        }
        let count = |wanted| roles.iter().filter(|&&role| role == wanted).count();
        let grids = if vocabulary.needs_grid() { 1 } else { 0 };
        let is_plain = count(Role::Grid) == grids && count(Role::Id) <= 1 && self.gaps.is_empty();
        is_plain.then_some(roles)
    }

    /// Adds a record whose fields have their [`Self::roles`]. `grid` is the shape of the open grid
    /// of the batch's cells, into which its grid field has been parsed.
    #[inline(always)]
    pub fn plain<'f>(
        &mut self,
        raw: Range<usize>,
        grid: Option<Shape>,
        fields: impl Iterator<Item = (Role, &'f [u8], Value<'f>)>,
    ) {
        if self.inspects_fields {
            return self.inspect_plain(raw, grid, &mut { fields });
        }
        let body = match grid {
            Some(shape) => self.batch.grid(shape),
            None => Body::FieldsOnly,
        };
        self.add(raw, body, fields);
    }

    /// Adds a record that is only the open grid.
    #[inline]
    pub fn plain_grid(&mut self, raw: Range<usize>, shape: Shape) {
        let field = (Role::Grid, b"grid".as_slice(), Value::Grid);
        self.plain(raw, Some(shape), std::iter::once(field));
    }

    #[inline(never)]
    fn inspect_plain<'f>(
        &mut self,
        raw: Range<usize>,
        grid: Option<Shape>,
        fields: &mut dyn Iterator<Item = (Role, &'f [u8], Value<'f>)>,
    ) {
        let fields = fields.filter_map(|(role, name, value)| {
            let node = match role {
                Role::Grid => Node::Parsed(grid?),
                _ => Node::of_value(value)?,
            };
            let name = name.into();
            Some(Field { name, node })
        });
        self.record(raw, &Vec::from_iter(fields));
    }

    /// Every record ends here.
    #[inline(always)]
    pub(super) fn add<'f>(
        &mut self,
        raw: Range<usize>,
        body: Body,
        fields: impl Iterator<Item = (Role, &'f [u8], Value<'f>)>,
    ) {
        let first_field = self.batch.fields.len();
        let mut id = None;
        let mut has_long_id = false;
        for (role, name, value) in fields {
            match role {
                Role::Id if is_too_long(value) => has_long_id = true,
                Role::Id if id.is_some() || value.is_null() => {}
                Role::Id => id = Some(self.batch.hold(self.text, value)),
                Role::Rows | Role::Cols => self.check_declared(raw.start, body, role, value),
                Role::Grid | Role::Other => {}
            }
            if role != Role::Id && self.options.keep_fields {
                let name = self.batch.hold_bytes(self.text, name);
                let held = match role {
                    Role::Grid => Held::Grid,
                    _ => self.batch.hold(self.text, value),
                };
                self.batch.fields.push((name, held));
            }
        }
        if !self.context.origin.partitions.is_empty() && self.options.keep_fields {
            self.add_partitions(first_field);
        }
        self.batch.entries.push(Entry {
            raw: raw.into(),
            id,
            fields: (first_field..self.batch.fields.len()).into(),
            body,
        });
        if has_long_id {
            self.refuse_long_id();
        }
    }

    /// Adds the fields that folders such as `split=train` give, unless the record has its own.
    #[inline(never)]
    fn add_partitions(&mut self, first_field: usize) {
        for (name, value) in &self.context.origin.partitions {
            let mut own = self.batch.fields[first_field..].iter();
            if own.any(|&(own, _)| names::is(self.batch.held_bytes(self.text, own), name)) {
                continue;
            }
            let name = self.batch.hold_bytes(self.text, name.as_bytes());
            let value = self.batch.hold(self.text, Value::Text(value.as_bytes()));
            self.batch.fields.push((name, value));
        }
    }

    /// Warns if `rows` or `cols` contradicts the grid.
    #[inline(always)]
    fn check_declared(&mut self, offset: usize, body: Body, role: Role, declared: Value<'_>) {
        let shape = match body {
            Body::Cells(_, shape) => shape,
            Body::Large(index) => self.batch.sources[index].shape(),
            _ => return,
        };
        let found = if role == Role::Rows {
            shape.rows
        } else {
            shape.cols
        };
        let agrees = match declared {
            Value::Json(text) | Value::Text(text) => number::plain(text) == Some(found as i64),
            Value::Typed(column, row) => column.integer(row) == Some(found as i64),
            _ => false,
        };
        if !agrees {
            self.warn_of_declared(offset, shape, role, found, declared);
        }
    }

    #[inline(never)]
    fn warn_of_declared(
        &mut self,
        offset: usize,
        shape: Shape,
        role: Role,
        found: usize,
        declared: Value<'_>,
    ) {
        // Anything but a number, such as a list of column names, declares nothing.
        let Ok(declared) = number::parse(&declared.bytes(), Decimal::Point) else {
            return;
        };
        if declared == found as i64 {
            return;
        }
        let sides = if role == Role::Rows { "rows" } else { "cols" };
        self.batch.warn(Warning {
            topic: Some("declared shape"),
            about: About::Offset(offset),
            message: format!(
                "the record declares {declared} {sides}, but its grid is {shape}; grids are read as \
                 they stand, here and in any later such record"
            ),
        });
    }

    /// Makes the last record a bad one.
    #[cold]
    fn refuse_long_id(&mut self) {
        let Some(entry) = self.batch.entries.pop() else {
            return;
        };
        let cause = format_args!("the id passes the limit of {} KiB", MAX_ID_LEN >> 10);
        let body = self
            .batch
            .failure(entry.raw.range().start, Error::limit(cause));
        self.batch.entries.push(Entry { body, ..entry });
    }
}

#[inline(always)]
fn is_too_long(id: Value<'_>) -> bool {
    match id {
        Value::Json(text) | Value::Text(text) if text.len() <= MAX_ID_LEN => false,
        Value::Typed(column, row) if column.kind(row) == Kind::Scalar => false,
        _ => id.bytes().len() > MAX_ID_LEN,
    }
}
