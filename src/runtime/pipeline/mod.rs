//! A bounded, ordered parallel map. It knows nothing of grids.
//!
//! ```text
//! feeder thread    workers, which never wait              calling thread
//! items        ->  decode -> number (in order) -> work -> consume (in order)
//! ```
//!
//! Each item has a single-use channel that says when it is done, and the receivers are queued: that
//! gives order and back-pressure. The outputs go beside the channels, since a channel for each type
//! of output would be a tenth of the crate's code.

mod in_flight;
mod relay;

use std::marker::PhantomData;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, channel, sync_channel};

use in_flight::InFlight;
use relay::Relay;

use crate::error::{Error, ErrorKind, Result};
use crate::runtime::engine::Engine;

/// The weight of an item that must be consumed before the next is made.
pub(crate) const ALONE: usize = usize::MAX / 2;

/// Items in flight for each worker.
const DEPTH: usize = 4;
/// The input in flight gets one of so many shares of the budget. Its cells and results take several
/// more, most of all as the 64-bit arrays of Parquet.
const BUDGET_SHARES: usize = 16;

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
        .min(engine.memory / BUDGET_SHARES)
        .max(2 * unit);
    let in_flight = &InFlight::new(capacity);
    let relay = &Relay::new(stages, stop);
    let (queue, queued) = channel::<Result<Pending>>();

    let mut next_item = move || {
        in_flight.wait_for_room();
        stop.check()?;
        engine.monitor.check()?;
        feed()
    };
    // Sending fails only if the consumer has left, and then `stop` ends the loop.
    let feeder = move || {
        pool.in_place_scope(|workers| {
            for index in 0.. {
                let item = match next_item() {
                    Ok(Some(item)) => item,
                    Ok(None) => break,
                    Err(error) => {
                        let _ = queue.send(Err(error));
                        break;
                    }
                };
                let weight = stages.weight(&item).max(unit);
                let (sender, done) = sync_channel(1);
                in_flight.add(weight);
                let _ = queue.send(Ok(Pending { done, weight }));
                workers.spawn(move |workers| relay.process(workers, index, item, sender));
            }
        });
    };

    let consumer = || {
        let _release_feeder = Release { stop, in_flight };
        for (index, pending) in (0..).zip(queued) {
            let pending = pending?;
            // Only a worker's panic, which the scope passes on, or an outer stop drops a sender.
            let Some(output) = pending.done.recv().ok().and_then(|()| relay.take(index)) else {
                return stop.check();
            };
            if consume(output)?.is_break() {
                break;
            }
            in_flight.remove(pending.weight);
        }
        Ok(())
    };
    side_by_side(Box::new(feeder), Box::new(consumer))
}

/// Runs the feeder on a thread of its own. With boxes, this is compiled only once.
fn side_by_side(
    feeder: Box<dyn FnOnce() + Send + '_>,
    consumer: Box<dyn FnOnce() -> Result<()> + '_>,
) -> Result<()> {
    std::thread::scope(|threads| {
        std::thread::Builder::new().spawn_scoped(threads, feeder)?;
        consumer()
    })
}

/// An item that is on the workers.
struct Pending {
    done: Receiver<()>,
    weight: usize,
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
    struct OneStage<F, I>(F, PhantomData<fn(I)>);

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
    OneStage(work, PhantomData)
}

/// Lets the feeder go, however the consumer leaves.
struct Release<'a> {
    stop: &'a Stop<'a>,
    in_flight: &'a InFlight,
}

impl Drop for Release<'_> {
    fn drop(&mut self) {
        self.stop.request();
        self.in_flight.close();
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Mutex;
    use std::sync::atomic::AtomicUsize;
    use std::sync::mpsc;

    use super::*;
    use crate::sys::lock;

    #[test]
    fn a_slow_first_item_keeps_its_place_and_holds_the_feed_back() {
        const THREADS: usize = 3;
        const WINDOW: usize = DEPTH * THREADS;
        let fed = AtomicUsize::new(0);
        let items = (0..500).inspect(|_| {
            fed.fetch_add(1, Relaxed);
        });
        // Item 0 ends only after the last item that fits beside it has started.
        let (started, last_has_started) = mpsc::channel();
        let last_has_started = Mutex::new(last_has_started);
        let work = |item| {
            if item == 0 {
                lock(&last_has_started).recv().unwrap();
            } else if item == WINDOW - 1 {
                started.send(()).unwrap();
            }
            Ok(item)
        };
        let mut seen = Vec::new();
        let consume = |item| {
            assert!(fed.load(Relaxed) <= item + WINDOW);
            seen.push(item);
            Ok(())
        };
        map(&Engine::new().with_threads(THREADS), items, work, consume).unwrap();
        assert_eq!(seen, Vec::from_iter(0..500));
    }

    #[test]
    fn an_error_ends_an_endless_feed_after_the_items_before_it() {
        let work = |item| match item {
            40 => Err(Error::io("broken")),
            _ => Ok(item),
        };
        let mut seen = 0;
        let result = map(&Engine::new(), 0.., work, |_| {
            seen += 1;
            Ok(())
        });
        assert_eq!(result, Err(Error::io("broken")));
        assert_eq!(seen, 40);
    }
}
