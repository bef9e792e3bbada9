//! `dungeondp generate`.

use std::path::Path;

use clap::Args;

use super::recipe::Cells;
use super::writing::Writing;
use super::{Context, Status};
use crate::analysis::mistakes::Mistake;
use crate::analysis::rate::Tier;
use crate::api::generator::{Generator, Labels};
use crate::error::shown;
use crate::error::{Error, Result};
use crate::generate::dataset::{self, Dataset, Splits};
use crate::generate::recipe::Recipe;
use crate::generate::{parse_shard, shard};
use crate::text::units::{counted, grouped};
use crate::write::Format;

/// Make seeded, labelled dungeons, or a data set folder with splits and a card
#[derive(Args)]
#[command(after_help = "\
Examples:
  dungeondp generate --count 1000 --size 3-12x3-12 --seed 1 -o set.jsonl
  dungeondp generate --count 500 --tier expert --prompt --seed 2 -o hard.parquet
  dungeondp generate --count 100000 --distinct --seed 3 --splits train=0.9,test=0.1 -o my-set/
  dungeondp generate --size 20000x20000 --family harsh --seed 4 -o huge.npy")]
pub(super) struct Generate {
    /// How many dungeons
    #[arg(short = 'n', long, value_name = "N", default_value_t = 1)]
    #[arg(value_parser = clap::value_parser!(u64).range(..=i64::MAX as u64))]
    count: u64,
    /// Rows and columns, fixed or as ranges: 8x8, 3-12x3-12
    #[arg(long, value_name = "ROWSxCOLS", default_value = "8x8")]
    size: String,
    #[command(flatten)]
    cells: Cells,
    /// No dungeon twice
    #[arg(long)]
    distinct: bool,
    /// Only part K of N; the parts in order are the whole run
    #[arg(long, value_name = "K/N", default_value = "1/1", hide_default_value = true, value_parser = parse_shard)]
    shard: (u64, u64),
    /// With -o FOLDER/, the splits and their shares: train=0.9,test=0.1
    #[arg(long, value_name = "LIST", requires = "output")]
    splits: Option<Splits>,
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
    #[command(flatten)]
    writing: Writing,
}

impl Generate {
    pub fn run(mut self, context: &Context) -> Result<Status> {
        let Context { engine, console } = context;
        let is_folder = |path: &&Path| {
            self.splits.is_some()
                || path.is_dir()
                || path.to_string_lossy().ends_with(std::path::is_separator)
        };
        let is_cases = self.writing.named_format() == Some(Format::Cases) && self.splits.is_none();
        let folder = self.writing.path().filter(is_folder).filter(|_| !is_cases);
        self.cells.seed = self
            .cells
            .seed
            .or_else(|| folder.and_then(dataset::seed_of));
        let Self {
            tier,
            unique_route,
            distinct,
            route,
            table,
            rate,
            prompt,
            ..
        } = self;
        let recipe = Recipe {
            tier,
            defeats: self.defeats.clone(),
            unique_route,
            distinct,
            ..self.cells.recipe(&self.size, console)?
        };
        let labels = Labels {
            route,
            table,
            rate,
            prompt,
        };
        let indices = shard(self.count, self.shard);
        engine.monitor.input.expect(indices.end - indices.start);
        console.watch(engine);

        if let Some(folder) = folder {
            if Format::of_path(folder).is_some() && !folder.is_dir() {
                return Err(Error::usage(
                    "splits go to a folder, such as `-o my-set/`; --to picks the files' format",
                )
                .at(shown(folder)));
            }
            let (splits, format) = (
                self.splits.unwrap_or_default(),
                self.writing.named_format().unwrap_or(Format::Parquet),
            );
            let written = Dataset {
                folder,
                recipe: &recipe,
                task: labels.task(),
                splits: &splits,
                format,
                count: self.count,
                shard: self.shard,
            }
            .write(engine)?;
            let sizes: Vec<_> = written
                .splits
                .iter()
                .map(|(split, rows)| format!("{split} {}", grouped(*rows)))
                .collect();
            let kept = (written.kept > 0)
                .then(|| format!("{} were finished already", grouped(written.kept)));
            console.conclude(
                &format!(
                    "Wrote {} to {}",
                    counted(written.files, "file"),
                    shown(folder)
                ),
                [sizes.join(", ")].into_iter().chain(kept),
            );
            return Ok(Status::AllWell);
        }

        let mut sink = self.writing.dungeons(console)?;
        let generator = Generator::new(engine, &recipe, indices)?.with_labels(labels);
        let summary = generator.write_to(&mut sink)?;
        sink.commit()?;
        console.summarise("Generated", &summary, []);
        Ok(Status::AllWell)
    }
}
