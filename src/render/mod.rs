//! Pictures and reports.

pub(crate) mod audit;
mod chart;
mod class_findings;
pub(crate) mod feedback;
mod figure;
mod findings;
pub(crate) mod gradescope;
pub(crate) mod html;
pub(crate) mod judgement;
pub(crate) mod junit;
mod marks;
#[cfg(feature = "png")]
mod png;
pub(crate) mod remarks;
pub(crate) mod scores;
pub(crate) mod svg;
pub(crate) mod terminal;
pub(crate) mod worksheet;

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::analysis::scene::Scene;
use crate::error::{Printable, Result};

/// The forms in which a dungeon can be drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Picture {
    /// UTF-8 text with no colour.
    Text,
    /// An SVG document. The heat map of a large dungeon is a PNG inside it, and needs the `png`
    /// feature.
    Svg,
    /// A PNG image. It needs the `png` feature.
    Png,
}

pub(crate) fn draw(scene: &Scene, picture: Picture) -> Result<Vec<u8>> {
    match picture {
        Picture::Text => Ok(terminal::without_colour(&terminal::draw(scene)).into_bytes()),
        Picture::Svg => svg::draw(scene).map(String::into_bytes),
        Picture::Png => png::draw(scene),
    }
}

/// Stands in for the module when its feature is off.
#[cfg(not(feature = "png"))]
mod png {
    use super::marks::Colour;
    use crate::analysis::scene::Scene;
    use crate::error::{Error, Result};
    use crate::grid::Shape;

    pub(super) fn draw(_: &Scene) -> Result<Vec<u8>> {
        Err(Error::usage("a PNG needs the `png` feature of dungeondp"))
    }

    pub(super) fn encode(_: Shape, _: &[Colour]) -> Result<Vec<u8>> {
        Err(Error::usage(
            "a heat map in SVG needs the `png` feature of dungeondp",
        ))
    }
}

/// A cell with its sign always written, so that colour is never the only cue.
fn signed(cell: i64) -> String {
    if cell == 0 {
        "0".to_owned()
    } else {
        format!("{cell:+}")
    }
}

/// Cuts a grid's columns into the fewest bands of at most `most`, which are about equally wide.
fn bands(cols: usize, most: usize) -> Vec<Range<usize>> {
    let count = cols.div_ceil(most.max(1)).max(1);
    let width = cols.div_ceil(count).max(1);
    let starts = (0..cols.max(1)).step_by(width);
    starts.map(|start| start..cols.min(start + width)).collect()
}

/// Users' text for HTML, SVG or XML, which cannot hold control characters even as references.
fn markup(text: &str) -> String {
    let mut escaped = String::new();
    for letter in Printable(text).to_string().chars() {
        match letter {
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '&' => escaped += "&amp;",
            '"' => escaped += "&quot;",
            '\'' => escaped += "&#39;",
            '\u{fffe}' | '\u{ffff}' => escaped.push(char::REPLACEMENT_CHARACTER),
            _ => escaped.push(letter),
        }
    }
    escaped
}
