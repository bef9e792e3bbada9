//! A bounded, ordered parallel map. It knows nothing of grids.
//!
//! ```text
//! feeder thread    workers, which never wait              calling thread
//! items        ->  decode -> number (in order) -> work -> consume (in order)
//! ```
//!
//! Each item has a single-use channel, and the receivers are queued: that gives order and back-pressure
//! with no reorder map.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, SyncSender, channel, sync_channel};
use std::sync::{Condvar, Mutex, PoisonError};

use rayon::Scope;

use crate::error::{Error, ErrorKind, Result};
use crate::runtime::engine::Engine;
use crate::sys::lock;

/// The weight of an item that must be consumed before the next is made.
pub(crate) const ALONE: usize = usize::MAX / 2;

/// Items in flight for each worker.
const DEPTH: usize = 4;

/// Tells a feed that waits for input that nobody wants more.
#[derive(Default)]
pub(crate) struct Stop<'a> {
    stopped: AtomicBool,
    outer: Option<&'a Stop<'a>>,
}

impl<'a> Stop<'a> {
    /// For a pipeline that runs inside the feed of another.
    pub fn within(outer: &'a Stop<'a>) -> Self {
        Self {
            stopped: AtomicBool::new(false),
            outer: Some(outer),
        }
    }

    pub fn request(&self) {
        self.stopped.store(true, Relaxed);
    }

    pub fn check(&self) -> Result<()> {
        if self.stopped.load(Relaxed) {
            return Err(Error::new(ErrorKind::Cancelled, "cancelled"));
        }
        self.outer.map_or(Ok(()), Stop::check)
    }
}

/// The steps that an item takes on the workers.
pub(crate) trait Stages: Sync {
    type Item: Send;
    type Decoded: Send;
    type Output: Send;

    /// The bytes that an item holds while it is in flight.
    fn weight(&self, _item: &Self::Item) -> usize {
        0
    }

    fn decode(&self, item: Self::Item) -> Self::Decoded;

    /// Sees the items one at a time and in order, so it can count them. It must be brief.
    fn number(&self, _decoded: &mut Self::Decoded) {}

    fn work(&self, decoded: Self::Decoded) -> Self::Output;
}

/// Runs `stages` on what `feed` yields and hands the outputs to `consume` in order, until one of them ends it.
///
/// The calling thread waits for the workers, so it must not be one of them.
pub(crate) fn run<S: Stages>(
    engine: &Engine,
    stop: &Stop<'_>,
    mut feed: impl FnMut() -> Result<Option<S::Item>> + Send,
    stages: &S,
    mut consume: impl FnMut(S::Output) -> Result<ControlFlow<()>>,
) -> Result<()> {
    let pool = engine.pool()?;
    let unit = engine.sizes.chunk.max(1);
    let capacity = (DEPTH * engine.threads * unit)
        .min(engine.memory / 4)
        .max(2 * unit);
    let (load, relay) = (
        &Load::default(),
        &Relay {
            stages,
            stop,
            state: Mutex::default(),
        },
    );
    let (queue, queued) = channel::<Result<(Receiver<S::Output>, usize)>>();

    std::thread::scope(|threads| {
        let feeder = move || {
            pool.in_place_scope(|workers| {
                for index in 0.. {
                    load.wait_until_below(capacity);
                    let item = match stop
                        .check()
                        .and_then(|()| engine.monitor.check())
                        .and_then(|()| feed())
                    {
                        Ok(Some(item)) => item,
                        Ok(None) => break,
                        Err(error) => return drop(queue.send(Err(error))),
                    };
                    let weight = stages.weight(&item).max(unit);
                    let (done, output) = sync_channel(1);
                    load.add(weight);
                    let _ = queue.send(Ok((output, weight)));
                    workers.spawn(move |workers| relay.decode(workers, index, item, done));
                }
            });
        };
        std::thread::Builder::new().spawn_scoped(threads, feeder)?;
        let _release_feeder = Release { stop, load };
        for next in queued {
            let (output, weight) = next?;
            // Only a worker's panic, which the scope passes on, or an outer stop drops a sender.
            let Ok(output) = output.recv() else {
                return stop.check();
            };
            if consume(output)?.is_break() {
                break;
            }
            load.remove(weight);
        }
        Ok(())
    })
}

