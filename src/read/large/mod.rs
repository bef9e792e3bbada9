//! Grids whose text is too large for a chunk. They are parsed in parallel, and stay in their file.
//!
//! This is a fast path like the others: it takes a clean grid whole, or declines it and leaves the
//! text to the general reader. Its own account of the fault counts only if that text is too long
//! for memory.

mod extent;
mod parts;
mod read;
pub(crate) mod store;

use std::sync::Arc;

pub(crate) use extent::{Ending, LargeStart};
pub(crate) use parts::Style;

use self::extent::Extent;
use self::read::Region;
use super::input::stream::{Segment, Stream};
use super::mapper::Context;
use super::node::{Gap, LargeGrid};
use super::record::Failure;
use super::text::literal;
use crate::error::{Error, Result};
use crate::runtime::pipeline::Stop;
use crate::text::lines;

pub(super) enum Outcome {
    /// The stream's buffer now has this gap.
    Read(Gap),
    /// The stream is as it was.
    Declined(Failure),
}

pub(super) struct LargeReader {
    context: Arc<Context>,
    /// Whether to try first if the grid fills the rest of its file, which saves a search for its
    /// end. If that fails once, it would again.
    may_guess: bool,
}

impl LargeReader {
    pub fn new(context: &Arc<Context>) -> Self {
        Self {
            context: Arc::clone(context),
            may_guess: true,
        }
    }

    /// Reads the grid at `start` of the stream's buffer. `held` bytes of other grids are in memory.
    pub fn read(
        &mut self,
        stream: &mut Stream<'_>,
        start: &LargeStart,
        held: u64,
        stop: &Stop<'_>,
    ) -> Result<Outcome> {
        let mut lead = stream.buffered()[..start.at].to_vec();
        stream.discard(start.at);
        let region = Region {
            context: &self.context,
            start,
            first_row: start.style.first_row(stream.buffered()).map(<[u8]>::to_vec),
            allowance: (self.context.engine.memory / 8).saturating_sub(held as usize),
            stop,
        };

        let mut guessed = None;
        if std::mem::take(&mut self.may_guess)
            && let Some(rest) = stream.rest_of_file()
            && let Some(text) = extent::guess(&rest, start)?
        {
            guessed = Some((region.read(&text, true)?, text));
        }
        let (grid, text) = match guessed {
            Some((Ok(grid), text)) => {
                stream.seek(text.range.end);
                (Ok(grid), text)
            }
            guessed => {
                let Extent { text, is_closed } =
                    extent::find(stream, start, region.allowance, stop)?;
                let grid = match guessed {
                    Some((failed, guess)) if guess.range == text.range => failed,
                    _ => region.read(&text, false)?,
                };
                (grid.and_then(|grid| closed(grid, is_closed)), text)
            }
        };

        let outcome = match grid.and_then(with_rooms) {
            Ok(grid) => Outcome::Read(leave_gap(grid, start.style, &mut lead)),
            Err(mut failure) => {
                stream.rewind(text);
                failure.offset = start.record_start;
                failure.lines_on += lines::count(&lead[failure.offset..]);
                if failure.error.row().is_none() && matches!(start.ending, Ending::Declared(_)) {
                    failure.lines_on = 0;
                }
                Outcome::Declined(failure)
            }
        };
        stream.put_back(&lead);
        Ok(outcome)
    }
}

fn closed(grid: LargeGrid, is_closed: bool) -> Result<LargeGrid, Failure> {
    if is_closed {
        return Ok(grid);
    }
    Err(Failure {
        offset: 0,
        lines_on: grid.lines,
        error: Error::invalid(literal::CUT_SHORT),
    })
}

/// Rows that hold only their labels are left to the general reader, so no large grid is empty.
fn with_rooms(grid: LargeGrid) -> Result<LargeGrid, Failure> {
    if grid.cells.shape().is_empty() {
        return Err(Failure::new(0, Error::invalid("the rows have no cells")));
    }
    Ok(grid)
}

/// The gap for a grid that follows `lead`. A literal's first and last brackets stay in the text.
fn leave_gap(mut grid: LargeGrid, style: Style, lead: &mut Vec<u8>) -> Gap {
    let mut at = lead.len();
    if let Style::Literal(_) = style {
        let Segment { range, .. } = &mut grid.text;
        *range = range.start + 1..range.end - 1;
        lead.extend(b"[]");
        at += 1;
    }
    Gap {
        at,
        grid: Arc::new(grid),
    }
}
