//! Hearing that the process is asked to end. Only the command does: the library handles no signals.

use std::io;

/// Calls `handler` on a thread of its own when the user or the system asks the process to end.
#[cfg(unix)]
pub(crate) fn on_interrupt(handler: impl Fn() + Send + 'static) -> io::Result<()> {
    use libc::{SIGHUP, SIGINT, SIGTERM, SIGXFSZ};

    // A file-size limit is caught only so that it becomes a failed write.
    let mut caught = vec![SIGINT, SIGTERM, SIGXFSZ];
    // Under `nohup` a hang-up is ignored, and must stay so.
    if !is_ignored(SIGHUP) {
        caught.push(SIGHUP);
    }
    let mut signals = signal_hook::iterator::Signals::new(caught)?;
    std::thread::Builder::new().spawn(move || {
        for signal in signals.forever() {
            if signal != SIGXFSZ {
                handler();
            }
        }
    })?;
    Ok(())
}

#[cfg(unix)]
fn is_ignored(signal: libc::c_int) -> bool {
    // SAFETY: zeroes are a valid `sigaction`.
    let mut action: libc::sigaction = unsafe { std::mem::zeroed() };
    // SAFETY: with no new action, the call only fills in the old one.
    let status = unsafe { libc::sigaction(signal, std::ptr::null(), &mut action) };
    status == 0 && action.sa_sigaction == libc::SIG_IGN
}

#[cfg(not(unix))]
pub(crate) fn on_interrupt(handler: impl Fn() + Send + 'static) -> io::Result<()> {
    ctrlc::set_handler(handler).map_err(io::Error::other)
}
