//! The vector kernel for a stack of dungeons of one shape, one a lane.
//!
//! A few rows at a time are transposed, so that each room becomes a vector with that room of every
//! dungeon. The plain rolling row then runs on those vectors.

use fearless_simd::prelude::*;
use fearless_simd::{SimdIntElement, i16x16, i32x8, i32x16, i64x8};

use super::rule::{self, Int};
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
struct Lanes<T>([T; LANES]);

/// A type of cell that a stack can have.
pub(super) trait StackCell: Cell + Int + SimdIntElement {
    /// Lanes that are wide enough whatever the cells are.
    type Wide: Int + SimdIntElement;
    /// A cell of each dungeon.
    type Vector<S: Simd>: SimdInt<S, Element = Self>;
    /// It may have room for only some of the dungeons.
    type WideVector<S: Simd>: SimdInt<S, Element = Self::Wide>;

    /// A vector for each room of a block, from the first eight dungeons and the last eight.
    fn transposed<S: Simd>(simd: S, blocks: [Blocks<'_, Self>; 2]) -> [Self::Vector<S>; BLOCK];

    fn widened<S: Simd>(simd: S, cells: &[Self]) -> Self::WideVector<S>;
}

impl StackCell for i16 {
    type Wide = i32;
    type Vector<S: Simd> = i16x16<S>;
    type WideVector<S: Simd> = i32x16<S>;

    #[inline(always)]
    fn transposed<S: Simd>(simd: S, [first, second]: [Blocks<'_, i16>; 2]) -> [i16x16<S>; BLOCK] {
        let rooms = transpose::narrow_columns(simd, first, second);
        array_of(
            #[inline(always)]
            |index| rooms[index].bitcast(),
        )
    }

    #[inline(always)]
    fn widened<S: Simd>(simd: S, cells: &[i16]) -> i32x16<S> {
        let (first, second) = i16x16::from_slice(simd, cells).widen();
        first.combine(second)
    }
}

impl StackCell for i32 {
    type Wide = i64;
    type Vector<S: Simd> = i32x16<S>;
    type WideVector<S: Simd> = i64x8<S>;

    #[inline(always)]
    fn transposed<S: Simd>(simd: S, [first, second]: [Blocks<'_, i32>; 2]) -> [i32x16<S>; BLOCK] {
        let first = transpose::columns_32(simd, first);
        let second = transpose::columns_32(simd, second);
        array_of(
            #[inline(always)]
            |index| first[index].combine(second[index]),
        )
    }

    #[inline(always)]
    fn widened<S: Simd>(simd: S, cells: &[i32]) -> i64x8<S> {
        let (first, second) = i32x8::from_slice(simd, cells).widen();
        first.combine(second)
    }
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
        let band = &mut self.band[..];
        let needs = start_needs(&mut self.narrow_needs, shape.cols);
        let fits = dispatch!(kernel, simd => {
            sweep(simd, shape, stack, band, needs, #[inline(always)] |cells| {
                T::Vector::from_slice(simd, cells)
            })
        }, else false);
        if fits {
            return Some(answers(needs));
        }
        let needs = start_needs(&mut self.wide_needs, shape.cols);
        let fits = dispatch!(kernel, simd => {
            sweep(simd, shape, stack, band, needs, #[inline(always)] |cells| {
                T::widened(simd, cells)
            })
        }, else false);
        if fits { Some(answers(needs)) } else { None }
    }
}

/// The needs below the last row.
#[inline(always)]
fn start_needs<N: Int>(needs: &mut Vec<Lanes<N>>, cols: usize) -> &mut [Lanes<N>] {
    if needs.len() < cols {
        needs.resize(cols, Lanes([N::MAX; LANES]));
    }
    for need in &mut needs[..cols - 1] {
        need.0 = [N::MAX; LANES];
    }
    needs[cols - 1].0 = [N::ZERO; LANES];
    &mut needs[..cols]
}

#[inline(always)]
fn answers<N: Int>(needs: &[Lanes<N>]) -> [i64; LANES] {
    array_of(|lane| needs[0].0[lane].exact() as i64 + 1)
}

/// Sweeps in the vectors that `load` makes of cells, and says whether their lanes were surely wide
/// enough.
///
/// A route has `rows + cols - 1` rooms, and each adds at most the deepest loss to the need. So that
/// product bounds every need. A gain cannot overflow, because it is taken from a need that is not
/// negative.
#[inline(always)]
fn sweep<S: Simd, T: StackCell, V: SimdInt<S, Element: Int>>(
    simd: S,
    shape: Shape,
    stack: &Stack<'_, T>,
    band: &mut [Lanes<T>],
    needs: &mut [Lanes<V::Element>],
    load: impl Fn(&[T]) -> V + Copy,
) -> bool {
    let Shape { rows, cols } = shape;
    let rooms = rows * cols;
    // With equal lengths, one bounds check serves all lanes.
    let stack = &array_of(|lane| &stack[lane][..rooms]);
    let band_rooms = BAND_ROOMS / cols * cols;
    let mut end = rooms;
    while end > 0 {
        let start = end.saturating_sub(band_rooms);
        let deepest_loss = -load_band(simd, stack, start, end, band).exact();
        if deepest_loss * (rows + cols - 1) as i128 > <V::Element as Int>::MAX.exact() {
            return false;
        }
        // Each room waits for the one to its right, so two rows at once keep the processor busier
        // than one.
        let mut rest = &band[..end - start];
        while rest.len() >= 2 * cols {
            rest = sweep_last_rows::<2, S, T, V>(simd, rest, needs, load);
        }
        if !rest.is_empty() {
            sweep_last_rows::<1, S, T, V>(simd, rest, needs, load);
        }
        end = start;
    }
    true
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
    let rooms = stack[0].len();
    // A tall dungeon goes on with the rows above. After a small one, an array goes on with the next
    // stack.
    let ahead = if rooms > BAND_ROOMS {
        -(BAND_ROOMS as isize)
    } else {
        (LANES * rooms) as isize
    };
    let mut lowest = T::Vector::splat(simd, T::ZERO);
    for index in 0..(end - start).div_ceil(BLOCK) {
        // Nothing may be read past a dungeon's end, so its last block overlaps the one before.
        // A band has at least a block of rooms, so this never reaches before its start.
        let first = (start + index * BLOCK).min(rooms - BLOCK);
        // A cache line lasts several blocks, so the lanes take turns to be prefetched.
        let lanes_a_turn = 2 * size_of::<T>();
        for cells in &stack[index * lanes_a_turn % LANES..][..lanes_a_turn] {
            arch::prefetch(cells.as_ptr().wrapping_add(first).wrapping_offset(ahead));
        }
        let vectors = T::transposed(simd, blocks_at(stack, first));
        let slots = &mut band[first - start..][..BLOCK];
        for room in 0..BLOCK {
            lowest = lowest.min(vectors[room]);
            vectors[room].store_slice(&mut slots[room].0);
        }
    }
    lowest.reduce_min()
}

/// The block from room `first` on of the first eight dungeons, and of the last eight.
#[inline(always)]
fn blocks_at<'a, T: Int>(stack: &Stack<'a, T>, first: usize) -> [Blocks<'a, T>; 2] {
    let block = |lane: usize| {
        let cells = &stack[lane][first..first + BLOCK];
        cells.first_chunk().expect("it is a block long")
    };
    [array_of(block), array_of(|lane| block(8 + lane))]
}

/// Sweeps the last `ROWS` rows of `band`, and returns the rest.
#[inline(always)]
fn sweep_last_rows<'a, const ROWS: usize, S: Simd, T, V: SimdInt<S, Element: Int>>(
    simd: S,
    band: &'a [Lanes<T>],
    needs: &mut [Lanes<V::Element>],
    load: impl Fn(&[T]) -> V,
) -> &'a [Lanes<T>] {
    let cols = needs.len();
    let rows: [_; ROWS] = array_of(|index| &band[band.len() - (index + 1) * cols..][..cols]);
    let zero = V::splat(simd, V::Element::ZERO);
    for part in 0..LANES / V::LEN {
        let first = part * V::LEN;
        let mut rights = [V::splat(simd, <V::Element as Int>::MAX); ROWS];
        for col in (0..cols).rev() {
            let needs = &mut needs[col].0[first..][..V::LEN];
            let mut need = V::from_slice(simd, needs);
            for index in 0..ROWS {
                let cells = load(&rows[index][col].0[first..][..V::LEN]);
                need = rule::step_lanes(need, rights[index], cells, zero);
                rights[index] = need;
            }
            need.store_slice(needs);
        }
    }
    &band[..band.len() - ROWS * cols]
}
