//! What a worker does with a chunk of text: reads its records into a batch.

use std::borrow::Cow;

use super::mapper::{Context, Mapper};
use super::node::Gap;
use super::record::{Batch, Warning};
use super::syntax::{Frame, Shortcut, Syntax, Window};
use crate::error::Result;
use crate::grid::cells::Buffer;
use crate::text::decode::utf8;
use crate::text::lines::{self, Census};

/// Reads a chunk that ends where a record does. `frames` are its own if it has been framed already.
pub(super) fn decode(
    context: &Context,
    syntax: &mut dyn Syntax,
    mut frames: Option<Vec<Frame>>,
    bytes: &mut Buffer<u8>,
    batch: &mut Batch,
) -> Result<()> {
    let mut reader = ChunkReader::new(syntax, Mapper::new(context, bytes.as_slice(), batch));
    // The fast path goes first, since the grids that it takes need no census.
    if frames.is_none() {
        reader.take_clean_lines();
    }
    let census = reader.census();
    reader.mapper.batch.lines = census.lines;
    if census.is_ascii {
        return reader.read(frames);
    }
    let Cow::Owned(text) = utf8(bytes.as_slice()) else {
        return reader.read(frames);
    };

    drop(reader);
    move_offsets(bytes.as_slice(), text.len(), &mut frames, &mut batch.gaps);
    bytes.clear();
    bytes.extend(text.as_bytes());
    batch.clear_records();
    ChunkReader::new(syntax, Mapper::new(context, bytes.as_slice(), batch)).read(frames)
}

struct ChunkReader<'a, 's> {
    syntax: &'s mut dyn Syntax,
    shortcut: Option<Box<dyn Shortcut<'a> + 'a>>,
    mapper: Mapper<'a>,
    /// Where the text that has not been read starts.
    at: usize,
}

impl<'a, 's> ChunkReader<'a, 's> {
    fn new(syntax: &'s mut dyn Syntax, mapper: Mapper<'a>) -> Self {
        let mut shortcut = None;
        if mapper.parsers.scanner.is_fast() {
            shortcut = syntax.shortcut();
        }
        Self {
            syntax,
            shortcut,
            mapper,
            at: 0,
        }
    }

    fn take_clean_lines(&mut self) {
        if let Some(shortcut) = &mut self.shortcut
            && self.syntax.is_at_top()
        {
            self.at = shortcut.take_lines(&mut self.mapper, self.at);
        }
    }

    /// That of the whole chunk, with the lines of its gaps.
    fn census(&self) -> Census {
        let Mapper { text, batch, .. } = &self.mapper;
        let kernel = self.mapper.parsers.scanner.kernel();
        let mut whole = Census {
            lines: batch.gaps.iter().map(|gap| gap.grid.lines).sum(),
            is_ascii: true,
        };
        let end = text.len()..text.len();
        let mut start = 0;
        for grid in self.mapper.long_grids.iter().chain([&end]) {
            let part = lines::census(kernel, &text[start..grid.start]);
            whole.lines += part.lines;
            whole.is_ascii &= part.is_ascii;
            start = grid.end;
        }
        whole
    }

    fn read(mut self, frames: Option<Vec<Frame>>) -> Result<()> {
        match frames {
            Some(frames) => frames.into_iter().for_each(|frame| self.add(frame)),
            None => self.frame_and_add(),
        }
        self.mapper.finish()
    }

    fn frame_and_add(&mut self) {
        let text = self.mapper.text;
        let window = Window::whole(text);
        while self.at < text.len()
            && let Some(frame) = self.syntax.frame(window, self.at)
        {
            self.at = frame.end();
            self.add(frame);
            self.take_clean_lines();
        }
        if let Some(frame) = self.syntax.finish(text.len()) {
            self.add(frame);
        }
    }

    fn add(&mut self, frame: Frame) {
        let mapper = &mut self.mapper;
        match frame {
            Frame::Record(record) => {
                let shortcut = self.shortcut.as_mut();
                if !shortcut.is_some_and(|fast| fast.take(mapper, record.clone())) {
                    self.syntax.parse(record, mapper);
                }
            }
            Frame::Bad(record, failure) => mapper.failed(record, failure, &[]),
            Frame::Skip(_) => {}
            Frame::Warning(message) => mapper.batch.warnings.push(Warning::on_input(message)),
        }
    }
}

/// Moves offsets into `bytes` to their places in the same text as UTF-8, which is `len` long.
fn move_offsets(bytes: &[u8], len: usize, frames: &mut Option<Vec<Frame>>, gaps: &mut [Gap]) {
    let in_frames = frames.iter_mut().flatten().flat_map(Frame::offsets);
    let mut offsets: Vec<&mut usize> = in_frames
        .chain(gaps.iter_mut().map(|gap| &mut gap.at))
        .collect();
    offsets.sort_unstable();
    let mut old = 0;
    let mut new = 0;
    for offset in offsets {
        new += utf8(&bytes[old..*offset]).len();
        old = std::mem::replace(offset, new.min(len));
    }
}
