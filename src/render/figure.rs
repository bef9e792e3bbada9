//! Lays a scene out as plain marks, which the SVG and PNG writers draw alike.

use crate::analysis::scene::{Detail, Scene};
use crate::error::Printable;
use crate::grid::{Grid, Shape};

pub(super) type Colour = [u8; 3];
pub(super) type Point = (f64, f64);

pub(super) const PAPER: Colour = [255, 255, 255];
const INK: Colour = [24, 30, 40];
const FAINT: Colour = [92, 101, 115];
const FATAL: Colour = [176, 16, 48];
/// Orange and blue stay apart in every common kind of colour blindness.
const LOSS: Colour = [240, 150, 70];
const GAIN: Colour = [96, 165, 225];
const NEUTRAL: Colour = [244, 244, 242];

const MARGIN: f64 = 20.0;
const TOP: f64 = 64.0;
const LEFT: f64 = MARGIN + 22.0;
const GAP: f64 = 14.0;
const ROOM_HEIGHT: f64 = 48.0;
const MAP_SIDE: f64 = 640.0;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Font {
    Small,
    Large,
    Bold,
}

impl Font {
    /// The width of a letter, which is the same for all.
    pub fn advance(self) -> f64 {
        if self == Self::Small { 6.0 } else { 7.5 }
    }
}

pub(super) enum Mark {
    Box {
        corner: Point,
        size: Point,
        colour: Colour,
    },
    Line {
        points: Vec<Point>,
        width: f64,
        colour: Colour,
    },
    /// `at` is the middle of the text's left edge.
    Text {
        at: Point,
        text: String,
        font: Font,
        colour: Colour,
    },
    /// A picture of `shape` pixels, stretched.
    Map {
        corner: Point,
        size: Point,
        shape: Shape,
        pixels: Vec<Colour>,
    },
}

