//! Writes five expert dungeons with their routes and ratings, as JSON Lines.

use dungeondp::{Edition, Engine, Format, Generator, Labels, Recipe, Result, Tier, Writer};

fn main() -> Result<()> {
    let mut recipe = Recipe::new(7).with_size("4-6x4-6")?;
    recipe.edition = Edition::Two;
    recipe.tier = Some(Tier::Expert);
    recipe.distinct = true;
    let mut labels = Labels::default();
    labels.route = true;
    labels.rate = true;

    let generator = Generator::new(&Engine::new(), &recipe, 0..5)?.with_labels(labels);
    generator.write(Writer::new(std::io::stdout(), Format::Jsonl)?)
}
