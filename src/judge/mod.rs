//! Runs people's programs against a set of dungeons. It limits them, but it is no sandbox.

mod case;
pub(crate) mod entry;
mod language;
mod process;
mod program;
mod runner;
mod shrink;

use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

pub(crate) use case::{Case, Outcome, Verdict};
pub(crate) use program::{Allowance, Program};
use runner::Runner;

use crate::analysis::mistakes::Mistake;
use crate::analysis::rate::consistent_with;
use crate::error::{Error, Result};
use crate::grid::Grid;
use crate::runtime::engine::Engine;
use crate::solve::Solver;

/// A program is hopeless after so many time-outs in a row, or in all.
const TIMEOUTS_IN_A_ROW: usize = 3;
const TIMEOUTS: usize = 10;
/// Shrinking ends after so many tries, or time-outs, or so much time.
const SHRINK_TRIES: usize = 600;
const SHRINK_TIMEOUTS: usize = 3;
const SHRINK_TIME: Duration = Duration::from_secs(20);

pub(crate) struct Judgement {
    /// For each case in order; those that a hopeless program was spared are left out.
    pub outcomes: Vec<Outcome>,
    /// The first failure, shrunk.
    pub failure: Option<Failure>,
    /// The known mistakes that give every answer that the program gave, if one was wrong.
    pub consistent_with: Vec<Mistake>,
    /// How many wrong answers each mistake explains.
    pub explained: [u64; Mistake::COUNT],
}

