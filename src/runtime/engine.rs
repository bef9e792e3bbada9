//! The resources that every job runs on.

use std::num::NonZero;
use std::sync::{Arc, OnceLock};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::error::{Error, Result};
use crate::runtime::monitor::Monitor;
use crate::runtime::progress::Progress;
use crate::sys::simd::Kernel;
use crate::text::units;

/// Threads, a kernel and a memory budget: what the work runs on. No setting changes a result.
///
/// An engine has its own thread pool, which starts when it is first needed and is shared with its clones.
///
/// ```
/// use dungeondp::{Engine, Grid};
///
/// let engine = Engine::new().with_threads(2).with_memory(64 << 20);
/// assert_eq!(engine.min_health(&Grid::from_rows([[-2, -3], [4, -1]])?)?, 3);
/// # Ok::<(), dungeondp::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Engine {
    pub(crate) threads: usize,
    pub(crate) kernel: Kernel,
    pub(crate) memory: usize,
    pub(crate) sizes: TileSizes,
    pub(crate) monitor: Arc<Monitor>,
    pool: Arc<OnceLock<Result<ThreadPool>>>,
}

/// The sizes of the units of work. Tests shrink them, so that tiny inputs take the parallel paths.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TileSizes {
    /// Bytes of input in a chunk.
    pub chunk: usize,
    /// Bytes of text past which a record's grid is no longer held in a chunk.
    pub large_record: usize,
    pub tile_rows: usize,
    pub tile_cols: usize,
    /// Cells up to which a grid is one tile.
    pub lone_tile: u64,
    /// Cells up to which a route is read from a full table.
    pub route_leaf: u64,
}

impl Default for TileSizes {
    fn default() -> Self {
        Self {
            chunk: 1 << 20,
            large_record: 2 << 20,
            tile_rows: 64,
            // Rows that lie a power of two apart would all meet in one set of the cache.
            tile_cols: 2080,
            lone_tile: 1 << 19,
            route_leaf: 1 << 14,
        }
    }
}

impl Engine {
    pub(crate) const MAX_THREADS: usize = 1024;

    /// All cores, the fastest kernel, and a budget of 1 GiB.
    pub fn new() -> Self {
        Self {
            threads: all_cores(),
            kernel: Kernel::default(),
            memory: 1 << 30,
            sizes: TileSizes::default(),
            monitor: Arc::default(),
            pool: Arc::default(),
        }
    }

    /// Sets the number of worker threads; 0 is one a core.
    #[must_use]
    pub fn with_threads(self, threads: usize) -> Self {
        let threads = if threads == 0 {
            all_cores()
        } else {
            threads.min(Self::MAX_THREADS)
        };
        Self {
            threads,
            pool: Arc::default(),
            ..self
        }
    }

    /// Forces a kernel.
    #[must_use]
    pub fn with_kernel(self, kernel: Kernel) -> Self {
        Self { kernel, ..self }
    }

    /// Sets how many bytes the work on one dungeon may take.
    #[must_use]
    pub fn with_memory(self, bytes: usize) -> Self {
        Self {
            memory: bytes,
            ..self
        }
    }

    /// Reports the work to `progress`, which can also cancel it.
    ///
    /// The threads stay shared, so `engine.clone().with_progress(..)` is a cheap way to watch or
    /// cancel one job alone.
    #[must_use]
    pub fn with_progress(self, progress: Progress) -> Self {
        Self {
            monitor: progress.monitor,
            ..self
        }
    }

    /// The same engine, for work that a progress bar should not show.
    pub(crate) fn unwatched(&self) -> Self {
        self.clone().with_progress(Progress::new())
    }

    pub(crate) fn pool(&self) -> Result<&ThreadPool> {
        let start = || {
            let builder = ThreadPoolBuilder::new()
                .num_threads(self.threads)
                .thread_name(|n| format!("dungeondp-{n}"));
            builder.build().map_err(|error| {
                Error::io(format_args!(
                    "cannot start {} threads: {error}",
                    self.threads
                ))
            })
        };
        self.pool.get_or_init(start).as_ref().map_err(Error::clone)
    }

    /// Refuses `what` if it takes more than the budget.
    pub(crate) fn afford(&self, bytes: u128, what: impl std::fmt::Display) -> Result<()> {
        if bytes <= self.memory as u128 {
            return Ok(());
        }
        Err(Error::limit(format_args!(
            "{what} needs {} of memory, but --memory is {}",
            units::size(bytes),
            units::size(self.memory as u128)
        )))
    }
}

impl Default for Engine {
    fn default() -> Self {
        Self::new()
    }
}

fn all_cores() -> usize {
    static CORES: OnceLock<usize> = OnceLock::new();
    *CORES.get_or_init(|| std::thread::available_parallelism().map_or(1, NonZero::get))
}
