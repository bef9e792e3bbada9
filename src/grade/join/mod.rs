//! A submission: one file's answers, joined to the puzzles by id or by order.

mod choice;
pub(super) mod grids;
pub(super) mod ids;
mod placed;
mod puzzles;

use std::ops::Range;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

pub(crate) use puzzles::Puzzles;

use self::choice::{Choice, Link, PuzzleKey};
use self::grids::QuotedGrids;
use self::ids::{ANY_FILE, Id, Index, Repeat, Strictness};
use super::answers::{AnswerOptions, Answers, Rows};
use super::claim::{Claim, Doubt, Said};
use super::field::Among;
use super::files::Files;
use crate::error::{At, Printable, Result, excerpt};
use crate::read::record::RecordView;
use crate::write;

/// How many ids a warning shows.
const EXAMPLES: usize = 5;
/// Fewer answers stay in the cache by themselves.
const CACHED_ROWS: usize = 1 << 14;

pub(crate) struct Submission {
    pub name: String,
    /// What is graded, and how it is joined.
    pub source: String,
    pub warnings: Vec<String>,
    /// Whether any puzzle has several claims.
    pub has_samples: bool,
    pub duplicates: Surplus,
    claims: Vec<Claim>,
    rows: Vec<Row>,
    /// With none, the answers go by order.
    by_id: Option<ById>,
    grids: QuotedGrids,
    /// Whether `--where` leaves out puzzles.
    is_filtered: bool,
}

struct Row {
    /// Empty, if an earlier row with the same id has taken them.
    claims: Range<u32>,
    /// How many puzzles have asked for it, up to two.
    uses: AtomicU8,
}

struct ById {
    index: Index,
    key: PuzzleKey,
    is_batch: bool,
}

/// Answers that are too many in some way.
#[derive(Default)]
pub(crate) struct Surplus {
    pub count: u64,
    /// The ids of the first few.
    pub examples: Vec<String>,
}

impl Surplus {
    fn add(&mut self, id: Option<Id<'_>>) {
        self.count += 1;
        if self.examples.len() < EXAMPLES {
            self.examples.extend(id.map(|id| excerpt(id.text)));
        }
    }
}

impl Submission {
    pub fn join(
        name: String,
        answers: Answers,
        files: &Files,
        puzzles: &mut Puzzles<'_>,
        options: AnswerOptions<'_>,
    ) -> Result<Self> {
        let Answers { layout, rows } = answers;
        let choice = match (&layout, files) {
            (_, Files::Paired(_)) => Choice {
                link: Some(Link {
                    column: 0,
                    key: PuzzleKey::Id,
                    strictness: Strictness::Value,
                }),
                warning: None,
            },
            (Some(layout), _) => {
                choice::choose(layout, &rows.ids, puzzles, options).at(Printable(&name))?
            }
            (None, _) => Choice::default(),
        };
        let Rows {
            claims,
            spans,
            mut ids,
            files: file_of_row,
            epochs,
            grids,
            ..
        } = rows;
        let mut submission = Self {
            name,
            source: "no answers".to_owned(),
            warnings: Vec::from_iter(choice.warning),
            has_samples: false,
            duplicates: Surplus::default(),
            claims,
            rows: spans
                .into_iter()
                .map(|claims| Row {
                    claims,
                    uses: AtomicU8::new(0),
                })
                .collect(),
            by_id: None,
            grids,
            is_filtered: puzzles.are_filtered(),
        };
        let Some(layout) = layout else {
            return Ok(submission);
        };

        let mut joined_by = "order".to_owned();
        let mut passed_over = layout.field.passed_over.clone();
        if let Some(Link {
            column,
            key,
            strictness,
        }) = choice.link
        {
            let path = &layout.id_paths[column];
            passed_over.retain(|other| other != path);
            joined_by = match files {
                Files::Paired(_) => "file name".to_owned(),
                _ if matches!(key, PuzzleKey::Position(_)) => {
                    format!("the positions in {}", excerpt(path))
                }
                _ => excerpt(path),
            };
            let index = Index::new(ids.swap_remove(column), file_of_row, strictness);
            submission.gather_repeats(&index, &epochs, options);
            let is_batch = path == choice::REQUEST_ID;
            submission.by_id = Some(ById {
                index,
                key,
                is_batch,
            });
        } else {
            submission.drop_unknown_header(puzzles)?;
            if options.samples {
                let warning = "the answers have no ids, so --samples finds no repeats";
                submission.warnings.push(warning.to_owned());
            }
        }
        submission
            .warnings
            .extend(layout.field.warning_of(&passed_over));
        submission.source = if layout.is_keyed && !submission.is_by_order() {
            "the values of one object, joined by its keys".to_owned()
        } else {
            let claims = layout.field.describe(Among::Answers);
            format!("{claims}, joined by {joined_by}")
        };
        submission.has_samples = submission.rows.iter().any(|row| row.claims.len() > 1);
        Ok(submission)
    }

