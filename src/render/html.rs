//! A gradebook as one page that needs nothing else: no script, font or picture from anywhere.

use super::{findings, markup, svg};
use crate::error::Result;
use crate::grade::gradebook::{Failure, Gradebook, Score};
use crate::text::units::{counted, grouped};
use crate::write::Target;

/// How many failures of a program or student are shown unfolded.
const OPEN_FAILURES: usize = 2;

pub(crate) fn write(book: &Gradebook, target: &mut Target) -> Result<()> {
    let top = format!(
        "<!doctype html>\n<html lang=en>\n<meta charset=utf-8>\n\
         <meta name=viewport content=\"width=device-width,initial-scale=1\">\n\
         <title>Dungeon Game report</title>\n<style>\n{}</style>\n<h1>Dungeon Game report</h1>\n\
         <p class=quiet>{}</p>\n{}",
        include_str!("report.css"),
        markup(&book.subject),
        table(book)
    );
    target.put(top.as_bytes())?;
    if let Some(findings) = &book.findings {
        target.put(findings::draw(&book.scores, findings).as_bytes())?;
    }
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
        let percent = match findings
            .and_then(|findings| findings.evaluation.tallies[index].outcomes.score())
        {
            Some(mean) => (100.0 * mean.value + 1e-9) as u64,
            None => score.share_in(100),
        };
        html += &format!(
            "<tr><td><a href=\"#s{index}\">{}</a> {}</td><td class=n>{} / {}</td>\
             <td class=score><span class=bar><span style=\"width:{percent}%\"></span></span>{percent}%</td>",
            markup(&score.name),
            score.verdict.map(badge).unwrap_or_default(),
            grouped(score.correct),
            grouped(score.total)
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

fn section(index: usize, score: &Score) -> Result<String> {
    let mut html = format!(
        "<section id=s{index}>\n<h2>{}</h2>\n<p>{} of {} correct.",
        markup(&score.name),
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
    if score.verdict.is_none() && hidden > 0 {
        html += &format!(
            "<p class=quiet>And {} more that are not shown.</p>\n",
            grouped(hidden)
        );
    }
    Ok(html + "</section>\n")
}

fn card(failure: &Failure) -> Result<String> {
    let mut html = format!(
        "<summary>{} <b>{}</b>: {}</summary>\n",
        badge(failure.verdict),
        markup(&failure.name),
        markup(&failure.message)
    );
    if !failure.mistakes.is_empty() {
        html += "<p>Known mistakes that give this number:</p><ul>";
        for mistake in &failure.mistakes {
            html += &format!(
                "<li><code>{mistake}</code> {}.</li>",
                prose(mistake.description())
            );
        }
        html += "</ul>\n";
    }
    if !failure.output.is_empty() {
        let lines: Vec<_> = failure.output.lines().map(markup).collect();
        html += &format!("<pre>{}</pre>\n", lines.join("\n"));
    }
    if let Some(scene) = &failure.scene {
        // Inside HTML the namespace is implied, and the page then names no address at all.
        let picture = svg::draw(scene)?.replacen(svg::NAMESPACE, "", 1);
        html += &format!("<div class=scroll>{picture}</div>\n");
    }
    Ok(html)
}

fn badge(verdict: &str) -> String {
    let class = if verdict == "accepted" { "good" } else { "bad" };
    format!("<span class=\"badge {class}\">{verdict}</span>")
}

/// Text with code between backticks.
fn prose(text: &str) -> String {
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
