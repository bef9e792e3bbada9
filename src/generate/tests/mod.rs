//! The statistics of the cells, the goals, and the golden hashes that keep the promise of a seed.

mod edition_2;

use std::collections::HashSet;

use sha2::{Digest, Sha256};

use super::*;
use crate::grid::Rect;
use crate::grid::cells::Cells;
use crate::grid::fingerprint::fingerprint;
use crate::testing::Dice;
use crate::{ErrorKind, Family, Kernel, Mistake, Tier, reference};

fn recipe(size: &str, family: Family) -> Recipe {
    let [rows, cols] = recipe::parse_size(size).unwrap();
    Recipe {
        rows,
        cols,
        family,
        ..Recipe::new(2024)
    }
}

fn bounded(min: i64, max: i64, recipe: Recipe) -> Recipe {
    Recipe { min, max, ..recipe }
}

fn of_tier(tier: Tier, mut recipe: Recipe) -> Recipe {
    recipe.tier = Some(tier);
    recipe
}

fn grids(engine: &Engine, recipe: &Recipe, count: u64) -> Vec<Grid> {
    let grids = engine.generate(recipe, 0..count).unwrap();
    grids.map(Result::unwrap).collect()
}

fn terrain(engine: &Engine, recipe: &Recipe) -> Terrain {
    Sampler::new(engine, recipe, 1).unwrap().terrain(0)
}

fn whole_grid(terrain: &dyn Source) -> Grid {
    terrain.to_grid(&Engine::new()).unwrap()
}

fn cells_of(terrain: &Terrain, rows: Range<usize>, cols: Range<usize>) -> Vec<i64> {
    let mut cells = Cells::default();
    terrain.load(&Rect { rows, cols }, &mut cells).unwrap();
    let mut wide = Vec::new();
    cells.open().widen_into(&mut wide);
    wide
}

/// How many standard deviations the chi-square of 256 equally likely bins lies from its mean.
fn unevenness(samples: impl Iterator<Item = usize>) -> f64 {
    const BINS: usize = 256;
    let mut counts = [0.0; BINS];
    for bin in samples {
        counts[bin] += 1.0;
    }
    let expected = counts.iter().sum::<f64>() / BINS as f64;
    let term = |count: &f64| (count - expected).powi(2) / expected;
    let chi_square: f64 = counts.iter().map(term).sum();
    (chi_square - BINS as f64).abs() / (2.0 * BINS as f64).sqrt()
}

#[test]
fn cells_are_uniform_and_unrelated_to_their_neighbours() {
    const SIDE: usize = 700;
    let maxima_and_offsets = [
        (1999, 0),
        (15, 999_000),
        (65_535, 0),
        (15_999_999, 5000),
        ((1 << 40) - 1, 0),
    ];
    for (max, offset) in maxima_and_offsets {
        let recipe = bounded(0, max, recipe("1000000", Family::Uniform));
        let terrain = terrain(&Engine::new(), &recipe);
        let cells = cells_of(&terrain, offset..offset + SIDE, offset..offset + SIDE);
        // The highest and the lowest four bits of a cell.
        let high = |at: usize| (cells[at] / ((max + 1) / 16)) as usize;
        let low = |at: usize| cells[at] as usize % 16;

        let low_pairs = (0..cells.len())
            .step_by(2)
            .map(|at| 16 * low(at) + low(at + 1));
        assert!(unevenness(low_pairs) < 4.5, "{max}");
        for gap in [1, 2, 16, SIDE - 1, SIDE, SIDE + 1, 8 * SIDE] {
            let high_pairs = (0..cells.len() - gap).map(|at| 16 * high(at) + high(at + gap));
            assert!(unevenness(high_pairs) < 4.5, "{max} {gap}");
        }

        // A hash that only combined a row's bits with a column's would tie the corners of each
        // square together.
        let two_bits_of_each_corner = |at: usize| {
            let mut bin = 0;
            for corner in [at, at + 1, at + SIDE, at + SIDE + 1] {
                bin = 4 * bin + high(corner) / 4;
            }
            bin
        };
        let squares = (0..cells.len() - SIDE - 1).map(two_bits_of_each_corner);
        assert!(unevenness(squares) < 6.0, "{max}");
    }
}

