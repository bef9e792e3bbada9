//! The grids in a list of lists of numbers.

use std::ops::Range;

use dungeondp::{Dtype, GridView};

use crate::fault::Fault;

/// Each of `grids` is a range of `rows`, and each of those is a range of `cells`.
pub struct Lists<'a> {
    pub grids: List<'a>,
    pub rows: List<'a>,
    pub cells: Cells<'a>,
}

pub struct List<'a> {
    pub len: usize,
    pub offsets: Offsets<'a>,
    pub validity: Option<Validity<'a>>,
}

/// Where each item's children start, and where the last one's end. Buffers need not be aligned.
pub enum Offsets<'a> {
    Small(&'a [[u8; 4]]),
    Large(&'a [[u8; 8]]),
    /// Every item has `size` children, and `skipped` items come before the first.
    Fixed {
        size: usize,
        skipped: usize,
    },
}

pub struct Cells<'a> {
    pub bytes: &'a [u8],
    pub dtype: Dtype,
    pub validity: Option<Validity<'a>>,
}

/// A bit an item, after `skipped` others. It is 0 for a null.
pub struct Validity<'a> {
    pub bits: &'a [u8],
    pub skipped: usize,
}

impl Lists<'_> {
    pub fn grid(&self, index: usize) -> Result<GridView<'_>, Fault> {
        if first_null(&self.grids.validity, index..index + 1).is_some() {
            return Err(null("a grid"));
        }
        let rows = self.grids.children(index, self.rows.len)?;
        let cell_count = self.cells.len();
        let mut first_row = 0..0;
        for (number, row) in (1..).zip(rows.clone()) {
            if first_null(&self.rows.validity, row..row + 1).is_some() {
                return Err(null("a row of cells").at(format_args!("row {number}")));
            }
            let cells = self.rows.children(row, cell_count)?;
            if let Some(col) = first_null(&self.cells.validity, cells.clone()) {
                let place = format!("row {number}, column {}", col + 1);
                return Err(null("an integer").at(place));
            }
            if number == 1 {
                first_row = cells;
            } else if cells.len() != first_row.len() {
                return Err(ragged(number, cells.len(), first_row.len()));
            }
        }
        let size = self.cells.dtype.size();
        let cols = first_row.len();
        Ok(GridView::from_bytes(
            self.cells.bytes,
            self.cells.dtype,
            first_row.start * size,
            [rows.len(), cols],
            [(cols * size) as isize, size as isize],
        )?)
    }
}

impl List<'_> {
    /// The children of item `index`, of which all the items together have `total`.
    #[inline]
    fn children(&self, index: usize, total: usize) -> Result<Range<usize>, Fault> {
        let start = self.offsets.get(index);
        let end = self.offsets.get(index + 1);
        if start > end || end > total {
            return Err(Fault::Value("the list's offsets are damaged".into()));
        }
        Ok(start..end)
    }
}

impl Offsets<'_> {
    #[inline]
    fn get(&self, index: usize) -> usize {
        match self {
            Self::Small(offsets) => i32::from_ne_bytes(offsets[index]) as usize,
            Self::Large(offsets) => i64::from_ne_bytes(offsets[index]) as usize,
            Self::Fixed { size, skipped } => (skipped + index) * size,
        }
    }
}

impl Cells<'_> {
    pub fn len(&self) -> usize {
        self.bytes.len() / self.dtype.size()
    }
}

/// Counted from the start of `items`.
#[inline]
fn first_null(validity: &Option<Validity<'_>>, mut items: Range<usize>) -> Option<usize> {
    let Validity { bits, skipped } = validity.as_ref()?;
    items.position(|item| {
        let bit = skipped + item;
        bits[bit / 8] & (1 << (bit % 8)) == 0
    })
}

/// In the words for the same fault in Python's own lists.
#[cold]
fn null(expected: &str) -> Fault {
    Fault::Type(format!("expected {expected}, found NoneType"))
}

#[cold]
fn ragged(row: usize, len: usize, cols: usize) -> Fault {
    let cells = if len == 1 { "cell" } else { "cells" };
    Fault::Value(format!(
        "row {row}: {len} {cells}, but the first row has {cols}"
    ))
}
