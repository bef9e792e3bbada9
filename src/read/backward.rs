//! Reads a large grid from the end of its file, on the guess that it fills the rest of it.
//!
//! The solver climbs from the last row, so it can then run in the one pass that also checks the text. At the first
//! surprise the guess is dropped, and the text is read forward, which alone words errors.

use std::fs::File;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::part::{Edges, Style};
use super::store::Store;
use crate::error::{Error, Result};
use crate::grid::Shape;
use crate::grid::cells::{Buffer, Cells, Width};
use crate::runtime::engine::Engine;
use crate::runtime::large::{Bands, Climb};
use crate::runtime::monitor::Stage;
use crate::runtime::pool::BufferPool;
use crate::sys::disk;
use crate::text::lines;
use crate::text::scan::Scanner;

/// How much of the file's end is searched for the grid's.
const TAIL: u64 = 4 << 10;

/// A grid that has been read and solved.
pub(super) struct Climbed {
    pub store: Store,
    pub bytes: u64,
    pub lines: u64,
}

struct Text<'a> {
    engine: &'a Engine,
    file: &'a File,
    style: Style,
    /// Where the grid lies in the file.
    range: Range<u64>,
    band_size: u64,
    /// No row is longer, or the guess is dropped.
    longest_row: u64,
    cols: usize,
    found: Vec<OnceLock<Band>>,
    scratch: BufferPool<Option<(Buffer<u8>, Scanner)>>,
    progress: Stage<'a>,
}

struct Band {
    /// The bytes and the cells of each part.
    parts: Vec<(Range<u64>, u64)>,
    lines: u64,
    width: Width,
}

/// `rest` is the file from the grid's first row on, and `head` the start of it.
pub(super) fn read(
    engine: &Engine,
    name: &str,
    style: Style,
    (file, rest): &(Arc<File>, Range<u64>),
    head: &[u8],
    climb: Climb,
) -> Option<Climbed> {
    let first_row = &head[..1 + style.first_row_start(head.get(1..)?)?];
    let (shape, _) = style.parse(
        first_row,
        Edges::default(),
        &mut Scanner::new(engine.kernel),
        &mut Cells::default(),
    );
    let (range, row) = (
        rest.start..end_of_grid(file, rest, style)?,
        first_row.len() as u64,
    );
    let most = (engine.memory / 16 / (engine.threads + 1)) as u64;
    let band_size = (row * (engine.sizes.tile_rows as u64 / 2).max(4))
        .max(engine.sizes.chunk as u64)
        .min(most);
    let longest_row = row + row / 4 + 64;
    let bands = (range.end - range.start) / band_size.max(1);
    if shape.rows != 1
        || shape.cols == 0
        || band_size < 2 * longest_row
        || !(1..1 << 22).contains(&bands)
    {
        return None;
    }
    let progress = engine
        .monitor
        .cells
        .stage((range.end - range.start) / row * shape.cols as u64);
    let found = (0..bands).map(|_| OnceLock::new()).collect();
    let text = Text {
        engine,
        file,
        style,
        range,
        band_size,
        longest_row,
        cols: shape.cols,
        found,
        scratch: BufferPool::default(),
        progress,
    };

    let mut store = Store::in_text(name, 0, Arc::clone(file), style, engine.kernel);
    store.answer = Some(climb(engine, &text).ok()?);
    let (mut cells, mut lines) = (0, 0);
    for band in text.found {
        let band = band.into_inner()?;
        lines += band.lines;
        for (bytes, count) in band.parts {
            store.push_text(bytes, Edges::default(), count, band.width);
            cells += count;
        }
    }
    store.shape = Shape::new((cells / shape.cols as u64) as usize, shape.cols);
    Some(Climbed {
        store,
        bytes: text.range.end - text.range.start,
        lines,
    })
}

/// Where the last grid of the file ends.
fn end_of_grid(file: &File, rest: &Range<u64>, style: Style) -> Option<u64> {
    let from = rest.end.saturating_sub(TAIL).max(rest.start);
    let mut tail = vec![0; (rest.end - from) as usize];
    disk::read_at(file, from, &mut tail).ok()?;
    let end = match style {
        Style::Literal { .. } => memchr::memmem::find(&tail, b"]]")? + 2,
        Style::Rows(_) => lines::next(&tail, tail.trim_ascii_end().len()),
    };
    Some(from + end as u64)
}

impl Text<'_> {
    fn parse(
        &self,
        index: usize,
        bytes: &mut Buffer<u8>,
        scanner: &mut Scanner,
        cells: &mut Cells,
    ) -> Option<Band> {
        let (from, is_last) = (
            self.range.start + index as u64 * self.band_size,
            index + 1 == self.found.len(),
        );
        let to = if is_last {
            self.range.end
        } else {
            from + self.band_size + self.longest_row
        };
        let text = bytes.spare((to - from) as usize);
        disk::read_at(self.file, from, text).ok()?;
        // Two neighbours search the same bytes, and so agree on the row that parts them.
        let row_after = |at: usize| {
            Some(
                at + self
                    .style
                    .first_row_start(&text[at..at + self.longest_row as usize])?,
            )
        };
        let start = if index == 0 { 0 } else { row_after(0)? };
        let end = if is_last {
            text.len()
        } else {
            row_after(self.band_size as usize)?
        };

        let (mut parts, mut lines, mut at) = (Vec::new(), 0, start);
        while at < end {
            // Parts that fit the cache are quicker to parse, now and if they are wanted again.
            let next = at + self.engine.sizes.chunk / 16 + 1;
            let stop = if next + (self.longest_row as usize) < end {
                row_after(next)?
            } else {
                end
            };
            let (shape, ending) =
                self.style
                    .parse(&text[at..stop], Edges::default(), scanner, cells);
            let closes = is_last && stop == end && matches!(self.style, Style::Literal { .. });
            if ending.ok()? != closes.then_some(stop - at) || shape.cols != self.cols {
                return None;
            }
            parts.push((from + at as u64..from + stop as u64, shape.cells()));
            lines += match self.style {
                Style::Literal { .. } => lines::census(self.engine.kernel, &text[at..stop]).lines,
                // No record follows, so comment lines need no count.
                Style::Rows(_) => shape.rows as u64,
            };
            at = stop;
        }
        self.progress.advance(cells.len() as u64);
        Some(Band {
            parts,
            lines,
            width: cells.open().width(),
        })
        .filter(|band| !band.parts.is_empty())
    }
}

impl Bands for Text<'_> {
    fn shape(&self) -> Shape {
        Shape::new(self.found.len(), self.cols)
    }

    fn load(&self, index: usize, out: &mut Cells) -> Result<()> {
        let (mut bytes, mut scanner) = self
            .scratch
            .take()
            .unwrap_or_else(|| (Buffer::default(), Scanner::new(self.engine.kernel)));
        let band = self
            .parse(index, &mut bytes, &mut scanner, out)
            .ok_or_else(|| Error::invalid("the text is not one clean grid"))?;
        self.found[index].get_or_init(|| band);
        self.scratch.put(Some((bytes, scanner)));
        Ok(())
    }
}
