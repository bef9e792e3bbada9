//! `grade`: holds each submission's claims against each puzzle.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use super::claim::{Claim, Require};
use super::class::handout::{Handout, Seat};
use super::field;
use super::gradebook::{Answer, Ending, Failure, SpellTest};
use super::group::{Group, GroupBy};
use super::join::Submission;
use super::marks::{Marks, SHOWN_ANSWERS, SHOWN_FAILURES, Unfinished};
use super::own_claims::{OwnClaims, Place};
use super::tally::{Evaluation, Facts, Mistakes, Questions, Sample};
use super::verdict::{self, Grade, Verdict};
use crate::analysis::rate;
use crate::analysis::scene::Scene;
use crate::error::{Error, Result};
use crate::grid::source::Source;
use crate::job::{Task, Worker};
use crate::read::record::{Batch, Origin, RecordView};
use crate::read::value::Value;
use crate::runtime::large::Use;
use crate::solve::{self, Solver};
use crate::write::{Column, Encoder, Item, MIN_HEALTH, ROUTE, Schema, column};

pub(crate) const SUBMISSION: Column = column!("submission", Text);
pub(crate) const VERDICT: Column = column!("verdict", Text);
const CLAIMED: Column = column!("claimed", Int);
const REASON: Column = column!("reason", Text);
const SAMPLE: Column = column!("sample", Int);
pub(crate) const CONSISTENT_WITH: Column = column!("consistent_with", Names);

static NO_CLAIM: [Claim; 1] = [Claim::NOTHING];

pub(crate) enum Claims {
    InRecords(OwnClaims),
    InFiles(Vec<Submission>),
}

pub(crate) struct Grader {
    pub claims: Claims,
    /// The name of each submission.
    pub names: Vec<String>,
    /// Whether the submissions are known to be students, so that even a single one is named.
    pub is_class: bool,
    /// With personal puzzles, who has which.
    pub handout: Option<Handout>,
    /// Whether the students will be shown their answers.
    pub keeps_answers: bool,
    pub require: Require,
    pub questions: Questions,
    pub keep: bool,
    pub shows_file: bool,
    /// With JUnit, how its elements are spelled.
    pub spell_test: Option<SpellTest>,
    /// For each submission, whether a report has room for more of its failures.
    pub draws: Vec<AtomicBool>,
    /// The first file of puzzles and its fields, for messages.
    pub first_fields: OnceLock<(String, String)>,
}

/// A puzzle that is being graded.
struct Puzzle<'a> {
    record: &'a RecordView<'a>,
    source: &'a dyn Source,
    min_health: i64,
    /// Whether the solver holds its route.
    is_traced: bool,
    scene: Option<Arc<Scene>>,
}

impl Puzzle<'_> {
    /// All who have this puzzle share one.
    fn scene(&mut self, solver: &mut Solver<'_>) -> Result<Arc<Scene>> {
        if let Some(scene) = &self.scene {
            return Ok(Arc::clone(scene));
        }
        let scene = Arc::new(Scene::of(&self.record.id(), self.source, solver)?);
        self.scene = Some(Arc::clone(&scene));
        Ok(scene)
    }
}

/// Whose claim a result is for.
#[derive(Clone, Copy)]
struct Author {
    submission: usize,
    /// From 1, where there are samples.
    sample: Option<usize>,
}

impl Grader {
    /// Whether it needs more of a puzzle than its id and its grid.
    pub fn reads_fields(&self) -> bool {
        let claims_read_fields = match &self.claims {
            Claims::InRecords(_) => true,
            Claims::InFiles(submissions) => submissions.iter().any(Submission::reads_fields),
        };
        claims_read_fields || self.keep || self.questions.by.iter().any(|by| by.path().is_some())
    }

    #[inline]
    fn names_submissions(&self) -> bool {
        self.names.len() > 1 || self.is_class
    }