    /// A first line of words, above as many answers as there are puzzles, is their header.
    fn drop_unknown_header(&mut self, puzzles: &mut Puzzles<'_>) -> Result<()> {
        let starts_with_words = self.claims.first() == Some(&Claim::unreadable(Doubt::NoNumber));
        if !starts_with_words || !puzzles.can_be_read() {
            return Ok(());
        }
        puzzles.read(&[])?;
        let last = (0..self.rows.len()).rfind(|&row| !self.is_blank(row));
        if last == puzzles.column(puzzles::ID).map(|index| index.ids.rows()) {
            self.rows.remove(0);
            self.warnings.push(
                "the first line is taken as a header, since there is one line too many".to_owned(),
            );
        }
        Ok(())
    }

    /// Whether a row has neither an id nor a claim.
    fn is_blank(&self, row: usize) -> bool {
        let id = self
            .by_id
            .as_ref()
            .and_then(|by_id| by_id.index.ids.get(row));
        id.is_none() && self.claims_of(row) == [Claim::default()]
    }

    /// Gives the first row of each id the claims of all its rows.
    fn gather_repeats(&mut self, index: &Index, epochs: &[i64], options: AnswerOptions<'_>) {
        let mut repeats = index.repeats.clone();
        repeats.sort_unstable();
        for group in repeats.chunk_by(|one, other| one.first == other.first) {
            let first = group[0].first;
            let mut rows = vec![first];
            rows.extend(group.iter().map(|&Repeat { row, .. }| row));
            let gathered = if epochs.is_empty() && !options.samples {
                rows[1..]
                    .iter()
                    .for_each(|&row| self.duplicates.add(index.ids.get(row)));
                self.agreed(&rows)
            } else {
                rows.sort_by_key(|&row| epochs.get(row));
                rows.iter()
                    .flat_map(|&row| self.claims_of(row))
                    .cloned()
                    .collect()
            };
            rows.iter().for_each(|&row| self.rows[row].claims = 0..0);
            let start = self.claims.len() as u32;
            self.claims.extend(gathered);
            self.rows[first].claims = start..self.claims.len() as u32;
        }
    }

    /// Two different answers are no answer, or hedging would pay. A failed request that was sent
    /// again is no answer in the first place.
    fn agreed(&self, rows: &[usize]) -> Vec<Claim> {
        let failed = [Claim::saying(Said::Failed)];
        let mut answers = rows
            .iter()
            .map(|&row| self.claims_of(row))
            .filter(|claims| *claims != failed);
        match answers.next() {
            None => failed.to_vec(),
            Some(first) if answers.all(|other| other == first) => first.to_vec(),
            Some(_) => vec![Claim::unreadable(Doubt::Duplicate)],
        }
    }

    #[inline]
    fn claims_of(&self, row: usize) -> &[Claim] {
        let Range { start, end } = self.rows[row].claims;
        &self.claims[start as usize..end as usize]
    }

    /// The claims for a puzzle: one for each sample, or none.
    #[inline]
    pub fn claims_for(&self, puzzle: &RecordView<'_>) -> &[Claim] {
        let row = match &self.by_id {
            Some(by_id) => by_id.find(puzzle),
            None => {
                self.grids.compare(puzzle);
                Some(puzzle.index as usize)
            }
        };
        let Some(row) = row.filter(|&row| row < self.rows.len()) else {
            return &[];
        };
        let uses = &self.rows[row].uses;
        if uses.swap(1, Relaxed) > 0 {
            uses.store(2, Relaxed);
        }
        self.claims_of(row)
    }

