//! A gradebook as one page that needs nothing else: no script, font or picture from anywhere.

use super::{class_findings, findings, markup, svg};
use crate::analysis::mistakes::Mistake;
use crate::error::Result;
use crate::grade::gradebook::{Attendance, Failure, Gradebook, Score};
use crate::text::units::{counted, grouped};
use crate::write::Target;

const TITLE: &str = "Dungeon Game report";

/// How many failures of a program or student are shown unfolded.
const OPEN_FAILURES: usize = 2;

/// The start of a page, up to its content.
pub(super) fn head(title: &str, style: &str) -> String {
    format!(
        "<!doctype html>\n<html lang=en>\n<meta charset=utf-8>\n\
         <meta name=viewport content=\"width=device-width,initial-scale=1\">\n\
         <title>{}</title>\n<style>\n{style}</style>\n",
        markup(title)
    )
}

pub(crate) fn write(book: &Gradebook, target: &mut Target) -> Result<()> {
    let top = format!(
        "{}<h1>{TITLE}</h1>\n<p class=quiet>{}</p>\n{}",
        head(TITLE, include_str!("report.css")),
        markup(&book.subject),
        table(book)
    );
    target.put(top.as_bytes())?;
    let findings = match &book.findings {
        Some(findings) if findings.is_class => class_findings::draw(&book.scores, findings),
        Some(findings) => findings::draw(&book.scores, findings),
        None => String::new(),
    };
    target.put(findings.as_bytes())?;
    for (index, score) in book.scores.iter().enumerate() {
        target.put(section(index, score)?.as_bytes())?;
    }
    target.put(b"</html>\n")
}

/// One row a submission. A count that is 0 for all of them is left out.
fn table(book: &Gradebook) -> String {
    let is_used = |column: &usize| book.scores.iter().any(|score| score.counts[*column] > 0);
    let used: Vec<_> = (0..book.counted.len()).filter(is_used).collect();
    let mut html =
        "<div class=scroll><table>\n<tr><th>submission</th><th class=n>correct</th><th>score</th>"
            .to_owned();
    for &column in &used {
        html += &format!("<th class=n>{}</th>", book.counted[column].name);
    }
    html += "<th>likely mistake</th></tr>\n";
    for (index, score) in book.scores.iter().enumerate() {
        let findings = book.findings.as_ref();
        let share = match findings
            .and_then(|findings| findings.evaluation.tallies[index].outcomes.score())
        {
            Some(mean) => mean.value,
            None => score.correct as f64 / score.total.max(1) as f64,
        };
        html += &format!(
            "<tr><td><a href=\"#s{index}\">{}</a> {}</td><td class=n>{} / {}</td>\
             <td class=score>{}{}</td>",
            markup(&score.name),
            standing(score).map(badge).unwrap_or_default(),
            grouped(score.correct),
            grouped(score.total),
            bar((100.0 * share) as u64),
            super::remarks::percent(share)
        );
        for &column in &used {
            html += &format!("<td class=n>{}</td>", grouped(score.counts[column]));
        }
        html += "<td>";
        if let Some(likely) = score.likely_mistake {
            html += &format!("<code>{}</code>", likely.mistake);
        }
        html += "</td></tr>\n";
    }
    html + "</table></div>\n"
}

/// What stands beside a submission's name.
fn standing(score: &Score) -> Option<&'static str> {
    match score.verdict {
        None if score.attendance == Attendance::Absent => Some("absent"),
        None if score.error.is_some() => Some("not marked"),
        verdict => verdict,
    }
}

pub(super) fn bar(percent: u64) -> String {
    format!("<span class=bar><span style=\"width:{percent}%\"></span></span>")
}

fn section(index: usize, score: &Score) -> Result<String> {
    let mut html = format!("<section id=s{index}>\n<h2>{}</h2>\n", markup(&score.name));
    if score.attendance == Attendance::Absent {
        return Ok(html + "<p>Nothing was handed in.</p>\n</section>\n");
    }
    if let Some(error) = &score.error {
        return Ok(html + &format!("<p>Not marked: {}.</p>\n</section>\n", prose(error)));
    }
    html += &format!(
        "<p>{} of {} correct.",
        grouped(score.correct),
        grouped(score.total)
    );
    if let Some(likely) = score.likely_mistake {
        let explained = counted(likely.explains, "wrong answer");
        html += &format!(
            " The mistake <code>{}</code> explains {explained}.",
            likely.mistake
        );
    }
    html += "</p>\n";
    if !score.source.is_empty() {
        html += &format!("<p class=quiet>Graded: {}.</p>\n", prose(&score.source));
    }
    for (place, failure) in score.failures.iter().enumerate() {
        html += if place < OPEN_FAILURES {
            "<details open>\n"
        } else {
            "<details>\n"
        };
        html += &card(failure)?;
        html += "</details>\n";
    }
    let hidden = (score.total - score.correct).saturating_sub(score.failures.len() as u64);
    if score.verdict.is_none() {
        html += &not_shown(hidden);
    }
    Ok(html + "</section>\n")
}

/// The last line of a list that has left out so many, if any.
pub(super) fn not_shown(count: u64) -> String {
    if count == 0 {
        return String::new();
    }
    format!(
        "<p class=quiet>And {} more that are not shown.</p>\n",
        grouped(count)
    )
}

fn card(failure: &Failure) -> Result<String> {
    let mut html = format!(
        "<summary>{} <b>{}</b>: {}</summary>\n",
        badge(failure.verdict),
        markup(&failure.name),
        markup(&failure.message)
    );
    html += &mistakes_that_give(&failure.mistakes);
    html += &output(&failure.output);
    if let Some(scene) = &failure.scene {
        html += &format!(
            "<figure>{}<figcaption>{}</figcaption></figure>\n",
            svg::inline(scene)?,
            markup(&scene.explanation())
        );
    }
    Ok(html)
}

pub(super) fn mistakes_that_give(mistakes: &[Mistake]) -> String {
    if mistakes.is_empty() {
        return String::new();
    }
    let mut html = "<p>Known mistakes that give this number:</p><ul>".to_owned();
    for mistake in mistakes {
        html += &format!(
            "<li><code>{mistake}</code> {}.</li>",
            prose(mistake.description())
        );
    }
    html + "</ul>\n"
}

/// What a compiler or a crash printed.
pub(super) fn output(text: &str) -> String {
    if text.is_empty() {
        return String::new();
    }
    let line = |line: &str| markup(&line.replace('\t', "    "));
    let lines: Vec<_> = text.lines().map(line).collect();
    format!("<pre>{}</pre>\n", lines.join("\n"))
}

pub(super) fn badge(verdict: &str) -> String {
    let class = match verdict {
        "accepted" | "correct" => "good",
        _ => "bad",
    };
    format!("<span class=\"badge {class}\">{verdict}</span>")
}

/// Text with code between backticks.
pub(super) fn prose(text: &str) -> String {
    let mut html = String::new();
    for (index, part) in markup(text).split('`').enumerate() {
        if index % 2 == 1 {
            html += &format!("<code>{part}</code>");
        } else {
            html += part;
        }
    }
    html
}
