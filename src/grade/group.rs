//! The groups that scores are broken down by.

use std::convert::Infallible;
use std::fmt;
use std::str::FromStr;

use crate::analysis::rate::Tier;
use crate::read::value::Value;
use crate::text::number;

/// What `--by` names.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum GroupBy {
    Tier,
    Size,
    Rows,
    Cols,
    /// The id. Only the report on a class asks for this.
    Puzzle,
    /// A field of the puzzles, or a path.
    Field(String),
}

impl FromStr for GroupBy {
    type Err = Infallible;

    fn from_str(name: &str) -> Result<Self, Infallible> {
        Ok(match name.to_ascii_lowercase().as_str() {
            "tier" => Self::Tier,
            "size" => Self::Size,
            "rows" => Self::Rows,
            "cols" => Self::Cols,
            _ => Self::Field(name.to_owned()),
        })
    }
}

impl GroupBy {
    pub fn path(&self) -> Option<&str> {
        match self {
            Self::Field(path) => Some(path),
            _ => None,
        }
    }

    pub fn name(&self) -> &str {
        match self {
            Self::Tier => "tier",
            Self::Size => "size",
            Self::Rows => "rows",
            Self::Cols => "cols",
            Self::Puzzle => "puzzle",
            Self::Field(name) => name,
        }
    }
}

/// Groups sort as people expect: tiers by difficulty, sizes by rooms, and 9 before 10.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Group {
    Tier(Tier),
    Size {
        rooms: u64,
        rows: usize,
        cols: usize,
    },
    Number(i64),
    Text(String),
    /// The puzzles that lack the field.
    None,
}

impl Group {
    pub fn of_value(value: Value<'_>) -> Self {
        if value.is_null() {
            return Self::None;
        }
        let text = value.text();
        match number::plain(text.as_bytes()) {
            Some(number) if number.to_string() == text => Self::Number(number),
            _ => Self::Text(text.into_owned()),
        }
    }
}

impl fmt::Display for Group {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Tier(tier) => tier.fmt(f),
            Self::Size { rows, cols, .. } => write!(f, "{rows}x{cols}"),
            Self::Number(number) => number.fmt(f),
            Self::Text(text) => text.fmt(f),
            Self::None => f.write_str("(none)"),
        }
    }
}
