//! Writes a run's files, one piece after another, and keeps those that are finished.

use std::ops::Range;

use super::manifest::{DataFile, Manifest, sha256};
use super::workspace::{DATA, Workspace};
use super::{Dataset, Sharing};
use crate::error::Result;
use crate::generate::series::Series;
use crate::generate::shard::Shard;
use crate::job::Job;
use crate::write::Writer;

/// The most that goes into one piece. They fix the files' names, so they must not change.
const CELLS_PER_PIECE: u64 = 1 << 24;
const DUNGEONS_PER_PIECE: u64 = 250_000;
pub(super) const MAX_PIECES: u64 = 99_999;

/// Into how many pieces the run is cut. Shards that share a folder all have the same number.
pub(super) fn count(dataset: &Dataset<'_>, sharing: Sharing) -> u64 {
    let Dataset { plan, shard, .. } = dataset;
    let piece_size = (CELLS_PER_PIECE / plan.mean_most_rooms()).clamp(1, DUNGEONS_PER_PIECE);
    let indices = shard.indices(plan.count());
    let (dungeons, most) = match sharing {
        Sharing::Alone => (indices.end - indices.start, MAX_PIECES),
        Sharing::Shared => (plan.count().div_ceil(shard.parts), MAX_PIECES / shard.parts),
    };
    dungeons.div_ceil(piece_size).min(most).max(1)
}

pub(super) struct Pieces<'a> {
    pub dataset: &'a Dataset<'a>,
    pub sharing: Sharing,
    pub workspace: Workspace,
    /// That of this run's files.
    pub manifest: Manifest,
    pub manifest_name: String,
}

/// One split's file of one piece.
struct PieceFile<'a> {
    split: &'a str,
    /// Its path in the folder.
    name: String,
    /// Its rows, if an earlier run has finished it.
    finished_rows: Option<u64>,
}

impl PieceFile<'_> {
    fn is_finished(&self) -> bool {
        self.finished_rows.is_some()
    }

    /// A file with no rows may be finished, but is never put in the folder.
    fn is_in_place(&self) -> bool {
        self.finished_rows.is_some_and(|rows| rows > 0)
    }
}

impl<'a> Pieces<'a> {
    /// Returns the number of files that were kept.
    pub fn write(&mut self, series: &Series) -> Result<u64> {
        let Dataset { plan, shard, .. } = self.dataset;
        let indices = shard.indices(plan.count());
        let dungeons = indices.end - indices.start;
        let gauge = &series.engine.monitor.dungeons;
        gauge.expect(dungeons);

        let pieces = count(self.dataset, self.sharing);
        let mut kept = 0;
        for number in 0..pieces {
            let offsets = Shard::new(number + 1, pieces)?.indices(dungeons);
            let piece = (indices.start + offsets.start)..(indices.start + offsets.end);
            let files = self.files_of(number, pieces);
            kept += files.iter().filter(|file| file.is_in_place()).count() as u64;
            if files.iter().all(PieceFile::is_finished) {
                gauge.withdraw(piece.end - piece.start);
            } else {
                self.write_piece(series, piece, &files)?;
            }
        }
        Ok(kept)
    }

    /// The files of piece `number`, from 0, of this run's `pieces`.
    fn files_of(&self, number: u64, pieces: u64) -> Vec<PieceFile<'a>> {
        let dataset = self.dataset;
        let Shard { part, parts } = dataset.shard;
        let (number, total) = match self.sharing {
            Sharing::Alone => (number, pieces),
            Sharing::Shared => ((part - 1) * pieces + number, parts * pieces),
        };
        let extension = dataset.format.extension();
        let mut files = Vec::new();
        for split in dataset.splits.names() {
            let name = format!("{DATA}/{split}-{number:05}-of-{total:05}.{extension}");
            files.push(PieceFile {
                split,
                finished_rows: self.manifest.finished_rows(dataset.folder, &name),
                name,
            });
        }
        files
    }

    fn write_piece(
        &mut self,
        series: &Series,
        indices: Range<u64>,
        files: &[PieceFile<'_>],
    ) -> Result<()> {
        let Dataset { plan, splits, .. } = self.dataset;
        let mut sinks = Vec::new();
        for file in files {
            sinks.push(self.sink_for(file)?);
        }
        let mut task = series.task();
        task.split_at(&splits.bounds());
        // A piece's scores enter the manifest together with its files, and so only once.
        let is_scored = self.manifest.files.contains_key(&files[0].name);
        task.keeps_scores = plan.is_curriculum() && !is_scored;
        let job = Job::new(&series.engine, &mut sinks);
        job.run(&mut series.feed(indices), &task, |tally| {
            if let Some(name) = &plan.parts[tally.part].name {
                let scores = self.manifest.scores.entry(name.clone()).or_default();
                scores.merge(&tally.scores);
            }
            Ok(())
        })?;

        for (file, sink) in files.iter().zip(&sinks) {
            if !file.is_finished()
                && let Some(staged) = sink.staged_path()
            {
                let entry = DataFile {
                    split: file.split.to_owned(),
                    rows: sink.rows(),
                    sha256: sha256(staged)?,
                };
                self.manifest.files.insert(file.name.clone(), entry);
            }
        }
        // The manifest goes first. If the run is then killed, the next finds a file missing and
        // writes it again.
        self.manifest.save(&self.workspace, &self.manifest_name)?;
        for (file, sink) in files.iter().zip(sinks) {
            if !file.is_finished() && sink.rows() > 0 {
                sink.finish()?;
                self.workspace.publish(&file.name)?;
            }
        }
        Ok(())
    }

    /// A dungeon's split is only known once it is made, so those of a finished file are made and
    /// thrown away.
    fn sink_for(&self, file: &PieceFile<'_>) -> Result<Writer> {
        let format = self.dataset.format;
        if file.is_finished() {
            return Writer::new(std::io::sink(), format);
        }
        Writer::create_as(self.workspace.path_of(&file.name), format)
    }
}
