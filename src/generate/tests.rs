//! The statistics of the cells, the goals, and the golden hashes that keep the promise of a seed.

use std::collections::HashSet;

use sha2::{Digest, Sha256};

use super::*;
use crate::grid::Rect;
use crate::grid::cells::Cells;
use crate::grid::fingerprint::fingerprint;
use crate::testing::Dice;
use crate::{ErrorKind, Kernel, Limits, Mistake, Tier, reference};

fn recipe(size: &str, family: Family) -> Recipe {
    let [rows, cols] = recipe::parse_size(size).unwrap();
    Recipe {
        rows,
        cols,
        family,
        ..Recipe::new(2024)
    }
}

fn grids(engine: &Engine, recipe: &Recipe, count: u64) -> Vec<Grid> {
    engine
        .generate(recipe, 0..count)
        .unwrap()
        .collect::<Result<_>>()
        .unwrap()
}

fn cells_of(terrain: &Terrain, rect: &Rect) -> Vec<i64> {
    let (mut cells, mut wide) = (Cells::default(), Vec::new());
    terrain.load(rect, &mut cells).unwrap();
    cells.open().widen_into(&mut wide);
    wide
}

fn terrain(recipe: &Recipe) -> Terrain {
    Generator::new(&Engine::new(), recipe, 1)
        .unwrap()
        .terrain(0)
}

/// How many standard deviations the chi-square of equally likely bins lies from its mean.
fn chi_square(bins: usize, samples: impl Iterator<Item = usize>) -> f64 {
    let mut counts = vec![0.0; bins];
    samples.for_each(|bin| counts[bin] += 1.0);
    let mean = counts.iter().sum::<f64>() / bins as f64;
    (counts
        .iter()
        .map(|count| (count - mean).powi(2) / mean)
        .sum::<f64>()
        - bins as f64)
        / (2.0 * bins as f64).sqrt()
}

#[test]
fn cells_are_uniform_and_unrelated_to_their_neighbours() {
    const SIDE: usize = 700;
    for (max, first) in [
        (1999, 0),
        (15, 999_000),
        (65_535, 0),
        (15_999_999, 5000),
        ((1 << 40) - 1, 0),
    ] {
        let terrain = terrain(&Recipe {
            min: 0,
            max,
            ..recipe("1000000", Family::Uniform)
        });
        let cells = cells_of(
            &terrain,
            &Rect {
                rows: first..first + SIDE,
                cols: first..first + SIDE,
            },
        );
        let top = |at: usize| (cells[at] / ((max + 1) / 16)) as usize;
        let bottom = |at: usize| cells[at] as usize % 16;
        assert!(
            chi_square(
                256,
                (0..cells.len())
                    .step_by(2)
                    .map(|at| 16 * bottom(at) + bottom(at + 1))
            )
            .abs()
                < 4.5
        );
        for gap in [1, 2, 16, SIDE - 1, SIDE, SIDE + 1, 8 * SIDE] {
            assert!(
                chi_square(
                    256,
                    (0..cells.len() - gap).map(|at| 16 * top(at) + top(at + gap))
                )
                .abs()
                    < 4.5,
                "{max} {gap}"
            );
        }
        // A hash that only combined a row's bits with a column's would tie the corners of each square together.
        let corners = (0..cells.len() - SIDE - 1).map(|at| {
            [0, 1, SIDE, SIDE + 1]
                .iter()
                .fold(0, |bin, gap| 4 * bin + top(at + gap) / 4)
        });
        assert!(chi_square(256, corners).abs() < 6.0);
    }
}

