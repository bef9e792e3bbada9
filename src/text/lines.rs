//! Line ends: LF, CRLF, a lone CR, and the CR CR LF that Python's `csv` writes on Windows.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{mask8x64, u8x64};
use memchr::{memchr_iter, memchr2, memchr3, memrchr2};

use crate::sys::simd::{Kernel, dispatch_wide};

#[inline(always)]
pub(crate) fn is_end(byte: u8) -> bool {
    byte == b'\n' || byte == b'\r'
}

/// Where the line that holds `at` ends, before its terminator.
#[inline]
pub(crate) fn end(text: &[u8], at: usize) -> usize {
    memchr2(b'\n', b'\r', &text[at..]).map_or(text.len(), |found| at + found)
}

/// The first `mark` or line end from `at` on. It is made for one that is near, as in a table.
#[inline(always)]
pub(crate) fn end_or_mark(text: &[u8], mut at: usize, mark: u8) -> Option<usize> {
    const ONES: u64 = u64::MAX / 255;
    // For the first two words, a call of `memchr` would cost more than the search.
    for _ in 0..2 {
        let Some(&word) = text[at..].first_chunk() else {
            break;
        };
        let word = u64::from_le_bytes(word);
        // The first byte that is `wanted` borrows, and so gains its top bit.
        let find = |wanted: u8| {
            let differences = word ^ (ONES * u64::from(wanted));
            differences.wrapping_sub(ONES) & !differences & (ONES * 0x80)
        };
        let found = find(mark) | find(b'\n') | find(b'\r');
        if found != 0 {
            return Some(at + found.trailing_zeros() as usize / 8);
        }
        at += 8;
    }
    Some(at + memchr3(mark, b'\n', b'\r', &text[at..])?)
}

/// Where the line that holds `at` starts.
pub(crate) fn start(text: &[u8], at: usize) -> usize {
    memrchr2(b'\n', b'\r', &text[..at]).map_or(0, |found| found + 1)
}

/// Skips the terminator at `at`, if one is there.
#[inline(always)]
pub(crate) fn skip_end(text: &[u8], at: usize) -> usize {
    at + match text[at..] {
        [b'\n', ..] => 1,
        [b'\r', b'\n', ..] => 2,
        [b'\r', b'\r', b'\n', ..] => 3,
        [b'\r', ..] => 1,
        _ => 0,
    }
}

/// Where the line after the one that holds `at` starts.
#[inline]
pub(crate) fn next(text: &[u8], at: usize) -> usize {
    skip_end(text, end(text, at))
}

/// The lines of `text` that more input could not change.
pub(crate) fn complete(text: &[u8]) -> &[u8] {
    let undecided = text.iter().rev().take_while(|&&byte| byte == b'\r').count();
    &text[..start(text, text.len() - undecided)]
}

/// Where the first line ends, after its terminator, if more input could not change that.
pub(crate) fn first_end(text: &[u8]) -> Option<usize> {
    let end = end(text, 0);
    let may_go_on = text[end..].iter().all(|&byte| byte == b'\r');
    if may_go_on {
        return None;
    }
    Some(skip_end(text, end))
}

/// Each line from `at` on, with its offset and without its terminator.
pub(crate) fn from(text: &[u8], mut at: usize) -> impl Iterator<Item = (usize, &[u8])> + Clone {
    std::iter::from_fn(move || {
        if at >= text.len() {
            return None;
        }
        let start = at;
        let end = end(text, start);
        at = skip_end(text, end);
        Some((start, &text[start..end]))
    })
}

/// Where the first line starts that `is_wanted` accepts, in a stretch that may start inside a line.
/// The text before the first line end is therefore passed over.
pub(crate) fn find_later(stretch: &[u8], is_wanted: impl Fn(&[u8]) -> bool) -> Option<usize> {
    let mut later = from(stretch, 0).skip(1);
    later
        .find(|(_, line)| is_wanted(line))
        .map(|(start, _)| start)
}

/// How many lines end in `text`.
pub(crate) fn count(text: &[u8]) -> u64 {
    let is_lone = |&at: &usize| skip_end(text, at) == at + 1;
    let feeds = memchr_iter(b'\n', text).count();
    let lone_returns = memchr_iter(b'\r', text).filter(is_lone).count();
    (feeds + lone_returns) as u64
}

/// What one quick pass tells of a long text.
pub(crate) struct Census {
    pub lines: u64,
    pub is_ascii: bool,
}

pub(crate) fn census(kernel: Kernel, text: &[u8]) -> Census {
    let quick = dispatch_wide!(kernel, simd => vector_census(simd, text), else None);
    quick.unwrap_or_else(|| Census {
        lines: count(text),
        is_ascii: text.is_ascii(),
    })
}

