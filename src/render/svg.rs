//! A scene as SVG.

use base64::prelude::{BASE64_STANDARD, Engine as _};

use super::figure::Figure;
use super::marks::{Area, Colour, Font, Image, Line, Mark, PAPER, Point, Text};
use super::{markup, png};
use crate::analysis::scene::Scene;
use crate::error::Result;

const NAMESPACE: &str = " xmlns=\"http://www.w3.org/2000/svg\"";
const FONTS: &str = "'Noto Sans Mono','DejaVu Sans Mono',Menlo,Consolas,monospace";
/// As shares of the font size: the width of a letter in those fonts, and the way from its middle to
/// its baseline.
const LETTER_WIDTH: f64 = 0.6;
const MIDDLE_TO_BASELINE: f64 = 0.36;

pub(crate) fn draw(scene: &Scene) -> Result<String> {
    spell(&Figure::of(scene), NAMESPACE)
}

/// The picture alone, narrow enough for a page. Inside HTML the namespace is implied, so the page
/// names no address at all.
pub(super) fn inline(scene: &Scene) -> Result<String> {
    spell(&Figure::for_page(scene), "")
}

fn spell(figure: &Figure, namespace: &str) -> Result<String> {
    let Figure { width, height, .. } = figure;
    let size = format!(r#"width="{width}" height="{height}""#);
    let view = format!(r#"viewBox="0 0 {width} {height}""#);
    let round = r#"stroke-linecap="round" stroke-linejoin="round""#;
    let mut lines = vec![
        format!(r#"<svg{namespace} role="img" {size} {view} font-family="{FONTS}" {round}>"#),
        format!("<title>{}</title>", markup(&figure.description)),
        format!(r#"<rect {size} fill="{}"/>"#, hex(PAPER)),
    ];
    for mark in &figure.marks {
        lines.push(match mark {
            Mark::Box(area, colour) => rect_element(*area, *colour),
            Mark::Line(line) => path_element(line),
            Mark::Text(text) => text_element(text),
            Mark::Image(image) => image_element(image)?,
        });
    }
    Ok(lines.join("\n") + "\n</svg>\n")
}

fn rect_element(area: Area, colour: Colour) -> String {
    format!(
        r#"<rect {} fill="{}"/>"#,
        area_attributes(area),
        hex(colour)
    )
}

fn path_element(line: &Line) -> String {
    let pair = |point: &Point| format!("{:.1},{:.1}", point.x, point.y);
    let points: Vec<_> = line.points.iter().map(pair).collect();
    let points = points.join(" ");
    let colour = hex(line.colour);
    let width = line.width;
    format!(r#"<path d="M{points}" fill="none" stroke="{colour}" stroke-width="{width}"/>"#)
}

fn text_element(text: &Text) -> String {
    let size = text.font.letter_width() / LETTER_WIDTH;
    let x = text.at.x;
    let y = text.at.y + MIDDLE_TO_BASELINE * size;
    let weight = match text.font {
        Font::Bold => r#" font-weight="bold""#,
        Font::Small | Font::Large => "",
    };
    let colour = hex(text.colour);
    let text = markup(&text.text);
    format!(
        r#"<text x="{x}" y="{y:.1}" font-size="{size:.1}"{weight} fill="{colour}">{text}</text>"#
    )
}

fn image_element(image: &Image) -> Result<String> {
    let area = area_attributes(image.area);
    let stretched = r#"preserveAspectRatio="none" style="image-rendering:pixelated""#;
    let data = BASE64_STANDARD.encode(png::encode(image.shape, &image.pixels)?);
    Ok(format!(
        r#"<image {area} {stretched} href="data:image/png;base64,{data}"/>"#
    ))
}

fn area_attributes(area: Area) -> String {
    format!(
        r#"x="{}" y="{}" width="{}" height="{}""#,
        area.x, area.y, area.width, area.height
    )
}

fn hex([red, green, blue]: Colour) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}