pub(crate) struct Failure {
    pub case: Case,
    pub outcome: Outcome,
    pub cause: Cause,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Cause {
    /// The program never came as far as a dungeon.
    Start,
    Dungeon,
    /// The dungeon fails only after others in the same process.
    History,
}

impl Failure {
    pub fn message(&self) -> String {
        match (self.cause, &self.outcome) {
            (Cause::Start, Outcome::Timeout) => {
                "passed the time limit before the first dungeon".to_owned()
            }
            (Cause::History, outcome) => format!(
                "{}; alone it does not, so it may keep state from one dungeon to the next",
                outcome.message(&self.case)
            ),
            (_, outcome) => outcome.message(&self.case),
        }
    }
}

impl Judgement {
    pub fn verdict(&self) -> Verdict {
        self.failure.as_ref().map_or(Verdict::Accepted, |failure| {
            failure.outcome.verdict(&failure.case)
        })
    }
}

/// There must be a case. An error is not the program's fault.
pub(crate) fn judge(
    engine: &Engine,
    program: &Program,
    cases: &[Case],
    allowance: Allowance,
) -> Result<Judgement> {
    if let Program::Solution(_, language) = program
        && cases
            .iter()
            .any(|case| case.largest_cell > language.largest_cell)
    {
        return Err(Error::usage(format_args!(
            "the cases hold cells that a {} solution cannot take, past {}",
            language.name, language.largest_cell
        )));
    }
    let mut judgement = Judgement {
        outcomes: Vec::new(),
        failure: None,
        consistent_with: Vec::new(),
        explained: [0; Mistake::COUNT],
    };
    let started = match program
        .prepare(allowance)?
        .map(|launcher| Runner::new(program, launcher))
    {
        Ok(mut runner) => runner.restart()?.map_or(Ok(runner), Err),
        Err(messages) => Err(Outcome::NotCompiled(messages)),
    };
    match started {
        Ok(mut runner) => {
            judgement.outcomes = run_all(engine, &mut runner, cases)?;
            let first = cases
                .iter()
                .zip(&judgement.outcomes)
                .find(|(case, outcome)| outcome.verdict(case) != Verdict::Accepted);
            judgement.failure = first
                .map(|(case, outcome)| smallest(engine, &mut runner, case, outcome, allowance))
                .transpose()?;
            explain(engine, cases, &mut judgement)?;
        }
        Err(outcome) => {
            judgement.failure = Some(Failure {
                case: cases[0].clone(),
                outcome,
                cause: Cause::Start,
            })
        }
    }
    engine
        .monitor
        .input
        .advance((cases.len() - judgement.outcomes.len()) as u64);
    Ok(judgement)
}

fn run_all(engine: &Engine, runner: &mut Runner, cases: &[Case]) -> Result<Vec<Outcome>> {
    let (mut outcomes, mut timeouts) = (Vec::new(), 0);
    let is_timeout = |outcome: &&Outcome| **outcome == Outcome::Timeout;
    while outcomes.len() < cases.len()
        && timeouts < TIMEOUTS
        && outcomes.iter().rev().take_while(is_timeout).count() < TIMEOUTS_IN_A_ROW
    {
        let more = runner.run_some(&cases[outcomes.len()..])?;
        engine.monitor.input.advance(more.len() as u64);
        engine
            .monitor
            .dungeons
            .fetch_add(more.len() as u64, Relaxed);
        timeouts += more.iter().filter(is_timeout).count();
        outcomes.extend(more);
    }
    Ok(outcomes)
}

/// Shrinks a failure. What is handed back has failed in a process of its own, unless it says otherwise.
fn smallest(
    engine: &Engine,
    runner: &mut Runner,
    case: &Case,
    outcome: &Outcome,
    allowance: Allowance,
) -> Result<Failure> {
    let verdict = outcome.verdict(case);
    // A process is always new after a time-out, and another would double the cost.
    let fails_alone = |runner: &mut Runner, case: &Case| -> Result<bool> {
        Ok(verdict == Verdict::Timeout
            || runner.restart()?.is_none() && runner.run(case)?.verdict(case) == verdict)
    };
    let original = Failure {
        case: case.clone(),
        outcome: outcome.clone(),
        cause: Cause::Dungeon,
    };
    if !fails_alone(runner, case)? {
        return Ok(Failure {
            cause: Cause::History,
            ..original
        });
    }
    let (mut best, mut tries, mut timeouts) = (None, 0, 0);
    let time = allowance.time * SHRINK_TIMEOUTS as u32;
    let deadline = Instant::now()
        + if verdict == Verdict::Timeout {
            time
        } else {
            time.max(SHRINK_TIME)
        };
    shrink::shrink(case.grid.to_rows(), |rows| {
        if tries == SHRINK_TRIES || timeouts == SHRINK_TIMEOUTS || Instant::now() > deadline {
            return Ok(None);
        }
        // Without its potions a dungeon's answer may pass 64 bits.
        let Ok(case) = Case::new(case.name.clone(), Grid::from_rows(rows)?, engine) else {
            return Ok(Some(false));
        };
        let outcome = runner.run(&case)?;
        (tries, timeouts) = (
            tries + 1,
            timeouts + usize::from(outcome == Outcome::Timeout),
        );
        let fails = outcome.verdict(&case) == verdict;
        if fails {
            best = Some(Failure {
                case,
                outcome,
                cause: Cause::Dungeon,
            });
        }
        Ok(Some(fails))
    })?;
    Ok(match best {
        Some(best) if fails_alone(runner, &best.case)? => best,
        _ => original,
    })
}

fn explain(engine: &Engine, cases: &[Case], judgement: &mut Judgement) -> Result<()> {
    let is_wrong = |(case, outcome): (&Case, &Outcome)| outcome.verdict(case) == Verdict::Wrong;
    let results = cases.iter().zip(&judgement.outcomes);
    if !results.clone().any(is_wrong) {
        return Ok(());
    }
    let (mut solver, mut consistent) = (Solver::new(engine), Vec::from_iter(Mistake::all()));
    let shrunk = judgement
        .failure
        .iter()
        .map(|failure| (&failure.case, &failure.outcome));
    for (index, (case, outcome)) in results.chain(shrunk).enumerate() {
        if let Outcome::Answered(answer) = *outcome
            && !case.grid.shape.is_empty()
        {
            let giving = consistent_with(&case.grid.view(), case.min_health, answer, &mut solver)?;
            consistent.retain(|mistake| giving.contains(mistake));
            if index < judgement.outcomes.len() && answer != case.min_health {
                giving
                    .iter()
                    .for_each(|mistake| judgement.explained[mistake.index()] += 1);
            }
        }
    }
    judgement.consistent_with = consistent;
    Ok(())
}
