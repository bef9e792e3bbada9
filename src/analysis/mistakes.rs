//! The known wrong methods. A new one is one entry at the end of the table.
//!
//! For a route, `sum` is the running total, and `low` the least of 0 and every running total.

use std::fmt;
use std::hint::select_unpredictable;
use std::str::FromStr;

use super::rooms::Rooms;
use crate::error::{Error, Result, excerpt};
use crate::solve::Int;

struct Entry<N> {
    name: &'static str,
    description: &'static str,
    /// What the method gives, from the rooms and the right answer.
    gives: fn(&Rooms<'_>, N) -> Result<N>,
}

/// The table exists once for each integer that its methods can run in.
struct Table<N>(N);

impl<N: Int> Table<N> {
    const ENTRIES: &[Entry<N>] = &[
        Entry {
            name: "forward-min-need",
            description: "works from the start and keeps, for each room, only the route that has needed least so far",
            gives: |rooms, _| {
                Ok(N::ONE - forward(rooms, keeping(|(low, sum): (N, N)| (low, sum)))?.0)
            },
        },
        Entry {
            name: "forward-max-sum",
            description: "works from the start and keeps, for each room, only the route with the most health",
            gives: |rooms, _| {
                Ok(N::ONE - forward(rooms, keeping(|(low, sum): (N, N)| (sum, low)))?.0)
            },
        },
        Entry {
            name: "split-tables",
            description: "keeps the best total and the best low point in two tables, \
                so they come from different routes",
            gives: |rooms, _| Ok(N::ONE - forward(rooms, best_of_each::<N>)?.0),
        },
        Entry {
            name: "greedy",
            description: "always steps to the larger neighbour",
            gives: |rooms, _| greedy(rooms, |_| {}),
        },
        Entry {
            name: "final-sum-only",
            description: "looks only at the best total, and misses a death on the way",
            gives: |rooms, _| Ok((N::ONE - best_total::<N>(rooms)?).max(N::ONE)),
        },
        Entry {
            name: "no-clamp",
            description: "leaves `max(1, ...)` out of the recurrence, so a later potion pays for an earlier death",
            gives: |rooms, _| Ok(N::ONE - best_total(rooms)?),
        },
        Entry {
            name: "zero-is-alive",
            description: "lets the knight live at 0 health, so it is one too low",
            gives: |_, answer| Ok(answer - N::ONE),
        },
        Entry {
            name: "zero-padding",
            description: "takes the need outside the grid as 0, so the knight may leave through a wall",
            gives: |rooms, _| zero_padded(rooms, N::min),
        },
        Entry {
            name: "max-for-min",
            description: "takes the larger of the two needs, so it plans for the worst route",
            gives: |rooms, _| zero_padded(rooms, N::max),
        },
        Entry {
            name: "worst-cell",
            description: "plans only for the single worst room",
            gives: |rooms, _| {
                let mut worst = 0;
                rooms.each_band(false, |cells| {
                    worst = cells.iter().fold(worst, |worst, &cell| worst.min(cell))
                })?;
                Ok(N::ONE - N::of(worst))
            },
        },
        Entry {
            name: "capped-search",
            description: "searches for the answer only up to 2000, and gives -1 past that",
            gives: |_, answer| {
                Ok(if answer <= N::of(2000) {
                    answer
                } else {
                    -N::ONE
                })
            },
        },
    ];
}

/// A wrong method that people really write.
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
        let mut index = 0;
        while !Table::<i64>::ENTRIES[index]
            .name
            .as_bytes()
            .eq_ignore_ascii_case(name.as_bytes())
        {
            index += 1;
        }
        Self(index as u8)
    }

    pub(crate) fn index(self) -> usize {
        self.0.into()
    }

    #[inline]
    pub(crate) fn gives(self, rooms: &Rooms<'_>, answer: i64) -> Result<i128> {
        match rooms.fits_64_bits() {
            true => (Table::<i64>::ENTRIES[self.index()].gives)(rooms, answer).map(i128::from),
            false => (Table::<i128>::ENTRIES[self.index()].gives)(rooms, answer.into()),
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
        Self::all()
            .find(|mistake| mistake.name() == name)
            .ok_or_else(|| {
                let names: Vec<_> = Self::all().map(Self::name).collect();
                Error::usage(format_args!(
                    "no mistake is called {}; there are {}",
                    excerpt(name),
                    names.join(", ")
                ))
            })
    }
}