    /// Those who have this puzzle.
    #[inline]
    fn seats(&self, record: &RecordView<'_>) -> impl Iterator<Item = Seat> {
        let (own, everyone) = match &self.handout {
            Some(handout) => (handout.seats(record.index), 0..0),
            None => (&[][..], 0..self.names.len()),
        };
        let place = record.index;
        let everyone = everyone.map(move |submission| Seat { submission, place });
        own.iter().copied().chain(everyone)
    }

    /// A submission's claims for a puzzle.
    #[inline]
    fn claims_in<'a>(
        &self,
        submissions: &'a [Submission],
        seat: Seat,
        record: &RecordView<'_>,
    ) -> &'a [Claim] {
        let submission = &submissions[seat.submission];
        if self.handout.is_none() {
            return submission.claims_for(record);
        }
        // To a student, the file has only their own puzzles.
        let mut own = *record;
        own.index = seat.place;
        own.position = seat.place + 1;
        submission.claims_for(&own)
    }

    fn prepare(&self, marks: &mut Marks) {
        if marks.for_reports.is_empty() {
            marks
                .for_reports
                .resize_with(self.names.len(), Default::default);
            marks.evaluation = Evaluation::new(self.names.len(), &self.questions);
        }
    }

    #[inline]
    fn learn_facts(
        &self,
        puzzle: &Puzzle<'_>,
        solver: &mut Solver<'_>,
        facts: &mut Facts,
    ) -> Result<()> {
        let wants_tier = self.questions.by.contains(&GroupBy::Tier);
        let mut tier = rate::Tier::Trivial;
        if self.questions.tries_shortcuts || wants_tier {
            let lucky =
                rate::consistent_with(puzzle.source, puzzle.min_health, puzzle.min_health, solver)?;
            tier = rate::tier(puzzle.source, puzzle.min_health, &lucky)?;
            facts.lucky = Mistakes::of(&lucky);
            facts.first_room_is_right = tier == rate::Tier::Trivial;
        }
        let shape = puzzle.source.shape();
        facts.groups.clear();
        facts
            .groups
            .extend(self.questions.by.iter().map(|by| match by {
                GroupBy::Tier => Group::Tier(tier),
                GroupBy::Size => Group::Size {
                    rooms: shape.cells(),
                    rows: shape.rows,
                    cols: shape.cols,
                },
                GroupBy::Rows => Group::Number(shape.rows as i64),
                GroupBy::Cols => Group::Number(shape.cols as i64),
                GroupBy::Puzzle => Group::of_value(Value::Text(puzzle.record.id().as_bytes())),
                GroupBy::Field(path) => match puzzle.record.at_path(path) {
                    Some(node) => Group::of_value(node.value()),
                    None => Group::None,
                },
            }));
        Ok(())
    }

    /// Grades one submission's claims, and writes a result for each.
    #[inline(always)]
    fn grade_claims(
        &self,
        puzzle: &mut Puzzle<'_>,
        seat: Seat,
        claims: &[Claim],
        place: Place,
        worker: &mut Worker<'_>,
        marks: &mut Marks,
    ) -> Result<()> {
        let solver = &mut worker.solver;
        let submission = seat.submission;
        for (claim, sample) in claims.iter().zip(place.earlier_samples + 1..) {
            let grade = match self.require {
                Require::Either => verdict::grade(puzzle.source, puzzle.min_health, claim, solver)?,
                require => verdict::grade_required(
                    puzzle.source,
                    puzzle.min_health,
                    claim,
                    require,
                    solver,
                )?,
            };
            let author = Author {
                submission,
                sample: if place.is_numbered {
                    Some(sample)
                } else {
                    None
                },
            };
            if grade.verdict == Verdict::Wrong && !puzzle.is_traced {
                solver.trail(puzzle.source)?;
                puzzle.is_traced = true;
            }
            if grade.verdict != Verdict::Correct || self.spell_test.is_some() {
                self.note_for_reports(puzzle, author, &grade, solver, marks)?;
            }
            if self.keeps_answers && seat.place < SHOWN_ANSWERS as u64 {
                marks.for_reports[submission].answers.push(Answer {
                    name: self.name_of(puzzle.record, author),
                    grade: grade.clone(),
                    route: claim.route.clone(),
                    scene: puzzle.scene(solver)?,
                });
            }
            self.write(
                puzzle.record,
                author,
                &grade,
                solver,
                &mut worker.outputs[0],
            );
            marks
                .samples
                .push(Sample::new(submission, claim.said, &grade));
        }
        Ok(())
    }

    #[inline(always)]
    fn write(
        &self,
        record: &RecordView<'_>,
        author: Author,
        grade: &Grade,
        solver: &Solver<'_>,
        out: &mut Encoder,
    ) {
        out.begin(record);
        if self.names_submissions() {
            out.put(&SUBMISSION, Item::text(&self.names[author.submission]));
        }
        out.put(&VERDICT, Item::text(grade.verdict.name()));
        if let Some(claimed) = grade.claimed {
            out.put(&CLAIMED, Item::Int(claimed));
        }
        out.put(&MIN_HEALTH, Item::Int(grade.min_health));
        if grade.verdict == Verdict::Wrong {
            let mistakes: Vec<_> = grade
                .consistent_with
                .iter()
                .map(|mistake| mistake.name())
                .collect();
            out.put(&ROUTE, Item::text(solver.last_trail().route.as_str()));
            out.put(&CONSISTENT_WITH, Item::Names(&mistakes));
        }
        if let Some(reason) = &grade.reason {
            out.put(&REASON, Item::text(reason));
        }
        if let Some(sample) = author.sample {
            out.put(&SAMPLE, Item::count(sample));
        }
        if self.keep {
            out.carry(record);
        }
        out.end();
    }

    /// What reports call a result.
    fn name_of(&self, record: &RecordView<'_>, author: Author) -> String {
        match author.sample {
            Some(sample) => format!("{}, sample {sample}", record.name(self.shows_file)),
            None => record.name(self.shows_file),
        }
    }

    fn note_for_reports(
        &self,
        puzzle: &mut Puzzle<'_>,
        author: Author,
        grade: &Grade,
        solver: &mut Solver<'_>,
        marks: &mut Marks,
    ) -> Result<()> {
        let noted = &mut marks.for_reports[author.submission];
        let record = puzzle.record;
        let name = || self.name_of(record, author);
        if let Some(spell) = self.spell_test {
            let message = message(grade);
            let ending = match grade.verdict {
                Verdict::Correct => Ending::Passed,
                verdict => Ending::Failed(verdict.name(), &message),
            };
            noted.test_cases += &spell(&self.names[author.submission], &name(), ending);
        }
        let has_room =
            noted.failures.len() < SHOWN_FAILURES && self.draws[author.submission].load(Relaxed);
        if grade.verdict == Verdict::Correct || !has_room {
            return Ok(());
        }
        // One failed sample of a puzzle stands for all.
        let has_failed = |sample: &Sample| {
            sample.submission == author.submission && sample.verdict != Verdict::Correct
        };
        if marks.samples.iter().any(has_failed) {
            return Ok(());
        }
        noted.failures.push(Failure {
            name: name(),
            verdict: grade.verdict.name(),
            message: message(grade),
            output: String::new(),
            mistakes: grade.consistent_with.clone(),
            scene: Some(puzzle.scene(solver)?),
        });
        Ok(())
    }
}

