//! A scene as text. Its colours are escape codes, which the stream that prints it drops where they
//! are not wanted.

use std::fmt::Display;
use std::ops::Range;

use anstyle::{AnsiColor, Style};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::{bands, signed};
use crate::analysis::heat_map::HeatMap;
use crate::analysis::scene::{Detail, Room, Scene, Visit, visit_to};
use crate::error::Printable;
use crate::grid::{Grid, Shape};

const BOLD: Style = Style::new().bold();
const FAINT: Style = Style::new().dimmed();
const LOSS: Style = AnsiColor::Yellow.on_default();
const GAIN: Style = AnsiColor::Cyan.on_default();
const FATAL: Style = AnsiColor::Red.on_default().bold();

/// No line is wider.
const TERMINAL_WIDTH: usize = 80;
/// The most lines and letters of a heat map.
const MAP: Shape = Shape::new(32, 72);
/// From the lowest mean to the highest.
const SHADES: [char; 4] = ['▓', '▒', '░', ' '];
/// A route with more moves is cut short, to its first few.
const MAX_MOVES: usize = 144;
const FIRST_MOVES: usize = 32;
/// The room that the row numbers take.
const INDENT: &str = "    ";

/// The picture itself, and a sentence on how to read it.
struct Drawing {
    picture: String,
    legend: String,
}

pub(crate) fn draw(scene: &Scene) -> String {
    let drawing = match &scene.detail {
        Detail::Rooms(grid) => draw_rooms(scene, grid),
        Detail::Heat(map) => draw_heat_map(scene, map),
    };
    let title = wrapped(&Printable(&scene.title()).to_string());
    let mut text = format!("{}\n\n{}\n", styled(BOLD, title), drawing.picture);
    text += &route_line(scene.route.as_str());
    if scene.fatal.is_some() {
        let verdict = wrapped(&format!("✗ {}", scene.verdict()));
        text += &verdict.replacen('✗', &styled(FATAL, '✗'), 1);
    } else {
        text += &scene.verdict();
    }
    text + &format!("\n{}\n", styled(FAINT, wrapped(&drawing.legend)))
}

/// Breaks text between words, and within one that is longer than a line.
fn wrapped(text: &str) -> String {
    let mut lines = Vec::new();
    let mut line = String::new();
    for word in text.split(' ') {
        let fits = line.width() + 1 + word.width() <= TERMINAL_WIDTH;
        if !fits && !line.is_empty() && word.width() <= TERMINAL_WIDTH {
            lines.push(std::mem::take(&mut line));
        }
        let space = if line.is_empty() { "" } else { " " };
        for letter in space.chars().chain(word.chars()) {
            if line.width() + letter.width().unwrap_or(0) > TERMINAL_WIDTH {
                lines.push(std::mem::take(&mut line));
            }
            line.push(letter);
        }
    }
    lines.push(line);
    lines.join("\n")
}

/// Drops the colours of [`draw`]. Each code runs from an escape to an `m`, and users' text has no
/// escape left.
pub(crate) fn without_colour(text: &str) -> String {
    let mut plain = String::new();
    let mut rest = text;
    while let Some((before, code)) = rest.split_once('\x1b') {
        plain += before;
        rest = code.split_once('m').map_or("", |(_, after)| after);
    }
    plain + rest
}

fn styled(style: Style, text: impl Display) -> String {
    format!("{style}{text}{style:#}")
}

fn route_line(moves: &str) -> String {
    let count = moves.len();
    if count == 0 {
        return String::new();
    }
    if count <= MAX_MOVES {
        return wrapped(&format!("Route: {moves}")) + "\n";
    }
    let start = &moves[..FIRST_MOVES];
    wrapped(&format!(
        "Route: {start}… (`solve --route` gives all {count} moves)"
    )) + "\n"
}

/// What stands between the rooms, and in them.
struct Spacing {
    arrow: &'static str,
    gap: &'static str,
    before_health: &'static str,
    legend: &'static str,
}

const ROOMY: Spacing = Spacing {
    arrow: " → ",
    gap: "   ",
    before_health: "hp ",
    legend: "[ ] and arrows mark the route; hp is the health after each room.",
};

const TIGHT: Spacing = Spacing {
    arrow: "→",
    gap: " ",
    before_health: "",
    legend: "[ ] and arrows mark the route; under each room is the health after it.",
};

/// A grid that is too wide is set tight, and then cut into bands, one under another.
fn draw_rooms(scene: &Scene, grid: &Grid) -> Drawing {
    let mut table = RoomTable {
        cells: grid.to_rows(),
        visits: scene.visits(grid),
        fatal: scene.fatal,
        spacing: &ROOMY,
    };
    let all = 0..grid.cols();
    if table.line_width(all.clone()) > TERMINAL_WIDTH {
        table.spacing = &TIGHT;
    }
    let fit = |parts: &Vec<Range<usize>>| {
        let mut parts = parts.iter().cloned();
        parts.all(|part| table.line_width(part) <= TERMINAL_WIDTH)
    };
    let mut cuts = (1..=grid.cols()).rev().map(|most| bands(grid.cols(), most));
    let parts = cuts.find(fit).unwrap_or_else(|| bands(grid.cols(), 1));
    let pictures: Vec<_> = parts.into_iter().map(|part| table.band(part)).collect();
    Drawing {
        picture: pictures.join("\n"),
        legend: table.spacing.legend.to_owned(),
    }
}

