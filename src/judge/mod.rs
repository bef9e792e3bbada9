//! Runs people's programs against a set of dungeons. It limits them, but it is no sandbox.

mod case;
mod counter_example;
mod diagnosis;
mod group;
mod language;
mod launcher;
mod meter;
mod process;
mod program;
mod run_rule;
mod runner;
mod shrink;
mod source;
mod streamed;
mod submission;
mod toolchain;
mod turns;

use std::time::Duration;

pub(crate) use case::{Case, Cause, Failure, Outcome, Verdict};
use diagnosis::Diagnosis;
use group::Group;
pub(crate) use launcher::Allowance;
use program::Prepared;
pub(crate) use program::Program;
pub(crate) use run_rule::RunRule;
pub(crate) use runner::Protocol;
use runner::Runner;
pub(crate) use streamed::{Streamed, stream_to};
pub(crate) use submission::{Student, SubmittedProgram, SubmittedPrograms};
pub(crate) use toolchain::warnings;

use crate::error::Result;
use crate::grade::gradebook::Part;
use crate::runtime::engine::Engine;
use crate::runtime::pipeline;
use crate::sys::cleanup;

/// A program is hopeless after so many time-outs in a row, or in all.
const MAX_TIMEOUTS_IN_A_ROW: usize = 3;
const MAX_TIMEOUTS: usize = 10;

#[derive(Default)]
pub(crate) struct Judgement {
    /// For each case in order; those that a hopeless program was spared are left out.
    pub outcomes: Vec<Outcome>,
    /// The first failure, shrunk.
    pub failure: Option<Failure>,
    pub diagnosis: Diagnosis,
    /// What it used on the cases, without compiling and shrinking.
    pub cpu: Duration,
}

impl Judgement {
    pub fn verdict(&self) -> Verdict {
        match &self.failure {
            Some(failure) => failure.outcome.verdict(&failure.case),
            None => Verdict::Accepted,
        }
    }

    /// One score for each of [`Group::ALL`]. `cases` are those that it was judged on.
    pub fn groups(&self, cases: &[Case]) -> [Part; 4] {
        let mut scores = Group::ALL.map(|group| Part {
            name: group.name(),
            passed: 0,
            total: 0,
        });
        for case in cases {
            scores[case.group as usize].total += 1;
        }
        for (case, outcome) in cases.iter().zip(&self.outcomes) {
            if outcome.verdict(case) == Verdict::Accepted {
                scores[case.group as usize].passed += 1;
            }
        }
        scores
    }

    fn not_started(outcome: Outcome, first_case: &Case) -> Self {
        let failure = Failure {
            case: first_case.clone(),
            outcome,
            cause: Cause::Start,
        };
        Self {
            failure: Some(failure),
            ..Self::default()
        }
    }
}

/// Judges the programs in parallel, and hands `each` the index and the result of each in order.
///
/// There must be a case. A result is an error if there was nothing to run, or no way to run it.
pub(crate) fn judge_all(
    engine: &Engine,
    submissions: &[SubmittedProgram],
    cases: &[Case],
    allowance: Allowance,
    mut each: impl FnMut(usize, Result<Judgement>) -> Result<()>,
) -> Result<()> {
    let _kills_orphans = cleanup::register(crate::sys::process::adopt_orphans());
    let runs = submissions.len() * cases.len();
    engine.monitor.input.expect(runs as u64);
    let work = |(index, submission): (usize, &SubmittedProgram)| {
        let result = match &submission.program {
            Ok(program) => judge(engine, program, cases, allowance),
            Err(error) => Err(error.clone()),
        };
        let were_run = result.as_ref().map_or(0, |judged| judged.outcomes.len());
        engine
            .monitor
            .input
            .advance((cases.len() - were_run) as u64);
        Ok((index, result))
    };
    let submissions = submissions.iter().enumerate();
    pipeline::map(engine, submissions, work, |(index, result)| {
        each(index, result)
    })
}

fn judge(
    engine: &Engine,
    program: &Program,
    cases: &[Case],
    allowance: Allowance,
) -> Result<Judgement> {
    let mut runner = match program.prepare(cases, allowance)? {
        Prepared::Ready(runner) => runner,
        Prepared::Failed(outcome) => return Ok(Judgement::not_started(outcome, &cases[0])),
    };
    let outcomes = run_all(engine, &mut runner, cases)?;
    let mut judgement = Judgement {
        outcomes,
        cpu: runner.stop(),
        ..Judgement::default()
    };
    let first_failure = cases
        .iter()
        .zip(&judgement.outcomes)
        .find(|(case, outcome)| outcome.verdict(case) != Verdict::Accepted);
    if let Some((case, outcome)) = first_failure {
        let failure = counter_example::smallest(engine, &mut runner, case, outcome)?;
        judgement.diagnosis = Diagnosis::of(engine, cases, &judgement.outcomes, &failure)?;
        judgement.failure = Some(failure);
    }
    Ok(judgement)
}

/// Runs the cases in order, until they end or the program is hopeless.
fn run_all(engine: &Engine, runner: &mut Runner, cases: &[Case]) -> Result<Vec<Outcome>> {
    let mut outcomes = Vec::new();
    let mut timeouts = Timeouts::default();
    while outcomes.len() < cases.len() && !timeouts.are_too_many() {
        for outcome in runner.run_some(&cases[outcomes.len()..])? {
            engine.monitor.input.advance(1);
            engine.monitor.dungeons.advance(1);
            timeouts.count(&outcome);
            outcomes.push(outcome);
        }
    }
    Ok(outcomes)
}

#[derive(Default)]
struct Timeouts {
    in_all: usize,
    in_a_row: usize,
}

impl Timeouts {
    fn count(&mut self, outcome: &Outcome) {
        if *outcome == Outcome::Timeout {
            self.in_all += 1;
            self.in_a_row += 1;
        } else {
            self.in_a_row = 0;
        }
    }

    fn are_too_many(&self) -> bool {
        self.in_all >= MAX_TIMEOUTS || self.in_a_row >= MAX_TIMEOUTS_IN_A_ROW
    }
}
