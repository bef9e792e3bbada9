//! What work runs on: the engine, the ordered parallel map, progress and cancelling.

pub(crate) mod engine;
pub(crate) mod large;
pub(crate) mod monitor;
pub(crate) mod pipeline;
pub(crate) mod pool;
pub(crate) mod progress;
