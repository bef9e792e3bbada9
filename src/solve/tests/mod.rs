//! The chain of oracles: every route = the reference = each kernel, width, tile size and thread
//! count.
//!
//! The grids lose health, because in any other the first few rooms decide the answer and a broken
//! border would go unseen. They are not square, because a grid and its transpose have the same
//! answer.

mod batches;
mod formulas;
mod limits;

use super::*;
use crate::error::ErrorKind;
use crate::grid::cells::Width;
use crate::grid::{Grid, Rect, Shape, View};
use crate::runtime::large::Bands;
use crate::sys::simd::Kernel;
use crate::testing::{Dice, every_route, tiled};

/// Cells that take each width of cell and of lane, and the 128-bit path.
const RANGES: [(i64, i64); 7] = [
    (-2, 0),
    (-1000, 300),
    (-32768, 9000),
    (-100_000, 30_000),
    (-(1 << 31), 1 << 29),
    (-(1 << 50), 1 << 48),
    (-(1 << 56), 1 << 54),
];

/// A grid that behaves like a file.
struct Stored<'a> {
    cells: View<'a>,
    flipped: Option<&'a Stored<'a>>,
}

impl<'a> Stored<'a> {
    fn new(grid: &'a Grid) -> Self {
        Self {
            cells: grid.view(),
            flipped: None,
        }
    }
}

impl Source for Stored<'_> {
    fn shape(&self) -> Shape {
        self.cells.shape
    }

    fn width(&self) -> Width {
        self.cells.width()
    }

    fn load(&self, rect: &Rect, out: &mut Cells) -> Result<()> {
        self.cells.load(rect, out)
    }

    fn least_run(&self) -> usize {
        20
    }

    fn stored_flipped(&self) -> Option<&dyn Source> {
        self.flipped.map(|flipped| flipped as &dyn Source)
    }
}

fn transposed(grid: &Grid) -> Grid {
    let column = |col| {
        (0..grid.rows())
            .map(|row| grid.get(row, col).unwrap())
            .collect::<Vec<_>>()
    };
    Grid::from_rows((0..grid.cols()).map(column)).unwrap()
}

fn assert_matches_reference(engine: &Engine, source: &dyn Source, grid: &Grid) {
    let what = format!(
        "{} on {} with {:?}",
        grid.shape, engine.kernel, engine.sizes
    );
    let mut solver = Solver::new(engine);
    let Ok(expected) = i64::try_from(reference::min_health(grid)) else {
        return assert_eq!(
            solver.min_health(source).unwrap_err().kind(),
            ErrorKind::Limit
        );
    };
    assert_eq!(solver.min_health(source), Ok(expected), "{what}");
    let trail = solver.trail(source).unwrap();
    assert_eq!(trail.min_health, expected, "{what}");
    assert_eq!(trail.route, reference::route(grid), "{what}");
    assert_eq!(
        solver.table(source).unwrap().to_rows(),
        reference::table(grid),
        "{what}"
    );
    let verdicts = [expected - 1, expected, expected.saturating_add(1)]
        .map(|health| verify::is_least_health(solver.engine, source, health).unwrap());
    assert_eq!(verdicts, [false, true, expected == i64::MAX], "{what}");
}

#[test]
fn the_reference_equals_brute_force() {
    let mut dice = Dice(1);
    for _ in 0..500 {
        let (low, high) = dice.pick(&[(-3, 2), (-1000, 300), (i64::MIN, i64::MAX)]);
        let grid = dice.any_grid(5, low, high);
        let routes = every_route(&grid);
        let best = routes.iter().map(|route| route.1).min().unwrap();
        assert_eq!(reference::min_health(&grid), best);
        assert!(routes.contains(&(reference::route(&grid).to_string(), best)));
    }
}

#[test]
fn small_dungeons_match_the_reference() {
    let mut dice = Dice(2);
    for kernel in Kernel::available() {
        let engine = Engine::new().with_kernel(kernel);
        for _ in 0..300 {
            let (low, high) = dice.pick(&[RANGES.as_slice(), &[(i64::MIN, i64::MAX)]].concat());
            let side = dice.pick(&[4, 18, 80]);
            let grid = dice.any_grid(side, low, high);
            assert_matches_reference(&engine, &grid.view(), &grid);
        }
    }
}

