//! `dungeondp judge`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;

use super::class::{Class, Enrolment, Reports};
use super::console::{Console, Verbosity};
use super::reading::Reading;
use super::writing::{Writing, keep_apart};
use super::{Context, Status, parse_seconds};
use crate::class::roster::Roster;
use crate::error::{Error, ErrorKind, Printable, Result};
use crate::judge::{
    self, Allowance, Case, Judgement, Program, Protocol, RunRule, SubmittedProgram,
    SubmittedPrograms, Verdict,
};
use crate::read::Input;
use crate::read::Reader;
use crate::render::judgement::{BRIEF_COLUMNS, COLUMNS, COUNTED, Judged, Unjudged, blank_score};
use crate::render::remarks::failure_as_text;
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
    /// Python, Java, C, C++, Rust, Go or JavaScript files, or folders or zip archives of them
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
    /// Run the files with this extension as programs that read standard input: 'rb=ruby {}'
    #[arg(long, value_name = "EXT=COMMAND", conflicts_with = "command")]
    run: Vec<RunRule>,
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

/// The dungeons to judge with.
struct Cases {
    cases: Vec<Case>,
    bad_records: u64,
}

/// How many programs have come to each end.
#[derive(Default)]
struct Tally {
    judged: u64,
    accepted: u64,
    /// Submissions with nothing that could be run.
    empty: u64,
    /// Programs that this machine could not run.
    unjudged: u64,
}

impl Judge {
    pub fn run(self, context: &Context) -> Result<Status> {
        let console = &context.console;
        let outputs = self.reports.paths(&self.writing);
        let roster = self.reports.read_roster(context, &outputs)?;
        let submissions = self.submissions(roster.as_ref())?;
        if let Some(warning) = submissions.warning() {
            console.warn(&warning);
        }
        let sources: Vec<_> = submissions.files.into_iter().map(Input::path).collect();
        keep_apart(&sources, &outputs)?;

        let Cases { cases, bad_records } = self.cases(context, &outputs)?;
        if bad_records > 0 && self.reading.fail_fast {
            return Ok(Status::Flawed);
        }
        if cases.is_empty() {
            return Err(Error::usage("--cases holds no dungeon to judge with"));
        }

        let enrolment = Enrolment {
            subject: format!("Programs run on {}", counted(cases.len() as u64, "dungeon")),
            counted: COUNTED,
            scores: submissions.list.iter().map(blank_score).collect(),
            roster,
            inputs: &sources,
        };
        let class = self.reports.open(context, enrolment)?;
        let tally = self.judge_all(&submissions.list, &cases, class, context)?;
        judge::warnings().iter().for_each(|text| console.warn(text));
        let judged = counted(tally.judged, "program");
        let dungeons = counted(cases.len() as u64, "dungeon");
        let mut remarks = vec![format!("{} accepted", tally.accepted)];
        if tally.empty + tally.unjudged > 0 {
            remarks.push(format!("{} more not judged", tally.empty + tally.unjudged));
        }
        remarks.push("they ran with limits, but in no sandbox".to_owned());
        console.conclude(&format!("Judged {judged} on {dungeons}"), remarks);
        if tally.unjudged > 0 || tally.judged == 0 {
            return Ok(Status::Unfinished);
        }
        let all_accepted = tally.accepted == tally.judged + tally.empty;
        Ok(Status::well_if(all_accepted && bad_records == 0))
    }

    fn submissions(&self, roster: Option<&Roster>) -> Result<SubmittedPrograms> {
        if self.command.is_empty() {
            return match SubmittedPrograms::find(&self.solutions, &self.run, roster) {
                // The student must be told why there are no points.
                Err(error)
                    if self.reports.serve_autograder() && error.kind() == ErrorKind::Invalid =>
                {
                    Ok(SubmittedPrograms::of_nothing(&self.solutions, error))
                }
                found => found,
            };
        }
        let protocol = if self.many {
            Protocol::Many
        } else {
            Protocol::OneEach
        };
        let program = Program::Command(self.command.clone(), protocol);
        Ok(SubmittedPrograms::of_command(program))
    }

    fn cases(&self, context: &Context, outputs: &[Option<&Path>]) -> Result<Cases> {
        // The progress and the summary are about the programs, not about reading their cases.
        let silent = Context {
            engine: context.engine.unwatched(),
            console: Console::new(Verbosity::Quiet),
        };
        let engine = &silent.engine;
        if self.cases.is_empty() {
            return Ok(Cases {
                cases: Case::built_in(engine)?,
                bad_records: 0,
            });
        }
        let reader = self
            .reading
            .apply(Reader::open_all(&self.cases)?, outputs)?;
        let shows_file = reader.listing.has_several_files();
        let mut cases = Vec::new();
        let summary = self.reading.run(reader, &silent).map(
            |record, _| {
                let grid = record.dungeon()?.source().to_grid(engine)?;
                Case::new(record.name(shows_file), grid, engine)
            },
            |case| {
                // A bad record has been told of, and is counted.
                cases.extend(case.ok());
                Ok(())
            },
        )?;
        Ok(Cases {
            cases,
            bad_records: summary.rejected,
        })
    }

    /// Judges the programs in parallel, and writes the results and the reports.
    fn judge_all(
        &self,
        submissions: &[SubmittedProgram],
        cases: &[Case],
        mut class: Class,
        context: &Context,
    ) -> Result<Tally> {
        let Context { engine, console } = context;
        let mut sink = self.writing.results(console)?;
        let format = sink.format();
        let draws_failures = format == Format::Table && self.writing.path().is_none();
        let columns = if draws_failures {
            BRIEF_COLUMNS
        } else {
            COLUMNS
        };
        let mut report = Report::new(engine, &mut sink, columns);

        let allowance = Allowance::new(self.time_limit, self.memory_limit);
        let mut tally = Tally::default();
        let record = |index: usize, result: Result<Judgement>| {
            let name = &submissions[index].name;
            let student = submissions[index].student.as_ref();
            match &result {
                Ok(judgement) => {
                    tally.judged += 1;
                    if judgement.verdict() == Verdict::Accepted {
                        tally.accepted += 1;
                    }
                    let judged = Judged {
                        name,
                        student,
                        cases,
                        judgement,
                    };
                    judged.write_row(&mut report, format)?;
                    judged.enter(engine, &mut class.book, index)
                }
                Err(error) => {
                    match error.kind() {
                        ErrorKind::Invalid | ErrorKind::Limit => tally.empty += 1,
                        _ => tally.unjudged += 1,
                    }
                    console.error(&format!("{}: {error}", Printable(name)));
                    let unjudged = Unjudged {
                        name,
                        student,
                        error,
                    };
                    unjudged.write_row(&mut report)?;
                    unjudged.enter(&mut class.book, index)
                }
            }
        };
        console.watch(engine);
        judge::judge_all(engine, submissions, cases, allowance, record)?;
        report.finish()?;
        sink.finish()?;

        if !draws_failures {
            class.write(context)?;
            return Ok(tally);
        }
        let drawings = failures_as_text(&class);
        class.write(context)?;
        console.coloured_stdout().put(drawings.as_bytes())?;
        Ok(tally)
    }
}

fn failures_as_text(class: &Class) -> String {
    let scores = class.book.scores.iter();
    let failures = scores.flat_map(|score| &score.failures);
    failures.map(failure_as_text).collect()
}
