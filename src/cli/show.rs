//! `dungeondp show`.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use clap::{Args, ValueEnum};

use super::console::Console;
use super::reading::Inputs;
use super::{Context, Status, output_file};
use crate::analysis::scene::Scene;
use crate::error::{Error, Result, excerpt, shown};
use crate::job::Summary;
use crate::read::input::format_extension;
use crate::read::record::RecordView;
use crate::render::{self, Picture};
use crate::runtime::large::Use;
use crate::text::units::counted;
use crate::write::Target;
use crate::{Reader, Solver};

/// Draw a dungeon, its route, the health after each room, and where one less would die
#[derive(Args)]
#[command(after_help = "\
Examples:
  dungeondp show puzzles.jsonl --id classic
  dungeondp show --grid '[[-2,-3,3],[-5,-10,1],[10,30,-5]]' -o classic.svg
  dungeondp show huge.npy -o map.png")]
pub(super) struct Show {
    /// The dungeon with this id [default: the first]
    #[arg(long, allow_hyphen_values = true)]
    id: Option<String>,
    /// Write to this file: .svg, .png or .txt
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// text, svg or png [default: as the extension says]
    #[arg(long, value_name = "FORMAT", hide_possible_values = true)]
    to: Option<To>,
    #[command(flatten)]
    inputs: Inputs,
}

#[derive(Clone, Copy, ValueEnum)]
enum To {
    #[value(alias = "txt")]
    Text,
    Svg,
    Png,
}

impl To {
    fn of_path(path: &Path) -> Result<Self> {
        let extension = format_extension(path);
        if extension.is_empty() {
            return Ok(Self::Text);
        }
        let ignore_case = true;
        Self::from_str(&extension, ignore_case)
            .map_err(|_| Error::usage("a picture is .svg, .png or .txt").at(shown(path)))
    }
}

/// What a search through the inputs has found.
struct Found {
    /// The first dungeon that is wanted.
    scene: Option<Scene>,
    /// How many records are wanted.
    matches: u64,
    summary: Summary,
}

impl Show {
    pub fn run(self, context: &Context) -> Result<Status> {
        let console = &context.console;
        let output = output_file(&self.output);
        let picture = self.picture(console)?;
        let reader = self.inputs.open(&[output])?;
        let file = output.map(Target::create).transpose()?;

        let found = self.find(reader, context)?;
        let has_bad_records = found.summary.rejected > 0;
        let Some(scene) = &found.scene else {
            console.error(&self.why_nothing_is_shown());
            if has_bad_records {
                return Ok(Status::Flawed);
            }
            return Ok(Status::Unfinished);
        };

        if file.is_none() && picture == Picture::Text {
            let text = render::terminal::draw(scene);
            console.coloured_stdout().put(text.as_bytes())?;
        } else {
            let mut target = file.unwrap_or_else(|| console.stdout());
            target.put(&render::draw(scene, picture)?)?;
            target.commit()?;
        }
        let done = format!("Drew 1 of {}", counted(found.summary.read, "dungeon"));
        console.conclude(&done, self.remark_on_others(&found));
        Ok(Status::well_if(!has_bad_records))
    }

    fn picture(&self, console: &Console) -> Result<Picture> {
        let output = output_file(&self.output);
        let to = match (self.to, output) {
            (Some(to), _) => to,
            (None, Some(path)) => To::of_path(path)?,
            (None, None) => To::Text,
        };
        let goes_to_terminal = output.is_none() && console.is_terminal();
        match to {
            To::Text => Ok(Picture::Text),
            To::Svg => Ok(Picture::Svg),
            To::Png if goes_to_terminal => Err(Error::usage("PNG is binary; name a file with -o")),
            To::Png => Ok(Picture::Png),
        }
    }

    fn wants(&self, record: &RecordView<'_>) -> bool {
        match &self.id {
            Some(id) => record.id() == *id,
            None => record.index == 0,
        }
    }

    fn find(&self, mut reader: Reader<'_>, context: &Context) -> Result<Found> {
        let matches = AtomicU64::new(0);
        let earliest = AtomicU64::new(u64::MAX);
        let draw = |record: &RecordView<'_>, solver: &mut Solver<'_>| {
            if !self.wants(record) {
                return Ok(None);
            }
            matches.fetch_add(1, Relaxed);
            // Workers meet the records in any order, so each solves its match unless an earlier one
            // is known.
            let earlier_is_known = earliest.fetch_min(record.index, Relaxed) <= record.index;
            if earlier_is_known {
                return Ok(None);
            }
            let scene = Scene::of(&record.id(), record.dungeon()?.source(), solver.inner())?;
            Ok(Some(Box::new(scene)))
        };
        let mut scene = None;
        reader.options.keep_fields = false;
        let mut run = self.inputs.run(reader, context);
        run.large_use = Use::Often;
        let summary = run.map(draw, |drawn| {
            if let (None, Ok(Some(first))) = (&scene, drawn) {
                scene = Some(*first);
            }
            Ok(())
        })?;
        Ok(Found {
            scene: if summary.stopped { None } else { scene },
            matches: matches.into_inner(),
            summary,
        })
    }

    fn why_nothing_is_shown(&self) -> String {
        match &self.id {
            Some(id) => format!("no readable dungeon has the id {}", excerpt(id)),
            None => "there is no dungeon to show".to_owned(),
        }
    }

    fn remark_on_others(&self, found: &Found) -> Option<String> {
        if self.id.is_none() && found.summary.read > 1 {
            return Some("this is the first, and --id picks another".to_owned());
        }
        if found.matches > 1 {
            let count = found.matches;
            return Some(format!("this is the first of {count} with that id"));
        }
        None
    }
}
