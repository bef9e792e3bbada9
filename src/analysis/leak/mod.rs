//! Whether a dungeon has leaked from a set of others: `audit --against` and `generate --exclude`.
//!
//! What counts as a leak decides which dungeons `--exclude` gives, so it must never change, and
//! uses no floating point.

mod corner;
mod index;
#[cfg(test)]
mod tests;

use std::fmt;

use self::corner::Corner;
use self::index::Corners;
use crate::error::{Error, Result};
use crate::grid::cells::{Cell, Cells, typed};
use crate::grid::hashed::{GOLDEN, mix};
use crate::grid::source::{STRETCH, Source, stretches};
use crate::job::{Job, Notice, Task, Worker};
use crate::read::Reader;
use crate::read::record::RecordView;
use crate::runtime::engine::Engine;

/// A shared corner counts if a dungeon would share as much with any of the corpus by chance less
/// than once in this many times.
const ODDS_AGAINST_CHANCE: u128 = 1_000_000_000;

/// How a dungeon is related to one of the corpus.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Leak {
    /// They are equal, or one is the other's transpose.
    Whole,
    Corner,
}

impl fmt::Display for Leak {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Whole => "is there too, or its transpose is",
            Self::Corner => "shares its top-left corner with one there",
        })
    }
}

/// The dungeons that others are held against, in about 54 bytes each.
pub(crate) struct Corpus {
    /// Sorted, and each once.
    hashes: Vec<u64>,
    corners: Corners,
}

impl Corpus {
    /// A bad record ends the reading, since a leak of that dungeon could not be ruled out.
    pub fn read(
        engine: &Engine,
        mut reader: Reader<'_>,
        notify: &dyn Fn(Notice<'_>),
    ) -> Result<Self> {
        reader.options.keep_fields = false;
        let mut gathered = Gathered::default();
        let mut bad_record = None;
        let warnings_only = |notice: Notice<'_>| {
            if let Notice::Warning(_) = notice {
                notify(notice);
            }
        };
        let job = Job {
            fail_fast: true,
            notify: &warnings_only,
            ..Job::new(engine, &mut [])
        };
        job.read(reader, &Gather, |tally| {
            bad_record = tally.bad_record;
            tally.traces.into_iter().try_for_each(|t| gathered.add(t))
        })?;
        match bad_record {
            Some(error) => Err(error),
            None => Ok(gathered.finish()),
        }
    }

    /// The different dungeons. One and its transpose count as one.
    pub fn len(&self) -> u64 {
        self.hashes.len() as u64
    }

    /// A hash of all its dungeons, whatever their order and format.
    pub fn digest(&self) -> u64 {
        let add = |sum: u64, &hash: &u64| sum.wrapping_add(hash);
        self.hashes.iter().fold(self.len(), add)
    }

    pub fn leak_of(&self, source: &dyn Source) -> Result<Option<Leak>> {
        let trace = Trace::of(source)?;
        if self.hashes.binary_search(&trace.hash).is_ok() {
            return Ok(Some(Leak::Whole));
        }
        if self.corners.has_match(&trace.corner) {
            return Ok(Some(Leak::Corner));
        }
        Ok(None)
    }
}

impl fmt::Debug for Corpus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Corpus of {}", self.len())
    }
}

/// All that is remembered of a dungeon.
struct Trace {
    hash: u64,
    corner: Corner,
}

impl Trace {
    fn of(source: &dyn Source) -> Result<Self> {
        Ok(Self {
            hash: hash_up_to_transposing(source)?,
            corner: Corner::of(source)?,
        })
    }
}

/// A sum does not depend on the order of its terms, so one pass hashes a grid and its transpose.
/// It also picks the splits of edition 2.
pub(crate) fn hash_up_to_transposing(source: &dyn Source) -> Result<u64> {
    let mut upright: u64 = 0;
    let mut transposed: u64 = 0;
    let mut buffer = Cells::default();
    for part in stretches(source.shape(), STRETCH) {
        let view = source.fetch(&part, &mut buffer)?;
        for (index, row) in part.rows.clone().enumerate() {
            typed!(view.row(index), cells => {
                for (col, cell) in part.cols.clone().zip(cells) {
                    let cell = scramble(cell.wide() as u64);
                    upright = upright.wrapping_add(room_hash(row, col, cell));
                    transposed = transposed.wrapping_add(room_hash(col, row, cell));
                }
            });
        }
    }
    Ok(upright.min(transposed))
}

#[inline(always)]
fn room_hash(row: usize, col: usize, scrambled_cell: u64) -> u64 {
    let place = (row as u64) << 32 | col as u64;
    scramble(scrambled_cell ^ place)
}

#[inline(always)]
fn scramble(bits: u64) -> u64 {
    mix(bits.wrapping_add(GOLDEN))
}

#[derive(Default)]
struct Gathered {
    hashes: Vec<u64>,
    corners: index::Builder,
}

impl Gathered {
    fn add(&mut self, trace: Trace) -> Result<()> {
        if self.hashes.len() >= u32::MAX as usize {
            return Err(Error::usage(
                "the limit is 2^32 - 1 dungeons to compare with",
            ));
        }
        self.hashes.push(trace.hash);
        self.corners.add(trace.corner);
        Ok(())
    }

    fn finish(mut self) -> Corpus {
        self.hashes.sort_unstable();
        self.hashes.dedup();
        let least_odds = ODDS_AGAINST_CHANCE * self.hashes.len() as u128;
        Corpus {
            hashes: self.hashes,
            corners: self.corners.finish(least_odds),
        }
    }
}

/// The task of reading a corpus.
struct Gather;

#[derive(Default)]
struct Tally {
    traces: Vec<Trace>,
    bad_record: Option<Error>,
}

impl Task for Gather {
    type Tally = Tally;

    fn run(&self, record: &RecordView<'_>, _: &mut Worker<'_>, tally: &mut Tally) -> Result<()> {
        tally.traces.push(Trace::of(record.dungeon()?.source())?);
        Ok(())
    }

    fn reject(&self, _: &RecordView<'_>, error: &Error, tally: &mut Tally) {
        tally.bad_record = Some(error.clone());
    }
}
