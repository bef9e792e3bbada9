//! A submission: the claims of one answer file, to be joined to the puzzles by id or by order.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::claims::{ClaimField, no_claims};
use crate::error::{Error, Result};
use crate::grade::claim::{Claim, Doubt, Said};
use crate::job::{Job, Notice, Task, Worker};
use crate::read::record::{Batch, Origin, RecordView};
use crate::read::vocabulary::Vocabulary;
use crate::read::{Input, Listing, ReadOptions, Reader, csv, json, names, text};
use crate::runtime::engine::Engine;

/// A file of answers has no grids, and may be plain lines.
pub(crate) static ANSWERS: Vocabulary = Vocabulary {
    grids: &[],
    lists_cases: |_| false,
    is_header: |columns| {
        columns
            .iter()
            .any(|name| names::is(name, "id") || names::is_claim(name))
    },
    unnamed: "answer",
    formats: &[csv::TABLE, json::JSON, text::LINES],
    extensions: &[
        "jsonl", "ndjson", "json", "csv", "tsv", "txt", "npy", "parquet", "xlsx", "ans", "out",
    ],
};

pub(crate) struct Submission {
    pub name: String,
    pub field: Option<String>,
    /// Each claim, and whether a puzzle has asked for it.
    claims: Vec<(Claim, AtomicBool)>,
    /// Empty if the answers go by order.
    by_id: HashMap<Box<str>, usize>,
    names_files: bool,
    pub duplicates: Vec<Box<str>>,
}

/// What ties an answer to its puzzle. Answers with no ids go by order.
pub(crate) enum Join {
    Id,
    /// There are several files of puzzles, and an answer may name its own.
    FileAndId,
    /// Each file of answers belongs to the file of puzzles that has this name.
    Paired(Vec<String>),
}

/// Ids repeat from file to file, so an answer that names a `file` is kept under both.
fn key(file: &str, id: &str) -> Box<str> {
    format!("{file}\0{id}").into()
}

impl Submission {
    pub fn load(
        engine: &Engine,
        name: String,
        inputs: Vec<Input>,
        claim: Option<&str>,
        join: Join,
        notify: &dyn Fn(Notice<'_>),
    ) -> Result<Self> {
        let options = ReadOptions {
            vocabulary: &ANSWERS,
            known_columns: claim.into_iter().map(str::to_owned).collect(),
            ..ReadOptions::default()
        };
        let task = Load {
            field: claim.map_or_else(OnceLock::new, |name| ClaimField::named(name, true).into()),
            join,
        };
        let mut submission = Self {
            name,
            field: None,
            claims: Vec::new(),
            by_id: HashMap::new(),
            names_files: false,
            duplicates: Vec::new(),
        };
        let add = |answers: Vec<(Option<Box<str>>, Claim)>| {
            answers
                .into_iter()
                .for_each(|(id, claim)| submission.add(id, claim));
            Ok(())
        };
        Job {
            notify,
            ..Job::new(engine, &mut [])
        }
        .read(
            Reader::of(Listing {
                inputs,
                ..Listing::default()
            })
            .with_options(options),
            &task,
            add,
        )?;
        submission.field = task.field.into_inner().map(|field| field.name);
        if submission.field.is_none()
            && submission
                .claims
                .iter()
                .any(|(claim, _)| !matches!(claim.said, Said::Unreadable(_)))
        {
            return Err(no_claims(&submission.name));
        }
        Ok(submission)
    }

    fn add(&mut self, id: Option<Box<str>>, claim: Claim) {
        self.names_files |= id.as_ref().is_some_and(|id| id.contains('\0'));
        match id.map(|id| self.by_id.entry(id)) {
            Some(Entry::Occupied(first)) => {
                // Two different answers are no answer, or hedging would pay.
                let kept = &mut self.claims[*first.get()].0;
                if *kept != claim {
                    *kept = Claim::unreadable(Doubt::Duplicate);
                }
                return self.duplicates.push(first.key().clone());
            }
            Some(Entry::Vacant(entry)) => _ = entry.insert(self.claims.len()),
            None => {}
        }
        self.claims.push((claim, AtomicBool::new(false)));
    }

    pub fn claim_for(&self, puzzle: &RecordView<'_>) -> Option<&Claim> {
        let index = if self.by_id.is_empty() {
            puzzle.index as usize
        } else {
            let id = puzzle.id();
            let with_file = self
                .names_files
                .then(|| self.by_id.get(&key(&puzzle.origin.name, &id)))
                .flatten();
            *with_file.or_else(|| self.by_id.get(id.as_ref()))?
        };
        let (claim, is_used) = self.claims.get(index)?;
        is_used.store(true, Relaxed);
        Some(claim)
    }

    /// How many answers no puzzle has asked for, and the ids of the first few.
    pub fn unknown(&self) -> (u64, Vec<&str>) {
        let is_unknown = |index: usize| !self.claims[index].1.load(Relaxed);
        let mut ids: Vec<_> = self
            .by_id
            .iter()
            .filter(|(_, index)| is_unknown(**index))
            .map(|(id, index)| (index, id.as_ref()))
            .collect();
        ids.sort_unstable();
        (
            (0..self.claims.len())
                .filter(|&index| is_unknown(index))
                .count() as u64,
            ids.into_iter().take(5).map(|(_, id)| id).collect(),
        )
    }
}

struct Load {
    field: OnceLock<ClaimField>,
    join: Join,
}

impl Load {
    fn key_of(&self, answer: &RecordView<'_>) -> Option<Box<str>> {
        let file = match &self.join {
            Join::Id => None,
            Join::FileAndId => answer.value("file"),
            Join::Paired(puzzles) => return Some(key(&puzzles[answer.origin.index], &answer.id())),
        };
        answer
            .own_id()
            .map(|id| file.map_or_else(|| id.text().into(), |file| key(&file.text(), &id.text())))
    }
}

impl Task for Load {
    type Tally = Vec<(Option<Box<str>>, Claim)>;

    fn survey(&self, batch: &Batch, origin: &Origin) -> Result<()> {
        if let Some(field) = self
            .field
            .get()
            .is_none()
            .then(|| ClaimField::choose(batch.records(origin), true))
            .flatten()
        {
            self.field.get_or_init(|| field);
        }
        Ok(())
    }

    fn run(
        &self,
        record: &RecordView<'_>,
        _: &mut Worker<'_>,
        answers: &mut Self::Tally,
    ) -> Result<()> {
        answers.push((
            self.key_of(record),
            self.field
                .get()
                .map_or(Ok(Claim::default()), |field| field.claim(record))?,
        ));
        Ok(())
    }

    /// A broken answer keeps its place, or all after it would go to the wrong puzzles.
    fn reject(&self, record: &RecordView<'_>, _: &Error, answers: &mut Self::Tally) {
        answers.push((self.key_of(record), Claim::unreadable(Doubt::BadRecord)));
    }
}
