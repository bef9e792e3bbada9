//! Runs a command on one dungeon that is too large to hold.

use std::ffi::OsString;
use std::iter;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::case::Outcome;
use super::launcher::Allowance;
use super::process::{CpuTotal, Process, Reservations};
use super::runner::answers_of;
use crate::error::{At, Result, shown};
use crate::grid::Rect;
use crate::grid::cells::Cells;
use crate::grid::source::{Source, stretches};
use crate::runtime::engine::Engine;
use crate::sys::{cleanup, process};
use crate::write::GridStyle;

/// The cells that are spelled at once.
const STRETCH: usize = 1 << 16;

/// What a command made of a dungeon, and what that took.
pub(crate) struct Streamed {
    pub outcome: Outcome,
    /// From its start to its end, so with the time in which it reads.
    pub elapsed: Duration,
    pub cpu: Duration,
    /// `None` where the system does not tell.
    pub peak_memory: Option<u64>,
}

/// Writes the dungeon to the command as judge text, as fast as it reads.
pub(crate) fn stream_to(
    engine: &Engine,
    words: &[OsString],
    dungeon: Arc<dyn Source>,
    allowance: Allowance,
) -> Result<Streamed> {
    let _kills_orphans = cleanup::register(process::adopt_orphans());
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]);
    let started = Instant::now();
    let mut process = Process::start(command, allowance, Reservations::Free, &CpuTotal::default())
        .at(format_args!("cannot start {}", shown(Path::new(&words[0]))))?;

    process.send_all(judge_text(engine, dungeon));
    process.close_input();
    let attempt = answers_of(&mut process, 1, allowance)?;
    let elapsed = started.elapsed();
    let usage = process.end();
    Ok(Streamed {
        outcome: attempt.only_outcome(),
        elapsed,
        cpu: usage.cpu,
        peak_memory: usage.peak_memory,
    })
}

/// The text in pieces, each made when it is asked for. It ends early if a cell cannot be loaded.
fn judge_text(
    engine: &Engine,
    dungeon: Arc<dyn Source>,
) -> impl Iterator<Item = Arc<[u8]>> + Send + use<> {
    let shape = dungeon.shape();
    let sizes = format!("{} {}\n", shape.rows, shape.cols);
    let monitor = Arc::clone(&engine.monitor);
    let mut cells = Cells::default();
    let mut text = Vec::new();
    let spell = move |stretch: Rect| {
        let view = dungeon.fetch(&stretch, &mut cells).ok()?;
        text.clear();
        GridStyle::Lines(b' ').part(&view, &stretch, shape, &mut text);
        monitor.input.advance(text.len() as u64);
        Some(text.as_slice().into())
    };
    iter::once(sizes.into_bytes().into()).chain(stretches(shape, STRETCH).map_while(spell))
}
