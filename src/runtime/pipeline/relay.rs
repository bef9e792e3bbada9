//! Passes the turn to be numbered from item to item. An early item is parked, not waited with.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::mpsc::SyncSender;

use rayon::Scope;

use super::{Stages, Stop};
use crate::sys::lock;

pub(super) struct Relay<'a, S: Stages> {
    stages: &'a S,
    stop: &'a Stop<'a>,
    queue: Mutex<Queue<S>>,
}

struct Queue<S: Stages> {
    /// The index of the item that is numbered next.
    turn: u64,
    parked: BTreeMap<u64, Decoded<S>>,
}

struct Decoded<S: Stages> {
    item: S::Decoded,
    output: SyncSender<S::Output>,
}

impl<'a, S: Stages> Relay<'a, S> {
    pub fn new(stages: &'a S, stop: &'a Stop<'a>) -> Self {
        let queue = Queue {
            turn: 0,
            parked: BTreeMap::new(),
        };
        Self {
            stages,
            stop,
            queue: Mutex::new(queue),
        }
    }

    /// Decodes the item, and starts the work on all items whose turn has then come.
    pub fn process<'s>(
        &'s self,
        workers: &Scope<'s>,
        index: u64,
        item: S::Item,
        output: SyncSender<S::Output>,
    ) {
        if self.stop.check().is_err() {
            return;
        }
        let item = self.stages.decode(item);
        let mut ready = self.number(index, Decoded { item, output }).into_iter();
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
    fn number(&self, index: u64, decoded: Decoded<S>) -> Vec<Decoded<S>> {
        let Queue { turn, parked } = &mut *lock(&self.queue);
        parked.insert(index, decoded);
        let mut ready = Vec::new();
        while let Some(mut decoded) = parked.remove(turn) {
            self.stages.number(&mut decoded.item);
            *turn += 1;
            ready.push(decoded);
        }
        ready
    }

    fn work(&self, decoded: Decoded<S>) {
        // It fails only if the consumer has left.
        let _ = decoded.output.send(self.stages.work(decoded.item));
    }
}
