//! Which field of the answers holds the puzzles' ids. Where that is unclear it asks or warns.

use std::collections::HashSet;

use super::ids::{ANY_FILE, Id, Ids, Index, Strictness};
use super::puzzles::{ID, Puzzles};
use crate::error::{Error, Result, excerpt};
use crate::grade::answers::{AnswerOptions, Layout};
use crate::grade::names::Name;

/// How many answers are held against the puzzles.
const TESTED_ROWS: usize = 2000;

/// A column that reaches this share of the puzzles that the best one reaches is its rival.
const RIVAL_PERCENT: usize = 90;

/// How the APIs' own ids start. They name a response, never a puzzle.
const RESPONSE_IDS: &[&str] = &["chatcmpl-", "cmpl-", "resp_", "msg_", "batch_req_"];

/// The field of a batch's requests and results. It may hold an id that was rewritten to fit.
pub(super) const REQUEST_ID: &str = "custom_id";

/// What of a puzzle an answer's id is compared with.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum PuzzleKey {
    Id,
    Field(String),
    /// Its place in its file, counted from this number.
    Position(u64),
}

#[derive(Clone, Debug)]
pub(super) struct Link {
    /// Among the answers' columns of ids.
    pub column: usize,
    pub key: PuzzleKey,
    pub strictness: Strictness,
}

#[derive(Default)]
pub(super) struct Choice {
    /// With none, the answers go by order.
    pub link: Option<Link>,
    pub warning: Option<String>,
}

/// How sure a column's name alone makes it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Standing {
    Unknown,
    /// `Puzzle`
    Plausible,
    /// `task_id`
    SaysId,
    /// `id`, or a harness's own field: it is joined even if nothing matches.
    Fixed,
    /// By `--id`.
    Named,
}

struct Column<'a> {
    index: usize,
    path: &'a str,
    ids: &'a Ids,
    standing: Standing,
}

/// A column held against a field of the puzzles.
struct Fit<'a> {
    column: &'a Column<'a>,
    link: Link,
    /// The puzzle that each tested row leads to.
    targets: Vec<Option<usize>>,
    /// How many different puzzles those are.
    reached: usize,
}

pub(super) fn choose(
    layout: &Layout,
    ids: &[Ids],
    puzzles: &mut Puzzles<'_>,
    options: AnswerOptions<'_>,
) -> Result<Choice> {
    let mut columns = columns(layout, ids);
    let named = options.id.and_then(|id| {
        columns
            .iter()
            .position(|column| column.path.eq_ignore_ascii_case(id))
    });
    if let Some(named) = named {
        columns = vec![columns.swap_remove(named)];
        columns[0].standing = Standing::Named;
    }
    if columns.is_empty() && options.id.is_none() {
        return Ok(Choice::default());
    }
    let is_clear = options.id.is_none() && matches!(&columns[..], [only] if only.is_plainly_ids());
    if puzzles.are_cheap() || puzzles.can_be_read() && !is_clear {
        let paths = columns.iter().map(Column::own_name).chain(options.id);
        puzzles.read(&Vec::from_iter(paths))?;
    }
    if let (Some(id), None) = (options.id, named)
        && puzzles.column(id).is_none()
    {
        return Err(Error::usage(format_args!(
            "no record has {}, which --id names; the records have {}",
            excerpt(id),
            layout.listed
        )));
    }
    let Some(puzzle_ids) = puzzles.column(ID) else {
        return Ok(by_name_alone(&columns));
    };

    let mut fits = Vec::new();
    for column in &columns {
        if named.is_none() && column.counts_from_zero(puzzle_ids) {
            continue;
        }
        fits.push(Fit::new(column, PuzzleKey::Id, puzzle_ids));
        for path in options.id.into_iter().chain([column.own_name()]) {
            // A field that the puzzles share, such as `split`, tells none from another.
            if let Some(field) = puzzles
                .column(path)
                .filter(|field| field.repeats.is_empty() && path != ID)
            {
                fits.push(Fit::new(column, PuzzleKey::Field(path.to_owned()), field));
            }
        }
    }
    fits.retain(|fit| fit.is_credible(options));
    let (chance_fits, fits): (Vec<_>, Vec<_>) = fits
        .into_iter()
        .partition(|fit| fit.may_be_chance(puzzle_ids, options));
    if let Some(choice) = best(fits)? {
        return Ok(choice);
    }
    let is_chance = |column: &Column<'_>| {
        chance_fits
            .iter()
            .any(|fit| fit.column.index == column.index)
    };
    let others = Vec::from_iter(columns.iter().filter(|column| !is_chance(column)));
    let mut choice = without_match(&others, layout, puzzle_ids);
    if let (None, Some(fit)) = (&choice.link, chance_fits.first()) {
        choice.warning = Some(format!(
            "joined by order, though the numbers in {} are ids of puzzles too; --id chooses",
            excerpt(fit.column.path)
        ));
    }
    Ok(choice)
}

