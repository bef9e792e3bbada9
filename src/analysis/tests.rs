//! Ratings against brute force, and the mistakes against their definitions.

use serde_json::{from_value, json, to_value};

use super::mistakes::Mistake;
use super::rooms::Rooms;
use crate::generate::gaps;
use crate::testing::{Dice, every_route};
use crate::{Claim, Engine, Grid, Limits, Picture, Rating, Tier, Verdict, reference};

fn gives(name: &str, grid: &Grid) -> i128 {
    let engine = Engine::new();
    let view = grid.view();
    let mut buffer = Vec::new();
    let rooms = Rooms::of(&view, &engine, &mut buffer).unwrap();
    let answer = reference::min_health(grid) as i64;
    Mistake::named(name).gives(&rooms, answer).unwrap()
}

fn cell(grid: &Grid, row: usize, col: usize) -> i128 {
    grid.get(row, col).unwrap().into()
}

#[derive(Clone, Copy, Default)]
struct Totals {
    low: i128,
    sum: i128,
}

impl Totals {
    fn enter(self, cell: i128) -> Self {
        let sum = self.sum + cell;
        let low = self.low.min(sum);
        Self { low, sum }
    }
}

/// A forward method with a full table. Each room keeps the route with the greatest `rank`.
fn forward(grid: &Grid, rank: fn(&Totals) -> (i128, i128)) -> i128 {
    let mut table = vec![vec![Totals::default(); grid.cols()]; grid.rows()];
    for row in 0..grid.rows() {
        for col in 0..grid.cols() {
            let mut ways_in = Vec::new();
            if row > 0 {
                ways_in.push(table[row - 1][col]);
            }
            if col > 0 {
                ways_in.push(table[row][col - 1]);
            }
            if ways_in.is_empty() {
                ways_in.push(Totals::default());
            }
            let entered = ways_in.iter().map(|way| way.enter(cell(grid, row, col)));
            table[row][col] = entered.max_by_key(rank).unwrap();
        }
    }
    1 - table[grid.rows() - 1][grid.cols() - 1].low
}

fn forward_min_need(grid: &Grid) -> i128 {
    forward(grid, |totals| (totals.low, totals.sum))
}

fn forward_max_sum(grid: &Grid) -> i128 {
    forward(grid, |totals| (totals.sum, totals.low))
}

fn greedy(grid: &Grid) -> i128 {
    let mut totals = Totals::default();
    let mut row = 0;
    let mut col = 0;
    loop {
        totals = totals.enter(cell(grid, row, col));
        match (grid.get(row, col + 1), grid.get(row + 1, col)) {
            (None, None) => return 1 - totals.low,
            (Some(right), Some(below)) if below > right => row += 1,
            (Some(_), _) => col += 1,
            (None, Some(_)) => row += 1,
        }
    }
}

fn tier_by_definition(grid: &Grid) -> Tier {
    let answer = reference::min_health(grid);
    if (1 - cell(grid, 0, 0)).max(1) == answer {
        Tier::Trivial
    } else if greedy(grid) == answer {
        Tier::Easy
    } else if forward_max_sum(grid) == answer {
        Tier::Medium
    } else if forward_min_need(grid) == answer {
        Tier::Hard
    } else {
        Tier::Expert
    }
}

/// The moves of the best route at which some routes leave it, and all of those are fatal.
fn forks_by_definition(grid: &Grid, routes: &[(String, i128)]) -> u64 {
    let answer = reference::min_health(grid);
    let best = reference::route(grid);
    let best = best.as_str();
    let mut forks = 0;
    for step in 0..best.len() {
        let leaves_here =
            |moves: &str| moves.starts_with(&best[..step]) && !moves.starts_with(&best[..=step]);
        let leaving = routes.iter().filter(|(moves, _)| leaves_here(moves));
        let least_cost = leaving.map(|(_, cost)| *cost).min();
        if least_cost.is_some_and(|cost| cost > answer) {
            forks += 1;
        }
    }
    forks
}

/// Small enough for brute force: with many ties, ordinary, or with sums past 64 bits.
fn small_grids() -> impl Iterator<Item = Grid> {
    let mut dice = Dice(20);
    (0..1500).map(move |_| {
        let (low, high) = dice.pick(&[(-3, 2), (-900, 700), (-(1 << 59), 1 << 59)]);
        dice.any_grid(6, low, high)
    })
}

