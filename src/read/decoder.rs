//! Turns the fields of a record, from any format, into entries of a batch: which is the grid, which the id.

use std::borrow::Cow;
use std::ops::Range;

use super::flaw::Flaw;
use super::literal::Literal;
use super::members::{self, Member};
use super::options::ReadOptions;
use super::{embedded, names};
use crate::error::{Error, excerpt};
use crate::grid::Shape;
use crate::read::record::{Batch, Body, Entry, Held, Span};
use crate::read::value::Value;
use crate::sys::simd::Kernel;
use crate::text::decode::utf8;
use crate::text::lines::{self, byte};
use crate::text::number::{self, Decimal};
use crate::text::scan::Scanner;
use crate::text::units::counted;

pub(crate) const MAX_ID_LEN: usize = 64 << 10;

/// What stands in a chunk for a grid that was too large for it. As JSON it is valid, but it is never a grid.
pub(crate) fn stand_in(index: usize) -> String {
    format!("[[{STAND_IN_CELL}{index}]]")
}

const STAND_IN_CELL: &str = "0.5e-99";

/// A grid that a reader has parsed on its way through a record: its member, and its shape.
pub(crate) type Parsed = Option<(usize, Shape)>;

/// What a field is to its record.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Id,
    Grid,
    Other,
}

pub(crate) struct Decoder<'a> {
    /// The chunk, which is on loan from the batch.
    pub text: &'a [u8],
    pub batch: &'a mut Batch,
    pub options: &'a ReadOptions,
    pub scanner: Scanner,
    /// Whether all of the chunk is known to be ASCII.
    pub is_ascii: bool,
    /// The notation of numbers in text fields.
    pub decimal: Option<Decimal>,
}

impl<'a> Decoder<'a> {
    pub fn new(
        text: &'a [u8],
        batch: &'a mut Batch,
        options: &'a ReadOptions,
        kernel: Kernel,
    ) -> Self {
        Self {
            text,
            batch,
            options,
            scanner: Scanner::new(kernel),
            is_ascii: false,
            decimal: options.decimal,
        }
    }

