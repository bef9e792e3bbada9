//! Edition 2: unrelated sets, goals that leave no mark, and its own golden hashes.

use super::*;
use crate::analysis::shortcuts::Shortcut;
use crate::generate::search::Search;
use crate::testing::every_route;
use crate::write::Captured;
use crate::{Edition, Format, Labels, Plan, Reader, Writer};

fn second(size: &str, family: Family) -> Recipe {
    let mut recipe = recipe(size, family);
    recipe.edition = Edition::Two;
    recipe
}

fn changed(base: &Recipe, change: impl FnOnce(&mut Recipe)) -> Recipe {
    let mut recipe = base.clone();
    change(&mut recipe);
    recipe
}

fn cells(grid: &Grid) -> Vec<f64> {
    let cells = grid.to_rows().concat();
    cells.into_iter().map(|cell| cell as f64).collect()
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

fn spread(values: &[f64]) -> f64 {
    let mean_value = mean(values);
    let squares = Vec::from_iter(values.iter().map(|value| (value - mean_value).powi(2)));
    mean(&squares).sqrt()
}

/// How many standard deviations from 0 the correlation lies between the same room of the same
/// dungeon in two sets, for the room of the 3x3 corner where that is most.
fn relatedness(one: &[Grid], other: &[Grid]) -> f64 {
    let correlation = |room: usize| {
        let standardised = |set: &[Grid]| {
            let cell = |grid: &Grid| grid.get(room / 3, room % 3).unwrap() as f64;
            let values = Vec::from_iter(set.iter().map(cell));
            let (mean, spread) = (mean(&values), spread(&values));
            values.into_iter().map(move |value| (value - mean) / spread)
        };
        let pairs = standardised(one).zip(standardised(other));
        let sum: f64 = pairs.map(|(here, there)| here * there).sum();
        sum.abs() / (one.len() as f64).sqrt()
    };
    (0..9).map(correlation).fold(0.0, f64::max)
}

#[test]
fn sets_that_differ_in_one_option_are_unrelated() {
    const COUNT: u64 = 150;
    let engine = Engine::new();
    let base = second("6x6", Family::Balanced);
    let changes: [fn(&mut Recipe); 14] = [
        |_| {},
        |recipe| recipe.edition = Edition::One,
        |recipe| recipe.seed += 1,
        |recipe| recipe.rows = 7..=7,
        |recipe| recipe.rows = 6..=7,
        |recipe| recipe.cols = 5..=6,
        |recipe| recipe.min -= 1,
        |recipe| recipe.max += 1,
        |recipe| recipe.family = Family::Uniform,
        |recipe| recipe.tier = Some(Tier::Easy),
        |recipe| recipe.tier = Some(Tier::Medium),
        |recipe| recipe.defeats = vec![Mistake::named("zero-is-alive")],
        |recipe| recipe.defeats = vec![Mistake::named("max-for-min")],
        |recipe| recipe.unique_route = true,
    ];
    let sets = changes.map(|change| grids(&engine, &changed(&base, change), COUNT));
    for (number, set) in sets.iter().enumerate() {
        for (earlier, other) in sets[..number].iter().enumerate() {
            assert!(relatedness(set, other) < 4.5, "{earlier} and {number}");
        }
    }

    // The test can fail: it does in edition 1.
    let larger = grids(&engine, &recipe("8x8", Family::Balanced), COUNT);
    assert!(relatedness(&sets[1], &larger) > 12.0);
}

#[test]
fn what_shapes_no_dungeon_changes_none() {
    let engine = Engine::new();
    let [greedy, no_clamp] = ["greedy", "no-clamp"].map(Mistake::named);
    let base = changed(&second("4x5", Family::Balanced), |recipe| {
        recipe.defeats = vec![greedy, no_clamp];
    });
    let respelled = changed(&base, |recipe| {
        recipe.defeats = vec![no_clamp, greedy, no_clamp];
        recipe.distinct = true;
    });
    assert_eq!(grids(&engine, &base, 20), grids(&engine, &respelled, 20));
}

#[test]
fn every_goal_is_met_within_the_range_of_the_family() {
    let engine = Engine::new();
    for family in Family::ALL.into_iter().filter(|f| !f.has_pattern()) {
        let base = second("4-5x5-6", family);
        let tiers = Tier::ALL.map(|tier| of_tier(tier, base.clone()));
        let others = [
            changed(&base, |recipe| recipe.no_shortcuts = true),
            changed(&base, |recipe| recipe.unique_route = true),
            changed(&base, |recipe| recipe.defeats = Mistake::all().collect()),
        ];
        for recipe in tiers.iter().chain(&others) {
            for grid in assert_goal_is_met_by_varied_dungeons(&engine, recipe, 3) {
                let (low, high) = family.range(grid.shape, recipe.min, recipe.max);
                let is_within = |cell: &i64| (low..=high).contains(cell);
                assert!(grid.to_rows().concat().iter().all(is_within), "{recipe:?}");
            }
        }
    }
}

#[test]
fn a_goal_keeps_the_pattern_of_a_family_or_is_refused() {
    let engine = Engine::new();
    // About one draw in a thousand is of this tier.
    let planted = of_tier(Tier::Medium, second("4x4", Family::Planted));
    for grid in assert_goal_is_met_by_varied_dungeons(&engine, &planted, 8) {
        let mut highest = [i64::MIN; 7];
        for (room, cell) in grid.to_rows().concat().into_iter().enumerate() {
            let diagonal = room / 4 + room % 4;
            highest[diagonal] = highest[diagonal].max(cell);
        }
        let along_the_highest = Grid::from_rows([highest]).unwrap();
        let answer = |grid: &Grid| engine.rate(grid).unwrap().min_health;
        assert_eq!(answer(&grid), answer(&along_the_highest), "{grid}");
    }

    let valley = of_tier(Tier::Expert, second("40x40", Family::Valley));
    let first = engine
        .generate(&valley, 0..1)
        .and_then(|mut grids| grids.next().unwrap());
    assert!(first.unwrap_err().to_string().contains("family's pattern"));
}

#[test]
fn built_cells_do_not_pile_up_on_the_bounds() {
    let recipe = of_tier(Tier::Expert, second("8x8", Family::Harsh));
    let has_bound = |grid: &&Grid| cells(grid).iter().any(|&c| c == -1000.0 || c == 100.0);
    // About 13% of plain draws have such a cell, and without sliding 60% of these would.
    let built = grids(&Engine::new(), &recipe, 60);
    assert!(built.iter().filter(has_bound).count() < 20);
}

#[test]
fn no_shortcut_gives_the_answer() {
    let engine = Engine::new();
    let mut recipe = second("3-5x4-5", Family::Balanced);
    recipe.no_shortcuts = true;
    for grid in grids(&engine, &recipe, 20) {
        let rating = engine.rate(&grid).unwrap();
        assert_eq!(rating.tier, Tier::Expert);
        for shortcut in Shortcut::ALL {
            if let Shortcut::Method(mistake) = shortcut {
                assert!(rating.defeats.contains(&mistake), "{mistake} on {grid}");
            }
        }
        for (route, cost) in every_route(&grid) {
            let turns = route.matches("RD").count() + route.matches("DR").count();
            assert!(turns > 1 || cost > rating.min_health.into(), "{grid}");
        }
    }

    let impossible: [fn(&mut Recipe); 4] = [
        |recipe| recipe.tier = Some(Tier::Hard),
        |recipe| recipe.rows = 1..=1,
        |recipe| recipe.max = 0,
        |recipe| recipe.min = 0,
    ];
    for change in impossible {
        assert!(changed(&recipe, change).check().is_err());
    }
}

/// How often the best threshold on the lowest cell, the highest, their mean or their spread tells
/// which set a dungeon is from. It is chosen on the first halves, and scored on the second.
fn accuracy_of_telling(one: &[Grid], other: &[Grid]) -> f64 {
    let features: [fn(&[f64]) -> f64; 4] = [
        |cells| cells.iter().copied().fold(f64::MAX, f64::min),
        |cells| cells.iter().copied().fold(f64::MIN, f64::max),
        mean,
        spread,
    ];
    let half = one.len() / 2;
    let mut best_trained = 0.0;
    let mut tested = 0.5;
    for feature in features {
        let values = |set: &[Grid]| Vec::from_iter(set.iter().map(|grid| feature(&cells(grid))));
        let (ones, others) = (values(one), values(other));
        for &threshold in ones[..half].iter().chain(&others[..half]) {
            let lead = |range: Range<usize>| {
                let above = |values: &[f64]| values.iter().filter(|&&v| v > threshold).count();
                let lead = above(&ones[range.clone()]) as f64 - above(&others[range]) as f64;
                lead / half as f64 / 2.0
            };
            let trained = lead(0..half);
            if trained.abs() > best_trained {
                best_trained = trained.abs();
                tested = 0.5 + trained.signum() * lead(half..2 * half);
            }
        }
    }
    tested
}

#[test]
fn a_goal_leaves_no_mark_even_where_it_is_built() {
    const COUNT: usize = 200;
    let engine = Engine::new();
    let plain = second("8x8", Family::Balanced);
    for tier in [Tier::Hard, Tier::Expert] {
        let draws = engine.generate(&plain, 0..u64::MAX).unwrap();
        let of_the_tier = draws
            .map(Result::unwrap)
            .filter(|grid| engine.rate(grid).unwrap().tier == tier);
        let drawn = Vec::from_iter(of_the_tier.take(COUNT));

        let recipe = of_tier(tier, plain.clone());
        let made = grids(&engine, &recipe, COUNT as u64);
        assert!(accuracy_of_telling(&drawn, &made) < 0.6, "{tier}");

        // At this size a plain draw nearly always meets the goal first, so building is forced.
        let mut search = Search::new(&recipe, &engine);
        let built = Vec::from_iter((0..COUNT as u64).map(|seed| {
            let mut dice = random::Dice::new(Key::of_seed(seed));
            search.build_and_blend(&mut dice).unwrap();
            whole_grid(&search.found())
        }));
        assert!(accuracy_of_telling(&drawn, &built) < 0.6, "{tier}");

        let first_edition = changed(&recipe, |recipe| recipe.edition = Edition::One);
        let marked = grids(&engine, &first_edition, COUNT as u64);
        assert!(accuracy_of_telling(&drawn, &marked) > 0.8, "{tier}");
    }
}

#[test]
fn the_screen_changes_no_dungeon() {
    let scalar = Engine::new().with_kernel(Kernel::SCALAR);
    let recipes = [
        second("8x8", Family::Balanced),
        second("4x9", Family::Uniform),
        bounded(-4, 4, second("9x5", Family::Balanced)),
        bounded(-32_767, 32_767, second("20x19", Family::Uniform)),
    ];
    for mut recipe in recipes {
        recipe.defeats = vec![Mistake::named("forward-min-need")];
        let expected = grids(&scalar, &recipe, 30);
        for kernel in Kernel::available() {
            let engine = Engine::new().with_kernel(kernel);
            assert_eq!(grids(&engine, &recipe, 30), expected, "{kernel} {recipe:?}");
        }
    }
}

/// Recipes, and the hashes of their first 12 dungeons. These must never change either.
fn golden_hashes() -> [(Recipe, &'static str); 16] {
    let any_size = |family| second("1-40x1-40", family);
    let cells_of_64_bits = bounded(-(1 << 50), i64::MAX, any_size(Family::Uniform));
    let mut distinct = bounded(-2, 1, second("1x2", Family::Uniform));
    distinct.distinct = true;
    let small = second("3-9x4-9", Family::Balanced);
    let two_goals = changed(&small, |recipe| {
        recipe.defeats = vec![Mistake::named("split-tables")];
        recipe.unique_route = true;
    });
    let no_shortcuts = changed(&small, |recipe| recipe.no_shortcuts = true);
    // Plain draws seldom or never meet these, so they are built, and the larger blended in runs.
    let built = of_tier(Tier::Expert, second("4x5", Family::Harsh));
    let built_larger = of_tier(Tier::Hard, second("9x11", Family::Harsh));
    let built_large = of_tier(Tier::Expert, second("40x50", Family::Harsh));
    // These are never built, however many draws they take.
    let rare_planted = of_tier(Tier::Medium, second("4x4", Family::Planted));
    let hard_valley = changed(&second("6x7", Family::Valley), |recipe| {
        recipe.defeats = vec![Mistake::named("forward-max-sum")];
    });
    [
        (any_size(Family::Balanced), "d023d013f09763ae"),
        (any_size(Family::Uniform), "8b92644be6dde0d8"),
        (any_size(Family::Harsh), "011e50873f63f999"),
        (any_size(Family::Planted), "c3c464a5702d0f04"),
        (cells_of_64_bits, "5fe7afb08c7c6d65"),
        (distinct, "ef997b95b8846c0d"),
        (of_tier(Tier::Easy, small.clone()), "07da32e6b4442952"),
        (of_tier(Tier::Expert, small), "98b482137b0f11f8"),
        (two_goals, "b87b76ed297fe02d"),
        (no_shortcuts, "5c74253e37aee4ee"),
        (built, "dadccd8982904eb5"),
        (built_larger, "69311813e4586903"),
        (built_large, "8cddf9504a464bf0"),
        (any_size(Family::Valley), "c2d712fd12524410"),
        (rare_planted, "242f16e40173bad2"),
        (hard_valley, "d483064c99a524ef"),
    ]
}

#[test]
fn golden_hashes_hold_on_every_kernel() {
    for kernel in Kernel::available() {
        let engine = Engine::new().with_kernel(kernel);
        let hash_of = |(recipe, _): (Recipe, &str)| hash_of_grids(&grids(&engine, &recipe, 12));
        let expected = golden_hashes().map(|(_, hash)| hash);
        assert_eq!(golden_hashes().map(hash_of), expected, "{kernel}");
    }
}

fn records_of(plan: &Plan) -> String {
    let output = Captured::default();
    let writer = Writer::new(output.clone(), Format::Jsonl).unwrap();
    let generator = crate::Generator::of_plan(&Engine::new(), plan, 0..plan.count()).unwrap();
    generator.write(writer).unwrap();
    String::from_utf8(output.take()).unwrap()
}

/// Its ids, fields and words are pinned too, and what `--exclude` draws again.
#[test]
fn the_golden_records_of_a_plan_hold() {
    let text = r#"
        seed = 2024
        count = 12
        part = [
            { name = "chat", size = "1-3x1-4", messages = true },
            { name = "tiny", size = "2x2", min = -2, max = 1, distinct = true },
            { name = "hard", size = "4x5", tier = "hard", rate = true },
        ]
    "#;
    let plan: Plan = text.parse().unwrap();
    let records = records_of(&plan);

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("taken.jsonl");
    let every_other = Vec::from_iter(records.lines().step_by(2));
    std::fs::write(&path, every_other.join("\n")).unwrap();
    let fresh = records_of(&plan.excluding([path]));
    assert_eq!(
        [short_hash(&records), short_hash(&fresh)],
        ["667dbbc661b114b0", "f5e6dfbba66519ec"]
    );
}

/// Works out `5`, `(-2)` or `min(5, 9)`, and gives the numbers in it.
fn numbers_in(term: &str) -> Vec<i128> {
    let list = term.trim_start_matches("min").trim_matches(['(', ')']);
    list.split(", ").map(|n| n.parse().unwrap()).collect()
}

/// Each line must name the next room, use its cell and the needs of earlier lines, and add up.
fn assert_is_right_line_by_line(solution: &str, grid: &Grid) {
    let paragraphs = Vec::from_iter(solution.split("\n\n"));
    let [_, steps, walk, answer] = paragraphs[..] else {
        panic!("{solution}");
    };
    let rooms = (1..=grid.rows()).flat_map(|row| (1..=grid.cols()).map(move |col| (row, col)));
    assert_eq!(steps.lines().count(), grid.rows() * grid.cols());
    let mut needs = HashMap::new();
    for (line, (row, col)) in steps.lines().zip(rooms.rev()) {
        let start = format!("row {row}, column {col}: max(1, ");
        let (difference, need) = line
            .strip_prefix(&start)
            .unwrap()
            .split_once(") = ")
            .unwrap();
        let (next, cell) = difference.split_once(" - ").unwrap();
        assert!(!cell.starts_with('-'), "{line}");
        let cell = numbers_in(cell)[0];
        assert_eq!(Some(cell), grid.get(row - 1, col - 1).map(i128::from));

        let neighbours = [(row + 1, col), (row, col + 1)];
        let mut known = Vec::from_iter(neighbours.iter().filter_map(|n| needs.get(n).copied()));
        if known.is_empty() {
            known.push(1);
        }
        assert_eq!(numbers_in(next), known, "{line}");
        let worked_out = (known.iter().min().unwrap() - cell).max(1);
        assert_eq!(need.parse(), Ok(worked_out), "{line}");
        needs.insert((row, col), worked_out);
    }

    let least = needs[&(1, 1)];
    assert_eq!(answer, format!("<answer>{least}</answer>"));
    assert!(walk.starts_with(&format!("The first room needs {least}.")));
    let mut room = (0, 0);
    let mut healths = vec![least + i128::from(grid.get(0, 0).unwrap())];
    for word in walk.split([' ', ',']) {
        match word {
            "right" => room.1 += 1,
            "down" => room.0 += 1,
            _ => continue,
        }
        healths.push(healths[healths.len() - 1] + i128::from(grid.get(room.0, room.1).unwrap()));
    }
    assert_eq!(room, (grid.rows() - 1, grid.cols() - 1));
    assert!(healths.iter().all(|&health| health > 0));
    assert!(walk.ends_with(&format!("{healths:?}.")), "{walk}");
}

#[test]
fn every_line_of_a_worked_solution_is_right() {
    let labels = Labels {
        prompt: true,
        ..Labels::default()
    };
    for (min, max) in [(-3, 3), (-1000, 1000), (-(1 << 59), i64::MAX)] {
        let recipe = bounded(min, max, second("1-6x1-7", Family::Uniform));
        let records = records_of(&Plan::of_recipe(&recipe, 60).with_labels(labels));
        assert_eq!(records.lines().count(), 60);
        for record in Reader::new(records.as_bytes()).unwrap() {
            let record = record.unwrap();
            let solution: String = record.field("solution").unwrap().unwrap();
            assert_is_right_line_by_line(&solution, record.grid());
        }
    }
}
