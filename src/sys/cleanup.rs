//! What must not outlive the process: temporary files and child processes.
//!
//! Each is removed when its guard is dropped. The library installs no signal handler; a program that does calls
//! [`before_exit`] from it.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard};

use crate::sys::lock;

type Actions = (u64, BTreeMap<u64, Box<dyn FnOnce() + Send>>);

static PENDING: Mutex<Actions> = Mutex::new((0, BTreeMap::new()));

pub(crate) struct Guard(u64);

/// Makes something and registers its undoing, with no moment between at which a signal could miss it.
pub(crate) fn guarded<T, E, U: FnOnce() + Send + 'static>(
    make: impl FnOnce() -> Result<(T, U), E>,
) -> Result<(T, Guard), E> {
    let (count, actions) = &mut *lock(&PENDING);
    let (made, undo) = make()?;
    *count += 1;
    actions.insert(*count, Box::new(undo));
    Ok((made, Guard(*count)))
}

/// The undoing of a file or folder.
pub(crate) fn removal(path: PathBuf) -> impl FnOnce() + Send {
    // Another thread may still be adding files to a folder.
    move || {
        _ = (0..5).any(|_| {
            std::fs::remove_file(&path)
                .or_else(|_| std::fs::remove_dir_all(&path))
                .is_ok()
                || !path.exists()
        })
    }
}

/// Runs `work` so that a signal waits until it is done.
pub(crate) fn uninterrupted<T>(work: impl FnOnce() -> T) -> T {
    let _pending = lock(&PENDING);
    work()
}

/// Undoes everything, the newest first. Nothing new can be made while the result is held.
pub(crate) fn before_exit() -> MutexGuard<'static, impl Sized> {
    let mut pending = lock(&PENDING);
    std::mem::take(&mut pending.1)
        .into_values()
        .rev()
        .for_each(|undo| undo());
    pending
}

impl Drop for Guard {
    fn drop(&mut self) {
        if let Some(undo) = lock(&PENDING).1.remove(&self.0) {
            undo();
        }
    }
}
