//! Many small dungeons at a time, one a lane.

use super::*;
use crate::solve::stack::{BAND_ROOMS, LANES, StackSolver};

/// The answers of a batch, with `None` for each dungeon that it declined.
fn in_batch(engine: &Engine, grids: &[Grid]) -> Vec<Option<i128>> {
    let mut answers = vec![0; grids.len()];
    let mut batch = BatchSolver::new(engine);
    let mut taken = Vec::new();
    for (index, grid) in grids.iter().enumerate() {
        taken.push(batch.offer(index, &grid.view(), &mut answers).unwrap());
    }
    batch.finish(&mut answers).unwrap();
    let answer = |(answer, is_taken): (i64, bool)| is_taken.then_some(answer.into());
    answers.into_iter().zip(taken).map(answer).collect()
}

fn assert_batch_matches_reference(grids: &[Grid]) {
    let expected: Vec<_> = grids.iter().map(reference::min_health).collect();
    for kernel in Kernel::available() {
        let found = in_batch(&Engine::new().with_kernel(kernel), grids);
        for (index, grid) in grids.iter().enumerate() {
            let suits_lanes = !kernel.is_scalar()
                && grid.shape.cells() >= 8
                && grid.rows().max(grid.cols()) <= BAND_ROOMS
                && grid.view().width() < Width::I64;
            let expected = suits_lanes.then_some(expected[index]);
            assert_eq!(found[index], expected, "{} on {kernel}", grid.shape);
        }
    }
}

#[test]
fn a_stack_of_any_shape_matches_the_reference() {
    let mut dice = Dice(7);
    let around_a_block = [(1, 7), (1, 8), (8, 1), (3, 3), (3, 5), (2, 8), (17, 1)];
    let around_a_band = [(7, 73), (16, 32), (19, 27), (65, 8), (40, 31), (66, 70)];
    let around_a_row = [(3, 256), (3, 257), (2, 512), (2, 513), (512, 2), (513, 2)];
    for (rows, cols) in [&around_a_block[..], &around_a_band, &around_a_row].concat() {
        for (low, high) in &RANGES[..5] {
            let grids = Vec::from_iter((0..LANES).map(|_| dice.grid(rows, cols, *low, *high)));
            assert_batch_matches_reference(&grids);
        }
    }
}

#[test]
fn any_number_of_dungeons_match_the_reference() {
    let mut dice = Dice(8);
    for count in 0..=2 * LANES + 1 {
        let grids = Vec::from_iter((0..count).map(|_| dice.grid(5, 7, -1000, 300)));
        assert_batch_matches_reference(&grids);
    }
}

#[test]
fn mixed_shapes_and_widths_match_the_reference() {
    let mut dice = Dice(9);
    let mut grid = |_| {
        let (low, high) = dice.pick(&RANGES[..6]);
        // 3 and 35 share a queue.
        let rows = dice.pick(&[2, 3, 3, 3, 3, 3, 3, 3, 7, 12, 35]);
        let cols = dice.size(3, 9);
        dice.grid(rows, cols, low, high)
    };
    assert_batch_matches_reference(&Vec::from_iter((0..3000).map(&mut grid)));
}

/// A route through 3x5 rooms has 7, and 7 divides 32,767.
#[test]
fn the_deepest_losses_that_fit_a_lane_and_the_next_ones_are_exact() {
    let short = -i64::from(i16::MAX) / 7;
    let long = -i64::from(i32::MAX) / 7;
    let extremes = [
        i16::MIN.into(),
        i16::MAX.into(),
        i32::MIN.into(),
        i32::MAX.into(),
    ];
    for cell in [[short + 1, short, short - 1, long], extremes, [long - 1; 4]].concat() {
        for lane in [0, 7, 8, LANES - 1] {
            // These have the same width of cell, so that they join the stack.
            let mut others = [-1; 15];
            others[14] = cell.abs() - 1;
            let mut grids = vec![Grid::new(3, 5, &others).unwrap(); LANES];
            grids[lane] = Grid::new(3, 5, &[cell; 15]).unwrap();
            assert_batch_matches_reference(&grids);
        }
    }
}

#[test]
fn a_deep_loss_in_the_last_band_is_noticed() {
    let shape = Shape::new(BAND_ROOMS / 8 + 1, 8);
    let mut cells = vec![-1_i16; shape.cells() as usize];
    cells[0] = i16::MIN;
    let expected = 1 + 32768 + (shape.rows + shape.cols - 2) as i64;
    for kernel in Kernel::available().into_iter().skip(1) {
        let found = StackSolver::new().solve(kernel, shape, &[&cells[..]; LANES]);
        assert_eq!(found, Some([expected; LANES]), "{kernel}");
    }
}

#[test]
fn a_remembered_answer_serves_only_the_same_view() {
    let engine = Engine::new();
    for loss in [9, 99_999] {
        let grid = Grid::new(2, 3, &[0, -loss, 0, 0, 0, 0]).unwrap();
        let copy = grid.clone();
        let one_row = View::new(grid.view().cells, Shape::new(1, 6));
        let mut solver = Solver::new(&engine);
        solver.remember(grid.view(), 77);
        assert_eq!(solver.min_health(&grid.view()), Ok(77));
        assert_eq!(solver.min_health(&copy.view()), Ok(1));
        assert_eq!(solver.min_health(&one_row), Ok(loss + 1));
    }
}
