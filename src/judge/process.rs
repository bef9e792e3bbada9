//! A child process that cannot hang its parent, flood it, or outlive it.
//!
//! Each pipe has a thread of its own, which is never joined: a descendant that has left the process
//! group may hold a pipe open for ever.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{ChildStdin, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, SyncSender, channel, sync_channel};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::launcher::Allowance;
use super::meter::{Excess, Meter, POLL};
use crate::sys::child::{Child, Usage};
use crate::sys::cleanup::{self, Guard};
use crate::sys::{lock, process};
use crate::text::decode::utf8;

/// A longer line comes in pieces.
const MAX_LINE: u64 = 64 << 10;
/// The bytes of standard error that are kept from its start, and again from its end.
const KEPT_ERRORS: usize = 1500;
/// How many lines may wait to be taken before the program has to wait too.
const QUEUED_LINES: usize = 64;
/// How long output may still arrive after the process has ended. Only a descendant that has left the
/// process group, or a very busy machine, keeps a pipe open for so long.
const LINGER: Duration = Duration::from_secs(2);

/// Whether memory that a program reserves, and has not touched, counts toward its limit.
#[derive(Clone, Copy)]
pub(super) enum Reservations {
    /// So an allocation that is too large fails at once, in the program's own words.
    Limited,
    /// Java, Go, Node.js and the sanitizers reserve far more than they use.
    Free,
}

/// The CPU time of a program's processes that have ended.
#[derive(Clone, Default)]
pub(super) struct CpuTotal(Arc<Mutex<Duration>>);

impl CpuTotal {
    pub fn get(&self) -> Duration {
        *lock(&self.0)
    }
}

pub(super) enum Event {
    /// A line of standard output, with its end.
    Line(Vec<u8>),
    Ended(ExitStatus),
    /// It has passed a limit.
    Passed(Excess),
}

/// Input, whose pieces are made only as the program reads them.
type Texts = Box<dyn Iterator<Item = Arc<[u8]>> + Send>;

pub(super) struct Process {
    child: Child,
    meter: Meter,
    ended_at: Option<Instant>,
    cpu: CpuTotal,
    /// Dropping it kills the process group.
    group: Option<Guard>,
    input: Option<Sender<Texts>>,
    lines: Receiver<Vec<u8>>,
    errors: Receiver<String>,
}

impl Process {
    pub fn start(
        mut command: Command,
        allowance: Allowance,
        reservations: Reservations,
        cpu: &CpuTotal,
    ) -> io::Result<Self> {
        command.stdin(Stdio::piped());
        command.stdout(Stdio::piped());
        command.stderr(Stdio::piped());
        let reservable = match reservations {
            Reservations::Limited => allowance.memory,
            Reservations::Free => u64::MAX,
        };
        process::confine(&mut command, reservable, allowance.file_size);
        let (mut child, group) = cleanup::guarded(|| {
            let child = command.spawn()?;
            let killer = process::killer(&child);
            io::Result::Ok((child, killer))
        })?;
        let missing = || io::Error::other("the pipes to the program are missing");
        let stdin = child.stdin.take().ok_or_else(missing)?;
        let stdout = child.stdout.take().ok_or_else(missing)?;
        let stderr = child.stderr.take().ok_or_else(missing)?;

        let (input, input_receiver) = channel();
        let (line_sender, lines) = sync_channel(QUEUED_LINES);
        let (error_sender, errors) = channel();
        // Made before the threads, so that the child is killed and waited for if one cannot start.
        let process = Self {
            child: Child::new(child),
            meter: Meter::new(allowance.time, allowance.memory),
            ended_at: None,
            cpu: cpu.clone(),
            group: Some(group),
            input: Some(input),
            lines,
            errors,
        };
        detach(move || feed(stdin, input_receiver))?;
        detach(move || forward_lines(stdout, line_sender))?;
        detach(move || {
            let _ = error_sender.send(start_and_end(stderr));
        })?;
        Ok(process)
    }

    /// Never waits. A program that does not read simply never gets the text.
    pub fn send(&self, text: Arc<[u8]>) {
        self.send_all(std::iter::once(text));
    }

