//! Parses the text of a large grid on the workers, a slice each.
//!
//! The solver climbs from the last row. If only the answer is wanted, it therefore loads the slices
//! itself, backward, and the text is read just once. Otherwise they are read in order.

use std::ops::{ControlFlow, Range};
use std::sync::{Arc, OnceLock};

use super::extent::{Ending, LargeStart};
use super::parts::{Cut, Edges, Style};
use super::store::Store;
use crate::error::{Error, Result};
use crate::grid::Shape;
use crate::grid::cells::{Buffer, Cells, Width};
use crate::read::input::stream::Segment;
use crate::read::mapper::Context;
use crate::read::node::LargeGrid;
use crate::read::parse_error::{ParseError, add_rows};
use crate::read::parsers::Parsers;
use crate::read::record::Failure;
use crate::runtime::large::{Bands, Climb, Use};
use crate::runtime::monitor::Stage;
use crate::runtime::pipeline::{self, Stop};
use crate::runtime::pool::BufferPool;
use crate::text::lines;

/// Parts that fit the cache are quicker to parse, now and if they are wanted again.
const PARTS_PER_CHUNK: usize = 16;
/// Parts grow so that there are at most about this many.
const MOST_PARTS: u64 = 1 << 14;
/// How far a cut between two cells is looked for: past the longest number.
const CELL_REACH: usize = 2 << 10;

/// What is known of a large grid before its extent is.
pub(super) struct Region<'a> {
    pub context: &'a Context,
    pub start: &'a LargeStart,
    /// `None` if it is too long for the buffer.
    pub first_row: Option<Vec<u8>>,
    /// How many bytes of it may stay in memory.
    pub allowance: usize,
    pub stop: &'a Stop<'a>,
}

impl Region<'_> {
    /// The grid that `text` holds, or its first fault. `is_last` says that no record follows it.
    pub fn read(&self, text: &Segment, is_last: bool) -> Result<Result<LargeGrid, Failure>> {
        if let Use::Answer(climb) = self.context.options.large_use
            && let Some(grid) = self.climb(text, is_last, climb)?
        {
            return Ok(Ok(grid));
        }
        self.in_order(text)
    }

    /// A row of the first one's length, with some slack, is surely found within so many bytes.
    fn row_reach(&self) -> Option<usize> {
        let len = self.first_row.as_ref()?.len();
        Some(len + len / 4 + 64)
    }

    /// `None` if the rows are too long for that, or anything is amiss.
    fn climb(&self, text: &Segment, is_last: bool, climb: Climb) -> Result<Option<LargeGrid>> {
        let engine = &self.context.engine;
        let (Some(first_row), Some(reach)) = (&self.first_row, self.row_reach()) else {
            return Ok(None);
        };
        let mut first = Shape::default();
        let parsed = self.start.style.parse(
            first_row,
            Edges::default(),
            &mut self.parsers(),
            &mut Cells::default(),
            &mut first,
        );
        let band_rows = (engine.sizes.tile_rows / 2).max(4);
        let size = (first_row.len() * band_rows).max(engine.sizes.chunk);
        let size = size.min(engine.memory / 16 / (engine.threads + 1));
        if parsed.is_err()
            || first.rows != 1
            || first.cols == 0
            || size < 2 * reach
            || text.len() < size as u64
        {
            return Ok(None);
        }

        let mut slices = Slices::new(self, text, size, reach);
        slices.counts_lines = !is_last || matches!(self.start.style, Style::Literal(_));
        let bands = TextBands {
            cols: first.cols,
            found: (0..slices.count).map(|_| OnceLock::new()).collect(),
            progress: engine
                .monitor
                .cells
                .stage(text.len() / first_row.len() as u64 * first.cols as u64),
            slices,
        };
        let answer = match climb(engine, &bands) {
            Ok(answer) => answer,
            Err(error) if error.costs_one_record() => return Ok(None),
            Err(error) => return Err(error),
        };
        let mut assembly = Assembly::new(self, text);
        assembly.store.answer = Some(answer);
        for band in bands.found {
            let Some(parts) = band.into_inner() else {
                return Ok(None);
            };
            if assembly.add(&parts, None)?.is_err() {
                return Ok(None);
            }
        }
        Ok(assembly.finish(self.start.ending).ok())
    }

    fn in_order(&self, text: &Segment) -> Result<Result<LargeGrid, Failure>> {
        let engine = &self.context.engine;
        let row_reach = self
            .row_reach()
            .filter(|&reach| reach <= engine.sizes.chunk / 2);
        let reach = row_reach
            .unwrap_or(0)
            .max(CELL_REACH.min(2 * engine.sizes.chunk).max(64));
        let mut slices = Slices::new(self, text, engine.sizes.chunk.max(2 * reach), reach);
        // Parsing again is cheaper than faulting in memory, unless it would happen several times.
        slices.keeps_cells = matches!(self.context.options.large_use, Use::Often);

        let cell_buffers = BufferPool::<Cells>::default();
        let progress = engine.monitor.cells.stage(text.len() / 4);
        let work = pipeline::one_stage(|index| {
            let mut cells = cell_buffers.take();
            cells.clear();
            let parts = slices.parse(index, &mut cells);
            (parts, cells)
        });
        let mut assembly = Assembly::new(self, text);
        let mut failure = None;
        let consume = |(parts, cells): (Result<Vec<Part>>, Cells)| {
            failure = assembly
                .add(&parts?, slices.keeps_cells.then_some(&cells))?
                .err();
            cell_buffers.put(cells);
            progress.advance(slices.size / 4);
            Ok(if failure.is_some() {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            })
        };
        let mut indices = 0..slices.count;
        pipeline::run(
            engine,
            &Stop::within(self.stop),
            || Ok(indices.next()),
            &work,
            consume,
        )?;
        Ok(match failure {
            Some(failure) => Err(failure),
            None => assembly.finish(self.start.ending),
        })
    }

    fn parsers(&self) -> Parsers {
        Parsers::new(self.context.engine.kernel, self.context.options.notation())
    }
}

