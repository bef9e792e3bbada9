//! Turns a program's first failure into a small one that it is sure to repeat.

use std::time::{Duration, Instant};

use super::case::{Case, Cause, Failure, Outcome, Verdict};
use super::runner::{Runner, Start};
use super::shrink::{Rows, Trial, shrink};
use crate::error::Result;
use crate::grid::Grid;
use crate::runtime::engine::Engine;

/// Shrinking ends after so many runs, or time-outs, or so much time.
const MAX_RUNS: u32 = 600;
const MAX_TIMEOUTS: u32 = 3;
const USUAL_TIME: Duration = Duration::from_secs(20);

/// Shrinks a failure. What is handed back has failed in a process of its own, unless its cause says
/// otherwise.
pub(super) fn smallest(
    engine: &Engine,
    runner: &mut Runner,
    case: &Case,
    outcome: &Outcome,
) -> Result<Failure> {
    let verdict = outcome.verdict(case);
    let mut original = Failure {
        case: case.clone(),
        outcome: outcome.clone(),
        cause: Cause::Dungeon,
    };
    if !fails_alone(runner, case, verdict)? {
        original.cause = Cause::History;
        return Ok(original);
    }

    let mut trials = Trials {
        engine,
        name: &case.name,
        verdict,
        deadline: Instant::now() + time_to_shrink(runner, verdict),
        runs: 0,
        timeouts: 0,
        smallest: None,
    };
    shrink(case.grid.to_rows(), |rows| trials.run(runner, rows))?;
    match trials.smallest {
        Some(smallest) if fails_alone(runner, &smallest.case, verdict)? => Ok(smallest),
        _ => Ok(original),
    }
}

fn fails_alone(runner: &mut Runner, case: &Case, verdict: Verdict) -> Result<bool> {
    // A process is always new after a time-out, and another would double the cost.
    if verdict == Verdict::Timeout {
        return Ok(true);
    }
    match runner.restart()? {
        Start::Ready => Ok(runner.run(case)?.verdict(case) == verdict),
        Start::Failed(_) => Ok(false),
    }
}

fn time_to_shrink(runner: &Runner, verdict: Verdict) -> Duration {
    let all_timeouts = runner.time_limit() * MAX_TIMEOUTS;
    if verdict == Verdict::Timeout {
        return all_timeouts;
    }
    all_timeouts.max(USUAL_TIME)
}

/// Runs the program on the shrinker's candidates, within a budget.
struct Trials<'a> {
    engine: &'a Engine,
    name: &'a str,
    /// The verdict that a candidate must get too.
    verdict: Verdict,
    deadline: Instant,
    runs: u32,
    timeouts: u32,
    smallest: Option<Failure>,
}

impl Trials<'_> {
    fn is_spent(&self) -> bool {
        self.runs == MAX_RUNS || self.timeouts == MAX_TIMEOUTS || Instant::now() > self.deadline
    }

    fn run(&mut self, runner: &mut Runner, rows: &Rows) -> Result<Trial> {
        if self.is_spent() {
            return Ok(Trial::OutOfBudget);
        }
        let grid = Grid::from_rows(rows)?;
        // Without its potions a dungeon's answer may pass 64 bits.
        let Ok(case) = Case::new(self.name.to_owned(), grid, self.engine) else {
            return Ok(Trial::FailureLost);
        };
        let outcome = runner.run(&case)?;
        self.runs += 1;
        if outcome == Outcome::Timeout {
            self.timeouts += 1;
        }
        if outcome.verdict(&case) != self.verdict {
            return Ok(Trial::FailureLost);
        }
        self.smallest = Some(Failure {
            case,
            outcome,
            cause: Cause::Dungeon,
        });
        Ok(Trial::StillFails)
    }
}
