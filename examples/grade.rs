//! Grades a model's replies to generated dungeons.

use dungeondp::{Claim, Engine, Grid, Recipe, Result};

/// Stands in for a model. It walks along the top row and then down, which is often not best.
fn reply_to(grid: &Grid) -> String {
    let right = "R".repeat(grid.cols() - 1);
    let down = "D".repeat(grid.rows() - 1);
    right + &down
}

fn main() -> Result<()> {
    let engine = Engine::new();
    let recipe = Recipe::new(1).with_size("2-4x2-4")?;
    for grid in engine.generate(&recipe, 0..5)? {
        let grid = grid?;
        let reply = reply_to(&grid);
        let grade = engine.grade(&grid, &Claim::from_text(&reply))?;
        let reason = grade.reason.unwrap_or_default();
        println!("{grid}\n  {reply}: {} {reason}", grade.verdict);
    }
    Ok(())
}
