//! What shows only in an input, or in a run, as a whole: its warnings and how it was read.

use std::sync::Arc;

use super::options::ReadOptions;
use super::record::{About, Batch, Origin};
use crate::error::{Printable, excerpt};
use crate::text::units::counted;

/// What one batch adds. A worker notes it, so that the batch can be used again at once.
pub(crate) struct Notes {
    origin: Arc<Origin>,
    records: u64,
    widths: Widths,
    /// Each with its topic.
    warnings: Vec<(Option<&'static str>, String)>,
    paths_found: Vec<String>,
}

/// How wide the dungeons are.
#[derive(Clone, Copy)]
enum Widths {
    None,
    Equal { cols: usize, dungeons: u64 },
    Mixed,
}

impl Widths {
    fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::None, only) | (only, Self::None) => only,
            (
                Self::Equal { cols, dungeons },
                Self::Equal {
                    cols: other_cols,
                    dungeons: more,
                },
            ) if cols == other_cols => Self::Equal {
                cols,
                dungeons: dungeons + more,
            },
            _ => Self::Mixed,
        }
    }
}

impl Notes {
    pub fn of(origin: &Arc<Origin>, batch: &Batch) -> Self {
        let mut widths = Widths::None;
        if origin.may_be_one_grid {
            for shape in batch.records(origin).filter_map(|record| record.shape()) {
                widths = widths.and(Widths::Equal {
                    cols: shape.cols,
                    dungeons: 1,
                });
            }
        }
        let file = Printable(&origin.name);
        let placed = batch.warnings.iter().map(|warning| {
            let message = &warning.message;
            let placed = match warning.about {
                About::Run => message.clone(),
                About::Input => format!("{file}: {message}"),
                About::Offset(offset) => match batch.line_at(origin, offset) {
                    Some(line) => format!("{file}:{line}: {message}"),
                    None => format!("{file}: {message}"),
                },
            };
            (warning.topic, placed)
        });
        Self {
            origin: Arc::clone(origin),
            records: batch.entries.len() as u64,
            widths,
            warnings: placed.collect(),
            paths_found: batch.paths_found.clone(),
        }
    }
}

/// Sees the notes of a run in order.
#[derive(Default)]
pub(crate) struct Observer {
    input: Option<Seen>,
    /// The fields that filters and `--id` name, and that no record has had so far.
    unseen: Vec<(&'static str, String)>,
    has_records: bool,
    /// How the inputs were read, each way once.
    pub formats: Vec<String>,
}

/// What has been seen of one input.
struct Seen {
    origin: Arc<Origin>,
    records: u64,
    widths: Widths,
    topics: Vec<&'static str>,
}

impl Observer {
    pub fn new(options: &ReadOptions) -> Self {
        let filtered = options
            .filters
            .iter()
            .map(|filter| ("--where", filter.field().to_owned()));
        let id = options.id.iter().map(|id| ("--id", id.clone()));
        Self {
            unseen: filtered.chain(id).collect(),
            ..Self::default()
        }
    }

    /// Returns the warnings that are due.
    pub fn see(&mut self, notes: Notes) -> Vec<String> {
        let mut due = Vec::new();
        if self
            .input
            .as_ref()
            .is_some_and(|input| !Arc::ptr_eq(&input.origin, &notes.origin))
        {
            due.extend(self.close_input());
        }
        let description = &notes.origin.description;
        if notes.records > 0 && !description.is_empty() && !self.formats.contains(description) {
            self.formats.push(description.clone());
        }
        self.has_records |= notes.records > 0;
        self.unseen
            .retain(|(_, path)| !notes.paths_found.contains(path));

        let input = self.input.get_or_insert_with(|| Seen {
            origin: notes.origin,
            records: 0,
            widths: Widths::None,
            topics: Vec::new(),
        });
        input.records += notes.records;
        input.widths = input.widths.and(notes.widths);
        for (topic, warning) in notes.warnings {
            if topic.is_none_or(|topic| !input.topics.contains(&topic)) {
                input.topics.extend(topic);
                due.push(warning);
            }
        }
        due
    }

    /// Returns the warnings that are due when all has been read.
    pub fn finish(&mut self) -> Vec<String> {
        let mut due = Vec::from_iter(self.close_input());
        if self.has_records {
            for (flag, path) in self.unseen.drain(..) {
                due.push(format!(
                    "no record has the field {}, which {flag} names",
                    excerpt(path)
                ));
            }
        }
        due
    }

    fn close_input(&mut self) -> Option<String> {
        let input = self.input.take()?;
        let file = Printable(&input.origin.name);
        match (input.records, input.widths) {
            (0, _) => Some(format!("{file}: no records were found")),
            (_, Widths::Equal { dungeons, .. }) if dungeons > 1 => Some(format!(
                "{file}: blank lines part the rows into {}; if they are one grid, use --one-grid",
                counted(dungeons, "equally wide dungeon")
            )),
            _ => None,
        }
    }
}
