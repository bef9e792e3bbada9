//! What a long job shares with whoever watches it: progress one way, cancellation the other.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use crate::error::{Error, ErrorKind, Result};

#[derive(Debug, Default)]
pub(crate) struct Monitor {
    /// Bytes of input; for the judge, which reads none, runs of a program on a case.
    pub input: Gauge,
    /// Cells of the large dungeons that are being worked on.
    pub cells: Gauge,
    pub dungeons: Gauge,
    cancelled: AtomicBool,
}

impl Monitor {
    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    #[inline]
    pub fn check(&self) -> Result<()> {
        if self.cancelled.load(Relaxed) {
            Err(Error::new(ErrorKind::Cancelled, "cancelled"))
        } else {
            Ok(())
        }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Gauge {
    done: AtomicU64,
    total: AtomicU64,
}

impl Gauge {
    pub fn expect(&self, amount: u64) {
        self.total.fetch_add(amount, Relaxed);
    }

    /// Takes back work that was expected and is not needed.
    pub fn withdraw(&self, amount: u64) {
        self.total.fetch_sub(amount, Relaxed);
    }

    pub fn advance(&self, amount: u64) {
        self.done.fetch_add(amount, Relaxed);
    }

    /// What is done, and the total, which is 0 if it is unknown.
    pub fn read(&self) -> (u64, u64) {
        (self.done.load(Relaxed), self.total.load(Relaxed))
    }

    /// Adds work that leaves the gauge again when the stage is dropped.
    pub fn stage(&self, total: u64) -> Stage<'_> {
        self.expect(total);
        Stage {
            gauge: self,
            total,
            done: AtomicU64::new(0),
        }
    }
}

pub(crate) struct Stage<'a> {
    gauge: &'a Gauge,
    total: u64,
    done: AtomicU64,
}

impl Stage<'_> {
    pub fn advance(&self, amount: u64) {
        self.done.fetch_add(amount, Relaxed);
        self.gauge.advance(amount);
    }
}

impl Drop for Stage<'_> {
    fn drop(&mut self) {
        self.gauge.withdraw(self.total);
        self.gauge.done.fetch_sub(*self.done.get_mut(), Relaxed);
    }
}
