//! What counts as a leak, and what chance explains.

use super::corner::Corner;
use super::*;
use crate::grid::{Grid, Shape};
use crate::testing::Dice;
use crate::{Family, Recipe};

fn corpus(grids: &[Grid]) -> Corpus {
    let mut gathered = Gathered::default();
    for grid in grids {
        gathered.add(Trace::of(&grid.view()).unwrap()).unwrap();
    }
    gathered.finish()
}

fn leaks(grids: &[Grid], others: &[Grid]) -> usize {
    let corpus = corpus(others);
    let is_leaked = |grid: &&Grid| corpus.leak_of(&grid.view()).unwrap().is_some();
    grids.iter().filter(is_leaked).count()
}

/// 200 dungeons of edition 1, in which one seed leaks.
fn first_edition(seed: u64, size: &str, family: Family, bound: i64) -> Vec<Grid> {
    let mut recipe = Recipe::new(seed).with_size(size).unwrap();
    recipe.family = family;
    recipe.min = -bound;
    recipe.max = bound;
    let grids = Engine::new().generate(&recipe, 0..200).unwrap();
    grids.map(Result::unwrap).collect()
}

fn rebuilt(shape: Shape, mut cell: impl FnMut(usize, usize) -> i64) -> Grid {
    let mut cells = Vec::new();
    for row in 0..shape.rows {
        cells.extend((0..shape.cols).map(|col| cell(row, col)));
    }
    Grid::new(shape.rows, shape.cols, &cells).unwrap()
}

#[test]
fn a_dungeon_and_its_transpose_leak_at_any_size() {
    let mut dice = Dice(40);
    for (rows, cols) in [(1, 1), (1, 3), (2, 3), (7, 4), (3, 90_000)] {
        let grid = dice.grid(rows, cols, -2, 1);
        let at = |row, col| grid.get(row, col).unwrap();
        let corpus = corpus(std::slice::from_ref(&grid));
        let transpose = rebuilt(Shape::new(cols, rows), |row, col| at(col, row));
        let last_changed = rebuilt(grid.shape, |row, col| match (row + 1, col + 1) {
            room if room == (rows, cols) => at(row, col) + 1,
            _ => at(row, col),
        });
        assert_eq!(corpus.leak_of(&grid.view()), Ok(Some(Leak::Whole)));
        assert_eq!(corpus.leak_of(&transpose.view()), Ok(Some(Leak::Whole)));
        assert_ne!(corpus.leak_of(&last_changed.view()), Ok(Some(Leak::Whole)));
    }
}

#[test]
fn one_seed_of_edition_1_leaks_and_another_does_not() {
    use Family::{Balanced, Harsh, Uniform};
    let pairs = [
        (("6x6", Uniform, 1000), ("8x8", Uniform, 1000)),
        (("6x6", Balanced, 1000), ("8x8", Balanced, 1000)),
        (("3x3", Balanced, 1000), ("30x30", Balanced, 1000)),
        (("3-12x3-12", Balanced, 1000), ("8x8", Harsh, 1000)),
        (("2x9", Balanced, 1000), ("9x9", Balanced, 1000)),
        (("1x20", Uniform, 1000), ("1x30", Harsh, 1000)),
        (("12x1", Uniform, 1000), ("9x1", Harsh, 1000)),
        (("6x6", Balanced, 9), ("20x20", Balanced, 9)),
        (("5x5", Uniform, 9), ("8x8", Uniform, 1_000_000)),
        (("6x6", Uniform, 2), ("8x8", Uniform, 2)),
    ];
    for pair @ (one, other) in pairs {
        let set = |seed, (size, family, bound)| first_edition(seed, size, family, bound);
        for (one, other) in [(one, other), (other, one)] {
            let others = set(1, other);
            let found = leaks(&set(1, one), &others);
            assert!(found >= 196, "{found} of {pair:?}");
            assert_eq!(leaks(&set(2, one), &others), 0, "{pair:?}");
        }
    }
}

#[test]
fn a_corner_leaks_whatever_its_scale_and_whatever_lies_beyond() {
    let mut dice = Dice(41);
    let originals = Vec::from_iter((0..100).map(|_| dice.grid(6, 7, -500, 500)));
    let scalings: [fn(i64) -> i64; 4] = [|n| n, |n| 3 * n - 70, |n| n << 40, |n| n.div_euclid(2)];
    for scale in scalings {
        let mut copy = |original: &Grid| {
            rebuilt(Shape::new(8, 8), |row, col| match row.max(col) {
                0..3 => scale(original.get(row, col).unwrap()),
                _ => scale(dice.between(-500, 500)),
            })
        };
        let copies = Vec::from_iter(originals.iter().map(&mut copy));
        // The nine cells of a few lie too close together to rule chance out.
        assert!(leaks(&copies, &originals) >= 97);
    }
}

#[test]
fn chance_explains_corners_of_few_values() {
    let mut dice = Dice(42);
    let palettes: [&[i64]; 4] = [
        &[0],
        &[-1, 0],
        &[-1000, -1, 0, 1, 1000],
        &[0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, -700, 313],
    ];
    for palette in palettes {
        let mut set = |side| {
            let grid = |_| rebuilt(Shape::new(side, side), |_, _| dice.pick(palette));
            Vec::from_iter((0..1000).map(grid))
        };
        assert_eq!(leaks(&set(3), &set(6)), 0, "{palette:?}");
        assert_eq!(leaks(&set(5), &set(6)), 0, "{palette:?}");
    }
}

/// The odds are low, so that many corners match, among them ones with ties on either side.
#[test]
fn the_index_finds_what_comparing_all_pairs_does() {
    const ODDS: u128 = 2000;
    let mut dice = Dice(43);
    let sources = Vec::from_iter((0..1100).map(|_| dice.grid(3, 3, 0, 9999)));
    let mut corners = |sources: &[Grid], counts_of_values: &[i64]| {
        let corner = |source: &Grid| {
            let values = dice.pick(counts_of_values);
            let scaled = |row, col| source.get(row, col).unwrap() * values / 10_000;
            Corner::of(&rebuilt(source.shape, scaled).view()).unwrap()
        };
        Vec::from_iter(sources.iter().map(corner))
    };
    for known_values in [&[4, 6, 9][..], &[40]] {
        let known = corners(&sources[..1000], known_values);
        let mut builder = index::Builder::default();
        known.iter().for_each(|&corner| builder.add(corner));
        let index = builder.finish(ODDS);

        let mut found = 0;
        for wanted in corners(&sources[900..], &[6, 9, 3000]) {
            let matches = |corner| wanted.matches(corner, Shape::new(3, 3), ODDS);
            let expected = known.iter().any(matches);
            assert_eq!(index.has_match(&wanted), expected);
            found += usize::from(expected);
        }
        assert!((50..195).contains(&found), "{found}");
    }
}