/// Folds a value for each room from the start. `enter` gets those above and to the left, and the cell. At an
/// edge it gets the one neighbour twice, and in the first room the default.
#[inline(always)]
fn forward<N: Int, T: Copy + Default>(
    rooms: &Rooms<'_>,
    enter: impl Fn(T, T, N) -> T,
) -> Result<T> {
    rooms.roll::<N, T>(
        false,
        T::default(),
        #[inline(always)]
        |is_first_row, row, above| {
            let mut left = above[0];
            for (value, &cell) in above.iter_mut().zip(row) {
                left = enter(if is_first_row { left } else { *value }, left, N::of(cell));
                *value = left;
            }
            left
        },
    )
}

/// Keeps one `(low, sum)` for each room: the greater by `key`, after adding the cell.
#[inline(always)]
fn keeping<N: Int>(key: impl Fn((N, N)) -> (N, N)) -> impl Fn((N, N), (N, N), N) -> (N, N) {
    move |above, left, cell| {
        let [one, other] = [above, left].map(|(low, sum)| (low.min(sum + cell), sum + cell));
        let (one_key, other_key) = (key(one), key(other));
        let is_greater =
            (one_key.0 > other_key.0) | (one_key.0 == other_key.0) & (one_key.1 > other_key.1);
        (
            select_unpredictable(is_greater, one.0, other.0),
            select_unpredictable(is_greater, one.1, other.1),
        )
    }
}

#[inline(always)]
fn best_of_each<N: Int>(above: (N, N), left: (N, N), cell: N) -> (N, N) {
    let sum = above.1.max(left.1) + cell;
    (above.0.max(left.0).min(sum), sum)
}

fn best_total<N: Int>(rooms: &Rooms<'_>) -> Result<N> {
    rooms.remembered_total(|| forward(rooms, |above: N, left: N, cell: N| above.max(left) + cell))
}

#[inline(always)]
fn zero_padded<N: Int>(rooms: &Rooms<'_>, pick: impl Fn(N, N) -> N) -> Result<N> {
    rooms.roll::<N, N>(
        true,
        N::ZERO,
        #[inline(always)]
        |is_last_row, row, below| {
            // Both neighbours of the last room are 1, so that either pick gives 1.
            let mut right = N::of(is_last_row);
            below[below.len() - 1] = below[below.len() - 1] + right;
            for (need, &cell) in below.iter_mut().zip(row).rev() {
                right = (pick(*need, right) - N::of(cell)).max(N::ONE);
                *need = right;
            }
            right
        },
    )
}

/// The cost of the greedy route. `moved` is told of each move whether it goes right.
pub(crate) fn greedy<N: Int>(rooms: &Rooms<'_>, mut moved: impl FnMut(bool)) -> Result<N> {
    let (mut low, mut sum) = (N::ZERO, N::ZERO);
    let mut enter = |cell: i64| {
        sum = sum + N::of(cell);
        low = low.min(sum);
    };
    let mut col = 0;
    rooms.each_row_with_next(|here, below| {
        enter(here[col]);
        while here
            .get(col + 1)
            .is_some_and(|&right| below.is_none_or(|below| right >= below[col]))
        {
            col += 1;
            enter(here[col]);
            moved(true);
        }
        below.inspect(|_| moved(false));
    })?;
    Ok(N::ONE - low)
}
