//! Which field holds a record's grid, and the grid in it.

use std::borrow::Cow;
use std::sync::Arc;

use super::{Mapper, Scope};
use crate::error::{Error, Result, excerpt};
use crate::grid::Shape;
use crate::grid::fingerprint::fingerprint;
use crate::read::names;
use crate::read::node::{Field, Node, Text};
use crate::read::options::ReadOptions;
use crate::read::parse_error::{self, ParseError};
use crate::read::record::Body;
use crate::read::text::brackets::{MAX_DEPTH, opens_levels, too_deep};
use crate::read::text::{embedded, judge, literal};
use crate::read::typed::Kind;
use crate::text::units::counted;
use crate::text::{lines, number};

/// Where among a record's fields its grid is.
pub(super) enum GridField {
    Nested(usize),
    Flat {
        rows: usize,
        cols: usize,
        cells: usize,
    },
}

impl GridField {
    pub fn nested(&self) -> Option<usize> {
        match *self {
            Self::Nested(index) => Some(index),
            Self::Flat { .. } => None,
        }
    }

    pub fn may_hold_grid(&self, fields: &[Field<'_>]) -> bool {
        self.nested()
            .is_none_or(|index| may_hold_grid(&fields[index].node))
    }
}

/// A grid that has been read, and the answer that its text states.
pub(super) struct Found {
    pub body: Body,
    pub answer: Option<Vec<u8>>,
}

impl From<Body> for Found {
    fn from(body: Body) -> Self {
        Self { body, answer: None }
    }
}

impl Mapper<'_> {
    pub(super) fn grid_field(&self, fields: &[Field<'_>]) -> Option<GridField> {
        let is_parsed = |field: &Field<'_>| matches!(field.node, Node::Parsed(_) | Node::Large(_));
        if let Some(index) = fields.iter().position(is_parsed) {
            return Some(GridField::Nested(index));
        }
        if !self.options.vocabulary.needs_grid() {
            return None;
        }
        // A score named `points`, or a null, must not hide the grid in a less preferred field.
        let preference = |(index, field): (usize, &Field<'_>)| {
            let rank = self.options.grid_rank(&field.name)?;
            Some((!may_hold_grid(&field.node), rank, index))
        };
        let best = fields.iter().enumerate().filter_map(preference).min();
        let named = best.map(|(_, _, index)| index);

        let find = |name| fields.iter().position(|field| field.is(name));
        let cells = match named {
            Some(index) if is_flat(&fields[index].node) => find("cells").or(named),
            Some(index) if may_hold_grid(&fields[index].node) => None,
            _ => find("cells"),
        };
        match (find("rows"), find("cols").or(find("columns")), cells) {
            (Some(rows), Some(cols), Some(cells)) => Some(GridField::Flat { rows, cols, cells }),
            _ => named.map(GridField::Nested),
        }
    }

    pub(super) fn read_grid(
        &mut self,
        scope: &Scope,
        fields: &[Field<'_>],
        grid: &GridField,
    ) -> Found {
        let found = match *grid {
            GridField::Nested(index) => self.unrivalled(scope, fields, index),
            GridField::Flat { rows, cols, cells } => {
                let flat = self.flat(&fields[rows], &fields[cols], &fields[cells].node);
                flat.map(Found::from)
                    .map_err(|error| ParseError::new(scope.raw.start, error))
            }
        };
        found.unwrap_or_else(|error| self.batch.failure(error.offset, error.into_error()).into())
    }

    /// Reads the chosen field, unless another one has the same name or holds another grid.
    fn unrivalled(
        &mut self,
        scope: &Scope,
        fields: &[Field<'_>],
        index: usize,
    ) -> Result<Found, ParseError> {
        let chosen = &fields[index];
        let found = self.grid(scope, &chosen.node, 0)?;
        for (other_index, other) in fields.iter().enumerate() {
            if other_index == index || self.options.grid_rank(&other.name).is_none() {
                continue;
            }
            let one = excerpt(&chosen.name);
            if other.name.eq_ignore_ascii_case(&chosen.name) {
                let cause = format_args!("the field {one} appears twice");
                return Err(ParseError::invalid(scope.raw.start, cause));
            }
            if is_nested(&other.node, 2) && !self.holds_the_same(scope, &other.node, found.body) {
                let other = excerpt(&other.name);
                let cause =
                    format_args!("both {one} and {other} hold a grid; choose one with --field");
                return Err(ParseError::invalid(scope.raw.start, cause));
            }
        }
        Ok(found)
    }

    fn holds_the_same(&mut self, scope: &Scope, node: &Node<'_>, body: Body) -> bool {
        let Ok(other) = self.grid(scope, node, 0) else {
            return false;
        };
        let hash = |body| fingerprint(self.batch.dungeon(body)?.source()).ok();
        hash(body).is_some_and(|own| hash(other.body) == Some(own))
    }

    fn grid(&mut self, scope: &Scope, node: &Node<'_>, depth: usize) -> Result<Found, ParseError> {
        let in_record = |error| ParseError::new(scope.raw.start, error);
        if depth > MAX_DEPTH {
            return Err(in_record(too_deep()));
        }
        if let Some(text) = node.string() {
            return self.grid_in_string(scope, &text);
        }
        // The arguments of a function, of which the grid is the only one: `[[[1]]]`, `{"grid":…}`.
        if is_nested(node, 3)
            && let [only] = &node.items(2)[..]
        {
            return self.grid(scope, only, depth + 1);
        }
        let members = node.members().map_err(in_record)?;
        let is_grid = |field: &&Field<'_>| names::rank(names::GRIDS, &field.name).is_some();
        if let Some(argument) = members.iter().find(is_grid) {
            return self.grid(scope, &argument.node, depth + 1);
        }

        let body = match node {
            Node::Parsed(shape) => self.batch.grid(*shape),
            Node::Large(source) => self.batch.source(Arc::clone(source)),
            Node::Json(json) if node.kind() == Kind::List => {
                let parsed =
                    literal::grid(&json.bytes, 0, &mut self.parsers, &mut self.batch.cells);
                let parsed = parsed.map_err(|error| self.placed(scope, json, error))?;
                self.close(json, parsed.shape)
            }
            Node::Typed(column, row) if node.kind() == Kind::List => {
                let shape = column
                    .grid(*row, &mut self.batch.cells)
                    .map_err(in_record)?;
                self.batch.grid(shape)
            }
            _ => {
                let found = parse_error::found(&node.value().json().unwrap_or_default());
                return Err(in_record(Error::invalid(format_args!(
                    "expected a grid, found {found}"
                ))));
            }
        };
        Ok(body.into())
    }

    fn grid_in_string(&mut self, scope: &Scope, text: &Text<'_>) -> Result<Found, ParseError> {
        let parsed = embedded::grid(&text.bytes, &mut self.parsers, &mut self.batch.cells);
        let parsed = parsed.map_err(|error| error.moved_to(scope.raw.start))?;
        Ok(Found {
            body: self.close(text, parsed.shape),
            answer: parsed.answer.map(|answer| text.bytes[answer].to_vec()),
        })
    }

    /// Closes the one grid that was parsed from `text`. If there is a gap, its cells are there.
    fn close(&mut self, text: &Text<'_>, shape: Shape) -> Body {
        match text.gaps.first() {
            Some(gap) => self.batch.source(Arc::clone(&gap.grid.cells)),
            None => self.batch.grid(shape),
        }
    }

    /// Turns an offset in `text` into one in the chunk, or into the record's start for a copy.
    fn placed(&self, scope: &Scope, text: &Text<'_>, error: ParseError) -> ParseError {
        match text
            .bytes
            .first()
            .and_then(|first| self.text.element_offset(first))
        {
            Some(start) => error.shifted(start),
            None => error.moved_to(scope.raw.start),
        }
    }

    fn flat(&mut self, rows: &Field<'_>, cols: &Field<'_>, cells: &Node<'_>) -> Result<Body> {
        let shape = Shape::checked(self.count(rows)?, self.count(cols)?)?;
        let found = match cells {
            Node::Typed(column, row) if cells.kind() == Kind::List => {
                column.flat_cells(*row, &mut self.batch.cells)?
            }
            _ => embedded::flat(
                &cells.value().bytes(),
                &mut self.parsers,
                &mut self.batch.cells,
            )
            .map_err(ParseError::into_error)?,
        };
        // No text stands behind many empty rows, so nothing would bound the work on them.
        if found as u64 != shape.cells() || found == 0 && shape.rows > 1 {
            return Err(Error::invalid(format_args!(
                "`rows` and `cols` declare {shape} rooms, but the list has {}",
                counted(found as u64, "cell")
            )));
        }
        Ok(self.batch.grid(shape))
    }

    fn count(&self, field: &Field<'_>) -> Result<u64> {
        let text = field.node.value().bytes();
        let count = number::parse(&text, self.parsers.decimal.unwrap_or_default()).ok();
        count
            .and_then(|count| u64::try_from(count).ok())
            .ok_or_else(|| {
                let name = excerpt(&field.name);
                Error::invalid(format_args!(
                    "{name} must be a count, not {}",
                    excerpt(&text)
                ))
            })
    }
}

/// The records that judge text with a count of several dungeons stands for. They share the other
/// fields, apart from the id, and each gets its own word of a label such as `"6\n8\n1204\n"`.
pub(super) fn counted_cases<'f>(
    fields: &'f [Field<'f>],
    grid: usize,
    options: &ReadOptions,
) -> Option<Vec<Vec<Field<'f>>>> {
    let text = fields[grid].node.string()?;
    let dungeons = judge::counted_dungeons(&text.bytes)?;
    let copy = |bytes: &[u8]| Node::Text(Text::new(bytes.to_vec()));
    let mut cases = vec![Vec::new(); dungeons.len()];
    for (index, field) in fields.iter().enumerate() {
        let content = field.node.value().bytes();
        let parts: Vec<Node<'f>> = if index == grid {
            dungeons
                .iter()
                .map(|range| copy(&text.bytes[range.clone()]))
                .collect()
        } else if names::is_claim(&field.name) {
            let words = content.split(u8::is_ascii_whitespace);
            words.filter(|word| !word.is_empty()).map(copy).collect()
        } else {
            Vec::new()
        };
        let mut parts = Some(parts)
            .filter(|parts| parts.len() == cases.len())
            .into_iter()
            .flatten();
        for case in &mut cases {
            let name = (*field.name).into();
            match parts.next() {
                Some(node) => case.push(Field { name, node }),
                None if options.is_id(&field.name) => {}
                None => case.push(field.clone()),
            }
        }
    }
    Some(cases)
}

