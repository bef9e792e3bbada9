//! The bounds of a problem's inputs, and the shapes that a test set should have within them.

use serde::{Deserialize, Serialize};

use crate::grid::Shape;

/// What a problem statement promises about its inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Limits {
    /// The most rows; 200 by default.
    pub rows: usize,
    /// The most columns; 200 by default.
    pub cols: usize,
    /// The lowest cell; -1000 by default.
    pub min: i64,
    /// The highest cell; 1000 by default.
    pub max: i64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            rows: 200,
            cols: 200,
            min: -1000,
            max: 1000,
        }
    }
}

impl Limits {
    pub(super) fn allows_shape(&self, shape: Shape) -> bool {
        !shape.is_empty() && shape.rows <= self.rows && shape.cols <= self.cols
    }

    pub(super) fn allows_cell(&self, cell: i64) -> bool {
        (self.min..=self.max).contains(&cell)
    }
}

/// A kind of shape on which solutions often go wrong.
#[derive(Clone, Copy)]
pub(crate) enum ShapeKind {
    OneRow,
    OneColumn,
    Tall,
    Wide,
    Largest,
}

impl ShapeKind {
    pub(super) const ALL: [Self; 5] = [
        Self::OneRow,
        Self::OneColumn,
        Self::Tall,
        Self::Wide,
        Self::Largest,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::OneRow => "one row",
            Self::OneColumn => "one column",
            Self::Tall => "tall",
            Self::Wide => "wide",
            Self::Largest => "largest",
        }
    }

    pub(super) fn includes(self, shape: Shape, limits: &Limits) -> bool {
        let Shape { rows, cols } = shape;
        match self {
            Self::OneRow => rows == 1 && cols > 1,
            Self::OneColumn => cols == 1 && rows > 1,
            Self::Tall => rows > cols && cols > 1,
            Self::Wide => cols > rows && rows > 1,
            Self::Largest => rows >= limits.rows && cols >= limits.cols,
        }
    }

    /// A shape within the limits, which is of this kind if any is. Limits of 1x200 allow no tall
    /// one, for example.
    pub fn example(self, limits: &Limits) -> Shape {
        const LONG_SIDE: usize = 9;
        const SHORT_SIDE: usize = 3;
        let rows = limits.rows.min(LONG_SIDE);
        let cols = limits.cols.min(LONG_SIDE);
        let shorter_than = |side: usize| side.saturating_sub(1).min(SHORT_SIDE);
        match self {
            Self::OneRow => Shape::new(1, cols),
            Self::OneColumn => Shape::new(rows, 1),
            Self::Tall => Shape::new(rows, cols.min(shorter_than(rows))),
            Self::Wide => Shape::new(rows.min(shorter_than(cols)), cols),
            Self::Largest => Shape::new(limits.rows, limits.cols),
        }
    }

    pub(super) fn is_possible(self, limits: &Limits) -> bool {
        self.includes(self.example(limits), limits)
    }
}
