//! `grade`: holds each submission's claim against each puzzle.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use super::answers::Submission;
use super::claims::{ClaimField, no_claims};
use crate::analysis::mistakes::Mistake;
use crate::analysis::scene::Scene;
use crate::error::{Error, Result};
use crate::grade::claim::Claim;
use crate::grade::verdict::{Grade, Verdict, grade};
use crate::job::{Task, Worker};
use crate::read::record::{Batch, Origin, RecordView};
use crate::render::gradebook::{Ending, Failure, Gradebook, test_case};
use crate::runtime::large::Use;
use crate::solve;
use crate::write::{Column, Item, MIN_HEALTH, ROUTE, Schema, column};

const SUBMISSION: Column = column!("submission", Text);
const VERDICT: Column = column!("verdict", Text);
const CLAIMED: Column = column!("claimed", Int);
const REASON: Column = column!("reason", Text);
pub(crate) const CONSISTENT_WITH: Column = column!("consistent_with", Names);

/// The verdicts after `correct`, then what an answer file may have too much of.
pub(crate) const COUNTED: &[Column] = &[
    column!("wrong", Int),
    column!("missing", Int),
    column!("unreadable", Int),
    column!("duplicate", Int),
    column!("unknown", Int),
];

/// How many failures of each submission a report shows.
const SHOWN_FAILURES: usize = 20;

pub(crate) enum Claims {
    /// For each file of puzzles, the field that holds its claims.
    InRecords(Vec<OnceLock<ClaimField>>),
    InFiles(Vec<Submission>),
}

pub(crate) struct Grader {
    pub claims: Claims,
    /// The name of each submission.
    pub names: Vec<String>,
    pub keep: bool,
    pub shows_file: bool,
    pub junit: bool,
    /// For each submission, whether a report has room for more of its failures.
    pub draws: Vec<AtomicBool>,
}

/// What one chunk adds to one submission's score.
#[derive(Default)]
pub(crate) struct Marks {
    verdicts: [u64; 4],
    errors: u64,
    mistakes: [u64; Mistake::COUNT],
    failures: Vec<Failure>,
    test_cases: String,
}

impl Grader {
    pub fn merge(&self, marks: Vec<Marks>, book: &mut Gradebook) -> Result<()> {
        for (index, marks) in marks.into_iter().enumerate() {
            let score = &mut book.scores[index];
            score.correct += marks.verdicts[0];
            score.total += marks.verdicts.iter().sum::<u64>();
            score.errors += marks.errors;
            score
                .counts
                .iter_mut()
                .zip(&marks.verdicts[1..])
                .for_each(|(count, more)| *count += more);
            score
                .mistakes
                .iter_mut()
                .zip(marks.mistakes)
                .for_each(|(count, more)| *count += more);
            score.failures.extend(
                marks
                    .failures
                    .into_iter()
                    .take(SHOWN_FAILURES - score.failures.len()),
            );
            self.draws[index].fetch_and(score.failures.len() < SHOWN_FAILURES, Relaxed);
            book.add_test_cases(index, &marks.test_cases)?;
        }
        Ok(())
    }
}

fn message(grade: &Grade) -> String {
    match (grade.verdict, &grade.reason, grade.claimed) {
        (Verdict::Wrong, Some(reason), _) => reason.clone(),
        (Verdict::Wrong, _, Some(claimed)) => {
            format!(
                "claimed {claimed}, but the least health is {}",
                grade.min_health
            )
        }
        (Verdict::Missing, ..) => format!("no answer; the least health is {}", grade.min_health),
        _ => format!(
            "no single clear answer; the least health is {}",
            grade.min_health
        ),
    }
}

impl Task for Grader {
    type Tally = Vec<Marks>;

    fn schema(&self) -> Schema {
        let submission = (self.names.len() > 1).then_some(SUBMISSION);
        let columns = submission
            .into_iter()
            .chain([VERDICT, CLAIMED, MIN_HEALTH, ROUTE, CONSISTENT_WITH, REASON])
            .collect();
        Schema {
            columns,
            keeps: self.keep,
            ..Schema::default()
        }
    }

    fn large_use(&self) -> Use {
        Use::Answer(solve::climb)
    }

