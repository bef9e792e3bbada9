//! A binary array as NumPy lays it out, in memory or in a file, as a source of cells.

use std::sync::{Arc, OnceLock};

use super::cells::{Cells, Width};
pub(crate) use super::dtype::{Dtype, whole};
use super::source::{Flipped, Source, load_runs, stretches};
use super::{Rect, Shape, View};
use crate::error::{At, Error, Result};
use crate::sys::disk::Stored;

/// Bytes that are converted at once, so that they stay in the cache.
const BLOCK: usize = 64 << 10;

/// Cells that are worth one read from a file.
const LEAST_FILE_RUN: usize = 2 << 10;

#[derive(Clone)]
pub(crate) enum Bytes<'a> {
    Memory(&'a [u8]),
    /// A file and its name.
    File(Arc<Stored>, Arc<str>),
}

/// Where the items of one grid lie.
#[derive(Clone, Copy)]
pub(crate) struct Layout {
    pub dtype: Dtype,
    /// The offset of the first room.
    pub offset: u64,
    pub shape: Shape,
    /// Bytes from row to row.
    pub down: i64,
    /// Bytes from column to column.
    pub across: i64,
}

impl Layout {
    /// The items in place, if each row is a run of cells.
    #[inline]
    pub fn view<'a>(&self, bytes: &'a [u8]) -> Option<View<'a>> {
        let Self { dtype, shape, .. } = *self;
        if shape.is_empty() || self.across != dtype.size as i64 {
            return None;
        }
        let down = usize::try_from(self.down).ok()?;
        // The size is a power of two, and a division would show in the time of a small grid.
        let stride = down >> dtype.size.trailing_zeros();
        if stride * dtype.size != down {
            return None;
        }
        let len = (shape.rows - 1) * down + shape.cols * dtype.size;
        let bytes = bytes.get(self.offset as usize..)?.get(..len)?;
        Some(View {
            cells: dtype.as_cells(bytes)?,
            shape,
            stride,
        })
    }

    /// Whether the items lie closer along a row than along a column.
    fn is_row_major(&self) -> bool {
        match self.shape {
            Shape { cols: 0, .. } => false,
            Shape { cols: 1, .. } => self.down == self.dtype.size as i64,
            Shape { rows: 1, .. } => true,
            _ => self.across.abs() <= self.down.abs(),
        }
    }

    fn flipped(self) -> Self {
        Self {
            shape: self.shape.flipped(),
            down: self.across,
            across: self.down,
            ..self
        }
    }

    /// The offset of the room at `position` in reading order.
    fn offset_of(&self, position: u64) -> u64 {
        let row = (position / self.shape.cols as u64) as i64;
        let col = (position % self.shape.cols as u64) as i64;
        self.offset
            .wrapping_add_signed(row * self.down + col * self.across)
    }
}

/// One grid of an array. Every item must lie inside `bytes`.
#[derive(Clone)]
pub(crate) struct Array<'a> {
    bytes: Bytes<'a>,
    layout: Layout,
    /// Whether this is the transpose of the dungeon.
    is_flipped: bool,
    first_bad_cell: OnceLock<Error>,
}

/// Rooms that follow each other in reading order and lie evenly spaced.
#[derive(Clone, Copy)]
struct Run {
    position: u64,
    count: usize,
    stride: i64,
}

impl<'a> Array<'a> {
    pub fn new(
        bytes: Bytes<'a>,
        dtype: Dtype,
        offset: u64,
        shape: Shape,
        [down, across]: [i64; 2],
    ) -> Self {
        let layout = Layout {
            dtype,
            offset,
            shape,
            down,
            across,
        };
        Self::with_layout(bytes, layout)
    }

    #[inline]
    pub fn with_layout(bytes: Bytes<'a>, layout: Layout) -> Self {
        Self {
            bytes,
            layout,
            is_flipped: false,
            first_bad_cell: OnceLock::new(),
        }
    }

