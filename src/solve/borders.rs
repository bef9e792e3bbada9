//! The values from which a sweep starts.

use std::ops::Range;

use super::rule::{self, Int};

/// The values just outside a rectangle, on the two sides where a sweep comes in.
#[derive(Clone, Copy)]
pub(super) struct Borders<'a, N> {
    /// One for each column, or `None` at the edge of the grid.
    pub across: Option<&'a [N]>,
    /// One for each row, or `None` at the edge of the grid.
    pub side: Option<&'a [N]>,
}

impl<N: Int> Borders<'_, N> {
    /// Those of a rectangle that has the last room.
    pub const CORNER: Self = Self {
        across: None,
        side: None,
    };

    /// Whether the rectangle has the room where a sweep of the whole grid starts.
    #[inline]
    pub fn is_corner(&self) -> bool {
        self.across.is_none() && self.side.is_none()
    }

    /// Appends the values beyond `cols`, of a rectangle that is `width` wide.
    pub fn across_into(&self, cols: Range<usize>, width: usize, out: &mut Vec<N>) {
        if let Some(values) = self.across {
            return out.extend(&values[cols]);
        }
        let start = out.len();
        out.resize(start + cols.len(), rule::wall());
        let corner = rule::nth(0, width);
        if self.is_corner() && cols.contains(&corner) {
            out[start + corner - cols.start] = N::ZERO;
        }
    }

    pub fn side_into(&self, rows: Range<usize>, out: &mut Vec<N>) {
        match self.side {
            Some(values) => out.extend(&values[rows]),
            None => out.resize(out.len() + rows.len(), rule::wall()),
        }
    }
}
