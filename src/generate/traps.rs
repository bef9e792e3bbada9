//! Traps for the forward methods, built beside the best route.
//!
//! Each offers a bypass of two rooms that rejoins the route, and that looks better to the method than it is.
//! A trap leaves the route's total alone, and may fail: the search judges it like any other change.

use super::random::Dice;
use super::recipe::Recipe;

/// Rooms, and their new cells. These may lie outside the recipe's range.
pub(super) type Trap = Vec<(usize, i128)>;

pub(super) struct Site<'a> {
    pub recipe: &'a Recipe,
    pub cells: &'a [i64],
    /// The rooms of the best route, and the health on leaving each when starting with the answer.
    pub route: &'a [usize],
    pub healths: &'a [i128],
}

impl Site<'_> {
    /// A fatal room, then a potion that leaves more health than the route does.
    pub fn bait(&self, dice: &mut Dice) -> Option<Trap> {
        let (deepest, highest, healths) = (
            -i128::from(self.recipe.min),
            i128::from(self.recipe.max),
            self.healths,
        );
        // Where the route turns first, nothing but the fatal room leads from it to the potion.
        let step = self.any_step(dice, |step, [first, second, third]| {
            first != second
                && second == third
                && healths[step] <= deepest
                && healths[step + 2] < highest
        })?;
        let along = self.route[step + 2] - self.route[step + 1];
        let overkill = between(
            dice,
            0,
            (highest - healths[step + 2] - 1).min(deepest - healths[step]),
        );
        let potion = between(dice, healths[step + 2] + overkill + 1, highest);
        Some(vec![
            (self.route[step] + along, -healths[step] - overkill),
            (self.route[step] + 2 * along, potion),
        ])
    }

    /// A dip and a potion on the route, beside a mild way that leaves less health. That costs the method only if
    /// the route's tightest room comes later, so failing a place for it, a late room is made the tightest.
    pub fn dip(&self, dice: &mut Dice) -> Trap {
        let (deepest, healths) = (-i128::from(self.recipe.min), self.healths);
        let tightest = healths.iter().position(|&health| health == 1).unwrap_or(0);
        let Some(step) = self.any_step(dice, |step, [first, second, third]| {
            first == second && second != third && step + 3 <= tightest
        }) else {
            let late = healths.len() - 1 - dice.below(healths.len().min(3));
            let spare = healths[late..].iter().copied().min().unwrap_or(0);
            return vec![(
                self.route[late],
                i128::from(self.cells[self.route[late]]) - spare - between(dice, 0, deepest / 4),
            )];
        };
        let (before, start) = (healths[step], healths[0] - i128::from(self.cells[0]));
        let lowest = healths[..=step]
            .iter()
            .fold(start.min(healths[step + 2]), |lowest, &health| {
                lowest.min(health)
            });
        let dipped = between(dice, 1, lowest - 2).max(before - deepest);
        let restored = healths[step + 2].min(dipped + i128::from(self.recipe.max));
        let (midway, after) = (
            between(dice, dipped + 1, before + deepest / 10),
            between(dice, dipped + 1, restored - 1),
        );
        let aside = self.route[step + 3] - self.route[step + 2];
        let (first, second) = (self.route[step], self.route[step + 1]);
        vec![
            (second, dipped - before),
            (self.route[step + 2], restored - dipped),
            (first + aside, midway - before),
            (second + aside, after - midway),
        ]
    }

    /// A step of the route that suits, given how far each of the next three moves goes in rooms.
    fn any_step(
        &self,
        dice: &mut Dice,
        suits: impl Fn(usize, [usize; 3]) -> bool,
    ) -> Option<usize> {
        let moves = self
            .route
            .windows(4)
            .map(|rooms| [0, 1, 2].map(|index| rooms[index + 1] - rooms[index]));
        let mut steps = moves
            .enumerate()
            .filter(|&(step, moves)| suits(step, moves))
            .map(|(step, _)| step);
        let count = steps.clone().count();
        steps.nth(dice.below(count.max(1)))
    }
}

/// `low` itself if the range is empty.
fn between(dice: &mut Dice, low: i128, high: i128) -> i128 {
    low + i128::from(
        dice.key()
            .up_to((high - low).clamp(0, u64::MAX.into()) as u64),
    )
}
