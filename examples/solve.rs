//! Solves, rates and draws one dungeon: `cargo run --example solve -- '[[-2,-3],[4,-1]]'`.

use dungeondp::{Engine, Grid, Picture};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let grid: Grid = match std::env::args().nth(1) {
        Some(text) => text.parse()?,
        None => Grid::try_from([[-2, -3, 3], [-5, -10, 1], [10, 30, -5]])?,
    };
    let engine = Engine::new();
    println!("least health: {}", engine.min_health(&grid)?);
    println!("route: {}", engine.route(&grid)?);
    println!("rating: {}", serde_json::to_string(&engine.rate(&grid)?)?);

    let picture = engine.draw("example", &grid, Picture::Text)?;
    println!("{}", String::from_utf8(picture)?);
    Ok(())
}
