//! The worked solution that goes with a question for a language model. Each edition's words
//! are a lasting promise.

use std::fmt::Write;

use super::edition::Edition;
use crate::grid::View;
use crate::grid::route::Route;
use crate::solve::Table;
use crate::write::list;

pub(super) fn solution(
    edition: Edition,
    grid: &View<'_>,
    table: &Table,
    route: &Route,
    answer: i64,
) -> String {
    if grid.shape.is_empty() {
        return format!("The dungeon has no rooms.\n\n<answer>{answer}</answer>");
    }
    let needs = match edition {
        Edition::One => needs_by_row(table),
        Edition::Two => needs_by_room(grid, table),
    };
    let moves = moves_in_words(route);
    let healths = list(healths_along(route, grid, answer));
    format!(
        "Work backward from the last room. A room's need is the least health with which the knight can enter it and \
         still get through{needs}\n\
         The first room needs {answer}. Stepping to the smaller need each time, {moves}, \
         and his health after each room is {healths}.\n\n<answer>{answer}</answer>"
    )
}

fn needs_by_row(table: &Table) -> String {
    let mut text = String::from(
        ": max(1, next - room), where next is the smaller need of the rooms to the right and below, \
         or 1 after the last room.\n\nThe needs, from the bottom row up:\n",
    );
    for (row, needs) in table.to_rows().iter().enumerate().rev() {
        text += &format!("Row {}: {}\n", row + 1, list(needs));
    }
    text
}

/// One line a room, such as `row 2, column 3: max(1, min(5, 9) - (-2)) = 7`. Each uses only needs
/// from the lines before it.
fn needs_by_room(grid: &View<'_>, table: &Table) -> String {
    let mut text = String::from(
        ". Take the smaller need of the rooms below it and to its right, or 1 after the last room, and \
         subtract the room's number. A need is never less than 1.\n\n",
    );
    for row in (0..grid.shape.rows).rev() {
        for col in (0..grid.shape.cols).rev() {
            let next = match (table.get(row + 1, col), table.get(row, col + 1)) {
                (Some(below), Some(right)) => format!("min({below}, {right})"),
                (below, right) => below.or(right).unwrap_or(1).to_string(),
            };
            let cell = match grid.get(row, col) {
                loss @ ..0 => format!("({loss})"),
                gain => gain.to_string(),
            };
            let need = table.get(row, col).unwrap_or_default();
            // Writing to a string cannot fail.
            let _ = write!(text, "row {}, column {}: ", row + 1, col + 1);
            let _ = writeln!(text, "max(1, {next} - {cell}) = {need}");
        }
    }
    text
}

fn moves_in_words(route: &Route) -> String {
    let word = |letter| if letter == 'R' { "right" } else { "down" };
    let words: Vec<_> = route.as_str().chars().map(word).collect();
    if words.is_empty() {
        return "he makes no move".to_owned();
    }
    format!("he goes {}", words.join(", "))
}

fn healths_along(route: &Route, grid: &View<'_>, starting_health: i64) -> Vec<i128> {
    let mut health = i128::from(starting_health);
    let mut healths = Vec::new();
    for (row, col) in route.rooms() {
        health += i128::from(grid.get(row, col));
        healths.push(health);
    }
    healths
}
