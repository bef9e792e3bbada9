//! Test sets: what closes the gaps of an audited one, and the one that `judge` has built in.

use super::Generator;
use super::family::Family;
use super::recipe::Recipe;
use crate::analysis::audit::Audit;
use crate::analysis::mistakes::Mistake;
use crate::analysis::rate::Tier;
use crate::error::{ErrorKind, Result};
use crate::grid::{Grid, Shape};
use crate::runtime::engine::Engine;

/// A dungeon, and the gap that it closes.
pub(crate) type Filling = (String, Grid);

/// Small dungeons within the audit's limits for its uncaught mistakes and missing shapes. Also returns the
/// mistakes that nothing within the limits was found to expose.
pub(crate) fn fill(engine: &Engine, audit: &Audit) -> Result<(Vec<Filling>, Vec<Mistake>)> {
    let limits = audit.limits;
    let base = Recipe {
        min: limits.min,
        max: limits.max,
        ..Recipe::new(audit.dungeons)
    };
    let (mut fillings, mut hopeless) = (Vec::new(), Vec::new());
    for mistake in audit.uncaught() {
        let mut shapes = [(3, 4), (200, 200)]
            .map(|(rows, cols)| Shape::new(limits.rows.min(rows), limits.cols.min(cols)))
            .to_vec();
        shapes.dedup();
        let find = |shape| {
            Generator::new(
                engine,
                &Recipe {
                    defeats: vec![mistake],
                    ..base.clone().sized(shape)
                },
                1,
            )?
            .grid(mistake.index() as u64)
        };
        match shapes.into_iter().map(find).find(|found| {
            !found
                .as_ref()
                .is_err_and(|error| error.kind() == ErrorKind::Usage)
        }) {
            Some(grid) => fillings.push((mistake.to_string(), grid?)),
            None => hopeless.push(mistake),
        }
    }
    for (name, shape) in limits
        .wanted_shapes()
        .into_iter()
        .filter(|(name, _)| audit.missing_shapes().contains(name))
    {
        let family = if limits.min < 0 {
            Family::Harsh
        } else {
            Family::Uniform
        };
        fillings.push((
            name.replace(' ', "-"),
            Generator::new(
                engine,
                &Recipe {
                    family,
                    ..base.clone().sized(shape)
                },
                1,
            )?
            .grid(0)?,
        ));
    }
    Ok((fillings, hopeless))
}

/// From small to large, within 200x200 and cells within 1000 of 0.
pub(crate) fn built_in(engine: &Engine) -> Result<Vec<Grid>> {
    const BY_HAND: [&str; 10] = [
        "[[0]]",
        "[[5]]",
        "[[-5]]",
        "[[1000]]",
        "[[-1000]]",
        "[[0,-3]]",
        "[[-3],[5]]",
        "[[0,0],[0,0]]",
        "[[1,-3,3],[0,-2,0],[-3,-3,-3]]",
        "[[-2,-3,3],[-5,-10,1],[10,30,-5]]",
    ];
    let small = Recipe {
        rows: 2..=5,
        cols: 2..=5,
        min: -20,
        max: 20,
        ..Recipe::new(174)
    };
    let medium = Recipe {
        rows: 4..=9,
        cols: 4..=9,
        ..Recipe::new(174)
    };
    let sized = |rows, cols, family| Recipe {
        family,
        ..Recipe::new(174).sized(Shape::new(rows, cols))
    };

    let mut recipes = Vec::new();
    for mistake in Mistake::all() {
        let start = if mistake == Mistake::named("capped-search") {
            &medium
        } else {
            &small
        };
        recipes.push((
            Recipe {
                defeats: vec![mistake],
                seed: mistake.index() as u64,
                ..start.clone()
            },
            3,
        ));
    }
    recipes.extend(Tier::ALL.map(|tier| {
        (
            Recipe {
                tier: Some(tier),
                seed: tier as u64,
                ..medium.clone()
            },
            4,
        )
    }));
    recipes.extend(
        [(1, 9), (9, 1), (2, 30), (30, 2), (1, 200), (200, 1)]
            .map(|(rows, cols)| (sized(rows, cols, Family::Balanced), 2)),
    );
    recipes.extend(
        [(200, 37, Family::Planted), (41, 200, Family::Uniform)]
            .map(|(rows, cols, family)| (sized(rows, cols, family), 1)),
    );
    recipes.push((
        Recipe {
            tier: Some(Tier::Expert),
            ..sized(200, 200, Family::Balanced)
        },
        1,
    ));
    recipes.push((sized(200, 200, Family::Harsh), 1));
    recipes.push((
        Recipe {
            max: -1000,
            ..sized(200, 200, Family::Uniform)
        },
        1,
    ));

    let mut grids: Vec<Grid> = BY_HAND
        .iter()
        .map(|text| text.parse())
        .collect::<Result<_>>()?;
    for (recipe, count) in recipes {
        let generator = Generator::new(engine, &recipe, count)?;
        grids.extend(
            (0..count)
                .map(|index| generator.grid(index))
                .collect::<Result<Vec<_>>>()?,
        );
    }
    grids.sort_by_key(|grid| grid.shape.cells());
    Ok(grids)
}
