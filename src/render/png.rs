//! A scene as PNG, at twice the size of the SVG. Its letters come as bitmaps, so no font need be
//! installed.

use std::ops::Range;

use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster};

use super::figure::Figure;
use super::marks::{Area, Colour, Font, Image, Line, Mark, PAPER, Point, Text, blend};
use crate::analysis::scene::Scene;
use crate::error::{Error, Result};
use crate::grid::Shape;

const SCALE: f64 = 2.0;

pub(super) fn draw(scene: &Scene) -> Result<Vec<u8>> {
    let figure = Figure::of(scene);
    let mut canvas = Canvas::new(&figure);
    for mark in &figure.marks {
        match mark {
            Mark::Box(area, colour) => canvas.paint(scale_area(*area), |_| Ink::solid(*colour)),
            Mark::Line(line) => canvas.line(line),
            Mark::Text(text) => canvas.text(text),
            Mark::Image(image) => canvas.image(image),
        }
    }
    encode(canvas.shape, &canvas.pixels)
}

pub(super) fn encode(shape: Shape, pixels: &[Colour]) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, shape.cols as u32, shape.rows as u32);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header().map_err(Error::io)?;
    writer
        .write_image_data(pixels.as_flattened())
        .map_err(Error::io)?;
    writer.finish().map_err(Error::io)?;
    Ok(bytes)
}

fn scale_point(point: Point) -> Point {
    Point::new(point.x * SCALE, point.y * SCALE)
}

fn scale_area(area: Area) -> Area {
    Area {
        x: area.x * SCALE,
        y: area.y * SCALE,
        width: area.width * SCALE,
        height: area.height * SCALE,
    }
}

/// What is painted on one pixel.
struct Ink {
    colour: Colour,
    /// How much of the pixel it covers, from 0 to 1.
    cover: f64,
}

impl Ink {
    fn solid(colour: Colour) -> Self {
        Self { colour, cover: 1.0 }
    }
}

struct Canvas {
    shape: Shape,
    pixels: Vec<Colour>,
}

impl Canvas {
    fn new(figure: &Figure) -> Self {
        let rows = (figure.height * SCALE) as usize;
        let cols = (figure.width * SCALE) as usize;
        Self {
            shape: Shape::new(rows, cols),
            pixels: vec![PAPER; rows * cols],
        }
    }

    /// `ink_at` gets the centre of each pixel in the area, as an offset from the area's corner.
    fn paint(&mut self, area: Area, ink_at: impl Fn(Point) -> Ink) {
        for row in pixels_between(area.y, area.bottom(), self.shape.rows) {
            for col in pixels_between(area.x, area.right(), self.shape.cols) {
                let offset = Point::new(col as f64 + 0.5 - area.x, row as f64 + 0.5 - area.y);
                let ink = ink_at(offset);
                let pixel = &mut self.pixels[row * self.shape.cols + col];
                *pixel = blend(*pixel, ink.colour, ink.cover);
            }
        }
    }

    fn image(&mut self, image: &Image) {
        let area = scale_area(image.area);
        let Shape { rows, cols } = image.shape;
        let index = |share: f64, count: usize| ((share * count as f64) as usize).min(count - 1);
        self.paint(area, |offset| {
            let row = index(offset.y / area.height, rows);
            let col = index(offset.x / area.width, cols);
            Ink::solid(image.pixels[row * cols + col])
        });
    }

    fn line(&mut self, line: &Line) {
        let radius = line.width * SCALE / 2.0;
        for ends in line.points.windows(2) {
            let from = scale_point(ends[0]);
            let to = scale_point(ends[1]);
            self.segment(from, to, radius, line.colour);
        }
    }

    fn segment(&mut self, from: Point, to: Point, radius: f64, colour: Colour) {
        let reach = radius + 1.0;
        let area = Area {
            x: from.x.min(to.x) - reach,
            y: from.y.min(to.y) - reach,
            width: (to.x - from.x).abs() + 2.0 * reach,
            height: (to.y - from.y).abs() + 2.0 * reach,
        };
        self.paint(area, |offset| {
            let distance = distance_to_segment(offset.moved(area.x, area.y), from, to);
            // The edge fades over one pixel.
            let cover = (radius + 0.5 - distance).clamp(0.0, 1.0);
            Ink { colour, cover }
        });
    }

    fn text(&mut self, text: &Text) {
        let (weight, size) = match text.font {
            Font::Small => (FontWeight::Regular, RasterHeight::Size24),
            Font::Large => (FontWeight::Regular, RasterHeight::Size32),
            Font::Bold => (FontWeight::Bold, RasterHeight::Size32),
        };
        let glyph_of = |letter| get_raster(letter, weight, size);
        let at = scale_point(text.at);
        for (index, letter) in text.text.chars().enumerate() {
            let Some(glyph) = glyph_of(letter).or_else(|| glyph_of('?')) else {
                continue;
            };
            let height = glyph.height() as f64;
            let area = Area {
                x: (at.x + index as f64 * text.font.letter_width() * SCALE).round(),
                y: (at.y - height / 2.0).round(),
                width: glyph.width() as f64,
                height,
            };
            self.paint(area, |offset| {
                let intensity = glyph.pixel(offset.x as usize, offset.y as usize);
                Ink {
                    colour: text.colour,
                    cover: f64::from(intensity.unwrap_or(0)) / 255.0,
                }
            });
        }
    }
}

/// The pixels from `start` to `end`, on a side of the canvas that has `count`.
fn pixels_between(start: f64, end: f64, count: usize) -> Range<usize> {
    (start.round() as usize)..(end.round() as usize).min(count)
}

fn distance_to_segment(point: Point, from: Point, to: Point) -> f64 {
    // Both are taken relative to `from`.
    let point = point.moved(-from.x, -from.y);
    let to = to.moved(-from.x, -from.y);
    let length_squared = (to.x * to.x + to.y * to.y).max(1e-9);
    // How far along the segment the nearest point lies, from 0 to 1.
    let along = ((point.x * to.x + point.y * to.y) / length_squared).clamp(0.0, 1.0);
    (point.x - along * to.x).hypot(point.y - along * to.y)
}