#[test]
fn every_wavefront_matches_the_reference() {
    let mut dice = Dice(3);
    for threads in [1, 2, 5] {
        let pool = Engine::new().with_threads(threads);
        for kernel in Kernel::available() {
            for (low, high) in RANGES {
                let (tile_rows, tile_cols) =
                    dice.pick(&[(1, 1), (3, 5), (8, 96), (16, 128), (72, 200)]);
                let memory = dice.pick(&[300_000, 1 << 30]);
                let engine = tiled(&pool, tile_rows, tile_cols)
                    .with_kernel(kernel)
                    .with_memory(memory);
                let (rows, cols) = dice.pick(&[
                    (1, 300),
                    (300, 1),
                    (63, 129),
                    (65, 127),
                    (97, 104),
                    (137, 33),
                ]);
                let grid = dice.grid(rows, cols, low, high);
                let transpose = transposed(&grid);
                let transpose = Stored::new(&transpose);
                let mut stored = Stored::new(&grid);
                // The range with ties shows whether they still go right.
                if low == -2 || dice.pick(&[false, true]) {
                    stored.flipped = Some(&transpose);
                }
                assert_matches_reference(&engine, &grid.view(), &grid);
                assert_matches_reference(&engine, &stored, &grid);
            }
        }
    }
}

#[test]
fn any_rectangle_gives_the_edges_of_the_table() {
    let mut dice = Dice(14);
    for kernel in Kernel::available() {
        let engine = tiled(&Engine::new(), 8, 40).with_kernel(kernel);
        for (low, high) in [(-3, 3), RANGES[1], RANGES[4], (i64::MIN, 1 << 61)] {
            let grid = dice.grid(45, 110, low, high);
            let table = reference::table(&grid);
            let transpose = transposed(&grid);
            let transpose = Stored::new(&transpose);
            let mut flipped = Stored::new(&grid);
            flipped.flipped = Some(&transpose);
            for (rows, cols) in [
                (0..45, 0..110),
                (3..45, 5..99),
                (7..30, 9..110),
                (1..2, 0..64),
            ] {
                let row = |row: usize| table.get(row).map_or(&[][..], |row| &row[cols.clone()]);
                let column = |col| {
                    let needs = table[rows.clone()].iter().filter_map(|row| row.get(col));
                    Vec::from_iter(needs.copied())
                };
                let expected = Edges {
                    top: row(rows.start).to_vec(),
                    left: column(cols.start),
                };
                let rect = Rect {
                    rows: rows.clone(),
                    cols: cols.clone(),
                };
                for source in [&grid.view() as &dyn Source, &flipped] {
                    let edges =
                        solve_rectangle(&engine, source, &rect, row(rows.end), &column(cols.end));
                    assert_eq!(edges.as_ref(), Ok(&expected), "{rect:?} on {kernel}");
                }
            }
        }
    }
}

#[test]
fn a_rectangle_is_refused_outside_its_grid_or_with_the_wrong_borders() {
    let grid = Dice(15).grid(3, 4, -9, 3);
    let refusal = |rows, cols, below: &[i128], right: &[i128]| {
        let rect = Rect { rows, cols };
        let edges = solve_rectangle(&Engine::new(), &grid.view(), &rect, below, right);
        edges.unwrap_err().to_string()
    };
    assert!(refusal(0..4, 0..4, &[], &[]).contains("no rectangle"));
    assert!(refusal(1..1, 0..4, &[], &[]).contains("no rectangle"));
    assert!(refusal(0..2, 0..2, &[1, 1], &[]).contains("2 to its right"));
    assert!(refusal(2..3, 0..2, &[], &[0]).contains("at least 1"));
    assert!(refusal(2..3, 0..2, &[], &[i128::MAX]).contains("128 bits"));
}

