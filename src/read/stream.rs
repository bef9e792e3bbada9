//! The bytes of one input, unpacked and in an ASCII-compatible encoding.
//!
//! A plain file is read by position, so that workers can read their own chunks. Anything else is pumped by a
//! thread of its own, which lets the reader see that the input has paused, and leave while it is blocked.

use std::fs::File;
use std::io::{self, Cursor, Read, Seek};
use std::ops::Range;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, sync_channel};
use std::time::{Duration, Instant};

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};

use crate::error::Result;
use crate::grid::cells::Buffer;
use crate::runtime::monitor::Monitor;
use crate::runtime::pipeline::Stop;
use crate::runtime::pool::BufferPool;
use crate::sys::disk::{self, Spool};

/// Silence for this long is a pause.
const PAUSE: Duration = Duration::from_millis(10);
/// A steady trickle is passed on after this long.
const TRICKLE: Duration = Duration::from_millis(100);
const PUMPED_BYTES: usize = 128 << 10;
/// Archives inside archives.
const MAX_LAYERS: usize = 4;

pub(crate) type Reader = Box<dyn Read + Send>;
pub(crate) type Buffers = Arc<BufferPool<Buffer<u8>>>;

pub(crate) struct Stream {
    feed: Feed,
    buffer: Buffer<u8>,
    pub buffers: Buffers,
    monitor: Arc<Monitor>,
    ended: bool,
}

enum Feed {
    File {
        file: Arc<File>,
        next: u64,
        len: u64,
        reported: u64,
    },
    Pipe(Receiver<io::Result<Vec<u8>>>),
}

/// Part of an input, read or still to be read.
pub(crate) enum Slice {
    Read(Buffer<u8>),
    InFile(Arc<File>, Range<u64>),
}

impl Slice {
    pub fn len(&self) -> usize {
        match self {
            Self::Read(bytes) => bytes.as_slice().len(),
            Self::InFile(_, range) => (range.end - range.start) as usize,
        }
    }

    /// Makes `bytes` hold the slice.
    pub fn load(self, bytes: &mut Buffer<u8>, buffers: &Buffers) -> Result<()> {
        let len = self.len();
        match self {
            Self::Read(read) => buffers.put(std::mem::replace(bytes, read)),
            Self::InFile(file, range) => {
                bytes.clear();
                disk::read_at(&file, range.start, bytes.spare(len))?;
                bytes.advance(len);
            }
        }
        Ok(())
    }
}

impl Stream {
    pub fn of_file(mut file: File, monitor: &Arc<Monitor>, buffers: &Buffers) -> Result<Self> {
        let metadata = file.metadata()?;
        if metadata.is_file() && metadata.len() > 0 {
            let (next, len) = (file.stream_position()?.min(metadata.len()), metadata.len());
            let mut magic = [0; 4];
            let magic = &mut magic[..(len - next).min(4) as usize];
            disk::read_at(&file, next, magic)?;
            if Layer::of(magic).is_none() && !Layer::is_cut_short(magic) {
                return Ok(Self::new(
                    Feed::File {
                        file: Arc::new(file),
                        next,
                        len,
                        reported: next,
                    },
                    monitor,
                    buffers,
                ));
            }
            file.seek(io::SeekFrom::Start(next))?;
        }
        Self::of_reader(move || Ok(Box::new(file)), monitor, buffers)
    }

    /// `open` runs on the pump's thread, since opening a FIFO blocks too.
    pub fn of_reader(
        open: impl FnOnce() -> io::Result<Reader> + Send + 'static,
        monitor: &Arc<Monitor>,
        buffers: &Buffers,
    ) -> Result<Self> {
        let (sender, receiver) = sync_channel(8);
        let counter = Arc::clone(monitor);
        std::thread::Builder::new()
            .name("dungeondp-pump".into())
            .spawn(move || {
                if let Err(error) = open().and_then(|inner| {
                    pump(
                        Box::new(Counted {
                            inner,
                            monitor: counter,
                        }),
                        &sender,
                    )
                }) {
                    let _ = sender.send(Err(error));
                }
            })?;
        Ok(Self::new(Feed::Pipe(receiver), monitor, buffers))
    }

    fn new(feed: Feed, monitor: &Arc<Monitor>, buffers: &Buffers) -> Self {
        let mut buffer = buffers.take();
        buffer.clear();
        Self {
            feed,
            buffer,
            buffers: Arc::clone(buffers),
            monitor: Arc::clone(monitor),
            ended: false,
        }
    }

    /// What has been read and not yet taken.
    pub fn buffered(&self) -> &[u8] {
        self.buffer.as_slice()
    }

    /// Whether nothing follows what is buffered.
    pub fn has_ended(&self) -> bool {
        match self.feed {
            Feed::File { next, len, .. } => next == len,
            Feed::Pipe(_) => self.ended,
        }
    }

