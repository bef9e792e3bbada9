//! Which field of a file holds the claims. One field serves the whole file, so that a right label
//! can never pass for a reply that is wrong or missing.

use super::claim::{Claim, Doubt, Require, Said, plain_number};
use super::harness::{self, Harness, Reply};
use super::names::{Name, Role};
use super::unknown::{only_unknown, unknown_answers};
use crate::error::{Error, Printable, Result, excerpt};
use crate::read::record::{Batch, Origin, RecordView};
use crate::read::value::Value;

/// How many fields of a file are considered.
pub(super) const MAX_FIELDS: usize = 256;
/// How many records are searched for a harness's signs, and for answers under unknown names.
pub(super) const SEARCHED_RECORDS: usize = 32;

/// Whose records these are.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Among {
    Puzzles,
    Answers,
}

#[derive(Clone, Debug)]
pub(crate) struct ClaimField {
    /// A field, or a path.
    pub name: String,
    role: Role,
    /// Whether the user named it, so that no other field can cast doubt on it.
    is_named: bool,
    /// Whether a `route` field is part of the claim. Beside a reply in a set of puzzles it is a label.
    takes_route: bool,
    /// Whether the records say why the model stopped.
    may_be_cut_off: bool,
    pub(super) harness: Option<&'static Harness>,
    /// The fields that were seen, so that their names need not be taken apart for each record.
    seen: Vec<(Vec<u8>, Role)>,
    /// Where labels are graded: the unknown fields that read as answers.
    pub passed_over: Vec<String>,
}

impl ClaimField {
    /// The field that `named` names, or else the most preferred that any of the records has.
    pub fn choose(records: &[RecordView<'_>], named: Option<&str>, among: Among) -> Option<Self> {
        let seen = roles_in(records);
        let harness = records
            .iter()
            .take(SEARCHED_RECORDS)
            .find_map(|record| Harness::of(&|name| record.value(name)));
        let mut passed_over = Vec::new();
        let name = match (named, harness) {
            (Some(name), _) => name.to_owned(),
            (None, Some(harness)) => harness.field.to_owned(),
            (None, None) => match (best_known(&seen, records), among) {
                (Some(name), _) => name,
                (None, Among::Answers) => only_unknown(&seen, records)?,
                (None, Among::Puzzles) => return None,
            },
        };
        let mut role = Name::new(name.as_bytes()).role();
        if named.is_none() && harness.is_some() {
            role = Role::Reply;
        }
        if named.is_none() && !role.is_reply() {
            passed_over = unknown_answers(&seen, records, &name);
        }
        Some(Self {
            takes_route: match among {
                Among::Puzzles => role == Role::Label && named.is_none(),
                Among::Answers => !role.is_reply(),
            },
            name,
            role,
            is_named: named.is_some(),
            may_be_cut_off: seen.iter().any(|(name, _)| harness::is_stop_field(name)),
            harness,
            seen,
            passed_over,
        })
    }

    pub fn is_reply(&self) -> bool {
        self.role.is_reply()
    }

    /// For the summary: ``labels from `answer` ``.
    pub fn describe(&self, among: Among) -> String {
        let what = match self.role {
            Role::Reply | Role::Chat => "replies",
            Role::Label if among == Among::Puzzles => "labels",
            Role::Route => "routes",
            Role::Label | Role::Other => "answers",
        };
        match self.own_harness() {
            Some(harness) => format!("replies from {}", harness.name),
            None => format!("{what} from {}", excerpt(&self.name)),
        }
    }

    fn own_harness(&self) -> Option<&'static Harness> {
        self.harness.filter(|harness| harness.field == self.name)
    }

    /// The warning of unknown fields that read as answers, if there are any.
    pub(super) fn warning_of(&self, passed_over: &[String]) -> Option<String> {
        if passed_over.is_empty() {
            return None;
        }
        let names: Vec<_> = passed_over.iter().map(excerpt).collect();
        Some(format!(
            "{} was graded, but there also seem to be answers in {}; --claim FIELD chooses",
            excerpt(&self.name),
            names.join(", ")
        ))
    }

    /// Whether a record may hold several claims. Labels seldom do.
    pub(super) fn may_have_lists(&self) -> bool {
        self.is_reply() || self.is_named
    }

    /// Which copy a record is, if the harness writes several.
    pub(super) fn copy_of(&self, record: &RecordView<'_>) -> Option<Vec<u8>> {
        let copies = self.own_harness()?.copies?;
        Some(record.value(copies)?.bytes().into_owned())
    }