#[test]
fn no_row_of_a_trillion_cells_repeats_or_shifts_into_another() {
    let (terrain, mut seen) = (terrain(&recipe("1000000", Family::Uniform)), HashSet::new());
    let starts = cells_of(
        &terrain,
        &Rect {
            rows: 0..1_000_000,
            cols: 0..6,
        },
    );
    let along = [0, 999_999].map(|row| {
        cells_of(
            &terrain,
            &Rect {
                rows: row..row + 1,
                cols: 1..200_000,
            },
        )
    });
    for run in starts
        .chunks(6)
        .chain(along.iter().flat_map(|row| row.windows(6)))
    {
        assert!(
            seen.insert(
                run.iter()
                    .fold(0u128, |key, &cell| key << 16 | u128::from(cell as u16))
            )
        );
    }
}

#[test]
fn any_tile_can_be_made_alone() {
    let mut dice = Dice(30);
    for (family, min) in Family::ALL
        .into_iter()
        .flat_map(|family| [(family, -1000), (family, -(1 << 20)), (family, -(1 << 45))])
    {
        let terrain = terrain(&Recipe {
            min,
            max: -min,
            ..recipe("61x97", family)
        });
        let whole = (&terrain as &dyn Source).to_grid(&Engine::new()).unwrap();
        for _ in 0..30 {
            let (row, col) = (dice.size(0, 60), dice.size(0, 96));
            let rect = Rect {
                rows: row..dice.size(row + 1, 61),
                cols: col..dice.size(col + 1, 97),
            };
            let expected = whole.to_rows()[rect.rows.clone()]
                .iter()
                .flat_map(|row| row[rect.cols.clone()].to_vec())
                .collect::<Vec<_>>();
            assert_eq!(cells_of(&terrain, &rect), expected);
        }
    }
}

#[test]
fn the_planted_answer_is_the_answer() {
    let (engine, mut dice) = (Engine::new(), Dice(31));
    for seed in 0..300 {
        let (min, max) = dice.pick(&[
            (-1000, 1000),
            (-1, 0),
            (-9, -2),
            (3, 40),
            (-32768, 32767),
            (-(1 << 50), 1 << 40),
        ]);
        let terrain = terrain(&Recipe {
            seed,
            min,
            max,
            ..recipe("1-40x1-40", Family::Planted)
        });
        let grid = (&terrain as &dyn Source).to_grid(&engine).unwrap();
        assert_eq!(terrain.planted_answer(), Some(reference::min_health(&grid)));
        assert!(
            grid.to_rows()
                .concat()
                .iter()
                .all(|cell| (min..=max).contains(cell))
        );
    }
}

#[test]
fn every_goal_is_met_by_varied_dungeons() {
    let engine = Engine::new();
    for (size, count) in [("3x4", 20), ("8x8", 20), ("200x200", 1)] {
        let base = recipe(size, Family::Balanced);
        let tiers = Tier::ALL.map(|tier| Recipe {
            tier: Some(tier),
            ..base.clone()
        });
        let mistakes = Mistake::all().map(|mistake| Recipe {
            defeats: vec![mistake],
            unique_route: count > 1,
            ..base.clone()
        });
        for recipe in tiers.into_iter().chain(mistakes) {
            let grids = grids(&engine, &recipe, count);
            for rating in grids.iter().map(|grid| engine.rate(grid).unwrap()) {
                assert!(
                    recipe.tier.is_none_or(|tier| tier == rating.tier)
                        && recipe.unique_route <= rating.unique_route,
                    "{recipe:?}"
                );
                assert!(
                    recipe
                        .defeats
                        .iter()
                        .all(|mistake| rating.defeats.contains(mistake)),
                    "{recipe:?}"
                );
            }
            let routes: HashSet<_> = grids.iter().map(reference::route).collect();
            assert!(routes.len() as u64 > count / 10, "{recipe:?}");
        }
    }
}

