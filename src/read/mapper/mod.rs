//! The one place that maps fields to dungeons.
//!
//! A format knows only its syntax, and hands over records of named values. Here it is decided, for
//! all formats alike, which value is the grid, which the id, and which a list of cases.

mod cases;
mod grids;
mod plain;
mod selection;

use std::borrow::Cow;
use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

pub(crate) use plain::Role;

use self::grids::GridField;
use self::selection::Selection;
use super::names;
use super::node::{self, Field, Gap, Node, Text};
use super::options::ReadOptions;
use super::parse_error::ParseError;
use super::parsers::Parsers;
use super::record::{Batch, Body, Chunk, Failure, Origin};
use super::typed::Kind;
use crate::error::{Error, Result, excerpt};
use crate::grid::Shape;
use crate::grid::source::Source;
use crate::runtime::engine::Engine;
use crate::text::units;

/// What all the chunks of one input share.
pub(crate) struct Context {
    pub engine: Engine,
    pub options: Arc<ReadOptions>,
    pub origin: Arc<Origin>,
}

impl Context {
    pub fn new(engine: &Engine, options: &Arc<ReadOptions>, origin: Origin) -> Arc<Self> {
        Arc::new(Self {
            engine: engine.clone(),
            options: Arc::clone(options),
            origin: Arc::new(origin),
        })
    }

    /// A chunk of a binary format, which has no text. A worker calls `add_records`.
    pub fn binary_chunk(
        self: &Arc<Self>,
        weight: usize,
        add_records: impl FnOnce(&mut Mapper<'_>) -> Result<()> + Send + 'static,
    ) -> Chunk {
        let context = Arc::clone(self);
        let fill = move |batch: &mut Batch| {
            let mut mapper = Mapper::new(&context, &[], batch);
            add_records(&mut mapper)?;
            mapper.finish()
        };
        Chunk {
            origin: Arc::clone(&self.origin),
            weight,
            fill: Box::new(fill),
        }
    }

    /// The most text that one record may hold in memory. Its cells and fields must fit beside it.
    pub fn record_limit(&self) -> usize {
        let quarter = (self.engine.memory / 4).min(1 << 30);
        quarter.max(self.engine.sizes.large_record).max(1 << 20)
    }
}

/// Adds records to a batch.
pub(crate) struct Mapper<'a> {
    /// The chunk, which is on loan from the batch. A binary format has none.
    pub text: &'a [u8],
    pub batch: &'a mut Batch,
    pub parsers: Parsers,
    pub options: &'a ReadOptions,
    /// The long grids that the fast path has scanned. They are ASCII, and on one line.
    pub long_grids: Vec<Range<usize>>,
    context: &'a Context,
    gaps: Vec<Gap>,
    /// Whether a filter or a path must look at each record's fields.
    inspects_fields: bool,
    /// The first failure that ends the run, such as a read that failed.
    fatal: Option<Error>,
}

/// A record, or a case within one.
#[derive(Clone)]
struct Scope {
    /// Where the whole record was written.
    raw: Range<usize>,
    selection: Selection,
    depth: usize,
}

impl<'a> Mapper<'a> {
    pub fn new(context: &'a Context, text: &'a [u8], batch: &'a mut Batch) -> Self {
        let options = context.options.as_ref();
        let has_path = options.paths().any(|path| path.contains('.'));
        Self {
            text,
            gaps: batch.gaps.clone(),
            batch,
            parsers: Parsers::new(context.engine.kernel, options.notation()),
            options,
            long_grids: Vec::new(),
            context,
            inspects_fields: has_path || !options.filters.is_empty(),
            fatal: None,
        }
    }

    /// Fails if something has happened that costs more than one record.
    pub fn finish(self) -> Result<()> {
        self.fatal.map_or(Ok(()), Err)
    }

