//! `judge`: what is written about each program.

use std::sync::Arc;

use crate::analysis::scene::Scene;
use crate::error::Result;
use crate::grade::task::CONSISTENT_WITH;
use crate::judge::{Case, Cause, Failure, Judgement, Outcome, Verdict};
use crate::render::gradebook::{self, Ending, Gradebook, test_case};
use crate::runtime::engine::Engine;
use crate::solve::Solver;
use crate::write::{Column, Format, Item, Report, column};

const PROGRAM: Column = column!("program", Text);
const VERDICT: Column = column!("verdict", Text);
const PASSED: Column = column!("passed", Int);
const TOTAL: Column = column!("total", Int);
const COUNTER_EXAMPLE: Column = column!("counter_example", Text);
const SKIPPED: Column = column!("skipped", Int);
const MESSAGE: Column = column!("message", Text);
const OUTPUT: Column = column!("output", Text);
const ERROR: Column = column!("error", Text);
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
];

/// The verdicts that one dungeon can fail with, in their order, then the dungeons that were not run.
pub(crate) const COUNTED: &[Column] = &[
    column!("wrong", Int),
    column!("timeout", Int),
    column!("crashed", Int),
    column!("malformed", Int),
    SKIPPED,
];

pub(crate) struct Entry<'a> {
    pub name: &'a str,
    pub cases: &'a [Case],
    /// An error is not the program's fault.
    pub judgement: Result<Judgement>,
}

impl Entry<'_> {
    fn count(&self, verdict: Verdict) -> u64 {
        let outcomes = self
            .judgement
            .iter()
            .flat_map(|judgement| &judgement.outcomes);
        outcomes
            .zip(self.cases)
            .filter(|(outcome, case)| outcome.verdict(case) == verdict)
            .count() as u64
    }

    pub fn write_row(&self, report: &mut Report<'_>, format: Format) -> Result<()> {
        let judgement = match &self.judgement {
            Ok(judgement) => judgement,
            Err(error) => {
                return report.row(&[
                    (PROGRAM, Item::text(self.name)),
                    (ERROR, Item::text(&error.to_string())),
                ]);
            }
        };
        let (failure, skipped) = (
            judgement.failure.as_ref(),
            self.cases.len() - judgement.outcomes.len(),
        );
        let mistakes: Vec<_> = judgement
            .consistent_with
            .iter()
            .map(|mistake| mistake.name())
            .collect();
        let (example, message) = (
            failure.and_then(counter_example),
            failure.map(Failure::message),
        );
        let as_item = if format == Format::Parquet {
            Item::Text
        } else {
            Item::Json
        };
        let row = [
            (PROGRAM, Some(Item::text(self.name))),
            (VERDICT, Some(Item::text(judgement.verdict().name()))),
            (PASSED, Some(Item::count(self.count(Verdict::Accepted)))),
            (TOTAL, Some(Item::count(self.cases.len()))),
            (
                CONSISTENT_WITH,
                example.as_ref().map(|_| Item::Names(&mistakes)),
            ),
            (
                COUNTER_EXAMPLE,
                example.as_ref().map(|example| as_item(example.as_bytes())),
            ),
            (SKIPPED, (skipped > 0).then(|| Item::count(skipped))),
            (MESSAGE, message.as_deref().map(Item::text)),
            (
                OUTPUT,
                failure
                    .map(|failure| failure.outcome.output())
                    .filter(|output| !output.is_empty())
                    .map(Item::text),
            ),
        ];
        report.row(&Vec::from_iter(
            row.into_iter()
                .filter_map(|(column, item)| Some((column, item?))),
        ))
    }

    /// Fills in the program's score, which is at `index` in the book.
    pub fn enter(&self, engine: &Engine, book: &mut Gradebook, index: usize) -> Result<()> {
        let score = &mut book.scores[index];
        let judgement = match &self.judgement {
            Ok(judgement) => judgement,
            Err(error) => {
                (score.errors, score.verdict) = (1, Some("not judged"));
                return book.add_test_cases(
                    index,
                    &test_case(self.name, "start", Ending::Error(&error.to_string())),
                );
            }
        };
        let skipped = (self.cases.len() - judgement.outcomes.len()) as u64;
        let failed = [
            Verdict::Wrong,
            Verdict::Timeout,
            Verdict::Crashed,
            Verdict::Malformed,
        ]
        .map(|verdict| self.count(verdict));
        (score.verdict, score.mistakes) = (Some(judgement.verdict().name()), judgement.explained);
        (score.correct, score.total, score.counts) = (
            self.count(Verdict::Accepted),
            self.cases.len() as u64,
            [&failed[..], &[skipped]].concat(),
        );
        // A program that never started has failed every dungeon.
        let at_start = judgement
            .failure
            .as_ref()
            .filter(|failure| failure.cause == Cause::Start)
            .map(|failure| &failure.outcome);
        score.skipped = if at_start.is_some() { 0 } else { skipped };
        if let Some(failure @ Failure { case, outcome, .. }) = &judgement.failure {
            let scene = at_start.is_none().then(|| {
                Scene::of(
                    &format!("from case {}", case.name),
                    &case.grid.view(),
                    &mut Solver::new(engine),
                )
            });
            score.failures.push(gradebook::Failure {
                name: self.name.to_owned(),
                verdict: judgement.verdict().name(),
                message: failure.message(),
                output: outcome.output().to_owned(),
                mistakes: judgement.consistent_with.clone(),
                scene: scene.transpose()?.map(Arc::new),
            });
        }
        for (number, case) in self.cases.iter().enumerate() {
            let result = judgement
                .outcomes
                .get(number)
                .or(at_start)
                .map(|outcome| (outcome.verdict(case), outcome.message(case)));
            let ending = match &result {
                Some((Verdict::Accepted, _)) => Ending::Passed,
                Some((verdict, message)) => Ending::Failed(verdict.name(), message),
                None => Ending::Skipped,
            };
            book.add_test_cases(index, &test_case(self.name, &case.name, ending))?;
        }
        Ok(())
    }
}

fn counter_example(
    Failure {
        case,
        outcome,
        cause,
    }: &Failure,
) -> Option<String> {
    let got: serde_json::Value = match outcome {
        Outcome::Answered(answer) => (*answer).into(),
        Outcome::Malformed(text) => text.as_str().into(),
        _ => serde_json::Value::Null,
    };
    (*cause != Cause::Start).then(|| {
        format!(
            "{{\"grid\":{},\"got\":{got},\"min_health\":{}}}",
            case.grid, case.min_health
        )
    })
}
