//! Passes dungeons to a program, and takes its answers.

use std::process::ExitStatus;
use std::time::Duration;

use super::case::{Case, Outcome};
use super::language::{LACKS_LIBRARY, MARKER, REFUSED};
use super::launcher::{Allowance, Launcher};
use super::meter::Excess;
use super::process::{CpuTotal, Event, Process};
use super::turns;
use crate::error::{Error, Result};
use crate::text::units;

/// What an interpreter gets to start and load a solution, besides the time limit.
const START_UP: Duration = Duration::from_secs(5);
/// What a harness gets to read one cell, besides the time limit.
const READING: Duration = Duration::from_micros(1);
/// The most that a command may print in one run.
const MAX_OUTPUT: usize = 1 << 20;
/// The dungeons in the first run of a command that takes many, and the most dungeons and rooms in
/// any.
const FIRST_BATCH: usize = 2;
const MAX_BATCH: usize = 32;
const MAX_BATCH_ROOMS: u64 = 10_000;

/// How a program takes its dungeons.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Protocol {
    /// One process answers until it crashes or times out.
    Harness,
    /// It is run for each dungeon.
    OneEach,
    /// It is run for each batch, and reads the count first.
    Many,
}

pub(super) struct Runner {
    /// The harness, if it is ready for a dungeon. It comes first, to end before its folder goes.
    running: Option<Process>,
    launcher: Launcher,
    protocol: Protocol,
    allowance: Allowance,
    /// Batches grow while all goes well.
    batch_size: usize,
    /// Whether it has stalled with the machine to itself, so that further stalls are its own too.
    stalls_alone: bool,
    cpu: CpuTotal,
}

pub(super) enum Start {
    Ready,
    Failed(Outcome),
}

/// What came of one try.
pub(super) enum Attempt<T> {
    Succeeded(T),
    Failed(Outcome),
    /// It passed the time limit, but its CPU time did not.
    Stalled,
}

impl Attempt<Vec<Outcome>> {
    /// What came of a try on one dungeon, when no other try will follow.
    pub fn only_outcome(self) -> Outcome {
        match self {
            Self::Succeeded(mut outcomes) => outcomes.remove(0),
            Self::Failed(outcome) => outcome,
            Self::Stalled => Outcome::Timeout,
        }
    }
}

impl Runner {
    pub fn new(launcher: Launcher, protocol: Protocol, allowance: Allowance) -> Self {
        Self {
            running: None,
            launcher,
            protocol,
            allowance,
            batch_size: FIRST_BATCH,
            stalls_alone: false,
            cpu: CpuTotal::default(),
        }
    }

    pub fn time_limit(&self) -> Duration {
        self.allowance.time
    }

    /// Ends the process, and returns the CPU time of all so far.
    pub fn stop(&mut self) -> Duration {
        self.running = None;
        self.cpu.get()
    }

    /// Makes sure that the next dungeon meets a process that has seen no other.
    pub fn restart(&mut self) -> Result<Start> {
        self.running = None;
        if self.protocol != Protocol::Harness {
            return Ok(Start::Ready);
        }
        Ok(match self.with_second_chance(Self::start_harness)? {
            Attempt::Succeeded(process) => {
                self.running = Some(process);
                Start::Ready
            }
            Attempt::Failed(outcome) => Start::Failed(outcome),
            Attempt::Stalled => Start::Failed(Outcome::Timeout),
        })
    }

    pub fn run(&mut self, case: &Case) -> Result<Outcome> {
        let attempt = self.with_second_chance(|runner| match runner.protocol {
            Protocol::Harness => runner.ask_harness(case),
            Protocol::OneEach | Protocol::Many => runner.run_command(std::slice::from_ref(case)),
        })?;
        Ok(attempt.only_outcome())
    }

    /// A stall may be the machine's fault, so it counts only if it comes again in a run alone.
    fn with_second_chance<T>(
        &mut self,
        attempt: impl Fn(&mut Self) -> Result<Attempt<T>>,
    ) -> Result<Attempt<T>> {
        let first = turns::beside_others(|| attempt(self))?;
        if self.stalls_alone || !matches!(first, Attempt::Stalled) {
            return Ok(first);
        }
        let second = turns::alone(|| attempt(self))?;
        self.stalls_alone = matches!(second, Attempt::Stalled);
        Ok(second)
    }

    /// The outcomes of the first of `cases`, and perhaps of more.
    pub fn run_some(&mut self, cases: &[Case]) -> Result<Vec<Outcome>> {
        let batch = self.next_batch(cases);
        if batch.len() < 2 {
            return Ok(vec![self.run(&cases[0])?]);
        }
        let failure = match turns::beside_others(|| self.run_command(batch))? {
            // A batch that ends within one time limit shows that each dungeon did.
            Attempt::Succeeded(outcomes) => {
                self.batch_size = MAX_BATCH.min(2 * batch.len());
                return Ok(outcomes);
            }
            Attempt::Failed(failure) => failure,
            Attempt::Stalled => Outcome::Timeout,
        };
        self.batch_size = FIRST_BATCH;
        self.run_singly(batch, failure)
    }

