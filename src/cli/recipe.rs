//! The options that decide a generated dungeon's cells, which `generate` and `stress` share.

use clap::Args;

use super::console::Console;
use crate::error::Result;
use crate::generate::family::Family;
use crate::generate::fresh_seed;
use crate::generate::recipe::{Recipe, parse_size};

#[derive(Args)]
pub(super) struct CellOptions {
    /// The same seed gives the same dungeons in every release [default: drawn and printed]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// balanced, uniform, harsh or planted
    #[arg(long, value_name = "NAME", default_value_t)]
    family: Family,
    /// The lowest cell
    #[arg(long, value_name = "N", default_value_t = Recipe::new(0).min, allow_negative_numbers = true)]
    min: i64,
    /// The highest cell
    #[arg(long, value_name = "N", default_value_t = Recipe::new(0).max, allow_negative_numbers = true)]
    max: i64,
}

impl CellOptions {
    pub fn recipe(&self, size: &str, console: &Console) -> Result<Recipe> {
        let [rows, cols] = parse_size(size)?;
        let seed = self.seed.unwrap_or_else(fresh_seed);
        let recipe = Recipe {
            rows,
            cols,
            family: self.family,
            min: self.min,
            max: self.max,
            ..Recipe::new(seed)
        };
        recipe.check()?;
        // Even with `-q`: without it the run could never be repeated.
        if self.seed.is_none() {
            console.say(&format!(
                "No seed was given, so one was drawn: --seed {seed}"
            ));
        }
        Ok(recipe)
    }
}
