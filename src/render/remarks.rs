//! Scores and failures in words, for the terminal and the reports.

use super::terminal;
use crate::error::Printable;
use crate::grade::claim::Doubt;
use crate::grade::estimate::{Interval, Lead, Paired};
use crate::grade::gradebook::{Attendance, Failure, Findings, Score};
use crate::grade::marks::COUNTED;
use crate::grade::tally::Tally;
use crate::text::units::{counted, grouped};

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
fn on_student(score: &Score, tally: &Tally) -> String {
    if score.attendance == Attendance::Absent {
        return "absent".to_owned();
    }
    match &score.error {
        Some(_) => "not marked".to_owned(),
        None => counts_of(score, tally),
    }
}

/// What the summary says of one submission.
pub(crate) fn on_submission(score: &Score, tally: &Tally, pass_at: &[usize]) -> Vec<String> {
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
            let remark = on_student(score, &evaluation.tallies[index]);
            lines.push(format!("  {}: {remark}", Printable(&score.name)));
        } else if scores.len() > 1 {
            let remarks = on_submission(score, &evaluation.tallies[index], &findings.asked.pass_at);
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
