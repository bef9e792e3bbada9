//! What the user sees besides the results: progress, warnings, errors and the summary.

use std::io::{self, IsTerminal, Write};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::job::{ECHOED, Notice, Summary};
use crate::runtime::engine::Engine;
use crate::runtime::monitor::Monitor;
use crate::text::units::{counted, grouped, scaled};
use crate::write::Target;

const TICK: Duration = Duration::from_millis(100);
/// Work on fewer cells ends too soon for a bar of its own.
const LARGE_STAGE: u64 = 1 << 26;

#[derive(Clone)]
pub(super) struct Console {
    quiet: bool,
    started: Instant,
    bar: ProgressBar,
}

/// What the bar measures at the moment.
#[derive(Clone, Copy, PartialEq)]
enum Phase {
    /// The input, whose size is 0 if it is unknown.
    Input(u64),
    Cells(u64),
}

impl Console {
    pub fn new(quiet: bool) -> Self {
        Self {
            quiet,
            started: Instant::now(),
            bar: ProgressBar::hidden(),
        }
    }

    /// Shows the engine's progress from now on, if standard error is a terminal.
    pub fn watch(&self, engine: &Engine) {
        if self.quiet || !io::stderr().is_terminal() || !self.bar.is_hidden() {
            return;
        }
        self.bar.set_draw_target(ProgressDrawTarget::stderr());
        let (console, monitor) = (self.clone(), Arc::clone(&engine.monitor));
        // Without the thread there is only no bar.
        let _ = std::thread::Builder::new().spawn(move || {
            let mut phase = None;
            loop {
                std::thread::sleep(TICK);
                if console.bar.is_finished() {
                    break;
                }
                console.redraw(&monitor, &mut phase);
            }
        });
    }

    fn redraw(&self, monitor: &Monitor, shown: &mut Option<Phase>) {
        let (phase, done) = match (monitor.cells.read(), monitor.input.read()) {
            ((done, total @ LARGE_STAGE..), _) => (Phase::Cells(total), done),
            (_, (done, total)) => (Phase::Input(total), done),
        };
        let (Phase::Input(total) | Phase::Cells(total)) = phase;
        if shown.replace(phase) != Some(phase) || done < self.bar.position() {
            let template = if total == 0 {
                "{spinner} {msg}, {elapsed}"
            } else {
                "{bar:30.cyan} {percent:>3}%  {msg}, {eta} left"
            };
            self.bar.set_style(
                ProgressStyle::with_template(template)
                    .unwrap_or_else(|_| ProgressStyle::default_bar()),
            );
            self.bar.update(|state| {
                state.set_len(total.max(1));
                state.set_pos(done);
            });
            self.bar.reset_eta();
        }
        self.bar.set_position(done);
        let (dungeons, seconds) = (
            monitor.dungeons.load(Relaxed),
            self.started.elapsed().as_secs_f64(),
        );
        self.bar.set_message(match phase {
            Phase::Cells(total) => format!(
                "of {} cells, {} cells/s",
                scaled(total as f64),
                scaled(self.bar.per_sec())
            ),
            Phase::Input(_) if dungeons == 0 => {
                format!(
                    "{} read, {}/s",
                    bytes(done as f64),
                    bytes(done as f64 / seconds)
                )
            }
            Phase::Input(_) => {
                format!(
                    "{}, {} a second",
                    counted(dungeons, "dungeon"),
                    scaled(dungeons as f64 / seconds)
                )
            }
        });
    }

    pub fn end_progress(&self) {
        self.bar.finish_and_clear();
    }

    pub fn is_terminal(&self) -> bool {
        io::stdout().is_terminal()
    }

    /// Standard output. On a terminal the bar makes way for it.
    pub fn stdout(&self) -> Target {
        match self.is_terminal() {
            true => Target::stream("standard output", BesideBar(self.bar.clone())),
            false => Target::stream("standard output", io::stdout()),
        }
    }

    /// Standard output for text with colours, which are dropped where they are not wanted.
    pub fn coloured_stdout(&self) -> Target {
        self.end_progress();
        Target::stream("standard output", anstream::stdout())
    }

    /// What `-q` leaves out.
    pub fn inform(&self, text: &str) {
        if !self.quiet {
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
            Notice::BadRecord(message) => self.error(message),
        }
    }

    /// The closing line: what was done and how long it took, then the remarks.
    pub fn conclude(&self, done: &str, remarks: impl IntoIterator<Item = String>) {
        self.end_progress();
        let remarks: String = remarks
            .into_iter()
            .map(|remark| format!("; {remark}"))
            .collect();
        self.inform(&format!(
            "{done} in {:.2} s{remarks}",
            self.started.elapsed().as_secs_f64()
        ));
    }

    /// The closing line of a run over records.
    pub fn summarise(&self, verb: &str, summary: &Summary, more: impl IntoIterator<Item = String>) {
        let unshown = if summary.rejected > ECHOED as u64 {
            format!(", of which the first {ECHOED} are shown")
        } else {
            String::new()
        };
        let remarks = [
            (summary.rejected > 0)
                .then(|| format!("{}{unshown}", counted(summary.rejected, "bad record"))),
            (summary.empty > 0).then(|| format!("{} with no rooms", grouped(summary.empty))),
            (summary.skipped > 0)
                .then(|| format!("{} left out by --where", grouped(summary.skipped))),
            summary.stopped.then(|| "stopped by --fail-fast".to_owned()),
        ];
        let done = format!(
            "{verb} {} ({})",
            counted(summary.done, "dungeon"),
            counted(summary.cells, "cell")
        );
        self.conclude(&done, more.into_iter().chain(remarks.into_iter().flatten()));
    }

    /// `ProgressBar::println` would print nothing while the bar is hidden.
    pub fn say(&self, line: &str) {
        let _ = self
            .bar
            .suspend(|| io::stderr().write_all(format!("{line}\n").as_bytes()));
    }
}

fn bytes(count: f64) -> String {
    indicatif::DecimalBytes(count as u64).to_string()
}

struct BesideBar(ProgressBar);

impl Write for BesideBar {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.suspend(|| io::stdout().write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stdout().flush()
    }
}
