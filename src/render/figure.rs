//! Lays a scene out as plain marks, which the SVG and PNG writers draw alike.

use unicode_width::UnicodeWidthStr;

use super::marks::{Area, Colour, Font, Image, Line, Mark, PAPER, Point, Text, blend};
use super::signed;
use crate::analysis::heat_map::HeatMap;
use crate::analysis::scene::{Detail, Room, Scene, Visit, visit_to};
use crate::error::Printable;
use crate::grid::Grid;

const INK: Colour = [24, 30, 40];
const FAINT: Colour = [92, 101, 115];
const FATAL: Colour = [176, 16, 48];
/// Orange and blue stay apart in every common kind of colour blindness.
const LOSS: Colour = [240, 150, 70];
const GAIN: Colour = [96, 165, 225];
const NEUTRAL: Colour = [244, 244, 242];

const MARGIN: f64 = 20.0;
/// The top-left corner of the first room, which leaves space for the title and the numbers of rows
/// and columns.
const ROOMS_TOP: f64 = 64.0;
const ROOMS_LEFT: f64 = MARGIN + 22.0;
/// The space between two rooms.
const GAP: f64 = 14.0;
const ROOM_HEIGHT: f64 = 48.0;
const MIN_ROOM_WIDTH: f64 = 52.0;
const MAP_TOP: f64 = 44.0;
const MAX_MAP_SIDE: f64 = 640.0;
const MIN_MAP_SIDE: f64 = 80.0;

#[derive(Default)]
pub(super) struct Figure {
    /// Both grow as marks are added.
    pub width: f64,
    pub height: f64,
    pub description: String,
    pub marks: Vec<Mark>,
}

impl Figure {
    pub fn of(scene: &Scene) -> Self {
        let title = Printable(&scene.title()).to_string();
        let mut figure = Self {
            description: format!("{title}. {}", scene.verdict()),
            ..Self::default()
        };
        figure.text(Point::new(MARGIN, 24.0), title, Font::Bold, INK);
        let legend = match &scene.detail {
            Detail::Rooms(grid) => figure.rooms(scene, grid),
            Detail::Heat(map) => figure.heat_map(scene, map),
        };
        figure.caption(scene, legend);
        figure.width = figure.width.ceil() + MARGIN;
        figure.height = (figure.height + MARGIN).ceil();
        figure
    }

    /// Two lines under the picture: why one less will not do, and the legend.
    fn caption(&mut self, scene: &Scene, legend: String) {
        let mut verdict_at = Point::new(MARGIN, self.height + 26.0);
        let legend_at = Point::new(MARGIN, self.height + 46.0);
        if scene.fatal.is_some() {
            self.cross(verdict_at.moved(6.0, 0.0), 7.0);
            verdict_at = verdict_at.moved(18.0, 0.0);
        }
        self.text(verdict_at, scene.verdict(), Font::Large, INK);
        self.text(legend_at, legend, Font::Large, FAINT);
        self.height = legend_at.y;
    }

    /// Returns the legend.
    fn rooms(&mut self, scene: &Scene, grid: &Grid) -> String {
        let cells = grid.to_rows();
        let visits = scene.visits(grid);
        let layout = RoomLayout::new(&cells, &visits);
        for (row, cells) in cells.iter().enumerate() {
            let middle = layout.area((row, 0)).centre().y;
            self.axis_number(Point::new(ROOMS_LEFT - 14.0, middle), row);
            for (col, &cell) in cells.iter().enumerate() {
                let area = layout.area((row, col));
                if row == 0 {
                    self.axis_number(Point::new(area.centre().x, ROOMS_TOP - 14.0), col);
                }
                self.marks.push(Mark::Box(area, layout.colour(cell)));
                self.width = self.width.max(area.right());
                if visit_to(&visits, row, col).is_none() {
                    self.centred(area.centre(), signed(cell), Font::Large, INK);
                }
            }
        }
        for visit in &visits {
            let (row, col) = visit.room;
            let area = layout.area(visit.room);
            let is_fatal = scene.fatal == Some(visit.room);
            self.outline(area, if is_fatal { FATAL } else { INK });
            self.visit(area, cells[row][col], visit);
        }
        if let Some(room) = scene.fatal {
            let area = layout.area(room);
            self.cross(Point::new(area.right() - 1.0, area.y + 1.0), 7.0);
        }
        self.height = layout.area((grid.rows(), 0)).y - GAP;
        "Arrows mark the route; hp is the health after each room.".to_owned()
    }

    /// The number of a row or column, given from 0.
    fn axis_number(&mut self, at: Point, index: usize) {
        self.centred(at, (index + 1).to_string(), Font::Small, FAINT);
    }

    /// What a room of the route shows: its cell, the health, and the way on.
    fn visit(&mut self, area: Area, cell: i64, visit: &Visit) {
        let centre = area.centre();
        let health = format!("hp {}", visit.health);
        self.centred(centre.moved(0.0, -8.0), signed(cell), Font::Bold, INK);
        self.centred(centre.moved(0.0, 10.0), health, Font::Small, INK);
        match visit.next_move {
            Some('R') => {
                self.arrow(|ahead, aside| Point::new(area.right() + ahead, centre.y + aside))
            }
            Some(_) => {
                self.arrow(|ahead, aside| Point::new(centre.x + aside, area.bottom() + ahead))
            }
            None => {}
        }
    }