    /// The role of each of these fields, if records that have them leave no choice to make once their grid is parsed.
    pub fn roles<'n>(&self, names: impl Iterator<Item = &'n [u8]>) -> Option<Vec<Role>> {
        let role = |name: &[u8]| match self.options.grid_rank(name) {
            Some(_) => Role::Grid,
            None if name.eq_ignore_ascii_case(b"id") => Role::Id,
            None => Role::Other,
        };
        let roles: Vec<_> = names.map(role).collect();
        let count = |wanted: Role| roles.iter().filter(|role| **role == wanted).count();
        let is_plain = count(Role::Grid) == 1
            && count(Role::Id) <= 1
            && self.options.filters.is_empty()
            && self.batch.large.is_empty();
        is_plain.then_some(roles)
    }

    /// Adds a record whose fields have their [`Self::roles`], and whose grid is the open one.
    #[inline(always)]
    pub fn plain<'f>(
        &mut self,
        raw: Range<usize>,
        shape: Shape,
        fields: impl Iterator<Item = (Role, &'f [u8], Value<'f>)>,
    ) {
        let body = self.batch.grid(shape);
        self.add(raw, body, fields);
    }

    #[inline(always)]
    fn add<'f>(
        &mut self,
        raw: Range<usize>,
        mut body: Body,
        fields: impl Iterator<Item = (Role, &'f [u8], Value<'f>)>,
    ) {
        let (first_field, mut id) = (self.batch.fields.len(), None);
        for (role, name, value) in fields {
            match role {
                Role::Id
                    if value.bytes().len() > MAX_ID_LEN && value.bytes().len() > MAX_ID_LEN =>
                {
                    body = self.batch.failure(
                        raw.start,
                        Error::limit(format_args!(
                            "the id passes the limit of {} KiB",
                            MAX_ID_LEN >> 10
                        )),
                    );
                }
                Role::Id if id.is_none() && !value.is_null() => id = Some(self.hold_value(value)),
                Role::Grid | Role::Other if self.options.wants_fields => {
                    let field = (
                        self.hold(name),
                        if role == Role::Grid {
                            Held::Grid
                        } else {
                            self.hold_value(value)
                        },
                    );
                    self.batch.fields.push(field);
                }
                _ => {}
            }
        }
        let fields = (first_field..self.batch.fields.len()).into();
        self.batch.entries.push(Entry {
            raw: raw.into(),
            id,
            fields,
            body,
        });
    }

    /// Adds the record or records that `members` make up. `raw` is where they were written.
    pub fn record(&mut self, raw: Range<usize>, members: &[Member<'_>], parsed: Parsed) {
        let filters: Vec<_> = self.options.filters.iter().collect();
        self.any_record(&raw, members, parsed, &filters);
    }

    /// Adds a record that is a grid alone, with the answer that stood beside it.
    #[inline]
    pub fn bare(
        &mut self,
        raw: Range<usize>,
        grid: Result<Shape, Flaw>,
        answer: Option<Value<'_>>,
    ) {
        if let (Ok(shape), false, []) =
            (&grid, self.options.wants_fields, &self.options.filters[..])
        {
            let body = self.batch.grid(*shape);
            return self.batch.entries.push(Entry {
                raw: raw.into(),
                id: None,
                fields: Span::default(),
                body,
            });
        }
        let body = self.body(&raw, grid);
        self.bare_body(raw, body, answer);
    }

    pub fn bare_body(&mut self, raw: Range<usize>, body: Body, answer: Option<Value<'_>>) {
        let members = [
            Member::new("grid", Value::Grid),
            Member::new("expected", answer.unwrap_or(Value::Grid)),
        ];
        let body = if self.options.filters.is_empty() || matches!(body, Body::Bad(_)) {
            body
        } else {
            self.skip()
        };
        self.entry(
            &raw,
            &members[..1 + usize::from(answer.is_some())],
            Some(0),
            body,
        );
    }

    /// Adds a record whose grid, if it has one, is decided.
    pub fn entry(
        &mut self,
        raw: &Range<usize>,
        members: &[Member<'_>],
        grid: Option<usize>,
        mut body: Body,
    ) {
        let role = |index: usize| match Some(index) == grid {
            true => Role::Grid,
            false if members[index].is("id") => Role::Id,
            false => Role::Other,
        };
        let fields = members
            .iter()
            .enumerate()
            .map(|(index, member)| (role(index), &*member.name, member.value));
        let carries =
            self.options.wants_fields && !self.options.answers && !self.batch.large.is_empty();
        if fields
            .clone()
            .filter(|(role, ..)| *role == Role::Id)
            .count()
            > 1
        {
            body = self
                .batch
                .failure(raw.start, Error::invalid("the field `id` appears twice"));
        } else if let Some((_, name, _)) = fields.clone().find(|&(role, _, value)| {
            carries && role == Role::Other && self.large_in(value).is_some()
        }) {
            body = self.batch.failure(
                raw.start,
                Error::limit(format_args!(
                    "the field {} is too large to carry",
                    excerpt(name)
                )),
            );
        }
        self.add(raw.clone(), body, fields);
    }

    /// Closes the grid that was just parsed, or records why there is none.
    pub fn body(&mut self, raw: &Range<usize>, grid: Result<Shape, Flaw>) -> Body {
        let flaw = match grid {
            Ok(shape) => return self.batch.grid(shape),
            Err(flaw) => flaw,
        };
        // The fault of a large grid comes first: it may be what broke the record around it.
        match self
            .batch
            .large
            .iter()
            .position(|large| raw.contains(&large.stand_in.start) && large.grid.is_err())
        {
            Some(index) => self.large(index),
            None => self.batch.failure(flaw.offset, flaw.into_error()),
        }
    }

    /// Adds a record that could not be split into fields.
    pub fn broken(&mut self, raw: Range<usize>, flaw: Flaw) {
        let body = self.body(&raw, Err(flaw));
        self.entry(&raw, &[], None, body);
    }

    /// Adds the record that a value with no field names makes up: a grid, a string, or a grid and its answer.
    pub fn unnamed(&mut self, raw: &Range<usize>, value: Value<'_>, filters: &[&(String, String)]) {
        let name = self.options.field.as_deref();
        if self.options.answers {
            return self.entry(
                raw,
                &[Member::new(name.unwrap_or("answer"), value)],
                None,
                Body::FieldsOnly,
            );
        }
        let pair = match value {
            Value::Json(json @ [b'[', ..]) if is_pair(json) => members::of_array(json)
                .ok()
                .filter(|items| items.len() == 2),
            _ => None,
        };
        let mut members = vec![Member::new(
            name.unwrap_or("grid"),
            pair.as_ref().map_or(value, |pair| Value::Json(pair[0])),
        )];
        members.extend(pair.map(|pair| Member::new("expected", Value::Json(pair[1]))));
        self.any_record(raw, &members, None, filters);
    }

    #[inline(never)]
    fn any_record(
        &mut self,
        raw: &Range<usize>,
        members: &[Member<'_>],
        parsed: Parsed,
        filters: &[&(String, String)],
    ) {
        let find = |name: &str| members.iter().position(|member| member.is(name));
        let ranked = members
            .iter()
            .enumerate()
            .filter_map(|(index, member)| Some((self.options.grid_rank(&member.name)?, index)));
        // A score named `points` or a null must not hide the grid in a less preferred field.
        let grid = ranked
            .clone()
            .min_by_key(|&(rank, index)| (!may_hold_grid(members[index].value), rank))
            .map(|(_, index)| index);
        let named_cases = || {
            members
                .iter()
                .find(|member| names::rank(names::CASES, &member.name).is_some())
        };
        let cases = || {
            named_cases().or_else(|| {
                members
                    .iter()
                    .find(|member| grid.is_none() && self.lists_records(member))
            })
        };
        let cases = grid
            .is_none_or(|grid| !may_hold_grid(members[grid].value))
            .then(cases)
            .flatten()
            .filter(|_| !self.options.answers);

        let (here, later): (Vec<_>, Vec<_>) = filters
            .iter()
            .partition(|(name, _)| cases.is_none() || find(name).is_some());
        let holds = |(name, text): &&(String, String)| {
            find(name).is_some_and(|index| members[index].value.text() == *text)
        };
        if !here.iter().all(holds) {
            let body = self.skip();
            return if cases.is_none() {
                self.batch.push(body)
            } else {
                self.batch.skipped -= 1
            };
        }
        if let Some(cases) = cases {
            self.batch.cells.discard();
            if let Err(flaw) = self.cases(raw, cases, &later) {
                self.broken(raw.clone(), flaw.moved_to(raw.start));
            }
            return;
        }
        if self.options.answers {
            return self.entry(raw, members, None, Body::FieldsOnly);
        }

        let flat = || {
            Some((
                find("rows")?,
                find("cols").or_else(|| find("columns"))?,
                grid.or_else(|| find("cells"))?,
            ))
        };
        let Some(grid) = grid.filter(|&grid| !is_flat(members[grid].value) || flat().is_none())
        else {
            self.batch.cells.discard();
            let shape = match flat() {
                Some((rows, cols, cells)) => self.flat(
                    members[rows].value,
                    members[cols].value,
                    members[cells].value,
                ),
                None => Err(self.no_grid(members)),
            };
            let body = self.body(raw, shape.map_err(|flaw| flaw.moved_to(raw.start)));
            return self.entry(raw, members, None, body);
        };

        let rival = ranked
            .map(|(_, index)| &members[index])
            .find(|&other| !std::ptr::eq(other, &members[grid]) && rivals(&members[grid], other));
        let mut answer = None;
        let body = match (rival, parsed, self.large_in(members[grid].value)) {
            (Some(rival), ..) => {
                let (one, other) = (excerpt(&members[grid].name), excerpt(&rival.name));
                let cause = match rival.name.eq_ignore_ascii_case(&members[grid].name) {
                    true => format!("the field {one} appears twice"),
                    false => format!("both {one} and {other} hold a grid; choose one with --field"),
                };
                self.batch.failure(raw.start, Error::invalid(cause))
            }
            (_, _, Some(index)) => self.large(index),
            (_, Some((index, shape)), _) if index == grid => self.batch.grid(shape),
            _ => {
                let shape = self.grid(raw, members[grid].value, &mut answer);
                self.body(raw, shape)
            }
        };
        match answer.filter(|_| self.options.wants_fields && find("expected").is_none()) {
            Some(answer) => self.entry(
                raw,
                &[members, &[Member::new("expected", Value::Text(&answer))]].concat(),
                Some(grid),
                body,
            ),
            None => self.entry(raw, members, Some(grid), body),
        }
    }

    /// Whether the field, whatever its name, is a list whose first item is an object with a grid.
    fn lists_records(&self, member: &Member<'_>) -> bool {
        let Value::Json([b'[', items @ ..]) = member.value else {
            return false;
        };
        let first = Some(items.trim_ascii_start())
            .filter(|items| items.starts_with(b"{"))
            .and_then(|items| members::of_object(items).ok());
        first.is_some_and(|fields| {
            fields
                .iter()
                .any(|field| self.options.grid_rank(&field.name).is_some())
        })
    }

    /// Adds each case of a list, or of the parallel lists `inputs` and `outputs`.
    fn cases(
        &mut self,
        raw: &Range<usize>,
        list: &Member<'_>,
        filters: &[&(String, String)],
    ) -> Result<(), Flaw> {
        let json = list.value.bytes();
        let json = json.trim_ascii();
        let no_list = || {
            Flaw::invalid(
                0,
                format_args!("the field {} holds no list of cases", excerpt(&list.name)),
            )
        };
        // JSON inside a string has not been checked yet.
        if !matches!(list.value, Value::Json([b'[' | b'{', ..])) {
            members::value_end(json, 0)
                .ok()
                .filter(|&end| end == json.len())
                .ok_or_else(no_list)?;
        }
        let before = self.batch.entries.len();
        if json[0] == b'{' {
            let lists = members::of_object(json)?;
            let items = |name| match lists
                .iter()
                .find(|list| list.is(name))
                .map(|list| list.value)
            {
                Some(Value::Json(json @ [b'[', ..])) => members::of_array(json),
                _ => Ok(Vec::new()),
            };
            let outputs = items("outputs")?;
            for (index, input) in items("inputs")?.into_iter().enumerate() {
                let mut case = vec![Member::new(
                    self.options.field.as_deref().unwrap_or("input"),
                    Value::Json(input),
                )];
                case.extend(
                    outputs
                        .get(index)
                        .map(|output| Member::new("output", Value::Json(output))),
                );
                self.any_record(raw, &case, None, filters);
            }
        } else if json[0] == b'[' {
            for case in members::of_array(json)? {
                match case[0] {
                    b'{' => self.any_record(raw, &members::of_object(case)?, None, filters),
                    _ => self.unnamed(raw, Value::Json(case), filters),
                }
            }
        }
        if self.batch.entries.len() == before && filters.is_empty() {
            Err(no_list())
        } else {
            Ok(())
        }
    }

    fn grid(
        &mut self,
        raw: &Range<usize>,
        value: Value<'_>,
        answer: &mut Option<Vec<u8>>,
    ) -> Result<Shape, Flaw> {
        self.batch.cells.discard();
        let (cells, scanner) = (&mut self.batch.cells, &mut self.scanner);
        if let Some(text) = value.string() {
            let (shape, stated) = embedded::grid(&text, self.decimal, scanner, cells)
                .map_err(|flaw| flaw.moved_to(raw.start))?;
            *answer = stated.map(|range| text[range].to_vec());
            return Ok(shape);
        }
        let json = value.bytes();
        let offset = self.text.element_offset(&json[0]);
        let placed = |flaw: Flaw| Flaw {
            offset: offset.map_or(raw.start, |offset| offset + flaw.offset),
            ..flaw
        };
        // A function's arguments, of which the grid is the only one.
        let inner = match json[0] {
            b'{' => members::of_object(&json).ok().and_then(|members| {
                members
                    .iter()
                    .find(|member| names::rank(names::GRIDS, &member.name).is_some())
                    .map(|member| member.value)
            }),
            b'[' if is_nested(&json, 3) => members::of_array(&json)
                .ok()
                .filter(|items| items.len() == 1)
                .map(|items| Value::Json(items[0])),
            _ => None,
        };
        if let Some(inner) = inner {
            return self.grid(raw, inner, answer);
        }
        if json[0] != b'[' {
            return Err(placed(Flaw::invalid(
                0,
                format_args!("expected a grid, found {}", excerpt(&json)),
            )));
        }
        let mut literal = Literal::new(&json, scanner, cells);
        literal.grid(0).map(|_| literal.shape).map_err(placed)
    }

    fn flat(&mut self, rows: Value<'_>, cols: Value<'_>, cells: Value<'_>) -> Result<Shape, Flaw> {
        let count = |value: Value<'_>, name: &str| {
            let count = number::parse(&value.bytes(), self.decimal.unwrap_or_default())
                .ok()
                .and_then(|count| u64::try_from(count).ok());
            count.ok_or_else(|| {
                Flaw::invalid(
                    0,
                    format_args!("`{name}` must be a count, not {}", excerpt(value.bytes())),
                )
            })
        };
        let shape = Shape::checked(count(rows, "rows")?, count(cols, "cols")?)
            .map_err(|error| Flaw::new(0, error))?;
        let found = embedded::flat(
            &cells.bytes(),
            self.decimal,
            &mut self.scanner,
            &mut self.batch.cells,
        )? as u64;
        if found != shape.cells() || found == 0 && shape.rows > 1 {
            let found = counted(found, "cell");
            return Err(Flaw::invalid(
                0,
                format_args!("`rows` and `cols` declare {shape} rooms, but the list has {found}"),
            ));
        }
        Ok(shape)
    }

    fn no_grid(&self, members: &[Member<'_>]) -> Flaw {
        let found: Vec<_> = members
            .iter()
            .take(8)
            .map(|member| excerpt(&member.name))
            .collect();
        let found = if found.is_empty() {
            "no fields".to_owned()
        } else {
            found.join(", ")
        };
        Flaw::invalid(
            0,
            match &self.options.field {
                Some(field) => format!(
                    "no field {}, which --field names; the record has {found}",
                    excerpt(field)
                ),
                None => format!(
                    "no grid: the record has {found}; call the field `grid`, or name it with --field"
                ),
            },
        )
    }

    fn skip(&mut self) -> Body {
        self.batch.cells.discard();
        self.batch.skipped += 1;
        Body::Skipped
    }

    fn large(&mut self, index: usize) -> Body {
        self.batch.cells.discard();
        Body::Large(index)
    }

    /// The large grid that the value stands in for.
    pub fn large_in(&self, value: Value<'_>) -> Option<usize> {
        let (Value::Json(text) | Value::Text(text)) = value else {
            return None;
        };
        (0..self.batch.large.len())
            .find(|&index| memchr::memmem::find(text, stand_in(index).as_bytes()).is_some())
    }

    #[inline(always)]
    fn hold_value(&mut self, value: Value<'_>) -> Held {
        match value {
            Value::Json(json) => Held::Json(self.hold(json)),
            Value::Text(text) => Held::Text(self.hold(text)),
            _ => Held::Grid,
        }
    }

    /// Keeps text as UTF-8: in place if it is part of the chunk, else as a copy.
    #[inline(always)]
    fn hold(&mut self, bytes: &[u8]) -> Span {
        match bytes
            .first()
            .and_then(|first| self.text.element_offset(first))
        {
            Some(start) if self.is_ascii || bytes.is_ascii() => (start..start + bytes.len()).into(),
            _ => self.hold_copy(bytes).into(),
        }
    }

    #[inline(never)]
    pub fn hold_copy(&mut self, bytes: &[u8]) -> Range<usize> {
        let start = self.text.len() + self.batch.made.len();
        let text = if bytes.is_ascii() {
            Cow::Borrowed(bytes)
        } else {
            utf8(bytes).into_owned().into_bytes().into()
        };
        self.batch.made.extend_from_slice(&text);
        start..start + text.len()
    }
}

/// Whether the text starts with at least `depth` opening brackets.
pub(crate) fn is_nested(text: &[u8], depth: usize) -> bool {
    text.iter()
        .filter(|byte| !byte.is_ascii_whitespace())
        .take(depth)
        .filter(|&&byte| byte == b'[')
        .count()
        == depth
}

/// Whether the array looks like `[grid, answer]`.
fn is_pair(json: &[u8]) -> bool {
    is_nested(json, 3)
        && json[..json.len() - 1]
            .trim_ascii_end()
            .last()
            .is_some_and(u8::is_ascii_digit)
}

fn may_hold_grid(value: Value<'_>) -> bool {
    match value {
        Value::Json(text) | Value::Text(text) => text.iter().any(|byte| b"[{\n\\".contains(byte)),
        _ => true,
    }
}

/// Whether the value is a list of numbers, with no rows.
fn is_flat(value: Value<'_>) -> bool {
    let (Value::Json(text) | Value::Text(text)) = value else {
        return false;
    };
    let first = lines::skip(text, 0, |byte| byte == b'"' || byte == b' ');
    let listed = byte(text, first) == b'[';
    number::starts_at(text, lines::skip_space(text, first + usize::from(listed)))
        && (listed || !may_hold_grid(value))
}

/// Whether two fields compete to be the grid.
fn rivals(chosen: &Member<'_>, other: &Member<'_>) -> bool {
    let content = |member: &Member<'_>| {
        Vec::from_iter(
            member
                .value
                .bytes()
                .iter()
                .copied()
                .filter(|byte| !byte.is_ascii_whitespace()),
        )
    };
    chosen.name.eq_ignore_ascii_case(&other.name)
        || matches!(other.value, Value::Json(text) | Value::Text(text) if is_nested(text, 2))
            && content(chosen) != content(other)
}
