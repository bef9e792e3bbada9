//! The vector kernel that makes its own cells, so that none is stored, loaded or transposed.
//!
//! A step computes one anti-diagonal of a strip of `DEPTH` vectors. Lane `l` of vector `k` owns row
//! `l * DEPTH + k`, so the row before it is the same lane of the vector before, and only the first
//! vector takes values from other lanes. Rows, columns and diagonals are counted from the corner
//! where the sweep starts.

use fearless_simd::prelude::*;

use super::rule;
use crate::grid::hashed::{CELL_FACTOR, Formula, RowHash};
use crate::sys::simd::{Kernel, arch, dispatch_wide, unroll_eight};

/// Vectors in a strip. Their values stay in registers, of which AVX2 has sixteen.
const DEPTH: usize = 8;
/// The height of a strip in the widest vectors. A tile's height must be a multiple of it.
pub(super) const STRIP_ROWS: usize = 16 * DEPTH;

/// Like [`super::rule::reach`]. It also bounds how far the kernel moves a value from its true size.
#[inline(always)]
pub(super) fn reach(formula: &Formula) -> i128 {
    let mut lowest = 0;
    let mut highest = 0;
    for &low in &formula.lows {
        lowest = low.min(lowest);
        highest = low.max(highest);
    }
    let largest = i128::max(
        -i128::from(lowest),
        i128::from(highest) + i128::from(formula.count),
    );
    (formula.rows.len() + formula.columns.len()) as i128 * largest
}

/// Like [`super::scalar::sweep`], for a vector kernel.
///
/// The caller has proved that every value, with [`reach`] added, is below `i32::HUGE`.
pub(super) fn sweep(kernel: Kernel, mut formula: Formula, across: &mut [i32], side: &mut [i32]) {
    formula.rows.reverse();
    formula.columns.reverse();
    formula.lows.reverse();
    across.reverse();
    side.reverse();
    let zeros = zeros(&formula.lows);
    dispatch_wide!(
        kernel,
        simd => strips(simd, &formula, &zeros, across, side),
        else unreachable!("the scalar kernel is given no formula")
    );
    across.reverse();
    side.reverse();
}

/// What stands for zero on each diagonal, from the one just before the first.
///
/// Every route crosses each diagonal once. So the diagonal's lowest value need not be added to each
/// of its cells: it is enough to move the zero from which all its values count.
fn zeros(lows: &[i32]) -> Vec<i32> {
    let mut zeros = vec![0; lows.len() + 1];
    let mut sum = 0;
    for (zero, &low) in zeros[1..].iter_mut().zip(lows) {
        sum += low;
        *zero = sum;
    }
    zeros
}

/// Adds `sign` times its zero to each value but the walls.
#[inline(always)]
fn shift(values: &mut [i32], zeros: &[i32], sign: i32) {
    for (value, &zero) in values.iter_mut().zip(zeros) {
        *value += if *value == rule::wall::<i32>() {
            0
        } else {
            sign * zero
        };
    }
}

#[inline(always)]
fn strips<S: Simd>(
    simd: S,
    formula: &Formula,
    zeros: &[i32],
    across: &mut [i32],
    side: &mut [i32],
) {
    let height = S::i32s::LEN * DEPTH;
    let columns = skewed(simd, &formula.columns, height);
    let cols = across.len();
    shift(across, zeros, 1);
    shift(side, zeros, 1);
    for (index, side) in side.chunks_exact_mut(height).enumerate() {
        let first_row = index * height;
        let mut strip = Strip::new(simd, &formula.rows[first_row..], formula.count, side);
        strip.sweep(&columns, &zeros[first_row + 1..], across);
        strip.store(side);
    }
    shift(across, &zeros[side.len()..], -1);
    shift(side, &zeros[cols..], -1);
}

