//! The one place where bytes become text.

use std::borrow::Cow;
use std::io::Read;

/// The byte-order mark in UTF-8. Files that were joined with `cat` have one at each joint.
pub(crate) const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// Reads an input that starts with a byte-order mark as UTF-8, without the mark.
pub(crate) fn without_mark(input: impl Read) -> impl Read {
    encoding_rs_io::DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(input)
}

/// Reads UTF-8 as it is, and every other byte as Windows-1252.
///
/// No encoding is guessed, so each part of a file reads the same alone as in the whole.
pub(crate) fn utf8(bytes: &[u8]) -> Cow<'_, str> {
    if let Ok(text) = simdutf8::basic::from_utf8(bytes) {
        return text.into();
    }
    let mut text = String::with_capacity(bytes.len());
    for piece in bytes.utf8_chunks() {
        let (others, _) = encoding_rs::WINDOWS_1252.decode_without_bom_handling(piece.invalid());
        text.extend([piece.valid(), &others]);
    }
    text.into()
}

/// What the start of an input says of its encoding.
pub(crate) enum Mark {
    /// It can be read as it is, after a mark of this length, which may be 0.
    Utf8(usize),
    /// It must go through [`without_mark`].
    Utf16,
}

pub(crate) fn mark(start: &[u8]) -> Mark {
    match encoding_rs::Encoding::for_bom(start) {
        Some((encoding, _)) if encoding != encoding_rs::UTF_8 => Mark::Utf16,
        Some((_, len)) => Mark::Utf8(len),
        None => Mark::Utf8(0),
    }
}