fn message(grade: &Grade) -> String {
    let right = grade.min_health;
    match (grade.verdict, &grade.reason, grade.claimed) {
        (Verdict::Wrong, Some(reason), _) => reason.clone(),
        (_, Some(reason), _) => format!("{reason}; the least health is {right}"),
        (_, None, Some(claimed)) => format!("claimed {claimed}, but the least health is {right}"),
        (_, None, None) => format!("no answer; the least health is {right}"),
    }
}

impl Task for Grader {
    type Tally = Marks;

    fn schema(&self) -> Schema {
        let mut columns = vec![VERDICT, CLAIMED, MIN_HEALTH, ROUTE, CONSISTENT_WITH, REASON];
        if self.names_submissions() {
            columns.insert(0, SUBMISSION);
        }
        let may_have_samples = match &self.claims {
            Claims::InRecords(claims) => claims.may_have_samples(),
            Claims::InFiles(submissions) => {
                submissions.iter().any(|submission| submission.has_samples)
            }
        };
        if may_have_samples {
            columns.push(SAMPLE);
        }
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
        if self.first_fields.get().is_none() && batch.records(origin).next().is_some() {
            let listed = field::list_fields(&field::whole_records(batch, origin));
            self.first_fields
                .get_or_init(|| (origin.name.clone(), listed));
        }
        match &self.claims {
            Claims::InRecords(claims) => claims.survey(batch, origin),
            Claims::InFiles(_) => Ok(()),
        }
    }