#[test]
fn what_is_impossible_is_refused() {
    let tiny = Recipe {
        min: -1,
        max: 0,
        distinct: true,
        ..recipe("1x2", Family::Uniform)
    };
    assert_eq!(
        grids(&Engine::new(), &tiny, 4)
            .iter()
            .map(Grid::to_string)
            .collect::<HashSet<_>>()
            .len(),
        4
    );
    for (recipe, count) in [
        (tiny, 5),
        (
            Recipe {
                tier: Some(Tier::Hard),
                ..recipe("1x9", Family::Balanced)
            },
            1,
        ),
    ] {
        assert_eq!(
            Generator::new(&Engine::new(), &recipe, count)
                .unwrap_err()
                .kind(),
            ErrorKind::Usage
        );
    }
}

#[test]
fn the_built_in_set_passes_its_audit() {
    let engine = Engine::new();
    let audit = engine
        .audit(
            sets::built_in(&engine)
                .unwrap()
                .into_iter()
                .map(|grid| (grid, None)),
            Limits::default(),
        )
        .unwrap();
    assert!(audit.passes() && audit.missing_shapes().is_empty());
    assert_eq!(
        (audit.duplicates, audit.outside_size, audit.outside_cells),
        (0, 0, 0)
    );
}

/// These must never change: users have stored the seeds.
#[test]
fn golden_hashes_hold_on_every_kernel() {
    let sized = |family| recipe("1-40x1-40", family);
    let small = recipe("3-9x4-9", Family::Balanced);
    let golden = [
        (sized(Family::Balanced), "6d9e7e5fa2dbd698"),
        (sized(Family::Uniform), "0222dc44eb504a3b"),
        (sized(Family::Harsh), "014cfe3ad8e156f7"),
        (sized(Family::Planted), "06a40cbbccb98e9b"),
        (
            Recipe {
                min: -32768,
                max: 32767,
                ..sized(Family::Uniform)
            },
            "b26443af363e67e2",
        ),
        (
            Recipe {
                min: -(1 << 30),
                max: 1 << 29,
                ..sized(Family::Planted)
            },
            "9a1d172e48a811cb",
        ),
        (
            Recipe {
                min: -(1 << 50),
                max: i64::MAX,
                ..sized(Family::Uniform)
            },
            "cdfbce34539f942c",
        ),
        (
            Recipe {
                min: -2,
                max: 1,
                distinct: true,
                ..recipe("1x3", Family::Uniform)
            },
            "e53b725ebc8477bd",
        ),
        (
            Recipe {
                tier: Some(Tier::Easy),
                ..small.clone()
            },
            "0e3804c028aa1ec5",
        ),
        (
            Recipe {
                tier: Some(Tier::Expert),
                ..small.clone()
            },
            "16573ee698c1c5e3",
        ),
        (
            Recipe {
                defeats: vec![Mistake::named("split-tables")],
                unique_route: true,
                ..small
            },
            "6afe93005cf19de8",
        ),
    ];
    let short_hash = |text: String| format!("{:x}", Sha256::digest(text))[..16].to_owned();
    for kernel in Kernel::available() {
        let engine = Engine::new().with_kernel(kernel);
        let hash_of = |recipe| {
            short_hash(
                grids(&engine, recipe, 40)
                    .iter()
                    .map(|grid| format!("{grid}\n"))
                    .collect(),
            )
        };
        assert_eq!(
            Vec::from_iter(golden.iter().map(|(recipe, _)| hash_of(recipe))),
            golden.each_ref().map(|(_, hash)| *hash),
            "{kernel}"
        );
        let far_corner = Family::ALL.map(|family| {
            let terrain = Generator::new(&engine, &recipe("1000000", family), 1)
                .unwrap()
                .terrain(0);
            cells_of(
                &terrain,
                &Rect {
                    rows: 999_990..1_000_000,
                    cols: 999_950..1_000_000,
                },
            )
        });
        assert_eq!(
            short_hash(format!("{far_corner:?}")),
            "333b92b25de1dfe4",
            "{kernel}"
        );
    }
    assert_eq!(
        fingerprint(&Grid::from_rows([[-2, -3], [4, -1]]).unwrap().view()),
        Ok(0xdc27bb187410f1e1_afdfb9eb63472e59)
    );
}