/// The solver gets one cell wrong, as it would from a fault in a tile or a kernel.
#[test]
fn a_cell_that_only_the_solver_misloads_fails_the_check() {
    struct Misloaded<'a> {
        right: View<'a>,
        wrong: View<'a>,
    }

    impl Source for Misloaded<'_> {
        fn shape(&self) -> Shape {
            self.right.shape
        }

        fn width(&self) -> Width {
            self.right.width()
        }

        fn load(&self, rect: &Rect, out: &mut Cells) -> Result<()> {
            self.right.load(rect, out)
        }

        fn resident(&self) -> Option<View<'_>> {
            Some(self.wrong)
        }
    }

    let engine = tiled(&Engine::new(), 8, 40);
    let grid = Dice(16).grid(50, 130, -1000, 100);
    let (row, col) = reference::route(&grid).rooms().nth(90).unwrap();
    for error in [-1, 1] {
        let mut rows = grid.to_rows();
        rows[row][col] += error;
        let wrong = Grid::from_rows(rows).unwrap();
        let source = Misloaded {
            right: grid.view(),
            wrong: wrong.view(),
        };
        let answer = Solver::new(&engine).min_health(&source).unwrap();
        assert_ne!(i128::from(answer), reference::min_health(&grid));
        assert_eq!(verify::holds(&engine, &source, answer, None), Ok(false));
    }
}

#[test]
fn a_route_is_checked_by_walking_it() {
    let grid = Grid::from_rows([[-2, -3, 3], [-5, -10, 1], [10, 30, -5]]).unwrap();
    for (route, holds) in [
        ("RRDD", true),
        ("DDRR", false),
        ("RRD", false),
        ("RRRD", false),
    ] {
        let route = route.parse().unwrap();
        let found = verify::holds(&Engine::new(), &grid.view(), 7, Some(&route));
        assert_eq!(found, Ok(holds), "{route}");
    }
    let along_the_walls = "DDRR".parse().unwrap();
    let fatal_room = verify::fatal_room(&grid.view(), &along_the_walls, 7);
    assert_eq!(fatal_room, Ok(Some((1, 0))));
}

#[test]
fn only_0_is_the_least_health_of_no_rooms() {
    let grid = Grid::new(0, 0, &[]).unwrap();
    let is_least = |health| verify::is_least_health(&Engine::new(), &grid.view(), health).unwrap();
    assert_eq!([-1, 0, 1].map(is_least), [false, true, false]);
}

#[test]
fn a_move_along_a_wall_is_no_choice() {
    let grid = Grid::from_rows([[0, 0, 0, 0], [-9, -9, -9, 0], [0, 0, 0, 0]]).unwrap();
    let engine = Engine::new();
    let mut solver = Solver::new(&engine);
    let trail = solver.trail(&grid.view()).unwrap();
    assert_eq!(trail.route.as_str(), "RRRDD");
    assert_eq!((trail.choices, trail.forks), (3, 3));
}

/// The answer hides most of the table, so this compares every border of every tile.
fn assert_borders_match_the_table(engine: &Engine, source: &dyn Source, grid: &Grid) {
    let what = format!("{} on {}", grid.shape, engine.kernel);
    let table = reference::table(grid);
    let needs = |values: &[i64]| Vec::from_iter(values.iter().map(|&value| i128::from(value) + 1));
    let observer = &|tile: &Rect, top: &[i64], left: &[i64]| {
        let first_col = tile.rows.clone().map(|row| table[row][tile.cols.start]);
        assert_eq!(
            needs(top),
            table[tile.rows.start][tile.cols.clone()],
            "{what}"
        );
        assert_eq!(needs(left), Vec::from_iter(first_col), "{what}");
    };
    let sweep = Sweep {
        engine,
        source,
        rect: grid.shape.whole(),
        borders: Borders::CORNER,
        plan: Plan::new(engine, source, grid.shape, grid.shape),
        observer,
    };
    assert_eq!(needs(&[sweep.run().unwrap()]), [table[0][0]], "{what}");
}