    /// Reads until `target` bytes are buffered, the input ends, or it pauses after giving something.
    pub fn fill(&mut self, target: usize, stop: &Stop<'_>) -> Result<()> {
        let had = self.buffered().len();
        match &mut self.feed {
            Feed::File {
                file, next, len, ..
            } => {
                let count = (*len - *next).min(target.saturating_sub(had) as u64) as usize;
                disk::read_at(file, *next, self.buffer.spare(count))?;
                self.buffer.advance(count);
                *next += count as u64;
                self.report();
            }
            Feed::Pipe(pumped) => {
                let started = Instant::now();
                while self.buffer.as_slice().len() < target && !self.ended {
                    stop.check().and_then(|()| self.monitor.check())?;
                    match pumped.recv_timeout(PAUSE) {
                        Ok(bytes) => self.buffer.extend(&bytes?),
                        Err(RecvTimeoutError::Disconnected) => self.ended = true,
                        Err(RecvTimeoutError::Timeout) if self.buffer.as_slice().len() > had => {
                            break;
                        }
                        Err(RecvTimeoutError::Timeout) => continue,
                    }
                    if started.elapsed() > TRICKLE {
                        break;
                    }
                }
            }
        }
        Ok(())
    }

    /// Reads until `target` bytes are buffered or the input ends.
    pub fn fill_to(&mut self, target: usize, stop: &Stop<'_>) -> Result<()> {
        while self.buffered().len() < target && !self.has_ended() {
            self.fill(target, stop)?;
        }
        Ok(())
    }

    /// Takes the first `count` buffered bytes.
    pub fn take(&mut self, count: usize) -> Buffer<u8> {
        let mut rest = self.buffers.take();
        rest.clear();
        rest.extend(&self.buffered()[count..]);
        self.buffer.truncate(count);
        std::mem::replace(&mut self.buffer, rest)
    }

    pub fn discard(&mut self, count: usize) {
        let taken = self.take(count);
        self.buffers.put(taken);
    }

    /// Puts bytes in front of what is buffered.
    pub fn unread(&mut self, bytes: &[u8]) {
        let rest = self.take(self.buffered().len());
        self.buffer.extend(bytes);
        self.buffer.extend(rest.as_slice());
        self.buffers.put(rest);
    }

    /// For a plain file: the file, and the range of it that is not yet taken.
    pub fn in_file(&self) -> Option<(Arc<File>, Range<u64>)> {
        let Feed::File {
            file, next, len, ..
        } = &self.feed
        else {
            return None;
        };
        Some((
            Arc::clone(file),
            next.saturating_sub(self.buffered().len() as u64)..*len,
        ))
    }

    /// Goes on at `offset` of a plain file.
    pub fn seek(&mut self, offset: u64) {
        if let Feed::File { next, .. } = &mut self.feed {
            *next = offset;
            self.buffer.clear();
            self.report();
        }
    }

    /// Takes at least `size` bytes of a plain file unread, up to the first place that `find` accepts within
    /// `reach` bytes after them. `find` is shown a stretch of the file.
    pub fn take_unread(
        &mut self,
        size: usize,
        reach: usize,
        find: impl Fn(&[u8]) -> Option<usize>,
    ) -> Result<Option<Slice>> {
        const OVERLAP: usize = 2 << 10;
        let Some((file, rest)) = self.in_file() else {
            return Ok(None);
        };
        let mut window = self.buffers.take();
        let (mut from, mut step, mut found) = (rest.start + size as u64, 2 * OVERLAP, None);
        while found.is_none()
            && from + step as u64 <= rest.end.min(rest.start + (size + reach) as u64)
        {
            window.clear();
            disk::read_at(&file, from, window.spare(step))?;
            found = find(window.spare(step)).map(|at| from + at as u64);
            (from, step) = (from + (step - OVERLAP) as u64, (2 * step).min(64 << 10));
        }
        self.buffers.put(window);
        Ok(found.map(|end| {
            self.seek(end);
            Slice::InFile(file, rest.start..end)
        }))
    }

    /// Makes the rest of the input a plain file, through a spool if it is none.
    pub fn make_seekable(&mut self, stop: &Stop<'_>) -> Result<(Arc<File>, Range<u64>)> {
        if let Some(rest) = self.in_file() {
            return Ok(rest);
        }
        let mut spool = Spool::new()?;
        while !self.buffered().is_empty() || !self.ended {
            spool.append(self.buffered())?;
            self.buffer.clear();
            self.fill(1 << 20, stop)?;
        }
        self.feed = Feed::File {
            file: Arc::clone(&spool.file),
            next: 0,
            len: spool.len,
            reported: spool.len,
        };
        Ok((spool.file, 0..spool.len))
    }

