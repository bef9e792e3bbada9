//! A scene as text. Its colours are escape codes, which the stream that prints it drops where they are not wanted.

use anstyle::{AnsiColor, Style};

use super::figure::{range_of, signed};
use crate::analysis::scene::{Detail, Scene};
use crate::error::Printable;
use crate::grid::{Grid, Shape};

const BOLD: Style = Style::new().bold();
const FAINT: Style = Style::new().dimmed();
const LOSS: Style = AnsiColor::Yellow.on_default();
const GAIN: Style = AnsiColor::Cyan.on_default();
const FATAL: Style = AnsiColor::Red.on_default().bold();

const MAP: Shape = Shape::new(32, 72);
const SHADES: [char; 4] = ['▓', '▒', '░', ' '];

pub(crate) fn draw(scene: &Scene) -> String {
    let (picture, key) = match &scene.detail {
        Detail::Rooms(grid) => (
            rooms(scene, grid),
            "[ ] and arrows mark the route; hp is the health after each room.".to_owned(),
        ),
        Detail::Heat { blocks, means } => heat_map(scene, *blocks, means),
    };
    let mark = if scene.fatal.is_some() {
        format!("{FATAL}✗{FATAL:#} ")
    } else {
        String::new()
    };
    let route = match scene.route.as_str() {
        "" => String::new(),
        moves if moves.len() <= 2 * MAP.cols => format!("Route: {moves}\n"),
        moves => format!(
            "Route: {}… (`solve --route` gives all {} moves)\n",
            &moves[..MAP.rows],
            moves.len()
        ),
    };
    format!(
        "{BOLD}{}{BOLD:#}\n\n{picture}\n{route}{mark}{}\n{FAINT}{key}{FAINT:#}\n",
        Printable(&scene.title()),
        scene.verdict()
    )
}

/// Drops the colours of [`draw`]. Each code runs from an escape to an `m`, and users' text has no escape left.
pub(crate) fn without_colour(text: &str) -> String {
    let mut plain = String::new();
    let mut rest = text;
    while let Some((before, code)) = rest.split_once('\x1b') {
        plain += before;
        rest = code.split_once('m').map_or("", |(_, after)| after);
    }
    plain + rest
}

fn rooms(scene: &Scene, grid: &Grid) -> String {
    let (cells, healths) = (grid.to_rows(), scene.healths(grid));
    let health_at = |row: usize, col: usize| {
        healths
            .get(row + col)
            .filter(|(room, _)| *room == (row, col))
            .map(|(_, health)| format!("hp {health}"))
    };
    let width = |col: usize| {
        (0..grid.rows())
            .map(|row| {
                (signed(cells[row][col]).len() + 2)
                    .max(health_at(row, col).map_or(0, |hp| hp.len() + 1))
            })
            .max()
            .unwrap_or(1)
    };
    let widths: Vec<_> = (0..grid.cols()).map(width).collect();
    let header: String = widths
        .iter()
        .zip(1..)
        .map(|(width, col)| format!("{col:>0$}    ", width - 1))
        .collect();
    let mut text = format!("{FAINT}    {}{FAINT:#}\n", header.trim_end());
    for (row, cells) in cells.iter().enumerate() {
        let mut lines = [
            format!("{FAINT}{:>2}{FAINT:#}  ", row + 1),
            "    ".to_owned(),
            "    ".to_owned(),
        ];
        for (col, (&cell, &width)) in cells.iter().zip(&widths).enumerate() {
            let (colour, health) = (if cell < 0 { LOSS } else { GAIN }, health_at(row, col));
            let next = health
                .as_ref()
                .and(scene.route.as_str().as_bytes().get(row + col));
            let (style, shown) = if health.is_some() {
                (colour.bold(), format!("[{}]", signed(cell)))
            } else {
                (colour, signed(cell) + " ")
            };
            let fatal = if scene.fatal == Some((row, col)) {
                format!("{FATAL}✗{FATAL:#}")
            } else {
                " ".to_owned()
            };
            lines[0] += &format!(
                "{style}{shown:>width$}{style:#}{}",
                if next == Some(&b'R') { " → " } else { "   " }
            );
            lines[1] += &format!("{:>1$} {fatal}  ", health.unwrap_or_default(), width - 1);
            lines[2] += &format!(
                "{:>1$}    ",
                if next == Some(&b'D') { "↓" } else { "" },
                width - 1
            );
        }
        let count = if row + 1 == grid.rows() { 2 } else { 3 };
        text.extend(
            lines[..count]
                .iter()
                .flat_map(|line| [line.trim_end(), "\n"]),
        );
    }
    text
}

fn heat_map(scene: &Scene, blocks: Shape, means: &[f64]) -> (String, String) {
    let shape = Shape::new(blocks.rows.min(MAP.rows), blocks.cols.min(MAP.cols));
    let mut totals = vec![(0.0, 0.0); shape.rows * shape.cols];
    for (at, mean) in means.iter().enumerate() {
        let total = &mut totals[at / blocks.cols * shape.rows / blocks.rows * shape.cols
            + at % blocks.cols * shape.cols / blocks.cols];
        *total = (total.0 + mean, total.1 + 1.0);
    }
    let means: Vec<f64> = totals.iter().map(|(sum, count)| sum / count).collect();
    let (low, high) = range_of(&means);
    let shade = |mean: &f64| {
        (
            FAINT,
            SHADES[(((mean - low) / (high - low).max(1e-9) * 4.0) as usize).min(3)],
        )
    };
    let mut letters: Vec<_> = means.iter().map(shade).collect();
    let marks = scene
        .route
        .rooms()
        .map(|room| (room, (GAIN.bold(), '●')))
        .chain(scene.fatal.map(|room| (room, (FATAL, '✗'))));
    for (room, mark) in marks {
        let (row, col) = scene.block_of(room, shape);
        letters[row * shape.cols + col] = mark;
    }
    let line = |letters: &[(Style, char)]| {
        letters
            .iter()
            .map(|(style, letter)| format!("{style}{letter}{style:#}"))
            .collect::<String>()
            + "\n"
    };
    (
        letters.chunks(shape.cols).map(line).collect(),
        format!("● marks the route. Mean cell: ▓ {low:.0} to blank {high:.0}."),
    )
}
