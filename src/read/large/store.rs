//! The cells of a large grid in reading order, as pieces that lie in memory, in a spool, or still
//! in the text of their file.

use std::ops::Range;
use std::sync::Arc;

use super::parts::{Edges, Style};
use crate::error::{At, Error, Result};
use crate::grid::cells::{Buffer, CellSlice, Cells, Width, with_width};
use crate::grid::source::{Source, load_runs};
use crate::grid::{Rect, Shape};
use crate::read::parsers::Parsers;
use crate::runtime::pool::BufferPool;
use crate::sys::disk::{self, Spool, Stored};
use crate::sys::simd::Kernel;
use crate::text::number::Decimal;

pub(crate) struct Store {
    pub shape: Shape,
    /// The least health, if it was found while the cells were read.
    pub answer: Option<i64>,
    name: String,
    width: Width,
    pieces: Vec<Piece>,
    /// How many more bytes may stay in memory.
    allowance: usize,
    spool: Option<Spool>,
    /// Whether a write to the spool has failed, so that its end is not known.
    is_spool_broken: bool,
    reparser: Option<Reparser>,
}

struct Piece {
    /// Which cells it holds, by their position in reading order.
    cells: Range<u64>,
    place: Place,
}

enum Place {
    Memory(Box<Cells>),
    Spool { offset: u64, width: Width },
    Text { range: Range<u64>, edges: Edges },
}

/// How to parse pieces again.
struct Reparser {
    stored: Arc<Stored>,
    style: Style,
    kernel: Kernel,
    decimal: Option<Decimal>,
    scratch: BufferPool<Option<Box<Scratch>>>,
}

struct Scratch {
    bytes: Buffer<u8>,
    parsers: Parsers,
    /// The last piece of which only a part was wanted, and where its cells start.
    cells: Cells,
    first_cell: Option<u64>,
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
            is_spool_broken: false,
            reparser: None,
        }
    }

    /// Lets it take pieces of this text.
    pub(super) fn with_text(
        mut self,
        stored: &Arc<Stored>,
        style: Style,
        kernel: Kernel,
        decimal: Option<Decimal>,
    ) -> Self {
        self.reparser = Some(Reparser {
            stored: Arc::clone(stored),
            style,
            kernel,
            decimal,
            scratch: BufferPool::default(),
        });
        self
    }

    pub fn push(&mut self, cells: CellSlice<'_>) -> Result<()> {
        let width = cells.width();
        let needed = cells.bytes().len() + size_of::<Cells>();
        if self.spool.is_none() && needed <= self.allowance {
            let mut copy = Box::<Cells>::default();
            copy.extend(cells);
            self.allowance -= needed;
            self.add(cells.len() as u64, width, Place::Memory(copy));
            return Ok(());
        }
        let offset = self.append_to_spool(cells.bytes())?;
        match self.pieces.last_mut() {
            Some(last) if matches!(last.place, Place::Spool { width: same, .. } if same == width) =>
            {
                last.cells.end += cells.len() as u64;
            }
            _ => self.add(cells.len() as u64, width, Place::Spool { offset, width }),
        }
        Ok(())
    }

    /// Adds `count` cells, which have been checked, as the text that spells them.
    pub(super) fn push_text(&mut self, range: Range<u64>, edges: Edges, count: u64, width: Width) {
        self.add(count, width, Place::Text { range, edges });
    }

    fn add(&mut self, count: u64, width: Width, place: Place) {
        let start = self.pieces.last().map_or(0, |last| last.cells.end);
        self.width = self.width.max(width);
        self.pieces.push(Piece {
            cells: start..start + count,
            place,
        });
    }

    /// Returns where the bytes went.
    fn append_to_spool(&mut self, bytes: &[u8]) -> Result<u64> {
        if std::mem::replace(&mut self.is_spool_broken, true) {
            return Err(Error::io("the temporary spool could not be written"));
        }
        let spool = match &mut self.spool {
            Some(spool) => spool,
            none => none.insert(Spool::new()?),
        };
        let offset = spool.len;
        spool.append(bytes)?;
        self.is_spool_broken = false;
        Ok(offset)
    }

    fn read(
        &self,
        wanted: Range<u64>,
        scratch: &mut Option<Box<Scratch>>,
        out: &mut Cells,
    ) -> Result<()> {
        let first = self
            .pieces
            .partition_point(|piece| piece.cells.end <= wanted.start);
        for piece in self.pieces[first..]
            .iter()
            .take_while(|piece| piece.cells.start < wanted.end)
        {
            let Range { start, end } = piece.cells;
            let part =
                (wanted.start.max(start) - start) as usize..(wanted.end.min(end) - start) as usize;
            match (&piece.place, &self.spool, &self.reparser) {
                (Place::Memory(cells), ..) => out.extend(cells.open().slice(part)),
                (&Place::Spool { offset, width }, Some(spool), _) => with_width!(width, T => {
                    let offset = offset + (part.start * width.bytes()) as u64;
                    out.fill(part.len(), 0, |cells: &mut [T]| {
                        disk::read_at(&spool.file, offset, bytemuck::cast_slice_mut(cells))
                    })?;
                }),
                (Place::Text { range, edges }, _, Some(reparser)) => {
                    let scratch = scratch.get_or_insert_with(|| reparser.new_scratch());
                    reparser.read(range, *edges, &piece.cells, part, scratch, out)?;
                }
                _ => return Err(Error::io("a piece of the grid has no file")),
            }
        }
        Ok(())
    }
}

impl Reparser {
    fn new_scratch(&self) -> Box<Scratch> {
        Box::new(Scratch {
            bytes: Buffer::default(),
            parsers: Parsers::new(self.kernel, self.decimal),
            cells: Cells::default(),
            first_cell: None,
        })
    }

    /// Appends `part` of the piece that spells the cells `all` in `range`.
    fn read(
        &self,
        range: &Range<u64>,
        edges: Edges,
        all: &Range<u64>,
        part: Range<usize>,
        scratch: &mut Scratch,
        out: &mut Cells,
    ) -> Result<()> {
        let count = all.end - all.start;
        let Scratch {
            bytes,
            parsers,
            cells,
            first_cell,
        } = scratch;
        let mut parse = |cells: &mut Cells| {
            let text = bytes.spare((range.end - range.start) as usize);
            self.stored.read_at(range.start, text)?;
            let mut shape = Shape::default();
            match self.style.parse(text, edges, parsers, cells, &mut shape) {
                Ok(()) if shape.cells() == count => Ok(()),
                _ => Err(Error::io("the file changed while it was read")),
            }
        };
        if part.len() as u64 == count {
            return parse(out);
        }
        if first_cell.take() != Some(all.start) {
            cells.clear();
            parse(cells)?;
        }
        *first_cell = Some(all.start);
        out.extend(cells.open().slice(part));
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
        let mut scratch = self
            .reparser
            .as_ref()
            .and_then(|reparser| reparser.scratch.take());
        let read = |cells, out: &mut Cells| self.read(cells, &mut scratch, out);
        load_runs(self.shape.cols, rect, out, read).in_file(&self.name)?;
        if let Some(reparser) = &self.reparser {
            reparser.scratch.put(scratch);
        }
        Ok(())
    }

    fn known_answer(&self) -> Option<i64> {
        self.answer
    }

    fn least_run(&self) -> usize {
        match self.pieces.last() {
            Some(Piece {
                place: Place::Text { .. },
                ..
            }) => 16 << 10,
            _ => 2 << 10,
        }
    }
}
