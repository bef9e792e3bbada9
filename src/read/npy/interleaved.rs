//! A stack in Fortran order, which holds the first room of every grid, then the second of each.

use std::ops::Range;

use super::stack::Stack;
use crate::error::Result;
use crate::runtime::engine::Engine;
use crate::sys::disk::Stored;

/// Bytes that are worth a read of their own. A gap of this size is cheaper to read than to skip.
const LEAST_RUN: u64 = 2 << 10;
/// Bytes that are dealt out to their grids at once, so that they stay in the first cache.
const BLOCK: usize = 32 << 10;

/// How many grids to read in one pass over the file: enough to fill a read, as memory allows.
pub(super) fn grids_per_pass(stack: &Stack, engine: &Engine) -> u64 {
    let in_memory = (engine.memory as u128 / 16 / stack.grid_bytes().max(1)) as u64;
    let per_thread = stack.count.div_ceil(engine.threads as u64);
    let per_read = LEAST_RUN / stack.dtype.size as u64;
    per_read.min(per_thread).min(in_memory)
}

/// Fills `out` with some grids of the stack at `offset`, one after another.
pub(super) fn read(
    file: &Stored,
    offset: u64,
    stack: &Stack,
    grids: Range<u64>,
    out: &mut [u8],
) -> Result<()> {
    let size = stack.dtype.size;
    let run = (grids.end - grids.start) as usize * size;
    let room_bytes = stack.count * size as u64;
    let skips_gaps = room_bytes - run as u64 > LEAST_RUN;
    let pitch = if skips_gaps { run } else { room_bytes as usize };

    let rooms = stack.shape.cells() as usize;
    let rooms_per_block = BLOCK.div_ceil(pitch);
    let mut block = Vec::new();
    for first in (0..rooms).step_by(rooms_per_block) {
        let count = rooms_per_block.min(rooms - first);
        let start = offset + first as u64 * room_bytes + grids.start * size as u64;
        block.resize((count - 1) * pitch + run, 0);
        if skips_gaps {
            for (room, run) in (0..).zip(block.chunks_mut(run)) {
                file.read_at(start + room * room_bytes, run)?;
            }
        } else {
            file.read_at(start, &mut block)?;
        }
        for (index, grid) in out.chunks_mut(rooms * size).enumerate() {
            let items = &block[index * size..];
            let part = &mut grid[first * size..][..count * size];
            match size {
                1 => pick::<1>(items, pitch, part),
                2 => pick::<2>(items, pitch, part),
                4 => pick::<4>(items, pitch, part),
                _ => pick::<8>(items, pitch, part),
            }
        }
    }
    Ok(())
}

/// Copies one item of every `pitch` bytes.
fn pick<const SIZE: usize>(items: &[u8], pitch: usize, out: &mut [u8]) {
    let (slots, _) = out.as_chunks_mut::<SIZE>();
    for (index, slot) in slots.iter_mut().enumerate() {
        slot.copy_from_slice(&items[index * pitch..][..SIZE]);
    }
}
