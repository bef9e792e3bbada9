//! How strong a test set is.

use std::collections::BTreeMap;

use serde::{Serialize, Serializer};

pub use super::limits::Limits;
use super::limits::ShapeKind;
use super::mistakes::Mistake;
use super::rate::{self, Rating, Tier};
use super::weakness::{Weakness, is_flat, is_large};
use crate::error::Result;
use crate::grid::Shape;
use crate::grid::cells::{Cell, Cells, typed};
use crate::grid::fingerprint::{Fingerprints, fingerprint};
use crate::grid::source::{STRETCH, Source, stretches};
use crate::solve::Solver;

/// How many examples of each fault are remembered.
const MAX_EXAMPLES: usize = 5;

/// The strength of a test set. It serializes as the object that `audit --to json` prints.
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
    /// Records that could not be read. They are not among the dungeons.
    pub bad_records: u64,
    /// The dungeons with too many rows or columns, or with no rooms.
    pub outside_size: u64,
    /// Those with a cell outside the limits.
    pub outside_cells: u64,
    /// Those that have leaked from the dungeons that the set was held against, if there were any.
    pub leaked: Option<u64>,
    pub(crate) limits: Limits,
    tiers: [u64; Tier::ALL.len()],
    caught: [u64; Mistake::COUNT],
    shapes: [u64; ShapeKind::ALL.len()],
    has_large_dungeon: bool,
    has_flat_dungeon: bool,
    pub(crate) by_rooms: DigitHistogram,
    pub(crate) by_answer: DigitHistogram,
    /// A few faults in words.
    pub(crate) wrong_label_examples: Vec<String>,
    pub(crate) outside_examples: Vec<String>,
    pub(crate) leak_examples: Vec<String>,
    fingerprints: Fingerprints,
}

/// Counts numbers by how many digits they have, except that 0 and 1 are counted apart, at index 0.
#[derive(Clone, Debug, Default)]
pub(crate) struct DigitHistogram(pub [u64; 21]);

impl DigitHistogram {
    fn add(&mut self, number: u64) {
        let digits = if number <= 1 { 0 } else { number.ilog10() + 1 };
        self.0[digits as usize] += 1;
    }
}

/// What one dungeon adds to an audit. Each fault is a sentence that names the dungeon.
pub(crate) struct Finding {
    fingerprint: u128,
    shape: Shape,
    is_large_and_flat: bool,
    rating: Rating,
    is_labelled: bool,
    wrong_label: Option<String>,
    outside_size: Option<String>,
    outside_cells: Option<String>,
    pub leak: Option<String>,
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
        let shape = source.shape();
        let min_health = solver.trail(source)?.min_health;
        let wrong_label = first_wrong_label(labels, min_health)
            .map(|label| format!("{} is labelled {label}, but needs {min_health}", name()));
        let outside_size = if limits.allows_shape(shape) {
            None
        } else {
            Some(format!("{} is {shape}", name()))
        };
        let outside_cells =
            first_cell_outside(source, limits)?.map(|cell| format!("{} holds {cell}", name()));
        Ok(Self {
            fingerprint: fingerprint(source)?,
            shape,
            is_large_and_flat: is_large(shape) && is_flat(source)?,
            rating: rate::rate(source, min_health, solver)?,
            is_labelled: !labels.is_empty(),
            wrong_label,
            outside_size,
            outside_cells,
            leak: None,
        })
    }
}

fn first_wrong_label(labels: &[Result<i64, String>], min_health: i64) -> Option<String> {
    labels.iter().find_map(|label| match label {
        Ok(number) if *number == min_health => None,
        Ok(number) => Some(number.to_string()),
        Err(text) => Some(text.clone()),
    })
}

fn first_cell_outside(source: &dyn Source, limits: &Limits) -> Result<Option<i64>> {
    fn first_among<C: Cell>(cells: &[C], limits: &Limits) -> Option<i64> {
        let mut cells = cells.iter().map(|cell| cell.wide());
        cells.find(|&cell| !limits.allows_cell(cell))
    }

    let mut buffer = Cells::default();
    for part in stretches(source.shape(), STRETCH) {
        for run in source.fetch(&part, &mut buffer)?.runs() {
            let outside = typed!(run, cells => first_among(cells, limits));
            if outside.is_some() {
                return Ok(outside);
            }
        }
    }
    Ok(None)
}