#[test]
fn no_row_of_a_trillion_cells_repeats_or_shifts_into_another() {
    const RUN: usize = 6;
    let terrain = terrain(&Engine::new(), &recipe("1000000", Family::Uniform));
    let row_starts = cells_of(&terrain, 0..1_000_000, 0..RUN);
    let first_row = cells_of(&terrain, 0..1, 1..200_000);
    let last_row = cells_of(&terrain, 999_999..1_000_000, 1..200_000);
    let runs = row_starts
        .chunks(RUN)
        .chain(first_row.windows(RUN))
        .chain(last_row.windows(RUN));
    let mut seen = HashSet::new();
    for run in runs {
        assert!(seen.insert(run), "{run:?}");
    }
}

#[test]
fn any_tile_can_be_made_alone() {
    let mut dice = Dice(30);
    for family in Family::ALL {
        for bound in [1000, 1 << 20, 1 << 45] {
            let recipe = bounded(-bound, bound, recipe("61x97", family));
            let terrain = terrain(&Engine::new(), &recipe);
            let whole = whole_grid(&terrain).to_rows();
            for _ in 0..30 {
                let top = dice.size(0, 60);
                let left = dice.size(0, 96);
                let bottom = dice.size(top + 1, 61);
                let right = dice.size(left + 1, 97);
                let mut expected = Vec::new();
                for row in &whole[top..bottom] {
                    expected.extend_from_slice(&row[left..right]);
                }
                assert_eq!(cells_of(&terrain, top..bottom, left..right), expected);
            }
        }
    }
}

#[test]
fn the_kernel_makes_the_same_cells_as_are_loaded() {
    let ranges = [
        (-1000, 1000),
        (-32768, 32767),
        (-65535, 0),
        (-65536, 0),
        (-90_000, -80_000),
    ];
    for family in Family::ALL {
        for (min, max) in ranges {
            if family == Family::Valley && max <= 0 {
                continue;
            }
            let recipe = Recipe {
                min,
                max,
                ..recipe("270x531", family)
            };
            let terrain = terrain(&Engine::new(), &recipe);
            let grid = whole_grid(&terrain);
            let expected = reference::min_health(&grid) as i64;
            for kernel in Kernel::available() {
                let engine = crate::testing::tiled(&Engine::new(), 64, 40).with_kernel(kernel);
                let mut solver = crate::solve::Solver::new(&engine);
                let what = format!("{family} from {min} to {max} on {kernel}");
                assert_eq!(solver.min_health(&terrain), Ok(expected), "{what}");
                assert_eq!(
                    crate::solve::verify::is_least_health(solver.engine, &terrain, expected),
                    Ok(true),
                    "{what}"
                );
            }
        }
    }
}

#[test]
fn the_planted_answer_is_the_answer() {
    let engine = Engine::new();
    let mut dice = Dice(31);
    for seed in 0..300 {
        let (min, max) = dice.pick(&[
            (-1000, 1000),
            (-1, 0),
            (-9, -2),
            (3, 40),
            (-32768, 32767),
            (-(1 << 50), 1 << 40),
        ]);
        let mut recipe = bounded(min, max, recipe("1-40x1-40", Family::Planted));
        recipe.seed = seed;
        let terrain = terrain(&engine, &recipe);
        let grid = whole_grid(&terrain);
        assert_eq!(terrain.planted_answer(), Some(reference::min_health(&grid)));
        for cell in grid.to_rows().concat() {
            assert!((min..=max).contains(&cell));
        }
    }
}

fn assert_goal_is_met_by_varied_dungeons(
    engine: &Engine,
    recipe: &Recipe,
    count: u64,
) -> Vec<Grid> {
    let grids = grids(engine, recipe, count);
    for grid in &grids {
        let rating = engine.rate(grid).unwrap();
        if let Some(tier) = recipe.tier {
            assert_eq!(rating.tier, tier, "{recipe:?}");
        }
        if recipe.unique_route {
            assert!(rating.unique_route, "{recipe:?}");
        }
        for mistake in &recipe.defeats {
            assert!(rating.defeats.contains(mistake), "{recipe:?}");
        }
    }
    let routes: HashSet<_> = grids.iter().map(reference::route).collect();
    assert!(routes.len() as u64 > count / 10, "{recipe:?}");
    grids
}

#[test]
fn every_goal_is_met_by_varied_dungeons() {
    let engine = Engine::new();
    for (size, count) in [("3x4", 20), ("8x8", 20), ("200x200", 1)] {
        let base = recipe(size, Family::Balanced);
        for tier in Tier::ALL {
            let recipe = of_tier(tier, base.clone());
            assert_goal_is_met_by_varied_dungeons(&engine, &recipe, count);
        }
        for mistake in Mistake::all() {
            let recipe = Recipe {
                defeats: vec![mistake],
                unique_route: size != "200x200",
                ..base.clone()
            };
            assert_goal_is_met_by_varied_dungeons(&engine, &recipe, count);
        }
    }
}

