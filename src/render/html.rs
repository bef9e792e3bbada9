//! A gradebook as one page that needs nothing else: no script, font or picture from anywhere.

use super::gradebook::{Failure, Gradebook, Score};
use super::{markup, svg};
use crate::error::Result;
use crate::text::units::{counted, grouped};
use crate::write::Target;

pub(crate) fn write(book: &Gradebook, target: &mut Target) -> Result<()> {
    let is_used = |column: usize| book.scores.iter().any(|score| score.counts[column] > 0);
    let used: Vec<_> = (0..book.counted.len())
        .filter(|&column| is_used(column))
        .collect();
    let headers: String = used
        .iter()
        .map(|&column| format!("<th class=n>{}</th>", book.counted[column].name))
        .collect();
    let row = |(index, score): (usize, &Score)| {
        let counts: String = used
            .iter()
            .map(|&column| format!("<td class=n>{}</td>", grouped(score.counts[column])))
            .collect();
        let mistake = score
            .likely_mistake()
            .map_or(String::new(), |(mistake, _)| {
                format!("<code>{mistake}</code>")
            });
        let percent = score.share_in(100);
        format!(
            "<tr><td><a href=\"#s{index}\">{}</a> {}</td><td class=n>{} / {}</td>\
             <td class=score><span class=bar><span style=\"width:{percent}%\"></span></span>{percent}%</td>\
             {counts}<td>{mistake}</td></tr>\n",
            markup(&score.name),
            score.verdict.map(badge).unwrap_or_default(),
            grouped(score.correct),
            grouped(score.total)
        )
    };
    let top = format!(
        "<!doctype html>\n<html lang=en>\n<meta charset=utf-8>\n\
         <meta name=viewport content=\"width=device-width,initial-scale=1\">\n\
         <title>Dungeon Game report</title>\n<style>\n{}</style>\n<h1>Dungeon Game report</h1>\n\
         <p class=quiet>{}</p>\n<div class=scroll><table>\n\
         <tr><th>submission</th><th class=n>correct</th><th>score</th>{headers}<th>likely mistake</th></tr>\n\
         {}</table></div>\n",
        include_str!("report.css"),
        markup(&book.subject),
        String::from_iter(book.scores.iter().enumerate().map(row))
    );
    target.put(top.as_bytes())?;
    for (index, score) in book.scores.iter().enumerate() {
        target.put(section(index, score)?.as_bytes())?;
    }
    target.put(b"</html>\n")
}

fn section(index: usize, score: &Score) -> Result<String> {
    let mut html = format!(
        "<section id=s{index}>\n<h2>{}</h2>\n<p>{} of {} correct.",
        markup(&score.name),
        grouped(score.correct),
        grouped(score.total)
    );
    if let Some((mistake, count)) = score.likely_mistake() {
        html += &format!(
            " The mistake <code>{mistake}</code> explains {}.",
            counted(count, "wrong answer")
        );
    }
    html += "</p>\n";
    for (place, failure) in score.failures.iter().enumerate() {
        html += &card(failure, place < 2)?;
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

fn card(failure: &Failure, is_open: bool) -> Result<String> {
    let open = if is_open { " open" } else { "" };
    let mut html = format!(
        "<details{open}>\n<summary>{} <b>{}</b>: {}</summary>\n",
        badge(failure.verdict),
        markup(&failure.name),
        markup(&failure.message)
    );
    if !failure.mistakes.is_empty() {
        let items: String = failure
            .mistakes
            .iter()
            .map(|mistake| {
                format!(
                    "<li><code>{mistake}</code> {}.</li>",
                    prose(mistake.description())
                )
            })
            .collect();
        html += &format!("<p>Known mistakes that give this number:</p><ul>{items}</ul>\n");
    }
    if !failure.output.is_empty() {
        html += &format!(
            "<pre>{}</pre>\n",
            failure
                .output
                .lines()
                .map(markup)
                .collect::<Vec<_>>()
                .join("\n")
        );
    }
    if let Some(scene) = &failure.scene {
        // Inside HTML the namespace is implied, and the page then names no address at all.
        html += &format!(
            "<div class=scroll>{}</div>\n",
            svg::draw(scene)?.replacen(svg::NAMESPACE, "", 1)
        );
    }
    Ok(html + "</details>\n")
}

fn badge(verdict: &str) -> String {
    format!(
        "<span class=\"badge {}\">{verdict}</span>",
        if verdict == "accepted" { "good" } else { "bad" }
    )
}

/// Our own text, with code between backticks.
fn prose(text: &str) -> String {
    markup(text)
        .split('`')
        .enumerate()
        .map(|(index, part)| {
            if index % 2 == 1 {
                format!("<code>{part}</code>")
            } else {
                part.to_owned()
            }
        })
        .collect()
}
