//! A dungeon as a question for a language model.

use crate::grid::View;

/// For example `[-2, -3, 3]`.
pub(crate) fn list<T: ToString>(values: impl IntoIterator<Item = T>) -> String {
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
