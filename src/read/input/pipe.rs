//! Input that can be read only once, and that may pause.

use std::io::{self, Read};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, sync_channel};
use std::time::{Duration, Instant};

use super::{ByteReader, unpack};
use crate::error::Result;
use crate::grid::cells::Buffer;
use crate::runtime::monitor::Monitor;

/// Silence for this long is a pause.
const PAUSE: Duration = Duration::from_millis(10);
/// A steady trickle is passed on after this long.
const TRICKLE: Duration = Duration::from_millis(100);
const PUMPED_BYTES: usize = 128 << 10;

pub(super) enum Pipe<'r> {
    /// A thread of its own reads and unpacks it. That lets the reader see that the input has
    /// paused, and leave while it is blocked.
    Pumped(Receiver<io::Result<Vec<u8>>>),
    /// A caller's reader, which may borrow and so cannot go to such a thread.
    Direct(ByteReader<'r>),
    Ended,
}

impl<'r> Pipe<'r> {
    pub fn pumped<R: Read + Send + 'static>(
        open: impl FnOnce() -> io::Result<R> + Send + 'static,
        monitor: &Arc<Monitor>,
    ) -> Result<Self> {
        let (sender, receiver) = sync_channel(8);
        let monitor = Arc::clone(monitor);
        let run = move || {
            let content = open().and_then(|input| content(Box::new(input), monitor));
            if let Err(error) = content.and_then(|content| pump(content, &sender)) {
                // Nobody may be listening any more.
                let _ = sender.send(Err(error));
            }
        };
        std::thread::Builder::new()
            .name("dungeondp-pump".into())
            .spawn(run)?;
        Ok(Self::Pumped(receiver))
    }

    pub fn direct(input: ByteReader<'r>, monitor: &Arc<Monitor>) -> Result<Self> {
        Ok(Self::Direct(content(input, Arc::clone(monitor))?))
    }

    pub fn has_ended(&self) -> bool {
        matches!(self, Self::Ended)
    }

    /// Reads until `buffer` holds `target` bytes, the input ends, or it pauses after giving
    /// something. `check` may end the wait with an error.
    pub fn fill(
        &mut self,
        buffer: &mut Buffer<u8>,
        target: usize,
        check: &dyn Fn() -> Result<()>,
    ) -> Result<()> {
        let had = buffer.as_slice().len();
        let started = Instant::now();
        while buffer.as_slice().len() < target {
            check()?;
            let has_news = buffer.as_slice().len() > had;
            if has_news && started.elapsed() > TRICKLE {
                break;
            }
            match self {
                Self::Ended => break,
                Self::Pumped(pumped) => match pumped.recv_timeout(PAUSE) {
                    Ok(bytes) => buffer.extend(&bytes?),
                    Err(RecvTimeoutError::Disconnected) => *self = Self::Ended,
                    Err(RecvTimeoutError::Timeout) if has_news => break,
                    Err(RecvTimeoutError::Timeout) => {}
                },
                Self::Direct(input) => {
                    let count = read_some(input, buffer.spare(PUMPED_BYTES))?;
                    buffer.advance(count);
                    if count == 0 {
                        *self = Self::Ended;
                    } else if count < PUMPED_BYTES && buffer.as_slice().ends_with(b"\n") {
                        // The writer may be waiting for this line's result.
                        break;
                    }
                }
            }
        }
        Ok(())
    }
}

fn content(input: ByteReader<'_>, monitor: Arc<Monitor>) -> io::Result<ByteReader<'_>> {
    unpack::content(Box::new(Counted { input, monitor }))
}

fn pump(mut content: ByteReader<'_>, sender: &SyncSender<io::Result<Vec<u8>>>) -> io::Result<()> {
    let mut buffer = vec![0; PUMPED_BYTES];
    loop {
        let count = read_some(&mut content, &mut buffer)?;
        if count == 0 || sender.send(Ok(buffer[..count].to_vec())).is_err() {
            return Ok(());
        }
    }
}

fn read_some(input: &mut impl Read, buffer: &mut [u8]) -> io::Result<usize> {
    loop {
        match input.read(buffer) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            result => return result,
        }
    }
}

/// Reports the bytes that come in, before they are unpacked.
struct Counted<'r> {
    input: ByteReader<'r>,
    monitor: Arc<Monitor>,
}

impl Read for Counted<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.input.read(buffer)?;
        self.monitor.input.advance(count as u64);
        Ok(count)
    }
}
