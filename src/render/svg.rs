//! A scene as SVG.

use base64::Engine as _;

use super::figure::{Colour, Figure, Font, Mark, PAPER};
use super::{markup, png};
use crate::analysis::scene::Scene;
use crate::error::Result;

pub(super) const NAMESPACE: &str = " xmlns=\"http://www.w3.org/2000/svg\"";

pub(crate) fn draw(scene: &Scene) -> Result<String> {
    let Figure {
        size: (width, height),
        description,
        marks,
    } = Figure::of(scene);
    let mut svg = format!(
        "<svg{NAMESPACE} role=\"img\" width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\" \
         font-family=\"'Noto Sans Mono','DejaVu Sans Mono',Menlo,Consolas,monospace\" stroke-linecap=\"round\" \
         stroke-linejoin=\"round\">\n\
         <title>{}</title>\n<rect width=\"{width}\" height=\"{height}\" fill=\"{}\"/>\n",
        markup(&description),
        hex(PAPER)
    );
    for mark in marks {
        svg += &match mark {
            Mark::Box {
                corner: (x, y),
                size: (width, height),
                colour,
            } => {
                format!(
                    "<rect x=\"{x}\" y=\"{y}\" width=\"{width}\" height=\"{height}\" fill=\"{}\"/>\n",
                    hex(colour)
                )
            }
            Mark::Line {
                points,
                width,
                colour,
            } => {
                let points: Vec<_> = points
                    .iter()
                    .map(|(x, y)| format!("{x:.1},{y:.1}"))
                    .collect();
                format!(
                    "<path d=\"M{}\" fill=\"none\" stroke=\"{}\" stroke-width=\"{width}\"/>\n",
                    points.join(" "),
                    hex(colour)
                )
            }
            Mark::Text {
                at: (x, y),
                text,
                font,
                colour,
            } => {
                let (size, weight) = (
                    font.advance() / 0.6,
                    if font == Font::Bold {
                        " font-weight=\"bold\""
                    } else {
                        ""
                    },
                );
                format!(
                    "<text x=\"{x}\" y=\"{:.1}\" font-size=\"{size:.1}\"{weight} fill=\"{}\">{}</text>\n",
                    y + 0.36 * size,
                    hex(colour),
                    markup(&text)
                )
            }
            Mark::Map {
                corner: (x, y),
                size: (width, height),
                shape,
                pixels,
            } => format!(
                "<image x=\"{x}\" y=\"{y}\" width=\"{width}\" height=\"{height}\" preserveAspectRatio=\"none\" \
                 style=\"image-rendering:pixelated\" href=\"data:image/png;base64,{}\"/>\n",
                base64::engine::general_purpose::STANDARD.encode(png::encode(shape, &pixels)?)
            ),
        };
    }
    Ok(svg + "</svg>\n")
}

fn hex([red, green, blue]: Colour) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}
