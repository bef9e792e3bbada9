//! The bytes of one input, unpacked, behind a buffer.
//!
//! A plain file is read by position, so that workers can read their own chunks. Anything else comes
//! through a [`Pipe`].

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::ops::Range;
use std::sync::Arc;

use super::ByteReader;
use super::pipe::Pipe;
use super::unpack::Packing;
use crate::error::Result;
use crate::grid::cells::Buffer;
use crate::runtime::monitor::Monitor;
use crate::runtime::pipeline::Stop;
use crate::runtime::pool::BufferPool;
use crate::sys::disk::{Gatherer, Stored, StoredReader};
use crate::text::decode::{self, Mark};
use crate::text::lines;

/// How much is read at once of text that only passes through.
const PASSING_BYTES: usize = 1 << 20;

pub(crate) type Buffers = Arc<BufferPool<Buffer<u8>>>;

/// A range of stored bytes.
#[derive(Clone)]
pub(crate) struct Segment {
    pub stored: Arc<Stored>,
    pub range: Range<u64>,
}

impl Segment {
    pub fn whole(stored: Stored) -> Self {
        Self {
            range: 0..stored.len(),
            stored: Arc::new(stored),
        }
    }

    pub fn len(&self) -> u64 {
        self.range.end - self.range.start
    }

    /// Hands the bytes to `consume`, a block at a time.
    pub fn copy(&self, consume: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        self.stored.copy(self.range.clone(), consume)
    }

    /// Moves up to `most` bytes from its start to the end of `buffer`.
    fn move_to(&mut self, buffer: &mut Buffer<u8>, most: usize) -> Result<()> {
        let count = self.len().min(most as u64) as usize;
        if count > 0 {
            self.stored.read_at(self.range.start, buffer.spare(count))?;
            buffer.advance(count);
            self.range.start += count as u64;
        }
        Ok(())
    }
}

/// Part of an input, read or still to be read.
pub(crate) enum Slice {
    Read(Buffer<u8>),
    Unread(Segment),
}

impl Slice {
    pub fn len(&self) -> usize {
        match self {
            Self::Read(bytes) => bytes.as_slice().len(),
            Self::Unread(segment) => segment.len() as usize,
        }
    }

    /// Makes `bytes` hold the slice.
    pub fn load(self, bytes: &mut Buffer<u8>, buffers: &Buffers) -> Result<()> {
        match self {
            Self::Read(read) => recycle(buffers, std::mem::replace(bytes, read)),
            Self::Unread(mut segment) => {
                bytes.clear();
                segment.move_to(bytes, usize::MAX)?;
            }
        }
        Ok(())
    }
}

/// One long record must not leave its memory in the pool.
fn recycle(buffers: &Buffers, buffer: Buffer<u8>) {
    if buffer.allocated() <= 8 << 20 {
        buffers.put(buffer);
    }
}

/// How far a search through the stream has come in the text that it was shown.
pub(crate) enum Search {
    Found(usize),
    /// What it looks for is not before this offset. It is shown the rest again, with more.
    NotBefore(usize),
}

pub(crate) struct Stream<'r> {
    supply: Supply<'r>,
    /// What has been read. The bytes before `taken` are gone.
    buffer: Buffer<u8>,
    taken: usize,
    pub buffers: Buffers,
    monitor: Arc<Monitor>,
}

enum Supply<'r> {
    File {
        unread: Segment,
        /// How far the progress has been told.
        reported: u64,
    },
    Pipe {
        /// What has been put back, to be read before the pipe.
        replay: VecDeque<Segment>,
        pipe: Pipe<'r>,
    },
}

impl Stream<'static> {
    pub fn of_file(mut file: File, monitor: &Arc<Monitor>, buffers: &Buffers) -> Result<Self> {
        let metadata = file.metadata()?;
        // The files under /proc claim to be empty.
        if !metadata.is_file() || metadata.len() == 0 {
            return Self::pumped(move || Ok(file), monitor, buffers);
        }
        let start = file.stream_position()?.min(metadata.len());
        Self::of_stored(Arc::new(Stored::of_file(file)?), start, monitor, buffers)
    }

    pub fn of_stored(
        stored: Arc<Stored>,
        start: u64,
        monitor: &Arc<Monitor>,
        buffers: &Buffers,
    ) -> Result<Self> {
        let mut magic = vec![0; (stored.len() - start).min(4) as usize];
        stored.read_at(start, &mut magic)?;
        let mark = match (Packing::of(&magic), decode::mark(&magic)) {
            (None, Mark::Utf8(len)) => len as u64,
            _ => {
                let packed = StoredReader {
                    stored,
                    position: start,
                };
                return Self::pumped(move || Ok(packed), monitor, buffers);
            }
        };
        let unread = Segment {
            range: start + mark..stored.len(),
            stored,
        };
        Ok(Self::new(
            Supply::File {
                unread,
                reported: start,
            },
            monitor,
            buffers,
        ))
    }

    /// `open` runs on the pump's thread, since opening a FIFO blocks too.
    pub fn pumped<R: Read + Send + 'static>(
        open: impl FnOnce() -> io::Result<R> + Send + 'static,
        monitor: &Arc<Monitor>,
        buffers: &Buffers,
    ) -> Result<Self> {
        Ok(Self::of_pipe(
            Pipe::pumped(open, monitor)?,
            monitor,
            buffers,
        ))
    }
}

