//! The vector kernel for a stack of dungeons of one shape, one a lane.
//!
//! A few rows at a time are transposed, so that each room becomes a vector with that room of every
//! dungeon. The plain rolling row then runs on those vectors.

use fearless_simd::prelude::*;

use super::rule::{Backward, Int, Rule};
use super::transpose::{self, BLOCK, Blocks};
use crate::grid::Shape;
use crate::grid::cells::Cell;
use crate::sys::simd::{Kernel, arch, array_of, dispatch};

/// Dungeons in a stack.
pub(super) const LANES: usize = 16;
/// Rooms that are transposed at once. They should stay in the first-level cache.
pub(super) const BAND_ROOMS: usize = 512;

/// The cells of each dungeon, row after row.
pub(super) type Stack<'a, T> = [&'a [T]; LANES];

/// One value for each dungeon. It is aligned, so that no vector straddles two cache lines.
#[derive(Clone, Copy)]
#[repr(align(32))]
pub(super) struct Lanes<T>([T; LANES]);

/// A type of cell that a stack can have.
pub(super) trait StackCell: Cell + Int {
    /// Lanes that are wide enough whatever the cells are.
    type Wide: Int;

    /// The block at `start` of each dungeon, as one value a lane for each of its rooms.
    fn transposed<S: Simd>(simd: S, stack: &Stack<'_, Self>, start: usize) -> [Lanes<Self>; BLOCK];
}

impl StackCell for i16 {
    type Wide = i32;

    #[inline(always)]
    fn transposed<S: Simd>(simd: S, stack: &Stack<'_, i16>, start: usize) -> [Lanes<i16>; BLOCK] {
        let [first, second] = blocks(stack, start);
        let rooms = transpose::narrow_columns(simd, first, second);
        array_of(|index| Lanes(bytemuck::cast(rooms[index].to_array())))
    }
}

impl StackCell for i32 {
    type Wide = i64;

    #[inline(always)]
    fn transposed<S: Simd>(simd: S, stack: &Stack<'_, i32>, start: usize) -> [Lanes<i32>; BLOCK] {
        let [first, second] = blocks(stack, start);
        let first = transpose::columns_32(simd, first);
        let second = transpose::columns_32(simd, second);
        let mut rooms = [Lanes([0; LANES]); BLOCK];
        for (index, room) in rooms.iter_mut().enumerate() {
            *room = Lanes(first[index].combine(second[index]).to_array());
        }
        rooms
    }
}

/// The block at `start` of the first eight dungeons, and of the last eight.
#[inline(always)]
fn blocks<'a, T: Int>(stack: &Stack<'a, T>, start: usize) -> [Blocks<'a, T>; 2] {
    let block = |lane: usize| {
        stack[lane][start..start + BLOCK]
            .first_chunk()
            .expect("a block")
    };
    [array_of(block), array_of(|lane| block(8 + lane))]
}

/// Solves stacks with one type of cell in the same buffers.
pub(super) struct StackSolver<T: StackCell> {
    band: Vec<Lanes<T>>,
    narrow_needs: Vec<Lanes<T>>,
    wide_needs: Vec<Lanes<T::Wide>>,
}

impl<T: StackCell> StackSolver<T> {
    pub fn new() -> Self {
        Self {
            band: Vec::new(),
            narrow_needs: Vec::new(),
            wide_needs: Vec::new(),
        }
    }

    /// The least health of each dungeon, or `None` if the kernel has no vectors.
    ///
    /// The shape must have at least [`BLOCK`] rooms, and no side longer than [`BAND_ROOMS`].
    pub fn solve(
        &mut self,
        kernel: Kernel,
        shape: Shape,
        stack: &Stack<'_, T>,
    ) -> Option<[i64; LANES]> {
        self.band
            .resize(BAND_ROOMS + BLOCK, Lanes([T::ZERO; LANES]));
        let narrow = in_lanes(kernel, shape, stack, &mut self.band, &mut self.narrow_needs);
        narrow.or_else(|| in_lanes(kernel, shape, stack, &mut self.band, &mut self.wide_needs))
    }
}

fn in_lanes<T: StackCell, N: Int>(
    kernel: Kernel,
    shape: Shape,
    stack: &Stack<'_, T>,
    band: &mut [Lanes<T>],
    needs: &mut Vec<Lanes<N>>,
) -> Option<[i64; LANES]> {
    needs.clear();
    needs.resize(shape.cols - 1, Lanes([N::MAX; LANES]));
    needs.push(Lanes([N::ZERO; LANES]));
    dispatch!(kernel, simd => sweep(simd, shape, stack, band, needs), else None)
}

