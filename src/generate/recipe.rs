//! Everything that decides which dungeons are made.

use std::hash::{BuildHasher, RandomState};
use std::ops::RangeInclusive;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::edition::Edition;
use super::family::Family;
use super::random::Key;
use crate::analysis::mistakes::Mistake;
use crate::analysis::rate::Tier;
use crate::error::{Error, Result, excerpt};
use crate::grid::Shape;
use crate::text::number;

/// The most rooms of a dungeon that is made to meet a goal.
const MAX_CELLS_WITH_GOAL: u64 = 250_000;

/// What to generate. Dungeon `i` depends only on the recipe and `i`: not on threads, machine or
/// release.
///
/// With serde the seed is written as text, since many JSON readers round a 64-bit number, and read
/// as either. Any other field may be left out, and then has its default.
///
/// ```
/// use dungeondp::{Engine, Recipe, Tier};
///
/// let mut recipe = Recipe::new(7);
/// recipe.rows = 4..=6;
/// recipe.cols = 5..=5;
/// recipe.tier = Some(Tier::Expert);
/// let engine = Engine::new();
/// for grid in engine.generate(&recipe, 0..3)? {
///     assert_eq!(engine.rate(&grid?)?.tier, Tier::Expert);
/// }
/// # Ok::<(), dungeondp::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Recipe {
    /// Neighbouring seeds are unrelated.
    #[serde(with = "seed_as_text")]
    pub seed: u64,
    /// The number of rows is drawn from this range; 8 by default.
    #[serde(default = "default_side")]
    pub rows: RangeInclusive<usize>,
    /// The number of columns is drawn from this range; 8 by default.
    #[serde(default = "default_side")]
    pub cols: RangeInclusive<usize>,
    /// No cell is lower; -1000 by default.
    #[serde(default = "default_min")]
    pub min: i64,
    /// No cell is higher; 1000 by default.
    #[serde(default = "default_max")]
    pub max: i64,
    /// How the cells are drawn. With a goal, edition 1 may leave the family's range.
    #[serde(default)]
    pub family: Family,
    /// A goal: only dungeons of this tier.
    pub tier: Option<Tier>,
    /// A goal: only dungeons that expose all these mistakes.
    #[serde(default)]
    pub defeats: Vec<Mistake>,
    /// A goal: only dungeons in which one route alone survives on the least health.
    #[serde(default)]
    pub unique_route: bool,
    /// No dungeon twice.
    #[serde(default)]
    pub distinct: bool,
    /// The rules that turn the recipe into dungeons. The default is the first for ever; new sets
    /// should take the second.
    #[serde(default, skip_serializing_if = "is_default")]
    pub edition: Edition,
    /// A goal: only dungeons on which the first room, the two routes along the walls and the known
    /// mistakes but `capped-search` all give another number. They are drawn as in edition 2.
    #[serde(default, skip_serializing_if = "is_default")]
    pub no_shortcuts: bool,
}

/// A later field is left out while it has its default, so that an earlier release can read the rest.
pub(super) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

fn default_side() -> RangeInclusive<usize> {
    8..=8
}

fn default_min() -> i64 {
    -1000
}

fn default_max() -> i64 {
    1000
}

impl Recipe {
    /// Balanced 8x8 dungeons with cells within 1000 of 0.
    pub fn new(seed: u64) -> Self {
        Self {
            seed,
            rows: default_side(),
            cols: default_side(),
            min: default_min(),
            max: default_max(),
            family: Family::default(),
            tier: None,
            defeats: Vec::new(),
            unique_route: false,
            distinct: false,
            edition: Edition::default(),
            no_shortcuts: false,
        }
    }

    /// Sets [`rows`](Self::rows) and [`cols`](Self::cols) from the text that `--size` takes: `8x8`,
    /// `3-12x3-12`, or `8` for both.
    pub fn with_size(self, size: &str) -> Result<Self> {
        let [rows, cols] = parse_size(size)?;
        Ok(Self { rows, cols, ..self })
    }

    /// A random seed. It is under 2^53, so that any program can hold it exactly.
    /// Keep it, or the run cannot be repeated.
    pub fn fresh_seed() -> u64 {
        RandomState::new().hash_one(SystemTime::now()) >> 11
    }

    pub(crate) fn sized(self, shape: Shape) -> Self {
        Self {
            rows: shape.rows..=shape.rows,
            cols: shape.cols..=shape.cols,
            ..self
        }
    }

