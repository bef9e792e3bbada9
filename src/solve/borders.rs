//! The values from which a sweep starts.

use std::ops::Range;

use super::rule::{Int, Rule};

/// The values just outside a rectangle, on the two sides where a sweep comes in.
#[derive(Clone, Copy)]
pub(super) struct Borders<'a, N> {
    /// One for each column, or `None` at the edge of the grid.
    pub across: Option<&'a [N]>,
    /// One for each row, or `None` at the edge of the grid.
    pub side: Option<&'a [N]>,
    /// The value beyond the corner of the grid; it counts if both are `None`.
    pub seed: N,
}

impl<N: Int> Borders<'_, N> {
    pub fn corner(seed: N) -> Self {
        Self {
            across: None,
            side: None,
            seed,
        }
    }

    /// Whether the rectangle has the room where a sweep of the whole grid starts.
    #[inline]
    pub fn is_corner(&self) -> bool {
        self.across.is_none() && self.side.is_none()
    }

    /// Appends the values beyond `cols`, of a rectangle that is `width` wide.
    pub fn across_into<R: Rule>(&self, cols: Range<usize>, width: usize, out: &mut Vec<N>) {
        if let Some(values) = self.across {
            return out.extend(&values[cols]);
        }
        let start = out.len();
        out.resize(start + cols.len(), R::wall());
        let corner = R::nth(0, width);
        if self.is_corner() && cols.contains(&corner) {
            out[start + corner - cols.start] = self.seed;
        }
    }

    pub fn side_into<R: Rule>(&self, rows: Range<usize>, out: &mut Vec<N>) {
        match self.side {
            Some(values) => out.extend(&values[rows]),
            None => out.resize(out.len() + rows.len(), R::wall()),
        }
    }
}
