//! Keeps the dungeons that need more than 6 health: `cargo run --example filter -- FILE`.

use dungeondp::{Engine, Format, Reader, Writer};

fn main() -> dungeondp::Result<()> {
    let path = std::env::args().nth(1);
    let reader = Reader::open(path.as_deref().unwrap_or("data/puzzles.csv"))?;
    let mut writer = Writer::new(std::io::stdout(), Format::Jsonl)?;
    let engine = Engine::new();
    for record in reader {
        let record = record?;
        let min_health = engine.min_health(record.grid())?;
        if min_health > 6 {
            writer.write(&record.with_field("min_health", min_health)?)?;
        }
    }
    writer.finish()
}
