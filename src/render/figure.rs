//! Lays a scene out as plain marks, which the SVG and PNG writers draw alike.

use unicode_width::UnicodeWidthStr;

use super::marks::{Area, Colour, Font, Image, Line, Mark, PAPER, Point, Text, blend};
use super::{bands, signed};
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
/// The height of the title.
const HEADING: f64 = 44.0;
/// The space for the numbers of the columns, and for those of the rows.
const ABOVE_ROOMS: f64 = 20.0;
const BESIDE_ROOMS: f64 = 22.0;
/// On a page, a wider grid is cut into bands, which stand one under another.
const PAGE_WIDTH: f64 = 1040.0;
const PAGE_MARGIN: f64 = 4.0;
/// The space between two rooms.
const GAP: f64 = 14.0;
const ROOM_HEIGHT: f64 = 48.0;
const MIN_ROOM_WIDTH: f64 = 52.0;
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
        let legend = figure.picture(scene, Point::new(MARGIN, HEADING), f64::INFINITY);
        figure.caption(scene, legend);
        figure.width = figure.width.ceil() + MARGIN;
        figure.height = (figure.height + MARGIN).ceil();
        figure
    }

    /// Without the title and the caption, which a page sets as text.
    pub fn for_page(scene: &Scene) -> Self {
        let mut figure = Self {
            description: Printable(&scene.title()).to_string(),
            ..Self::default()
        };
        figure.picture(scene, Point::new(PAGE_MARGIN, PAGE_MARGIN), PAGE_WIDTH);
        // An arrow or a cross may stand out from the last room.
        figure.width = (figure.width + GAP).ceil();
        figure.height = (figure.height + GAP).ceil();
        figure
    }

    /// Returns the legend.
    fn picture(&mut self, scene: &Scene, top_left: Point, max_width: f64) -> String {
        match &scene.detail {
            Detail::Rooms(grid) => self.rooms(scene, grid, top_left, max_width),
            Detail::Heat(map) => self.heat_map(scene, map, top_left),
        }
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
    fn rooms(&mut self, scene: &Scene, grid: &Grid, top_left: Point, max_width: f64) -> String {
        let cells = grid.to_rows();
        let visits = scene.visits(grid);
        let layout = RoomLayout::new(&cells, &visits, top_left, max_width);
        self.height = top_left.y;
        for (row, cells) in cells.iter().enumerate() {
            for (col, &cell) in cells.iter().enumerate() {
                let area = layout.area((row, col));
                if col % layout.band_cols == 0 {
                    self.axis_number(Point::new(area.x - 14.0, area.centre().y), row);
                }
                if row == 0 {
                    self.axis_number(Point::new(area.centre().x, area.y - 14.0), col);
                }
                self.marks.push(Mark::Box(area, layout.colour(cell)));
                self.width = self.width.max(area.right());
                self.height = self.height.max(area.bottom());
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
    fn heat_map(&mut self, scene: &Scene, map: &HeatMap, top_left: Point) -> String {
        let scale = MAX_MAP_SIDE / scene.shape.rows.max(scene.shape.cols) as f64;
        let side = |rooms: usize| (rooms as f64 * scale).max(MIN_MAP_SIDE).round();
        let area = Area {
            x: top_left.x,
            y: top_left.y,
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
    first_room: Point,
    room_width: f64,
    /// How many columns stand side by side, and how far down the next of them start.
    band_cols: usize,
    band_height: f64,
    /// How far from zero the cells reach.
    largest_cell: u64,
}

impl RoomLayout {
    fn new(cells: &[Vec<i64>], visits: &[Visit], top_left: Point, max_width: f64) -> Self {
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
        let room_width = padded.max(MIN_ROOM_WIDTH).round();
        let cols = cells.first().map_or(0, Vec::len);
        let most_cols = ((max_width - BESIDE_ROOMS) / (room_width + GAP)) as usize;
        Self {
            first_room: top_left.moved(BESIDE_ROOMS, ABOVE_ROOMS),
            room_width,
            band_cols: bands(cols, most_cols)[0].len().max(1),
            band_height: cells.len() as f64 * (ROOM_HEIGHT + GAP) + 2.0 * ABOVE_ROOMS,
            largest_cell,
        }
    }

    fn area(&self, (row, col): Room) -> Area {
        let band = (col / self.band_cols) as f64;
        let col_in_band = (col % self.band_cols) as f64;
        Area {
            x: self.first_room.x + col_in_band * (self.room_width + GAP),
            y: self.first_room.y + band * self.band_height + row as f64 * (ROOM_HEIGHT + GAP),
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
