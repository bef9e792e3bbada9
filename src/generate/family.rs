//! The families of dungeons, and the range from which each draws its cells.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::analysis::names::find_by_name;
use crate::error::{Error, Result};
use crate::grid::Shape;

/// How the cells of generated dungeons are drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Family {
    /// The best route gains nothing on average, so the first rooms decide far fewer answers than in
    /// [`Uniform`](Self::Uniform).
    #[default]
    Balanced,
    /// Every value within the bounds is equally likely.
    Uniform,
    /// The best route loses steadily, so the whole grid counts.
    Harsh,
    /// One route is best on every diagonal, so the answer is known without solving.
    Planted,
    /// The first half only loses and the second only gains, so the best total is not the best route.
    Valley,
}

impl Family {
    pub(crate) const ALL: [Self; 5] = [
        Self::Balanced,
        Self::Uniform,
        Self::Harsh,
        Self::Planted,
        Self::Valley,
    ];

    /// The name in options.
    pub fn name(self) -> &'static str {
        match self {
            Self::Balanced => "balanced",
            Self::Uniform => "uniform",
            Self::Harsh => "harsh",
            Self::Planted => "planted",
            Self::Valley => "valley",
        }
    }

    /// Whether a cell depends on its place, and is not just drawn from the range.
    pub(crate) fn has_pattern(self) -> bool {
        matches!(self, Self::Planted | Self::Valley)
    }

    /// The lowest and highest cell. Bounds that allow no losses or no gains are used as they are.
    pub(crate) fn range(self, shape: Shape, min: i64, max: i64) -> (i64, i64) {
        if min >= 0 || max <= 0 {
            return (min, max);
        }
        let worst_loss = -i128::from(min);
        let up_to_max = |gain: i128| gain.min(max.into()) as i64;
        match self {
            Self::Uniform => (min, max),
            Self::Harsh => (min, up_to_max(divide_rounding(worst_loss, 10))),
            Self::Planted => (min, up_to_max(divide_rounding(worst_loss, 4))),
            Self::Valley => (-up_to_max(worst_loss), up_to_max(worst_loss)),
            Self::Balanced => {
                // Zero must lie at the mean cell of the best route. That fixes the ratio of losses
                // to gains, so one bound is kept and the other is pulled in.
                let loss_share = best_route_mean(shape);
                let gain_share = ONE - loss_share;
                let loss_to_match_max = divide_rounding(i128::from(max) * loss_share, gain_share);
                if loss_to_match_max < worst_loss {
                    return (-(loss_to_match_max as i64), max);
                }
                let gain_to_match_min = divide_rounding(worst_loss * gain_share, loss_share);
                (min, up_to_max(gain_to_match_min).max(1))
            }
        }
    }
}

/// Divides two positive numbers, to the nearest integer.
fn divide_rounding(dividend: i128, divisor: i128) -> i128 {
    (dividend + divisor / 2) / divisor
}

/// The unit of the fixed-point fractions here. Floating point could give other dungeons on another
/// machine.
const ONE: i128 = 1 << 16;

/// The mean cell on the best route through cells that are uniform from 0 to [`ONE`]: a half where
/// there is no choice, three quarters in a huge square. The form is that of last-passage
/// percolation; the constants are fitted to simulations from 2x2 to 10,000x10,000.
fn best_route_mean(shape: Shape) -> i128 {
    let downs = shape.rows as u128 - 1;
    let rights = shape.cols as u128 - 1;
    // The geometric mean of the sides over their arithmetic mean: 0 for a line, nearly `ONE` for a
    // square.
    let squareness = (2 * ((downs * rights) << 32).isqrt() / (downs + rights + 1)) as i128;
    let gain_when_huge = squareness * (18_919 - 2_535 * squareness / ONE) / ONE;

    // A finite grid falls short of that by 1.2 / side^(2/3). The shift scales the root by 64.
    let side = shape.rows.min(shape.cols).min(1 << 20) as u64;
    let side_to_two_thirds = cube_root((side * side) << 18);
    let shortfall = (ONE * 6 / 5 * 64) / i128::from(side_to_two_thirds);
    let share_reached = (ONE - shortfall).max(0);

    ONE / 2 + gain_when_huge * share_reached / ONE
}

/// Rounded down. The bits of the root are found one by one, from the top.
fn cube_root(value: u64) -> u64 {
    let bits = value.ilog2() / 3 + 1;
    let mut root: u64 = 0;
    for bit in (0..bits).rev() {
        let larger = root | (1 << bit);
        if larger.pow(3) <= value {
            root = larger;
        }
    }
    root
}

impl fmt::Display for Family {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Family {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        find_by_name("family", Self::ALL, name)
    }
}