/// The hashes of the columns as the lanes meet them: vector `k` takes item `DEPTH + step - k`.
#[inline(always)]
fn skewed<S: Simd>(simd: S, columns: &[u32], height: usize) -> Vec<S::u32s> {
    let steps = columns.len() + height - 1;
    let mut skewed = Vec::with_capacity(DEPTH + steps);
    skewed.resize(DEPTH, S::u32s::splat(simd, 0));
    for step in 0..steps {
        let entering = columns.get(step).copied().unwrap_or(0);
        skewed.push(skewed[step].shift_elements_right::<1>(entering));
    }
    skewed
}

/// The rows that are swept together.
struct Strip<S: Simd> {
    simd: S,
    /// The latest value of each row.
    values: [S::i32s; DEPTH],
    masks: [S::u32s; DEPTH],
    factors: [S::u32s; DEPTH],
    count: S::u32s,
}

impl<S: Simd> Strip<S> {
    const LANES: usize = S::i32s::LEN;
    const HEIGHT: usize = Self::LANES * DEPTH;

    #[inline(always)]
    fn new(simd: S, rows: &[RowHash], count: u32, side: &[i32]) -> Self {
        let mut values = [S::i32s::splat(simd, 0); DEPTH];
        let mut masks = [S::u32s::splat(simd, 0); DEPTH];
        let mut factors = masks;
        for row in 0..Self::HEIGHT {
            values[row % DEPTH][row / DEPTH] = side[row];
            masks[row % DEPTH][row / DEPTH] = rows[row].mask;
            factors[row % DEPTH][row / DEPTH] = rows[row].factor;
        }
        Self {
            simd,
            values,
            masks,
            factors,
            count: S::u32s::splat(simd, count),
        }
    }

    #[inline(always)]
    fn store(&self, side: &mut [i32]) {
        for (row, value) in side.iter_mut().enumerate() {
            *value = self.values[row % DEPTH][row / DEPTH];
        }
    }

    #[inline(always)]
    fn sweep(&mut self, columns: &[S::u32s], zeros: &[i32], across: &mut [i32]) {
        let cols = across.len();
        let ramp = Self::HEIGHT - 1;
        let first_rows = S::i32s::from_fn(self.simd, |lane| (lane * DEPTH) as i32);
        // A copy that no variable indexes can live in registers.
        let mut values = self.values;
        let mut step = 0;
        while step < cols + ramp {
            if (ramp..cols).contains(&step) {
                for step in ramp..cols {
                    values = self.step(values, &columns[step..], zeros[step], across[step]);
                    across[step - ramp] = values[DEPTH - 1][Self::LANES - 1];
                }
                step = cols;
            }
            // On the ramps some rows lie outside the tile, and keep their values.
            let entering = across[step.min(cols - 1)];
            let next = self.step(values, &columns[step..], zeros[step], entering);
            for k in 0..DEPTH {
                let col = -first_rows + (step as i32 - k as i32);
                let is_inside = col.cast_unsigned().simd_lt(cols as u32);
                values[k] = is_inside.select(next[k], values[k]);
            }
            if let Some(col) = step.checked_sub(ramp) {
                across[col] = values[DEPTH - 1][Self::LANES - 1];
            }
            step += 1;
        }
        self.values = values;
    }

    /// The values on the next diagonal. `entering` is the value beside its room in the first row.
    #[inline(always)]
    fn step(
        &self,
        values: [S::i32s; DEPTH],
        columns: &[S::u32s],
        zero: i32,
        entering: i32,
    ) -> [S::i32s; DEPTH] {
        let columns = &columns[..=DEPTH];
        let zero = S::i32s::splat(self.simd, zero);
        let mut next = values;
        let before_first = values[DEPTH - 1].shift_elements_right::<1>(entering);
        unroll_eight!(k => {
            // This is `cell_bits`, lane by lane.
            let bits = (columns[DEPTH - k] ^ self.masks[k]) * self.factors[k];
            let bits = (bits ^ (bits >> 16)) * CELL_FACTOR;
            let cells = arch::high_products_32::<S>(bits, self.count).cast_signed();
            let before = k.checked_sub(1).map_or(before_first, |k| values[k]);
            next[k] = rule::step_lanes(values[k], before, cells, zero);
        });
        next
    }
}
