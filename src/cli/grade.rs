//! `dungeondp grade`.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use clap::Args;

use super::class::{Class, Enrolment, Reports};
use super::reading::Inputs;
use super::writing::{Writing, keep_apart};
use super::{Context, Status};
use crate::class::assignment::STUDENT;
use crate::class::file_names::students_of_files;
use crate::class::list_names;
use crate::class::roster::Roster;
use crate::error::{Error, Printable, Result};
use crate::grade::answers::AnswerOptions;
use crate::grade::claim::Require;
use crate::grade::files::{self, AnswerFiles};
use crate::grade::gradebook::{Attendance, Score};
use crate::grade::group::GroupBy;
use crate::grade::intake::{Intake, Received};
use crate::grade::marks::{COUNTED, Totals};
use crate::grade::own_claims::OwnClaims;
use crate::grade::tally::Questions;
use crate::grade::task::{Claims, Grader};
use crate::grade::{field, look_ahead};
use crate::job::Summary;
use crate::read::{Filter, Input, Reader};
use crate::render::{junit, remarks};
use crate::text::units::counted;

/// Check claimed answers and routes, score models, and name the likely mistake
#[derive(Args)]
#[command(after_help = "\
Examples:
  dungeondp grade samples.jsonl --by tier    # the replies or labels in the records, as lm-eval writes them
  dungeondp grade puzzles.jsonl --answers a.jsonl b.jsonl --require number --report report.html
  dungeondp grade puzzles.jsonl --answers responses.xlsx --roster roster.csv --scores import.csv")]
pub(super) struct Grade {
    /// Files or folders of answers, each a submission, or a sheet with one row a student
    #[arg(long, value_name = "FILE", num_args = 1..)]
    answers: Vec<PathBuf>,
    /// The field or path that holds the claim [default: a reply, else a label]
    #[arg(long, value_name = "FIELD")]
    claim: Option<String>,
    /// The field or path that holds the puzzles' ids [default: the one that matches them]
    #[arg(long, value_name = "FIELD")]
    id: Option<String>,
    /// What a claim must give: number, route or both [default: either]
    #[arg(long, value_name = "WHAT", hide_possible_values = true)]
    require: Option<Require>,
    /// Carry the puzzle's other fields into the result
    #[arg(long)]
    keep: bool,
    /// Repeats of an id are samples of one puzzle
    #[arg(long, help_heading = "Scores")]
    samples: bool,
    /// Add the chance that k samples hold a correct one, such as 1,4
    #[arg(long, value_name = "K", value_delimiter = ',', help_heading = "Scores")]
    pass_at: Vec<NonZeroUsize>,
    /// Also score each group: tier, size, rows, cols, or a field of the puzzles
    #[arg(
        long,
        value_name = "FIELD",
        value_delimiter = ',',
        help_heading = "Scores"
    )]
    by: Vec<GroupBy>,
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    writing: Writing,
    #[command(flatten)]
    reports: Reports,
}

impl Grade {
    pub fn run(self, context: &Context) -> Result<Status> {
        let outputs = self.reports.paths(&self.writing);
        let mut reader = self.inputs.open(&outputs)?;
        let puzzles = match &reader.listing.inputs[..] {
            [only] => only.name(),
            several => counted(several.len() as u64, "file"),
        };
        let marks_students = self.reports.are_for_students() || self.reports.serve_autograder();
        for filter in &mut reader.options.filters {
            if marks_students && filter.field() == STUDENT.name {
                filter.ignore_case();
            }
        }
        let filters = reader.options.filters.clone();
        let roster = self.reports.read_roster(context, &outputs)?;
        let received = if self.answers.is_empty() {
            self.own_claims(context, &mut reader, &puzzles)?
        } else {
            self.submissions(context, &mut reader, &outputs, roster.as_ref())?
        };
        let is_class = received.is_class || self.reports.are_for_students();
        let names: Vec<_> = received
            .scores
            .iter()
            .map(|score| score.name.clone())
            .collect();
        let enrolment = Enrolment {
            subject: format!("Answers to the puzzles in {puzzles}"),
            counted: COUNTED,
            scores: received.scores,
            roster,
            inputs: &[],
        };
        let mut class = self.reports.open(context, enrolment)?;
        let mut grader = Grader {
            claims: received.claims,
            is_class,
            handout: received.handout,
            keeps_answers: class.shows_answers(),
            require: self.require.unwrap_or_default(),
            questions: self.questions_for(&class),
            keep: self.keep,
            shows_file: reader.listing.has_several_files(),
            spell_test: None,
            draws: names.iter().map(|_| class.has_page().into()).collect(),
            first_fields: OnceLock::new(),
            names,
        };
        if is_class {
            grader.questions.suit_class();
        }
        if class.book.test_cases.is_some() {
            grader.spell_test = Some(junit::test_case);
        }
        reader.options.keep_fields = grader.reads_fields();

        let writer = self.writing.results(&context.console)?;
        let mut totals = Totals::new(&grader);
        let run = self.inputs.run(reader, context);
        let mut summary = run.task(&grader, Some(writer), |marks| {
            totals.add(marks, &mut class.book)
        })?;
        summary.done -= totals.copies;
        summary.cells -= totals.copied_cells;
        if summary.stopped {
            context.console.summarise("Graded", &summary, []);
            return Ok(Status::Flawed);
        }
        if summary.read == 0 && (marks_students || is_class) {
            return Err(no_puzzles(&puzzles, &filters));
        }
        if summary.read == 0 && self.answers.is_empty() {
            return Err(field::no_claims(&puzzles, "no fields"));
        }
        for warning in totals.close(self.questions(), &mut class.book)? {
            context.console.warn(&warning);
        }
        conclude(context, &summary, class, received.sheets)
    }

