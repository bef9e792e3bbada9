//! The editions of the generator, and the key from which each draws a recipe's dungeons.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use sha2::{Digest, Sha256};

use super::random::Key;
use super::recipe::Recipe;
use crate::analysis::names::find_by_name;
use crate::error::{Error, Result};

/// A set of rules that turn a recipe into dungeons. A released edition never changes. It is printed,
/// parsed and serialized as its number.
///
/// ```
/// use dungeondp::{Edition, Recipe};
///
/// let mut recipe = Recipe::new(7);
/// recipe.edition = "2".parse()?;
/// assert_eq!(recipe.edition, Edition::Two);
/// # Ok::<(), dungeondp::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Edition {
    /// One seed gives related dungeons at other sizes and goals: a 6x6 is the corner of the 8x8.
    #[default]
    One = 1,
    /// Recipes that differ give unrelated dungeons, goals keep cells in the family's range, and a
    /// worked solution has one line a room.
    Two = 2,
}

impl Edition {
    const ALL: [Self; 2] = [Self::One, Self::Two];
}

/// The key from which all dungeons of a recipe descend. `part` is its name in a plan.
pub(super) fn root_key(recipe: &Recipe, part: Option<&str>) -> Key {
    match recipe.drawn_as() {
        Edition::One => Key::of_seed(recipe.seed),
        Edition::Two => {
            let digest = Sha256::digest(shaping_options(recipe, part));
            Key(digest[..8]
                .iter()
                .fold(0, |bits, &byte| bits << 8 | u64::from(byte)))
        }
    }
}

/// All that shapes a dungeon of edition 2. This text must never change, so no message shares it, and
/// a new option may add to it only where it is set.
///
/// `distinct` is left out: it only replaces repeats.
fn shaping_options(recipe: &Recipe, part: Option<&str>) -> String {
    let mut defeats: Vec<_> = recipe.defeats.iter().map(|m| m.name()).collect();
    defeats.sort_unstable();
    defeats.dedup();
    let lines = [
        "edition 2".to_owned(),
        format!("seed {}", recipe.seed),
        format!("rows {} {}", recipe.rows.start(), recipe.rows.end()),
        format!("cols {} {}", recipe.cols.start(), recipe.cols.end()),
        format!("cells {} {}", recipe.min, recipe.max),
        format!("family {}", recipe.family.name()),
        format!("tier {}", recipe.tier.map_or("", |tier| tier.name())),
        format!("defeats {}", defeats.join(" ")),
        format!("unique-route {}", recipe.unique_route),
        format!("no-shortcuts {}", recipe.no_shortcuts),
        format!("part {}", part.unwrap_or_default()),
    ];
    lines.join("\n")
}

impl fmt::Display for Edition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (*self as u8).fmt(f)
    }
}

impl FromStr for Edition {
    type Err = Error;

    fn from_str(number: &str) -> Result<Self> {
        find_by_name("edition", Self::ALL, number)
    }
}

impl Serialize for Edition {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u8(*self as u8)
    }
}

impl<'de> Deserialize<'de> for Edition {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let number = u8::deserialize(deserializer)?;
        number.to_string().parse().map_err(de::Error::custom)
    }
}
