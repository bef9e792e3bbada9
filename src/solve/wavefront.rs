//! The anti-diagonal wavefront: tiles across threads, over any source, in either direction.
//!
//! A band of rows is a task that sweeps its tiles in turn, carrying its side border along. Each column of
//! tiles holds the border that passes from band to band. A band that reaches a column before the band ahead
//! has left it parks itself there, and is spawned again by that band: no worker ever waits.

use std::ops::Range;
use std::sync::{Mutex, OnceLock};

use rayon::Scope;

use super::plan::Plan;
use super::rule::{Halt, Int, Rule};
use super::tile;
use crate::grid::cells::Cells;
use crate::grid::source::Source;
use crate::grid::{Rect, Shape, View};
use crate::runtime::engine::Engine;
use crate::runtime::monitor::Stage;
use crate::sys::lock;

/// The values just outside a rectangle, on the two sides where a sweep comes in.
#[derive(Clone, Copy)]
pub(super) struct Borders<'a, N> {
    /// One for each column, or `None` at the edge of the grid.
    pub across: Option<&'a [N]>,
    /// One for each row, or `None` at the edge of the grid.
    pub side: Option<&'a [N]>,
    /// The value beyond the corner of the grid; it counts if both are `None`.
    pub seed: N,
}

impl<N: Int> Borders<'_, N> {
    pub fn corner(seed: N) -> Self {
        Self {
            across: None,
            side: None,
            seed,
        }
    }

    /// Appends the values beyond `cols`, of a rectangle that is `width` wide.
    pub fn across_into<R: Rule>(&self, cols: Range<usize>, width: usize, out: &mut Vec<N>) {
        let corner = R::swept(0..1, width).start;
        match self.across {
            Some(values) => out.extend(&values[cols]),
            None => out.extend(cols.map(|col| {
                if col == corner && self.side.is_none() {
                    self.seed
                } else {
                    R::wall()
                }
            })),
        }
    }

    pub fn side_into<R: Rule>(&self, rows: Range<usize>, out: &mut Vec<N>) {
        match self.side {
            Some(values) => out.extend(&values[rows]),
            None => out.extend(rows.map(|_| R::wall::<N>())),
        }
    }
}

/// Sees each swept tile: where it lies in the rectangle, and the two borders where the sweep left it.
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
    pub fn run<R: Rule>(&self) -> Result<N, Halt> {
        let shape = self.rect.shape();
        let row_bytes = shape.cols as u128 * size_of::<N>() as u128;
        self.engine.afford(
            row_bytes,
            format_args!("one row of needs, {} columns wide,", shape.cols),
        )?;
        let column = |index| {
            let mut across = Vec::new();
            self.borders.across_into::<R>(
                R::part(index, self.plan.tile.cols, shape.cols),
                shape.cols,
                &mut across,
            );
            Mutex::new(Column {
                across,
                turn: 0,
                parked: Vec::new(),
            })
        };
        let front = Front {
            sweep: self,
            shape,
            bands: shape.rows.div_ceil(self.plan.tile.rows),
            columns: (0..shape.cols.div_ceil(self.plan.tile.cols))
                .map(column)
                .collect(),
            halt: OnceLock::new(),
            progress: self.engine.monitor.cells.stage(shape.cells()),
        };
        self.engine.pool()?.scope(|scope| {
            // Backward, because a worker takes the task that it spawned last.
            for index in (0..self.plan.bands_in_flight.min(front.bands)).rev() {
                let front = &front;
                scope.spawn(move |scope| {
                    front.resume::<R>(
                        scope,
                        Box::new(Band {
                            index,
                            ..Band::default()
                        }),
                    )
                });
            }
        });
        if let Some(halt) = front.halt.into_inner() {
            return Err(halt);
        }
        let last = &lock(&front.columns[front.columns.len() - 1]).across;
        Ok(last[if R::FORWARD { last.len() - 1 } else { 0 }])
    }
}

