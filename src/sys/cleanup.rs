//! What must not outlive the process: temporary files and child processes.
//!
//! Each is removed when its guard is dropped. The library installs no signal handler; the command
//! does, and calls `before_exit` from it.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::sync::Mutex;

use crate::sys::lock;

/// How often a removal is tried. A child that is being killed may still add files to a folder.
const REMOVAL_ATTEMPTS: usize = 5;

static PENDING: Mutex<Pending> = Mutex::new(Pending {
    next_id: 0,
    actions: BTreeMap::new(),
});

/// What is still to be undone, from the oldest to the newest.
struct Pending {
    next_id: u64,
    actions: BTreeMap<u64, Box<dyn FnOnce() + Send>>,
}

impl Pending {
    fn add(&mut self, undo: impl FnOnce() + Send + 'static) -> Guard {
        let id = self.next_id;
        self.next_id += 1;
        self.actions.insert(id, Box::new(undo));
        Guard { id }
    }
}

/// Runs its action when it is dropped, unless a signal has come first.
pub(crate) struct Guard {
    id: u64,
}

impl Drop for Guard {
    fn drop(&mut self) {
        // The lock is held throughout, so that a signal cannot end the process halfway.
        let mut pending = lock(&PENDING);
        if let Some(undo) = pending.actions.remove(&self.id) {
            undo();
        }
    }
}

pub(crate) fn register(undo: impl FnOnce() + Send + 'static) -> Guard {
    lock(&PENDING).add(undo)
}

/// Makes something and registers its undoing, with no moment between at which a signal could miss
/// it.
pub(crate) fn guarded<T, E, U: FnOnce() + Send + 'static>(
    make: impl FnOnce() -> Result<(T, U), E>,
) -> Result<(T, Guard), E> {
    let mut pending = lock(&PENDING);
    let (made, undo) = make()?;
    Ok((made, pending.add(undo)))
}

/// Removes a file or a folder, as far as that can be done.
pub(crate) fn remove(path: &Path) {
    for _ in 0..REMOVAL_ATTEMPTS {
        let is_removed = fs::remove_file(path).is_ok() || fs::remove_dir_all(path).is_ok();
        if is_removed || !path.exists() {
            return;
        }
    }
}

/// Runs `work` so that a signal waits until it is done.
pub(crate) fn uninterrupted<T>(work: impl FnOnce() -> T) -> T {
    let _pending = lock(&PENDING);
    work()
}

/// Undoes everything, the newest first. Nothing new can be made while the result is held.
#[cfg(feature = "cli")]
pub(crate) fn before_exit() -> impl Drop {
    undo_all(lock(&PENDING))
}

/// The same, unless that would mean waiting.
#[cfg(feature = "cli")]
pub(super) fn try_before_exit() -> Option<impl Drop> {
    PENDING.try_lock().ok().map(undo_all)
}

#[cfg(feature = "cli")]
fn undo_all(mut pending: std::sync::MutexGuard<'static, Pending>) -> impl Drop {
    while let Some((_, undo)) = pending.actions.pop_last() {
        undo();
    }
    pending
}