    /// The fields that were seen and that hold no claim.
    pub(super) fn other_fields(&self) -> impl Iterator<Item = String> {
        let others = self.seen.iter().filter(|(_, role)| *role == Role::Other);
        others
            .map(|(name, _)| text(name))
            .filter(|name| *name != self.name)
    }

    /// Adds the record's claims: one, or one for each sample. It fails where the record shows that
    /// the field was not the clear choice.
    #[inline]
    pub fn read(
        &self,
        record: &RecordView<'_>,
        require: Require,
        claims: &mut Vec<Claim>,
    ) -> Result<()> {
        if let Some(harness) = self.own_harness() {
            let replies = harness.replies(&|name| record.value(name));
            claims.extend(replies.iter().map(|reply| reply.claim(require)));
            return Ok(());
        }
        let mut own = None;
        let mut route = None;
        let mut has_rivals = false;
        for index in 0..record.field_count() {
            if record.value_at(index).is_grid() {
                continue;
            }
            let name = record.name_at(index);
            if name.eq_ignore_ascii_case(self.name.as_bytes()) {
                if own.replace(index).is_some() {
                    claims.push(Claim::unreadable(Doubt::Duplicate));
                    return Ok(());
                }
                continue;
            }
            match self.role_of(index, name) {
                Role::Route => route = route.or(Some(index)),
                Role::Other => {}
                role => has_rivals |= role <= self.role.max(Role::Chat),
            }
        }

        let first = claims.len();
        match own {
            Some(index) => self.read_value(record.value_at(index), record, require, claims),
            None if !self.name.contains('.') && self.name != "id" => claims.push(Claim::default()),
            None => match record.at_path(&self.name) {
                Some(node) => self.read_value(node.value(), record, require, claims),
                None => claims.push(Claim::default()),
            },
        }
        if has_rivals && !self.is_named {
            self.check_rivals(record, require, &claims[first..])?;
        }
        if let Some(index) = route
            && self.takes_route
            && require != Require::Number
            && let [claim] = &mut claims[first..]
            && (claim.said != Said::Nothing || require == Require::Route)
        {
            *claim = std::mem::take(claim).and_route(Some(record.value_at(index)));
        }
        Ok(())
    }

    #[inline(always)]
    fn read_value(
        &self,
        value: Value<'_>,
        record: &RecordView<'_>,
        require: Require,
        claims: &mut Vec<Claim>,
    ) {
        if self.role == Role::Route {
            return claims.push(Claim::default().and_route(Some(value)));
        }
        if !self.may_be_cut_off
            && let Some(number) = plain_number(value)
        {
            return claims.push(Claim::saying(Said::Number(number)));
        }
        read_replies(value, record, require, claims);
    }

    /// Most records have the same fields in the same order, so `index` is tried first.
    #[inline(always)]
    fn role_of(&self, index: usize, name: &[u8]) -> Role {
        // Names are so short that a call of `memcmp` would cost more than the loop.
        if let Some((seen, role)) = self.seen.get(index)
            && seen.iter().eq(name)
        {
            return *role;
        }
        match self.seen.iter().find(|(seen, _)| seen == name) {
            Some((_, role)) => *role,
            None => Name::new(name).role(),
        }
    }

    fn check_rivals(
        &self,
        record: &RecordView<'_>,
        require: Require,
        claims: &[Claim],
    ) -> Result<()> {
        for (index, (name, value)) in record.fields().enumerate() {
            let role = self.role_of(index, name);
            let is_own = name.eq_ignore_ascii_case(self.name.as_bytes());
            if is_own || role > self.role.max(Role::Chat) || role == Role::Route {
                continue;
            }
            let other = || {
                Vec::from_iter(
                    replies(value, record)
                        .iter()
                        .map(|reply| reply.claim(require)),
                )
            };
            let casts_doubt = match role {
                Role::Chat if !has_model_turn(value, record) => false,
                // It came too late to be chosen.
                _ if role.is_reply() && !self.is_reply() => true,
                // A chat beside a reply is its prompt, or its copy.
                Role::Chat if self.role == Role::Reply => false,
                Role::Label => label_disagrees(name, &other(), claims),
                _ => {
                    let other = other();
                    other != claims && other != [Claim::default()]
                }
            };
            if casts_doubt {
                let error = Error::usage(format_args!(
                    "{} and {} disagree, so it is unclear which to grade; choose with --claim FIELD",
                    excerpt(&self.name),
                    excerpt(name)
                ));
                return Err(error.at(record.place()));
            }
        }
        Ok(())
    }
}

