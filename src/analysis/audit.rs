//! How strong a test set is.

use std::collections::HashSet;

use super::mistakes::Mistake;
use super::rate::{self, Tier};
use crate::error::Result;
use crate::grid::Shape;
use crate::grid::cells::{Cell, Cells, typed};
use crate::grid::fingerprint::fingerprint;
use crate::grid::source::{Source, stretches};
use crate::solve::Solver;

/// How many examples of each fault are remembered.
const EXAMPLES: usize = 5;
const SHAPES: [&str; 5] = ["one row", "one column", "tall", "wide", "largest"];

/// What a problem statement promises about its inputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// The most rows; 200 by default.
    pub rows: usize,
    /// The most columns; 200 by default.
    pub cols: usize,
    /// The lowest cell; -1000 by default.
    pub min: i64,
    /// The highest cell; 1000 by default.
    pub max: i64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            rows: 200,
            cols: 200,
            min: -1000,
            max: 1000,
        }
    }
}

impl Limits {
    /// The shapes that a set should have, each with an example within the limits.
    pub(crate) fn wanted_shapes(&self) -> Vec<(&'static str, Shape)> {
        let (rows, cols) = (self.rows.min(9), self.cols.min(9));
        let examples = [
            Shape::new(1, cols),
            Shape::new(rows, 1),
            Shape::new(rows, cols.min(3).min(rows.saturating_sub(1))),
            Shape::new(rows.min(3).min(cols.saturating_sub(1)), cols),
            Shape::new(self.rows, self.cols),
        ];
        (0..SHAPES.len())
            .filter(|&kind| self.kinds(examples[kind])[kind])
            .map(|kind| (SHAPES[kind], examples[kind]))
            .collect()
    }

    /// Which of [`SHAPES`] the shape is.
    fn kinds(&self, Shape { rows, cols }: Shape) -> [bool; 5] {
        [
            rows == 1 && cols > 1,
            cols == 1 && rows > 1,
            rows > cols && cols > 1,
            cols > rows && rows > 1,
            rows >= self.rows && cols >= self.cols,
        ]
    }
}

/// The strength of a test set.
///
/// ```
/// use dungeondp::{Engine, Grid, Limits};
///
/// let set = [(Grid::from_rows([[-6]])?, Some(7)), (Grid::from_rows([[-6]])?, Some(8))];
/// let audit = Engine::new().audit(set, Limits::default())?;
/// assert_eq!((audit.duplicates, audit.wrong_labels, audit.passes()), (1, 1, false));
/// # Ok::<(), dungeondp::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Audit {
    /// All the dungeons.
    pub dungeons: u64,
    /// Those that repeat an earlier one.
    pub duplicates: u64,
    /// Those that have a label.
    pub labelled: u64,
    /// Those whose label is not the answer.
    pub wrong_labels: u64,
    /// Those with too many rows or columns, or with no rooms.
    pub outside_size: u64,
    /// Those with a cell outside the limits.
    pub outside_cells: u64,
    pub(crate) limits: Limits,
    tiers: [u64; Tier::ALL.len()],
    caught: [u64; Mistake::COUNT],
    shapes: [u64; SHAPES.len()],
    /// Dungeons by the number of digits in their count of rooms, and in their answer. The first holds 0 and 1.
    pub(crate) by_rooms: [u64; 21],
    pub(crate) by_answer: [u64; 21],
    /// A few faults in words.
    pub(crate) wrong_label_examples: Vec<String>,
    pub(crate) outside_examples: Vec<String>,
    seen: HashSet<u128>,
}

/// What one dungeon adds to an audit.
pub(crate) struct Finding {
    fingerprint: u128,
    shape: Shape,
    rating: rate::Rating,
    is_labelled: bool,
    wrong_label: Option<String>,
    outside_size: Option<String>,
    outside_cells: Option<String>,
}