    fn survey(&self, batch: &Batch, origin: &Origin) -> Result<()> {
        let Claims::InRecords(fields) = &self.claims else {
            return Ok(());
        };
        if fields[origin.index].get().is_none()
            && batch
                .records(origin)
                .any(|record| record.failure().is_none())
        {
            let field = ClaimField::choose(batch.records(origin), false)
                .ok_or_else(|| no_claims(&origin.name))?;
            fields[origin.index].get_or_init(|| field);
        }
        Ok(())
    }

    #[inline(always)]
    fn run(
        &self,
        record: &RecordView<'_>,
        Worker { solver, outputs }: &mut Worker<'_>,
        marks: &mut Vec<Marks>,
    ) -> Result<()> {
        let (dungeon, out) = (record.dungeon()?, &mut outputs[0]);
        let (source, mut scene, mut is_traced) = (dungeon.source(), None, false);
        let min_health = solver.answer(&dungeon)?;
        marks.resize_with(self.names.len(), Marks::default);
        for (index, marks) in marks.iter_mut().enumerate() {
            let claim = match &self.claims {
                Claims::InRecords(fields) => fields[record.origin.index]
                    .get()
                    .map(|field| field.claim(record))
                    .transpose()?,
                Claims::InFiles(submissions) => submissions[index].claim_for(record).cloned(),
            };
            let grade = grade(
                source,
                min_health,
                &claim.unwrap_or_else(Claim::default),
                solver,
            )?;
            let is_wrong = grade.verdict == Verdict::Wrong;
            if is_wrong && !std::mem::replace(&mut is_traced, true) {
                solver.trail(source)?;
            }
            if grade.verdict != Verdict::Correct
                && marks.failures.len() < SHOWN_FAILURES
                && self.draws[index].load(Relaxed)
            {
                if scene.is_none() {
                    scene = Some(Arc::new(Scene::of(&record.id(), source, solver)?));
                }
                let (name, mistakes, scene) = (
                    record.name(self.shows_file),
                    grade.consistent_with.clone(),
                    scene.clone(),
                );
                marks.failures.push(Failure {
                    name,
                    verdict: grade.verdict.name(),
                    message: message(&grade),
                    output: String::new(),
                    mistakes,
                    scene,
                });
            }

            out.begin(record);
            if self.names.len() > 1 {
                out.put(&SUBMISSION, Item::text(&self.names[index]));
            }
            out.put(&VERDICT, Item::text(grade.verdict.name()));
            if let Some(claimed) = grade.claimed {
                out.put(&CLAIMED, Item::Int(claimed));
            }
            out.put(&MIN_HEALTH, Item::Int(min_health));
            if is_wrong {
                out.put(&ROUTE, Item::text(solver.last_trail().route.as_str()));
                out.put(
                    &CONSISTENT_WITH,
                    Item::Names(&Vec::from_iter(
                        grade.consistent_with.iter().map(|mistake| mistake.name()),
                    )),
                );
                grade
                    .reason
                    .iter()
                    .for_each(|reason| out.put(&REASON, Item::text(reason)));
                grade
                    .consistent_with
                    .iter()
                    .for_each(|mistake| marks.mistakes[mistake.index()] += 1);
            }
            if self.keep {
                out.carry(record);
            }
            out.end();
            marks.verdicts[grade.verdict as usize] += 1;
            if self.junit {
                let message = message(&grade);
                let ending = if grade.verdict == Verdict::Correct {
                    Ending::Passed
                } else {
                    Ending::Failed(grade.verdict.name(), &message)
                };
                marks.test_cases +=
                    &test_case(&self.names[index], &record.name(self.shows_file), ending);
            }
        }
        Ok(())
    }

    /// A bad puzzle counts against nobody, and its answers are not unknown.
    fn reject(&self, record: &RecordView<'_>, error: &Error, marks: &mut Vec<Marks>) {
        if let Claims::InFiles(submissions) = &self.claims {
            submissions
                .iter()
                .for_each(|submission| _ = submission.claim_for(record));
        }
        marks.resize_with(self.names.len(), Marks::default);
        for (marks, name) in marks.iter_mut().zip(&self.names).filter(|_| self.junit) {
            marks.errors += 1;
            marks.test_cases += &test_case(
                name,
                &record.name(self.shows_file),
                Ending::Error(&error.to_string()),
            );
        }
    }
}
