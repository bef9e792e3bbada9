//! Line ends: LF, CRLF, a lone CR, and the CR CR LF that Python's `csv` writes on Windows.

use fearless_simd::prelude::*;
use fearless_simd::u8x64;
use memchr::{memchr_iter, memchr2, memrchr2};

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
    text[end..]
        .iter()
        .any(|&byte| byte != b'\r')
        .then(|| skip_end(text, end))
}

/// Each line from `at` on, with its offset and without its terminator.
pub(crate) fn from(text: &[u8], mut at: usize) -> impl Iterator<Item = (usize, &[u8])> + Clone {
    std::iter::from_fn(move || {
        let (start, end) = (at, end(text, at));
        at = skip_end(text, end);
        (start < text.len()).then(|| (start, &text[start..end]))
    })
}

/// How many lines end in `text`.
pub(crate) fn count(text: &[u8]) -> u64 {
    let is_lone = |&at: &usize| skip_end(text, at) == at + 1;
    (memchr_iter(b'\n', text).count() + memchr_iter(b'\r', text).filter(is_lone).count()) as u64
}

/// What one quick pass tells of a long text.
pub(crate) struct Census {
    pub lines: u64,
    pub is_ascii: bool,
}

pub(crate) fn census(kernel: Kernel, text: &[u8]) -> Census {
    let (body, tail) = text.split_at(text.len().saturating_sub(1) / 64 * 64);
    match dispatch_wide!(kernel, simd => census_of_body(simd, body, &text[text.len().min(1)..]), else None)
    {
        Some(body) => Census {
            lines: body.lines + count(tail),
            is_ascii: body.is_ascii && tail.is_ascii(),
        },
        None => Census {
            lines: count(text),
            is_ascii: text.is_ascii(),
        },
    }
}

/// `next` holds the byte after each of `body`. `None` if a CR stands before anything but an LF.
#[inline(always)]
fn census_of_body<S: Simd>(simd: S, body: &[u8], next: &[u8]) -> Option<Census> {
    let zero = u8x64::splat(simd, 0);
    let (mut lines, mut bits, mut odd_returns) = (0, zero, zero);
    // A lane counts to 255 at most.
    for (block, next) in body.chunks(255 * 64).zip(next.chunks(255 * 64)) {
        let mut feeds = zero;
        for (bytes, next) in block.as_chunks().0.iter().zip(next.as_chunks().0) {
            let (bytes, next) = (
                u8x64::load_array_ref(simd, bytes),
                u8x64::load_array_ref(simd, next),
            );
            feeds -= bytes.simd_eq(b'\n').to_vector().bitcast::<u8x64<S>>();
            odd_returns |= (bytes.simd_eq(b'\r') & !next.simd_eq(b'\n'))
                .to_vector()
                .bitcast::<u8x64<S>>();
            bits |= bytes;
        }
        lines += feeds
            .as_slice()
            .iter()
            .map(|&count| u64::from(count))
            .sum::<u64>();
    }
    (odd_returns.reduce_max() == 0).then_some(Census {
        lines,
        is_ascii: bits.reduce_max().is_ascii(),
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

/// Skips up to eight spaces, with no branch on their number.
#[inline(always)]
pub(crate) fn skip_few_spaces(text: &[u8], at: usize) -> usize {
    let word = text[at..]
        .first_chunk()
        .map_or(0, |&bytes| u64::from_le_bytes(bytes));
    at + (word ^ u64::from_le_bytes([b' '; 8])).trailing_zeros() as usize / 8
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
    #[test]
    fn every_kind_of_line_end_counts_once() {
        let text = b"a\nb\r\nc\rd\r\r\ne\r\rf";
        let lines: Vec<_> = super::from(text, 0).map(|(_, line)| line).collect();
        assert_eq!(lines, [b"a".as_slice(), b"b", b"c", b"d", b"e", b"", b"f"]);
        assert_eq!(super::count(text), 6);
        assert_eq!(super::complete(b"a\nb\r\r"), b"a\n");
    }
}
