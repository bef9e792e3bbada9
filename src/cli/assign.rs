//! `dungeondp assign`.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use clap::Args;

use super::class::read_roster;
use super::recipe::{CellOptions, Goals, LabelOptions};
use super::writing::keep_apart;
use super::{Context, Status};
use crate::class::assignment::{Assignment, MANIFEST, Manifest};
use crate::class::identity::folded;
use crate::class::pages::Pages;
use crate::class::roster::Roster;
use crate::class::{columns, list_names};
use crate::error::{At, Error, Printable, Result, shown};
use crate::generate::recipe::Recipe;
use crate::read::Input;
use crate::render::worksheet::Worksheet;
use crate::text::units::{counted, grouped};
use crate::write::{Target, Writer};

/// All worksheets are made before any is written, so their rooms are held in memory.
const BYTES_PER_ROOM: u128 = 8;
const BYTES_PER_PUZZLE: u128 = 256;
/// The most rooms on one worksheet.
const MAX_ROOMS: u64 = 4_000_000;

/// Give each student of a roster puzzles of their own, with a worksheet to print
#[derive(Args)]
#[command(after_help = "\
Examples:
  dungeondp assign --roster roster.csv -n 3 --size 4x5 --min -9 --max 9 --edition 2 -o homework/
  dungeondp grade homework/puzzles.jsonl --answers responses.csv --roster roster.csv --scores import.csv")]
pub(super) struct Assign {
    /// The class, one row a student: Canvas's or Moodle's export, or any table
    #[arg(long, value_name = "FILE")]
    roster: PathBuf,
    /// The column whose names students will answer under [default: address, login, number or name]
    #[arg(long, value_name = "COLUMN")]
    student: Option<String>,
    /// The folder for puzzles.jsonl, which has the answers, and sheets/, which has none
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// The heading of the worksheets
    #[arg(long, value_name = "TEXT", default_value = "Dungeon Game")]
    title: String,
    /// How many dungeons for each student
    #[arg(short = 'n', long, value_name = "N", default_value_t = 1)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..))]
    count: u64,
    /// Rows and columns, fixed or as ranges: 8x8, 3-12x3-12
    #[arg(long, value_name = "ROWSxCOLS", default_value = "8x8")]
    size: String,
    #[command(flatten)]
    cells: CellOptions,
    /// No dungeon twice for one student
    #[arg(long)]
    distinct: bool,
    #[command(flatten)]
    goals: Goals,
    #[command(flatten)]
    labels: LabelOptions,
}

impl Assign {
    pub fn run(mut self, context: &Context) -> Result<Status> {
        let Context { engine, console } = context;
        let roster = self.read_roster(context)?;
        let earlier = Manifest::of_folder(&self.output)?;
        // A new seed would take the place of puzzles that have been handed out.
        if self.cells.seed.is_none() {
            self.cells.seed = earlier.as_ref().and_then(Manifest::seed);
        }
        let recipe = Recipe {
            distinct: self.distinct,
            ..self.goals.apply(self.cells.recipe(&self.size, console)?)
        };
        self.check_size(&recipe, roster.students.len(), context)?;

        let students = &roster.students;
        let names: Vec<_> = students
            .iter()
            .map(|student| student.name.as_str())
            .collect();
        let pages = Pages::new(&self.output.join("sheets"), students);
        let puzzles = self.output.join("puzzles.jsonl");
        let outputs = [puzzles.as_path(), &self.output.join(MANIFEST)];
        keep_apart(&[Input::path(self.roster.clone())], &outputs.map(Some))?;
        let manifest = Manifest::new(&recipe, self.count, self.student.as_deref());
        keep_earlier_puzzles(&puzzles, earlier.as_ref(), &manifest)?;
        pages.create_folder()?;

        let assignment = Assignment {
            recipe: &recipe,
            count: self.count,
            labels: self.labels.labels().task(recipe.edition, None),
        };
        let mut seen = HashSet::new();
        let mut distinct_names = names.clone();
        distinct_names.retain(|name| seen.insert(*name));
        let mut writer = Writer::create(&puzzles)?;
        console.watch(engine);
        let grids = assignment.write(engine, &distinct_names, &mut writer)?;
        let grids: HashMap<_, _> = distinct_names.into_iter().zip(grids).collect();

        manifest.save(&self.output)?;
        writer.finish()?;
        for (student, path) in students.iter().zip(&pages.paths) {
            let worksheet = Worksheet {
                title: &self.title,
                student,
                grids: &grids[student.name.as_str()],
            };
            Target::save(path, worksheet.draw().as_bytes())?;
        }

        let mut warnings = Vec::from_iter(warning_of_namesakes(&names));
        warnings.extend(pages.warning_of_others());
        warnings.iter().for_each(|warning| console.warn(warning));
        let done = format!(
            "Assigned {} each to {}",
            counted(self.count, "puzzle"),
            counted(students.len() as u64, "student")
        );
        let remarks = [
            format!("hand out {}", shown(&self.output.join("sheets/"))),
            format!("keep {}, which has the answers", shown(&puzzles)),
        ];
        console.conclude(&done, remarks);
        Ok(Status::AllWell)
    }

    fn read_roster(&self, context: &Context) -> Result<Roster> {
        let chosen = self.student.as_deref();
        let roster = read_roster(&self.roster, chosen, context)?;
        if let Some(chosen) = chosen {
            columns::find_chosen(roster.headings(), chosen).at(shown(&self.roster))?;
        }
        Ok(roster)
    }

    fn check_size(&self, recipe: &Recipe, students: usize, context: &Context) -> Result<()> {
        let rooms = recipe.largest().cells().saturating_mul(self.count);
        if rooms > MAX_ROOMS {
            return Err(Error::usage(format_args!(
                "a worksheet holds at most {} rooms; ask for fewer or smaller dungeons",
                grouped(MAX_ROOMS)
            )));
        }
        let each = u128::from(rooms) * BYTES_PER_ROOM + u128::from(self.count) * BYTES_PER_PUZZLE;
        context
            .engine
            .afford(each * students as u128, "making the worksheets")
    }
}

fn warning_of_namesakes(names: &[&str]) -> Option<String> {
    let mut counts = HashMap::<String, usize>::new();
    for name in names {
        *counts.entry(folded(name)).or_default() += 1;
    }
    let mut namesakes = names.to_vec();
    namesakes.retain(|name| counts[&folded(name)] > 1);
    if namesakes.is_empty() {
        return None;
    }
    Some(format!(
        "these students share a name, and so their puzzles; --student picks a column that tells \
         them apart: {}",
        list_names(&namesakes)
    ))
}

/// The file of puzzles is the only key to the worksheets that have been handed out.
fn keep_earlier_puzzles(puzzles: &Path, earlier: Option<&Manifest>, now: &Manifest) -> Result<()> {
    if earlier == Some(now) || !puzzles.exists() {
        return Ok(());
    }
    let remedy = match earlier {
        Some(earlier) => format!(
            "`{}` adds students to them; for new ones, ",
            Printable(&earlier.options)
        ),
        None => String::new(),
    };
    let cause = format!(
        "these are other puzzles, which may have been handed out; {remedy}name another folder or \
         delete this file"
    );
    Err(Error::usage(cause).at(shown(puzzles)))
}
