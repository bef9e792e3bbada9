//! Where the text of a large grid starts and ends.

use memchr::memchr2_iter;

use super::parts::Style;
use crate::error::Result;
use crate::read::csv;
use crate::read::input::stream::{Search, Segment, Stream};
use crate::read::text::judge::Sizes;
use crate::read::text::literal::Separator;
use crate::runtime::pipeline::Stop;
use crate::text::lines::{self, byte, skip_space};
use crate::text::number;

/// How much of a file's end is searched for the grid's.
const TAIL_BYTES: u64 = 4 << 10;
/// A longer line is surely a row, and a longer space ends a literal.
const LONG: usize = 256 << 10;

/// A grid that goes on past the text that has been read.
pub(crate) struct LargeStart {
    /// Where its record starts, if the grid is all of it; else the same as `at`.
    pub record_start: usize,
    /// Where its first row starts.
    pub at: usize,
    pub style: Style,
    pub ending: Ending,
}

#[derive(Clone, Copy)]
pub(crate) enum Ending {
    ClosingBracket,
    BlankLine,
    EndOfInput,
    /// As judge text has it.
    Declared(Sizes),
}

impl LargeStart {
    /// The literal in square brackets that has long been open at the end of `text`.
    pub fn of_literal(text: &[u8]) -> Option<Self> {
        let is_second = |&at: &usize| text[..at].trim_ascii_end().last() == Some(&text[at]);
        let row = memchr2_iter(b'[', b']', text).rev().find(is_second)?;
        let first = skip_space(text, row + 1);
        let has_cells = match &text[first..] {
            [b'"', ..] => number::starts_at(text, first + 1),
            cell => number::starts_at(text, first) || cell.starts_with(b"np."),
        };
        let is_long = text.len() - row >= (text.len() / 2).min(1 << 20);
        if text[row] != b'[' || !has_cells || !is_long {
            return None;
        }
        let has_commas = text[row..].iter().take(4096).any(|&byte| byte == b',');
        let separator = if has_commas {
            Separator::Comma
        } else {
            Separator::Space
        };
        Some(Self {
            record_start: row,
            at: row,
            style: Style::Literal(separator),
            ending: Ending::ClosingBracket,
        })
    }
}

/// The rows of a grid: for a literal, from the first one's bracket to the last one's.
pub(super) struct Extent {
    pub text: Segment,
    /// Whether it ends as it should.
    pub is_closed: bool,
}

/// The rows of a grid that is the last one of its file, and starts `rest`.
pub(super) fn guess(rest: &Segment, start: &LargeStart) -> Result<Option<Segment>> {
    let from = rest
        .range
        .end
        .saturating_sub(TAIL_BYTES)
        .max(rest.range.start);
    let mut tail = vec![0; (rest.range.end - from) as usize];
    rest.stored.read_at(from, &mut tail)?;
    let end = match start.ending {
        Ending::ClosingBracket => match search_closer(&tail) {
            (Search::Found(end), true) => end,
            _ => return Ok(None),
        },
        // Rows of two cells look like the first line of another dungeon.
        Ending::Declared(Sizes { cols: 2, .. }) => return Ok(None),
        _ => lines::next(&tail, tail.trim_ascii_end().len()),
    };
    Ok(Some(Segment {
        range: rest.range.start..from + end as u64,
        ..rest.clone()
    }))
}

/// Takes the rows that the stream starts with.
pub(super) fn find(
    stream: &mut Stream<'_>,
    start: &LargeStart,
    allowance: usize,
    stop: &Stop<'_>,
) -> Result<Extent> {
    let mut is_closed = true;
    let mut lines = LineSearch::default();
    let text = stream.keep_until(allowance, stop, |text, is_last| match start.ending {
        Ending::ClosingBracket => {
            let search;
            (search, is_closed) = search_closer(text);
            search
        }
        Ending::EndOfInput => Search::NotBefore(text.len()),
        Ending::BlankLine => lines.search(text, is_last, |line, _| csv::is_blank(line)),
        Ending::Declared(sizes) => lines.search(text, is_last, |line, rows| {
            !csv::is_filler(line) && sizes.is_ended_by(line, rows)
        }),
    })?;
    Ok(Extent { text, is_closed })
}

/// Looks for the first row that no other follows. Also returns whether the grid's bracket does.
fn search_closer(text: &[u8]) -> (Search, bool) {
    for at in memchr2_iter(b'[', b']', text) {
        let mut next = skip_space(text, at + 1);
        if text[at] == b']' && byte(text, next) == b',' {
            next = skip_space(text, next + 1);
        }
        match (text[at], text.get(next)) {
            (_, None) if text.len() - at < LONG => return (Search::NotBefore(at), false),
            // Rows need something between them.
            (b']', Some(b'[')) if next == at + 1 => return (Search::Found(next), false),
            (b']', Some(b'[')) => match text.get(skip_space(text, next + 1)) {
                // That is no row, but the next record.
                Some(b'[') => return (Search::Found(at + 1), false),
                None if text.len() - at < LONG => return (Search::NotBefore(at), false),
                _ => {}
            },
            (b']', follows) => return (Search::Found(at + 1), follows == Some(&b']')),
            (_, Some(b'[') | None) => return (Search::Found(at), false),
            _ => {}
        }
    }
    (Search::NotBefore(text.len()), false)
}

/// A search for the first line that ends a block of rows.
#[derive(Default)]
struct LineSearch {
    rows: u64,
    /// Whether the next text starts inside a long row, which has been counted.
    is_in_row: bool,
}

impl LineSearch {
    fn search(
        &mut self,
        text: &[u8],
        is_last: bool,
        ends_block: impl Fn(&[u8], u64) -> bool,
    ) -> Search {
        let whole_lines = if is_last { text } else { lines::complete(text) };
        for (start, line) in lines::from(whole_lines, 0) {
            if std::mem::take(&mut self.is_in_row) {
                continue;
            }
            if ends_block(line, self.rows) {
                return Search::Found(start);
            }
            if !csv::is_filler(line) {
                self.rows += 1;
            }
        }
        if text.len() - whole_lines.len() < LONG {
            return Search::NotBefore(whole_lines.len());
        }
        if !std::mem::replace(&mut self.is_in_row, true) {
            self.rows += 1;
        }
        // A CRLF may be just starting.
        Search::NotBefore(text.len() - 3)
    }
}