/// The text as slices of about one size. Each ends at the first cut after its nominal end.
struct Slices<'a> {
    region: &'a Region<'a>,
    text: &'a Segment,
    size: u64,
    count: usize,
    /// How far a cut is looked for.
    reach: usize,
    /// If not, the cells are only checked and counted.
    keeps_cells: bool,
    /// If not, each row counts as one line.
    counts_lines: bool,
    scratch: BufferPool<Option<(Buffer<u8>, Parsers)>>,
}

struct Part {
    range: Range<u64>,
    edges: Edges,
    /// The rows before any fault.
    shape: Shape,
    /// No cell is wider than this.
    width: Width,
    /// Its line ends, or those before the fault.
    lines: u64,
    fault: Option<ParseError>,
}

impl<'a> Slices<'a> {
    fn new(region: &'a Region<'a>, text: &'a Segment, size: usize, reach: usize) -> Self {
        Self {
            region,
            text,
            size: size as u64,
            count: (text.len() / size as u64).max(1) as usize,
            reach,
            keeps_cells: true,
            counts_lines: true,
            scratch: BufferPool::default(),
        }
    }

    /// The parts of one slice, up to the first with a fault.
    fn parse(&self, index: usize, cells: &mut Cells) -> Result<Vec<Part>> {
        let (mut bytes, mut parsers) = self
            .scratch
            .take()
            .unwrap_or_else(|| (Buffer::default(), self.region.parsers()));
        parsers.scanner.count_only = !self.keeps_cells;
        let style = self.region.start.style;
        let is_last = index + 1 == self.count;
        let from = self.text.range.start + index as u64 * self.size;
        let len = if is_last {
            (self.text.range.end - from) as usize
        } else {
            self.size as usize + self.reach
        };
        let text = bytes.spare(len);
        self.text.stored.read_at(from, text)?;

        let start = if index == 0 {
            Some(Cut::default())
        } else {
            style.cut_after(text, 0, self.reach)
        };
        let end = if is_last {
            Some(Cut::between_rows(len))
        } else {
            style.cut_after(text, self.size as usize, self.reach)
        };
        let (Some(mut start), Some(end)) = (start, end) else {
            return Ok(vec![Part::uncuttable()]);
        };
        let part_size = self.region.context.engine.sizes.chunk / PARTS_PER_CHUNK;
        let part_size = part_size
            .max((self.text.len() / MOST_PARTS) as usize)
            .max(1);
        let mut parts: Vec<Part> = Vec::new();
        while start.at < end.at && parts.last().is_none_or(|part| part.fault.is_none()) {
            let stop = style.part_end(text, start, end, part_size);
            let own = &text[start.at..stop.at];
            let edges = Edges {
                starts_in_row: start.is_in_row,
                ends_in_row: stop.is_in_row,
            };
            let mut shape = Shape::default();
            let fault = style
                .parse(own, edges, &mut parsers, cells, &mut shape)
                .err();
            let lines = match &fault {
                Some(fault) => lines::count(&own[..fault.offset]),
                None if self.counts_lines => {
                    lines::census(self.region.context.engine.kernel, own).lines
                }
                None => shape.rows as u64,
            };
            parts.push(Part {
                range: from + start.at as u64..from + stop.at as u64,
                edges,
                shape,
                width: cells.open().width(),
                lines,
                fault,
            });
            start = stop;
        }
        self.scratch.put(Some((bytes, parsers)));
        Ok(parts)
    }
}

