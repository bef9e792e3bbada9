//! A scene as PNG, at twice the size of the SVG. Its letters come as bitmaps, so no font need be installed.

use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster};

use super::figure::{Colour, Figure, Font, Mark, PAPER, Point, blend};
use crate::analysis::scene::Scene;
use crate::error::{Error, Result};
use crate::grid::Shape;

const SCALE: f64 = 2.0;

struct Canvas {
    shape: Shape,
    pixels: Vec<Colour>,
}

pub(crate) fn draw(scene: &Scene) -> Result<Vec<u8>> {
    let figure = Figure::of(scene);
    let shape = Shape::new(
        (figure.size.1 * SCALE) as usize,
        (figure.size.0 * SCALE) as usize,
    );
    let mut canvas = Canvas {
        shape,
        pixels: vec![PAPER; shape.rows * shape.cols],
    };
    let scaled = |(x, y): Point| (x * SCALE, y * SCALE);
    for mark in figure.marks {
        match mark {
            Mark::Box {
                corner,
                size,
                colour,
            } => canvas.paint(scaled(corner), scaled(size), |_| (colour, 1.0)),
            Mark::Line {
                points,
                width,
                colour,
            } => {
                points.windows(2).for_each(|ends| {
                    canvas.segment(
                        scaled(ends[0]),
                        scaled(ends[1]),
                        width * SCALE / 2.0,
                        colour,
                    )
                });
            }
            Mark::Text {
                at,
                text,
                font,
                colour,
            } => canvas.text(scaled(at), &text, font, colour),
            Mark::Map {
                corner,
                size,
                shape,
                pixels,
            } => {
                let index = |offset: f64, size: f64, count: usize| {
                    ((offset / size * count as f64) as usize).min(count - 1)
                };
                let size = scaled(size);
                canvas.paint(scaled(corner), size, |(x, y)| {
                    (
                        pixels[index(y, size.1, shape.rows) * shape.cols
                            + index(x, size.0, shape.cols)],
                        1.0,
                    )
                });
            }
        }
    }
    encode(shape, &canvas.pixels)
}

pub(super) fn encode(shape: Shape, pixels: &[Colour]) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, shape.cols as u32, shape.rows as u32);
    encoder.set_color(png::ColorType::Rgb);
    encoder
        .write_header()
        .and_then(|mut writer| writer.write_image_data(pixels.as_flattened()))
        .map_err(Error::io)?;
    Ok(bytes)
}

impl Canvas {
    /// Paints a rectangle. `ink` gives the colour and cover of each pixel, by its centre's offset from the corner.
    fn paint(&mut self, corner: Point, size: Point, ink: impl Fn(Point) -> (Colour, f64)) {
        let span = |start: f64, size: f64, end: usize| {
            (start.round() as usize)..((start + size).round() as usize).min(end)
        };
        for row in span(corner.1, size.1, self.shape.rows) {
            for col in span(corner.0, size.0, self.shape.cols) {
                let (colour, cover) =
                    ink((col as f64 + 0.5 - corner.0, row as f64 + 0.5 - corner.1));
                let pixel = &mut self.pixels[row * self.shape.cols + col];
                *pixel = blend(*pixel, colour, cover);
            }
        }
    }

    fn segment(&mut self, from: Point, to: Point, radius: f64, colour: Colour) {
        let (reach, step) = (radius + 1.0, (to.0 - from.0, to.1 - from.1));
        let corner = (from.0.min(to.0) - reach, from.1.min(to.1) - reach);
        self.paint(
            corner,
            (step.0.abs() + 2.0 * reach, step.1.abs() + 2.0 * reach),
            |(x, y)| {
                let (x, y) = (corner.0 + x - from.0, corner.1 + y - from.1);
                let along = ((x * step.0 + y * step.1)
                    / (step.0 * step.0 + step.1 * step.1).max(1e-9))
                .clamp(0.0, 1.0);
                (
                    colour,
                    (radius + 0.5 - (x - along * step.0).hypot(y - along * step.1)).clamp(0.0, 1.0),
                )
            },
        );
    }

    fn text(&mut self, at: Point, text: &str, font: Font, colour: Colour) {
        let weight = if font == Font::Bold {
            FontWeight::Bold
        } else {
            FontWeight::Regular
        };
        let height = if font == Font::Small {
            RasterHeight::Size24
        } else {
            RasterHeight::Size32
        };
        for (index, letter) in text.chars().enumerate() {
            let Some(glyph) =
                get_raster(letter, weight, height).or_else(|| get_raster('?', weight, height))
            else {
                continue;
            };
            let size = (glyph.width() as f64, glyph.height() as f64);
            let corner = (
                (at.0 + index as f64 * font.advance() * SCALE).round(),
                (at.1 - size.1 / 2.0).round(),
            );
            self.paint(corner, size, |(x, y)| {
                (
                    colour,
                    f64::from(glyph.pixel(x as usize, y as usize).unwrap_or(0)) / 255.0,
                )
            });
        }
    }
}
