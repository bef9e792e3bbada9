//! Passes dungeons to a program, and takes its answers.

use std::process::ExitStatus;
use std::time::{Duration, Instant};

use super::case::{Case, Outcome};
use super::language::{MARKER, REFUSED};
use super::launcher::Launcher;
use super::process::{Event, Process};
use super::program::{Program, Protocol};
use crate::error::Result;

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

pub(super) struct Runner {
    launcher: Launcher,
    mode: Mode,
}

enum Mode {
    /// One process answers until it crashes or times out.
    Harness { running: Option<Process> },
    /// A command is run for each dungeon.
    OneEach,
    /// A command is run for each batch. Batches grow while all goes well.
    Many { batch_size: usize },
}

pub(super) enum Start {
    Ready,
    Failed(Outcome),
}

/// What came of one run of a command.
enum CommandRun {
    /// With an outcome for each case.
    Finished(Vec<Outcome>),
    /// As a whole, so no one case can be blamed.
    Failed(Outcome),
}

impl Runner {
    pub fn new(program: &Program, launcher: Launcher) -> Self {
        let mode = match program {
            Program::Source(..) => Mode::Harness { running: None },
            Program::Script(..) | Program::Command(_, Protocol::OneEach) => Mode::OneEach,
            Program::Command(_, Protocol::Many) => Mode::Many {
                batch_size: FIRST_BATCH,
            },
        };
        Self { launcher, mode }
    }

    pub fn time_limit(&self) -> Duration {
        self.launcher.allowance.time
    }

    /// Makes sure that the next dungeon meets a process that has seen no other.
    pub fn restart(&mut self) -> Result<Start> {
        let time = self.time_limit() + START_UP;
        let Mode::Harness { running } = &mut self.mode else {
            return Ok(Start::Ready);
        };
        // The old process ends before the new one starts.
        *running = None;
        let mut process = self.launcher.start()?;
        let failure = match reply(&mut process, time)? {
            Event::Line(_) => {
                *running = Some(process);
                return Ok(Start::Ready);
            }
            Event::Ended(status) if status.code() == Some(REFUSED) => {
                Outcome::NotCompiled(process.errors())
            }
            Event::Ended(status) => crash(status, &process),
            Event::Timeout => Outcome::Timeout,
        };
        Ok(Start::Failed(failure))
    }

    /// The outcomes of the first of `cases`, and perhaps of more.
    pub fn run_some(&mut self, cases: &[Case]) -> Result<Vec<Outcome>> {
        let batch = self.next_batch(cases);
        if batch.len() < 2 {
            return Ok(vec![self.run(&cases[0])?]);
        }
        match self.run_command(batch)? {
            // A batch that ends within one time limit shows that each dungeon did.
            CommandRun::Finished(outcomes) => {
                let batch_size = MAX_BATCH.min(2 * batch.len());
                self.mode = Mode::Many { batch_size };
                Ok(outcomes)
            }
            CommandRun::Failed(failure) => {
                let batch_size = FIRST_BATCH;
                self.mode = Mode::Many { batch_size };
                self.run_singly(batch, failure)
            }
        }
    }

    /// The cases that could share the next run; none if the program takes one at a time.
    fn next_batch<'a>(&self, cases: &'a [Case]) -> &'a [Case] {
        let Mode::Many { batch_size } = self.mode else {
            return &[];
        };
        let mut rooms = 0;
        let mut count = 0;
        for case in cases.iter().take(batch_size) {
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

    pub fn run(&mut self, case: &Case) -> Result<Outcome> {
        if let Mode::Harness { running: None } = self.mode
            && let Start::Failed(failure) = self.restart()?
        {
            return Ok(failure);
        }
        let time = self.time_limit() + READING.mul_f64(case.grid.shape.cells() as f64);
        let Mode::Harness {
            running: Some(process),
        } = &mut self.mode
        else {
            return self.run_command_on(case);
        };
        process.send(case.text.clone());
        let failure = match reply(process, time)? {
            Event::Line(answer) => return Ok(Outcome::of_text(&answer)),
            Event::Ended(status) => crash(status, process),
            Event::Timeout => Outcome::Timeout,
        };
        self.mode = Mode::Harness { running: None };
        Ok(failure)
    }

    fn run_command_on(&self, case: &Case) -> Result<Outcome> {
        match self.run_command(std::slice::from_ref(case))? {
            CommandRun::Finished(mut outcomes) => Ok(outcomes.remove(0)),
            CommandRun::Failed(failure) => Ok(failure),
        }
    }

    fn run_command(&self, cases: &[Case]) -> Result<CommandRun> {
        let mut process = self.launcher.start()?;
        let deadline = Instant::now() + self.time_limit();
        if let Mode::Many { .. } = self.mode {
            let count = format!("{}\n", cases.len());
            process.send(count.as_bytes().into());
        }
        for case in cases {
            process.send(case.text.clone());
        }
        process.close_input();

        let mut output = Vec::new();
        while output.len() <= MAX_OUTPUT {
            match process.next(deadline)? {
                Event::Line(line) => output.extend(line),
                Event::Ended(status) if status.success() => {
                    return Ok(read_answers(&output, cases.len()));
                }
                Event::Ended(status) => return Ok(CommandRun::Failed(crash(status, &process))),
                Event::Timeout => return Ok(CommandRun::Failed(Outcome::Timeout)),
            }
        }
        Ok(CommandRun::Failed(Outcome::malformed(&output)))
    }
}

/// A command must print exactly one word for each case.
fn read_answers(output: &[u8], cases: usize) -> CommandRun {
    let words: Vec<_> = output
        .split(u8::is_ascii_whitespace)
        .filter(|word| !word.is_empty())
        .take(cases + 1)
        .collect();
    if words.len() != cases {
        return CommandRun::Failed(Outcome::malformed(output));
    }
    CommandRun::Finished(words.into_iter().map(Outcome::of_text).collect())
}

/// What follows the harness's next marker. Any other line is the solution's own.
fn reply(process: &mut Process, time: Duration) -> Result<Event> {
    let deadline = Instant::now() + time;
    loop {
        let event = process.next(deadline)?;
        let Event::Line(line) = &event else {
            return Ok(event);
        };
        if let Some(reply) = line.strip_prefix(MARKER) {
            return Ok(Event::Line(reply.to_vec()));
        }
    }
}

fn crash(status: ExitStatus, process: &Process) -> Outcome {
    Outcome::Crashed {
        ending: status.to_string().replace(':', ""),
        stderr: process.errors(),
    }
}
