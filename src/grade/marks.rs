//! What each chunk adds to the gradebook, and the closing of that book.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering::Relaxed;

use super::claim::Claim;
use super::field::{self, Among};
use super::gradebook::{Answer, Attendance, Failure, Findings, Gradebook, Score};
use super::group::{Group, GroupBy};
use super::join::{Submission, Surplus};
use super::own_claims::OwnClaims;
use super::tally::{Evaluation, Facts, Questions, Sample, Tally};
use super::task::{Claims, Grader};
use super::verdict::Verdict;
use crate::error::{Printable, Result};
use crate::text::units::counted;
use crate::write::{Column, column};

/// The verdicts after `correct`, then what an answer file may have too much of.
pub(crate) const COUNTED: &[Column] = &[
    column!("wrong", Int),
    column!("missing", Int),
    column!("unreadable", Int),
    column!("duplicate", Int),
    column!("unknown", Int),
];

/// How many failures of each submission a report shows.
pub(super) const SHOWN_FAILURES: usize = 20;
/// How many answers a student's own page shows.
pub(super) const SHOWN_ANSWERS: usize = 100;

#[derive(Default)]
pub(crate) struct Marks {
    pub(super) evaluation: Evaluation,
    /// One for each submission.
    pub(super) for_reports: Vec<ForReports>,
    pub(super) unfinished: Vec<Unfinished>,
    /// The records that were a harness's further copies, and their cells.
    pub(super) copies: u64,
    pub(super) copied_cells: u64,
    /// These three are of the puzzle that is being graded, and are kept only for their memory.
    pub(super) claims: Vec<Claim>,
    pub(super) samples: Vec<Sample>,
    pub(super) facts: Facts,
}

/// What reports show of one submission.
#[derive(Default)]
pub(super) struct ForReports {
    pub errors: u64,
    pub failures: Vec<Failure>,
    pub answers: Vec<Answer>,
    pub test_cases: String,
}

/// A puzzle whose later samples may be in later records.
pub(super) struct Unfinished {
    pub number: usize,
    pub facts: Facts,
    pub samples: Vec<Sample>,
}

/// The marks of all chunks so far.
pub(crate) struct Totals<'a> {
    grader: &'a Grader,
    evaluation: Evaluation,
    unfinished: BTreeMap<usize, Unfinished>,
    pub copies: u64,
    pub copied_cells: u64,
}

impl<'a> Totals<'a> {
    pub fn new(grader: &'a Grader) -> Self {
        Self {
            grader,
            evaluation: Evaluation::new(grader.names.len(), &grader.questions),
            unfinished: BTreeMap::new(),
            copies: 0,
            copied_cells: 0,
        }
    }

    pub fn add(&mut self, marks: Marks, book: &mut Gradebook) -> Result<()> {
        self.evaluation.merge(&marks.evaluation);
        self.copies += marks.copies;
        self.copied_cells += marks.copied_cells;
        for puzzle in marks.unfinished {
            match self.unfinished.get_mut(&puzzle.number) {
                Some(earlier) => earlier.samples.extend(puzzle.samples),
                None => _ = self.unfinished.insert(puzzle.number, puzzle),
            }
        }
        for (index, noted) in marks.for_reports.into_iter().enumerate() {
            let score = &mut book.scores[index];
            score.errors += noted.errors;
            score.answers.extend(noted.answers);
            score.answers.truncate(SHOWN_ANSWERS);
            score.failures.extend(noted.failures);
            if score.failures.len() >= SHOWN_FAILURES {
                score.failures.truncate(SHOWN_FAILURES);
                self.grader.draws[index].store(false, Relaxed);
            }
            book.add_test_cases(index, &noted.test_cases)?;
        }
        Ok(())
    }

    /// Fills in the scores, and gives the warnings that only the whole run shows. It fails if a
    /// field that the user has named was in no record.
    pub fn close(mut self, asked: Questions, book: &mut Gradebook) -> Result<Vec<String>> {
        for puzzle in self.unfinished.values() {
            self.evaluation.add(&puzzle.facts, &puzzle.samples);
        }
        self.check_groups()?;
        let mut warnings = Vec::new();
        for (index, score) in book.scores.iter_mut().enumerate() {
            let tally = &self.evaluation.tallies[index];
            enter(tally, score);
            let mut own = few_samples(tally, &asked);
            match &self.grader.claims {
                Claims::InFiles(submissions) => {
                    own.extend(enter_submission(&submissions[index], tally, score))
                }
                Claims::InRecords(claims) => warnings.extend(enter_own_claims(claims, score)?),
            }
            warnings.extend(
                own.iter()
                    .map(|warning| format!("{}: {warning}", Printable(&score.name))),
            );
        }
        book.findings = Some(Findings {
            asked,
            answered: self.grader.questions.clone(),
            evaluation: self.evaluation,
            is_class: self.grader.is_class,
        });
        Ok(warnings)
    }

