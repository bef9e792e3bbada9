//! Which field of a file holds the claims. One field serves the whole file, so that a right label can never
//! pass for a reply that is wrong or missing.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use aho_corasick::{AhoCorasick, MatchKind};

use crate::error::{Error, Printable, Result, excerpt};
use crate::grade::claim::{Claim, Doubt, Said};
use crate::read::names::{self, LABELS, REPLIES, ROUTES, rank};
use crate::read::record::{Batch, Feed, RecordView};
use crate::read::{Input, ReadOptions, Reader};
use crate::runtime::engine::Engine;
use crate::runtime::pipeline::{self, Stop};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    Reply,
    Label,
    Route,
    /// Named by the user, or the only field there is.
    Chosen,
}

fn role_of(name: &[u8]) -> Option<(Role, usize)> {
    [
        (Role::Reply, REPLIES),
        (Role::Label, LABELS),
        (Role::Route, ROUTES),
    ]
    .into_iter()
    .find_map(|(role, names)| Some((role, rank(names, name)?)))
}

#[derive(Clone, Debug)]
pub(crate) struct ClaimField {
    pub name: String,
    role: Role,
    /// Whether a `route` field is part of the claim. Beside a reply in a set of puzzles it is a label.
    takes_route: bool,
}

impl ClaimField {
    pub fn named(name: &str, answers: bool) -> Self {
        let role = if rank(ROUTES, name.as_bytes()).is_some() {
            Role::Route
        } else {
            Role::Chosen
        };
        Self {
            name: name.to_owned(),
            role,
            takes_route: answers && rank(REPLIES, name.as_bytes()).is_none(),
        }
    }

    /// The most preferred field that any of the records has. Answers may also use any name, if they have one field.
    pub fn choose<'a>(
        records: impl Iterator<Item = RecordView<'a>>,
        answers: bool,
    ) -> Option<Self> {
        let mut names: Vec<&[u8]> = Vec::new();
        for (name, _) in records.flat_map(|record| record.fields()) {
            if names.len() < 256 && !names.contains(&name) {
                names.push(name);
            }
        }
        let text = |name: &[u8]| String::from_utf8_lossy(name).into_owned();
        match (
            names
                .iter()
                .filter_map(|name| Some((role_of(name)?, name)))
                .min(),
            &names[..],
        ) {
            (Some(((role, _), name)), _) => Some(Self {
                name: text(name),
                role,
                takes_route: role == Role::Label,
            }),
            (None, [only]) if answers => Some(Self::named(&text(only), answers)),
            _ => None,
        }
    }

    /// The record's claim. It fails where the record shows that the field was not the clear choice.
    #[inline]
    pub fn claim(&self, record: &RecordView<'_>) -> Result<Claim> {
        let (mut own, mut route, mut rivals) = (None, None, false);
        for (name, value) in record.fields().filter(|(_, value)| !value.is_grid()) {
            if name == self.name.as_bytes() || name.eq_ignore_ascii_case(self.name.as_bytes()) {
                if own.replace(value).is_some() {
                    return Ok(Claim::unreadable(Doubt::Duplicate));
                }
            } else if names::may_be_claim(name)
                && let Some((role, _)) = role_of(name)
            {
                route = route.or((role == Role::Route).then_some(value));
                rivals |= role <= self.role && self.role != Role::Chosen;
            }
        }
        let claim = match (self.role, own) {
            (Role::Route, own) => Claim::default().and_route(own),
            (_, Some(own)) => Claim::from_value(own),
            _ => Claim::default(),
        };
        if rivals {
            self.check_rivals(record, &claim)?;
        }
        Ok(
            if route.is_some() && self.takes_route && claim.said != Said::Nothing {
                claim.and_route(route)
            } else {
                claim
            },
        )
    }

    fn check_rivals(&self, record: &RecordView<'_>, claim: &Claim) -> Result<()> {
        for (name, value) in record
            .fields()
            .filter(|(name, _)| !name.eq_ignore_ascii_case(self.name.as_bytes()))
        {
            let is_unclear = match role_of(name) {
                Some((role, _)) if role == self.role && role != Role::Route => {
                    let other = Claim::from_value(value);
                    // Words under `label` or `result` are something else, but under a reply's name they are a reply.
                    other != *claim
                        && other != Claim::default()
                        && (!matches!(other.said, Said::Unreadable(_))
                            || role == Role::Reply
                            || name.eq_ignore_ascii_case(b"output"))
                }
                Some((role, _)) => role < self.role,
                None => false,
            };
            if is_unclear {
                let (one, other) = (excerpt(&self.name), excerpt(name));
                return Err(Error::usage(format_args!(
                    "{one} and {other} disagree, so it is unclear which to grade; choose with --claim FIELD"
                ))
                .at(record.place()));
            }
        }
        Ok(())
    }

    /// Looks through a whole file, since its first reply may come late. Only chunks that hold a reply's name are
    /// decoded, after the first.
    pub fn survey(engine: &Engine, input: &Input, options: &ReadOptions) -> Result<Option<Self>> {
        // Few short patterns keep the search on vector lanes. Without its first letter a name may be capitalised.
        let fragments = REPLIES
            .iter()
            .map(|name| &name[1..5])
            .flat_map(|fragment| [fragment.to_owned(), fragment.to_uppercase()]);
        let sieve = AhoCorasick::builder()
            .match_kind(MatchKind::LeftmostFirst)
            .build(BTreeSet::from_iter(fragments))
            .map_err(Error::io)?;
        let engine = engine.unwatched();
        let options = ReadOptions {
            sieve: Some(sieve),
            ..options.clone()
        };
        let (mut reader, stop, mut best) = (
            Reader::of(crate::read::Listing::of(input.clone()))
                .with_options(options)
                .into_feed(&engine)?,
            Stop::default(),
            None::<Self>,
        );
        let batches = crate::runtime::pool::BufferPool::<Box<Batch>>::default();
        let look = pipeline::one_stage(|chunk: crate::read::record::Chunk| {
            let mut batch = batches.take();
            batch.clear();
            (chunk.fill)(&mut batch)?;
            let choice = Self::choose(batch.records(&chunk.origin), false);
            batches.put(batch);
            Ok((
                choice,
                chunk.origin.header.is_empty() && chunk.origin.skipped_lines.is_some(),
            ))
        });
        pipeline::run(
            &engine,
            &stop,
            || reader.next(&stop),
            &look,
            |seen: Result<_>| {
                let (choice, fields_vary) = seen?;
                best = best
                    .take()
                    .into_iter()
                    .chain(choice)
                    .min_by_key(|field| field.role);
                let is_settled = best
                    .as_ref()
                    .is_some_and(|field| field.role == Role::Reply || !fields_vary);
                Ok(if is_settled {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(())
                })
            },
        )?;
        Ok(best)
    }
}

pub(crate) fn no_claims(file: &str) -> Error {
    Error::usage(format_args!(
        "{}: no claims to grade. They are looked for in the files after --answers; in the field that --claim names; \
         in a reply ({}); \
         in a label ({}); in `route`; and in the .ans or .out file beside a .in file",
        Printable(file),
        REPLIES.join(", "),
        LABELS.join(", ")
    ))
}