    /// Brings the answers to these puzzles into the cache. In these short loops many reads wait for
    /// memory at once, where each search would wait alone.
    pub fn prefetch<'a>(&self, puzzles: impl Iterator<Item = RecordView<'a>>) {
        let Some(ById { index, .. }) = &self.by_id else {
            return;
        };
        if self.rows.len() < CACHED_ROWS {
            return;
        }
        let ids = puzzles.filter_map(|puzzle| puzzle.own_id());
        for row in index.likely_rows(ids) {
            let id_start = index.ids.get(row).and_then(|id| id.text.first().copied());
            let said = self.claims_of(row).first().map(|claim| claim.said);
            std::hint::black_box((id_start, said));
        }
    }

    /// The answers that no puzzle has asked for. Blank rows are none.
    pub fn unknown(&self) -> Surplus {
        self.surplus(|row, uses| uses == 0 && !self.is_blank(row))
    }

    /// The answers that several puzzles have asked for, since those share an id.
    pub fn shared(&self) -> Surplus {
        self.surplus(|_, uses| uses > 1)
    }

    fn surplus(&self, test: impl Fn(usize, u8) -> bool) -> Surplus {
        let mut surplus = Surplus::default();
        for (row, Row { claims, uses }) in self.rows.iter().enumerate() {
            if !claims.is_empty() && test(row, uses.load(Relaxed)) {
                surplus.add(
                    self.by_id
                        .as_ref()
                        .and_then(|by_id| by_id.index.ids.get(row)),
                );
            }
        }
        surplus
    }

    /// Whether it is joined to a field of the puzzles, and not to their ids.
    pub fn reads_fields(&self) -> bool {
        self.by_id
            .as_ref()
            .is_some_and(|by_id| matches!(by_id.key, PuzzleKey::Field(_)))
    }

    /// What the run has shown to be wrong with a join by order.
    pub fn doubt_of_order(&self) -> Option<&'static str> {
        if self.is_by_order() && self.is_filtered && self.unknown().count > 0 {
            return Some(
                "--where leaves out puzzles but not their answers, which shifts a join by order; \
                 give the answers ids",
            );
        }
        if self.grids.has_mismatch() {
            return Some(
                "the answers are joined by order, but their own grids are not those of the puzzles \
                 at their places; grade the file alone, without --answers",
            );
        }
        None
    }

    pub fn rows(&self) -> u64 {
        self.rows.len() as u64
    }

    pub fn is_by_order(&self) -> bool {
        self.by_id.is_none()
    }
}

impl ById {
    #[inline]
    fn find(&self, puzzle: &RecordView<'_>) -> Option<usize> {
        let find = |id: Id<'_>| self.find_id(puzzle, id);
        let find_number =
            |number: u64| find(Id::plain(itoa::Buffer::new().format(number).as_bytes()));
        match (&self.key, puzzle.own_id()) {
            (PuzzleKey::Id, Some(id)) => Id::with(id, find),
            (PuzzleKey::Id, None) => find_number(puzzle.position),
            (PuzzleKey::Field(path), _) => Id::with(puzzle.at_path(path)?.value(), find),
            (PuzzleKey::Position(first), _) => find_number(puzzle.position - 1 + first),
        }
    }

    #[inline]
    fn find_id(&self, puzzle: &RecordView<'_>, id: Id<'_>) -> Option<usize> {
        if !self.index.files.is_empty()
            && let Some(row) = self.index.find(puzzle.origin.index as u32, id)
        {
            return Some(row);
        }
        let found = self.index.find(ANY_FILE, id);
        if found.is_some() || !self.is_batch {
            return found;
        }
        let files = [Some(puzzle.origin.name.as_str()), None];
        files.into_iter().find_map(|file| {
            let rewritten = write::request_id(id.text, file);
            self.index.find(ANY_FILE, Id::plain(rewritten.as_bytes()))
        })
    }
}
