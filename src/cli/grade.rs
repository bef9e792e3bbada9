//! `dungeondp grade`.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use clap::Args;

use super::class::Reports;
use super::reading::{Inputs, Run};
use super::writing::{Writing, keep_apart};
use super::{Context, Status};
use crate::error::{Error, Printable, Result, excerpt};
use crate::grade::answers::{Join, Submission};
use crate::grade::claims::{ClaimField, no_claims};
use crate::grade::task::{COUNTED, Claims, Grader};
use crate::read::Input;
use crate::render::gradebook::Score;
use crate::text::units::{counted, grouped};

/// Check claimed answers and routes, and name the likely mistake
#[derive(Args)]
#[command(after_help = "\
Examples:
  dungeondp grade puzzles.jsonl                      # the labels or replies in the records
  dungeondp grade replies.jsonl --claim completion
  dungeondp grade puzzles.jsonl --answers class/ --scores scores.csv --report report.html")]
pub(super) struct Grade {
    /// Files or folders of answers, each a submission; joined by id, else by order
    #[arg(long, value_name = "FILE", num_args = 1..)]
    answers: Vec<PathBuf>,
    /// The field that holds the claim [default: a reply, else a label]
    #[arg(long, value_name = "FIELD")]
    claim: Option<String>,
    /// Carry the puzzle's other fields into the result
    #[arg(long)]
    keep: bool,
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
        let run = self
            .inputs
            .open(&outputs)?
            .with_fields(self.keep || self.answers.is_empty());
        let puzzles = match &run.inputs[..] {
            [only] => only.name(),
            several => counted(several.len() as u64, "file"),
        };
        let (claims, names) = if self.answers.is_empty() {
            (self.claim_fields(context, &run)?, vec![puzzles.clone()])
        } else {
            let submissions = self.submissions(context, &run, &outputs)?;
            let names = submissions
                .iter()
                .map(|submission| submission.name.clone())
                .collect();
            (Claims::InFiles(submissions), names)
        };
        let mut class = self.reports.open(
            context,
            format!("Answers to the puzzles in {puzzles}"),
            COUNTED,
            &names,
        )?;
        let draws = names.iter().map(|_| class.has_page().into()).collect();
        let grader = Grader {
            claims,
            names,
            keep: self.keep,
            shows_file: run.shows_file,
            junit: class.book.test_cases.is_some(),
            draws,
        };
        let sink = self.writing.results(&context.console)?;
        let summary = run.through(context, &grader, Some(sink), |marks| {
            grader.merge(marks, &mut class.book)
        })?;
        if summary.stopped {
            context.console.summarise("Graded", &summary, []);
            return Ok(Status::Flawed);
        }