fn remember(examples: &mut Vec<String>, example: String) {
    if examples.len() < MAX_EXAMPLES {
        examples.push(example);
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
        self.dungeons += 1;
        let is_new = self.fingerprints.insert(finding.fingerprint);
        if !is_new {
            self.duplicates += 1;
        }
        self.add_shape(finding.shape);
        self.has_large_dungeon |= is_large(finding.shape);
        self.has_flat_dungeon |= finding.is_large_and_flat;
        self.add_rating(&finding.rating);

        if finding.is_labelled {
            self.labelled += 1;
        }
        if let Some(example) = finding.wrong_label {
            self.wrong_labels += 1;
            remember(&mut self.wrong_label_examples, example);
        }

        if let Some(example) = finding.leak {
            *self.leaked.get_or_insert(0) += 1;
            remember(&mut self.leak_examples, example);
        }

        if finding.outside_size.is_some() {
            self.outside_size += 1;
        }
        if finding.outside_cells.is_some() {
            self.outside_cells += 1;
        }
        if let Some(example) = finding.outside_size.or(finding.outside_cells) {
            remember(&mut self.outside_examples, example);
        }
    }

    fn add_shape(&mut self, shape: Shape) {
        self.by_rooms.add(shape.cells());
        for kind in ShapeKind::ALL {
            if kind.includes(shape, &self.limits) {
                self.shapes[kind as usize] += 1;
            }
        }
    }

    fn add_rating(&mut self, rating: &Rating) {
        self.by_answer.add(rating.min_health as u64);
        self.tiers[rating.tier as usize] += 1;
        for mistake in &rating.defeats {
            self.caught[mistake.index()] += 1;
        }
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

    /// Of `one row`, `one column`, `tall`, `wide` and `largest`, those that the limits allow and
    /// the set lacks.
    pub fn missing_shapes(&self) -> Vec<&'static str> {
        self.missing_shape_kinds().map(ShapeKind::name).collect()
    }

    pub(crate) fn missing_shape_kinds(&self) -> impl Iterator<Item = ShapeKind> {
        ShapeKind::ALL
            .into_iter()
            .filter(|&kind| self.shapes[kind as usize] == 0 && kind.is_possible(&self.limits))
    }

    /// Why the set is weak, in words; nothing if it is not. A weak set can still pass.
    pub fn weaknesses(&self) -> Vec<&'static str> {
        let mut weaknesses = Vec::new();
        if 2 * self.in_tier(Tier::Trivial) > self.dungeons {
            weaknesses.push(Weakness::MostlyTrivial);
        }
        if self.allows_large_dungeons() && !self.has_large_dungeon {
            weaknesses.push(Weakness::NoLargeDungeon);
        } else if self.lacks_flat_dungeon() {
            weaknesses.push(Weakness::NoFlatDungeon);
        }
        weaknesses.into_iter().map(Weakness::description).collect()
    }

    fn allows_large_dungeons(&self) -> bool {
        is_large(ShapeKind::Largest.example(&self.limits))
    }

    pub(crate) fn lacks_flat_dungeon(&self) -> bool {
        self.allows_large_dungeons() && !self.has_flat_dungeon
    }

    /// Whether every record was read, every label is right, every known mistake is caught and
    /// nothing has leaked.
    pub fn passes(&self) -> bool {
        let faults = self.bad_records + self.wrong_labels + self.leaked.unwrap_or(0);
        faults == 0 && self.uncaught().is_empty()
    }
}

/// The fields of a serialized [`Audit`], in their order.
#[derive(Serialize)]
#[serde(rename = "Audit")]
struct Serialized {
    dungeons: u64,
    duplicates: u64,
    labelled: u64,
    wrong_labels: u64,
    bad_records: u64,
    tiers: BTreeMap<Tier, u64>,
    caught: BTreeMap<Mistake, u64>,
    uncaught: Vec<Mistake>,
    missing_shapes: Vec<&'static str>,
    outside_size: u64,
    outside_cells: u64,
    passes: bool,
    weak: bool,
    weaknesses: Vec<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    leaked: Option<u64>,
}

impl Serialize for Audit {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let fields = Serialized {
            dungeons: self.dungeons,
            duplicates: self.duplicates,
            labelled: self.labelled,
            wrong_labels: self.wrong_labels,
            bad_records: self.bad_records,
            tiers: Tier::ALL.into_iter().zip(self.tiers).collect(),
            caught: Mistake::all().zip(self.caught).collect(),
            uncaught: self.uncaught(),
            missing_shapes: self.missing_shapes(),
            outside_size: self.outside_size,
            outside_cells: self.outside_cells,
            passes: self.passes(),
            weak: !self.weaknesses().is_empty(),
            weaknesses: self.weaknesses(),
            leaked: self.leaked,
        };
        fields.serialize(serializer)
    }
}
