//! The count of bytes in flight, which holds the feeder back.

use std::sync::{Condvar, Mutex};

use crate::sys::lock;

pub(super) struct InFlight {
    capacity: usize,
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    bytes: usize,
    is_closed: bool,
}

impl InFlight {
    pub fn new(capacity: usize) -> Self {
        Self {
            capacity,
            state: Mutex::default(),
            changed: Condvar::new(),
        }
    }

    pub fn add(&self, bytes: usize) {
        lock(&self.state).bytes += bytes;
    }

    /// Waking the feeder takes a core from a worker, so it is woken only for several items at once.
    pub fn remove(&self, bytes: usize) {
        let left = {
            let mut state = lock(&self.state);
            state.bytes -= bytes;
            state.bytes
        };
        if left <= self.capacity / 2 {
            self.changed.notify_one();
        }
    }

    /// Ends all waiting, now and later.
    pub fn close(&self) {
        lock(&self.state).is_closed = true;
        self.changed.notify_one();
    }

    pub fn wait_for_room(&self) {
        let is_full = |state: &mut State| state.bytes >= self.capacity && !state.is_closed;
        drop(self.changed.wait_while(lock(&self.state), is_full));
    }
}
