//! The anti-diagonal wavefront: tiles across threads, over any source.
//!
//! A band of rows is a task that sweeps its tiles in turn, carrying its side border along. Each
//! column of tiles holds the border that passes from band to band. A band that reaches a column
//! before the band ahead has left it parks itself there, and is spawned again by that band: no
//! worker ever waits.

use std::mem;
use std::ops::Range;
use std::sync::{Mutex, OnceLock};

use rayon::Scope;

use super::borders::Borders;
use super::hashed::HashedSweep;
use super::plan::{Plan, Supply};
use super::rule::{self, Halt, Int};
use super::tile;
use crate::grid::cells::Cells;
use crate::grid::source::Source;
use crate::grid::{Rect, Shape, View};
use crate::runtime::engine::Engine;
use crate::runtime::monitor::Stage;
use crate::sys::lock;

/// Sees each swept tile: where it lies in the rectangle, and the two borders where the sweep left
/// it.
pub(super) type Observer<'a, N> = &'a (dyn Fn(&Rect, &[N], &[N]) + Sync);

pub(super) struct Sweep<'a, N> {
    pub engine: &'a Engine,
    pub source: &'a dyn Source,
    pub rect: Rect,
    pub borders: Borders<'a, N>,
    pub plan: Plan,
    pub observer: Observer<'a, N>,
}

impl<N: Int> Sweep<'_, N> {
    /// Returns the value of the room where the sweep ends.
    pub fn run(&self) -> Result<N, Halt> {
        let shape = self.rect.shape();
        let bands = shape.rows.div_ceil(self.plan.tile.rows);
        let tiles_per_band = shape.cols.div_ceil(self.plan.tile.cols);
        let mut columns = Vec::new();
        // A lone band hands nothing on, so a grid of a few rows takes no memory for its width.
        if bands > 1 {
            self.engine.afford(
                shape.cols as u128 * size_of::<N>() as u128,
                format_args!("one row of needs, {} columns wide,", shape.cols),
            )?;
            columns.resize_with(tiles_per_band, Mutex::default);
        }
        let front = Front {
            sweep: self,
            shape,
            bands,
            tiles_per_band,
            columns,
            end: Mutex::default(),
            halt: OnceLock::new(),
            progress: self.engine.monitor.cells.stage(shape.cells()),
        };
        self.engine.pool()?.scope(|scope| {
            // Backward, because a worker takes the task that it spawned last.
            for index in (0..self.plan.bands_in_flight.min(bands)).rev() {
                let band = Box::new(Band {
                    index,
                    ..Band::default()
                });
                front.spawn(scope, band);
            }
        });
        match front.halt.into_inner() {
            Some(halt) => Err(halt),
            None => Ok(*lock(&front.end)),
        }
    }
}

struct Front<'a, N> {
    sweep: &'a Sweep<'a, N>,
    shape: Shape,
    bands: usize,
    tiles_per_band: usize,
    columns: Vec<Mutex<Column<N>>>,
    /// The value of the room where the sweep ends.
    end: Mutex<N>,
    halt: OnceLock<Halt>,
    progress: Stage<'a>,
}

#[derive(Default)]
struct Column<N> {
    across: Vec<N>,
    /// The band that comes next.
    turn: usize,
    #[expect(clippy::vec_box, reason = "a band moves between tasks in its box")]
    parked: Vec<Box<Band<N>>>,
}

#[derive(Default)]
struct Band<N> {
    index: usize,
    next_tile: usize,
    side: Vec<N>,
    slab: Cells,
    /// The columns that `slab` holds.
    slab_cols: Range<usize>,
    scratch: tile::Scratch,
}