/// Adds the grid and the id of a puzzle that a harness has wrapped, as lm-eval does in `doc` and
/// Inspect in `metadata`, unless the record has its own.
pub(super) fn lift_puzzle(fields: &mut Cow<'_, [Field<'_>]>) {
    let is_grid = |field: &Field<'_>| {
        names::rank(names::GRIDS, &field.name).is_some() && is_nested(&field.node, 2)
    };
    let is_wrapper = |field: &&Field<'_>| field.is("doc") || field.is("metadata");
    if fields.iter().any(is_grid) {
        return;
    }
    let mut lifted = Vec::new();
    for wrapper in fields.iter().filter(is_wrapper) {
        let members = wrapper.node.members().unwrap_or_default();
        let grids = members.iter().filter(|member| may_hold_grid(&member.node));
        let ranked =
            grids.filter_map(|member| Some((names::rank(names::GRIDS, &member.name)?, member)));
        let Some((_, grid)) = ranked.min_by_key(|(rank, _)| *rank) else {
            continue;
        };
        lifted.push(Field::new("grid", grid.node.clone().into_owned()));
        if fields.iter().all(|field| !field.is("id"))
            && let Some(id) = members.iter().find(|member| member.is("id"))
        {
            lifted.push(Field::new("id", id.node.clone().into_owned()));
        }
        break;
    }
    if !lifted.is_empty() {
        fields.to_mut().extend(lifted);
    }
}

