//! The scores of a class, which `grade` and `judge` both fill, and which reports are drawn from.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use super::tally::{Evaluation, Questions};
use super::verdict::Grade;
use crate::analysis::mistakes::Mistake;
use crate::analysis::scene::Scene;
use crate::class::identity::Identity;
use crate::error::Result;
use crate::grid::route::Route;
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
    /// Whether the submissions are known to be students, and not models.
    pub is_class: bool,
}

#[derive(Default)]
pub(crate) struct Score {
    pub name: String,
    pub student: Identity,
    pub attendance: Attendance,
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
    /// Why there is no score, as when nothing could be run.
    pub error: Option<String>,
    /// The score of a program, group by group.
    pub parts: Vec<Part>,
    /// The first answers, right and wrong, if a student is to see them.
    pub answers: Vec<Answer>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Attendance {
    #[default]
    Present,
    /// The place of the row that counts, among the rows of all response sheets.
    Row(usize),
    /// The student was assigned puzzles, and has handed in nothing.
    Absent,
}

/// How a program did on the dungeons of one group.
pub(crate) struct Part {
    pub name: &'static str,
    pub passed: u64,
    pub total: u64,
}

/// One graded answer, as its student sees it.
pub(crate) struct Answer {
    /// The puzzle's.
    pub name: String,
    pub grade: Grade,
    /// The route that was claimed.
    pub route: Option<Box<Route>>,
    pub scene: Arc<Scene>,
}

#[derive(Clone, Copy)]
pub(crate) struct LikelyMistake {
    pub mistake: Mistake,
    /// How many wrong answers it gives too.
    pub explains: u64,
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
    /// A submission with no marks yet.
    pub fn new(name: String, student: Identity, attendance: Attendance) -> Self {
        Self {
            name,
            student,
            attendance,
            ..Self::default()
        }
    }
}

impl Gradebook {
    /// For each student who is not absent, the indices of their submissions.
    pub fn by_student(&self) -> Vec<Vec<usize>> {
        let mut students: Vec<Vec<usize>> = Vec::new();
        let mut index_of = HashMap::new();
        for (submission, score) in self.scores.iter().enumerate() {
            if score.attendance == Attendance::Absent {
                continue;
            }
            let index = *index_of.entry(&score.student).or_insert(students.len());
            if index == students.len() {
                students.push(Vec::new());
            }
            students[index].push(submission);
        }
        students
    }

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
