//! Makes a failing dungeon as small and plain as it can be while it still fails.

use crate::error::Result;

pub(super) type Rows = Vec<Vec<i64>>;

/// `fails` says whether a candidate fails in the same way, or `None` once no more may be tried.
pub(super) fn shrink(rows: Rows, fails: impl FnMut(&Rows) -> Result<Option<bool>>) -> Result<Rows> {
    let mut shrinker = Shrinker {
        rows,
        fails,
        is_spent: false,
    };
    // Plainer values may let more rows go, and fewer rows plainer values.
    while !shrinker.is_spent && (shrinker.in_size()? | shrinker.in_values()?) {}
    Ok(shrinker.rows)
}

struct Shrinker<F> {
    rows: Rows,
    fails: F,
    is_spent: bool,
}

impl<F: FnMut(&Rows) -> Result<Option<bool>>> Shrinker<F> {
    /// Makes the change if the dungeon still fails after it.
    fn attempt(&mut self, change: impl FnOnce(&mut Rows)) -> Result<bool> {
        if self.is_spent {
            return Ok(false);
        }
        let mut candidate = self.rows.clone();
        change(&mut candidate);
        let fails = if candidate == self.rows {
            Some(false)
        } else {
            (self.fails)(&candidate)?
        };
        self.is_spent = fails.is_none();
        if fails == Some(true) {
            self.rows = candidate;
        }
        Ok(fails == Some(true))
    }

    fn sides(&self) -> [usize; 2] {
        [self.rows.len(), self.rows.first().map_or(0, Vec::len)]
    }

    /// Drops runs of rows and columns, long ones first. Returns whether any went.
    fn in_size(&mut self) -> Result<bool> {
        let before = self.sides();
        let to_corner = |rows: &mut Rows| {
            rows.truncate(rows.len().div_ceil(2));
            rows.iter_mut()
                .for_each(|row| row.truncate(row.len().div_ceil(2)));
        };
        while self.attempt(to_corner)? {}
        let mut run = before[0].max(before[1]).next_power_of_two();
        while run > 1 {
            run /= 2;
            for axis in 0..2 {
                let mut end = self.sides()[axis];
                while end > 0 && run < self.sides()[axis] {
                    let cut = end.saturating_sub(run)..end;
                    end = cut.start;
                    self.attempt(|rows| {
                        if axis == 0 {
                            drop(rows.drain(cut))
                        } else {
                            rows.iter_mut().for_each(|row| drop(row.drain(cut.clone())))
                        }
                    })?;
                }
            }
        }
        Ok(self.sides() != before)
    }

    /// Moves cells toward zero, all together and then one by one. Returns whether any moved.
    fn in_values(&mut self) -> Result<bool> {
        let before = self.rows.clone();
        for divisor in [100, 10, 3, 2] {
            while self
                .attempt(|rows| rows.iter_mut().flatten().for_each(|cell| *cell /= divisor))?
            {
            }
        }
        let [height, width] = self.sides();
        for (row, col) in (0..height).flat_map(|row| (0..width).map(move |col| (row, col))) {
            let mut step = self.rows[row][col];
            while step != 0 && self.rows[row][col] != 0 {
                self.attempt(|rows| rows[row][col] -= step)?;
                step /= 2;
            }
        }
        Ok(self.rows != before)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Dice;

    #[test]
    fn the_smallest_dungeon_with_the_fault_is_found() {
        let start = Dice(1).grid(30, 41, -1000, 300).to_rows();
        let fails = |rows: &Rows| {
            Ok(Some(
                rows.len() > 1 && rows.iter().flatten().any(|&cell| cell <= -77),
            ))
        };
        let mut cells = shrink(start, fails).unwrap().concat();
        cells.sort_unstable();
        assert_eq!(cells, [-77, 0]);
    }

    #[test]
    fn nothing_is_tried_once_the_tries_are_spent() {
        let mut tries = 0;
        let fails = |_: &Rows| {
            tries += 1;
            Ok((tries <= 2).then_some(true))
        };
        assert_eq!(
            shrink(vec![vec![-5; 16]; 16], fails).unwrap(),
            vec![vec![-5; 4]; 4]
        );
        assert_eq!(tries, 3);
    }
}