/// Whether the value is, or spells, a list that starts this many levels deep.
pub(super) fn is_nested(node: &Node<'_>, levels: usize) -> bool {
    match node {
        _ if levels == 0 => true,
        _ if node.kind() == Kind::Text => node
            .string()
            .is_some_and(|text| opens_levels(&text.bytes, levels)),
        Node::Json(text) | Node::Text(text) => opens_levels(&text.bytes, levels),
        Node::Typed(..) if levels == 1 => node.kind() == Kind::List,
        _ => node
            .items(1)
            .first()
            .is_some_and(|item| is_nested(item, levels - 1)),
    }
}

/// Whether the value has brackets or lines, as every spelling of a grid does.
fn may_hold_grid(node: &Node<'_>) -> bool {
    match node.kind() {
        Kind::List | Kind::Object => true,
        Kind::Null | Kind::Scalar => false,
        Kind::Text => node.string().is_some_and(|text| {
            let has_mark = text.bytes.iter().any(|byte| b"[{\n\r".contains(byte));
            has_mark || text.bytes.trim_ascii_start().starts_with(b"((")
        }),
    }
}

/// Whether the value is a list of numbers, with no rows.
fn is_flat(node: &Node<'_>) -> bool {
    match node.string() {
        Some(text) => match text.bytes.trim_ascii_start() {
            [b'[', items @ ..] => number::starts_at(items, lines::skip_space(items, 0)),
            words => number::starts_at(words, 0) && !may_hold_grid(node),
        },
        None => !is_nested(node, 2) && !node.items(1).is_empty(),
    }
}
