//! What `judge` writes about each program: its row of results, and its entry in the gradebook.

use std::sync::Arc;

use crate::analysis::scene::Scene;
use crate::class::identity::Identity;
use crate::error::{Error, Result};
use crate::grade::gradebook::{self, Attendance, Ending, Gradebook, Score};
use crate::grade::task::{CONSISTENT_WITH, VERDICT};
use crate::judge::{Case, Cause, Failure, Judgement, Outcome, Student, SubmittedProgram, Verdict};
use crate::render::junit::test_case;
use crate::runtime::engine::Engine;
use crate::solve::Solver;
use crate::write::{Column, Format, Item, Report, column};

const PROGRAM: Column = column!("program", Text);
const PASSED: Column = column!("passed", Int);
const TOTAL: Column = column!("total", Int);
const COUNTER_EXAMPLE: Column = column!("counter_example", Text);
const SKIPPED: Column = column!("skipped", Int);
const MESSAGE: Column = column!("message", Text);
const OUTPUT: Column = column!("output", Text);
const ERROR: Column = column!("error", Text);
const CPU_SECONDS: Column = column!("cpu_seconds", Float);
const GROUPS: Column = column!("groups", Text);
const STUDENT: Column = column!("student", Text);
const STUDENT_ID: Column = column!("student_id", Text);
pub(crate) const COLUMNS: &[Column] = &[
    PROGRAM,
    VERDICT,
    PASSED,
    TOTAL,
    CONSISTENT_WITH,
    COUNTER_EXAMPLE,
    SKIPPED,
    MESSAGE,
    OUTPUT,
    ERROR,
    CPU_SECONDS,
    GROUPS,
    STUDENT,
    STUDENT_ID,
];

/// What a table on the terminal shows. The failures are drawn under it.
pub(crate) const BRIEF_COLUMNS: &[Column] = &[PROGRAM, VERDICT, PASSED, TOTAL, CONSISTENT_WITH];

/// The verdicts that one dungeon can fail with, in their order, then the dungeons that were not
/// run.
pub(crate) const COUNTED: &[Column] = &[
    column!("wrong", Int),
    column!("timeout", Int),
    column!("crashed", Int),
    column!("malformed", Int),
    SKIPPED,
];

/// A submission's entry in the gradebook, before it is judged.
pub(crate) fn blank_score(submission: &SubmittedProgram) -> Score {
    let student = match &submission.student {
        Some(student) => student.identity(),
        None => Identity::named(&submission.name),
    };
    Score::new(submission.name.clone(), student, Attendance::Present)
}

/// A program that has been judged.
pub(crate) struct Judged<'a> {
    pub name: &'a str,
    pub student: Option<&'a Student>,
    pub cases: &'a [Case],
    pub judgement: &'a Judgement,
}

impl Judged<'_> {
    fn count(&self, verdict: Verdict) -> u64 {
        let results = self.judgement.outcomes.iter().zip(self.cases);
        let matching = results.filter(|(outcome, case)| outcome.verdict(case) == verdict);
        matching.count() as u64
    }

    fn not_run(&self) -> u64 {
        (self.cases.len() - self.judgement.outcomes.len()) as u64
    }

    /// Why the program never came as far as a dungeon. It has then failed every one, and skipped
    /// none.
    fn failure_to_start(&self) -> Option<&Outcome> {
        match &self.judgement.failure {
            Some(failure) if failure.cause == Cause::Start => Some(&failure.outcome),
            _ => None,
        }
    }

    pub fn write_row(&self, report: &mut Report<'_>, format: Format) -> Result<()> {
        let failure = self.judgement.failure.as_ref();
        let example = failure.and_then(counter_example);
        let message = failure.map(Failure::message);
        let output = failure.map_or("", |failure| failure.outcome.output());
        let mistakes = &self.judgement.diagnosis.consistent_with;
        let mistakes: Vec<_> = mistakes.iter().map(|mistake| mistake.name()).collect();

        let mut row = vec![
            (PROGRAM, Item::text(self.name)),
            (VERDICT, Item::text(self.judgement.verdict().name())),
            (PASSED, Item::count(self.count(Verdict::Accepted))),
            (TOTAL, Item::count(self.cases.len())),
        ];
        if let Some(example) = &example {
            row.push((CONSISTENT_WITH, Item::Names(&mistakes)));
            row.push((COUNTER_EXAMPLE, object(example, format)));
        }
        if self.not_run() > 0 {
            row.push((SKIPPED, Item::count(self.not_run())));
        }
        if let Some(message) = &message {
            row.push((MESSAGE, Item::text(message)));
        }
        if !output.is_empty() {
            row.push((OUTPUT, Item::text(output)));
        }
        let milliseconds = self.judgement.cpu.as_micros().div_ceil(1000);
        row.push((CPU_SECONDS, Item::Float(milliseconds as f64 / 1000.0)));
        let groups = self.groups_as_json();
        row.push((GROUPS, object(&groups, format)));
        add_student(self.student, &mut row);
        report.row(&row)
    }

    fn groups_as_json(&self) -> String {
        let mut groups = serde_json::Map::new();
        for score in self.judgement.groups(self.cases) {
            let counts = serde_json::json!({"passed": score.passed, "total": score.total});
            groups.insert(score.name.to_owned(), counts);
        }
        serde_json::Value::Object(groups).to_string()
    }

    /// Fills in the program's score, which is at `index` in the book.
    pub fn enter(&self, engine: &Engine, book: &mut Gradebook, index: usize) -> Result<()> {
        let score = &mut book.scores[index];
        score.verdict = Some(self.judgement.verdict().name());
        score.likely_mistake = self.judgement.diagnosis.likely_mistake;
        score.correct = self.count(Verdict::Accepted);
        score.total = self.cases.len() as u64;
        score.counts = vec![
            self.count(Verdict::Wrong),
            self.count(Verdict::Timeout),
            self.count(Verdict::Crashed),
            self.count(Verdict::Malformed),
            self.not_run(),
        ];
        score.parts = self.judgement.groups(self.cases).into();
        if self.failure_to_start().is_none() {
            score.skipped = self.not_run();
        }
        if let Some(failure) = &self.judgement.failure {
            score.failures.push(self.describe(engine, failure)?);
        }
        self.enter_test_cases(book, index)
    }

    fn describe(&self, engine: &Engine, failure: &Failure) -> Result<gradebook::Failure> {
        let scene = if failure.cause == Cause::Start {
            None
        } else {
            let name = format!("from case {}", failure.case.name);
            let scene = Scene::of(&name, &failure.case.grid.view(), &mut Solver::new(engine))?;
            Some(Arc::new(scene))
        };
        Ok(gradebook::Failure {
            name: self.name.to_owned(),
            verdict: self.judgement.verdict().name(),
            message: failure.message(),
            output: failure.outcome.output().to_owned(),
            mistakes: self.judgement.diagnosis.consistent_with.clone(),
            scene,
        })
    }

    fn enter_test_cases(&self, book: &mut Gradebook, index: usize) -> Result<()> {
        for (number, case) in self.cases.iter().enumerate() {
            let outcome = self.judgement.outcomes.get(number);
            let message;
            let ending = match outcome.or(self.failure_to_start()) {
                None => Ending::Skipped,
                Some(outcome) if outcome.verdict(case) == Verdict::Accepted => Ending::Passed,
                Some(outcome) => {
                    message = full_message(case, outcome);
                    Ending::Failed(outcome.verdict(case).name(), &message)
                }
            };
            book.add_test_cases(index, &test_case(self.name, &case.name, ending))?;
        }
        Ok(())
    }
}

