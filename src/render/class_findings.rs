//! The part of the report that answers a teacher's questions.

use super::chart::{self, Axis, COLOURS, Row};
use super::findings::{MAX_ROWS, exact_bar, more, section};
use super::html::prose;
use super::markup;
use crate::analysis::mistakes::Mistake;
use crate::grade::gradebook::{Attendance, Findings, Score};
use crate::grade::group::GroupBy;
use crate::grade::tally::{Breakdown, Tally};
use crate::grade::verdict::Verdict;
use crate::text::units::{counted, grouped};

pub(super) fn draw(scores: &[Score], findings: &Findings) -> String {
    let mut charts = String::new();
    let breakdowns = findings
        .answered
        .by
        .iter()
        .zip(&findings.evaluation.breakdowns);
    for (by, breakdown) in breakdowns.rev() {
        // One bar compares nothing.
        if breakdown.len() > 1 || *by == GroupBy::Puzzle {
            charts += &shares(by, breakdown, scores);
        }
    }
    let note = "The share of correct answers among the students who took part, with the number of answers.";
    section("What was hard?", note, &charts) + &mistakes(&findings.evaluation.tallies)
}

fn shares(by: &GroupBy, breakdown: &Breakdown, scores: &[Score]) -> String {
    let mut rows = Vec::new();
    for (group, tallies) in breakdown.iter().take(MAX_ROWS) {
        let mut class = Tally::default();
        for (tally, score) in tallies.iter().zip(scores) {
            if score.attendance != Attendance::Absent && score.error.is_none() {
                class.merge(tally);
            }
        }
        if class.total() == 0 {
            continue;
        }
        let share = class.count(Verdict::Correct) as f64 / class.total() as f64;
        rows.push(Row {
            label: format!("{group} ({})", grouped(class.total())),
            bars: vec![exact_bar(share, COLOURS[0])],
        });
    }
    let title = format!("By {}", by.name());
    let chart = chart::bars(&title, Axis::Shares, &rows);
    format!(
        "<h3>{}</h3>\n{chart}{}",
        markup(&title),
        more(breakdown.len(), "group")
    )
}

fn mistakes(tallies: &[Tally]) -> String {
    let likely: Vec<_> = tallies.iter().filter_map(Tally::likely_mistake).collect();
    let mut items = String::new();
    for mistake in Mistake::all() {
        let students = likely
            .iter()
            .filter(|found| found.mistake == mistake)
            .count();
        if students > 0 {
            items += &format!(
                "<li><b>{}</b>: <code>{mistake}</code> {}.</li>\n",
                counted(students as u64, "student"),
                prose(mistake.description())
            );
        }
    }
    if items.is_empty() {
        return String::new();
    }
    let note = "A method is named only if it gives most of a student's wrong answers, and the right ones too.";
    section(
        "Which wrong methods are in use?",
        note,
        &format!("<ul>{items}</ul>\n"),
    )
}
