//! Takes off what wraps an input: gzip, zstd, and the encoding that a byte-order mark names.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use flate2::bufread::GzDecoder;

use super::ByteReader;
use crate::text::decode;

/// Archives inside archives.
const MOST_LAYERS: usize = 4;
/// What `zstd --long=31` needs. Only as much of the window is touched as the content fills.
const LARGEST_ZSTD_WINDOW: u32 = if usize::BITS > 32 { 31 } else { 30 };

#[derive(Clone, Copy)]
pub(super) enum Packing {
    Gzip,
    Zstd,
}

impl Packing {
    /// `magic` is the first four bytes, or all there are: an archive may be cut short inside them.
    pub fn of(magic: &[u8]) -> Option<Self> {
        match magic {
            [0x1f] | [0x1f, 0x8b, ..] => Some(Self::Gzip),
            [0x28] | [0x28, 0xb5] | [0x28, 0xb5, 0x2f] | [0x28, 0xb5, 0x2f, 0xfd] => {
                Some(Self::Zstd)
            }
            // pzstd starts with a skippable frame.
            [0x50..=0x5f, 0x2a, 0x4d, 0x18] => Some(Self::Zstd),
            _ => None,
        }
    }
}

/// The content of an input, with text in an encoding that keeps ASCII as it is.
pub(super) fn content(mut input: ByteReader<'_>) -> io::Result<ByteReader<'_>> {
    for _ in 0..MOST_LAYERS {
        // Two bytes tell for most input, and a short first line must not wait for more.
        let mut magic = Vec::new();
        input.by_ref().take(2).read_to_end(&mut magic)?;
        if matches!(magic[..], [_, 0xb5 | 0x2a]) {
            input.by_ref().take(2).read_to_end(&mut magic)?;
        }
        let packing = Packing::of(&magic);
        input = Box::new(Cursor::new(magic).chain(input));
        input = match packing {
            None => break,
            Some(Packing::Gzip) => {
                let member = GzDecoder::new(BufReader::with_capacity(64 << 10, input));
                Box::new(Unpacked("gzip", GzipMembers(Some(member))))
            }
            Some(Packing::Zstd) => {
                let mut decoder = zstd::Decoder::new(input)?;
                decoder.window_log_max(LARGEST_ZSTD_WINDOW)?;
                Box::new(Unpacked("zstd", decoder))
            }
        };
    }
    Ok(Box::new(decode::without_mark(input)))
}

/// The members of a gzip file, one after another. Zeros may follow, as `tar` and `dd` pad with.
struct GzipMembers<R>(Option<GzDecoder<R>>);

impl<R: BufRead> Read for GzipMembers<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.0 {
            let count = member.read(buffer)?;
            if count > 0 || buffer.is_empty() {
                return Ok(count);
            }
            let has_more = skip_zeros(member.get_mut())?;
            let finished = self.0.take();
            if has_more {
                self.0 = finished.map(|member| GzDecoder::new(member.into_inner()));
            }
        }
        Ok(0)
    }
}

/// Returns whether anything else follows.
fn skip_zeros(input: &mut impl BufRead) -> io::Result<bool> {
    loop {
        let bytes = input.fill_buf()?;
        let zeros = bytes.iter().take_while(|&&byte| byte == 0).count();
        if zeros == 0 {
            return Ok(!bytes.is_empty());
        }
        input.consume(zeros);
    }
}

/// Says which format a decompressor's errors are about.
struct Unpacked<R>(&'static str, R);

impl<R: Read> Read for Unpacked<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Self(format, decoder) = self;
        decoder.read(buffer).map_err(|error| match error.kind() {
            _ if error.raw_os_error().is_some() => error,
            io::ErrorKind::UnexpectedEof => {
                io::Error::other(format!("the {format} archive is cut short"))
            }
            kind => io::Error::new(kind, format!("the {format} archive is damaged: {error}")),
        })
    }
}
