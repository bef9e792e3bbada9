//! Watches long work from another thread, and cancels it after a second.

use std::thread;
use std::time::Duration;

use dungeondp::{Engine, ErrorKind, GridView, Progress, Result};

fn main() -> Result<()> {
    // With strides of 0 one cell stands for a trillion rooms.
    let cell = (-1_i16).to_le_bytes();
    let grid = GridView::from_bytes(&cell, "<i2".parse()?, 0, [1_000_000; 2], [0, 0])?;

    let progress = Progress::new();
    let engine = Engine::new().with_progress(progress.clone());
    thread::spawn(move || {
        for _ in 0..5 {
            thread::sleep(Duration::from_millis(200));
            let cells = progress.cells();
            println!("{} of {} cells", cells.done, cells.total.unwrap_or(0));
        }
        progress.cancel();
    });

    match engine.solver().min_health(grid) {
        Ok(min_health) => println!("least health: {min_health}"),
        Err(error) if error.kind() == ErrorKind::Cancelled => println!("cancelled"),
        Err(error) => return Err(error),
    }
    Ok(())
}
