//! A caller's handle on work that is under way.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::monitor::{Gauge, Monitor};

/// Watches and cancels the work of the engines that it is given to, from any thread.
///
/// Its clones are the same handle. The counts add up over all jobs, so take a new one for each.
///
/// ```
/// use dungeondp::{Engine, ErrorKind, Grid, Progress};
///
/// let progress = Progress::new();
/// let engine = Engine::new().with_progress(progress.clone());
/// let grids = vec![Grid::from_rows([[-6]])?; 100];
///
/// engine.min_healths(&grids)?;
/// assert_eq!(progress.dungeons().done, 100);
///
/// progress.cancel();
/// assert_eq!(engine.min_healths(&grids).unwrap_err().kind(), ErrorKind::Cancelled);
/// # Ok::<(), dungeondp::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Progress {
    pub(super) monitor: Arc<Monitor>,
}

/// How much of something is done.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Count {
    /// The amount so far.
    pub done: u64,
    /// The whole amount, if it is known and not 0.
    pub total: Option<u64>,
}

impl Progress {
    /// A handle with nothing done.
    pub fn new() -> Self {
        Self::default()
    }

    /// The bytes of input that were read. A pipe has no total.
    pub fn bytes(&self) -> Count {
        Count::of(&self.monitor.input)
    }

    /// The dungeons that were finished by work on many. Those of a file have no total.
    pub fn dungeons(&self) -> Count {
        Count::of(&self.monitor.dungeons)
    }

    /// The cells of the passes over large dungeons that are under way now.
    /// A pass that has ended leaves the count.
    pub fn cells(&self) -> Count {
        Count::of(&self.monitor.cells)
    }

    /// Makes the work end soon with [`ErrorKind::Cancelled`](crate::ErrorKind::Cancelled), and all
    /// later work too. Work on one small dungeon is too brief to notice it.
    pub fn cancel(&self) {
        self.monitor.cancel();
    }

    /// Whether [`cancel`](Self::cancel) was called.
    pub fn is_cancelled(&self) -> bool {
        self.monitor.check().is_err()
    }
}

impl Count {
    fn of(gauge: &Gauge) -> Self {
        let (done, total) = gauge.read();
        let total = if total == 0 { None } else { Some(total) };
        Self { done, total }
    }
}
