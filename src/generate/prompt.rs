//! A dungeon as a question for a language model, with its worked solution.

use crate::grid::View;
use crate::grid::route::Route;
use crate::solve::Table;

fn row_list<T: ToString>(row: impl Iterator<Item = T>) -> String {
    format!(
        "[{}]",
        row.map(|value| value.to_string())
            .collect::<Vec<_>>()
            .join(", ")
    )
}

pub(crate) fn question(grid: &View<'_>) -> String {
    let rows: Vec<_> = (0..grid.shape.rows)
        .map(|row| row_list((0..grid.shape.cols).map(|col| grid.get(row, col))))
        .collect();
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
    let needs = table.to_rows();
    let rows = needs
        .iter()
        .enumerate()
        .rev()
        .map(|(row, needs)| format!("Row {}: {}\n", row + 1, row_list(needs.iter())));
    let healths = route
        .rooms()
        .scan(i128::from(answer), |health, (row, col)| {
            *health += i128::from(grid.get(row, col));
            Some(*health)
        });
    let moves: Vec<_> = route
        .as_str()
        .chars()
        .map(|letter| if letter == 'R' { "right" } else { "down" })
        .collect();
    let moves = if moves.is_empty() {
        "he makes no move".to_owned()
    } else {
        format!("he goes {}", moves.join(", "))
    };
    format!(
        "Work backward from the last room. A room's need is the least health with which the knight can enter it and \
         still get through: max(1, next - room), where next is the smaller need of the rooms to the right and below, \
         or 1 after the last room.\n\n\
         The needs, from the bottom row up:\n{}\n\
         The first room needs {answer}. Stepping to the smaller need each time, {moves}, \
         and his health after each room is {}.\n\n<answer>{answer}</answer>",
        rows.collect::<String>(),
        row_list(healths)
    )
}
