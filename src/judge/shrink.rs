//! Makes a failing dungeon as small and plain as it can be while it still fails.

use std::ops::Range;

use crate::error::Result;

pub(super) type Rows = Vec<Vec<i64>>;

/// What came of trying a candidate.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Trial {
    StillFails,
    /// It passes, or fails in another way.
    FailureLost,
    /// It was not tried, and no other may be.
    OutOfBudget,
}

pub(super) fn shrink(rows: Rows, trial: impl FnMut(&Rows) -> Result<Trial>) -> Result<Rows> {
    let mut shrinker = Shrinker {
        rows,
        trial,
        is_out_of_budget: false,
    };
    // Plainer values may let more rows go, and fewer rows plainer values.
    loop {
        let before = shrinker.rows.clone();
        shrinker.shrink_size()?;
        shrinker.shrink_values()?;
        if shrinker.is_out_of_budget || shrinker.rows == before {
            return Ok(shrinker.rows);
        }
    }
}

#[derive(Clone, Copy)]
enum Axis {
    Rows,
    Columns,
}

impl Axis {
    fn len(self, rows: &Rows) -> usize {
        match self {
            Self::Rows => rows.len(),
            Self::Columns => rows.first().map_or(0, Vec::len),
        }
    }

    fn remove(self, rows: &mut Rows, range: Range<usize>) {
        match self {
            Self::Rows => {
                rows.drain(range);
            }
            Self::Columns => {
                for row in rows {
                    row.drain(range.clone());
                }
            }
        }
    }
}

fn keep_top_left_quarter(rows: &mut Rows) {
    rows.truncate(rows.len().div_ceil(2));
    for row in rows {
        row.truncate(row.len().div_ceil(2));
    }
}

fn divide_cells(rows: &mut Rows, divisor: i64) {
    for cell in rows.iter_mut().flatten() {
        *cell /= divisor;
    }
}

struct Shrinker<F> {
    rows: Rows,
    trial: F,
    is_out_of_budget: bool,
}

impl<F: FnMut(&Rows) -> Result<Trial>> Shrinker<F> {
    /// Makes the change if the dungeon still fails after it. Returns whether it was made.
    fn attempt(&mut self, change: impl FnOnce(&mut Rows)) -> Result<bool> {
        if self.is_out_of_budget {
            return Ok(false);
        }
        let mut candidate = self.rows.clone();
        change(&mut candidate);
        if candidate == self.rows {
            return Ok(false);
        }
        let trial = (self.trial)(&candidate)?;
        match trial {
            Trial::StillFails => self.rows = candidate,
            Trial::FailureLost => {}
            Trial::OutOfBudget => self.is_out_of_budget = true,
        }
        Ok(trial == Trial::StillFails)
    }

    /// Makes the change again and again, for as long as the dungeon still fails.
    fn repeat(&mut self, change: impl Fn(&mut Rows)) -> Result<()> {
        while self.attempt(&change)? {}
        Ok(())
    }

    /// Drops runs of rows and columns, long ones first.
    fn shrink_size(&mut self) -> Result<()> {
        let longer_side = Axis::Rows
            .len(&self.rows)
            .max(Axis::Columns.len(&self.rows));
        self.repeat(keep_top_left_quarter)?;
        let mut run = longer_side.next_power_of_two() / 2;
        while run > 0 {
            self.drop_runs(Axis::Rows, run)?;
            self.drop_runs(Axis::Columns, run)?;
            run /= 2;
        }
        Ok(())
    }

    /// Goes from the far end, so that a run that is dropped does not move those still to be tried.
    fn drop_runs(&mut self, axis: Axis, run: usize) -> Result<()> {
        let mut end = axis.len(&self.rows);
        while end > 0 && run < axis.len(&self.rows) {
            let start = end.saturating_sub(run);
            self.attempt(|rows| axis.remove(rows, start..end))?;
            end = start;
        }
        Ok(())
    }

    /// Moves cells toward zero, all together and then one by one.
    fn shrink_values(&mut self) -> Result<()> {
        for divisor in [100, 10, 3, 2] {
            self.repeat(|rows| divide_cells(rows, divisor))?;
        }
        for row in 0..Axis::Rows.len(&self.rows) {
            for col in 0..Axis::Columns.len(&self.rows) {
                self.shrink_cell(row, col)?;
            }
        }
        Ok(())
    }

    /// Takes off the whole cell, then half as much, and so on.
    fn shrink_cell(&mut self, row: usize, col: usize) -> Result<()> {
        let mut step = self.rows[row][col];
        while step != 0 && self.rows[row][col] != 0 {
            self.attempt(|rows| rows[row][col] -= step)?;
            step /= 2;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Dice;

    #[test]
    fn the_smallest_dungeon_with_the_fault_is_found() {
        let start = Dice(1).grid(30, 41, -1000, 300).to_rows();
        let trial = |rows: &Rows| {
            let has_deep_cell = rows.iter().flatten().any(|&cell| cell <= -77);
            if rows.len() > 1 && has_deep_cell {
                return Ok(Trial::StillFails);
            }
            Ok(Trial::FailureLost)
        };
        let mut cells = shrink(start, trial).unwrap().concat();
        cells.sort_unstable();
        assert_eq!(cells, [-77, 0]);
    }

    #[test]
    fn nothing_is_tried_once_the_budget_is_spent() {
        let mut trials = 0;
        let trial = |_: &Rows| {
            trials += 1;
            match trials {
                1 | 2 => Ok(Trial::StillFails),
                _ => Ok(Trial::OutOfBudget),
            }
        };
        let shrunk = shrink(vec![vec![-5; 16]; 16], trial).unwrap();
        assert_eq!(shrunk, vec![vec![-5; 4]; 4]);
        assert_eq!(trials, 3);
    }
}
