//! The cells of a large grid in reading order, as pieces that lie in memory, in a spool, or still in the text
//! of their file.

use std::fs::File;
use std::ops::Range;
use std::sync::Arc;

use super::part::{Edges, Style};
use crate::error::{At, Error, Result};
use crate::grid::cells::{Buffer, CellSlice, Cells, Width, with_width};
use crate::grid::source::{Source, load_runs};
use crate::grid::{Rect, Shape};
use crate::runtime::pool::BufferPool;
use crate::sys::disk::{self, Spool};
use crate::sys::simd::Kernel;
use crate::text::scan::Scanner;

pub(crate) struct Store {
    pub shape: Shape,
    pub answer: Option<i64>,
    name: String,
    width: Width,
    /// Each piece, after the position where it ends.
    pieces: Vec<(u64, Piece)>,
    /// How many more bytes may stay in memory.
    allowance: usize,
    spool: Option<Spool>,
    text: Option<Text>,
}

enum Piece {
    Memory(Box<Cells>),
    Spooled(u64, Width),
    Text(u64, u32, Edges),
}

/// How to parse pieces again. That is cheaper than faulting in memory to hold them.
struct Text {
    file: Arc<File>,
    style: Style,
    kernel: Kernel,
    scratch: BufferPool<Option<Box<Scratch>>>,
}

struct Scratch {
    bytes: Buffer<u8>,
    scanner: Scanner,
    cells: Cells,
    /// The piece that `cells` holds.
    held: Option<usize>,
}

impl Store {
    pub fn new(name: &str, allowance: usize) -> Self {
        Self {
            shape: Shape::default(),
            answer: None,
            name: name.to_owned(),
            width: Width::I16,
            pieces: Vec::new(),
            allowance,
            spool: None,
            text: None,
        }
    }

    pub fn in_text(
        name: &str,
        allowance: usize,
        file: Arc<File>,
        style: Style,
        kernel: Kernel,
    ) -> Self {
        Self {
            text: Some(Text {
                file,
                style,
                kernel,
                scratch: BufferPool::default(),
            }),
            ..Self::new(name, allowance)
        }
    }

    fn len(&self) -> u64 {
        self.pieces.last().map_or(0, |(end, _)| *end)
    }

    pub fn push(&mut self, cells: CellSlice<'_>) -> Result<()> {
        let (bytes, width, end) = (
            cells.bytes(),
            cells.width(),
            self.len() + cells.len() as u64,
        );
        self.width = self.width.max(width);
        if let Some(left) = self
            .allowance
            .checked_sub(bytes.len() + size_of::<Cells>())
            .filter(|_| self.spool.is_none())
        {
            let mut copy = Box::<Cells>::default();
            copy.extend(cells);
            self.allowance = left;
            self.pieces.push((end, Piece::Memory(copy)));
            return Ok(());
        }
        let spool = match &mut self.spool {
            Some(spool) => spool,
            none => none.insert(Spool::new()?),
        };
        let offset = spool.len;
        spool.append(bytes)?;
        match self.pieces.last_mut() {
            Some((last_end, Piece::Spooled(_, last_width))) if *last_width == width => {
                *last_end = end
            }
            _ => self.pieces.push((end, Piece::Spooled(offset, width))),
        }
        Ok(())
    }

    /// Adds `count` cells, which have been checked, as the text that spells them.
    pub fn push_text(&mut self, bytes: Range<u64>, edges: Edges, count: u64, width: Width) {
        self.width = self.width.max(width);
        self.pieces.push((
            self.len() + count,
            Piece::Text(bytes.start, (bytes.end - bytes.start) as u32, edges),
        ));
    }

    fn read(
        &self,
        wanted: Range<u64>,
        scratch: &mut Option<Box<Scratch>>,
        out: &mut Cells,
    ) -> Result<()> {
        let first = self.pieces.partition_point(|(end, _)| *end <= wanted.start);
        let mut start = first
            .checked_sub(1)
            .map_or(0, |before| self.pieces[before].0);
        for (index, (end, piece)) in self.pieces.iter().enumerate().skip(first) {
            if start >= wanted.end {
                break;
            }
            let part =
                (wanted.start.max(start) - start) as usize..(wanted.end.min(*end) - start) as usize;
            match (piece, &self.spool, &self.text) {
                (Piece::Memory(cells), ..) => out.extend(cells.open().slice(part)),
                (&Piece::Spooled(offset, width), Some(spool), _) => with_width!(width, T => {
                    let offset = offset + part.start as u64 * width.bytes() as u64;
                    let read = |cells: &mut [T]| disk::read_at(&spool.file, offset, bytemuck::cast_slice_mut(cells));
                    out.fill(part.len(), 0, read)?;
                }),
                (&Piece::Text(offset, len, edges), _, Some(text)) => {
                    let new = || {
                        Box::new(Scratch {
                            bytes: Buffer::default(),
                            scanner: Scanner::new(text.kernel),
                            cells: Cells::default(),
                            held: None,
                        })
                    };
                    let Scratch {
                        bytes,
                        scanner,
                        cells,
                        held,
                    } = &mut **scratch.get_or_insert_with(new);
                    let mut parse = |cells: &mut Cells| {
                        let bytes = bytes.spare(len as usize);
                        disk::read_at(&text.file, offset, bytes)?;
                        match text.style.parse(bytes, edges, scanner, cells) {
                            (shape, Ok(_)) if shape.cells() == end - start => Ok(()),
                            _ => Err(Error::io(format_args!(
                                "the file changed near byte {offset} while it was read"
                            ))),
                        }
                    };
                    if part.len() as u64 == end - start {
                        parse(out)?;
                    } else {
                        if held.take() != Some(index) {
                            cells.clear();
                            parse(cells)?;
                        }
                        *held = Some(index);
                        out.extend(cells.open().slice(part));
                    }
                }
                _ => return Err(Error::io("a piece of the grid has no file")),
            }
            start = *end;
        }
        Ok(())
    }
}

impl Source for Store {
    fn shape(&self) -> Shape {
        self.shape
    }

    fn width(&self) -> Width {
        self.width
    }

    fn load(&self, rect: &Rect, out: &mut Cells) -> Result<()> {
        let mut scratch = self.text.as_ref().and_then(|text| text.scratch.take());
        load_runs(self.shape.cols, rect, out, |cells, out| {
            self.read(cells, &mut scratch, out)
        })
        .at(&self.name)?;
        if let Some(text) = &self.text {
            text.scratch.put(scratch);
        }
        Ok(())
    }

    fn known_answer(&self) -> Option<i64> {
        self.answer
    }

    fn least_run(&self) -> usize {
        if matches!(self.pieces.last(), Some((_, Piece::Text(..)))) {
            16 << 10
        } else {
            2 << 10
        }
    }
}