    /// Returns the legend.
    fn heat_map(&mut self, scene: &Scene, map: &HeatMap) -> String {
        let scale = MAX_MAP_SIDE / scene.shape.rows.max(scene.shape.cols) as f64;
        let side = |rooms: usize| (rooms as f64 * scale).max(MIN_MAP_SIDE).round();
        let area = Area {
            x: MARGIN,
            y: MAP_TOP,
            width: side(scene.shape.cols),
            height: side(scene.shape.rows),
        };
        let range = map.range();
        let colour = |&mean: &f64| shade(2.0 * range.position(mean) - 1.0);
        self.marks.push(Mark::Image(Image {
            area,
            shape: map.blocks,
            pixels: map.means.iter().map(colour).collect(),
        }));
        self.width = self.width.max(area.right());
        self.height = area.bottom();

        let centre_of_block = |room: Room| {
            let (row, col) = scene.block_of(room, map.blocks);
            let x = area.x + (col as f64 + 0.5) * area.width / map.blocks.cols as f64;
            let y = area.y + (row as f64 + 0.5) * area.height / map.blocks.rows as f64;
            Point::new(x, y)
        };
        let mut route = Vec::new();
        for room in scene.route.rooms() {
            let point = centre_of_block(room);
            if route.last() != Some(&point) {
                route.push(point);
            }
        }
        // A wider white line under the route keeps it visible on any colour.
        self.line(route.clone(), 5.0, PAPER);
        self.line(route, 2.0, INK);
        if let Some(room) = scene.fatal {
            self.cross(centre_of_block(room), 8.0);
        }
        format!(
            "The line is the route. Mean cell: orange {:.0} to blue {:.0}.",
            range.low, range.high
        )
    }

    fn outline(&mut self, area: Area, colour: Colour) {
        let top_left = Point::new(area.x, area.y);
        let corners = vec![
            top_left,
            top_left.moved(area.width, 0.0),
            top_left.moved(area.width, area.height),
            top_left.moved(0.0, area.height),
            top_left,
        ];
        self.line(corners, 2.0, colour);
    }

    /// An arrow across a gap. `point` turns distances ahead of its tail and to the side into a
    /// point.
    fn arrow(&mut self, point: impl Fn(f64, f64) -> Point) {
        let tip = point(GAP - 3.0, 0.0);
        let barb = |aside| point(GAP - 8.0, aside);
        self.line(vec![point(0.0, 0.0), tip], 2.0, INK);
        self.line(vec![barb(-4.5), tip, barb(4.5)], 2.0, INK);
    }

    /// A white cross on a red disc.
    fn cross(&mut self, centre: Point, radius: f64) {
        self.disc(centre, radius + 1.0, PAPER);
        self.disc(centre, radius, FATAL);
        let arm = radius * 0.4;
        let falling = vec![centre.moved(-arm, -arm), centre.moved(arm, arm)];
        let rising = vec![centre.moved(-arm, arm), centre.moved(arm, -arm)];
        self.line(falling, 1.8, PAPER);
        self.line(rising, 1.8, PAPER);
    }

    /// A line of no length with round ends is a disc.
    fn disc(&mut self, centre: Point, radius: f64, colour: Colour) {
        self.line(vec![centre, centre], 2.0 * radius, colour);
    }

    fn line(&mut self, points: Vec<Point>, width: f64, colour: Colour) {
        self.marks.push(Mark::Line(Line {
            points,
            width,
            colour,
        }));
    }

    fn text(&mut self, at: Point, text: String, font: Font, colour: Colour) {
        self.width = self.width.max(at.x + text_width(&text, font));
        self.marks.push(Mark::Text(Text {
            at,
            text,
            font,
            colour,
        }));
    }

    fn centred(&mut self, centre: Point, text: String, font: Font, colour: Colour) {
        let at = centre.moved(-text_width(&text, font) / 2.0, 0.0);
        self.text(at, text, font, colour);
    }
}

fn text_width(text: &str, font: Font) -> f64 {
    text.width() as f64 * font.letter_width()
}

/// The size and the colours of the rooms, which depend on all of their numbers.
struct RoomLayout {
    room_width: f64,
    /// How far from zero the cells reach.
    largest_cell: u64,
}

impl RoomLayout {
    fn new(cells: &[Vec<i64>], visits: &[Visit]) -> Self {
        let mut letters = 0;
        let mut largest_cell = 1;
        for &cell in cells.iter().flatten() {
            letters = letters.max(signed(cell).len());
            largest_cell = largest_cell.max(cell.unsigned_abs());
        }
        for visit in visits {
            // `hp ` in the small font is about as wide as two large letters.
            letters = letters.max(visit.health.to_string().len() + 2);
        }
        let padded = letters as f64 * Font::Large.letter_width() + 16.0;
        Self {
            room_width: padded.max(MIN_ROOM_WIDTH).round(),
            largest_cell,
        }
    }

    fn area(&self, (row, col): Room) -> Area {
        Area {
            x: ROOMS_LEFT + col as f64 * (self.room_width + GAP),
            y: ROOMS_TOP + row as f64 * (ROOM_HEIGHT + GAP),
            width: self.room_width,
            height: ROOM_HEIGHT,
        }
    }

    /// Even the mildest cell is tinted, and even the largest stays light enough to read its number
    /// on.
    fn colour(&self, cell: i64) -> Colour {
        let strength = 0.2 + 0.6 * cell.unsigned_abs() as f64 / self.largest_cell as f64;
        shade(cell.signum() as f64 * strength)
    }
}

/// From the colour of losses at -1 to that of gains at 1.
fn shade(strength: f64) -> Colour {
    let colour = if strength < 0.0 { LOSS } else { GAIN };
    blend(NEUTRAL, colour, strength.abs())
}
