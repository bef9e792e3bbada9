//! `--distinct`: which dungeons repeat an earlier one, and must be drawn again.

use std::collections::HashMap;
use std::ops::Range;

use super::edition::Edition;
use super::recipe::Recipe;
use super::{BYTES_PER_CELL, Maker, Sampler};
use crate::error::{Error, Result};
use crate::grid::Shape;
use crate::grid::cells::Cells;
use crate::grid::fingerprint::{Fingerprints, fingerprint};
use crate::grid::source::Source;
use crate::runtime::pipeline;
use crate::text::units::{counted, grouped};

/// A recipe with more shapes than this is taken to have enough dungeons.
const MAX_COUNTED_SHAPES: usize = 1 << 20;

/// Goes through every dungeon before `end`, and draws each repeat again until it is new.
/// Returns the draw that counts for each such index.
pub(super) fn find_redraws(sampler: &Sampler, end: u64) -> Result<HashMap<u64, u64>> {
    let Sampler { recipe, engine, .. } = sampler;
    if let Some(most) = possible_dungeons(recipe)
        && most < end
    {
        let cause = format!("has at most {}", grouped(most));
        return Err(too_few(recipe, end, &cause));
    }

    let cells_of = |dungeons: u64| dungeons.saturating_mul(recipe.largest().cells());
    let progress = engine.monitor.cells.stage(cells_of(end));
    let mut seen = Fingerprints::default();
    let mut redraws = HashMap::new();
    let keep_new = |fingerprints: Vec<Option<u128>>| {
        progress.advance(cells_of(fingerprints.len() as u64));
        for fingerprint in fingerprints {
            let index = seen.len();
            if fingerprint.is_some_and(|fingerprint| seen.insert(fingerprint)) {
                continue;
            }
            let Some(draw) = redraw(sampler, index, &mut seen)? else {
                let mut cause = format!("gave no new one after {}", grouped(index));
                if sampler.excluded.is_some() {
                    cause += " that --exclude allows";
                }
                return Err(too_few(recipe, end, &cause));
            };
            redraws.insert(index, draw);
        }
        Ok(())
    };
    let blocks = sampler.blocks(0..end, BYTES_PER_CELL);
    pipeline::map(
        engine,
        blocks,
        |block| first_draws(sampler, block),
        keep_new,
    )?;
    Ok(redraws)
}

/// The fingerprint of one draw of a dungeon, unless that is excluded.
fn fingerprint_of(
    maker: &mut Maker<'_>,
    index: u64,
    draw: u64,
    buffer: &mut Cells,
) -> Result<Option<u128>> {
    let sampler = maker.sampler;
    buffer.clear();
    let made = maker.make(sampler.key(index, draw), buffer)?;
    made.inspect(buffer, |source: &dyn Source| {
        if sampler.is_excluded(source)? {
            return Ok(None);
        }
        fingerprint(source).map(Some)
    })
}

fn first_draws(sampler: &Sampler, block: Range<u64>) -> Result<Vec<Option<u128>>> {
    let mut maker = Maker::new(sampler);
    let mut buffer = Cells::default();
    block
        .map(|index| fingerprint_of(&mut maker, index, 0, &mut buffer))
        .collect()
}

/// The first later draw of dungeon `index` that is new, which it adds to `seen`.
fn redraw(sampler: &Sampler, index: u64, seen: &mut Fingerprints) -> Result<Option<u64>> {
    let mut maker = Maker::new(sampler);
    let mut buffer = Cells::default();
    for draw in 1..=sampler.last_draw(index) {
        sampler.engine.monitor.check()?;
        let fingerprint = fingerprint_of(&mut maker, index, draw, &mut buffer)?;
        if fingerprint.is_some_and(|fingerprint| seen.insert(fingerprint)) {
            return Ok(Some(draw));
        }
    }
    Ok(None)
}

/// A bound on the number of different dungeons, if it is small enough to matter.
fn possible_dungeons(recipe: &Recipe) -> Option<u64> {
    let shapes_with = |rows| recipe.cols.clone().map(move |cols| Shape::new(rows, cols));
    let mut total: u64 = 0;
    for (number, shape) in recipe.rows.clone().flat_map(shapes_with).enumerate() {
        if number == MAX_COUNTED_SHAPES {
            return None;
        }
        let may_leave_family = recipe.has_goal() && recipe.drawn_as() == Edition::One;
        let (low, high) = if may_leave_family {
            (recipe.min, recipe.max)
        } else {
            recipe.family.range(shape, recipe.min, recipe.max)
        };
        let values = high.abs_diff(low).checked_add(1)?;
        let dungeons = values.checked_pow(shape.cells().try_into().ok()?)?;
        total = total.checked_add(dungeons)?;
    }
    Some(total)
}

fn too_few(recipe: &Recipe, wanted: u64, cause: &str) -> Error {
    let Recipe {
        family, min, max, ..
    } = recipe;
    Error::usage(format_args!(
        "--distinct cannot give {}: at size {}, {family} with cells from {min} to {max}{} {cause}; \
         allow more rooms or a wider range",
        counted(wanted, "dungeon"),
        recipe.size(),
        recipe.goal()
    ))
}
