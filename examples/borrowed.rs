//! Works on many grids in one flat buffer, such as an `ndarray::Array3`'s, without copying them.

use dungeondp::{Engine, GridView, Result};

const SIDE: usize = 8;
const COUNT: usize = 10_000;

fn main() -> Result<()> {
    let cell = |index: usize| (index * index % 1009 % 41) as i16 - 25;
    let stack: Vec<i16> = (0..COUNT * SIDE * SIDE).map(cell).collect();
    let grid_at = |index: usize| {
        let cells = &stack[index * SIDE * SIDE..][..SIDE * SIDE];
        GridView::new(SIDE, SIDE, cells)
    };
    let engine = Engine::new();

    // One at a time, on this thread.
    let solution = engine.solver().solve(grid_at(0)?)?;
    println!(
        "the first needs {} by {}",
        solution.min_health, solution.route
    );

    // All the answers, on all cores.
    let mut answers = vec![0; COUNT];
    for (index, error) in engine.min_healths_into(&mut answers, grid_at)? {
        eprintln!("grid {index}: {error}");
    }
    println!("together they need {}", answers.iter().sum::<i64>());

    // Any other work, on all cores.
    let ratings = engine.map_indices(COUNT, |index, solver| solver.rate(grid_at(index)?))?;
    let mut unique = 0;
    for rating in ratings {
        if rating?.unique_route {
            unique += 1;
        }
    }
    println!("{unique} of {COUNT} have only one best route");
    Ok(())
}
