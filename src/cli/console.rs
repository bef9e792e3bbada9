//! What the user sees besides the results: progress, warnings, errors and the summary.

use std::io::{self, IsTerminal, Write};
use std::sync::{Arc, Once};
use std::time::Instant;

use indicatif::ProgressBar;

use super::progress::{self, Display};
use crate::job::{ECHOED, Notice, Summary};
use crate::runtime::engine::Engine;
use crate::text::units::{counted, grouped};
use crate::write::Target;

const STDOUT: &str = "standard output";

/// How much goes to standard error.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Verbosity {
    /// Only warnings and errors.
    Quiet,
    /// Also the summary, and a progress bar on a terminal.
    Normal,
    /// Also the summary, and progress as plain lines.
    ProgressLines,
}

#[derive(Clone)]
pub(super) struct Console {
    verbosity: Verbosity,
    started: Instant,
    bar: ProgressBar,
    watching: Arc<Once>,
}

impl Console {
    pub fn new(verbosity: Verbosity) -> Self {
        Self {
            verbosity,
            started: Instant::now(),
            bar: ProgressBar::hidden(),
            watching: Arc::new(Once::new()),
        }
    }

    /// Shows the engine's progress from now on, if that is wanted. Only the first call counts.
    pub fn watch(&self, engine: &Engine) {
        let display = match self.verbosity {
            Verbosity::ProgressLines => Display::Lines,
            Verbosity::Normal if io::stderr().is_terminal() => Display::Bar,
            Verbosity::Normal | Verbosity::Quiet => return,
        };
        self.watching
            .call_once(|| progress::watch(engine, self.bar.clone(), display, self.started));
    }

    pub fn end_progress(&self) {
        self.bar.finish_and_clear();
    }

    /// Whether standard output is a terminal.
    pub fn is_terminal(&self) -> bool {
        io::stdout().is_terminal()
    }

    /// Standard output. On a terminal the bar makes way for it.
    pub fn stdout(&self) -> Target {
        if self.is_terminal() {
            Target::stream(STDOUT, StdoutBesideBar(self.bar.clone()))
        } else {
            Target::stream(STDOUT, io::stdout())
        }
    }

    /// Standard output for text with colours, which are dropped where they are not wanted.
    pub fn coloured_stdout(&self) -> Target {
        self.end_progress();
        Target::stream(STDOUT, anstream::stdout())
    }

    /// Prints a line on standard error, even with `-q`.
    pub fn say(&self, line: &str) {
        let line = format!("{line}\n");
        // `ProgressBar::println` would print nothing while the bar is hidden.
        let _ = self.bar.suspend(|| io::stderr().write_all(line.as_bytes()));
    }

    /// Prints a line that `-q` leaves out.
    pub fn inform(&self, text: &str) {
        if self.verbosity != Verbosity::Quiet {
            self.say(text);
        }
    }

    pub fn warn(&self, text: &str) {
        self.say(&format!("warning: {text}"));
    }

    pub fn error(&self, text: &str) {
        self.say(&format!("error: {text}"));
    }

    pub fn notify(&self, notice: Notice<'_>) {
        match notice {
            Notice::Warning(warning) => self.warn(warning),
            Notice::BadRecord(error) => self.error(&error.to_string()),
        }
    }

    /// The closing line: what was done and how long it took, then the remarks.
    pub fn conclude(&self, done: &str, remarks: impl IntoIterator<Item = String>) {
        self.end_progress();
        let seconds = self.started.elapsed().as_secs_f64();
        let mut line = format!("{done} in {seconds:.2} s");
        for remark in remarks {
            line += "; ";
            line += &remark;
        }
        self.inform(&line);
    }

    /// The closing line of a run over records. The command's own remarks come first.
    pub fn summarise(&self, verb: &str, summary: &Summary, more: impl IntoIterator<Item = String>) {
        let dungeons = counted(summary.done, "dungeon");
        let cells = counted(summary.cells, "cell");
        let remarks = more.into_iter().chain(remarks_on(summary));
        self.conclude(&format!("{verb} {dungeons} ({cells})"), remarks);
    }
}

fn remarks_on(summary: &Summary) -> Vec<String> {
    let mut remarks = Vec::new();
    if summary.rejected > 0 {
        let mut remark = counted(summary.rejected, "bad record");
        if summary.rejected > ECHOED as u64 {
            remark += &format!(", of which the first {ECHOED} are shown");
        }
        remarks.push(remark);
    }
    if summary.empty > 0 {
        remarks.push(format!("{} with no rooms", grouped(summary.empty)));
    }
    if summary.skipped > 0 {
        remarks.push(format!("{} left out by --where", grouped(summary.skipped)));
    }
    if summary.stopped {
        remarks.push("stopped by --fail-fast".to_owned());
    }
    match &summary.formats[..] {
        [] => {}
        formats @ ([_] | [_, _] | [_, _, _]) => {
            remarks.push(format!("read as {}", formats.join(" and as ")))
        }
        [first, others @ ..] => remarks.push(format!(
            "read as {first} and in {} other ways",
            others.len()
        )),
    }
    remarks
}

/// Takes the bar off the terminal during each write.
struct StdoutBesideBar(ProgressBar);

impl Write for StdoutBesideBar {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.suspend(|| io::stdout().write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stdout().flush()
    }
}
