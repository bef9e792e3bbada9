//! `dungeondp judge`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;

use super::class::Reports;
use super::console::Console;
use super::reading::Reading;
use super::writing::{Writing, keep_apart};
use super::{Context, Status};
use crate::error::{Error, Printable, Result};
use crate::generate::sets;
use crate::job::gather::Gather;
use crate::judge::entry::{COLUMNS, COUNTED, Entry};
use crate::judge::{self, Allowance, Case, Program, Verdict};
use crate::read::Input;
use crate::read::record::RecordView;
use crate::runtime::pipeline;
use crate::solve::Solver;
use crate::sys::{cleanup, process};
use crate::text::units::{self, counted};
use crate::write::{Format, Report};

/// Run programs against dungeons, and hand back the smallest that breaks each. This is no sandbox
#[derive(Args)]
#[command(after_help = "\
The programs run with your rights. Judge strangers' code only in a container or virtual machine.

Examples:
  dungeondp judge solution.py
  dungeondp judge class/ --scores scores.csv --report report.html
  dungeondp judge --cases tests.jsonl --time-limit 1 -- ./my-solver")]
pub(super) struct Judge {
    /// Python, Java, C++ or JavaScript files as on LeetCode, or folders of them
    #[arg(
        value_name = "SOLUTION",
        required_unless_present = "command",
        conflicts_with = "command"
    )]
    solutions: Vec<PathBuf>,
    /// Any program: it reads `ROWS COLS` and the rows, and prints the answer
    #[arg(last = true, value_name = "COMMAND")]
    command: Vec<OsString>,
    /// The command reads a count first, then that many dungeons
    #[arg(long, requires = "command")]
    many: bool,
    /// A file or folder of dungeons [default: a built-in set that passes `audit`]
    #[arg(long, value_name = "FILE")]
    cases: Vec<PathBuf>,
    /// For each dungeon
    #[arg(long, value_name = "SECONDS", default_value = "2", value_parser = parse_seconds)]
    time_limit: Duration,
    /// For each program
    #[arg(long, value_name = "SIZE", default_value = "1G", value_parser = units::parse_size)]
    memory_limit: u64,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    writing: Writing,
    #[command(flatten)]
    reports: Reports,
}

fn parse_seconds(text: &str) -> Result<Duration> {
    let seconds = text
        .trim_end_matches('s')
        .parse::<f64>()
        .ok()
        .filter(|seconds| *seconds > 0.0 && *seconds <= 86_400.0);
    seconds
        .map(Duration::from_secs_f64)
        .ok_or_else(|| Error::usage("a time limit is above 0 and at most 86400 seconds"))
}

impl Judge {
    pub fn run(self, context: &Context) -> Result<Status> {
        let (engine, console, outputs) = (
            &context.engine,
            &context.console,
            self.reports.paths(&self.writing),
        );
        let mut programs = Program::list(&self.solutions)?;
        programs.extend((!self.command.is_empty()).then(|| Program::Command {
            words: self.command.clone(),
            many: self.many,
        }));
        let names: Vec<_> = programs.iter().map(Program::name).collect();
        keep_apart(
            &Vec::from_iter(programs.iter().flat_map(Program::files).map(Input::Path)),
            &outputs,
        )?;
        let (cases, bad_cases) = self.cases(context, &outputs)?;
        if bad_cases > 0 && self.reading.fails_fast() {
            return Ok(Status::Flawed);
        }
        if cases.is_empty() {
            return Err(Error::usage("--cases holds no dungeon to judge with"));
        }

        let mut class = self.reports.open(
            context,
            format!("Programs run on {}", counted(cases.len() as u64, "dungeon")),
            COUNTED,
            &names,
        )?;
        let mut sink = self.writing.results(console)?;
        let format = sink.format;
        let draws = format == Format::Table && self.writing.path().is_none();
        let mut report = Report::new(
            engine,
            &mut sink,
            if draws { &COLUMNS[..5] } else { COLUMNS },
        );
        let allowance = Allowance {
            time: self.time_limit,
            memory: self.memory_limit,
        };
        let (mut drawings, mut accepted, mut unjudged) = (String::new(), 0, 0);
        let _orphans = cleanup::guarded(|| Ok::<_, Error>(((), process::adopt_orphans())))?;
        engine
            .monitor
            .input
            .expect((programs.len() * cases.len()) as u64);
        console.watch(engine);

        let work = |(index, program)| Ok((index, judge::judge(engine, program, &cases, allowance)));
        pipeline::map(
            engine,
            programs.iter().enumerate(),
            work,
            |(index, judgement)| {
                match &judgement {
                    Ok(judgement) => {
                        accepted += u64::from(judgement.verdict() == Verdict::Accepted)
                    }
                    Err(error) => {
                        console.error(&format!("{}: {error}", Printable(&names[index])));
                        unjudged += 1;
                    }
                }
                let entry = Entry {
                    name: &names[index],
                    cases: &cases,
                    judgement,
                };
                entry.write_row(&mut report, format)?;
                entry.enter(engine, &mut class.book, index)?;
                drawings.extend(draws.then(|| class.book.scores[index].failures_as_text()));
                Ok(())
            },
        )?;
        report.finish()?;
        sink.commit()?;
        class.write(context)?;
        if draws {
            console.coloured_stdout().put(drawings.as_bytes())?;
        }
        let done = format!(
            "Judged {} on {}",
            counted(programs.len() as u64 - unjudged, "program"),
            counted(cases.len() as u64, "dungeon")
        );
        console.conclude(
            &done,
            [
                format!("{accepted} accepted"),
                "they ran with limits, but in no sandbox".to_owned(),
            ],
        );
        Ok(if unjudged > 0 {
            Status::Unfinished
        } else {
            Status::well_if(accepted == programs.len() as u64 && bad_cases == 0)
        })
    }

    /// Also returns the number of bad records.
    fn cases(&self, context: &Context, outputs: &[Option<&Path>]) -> Result<(Vec<Case>, u64)> {
        let engine = &context.engine.unwatched();
        if self.cases.is_empty() {
            let cases = sets::built_in(engine)?
                .into_iter()
                .zip(1..)
                .map(|(grid, number)| Case::new(format!("{number}"), grid, engine));
            return Ok((cases.collect::<Result<_>>()?, 0));
        }
        let (run, mut cases) = (self.reading.open_files(&self.cases, outputs)?, Vec::new());
        let shows_file = run.shows_file;
        let task = Gather(|record: &RecordView<'_>, _: &mut Solver<'_>| {
            Case::new(
                record.name(shows_file),
                record.dungeon()?.source().to_grid(engine)?,
                engine,
            )
            .map(Some)
        });
        let summary = run.through(
            &Context {
                engine: engine.clone(),
                console: Console::new(true),
            },
            &task,
            None,
            |more| {
                cases.extend(more);
                Ok(())
            },
        )?;
        Ok((cases, summary.rejected))
    }
}
