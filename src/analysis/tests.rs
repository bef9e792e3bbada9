//! Ratings against brute force, and the mistakes against their definitions.

use super::mistakes::Mistake;
use super::rooms::Rooms;
use crate::testing::{Dice, every_route};
use crate::{Claim, Engine, Grid, Limits, Tier, Verdict, reference};

fn gives(name: &str, grid: &Grid) -> i128 {
    let (engine, view, mut buffer) = (Engine::new(), grid.view(), Vec::new());
    let rooms = Rooms::of(&view, &engine, &mut buffer).unwrap();
    name.parse::<Mistake>()
        .unwrap()
        .gives(&rooms, reference::min_health(grid) as i64)
        .unwrap()
}

/// The forward methods with a full table of `(low, sum)`.
fn forward(grid: &Grid, key: fn(&(i128, i128)) -> (i128, i128)) -> i128 {
    let mut table = vec![vec![(0, 0); grid.cols()]; grid.rows()];
    for (r, c) in (0..grid.rows()).flat_map(|r| (0..grid.cols()).map(move |c| (r, c))) {
        let before = [
            (r > 0).then(|| table[r - 1][c]),
            (c > 0).then(|| table[r][c - 1]),
            (r + c == 0).then_some((0, 0)),
        ];
        let cell = i128::from(grid.get(r, c).unwrap());
        table[r][c] = before
            .into_iter()
            .flatten()
            .map(|(low, sum)| (low.min(sum + cell), sum + cell))
            .max_by_key(key)
            .unwrap();
    }
    1 - table[grid.rows() - 1][grid.cols() - 1].0
}

fn greedy(grid: &Grid) -> i128 {
    let (mut room, mut sum, mut low) = (Some((0, 0)), 0, 0);
    while let Some((r, c)) = room {
        sum += i128::from(grid.get(r, c).unwrap());
        low = low.min(sum);
        room = [(r + 1, c), (r, c + 1)]
            .into_iter()
            .filter(|&(r, c)| grid.get(r, c).is_some())
            .max_by_key(|&(r, c)| grid.get(r, c));
    }
    1 - low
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
        assert_eq!(
            (gives(name, &grid), reference::min_health(&grid)),
            (wrong, right),
            "{name}"
        );
        let grade = Engine::new()
            .grade(&grid, &Claim::from_number(wrong as i64))
            .unwrap();
        assert!(grade.consistent_with.contains(&name.parse().unwrap()));
    }
}

#[test]
fn ratings_equal_brute_force() {
    let (engine, mut dice) = (Engine::new(), Dice(20));
    for _ in 0..1500 {
        let (low, high) = dice.pick(&[(-3, 2), (-900, 700), (-(1 << 59), 1 << 59)]);
        let grid = dice.any_grid(6, low, high);
        let (rating, routes, route) = (
            engine.rate(&grid).unwrap(),
            every_route(&grid),
            reference::route(&grid),
        );
        let answer = i128::from(rating.min_health);
        let methods = [
            (1 - i128::from(grid.get(0, 0).unwrap())).max(1),
            greedy(&grid),
            forward(&grid, |&(low, sum)| (sum, low)),
            forward(&grid, |&pair| pair),
            answer,
        ];
        assert_eq!(
            rating.tier,
            Tier::ALL[methods.iter().position(|&given| given == answer).unwrap()],
            "{grid}"
        );
        assert_eq!(
            rating.unique_route,
            routes.iter().filter(|(_, cost)| *cost == answer).count() == 1,
            "{grid}"
        );
        assert_eq!(
            gives("max-for-min", &grid),
            routes.iter().map(|(_, cost)| *cost).max().unwrap()
        );

        let is_fork = |&step: &usize| {
            let leaving = |moves: &String| {
                moves[..step] == route.as_str()[..step] && moves[..=step] != route.as_str()[..=step]
            };
            routes
                .iter()
                .filter(|(moves, _)| leaving(moves))
                .map(|(_, cost)| *cost)
                .min()
                .is_some_and(|cost| cost > answer)
        };
        assert_eq!(
            rating.forks,
            (0..route.as_str().len()).filter(is_fork).count() as u64,
            "{grid}"
        );
        for (moves, cost) in routes.iter().filter(|(moves, _)| !moves.is_empty()).take(5) {
            let verdict = engine
                .grade(&grid, &Claim::default().with_route(moves.parse().unwrap()))
                .unwrap()
                .verdict;
            assert_eq!(verdict == Verdict::Correct, *cost == answer);
        }
    }
}

#[test]
fn wide_and_streamed_dungeons_meet_the_same_mistakes() {
    for (rows, cols) in [(9, 17), (40, 23), (700, 801)] {
        let grid = Dice(21).grid(rows, cols, -1000, 350);
        assert_eq!(gives("greedy", &grid), greedy(&grid));
        assert_eq!(
            gives("forward-min-need", &grid),
            forward(&grid, |&pair| pair)
        );
        let cells = grid.to_rows().concat();
        let held = Mistake::all().map(|mistake| {
            mistake
                .gives(
                    &Rooms::held(&cells, grid.shape),
                    reference::min_health(&grid) as i64,
                )
                .unwrap()
        });
        assert_eq!(
            Vec::from_iter(held),
            Vec::from_iter(Mistake::all().map(|mistake| gives(mistake.name(), &grid)))
        );
    }
}

#[test]
fn a_filled_set_passes_its_audit() {
    let (engine, weak) = (Engine::new(), Grid::from_rows([[-6]]).unwrap());
    for limits in [
        Limits::default(),
        Limits {
            rows: 6,
            cols: 9,
            min: -400,
            max: 50,
        },
    ] {
        let audit = engine.audit([(weak.clone(), Some(7))], limits).unwrap();
        assert!(!audit.passes() && audit.missing_shapes().len() == 5);
        let fill = crate::generate::sets::fill(&engine, &audit).unwrap();
        let filled = engine
            .audit(
                fill.fillers
                    .into_iter()
                    .map(|filler| filler.grid)
                    .chain([weak.clone()])
                    .map(|grid| (grid, None)),
                limits,
            )
            .unwrap();
        assert!(
            fill.unexposed.is_empty()
                && filled.passes()
                && filled.missing_shapes().is_empty()
                && filled.outside_size + filled.outside_cells == 0
        );
    }
}