#[test]
fn every_tile_border_matches_the_table() {
    let mut dice = Dice(4);
    for kernel in Kernel::available() {
        for (low, high) in &RANGES[..6] {
            let engine = &tiled(&Engine::new(), 24, 160).with_kernel(kernel);
            let grid = dice.grid(75, 203, *low, *high);
            assert_borders_match_the_table(engine, &grid.view(), &grid);
        }
    }
}

#[test]
fn a_tile_of_any_height_leaves_the_same_borders_in_lanes() {
    fn compare(dice: &mut Dice, grid: &Grid, largest: i64) {
        let values = (0..grid.cols() + grid.rows()).map(|_| dice.between(1, 20 * largest));
        let borders = Vec::from_iter(values);
        let mut expected = borders.clone();
        let (across, side) = expected.split_at_mut(grid.cols());
        scalar::sweep::<i64>(&grid.view(), across, side);
        for kernel in Kernel::available() {
            let mut found = borders.clone();
            let (across, side) = found.split_at_mut(grid.cols());
            let scratch = &mut tile::Scratch::default();
            tile::sweep::<i64>(kernel, &grid.view(), across, side, scratch).unwrap();
            assert_eq!(found, expected, "{} on {kernel}", grid.shape);
        }
    }
    let mut dice = Dice(12);
    for rows in (1..=74).chain(127..=129) {
        for &(low, high) in &RANGES[..6] {
            let cols = dice.pick(&[23, 24, 25, 55, 56, 64, 65, 79]);
            let grid = dice.grid(rows, cols, low, high);
            compare(&mut dice, &grid, -low);
        }
    }
}

#[test]
fn needs_far_past_32_bits_stay_exact_in_narrow_lanes() {
    let mut rows = Dice(5).grid(70, 150, -1000, 300).to_rows();
    // The need is huge in every tile, and a potion at the door takes it away again.
    rows[69][149] = -(1 << 45);
    rows[0][0] = 1 << 45;
    let grid = Grid::from_rows(rows).unwrap();
    for kernel in Kernel::available() {
        assert_matches_reference(
            &tiled(&Engine::new(), 16, 160).with_kernel(kernel),
            &grid.view(),
            &grid,
        );
    }
}

#[test]
fn needs_may_pass_64_bits_but_the_answer_may_not() {
    let engine = Engine::new();
    for cells in [
        [i64::MAX, i64::MAX, i64::MIN, i64::MIN],
        [0, 0, 0, i64::MIN + 2],
        [0, 0, 0, i64::MIN + 1],
    ] {
        let grid = Grid::from_rows([cells]).unwrap();
        assert_matches_reference(&engine, &grid.view(), &grid);
    }
}

#[test]
fn bands_of_any_heights_give_the_answer() {
    struct Uneven<'a> {
        grid: View<'a>,
        starts: [usize; 5],
    }

    impl Bands for Uneven<'_> {
        fn shape(&self) -> Shape {
            Shape::new(self.starts.len() - 1, self.grid.shape.cols)
        }

        fn load(&self, band: usize, out: &mut Cells) -> Result<()> {
            let rect = Rect {
                rows: self.starts[band]..self.starts[band + 1],
                cols: 0..self.grid.shape.cols,
            };
            self.grid.load(&rect, out)
        }
    }

    let grid = Dice(19).grid(40, 300, -1000, 300);
    let bands = Uneven {
        grid: grid.view(),
        starts: [0, 1, 20, 23, 40],
    };
    // Even in the least memory a band is loaded whole, since it cannot be cut.
    let engine = tiled(&Engine::new(), 8, 40).with_memory(2400);
    let answer = climb(&engine, &bands).map(i128::from);
    assert_eq!(answer, Ok(reference::min_health(&grid)));
}

#[test]
fn a_table_has_no_needs_outside_its_grid() {
    let grid = Grid::from_rows([[-1, -2, -3], [-4, -5, -6]]).unwrap();
    let engine = Engine::new();
    let mut solver = Solver::new(&engine);
    solver.table(&grid.view()).unwrap();
    let table = solver.last_table();
    assert_eq!(table.shape(), grid.shape);
    assert_eq!(table.get(1, 2), Some(7));
    assert_eq!([table.get(0, 3), table.get(2, 0)], [None, None]);
}
