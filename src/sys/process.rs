//! Measuring this process, and limiting and ending its children. What only some systems have stands
//! behind `cfg`.

use std::process::{Child, Command};

/// The most memory that this process has held, in bytes, where the system tells.
#[cfg(not(target_os = "macos"))]
pub(crate) fn peak_memory() -> Option<u64> {
    // On Linux `getrusage` would count the peak of the process that started this one.
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    // The line looks like `VmHWM:     5120 kB`.
    let value = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:"))?;
    let kibibytes: u64 = value.trim().strip_suffix("kB")?.trim().parse().ok()?;
    Some(kibibytes * 1024)
}

#[cfg(target_os = "macos")]
pub(crate) fn peak_memory() -> Option<u64> {
    // SAFETY: zeroes are a valid `rusage`.
    let mut usage: libc::rusage = unsafe { std::mem::zeroed() };
    // SAFETY: the call only fills it in.
    let status = unsafe { libc::getrusage(libc::RUSAGE_SELF, &mut usage) };
    if status != 0 {
        return None;
    }
    Some(usage.ru_maxrss as u64)
}

/// Gives the command a process group of its own, and limits its memory and the size of the files it
/// writes.
#[cfg(unix)]
pub(crate) fn confine(command: &mut Command, memory: u64, file_size: u64) {
    use std::os::unix::process::CommandExt;

    let limits = [
        // Not the address space: Java and Node.js reserve far more of it than they use.
        (libc::RLIMIT_DATA, memory),
        (libc::RLIMIT_FSIZE, file_size),
        (libc::RLIMIT_CORE, 0),
    ];
    let in_child = move || {
        for (resource, bytes) in limits {
            let limit = libc::rlimit {
                rlim_cur: bytes as _,
                rlim_max: bytes as _,
            };
            // SAFETY: the call only reads the limit. If it fails, a lower limit is already in
            // force.
            unsafe { libc::setrlimit(resource, &limit) };
        }
        #[cfg(target_os = "linux")]
        // SAFETY: the call takes only numbers. It ends the child even if this process is killed
        // outright.
        unsafe {
            libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL)
        };
        Ok(())
    };
    command.process_group(0);
    // SAFETY: between fork and exec the closure makes only system calls, and allocates nothing.
    unsafe { command.pre_exec(in_child) };
}

#[cfg(not(unix))]
pub(crate) fn confine(_command: &mut Command, _memory: u64, _file_size: u64) {}

/// What kills a confined child and everything that it has started.
pub(crate) fn killer(child: &Child) -> impl FnOnce() + Send + use<> {
    let id = child.id();
    move || kill_group(id)
}

#[cfg(unix)]
fn kill_group(leader: u32) {
    // SAFETY: the call takes only numbers, and the group is the one made for this child.
    unsafe { libc::killpg(leader as libc::pid_t, libc::SIGKILL) };
}

#[cfg(not(unix))]
fn kill_group(leader: u32) {
    let _ = Command::new("taskkill")
        .args(["/T", "/F", "/PID", &leader.to_string()])
        .output();
}

#[cfg(target_os = "linux")]
pub(crate) use orphans::adopt_orphans;

#[cfg(not(target_os = "linux"))]
pub(crate) fn adopt_orphans() -> impl FnOnce() + Send {
    || {}
}

/// The fields after the name in the `stat` file of a folder under `/proc`. The file starts
/// `ID (NAME) STATE PARENT`, and the name may hold any bytes, brackets too.
#[cfg(target_os = "linux")]
pub(super) fn stat_fields(folder: &std::path::Path) -> Option<Vec<String>> {
    let stat = std::fs::read(folder.join("stat")).ok()?;
    let name_end = stat.iter().rposition(|&byte| byte == b')')?;
    let after_name = str::from_utf8(&stat[name_end + 1..]).ok()?;
    Some(after_name.split_whitespace().map(str::to_owned).collect())
}

#[cfg(target_os = "linux")]
mod orphans {
    use std::fs::{self, DirEntry};

    use libc::pid_t;

    /// How many generations of orphans are killed. The bound keeps a fork bomb from holding up the
    /// exit for ever.
    const MAX_GENERATIONS: usize = 100;

    /// Makes this process the parent of any descendant that leaves its process group and outlives
    /// its own parent. Returns what kills those, sparing the children that it has now.
    pub(crate) fn adopt_orphans() -> impl FnOnce() + Send {
        // SAFETY: the call takes only numbers.
        unsafe { libc::prctl(libc::PR_SET_CHILD_SUBREAPER, 1) };
        let spared = children();
        move || kill_children_except(&spared)
    }

    fn kill_children_except(spared: &[pid_t]) {
        // The children of each one that is killed are adopted in turn.
        for _ in 0..MAX_GENERATIONS {
            let mut orphans = children();
            orphans.retain(|id| !spared.contains(id));
            if orphans.is_empty() {
                return;
            }
            for id in orphans {
                // SAFETY: the calls take only numbers, and a child's id is not used again until it
                // is waited for.
                unsafe {
                    libc::kill(id, libc::SIGKILL);
                    libc::waitpid(id, std::ptr::null_mut(), 0);
                }
            }
        }
    }

    fn children() -> Vec<pid_t> {
        let Ok(entries) = fs::read_dir("/proc") else {
            return Vec::new();
        };
        let mut children = Vec::new();
        for entry in entries.flatten() {
            if let Some(id) = process_id(&entry)
                && parent_of(id) == Some(std::process::id())
            {
                children.push(id);
            }
        }
        children
    }

    fn process_id(entry: &DirEntry) -> Option<pid_t> {
        entry.file_name().to_str()?.parse().ok()
    }

    fn parent_of(id: pid_t) -> Option<u32> {
        const PARENT: usize = 1;
        let fields = super::stat_fields(format!("/proc/{id}").as_ref())?;
        fields.get(PARENT)?.parse().ok()
    }
}
