//! A hash of a dungeon's shape and cells, however they are stored. It picks a data set's splits, so it must never
//! change.

use crate::error::Result;
use crate::grid::cells::{Cell, Cells, typed};
use crate::grid::source::{Source, stretches};

/// Two unrelated 64-bit hashes, so that no two dungeons of any real set share one by chance.
pub(crate) fn fingerprint(source: &dyn Source) -> Result<u128> {
    #[inline(always)]
    fn absorb((one, other): (u64, u64), word: u64) -> (u64, u64) {
        let stir = |value: u64, by: u64| (value ^ (value >> 29)).wrapping_mul(by).rotate_left(32);
        (
            stir(one ^ word, 0x9e37_79b9_7f4a_7c15).wrapping_add(1),
            stir(other.wrapping_add(word), 0xd1b5_4a32_d192_ed03) ^ one,
        )
    }
    let (shape, mut buffer) = (source.shape(), Cells::default());
    let mut state = [shape.rows as u64, shape.cols as u64]
        .into_iter()
        .fold((0x243f_6a88_85a3_08d3, 0x1319_8a2e_0370_7344), absorb);
    for part in stretches(shape, 1 << 18) {
        for run in source.fetch(&part, &mut buffer)?.runs() {
            state = typed!(run, cells => cells.iter().map(|cell| cell.wide() as u64).fold(state, absorb));
        }
    }
    let (one, other) = [0, 0].into_iter().fold(state, absorb);
    Ok(u128::from(one) << 64 | u128::from(other))
}
