//! `dungeondp generate`.

use std::path::{self, Path, PathBuf};

use clap::Args;

use super::recipe::{CellOptions, Goals, LabelOptions, Wording, tell_drawn_seed};
use super::writing::{Appending, Requests, Writing, keep_apart};
use super::{Context, Status, suite};
use crate::api::generator::Generator;
use crate::error::{Error, Result, excerpt, shown};
use crate::generate::dataset::{self, Dataset};
use crate::generate::edition::Edition;
use crate::generate::labels::Labels;
use crate::generate::plan::Plan;
use crate::generate::recipe::Recipe;
use crate::generate::shard::Shard;
use crate::generate::splits::Splits;
use crate::job::Notice;
use crate::read::Reader;
use crate::text::units::{counted, grouped};
use crate::write::{Format, Writer};

/// The options that a plan gives for each part.
const RECIPE_OPTIONS: [&str; 7] = ["count", "size", "family", "min", "max", "distinct", "Goals"];
/// The others that decide which dungeons are written. `--suite` goes with neither.
const RUN_OPTIONS: [&str; 6] = ["seed", "edition", "plan", "exclude", "shard", "splits"];

/// Make seeded, labelled dungeons, or a data set folder with splits and a card
#[derive(Args)]
#[command(after_help = "\
Examples:
  dungeondp generate --edition 2 --count 1000 --size 3-12x3-12 --seed 1 -o set.jsonl
  dungeondp generate --edition 2 --count 500 --no-shortcuts --prompt --seed 2 -o hard.parquet
  dungeondp generate --plan curriculum.toml --splits train=0.9,test=0.1 -o my-set/")]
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
    /// Nothing that `audit --against` these files would call leaked
    #[arg(long, value_name = "FILE", num_args = 1..)]
    exclude: Vec<PathBuf>,
    /// A curriculum in TOML: [[part]] tables with a name, and these options as keys
    #[arg(long, value_name = "FILE", conflicts_with_all = RECIPE_OPTIONS)]
    plan: Option<PathBuf>,
    /// Only part K of N; the parts in order are the whole run, and can share a folder
    #[arg(long, value_name = "K/N", default_value_t, hide_default_value = true)]
    shard: Shard,
    /// With -o FOLDER/, the splits and their shares: train=0.9,test=0.1
    #[arg(long, value_name = "LIST", requires = "output")]
    splits: Option<Splits>,
    /// The test set that `judge` has built in
    #[arg(long, conflicts_with_all = RECIPE_OPTIONS, conflicts_with_all = RUN_OPTIONS)]
    suite: bool,
    #[command(flatten)]
    goals: Goals,
    #[command(flatten)]
    labels: LabelOptions,
    #[command(flatten)]
    wording: Wording,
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
        self.wording.keep_apart(self.writing.path())?;
        let template = self.wording.template()?;
        let labels = Labels {
            messages: self.wording.messages,
            ..self.labels.labels()
        };
        if self.suite {
            let task = labels.task(Edition::Two, template);
            suite::write(&task, self.writer(context)?, context)?;
            return Ok(Status::AllWell);
        }

        let mut plan = match &self.plan {
            Some(path) => self.curriculum(path, context)?,
            None => self.single_recipe(context)?,
        };
        plan = plan.with_labels(labels).excluding(&self.exclude);
        if let Some(template) = &template {
            plan = plan.with_template(template);
        }
        self.keep_inputs(&plan)?;
        context.console.watch(&context.engine);

        match self.dataset_folder() {
            Some(folder) => self.write_dataset(folder, &plan, context)?,
            None => self.write_stream(&plan, context)?,
        }
        Ok(Status::AllWell)
    }

    /// A run that drew its own seed must be able to finish its folder later.
    fn seed_of_folder(&self) -> Option<u64> {
        self.dataset_folder().and_then(dataset::seed_of)
    }

    fn single_recipe(&mut self, context: &Context) -> Result<Plan> {
        self.cells.seed = self.cells.seed.or_else(|| self.seed_of_folder());
        let recipe = self.cells.recipe(&self.size, &context.console)?;
        let recipe = Recipe {
            distinct: self.distinct,
            ..self.goals.apply(recipe)
        };
        if self.wording.messages && recipe.drawn_as() == Edition::One {
            context.console.warn(
                "the worked solutions of edition 1 show no arithmetic; to train on them, give --edition 2",
            );
        }
        Ok(Plan::of_recipe(&recipe, self.count))
    }

    fn curriculum(&self, path: &Path, context: &Context) -> Result<Plan> {
        if self.cells.edition == Some(Edition::One) {
            return Err(Error::usage("a plan is always in edition 2"));
        }
        let plan = Plan::open(path)?;
        if let Some(seed) = self.cells.seed {
            for name in plan.parts_with_own_seed() {
                let name = excerpt(name);
                let warning = format!("the part {name} keeps its own seed, in spite of --seed");
                context.console.warn(&warning);
            }
            return Ok(plan.with_seed(seed));
        }
        if !plan.needs_seed() {
            return Ok(plan);
        }
        let seed = self.seed_of_folder().unwrap_or_else(|| {
            let seed = Recipe::fresh_seed();
            tell_drawn_seed(seed, &context.console);
            seed
        });
        Ok(plan.with_seed(seed))
    }

    /// Refuses an output that would overwrite a file from which the dungeons are made.
    fn keep_inputs(&self, plan: &Plan) -> Result<()> {
        for path in plan.inputs() {
            keep_apart(&Reader::open(path)?.listing.inputs, &[self.writing.path()])?;
        }
        Ok(())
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

    fn write_dataset(&self, folder: &Path, plan: &Plan, context: &Context) -> Result<()> {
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
            plan,
            splits: &self.splits.clone().unwrap_or_default(),
            format: self.writing.named_format().unwrap_or(Format::Parquet),
            shard: self.shard,
        };
        let notify = |notice: Notice<'_>| context.console.notify(notice);
        let written = dataset.write(&context.engine, &notify)?;

        let mut sizes = Vec::new();
        for split in &written.splits {
            sizes.push(format!("{} {}", split.name, grouped(split.rows)));
        }
        let mut remarks = vec![sizes.join(", ")];
        if written.kept > 0 {
            remarks.push(format!("{} were finished already", grouped(written.kept)));
        }
        if written.unfinished_shards > 0 {
            let shards = counted(written.unfinished_shards, "more shard");
            remarks.push(format!("the card waits for {shards}"));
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

    fn write_stream(&self, plan: &Plan, context: &Context) -> Result<()> {
        let Context { engine, console } = context;
        let writer = self.writer(context)?;
        let indices = self.shard.indices(plan.count());
        let notify = |notice: Notice<'_>| console.notify(notice);
        let generator = Generator::with_notices(engine, plan, indices, &notify)?;
        let summary = generator.write_and_summarise(writer)?;
        console.summarise("Generated", &summary, []);
        Ok(())
    }
}
