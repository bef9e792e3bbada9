//! What the card of a curriculum says of each part.

use super::manifest::Manifest;
use crate::analysis::shortcuts::Shortcut;
use crate::generate::plan::{Part, Plan};
use crate::generate::scores::Scores;
use crate::text::units::grouped;

struct Scored<'a> {
    /// As Markdown.
    name: String,
    part: &'a Part,
    scores: &'a Scores,
}

/// Nothing for a single recipe.
pub(super) fn section(plan: &Plan, manifest: &Manifest) -> String {
    if !plan.is_curriculum() {
        return String::new();
    }
    let none = Scores::default();
    let mut parts = Vec::new();
    for part in &plan.parts {
        let name = part.name.as_deref().unwrap_or_default();
        parts.push(Scored {
            name: as_markdown(name),
            part,
            scores: manifest.scores.get(name).unwrap_or(&none),
        });
    }
    let table = |cells: fn(&Scored<'_>) -> Vec<String>| -> String {
        let line = |part: &Scored<'_>| row(&part.name, cells(part));
        parts.iter().map(line).collect()
    };
    format!(
        include_str!("parts.md"),
        overview = table(overview),
        tiers = table(tiers),
        answers = table(answers),
        shortcuts = shortcut_table(&parts),
    )
}

fn overview(Scored { part, .. }: &Scored<'_>) -> Vec<String> {
    let recipe = &part.recipe;
    let goal = match recipe.goal().trim() {
        "" => "none".to_owned(),
        options => format!("`{options}`"),
    };
    vec![
        grouped(part.count),
        recipe.size(),
        recipe.family.to_string(),
        format!("{} to {}", recipe.min, recipe.max),
        goal,
    ]
}

fn tiers(Scored { scores, .. }: &Scored<'_>) -> Vec<String> {
    scores.tiers.map(|count| share(count, scores)).to_vec()
}

fn answers(Scored { scores, .. }: &Scored<'_>) -> Vec<String> {
    let number = |answer: Option<i64>| answer.map_or_else(String::new, |n| n.to_string());
    let mut cells = scores.spread().map(number).to_vec();
    cells.push(match scores.commonest() {
        Some((answer, count)) => format!("{answer} ({})", share(count, scores)),
        None => String::new(),
    });
    cells
}

/// The parts are its columns, since they are mostly fewer than the shortcuts.
fn shortcut_table(parts: &[Scored<'_>]) -> String {
    let mut table = row("Shortcut", parts.iter().map(|part| part.name.clone()));
    table += &"|---".repeat(parts.len() + 1);
    table += "|\n";
    for (index, shortcut) in Shortcut::ALL.iter().enumerate() {
        let score = |part: &Scored<'_>| share(part.scores.shortcuts[index], part.scores);
        table += &row(&format!("`{shortcut}`"), parts.iter().map(score));
    }
    table
}

fn row(heading: &str, cells: impl IntoIterator<Item = String>) -> String {
    format!("| {heading} | {} |\n", Vec::from_iter(cells).join(" | "))
}

/// Only none is `0%`, and only all is `100%`.
fn share(count: u64, scores: &Scores) -> String {
    let percent = 100.0 * count as f64 / scores.dungeons as f64;
    if count == 0 {
        "0%".to_owned()
    } else if count == scores.dungeons {
        "100%".to_owned()
    } else if percent < 0.1 {
        "<0.1%".to_owned()
    } else if percent > 99.9 {
        ">99.9%".to_owned()
    } else {
        format!("{percent:.1}%")
    }
}

/// Users' text stays text.
pub(super) fn as_markdown(text: &str) -> String {
    let mut escaped = String::new();
    for letter in text.chars() {
        match letter {
            '<' => escaped += "&lt;",
            '&' => escaped += "&amp;",
            '\\' | '`' | '*' | '[' | ']' | '|' | '~' | '$' => escaped.extend(['\\', letter]),
            // Within a word it is no emphasis.
            '_' if !escaped.ends_with(char::is_alphanumeric) => escaped += "\\_",
            _ => escaped.push(letter),
        }
    }
    escaped
}