    /// The cases that could share the next run; none if the program takes one at a time.
    fn next_batch<'a>(&self, cases: &'a [Case]) -> &'a [Case] {
        if self.protocol != Protocol::Many {
            return &[];
        }
        let mut rooms = 0;
        let mut count = 0;
        for case in cases.iter().take(self.batch_size) {
            rooms += case.grid.shape.cells();
            if rooms > MAX_BATCH_ROOMS {
                break;
            }
            count += 1;
        }
        &cases[..count]
    }

    /// Runs the cases of a batch that has failed one by one, up to the first that gets no answer.
    fn run_singly(&mut self, batch: &[Case], batch_failure: Outcome) -> Result<Vec<Outcome>> {
        let mut outcomes = Vec::new();
        for case in batch {
            let outcome = self.run(case)?;
            let is_answer = matches!(outcome, Outcome::Answered(_));
            outcomes.push(outcome);
            if !is_answer {
                return Ok(outcomes);
            }
        }
        // It manages each alone, so what it cannot do is several in one run. Only taking longer
        // over them is fair.
        if batch_failure != Outcome::Timeout {
            outcomes[batch.len() - 1] = batch_failure;
        }
        Ok(outcomes)
    }

    fn start_harness(&mut self) -> Result<Attempt<Process>> {
        let allowance = Allowance {
            time: self.allowance.time + START_UP,
            ..self.allowance
        };
        let mut process = self.launcher.start(allowance, &self.cpu)?;
        match reply(&mut process)? {
            Event::Line(_) => Ok(Attempt::Succeeded(process)),
            Event::Ended(status) if status.code() == Some(REFUSED) => {
                Ok(Attempt::Failed(Outcome::NotCompiled(process.errors())))
            }
            Event::Ended(status) => harness_ended(status, &process),
            Event::Passed(excess) => Ok(passed(excess, self.allowance)),
        }
    }

    fn ask_harness(&mut self, case: &Case) -> Result<Attempt<Vec<Outcome>>> {
        let started = match self.running.take() {
            Some(process) => Attempt::Succeeded(process),
            None => self.start_harness()?,
        };
        let mut process = match started {
            Attempt::Succeeded(process) => process,
            Attempt::Failed(outcome) => return Ok(Attempt::Failed(outcome)),
            Attempt::Stalled => return Ok(Attempt::Stalled),
        };
        process.allow(self.allowance.time + READING.mul_f64(case.grid.shape.cells() as f64));
        process.send(case.as_binary());
        Ok(match reply(&mut process)? {
            Event::Line(answer) => {
                // Leaks are no fault, so they must not add up to the limit.
                if !process.is_half_full() {
                    self.running = Some(process);
                }
                Attempt::Succeeded(vec![Outcome::of_text(&answer)])
            }
            Event::Ended(status) => harness_ended(status, &process)?,
            Event::Passed(excess) => passed(excess, self.allowance),
        })
    }

    /// If the run fails, it does so as a whole, and no one case can be blamed.
    fn run_command(&self, cases: &[Case]) -> Result<Attempt<Vec<Outcome>>> {
        let mut process = self.launcher.start(self.allowance, &self.cpu)?;
        if self.protocol == Protocol::Many {
            let count = format!("{}\n", cases.len());
            process.send(count.as_bytes().into());
        }
        for case in cases {
            process.send(case.as_text());
        }
        process.close_input();
        answers_of(&mut process, cases.len(), self.allowance)
    }
}

/// Waits for a command that has been sent so many cases.
pub(super) fn answers_of(
    process: &mut Process,
    cases: usize,
    allowance: Allowance,
) -> Result<Attempt<Vec<Outcome>>> {
    let mut output = Vec::new();
    while output.len() <= MAX_OUTPUT {
        match process.next()? {
            Event::Line(line) => output.extend(line),
            Event::Ended(status) if status.success() => {
                return Ok(read_answers(&output, cases));
            }
            Event::Ended(status) => return Ok(crashed(status, process)),
            Event::Passed(excess) => return Ok(passed(excess, allowance)),
        }
    }
    Ok(Attempt::Failed(Outcome::malformed(&output)))
}

fn passed<T>(excess: Excess, allowance: Allowance) -> Attempt<T> {
    match excess {
        Excess::Time => Attempt::Failed(Outcome::Timeout),
        Excess::Stalled => Attempt::Stalled,
        Excess::Memory => {
            let limit = units::size(allowance.memory.into());
            Attempt::Failed(Outcome::Crashed {
                ending: format!("more memory than the limit of {limit}"),
                stderr: String::new(),
            })
        }
    }
}

/// A command must print exactly one word for each case.
fn read_answers(output: &[u8], cases: usize) -> Attempt<Vec<Outcome>> {
    let words: Vec<_> = output
        .split(u8::is_ascii_whitespace)
        .filter(|word| !word.is_empty())
        .take(cases + 1)
        .collect();
    if words.len() != cases {
        return Attempt::Failed(Outcome::malformed(output));
    }
    Attempt::Succeeded(words.into_iter().map(Outcome::of_text).collect())
}

/// What follows the harness's next marker. Any other line is the solution's own.
fn reply(process: &mut Process) -> Result<Event> {
    loop {
        let event = process.next()?;
        let Event::Line(line) = &event else {
            return Ok(event);
        };
        if let Some(reply) = line.strip_prefix(MARKER) {
            return Ok(Event::Line(reply.to_vec()));
        }
    }
}

/// A library that this machine lacks is not the solution's fault.
fn harness_ended<T>(status: ExitStatus, process: &Process) -> Result<Attempt<T>> {
    if status.code() == Some(LACKS_LIBRARY) {
        return Err(Error::usage(process.errors()));
    }
    Ok(crashed(status, process))
}

fn crashed<T>(status: ExitStatus, process: &Process) -> Attempt<T> {
    Attempt::Failed(Outcome::Crashed {
        ending: status.to_string().replace(':', ""),
        stderr: process.errors(),
    })
}
