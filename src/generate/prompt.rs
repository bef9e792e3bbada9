//! A dungeon as a question for a language model, with its worked solution.

use crate::grid::View;
use crate::grid::route::Route;
use crate::solve::Table;

/// For example `[-2, -3, 3]`.
fn list<T: ToString>(values: impl IntoIterator<Item = T>) -> String {
    let texts: Vec<_> = values.into_iter().map(|value| value.to_string()).collect();
    format!("[{}]", texts.join(", "))
}

pub(crate) fn question(grid: &View<'_>) -> String {
    let mut rows = Vec::new();
    for row in 0..grid.shape.rows {
        let cells = (0..grid.shape.cols).map(|col| grid.get(row, col));
        rows.push(list(cells));
    }
    format!(
        "A knight enters the top-left room of this {} dungeon and must reach the bottom-right room, moving only \
         right or down. Each room, the first and last too, adds its number to his health. If his health is ever 0 or \
         below, he dies.\n\n[{}]\n\n\
         What is the least starting health with which he can get through? Give the final number between <answer> \
         and </answer>.",
        grid.shape,
        rows.join(",\n ")
    )
}

pub(crate) fn solution(grid: &View<'_>, table: &Table, route: &Route, answer: i64) -> String {
    let needs = needs_from_the_bottom(table);
    let moves = moves_in_words(route);
    let healths = list(healths_along(route, grid, answer));
    format!(
        "Work backward from the last room. A room's need is the least health with which the knight can enter it and \
         still get through: max(1, next - room), where next is the smaller need of the rooms to the right and below, \
         or 1 after the last room.\n\n\
         The needs, from the bottom row up:\n{needs}\n\
         The first room needs {answer}. Stepping to the smaller need each time, {moves}, \
         and his health after each room is {healths}.\n\n<answer>{answer}</answer>"
    )
}

fn needs_from_the_bottom(table: &Table) -> String {
    let mut text = String::new();
    for (row, needs) in table.to_rows().iter().enumerate().rev() {
        text += &format!("Row {}: {}\n", row + 1, list(needs));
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
