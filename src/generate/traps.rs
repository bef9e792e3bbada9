//! Traps for the forward methods, built beside the best route.
//!
//! Each offers a bypass of two rooms that rejoins the route, and that looks better to the method
//! than it is. A trap leaves the route's total alone, and may fail: the search judges it like any
//! other change.

use super::random::Dice;
use crate::analysis::mistakes::Mistake;

const FORWARD_MAX_SUM: Mistake = Mistake::named("forward-max-sum");
const FORWARD_MIN_NEED: Mistake = Mistake::named("forward-min-need");

#[derive(Clone, Copy)]
pub(super) enum Trap {
    /// A bypass with a fatal room, then a potion that leaves more health than the route does.
    Bait,
    /// A dip and a potion on the route, beside a mild bypass that leaves less health.
    Dip,
}

impl Trap {
    pub fn against(method: Mistake) -> Option<Self> {
        match method {
            FORWARD_MAX_SUM => Some(Self::Bait),
            FORWARD_MIN_NEED => Some(Self::Dip),
            _ => None,
        }
    }
}

/// A room's new cell, which may lie outside the site's range.
pub(super) struct Edit {
    pub room: usize,
    pub cell: i128,
}

impl Edit {
    fn new(room: usize, cell: i128) -> Self {
        Self { room, cell }
    }
}

/// The dungeon in which a trap is built. A room is its index in `cells`, and a step its index in
/// `route`.
pub(super) struct Site<'a> {
    /// The lowest and highest cell that it may have.
    pub min: i64,
    pub max: i64,
    pub cells: &'a [i64],
    /// The rooms of the best route, and the health on leaving each when starting with the answer.
    pub route: &'a [usize],
    pub healths: &'a [i128],
}

impl Site<'_> {
    /// The edits that build the trap; none if there is no place for it.
    pub fn plan(&self, trap: Trap, dice: &mut Dice) -> Vec<Edit> {
        match trap {
            Trap::Bait => self.bait(dice),
            Trap::Dip => self.dip(dice),
        }
    }

    fn worst_loss(&self) -> i128 {
        -i128::from(self.min)
    }

    fn best_gain(&self) -> i128 {
        i128::from(self.max)
    }

    /// What the move after `step` adds to the room: 1 to the right, and a row's length down.
    fn stride(&self, step: usize) -> usize {
        self.route[step + 1] - self.route[step]
    }

    /// Whether the move after `step` and the next one differ.
    fn turns_after(&self, step: usize) -> bool {
        self.stride(step) != self.stride(step + 1)
    }

    /// Where the route goes `DRR`, the bypass goes `RRD`, and the other way round.
    fn bait(&self, dice: &mut Dice) -> Vec<Edit> {
        let healths = self.healths;
        let suits = |step: usize| {
            // Where the route turns first, nothing but the fatal room leads from it to the potion.
            let turns_then_goes_straight = self.turns_after(step) && !self.turns_after(step + 1);
            let one_room_can_kill = healths[step] <= self.worst_loss();
            let one_potion_can_outdo_route = healths[step + 2] < self.best_gain();
            turns_then_goes_straight && one_room_can_kill && one_potion_can_outdo_route
        };
        let Some(step) = self.any_step(dice, suits) else {
            return Vec::new();
        };
        let health_before = healths[step];
        let health_to_beat = healths[step + 2];
        // How far below 0 the fatal room takes him. Both cells must stay in range.
        let potion_allows = self.best_gain() - health_to_beat - 1;
        let loss_allows = self.worst_loss() - health_before;
        let overkill = between(dice, 0, potion_allows.min(loss_allows));
        let potion = between(dice, health_to_beat + overkill + 1, self.best_gain());

        let stride = self.stride(step + 1);
        let fatal_room = self.route[step] + stride;
        vec![
            Edit::new(fatal_room, -health_before - overkill),
            Edit::new(fatal_room + stride, potion),
        ]
    }

    /// Where the route goes `RRD`, the bypass goes `DRR`, and the other way round.
    ///
    /// It costs the method only if the route's tightest room comes later, so failing a place for
    /// it, a late room is made the tightest.
    fn dip(&self, dice: &mut Dice) -> Vec<Edit> {
        let healths = self.healths;
        let tightest = healths.iter().position(|&health| health == 1).unwrap_or(0);
        let suits = |step: usize| {
            let goes_straight_then_turns = !self.turns_after(step) && self.turns_after(step + 1);
            goes_straight_then_turns && step + 3 <= tightest
        };
        let Some(step) = self.any_step(dice, suits) else {
            return vec![self.tighten_late_room(dice)];
        };
        let health_before = healths[step];
        let starting_health = healths[0] - i128::from(self.cells[0]);
        let lowest_so_far = healths[..=step]
            .iter()
            .copied()
            .fold(starting_health, i128::min);
        let lowest = lowest_so_far.min(healths[step + 2]);

        // The health in each of the two rooms of the route, and then of the bypass.
        let dipped = between(dice, 1, lowest - 2).max(health_before - self.worst_loss());
        let restored = healths[step + 2].min(dipped + self.best_gain());
        let bypass_first = between(dice, dipped + 1, health_before + self.worst_loss() / 10);
        let bypass_second = between(dice, dipped + 1, restored - 1);

        let aside = self.stride(step + 2);
        vec![
            Edit::new(self.route[step + 1], dipped - health_before),
            Edit::new(self.route[step + 2], restored - dipped),
            Edit::new(self.route[step] + aside, bypass_first - health_before),
            Edit::new(self.route[step + 1] + aside, bypass_second - bypass_first),
        ]
    }

    /// Lowers one of the route's last three rooms by all the health that is to spare from there on,
    /// and a bit more.
    fn tighten_late_room(&self, dice: &mut Dice) -> Edit {
        let steps = self.route.len();
        let step = steps - 1 - dice.below(steps.min(3));
        let spare = self.healths[step..].iter().copied().min().unwrap_or(0);
        let extra = between(dice, 0, self.worst_loss() / 4);
        let room = self.route[step];
        Edit::new(room, i128::from(self.cells[room]) - spare - extra)
    }

    /// A step that suits and has three moves after it. The dice are rolled even if there is none.
    fn any_step(&self, dice: &mut Dice, suits: impl Fn(usize) -> bool) -> Option<usize> {
        let steps = 0..self.route.len().saturating_sub(3);
        let mut suitable = steps.filter(|&step| suits(step));
        let count = suitable.clone().count();
        suitable.nth(dice.below(count.max(1)))
    }
}

/// `low` itself if the range is empty.
fn between(dice: &mut Dice, low: i128, high: i128) -> i128 {
    let span = (high - low).clamp(0, u64::MAX.into()) as u64;
    low + i128::from(dice.key().up_to(span))
}