/// Sweeps from the needs below the last row. It gives up if lanes of `N` might be too narrow.
///
/// A route has `rows + cols - 1` rooms, and each adds at most the deepest loss to the need. So that
/// product bounds every need. A gain cannot overflow, because it is taken from a need that is not
/// negative.
#[inline(always)]
fn sweep<S: Simd, T: StackCell, N: Int>(
    simd: S,
    shape: Shape,
    stack: &Stack<'_, T>,
    band: &mut [Lanes<T>],
    needs: &mut [Lanes<N>],
) -> Option<[i64; LANES]> {
    let Shape { rows, cols } = shape;
    let rooms = rows * cols;
    // With equal lengths, one bounds check serves all lanes.
    let stack = &array_of(|lane| &stack[lane][..rooms]);
    let band_rooms = BAND_ROOMS / cols * cols;
    let mut end = rooms;
    while end > 0 {
        let start = end.saturating_sub(band_rooms);
        let deepest_loss = -load_band(simd, stack, start, end, band).exact();
        if deepest_loss * (rows + cols - 1) as i128 > N::MAX.exact() {
            return None;
        }
        // Each room waits for the one to its right, so two rows at once keep the processor busier
        // than one.
        let mut rest = &band[..end - start];
        while rest.len() >= 2 * cols {
            rest = sweep_last_rows::<2, T, N>(rest, needs);
        }
        if !rest.is_empty() {
            sweep_last_rows::<1, T, N>(rest, needs);
        }
        end = start;
    }
    Some(array_of(|lane| needs[0].0[lane].exact() as i64 + 1))
}

/// Puts rooms `start..end` at the start of `band`. Returns a value that is no higher than any of
/// their cells.
#[inline(always)]
fn load_band<S: Simd, T: StackCell>(
    simd: S,
    stack: &Stack<'_, T>,
    start: usize,
    end: usize,
    band: &mut [Lanes<T>],
) -> T {
    let last_block = stack[0].len() - BLOCK;
    // A tall dungeon goes on with the rows above. After a small one, an array goes on with the next
    // stack.
    let ahead = match stack[0].len() {
        rooms @ ..=BAND_ROOMS => (LANES * rooms) as isize,
        _ => -(BAND_ROOMS as isize),
    };
    let mut lowest = Lanes([T::ZERO; LANES]);
    for block in (start..end).step_by(BLOCK) {
        // Nothing may be read past a dungeon's end, so its last block overlaps the one before.
        let block = block.min(last_block);
        // A cache line lasts several blocks, so the lanes take turns to be prefetched.
        let due = 2 * size_of::<T>();
        for cells in &stack[block / BLOCK * due % LANES..][..due] {
            arch::prefetch(cells.as_ptr().wrapping_add(block).wrapping_offset(ahead));
        }
        let rooms = T::transposed(simd, stack, block);
        let slots = &mut band[block - start..][..BLOCK];
        for (index, room) in rooms.iter().enumerate() {
            slots[index] = *room;
            for lane in 0..LANES {
                lowest.0[lane] = lowest.0[lane].min(room.0[lane]);
            }
        }
    }
    let mut lowest_of_all = T::ZERO;
    for cell in lowest.0 {
        lowest_of_all = lowest_of_all.min(cell);
    }
    lowest_of_all
}

/// Sweeps the last `ROWS` rows of `band`, and returns the rest.
#[inline(always)]
fn sweep_last_rows<'a, const ROWS: usize, T: Cell, N: Int>(
    band: &'a [Lanes<T>],
    needs: &mut [Lanes<N>],
) -> &'a [Lanes<T>] {
    let cols = needs.len();
    let rows: [_; ROWS] = array_of(|index| &band[band.len() - (index + 1) * cols..][..cols]);
    let mut rights = [Lanes([N::MAX; LANES]); ROWS];
    for col in (0..cols).rev() {
        let mut below = needs[col];
        for index in 0..ROWS {
            let right = &mut rights[index];
            for lane in 0..LANES {
                let cell = N::of(rows[index][col].0[lane].wide());
                right.0[lane] = Backward::step(below.0[lane], right.0[lane], cell);
            }
            below = *right;
        }
        needs[col] = below;
    }
    &band[..band.len() - ROWS * cols]
}