impl<'r> Stream<'r> {
    pub fn of_reader(
        reader: ByteReader<'r>,
        monitor: &Arc<Monitor>,
        buffers: &Buffers,
    ) -> Result<Self> {
        Ok(Self::of_pipe(
            Pipe::direct(reader, monitor)?,
            monitor,
            buffers,
        ))
    }

    fn of_pipe(pipe: Pipe<'r>, monitor: &Arc<Monitor>, buffers: &Buffers) -> Self {
        let replay = VecDeque::new();
        Self::new(Supply::Pipe { replay, pipe }, monitor, buffers)
    }

    fn new(supply: Supply<'r>, monitor: &Arc<Monitor>, buffers: &Buffers) -> Self {
        let mut buffer = buffers.take();
        buffer.clear();
        Self {
            supply,
            buffer,
            taken: 0,
            buffers: Arc::clone(buffers),
            monitor: Arc::clone(monitor),
        }
    }

    /// What has been read and not yet taken.
    pub fn buffered(&self) -> &[u8] {
        &self.buffer.as_slice()[self.taken..]
    }

    /// Whether nothing follows what is buffered.
    pub fn has_ended(&self) -> bool {
        match &self.supply {
            Supply::File { unread, .. } => unread.len() == 0,
            Supply::Pipe { replay, pipe } => replay.is_empty() && pipe.has_ended(),
        }
    }

    pub fn is_file(&self) -> bool {
        matches!(self.supply, Supply::File { .. })
    }

    /// Reads until `target` bytes are buffered, the input ends, or it pauses after giving something.
    pub fn fill(&mut self, target: usize, stop: &Stop<'_>) -> Result<()> {
        let wanted = target.saturating_sub(self.buffered().len());
        if wanted == 0 {
            return Ok(());
        }
        if self.taken > 0 {
            self.put_back(&[]);
        }
        match &mut self.supply {
            Supply::File { unread, .. } => unread.move_to(&mut self.buffer, wanted)?,
            Supply::Pipe { replay, pipe } => match replay.front_mut() {
                Some(segment) => {
                    segment.move_to(&mut self.buffer, wanted)?;
                    replay.pop_front_if(|segment| segment.len() == 0);
                }
                None => pipe.fill(&mut self.buffer, target, &|| {
                    stop.check().and(self.monitor.check())
                })?,
            },
        }
        self.report();
        Ok(())
    }

    /// Reads until `target` bytes are buffered or the input ends.
    pub fn fill_to(&mut self, target: usize, stop: &Stop<'_>) -> Result<()> {
        while self.buffered().len() < target && !self.has_ended() {
            self.fill(target, stop)?;
        }
        Ok(())
    }

    /// Takes the first `count` buffered bytes. The smaller of them and the rest is copied.
    pub fn take(&mut self, count: usize) -> Buffer<u8> {
        let mut copy = self.buffers.take();
        copy.clear();
        if self.taken > 0 || count < self.buffered().len() / 2 {
            copy.extend(&self.buffered()[..count]);
            self.taken += count;
            return copy;
        }
        copy.extend(&self.buffered()[count..]);
        self.buffer.truncate(count);
        std::mem::replace(&mut self.buffer, copy)
    }

    pub fn discard(&mut self, count: usize) {
        self.taken += count;
    }

    /// Puts bytes in front of what is buffered.
    pub fn put_back(&mut self, bytes: &[u8]) {
        let mut joined = self.buffers.take();
        joined.clear();
        joined.extend(bytes);
        joined.extend(self.buffered());
        recycle(&self.buffers, std::mem::replace(&mut self.buffer, joined));
        self.taken = 0;
    }

    /// For a plain file, the part of it that is not yet taken.
    pub fn rest_of_file(&self) -> Option<Segment> {
        let Supply::File { unread, .. } = &self.supply else {
            return None;
        };
        let mut rest = unread.clone();
        rest.range.start = rest
            .range
            .start
            .saturating_sub(self.buffered().len() as u64);
        Some(rest)
    }

    /// Goes on at `offset` of a plain file.
    pub fn seek(&mut self, offset: u64) {
        if let Supply::File { unread, .. } = &mut self.supply {
            unread.range.start = offset;
            self.taken = self.buffer.as_slice().len();
            self.report();
        }
    }