impl Finding {
    /// A label that is no integer comes as its text. `name` gives the dungeon's name for a message.
    pub fn of(
        source: &dyn Source,
        labels: &[Result<i64, String>],
        limits: &Limits,
        name: impl Fn() -> String,
        solver: &mut Solver<'_>,
    ) -> Result<Self> {
        let (shape, min_health) = (source.shape(), solver.trail(source)?.0);
        let (mut outside, mut buffer) = (None, Cells::default());
        for part in stretches(shape, 1 << 18) {
            let is_outside = |cell: &i64| !(limits.min..=limits.max).contains(cell);
            let first_outside =
                |run| typed!(run, cells => cells.iter().map(|cell| cell.wide()).find(is_outside));
            outside = outside.or(source
                .fetch(&part, &mut buffer)?
                .runs()
                .find_map(first_outside));
        }
        let wrong = labels
            .iter()
            .find(|label| **label != Ok(min_health))
            .map(|label| {
                label
                    .clone()
                    .map_or_else(|text| text, |number| number.to_string())
            });
        Ok(Self {
            fingerprint: fingerprint(source)?,
            shape,
            rating: rate::rate(source, min_health, solver)?,
            is_labelled: !labels.is_empty(),
            wrong_label: wrong
                .map(|label| format!("{} is labelled {label}, but needs {min_health}", name())),
            outside_size: (shape.rows > limits.rows
                || shape.cols > limits.cols
                || shape.is_empty())
            .then(|| format!("{} is {shape}", name())),
            outside_cells: outside.map(|cell| format!("{} holds {cell}", name())),
        })
    }
}

impl Audit {
    pub(crate) fn new(limits: Limits) -> Self {
        Self {
            limits,
            ..Self::default()
        }
    }

    pub(crate) fn add(&mut self, finding: Finding) {
        let digits = |number: u64| {
            if number <= 1 {
                0
            } else {
                number.ilog10() as usize + 1
            }
        };
        self.dungeons += 1;
        self.duplicates += u64::from(!self.seen.insert(finding.fingerprint));
        self.labelled += u64::from(finding.is_labelled);
        self.wrong_labels += u64::from(finding.wrong_label.is_some());
        self.outside_size += u64::from(finding.outside_size.is_some());
        self.outside_cells += u64::from(finding.outside_cells.is_some());
        self.tiers[finding.rating.tier as usize] += 1;
        finding
            .rating
            .defeats
            .iter()
            .for_each(|mistake| self.caught[mistake.index()] += 1);
        self.shapes
            .iter_mut()
            .zip(self.limits.kinds(finding.shape))
            .for_each(|(count, is_one)| *count += u64::from(is_one));
        self.by_rooms[digits(finding.shape.cells())] += 1;
        self.by_answer[digits(finding.rating.min_health as u64)] += 1;
        self.wrong_label_examples.extend(finding.wrong_label);
        self.wrong_label_examples.truncate(EXAMPLES);
        self.outside_examples
            .extend(finding.outside_size.or(finding.outside_cells));
        self.outside_examples.truncate(EXAMPLES);
    }

    /// How many dungeons are of this tier.
    pub fn in_tier(&self, tier: Tier) -> u64 {
        self.tiers[tier as usize]
    }

    /// How many dungeons expose this mistake.
    pub fn caught(&self, mistake: Mistake) -> u64 {
        self.caught[mistake.index()]
    }

    /// The mistakes that no dungeon exposes.
    pub fn uncaught(&self) -> Vec<Mistake> {
        Mistake::all()
            .filter(|&mistake| self.caught(mistake) == 0)
            .collect()
    }

    /// Of `one row`, `one column`, `tall`, `wide` and `largest`, those that the limits allow and the set lacks.
    pub fn missing_shapes(&self) -> Vec<&'static str> {
        let is_missing = |name: &&str| {
            SHAPES
                .iter()
                .zip(self.shapes)
                .any(|(known, count)| known == name && count == 0)
        };
        self.limits
            .wanted_shapes()
            .into_iter()
            .map(|(name, _)| name)
            .filter(is_missing)
            .collect()
    }

    /// Whether every label is right and every known mistake is caught.
    pub fn passes(&self) -> bool {
        self.wrong_labels == 0 && self.uncaught().is_empty()
    }
}
