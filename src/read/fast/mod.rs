//! The one fast path, for lines of JSON and rows of a table.
//!
//! It takes a clean record whole, with its grid through the vector scanner, or declines it and
//! leaves no trace. It words no errors. The general reader is complete without it, as
//! `--kernel scalar` shows, and a property test holds the two equal.

mod json;
mod table;

pub(crate) use json::JsonShortcut;
pub(crate) use table::TableShortcut;

use super::mapper::Mapper;
use crate::grid::Shape;
use crate::text::lines::byte;
use crate::text::scan::Spelling;

/// A grid of this many bytes is worth leaving out of its chunk's census.
const LONG_GRID: usize = 4 << 10;

struct CleanGrid {
    shape: Shape,
    /// Just after its closing bracket.
    end: usize,
}

/// Scans the grid at `at` into the batch's open grid. If it is not clean, some cells may be left.
#[inline(always)]
fn clean_grid(mapper: &mut Mapper<'_>, at: usize) -> Option<CleanGrid> {
    let text = mapper.text;
    if byte(text, at) != b'[' {
        return None;
    }
    let taken = mapper.parsers.scanner.rows(
        Spelling::Nested(b'['),
        text,
        at + 1,
        0,
        &mut mapper.batch.cells,
    );
    let is_closed = taken.rows > 0 && byte(text, taken.last_end + 1) == b']';
    if !is_closed {
        return None;
    }
    let end = taken.last_end + 2;
    if end - at >= LONG_GRID {
        mapper.long_grids.push(at..end);
    }
    Some(CleanGrid {
        shape: Shape::new(taken.rows, taken.cols),
        end,
    })
}
