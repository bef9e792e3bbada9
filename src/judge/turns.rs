//! Lets one program have the machine to itself, as far as `judge` can see to that.

use std::sync::{PoisonError, RwLock};

static MACHINE: RwLock<()> = RwLock::new(());

pub(super) fn beside_others<T>(run: impl FnOnce() -> T) -> T {
    let _shared = MACHINE.read().unwrap_or_else(PoisonError::into_inner);
    run()
}

/// Waits until the others have ended the dungeon that they are at, and holds back their next.
pub(super) fn alone<T>(run: impl FnOnce() -> T) -> T {
    let _exclusive = MACHINE.write().unwrap_or_else(PoisonError::into_inner);
    run()
}
