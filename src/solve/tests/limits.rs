//! The bounds on memory and on the width of a lane. No answer shows them until they are too loose.

use super::*;
use crate::grid::hashed::{Formula, RowHash};
use crate::solve::lattice::Lattice;
use crate::solve::plan::Supply;

/// `work` succeeds with `least` bytes, and is refused with one less.
#[track_caller]
fn assert_needs(least: usize, work: impl Fn(&Engine) -> Result<()>) {
    let with = |memory| work(&Engine::new().with_threads(2).with_memory(memory));
    assert_eq!(with(least), Ok(()));
    let refusal = with(least - 1).unwrap_err().to_string();
    assert!(refusal.contains("--memory"), "{refusal}");
}

#[test]
fn what_cannot_fit_is_refused_and_what_just_fits_is_not() {
    let grid = Dice(6).grid(65, 10_000, -9, 3);
    let view = &grid.view();
    assert_needs(8 * 10_000, |engine| {
        let answer = Solver::new(engine).min_health(view)?;
        assert_eq!(i128::from(answer), reference::min_health(&grid));
        Ok(())
    });
    assert_needs(24 * 65 * 10_000, |engine| {
        Solver::new(engine).table(view).map(drop)
    });
    assert_needs(48 * (65 + 10_000), |engine| {
        solve_rectangle(engine, view, &grid.shape.whole(), &[], &[]).map(drop)
    });
    // The check keeps one knight's row at a time if it must.
    let tall = Dice(6).grid(257, 3000, -9, 3);
    let answer = reference::min_health(&tall) as i64;
    assert_needs(8 * 3000, |engine| {
        assert!(verify::is_least_health(engine, &tall.view(), answer)?);
        Ok(())
    });
}

#[test]
fn a_route_needs_two_lattices_a_row_of_needs_and_its_letters() {
    let grid = Dice(17).grid(256, 256, -9, 3);
    // The coarsest lattice is one row and one column.
    let lattice = 8 * (256 + 256);
    assert_needs(2 * lattice + 8 * 256 + (256 + 256), |engine| {
        Solver::new(engine).trail(&grid.view()).map(drop)
    });
}

#[test]
fn a_lattice_is_as_fine_as_half_its_budget_allows() {
    let engine = tiled(&Engine::new(), 8, 8);
    let grid = Dice(18).grid(128, 256, -9, 3);
    let bytes_within = |budget| {
        let whole = grid.shape.whole();
        let lattice = Lattice::<i64>::sweep(&engine, &grid.view(), &whole, Borders::CORNER, budget);
        lattice.unwrap().bytes()
    };
    // Blocks of 16x16 leave 7 rows and 15 columns.
    let finest = 8 * (7 * 256 + 15 * 128);
    assert_eq!(bytes_within(2 * finest), finest);
    assert!((finest / 2..finest).contains(&bytes_within(2 * finest - 1)));
}

#[test]
fn the_slabs_of_a_file_take_about_a_quarter_of_the_memory() {
    let grid = Grid::new(1, 1, &[1_i64 << 40]).unwrap();
    let file = Stored::new(&grid);
    for (threads, memory) in [(1, 4 << 20), (2, 8 << 20), (7, 48 << 20)] {
        let engine = Engine::new().with_threads(threads).with_memory(memory);
        for cols in [100, 3000, 1_000_000] {
            let shape = Shape::new(1_000_000, cols);
            let plan = Plan::new(&engine, &file, shape, shape);
            let Supply::Slabs { cols: slab_cols } = plan.supply else {
                panic!("a file has no formula");
            };
            let bytes = plan.bands_in_flight * plan.tile.rows * slab_cols.min(cols) * 8;
            assert!((memory / 8..=memory / 2).contains(&bytes), "{plan:?}");
            assert!(plan.bands_in_flight >= threads, "{plan:?}");
        }
    }
}

#[test]
fn a_few_rows_need_no_memory_for_their_width() {
    let engine = Engine::new().with_memory(20_000);
    for rows in [1, 2, 13, 32] {
        let grid = Dice(13).grid(rows, 10_000, -9, 3);
        let expected = reference::min_health(&grid) as i64;
        let mut solver = Solver::new(&engine);
        for source in [&grid.view() as &dyn Source, &Stored::new(&grid)] {
            assert_eq!(solver.min_health(source), Ok(expected));
            assert_eq!(verify::is_least_health(&engine, source, expected), Ok(true));
        }
    }
}

/// 128 rows and 72 columns, whose cells are `count` values from `low` on.
fn formula(low: i32, count: u32) -> Formula {
    Formula {
        rows: vec![RowHash { mask: 1, factor: 1 }; 128],
        columns: vec![1; 72],
        lows: vec![low; 199],
        count,
    }
}

#[test]
fn the_reach_of_a_tile_counts_its_deepest_loss_and_its_highest_gain() {
    let reach = |cell| rule::reach(&Grid::new(1, 2, &[0, cell]).unwrap().view());
    assert_eq!(reach(-100_000), 3 * 100_000);
    assert_eq!(reach(100_000), 3 * 100_001);
    assert_eq!(fused::reach(&formula(-900, 10)), 200 * 900);
    assert_eq!(fused::reach(&formula(50, 10)), 200 * 60);
}

#[test]
fn a_formula_is_declined_where_its_moving_zero_could_overflow() {
    for kernel in Kernel::available().into_iter().skip(1) {
        let is_swept = |low| {
            let scratch = &mut tile::Scratch::default();
            tile::try_formula::<i64>(
                kernel,
                formula(low, 1),
                &mut [0; 72],
                &mut [0; 128],
                scratch,
            )
        };
        // 200 times the loss, twice over, must stay under 2^30.
        assert!(is_swept(-2_684_354).unwrap());
        assert!(!is_swept(-2_684_355).unwrap());
    }
}
