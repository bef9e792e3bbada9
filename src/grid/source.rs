//! Anything that can hand out rectangles of cells: memory, a file, a spool or a generator.

use std::ops::Range;
use std::sync::Arc;

use crate::error::Result;
use crate::grid::cells::{Cells, Width};
use crate::grid::hashed::Hashed;
use crate::grid::{Rect, Shape, View};

pub(crate) trait Source: Send + Sync {
    fn shape(&self) -> Shape;

    /// No cell is wider than this.
    fn width(&self) -> Width;

    /// Appends the cells of `rect` to the open grid of `out`, row after row.
    fn load(&self, rect: &Rect, out: &mut Cells) -> Result<()>;

    /// The cells themselves, if they lie in memory.
    fn resident(&self) -> Option<View<'_>> {
        None
    }

    /// The cells as formulas, if they are a hash of their place.
    fn hashed(&self) -> Option<&dyn Hashed> {
        None
    }

    /// How many cells of a row are worth fetching at once; 0 if any tile is as cheap as any other.
    fn least_run(&self) -> usize {
        0
    }

    /// The least health, if it was found while the cells were first read.
    fn known_answer(&self) -> Option<i64> {
        None
    }

    /// The transpose, if that is how the cells are stored.
    fn stored_flipped(&self) -> Option<&dyn Source> {
        None
    }
}

impl dyn Source + '_ {
    /// The cells of `rect`: in place if they lie in memory, else in `buffer`.
    #[inline]
    pub fn fetch<'a>(&'a self, rect: &Rect, buffer: &'a mut Cells) -> Result<View<'a>> {
        if let Some(view) = self.resident() {
            return Ok(view.crop(rect));
        }
        buffer.clear();
        self.load(rect, buffer)?;
        Ok(View::new(buffer.open(), rect.shape()))
    }

    /// The dungeon must have rooms.
    pub fn first_cell(&self) -> Result<i64> {
        let first_room = Shape::new(1, 1).whole();
        Ok(self.fetch(&first_room, &mut Cells::default())?.get(0, 0))
    }
}

impl Source for View<'_> {
    #[inline]
    fn shape(&self) -> Shape {
        self.shape
    }

    fn width(&self) -> Width {
        self.cells.width()
    }

    fn load(&self, rect: &Rect, out: &mut Cells) -> Result<()> {
        self.crop(rect).runs().for_each(|run| out.extend(run));
        Ok(())
    }

    #[inline]
    fn resident(&self) -> Option<View<'_>> {
        Some(*self)
    }
}

/// The cells that a plain pass over a source fetches at once.
pub(crate) const STRETCH: usize = 1 << 18;

/// Covers a shape in reading order with rectangles of at most `cells` cells: whole rows, or parts of one.
pub(crate) fn stretches(shape: Shape, cells: usize) -> impl Iterator<Item = Rect> + Send {
    let height = (cells / shape.cols.max(1)).max(1);
    let width = cells.max(1);
    (0..shape.rows).step_by(height).flat_map(move |row| {
        (0..shape.cols).step_by(width).map(move |col| Rect {
            rows: row..shape.rows.min(row + height),
            cols: col..shape.cols.min(col + width),
        })
    })
}

/// The transpose of a source.
pub(crate) struct Flipped<S>(pub S);

impl<S: Source> Source for Flipped<S> {
    fn shape(&self) -> Shape {
        self.0.shape().flipped()
    }

    fn width(&self) -> Width {
        self.0.width()
    }

    fn load(&self, rect: &Rect, out: &mut Cells) -> Result<()> {
        let mut buffer = Cells::default();
        let stored_rect = Rect {
            rows: rect.cols.clone(),
            cols: rect.rows.clone(),
        };
        let stored = (&self.0 as &dyn Source).fetch(&stored_rect, &mut buffer)?;
        for col in 0..stored.shape.cols {
            out.extend_with(
                stored.cells.width(),
                (0..stored.shape.rows).map(|row| stored.get(row, col)),
            );
        }
        Ok(())
    }

    fn stored_flipped(&self) -> Option<&dyn Source> {
        Some(&self.0)
    }
}

/// Loads `rect` from cells that lie row after row, `cols` wide, and that `read` appends by their positions.
pub(crate) fn load_runs(
    cols: usize,
    rect: &Rect,
    out: &mut Cells,
    mut read: impl FnMut(Range<u64>, &mut Cells) -> Result<()>,
) -> Result<()> {
    /// Reading this many unwanted cells is cheaper than another read.
    const GAP: usize = 1024;
    const BAND_ROWS: usize = 64;

    let at = |row: usize, col: usize| row as u64 * cols as u64 + col as u64;
    if rect.cols.len() == cols {
        return read(at(rect.rows.start, 0)..at(rect.rows.end, 0), out);
    }
    if cols - rect.cols.len() > GAP {
        return rect
            .rows
            .clone()
            .try_for_each(|row| read(at(row, rect.cols.start)..at(row, rect.cols.end), out));
    }
    let mut buffer = Cells::default();
    for first in rect.rows.clone().step_by(BAND_ROWS) {
        let rows = BAND_ROWS.min(rect.rows.end - first);
        buffer.clear();
        read(at(first, 0)..at(first + rows, 0), &mut buffer)?;
        let band = View::new(buffer.open(), Shape::new(rows, cols));
        let wanted = Rect {
            rows: 0..rows,
            cols: rect.cols.clone(),
        };
        band.load(&wanted, out)?;
    }
    Ok(())
}

/// A record's dungeon, wherever its cells are.
#[derive(Clone, Copy)]
pub(crate) enum Dungeon<'a> {
    Small(View<'a>),
    Large(&'a Arc<dyn Source>),
}

impl Dungeon<'_> {
    #[inline]
    pub fn source(&self) -> &dyn Source {
        match self {
            Self::Small(view) => view,
            Self::Large(source) => source.as_ref(),
        }
    }

    #[inline]
    pub fn shape(&self) -> Shape {
        match self {
            Self::Small(view) => view.shape,
            Self::Large(source) => source.shape(),
        }
    }
}
