//! What a child process uses, while it runs and when it has ended.

use std::io;
use std::process::{self, ExitStatus};
use std::time::Duration;

/// A child that tells its CPU time. It is killed and waited for when it is dropped.
pub(crate) struct Child {
    process: process::Child,
    ended: Option<Ended>,
}

#[derive(Clone, Copy)]
struct Ended {
    status: ExitStatus,
    usage: Usage,
}

/// What a child and the children that it has waited for have used, where the system tells.
#[derive(Clone, Copy, Default)]
pub(crate) struct Usage {
    pub cpu: Duration,
    /// In bytes, of the largest of them.
    pub peak_memory: Option<u64>,
}

/// A process and its descendants at one moment.
#[derive(Default)]
pub(crate) struct Activity {
    pub cpu: Duration,
    pub resident_bytes: u64,
    /// Whether any thread runs, or waits only for a processor or a disk.
    pub is_working: bool,
}

#[derive(Clone, Copy)]
enum Wait {
    UntilItEnds,
    Not,
}

impl Child {
    pub fn new(process: process::Child) -> Self {
        Self {
            process,
            ended: None,
        }
    }

    /// Never waits.
    pub fn status(&mut self) -> io::Result<Option<ExitStatus>> {
        if self.ended.is_none() {
            self.ended = reap(&mut self.process, Wait::Not)?;
        }
        Ok(self.ended.map(|ended| ended.status))
    }

    pub fn kill(&mut self) -> Usage {
        // Once it has been waited for, its id may be another's.
        if self.ended.is_none() && self.process.kill().is_ok() {
            self.ended = reap(&mut self.process, Wait::UntilItEnds).unwrap_or(None);
        }
        self.ended.map(|ended| ended.usage).unwrap_or_default()
    }

    /// `None` where the system does not tell.
    pub fn activity(&self) -> Option<Activity> {
        if self.ended.is_some() {
            return None;
        }
        activity(self.process.id())
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.kill();
    }
}

#[cfg(unix)]
fn reap(process: &mut process::Child, wait: Wait) -> io::Result<Option<Ended>> {
    use std::os::unix::process::ExitStatusExt;

    let options = match wait {
        Wait::UntilItEnds => 0,
        Wait::Not => libc::WNOHANG,
    };
    let mut status = 0;
    // SAFETY: zeroes are a valid `rusage`.
    let mut usage: libc::rusage = unsafe { std::mem::zeroed() };
    loop {
        // SAFETY: the call only fills in the two values, and the id is that of our own child.
        match unsafe { libc::wait4(process.id() as _, &mut status, options, &mut usage) } {
            0 => return Ok(None),
            1.. => break,
            _ => {}
        }
        let error = io::Error::last_os_error();
        if error.kind() != io::ErrorKind::Interrupted {
            return Err(error);
        }
    }
    let duration = |time: libc::timeval| {
        Duration::from_secs(time.tv_sec as u64) + Duration::from_micros(time.tv_usec as u64)
    };
    let unit = if cfg!(target_os = "macos") { 1 } else { 1024 };
    Ok(Some(Ended {
        status: ExitStatus::from_raw(status),
        usage: Usage {
            cpu: duration(usage.ru_utime) + duration(usage.ru_stime),
            peak_memory: Some(usage.ru_maxrss as u64 * unit),
        },
    }))
}

#[cfg(not(unix))]
fn reap(process: &mut process::Child, wait: Wait) -> io::Result<Option<Ended>> {
    let status = match wait {
        Wait::UntilItEnds => Some(process.wait()?),
        Wait::Not => process.try_wait()?,
    };
    let usage = Usage::default();
    Ok(status.map(|status| Ended { status, usage }))
}

#[cfg(not(target_os = "linux"))]
fn activity(_id: u32) -> Option<Activity> {
    None
}

#[cfg(target_os = "linux")]
use linux::activity;

#[cfg(target_os = "linux")]
mod linux {
    use std::fs;
    use std::path::Path;

    use super::{Activity, Duration};
    use crate::sys::process::stat_fields;

    /// So that a fork bomb is looked at in bounded time.
    const MAX_PROCESSES: usize = 1000;
    /// Places in [`stat_fields`].
    const STATE: usize = 0;
    const CPU_TICKS: std::ops::Range<usize> = 11..15;
    const RESIDENT_PAGES: usize = 21;

    pub(super) fn activity(id: u32) -> Option<Activity> {
        let mut activity = Activity::default();
        let mut waiting = add_process(&id.to_string(), &mut activity)?;
        for _ in 0..MAX_PROCESSES {
            let Some(id) = waiting.pop() else {
                break;
            };
            // It may have ended meanwhile.
            waiting.extend(add_process(&id, &mut activity).unwrap_or_default());
        }
        Some(activity)
    }

    /// Returns the ids of its children.
    fn add_process(id: &str, activity: &mut Activity) -> Option<Vec<String>> {
        let folder = Path::new("/proc").join(id);
        let fields = stat_fields(&folder)?;
        let number = |field: &String| field.parse::<u64>().unwrap_or(0);
        let ticks: u64 = fields.get(CPU_TICKS)?.iter().map(number).sum();
        activity.cpu += Duration::from_millis(ticks * 1000 / setting(libc::_SC_CLK_TCK));
        activity.resident_bytes +=
            number(fields.get(RESIDENT_PAGES)?) * setting(libc::_SC_PAGESIZE);

        let mut children = Vec::new();
        for thread in fs::read_dir(folder.join("task")).ok()?.flatten() {
            let fields = stat_fields(&thread.path()).unwrap_or_default();
            let state = fields.get(STATE).map(String::as_str);
            activity.is_working |= matches!(state, Some("R" | "D"));
            let ids = fs::read_to_string(thread.path().join("children")).unwrap_or_default();
            children.extend(ids.split_whitespace().map(str::to_owned));
        }
        Some(children)
    }

    fn setting(name: libc::c_int) -> u64 {
        // SAFETY: the call takes only a number.
        let value = unsafe { libc::sysconf(name) };
        value.max(1) as u64
    }
}
