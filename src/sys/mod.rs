//! The machine: files, signals, processes and vector levels.

#[cfg(feature = "cli")]
pub(crate) mod allocator;
pub(crate) mod child;
pub(crate) mod cleanup;
pub(crate) mod disk;
pub(crate) mod process;
#[cfg(feature = "cli")]
pub(crate) mod signals;
pub(crate) mod simd;
pub(crate) mod staging;

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Locks without a second panic: the first one is already on its way to the caller.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
