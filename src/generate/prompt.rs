//! The worked solution that goes with a question for a language model.

use crate::grid::View;
use crate::grid::route::Route;
use crate::solve::Table;
use crate::write::list;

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
