//! `dungeondp show`.

use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use clap::{Args, ValueEnum};

use super::reading::Inputs;
use super::{Context, Status};
use crate::analysis::scene::Scene;
use crate::error::shown;
use crate::error::{Error, Result, excerpt};
use crate::job::gather::Gather;
use crate::read::input::format_extension;
use crate::read::record::RecordView;
use crate::render::{self, Picture};
use crate::solve::Solver;
use crate::text::units::counted;
use crate::write::Target;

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

impl Show {
    pub fn run(self, context: &Context) -> Result<Status> {
        let (console, output) = (
            &context.console,
            self.output
                .as_deref()
                .filter(|path| path.as_os_str() != "-"),
        );
        let by_extension = |path| match format_extension(path).as_str() {
            "" => Ok(To::Text),
            extension => To::from_str(extension, true)
                .map_err(|_| Error::usage("a picture is .svg, .png or .txt").at(shown(path))),
        };
        let picture = match self.to.map(Ok).or(output.map(by_extension)).transpose()? {
            None | Some(To::Text) => Picture::Text,
            Some(To::Svg) => Picture::Svg,
            Some(To::Png) if output.is_none() && console.is_terminal() => {
                return Err(Error::usage("PNG is binary; name a file with -o"));
            }
            Some(To::Png) => Picture::Png,
        };
        let run = self.inputs.open(&[output])?;
        let target = output.map(Target::create).transpose()?;

        let (earliest, matches) = (AtomicU64::new(u64::MAX), AtomicU64::new(0));
        let task = Gather(|record: &RecordView<'_>, solver: &mut Solver<'_>| {
            let is_wanted = self
                .id
                .as_ref()
                .map_or(record.index == 0, |id| record.id() == *id);
            matches.fetch_add(is_wanted.into(), Relaxed);
            let is_first = is_wanted && earliest.fetch_min(record.index, Relaxed) > record.index;
            is_first
                .then(|| Scene::of(&record.id(), record.dungeon()?.source(), solver))
                .transpose()
        });
        let mut scene = None;
        let summary = run.through(context, &task, None, |scenes| {
            scene = scene.take().or(scenes.into_iter().next());
            Ok(())
        })?;
        let Some(scene) = scene.filter(|_| !summary.stopped) else {
            let wanted = self
                .id
                .map_or("there is no dungeon to show".to_owned(), |id| {
                    format!("no readable dungeon has the id {}", excerpt(id))
                });
            console.error(&wanted);
            return Ok(if summary.rejected > 0 {
                Status::Flawed
            } else {
                Status::Unfinished
            });
        };

        match target {
            None if picture == Picture::Text => console
                .coloured_stdout()
                .put(render::terminal::draw(&scene).as_bytes())?,
            target => {
                let mut target = target.unwrap_or_else(|| console.stdout());
                target.put(&render::draw(&scene, picture)?)?;
                target.commit()?;
            }
        }
        let remark = match (self.id, matches.into_inner()) {
            (None, _) if summary.read > 1 => {
                Some("this is the first, and --id picks another".to_owned())
            }
            (_, count @ 2..) => Some(format!("this is the first of {count} with that id")),
            _ => None,
        };
        console.conclude(
            &format!("Drew 1 of {}", counted(summary.read, "dungeon")),
            remark,
        );
        Ok(Status::well_if(summary.rejected == 0))
    }
}
