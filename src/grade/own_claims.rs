//! Claims that stand in the puzzles' own records.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};

use super::answers::AnswerOptions;
use super::claim::{Claim, Require};
use super::field::{self, Among, ClaimField};
use crate::error::Result;
use crate::grid::fingerprint::fingerprint;
use crate::read::record::{Batch, Origin, RecordView};
use crate::sys::lock;

pub(crate) struct OwnClaims {
    named: Option<String>,
    require: Require,
    /// Whether `--samples` was given.
    wants_samples: bool,
    /// For each input.
    sources: Vec<OnceLock<ClaimSource>>,
    repeats: Mutex<Repeats>,
}

/// Where the claims of one input are.
pub(crate) struct ClaimSource {
    pub field: ClaimField,
    pub file: String,
    /// All fields, for messages.
    pub listed: String,
    /// Whether any record has the field.
    pub has_field: AtomicBool,
    /// Of the copies that a harness writes of each record, the one that is read.
    copy: Option<Vec<u8>>,
    /// Whether the first records have several replies.
    has_lists: bool,
    /// Whether records with the same id and dungeon are samples of one puzzle.
    has_repeats: bool,
}

impl ClaimSource {
    #[inline]
    fn is_copy(&self, record: &RecordView<'_>) -> bool {
        self.copy.is_some() && self.field.copy_of(record) != self.copy
    }
}

#[derive(Default)]
struct Repeats {
    /// By id and dungeon: the place of the puzzle's next sample.
    next: HashMap<(Vec<u8>, u128), Place>,
    /// By the index of the record.
    places: HashMap<u64, Place>,
}

/// Where a record's samples belong.
#[derive(Clone, Copy, Default)]
pub(super) struct Place {
    /// The number of the puzzle, if other records may hold more of its samples.
    pub puzzle: Option<usize>,
    pub earlier_samples: usize,
    /// Whether results say which sample they are for.
    pub is_numbered: bool,
}

impl OwnClaims {
    pub fn new(inputs: usize, options: AnswerOptions<'_>) -> Self {
        Self {
            named: options.claim.map(str::to_owned),
            require: options.require,
            wants_samples: options.samples,
            sources: (0..inputs).map(|_| OnceLock::new()).collect(),
            repeats: Mutex::default(),
        }
    }

    pub fn sources(&self) -> impl Iterator<Item = &ClaimSource> {
        self.sources.iter().filter_map(OnceLock::get)
    }

    /// Whether a table of results needs a column for the sample, as far as the first input shows.
    pub(super) fn may_have_samples(&self) -> bool {
        let has_more_inputs = self.sources.len() > 1;
        self.sources().next().is_some_and(|first| {
            first.has_lists || first.has_repeats || has_more_inputs && first.field.is_reply()
        })
    }

    pub(super) fn is_named(&self) -> bool {
        self.named.is_some()
    }

    /// Settles the field of an input if these of its records have a reply, and says whether they have.
    pub(super) fn choose_reply(&self, input: usize, records: &[RecordView<'_>]) -> bool {
        let source = self
            .source_of(records)
            .filter(|source| source.field.is_reply());
        source.is_some_and(|source| self.sources[input].set(source).is_ok())
    }

    fn source_of(&self, records: &[RecordView<'_>]) -> Option<ClaimSource> {
        let field = ClaimField::choose(records, self.named.as_deref(), Among::Puzzles)?;
        let mut claims = Vec::new();
        let has_lists = field.may_have_lists()
            && records.iter().take(field::SEARCHED_RECORDS).any(|record| {
                claims.clear();
                field.read(record, self.require, &mut claims).is_ok() && claims.len() > 1
            });
        Some(ClaimSource {
            file: records[0].origin.name.clone(),
            listed: field::list_fields(records),
            has_field: AtomicBool::new(self.named.is_none()),
            copy: field.copy_of(&records[0]),
            has_lists,
            has_repeats: self.wants_samples
                || field
                    .harness
                    .is_some_and(|harness| harness.sample.is_some()),
            field,
        })
    }

    /// Sees each batch in order: chooses the field from the first, and numbers repeated samples.
    pub(super) fn survey(&self, batch: &Batch, origin: &Origin) -> Result<()> {
        let slot = &self.sources[origin.index];
        if slot.get().is_none() {
            let records = field::whole_records(batch, origin);
            if records.is_empty() {
                return Ok(());
            }
            let no_claims = || field::no_claims(&origin.name, &field::list_fields(&records));
            let source = self.source_of(&records).ok_or_else(no_claims)?;
            slot.get_or_init(|| source);
        }
        match slot.get() {
            Some(source) if source.has_repeats => self.number_samples(source, batch, origin),
            _ => Ok(()),
        }
    }

    fn number_samples(&self, source: &ClaimSource, batch: &Batch, origin: &Origin) -> Result<()> {
        let repeats = &mut *lock(&self.repeats);
        let mut claims = Vec::new();
        for record in field::whole_records(batch, origin) {
            if source.is_copy(&record) {
                continue;
            }
            claims.clear();
            source.field.read(&record, self.require, &mut claims)?;
            let id = record.own_id().map(|id| id.bytes().into_owned());
            let key = (
                id.unwrap_or_default(),
                fingerprint(record.dungeon()?.source())?,
            );
            let first = Place {
                puzzle: Some(repeats.next.len()),
                earlier_samples: 0,
                is_numbered: true,
            };
            let next = repeats.next.entry(key).or_insert(first);
            repeats.places.insert(record.index, *next);
            next.earlier_samples += claims.len();
        }
        Ok(())
    }

    /// Adds the record's claims. A harness's further copy of a record has no place.
    #[inline]
    pub(super) fn read(
        &self,
        record: &RecordView<'_>,
        claims: &mut Vec<Claim>,
    ) -> Result<Option<Place>> {
        let Some(source) = self.sources[record.origin.index].get() else {
            return Ok(None);
        };
        if source.is_copy(record) {
            return Ok(None);
        }
        source.field.read(record, self.require, claims)?;
        if !source.has_field.load(Relaxed) && field::has_path(record, &source.field.name) {
            source.has_field.store(true, Relaxed);
        }
        if source.has_repeats {
            return Ok(lock(&self.repeats).places.remove(&record.index));
        }
        Ok(Some(Place {
            is_numbered: source.has_lists || claims.len() > 1,
            ..Place::default()
        }))
    }
}