    fn report(&mut self) {
        if let Feed::File { next, reported, .. } = &mut self.feed {
            self.monitor.input.advance(next.saturating_sub(*reported));
            *reported = (*reported).max(*next);
        }
    }
}

/// Something that wraps the content.
#[derive(Clone, Copy)]
enum Layer {
    Gzip,
    Zstd,
    Utf16(&'static Encoding),
}

impl Layer {
    /// Whether this, which is all of the input, is the start of an archive's signature.
    fn is_cut_short(input: &[u8]) -> bool {
        matches!(input, [0x1f | 0x28] | [0x28, 0xb5] | [0x28, 0xb5, 0x2f])
    }

    fn of(magic: &[u8]) -> Option<Self> {
        match magic {
            [0x1f, 0x8b, ..] => Some(Self::Gzip),
            // pzstd starts with a skippable frame.
            [0x28, 0xb5, 0x2f, 0xfd] | [0x50..=0x5f, 0x2a, 0x4d, 0x18] => Some(Self::Zstd),
            [0xff, 0xfe, 0, 0] => None,
            [0xff, 0xfe, ..] | [1..=0x7f, 0, 1..=0x7f, 0] => Some(Self::Utf16(UTF_16LE)),
            [0xfe, 0xff, ..] | [0, 1..=0x7f, 0, 1..=0x7f] => Some(Self::Utf16(UTF_16BE)),
            _ => None,
        }
    }
}

fn pump(mut reader: Reader, sender: &SyncSender<io::Result<Vec<u8>>>) -> io::Result<()> {
    for _ in 0..MAX_LAYERS {
        // Two bytes tell that most input has no layer, and a short first line must not wait for more.
        let mut magic = Vec::new();
        reader.by_ref().take(2).read_to_end(&mut magic)?;
        if !matches!(magic[..], [1..=0x7f, b'\n']) {
            reader.by_ref().take(2).read_to_end(&mut magic)?;
        }
        let layer = Layer::of(&magic);
        if Layer::is_cut_short(&magic) {
            return Err(io::Error::other("the archive is cut short"));
        }
        let packed = Cursor::new(magic).chain(reader);
        reader = match layer {
            Some(Layer::Gzip) => {
                Box::new(Unpacked("gzip", flate2::read::MultiGzDecoder::new(packed)))
            }
            Some(Layer::Zstd) => Box::new(Unpacked("zstd", zstd::Decoder::new(packed)?)),
            Some(Layer::Utf16(encoding)) => {
                reader = Box::new(Utf16 {
                    inner: Box::new(packed),
                    decoder: encoding.new_decoder(),
                    text: Cursor::default(),
                    ended: false,
                });
                break;
            }
            None => {
                reader = Box::new(packed);
                break;
            }
        };
    }
    let mut buffer = vec![0; PUMPED_BYTES];
    loop {
        match reader.read(&mut buffer) {
            Ok(count) if count == 0 || sender.send(Ok(buffer[..count].to_vec())).is_err() => {
                return Ok(());
            }
            Err(error) if error.kind() != io::ErrorKind::Interrupted => return Err(error),
            _ => {}
        }
    }
}

/// Reports the bytes that come in, before they are unpacked.
struct Counted {
    inner: Reader,
    monitor: Arc<Monitor>,
}

impl Read for Counted {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.inner
            .read(buffer)
            .inspect(|&count| self.monitor.input.advance(count as u64))
    }
}

/// Says which format a decompressor's errors are about.
struct Unpacked<R>(&'static str, R);

impl<R: Read> Read for Unpacked<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.1.read(buffer).map_err(|error| match error.kind() {
            _ if error.raw_os_error().is_some() => error,
            io::ErrorKind::UnexpectedEof => {
                io::Error::other(format!("the {} archive is cut short", self.0))
            }
            kind => io::Error::new(kind, format!("the {} archive is damaged: {error}", self.0)),
        })
    }
}

/// UTF-16 as UTF-8. Damaged text is an error, where the usual adapters would replace it.
struct Utf16 {
    inner: Reader,
    decoder: encoding_rs::Decoder,
    text: Cursor<Vec<u8>>,
    ended: bool,
}

impl Read for Utf16 {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let count = self.text.read(buffer)?;
            if count > 0 || self.ended {
                return Ok(count);
            }
            let count = self.inner.read(buffer)?;
            self.ended = count == 0;
            let text = self.text.get_mut();
            text.resize(2 * count + 16, 0);
            let (result, _, written) =
                self.decoder
                    .decode_to_utf8_without_replacement(&buffer[..count], text, self.ended);
            if result != encoding_rs::DecoderResult::InputEmpty {
                return Err(io::Error::other("the UTF-16 text is damaged or cut short"));
            }
            text.truncate(written);
            self.text.set_position(0);
        }
    }
}