    /// Goes back to the start of what [`Self::keep_until`] has just returned.
    pub fn rewind(&mut self, kept: Segment) {
        let later = Segment::whole(Stored::Memory(self.buffered().to_vec()));
        self.taken = self.buffer.as_slice().len();
        match &mut self.supply {
            Supply::File { unread, .. } => unread.range.start = kept.range.start,
            Supply::Pipe { replay, .. } => {
                replay.push_front(later);
                replay.push_front(kept);
            }
        }
    }

    /// Takes at least `size` bytes of a plain file unread, up to the first place that `find` accepts
    /// within `reach` bytes after them. `find` is shown a stretch of the file.
    pub fn take_unread(
        &mut self,
        size: usize,
        reach: usize,
        find: impl Fn(&[u8]) -> Option<usize>,
    ) -> Result<Option<Slice>> {
        const OVERLAP: usize = 2 << 10;
        let Some(mut rest) = self.rest_of_file() else {
            return Ok(None);
        };
        let limit = rest.range.end.min(rest.range.start + (size + reach) as u64);
        let mut from = rest.range.start + size as u64;
        let mut stretch = Vec::new();
        let mut len = 2 * OVERLAP;
        while from + len as u64 <= limit {
            stretch.resize(len, 0);
            rest.stored.read_at(from, &mut stretch)?;
            if let Some(found) = find(&stretch) {
                rest.range.end = from + found as u64;
                self.seek(rest.range.end);
                return Ok(Some(Slice::Unread(rest)));
            }
            from += (len - OVERLAP) as u64;
            len = (2 * len).min(64 << 10);
        }
        Ok(None)
    }

    /// Takes the input up to the place that `search` finds, or to its end, and shows it to `pass`.
    pub fn pass_until(
        &mut self,
        stop: &Stop<'_>,
        mut search: impl FnMut(&[u8], bool) -> Search,
        mut pass: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        loop {
            let text = self.buffered();
            let (count, is_done) = match search(text, self.has_ended()) {
                Search::Found(at) => (at, true),
                Search::NotBefore(_) if self.has_ended() => (text.len(), true),
                Search::NotBefore(at) => (at, false),
            };
            pass(&text[..count])?;
            self.discard(count);
            if is_done {
                return Ok(());
            }
            stop.check().and(self.monitor.check())?;
            self.fill(self.buffered().len() + PASSING_BYTES, stop)?;
        }
    }

    /// Like [`Self::pass_until`], but what is taken can be read again: from the file, or for a pipe
    /// from memory up to `allowance`, and else from a spool.
    pub fn keep_until(
        &mut self,
        allowance: usize,
        stop: &Stop<'_>,
        search: impl FnMut(&[u8], bool) -> Search,
    ) -> Result<Segment> {
        if let Some(mut kept) = self.rest_of_file() {
            kept.range.end = kept.range.start;
            self.pass_until(stop, search, |text| {
                kept.range.end += text.len() as u64;
                Ok(())
            })?;
            return Ok(kept);
        }
        let mut kept = Gatherer::new(allowance);
        self.pass_until(stop, search, |text| kept.append(text))?;
        Ok(Segment::whole(kept.finish()?))
    }

    pub fn skip_line(&mut self, stop: &Stop<'_>) -> Result<()> {
        self.pass_until(
            stop,
            |text, _| search_lines(text, lines::first_end),
            |_| Ok(()),
        )
    }

    /// Makes the rest of the input a plain file, through a spool if it is none.
    pub fn make_seekable(&mut self, allowance: usize, stop: &Stop<'_>) -> Result<Segment> {
        if let Some(rest) = self.rest_of_file() {
            return Ok(rest);
        }
        let rest = self.keep_until(allowance, stop, |text, _| Search::NotBefore(text.len()))?;
        self.supply = Supply::File {
            unread: rest.clone(),
            reported: rest.range.end,
        };
        Ok(rest)
    }

    fn report(&mut self) {
        if let Supply::File { unread, reported } = &mut self.supply {
            self.monitor
                .input
                .advance(unread.range.start.saturating_sub(*reported));
            *reported = unread.range.start.max(*reported);
        }
    }
}

impl Drop for Stream<'_> {
    fn drop(&mut self) {
        recycle(&self.buffers, std::mem::take(&mut self.buffer));
    }
}

/// Searches with a function that looks at a few bytes around a line end. The last ones are shown to
/// it again, and a CR is never parted from its LF.
pub(crate) fn search_lines(text: &[u8], find: impl Fn(&[u8]) -> Option<usize>) -> Search {
    const SHOWN_AGAIN: usize = 256;
    if let Some(found) = find(text) {
        return Search::Found(found);
    }
    let passed = &text[..text.len().saturating_sub(SHOWN_AGAIN)];
    let returns = passed
        .iter()
        .rev()
        .take(2)
        .take_while(|&&byte| byte == b'\r')
        .count();
    Search::NotBefore(passed.len() - returns)
}