/// `None` if a CR stands before anything but an LF.
#[inline(always)]
fn vector_census<S: Simd>(simd: S, text: &[u8]) -> Option<Census> {
    // A lane counts to 255 at most, and a block that has a CR is read again from the cache.
    const BLOCK: usize = 255 * 64;

    // Loads that straddle two cache lines would halve the speed.
    let body_start = text.as_ptr().align_offset(64).min(text.len());
    let body_end = body_start + (text.len() - body_start).saturating_sub(1) / 64 * 64;
    let head = &text[..body_start];
    let tail = &text[body_end..];
    if has_lone_return(text, 0..body_start) {
        return None;
    }
    let mut lines = memchr_iter(b'\n', head).count() as u64 + count(tail);
    let mut all_bits = u8x64::splat(simd, 0);
    for start in (body_start..body_end).step_by(BLOCK) {
        let block = start..body_end.min(start + BLOCK);
        let mut feeds = u8x64::splat(simd, 0);
        let mut returns = mask8x64::splat(simd, false);
        for bytes in text[block.clone()].as_chunks().0 {
            let bytes = u8x64::load_array_ref(simd, bytes);
            feeds -= bytes.simd_eq(b'\n').to_vector().bitcast::<u8x64<S>>();
            returns |= bytes.simd_eq(b'\r');
            all_bits |= bytes;
        }
        if returns.any_true() && has_lone_return(text, block) {
            return None;
        }
        lines += feeds.iter().map(|&count| u64::from(count)).sum::<u64>();
    }
    let is_ascii = all_bits.reduce_max().is_ascii() && head.is_ascii() && tail.is_ascii();
    Some(Census { lines, is_ascii })
}

/// Whether a CR in `range` stands before anything but an LF.
#[inline(always)]
fn has_lone_return(text: &[u8], range: Range<usize>) -> bool {
    let following = text.get(range.start + 1..).unwrap_or_default();
    let is_last = range.end == text.len() && text[range.clone()].ends_with(b"\r");
    // No early exit, so that the loop is vectorised.
    let pairs = text[range].iter().zip(following);
    pairs.fold(is_last, |found, (&byte, &next)| {
        found | ((byte == b'\r') & (next != b'\n'))
    })
}

/// Skips the bytes from `at` on that `skips` accepts.
#[inline(always)]
pub(crate) fn skip(text: &[u8], mut at: usize, skips: impl Fn(u8) -> bool) -> usize {
    while at < text.len() && skips(text[at]) {
        at += 1;
    }
    at
}

/// Skips white space, line ends too.
#[inline(always)]
pub(crate) fn skip_space(text: &[u8], at: usize) -> usize {
    skip(text, at, |byte| {
        matches!(byte, b' ' | b'\t' | b'\n' | b'\r')
    })
}

/// A set of bytes. Looking one up costs no branch.
pub(crate) struct ByteSet([bool; 256]);

impl ByteSet {
    pub const fn of(mut bytes: &[u8]) -> Self {
        let mut set = [false; 256];
        while let [byte, rest @ ..] = bytes {
            set[*byte as usize] = true;
            bytes = rest;
        }
        Self(set)
    }

    /// The first byte of the set from `at` on, or the end of the text.
    #[inline(always)]
    pub fn find(&self, text: &[u8], at: usize) -> usize {
        skip(text, at, |byte| !self.0[usize::from(byte)])
    }
}

/// Skips white space within a line.
#[inline(always)]
pub(crate) fn skip_blanks(text: &[u8], at: usize) -> usize {
    skip(text, at, |byte| byte == b' ' || byte == b'\t')
}

/// The byte at `at`, or 0 past the end.
#[inline(always)]
pub(crate) fn byte(text: &[u8], at: usize) -> u8 {
    text.get(at).copied().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Dice;

    #[test]
    fn the_census_of_every_kernel_equals_a_plain_count() {
        let mut dice = Dice(5);
        for len in (0..260).chain(255 * 64 - 2..255 * 64 + 130).chain([40_000]) {
            let usual: &[u8] = dice.pick(&[&b"\n"[..], b"1,2\n", b"1,2,3\r\n", b"7"]);
            for odd in [b'7', b'\r', 0xe9] {
                let offset = dice.size(0, 63);
                let mut bytes: Vec<u8> = usual.iter().copied().cycle().take(offset + len).collect();
                let text = &mut bytes[offset..];
                if let Some(byte) = text.get_mut(dice.size(0, len)) {
                    *byte = odd;
                }
                for kernel in Kernel::available() {
                    let Census { lines, is_ascii } = census(kernel, text);
                    assert_eq!(
                        (lines, is_ascii),
                        (count(text), text.is_ascii()),
                        "{kernel}, {len}"
                    );
                }
            }
        }
    }

    #[test]
    fn the_first_mark_or_line_end_is_found_at_any_distance() {
        for distance in 0..30 {
            for byte in 0..=u8::MAX {
                let text = [&b";"[..], &b"\xbb:".repeat(15)[..distance], &[byte], b"::"].concat();
                let expected = b";\n\r".contains(&byte).then_some(1 + distance);
                assert_eq!(end_or_mark(&text, 1, b';'), expected);
            }
        }
    }

    #[test]
    fn every_kind_of_line_end_counts_once() {
        let text = b"a\nb\r\nc\rd\r\r\ne\r\rf";
        let lines: Vec<_> = from(text, 0).map(|(_, line)| line).collect();
        assert_eq!(lines, [b"a".as_slice(), b"b", b"c", b"d", b"e", b"", b"f"]);
        assert_eq!(count(text), 6);
        assert_eq!(complete(b"a\nb\r\r"), b"a\n");
    }
}