#[derive(Default)]
pub(super) struct Figure {
    pub size: Point,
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
        figure.text((MARGIN, 24.0), title, Font::Bold, INK);
        let (bottom, key) = match &scene.detail {
            Detail::Rooms(grid) => (
                figure.rooms(scene, grid),
                "Arrows mark the route; hp is the health after each room.".to_owned(),
            ),
            Detail::Heat { blocks, means } => figure.heat_map(scene, *blocks, means),
        };
        let indent = if scene.fatal.is_some() { 18.0 } else { 0.0 };
        if scene.fatal.is_some() {
            figure.cross((MARGIN + 6.0, bottom + 26.0), 7.0);
        }
        figure.text(
            (MARGIN + indent, bottom + 26.0),
            scene.verdict(),
            Font::Large,
            INK,
        );
        figure.text((MARGIN, bottom + 46.0), key, Font::Large, FAINT);
        figure.size = (
            figure.size.0.ceil() + MARGIN,
            (bottom + 46.0 + MARGIN).ceil(),
        );
        figure
    }

    /// Returns the bottom edge.
    fn rooms(&mut self, scene: &Scene, grid: &Grid) -> f64 {
        let (cells, healths) = (grid.to_rows(), scene.healths(grid));
        let all = || cells.iter().flatten().copied();
        let longest = all()
            .map(|cell| signed(cell).len())
            .chain(
                healths
                    .iter()
                    .map(|(_, health)| health.to_string().len() + 2),
            )
            .max()
            .unwrap_or(0);
        let (width, strongest) = (
            (longest as f64 * Font::Large.advance() + 16.0)
                .max(52.0)
                .round(),
            all().map(i64::unsigned_abs).max().unwrap_or(0).max(1),
        );
        let corner = |(row, col): (usize, usize)| {
            (
                LEFT + col as f64 * (width + GAP),
                TOP + row as f64 * (ROOM_HEIGHT + GAP),
            )
        };

        for (row, cells) in cells.iter().enumerate() {
            self.centred(
                (LEFT - 14.0, corner((row, 0)).1 + ROOM_HEIGHT / 2.0),
                (row + 1).to_string(),
                Font::Small,
                FAINT,
            );
            for (col, &cell) in cells.iter().enumerate() {
                let (x, y) = corner((row, col));
                if row == 0 {
                    self.centred(
                        (x + width / 2.0, TOP - 14.0),
                        (col + 1).to_string(),
                        Font::Small,
                        FAINT,
                    );
                }
                let colour = shade(
                    cell.signum() as f64
                        * (0.2 + 0.6 * cell.unsigned_abs() as f64 / strongest as f64),
                );
                self.marks.push(Mark::Box {
                    corner: (x, y),
                    size: (width, ROOM_HEIGHT),
                    colour,
                });
                self.size.0 = self.size.0.max(x + width);
                if healths
                    .get(row + col)
                    .is_none_or(|(room, _)| *room != (row, col))
                {
                    self.centred(
                        (x + width / 2.0, y + ROOM_HEIGHT / 2.0),
                        signed(cell),
                        Font::Large,
                        INK,
                    );
                }
            }
        }
        for (step, &(room, health)) in healths.iter().enumerate() {
            let ((x, y), is_fatal) = (corner(room), scene.fatal == Some(room));
            let (right, bottom) = (x + width, y + ROOM_HEIGHT);
            self.line(
                vec![(x, y), (right, y), (right, bottom), (x, bottom), (x, y)],
                2.0,
                if is_fatal { FATAL } else { INK },
            );
            self.centred(
                (x + width / 2.0, y + 16.0),
                signed(cells[room.0][room.1]),
                Font::Bold,
                INK,
            );
            self.centred(
                (x + width / 2.0, y + 34.0),
                format!("hp {health}"),
                Font::Small,
                INK,
            );
            match scene.route.as_str().as_bytes().get(step) {
                Some(b'R') => self.arrow((right, y + ROOM_HEIGHT / 2.0), (1.0, 0.0)),
                Some(_) => self.arrow((x + width / 2.0, bottom), (0.0, 1.0)),
                None => {}
            }
        }
        if let Some((x, y)) = scene.fatal.map(corner) {
            self.cross((x + width - 1.0, y + 1.0), 7.0);
        }
        corner((grid.rows(), 0)).1 - GAP
    }

    /// Returns the bottom edge, and what the colours mean.
    fn heat_map(&mut self, scene: &Scene, blocks: Shape, means: &[f64]) -> (f64, String) {
        let scale = MAP_SIDE / scene.shape.rows.max(scene.shape.cols) as f64;
        let size = (
            (scene.shape.cols as f64 * scale).max(80.0).round(),
            (scene.shape.rows as f64 * scale).max(80.0).round(),
        );
        let (low, high) = range_of(means);
        // The means of large blocks differ little, so the colours are spread over their own range.
        let pixels = means
            .iter()
            .map(|mean| shade(2.0 * (mean - low) / (high - low).max(1e-9) - 1.0))
            .collect();
        let top = TOP - 20.0;
        self.marks.push(Mark::Map {
            corner: (MARGIN, top),
            size,
            shape: blocks,
            pixels,
        });
        self.size.0 = self.size.0.max(MARGIN + size.0);

        let centre = |(row, col): (usize, usize)| {
            (
                MARGIN + (col as f64 + 0.5) * size.0 / blocks.cols as f64,
                top + (row as f64 + 0.5) * size.1 / blocks.rows as f64,
            )
        };
        let mut points = Vec::new();
        for point in scene
            .route
            .rooms()
            .map(|room| centre(scene.block_of(room, blocks)))
        {
            points.extend(Some(point).filter(|point| points.last() != Some(point)));
        }
        self.line(points.clone(), 5.0, PAPER);
        self.line(points, 2.0, INK);
        if let Some(room) = scene.fatal {
            self.cross(centre(scene.block_of(room, blocks)), 8.0);
        }
        (
            top + size.1,
            format!("The line is the route. Mean cell: orange {low:.0} to blue {high:.0}."),
        )
    }

    fn arrow(&mut self, (x, y): Point, (right, down): Point) {
        let along = |length: f64, aside: f64| {
            (
                x + right * length + down * aside,
                y + down * length + right * aside,
            )
        };
        self.line(vec![along(0.0, 0.0), along(GAP - 3.0, 0.0)], 2.0, INK);
        self.line(
            vec![
                along(GAP - 8.0, -4.5),
                along(GAP - 3.0, 0.0),
                along(GAP - 8.0, 4.5),
            ],
            2.0,
            INK,
        );
    }

    /// A badge: a line of no length with round ends is a disc.
    fn cross(&mut self, (x, y): Point, radius: f64) {
        self.line(vec![(x, y), (x, y)], 2.0 * radius + 2.0, PAPER);
        self.line(vec![(x, y), (x, y)], 2.0 * radius, FATAL);
        let arm = radius * 0.4;
        self.line(vec![(x - arm, y - arm), (x + arm, y + arm)], 1.8, PAPER);
        self.line(vec![(x - arm, y + arm), (x + arm, y - arm)], 1.8, PAPER);
    }

    fn line(&mut self, points: Vec<Point>, width: f64, colour: Colour) {
        self.marks.push(Mark::Line {
            points,
            width,
            colour,
        });
    }

    fn text(&mut self, at: Point, text: String, font: Font, colour: Colour) {
        self.size.0 = self.size.0.max(
            at.0 + unicode_width::UnicodeWidthStr::width(text.as_str()) as f64 * font.advance(),
        );
        self.marks.push(Mark::Text {
            at,
            text,
            font,
            colour,
        });
    }

    fn centred(&mut self, (x, y): Point, text: String, font: Font, colour: Colour) {
        self.text(
            (x - text.len() as f64 * font.advance() / 2.0, y),
            text,
            font,
            colour,
        );
    }
}

/// The sign is always written, so that colour is never the only cue.
pub(super) fn signed(cell: i64) -> String {
    if cell == 0 {
        "0".to_owned()
    } else {
        format!("{cell:+}")
    }
}

pub(super) fn range_of(means: &[f64]) -> (f64, f64) {
    means
        .iter()
        .fold((f64::MAX, f64::MIN), |(low, high), &mean| {
            (low.min(mean), high.max(mean))
        })
}

/// From the colour of losses at -1 to that of gains at 1.
fn shade(strength: f64) -> Colour {
    blend(
        NEUTRAL,
        if strength < 0.0 { LOSS } else { GAIN },
        strength.abs(),
    )
}

pub(super) fn blend(under: Colour, over: Colour, share: f64) -> Colour {
    std::array::from_fn(|channel| {
        (f64::from(under[channel]) * (1.0 - share) + f64::from(over[channel]) * share).round() as u8
    })
}