fn push_line(text: &mut String, line: &str) {
    *text += line.trim_end();
    text.push('\n');
}

/// A dungeon that is drawn room by room.
struct RoomTable {
    cells: Vec<Vec<i64>>,
    visits: Vec<Visit>,
    fatal: Option<Room>,
    spacing: &'static Spacing,
}

/// The lines of one row of rooms:
///
/// ```text
///  1   [-2] →  [-3]    +3
///     hp 5    hp 2 ✗
///                ↓
/// ```
struct RowLines {
    cells: String,
    healths: String,
    arrows: String,
}

impl RoomTable {
    /// Empty off the route.
    fn health_text(&self, row: usize, col: usize) -> String {
        match visit_to(&self.visits, row, col) {
            Some(visit) => format!("{}{}", self.spacing.before_health, visit.health),
            None => String::new(),
        }
    }

    /// The letters that a column takes, with a cell's brackets. Numbers end just before the last.
    fn width(&self, col: usize) -> usize {
        let mut width = 1;
        for (row, cells) in self.cells.iter().enumerate() {
            width = width.max(signed(cells[col]).len() + 2);
            width = width.max(self.health_text(row, col).len() + 1);
        }
        width
    }

    /// With what follows the last room: an arrow, or a cross.
    fn line_width(&self, cols: Range<usize>) -> usize {
        let gap = self.spacing.gap.len();
        INDENT.len() + cols.map(|col| self.width(col) + gap).sum::<usize>()
    }

    /// These columns, under their numbers.
    fn band(&self, cols: Range<usize>) -> String {
        let widths: Vec<_> = cols.clone().map(|col| self.width(col)).collect();
        let mut numbers = INDENT.to_owned();
        for (col, width) in cols.clone().zip(&widths) {
            numbers += &format!(
                "{:>digits$} {}",
                col + 1,
                self.spacing.gap,
                digits = width - 1
            );
        }
        let mut picture = styled(FAINT, numbers.trim_end()) + "\n";
        for row in 0..self.cells.len() {
            let lines = self.row(row, cols.start, &widths);
            push_line(&mut picture, &lines.cells);
            push_line(&mut picture, &lines.healths);
            let is_last = row + 1 == self.cells.len();
            if !is_last {
                push_line(&mut picture, &lines.arrows);
            }
        }
        picture
    }

    fn row(&self, row: usize, first_col: usize, widths: &[usize]) -> RowLines {
        let Spacing { arrow, gap, .. } = self.spacing;
        let mut lines = RowLines {
            cells: styled(FAINT, format!("{:>2}", row + 1)) + "  ",
            healths: INDENT.to_owned(),
            arrows: INDENT.to_owned(),
        };
        for (col, &width) in (first_col..).zip(widths) {
            let cell = self.cells[row][col];
            let visit = visit_to(&self.visits, row, col);
            let next_move = visit.and_then(|visit| visit.next_move);
            let colour = if cell < 0 { LOSS } else { GAIN };
            let (style, text) = match visit {
                Some(_) => (colour.bold(), format!("[{}]", signed(cell))),
                None => (colour, format!("{} ", signed(cell))),
            };
            lines.cells += &styled(style, format!("{text:>width$}"));
            lines.cells += if next_move == Some('R') { arrow } else { gap };

            let digits = width - 1;
            let cross = if self.fatal == Some((row, col)) {
                styled(FATAL, '✗')
            } else {
                " ".to_owned()
            };
            lines.healths += &format!(
                "{:>digits$} {cross}{}",
                self.health_text(row, col),
                &gap[1..]
            );

            let down = if next_move == Some('D') { "↓" } else { "" };
            lines.arrows += &format!("{down:>digits$} {gap}");
        }
        lines
    }
}

fn draw_heat_map(scene: &Scene, map: &HeatMap) -> Drawing {
    let map = map.shrunk_to(MAP);
    let range = map.range();
    let shade = |&mean: &f64| {
        let index = (range.position(mean) * SHADES.len() as f64) as usize;
        (FAINT, SHADES[index.min(SHADES.len() - 1)])
    };
    let mut letters: Vec<(Style, char)> = map.means.iter().map(shade).collect();

    let index_of = |room| {
        let (row, col) = scene.block_of(room, map.blocks);
        row * map.blocks.cols + col
    };
    for room in scene.route.rooms() {
        letters[index_of(room)] = (GAIN.bold(), '●');
    }
    if let Some(room) = scene.fatal {
        letters[index_of(room)] = (FATAL, '✗');
    }

    let mut picture = String::new();
    for line in letters.chunks(map.blocks.cols) {
        for &(style, letter) in line {
            picture += &styled(style, letter);
        }
        picture.push('\n');
    }
    let legend = format!(
        "● marks the route. Mean cell: ▓ {:.0} to blank {:.0}.",
        range.low, range.high
    );
    Drawing { picture, legend }
}
