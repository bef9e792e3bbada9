//! A gradebook as a table of scores, and as text for a terminal.

use super::terminal;
use crate::error::{Printable, Result};
use crate::grade::claim::Doubt;
use crate::grade::estimate::{Interval, Lead, Paired};
use crate::grade::gradebook::{Attendance, Failure, Findings, Gradebook, Score};
use crate::grade::marks::COUNTED;
use crate::grade::tally::Tally;
use crate::grade::verdict::Verdict;
use crate::runtime::engine::Engine;
use crate::text::units::{counted, grouped};
use crate::write::{Column, Item, Kind, Report, Writer, column};

const SUBMISSION: Column = column!("submission", Text);
const CORRECT: Column = column!("correct", Int);
const TOTAL: Column = column!("total", Int);
const SCORE: Column = column!("score", Float);
const VERDICT: Column = column!("verdict", Text);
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
const SCORE_STEPS: u64 = 10_000;

type Row<'a> = Vec<(Column, Item<'a>)>;

pub(crate) fn write_scores(book: &Gradebook, engine: &Engine, writer: &mut Writer) -> Result<()> {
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
        let share = score.share_in(SCORE_STEPS) as f64 / SCORE_STEPS as f64;
        row.push((SCORE, Item::Float(share)));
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
        row.extend(score.map(|score| (SCORE, Item::Float(rounded_down(score.value, SCORE_STEPS)))));
        row.extend(count_items(COUNTED, counts));
        row.extend(
            tally
                .likely_mistake()
                .map(|mistake| (LIKELY_MISTAKE, Item::text(mistake.name()))),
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
fn rounded_down(share: f64, steps: u64) -> f64 {
    (share * steps as f64 + 1e-9).floor() / steps as f64
}

/// `33.3%`. Only a full score shows as 100%.
pub(super) fn percent(share: f64) -> String {
    let shown = if share < 1.0 { share.min(0.999) } else { share };
    format!("{:.1}%", 100.0 * shown)
}

/// `33.3% (9.7% to 70.0%)`
pub(super) fn with_bounds(score: Interval) -> String {
    format!(
        "{} ({} to {})",
        percent(score.value),
        percent(score.low),
        percent(score.high)
    )
}

/// `+15.0 points (+5.6 to +24.4)`
pub(super) fn in_points(difference: Interval) -> String {
    let [value, low, high] =
        [difference.value, difference.low, difference.high].map(|share| 100.0 * share);
    format!("{value:+.1} points ({low:+.1} to {high:+.1})")
}

/// Whether one of two submissions is better, as a sentence with no full stop.
pub(super) fn conclusion(first: &str, second: &str, paired: &Paired) -> String {
    match paired.lead() {
        Lead::First => format!("{first} is better than {second}"),
        Lead::Second => format!("{first} is worse than {second}"),
        Lead::Unclear
            if paired
                .difference()
                .is_some_and(|points| points.low * points.high > 0.0) =>
        {
            format!("too few puzzles differ to tell {first} from {second}")
        }
        Lead::Unclear => format!("these puzzles do not tell {first} from {second}"),
    }
}

/// `3 of 6 correct, 2 wrong, 1 missing`
fn counts_of(score: &Score, tally: &Tally) -> String {
    let mut counts = format!(
        "{} of {} correct",
        grouped(score.correct),
        grouped(score.total)
    );
    if tally.by_route > 0 {
        counts += &format!(" ({} by route alone)", grouped(tally.by_route));
    }
    for (column, &count) in COUNTED.iter().zip(&score.counts) {
        if count > 0 {
            counts += &format!(", {} {}", grouped(count), column.name);
        }
        let cut_off = tally.unreadable_for(Doubt::CutOff);
        match column.name {
            "missing" if tally.failed_requests > 0 => {
                counts += &format!(" ({})", counted(tally.failed_requests, "failed request"));
            }
            "unreadable" if cut_off > 0 => counts += &format!(" ({} cut off)", grouped(cut_off)),
            _ => {}
        }
    }
    counts
}

/// What the summary says of one student.
fn remark_on_student(score: &Score, tally: &Tally) -> String {
    if score.attendance == Attendance::Absent {
        return "absent".to_owned();
    }
    match &score.error {
        Some(_) => "not marked".to_owned(),
        None => counts_of(score, tally),
    }
}

/// What the summary says of one submission.
pub(crate) fn remarks(score: &Score, tally: &Tally, pass_at: &[usize]) -> Vec<String> {
    let mut remarks = vec![counts_of(score, tally), score.source.clone()];
    if let Some(interval) = tally.outcomes.score() {
        let mut estimates = format!("score {}", with_bounds(interval));
        if tally.has_samples() {
            estimates += &format!(", majority {}", percent(tally.majority()));
        }
        for &k in pass_at {
            if let Some(chance) = tally.outcomes.pass_at(k) {
                estimates += &format!(", pass@{k} {}", percent(chance));
            }
        }
        remarks.push(estimates);
    }
    remarks
}

/// The lines under the summary: each of several submissions, the groups, and a pair's difference.
pub(crate) fn details(scores: &[Score], findings: &Findings) -> Vec<String> {
    const MOST_GROUPS: usize = 24;
    let evaluation = &findings.evaluation;
    let mut lines = Vec::new();
    for (index, score) in scores.iter().enumerate() {
        if findings.is_class {
            let remark = remark_on_student(score, &evaluation.tallies[index]);
            lines.push(format!("  {}: {remark}", Printable(&score.name)));
        } else if scores.len() > 1 {
            let remarks = remarks(score, &evaluation.tallies[index], &findings.asked.pass_at);
            lines.push(format!(
                "  {}: {}",
                Printable(&score.name),
                remarks.join("; ")
            ));
        }
        for (by, breakdown) in findings.asked.by.iter().zip(&evaluation.breakdowns) {
            for (group, tallies) in breakdown.iter().take(MOST_GROUPS) {
                let outcomes = &tallies[index].outcomes;
                // The group has only other students' puzzles.
                if outcomes.puzzles() == 0 {
                    continue;
                }
                lines.push(format!(
                    "    {} {}: {} on {}",
                    Printable(by.name()),
                    Printable(&group.to_string()),
                    outcomes.score().map(with_bounds).unwrap_or_default(),
                    counted(outcomes.puzzles(), "puzzle")
                ));
            }
            if breakdown.len() > MOST_GROUPS {
                let more = counted((breakdown.len() - MOST_GROUPS) as u64, "more group");
                lines.push(format!("    and {more}, which --scores lists"));
            }
        }
    }
    if let ([first, second], [comparison]) = (scores, &evaluation.comparisons[..])
        && let Some(difference) = comparison.paired.difference()
    {
        let conclusion = conclusion(&first.name, &second.name, &comparison.paired);
        lines.push(format!(
            "  {}: {}",
            Printable(&conclusion),
            in_points(difference)
        ));
    }
    lines
}

pub(super) fn failure_as_plain_text(failure: &Failure) -> String {
    terminal::without_colour(&failure_as_text(failure))
}

/// A failure for a terminal, with colours.
pub(crate) fn failure_as_text(failure: &Failure) -> String {
    let mut text = format!("\n{} {}.\n", Printable(&failure.name), failure.message);
    for line in failure.output.lines() {
        text += &format!("  | {}\n", Printable(&line.replace('\t', "    ")));
    }
    for mistake in &failure.mistakes {
        text += &format!(
            "  It answers like {mistake}, which {}.\n",
            mistake.description()
        );
    }
    if let Some(scene) = &failure.scene {
        text += &format!("\n{}", terminal::draw(scene));
    }
    text
}
