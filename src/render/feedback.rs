//! A page for one student, with only their own work.

use std::path::Path;

use super::html::{self, badge, mistakes_that_give, prose};
use super::{markup, svg};
use crate::class::identity::Identity;
use crate::error::Result;
use crate::grade::gradebook::{Answer, Failure, Score};
use crate::grade::verdict::Verdict;
use crate::text::units::{counted, grouped};

pub(crate) fn draw(student: &Identity, scores: &[&Score]) -> Result<String> {
    let title = format!("Dungeon Game feedback for {}", student.name);
    let mut page = html::head(&title, include_str!("report.css"));
    page += &format!(
        "<h1>Dungeon Game feedback</h1>\n<p class=quiet>{}</p>\n",
        addressee(student)
    );
    for score in scores {
        page += &section(score, scores.len())?;
    }
    Ok(page + "</html>\n")
}

/// The name, after the full name if that is another.
pub(super) fn addressee(student: &Identity) -> String {
    match student.full_name() {
        Some(full_name) if full_name != student.name => {
            format!("{} ({})", markup(full_name), markup(&student.name))
        }
        _ => markup(&student.name),
    }
}

fn section(score: &Score, files: usize) -> Result<String> {
    let mut html = String::new();
    let is_program = score.verdict.is_some();
    if is_program || files > 1 {
        // The folders above it are the teacher's.
        let file = Path::new(&score.name).file_name().unwrap_or_default();
        html += &format!(
            "<h2>{} {}</h2>\n",
            markup(&file.to_string_lossy()),
            score.verdict.map(badge).unwrap_or_default()
        );
    }
    if let Some(error) = &score.error {
        return Ok(html + &format!("<p>This could not be marked: {}.</p>\n", prose(error)));
    }
    html += &format!(
        "<p class=total><b>{} of {}</b> {}</p>\n",
        grouped(score.correct),
        grouped(score.total),
        if is_program {
            "dungeons passed"
        } else {
            "correct"
        }
    );
    if let Some(likely) = score.likely_mistake {
        html += &format!(
            "<p class=hint>Your answers look like those of a method that {}. That would explain {}.</p>\n",
            prose(likely.mistake.description()),
            counted(likely.explains, "wrong answer")
        );
    }
    if is_program {
        return Ok(html + &program(score)?);
    }
    for answer in &score.answers {
        html += &puzzle(answer)?;
    }
    let unshown = score.total - score.answers.len() as u64;
    Ok(html + &html::not_shown(unshown))
}

fn program(score: &Score) -> Result<String> {
    let mut html = "<table class=narrow>\n<tr><th>dungeons<th class=n>passed<th>\n".to_owned();
    for part in score.parts.iter().filter(|part| part.total > 0) {
        html += &format!(
            "<tr><td>{}<td class=n>{} / {}<td>{}\n",
            part.name,
            grouped(part.passed),
            grouped(part.total),
            html::bar(100 * part.passed / part.total)
        );
    }
    html += "</table>\n";
    for failure in &score.failures {
        html += &failure_of_program(failure)?;
    }
    Ok(html)
}

fn failure_of_program(failure: &Failure) -> Result<String> {
    let mut html = format!(
        "<section class=card>\n<h3>What went wrong</h3>\n<p>Your program {}.</p>\n",
        prose(&failure.message)
    );
    html += &html::output(&failure.output);
    if let Some(scene) = &failure.scene {
        html += &figure(
            "The dungeon, and its best route",
            &svg::inline(scene)?,
            &scene.explanation(),
        );
        if let Some(grid) = scene.small_grid() {
            html += &format!("<p>To try it yourself: <code>{grid}</code></p>\n");
        }
    }
    Ok(html + "</section>\n")
}

/// What became of an answer, without the right number.
pub(super) fn remark_on(answer: &Answer) -> String {
    let grade = &answer.grade;
    let has_right_number = grade.claimed == Some(grade.min_health);
    let has_only_route = grade.claimed.is_none() && answer.route.is_some();
    match (grade.verdict, grade.claimed, &grade.reason) {
        (Verdict::Correct, Some(claimed), _) => format!("You answered {claimed}, which is right."),
        (Verdict::Correct, None, _) => "Your route survives on the least health.".to_owned(),
        (Verdict::Wrong, ..) if has_right_number => {
            "Your number is right, but your route is not.".to_owned()
        }
        (Verdict::Wrong, ..) if has_only_route => {
            "Your route does not get through on the least health.".to_owned()
        }
        (Verdict::Wrong, Some(claimed), _) => {
            format!("You answered {claimed}, which is not right.")
        }
        (Verdict::Wrong, None, _) => "Your answer is not the right whole number.".to_owned(),
        (Verdict::Unreadable, _, Some(reason)) => {
            format!("Your answer could not be read: {reason}.")
        }
        (_, _, Some(reason)) => format!("Your answer is incomplete: {reason}."),
        (_, _, None) => "You gave no answer.".to_owned(),
    }
}

fn puzzle(answer: &Answer) -> Result<String> {
    let Answer { grade, scene, .. } = answer;
    let mut html = format!(
        "<section class=card>\n<h3>Puzzle {} {}</h3>\n<p>{}",
        markup(&answer.name),
        badge(grade.verdict.name()),
        markup(&remark_on(answer))
    );
    if grade.claimed != Some(grade.min_health) {
        html += &format!(" The least health is <b>{}</b>.", grade.min_health);
    }
    html += "</p>\n";
    html += &mistakes_that_give(&grade.consistent_with);

    html += "<div class=figures>\n";
    if let Some(route) = &answer.route
        && **route != scene.route
    {
        html += &match scene.along(route) {
            Some(walk) => figure("Your route", &svg::inline(&walk)?, &walk.ending()),
            None => figure("Your route", "", &format!("{} moves", route.as_str().len())),
        };
    }
    html += &figure("The best route", &svg::inline(scene)?, &scene.explanation());
    Ok(html + "</div>\n</section>\n")
}

fn figure(heading: &str, picture: &str, caption: &str) -> String {
    format!(
        "<figure>\n<b>{heading}</b>\n{picture}<figcaption>{}</figcaption>\n</figure>\n",
        markup(caption)
    )
}
