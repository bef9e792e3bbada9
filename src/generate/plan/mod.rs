//! A whole run of `generate`: how many dungeons of which recipes, and what is written with them.

mod parse;

use std::path::{Path, PathBuf};
use std::str::FromStr;

use super::document::{Document, argument};
use super::labels::Labels;
use super::recipe::Recipe;
use super::task::Generate;
use super::template::Template;
use crate::error::{Error, Result};

/// What a [`Generator`](crate::Generator) makes: the named parts of a curriculum, one after another,
/// or the dungeons of a single recipe.
///
/// A curriculum is written in TOML, with the options of the command as keys, and is in edition 2. Its
/// records have a `part`, and ids such as `small-1`. A part does not change when others do.
///
/// ```
/// use dungeondp::{Engine, Generator, Plan};
///
/// let plan: Plan = r#"
///     seed = 1
///     count = 10
///
///     [[part]]
///     name = "small"
///     size = "3x3"
///
///     [[part]]
///     name = "hard"
///     tier = "hard"
/// "#
/// .parse()?;
/// let generator = Generator::of_plan(&Engine::new(), &plan, 0..plan.count())?;
/// for grid in generator.part(10..20).grids() {
///     assert_eq!(grid?.rows(), 8);
/// }
/// # Ok::<(), dungeondp::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Plan {
    /// There is at least one.
    pub(super) parts: Vec<Part>,
    /// The text of a curriculum.
    pub(super) document: Option<Document>,
    /// That of the parts which have none of their own.
    pub(super) seed: Option<u64>,
    /// What was added to all parts, as options.
    added_options: String,
}

#[derive(Clone, Debug)]
pub(super) struct Part {
    /// Only the parts of a curriculum have a name, and a line at which they start.
    pub name: Option<String>,
    pub line: u64,
    pub count: u64,
    pub recipe: Recipe,
    pub has_own_seed: bool,
    pub labels: Labels,
    pub template: Option<Template>,
    pub exclude: Vec<PathBuf>,
}

impl Plan {
    /// The first `count` dungeons of one recipe, with ids from 1.
    pub fn of_recipe(recipe: &Recipe, count: u64) -> Self {
        Self {
            parts: vec![Part::new(recipe.clone(), count)],
            document: None,
            seed: Some(recipe.seed),
            added_options: String::new(),
        }
    }

    /// Reads and checks a curriculum. An error names its line. The files that it names are looked
    /// for beside it; those of a plan that is parsed from text, in the current folder.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        parse::plan(Document::read(path.as_ref())?)
    }

    /// The number of its dungeons.
    pub fn count(&self) -> u64 {
        self.parts.iter().map(|part| part.count).sum()
    }

    /// The most rooms that one of its dungeons can have.
    pub fn most_rooms(&self) -> u64 {
        let rooms = self.parts.iter().map(|part| part.recipe.largest().cells());
        rooms.max().unwrap_or(0)
    }

    /// The same on average over its dungeons, rounded up. It is at least 1.
    pub(super) fn mean_most_rooms(&self) -> u64 {
        let rooms =
            |part: &Part| u128::from(part.count) * u128::from(part.recipe.largest().cells());
        let total: u128 = self.parts.iter().map(rooms).sum();
        total.div_ceil(self.count().max(1).into()).max(1) as u64
    }

    /// Whether some part has no seed, so that [`with_seed`](Self::with_seed) must give one.
    pub fn needs_seed(&self) -> bool {
        self.seed.is_none() && self.parts.iter().any(|part| !part.has_own_seed)
    }

    /// Replaces the seed at the top of the plan. A part that has its own keeps it.
    #[must_use]
    pub fn with_seed(mut self, seed: u64) -> Self {
        self.seed = Some(seed);
        for part in self.parts.iter_mut().filter(|part| !part.has_own_seed) {
            part.recipe.seed = seed;
        }
        self
    }

    /// Adds these labels to those of every part.
    #[must_use]
    pub fn with_labels(mut self, labels: Labels) -> Self {
        self.added_options += &labels.options();
        for part in &mut self.parts {
            part.labels = part.labels.union(labels);
        }
        self
    }

    /// Gives every part a prompt, with its question in these words.
    #[must_use]
    pub fn with_template(mut self, template: &Template) -> Self {
        self.added_options += &format!(" --template {}", argument(&template.document().path));
        for part in &mut self.parts {
            part.template = Some(template.clone());
        }
        self
    }

    /// Draws a dungeon again if `audit --against` these files or folders would call it leaked. They
    /// are read when a generator is made.
    #[must_use]
    pub fn excluding(mut self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        for path in paths {
            self.added_options += &format!(" --exclude {}", argument(path.as_ref()));
            for part in &mut self.parts {
                part.exclude.push(path.as_ref().to_owned());
            }
        }
        self
    }

    pub(crate) fn is_curriculum(&self) -> bool {
        self.document.is_some()
    }

    /// The names of the parts that [`with_seed`](Self::with_seed) does not change.
    pub(crate) fn parts_with_own_seed(&self) -> Vec<&str> {
        let seeded = self.parts.iter().filter(|part| part.has_own_seed);
        seeded.filter_map(|part| part.name.as_deref()).collect()
    }

    /// Every file or folder that it is made from.
    pub(crate) fn inputs(&self) -> Vec<&Path> {
        let documents = self.templates().into_iter().chain(&self.document);
        let mut paths: Vec<_> = documents.map(|document| &*document.path).collect();
        for part in &self.parts {
            paths.extend(part.exclude.iter().map(PathBuf::as_path));
        }
        paths.sort();
        paths.dedup();
        paths
    }

    /// Each template once.
    pub(super) fn templates(&self) -> Vec<&Document> {
        let templates = self.parts.iter().filter_map(|part| part.template.as_ref());
        let mut documents: Vec<_> = templates.map(Template::document).collect();
        documents.sort_by_key(|document| &document.path);
        documents.dedup_by_key(|document| &document.path);
        documents
    }

    /// As options of `generate`.
    pub(super) fn options(&self) -> String {
        let start = match (&self.document, self.seed) {
            (Some(document), Some(seed)) => {
                format!("--plan {} --seed {seed}", argument(&document.path))
            }
            (Some(document), None) => format!("--plan {}", argument(&document.path)),
            (None, _) => format!(
                "--count {} {}",
                self.count(),
                self.parts[0].recipe.options()
            ),
        };
        start + &self.added_options
    }

    /// Gives an error the place of its part, in a curriculum.
    pub(super) fn locate(&self, error: Error, part: &Part) -> Error {
        match &self.document {
            Some(document) => parse::in_part(error, part, document),
            None => error,
        }
    }
}

impl FromStr for Plan {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        parse::plan(Document::new("plan", text))
    }
}

impl Part {
    fn new(recipe: Recipe, count: u64) -> Self {
        Self {
            name: None,
            line: 0,
            count,
            recipe,
            has_own_seed: false,
            labels: Labels::default(),
            template: None,
            exclude: Vec::new(),
        }
    }

    /// Its own labels, and the prompt that a template implies.
    pub fn all_labels(&self) -> Labels {
        Labels {
            prompt: self.labels.prompt || self.template.is_some(),
            ..self.labels
        }
    }

    pub fn task(&self) -> Generate {
        Generate {
            part: self.name.clone(),
            ..self
                .labels
                .task(self.recipe.drawn_as(), self.template.clone())
        }
    }
}
