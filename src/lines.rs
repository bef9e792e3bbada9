//! Line ends: LF, CRLF, a lone CR, and the CR CR LF that Python's `csv` writes on Windows.

use memchr::{memchr_iter, memchr2, memrchr2};

use crate::simd::Kernel;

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
    count_with(Kernel::SCALAR, text)
}

/// [`count`] for long text. One pass finds the LFs, and whether any CR needs a closer look.
pub(crate) fn count_with(kernel: Kernel, text: &[u8]) -> u64 {
    let (blocks, tail) = text.as_chunks::<4096>();
    let (mut feeds, mut returns) = (0, 0);
    kernel.vectorize(#[inline(always)] || {
        for block in blocks {
            let (mut counts, mut seen) = ([0u8; 64], [0u8; 64]);
            for bytes in block.as_chunks::<64>().0 {
                for lane in 0..64 {
                    counts[lane] += u8::from(bytes[lane] == b'\n');
                    seen[lane] |= if bytes[lane] == b'\r' { !0 } else { 0 };
                }
            }
            feeds += counts.iter().map(|&count| usize::from(count)).sum::<usize>();
            returns |= seen.iter().fold(0, |any, seen| any | seen);
        }
    });
    let from = if returns == 0 { text.len() - tail.len() } else { 0 };
    let lone_returns = memchr_iter(b'\r', &text[from..]).filter(|at| skip_end(text, from + at) == from + at + 1);
    (feeds + memchr_iter(b'\n', tail).count() + lone_returns.count()) as u64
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
    skip(text, at, |byte| matches!(byte, b' ' | b'\t' | b'\n' | b'\r'))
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
