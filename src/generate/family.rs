//! The families of dungeons, and the range from which each draws its cells.

use std::fmt;
use std::str::FromStr;

use crate::error::{Error, Result, excerpt};
use crate::grid::Shape;

/// How the cells of generated dungeons are drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Family {
    /// The best route gains nothing on average, so the first rooms seldom decide the answer.
    #[default]
    Balanced,
    /// Every value within the bounds is equally likely.
    Uniform,
    /// The best route loses steadily, so the whole grid counts.
    Harsh,
    /// One route is best on every diagonal, so the answer is known without solving.
    Planted,
}

impl Family {
    pub(crate) const ALL: [Self; 4] = [Self::Balanced, Self::Uniform, Self::Harsh, Self::Planted];

    /// The name in options.
    pub fn name(self) -> &'static str {
        ["balanced", "uniform", "harsh", "planted"][self as usize]
    }

    /// The lowest and highest cell. Bounds that allow no losses or no gains are used as they are.
    pub(crate) fn range(self, shape: Shape, min: i64, max: i64) -> (i64, i64) {
        let losses = -i128::from(min);
        let share =
            |part: i128, whole: i128| ((losses * part + whole / 2) / whole).min(max.into()) as i64;
        match self {
            _ if min >= 0 || max <= 0 => (min, max),
            Self::Uniform => (min, max),
            Self::Harsh => (min, share(1, 10)),
            Self::Planted => (min, share(1, 4)),
            Self::Balanced => {
                // Zero must lie at the mean cell of the best route.
                let mean = best_route_mean(shape);
                let deepest = (i128::from(max) * mean + (ONE - mean) / 2) / (ONE - mean);
                if deepest < losses {
                    (-(deepest as i64), max)
                } else {
                    (min, share(ONE - mean, mean).max(1))
                }
            }
        }
    }
}

/// The unit of the fixed-point fractions here.
const ONE: i128 = 1 << 16;

/// The mean cell on the best route through cells that are uniform from 0 to [`ONE`]: a half where there is no
/// choice, three quarters in a huge square. The form is that of last-passage percolation; the constants are
/// fitted to simulations from 2x2 to 10,000x10,000.
fn best_route_mean(Shape { rows, cols }: Shape) -> i128 {
    let (downs, rights) = (rows as u128 - 1, cols as u128 - 1);
    let squareness = (2 * ((downs * rights) << 32).isqrt() / (downs + rights + 1)) as i128;
    let limit = 18_919 - 2_535 * squareness / ONE;
    let side = rows.min(cols).min(1 << 20) as u64;
    let side_to_two_thirds = cube_root((side * side) << 18);
    let reached = (ONE - (ONE * 6 / 5 * 64) / i128::from(side_to_two_thirds)).max(0);
    ONE / 2 + squareness * limit / ONE * reached / ONE
}

fn cube_root(value: u64) -> u64 {
    let bits = value.ilog2() / 3 + 1;
    (0..bits).rev().fold(0, |root: u64, bit| {
        if (root | 1 << bit).pow(3) <= value {
            root | 1 << bit
        } else {
            root
        }
    })
}

impl fmt::Display for Family {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Family {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let unknown = || {
            Error::usage(format_args!(
                "no family is called {}; there are {}",
                excerpt(name),
                Self::ALL.map(Self::name).join(", ")
            ))
        };
        Self::ALL
            .into_iter()
            .find(|family| family.name() == name)
            .ok_or_else(unknown)
    }
}
