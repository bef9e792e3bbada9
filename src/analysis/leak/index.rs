//! Finds the corners that may match one, without looking at all.
//!
//! Rescaling keeps the order of the cells, though its rounding may make a tie. So corners are filed
//! by the order of their first eight or nine rooms, and only those whose order does not contradict
//! the wanted one are compared with it.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::OnceLock;

use foldhash::HashMap;

use super::corner::{Corner, Patch};
use crate::grid::Shape;

/// The first rooms that two dungeons must both have to be compared. The first that fits is used.
const WINDOWS: [Shape; 5] = [
    Shape::new(3, 3),
    Shape::new(2, 4),
    Shape::new(4, 2),
    Shape::new(1, 8),
    Shape::new(8, 1),
];
/// So few orders are quicker to try than to search.
const FEW_ORDERS: usize = 16;

/// Which of the [`WINDOWS`] a corner has.
type Fits = [bool; WINDOWS.len()];

fn fits(corner: &Corner) -> Fits {
    let shape = corner.shape();
    WINDOWS.map(|window| window.rows <= shape.rows && window.cols <= shape.cols)
}

#[derive(Default)]
pub(super) struct Builder(BTreeMap<Fits, Vec<Corner>>);

impl Builder {
    pub fn add(&mut self, corner: Corner) {
        let fits = fits(&corner);
        if fits.contains(&true) {
            self.0.entry(fits).or_default().push(corner);
        }
    }

    /// A match must have these odds against chance.
    pub fn finish(self, least_odds: u128) -> Corners {
        let group = |(fits, corners)| Group {
            fits,
            corners,
            indexes: Default::default(),
        };
        Corners {
            groups: self.0.into_iter().map(group).collect(),
            least_odds,
        }
    }
}

pub(super) struct Corners {
    groups: Vec<Group>,
    least_odds: u128,
}

/// Corners that have the same windows.
struct Group {
    fits: Fits,
    corners: Vec<Corner>,
    /// One for each window. Most are never needed.
    indexes: [OnceLock<Index>; WINDOWS.len()],
}

impl Corners {
    pub fn has_match(&self, wanted: &Corner) -> bool {
        // A corner of few values would have to be compared with very many, and all in vain.
        if wanted.odds_of_a_copy() < self.least_odds {
            return false;
        }
        let wanted_fits = fits(wanted);
        self.groups.iter().any(|group| {
            let shared = (0..WINDOWS.len()).find(|&n| wanted_fits[n] && group.fits[n]);
            shared.is_some_and(|window| group.has_match(wanted, window, self.least_odds))
        })
    }
}

impl Group {
    fn has_match(&self, wanted: &Corner, window: usize, least_odds: u128) -> bool {
        let shape = WINDOWS[window];
        let index = self.indexes[window].get_or_init(|| Index::new(&self.corners, shape));
        let matches = |member: &u32| {
            let corner = &self.corners[*member as usize];
            wanted.matches(corner, shape, least_odds)
        };
        let pattern = Pattern::of(&wanted.patch(shape), index.least_span);
        index.any(pattern, 0..index.orders.len(), &matches)
    }
}

/// How the rooms of a window compare, for up to 32 pairs: two bits a pair, `01` for less, `10` for
/// greater and `00` for a tie.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Order(u64);

impl Order {
    /// Levels that are no more than `margin` apart count as tied.
    fn of(patch: &Patch, margin: u32) -> Self {
        let levels = patch.levels();
        let mut bits = 0;
        // The pairs that come first are shifted out of a larger window.
        for (room, &level) in levels.iter().enumerate().rev() {
            for &earlier in &levels[..room] {
                let is_greater = level > earlier + margin;
                let is_less = level + margin < earlier;
                bits = bits << 2 | u64::from(is_greater) << 1 | u64::from(is_less);
            }
        }
        Self(bits)
    }
}

/// The orders that a match can have.
#[derive(Clone, Copy)]
struct Pattern {
    /// The bits of the pairs that compare the other way round.
    forbidden: u64,
    /// Those of the pairs that lie too far apart to be rounded into a tie.
    required: u64,
}

impl Pattern {
    fn of(wanted: &Patch, least_span: u32) -> Self {
        const LESS: u64 = 0x5555_5555_5555_5555;
        let Order(order) = Order::of(wanted, 0);
        Self {
            forbidden: (order & LESS) << 1 | (order >> 1) & LESS,
            required: Order::of(wanted, wanted.widest_tie(least_span)).0,
        }
    }

    /// The bits in which the order does not fit.
    fn clashes(self, Order(order): Order) -> u64 {
        order & self.forbidden | !order & self.required
    }
}

struct Index {
    /// Each order that occurs, sorted.
    orders: Vec<Order>,
    /// Where each order's corners start in `members`, and where the last one's end.
    starts: Vec<u32>,
    members: Vec<u32>,
    /// That of the coarsest window.
    least_span: u32,
}

impl Index {
    /// A counting sort, so that nothing but the result takes memory for each corner.
    fn new(corners: &[Corner], window: Shape) -> Self {
        let mut places = HashMap::<Order, u32>::default();
        let mut least_span = u32::MAX;
        for corner in corners {
            let patch = corner.patch(window);
            *places.entry(Order::of(&patch, 0)).or_default() += 1;
            least_span = least_span.min(patch.span());
        }
        let mut orders: Vec<_> = places.keys().copied().collect();
        orders.sort_unstable();

        // Each count gives way to the place of the order's next member.
        let mut starts = vec![0];
        let mut start = 0;
        for order in &orders {
            start += places.insert(*order, start).unwrap_or(0);
            starts.push(start);
        }
        let mut members = vec![0; corners.len()];
        for (member, corner) in (0..).zip(corners) {
            let place = places
                .entry(Order::of(&corner.patch(window), 0))
                .or_default();
            members[*place as usize] = member;
            *place += 1;
        }
        Self {
            orders,
            starts,
            members,
            least_span,
        }
    }

    /// Whether a member `matches`, of the orders in `range` that fit the pattern.
    fn any(&self, pattern: Pattern, range: Range<usize>, matches: &impl Fn(&u32) -> bool) -> bool {
        if range.len() <= FEW_ORDERS {
            let mut fitting = range.filter(|&n| pattern.clashes(self.orders[n]) == 0);
            return fitting.any(|n| self.members_of(n).iter().any(matches));
        }
        // The range is cut at the highest bit in which its orders differ. All share those above.
        let orders = &self.orders[range.clone()];
        let bit = (orders[0].0 ^ orders[orders.len() - 1].0).ilog2();
        if pattern.clashes(orders[0]) >> bit > 1 {
            return false;
        }
        let cut = range.start + orders.partition_point(|order| order.0 >> bit & 1 == 0);
        self.any(pattern, range.start..cut, matches) || self.any(pattern, cut..range.end, matches)
    }

    fn members_of(&self, order: usize) -> &[u32] {
        &self.members[self.starts[order] as usize..self.starts[order + 1] as usize]
    }
}