        let scores = &mut class.book.scores;
        let mut fields: Vec<&str> = match &grader.claims {
            Claims::InRecords(_) if summary.read == 0 => return Err(no_claims(&puzzles)),
            Claims::InRecords(fields) => fields
                .iter()
                .filter_map(|field| Some(field.get()?.name.as_str()))
                .collect(),
            Claims::InFiles(submissions) => {
                submissions
                    .iter()
                    .zip(&mut *scores)
                    .for_each(|(submission, score)| count_surplus(context, submission, score));
                submissions
                    .iter()
                    .filter_map(|submission| submission.field.as_deref())
                    .collect()
            }
        };
        fields.sort_unstable();
        fields.dedup();
        let fields = (!fields.is_empty()).then(|| {
            format!(
                "claims from {}",
                Vec::from_iter(fields.iter().map(excerpt)).join(", ")
            )
        });
        context.console.summarise(
            "Graded",
            &summary,
            (scores.len() == 1)
                .then(|| tally(&scores[0]))
                .into_iter()
                .chain(fields),
        );
        for score in scores.iter().filter(|_| scores.len() > 1) {
            context
                .console
                .inform(&format!("  {}: {}", Printable(&score.name), tally(score)));
        }
        let all_correct = scores.iter().all(|score| score.correct == score.total);
        class.write(context)?;
        Ok(Status::well_if(all_correct && summary.rejected == 0))
    }

    /// The field of each input that holds its claims. That of a pipe is chosen when its first records arrive.
    fn claim_fields(&self, context: &Context, run: &Run<'_>) -> Result<Claims> {
        let field_of = |input: &Input| match (&self.claim, input) {
            (Some(name), _) => Ok(ClaimField::named(name, false).into()),
            (None, Input::Path(path)) if path.is_file() => {
                Ok(ClaimField::survey(&context.engine, path, &run.options)?
                    .map_or_else(OnceLock::new, OnceLock::from))
            }
            _ => Ok(OnceLock::new()),
        };
        run.inputs
            .iter()
            .map(field_of)
            .collect::<Result<_>>()
            .map(Claims::InRecords)
    }

    fn submissions(
        &self,
        context: &Context,
        run: &Run<'_>,
        outputs: &[Option<&Path>],
    ) -> Result<Vec<Submission>> {
        // Its progress is not that of the puzzles.
        let engine = context.engine.unwatched();
        let load = |name, inputs, join| {
            Submission::load(
                &engine,
                name,
                inputs,
                self.claim.as_deref(),
                join,
                &|notice| context.console.notify(notice),
            )
        };
        let mut submissions = Vec::new();
        for path in &self.answers {
            let inputs = Input::list(std::slice::from_ref(path), true)?;
            keep_apart(&inputs, &[outputs, &[run.rejects()]].concat())?;
            if [&inputs, &run.inputs]
                .iter()
                .all(|inputs| inputs.iter().any(|input| matches!(input, Input::Stdin)))
            {
                return Err(Error::usage(
                    "the puzzles and the answers cannot both come from standard input",
                ));
            }
            let stem = |input: &Input| Path::new(&input.name()).file_stem().map(ToOwned::to_owned);
            let pair = |answers: &Input| {
                run.inputs
                    .iter()
                    .find(|puzzles| stem(puzzles) == stem(answers))
                    .map(Input::name)
            };
            match inputs
                .iter()
                .map(pair)
                .collect::<Option<Vec<_>>>()
                .filter(|_| path.is_dir() && run.shows_file)
            {
                Some(puzzles) => submissions.push(load(
                    path.display().to_string(),
                    inputs,
                    Join::Paired(puzzles),
                )?),
                None => {
                    for input in inputs {
                        submissions.push(load(
                            input.name(),
                            vec![input],
                            if run.shows_file {
                                Join::FileAndId
                            } else {
                                Join::Id
                            },
                        )?);
                    }
                }
            }
        }
        Ok(submissions)
    }
}

/// Counts and reports the answers that are there twice, or that no puzzle asked for.
fn count_surplus(context: &Context, submission: &Submission, score: &mut Score) {
    let duplicates = (
        submission.duplicates.len() as u64,
        Vec::from_iter(submission.duplicates.iter().take(5).map(AsRef::as_ref)),
    );
    let kinds = [("duplicate", duplicates), ("unknown", submission.unknown())];
    for ((kind, (count, ids)), counted_as) in kinds
        .into_iter()
        .zip(&mut score.counts[COUNTED.len() - 2..])
    {
        *counted_as = count;
        let ids: Vec<_> = ids
            .iter()
            .map(|id| excerpt(id.replace('\0', ": ")))
            .collect();
        let examples = if ids.is_empty() {
            " after the last puzzle".to_owned()
        } else {
            format!(", such as {}", ids.join(", "))
        };
        if count > 0 {
            context.console.warn(&format!(
                "{}: {}{examples}",
                Printable(&submission.name),
                counted(count, &format!("{kind} answer"))
            ));
        }
    }
}

fn tally(score: &Score) -> String {
    let others = COUNTED
        .iter()
        .zip(&score.counts)
        .filter(|(_, count)| **count > 0);
    let others: String = others
        .map(|(column, &count)| format!(", {} {}", grouped(count), column.name))
        .collect();
    format!(
        "{} of {} correct{others}",
        grouped(score.correct),
        grouped(score.total)
    )
}
