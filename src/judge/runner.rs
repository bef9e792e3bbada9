//! Passes dungeons to a program, and takes its answers.

use std::process::ExitStatus;
use std::time::{Duration, Instant};

use super::case::{Case, Outcome};
use super::language::{MARKER, REFUSED};
use super::process::{Event, Process};
use super::program::{Launcher, Program};
use crate::error::Result;

/// What an interpreter gets to start and load a solution, besides the time limit.
const START_UP: Duration = Duration::from_secs(5);
/// What a harness gets to read one cell, besides the time limit.
const READING: Duration = Duration::from_micros(1);
/// The most that a command may print in one run.
const MAX_OUTPUT: usize = 1 << 20;
/// The most dungeons, and rooms, in one run of a command that takes many.
const BATCH: usize = 32;
const BATCH_ROOMS: u64 = 10_000;

pub(super) struct Runner {
    launcher: Launcher,
    mode: Mode,
}

enum Mode {
    /// One process answers until it crashes or times out.
    Harness(Option<Process>),
    OneEach,
    /// With the size of the next batch, which grows while all goes well.
    Many(usize),
}

impl Runner {
    pub fn new(program: &Program, launcher: Launcher) -> Self {
        let mode = match program {
            Program::Solution(..) => Mode::Harness(None),
            Program::Command { many: false, .. } => Mode::OneEach,
            Program::Command { many: true, .. } => Mode::Many(2),
        };
        Self { launcher, mode }
    }

    /// Makes sure that the next dungeon meets a process that has seen no other. Says why if none starts.
    pub fn restart(&mut self) -> Result<Option<Outcome>> {
        let Mode::Harness(running) = &mut self.mode else {
            return Ok(None);
        };
        *running = None;
        let mut process = self.launcher.start()?;
        match reply(&mut process, self.launcher.allowance.time + START_UP)? {
            Event::Line(_) => *running = Some(process),
            Event::Ended(status) if status.code() == Some(REFUSED) => {
                return Ok(Some(Outcome::NotCompiled(process.errors())));
            }
            Event::Ended(status) => return Ok(Some(crash(status, &process))),
            Event::Timeout => return Ok(Some(Outcome::Timeout)),
        }
        Ok(None)
    }

    /// The outcomes of the first of `cases`, and perhaps of more.
    pub fn run_some(&mut self, cases: &[Case]) -> Result<Vec<Outcome>> {
        let mut rooms = 0;
        let fits = |case: &&Case| {
            rooms += case.grid.shape.cells();
            rooms <= BATCH_ROOMS
        };
        let size = if let Mode::Many(size) = self.mode {
            cases.iter().take(size).take_while(fits).count()
        } else {
            1
        };
        if size < 2 {
            return Ok(vec![self.run(&cases[0])?]);
        }
        // A batch that ends within one time limit shows that each dungeon did.
        let failure = match self.run_command(&cases[..size])? {
            Ok(outcomes) => {
                self.mode = Mode::Many(BATCH.min(2 * size));
                return Ok(outcomes);
            }
            Err(failure) => failure,
        };
        self.mode = Mode::Many(2);
        let mut outcomes = Vec::new();
        for case in &cases[..size] {
            outcomes.push(self.run(case)?);
            if !matches!(outcomes.last(), Some(Outcome::Answered(_))) {
                return Ok(outcomes);
            }
        }
        // It manages each alone, so what it cannot do is several in one run.
        if failure != Outcome::Timeout {
            outcomes[size - 1] = failure;
        }
        Ok(outcomes)
    }

    pub fn run(&mut self, case: &Case) -> Result<Outcome> {
        if matches!(self.mode, Mode::Harness(None))
            && let Some(failure) = self.restart()?
        {
            return Ok(failure);
        }
        let Mode::Harness(Some(process)) = &mut self.mode else {
            return Ok(self
                .run_command(std::slice::from_ref(case))?
                .map_or_else(|failure| failure, |mut only| only.remove(0)));
        };
        process.send(case.text.clone());
        let reading = READING.mul_f64(case.grid.shape.cells() as f64);
        let failure = match reply(process, self.launcher.allowance.time + reading)? {
            Event::Line(answer) => return Ok(Outcome::of_text(&answer)),
            Event::Ended(status) => crash(status, process),
            Event::Timeout => Outcome::Timeout,
        };
        self.mode = Mode::Harness(None);
        Ok(failure)
    }

    /// One run of a command: an outcome for each case, or the failure of the whole.
    fn run_command(&self, cases: &[Case]) -> Result<Result<Vec<Outcome>, Outcome>> {
        let (mut process, mut output) = (self.launcher.start()?, Vec::new());
        let deadline = Instant::now() + self.launcher.allowance.time;
        if matches!(self.mode, Mode::Many(_)) {
            process.send(format!("{}\n", cases.len()).into_bytes().into());
        }
        cases
            .iter()
            .for_each(|case| process.send(case.text.clone()));
        process.close_input();
        while output.len() <= MAX_OUTPUT {
            match process.next(deadline)? {
                Event::Line(line) => output.extend(line),
                Event::Ended(status) if status.success() => break,
                Event::Ended(status) => return Ok(Err(crash(status, &process))),
                Event::Timeout => return Ok(Err(Outcome::Timeout)),
            }
        }
        let words: Vec<_> = output
            .split(u8::is_ascii_whitespace)
            .filter(|word| !word.is_empty())
            .take(cases.len() + 1)
            .collect();
        Ok(
            match words.len() == cases.len() && output.len() <= MAX_OUTPUT {
                true => Ok(words.into_iter().map(Outcome::of_text).collect()),
                false => Err(Outcome::Malformed(
                    String::from_utf8_lossy(output[..output.len().min(200)].trim_ascii())
                        .into_owned(),
                )),
            },
        )
    }
}

/// What follows the harness's next marker. Any other line is the solution's own.
fn reply(process: &mut Process, time: Duration) -> Result<Event> {
    let deadline = Instant::now() + time;
    loop {
        match process.next(deadline)? {
            Event::Line(line) if line.starts_with(MARKER) => {
                return Ok(Event::Line(line[MARKER.len()..].to_vec()));
            }
            Event::Line(_) => {}
            other => return Ok(other),
        }
    }
}

fn crash(status: ExitStatus, process: &Process) -> Outcome {
    Outcome::Crashed(status.to_string().replace(':', ""), process.errors())
}
