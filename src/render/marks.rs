//! The few kinds of mark that a figure is made of. Lengths are in the SVG's pixels, from the top
//! left.

use crate::grid::Shape;

/// Red, green and blue.
pub(super) type Colour = [u8; 3];

pub(super) const PAPER: Colour = [255, 255, 255];

/// Paints `over` on `under`, so that it covers a `share` from 0 to 1.
pub(super) fn blend(under: Colour, over: Colour, share: f64) -> Colour {
    std::array::from_fn(|channel| {
        let from_under = f64::from(under[channel]) * (1.0 - share);
        let from_over = f64::from(over[channel]) * share;
        (from_under + from_over).round() as u8
    })
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Point {
    pub x: f64,
    pub y: f64,
}

impl Point {
    pub fn new(x: f64, y: f64) -> Self {
        Self { x, y }
    }

    pub fn moved(self, right: f64, down: f64) -> Self {
        Self::new(self.x + right, self.y + down)
    }
}

/// A rectangle, by its top-left corner.
#[derive(Clone, Copy)]
pub(super) struct Area {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

impl Area {
    pub fn right(self) -> f64 {
        self.x + self.width
    }

    pub fn bottom(self) -> f64 {
        self.y + self.height
    }

    pub fn centre(self) -> Point {
        Point::new(self.x + self.width / 2.0, self.y + self.height / 2.0)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Font {
    Small,
    Large,
    Bold,
}

impl Font {
    /// The same for all letters.
    pub fn letter_width(self) -> f64 {
        match self {
            Self::Small => 6.0,
            Self::Large | Self::Bold => 7.5,
        }
    }
}

pub(super) enum Mark {
    Box(Area, Colour),
    Line(Line),
    Text(Text),
    Image(Image),
}

/// Its ends and corners are round.
pub(super) struct Line {
    pub points: Vec<Point>,
    pub width: f64,
    pub colour: Colour,
}

pub(super) struct Text {
    /// The middle of the text's left edge.
    pub at: Point,
    pub text: String,
    pub font: Font,
    pub colour: Colour,
}

/// A picture of `shape` pixels, stretched over `area`.
pub(super) struct Image {
    pub area: Area,
    pub shape: Shape,
    pub pixels: Vec<Colour>,
}
