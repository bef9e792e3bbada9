//! Holds a process to its time and memory.
//!
//! The time that counts is its CPU time and the time that it sleeps. Waiting for a processor does
//! not count, so a busy machine fails nobody.

use std::time::{Duration, Instant};

use crate::sys::child::Child;

/// How often a process is looked at.
pub(super) const POLL: Duration = Duration::from_millis(20);
/// No wait for a processor or a disk goes on for more than so many time limits and this much more.
const MAX_SLOWDOWN: u32 = 100;
const MAX_WAIT: Duration = Duration::from_secs(60);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Excess {
    /// Its CPU time shows that it is too slow.
    Time,
    /// It is late, but has not used the time. Only a second run can tell whose fault that is.
    Stalled,
    Memory,
}

pub(super) struct Meter {
    memory_limit: u64,
    time_limit: Duration,
    started: Instant,
    cpu_at_start: Duration,
    asleep: Duration,
    last_look: Instant,
    resident_bytes: u64,
}

impl Meter {
    /// For a process that has just started.
    pub fn new(time_limit: Duration, memory_limit: u64) -> Self {
        let now = Instant::now();
        Self {
            memory_limit,
            time_limit,
            started: now,
            cpu_at_start: Duration::ZERO,
            asleep: Duration::ZERO,
            last_look: now,
            resident_bytes: 0,
        }
    }

    /// Gives the process this much time from now on.
    pub fn restart(&mut self, time_limit: Duration, child: &Child) {
        self.time_limit = time_limit;
        self.started = Instant::now();
        let activity = child.activity().unwrap_or_default();
        self.cpu_at_start = activity.cpu;
        self.resident_bytes = activity.resident_bytes;
        self.asleep = Duration::ZERO;
    }

    /// Whether it held more than half of its memory when it was last looked at.
    pub fn is_half_full(&self) -> bool {
        self.resident_bytes > self.memory_limit / 2
    }

    pub fn check(&mut self, child: &Child) -> Option<Excess> {
        let since_last_look = self.last_look.elapsed();
        if since_last_look < POLL {
            return None;
        }
        self.last_look = Instant::now();
        let elapsed = self.started.elapsed();
        let is_late = elapsed > self.time_limit;
        let Some(activity) = child.activity() else {
            return is_late.then_some(Excess::Stalled);
        };
        self.resident_bytes = activity.resident_bytes;
        if activity.resident_bytes > self.memory_limit {
            return Some(Excess::Memory);
        }
        if !activity.is_working {
            // If this thread has been kept waiting, it knows nothing of the time between.
            self.asleep += since_last_look.min(2 * POLL);
        }
        if !is_late {
            return None;
        }
        let cpu = activity.cpu.saturating_sub(self.cpu_at_start);
        if cpu >= self.time_limit {
            return Some(Excess::Time);
        }
        let has_slept_it_away = !activity.is_working && cpu + self.asleep >= self.time_limit;
        let is_starved = elapsed > self.time_limit * MAX_SLOWDOWN + MAX_WAIT;
        (has_slept_it_away || is_starved).then_some(Excess::Stalled)
    }
}