    fn questions(&self) -> Questions {
        let mut pass_at: Vec<_> = self.pass_at.iter().map(|k| k.get()).collect();
        pass_at.sort_unstable();
        pass_at.dedup();
        Questions {
            by: self.by.clone(),
            pass_at,
            tries_shortcuts: false,
            compares: true,
        }
    }

    /// The user's questions, and those that the reports put.
    fn questions_for(&self, class: &Class) -> Questions {
        let mut questions = self.questions();
        questions.tries_shortcuts = class.names_mistakes();
        for by in [GroupBy::Tier, GroupBy::Size] {
            if class.has_page() && !questions.by.contains(&by) {
                questions.by.push(by);
            }
        }
        questions
    }

    /// The paths that `--by` names, each after its flag.
    fn group_paths(&self) -> Vec<(&str, &str)> {
        let paths = self.by.iter().filter_map(GroupBy::path);
        paths.map(|path| ("--by", path)).collect()
    }

    /// `name` is that of the puzzles, which are the one submission.
    fn own_claims(
        &self,
        context: &Context,
        reader: &mut Reader<'_>,
        name: &str,
    ) -> Result<Received> {
        if self.reports.student.is_some() {
            return Err(Error::usage(
                "--student names a column of the sheet after --answers",
            ));
        }
        // The progress of what is read first is not that of the puzzles.
        let engine = context.engine.unwatched();
        let mut paths = self.group_paths();
        paths.extend(self.claim.as_deref().map(|claim| ("--claim", claim)));
        paths.extend(self.id.as_deref().map(|id| ("--id", id)));
        look_ahead::check_paths(&engine, reader, &paths)?;
        reader.options.id.clone_from(&self.id);
        let claims = OwnClaims::new(reader.listing.inputs.len(), self.answer_options());
        look_ahead::find_late_replies(&engine, reader, &claims)?;
        let student = students_of_files(&[name]).remove(0);
        Ok(Received {
            claims: Claims::InRecords(claims),
            scores: vec![Score::new(name.to_owned(), student, Attendance::Present)],
            handout: None,
            is_class: false,
            sheets: Vec::new(),
        })
    }

    fn answer_options(&self) -> AnswerOptions<'_> {
        AnswerOptions {
            claim: self.claim.as_deref(),
            id: self.id.as_deref(),
            require: self.require.unwrap_or_default(),
            samples: self.samples,
            student: self.reports.student.as_deref(),
            has_students: false,
        }
    }

    fn submissions(
        &self,
        context: &Context,
        reader: &mut Reader<'_>,
        outputs: &[Option<&Path>],
        roster: Option<&Roster>,
    ) -> Result<Received> {
        let console = &context.console;
        let engine = context.engine.unwatched();
        look_ahead::check_paths(&engine, reader, &self.group_paths())?;
        let outputs = [outputs, &[self.inputs.reading.rejects.as_deref()]].concat();
        let has_stdin = |inputs: &[Input]| inputs.iter().any(Input::is_stdin);
        let mut listed = Vec::new();
        let mut passed_over = Vec::new();
        for path in &self.answers {
            let warn = |warning: &str| console.warn(warning);
            listed.extend(files::list(path, &reader.listing, &mut passed_over, &warn)?);
        }
        for AnswerFiles { inputs, .. } in &listed {
            keep_apart(inputs, &outputs)?;
            if has_stdin(inputs) && has_stdin(&reader.listing.inputs) {
                let cause = "the puzzles and the answers cannot both come from standard input";
                return Err(Error::usage(cause));
            }
        }
        let intake = Intake {
            engine: &engine,
            options: self.answer_options(),
            roster,
            expects_students: self.reports.are_for_students(),
            must_score: self.reports.serve_autograder(),
            passed_over: &passed_over,
            notify: &|notice| console.notify(notice),
        };
        intake.receive(listed, reader)
    }
}

/// A mark of 0 of 0 would pass for a grade.
fn no_puzzles(file: &str, filters: &[Filter]) -> Error {
    let fields: Vec<_> = filters.iter().map(Filter::field).collect();
    let cause = if fields.is_empty() {
        "there is no puzzle to grade".to_owned()
    } else {
        format!(
            "no puzzle has the {} that --where asks for",
            list_names(&fields)
        )
    };
    Error::usage(cause).at(Printable(file))
}

/// Prints the summary, and writes the reports. `sheets` say how the response sheets were read.
fn conclude(
    context: &Context,
    summary: &Summary,
    class: Class,
    sheets: Vec<String>,
) -> Result<Status> {
    let scores = &class.book.scores;
    if let Some(findings) = &class.book.findings {
        let remarks = match (&scores[..], &findings.evaluation.tallies[..]) {
            _ if findings.is_class => sheets,
            ([score], [tally]) => remarks::on_submission(score, tally, &findings.asked.pass_at),
            _ => Vec::new(),
        };
        context.console.summarise("Graded", summary, remarks);
        for line in remarks::details(scores, findings) {
            context.console.inform(&line);
        }
    }
    let is_faultless = |score: &Score| score.correct == score.total && score.error.is_none();
    let all_correct = scores.iter().all(is_faultless);
    class.write(context)?;
    Ok(Status::well_if(all_correct && summary.rejected == 0))
}