    /// The array as a source that reads along whichever way the items lie closer.
    pub fn into_source(self) -> Box<dyn Source + 'a> {
        if self.layout.is_row_major() {
            return Box::new(self);
        }
        Box::new(Flipped(Self {
            layout: self.layout.flipped(),
            is_flipped: true,
            ..self
        }))
    }

    fn load_rect(&self, rect: &Rect, out: &mut Cells) -> Result<()> {
        let Layout {
            shape,
            down,
            across,
            ..
        } = self.layout;
        let mut scratch = Vec::new();
        let rows_adjoin = across.checked_mul(shape.cols as i64) == Some(down);
        if shape.cols == 1 || rows_adjoin {
            let stride = if shape.cols == 1 { down } else { across };
            return load_runs(shape.cols, rect, out, |positions, out| {
                let run = Run {
                    position: positions.start,
                    count: (positions.end - positions.start) as usize,
                    stride,
                };
                self.load_run(run, &mut scratch, out)
            });
        }
        for row in rect.rows.clone() {
            let run = Run {
                position: row as u64 * shape.cols as u64 + rect.cols.start as u64,
                count: rect.cols.len(),
                stride: across,
            };
            self.load_run(run, &mut scratch, out)?;
        }
        Ok(())
    }

    fn load_run(&self, run: Run, scratch: &mut Vec<u8>, out: &mut Cells) -> Result<()> {
        let Layout { dtype, shape, .. } = self.layout;
        let stride = run.stride as isize;
        let mut offset = self.layout.offset_of(run.position);
        if let Bytes::File(file, name) = &self.bytes
            && let Some(width) = dtype.direct_width()
            && stride == dtype.size as isize
        {
            return read_cells(file, offset, width, run.count, out).at(name);
        }
        let step = (BLOCK / stride.unsigned_abs().max(dtype.size)).max(1);
        for done in (0..run.count).step_by(step) {
            let count = step.min(run.count - done);
            let converted = match &self.bytes {
                Bytes::Memory(bytes) => dtype.convert(bytes, offset as usize, stride, count, out),
                Bytes::File(file, name) => {
                    scratch.resize((count - 1) * stride as usize + dtype.size, 0);
                    file.read_at(offset, scratch).at(name)?;
                    dtype.convert(scratch, 0, stride, count, out)
                }
            };
            if let Err((index, error)) = converted {
                let position = run.position + (done + index) as u64;
                return Err(bad_cell(
                    error,
                    position,
                    shape.cols as u64,
                    self.is_flipped,
                ));
            }
            offset = offset.wrapping_add_signed(count as i64 * run.stride);
        }
        Ok(())
    }

    fn find_bad_cell(&self) -> Option<Error> {
        let mut cells = Cells::default();
        stretches(self.layout.shape, BLOCK).find_map(|part| {
            cells.clear();
            self.load_rect(&part, &mut cells).err()
        })
    }
}

/// Reads 16-bit or 32-bit cells straight into their place.
fn read_cells(
    file: &Stored,
    offset: u64,
    width: Width,
    count: usize,
    out: &mut Cells,
) -> Result<()> {
    let read = |bytes: &mut [u8]| file.read_at(offset, bytes);
    if width == Width::I16 {
        out.fill::<i16, _>(count, 0, |cells| read(bytemuck::cast_slice_mut(cells)))
    } else {
        out.fill::<i32, _>(count, 0, |cells| read(bytemuck::cast_slice_mut(cells)))
    }
}

/// Names the room of the item at `position`, in storage that is `cols` wide.
pub(crate) fn bad_cell(error: Error, position: u64, cols: u64, is_flipped: bool) -> Error {
    let row = (position / cols) as usize;
    let col = (position % cols) as usize;
    if is_flipped {
        error.in_cell(col, row)
    } else {
        error.in_cell(row, col)
    }
}

impl Source for Array<'_> {
    fn shape(&self) -> Shape {
        self.layout.shape
    }

    fn width(&self) -> Width {
        self.layout.dtype.width()
    }

    fn load(&self, rect: &Rect, out: &mut Cells) -> Result<()> {
        if rect.shape().is_empty() {
            return Ok(());
        }
        match self.load_rect(rect, out) {
            // Which bad cell a wavefront meets first depends on its threads, so the first of all
            // is named.
            Err(error) if error.costs_one_record() => {
                let find = || self.find_bad_cell().unwrap_or(error);
                Err(self.first_bad_cell.get_or_init(find).clone())
            }
            result => result,
        }
    }

    fn resident(&self) -> Option<View<'_>> {
        match self.bytes {
            Bytes::Memory(bytes) => self.layout.view(bytes),
            Bytes::File(..) => None,
        }
    }

    fn least_run(&self) -> usize {
        match self.bytes {
            Bytes::Memory(_) => 0,
            Bytes::File(..) => LEAST_FILE_RUN,
        }
    }
}