    fn check_groups(&self) -> Result<()> {
        let Some((file, listed)) = self.grader.first_fields.get() else {
            return Ok(());
        };
        for (by, breakdown) in self
            .grader
            .questions
            .by
            .iter()
            .zip(&self.evaluation.breakdowns)
        {
            if let GroupBy::Field(path) = by
                && breakdown.keys().all(|group| *group == Group::None)
            {
                return Err(field::no_such_field(file, "--by", path, listed));
            }
        }
        Ok(())
    }
}

fn enter(tally: &Tally, score: &mut Score) {
    score.correct = tally.count(Verdict::Correct);
    score.total = tally.total();
    score.counts[..3].copy_from_slice(&tally.failures());
    score.likely_mistake = tally.likely_mistake();
}

/// A puzzle with no reply at all fails at any k, so it needs no warning.
fn few_samples(tally: &Tally, asked: &Questions) -> Vec<String> {
    let mut warnings = Vec::new();
    for &k in &asked.pass_at {
        let short = tally
            .outcomes
            .count(|outcome| outcome.samples < k && (outcome.samples > 1 || outcome.correct > 0));
        if tally.outcomes.most_samples() < k {
            warnings.push(format!(
                "no puzzle has {k} samples, so there is no pass@{k}"
            ));
        } else if short > 0 {
            warnings.push(format!(
                "pass@{k} may be too low: it has fewer than {k} samples of {}",
                counted(short, "puzzle")
            ));
        }
    }
    warnings
}

fn enter_submission(submission: &Submission, tally: &Tally, score: &mut Score) -> Vec<String> {
    let unknown = submission.unknown();
    let shared = submission.shared();
    score.source.clone_from(&submission.source);
    score.counts[3..].copy_from_slice(&[submission.duplicates.count, unknown.count]);

    // A student with no puzzles has been named already.
    if tally.total() == 0 && score.error.is_some() {
        return Vec::new();
    }
    let such_as = |surplus: &Surplus| match &surplus.examples[..] {
        [] if submission.is_by_order() => " after the last puzzle".to_owned(),
        [] => " with no id".to_owned(),
        examples => format!(", such as {}", examples.join(", ")),
    };
    let mut warnings = Vec::from_iter(submission.doubt_of_order().map(str::to_owned));
    let puzzles = tally.outcomes.puzzles();
    let is_file = score.attendance == Attendance::Present && score.error.is_none();
    if is_file && submission.is_by_order() && (1..puzzles).contains(&submission.rows()) {
        warnings.push(format!(
            "{} joined by order to {}; one that was left out would shift all after it",
            counted(submission.rows(), "answer"),
            counted(puzzles, "puzzle")
        ));
    }
    for (surplus, noun, advice) in [
        (
            &submission.duplicates,
            "duplicate answer",
            "; --samples grades each as a sample",
        ),
        (&unknown, "unknown answer", ""),
        (
            &shared,
            "shared answer",
            "; several puzzles have such an id",
        ),
    ] {
        if surplus.count > 0 {
            warnings.push(format!(
                "{}{}{advice}",
                counted(surplus.count, noun),
                such_as(surplus)
            ));
        }
    }
    warnings
}

fn enter_own_claims(claims: &OwnClaims, score: &mut Score) -> Result<Vec<String>> {
    if let Some(first) = claims.sources().next()
        && !claims
            .sources()
            .any(|source| source.has_field.load(Relaxed))
    {
        return Err(field::no_such_field(
            &first.file,
            "--claim",
            &first.field.name,
            &first.listed,
        ));
    }
    let mut sources = Vec::new();
    let mut warned = Vec::new();
    let mut warnings = Vec::new();
    for source in claims.sources() {
        let described = source.field.describe(Among::Puzzles);
        if !sources.contains(&described) {
            sources.push(described);
        }
        if let Some(warning) = source.field.warning_of(&source.field.passed_over)
            && !warned.contains(&warning)
        {
            warnings.push(format!("{}: {warning}", Printable(&source.file)));
            warned.push(warning);
        }
    }
    score.source = sources.join(", ");
    Ok(warnings)
}