/// A submission with nothing to run, or whose compiler is missing.
pub(crate) struct Unjudged<'a> {
    pub name: &'a str,
    pub student: Option<&'a Student>,
    pub error: &'a Error,
}

impl Unjudged<'_> {
    pub fn write_row(&self, report: &mut Report<'_>) -> Result<()> {
        let error = self.error.to_string();
        let mut row = vec![
            (PROGRAM, Item::text(self.name)),
            (ERROR, Item::text(&error)),
        ];
        add_student(self.student, &mut row);
        report.row(&row)
    }

    /// Fills in the program's score, which is at `index` in the book.
    pub fn enter(&self, book: &mut Gradebook, index: usize) -> Result<()> {
        let score = &mut book.scores[index];
        score.errors = 1;
        score.error = Some(self.error.to_string());
        score.verdict = Some("not judged");
        let message = self.error.to_string();
        let ending = Ending::Error(&message);
        book.add_test_cases(index, &test_case(self.name, "start", ending))
    }
}

/// What went wrong in one line, and then what it takes to find out why.
fn full_message(case: &Case, outcome: &Outcome) -> String {
    const MAX_ROOMS_SHOWN: u64 = 100;
    let mut lines = vec![outcome.message(case)];
    let was_run = !matches!(outcome, Outcome::NotCompiled(_));
    if was_run && case.grid.shape.cells() <= MAX_ROOMS_SHOWN {
        lines.push(format!("dungeon: {}", case.grid));
    } else if was_run {
        lines.push(format!("dungeon: {} rooms", case.grid.shape));
    }
    lines.extend(outcome.output().lines().map(str::to_owned));
    lines.join("\n")
}

/// Parquet holds a JSON object as its text.
fn object(json: &str, format: Format) -> Item<'_> {
    match format {
        Format::Parquet => Item::text(json),
        _ => Item::Json(json.as_bytes()),
    }
}

fn add_student<'a>(student: Option<&'a Student>, row: &mut Vec<(Column, Item<'a>)>) {
    let Some(student) = student else {
        return;
    };
    row.push((STUDENT, Item::text(&student.name)));
    if let Some(id) = &student.id {
        row.push((STUDENT_ID, Item::text(id)));
    }
}

/// The dungeon that the program fails on, as a JSON object.
fn counter_example(failure: &Failure) -> Option<String> {
    if failure.cause == Cause::Start {
        return None;
    }
    let got: serde_json::Value = match &failure.outcome {
        Outcome::Answered(answer) => (*answer).into(),
        Outcome::Malformed(text) => text.as_str().into(),
        _ => serde_json::Value::Null,
    };
    let grid = &failure.case.grid;
    let min_health = failure.case.min_health;
    Some(format!(
        r#"{{"grid":{grid},"got":{got},"min_health":{min_health}}}"#
    ))
}
