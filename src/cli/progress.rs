//! Shows how far the engine has come: as a bar on a terminal, or as plain lines for a log.

use std::io::{self, Write};
use std::sync::Arc;
use std::time::{Duration, Instant};

use indicatif::{DecimalBytes, HumanDuration, ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::runtime::engine::Engine;
use crate::runtime::monitor::Monitor;
use crate::text::units::{counted, scaled};

const TICK: Duration = Duration::from_millis(100);
/// The pause between plain lines doubles from the first to the longest, so that a long run does not
/// flood its log.
const FIRST_PAUSE: Duration = Duration::from_millis(500);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);
/// Work on fewer cells ends too soon for a bar of its own.
const MIN_CELLS_SHOWN: u64 = 1 << 26;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Display {
    Bar,
    Lines,
}

/// What is being measured at the moment.
#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Input,
    /// Dungeons whose number is known, as when they are generated.
    Dungeons,
    /// The cells of a large dungeon.
    Cells,
}

#[derive(Clone, Copy)]
struct Snapshot {
    phase: Phase,
    done: u64,
    /// 0 if it is unknown, as for a pipe.
    total: u64,
    dungeons: u64,
}

impl Snapshot {
    fn of(monitor: &Monitor) -> Self {
        let (_, cells) = monitor.cells.read();
        let (dungeons, expected_dungeons) = monitor.dungeons.read();
        let (phase, gauge) = if cells >= MIN_CELLS_SHOWN {
            (Phase::Cells, &monitor.cells)
        } else if expected_dungeons > 0 {
            (Phase::Dungeons, &monitor.dungeons)
        } else {
            (Phase::Input, &monitor.input)
        };
        let (done, total) = gauge.read();
        Self {
            phase,
            done,
            total,
            dungeons,
        }
    }

    /// Whether this is the same piece of work as `earlier`, so that its rate still holds.
    fn continues(&self, earlier: &Self) -> bool {
        self.phase == earlier.phase && self.total == earlier.total && self.done >= earlier.done
    }
}

/// Follows the engine on a thread of its own until `bar` is finished. For plain lines the bar stays
/// hidden, and only estimates the rate and the time left.
pub(super) fn watch(engine: &Engine, bar: ProgressBar, display: Display, started: Instant) {
    if display == Display::Bar {
        bar.set_draw_target(ProgressDrawTarget::stderr());
    }
    let watcher = Watcher {
        monitor: Arc::clone(&engine.monitor),
        bar,
        display,
        started,
    };
    // If no thread can be had, the run only goes without its progress.
    let _ = std::thread::Builder::new().spawn(move || watcher.run());
}

struct Watcher {
    monitor: Arc<Monitor>,
    bar: ProgressBar,
    display: Display,
    started: Instant,
}

impl Watcher {
    fn run(self) {
        let mut previous: Option<Snapshot> = None;
        let mut pause = FIRST_PAUSE;
        let mut next_line = Instant::now() + pause;
        loop {
            std::thread::sleep(TICK);
            if self.bar.is_finished() {
                return;
            }
            let now = Snapshot::of(&self.monitor);
            let is_same_work = previous.is_some_and(|previous| now.continues(&previous));
            if !is_same_work {
                self.restart_bar(&now);
            }
            previous = Some(now);
            self.bar.set_position(now.done);
            self.bar.set_message(self.message(&now));

            if self.display == Display::Lines && Instant::now() >= next_line {
                self.print_line(&now);
                pause = LONGEST_PAUSE.min(2 * pause);
                next_line = Instant::now() + pause;
            }
        }
    }

    fn restart_bar(&self, now: &Snapshot) {
        let template = if now.total == 0 {
            "{spinner} {msg}, {elapsed}"
        } else {
            "{bar:30.cyan} {percent:>3}%  {msg}, {eta} left"
        };
        if let Ok(style) = ProgressStyle::with_template(template) {
            self.bar.set_style(style);
        }
        self.bar.update(|state| {
            state.set_len(now.total.max(1));
            state.set_pos(now.done);
        });
        self.bar.reset_eta();
    }

    /// What is done, and how fast.
    fn message(&self, now: &Snapshot) -> String {
        let seconds = self.started.elapsed().as_secs_f64();
        match now.phase {
            Phase::Cells => {
                let rate = scaled(self.bar.per_sec());
                format!("of {} cells, {rate} cells/s", scaled(now.total as f64))
            }
            Phase::Input if now.dungeons == 0 => {
                let rate = DecimalBytes((now.done as f64 / seconds) as u64);
                format!("{} read, {rate}/s", DecimalBytes(now.done))
            }
            Phase::Input | Phase::Dungeons => {
                let rate = scaled(now.dungeons as f64 / seconds);
                format!("{}, {rate} a second", counted(now.dungeons, "dungeon"))
            }
        }
    }

    /// For example `progress: 40% 1,200,000 dungeons, 600.0 k a second, 3s left`.
    fn print_line(&self, now: &Snapshot) {
        let message = self.message(now);
        let line = if now.total == 0 {
            let elapsed = HumanDuration(self.started.elapsed());
            format!("progress: {message}, {elapsed:#}\n")
        } else {
            let percent = (100.0 * now.done as f64 / now.total as f64).min(100.0) as u32;
            let left = HumanDuration(self.bar.eta());
            format!("progress: {percent}% {message}, {left:#} left\n")
        };
        let _ = io::stderr().write_all(line.as_bytes());
    }
}
