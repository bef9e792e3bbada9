//! Rewrites as JSON what people and Python write in its place.

use crate::grid::Grid;
use crate::read::node::Text;
use crate::read::parse_error::ParseError;
use crate::read::parsers::Parsers;
use crate::read::text::brackets::{self, End};
use crate::read::text::literal;
use crate::sys::simd::Kernel;
use crate::text::lines::{self, byte, skip_space};
use crate::text::number;

const WORDS: [(&str, &str); 5] = [
    ("NaN", "null"),
    ("Infinity", "\"Infinity\""),
    ("-Infinity", "\"-Infinity\""),
    ("−", "-"),
    ("+", ""),
];

/// Mends `NaN`, `Infinity`, `+3`, `−3`, a comma before a closing bracket, and grids in other
/// spellings. Strings stay as they are, and so do the lines. It fails on a grid with a bad cell,
/// whose parser words that better than serde would.
pub(super) fn mend(text: &Text<'_>) -> Result<Text<'static>, ParseError> {
    let bytes = &*text.bytes;
    let mut mended = Vec::with_capacity(bytes.len());
    let mut gaps = text.gaps.clone();
    let mut later_gaps = gaps.iter_mut().peekable();
    let mut at = 0;
    while at < bytes.len() {
        let mut end = at + 1;
        let word = WORDS
            .iter()
            .find(|(word, _)| bytes[at..].starts_with(word.as_bytes()));
        let is_exponent = at > 0 && bytes[at - 1].eq_ignore_ascii_case(&b'e');
        if !is_exponent && let Some((word, json)) = word {
            mended.extend(json.as_bytes());
            end = at + word.len();
        } else if starts_grid(bytes, at) {
            end = respell_grid(bytes, at, &mut mended)?;
        } else if !is_trailing_comma(bytes, at) {
            if bytes[at] == b'"' {
                end = match brackets::string_end(bytes, at) {
                    End::Closed(end) | End::Broken(end) => end,
                    _ => bytes.len(),
                };
            }
            mended.extend(&bytes[at..end]);
        }
        // Text with a gap in it is copied as it stands, so the gap keeps its distance to the end.
        while let Some(gap) = later_gaps.next_if(|gap| gap.at <= end) {
            gap.at = mended.len().saturating_sub(end - gap.at);
        }
        at = end;
    }
    Ok(Text {
        bytes: mended.into(),
        gaps,
    })
}

fn is_trailing_comma(text: &[u8], at: usize) -> bool {
    text[at] == b',' && matches!(byte(text, skip_space(text, at + 1)), b']' | b'}')
}

/// Whether a list of lists of numbers starts here that is not valid JSON.
fn starts_grid(text: &[u8], at: usize) -> bool {
    if text[at] != b'[' {
        return false;
    }
    let row = skip_space(text, at + 1);
    if byte(text, row) != b'[' {
        return false;
    }
    let cell = skip_space(text, row + 1);
    let is_cell = number::starts_at(text, cell) || text[cell..].starts_with(b"np.");
    let mut values =
        serde_json::Deserializer::from_slice(&text[at..]).into_iter::<serde::de::IgnoredAny>();
    is_cell && !matches!(values.next(), Some(Ok(_)))
}

/// Writes the grid at `start` as JSON, and returns where it ended.
fn respell_grid(text: &[u8], start: usize, out: &mut Vec<u8>) -> Result<usize, ParseError> {
    let mut grid = Grid::default();
    let mut parsers = Parsers::new(Kernel::SCALAR, None);
    let parsed = literal::grid(text, start, &mut parsers, &mut grid.cells)?;
    grid.shape = parsed.shape;
    out.extend(grid.to_string().bytes());
    out.extend((0..lines::count(&text[start..parsed.end])).map(|_| b'\n'));
    Ok(parsed.end)
}