impl<N: Int> Front<'_, N> {
    fn spawn<'s>(&'s self, scope: &Scope<'s>, band: Box<Band<N>>) {
        scope.spawn(move |scope| {
            if let Err(halt) = self.advance(scope, band) {
                let _ = self.halt.set(halt);
            }
        });
    }

    /// Sweeps until the band has to park. When it is done, its buffers go on as a later band.
    fn advance<'s>(&'s self, scope: &Scope<'s>, mut band: Box<Band<N>>) -> Result<(), Halt> {
        let sweep = self.sweep;
        while band.index < self.bands && self.halt.get().is_none() {
            sweep.engine.monitor.check()?;
            let tile = Rect {
                rows: rule::part(band.index, sweep.plan.tile.rows, self.shape.rows),
                cols: rule::part(band.next_tile, sweep.plan.tile.cols, self.shape.cols),
            };
            // Reading overlaps the band ahead.
            if sweep.source.least_run() > 0 {
                self.fetch(&mut band, &tile)?;
            }

            let mut across = Vec::new();
            if band.index == 0 {
                let cols = tile.cols.clone();
                sweep
                    .borders
                    .across_into(cols, self.shape.cols, &mut across);
            } else {
                let mut column = lock(&self.columns[band.next_tile]);
                if column.turn != band.index {
                    column.parked.push(band);
                    return Ok(());
                }
                across = mem::take(&mut column.across);
            }
            if band.next_tile == 0 {
                band.side.clear();
                sweep.borders.side_into(tile.rows.clone(), &mut band.side);
            }

            self.sweep_tile(&mut band, &tile, &mut across)?;
            (sweep.observer)(&tile, &across, &band.side);
            self.progress.advance(tile.shape().cells());
            self.hand_on(scope, &band, across);

            band.next_tile += 1;
            if band.next_tile == self.tiles_per_band {
                band.index += sweep.plan.bands_in_flight;
                band.next_tile = 0;
                band.slab_cols = 0..0;
            }
        }
        Ok(())
    }

    /// Leaves the border of the tile just swept to the next band, and wakes that if it is parked.
    fn hand_on<'s>(&'s self, scope: &Scope<'s>, band: &Band<N>, across: Vec<N>) {
        let next = band.index + 1;
        if next == self.bands {
            // The last tile has the last word.
            *lock(&self.end) = across[0];
            return;
        }
        let mut column = lock(&self.columns[band.next_tile]);
        column.across = across;
        column.turn = next;
        if let Some(at) = column.parked.iter().position(|parked| parked.index == next) {
            self.spawn(scope, column.parked.swap_remove(at));
        }
    }

    fn sweep_tile(&self, band: &mut Band<N>, tile: &Rect, across: &mut [N]) -> Result<(), Halt> {
        let Sweep { engine, source, .. } = *self.sweep;
        let rooms = self.sweep.rect.locate(tile);
        if self.sweep.plan.supply == Supply::Formula {
            let mut sweep = HashedSweep {
                engine,
                source,
                buffer: &mut band.slab,
                scratch: &mut band.scratch,
            };
            return sweep.run(&rooms, across, &mut band.side);
        }
        self.fetch(band, tile)?;
        let cells = match source.resident() {
            Some(view) => view.crop(&rooms),
            None => columns_of(&band.slab, &band.slab_cols, &tile.cols),
        };
        // A band of text may hold more rows than the one that it poses as.
        band.side.resize(cells.shape.rows, rule::wall());
        tile::sweep(
            engine.kernel,
            &cells,
            across,
            &mut band.side,
            &mut band.scratch,
        )
    }

    /// Makes sure that the band's slab holds the tile, if it comes from a slab.
    fn fetch(&self, band: &mut Band<N>, tile: &Rect) -> Result<(), Halt> {
        let Sweep { source, plan, .. } = *self.sweep;
        let Supply::Slabs { cols: slab_width } = plan.supply else {
            return Ok(());
        };
        if source.resident().is_some() || band.slab_cols.contains(&tile.cols.start) {
            return Ok(());
        }
        let index = band.next_tile * plan.tile.cols / slab_width;
        band.slab_cols = rule::part(index, slab_width, self.shape.cols);
        band.slab.clear();
        let slab = Rect {
            rows: tile.rows.clone(),
            cols: band.slab_cols.clone(),
        };
        Ok(source.load(&self.sweep.rect.locate(&slab), &mut band.slab)?)
    }
}

/// The `wanted` columns of a slab that has the columns `held`.
fn columns_of<'a>(slab: &'a Cells, held: &Range<usize>, wanted: &Range<usize>) -> View<'a> {
    let rows = slab.len() / held.len();
    View::new(slab.open(), Shape::new(rows, held.len())).crop(&Rect {
        rows: 0..rows,
        cols: wanted.start - held.start..wanted.end - held.start,
    })
}