/// The columns that have any ids, the most likely first.
fn columns<'a>(layout: &'a Layout, ids: &'a [Ids]) -> Vec<Column<'a>> {
    let harness = layout.field.harness;
    let mut columns = Vec::new();
    for (index, (path, ids)) in layout.id_paths.iter().zip(ids).enumerate() {
        let Some(first) = ids.iter().next() else {
            continue;
        };
        if RESPONSE_IDS
            .iter()
            .any(|start| first.text.starts_with(start.as_bytes()))
        {
            continue;
        }
        let name = Name::new(path.as_bytes());
        let standing = match harness {
            Some(harness) if harness.id == path => Standing::Fixed,
            Some(_) if path == ID => continue,
            _ if path == ID || path == REQUEST_ID => Standing::Fixed,
            _ if name.is_about_the_run() => Standing::Unknown,
            _ if name.says_id() => Standing::SaysId,
            _ if name.may_say_id() => Standing::Plausible,
            _ => Standing::Unknown,
        };
        columns.push(Column {
            index,
            path,
            ids,
            standing,
        });
    }
    columns.sort_by_key(|column| std::cmp::Reverse(column.standing));
    columns
}

impl Column<'_> {
    /// The name that the puzzles would have for it: `task_id` for `doc.task_id`.
    fn own_name(&self) -> &str {
        self.path.rsplit('.').next().unwrap_or(self.path)
    }

    fn link(&self, key: PuzzleKey, strictness: Strictness) -> Link {
        Link {
            column: self.index,
            key,
            strictness,
        }
    }

    /// Whether it needs no look at the puzzles. A 0 may be a position, and `1.0` may or may not be 1.
    fn is_plainly_ids(&self) -> bool {
        let is_doubtful = |id: Id<'_>| id.has_decimals() || id.text == b"0";
        self.standing == Standing::Fixed && !self.ids.iter().any(is_doubtful)
    }

    /// Whether it only numbers the rows, from 0 or from 1.
    fn numbers_rows(&self) -> bool {
        let counts_from = |first: i64| {
            self.ids
                .iter()
                .zip(first..)
                .all(|(id, row)| id.number() == Some(row))
        };
        counts_from(0) || counts_from(1)
    }

    /// Whether all are places among `count` puzzles that start at `first`, and one is the first.
    fn holds_positions(&self, first: i64, count: usize) -> bool {
        let places = first..first + count as i64;
        let mut numbers = self.ids.iter().map(Id::number);
        numbers.clone().any(|number| number == Some(first))
            && numbers.all(|number| number.is_some_and(|number| places.contains(&number)))
    }

    /// Held against ids from 1, numbers from 0 would all match the puzzle before their own.
    fn counts_from_zero(&self, puzzles: &Index) -> bool {
        let has_puzzle_zero = puzzles.find(ANY_FILE, Id::plain(b"0")).is_some();
        !has_puzzle_zero && self.holds_positions(0, puzzles.ids.rows())
    }

    /// `sample_idx` may be 0 in every row, and then tells no puzzle from another.
    fn varies(&self) -> bool {
        self.ids.rows() == 1 || self.ids.iter().any(|id| Some(id) != self.ids.get(0))
    }

    fn has_words(&self) -> bool {
        self.ids
            .iter()
            .take(TESTED_ROWS)
            .any(|id| id.number().is_none())
    }
}

impl<'a> Fit<'a> {
    fn new(column: &'a Column<'a>, key: PuzzleKey, puzzles: &Index) -> Self {
        let rows = column.ids.rows();
        let tested = (0..rows).step_by(rows.div_ceil(TESTED_ROWS));
        let targets: Vec<_> = tested
            .map(|row| puzzles.find(ANY_FILE, column.ids.get(row)?))
            .collect();
        Self {
            column,
            link: column.link(key, puzzles.strictness),
            reached: HashSet::<_>::from_iter(targets.iter().flatten()).len(),
            targets,
        }
    }

    /// Any small numbers match some ids, so the less a name says, the more must match.
    fn is_credible(&self, options: AnswerOptions<'_>) -> bool {
        let tested = self.targets.len();
        let matched = self.targets.iter().flatten().count();
        if self.column.standing >= Standing::Fixed || self.column.has_words() {
            return matched > 0;
        }
        // `student_id` is the same in every row.
        let varies = self.reached > 1 || tested == 1;
        match self.column.standing {
            Standing::Unknown => {
                matched == tested
                    && self.reached > 1
                    && (self.reached == matched || options.samples)
            }
            _ => 2 * matched >= tested && varies,
        }
    }

    /// Whether the numbers are more likely something else: their name says so, or they go round
    /// while there is one answer for each puzzle.
    fn may_be_chance(&self, puzzles: &Index, options: AnswerOptions<'_>) -> bool {
        let column = self.column;
        if column.standing >= Standing::Fixed || column.has_words() || column.numbers_rows() {
            return false;
        }
        let name = Name::new(column.path.as_bytes());
        let goes_round = 2 * self.reached <= self.targets.len() && !options.samples;
        let has_one_each = column.ids.rows() == puzzles.ids.rows();
        name.is_about_the_run() || goes_round && has_one_each && !name.mentions_puzzles()
    }

