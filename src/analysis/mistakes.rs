//! The known wrong methods. A new one is one entry at the end of the table, with its algorithm in
//! `methods`.

use std::fmt;
use std::marker::PhantomData;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::methods;
use super::names::find_by_name;
use super::rooms::Rooms;
use crate::error::{Error, Result};
use crate::solve::Int;

struct Entry<N> {
    name: &'static str,
    description: &'static str,
    /// What the method gives, from the rooms and the right answer.
    gives: fn(&Rooms<'_>, N) -> Result<N>,
}

/// The table exists once for each integer that its methods can run in.
struct Table<N>(PhantomData<N>);

impl<N: Int> Table<N> {
    const ENTRIES: &[Entry<N>] = &[
        Entry {
            name: "forward-min-need",
            description: "works from the start and keeps, for each room, only the route that has needed least so far",
            gives: |rooms, _| methods::forward_min_need(rooms),
        },
        Entry {
            name: "forward-max-sum",
            description: "works from the start and keeps, for each room, only the route with the most health",
            gives: |rooms, _| methods::forward_max_sum(rooms),
        },
        Entry {
            name: "split-tables",
            description: "keeps the best total and the best low point in two tables, \
                so they come from different routes",
            gives: |rooms, _| methods::split_tables(rooms),
        },
        Entry {
            name: "greedy",
            description: "always steps to the larger neighbour",
            gives: |rooms, _| methods::greedy(rooms, |_, _| {}),
        },
        Entry {
            name: "final-sum-only",
            description: "looks only at the best total, and misses a death on the way",
            gives: |rooms, _| methods::final_sum_only(rooms),
        },
        Entry {
            name: "no-clamp",
            description: "leaves `max(1, ...)` out of the recurrence, so a later potion pays for an earlier death",
            gives: |rooms, _| methods::no_clamp(rooms),
        },
        Entry {
            name: "zero-is-alive",
            description: "lets the knight live at 0 health, so it is one too low",
            gives: |_, answer| Ok(answer - N::ONE),
        },
        Entry {
            name: "zero-padding",
            description: "takes the need outside the grid as 0, so the knight may leave through a wall",
            gives: |rooms, _| methods::zero_padded(rooms, N::min),
        },
        Entry {
            name: "max-for-min",
            description: "takes the larger of the two needs, so it plans for the worst route",
            gives: |rooms, _| methods::zero_padded(rooms, N::max),
        },
        Entry {
            name: "worst-cell",
            description: "plans only for the single worst room",
            gives: |rooms, _| methods::worst_cell(rooms),
        },
        Entry {
            name: "capped-search",
            description: "searches for the answer only up to 2000, and gives -1 past that",
            gives: |_, answer| Ok(methods::capped_search(answer)),
        },
    ];
}

/// A wrong method that people really write. It is printed, parsed and serialized as its name.
///
/// ```
/// let mistake: dungeondp::Mistake = "greedy".parse()?;
/// assert_eq!(mistake.description(), "always steps to the larger neighbour");
/// # Ok::<(), dungeondp::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Mistake(u8);

impl Mistake {
    pub(crate) const COUNT: usize = Table::<i64>::ENTRIES.len();

    /// Every known mistake. Later releases may add to them.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        (0..Self::COUNT as u8).map(Self)
    }

    /// The name in results and options.
    pub fn name(self) -> &'static str {
        Table::<i64>::ENTRIES[self.index()].name
    }

    /// What the method does, as the rest of a sentence about it.
    pub fn description(self) -> &'static str {
        Table::<i64>::ENTRIES[self.index()].description
    }

    /// For constants: a name that is not in the table fails to compile.
    pub(crate) const fn named(name: &str) -> Self {
        let entries = Table::<i64>::ENTRIES;
        let mut index = 0;
        // `==` on text is not yet allowed in a `const fn`.
        while !entries[index].name.eq_ignore_ascii_case(name) {
            index += 1;
        }
        Self(index as u8)
    }

    pub(crate) fn index(self) -> usize {
        self.0.into()
    }

    /// What the method gives for a dungeon whose right answer is `answer`.
    #[inline]
    pub(crate) fn gives(self, rooms: &Rooms<'_>, answer: i64) -> Result<i128> {
        if rooms.fits_64_bits() {
            let method = Table::<i64>::ENTRIES[self.index()].gives;
            method(rooms, answer).map(i128::from)
        } else {
            let method = Table::<i128>::ENTRIES[self.index()].gives;
            method(rooms, answer.into())
        }
    }
}

impl fmt::Display for Mistake {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl fmt::Debug for Mistake {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Mistake {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        find_by_name("mistake", Self::all(), name)
    }
}

impl Serialize for Mistake {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl<'de> Deserialize<'de> for Mistake {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        name.parse().map_err(de::Error::custom)
    }
}
