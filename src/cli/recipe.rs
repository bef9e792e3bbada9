//! The options that decide generated dungeons, which `generate`, `assign` and `stress` share.

use std::path::{Path, PathBuf};

use clap::Args;

use super::console::Console;
use super::writing::keep_apart;
use crate::analysis::mistakes::Mistake;
use crate::analysis::rate::Tier;
use crate::error::Result;
use crate::generate::edition::Edition;
use crate::generate::family::Family;
use crate::generate::labels::Labels;
use crate::generate::recipe::{Recipe, parse_size};
use crate::generate::template::Template;
use crate::read::Input;

#[derive(Args)]
pub(super) struct CellOptions {
    /// The same seed gives the same dungeons in every release [default: drawn and printed]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Take 2: in 1, the default, one seed gives related dungeons at other sizes and goals
    #[arg(long, value_name = "N")]
    pub edition: Option<Edition>,
    /// balanced, uniform, harsh, planted or valley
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
        let seed = self.seed.unwrap_or_else(Recipe::fresh_seed);
        let recipe = Recipe {
            rows,
            cols,
            family: self.family,
            min: self.min,
            max: self.max,
            edition: self.edition.unwrap_or_default(),
            ..Recipe::new(seed)
        };
        recipe.check()?;
        if self.seed.is_none() {
            tell_drawn_seed(seed, console);
        }
        Ok(recipe)
    }
}

/// Even with `-q`: without it the run could never be repeated.
pub(super) fn tell_drawn_seed(seed: u64, console: &Console) {
    console.say(&format!(
        "No seed was given, so one was drawn: --seed {seed}"
    ));
}

#[derive(Args)]
pub(super) struct Goals {
    /// Only this tier: trivial, easy, medium, hard or expert
    #[arg(long, value_name = "TIER", help_heading = "Goals")]
    tier: Option<Tier>,
    /// Only dungeons that expose this known mistake, such as greedy
    #[arg(
        long,
        value_name = "MISTAKE",
        value_delimiter = ',',
        help_heading = "Goals"
    )]
    defeats: Vec<Mistake>,
    /// Only dungeons in which one route alone survives on the least health
    #[arg(long, help_heading = "Goals")]
    unique_route: bool,
    /// Only dungeons that the known mistakes, the first room and the edge routes all get wrong
    #[arg(long, help_heading = "Goals")]
    no_shortcuts: bool,
}

impl Goals {
    pub fn apply(&self, recipe: Recipe) -> Recipe {
        Recipe {
            tier: self.tier,
            defeats: self.defeats.clone(),
            unique_route: self.unique_route,
            no_shortcuts: self.no_shortcuts,
            ..recipe
        }
    }
}

#[derive(Args)]
pub(super) struct LabelOptions {
    /// Add the route
    #[arg(long, help_heading = "Labels")]
    route: bool,
    /// Add the need of every room
    #[arg(long, help_heading = "Labels")]
    table: bool,
    /// Add the tier, defeated mistakes, forks and whether the route is unique
    #[arg(long, help_heading = "Labels")]
    rate: bool,
    /// Add a question, the answer as a string, and a worked solution
    #[arg(long, help_heading = "Labels")]
    prompt: bool,
}

impl LabelOptions {
    pub fn labels(&self) -> Labels {
        Labels {
            route: self.route,
            table: self.table,
            rate: self.rate,
            prompt: self.prompt,
            messages: false,
        }
    }
}

/// The options that go with `--prompt`, and imply it.
#[derive(Args)]
pub(super) struct Wording {
    /// Add the question and the solution as a chat too
    #[arg(long, help_heading = "Labels")]
    pub messages: bool,
    /// Word the question by this Jinja template of the record's fields
    #[arg(long, value_name = "FILE", help_heading = "Labels")]
    template: Option<PathBuf>,
}

impl Wording {
    pub fn template(&self) -> Result<Option<Template>> {
        self.template.as_ref().map(Template::open).transpose()
    }

    /// Refuses an output that would overwrite the template.
    pub fn keep_apart(&self, output: Option<&Path>) -> Result<()> {
        let inputs = Vec::from_iter(self.template.clone().map(Input::path));
        keep_apart(&inputs, &[output])
    }
}
