//! Cells that the kernel makes itself.

use super::*;
use crate::grid::hashed::{Formula, Hashed, RowHash, cell_bits};

/// A grid with a formula everywhere but in one room.
struct Made {
    formula: Formula,
    grid: Grid,
    exception: Option<(usize, usize)>,
}

impl Made {
    /// Each diagonal's lowest value is drawn from `low` to a tenth above it.
    fn new(dice: &mut Dice, shape: Shape, low: i64, count: u32) -> Self {
        let mut bits = || dice.between(0, u32::MAX.into()) as u32;
        let mut row_hash = |_| RowHash {
            mask: bits(),
            factor: bits() | 1,
        };
        let rows = Vec::from_iter((0..shape.rows).map(&mut row_hash));
        let columns = Vec::from_iter((0..shape.cols).map(|_| bits()));
        let diagonals = 0..shape.rows + shape.cols - 1;
        let lows = Vec::from_iter(diagonals.map(|_| dice.between(low, low - low / 10) as i32));
        let cell = |row: usize, col: usize| {
            let draw = (u64::from(cell_bits(rows[row], columns[col])) * u64::from(count)) >> 32;
            i64::from(lows[row + col]) + draw as i64
        };
        let row = |row| Vec::from_iter((0..shape.cols).map(|col| cell(row, col)));
        Self {
            grid: Grid::from_rows((0..shape.rows).map(row)).unwrap(),
            formula: Formula {
                rows,
                columns,
                lows,
                count,
            },
            exception: None,
        }
    }
}

impl Source for Made {
    fn shape(&self) -> Shape {
        self.grid.shape
    }

    fn width(&self) -> Width {
        self.grid.view().width()
    }

    fn load(&self, rect: &Rect, out: &mut Cells) -> Result<()> {
        self.grid.view().load(rect, out)
    }

    fn hashed(&self) -> Option<&dyn Hashed> {
        Some(self)
    }
}

impl Hashed for Made {
    fn formula(&self, rect: &Rect) -> Option<Formula> {
        let is_inside = |(row, col)| rect.rows.contains(&row) && rect.cols.contains(&col);
        if self.exception.is_some_and(is_inside) {
            return None;
        }
        let diagonals = rect.rows.start + rect.cols.start..rect.rows.end + rect.cols.end - 1;
        Some(Formula {
            rows: self.formula.rows[rect.rows.clone()].to_vec(),
            columns: self.formula.columns[rect.cols.clone()].to_vec(),
            lows: self.formula.lows[diagonals].to_vec(),
            count: self.formula.count,
        })
    }
}

/// The lowest cell and the count of values. The last two are around the limit of 32-bit lanes.
const DRAWS: [(i64, u32); 6] = [
    (-1000, 1100),
    (-1000, 1500),
    (-1, 1),
    (-60_000, 1 << 16),
    (-900_000, 1 << 16),
    (-1_500_000, 9),
];

#[test]
fn a_formula_leaves_the_same_borders_as_its_cells() {
    fn compare(dice: &mut Dice, made: &Made) {
        let shape = made.shape();
        let start = dice.pick(&[0, 20_000, 1 << 40]);
        let mut value = |_| start + dice.between(1, 30_000);
        let borders = Vec::from_iter((0..shape.cols + shape.rows).map(&mut value));
        let mut expected = borders.clone();
        let (across, side) = expected.split_at_mut(shape.cols);
        scalar::sweep::<i64>(&made.grid.view(), across, side);
        for kernel in Kernel::available().into_iter().skip(1) {
            let mut found = borders.clone();
            let (across, side) = found.split_at_mut(shape.cols);
            let formula = made.formula(&shape.whole()).unwrap();
            let scratch = &mut tile::Scratch::default();
            assert!(tile::try_formula::<i64>(kernel, formula, across, side, scratch).unwrap());
            assert_eq!(found, expected, "{shape} on {kernel}");
        }
    }
    let mut dice = Dice(10);
    for cols in [1, 30, 31, 32, 33, 63, 64, 65, 126, 127, 128, 129, 300] {
        for &(low, count) in &DRAWS[..4] {
            let shape = Shape::new(dice.pick(&[128, 256]), cols);
            let made = Made::new(&mut dice, shape, low, count);
            compare(&mut dice, &made);
        }
    }
}

#[test]
fn every_wavefront_over_formulas_matches_the_reference() {
    let mut dice = Dice(11);
    let shapes = [
        (127, 200),
        (128, 127),
        (128, 129),
        (129, 128),
        (300, 333),
        (4200, 130),
    ];
    let each_shape = shapes.map(|shape| (shape, DRAWS[0]));
    let each_draw = DRAWS.map(|draw| ((270, 190), draw));
    for (index, ((rows, cols), (low, count))) in each_shape.into_iter().chain(each_draw).enumerate()
    {
        let mut made = Made::new(&mut dice, Shape::new(rows, cols), low, count);
        if index % 3 == 1 {
            made.exception = Some((rows / 2, cols / 2));
        }
        let pool = Engine::new().with_threads(dice.pick(&[1, 2]));
        for kernel in Kernel::available() {
            let engine = tiled(&pool, 64, dice.pick(&[40, 96])).with_kernel(kernel);
            assert_borders_match_the_table(&engine, &made, &made.grid);
            assert_matches_reference(&engine, &made, &made.grid);
        }
    }
}
