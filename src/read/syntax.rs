//! The text formats behind one face: where a chunk may end, and how it is decoded.

use std::sync::Arc;

use super::decoder::Decoder;
use super::json_frame::{self, Framer, Place};
use super::matrix::Matrix;
use super::options::ReadOptions;
use super::table::{self, Header};
use super::{json, judge_text, pasted};
use crate::read::value::Value;
use crate::text::lines;

/// A format, with what it must remember from one chunk to the next.
#[derive(Clone, Debug)]
pub(crate) enum Syntax {
    Json(Place),
    Table(Arc<Header>),
    Matrix(Matrix),
    Judge {
        declared: Option<u64>,
        found: u64,
    },
    Pasted,
    /// One answer a line.
    Answers,
}

impl Syntax {
    /// Whether [`Self::first_seam`] can find anything.
    pub fn has_seams(&self) -> bool {
        match self {
            Self::Json(place) => *place == Place::Top,
            Self::Matrix(matrix) => !matrix.dialect.spans_blanks,
            other => matches!(other, Self::Table(_)),
        }
    }

    /// The first place in any stretch of the file where a record surely starts, whatever came before.
    pub fn first_seam(&self, text: &[u8]) -> Option<usize> {
        match self {
            Self::Json(_) => json_frame::first_seam(text),
            Self::Table(header) => table::first_seam(text, header.delimiter),
            Self::Matrix(matrix) => matrix.first_seam(text),
            _ => None,
        }
    }

    /// The end of the last whole record in `text`, which starts with one; 0 if there is none. If the text
    /// `is_last`, that is all of it. The state moves on to there.
    pub fn cut(&mut self, text: &[u8], is_last: bool, options: &ReadOptions) -> usize {
        let cut = match self {
            Self::Judge { found, .. } => {
                let (text, mut cut) = (if is_last { text } else { lines::complete(text) }, 0);
                while let Some((range, is_whole)) = judge_text::frame(text, cut) {
                    // Only the next line shows that a dungeon has no row too many.
                    if !is_last
                        && (!is_whole || judge_text::skip_filler(text, range.end) == text.len())
                    {
                        break;
                    }
                    (cut, *found) = (range.end, *found + 1);
                }
                cut
            }
            Self::Json(place) if is_last => {
                *place = Place::Top;
                0
            }
            _ if is_last => 0,
            Self::Json(place) => {
                let mut framer = Framer {
                    text,
                    is_whole: false,
                    ends_in_list: false,
                    answers: options.answers,
                    place: *place,
                };
                let cut = framer.cut();
                *place = framer.place;
                cut
            }
            Self::Table(header) => table::cut(text, header.delimiter),
            Self::Matrix(matrix) => matrix.cut(text),
            Self::Pasted => pasted::cut(text, options.wants_fields || options.wants_raw),
            Self::Answers => lines::end(
                text,
                lines::complete(text)
                    .trim_ascii_end()
                    .len()
                    .saturating_sub(1),
            )
            .min(lines::complete(text).len()),
        };
        if is_last { text.len() } else { cut }
    }

    /// Decodes a chunk that starts in this state and ends in `after`.
    pub fn decode(&self, after: &Self, decoder: &mut Decoder<'_>, is_first: bool) {
        let text = decoder.text;
        match self {
            Self::Json(place) => {
                json::decode(decoder, *place, !matches!(after, Self::Json(Place::Top)))
            }
            Self::Table(header) => table::decode(decoder, header),
            Self::Matrix(matrix) => matrix.decode(decoder),
            Self::Pasted => pasted::decode(decoder),
            Self::Judge { .. } => {
                let mut at = 0;
                while let Some((raw, _)) = judge_text::frame(text, at) {
                    let shape = judge_text::grid(
                        &text[..raw.end],
                        raw.start,
                        &mut decoder.scanner,
                        &mut decoder.batch.cells,
                    );
                    at = raw.end;
                    decoder.bare(raw, shape, None);
                }
            }
            // A blank line is a missing answer, unless nothing follows it. Chunks end before a line end.
            Self::Answers => {
                for (start, line) in
                    lines::from(text.trim_ascii_end(), 0).skip(usize::from(!is_first))
                {
                    decoder.unnamed(
                        &(start..start + line.len()),
                        Value::Text(line.trim_ascii()),
                        &[],
                    );
                }
            }
        }
    }
}
