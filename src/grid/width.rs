//! The sizes in which cells are stored.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Width {
    #[default]
    I16,
    I32,
    I64,
}

impl Width {
    #[inline]
    pub fn of(value: i64) -> Self {
        if i16::try_from(value).is_ok() {
            Self::I16
        } else if i32::try_from(value).is_ok() {
            Self::I32
        } else {
            Self::I64
        }
    }

    pub fn of_range(low: i64, high: i64) -> Self {
        Self::of(low).max(Self::of(high))
    }

    pub fn bytes(self) -> usize {
        match self {
            Self::I16 => 2,
            Self::I32 => 4,
            Self::I64 => 8,
        }
    }
}

/// Evaluates `$body` with `$type` naming the integer type of a [`Width`].
macro_rules! with_width {
    ($width:expr, $type:ident => $body:expr) => {
        match $width {
            $crate::grid::cells::Width::I16 => {
                type $type = i16;
                $body
            }
            $crate::grid::cells::Width::I32 => {
                type $type = i32;
                $body
            }
            $crate::grid::cells::Width::I64 => {
                type $type = i64;
                $body
            }
        }
    };
}
pub(crate) use with_width;