    /// A range of the chunk.
    pub fn slice(&self, range: Range<usize>) -> Text<'a> {
        Text::within(self.text, &self.gaps, range)
    }

    /// The grid that has been parsed from a range of the chunk. If that has a gap, the cells are
    /// there.
    pub fn parsed(&self, range: Range<usize>, shape: Shape) -> Node<'static> {
        match self.slice(range).gaps.first() {
            Some(gap) => Node::Large(Arc::clone(&gap.grid.cells)),
            None => Node::Parsed(shape),
        }
    }

    /// The grid whose rows are all a gap at this offset.
    pub fn large_at(&self, at: usize) -> Option<Arc<dyn Source>> {
        let gap = self.gaps.iter().find(|gap| gap.at == at)?;
        Some(Arc::clone(&gap.grid.cells))
    }

    /// Adds the dungeons of a record that was written at `raw`.
    pub fn record(&mut self, raw: Range<usize>, fields: &[Field<'_>]) {
        let scope = self.scope(raw);
        self.map(&scope, fields);
    }

    /// The same for the row of a table. One that dungeondp wrote has further fields in its `extra`
    /// column, and columns such as `error` that are no fields where they are empty.
    pub fn row(&mut self, raw: Range<usize>, mut fields: Vec<Field<'_>>) {
        fields
            .retain(|field| !(names::is_bookkeeping(&field.name) && field.node.value().is_null()));
        let Some(column) = fields.iter().position(|field| *field.name == *b"extra") else {
            return self.record(raw, &fields);
        };
        let extra = fields[column].node.parsed_string();
        let extra = extra.filter(|extra| extra.kind() == Kind::Object);
        // This shortens their lifetime, so that members which borrow from `extra` can join them.
        let mut fields: Vec<Field<'_>> = fields;
        if let Some(Ok(members)) = extra.as_ref().map(Node::members) {
            // A value that its column's type could not hold has left a null there.
            let moved: HashSet<_> = members.iter().map(|member| member.name.clone()).collect();
            fields.splice(column..=column, members);
            fields.retain(|field| !(field.node.is_typed_null() && moved.contains(&field.name)));
        }
        self.record(raw, &fields);
    }

    /// Adds a record that is one value with no name.
    pub fn unnamed(&mut self, raw: Range<usize>, node: Node<'_>) {
        let scope = self.scope(raw);
        self.map_unnamed(&scope, node);
    }

    /// Adds a record that is a grid alone, with the answer that stood beside it.
    pub fn bare(
        &mut self,
        raw: Range<usize>,
        grid: Result<Node<'_>, ParseError>,
        answer: Option<&[u8]>,
    ) {
        match (grid, answer) {
            (Ok(Node::Parsed(shape)), None) => self.plain_grid(raw, shape),
            (Ok(grid), None) => self.record(raw, &[Field::new("grid", grid)]),
            (Ok(grid), Some(answer)) => {
                let answer = Field::new("expected", Node::text(answer));
                self.record(raw, &[Field::new("grid", grid), answer]);
            }
            (Err(error), _) => self.broken(raw, error, &[]),
        }
    }

    /// Adds a record that could not be split into fields. Those before the fault may tell its id.
    pub fn broken(&mut self, raw: Range<usize>, error: ParseError, fields: &[Field<'_>]) {
        let failure = Failure::new(error.offset, error.into_error());
        self.failed(raw, failure, fields);
    }

    /// The same for a fault that has its place already.
    pub fn failed(&mut self, raw: Range<usize>, failure: Failure, fields: &[Field<'_>]) {
        let body = self.batch.failed(failure);
        let id = fields.iter().find(|field| self.options.is_id(&field.name));
        let id = id.map(|id| (Role::Id, &*id.name, id.node.value()));
        self.add(raw, body, id.into_iter());
    }

    fn scope(&self, raw: Range<usize>) -> Scope {
        Scope {
            raw,
            selection: Selection::new(self.options),
            depth: 0,
        }
    }

    fn map(&mut self, scope: &Scope, fields: &[Field<'_>]) {
        // An Inspect log is one object, whose records are its samples.
        if let Some(samples) = fields.iter().find(|field| field.is("samples"))
            && fields
                .iter()
                .any(|field| field.is("eval") && field.node.kind() == Kind::Object)
        {
            return self.add_list(scope, &samples.node);
        }
        let fields = self.with_paths(fields);
        let grid = self.grid_field(&fields);
        let is_promising = grid
            .as_ref()
            .is_some_and(|grid| grid.may_hold_grid(&fields));
        if !is_promising && self.add_cases(scope, &fields) {
            return;
        }
        let selection = self.select_by_fields(&scope.selection, &fields);
        if !self.may_be_selected(&selection) {
            return self.skip();
        }
        match grid {
            Some(grid) => self.add_dungeons(scope, &fields, &grid),
            None if self.options.vocabulary.needs_grid() => {
                let body = self.batch.failure(scope.raw.start, self.no_grid(&fields));
                self.add_fields(scope, body, &fields, None);
            }
            None => self.add_fields(scope, Body::FieldsOnly, &fields, None),
        }
    }

    /// A value with no name is a grid, or a pair of a grid and its answer. Where no grid is needed,
    /// each item of a list is a record.
    fn map_unnamed(&mut self, scope: &Scope, node: Node<'_>) {
        let vocabulary = self.options.vocabulary;
        let name = self.options.field.as_deref().unwrap_or(vocabulary.unnamed);
        // One list among others, each on its line, is one record's.
        let stands_alone = self.text.trim_ascii().len() <= scope.raw.len();
        if !vocabulary.needs_grid() && node.kind() == Kind::List && scope.depth == 0 && stands_alone
        {
            return self.add_list(scope, &node);
        }
        if grids::is_nested(&node, 3)
            && let [grid, answer] = &node.items(3)[..]
            && matches!(answer.kind(), Kind::Scalar | Kind::Text)
        {
            let answer = Field::new("expected", answer.clone());
            return self.map(scope, &[Field::new(name, grid.clone()), answer]);
        }
        self.map(scope, &[Field::new(name, node)]);
    }

    /// Adds a field for what `--field` and `--id` lead to, if they are paths such as `doc.grid`.
    fn with_paths<'f>(&mut self, fields: &'f [Field<'f>]) -> Cow<'f, [Field<'f>]>
    where
        'a: 'f,
    {
        let mut all = Cow::Borrowed(fields);
        for path in self.options.field.iter().chain(&self.options.id) {
            if fields.iter().any(|field| field.is(path)) {
                self.note_found(path);
            } else if let Some(node) = node::at_path(fields, path) {
                self.note_found(path);
                all.to_mut().push(Field::new(path, node));
            }
        }
        if self.options.field.is_none() && self.options.vocabulary.needs_grid() {
            grids::lift_puzzle(&mut all);
        }
        all
    }

    /// Adds the dungeon of a record, or each of them if its grid is judge text with a count.
    fn add_dungeons(&mut self, scope: &Scope, fields: &[Field<'_>], grid: &GridField) {
        if let GridField::Nested(index) = *grid
            && let Some(cases) = grids::counted_cases(fields, index, self.options)
        {
            return cases.iter().for_each(|case| self.map(scope, case));
        }
        let found = self.read_grid(scope, fields, grid);
        if !self.is_shape_selected(found.body) {
            return self.skip();
        }
        let mut fields = Cow::Borrowed(fields);
        if let Some(answer) = found.answer
            && fields.iter().all(|field| !field.is("expected"))
        {
            let answer = Node::Text(Text::new(answer));
            fields.to_mut().push(Field::new("expected", answer));
        }
        self.add_fields(scope, found.body, &fields, grid.nested());
    }

    /// Adds a record whose body is decided. `grid` is the field that it came from.
    fn add_fields(
        &mut self,
        scope: &Scope,
        mut body: Body,
        fields: &[Field<'_>],
        grid: Option<usize>,
    ) {
        let mut kept = Vec::new();
        for (index, field) in fields.iter().enumerate() {
            let role = if grid == Some(index) {
                Role::Grid
            } else {
                self.role_beside_grid(&field.name)
            };
            if role == Role::Other && !self.options.keep_fields {
                continue;
            }
            match self.carried(role, field) {
                Ok(node) => kept.push((role, &*field.name, node)),
                Err(error) => body = self.fail(scope, error),
            }
        }
        if kept.iter().filter(|(role, ..)| *role == Role::Id).count() > 1 {
            body = self.fail(scope, Error::invalid("the id appears twice"));
        }
        let values = kept
            .iter()
            .map(|(role, name, node)| (*role, *name, node.value()));
        self.add(scope.raw.clone(), body, values);
    }

    /// The value to keep of a field. One with a large grid in it is that grid, or is read back.
    fn carried<'f>(&self, role: Role, field: &'f Field<'f>) -> Result<Cow<'f, Node<'f>>> {
        let (Node::Json(text) | Node::Text(text)) = &field.node else {
            return Ok(Cow::Borrowed(&field.node));
        };
        if text.gaps.is_empty() || role == Role::Grid {
            return Ok(Cow::Borrowed(&field.node));
        }
        let limit = self.context.record_limit();
        let fits = text.full_len() + self.batch.made.len() as u64 <= limit as u64;
        let is_json = matches!(field.node, Node::Json(_));
        // Of a large grid only the outer brackets are left in the text.
        let is_only_a_grid = text
            .bytes
            .iter()
            .filter(|byte| !byte.is_ascii_whitespace())
            .eq(b"[[]]");
        let node = if is_only_a_grid && role != Role::Id && (is_json || !fits) {
            Node::Large(Arc::clone(&text.gaps[0].grid.cells))
        } else if !fits {
            return Err(Error::limit(format_args!(
                "the field {} passes the limit of {}, a quarter of --memory",
                excerpt(&field.name),
                units::size(limit as u128)
            )));
        } else if is_json {
            Node::Json(super::json::checked(text.filled()?).map_err(ParseError::into_error)?)
        } else {
            Node::Text(text.filled()?)
        };
        Ok(Cow::Owned(node))
    }

    /// The body of a record that has failed as a whole.
    fn fail(&mut self, scope: &Scope, error: Error) -> Body {
        if !error.costs_one_record() {
            self.fatal.get_or_insert(error.clone());
        }
        self.batch.failure(scope.raw.start, error)
    }

    fn skip(&mut self) {
        self.batch.cells.discard();
        self.batch.skipped += 1;
        self.batch.push(Body::Skipped);
    }

    fn no_grid(&self, fields: &[Field<'_>]) -> Error {
        let names: Vec<_> = fields
            .iter()
            .take(8)
            .map(|field| excerpt(&field.name))
            .collect();
        let found = if names.is_empty() {
            "no fields".to_owned()
        } else {
            names.join(", ")
        };
        match &self.options.field {
            Some(field) => Error::invalid(format_args!(
                "no field {}, which --field names; the record has {found}",
                excerpt(field)
            )),
            None => Error::invalid(format_args!(
                "no grid: the record has {found}; call the field `grid`, or name it with --field"
            )),
        }
    }
}
