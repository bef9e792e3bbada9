//! Finds a file's hardest dungeon on all cores: `cargo run --example hardest -- FILE`.

use dungeondp::{Engine, Reader};

fn main() -> dungeondp::Result<()> {
    let path = std::env::args().nth(1);
    let reader = Reader::open(path.as_deref().unwrap_or("data/puzzles.jsonl"))?;
    let mut hardest = None;
    let summary = Engine::new().map(
        reader,
        |record, solver| Ok((solver.min_health(record.grid()?)?, record.id().into_owned())),
        |result| {
            match result {
                Ok(dungeon) => hardest = hardest.take().max(Some(dungeon)),
                Err(error) => eprintln!("{error}"),
            }
            Ok(())
        },
    )?;
    if let Some((min_health, id)) = hardest {
        println!(
            "of {} dungeons, {id} needs most: {min_health}",
            summary.done
        );
    }
    Ok(())
}
