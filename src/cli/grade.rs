//! `dungeondp grade`.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use clap::Args;

use super::class::Reports;
use super::reading::Inputs;
use super::writing::{Writing, keep_apart};
use super::{Context, Status};
use crate::error::{Error, Printable, Result, excerpt};
use crate::grade::answers::{ANSWERS, Join, Submission};
use crate::grade::claims::{ClaimField, no_claims};
use crate::grade::task::{COUNTED, Claims, Grader};
use crate::read::{Input, Listing, Reader};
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
        let mut run = self.inputs.open(&outputs)?;
        run.options.keep_fields = self.keep || self.answers.is_empty();
        let puzzles = match &run.listing.inputs[..] {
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
            shows_file: run.listing.has_several_files(),
            junit: class.book.test_cases.is_some(),
            draws,
        };
        let sink = self.writing.results(&context.console)?;
        let summary = self
            .inputs
            .run(run, context)
            .task(&grader, Some(sink), |marks| {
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
    fn claim_fields(&self, context: &Context, run: &Reader<'_>) -> Result<Claims> {
        let field_of = |input: &Input| match (&self.claim, input) {
            (Some(name), _) => Ok(ClaimField::named(name, false).into()),
            (None, input) if input.is_rereadable() => {
                Ok(ClaimField::survey(&context.engine, input, &run.options)?
                    .map_or_else(OnceLock::new, OnceLock::from))
            }
            _ => Ok(OnceLock::new()),
        };
        run.listing
            .inputs
            .iter()
            .map(field_of)
            .collect::<Result<_>>()
            .map(Claims::InRecords)
    }

    fn submissions(
        &self,
        context: &Context,
        run: &Reader<'_>,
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
            let inputs = Listing::new(std::slice::from_ref(path), &ANSWERS)?.inputs;
            keep_apart(
                &inputs,
                &[outputs, &[self.inputs.reading.rejects.as_deref()]].concat(),
            )?;
            if [&inputs, &run.listing.inputs]
                .iter()
                .all(|inputs| inputs.iter().any(Input::is_stdin))
            {
                return Err(Error::usage(
                    "the puzzles and the answers cannot both come from standard input",
                ));
            }
            let stem = |input: &Input| Path::new(&input.name()).file_stem().map(ToOwned::to_owned);
            let pair = |answers: &Input| {
                run.listing
                    .inputs
                    .iter()
                    .find(|puzzles| stem(puzzles) == stem(answers))
                    .map(Input::name)
            };
            match inputs
                .iter()
                .map(pair)
                .collect::<Option<Vec<_>>>()
                .filter(|_| path.is_dir() && run.listing.has_several_files())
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
                            if run.listing.has_several_files() {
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
