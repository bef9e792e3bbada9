//! Everything that decides which dungeons are made.

use std::ops::RangeInclusive;

use super::family::Family;
use super::random::Key;
use crate::analysis::mistakes::Mistake;
use crate::analysis::rate::Tier;
use crate::error::{Error, Result, excerpt};
use crate::grid::Shape;

/// The most rooms of a dungeon that is made to meet a goal.
const MAX_AIMED_CELLS: u64 = 250_000;

/// What to generate. Dungeon `i` depends only on the recipe and `i`: not on threads, machine or release.
///
/// ```
/// use dungeondp::{Engine, Recipe, Tier};
///
/// let mut recipe = Recipe::new(7);
/// (recipe.rows, recipe.cols, recipe.tier) = (4..=6, 5..=5, Some(Tier::Expert));
/// let engine = Engine::new();
/// for grid in engine.generate(&recipe, 0..3)? {
///     assert_eq!(engine.rate(&grid?)?.tier, Tier::Expert);
/// }
/// # Ok::<(), dungeondp::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Recipe {
    /// Neighbouring seeds are unrelated.
    pub seed: u64,
    /// The number of rows is drawn from this range; 8 by default.
    pub rows: RangeInclusive<usize>,
    /// The number of columns is drawn from this range; 8 by default.
    pub cols: RangeInclusive<usize>,
    /// No cell is lower; -1000 by default.
    pub min: i64,
    /// No cell is higher; 1000 by default.
    pub max: i64,
    /// How the cells are drawn. With a goal, this is what the search starts from.
    pub family: Family,
    /// A goal: only dungeons of this tier.
    pub tier: Option<Tier>,
    /// A goal: only dungeons that expose all these mistakes.
    pub defeats: Vec<Mistake>,
    /// A goal: only dungeons in which one route alone survives on the least health.
    pub unique_route: bool,
    /// No dungeon twice.
    pub distinct: bool,
}

impl Recipe {
    /// Balanced 8x8 dungeons with cells within 1000 of 0.
    pub fn new(seed: u64) -> Self {
        let (family, defeats) = (Family::default(), Vec::new());
        Self {
            seed,
            rows: 8..=8,
            cols: 8..=8,
            min: -1000,
            max: 1000,
            family,
            tier: None,
            defeats,
            unique_route: false,
            distinct: false,
        }
    }

    pub(crate) fn sized(self, shape: Shape) -> Self {
        Self {
            rows: shape.rows..=shape.rows,
            cols: shape.cols..=shape.cols,
            ..self
        }
    }

    pub(crate) fn has_goal(&self) -> bool {
        self.tier.is_some() || !self.defeats.is_empty() || self.unique_route
    }

    pub(crate) fn largest(&self) -> Shape {
        Shape::new(*self.rows.end(), *self.cols.end())
    }

    pub(crate) fn shape(&self, key: Key) -> Shape {
        let side = |range: &RangeInclusive<usize>, key: Key| {
            range.start() + key.up_to((range.end() - range.start()) as u64) as usize
        };
        Shape::new(
            side(&self.rows, key.child(0)),
            side(&self.cols, key.child(1)),
        )
    }

    /// The sizes as `--size` takes them.
    pub(crate) fn size(&self) -> String {
        let side = |range: &RangeInclusive<usize>| match range.start() == range.end() {
            true => range.start().to_string(),
            false => format!("{}-{}", range.start(), range.end()),
        };
        format!("{}x{}", side(&self.rows), side(&self.cols))
    }

    /// The goal as options, each after a space.
    pub(crate) fn goal(&self) -> String {
        let tier = self.tier.map(|tier| format!(" --tier {tier}"));
        let defeats = self
            .defeats
            .iter()
            .map(|mistake| format!(" --defeats {mistake}"));
        tier.into_iter()
            .chain(defeats)
            .chain(self.unique_route.then(|| " --unique-route".to_owned()))
            .collect()
    }

    /// The whole recipe as options of `generate`.
    pub(crate) fn options(&self) -> String {
        let Self {
            seed,
            min,
            max,
            family,
            ..
        } = self;
        let distinct = if self.distinct { " --distinct" } else { "" };
        format!(
            "--size {} --seed {seed} --family {family} --min {min} --max {max}{}{distinct}",
            self.size(),
            self.goal()
        )
    }

    pub(crate) fn check(&self) -> Result<()> {
        let refuse = |why: &str| Err(Error::usage(why));
        if self.rows.is_empty()
            || self.cols.is_empty()
            || *self.rows.start() == 0
            || *self.cols.start() == 0
        {
            return refuse("a size must be at least 1x1, and each range must go from low to high");
        }
        let largest = Shape::checked(*self.rows.end() as u64, *self.cols.end() as u64)
            .map_err(Error::usage)?;
        let is_line = largest.rows == 1 || largest.cols == 1;
        if self.min > self.max {
            refuse(&format!("--min {} is above --max {}", self.min, self.max))
        } else if -i128::from(self.min) * (largest.rows + largest.cols - 1) as i128
            >= i64::MAX.into()
        {
            refuse(&format!(
                "with --min {} the answer at {largest} could pass the 64-bit range",
                self.min
            ))
        } else if self.family == Family::Harsh && self.min >= 0 {
            refuse("a harsh dungeon needs losses, so --min must be negative")
        } else if self.has_goal() && largest.cells() > MAX_AIMED_CELLS {
            refuse(&format!(
                "a goal can be met in up to {MAX_AIMED_CELLS} rooms, and {largest} passes that limit"
            ))
        } else if self.tier > Some(Tier::Trivial) && (self.min >= 0 || largest.cells() == 1) {
            refuse(
                "this goal is impossible: with one room, or with no losses, every dungeon is trivial",
            )
        } else if self.tier > Some(Tier::Easy) && is_line {
            refuse(
                "this goal is impossible: one row or column has one route, which the greedy method always finds",
            )
        } else if let Some((tier, method)) = Tier::LADDER
            .iter()
            .find(|(tier, method)| self.tier == Some(*tier) && self.defeats.contains(method))
        {
            refuse(&format!(
                "this goal is impossible: a dungeon is {tier} only if {method} gets it right"
            ))
        } else {
            Ok(())
        }
    }
}

/// Reads `8x8`, `3-12x3-12`, or `8` for a square.
pub fn parse_size(text: &str) -> Result<[RangeInclusive<usize>; 2]> {
    let count = |text: &str| {
        crate::text::number::parse(text.replace('_', "").as_bytes(), Default::default())
            .ok()
            .and_then(|count| usize::try_from(count).ok())
    };
    let side = |text: &str| {
        let (low, high) = text.split_once('-').unwrap_or((text, text));
        Some(count(low)?..=count(high)?)
    };
    let (rows, cols) = text.split_once(['x', 'X', '×']).unwrap_or((text, text));
    let sides = side(rows).zip(side(cols)).map(Into::into);
    sides.ok_or_else(|| {
        Error::usage(format_args!(
            "{} is not a size such as 8x8 or 3-12x3-12",
            excerpt(text)
        ))
    })
}