    pub(crate) fn has_goal(&self) -> bool {
        self.tier.is_some() || !self.defeats.is_empty() || self.unique_route || self.no_shortcuts
    }

    /// The edition whose rules give the cells. Edition 1 has none for `no_shortcuts`.
    pub(crate) fn drawn_as(&self) -> Edition {
        if self.no_shortcuts {
            Edition::Two
        } else {
            self.edition
        }
    }

    pub(crate) fn largest(&self) -> Shape {
        Shape::new(*self.rows.end(), *self.cols.end())
    }

    /// Draws a shape.
    pub(crate) fn shape(&self, key: Key) -> Shape {
        let rows = draw_side(&self.rows, key.child(0));
        let cols = draw_side(&self.cols, key.child(1));
        Shape::new(rows, cols)
    }

    /// The sizes as `--size` takes them.
    pub(crate) fn size(&self) -> String {
        format!("{}x{}", side_text(&self.rows), side_text(&self.cols))
    }

    /// The goal as options, each after a space.
    pub(crate) fn goal(&self) -> String {
        let mut options = String::new();
        if let Some(tier) = self.tier {
            options += &format!(" --tier {tier}");
        }
        for mistake in &self.defeats {
            options += &format!(" --defeats {mistake}");
        }
        if self.unique_route {
            options += " --unique-route";
        }
        if self.no_shortcuts {
            options += " --no-shortcuts";
        }
        options
    }

    /// The whole recipe as options of `generate`.
    pub(crate) fn options(&self) -> String {
        let mut options = format!("--size {} --seed {}", self.size(), self.seed);
        options += &format!(" --family {}", self.family);
        options += &format!(" --min {} --max {}", self.min, self.max);
        options += &self.goal();
        if self.distinct {
            options += " --distinct";
        }
        if self.edition != Edition::One {
            options += &format!(" --edition {}", self.edition);
        }
        options
    }

    /// Refuses a recipe that can be seen to fail without making a dungeon.
    pub(crate) fn check(&self) -> Result<()> {
        self.check_size()?;
        self.check_cells()?;
        self.check_goal()
    }

    fn check_size(&self) -> Result<()> {
        let is_valid = |side: &RangeInclusive<usize>| !side.is_empty() && *side.start() > 0;
        if !is_valid(&self.rows) || !is_valid(&self.cols) {
            return Err(Error::usage(
                "a size must be at least 1x1, and each range must go from low to high",
            ));
        }
        Shape::checked(*self.rows.end() as u64, *self.cols.end() as u64).map_err(Error::usage)?;
        Ok(())
    }

    fn check_cells(&self) -> Result<()> {
        let Self { min, max, .. } = *self;
        if min > max {
            return Err(Error::usage(format_args!(
                "--min {min} is above --max {max}"
            )));
        }
        let largest = self.largest();
        let route_len = (largest.rows + largest.cols - 1) as i128;
        let worst_total_loss = -i128::from(min) * route_len;
        if worst_total_loss >= i64::MAX.into() {
            return Err(Error::usage(format_args!(
                "with --min {min} the answer at {largest} could pass the 64-bit range"
            )));
        }
        if self.family == Family::Harsh && min >= 0 {
            return Err(Error::usage(
                "a harsh dungeon needs losses, so --min must be negative",
            ));
        }
        if self.family == Family::Valley && (min >= 0 || max <= 0) {
            return Err(Error::usage(
                "a valley needs losses and gains, so --min must be negative and --max positive",
            ));
        }
        Ok(())
    }

    fn check_goal(&self) -> Result<()> {
        let largest = self.largest();
        if self.has_goal() && largest.cells() > MAX_CELLS_WITH_GOAL {
            return Err(Error::usage(format_args!(
                "a goal can be met in up to {MAX_CELLS_WITH_GOAL} rooms, and {largest} passes that limit"
            )));
        }
        if let Some(tier) = self.tier {
            self.check_tier(tier)?;
        }
        if self.no_shortcuts {
            self.check_no_shortcuts()?;
        }
        Ok(())
    }

    fn check_no_shortcuts(&self) -> Result<()> {
        if let Some(tier) = self.tier
            && tier != Tier::Expert
        {
            return impossible(&format!(
                "a dungeon is {tier} only if a shortcut gets it right"
            ));
        }
        self.check_tier(Tier::Expert)?;
        if self.largest() == Shape::new(2, 2) {
            return impossible("both routes of a 2x2 dungeon run along the walls");
        }
        if self.max <= 0 {
            return impossible("with no gains, the best total gives the answer");
        }
        Ok(())
    }

