//! A gradebook as a table of scores.

use crate::error::Result;
use crate::grade::claim::Doubt;
use crate::grade::gradebook::{Findings, Gradebook, Score};
use crate::grade::marks::COUNTED;
use crate::grade::tally::Tally;
use crate::grade::task::{SUBMISSION, VERDICT};
use crate::grade::verdict::Verdict;
use crate::runtime::engine::Engine;
use crate::write::{Column, Item, Kind, Report, Writer, column};

const CORRECT: Column = column!("correct", Int);
const TOTAL: Column = column!("total", Int);
const SCORE: Column = column!("score", Float);
const LIKELY_MISTAKE: Column = column!("likely_mistake", Text);
const LOW: Column = column!("low", Float);
const HIGH: Column = column!("high", Float);
const CUT_OFF: Column = column!("cut_off", Int);
const ROUTE_ONLY: Column = column!("route_only", Int);
const PUZZLES: Column = column!("puzzles", Int);
const MAJORITY: Column = column!("majority", Float);
const BY: Column = column!("by", Text);
const GROUP: Column = column!("group", Text);

/// Scores are rounded down to this many steps, so that only a full score shows as one.
const SCORE_STEPS: f64 = 10_000.0;

type Row<'a> = Vec<(Column, Item<'a>)>;

pub(crate) fn write(book: &Gradebook, engine: &Engine, writer: &mut Writer) -> Result<()> {
    let mut columns = vec![SUBMISSION, CORRECT, TOTAL, SCORE];
    if book.scores.iter().any(|score| score.verdict.is_some()) {
        columns.push(VERDICT);
    }
    columns.extend(book.counted);
    columns.push(LIKELY_MISTAKE);
    let Some(findings) = &book.findings else {
        let mut report = Report::new(engine, writer, &columns);
        for score in &book.scores {
            report.row(&plain_row(score, book.counted))?;
        }
        return report.finish();
    };

    let estimates = Estimates::new(findings);
    columns.extend(estimates.columns());
    let mut report = Report::new(engine, writer, &columns);
    let evaluation = &findings.evaluation;
    for (index, score) in book.scores.iter().enumerate() {
        report.row(&estimates.row(&score.name, &evaluation.tallies[index], &score.counts))?;
        for (by, breakdown) in findings.asked.by.iter().zip(&evaluation.breakdowns) {
            for (group, tallies) in breakdown {
                if tallies[index].total() == 0 {
                    continue;
                }
                let group = group.to_string();
                let mut row =
                    estimates.row(&score.name, &tallies[index], &tallies[index].failures());
                row.extend([(BY, Item::text(by.name())), (GROUP, Item::text(&group))]);
                report.row(&row)?;
            }
        }
    }
    report.finish()
}

fn plain_row<'a>(score: &'a Score, counted: &[Column]) -> Row<'a> {
    let mut row = vec![
        (SUBMISSION, Item::text(&score.name)),
        (CORRECT, Item::count(score.correct)),
        (TOTAL, Item::count(score.total)),
    ];
    if score.total > 0 {
        let share = score.correct as f64 / score.total as f64;
        row.push((SCORE, rounded_down(share)));
    }
    row.extend(score.verdict.map(|verdict| (VERDICT, Item::text(verdict))));
    row.extend(count_items(counted, &score.counts));
    if let Some(likely) = score.likely_mistake {
        row.push((LIKELY_MISTAKE, Item::text(likely.mistake.name())));
    }
    row
}

fn count_items<'a>(columns: &[Column], counts: &[u64]) -> Row<'a> {
    let items = counts.iter().map(|&count| Item::count(count));
    columns.iter().copied().zip(items).collect()
}

/// The columns that `grade` adds.
struct Estimates {
    has_samples: bool,
    has_groups: bool,
    pass_at: Vec<(usize, Column)>,
}

impl Estimates {
    fn new(findings: &Findings) -> Self {
        // A column's name is static, and these few are made once a run.
        let pass_at = |&k: &usize| {
            let column = Column {
                name: format!("pass@{k}").leak(),
                key: format!(",\"pass@{k}\":").leak(),
                kind: Kind::Float,
            };
            (k, column)
        };
        Self {
            has_samples: findings.evaluation.tallies.iter().any(Tally::has_samples),
            has_groups: !findings.asked.by.is_empty(),
            pass_at: findings.asked.pass_at.iter().map(pass_at).collect(),
        }
    }

    fn columns(&self) -> Vec<Column> {
        let mut columns = vec![LOW, HIGH, CUT_OFF, ROUTE_ONLY];
        if self.has_samples {
            columns.extend([PUZZLES, MAJORITY]);
        }
        columns.extend(self.pass_at.iter().map(|(_, column)| column));
        if self.has_groups {
            columns.extend([BY, GROUP]);
        }
        columns
    }

    fn row<'a>(&self, name: &'a str, tally: &Tally, counts: &[u64]) -> Row<'a> {
        let share = |value: f64| Item::Float((value * 1e6).round() / 1e6);
        let score = tally.outcomes.score();
        let mut row = vec![
            (SUBMISSION, Item::text(name)),
            (CORRECT, Item::count(tally.count(Verdict::Correct))),
            (TOTAL, Item::count(tally.total())),
        ];
        row.extend(score.map(|score| (SCORE, rounded_down(score.value))));
        row.extend(count_items(COUNTED, counts));
        row.extend(
            tally
                .likely_mistake()
                .map(|likely| (LIKELY_MISTAKE, Item::text(likely.mistake.name()))),
        );
        if let Some(score) = score {
            row.extend([(LOW, share(score.low)), (HIGH, share(score.high))]);
        }
        row.push((CUT_OFF, Item::count(tally.unreadable_for(Doubt::CutOff))));
        row.push((ROUTE_ONLY, Item::count(tally.by_route)));
        if self.has_samples {
            row.push((PUZZLES, Item::count(tally.outcomes.puzzles())));
            row.push((MAJORITY, share(tally.majority())));
        }
        for &(k, column) in &self.pass_at {
            row.extend(
                tally
                    .outcomes
                    .pass_at(k)
                    .map(|chance| (column, share(chance))),
            );
        }
        row
    }
}

/// The small addend keeps 0.29 from becoming 0.2899 by the error of floating point.
fn rounded_down(share: f64) -> Item<'static> {
    Item::Float((share * SCORE_STEPS + 1e-9).floor() / SCORE_STEPS)
}