/// [`run`] for a plain function over an iterator.
pub(crate) fn map<I: Send, O: Send>(
    engine: &Engine,
    mut items: impl Iterator<Item = I> + Send,
    work: impl Fn(I) -> Result<O> + Sync,
    mut consume: impl FnMut(O) -> Result<()>,
) -> Result<()> {
    let consume = |output: Result<O>| consume(output?).map(ControlFlow::Continue);
    run(
        engine,
        &Stop::default(),
        || Ok(items.next()),
        &one_stage(work),
        consume,
    )
}

pub(crate) fn one_stage<I: Send, O: Send>(
    work: impl Fn(I) -> O + Sync,
) -> impl Stages<Item = I, Output = O> {
    struct OneStage<F, I>(F, std::marker::PhantomData<fn(I)>);

    impl<I: Send, O: Send, F: Fn(I) -> O + Sync> Stages for OneStage<F, I> {
        type Item = I;
        type Decoded = O;
        type Output = O;

        fn decode(&self, item: I) -> O {
            self.0(item)
        }

        fn work(&self, output: O) -> O {
            output
        }
    }
    OneStage(work, std::marker::PhantomData)
}

/// Passes the turn to be numbered from item to item. An early item is parked, not waited with.
struct Relay<'a, S: Stages> {
    stages: &'a S,
    stop: &'a Stop<'a>,
    state: Mutex<(u64, BTreeMap<u64, Parked<S>>)>,
}

type Parked<S> = (<S as Stages>::Decoded, SyncSender<<S as Stages>::Output>);

impl<S: Stages> Relay<'_, S> {
    fn decode<'s>(
        &'s self,
        workers: &Scope<'s>,
        index: u64,
        item: S::Item,
        done: SyncSender<S::Output>,
    ) {
        if self.stop.check().is_err() {
            return;
        }
        let decoded = self.stages.decode(item);
        let mut own = None;
        {
            let (turn, parked) = &mut *lock(&self.state);
            parked.insert(index, (decoded, done));
            while let Some((mut decoded, done)) = parked.remove(turn) {
                self.stages.number(&mut decoded);
                *turn += 1;
                let finish = move || drop(done.send(self.stages.work(decoded)));
                match own {
                    None => own = Some(finish),
                    Some(_) => workers.spawn(move |_| finish()),
                }
            }
        }
        if let Some(finish) = own {
            finish();
        }
    }
}

/// The bytes in flight.
#[derive(Default)]
struct Load {
    bytes: Mutex<usize>,
    fell: Condvar,
    released: AtomicBool,
}

impl Load {
    fn add(&self, weight: usize) {
        *lock(&self.bytes) += weight;
    }

    fn remove(&self, weight: usize) {
        *lock(&self.bytes) -= weight;
        self.fell.notify_one();
    }

    fn wait_until_below(&self, capacity: usize) {
        let full = |bytes: &mut usize| *bytes >= capacity && !self.released.load(Relaxed);
        drop(
            self.fell
                .wait_while(lock(&self.bytes), full)
                .unwrap_or_else(PoisonError::into_inner),
        );
    }
}

/// Lets the feeder go, however the consumer leaves.
struct Release<'a> {
    stop: &'a Stop<'a>,
    load: &'a Load,
}

impl Drop for Release<'_> {
    fn drop(&mut self) {
        self.stop.request();
        self.load.released.store(true, Relaxed);
        self.load.remove(0);
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::AtomicUsize;
    use std::time::Duration;

    use super::*;

    #[test]
    fn a_slow_first_item_keeps_its_place_and_holds_the_feed_back() {
        let engine = Engine::new().with_threads(3);
        let (fed, mut seen) = (AtomicUsize::new(0), Vec::new());
        let items = (0..500).inspect(|_| _ = fed.fetch_add(1, Relaxed));
        let work = |item| {
            if item == 0 {
                std::thread::sleep(Duration::from_millis(100));
                assert!(fed.load(Relaxed) <= DEPTH * 3);
            }
            Ok(item)
        };
        map(&engine, items, work, |item| {
            let _: () = seen.push(item);
            Ok(())
        })
        .unwrap();
        assert_eq!(seen, Vec::from_iter(0..500));
    }

    #[test]
    fn an_error_ends_an_endless_feed_after_the_items_before_it() {
        let mut seen = 0;
        let work = |item| {
            if item == 40 {
                Err(Error::io("broken"))
            } else {
                Ok(item)
            }
        };
        let result = map(&Engine::new(), 0.., work, |_| {
            let _: () = seen += 1;
            Ok(())
        });
        assert_eq!((result, seen), (Err(Error::io("broken")), 40));
    }
}
