//! Matrices: numbers only, one grid row a line, with blank lines between dungeons.

use super::decoder::Decoder;
use super::labels;
use super::rows::{self, Dialect, Rows};
use crate::text::lines;
use crate::text::number;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Matrix {
    pub dialect: Dialect,
    /// Whether the first block has a title, or a header. Only then may the others.
    pub titled: bool,
    pub header: bool,
}

impl Matrix {
    /// Where the first row of the next dungeon starts.
    pub fn first_row(&self, text: &[u8], mut at: usize) -> usize {
        // The first block's title and header are not part of the first chunk, and later chunks start with a blank line.
        let (mut after_blank, mut may_be_header) = (false, self.header);
        while at < text.len() {
            if rows::is_blank(text, at) {
                (after_blank, may_be_header) = (!self.dialect.spans_blanks, self.header);
            } else if !rows::is_comment(text, at) {
                if !after_blank || !self.header && (!self.titled || number::starts_at(text, at)) {
                    break;
                }
                let line = &text[at..lines::end(text, at)];
                let cells = rows::split(line, self.dialect.settled(line).delimiter.unwrap_or(b','));
                let cells = cells.get(self.dialect.margin..).unwrap_or_default();
                if may_be_header
                    && (labels::header_corner(cells).is_some() || labels::count_from_zero(cells))
                {
                    may_be_header = false;
                } else if !self.titled || labels::is_bad_row(cells, 0) {
                    break;
                }
            }
            at = lines::next(text, at);
        }
        at
    }

    /// The start of the first blank line in any stretch of the file.
    pub fn first_seam(&self, text: &[u8]) -> Option<usize> {
        self.seams(text, lines::next(text, 0)).next()
    }

    /// The end of the last dungeon that is surely whole, or 0.
    pub fn cut(&self, text: &[u8]) -> usize {
        let near_end = lines::next(text, text.len().saturating_sub(16 << 10));
        self.seams(text, near_end)
            .last()
            .or_else(|| self.seams(text, 0).last())
            .unwrap_or(0)
    }

    fn seams(&self, text: &[u8], from: usize) -> impl Iterator<Item = usize> {
        let text = if self.dialect.spans_blanks {
            &[]
        } else {
            lines::complete(text)
        };
        lines::from(text, from.min(text.len()))
            .map(|(start, _)| start)
            .filter(move |&start| rows::is_blank(text, start))
    }

    pub fn decode(&self, decoder: &mut Decoder<'_>) {
        let text = decoder.text;
        let mut start = self.first_row(text, 0);
        while start < text.len() {
            let mut rows = Rows::new(
                text,
                self.dialect.settled(&text[start..]),
                &mut decoder.scanner,
                &mut decoder.batch.cells,
            );
            let (shape, end) = match rows.block(start) {
                Ok(blank) => (Ok(rows.shape), blank),
                Err(flaw) => (
                    Err(flaw),
                    block_end(text, start).filter(|_| !self.dialect.spans_blanks),
                ),
            };
            let end = end.unwrap_or(text.len());
            decoder.bare(start..end, shape, None);
            start = self.first_row(text, end);
        }
    }
}

/// The first blank line after the line at `at`.
pub(crate) fn block_end(text: &[u8], at: usize) -> Option<usize> {
    lines::from(text, at)
        .skip(1)
        .map(|(start, _)| start)
        .find(|&start| rows::is_blank(text, start))
}