impl Part {
    fn uncuttable() -> Self {
        let cause = "the grid has a long stretch with no whole cell in it";
        Self {
            range: 0..0,
            edges: Edges::default(),
            shape: Shape::default(),
            width: Width::default(),
            lines: 0,
            fault: Some(ParseError::invalid(0, cause)),
        }
    }
}

/// The slices as bands of whole rows, for the solver to load.
struct TextBands<'a> {
    slices: Slices<'a>,
    cols: usize,
    found: Vec<OnceLock<Vec<Part>>>,
    progress: Stage<'a>,
}

impl Bands for TextBands<'_> {
    fn shape(&self) -> Shape {
        Shape::new(self.found.len(), self.cols)
    }

    fn load(&self, index: usize, out: &mut Cells) -> Result<()> {
        let parts = self.slices.parse(index, out)?;
        let is_whole_rows = |part: &Part| {
            part.fault.is_none() && part.edges == Edges::default() && part.shape.cols == self.cols
        };
        if parts.is_empty() || !parts.iter().all(is_whole_rows) {
            return Err(Error::invalid("the band is not whole, clean rows"));
        }
        self.progress.advance(out.len() as u64);
        self.found[index].get_or_init(|| parts);
        Ok(())
    }
}

/// Fits the parts together, in order.
struct Assembly {
    text: Segment,
    store: Store,
    /// The cells so far of a row that is not finished.
    in_row: usize,
    lines: u64,
}

impl Assembly {
    fn new(region: &Region<'_>, text: &Segment) -> Self {
        let store = Store::new(&region.context.origin.name, region.allowance);
        let parsers = region.parsers();
        Self {
            text: text.clone(),
            store: store.with_text(
                &text.stored,
                region.start.style,
                region.context.engine.kernel,
                parsers.decimal,
            ),
            in_row: 0,
            lines: 0,
        }
    }

    /// Adds the parts of one slice: as their `cells` if those are given, else as their place.
    fn add(&mut self, parts: &[Part], cells: Option<&Cells>) -> Result<Result<(), Failure>> {
        for part in parts {
            if let Err(failure) = self.fit(part) {
                return Ok(Err(failure));
            }
            self.lines += part.lines;
        }
        // The text itself will do if there is no room for a spool.
        if cells.is_some_and(|cells| self.store.push(cells.open()).is_ok()) {
            return Ok(Ok(()));
        }
        for part in parts.iter().filter(|part| !part.shape.is_empty()) {
            self.store.push_text(
                part.range.clone(),
                part.edges,
                part.shape.cells(),
                part.width,
            );
        }
        Ok(Ok(()))
    }

    fn fit(&mut self, part: &Part) -> Result<(), Failure> {
        let failure = |error: ParseError, lines| Failure {
            offset: 0,
            lines_on: self.lines + lines,
            error: error.into_error(),
        };
        let rows_before = self.store.shape.rows;
        let cells_before = self.in_row;
        if part.edges.ends_in_row {
            self.in_row += part.shape.cols;
        } else if part.shape.rows > 0 {
            let more = Shape::new(
                part.shape.rows,
                std::mem::take(&mut self.in_row) + part.shape.cols,
            );
            add_rows(&mut self.store.shape, more, 0).map_err(|error| failure(error, 0))?;
        }
        let Some(mut fault) = part.fault.clone() else {
            return Ok(());
        };
        if fault.row == Some(0) {
            fault.col = fault.col.map(|col| cells_before + col);
        }
        fault.row = fault.row.map(|row| rows_before + row);
        Err(failure(fault, part.lines))
    }

    fn finish(mut self, ending: Ending) -> Result<LargeGrid, Failure> {
        let found = self.store.shape;
        let shape = match ending {
            _ if self.in_row > 0 => Err(Error::invalid("the last row is not finished")),
            Ending::Declared(sizes) => sizes.check(found),
            _ => Shape::checked(found.rows as u64, found.cols as u64),
        };
        self.store.shape = shape.map_err(|error| Failure::new(0, error))?;
        Ok(LargeGrid {
            text: self.text,
            lines: self.lines,
            cells: Arc::new(self.store),
        })
    }
}
