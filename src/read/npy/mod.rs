//! NumPy's `.npy` files: one grid or a stack, and several arrays one after another.

mod header;
mod interleaved;
mod stack;

use std::sync::Arc;

use self::header::Header;
use self::stack::Stack;
use super::input::stream::{Segment, Slice, Stream};
use super::large::store::Store;
use super::mapper::{Context, Mapper};
use super::node::Node;
use super::parse_error::ParseError;
use super::record::Chunk;
use crate::error::{Error, Result};
use crate::grid::array::{self, Bytes};
use crate::grid::cells::{Buffer, Cells};
use crate::grid::source::{Flipped, STRETCH, Source, stretches};
use crate::runtime::pipeline::{ALONE, Stop};

pub(crate) const MAGIC: &[u8] = b"\x93NUMPY";
const GRIDS_PER_CHUNK: u64 = 4096;

pub(super) struct NpyReader<'r> {
    context: Arc<Context>,
    stream: Stream<'r>,
    current: Option<Current>,
}

/// The array that is being read.
#[derive(Clone, Copy)]
struct Current {
    stack: Stack,
    /// Where its cells start, if it is in a plain file.
    offset: u64,
    next_grid: u64,
}

impl<'r> NpyReader<'r> {
    pub fn new(context: Arc<Context>, stream: Stream<'r>) -> Self {
        Self {
            context,
            stream,
            current: None,
        }
    }

    pub fn next(&mut self, stop: &Stop<'_>) -> Result<Option<Chunk>> {
        loop {
            if let Some(current) = self.current {
                if current.next_grid < current.stack.count {
                    return self.next_grids(current, stop).map(Some);
                }
                self.stream
                    .seek(current.offset + current.stack.bytes() as u64);
                self.stream.fill_to(MAGIC.len(), stop)?;
                match self.stream.buffered() {
                    [] => return Ok(None),
                    rest if rest.starts_with(MAGIC) => {}
                    _ => {
                        return Err(Error::io(
                            "other bytes follow the .npy array, so its header may be wrong",
                        ));
                    }
                }
            }
            self.current = Some(self.open_array(stop)?);
        }
    }

    fn open_array(&mut self, stop: &Stop<'_>) -> Result<Current> {
        let mut header = Header::read(&mut self.stream, stop)?;
        // Where no grid is needed, each item of a vector is a record, as if it were a 1x1 grid.
        if !self.context.options.vocabulary.needs_grid() {
            let ([count] | [count, 1]) = header.sizes[..] else {
                return Err(Error::usage("an array of single values has one dimension"));
            };
            header.sizes = vec![count, 1, 1];
            header.is_fortran = false;
        }
        let stack = Stack::of(&header)?;
        if stack.is_interleaved() {
            self.stream
                .make_seekable(self.context.engine.memory / 8, stop)?;
        }
        let mut offset = 0;
        if let Some(rest) = self.stream.rest_of_file() {
            if u128::from(rest.len()) < stack.bytes() {
                return Err(stack.cut_short(rest.len()));
            }
            offset = rest.range.start;
        }
        Ok(Current {
            stack,
            offset,
            next_grid: 0,
        })
    }

    fn next_grids(&mut self, current: Current, stop: &Stop<'_>) -> Result<Chunk> {
        let sizes = self.context.engine.sizes;
        let Current {
            stack, next_grid, ..
        } = current;
        let fitting = (sizes.chunk as u128 / stack.grid_bytes().max(1)) as u64;
        let mut count = fitting.clamp(1, GRIDS_PER_CHUNK);
        if stack.is_interleaved() {
            count = count.max(interleaved::grids_per_pass(&stack, &self.context.engine));
        }
        let is_large = count == 1 && stack.grid_bytes() > sizes.large_record as u128;
        let count = count.min(stack.count - next_grid);
        self.current = Some(Current {
            next_grid: next_grid + count,
            ..current
        });
        if is_large {
            self.large_grid(current, stop)
        } else {
            self.small_grids(current, count, stop)
        }
    }

    fn large_grid(&mut self, current: Current, stop: &Stop<'_>) -> Result<Chunk> {
        let grid = match self.stream.rest_of_file() {
            Some(file) => {
                let bytes = Bytes::File(file.stored, self.context.origin.name.as_str().into());
                let grid = current.stack.grid(bytes, current.offset, current.next_grid);
                // Once part of a carried grid has been written, a bad cell would end the run.
                if self.context.options.keep_fields && current.stack.dtype.can_be_bad() {
                    check_cells(grid.as_ref(), stop)?.map(|()| grid.into())
                } else {
                    Ok(grid.into())
                }
            }
            None => self.spool(current, stop)?,
        };
        Ok(self.context.binary_chunk(ALONE, move |mapper| {
            let grid = grid.map_err(|error| ParseError::new(0, error));
            mapper.bare(0..0, grid.map(Node::Large), None);
            Ok(())
        }))
    }

