//! Solves one huge dungeon in stripes of rows, and saves the needs between two stripes now and then,
//! so that a run that is killed can go on.

mod file;
#[cfg(test)]
mod tests;

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, Instant, UNIX_EPOCH};

use sha2::{Digest, Sha256};

pub(crate) use self::file::Saved;
use crate::error::{At, Error, Result, shown};
use crate::grid::Rect;
use crate::grid::source::Source;
use crate::runtime::engine::Engine;
use crate::solve::{self, BYTES_PER_BORDER_ROOM, solve_rectangle};
use crate::sys::{disk, lock};

/// A save is late by at most one stripe, so a stripe is a small share of the time between saves.
const STRIPES_PER_SAVE: f64 = 8.0;
/// How much taller than the last a stripe may be, since a short one's rate is only a guess.
const MOST_GROWTH: f64 = 4.0;

pub(crate) struct Checkpoint {
    path: PathBuf,
    every: Duration,
    /// Says which dungeon is solved.
    run: String,
    /// [`Self::solve`] takes it, since a copy would be as large as a row of needs.
    resumed: Mutex<Option<Saved>>,
}

/// What came of this run and the earlier ones.
pub(crate) struct Finished {
    pub min_health: i64,
    pub seconds: f64,
}

impl Checkpoint {
    /// Refuses a file that is damaged, or was saved for another `run`.
    pub fn open(path: &Path, every: Duration, run: String) -> Result<Self> {
        let resumed = Saved::load(path).at(shown(path))?;
        if let Some(saved) = &resumed
            && saved.run != run
        {
            return Err(Error::usage(format_args!(
                "this checkpoint is of another run, {:?}; delete it or name another file",
                saved.run
            ))
            .at(shown(path)));
        }
        Ok(Self {
            path: path.to_owned(),
            every,
            run,
            resumed: Mutex::new(resumed),
        })
    }

    /// The share of the rows that earlier runs have solved, if there were any.
    pub fn share_done(&self) -> Option<f64> {
        let resumed = lock(&self.resumed);
        let saved = resumed.as_ref()?;
        Some(1.0 - saved.rows_left as f64 / saved.rows as f64)
    }

    /// The last save holds the answer, so the same run again ends at once.
    pub fn solve(&self, engine: &Engine, source: &dyn Source) -> Result<Finished> {
        // A grid and its transpose have the same answer.
        let source = source.stored_flipped().unwrap_or(source);
        let shape = source.shape();
        if shape.is_empty() {
            return Ok(Finished {
                min_health: 0,
                seconds: 0.0,
            });
        }
        let mut state = match lock(&self.resumed).take() {
            Some(saved) if saved.fits(shape) => saved,
            Some(_) => return Err(file::damaged().at(shown(&self.path))),
            None => Saved::start(&self.run, shape),
        };
        let mut stripes = Stripes::new(engine, self.every);
        // The first stripe is saved at once, so that a file that cannot be written shows early.
        let mut last_save: Option<Instant> = None;
        while state.rows_left > 0 {
            let started = Instant::now();
            let stripe = Rect {
                rows: state.rows_left.saturating_sub(stripes.height)..state.rows_left,
                cols: 0..shape.cols,
            };
            state.needs = solve_stripe(engine, source, &stripe, &state.needs)?;
            state.rows_left = stripe.rows.start;
            state.seconds += started.elapsed().as_secs_f64();
            stripes.adjust(started.elapsed());

            let is_due = last_save.is_none_or(|save| save.elapsed() >= self.every);
            if is_due || state.rows_left == 0 {
                state.save(&self.path)?;
                last_save = Some(Instant::now());
            }
        }
        Ok(Finished {
            min_health: solve::answer(state.needs[0])?,
            seconds: state.seconds,
        })
    }
}

fn solve_stripe(
    engine: &Engine,
    source: &dyn Source,
    stripe: &Rect,
    below: &[i128],
) -> Result<Vec<i128>> {
    let shape = source.shape();
    // The stripe adds its own cells, so the progress is that of the whole dungeon.
    let others = shape.cells() - stripe.shape().cells();
    let progress = engine.monitor.cells.stage(others);
    progress.advance((shape.rows - stripe.rows.end) as u64 * shape.cols as u64);
    Ok(solve_rectangle(engine, source, stripe, below, &[])?.top)
}

/// How many rows are solved at once.
struct Stripes {
    height: usize,
    /// Every height is a multiple of it, which suits all kernels.
    unit: usize,
    tallest: usize,
    wanted_seconds: f64,
}

impl Stripes {
    fn new(engine: &Engine, every: Duration) -> Self {
        let unit = 2 * engine.sizes.tile_rows;
        Self {
            height: unit,
            unit,
            tallest: engine.memory / 8 / BYTES_PER_BORDER_ROOM,
            wanted_seconds: every.as_secs_f64() / STRIPES_PER_SAVE,
        }
    }

    fn adjust(&mut self, last_took: Duration) {
        let growth = MOST_GROWTH.min(self.wanted_seconds / last_took.as_secs_f64());
        let rows = self.tallest.min((self.height as f64 * growth) as usize);
        self.height = (rows / self.unit).max(1) * self.unit;
    }
}

/// Says which file is solved, without reading all of it: by its size, its time and samples.
pub(crate) fn describe_file(path: &Path) -> Result<String> {
    const SAMPLES: u64 = 64;
    const SAMPLE_BYTES: u64 = 4096;
    let file = File::open(path)?;
    let metadata = file.metadata()?;
    let len = metadata.len();
    let mut sample = vec![0; len.min(SAMPLE_BYTES) as usize];
    let mut hash = Sha256::new();
    for index in 0..=SAMPLES {
        let offset = (len - sample.len() as u64) / SAMPLES * index;
        disk::read_at(&file, offset, &mut sample)?;
        hash.update(&sample);
    }
    let changed = metadata.modified()?.duration_since(UNIX_EPOCH);
    Ok(format!(
        "solve a file of {len} bytes, changed at {} ns, with the samples {:.16x}",
        changed.unwrap_or_default().as_nanos(),
        hash.finalize()
    ))
}
