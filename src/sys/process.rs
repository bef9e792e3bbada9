//! What only the operating system can do. Signals and processes, as far as only Unix has them, stand here behind `cfg`.

use std::process::{Child, Command};

/// The most memory that this process has held, in bytes, where the system tells.
pub(crate) fn peak_memory() -> Option<u64> {
    #[cfg(target_os = "macos")]
    // SAFETY: zeroes are a valid `rusage`, and the call only fills it.
    return unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        (libc::getrusage(libc::RUSAGE_SELF, &mut usage) == 0).then_some(usage.ru_maxrss as u64)
    };
    // On Linux `getrusage` would count the peak of the process that started this one.
    #[cfg(not(target_os = "macos"))]
    {
        let status = std::fs::read_to_string("/proc/self/status").ok()?;
        let kibibytes = status
            .lines()
            .find_map(|line| line.strip_prefix("VmHWM:"))?
            .trim()
            .strip_suffix("kB")?;
        kibibytes.trim().parse::<u64>().ok().map(|size| size << 10)
    }
}

/// Calls `handler` on a thread of its own when the user or the system asks the process to end.
#[cfg(unix)]
pub(crate) fn on_interrupt(handler: impl Fn() + Send + 'static) -> std::io::Result<()> {
    use libc::{SIGHUP, SIGINT, SIGTERM, SIGXFSZ};
    let is_ignored = |signal| {
        // SAFETY: zeroes are a valid `sigaction`, and with no new action the call only fills it.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            libc::sigaction(signal, std::ptr::null(), &mut action) == 0
                && action.sa_sigaction == libc::SIG_IGN
        }
    };
    // `nohup` must keep working. A file-size limit is caught so that it becomes a failed write.
    let hang_up = Some(SIGHUP).filter(|&signal| !is_ignored(signal));
    let mut signals =
        signal_hook::iterator::Signals::new([SIGINT, SIGTERM, SIGXFSZ].into_iter().chain(hang_up))?;
    std::thread::Builder::new()
        .spawn(move || {
            signals
                .forever()
                .filter(|&signal| signal != SIGXFSZ)
                .for_each(|_| handler())
        })
        .map(drop)
}

#[cfg(not(unix))]
pub(crate) fn on_interrupt(handler: impl Fn() + Send + 'static) -> std::io::Result<()> {
    ctrlc::set_handler(handler).map_err(std::io::Error::other)
}

/// Gives the command a process group of its own, and limits its memory and the size of the files it writes.
#[cfg(unix)]
pub(crate) fn confine(command: &mut Command, memory: u64, file_size: u64) {
    use std::os::unix::process::CommandExt;
    let confine = move || {
        // Not the address space: Java and Node.js reserve far more of it than they use.
        for (resource, most) in [
            (libc::RLIMIT_DATA, memory),
            (libc::RLIMIT_FSIZE, file_size),
            (libc::RLIMIT_CORE, 0),
        ] {
            // SAFETY: the call only reads the limit. If it fails, a lower limit is already in force.
            unsafe {
                libc::setrlimit(
                    resource,
                    &libc::rlimit {
                        rlim_cur: most as _,
                        rlim_max: most as _,
                    },
                )
            };
        }
        #[cfg(target_os = "linux")]
        // SAFETY: the call takes only numbers. It ends the child even if this process is killed outright.
        unsafe {
            libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL)
        };
        Ok(())
    };
    // SAFETY: between fork and exec the closure makes only system calls, and allocates nothing.
    unsafe { command.process_group(0).pre_exec(confine) };
}

#[cfg(not(unix))]
pub(crate) fn confine(_command: &mut Command, _memory: u64, _file_size: u64) {}

/// What kills a confined child and everything that it has started.
pub(crate) fn killer(child: &Child) -> impl FnOnce() + Send + use<> {
    let id = child.id();
    move || {
        #[cfg(unix)]
        // SAFETY: the call takes only numbers, and the group is the one made for this child.
        unsafe {
            libc::killpg(id as libc::pid_t, libc::SIGKILL)
        };
        #[cfg(not(unix))]
        let _ = Command::new("taskkill")
            .args(["/T", "/F", "/PID", &id.to_string()])
            .output();
    }
}

/// Makes this process the parent of any descendant that leaves its process group and outlives its own parent.
/// Returns what kills those, sparing the children that it has now.
#[cfg(target_os = "linux")]
pub(crate) fn adopt_orphans() -> impl FnOnce() + Send {
    fn children() -> Vec<libc::pid_t> {
        let own = std::process::id().to_string();
        let child = |entry: std::fs::DirEntry| {
            let id = entry.file_name().to_str()?.parse().ok()?;
            let stat = std::fs::read(entry.path().join("stat")).ok()?;
            (String::from_utf8_lossy(&stat)
                .rsplit_once(')')?
                .1
                .split_whitespace()
                .nth(1)?
                == own)
                .then_some(id)
        };
        std::fs::read_dir("/proc")
            .into_iter()
            .flatten()
            .flatten()
            .filter_map(child)
            .collect()
    }
    // SAFETY: the call takes only numbers.
    unsafe { libc::prctl(libc::PR_SET_CHILD_SUBREAPER, 1) };
    let inherited = children();
    move || {
        // The children of each one that is killed are adopted in turn.
        for _ in 0..100 {
            let orphans: Vec<_> = children()
                .into_iter()
                .filter(|id| !inherited.contains(id))
                .collect();
            for &id in &orphans {
                // SAFETY: the calls take only numbers, and a child's id is not used again until it is waited for.
                unsafe {
                    libc::kill(id, libc::SIGKILL);
                    libc::waitpid(id, std::ptr::null_mut(), 0);
                }
            }
            if orphans.is_empty() {
                break;
            }
        }
    }
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn adopt_orphans() -> impl FnOnce() + Send {
    || {}
}
