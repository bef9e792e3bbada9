//! One student's puzzles as a page to print. It holds no answers.

use std::ops::Range;

use super::feedback::addressee;
use super::{bands, html, markup, signed};
use crate::class::identity::Identity;
use crate::grid::Grid;

/// How many letters of a grid fit across A4 or Letter paper, each cell with its padding.
const LETTERS_ACROSS: usize = 80;
/// How many rows fit on one page, with room to spare.
const ROWS_DOWN: usize = 16;
const MAX_FOOTER_LETTERS: usize = 80;
const CELL_PADDING: usize = 2;
const MIN_CELL_LETTERS: usize = 3;

const RULES: &str = "A knight enters the top-left room of a dungeon and must reach the \
    bottom-right room, moving only <b>right</b> or <b>down</b>. Each room, the first and last too, \
    adds its number to his health. If his health is ever 0 or below, he dies, so he starts with at least \
    1. <b>What is the least starting health with which he can get through?</b>";

pub(crate) struct Worksheet<'a> {
    pub title: &'a str,
    pub student: &'a Identity,
    pub grids: &'a [Grid],
}

impl Worksheet<'_> {
    pub fn draw(&self) -> String {
        let title = format!("{} for {}", self.title, self.student.name);
        let style = include_str!("worksheet.css").to_owned() + &footer(&self.student.name);
        let mut page = html::head(&title, &style);
        page += &format!(
            "<header>\n<h1>{}</h1>\n<p>{}</p>\n</header>\n<p>{RULES}</p>\n\
             <p>These puzzles are your own. Hand in your answers as <b>{}</b>.</p>\n<main>\n",
            markup(self.title),
            addressee(self.student),
            markup(&self.student.name)
        );
        for (grid, number) in self.grids.iter().zip(1..) {
            page += &puzzle(grid, number);
        }
        page + "</main>\n</html>\n"
    }
}

/// A class's printed pages get mixed up, so each names its student. Escapes keep the name text.
fn footer(name: &str) -> String {
    let mut escaped = String::new();
    for letter in name.chars().take(MAX_FOOTER_LETTERS) {
        escaped += &format!("\\{:06x}", u32::from(letter));
    }
    let content = format!("\"{escaped}, page \" counter(page)");
    format!("@page {{ @bottom-right {{ font: 8pt sans-serif; content: {content}; }} }}\n")
}

/// The grid stands in parts, one under another, if it is wider than the paper.
fn puzzle(grid: &Grid, number: usize) -> String {
    let rows = grid.to_rows();
    let widest = rows.iter().flatten().map(|&cell| signed(cell).len()).max();
    let letters = widest.unwrap_or(0).max(MIN_CELL_LETTERS);
    let parts = bands(grid.cols(), LETTERS_ACROSS / (letters + CELL_PADDING));
    let is_tall = parts.len() * grid.rows() > ROWS_DOWN;
    let class = if is_tall { " class=tall" } else { "" };
    let mut html = format!("<section{class}>\n<h2>Puzzle {number}</h2>\n");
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
    html + "<p class=blank>Least starting health: <span></span></p>\n</section>\n"
}

fn table_row(cells: &[i64], columns: Range<usize>) -> String {
    let mut html = "<tr>".to_owned();
    for &cell in &cells[columns] {
        html += &format!("<td>{}</td>", signed(cell));
    }
    html + "</tr>\n"
}