struct Front<'a, N> {
    sweep: &'a Sweep<'a, N>,
    shape: Shape,
    bands: usize,
    columns: Vec<Mutex<Column<N>>>,
    halt: OnceLock<Halt>,
    progress: Stage<'a>,
}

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
    fn resume<'s, R: Rule>(&'s self, scope: &Scope<'s>, band: Box<Band<N>>) {
        if let Err(halt) = self.advance::<R>(scope, band) {
            let _ = self.halt.set(halt);
        }
    }

    /// Sweeps until the band has to park. When it is done, its buffers go on as a later band.
    fn advance<'s, R: Rule>(
        &'s self,
        scope: &Scope<'s>,
        mut band: Box<Band<N>>,
    ) -> Result<(), Halt> {
        let Sweep {
            engine,
            source,
            plan,
            ..
        } = self.sweep;
        while band.index < self.bands && self.halt.get().is_none() {
            engine.monitor.check()?;
            let tile = Rect {
                rows: R::part(band.index, plan.tile.rows, self.shape.rows),
                cols: R::part(band.next_tile, plan.tile.cols, self.shape.cols),
            };
            // Reading overlaps the band ahead. A tile that is made, not read, may turn out to be unneeded.
            if source.least_run() > 0 {
                self.fetch::<R>(&mut band, &tile)?;
            }

            let mut column = lock(&self.columns[band.next_tile]);
            if column.turn != band.index {
                column.parked.push(band);
                return Ok(());
            }
            let mut across = std::mem::take(&mut column.across);
            drop(column);

            self.sweep_tile::<R>(&mut band, &tile, &mut across)?;

            let mut column = lock(&self.columns[band.next_tile]);
            (column.across, column.turn) = (across, band.index + 1);
            if let Some(at) = column
                .parked
                .iter()
                .position(|parked| parked.index == band.index + 1)
            {
                let next = column.parked.swap_remove(at);
                scope.spawn(move |scope| self.resume::<R>(scope, next));
            }
            drop(column);

            band.next_tile += 1;
            if band.next_tile == self.columns.len() {
                (band.index, band.next_tile, band.slab_cols) =
                    (band.index + plan.bands_in_flight, 0, 0..0);
            }
        }
        Ok(())
    }

    fn sweep_tile<R: Rule>(
        &self,
        band: &mut Band<N>,
        tile: &Rect,
        across: &mut [N],
    ) -> Result<(), Halt> {
        let Sweep {
            engine,
            source,
            rect,
            borders,
            observer,
            ..
        } = self.sweep;
        if band.next_tile == 0 {
            band.side.clear();
            borders.side_into::<R>(tile.rows.clone(), &mut band.side);
        }
        if band
            .side
            .iter()
            .chain(&*across)
            .any(|&value| value != R::wall())
        {
            self.fetch::<R>(band, tile)?;
            let cells = source
                .resident()
                .map(|view| view.crop(&rect.locate(tile)))
                .unwrap_or_else(|| {
                    let (rows, first) = (
                        band.slab.len() / band.slab_cols.len(),
                        tile.cols.start - band.slab_cols.start,
                    );
                    let slab = View::new(band.slab.open(), Shape::new(rows, band.slab_cols.len()));
                    slab.crop(&Rect {
                        rows: 0..rows,
                        cols: first..first + tile.cols.len(),
                    })
                });
            // A band of text may hold more rows than the one that it poses as.
            band.side.resize(cells.shape.rows, R::wall());
            tile::sweep::<R, N>(
                engine.kernel,
                &cells,
                across,
                &mut band.side,
                &mut band.scratch,
            )?;
        }
        observer(tile, across, &band.side);
        self.progress.advance(tile.shape().cells());
        Ok(())
    }

    /// Makes sure that the band's slab holds the tile.
    fn fetch<R: Rule>(&self, band: &mut Band<N>, tile: &Rect) -> Result<(), Halt> {
        let Sweep {
            source, rect, plan, ..
        } = self.sweep;
        if source.resident().is_none() && !band.slab_cols.contains(&tile.cols.start) {
            let slab_width = plan.tiles_per_slab * plan.tile.cols;
            band.slab_cols = R::part(
                band.next_tile / plan.tiles_per_slab,
                slab_width,
                self.shape.cols,
            );
            band.slab.clear();
            source.load(
                &rect.locate(&Rect {
                    rows: tile.rows.clone(),
                    cols: band.slab_cols.clone(),
                }),
                &mut band.slab,
            )?;
        }
        Ok(())
    }
}