    fn prefetch(&self, batch: &Batch, origin: &Origin) {
        if let Claims::InFiles(submissions) = &self.claims {
            for submission in submissions {
                submission.prefetch(batch.records(origin));
            }
        }
    }

    #[inline(always)]
    fn run(
        &self,
        record: &RecordView<'_>,
        worker: &mut Worker<'_>,
        marks: &mut Marks,
    ) -> Result<()> {
        self.prepare(marks);
        let dungeon = record.dungeon()?;
        let mut place = Place::default();
        let mut own_claims = std::mem::take(&mut marks.claims);
        own_claims.clear();
        if let Claims::InRecords(claims) = &self.claims {
            let Some(own_place) = claims.read(record, &mut own_claims)? else {
                marks.copies += 1;
                marks.copied_cells += dungeon.shape().cells();
                return Ok(());
            };
            place = own_place;
        }
        let mut puzzle = Puzzle {
            record,
            source: dungeon.source(),
            min_health: worker.solver.answer(&dungeon)?,
            is_traced: false,
            scene: None,
        };
        if self.questions.tries_shortcuts || !self.questions.by.is_empty() {
            self.learn_facts(&puzzle, &mut worker.solver, &mut marks.facts)?;
        }

        marks.samples.clear();
        for seat in self.seats(record) {
            let mut claims = &own_claims[..];
            if let Claims::InFiles(submissions) = &self.claims {
                claims = self.claims_in(submissions, seat, record);
                place.is_numbered = submissions[seat.submission].has_samples;
            }
            if claims.is_empty() {
                claims = &NO_CLAIM;
            }
            self.grade_claims(&mut puzzle, seat, claims, place, worker, marks)?;
        }
        marks.claims = own_claims;
        match place.puzzle {
            None => marks.evaluation.add(&marks.facts, &marks.samples),
            Some(number) => marks.unfinished.push(Unfinished {
                number,
                facts: marks.facts.clone(),
                samples: marks.samples.clone(),
            }),
        }
        Ok(())
    }

    /// A bad puzzle counts against nobody, and its answers are not unknown.
    fn reject(&self, record: &RecordView<'_>, error: &Error, marks: &mut Marks) {
        self.prepare(marks);
        if let Claims::InFiles(submissions) = &self.claims {
            for seat in self.seats(record) {
                self.claims_in(submissions, seat, record);
            }
        }
        let Some(spell) = self.spell_test else { return };
        for Seat { submission, .. } in self.seats(record) {
            let noted = &mut marks.for_reports[submission];
            noted.errors += 1;
            noted.test_cases += &spell(
                &self.names[submission],
                &record.name(self.shows_file),
                Ending::Error(&error.to_string()),
            );
        }
    }
}
