//! The parts into which a run is cut, to be made on several machines.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use crate::error::{Error, Result};

/// One of several equal parts of a run, written `K/N`. The parts in order are the whole run.
///
/// ```
/// use dungeondp::Shard;
///
/// assert_eq!("2/4".parse::<Shard>()?.indices(100), 25..50);
/// assert_eq!(Shard::default().indices(100), 0..100);
/// # Ok::<(), dungeondp::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shard {
    pub(crate) part: u64,
    pub(crate) parts: u64,
}

impl Shard {
    /// Part `part` of `parts`, counted from 1.
    pub fn new(part: u64, parts: u64) -> Result<Self> {
        if part == 0 || part > parts {
            return Err(no_shard());
        }
        Ok(Self { part, parts })
    }

    /// The indices of this part of a run of `count` dungeons.
    pub fn indices(self, count: u64) -> Range<u64> {
        let end_of = |part: u64| u128::from(count) * u128::from(part) / u128::from(self.parts);
        end_of(self.part - 1) as u64..end_of(self.part) as u64
    }
}

/// The whole run, `1/1`.
impl Default for Shard {
    fn default() -> Self {
        Self { part: 1, parts: 1 }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.part, self.parts)
    }
}

impl FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let number = |text: &str| text.parse().map_err(|_| no_shard());
        let (part, parts) = text.split_once('/').ok_or_else(no_shard)?;
        Self::new(number(part)?, number(parts)?)
    }
}

fn no_shard() -> Error {
    Error::usage("a shard is K/N, with K from 1 to N")
}