#[test]
fn what_is_impossible_is_refused() {
    let engine = Engine::new();
    let refusal = |recipe, count| Sampler::new(&engine, recipe, count).unwrap_err().kind();

    let mut only_four = bounded(-1, 0, recipe("1x2", Family::Uniform));
    only_four.distinct = true;
    let all_four = grids(&engine, &only_four, 4);
    let different: HashSet<_> = all_four.iter().map(Grid::to_string).collect();
    assert_eq!(different.len(), 4);
    assert_eq!(refusal(&only_four, 5), ErrorKind::Usage);

    let hard_corridor = of_tier(Tier::Hard, recipe("1x9", Family::Balanced));
    assert_eq!(refusal(&hard_corridor, 1), ErrorKind::Usage);
}

fn short_hash(text: &str) -> String {
    format!("{:x}", Sha256::digest(text))[..16].to_owned()
}

fn hash_of_grids(grids: &[Grid]) -> String {
    short_hash(&String::from_iter(
        grids.iter().map(|grid| format!("{grid}\n")),
    ))
}

/// Recipes, and the hashes of their first 40 dungeons. These must never change: users have stored
/// the seeds.
fn golden_hashes() -> [(Recipe, &'static str); 11] {
    let any_size = |family| recipe("1-40x1-40", family);
    let cells_of_16_bits = bounded(-32768, 32767, any_size(Family::Uniform));
    let cells_of_32_bits = bounded(-(1 << 30), 1 << 29, any_size(Family::Planted));
    let cells_of_64_bits = bounded(-(1 << 50), i64::MAX, any_size(Family::Uniform));
    let distinct = Recipe {
        distinct: true,
        ..bounded(-2, 1, recipe("1x3", Family::Uniform))
    };
    let small = || recipe("3-9x4-9", Family::Balanced);
    let two_goals = Recipe {
        defeats: vec![Mistake::named("split-tables")],
        unique_route: true,
        ..small()
    };
    [
        (any_size(Family::Balanced), "6d9e7e5fa2dbd698"),
        (any_size(Family::Uniform), "0222dc44eb504a3b"),
        (any_size(Family::Harsh), "014cfe3ad8e156f7"),
        (any_size(Family::Planted), "06a40cbbccb98e9b"),
        (cells_of_16_bits, "b26443af363e67e2"),
        (cells_of_32_bits, "9a1d172e48a811cb"),
        (cells_of_64_bits, "cdfbce34539f942c"),
        (distinct, "e53b725ebc8477bd"),
        (of_tier(Tier::Easy, small()), "0e3804c028aa1ec5"),
        (of_tier(Tier::Expert, small()), "16573ee698c1c5e3"),
        (two_goals, "6afe93005cf19de8"),
    ]
}

#[test]
fn golden_hashes_hold_on_every_kernel() {
    for kernel in Kernel::available() {
        let engine = Engine::new().with_kernel(kernel);
        for (recipe, hash) in golden_hashes() {
            let grids = grids(&engine, &recipe, 40);
            assert_eq!(hash_of_grids(&grids), hash, "{kernel} {recipe:?}");
        }

        let valley = terrain(&engine, &recipe("1000001x1000000", Family::Valley));
        let floor = cells_of(&valley, 499_995..500_005, 499_975..500_025);
        assert_eq!(
            short_hash(&format!("{floor:?}")),
            "3dcd958a106d3ab7",
            "{kernel}"
        );

        let families = [
            Family::Balanced,
            Family::Uniform,
            Family::Harsh,
            Family::Planted,
        ];
        let far_corners = families.map(|family| {
            let terrain = terrain(&engine, &recipe("1000000", family));
            cells_of(&terrain, 999_990..1_000_000, 999_950..1_000_000)
        });
        let hash = short_hash(&format!("{far_corners:?}"));
        assert_eq!(hash, "333b92b25de1dfe4", "{kernel}");
    }
}

/// It picks a dungeon's split, so it must never change either.
#[test]
fn the_golden_fingerprint_holds() {
    let grid = Grid::from_rows([[-2, -3], [4, -1]]).unwrap();
    let expected = 0xdc27bb187410f1e1_afdfb9eb63472e59;
    assert_eq!(fingerprint(&grid.view()), Ok(expected));
}
