//! A child process that cannot hang its parent, flood it, or outlive it.
//!
//! Each pipe has a thread of its own, which is never joined: a descendant that has left the process group may hold
//! a pipe open for ever.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel, sync_channel};
use std::time::{Duration, Instant};

use crate::sys::cleanup::{self, Guard};
use crate::sys::process;

/// The largest file that a program may write.
const MAX_FILE: u64 = 64 << 20;
/// A longer line comes in pieces.
const MAX_LINE: u64 = 64 << 10;
/// The bytes of standard error that are kept from its start, and again from its end.
const KEPT_ERRORS: usize = 1500;
const POLL: Duration = Duration::from_millis(20);
/// How long output may still arrive after the process has ended.
const LINGER: Duration = Duration::from_millis(300);

pub(super) enum Event {
    /// A line of standard output, with its end.
    Line(Vec<u8>),
    Ended(ExitStatus),
    Timeout,
}

pub(super) struct Process {
    child: Child,
    group: Option<Guard>,
    input: Option<Sender<Arc<[u8]>>>,
    lines: Receiver<Vec<u8>>,
    errors: Receiver<String>,
}

impl Process {
    pub fn start(mut command: Command, memory: u64) -> io::Result<Self> {
        process::confine(
            command
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .stderr(Stdio::piped()),
            memory,
            MAX_FILE,
        );
        let with_killer = |child: Child| {
            let killer = process::killer(&child);
            (child, killer)
        };
        let (mut child, group) = cleanup::guarded(|| command.spawn().map(with_killer))?;
        let (Some(mut stdin), Some(stdout), Some(stderr)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            return Err(io::Error::other("the pipes to the program are missing"));
        };
        let ((input, texts), (line_sender, lines), (error_sender, errors)) =
            (channel::<Arc<[u8]>>(), sync_channel(64), channel());
        let process = Self {
            child,
            group: Some(group),
            input: Some(input),
            lines,
            errors,
        };
        detach(move || _ = texts.iter().try_for_each(|text| stdin.write_all(&text)))?;
        detach(move || _ = error_sender.send(start_and_end(stderr)))?;
        detach(move || {
            let (mut stdout, mut line) = (BufReader::new(stdout), Vec::new());
            while stdout
                .by_ref()
                .take(MAX_LINE)
                .read_until(b'\n', &mut line)
                .is_ok_and(|count| count > 0)
                && line_sender.send(std::mem::take(&mut line)).is_ok()
            {}
        })?;
        Ok(process)
    }

    /// Never waits. A program that does not read simply never gets the text.
    pub fn send(&self, text: Arc<[u8]>) {
        self.input
            .iter()
            .for_each(|input| _ = input.send(Arc::clone(&text)));
    }

    pub fn close_input(&mut self) {
        self.input = None;
    }

    pub fn next(&mut self, deadline: Instant) -> io::Result<Event> {
        let mut nap = Duration::from_micros(50);
        loop {
            let status = self.child.try_wait()?;
            let Some(left) = deadline.checked_duration_since(Instant::now()) else {
                return Ok(Event::Timeout);
            };
            if status.is_some() {
                // What it has started must let go of the pipe.
                self.group = None;
            }
            match (
                self.lines.recv_timeout(if status.is_some() {
                    LINGER
                } else {
                    left.min(POLL)
                }),
                status,
            ) {
                (Ok(line), _) => return Ok(Event::Line(line)),
                (Err(_), Some(status)) => return Ok(Event::Ended(status)),
                (Err(RecvTimeoutError::Timeout), None) => {}
                (Err(RecvTimeoutError::Disconnected), None) => {
                    std::thread::sleep(nap);
                    nap = POLL.min(2 * nap);
                }
            }
        }
    }

    /// What a process that has ended wrote to standard error.
    pub fn errors(&self) -> String {
        self.errors.recv_timeout(LINGER).unwrap_or_default()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.group = None;
        // It may have left its own group.
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

fn detach(work: impl FnOnce() + Send + 'static) -> io::Result<()> {
    std::thread::Builder::new()
        .stack_size(256 << 10)
        .spawn(work)
        .map(drop)
}

/// Drains a stream. A compiler's news is at the start, and a crash's at the end.
fn start_and_end(mut stream: impl Read) -> String {
    let (mut kept, mut block, mut is_cut) = (Vec::new(), vec![0; 64 << 10], false);
    while let Ok(count @ 1..) = stream.read(&mut block) {
        kept.extend(&block[..count]);
        if kept.len() > 2 * KEPT_ERRORS {
            kept.drain(KEPT_ERRORS..kept.len() - KEPT_ERRORS);
            is_cut = true;
        }
    }
    if is_cut {
        kept.splice(KEPT_ERRORS..KEPT_ERRORS, "\n[…]\n".bytes());
    }
    String::from_utf8_lossy(&kept).trim().to_owned()
}
