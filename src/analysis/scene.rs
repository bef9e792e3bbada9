//! What a picture of a dungeon shows.

use crate::error::Result;
use crate::grid::cells::{Cell, Cells, typed};
use crate::grid::route::Route;
use crate::grid::source::{Source, stretches};
use crate::grid::{Grid, Rect, Shape};
use crate::solve::Solver;

/// The most rooms along a side that are shown one by one, with their numbers.
const MAX_DETAILED_SIDE: usize = 40;
/// The most blocks along a side of a heat map.
const MAX_BLOCKS: usize = 320;
/// The most letters of a name that are shown.
const MAX_NAME: usize = 80;

pub(crate) struct Scene {
    name: String,
    pub shape: Shape,
    pub min_health: i64,
    pub route: Route,
    /// The room in which a knight with one less dies on the route. With an answer of 1 he never starts.
    pub fatal: Option<(usize, usize)>,
    pub detail: Detail,
}

pub(crate) enum Detail {
    Rooms(Grid),
    /// The mean cell of each block of rooms.
    Heat {
        blocks: Shape,
        means: Vec<f64>,
    },
}

impl Scene {
    pub fn of(name: &str, source: &dyn Source, solver: &mut Solver<'_>) -> Result<Self> {
        let (shape, engine) = (source.shape(), solver.engine);
        let (min_health, trail) = solver.trail(source)?;
        let fatal = trail
            .tightest
            .filter(|_| min_health > 1)
            .and_then(|moves| trail.route.rooms().nth(moves));
        let detail = if shape.rows.max(shape.cols) <= MAX_DETAILED_SIDE || shape.is_empty() {
            Detail::Rooms(source.to_grid(engine)?)
        } else {
            let step = shape.rows.max(shape.cols).div_ceil(MAX_BLOCKS);
            // A thin dungeon keeps enough blocks across to show its route.
            let side = |rooms: usize| (rooms / step).max(rooms.min(MAX_BLOCKS / 8));
            let blocks = Shape::new(side(shape.rows), side(shape.cols));
            let progress = engine.monitor.cells.stage(shape.cells());
            let advance = |cells| engine.monitor.check().map(|()| progress.advance(cells));
            let means = match source.stored_flipped() {
                Some(flipped) => {
                    let means = block_means(flipped, blocks.flipped(), advance)?;
                    (0..means.len())
                        .map(|at| means[at % blocks.cols * blocks.rows + at / blocks.cols])
                        .collect()
                }
                None => block_means(source, blocks, advance)?,
            };
            Detail::Heat { blocks, means }
        };
        let name = name
            .chars()
            .take(MAX_NAME)
            .chain(name.chars().nth(MAX_NAME).map(|_| '…'))
            .collect();
        Ok(Self {
            name,
            shape,
            min_health,
            route: trail.route.clone(),
            fatal,
            detail,
        })
    }

    /// Each room of the route, with the health on leaving it.
    pub fn healths(&self, grid: &Grid) -> Vec<((usize, usize), i128)> {
        let enter = |health: &mut i128, (row, col)| {
            *health += i128::from(grid.get(row, col)?);
            Some(((row, col), *health))
        };
        self.route
            .rooms()
            .scan(self.min_health.into(), enter)
            .collect()
    }

    /// The block of `blocks` that holds a room.
    pub fn block_of(&self, (row, col): (usize, usize), blocks: Shape) -> (usize, usize) {
        (
            block_of(row, self.shape.rows, blocks.rows),
            block_of(col, self.shape.cols, blocks.cols),
        )
    }

    pub fn title(&self) -> String {
        format!(
            "Dungeon {}: {} rooms, least starting health {}",
            self.name, self.shape, self.min_health
        )
    }

    /// Why one less will not do.
    pub fn verdict(&self) -> String {
        match self.fatal {
            _ if self.shape.is_empty() => "A dungeon with no rooms needs no health.".to_owned(),
            Some((row, col)) => format!(
                "With {} he dies in row {}, column {}, and no other route saves him.",
                self.min_health - 1,
                row + 1,
                col + 1
            ),
            None => "With 0 he is dead before the first room.".to_owned(),
        }
    }
}

fn block_of(room: usize, rooms: usize, blocks: usize) -> usize {
    (room as u64 * blocks as u64 / rooms as u64) as usize
}

fn block_means(
    source: &dyn Source,
    blocks: Shape,
    advance: impl Fn(u64) -> Result<()>,
) -> Result<Vec<f64>> {
    let (shape, mut buffer) = (source.shape(), Cells::default());
    let mut totals = vec![(0.0, 0.0); blocks.rows * blocks.cols];
    let first_col =
        |block: usize| (block as u64 * shape.cols as u64).div_ceil(blocks.cols as u64) as usize;
    for part in stretches(shape, 1 << 18) {
        let (cells, Rect { rows, cols }) = (source.fetch(&part, &mut buffer)?, &part);
        for (index, row) in rows.clone().enumerate() {
            let totals =
                &mut totals[block_of(row, shape.rows, blocks.rows) * blocks.cols..][..blocks.cols];
            for (block, (sum, count)) in totals.iter_mut().enumerate() {
                let [start, end] = [block, block + 1]
                    .map(|block| first_col(block).clamp(cols.start, cols.end) - cols.start);
                let run = cells.row(index).slice(start..end);
                *sum += typed!(run, run => run.iter().map(|cell| i128::from(cell.wide())).sum::<i128>())
                    as f64;
                *count += (end - start) as f64;
            }
        }
        advance(part.shape().cells())?;
    }
    Ok(totals.into_iter().map(|(sum, count)| sum / count).collect())
}
