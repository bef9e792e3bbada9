//! Pictures and reports.

pub(crate) mod audit;
mod figure;
pub(crate) mod gradebook;
pub(crate) mod html;
pub(crate) mod png;
pub(crate) mod svg;
pub(crate) mod terminal;

use crate::analysis::scene::Scene;
use crate::error::{Printable, Result};

/// The forms in which a dungeon can be drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Picture {
    /// UTF-8 text with no colour.
    Text,
    /// An SVG document.
    Svg,
    /// A PNG image.
    Png,
}

pub(crate) fn draw(scene: &Scene, picture: Picture) -> Result<Vec<u8>> {
    match picture {
        Picture::Text => Ok(terminal::without_colour(&terminal::draw(scene)).into_bytes()),
        Picture::Svg => svg::draw(scene).map(String::into_bytes),
        Picture::Png => png::draw(scene),
    }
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