/// Words under `label` or `result` are something else, but under `output` they may be a reply.
fn label_disagrees(name: &[u8], other: &[Claim], claims: &[Claim]) -> bool {
    let may_be_reply = name.eq_ignore_ascii_case(b"output");
    other != claims && (may_be_reply || other.iter().any(Claim::is_clear))
}

#[inline(never)]
pub(super) fn read_replies(
    value: Value<'_>,
    record: &RecordView<'_>,
    require: Require,
    claims: &mut Vec<Claim>,
) {
    let replies = replies(value, record);
    claims.extend(replies.iter().map(|reply| reply.claim(require)));
}

/// The replies in a field, cut off where the record's `finish_reason` or the like says so.
fn replies<'a>(value: Value<'a>, record: &RecordView<'_>) -> Vec<Reply<'a>> {
    let mut replies = harness::replies_in(value);
    harness::apply_stops(&mut replies, &|name| record.value(name));
    replies
}

/// The turn that `generate --messages` copies from the record's `solution` is a label, not a model's.
fn has_model_turn(value: Value<'_>, record: &RecordView<'_>) -> bool {
    let is_nested = value.bytes().contains(&b'{');
    let solution = record.value("solution").map(Value::text);
    let is_turn = |reply: &Reply<'_>| match reply {
        Reply::Text(text, _) if Some(text) == solution.as_ref() => false,
        _ => ![Reply::NOTHING, Reply::UNKNOWN].contains(reply),
    };
    is_nested && harness::replies_in(value).iter().any(is_turn)
}

pub(super) fn text(name: &[u8]) -> String {
    String::from_utf8_lossy(name).into_owned()
}

fn roles_in(records: &[RecordView<'_>]) -> Vec<(Vec<u8>, Role)> {
    let mut seen: Vec<(Vec<u8>, Role)> = Vec::new();
    for (name, value) in records.iter().flat_map(RecordView::fields) {
        if seen.len() < MAX_FIELDS && seen.iter().all(|(known, _)| known != name) {
            let role = if value.is_grid() {
                Role::Other
            } else {
                Name::new(name).role()
            };
            seen.push((name.to_vec(), role));
        }
    }
    seen
}

fn best_known(seen: &[(Vec<u8>, Role)], records: &[RecordView<'_>]) -> Option<String> {
    let is_usable = |(name, role): &&(Vec<u8>, Role)| match role {
        Role::Chat => records.iter().any(|record| {
            let chat = record.value(&text(name));
            chat.is_some_and(|chat| has_model_turn(chat, record))
        }),
        role => *role != Role::Other,
    };
    let usable = seen.iter().filter(is_usable);
    let (name, _) = usable.min_by_key(|(name, role)| (*role, Name::new(name).rank()))?;
    Some(text(name))
}

pub(super) fn has_path(record: &RecordView<'_>, path: &str) -> bool {
    record.value(path).is_some() || record.at_path(path).is_some()
}

/// The records of a batch that could be read.
pub(super) fn whole_records<'a>(batch: &'a Batch, origin: &'a Origin) -> Vec<RecordView<'a>> {
    let records = batch.records(origin);
    records
        .filter(|record| record.failure().is_none())
        .collect()
}

/// The names of the records' fields, for a message.
pub(crate) fn list_fields(records: &[RecordView<'_>]) -> String {
    const SHOWN: usize = 24;
    let mut names = Vec::new();
    if records.iter().any(|record| record.own_id().is_some()) {
        names.push(excerpt("id"));
    }
    names.extend(
        roles_in(records)
            .iter()
            .take(SHOWN)
            .map(|(name, _)| excerpt(name)),
    );
    if names.is_empty() {
        return "no fields".to_owned();
    }
    names.join(", ")
}

/// `fields` is from [`list_fields`].
pub(crate) fn no_such_field(file: &str, flag: &str, path: &str, fields: &str) -> Error {
    Error::usage(format_args!(
        "{}: no record has {}, which {flag} names; the records have {fields}",
        Printable(file),
        excerpt(path)
    ))
}

pub(crate) fn no_claims(file: &str, fields: &str) -> Error {
    Error::usage(format_args!(
        "{}: no claims to grade; the records have {fields}. They are looked for in the files after \
         --answers; in the field that --claim names; in a reply (response, completion, prediction, \
         ...); in a label (expected, answer, output, min_health, ...); in `route`; and in the .ans \
         or .out file beside a .in file. For a sheet with one row a student, give --student COLUMN",
        Printable(file)
    ))
}