    fn check_tier(&self, tier: Tier) -> Result<()> {
        let largest = self.largest();
        let is_always_trivial = self.min >= 0 || largest.cells() == 1;
        if tier > Tier::Trivial && is_always_trivial {
            return impossible("with one room, or with no losses, every dungeon is trivial");
        }
        let has_one_route = largest.rows == 1 || largest.cols == 1;
        if tier > Tier::Easy && has_one_route {
            return impossible(
                "one row or column has one route, which the greedy method always finds",
            );
        }
        for (earned, method) in Tier::LADDER {
            if earned == tier && self.defeats.contains(&method) {
                return impossible(&format!(
                    "a dungeon is {tier} only if {method} gets it right"
                ));
            }
        }
        Ok(())
    }
}

fn impossible(why: &str) -> Result<()> {
    Err(Error::usage(format_args!("this goal is impossible: {why}")))
}

#[inline]
fn draw_side(range: &RangeInclusive<usize>, key: Key) -> usize {
    let span = range.end() - range.start();
    range.start() + key.up_to(span as u64) as usize
}

fn side_text(range: &RangeInclusive<usize>) -> String {
    if range.start() == range.end() {
        range.start().to_string()
    } else {
        format!("{}-{}", range.start(), range.end())
    }
}

/// Reads `8x8`, `3-12x3-12`, or `8` for a square, as the ranges of rows and columns.
pub fn parse_size(text: &str) -> Result<[RangeInclusive<usize>; 2]> {
    let (rows, cols) = text.split_once(['x', 'X', '×']).unwrap_or((text, text));
    match (parse_side(rows), parse_side(cols)) {
        (Some(rows), Some(cols)) => Ok([rows, cols]),
        _ => Err(Error::usage(format_args!(
            "{} is not a size such as 8x8 or 3-12x3-12",
            excerpt(text)
        ))),
    }
}

/// Reads `8` or `3-12`.
fn parse_side(text: &str) -> Option<RangeInclusive<usize>> {
    let (low, high) = text.split_once('-').unwrap_or((text, text));
    Some(parse_count(low)?..=parse_count(high)?)
}

/// Reads `1000000`, `1_000_000` or `1e6`.
fn parse_count(text: &str) -> Option<usize> {
    let digits = text.replace('_', "");
    let count = number::parse(digits.as_bytes(), Default::default()).ok()?;
    usize::try_from(count).ok()
}

mod seed_as_text {
    use serde::{Deserialize, Deserializer, Serializer, de};

    #[derive(Deserialize)]
    #[serde(untagged, expecting = "a seed is a whole number from 0 to 2^64 - 1")]
    enum Seed {
        Number(u64),
        Text(String),
    }

    pub fn serialize<S: Serializer>(seed: &u64, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(seed)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u64, D::Error> {
        // A binary format may be unable to say which of the two it holds.
        let seed = if deserializer.is_human_readable() {
            Seed::deserialize(deserializer)?
        } else {
            Seed::Text(String::deserialize(deserializer)?)
        };
        match seed {
            Seed::Number(seed) => Ok(seed),
            Seed::Text(text) => text.parse().map_err(de::Error::custom),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json, to_value};

    use super::*;

    #[test]
    fn a_recipe_survives_json_with_all_64_bits_of_its_seed() {
        let recipe = Recipe {
            rows: 3..=12,
            family: Family::Harsh,
            tier: Some(Tier::Expert),
            defeats: vec![Mistake::named("split-tables")],
            ..Recipe::new(u64::MAX)
        };
        let json = to_value(&recipe).unwrap();
        assert_eq!(json["seed"], "18446744073709551615");
        assert_eq!(json["family"], "harsh");
        assert_eq!(json["defeats"], json!(["split-tables"]));
        assert_eq!(from_value::<Recipe>(json).unwrap(), recipe);
    }

    #[test]
    fn only_the_seed_is_required_and_no_field_is_ignored() {
        let read = from_value::<Recipe>;
        assert_eq!(read(json!({"seed": 7})).unwrap(), Recipe::new(7));
        assert!(read(json!({})).is_err());
        assert!(read(json!({"seed": 7, "teir": "hard"})).is_err());
    }
}