    fn small_grids(&mut self, current: Current, count: u64, stop: &Stop<'_>) -> Result<Chunk> {
        let Current {
            stack,
            offset,
            next_grid,
        } = current;
        let grid_bytes = stack.grid_bytes() as u64;
        let len = (count * grid_bytes) as usize;
        let slice = match self.stream.rest_of_file() {
            Some(Segment { stored, .. }) => {
                let start = offset + next_grid * grid_bytes;
                let range = start..start + len as u64;
                self.stream.seek(range.end);
                Slice::Unread(Segment { stored, range })
            }
            None => Slice::Read(self.take(len, &stack, next_grid * grid_bytes, stop)?),
        };
        let buffers = Arc::clone(&self.stream.buffers);
        Ok(self.context.binary_chunk(len, move |mapper| {
            let mut bytes = buffers.take();
            match slice {
                Slice::Unread(file) if stack.is_interleaved() => {
                    let grids = next_grid..next_grid + count;
                    bytes.clear();
                    interleaved::read(&file.stored, offset, &stack, grids, bytes.spare(len))?;
                    bytes.advance(len);
                }
                slice => slice.load(&mut bytes, &buffers)?,
            }
            let alone = Stack { count: 1, ..stack };
            for index in 0..count {
                let grid = alone.grid(Bytes::Memory(bytes.as_slice()), index * grid_bytes, 0);
                add_grid(mapper, grid.as_ref());
            }
            buffers.put(bytes);
            Ok(())
        }))
    }

    /// Takes `len` bytes of a pipe, which has given `before` bytes of this array.
    fn take(
        &mut self,
        len: usize,
        stack: &Stack,
        before: u64,
        stop: &Stop<'_>,
    ) -> Result<Buffer<u8>> {
        self.stream.fill_to(len, stop)?;
        match self.stream.buffered().len() {
            found if found < len => Err(stack.cut_short(before + found as u64)),
            _ => Ok(self.stream.take(len)),
        }
    }

    /// Keeps a large grid from a pipe, in the narrowest cells that hold it. A bad cell costs only
    /// this grid, so that is the inner error.
    fn spool(&mut self, current: Current, stop: &Stop<'_>) -> Result<Result<Arc<dyn Source>>> {
        let stack = current.stack;
        let size = stack.dtype.size;
        let step = self.context.engine.sizes.chunk.div_ceil(size);
        let mut store = Store::new(&self.context.origin.name, self.context.engine.memory / 8);
        store.shape = if stack.is_fortran {
            stack.shape.flipped()
        } else {
            stack.shape
        };
        let mut cells = Cells::default();
        let mut bad_cell = None;
        for done in (0..stack.shape.cells()).step_by(step) {
            let count = (stack.shape.cells() - done).min(step as u64) as usize;
            let before = current.next_grid * stack.grid_bytes() as u64 + done * size as u64;
            let bytes = self.take(count * size, &stack, before, stop)?;
            cells.clear();
            match stack
                .dtype
                .convert(bytes.as_slice(), 0, size as isize, count, &mut cells)
            {
                _ if bad_cell.is_some() => {}
                Ok(()) => store.push(cells.open())?,
                Err((at, error)) => {
                    let cols = store.shape.cols as u64;
                    bad_cell = Some(array::bad_cell(
                        error,
                        done + at as u64,
                        cols,
                        stack.is_fortran,
                    ));
                }
            }
            self.stream.buffers.put(bytes);
        }
        Ok(match bad_cell {
            Some(error) => Err(error),
            None if stack.is_fortran => Ok(Arc::new(Flipped(store))),
            None => Ok(Arc::new(store)),
        })
    }
}

/// A bad cell costs only this grid, so that is the inner error.
fn check_cells(grid: &dyn Source, stop: &Stop<'_>) -> Result<Result<()>> {
    let mut buffer = Cells::default();
    for stretch in stretches(grid.shape(), STRETCH) {
        stop.check()?;
        match grid.fetch(&stretch, &mut buffer) {
            Ok(_) => {}
            Err(error) if error.costs_one_record() => return Ok(Err(error)),
            Err(error) => return Err(error),
        }
    }
    Ok(Ok(()))
}

fn add_grid(mapper: &mut Mapper<'_>, grid: &dyn Source) {
    let shape = grid.shape();
    match grid.load(&shape.whole(), &mut mapper.batch.cells) {
        Err(error) => mapper.broken(0..0, ParseError::new(0, error), &[]),
        Ok(()) if mapper.options.vocabulary.needs_grid() => mapper.plain_grid(0..0, shape),
        Ok(()) => {
            let item = mapper.batch.cells.open().get(0).to_string();
            mapper.batch.cells.discard();
            mapper.unnamed(0..0, Node::text(item.as_bytes()));
        }
    }
}
