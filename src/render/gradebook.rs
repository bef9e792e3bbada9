//! The scores of a class, which `grade` and `judge` both fill, as a table and as JUnit XML.

use std::ops::Range;
use std::sync::Arc;

use super::{markup, terminal};
use crate::analysis::mistakes::Mistake;
use crate::analysis::scene::Scene;
use crate::error::{Printable, Result};
use crate::sys::disk::{self, Spool};
use crate::write::{Column, Item, Report, Target, column};

const SUBMISSION: Column = column!("submission", Text);
const CORRECT: Column = column!("correct", Int);
const TOTAL: Column = column!("total", Int);
const SCORE: Column = column!("score", Float);
const VERDICT: Column = column!("verdict", Text);
const LIKELY_MISTAKE: Column = column!("likely_mistake", Text);

pub(crate) struct Gradebook {
    /// What was checked against what.
    pub subject: String,
    /// What is counted besides the correct and the total.
    pub counted: &'static [Column],
    pub scores: Vec<Score>,
    /// The JUnit elements of all submissions, if they are wanted. They are too many to keep in memory.
    pub test_cases: Option<Spool>,
}

#[derive(Default)]
pub(crate) struct Score {
    pub name: String,
    pub verdict: Option<&'static str>,
    pub correct: u64,
    pub total: u64,
    /// In the order of `Gradebook::counted`.
    pub counts: Vec<u64>,
    /// How many wrong answers each mistake explains.
    pub mistakes: [u64; Mistake::COUNT],
    pub failures: Vec<Failure>,
    /// Of the total, those that were not run.
    pub skipped: u64,
    /// Besides the total, those that could not be checked.
    pub errors: u64,
    pub test_cases: Vec<Range<u64>>,
}

pub(crate) struct Failure {
    pub name: String,
    pub verdict: &'static str,
    pub message: String,
    /// What a compiler or a crash printed.
    pub output: String,
    pub mistakes: Vec<Mistake>,
    pub scene: Option<Arc<Scene>>,
}

/// How one test ended.
pub(crate) enum Ending<'a> {
    Passed,
    Failed(&'a str, &'a str),
    Error(&'a str),
    Skipped,
}

pub(crate) fn test_case(submission: &str, name: &str, ending: Ending<'_>) -> String {
    let inside = match ending {
        Ending::Passed => String::new(),
        Ending::Failed(verdict, message) => format!(
            "<failure type=\"{verdict}\" message=\"{}\"/>",
            markup(message)
        ),
        Ending::Error(message) => format!("<error message=\"{}\"/>", markup(message)),
        Ending::Skipped => "<skipped/>".to_owned(),
    };
    format!(
        "    <testcase classname=\"{}\" name=\"{}\">{inside}</testcase>\n",
        markup(submission),
        markup(name)
    )
}

impl Score {
    /// Rounded down, so that only a full score shows as one.
    pub fn share_in(&self, steps: u64) -> u64 {
        self.correct * steps / self.total.max(1)
    }

    /// The failures for a terminal, with colours.
    pub fn failures_as_text(&self) -> String {
        let text = |failure: &Failure| {
            let output: String = failure
                .output
                .lines()
                .map(|line| format!("  | {}\n", Printable(&line.replace('\t', "    "))))
                .collect();
            let mistakes: String = failure
                .mistakes
                .iter()
                .map(|mistake| {
                    format!(
                        "  It answers like {mistake}, which {}.\n",
                        mistake.description()
                    )
                })
                .collect();
            let picture = failure
                .scene
                .as_deref()
                .map(|scene| format!("\n{}", terminal::draw(scene)))
                .unwrap_or_default();
            format!(
                "\n{} {}.\n{output}{mistakes}{picture}",
                Printable(&failure.name),
                failure.message
            )
        };
        self.failures.iter().map(text).collect()
    }

    /// The mistake that explains the most wrong answers, the earlier on a tie.
    pub fn likely_mistake(&self) -> Option<(Mistake, u64)> {
        let counts = Mistake::all()
            .map(|mistake| (mistake, self.mistakes[mistake.index()]))
            .filter(|(_, count)| *count > 0);
        counts.min_by_key(|&(_, count)| std::cmp::Reverse(count))
    }
}

impl Gradebook {
    pub fn add_test_cases(&mut self, submission: usize, xml: &str) -> Result<()> {
        let Some(spool) = self.test_cases.as_mut().filter(|_| !xml.is_empty()) else {
            return Ok(());
        };
        self.scores[submission]
            .test_cases
            .push(spool.len..spool.len + xml.len() as u64);
        spool.append(xml.as_bytes())
    }

    pub fn columns(&self) -> Vec<Column> {
        let verdict = self
            .scores
            .iter()
            .any(|score| score.verdict.is_some())
            .then_some(VERDICT);
        [SUBMISSION, CORRECT, TOTAL, SCORE]
            .into_iter()
            .chain(verdict)
            .chain(self.counted.iter().copied())
            .chain([LIKELY_MISTAKE])
            .collect()
    }

    pub fn write_scores(&self, mut report: Report<'_>) -> Result<()> {
        for score in &self.scores {
            let mut row = vec![
                (SUBMISSION, Item::text(&score.name)),
                (CORRECT, Item::count(score.correct)),
                (TOTAL, Item::count(score.total)),
            ];
            row.extend(
                (score.total > 0)
                    .then(|| (SCORE, Item::Float(score.share_in(10_000) as f64 / 1e4))),
            );
            row.extend(score.verdict.map(|verdict| (VERDICT, Item::text(verdict))));
            row.extend(
                self.counted
                    .iter()
                    .zip(&score.counts)
                    .map(|(column, &count)| (*column, Item::count(count))),
            );
            row.extend(
                score
                    .likely_mistake()
                    .map(|(mistake, _)| (LIKELY_MISTAKE, Item::text(mistake.name()))),
            );
            report.row(&row)?;
        }
        report.finish()
    }

    pub fn write_junit(&self, target: &mut Target) -> Result<()> {
        let counts = |scores: &[Score]| {
            let sum = |count: fn(&Score) -> u64| scores.iter().map(count).sum::<u64>();
            let failures = sum(|score| score.total - score.correct - score.skipped);
            let (tests, errors) = (
                sum(|score| score.total + score.errors),
                sum(|score| score.errors),
            );
            format!(
                "tests=\"{tests}\" failures=\"{failures}\" errors=\"{errors}\" skipped=\"{}\"",
                sum(|score| score.skipped)
            )
        };
        target.put(
            format!(
                "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"dungeondp\" {}>\n",
                counts(&self.scores)
            )
            .as_bytes(),
        )?;
        for score in &self.scores {
            target.put(
                format!(
                    "  <testsuite name=\"{}\" {}>\n",
                    markup(&score.name),
                    counts(std::slice::from_ref(score))
                )
                .as_bytes(),
            )?;
            if let Some(spool) = &self.test_cases {
                score.test_cases.iter().try_for_each(|range| {
                    disk::copy_range(&spool.file, range.clone(), |xml| target.put(xml))
                })?;
            }
            target.put(b"  </testsuite>\n")?;
        }
        target.put(b"</testsuites>\n")
    }
}
