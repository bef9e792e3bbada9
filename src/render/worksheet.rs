//! One student's puzzles as a page to print. It holds no answers.

use std::ops::Range;

use super::feedback::addressee;
use super::{bands, html, markup, signed};
use crate::class::identity::Identity;
use crate::grid::Grid;

/// How many letters of a grid fit across A4 or Letter paper, each cell with its padding.
const LETTERS_ACROSS: usize = 80;
const CELL_PADDING: usize = 2;
const MIN_CELL_LETTERS: usize = 3;

const RULES: &str = "A knight enters the top-left room of a dungeon and must reach the \
    bottom-right room, moving only <b>right</b> or <b>down</b>. Each room, the first and last too, \
    adds its number to his health. If his health is ever 0 or below, he dies. <b>What is the least \
    starting health with which he can get through?</b>";

pub(crate) struct Worksheet<'a> {
    pub title: &'a str,
    pub student: &'a Identity,
    pub grids: &'a [Grid],
}

impl Worksheet<'_> {
    pub fn draw(&self) -> String {
        let title = format!("{} for {}", self.title, self.student.name);
        let mut page = html::head(&title, include_str!("worksheet.css"));
        page += &format!(
            "<header>\n<h1>{}</h1>\n<p>{}</p>\n</header>\n<p>{RULES}</p>\n\
             <p>These puzzles are your own. Hand in your answers as <b>{}</b>.</p>\n<main>\n",
            markup(self.title),
            addressee(self.student),
            markup(&self.student.name)
        );
        for (grid, number) in self.grids.iter().zip(1..) {
            page += &format!(
                "<section>\n<h2>Puzzle {number}</h2>\n{}\
                 <p class=blank>Least starting health: <span></span></p>\n</section>\n",
                tables(grid)
            );
        }
        page + "</main>\n</html>\n"
    }
}

/// The grid, in parts one under another if it is wider than the paper.
fn tables(grid: &Grid) -> String {
    let rows = grid.to_rows();
    let widest = rows.iter().flatten().map(|&cell| signed(cell).len()).max();
    let letters = widest.unwrap_or(0).max(MIN_CELL_LETTERS);
    let parts = bands(grid.cols(), LETTERS_ACROSS / (letters + CELL_PADDING));
    let mut html = String::new();
    for part in &parts {
        html += &format!("<table style=\"--letters:{letters}ch\">\n");
        if parts.len() > 1 {
            html += &format!(
                "<caption>Columns {} to {}</caption>\n",
                part.start + 1,
                part.end
            );
        }
        for cells in &rows {
            html += &table_row(cells, part.clone());
        }
        html += "</table>\n";
    }
    html
}

fn table_row(cells: &[i64], columns: Range<usize>) -> String {
    let mut html = "<tr>".to_owned();
    for &cell in &cells[columns] {
        html += &format!("<td>{}</td>", signed(cell));
    }
    html + "</tr>\n"
}
