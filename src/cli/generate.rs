//! `dungeondp generate`.

use std::ops::Range;
use std::path::{self, Path};

use clap::Args;

use super::recipe::{CellOptions, Goals, LabelOptions};
use super::writing::{Appending, Requests, Writing};
use super::{Context, Status, suite};
use crate::api::generator::Generator;
use crate::error::{Error, Result, shown};
use crate::generate::dataset::{self, Dataset};
use crate::generate::recipe::Recipe;
use crate::generate::shard::Shard;
use crate::generate::splits::Splits;
use crate::text::units::{counted, grouped};
use crate::write::{Format, Writer};

/// The options that decide which dungeons are written, and so cannot go with `--suite`.
const SHAPING_OPTIONS: [&str; 7] = [
    "count",
    "size",
    "distinct",
    "shard",
    "splits",
    "CellOptions",
    "Goals",
];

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
    cells: CellOptions,
    /// No dungeon twice
    #[arg(long)]
    distinct: bool,
    /// Only part K of N; the parts in order are the whole run
    #[arg(long, value_name = "K/N", default_value_t, hide_default_value = true)]
    shard: Shard,
    /// With -o FOLDER/, the splits and their shares: train=0.9,test=0.1
    #[arg(long, value_name = "LIST", requires = "output")]
    splits: Option<Splits>,
    /// The test set that `judge` has built in
    #[arg(long, conflicts_with_all = SHAPING_OPTIONS)]
    suite: bool,
    #[command(flatten)]
    goals: Goals,
    #[command(flatten)]
    labels: LabelOptions,
    #[command(flatten)]
    writing: Writing,
    #[command(flatten)]
    appending: Appending,
    #[command(flatten)]
    requests: Requests,
}

impl Generate {
    pub fn run(mut self, context: &Context) -> Result<Status> {
        self.requests.check(&self.writing)?;
        self.appending.check(&self.writing)?;
        if self.suite {
            suite::write(self.labels.labels(), self.writer(context)?, context)?;
            return Ok(Status::AllWell);
        }
        // A run that drew its own seed must be able to finish its folder later.
        if self.cells.seed.is_none() {
            self.cells.seed = self.dataset_folder().and_then(dataset::seed_of);
        }
        let recipe = Recipe {
            distinct: self.distinct,
            ..self
                .goals
                .apply(self.cells.recipe(&self.size, &context.console)?)
        };
        let indices = self.shard.indices(self.count);
        context.console.watch(&context.engine);

        match self.dataset_folder() {
            Some(folder) => self.write_dataset(folder, &recipe, context)?,
            None => self.write_stream(indices, &recipe, context)?,
        }
        Ok(Status::AllWell)
    }

    /// The folder that `-o` names, if a data set is to go there.
    fn dataset_folder(&self) -> Option<&Path> {
        let output = self.writing.path()?;
        if self.splits.is_some() {
            return Some(output);
        }
        // `--to cases` fills a folder too, but as any other format fills a file.
        if self.writing.named_format().is_some_and(Format::is_folder) {
            return None;
        }
        let ends_with_slash = output.to_string_lossy().ends_with(path::is_separator);
        if ends_with_slash || output.is_dir() {
            return Some(output);
        }
        None
    }

    fn write_dataset(&self, folder: &Path, recipe: &Recipe, context: &Context) -> Result<()> {
        if self.writing.named_format().is_some_and(Format::is_batch) {
            return Err(
                Error::usage("a batch of requests is one file, not a folder").at(shown(folder)),
            );
        }
        let is_named_like_a_file = Format::of_path(folder).is_some();
        if is_named_like_a_file && !folder.is_dir() {
            let cause = "splits go to a folder, such as `-o my-set/`; --to picks the files' format";
            return Err(Error::usage(cause).at(shown(folder)));
        }
        let dataset = Dataset {
            folder,
            recipe,
            task: self.labels.labels().task(),
            splits: &self.splits.clone().unwrap_or_default(),
            format: self.writing.named_format().unwrap_or(Format::Parquet),
            count: self.count,
            shard: self.shard,
        };
        let written = dataset.write(&context.engine)?;

        let mut sizes = Vec::new();
        for split in &written.splits {
            sizes.push(format!("{} {}", split.name, grouped(split.rows)));
        }
        let mut remarks = vec![sizes.join(", ")];
        if written.kept > 0 {
            remarks.push(format!("{} were finished already", grouped(written.kept)));
        }
        let files = counted(written.files, "file");
        let done = format!("Wrote {files} to {}", shown(folder));
        context.console.conclude(&done, remarks);
        Ok(())
    }

    fn writer(&self, context: &Context) -> Result<Writer> {
        let writer = self.appending.dungeons(&self.writing, &context.console)?;
        Ok(self.requests.apply(writer))
    }

    fn write_stream(&self, indices: Range<u64>, recipe: &Recipe, context: &Context) -> Result<()> {
        let Context { engine, console } = context;
        let writer = self.writer(context)?;
        let generator = Generator::new(engine, recipe, indices)?.with_labels(self.labels.labels());
        let summary = generator.write_and_summarise(writer)?;
        console.summarise("Generated", &summary, []);
        Ok(())
    }
}