    fn is_named(&self) -> bool {
        self.column.standing > Standing::Unknown || self.column.has_words()
    }

    fn contradicts(&self, other: &Self) -> bool {
        let mut pairs = self.targets.iter().zip(&other.targets);
        pairs.any(|pair| matches!(pair, (Some(one), Some(other)) if one != other))
    }
}

/// The fit that reaches the most puzzles, unless another does as well and leads elsewhere.
fn best(mut fits: Vec<Fit<'_>>) -> Result<Option<Choice>> {
    if fits.iter().any(Fit::is_named) {
        fits.retain(Fit::is_named);
    }
    let Some(most) = fits.iter().map(|fit| fit.reached).max() else {
        return Ok(None);
    };
    fits.retain(|fit| 100 * fit.reached >= RIVAL_PERCENT * most);
    // The same field on both sides says more than a match with the puzzles' positions.
    fits.sort_by_key(|fit| {
        (
            fit.column.numbers_rows(),
            fit.link.key == PuzzleKey::Id,
            most - fit.reached,
        )
    });
    let best = &fits[0];
    let chosen = excerpt(best.column.path);
    let mut warning = None;
    let mut rivals = fits
        .iter()
        .filter(|fit| fit.column.index != best.column.index);
    if let Some(rival) = rivals.find(|fit| fit.contradicts(best)) {
        let other = excerpt(rival.column.path);
        if !rival.column.numbers_rows() {
            return Err(Error::usage(format_args!(
                "both {chosen} and {other} hold the puzzles' ids, and they disagree; choose with --id FIELD"
            )));
        }
        if !best.column.has_words() {
            warning = Some(format!(
                "joined by {chosen}, since {other} only numbers the rows; --id chooses"
            ));
        }
    }
    if !best.is_named() && !best.column.numbers_rows() {
        warning = Some(format!(
            "joined by {chosen}, whose numbers are all ids of puzzles; --id chooses"
        ));
    }
    Ok(Some(Choice {
        link: Some(best.link.clone()),
        warning,
    }))
}

/// No column holds the puzzles' ids.
fn without_match(columns: &[&Column<'_>], layout: &Layout, puzzles: &Index) -> Choice {
    let count = puzzles.ids.rows();
    let position = layout.field.harness.and_then(|harness| harness.position);
    for column in columns
        .iter()
        .filter(|column| column.standing > Standing::Unknown)
    {
        let by_position = |first| Some(column.link(PuzzleKey::Position(first), Strictness::Value));
        let name = excerpt(column.path);
        if position == Some(column.path) {
            return Choice {
                link: by_position(0),
                warning: None,
            };
        }
        let is_complete = column.ids.rows() >= count;
        if column.standing < Standing::Fixed && column.numbers_rows() && is_complete {
            continue;
        }
        let from_zero = column.holds_positions(0, count);
        let from_one = is_complete && column.holds_positions(1, count);
        let may_be_positions = match column.standing {
            Standing::Named => false,
            Standing::Fixed => true,
            _ => column.varies(),
        };
        if (from_zero || from_one) && may_be_positions {
            let first = if from_zero { 0 } else { 1 };
            return Choice {
                link: by_position(first),
                warning: Some(format!(
                    "{name} is taken as the puzzles' positions from {first}, since their ids are others; \
                     --id {} joins it as it stands",
                    column.own_name()
                )),
            };
        }
        if column.standing >= Standing::Fixed {
            return Choice {
                link: Some(column.link(PuzzleKey::Id, puzzles.strictness)),
                warning: None,
            };
        }
    }
    by_order(columns.iter().copied().find(|column| {
        let is_id = column.standing > Standing::Unknown && column.varies();
        is_id && !column.numbers_rows()
    }))
}

fn by_order(passed_over: Option<&Column<'_>>) -> Choice {
    let warning = passed_over.map(|column| {
        format!(
            "no puzzle is known to have an id in {}, so the answers are joined by order; --id chooses a field",
            excerpt(column.path)
        )
    });
    Choice {
        link: None,
        warning,
    }
}

/// The choice with no look at the puzzles, because it is clear or they come through a pipe.
fn by_name_alone(columns: &[Column<'_>]) -> Choice {
    let Some(first) = columns.first() else {
        return Choice::default();
    };
    let may_be_places = first.standing < Standing::Fixed && first.numbers_rows();
    if first.standing == Standing::Unknown || may_be_places {
        return by_order(columns.iter().find(|column| !column.numbers_rows()));
    }
    let rival = columns
        .get(1)
        .filter(|second| second.standing > Standing::Unknown);
    let warning = rival.map(|rival| {
        format!(
            "joined by {}, and not by {}; --id chooses",
            excerpt(first.path),
            excerpt(rival.path)
        )
    });
    Choice {
        link: Some(first.link(PuzzleKey::Id, Strictness::Value)),
        warning,
    }
}