    pub fn send_all(&self, texts: impl Iterator<Item = Arc<[u8]>> + Send + 'static) {
        if let Some(input) = &self.input {
            let _ = input.send(Box::new(texts));
        }
    }

    pub fn close_input(&mut self) {
        self.input = None;
    }

    /// Gives it this much time from now on.
    pub fn allow(&mut self, time: Duration) {
        self.meter.restart(time, &self.child);
    }

    pub fn is_half_full(&self) -> bool {
        self.meter.is_half_full()
    }

    pub fn next(&mut self) -> io::Result<Event> {
        let mut pause = Duration::from_micros(50);
        loop {
            if let Some(status) = self.child.status()? {
                return Ok(self.next_after_end(status));
            }
            if let Some(excess) = self.meter.check(&self.child) {
                return Ok(Event::Passed(excess));
            }
            match self.lines.recv_timeout(POLL) {
                Ok(line) => return Ok(Event::Line(line)),
                Err(RecvTimeoutError::Timeout) => {}
                // Its output is closed, so it is most likely about to end.
                Err(RecvTimeoutError::Disconnected) => {
                    std::thread::sleep(pause);
                    pause = POLL.min(2 * pause);
                }
            }
        }
    }

    /// The lines that are still on their way, and then the end.
    fn next_after_end(&mut self, status: ExitStatus) -> Event {
        // What it has started must let go of the pipe.
        self.group = None;
        let ended_at = *self.ended_at.get_or_insert_with(Instant::now);
        let Some(time_left) = LINGER.checked_sub(ended_at.elapsed()) else {
            return Event::Ended(status);
        };
        match self.lines.recv_timeout(time_left) {
            Ok(line) => Event::Line(line),
            Err(_) => Event::Ended(status),
        }
    }

    /// What a process that has ended wrote to standard error.
    pub fn errors(&self) -> String {
        self.errors.recv_timeout(LINGER).unwrap_or_default()
    }

    /// Kills it and what it has started.
    pub fn end(&mut self) -> Usage {
        self.group = None;
        // It may have left its own group.
        self.child.kill()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let usage = self.end();
        *lock(&self.cpu.0) += usage.cpu;
    }
}

fn detach(work: impl FnOnce() + Send + 'static) -> io::Result<()> {
    let small_thread = std::thread::Builder::new().stack_size(256 << 10);
    small_thread.spawn(work)?;
    Ok(())
}

fn feed(mut stdin: ChildStdin, input: Receiver<Texts>) {
    for text in input.into_iter().flatten() {
        if stdin.write_all(&text).is_err() {
            return;
        }
    }
}

fn forward_lines(stdout: ChildStdout, lines: SyncSender<Vec<u8>>) {
    let mut stdout = BufReader::new(stdout);
    loop {
        let mut line = Vec::new();
        let read = stdout.by_ref().take(MAX_LINE).read_until(b'\n', &mut line);
        let has_ended = read.is_err() || line.is_empty();
        if has_ended || lines.send(line).is_err() {
            return;
        }
    }
}

/// Drains a stream. A compiler's news is at the start, and a crash's at the end.
fn start_and_end(mut stream: impl Read) -> String {
    // More is held than is kept, so that the final cuts can be made in the text, between letters.
    const HELD: usize = 2 * KEPT_ERRORS;
    let mut held = Vec::new();
    let mut block = vec![0; 64 << 10];
    while let Ok(count @ 1..) = stream.read(&mut block) {
        held.extend(&block[..count]);
        if held.len() > 2 * HELD {
            held.drain(HELD..held.len() - HELD);
        }
    }
    let text = utf8(&held);
    if text.len() <= 2 * KEPT_ERRORS {
        return text.trim().to_owned();
    }
    let start = &text[..text.floor_char_boundary(KEPT_ERRORS)];
    let end = &text[text.ceil_char_boundary(text.len() - KEPT_ERRORS)..];
    format!("{start}\n[…]\n{end}").trim().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_errors_are_cut_between_letters() {
        let errors = format!("a{}z", "é".repeat(100_000));
        let side = "é".repeat(749);
        let expected = format!("a{side}\n[…]\n{side}z");
        assert_eq!(start_and_end(errors.as_bytes()), expected);
    }
}
