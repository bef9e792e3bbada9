//! The scores of a class, which `grade` and `judge` both fill, and which reports are drawn from.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::Arc;

use super::tally::{Evaluation, Questions};
use crate::analysis::mistakes::Mistake;
use crate::analysis::scene::Scene;
use crate::error::Result;
use crate::sys::disk::Spool;
use crate::write::Column;

pub(crate) struct Gradebook {
    /// What was checked against what.
    pub subject: String,
    /// What is counted besides the correct and the total.
    pub counted: &'static [Column],
    pub scores: Vec<Score>,
    /// What `grade` knows beyond the scores. `judge` has none.
    pub findings: Option<Findings>,
    /// The JUnit elements of all submissions, if they are wanted. They are too many for memory.
    pub test_cases: Option<Spool>,
}

pub(crate) struct Findings {
    /// As the user put them. The evaluation may hold further breakdowns after theirs.
    pub asked: Questions,
    pub answered: Questions,
    pub evaluation: Evaluation,
}

#[derive(Default)]
pub(crate) struct Score {
    pub name: String,
    /// What was graded, and how it was joined to the puzzles.
    pub source: String,
    pub verdict: Option<&'static str>,
    pub correct: u64,
    pub total: u64,
    /// In the order of `Gradebook::counted`.
    pub counts: Vec<u64>,
    pub likely_mistake: Option<LikelyMistake>,
    pub failures: Vec<Failure>,
    /// Of the total, those that were not run.
    pub skipped: u64,
    /// Besides the total, those that could not be checked.
    pub errors: u64,
    pub test_cases: Vec<Range<u64>>,
}

#[derive(Clone, Copy)]
pub(crate) struct LikelyMistake {
    pub mistake: Mistake,
    /// How many wrong answers it gives too.
    pub explains: u64,
}

impl LikelyMistake {
    /// The mistake with the highest count, the earlier on a tie.
    pub fn most_frequent(counts: &[u64; Mistake::COUNT]) -> Option<Self> {
        let mistake = Mistake::all().min_by_key(|mistake| Reverse(counts[mistake.index()]))?;
        let explains = counts[mistake.index()];
        (explains > 0).then_some(Self { mistake, explains })
    }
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
    /// With the verdict and a message.
    Failed(&'a str, &'a str),
    Error(&'a str),
    Skipped,
}

/// Spells the test of a submission, with its name and its ending.
pub(crate) type SpellTest = fn(&str, &str, Ending<'_>) -> String;

impl Score {
    /// Rounded down, so that only a full score shows as one.
    pub fn share_in(&self, steps: u64) -> u64 {
        self.correct * steps / self.total.max(1)
    }
}

impl Gradebook {
    pub fn add_test_cases(&mut self, submission: usize, xml: &str) -> Result<()> {
        let Some(spool) = &mut self.test_cases else {
            return Ok(());
        };
        if !xml.is_empty() {
            let range = spool.len..spool.len + xml.len() as u64;
            self.scores[submission].test_cases.push(range);
        }
        spool.append(xml.as_bytes())
    }
}