#[test]
fn each_mistake_gives_its_documented_example() {
    let examples = [
        ("forward-min-need", "[[0,-1,2,-1],[0,0,0,-2]]", 3, 2),
        ("forward-max-sum", "[[0,-1,2],[0,0,0]]", 2, 1),
        ("split-tables", "[[0,-1,2],[0,0,-1]]", 1, 2),
        ("greedy", "[[0,0,1],[1,-1,-1]]", 2, 1),
        ("final-sum-only", "[[-1,1]]", 1, 2),
        ("no-clamp", "[[1]]", 0, 1),
        ("zero-is-alive", "[[0]]", 0, 1),
        ("zero-padding", "[[0,-1]]", 1, 2),
        ("max-for-min", "[[0,0],[-1,0]]", 2, 1),
        ("worst-cell", "[[-1,-1]]", 2, 3),
        ("capped-search", "[[-1000,-1000]]", -1, 2001),
    ];
    assert_eq!(examples.len(), Mistake::COUNT);
    for (name, text, wrong, right) in examples {
        let grid = text.parse().unwrap();
        assert_eq!(gives(name, &grid), wrong, "{name}");
        assert_eq!(reference::min_health(&grid), right, "{name}");
        let claim = Claim::from_number(wrong as i64);
        let grade = Engine::new().grade(&grid, &claim).unwrap();
        assert!(grade.consistent_with.contains(&name.parse().unwrap()));
    }
}

#[test]
fn ratings_equal_brute_force() {
    let engine = Engine::new();
    for grid in small_grids() {
        let rating = engine.rate(&grid).unwrap();
        let routes = every_route(&grid);
        let costs = || routes.iter().map(|(_, cost)| *cost);
        let answer = i128::from(rating.min_health);
        let survivors = costs().filter(|&cost| cost == answer).count();
        assert_eq!(rating.tier, tier_by_definition(&grid), "{grid}");
        assert_eq!(rating.unique_route, survivors == 1, "{grid}");
        assert_eq!(rating.forks, forks_by_definition(&grid, &routes), "{grid}");
        assert_eq!(Some(gives("max-for-min", &grid)), costs().max(), "{grid}");
    }
}

#[test]
fn a_route_is_correct_if_it_survives_on_the_least_health() {
    let engine = Engine::new();
    for grid in small_grids().filter(|grid| grid.shape.cells() > 1) {
        let answer = reference::min_health(&grid);
        for (moves, cost) in every_route(&grid).into_iter().take(5) {
            let claim = Claim::default().with_route(moves.parse().unwrap());
            let verdict = engine.grade(&grid, &claim).unwrap().verdict;
            assert_eq!(verdict == Verdict::Correct, cost == answer, "{grid}");
        }
    }
}

#[test]
fn wide_and_streamed_dungeons_meet_the_same_mistakes() {
    for (rows, cols) in [(9, 17), (40, 23), (700, 801)] {
        let grid = Dice(21).grid(rows, cols, -1000, 350);
        assert_eq!(gives("greedy", &grid), greedy(&grid));
        assert_eq!(gives("forward-min-need", &grid), forward_min_need(&grid));

        let answer = reference::min_health(&grid) as i64;
        let cells = grid.to_rows().concat();
        let held = Rooms::held(&cells, grid.shape);
        for mistake in Mistake::all() {
            let when_held = mistake.gives(&held, answer).unwrap();
            assert_eq!(when_held, gives(mistake.name(), &grid), "{mistake}");
        }
    }
}

#[test]
fn a_filled_set_passes_its_audit() {
    let engine = Engine::new();
    let weak = Grid::from_rows([[-6]]).unwrap();
    let tight = Limits {
        rows: 6,
        cols: 9,
        min: -400,
        max: 50,
    };
    for limits in [Limits::default(), tight] {
        let mut set = vec![(weak.clone(), Some(7))];
        let before = engine.audit(set.clone(), limits).unwrap();
        assert!(!before.passes());
        assert_eq!(before.missing_shapes().len(), 5);

        let fill = gaps::fill(&engine, &before).unwrap();
        assert!(fill.unexposed.is_empty());
        for filler in fill.fillers {
            set.push((filler.grid, None));
        }
        let after = engine.audit(set, limits).unwrap();
        assert!(after.passes());
        assert!(after.weaknesses().is_empty());
        assert!(after.missing_shapes().is_empty());
        assert_eq!(after.outside_size, 0);
        assert_eq!(after.outside_cells, 0);
    }
}

#[test]
fn serde_uses_the_names_of_the_commands_results() {
    let grid = Grid::from_rows([[-6]]).unwrap();
    let rating = Engine::new().rate(&grid).unwrap();
    let expected = json!({
        "min_health": 7,
        "tier": "trivial",
        "defeats": ["zero-is-alive"],
        "forks": 0,
        "unique_route": true,
    });
    assert_eq!(to_value(&rating).unwrap(), expected);
    assert_eq!(from_value::<Rating>(expected).unwrap(), rating);

    for tier in Tier::ALL {
        assert_eq!(to_value(tier).unwrap(), tier.name());
    }
    assert!(from_value::<Mistake>(json!("no-such-mistake")).is_err());
    assert_eq!(to_value(Picture::Svg).unwrap(), "svg");
    assert_eq!(from_value::<Limits>(json!({})).unwrap(), Limits::default());
}
