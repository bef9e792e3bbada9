//! Passes the turn to be numbered from item to item. An early item is parked, not waited with.

use std::sync::Mutex;
use std::sync::mpsc::SyncSender;

use rayon::Scope;

use super::{Stages, Stop};
use crate::sys::lock;

pub(super) struct Relay<'a, S: Stages> {
    stages: &'a S,
    stop: &'a Stop<'a>,
    queue: Mutex<Queue<S>>,
    /// With their indices, until they are consumed.
    outputs: Mutex<Vec<(u64, S::Output)>>,
}

struct Queue<S: Stages> {
    /// The index of the item that is numbered next.
    turn: u64,
    parked: Vec<Decoded<S>>,
}

struct Decoded<S: Stages> {
    index: u64,
    item: S::Decoded,
    done: SyncSender<()>,
}

impl<'a, S: Stages> Relay<'a, S> {
    pub fn new(stages: &'a S, stop: &'a Stop<'a>) -> Self {
        let queue = Queue {
            turn: 0,
            parked: Vec::new(),
        };
        Self {
            stages,
            stop,
            queue: Mutex::new(queue),
            outputs: Mutex::default(),
        }
    }

    /// Decodes the item, and starts the work on all items whose turn has then come.
    pub fn process<'s>(
        &'s self,
        workers: &Scope<'s>,
        index: u64,
        item: S::Item,
        done: SyncSender<()>,
    ) {
        if self.stop.check().is_err() {
            return;
        }
        let item = self.stages.decode(item);
        let mut ready = self.number(Decoded { index, item, done }).into_iter();
        // The first is this thread's own item, which is still in its cache.
        let own = ready.next();
        for other in ready {
            workers.spawn(move |_| self.work(other));
        }
        if let Some(own) = own {
            self.work(own);
        }
    }

    /// Parks the item, then numbers and returns those that are next in order.
    fn number(&self, decoded: Decoded<S>) -> Vec<Decoded<S>> {
        let Queue { turn, parked } = &mut *lock(&self.queue);
        parked.push(decoded);
        let mut ready = Vec::new();
        while let Some(at) = parked.iter().position(|parked| parked.index == *turn) {
            let mut decoded = parked.swap_remove(at);
            self.stages.number(&mut decoded.item);
            *turn += 1;
            ready.push(decoded);
        }
        ready
    }

    fn work(&self, decoded: Decoded<S>) {
        let output = self.stages.work(decoded.item);
        lock(&self.outputs).push((decoded.index, output));
        // It fails only if the consumer has left.
        let _ = decoded.done.send(());
    }

    /// The output of an item that is done.
    pub fn take(&self, index: u64) -> Option<S::Output> {
        let mut outputs = lock(&self.outputs);
        let at = outputs.iter().position(|(own, _)| *own == index)?;
        Some(outputs.swap_remove(at).1)
    }
}
