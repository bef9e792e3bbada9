//! The library as a program that depends on it sees it.

use std::sync::atomic::{AtomicUsize, Ordering};

use dungeondp::{
    Claim, Dtype, Engine, Error, ErrorKind, Generator, Grid, GridView, Kernel, Labels, Picture,
    Progress, Recipe, Result, Route, Shard, Solution, Solver, Table, Verdict, Writer, fields,
    reference,
};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::json;

const CLASSIC: [[i64; 3]; 3] = [[-2, -3, 3], [-5, -10, 1], [10, 30, -5]];

fn classic() -> Grid {
    Grid::from_rows(CLASSIC).unwrap()
}

fn grids(size: &str, count: u64) -> Vec<Grid> {
    let mut recipe = Recipe::new(5).with_size(size).unwrap();
    // Where losses prevail, the far rooms matter to the answer.
    recipe.family = "harsh".parse().unwrap();
    let grids = Engine::new().generate(&recipe, 0..count).unwrap();
    grids.collect::<Result<_>>().unwrap()
}

fn seeded() -> Config {
    Config {
        cases: 500,
        rng_seed: RngSeed::Fixed(174),
        failure_persistence: None,
        ..Config::default()
    }
}

#[test]
fn the_handles_can_move_between_threads() {
    fn is_shareable<T: Send + Sync + std::fmt::Debug>() {}
    is_shareable::<(GridView<'_>, Solver<'_>, Progress, Generator, Error)>();
    is_shareable::<(dungeondp::Plan, dungeondp::Template)>();
}

mod grid {
    use super::*;

    #[test]
    fn every_integer_type_converts_and_is_borrowed() {
        let expected = Grid::from_rows([[1, 2, 3], [4, 5, 127]]).unwrap();
        macro_rules! check {
            ($($type:ty),*) => {$(
                let rows: [[$type; 3]; 2] = [[1, 2, 3], [4, 5, 127]];
                let nested = rows.map(Vec::from).to_vec();
                assert_eq!(Grid::try_from(rows).unwrap(), expected);
                assert_eq!(Grid::try_from(&nested).unwrap(), expected);
                assert_eq!(Grid::try_from(&nested[..]).unwrap(), expected);
                assert_eq!(Grid::try_from(nested).unwrap(), expected);
                let view = GridView::new(2, 3, rows.as_flattened()).unwrap();
                assert_eq!(view.to_grid().unwrap(), expected);
            )*};
        }
        check!(
            i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize
        );
    }

    #[test]
    fn a_cell_past_64_bits_is_named() {
        let error = Grid::try_from([[0, 0], [0, u64::MAX]]).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Limit);
        assert_eq!(error.cell(), Some((2, 2)));

        let cells = [0, i128::from(i64::MIN) - 1];
        let view = GridView::new(1, 2, &cells).unwrap();
        let error = Engine::new().solver().min_health(view).unwrap_err();
        assert_eq!(
            error.to_string(),
            "row 1, column 2: `-9223372036854775809` is out of the 64-bit range"
        );
    }

    #[test]
    fn a_short_row_is_named() {
        let error = Grid::try_from(vec![vec![1, 2], vec![3]]).unwrap_err();
        assert_eq!(error.to_string(), "row 2: 1 cell, but the first row has 2");
        assert_eq!(error.row(), Some(2));
    }

    #[test]
    fn a_view_needs_as_many_cells_as_its_shape() {
        let error = GridView::new(2, 2, &[1, 2, 3]).unwrap_err();
        assert_eq!(error.to_string(), "2x2 needs 4 cells, not 3");
    }

    #[test]
    fn a_view_with_no_rooms_keeps_its_shape() {
        let view = GridView::new::<u8>(3, 0, &[]).unwrap();
        assert_eq!([view.rows(), view.cols()], [3, 0]);
        assert_eq!(view.to_grid().unwrap(), Grid::new(3, 0, &[]).unwrap());
        assert_eq!(Engine::new().solver().min_health(view), Ok(0));
    }

    #[test]
    fn a_copy_that_no_machine_can_hold_is_refused() {
        let dtype = "|i1".parse().unwrap();
        let view = GridView::from_bytes(&[1], dtype, 0, [1 << 30; 2], [0, 0]).unwrap();
        assert_eq!(view.to_grid().unwrap_err().kind(), ErrorKind::Limit);
    }

    #[test]
    fn a_float_is_a_cell_only_if_it_is_whole() {
        let bytes = [-2.0_f64, 3.0, 0.5].map(f64::to_be_bytes).concat();
        let dtype = ">f8".parse().unwrap();
        let first = |cols| GridView::from_bytes(&bytes, dtype, 0, [1, cols], [0, 8])?.to_grid();
        assert_eq!(first(2).unwrap().to_rows(), [[-2, 3]]);
        assert_eq!(first(3).unwrap_err().cell(), Some((1, 3)));
        assert!("<c8".parse::<Dtype>().is_err());
    }

    #[test]
    fn a_large_array_in_column_order_gives_the_same_route() {
        let grid = &grids("150x170", 1)[0];
        let column = |col| (0..150).map(move |row| grid.get(row, col).unwrap());
        let cells = (0..170).flat_map(column);
        let bytes: Vec<u8> = cells.flat_map(i64::to_le_bytes).collect();
        let dtype = "<i8".parse().unwrap();
        let view = GridView::from_bytes(&bytes, dtype, 0, [150, 170], [8, 8 * 150]).unwrap();
        let route = Engine::new().solver().route(view).unwrap();
        assert_eq!(route, reference::route(grid));
    }

    fn stride() -> impl Strategy<Value = isize> {
        prop_oneof![10 => -12_isize..=12, 1 => Just(isize::MIN), 1 => Just(isize::MAX)]
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn strides_find_each_room_or_are_refused(
            bytes in prop::collection::vec(any::<u8>(), 96),
            offset in 0_usize..100,
            shape in [1_usize..5, 1_usize..5],
            down in stride(),
            across in prop_oneof![Just(2), stride()],
        ) {
            let cell = |row: usize, col: usize| {
                let to_room = row as i128 * down as i128 + col as i128 * across as i128;
                let start = usize::try_from(offset as i128 + to_room).ok()?;
                let item = bytes.get(start..)?.first_chunk()?;
                Some(i64::from(i16::from_le_bytes(*item)))
            };
            let row = |row| (0..shape[1]).map(|col| cell(row, col)).collect();
            let expected: Option<Vec<Vec<i64>>> = (0..shape[0]).map(row).collect();

            let view = GridView::from_bytes(&bytes, "<i2".parse()?, offset, shape, [down, across]);
            prop_assert_eq!(view.is_ok(), expected.is_some());
            if let Some(rows) = expected {
                let view = view?;
                let grid = Grid::from_rows(rows)?;
                let solution = Engine::new().solver().solve(view)?;
                prop_assert_eq!(solution.route, reference::route(&grid));
                let min_health = Engine::new().solver().min_health(view)?;
                prop_assert_eq!(i128::from(min_health), reference::min_health(&grid));
                prop_assert_eq!(view.to_grid()?, grid);
            }
        }
    }
}

mod serde_forms {
    use super::*;

    #[test]
    fn a_grid_keeps_all_64_bits() {
        let text = "[[-9223372036854775808,9223372036854775807],[9007199254740993,0]]";
        let grid: Grid = serde_json::from_str(text).unwrap();
        assert_eq!(grid.get(1, 0), Some(9_007_199_254_740_993));
        assert_eq!(serde_json::to_string(&grid).unwrap(), text);
    }

    #[test]
    fn a_grid_is_never_rounded_or_padded() {
        for text in [
            "[[1],[1,2]]",
            "[[1.5]]",
            "[[1.00000000000000000001]]",
            "[[9223372036854775808]]",
            "[[-9223372036854775809]]",
            "[[null]]",
            "[1]",
        ] {
            assert!(serde_json::from_str::<Grid>(text).is_err(), "{text}");
        }
    }

    #[test]
    fn a_table_keeps_needs_past_64_bits() {
        let grid = Grid::from_rows([[0, i64::MIN], [0, 0]]).unwrap();
        let text = serde_json::to_string(&Engine::new().table(&grid).unwrap()).unwrap();
        assert_eq!(text, "[[1,9223372036854775809],[1,1]]");
        let table: Table = serde_json::from_str(&text).unwrap();
        assert_eq!(table.get(0, 1), Some((1 << 63) + 1));
        assert!(serde_json::from_str::<Table>("[[1],[1,2]]").is_err());
        assert!(serde_json::from_str::<Table>("[[0]]").is_err());
    }

    #[test]
    fn small_types_are_strings_and_objects() {
        let solution = Engine::new().solver().solve(&classic()).unwrap();
        let all = (solution, Kernel::SCALAR, Shard::new(2, 3).unwrap());
        let value = json!([{"min_health": 7, "route": "RRDD"}, "scalar", "2/3"]);
        assert_eq!(serde_json::to_value(&all).unwrap(), value);
        let back: (Solution, Kernel, Shard) = serde_json::from_value(value).unwrap();
        assert_eq!(back, all);
        assert!(serde_json::from_value::<Route>(json!("up")).is_err());
        assert!(serde_json::from_value::<Labels>(json!({"rout": true})).is_err());
    }
}

mod solver {
    use super::*;

    #[test]
    fn a_borrowed_grid_gets_every_result() {
        let engine = Engine::new();
        let mut solver = engine.solver();
        let view = GridView::new(3, 3, CLASSIC.as_flattened()).unwrap();
        assert_eq!(solver.min_health(view), Ok(7));
        assert_eq!(solver.route(view).unwrap().as_str(), "RRDD");
        let table = solver.table(view).unwrap();
        assert_eq!(table.to_rows(), [[7, 5, 2], [6, 11, 5], [1, 1, 6]]);
        assert_eq!(solver.verify(view, 7), Ok(true));
        assert_eq!(solver.verify(view, 8), Ok(false));
        assert_eq!(solver.rate(view).unwrap().forks, 2);
        let grade = solver.grade(view, &Claim::from_number(6)).unwrap();
        assert_eq!(grade.verdict, Verdict::Wrong);
    }

    #[test]
    fn nothing_of_one_grid_is_left_for_the_next() {
        let engine = Engine::new();
        let mut solver = engine.solver();
        for grid in grids("1-20x1-20", 200) {
            let cells = grid.to_rows().concat();
            let view = GridView::new(grid.rows(), grid.cols(), &cells).unwrap();
            assert_eq!(solver.route(view), Ok(reference::route(&grid)));
            assert_eq!(
                solver.table(view).unwrap().to_rows(),
                reference::table(&grid)
            );
            assert_eq!(solver.rate(view), engine.rate(&grid));
        }
    }

    #[test]
    fn a_png_needs_its_feature() {
        let drawn = Engine::new().draw("classic", &classic(), Picture::Png);
        if cfg!(feature = "png") {
            assert!(drawn.unwrap().starts_with(b"\x89PNG"));
        } else {
            assert!(drawn.unwrap_err().to_string().contains("`png` feature"));
        }
    }
}

mod many {
    use super::*;

    #[test]
    fn answers_and_failures_keep_their_places() {
        let grids = grids("1-9x1-9", 1000);
        let is_bad = |index: usize| index % 300 == 7;
        let grid_at = |index: usize| {
            if is_bad(index) {
                return Err(Error::new(ErrorKind::Invalid, index));
            }
            Ok(GridView::from(&grids[index]))
        };
        for threads in [1, 3] {
            let engine = Engine::new().with_threads(threads);
            let mut answers = vec![-1; grids.len()];
            let failures = engine.min_healths_into(&mut answers, grid_at).unwrap();
            let failure = |index| (index, Error::new(ErrorKind::Invalid, index));
            assert_eq!(failures, [7, 307, 607, 907].map(failure));
            for (index, grid) in grids.iter().enumerate() {
                let expected = if is_bad(index) {
                    0
                } else {
                    reference::min_health(grid)
                };
                assert_eq!(i128::from(answers[index]), expected);
            }
        }
    }

    #[test]
    fn a_stack_that_must_be_converted_gives_the_same_answers() {
        // Each thread's part has more cells than are converted at once.
        let grids = grids("25x31", 1500);
        let bad = [5, 700];
        let mut cells = Vec::new();
        for (index, grid) in grids.iter().enumerate() {
            cells.extend(grid.to_rows().concat().into_iter().map(i128::from));
            if bad.contains(&index) {
                cells[index * 25 * 31 + 40] = i128::MAX;
            }
        }
        let stack = Vec::from_iter(cells.chunks(25 * 31));
        let expected = |(index, grid): (usize, &Grid)| {
            if bad.contains(&index) {
                0
            } else {
                reference::min_health(grid) as i64
            }
        };
        let expected = Vec::from_iter(grids.iter().enumerate().map(expected));
        for kernel in Kernel::available() {
            let engine = Engine::new().with_threads(1).with_kernel(kernel);
            let mut answers = vec![-1; grids.len()];
            let grid_at = |index: usize| GridView::new(25, 31, stack[index]);
            let failures = engine.min_healths_into(&mut answers, grid_at).unwrap();
            assert_eq!(
                Vec::from_iter(failures.iter().map(|(index, _)| *index)),
                bad
            );
            assert_eq!(answers, expected, "{kernel}");
        }
    }

    #[test]
    fn each_record_of_a_batch_gets_its_own_answer() {
        let mut text = String::new();
        let mut expected = Vec::new();
        for (index, grid) in grids("1-5x2-6", 3000).iter().enumerate() {
            if index % 97 == 96 {
                text += "{\"grid\":[[1,2],[3]]}\n";
                expected.push(None);
            }
            text += &format!("{{\"grid\":{grid}}}\n");
            expected.push(Some(reference::min_health(grid) as i64));
        }
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("mixed.jsonl");
        std::fs::write(&path, text).unwrap();
        for kernel in Kernel::available() {
            let engine = Engine::new().with_kernel(kernel);
            let mut answers = Vec::new();
            let each = |_, answer: Result<i64>| answers.push(answer.ok());
            engine.solve_file(&path, each).unwrap();
            assert_eq!(answers, expected, "{kernel}");
        }
    }

    #[test]
    fn an_answer_past_64_bits_costs_only_its_own_place() {
        let too_deep = Grid::from_rows([[i64::MIN]]).unwrap();
        let results = Engine::new().min_healths(&[too_deep, classic()]).unwrap();
        assert_eq!(results[0].as_ref().unwrap_err().kind(), ErrorKind::Limit);
        assert_eq!(results[1], Ok(7));
    }

    #[test]
    fn the_map_keeps_its_order_and_is_counted() {
        for count in [0, 1, 2, 1000] {
            let progress = Progress::new();
            let engine = Engine::new()
                .with_threads(3)
                .with_progress(progress.clone());
            let indices = engine.map_indices(count, |index, _| index).unwrap();
            assert_eq!(indices, Vec::from_iter(0..count));
            assert_eq!(progress.dungeons().done, count as u64);
            assert_eq!(progress.dungeons().total.unwrap_or(0), count as u64);
        }
    }

    #[test]
    fn cancelling_ends_the_map_and_spares_other_handles() {
        let shared = Engine::new().with_threads(1);
        let progress = Progress::new();
        let calls = AtomicUsize::new(0);
        let engine = shared.clone().with_progress(progress.clone());
        let result = engine.map_indices(1000, |_, _| {
            calls.fetch_add(1, Ordering::Relaxed);
            progress.cancel();
        });
        assert_eq!(result.unwrap_err().kind(), ErrorKind::Cancelled);
        assert_eq!(calls.into_inner(), 1);
        assert!(progress.is_cancelled());
        assert_eq!(shared.min_healths(&[classic()]), Ok(vec![Ok(7)]));
    }

    #[test]
    fn cancelling_ends_a_dungeon_that_would_take_minutes() {
        let dtype = "|i1".parse().unwrap();
        let view = GridView::from_bytes(&[255], dtype, 0, [1_000_000; 2], [0, 0]).unwrap();
        let progress = Progress::new();
        let engine = Engine::new().with_progress(progress.clone());
        let watcher = std::thread::spawn(move || {
            while progress.cells().done == 0 {
                std::thread::yield_now();
            }
            let total = progress.cells().total;
            progress.cancel();
            total
        });
        let error = engine.solver().min_health(view).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Cancelled);
        assert_eq!(watcher.join().unwrap(), Some(1_000_000_000_000));
    }

    #[test]
    fn a_file_is_counted_in_bytes_and_dungeons() {
        let path = "data/puzzles.jsonl";
        let progress = Progress::new();
        let engine = Engine::new().with_progress(progress.clone());
        let mut records = 0;
        engine.solve_file(path, |_, _| records += 1).unwrap();
        let len = std::fs::metadata(path).unwrap().len();
        assert_eq!(progress.bytes().done, len);
        assert_eq!(progress.bytes().total, Some(len));
        assert_eq!(progress.dungeons().done, records);
    }
}

mod generator {
    use super::*;

    fn collect(generator: &Generator) -> Vec<Grid> {
        generator.grids().collect::<Result<_>>().unwrap()
    }

    #[test]
    fn shards_and_parts_make_up_the_whole_distinct_run() {
        // There are 81 such dungeons, so many of these 60 are drawn again.
        let mut recipe = Recipe::new(3).with_size("2").unwrap();
        recipe.family = "uniform".parse().unwrap();
        recipe.min = -1;
        recipe.max = 1;
        recipe.distinct = true;
        let engine = Engine::new();
        let whole = Generator::new(&engine, &recipe, 0..60).unwrap();
        let expected = collect(&whole);
        assert!((1..60).all(|index| !expected[..index].contains(&expected[index])));

        let mut joined = Vec::new();
        for part in 1..=7 {
            let indices = Shard::new(part, 7).unwrap().indices(60);
            joined.extend(collect(&Generator::new(&engine, &recipe, indices).unwrap()));
        }
        assert_eq!(joined, expected);

        let tail = whole.part(50..1000).with_engine(&Engine::new());
        assert_eq!(collect(&tail), expected[50..]);
        assert_eq!(collect(&whole.part(70..80)), []);
    }

    #[test]
    fn records_hold_their_labels_and_are_counted() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("set.jsonl");
        let progress = Progress::new();
        let engine = Engine::new().with_progress(progress.clone());
        let mut labels = Labels::default();
        labels.route = true;
        let generator = Generator::new(&engine, &Recipe::new(1), 10..30).unwrap();
        let generator = generator.with_labels(labels);
        generator.write(Writer::create(&path).unwrap()).unwrap();

        let text = std::fs::read_to_string(&path).unwrap();
        let parse = |line| serde_json::from_str::<serde_json::Value>(line).unwrap();
        let record = |(id, grid): (u64, Grid)| {
            let min_health = reference::min_health(&grid);
            let route = reference::route(&grid);
            json!({"id": id, "grid": grid, "rows": 8, "cols": 8, "min_health": min_health, "route": route})
        };
        let expected = Vec::from_iter((11..).zip(collect(&generator)).map(record));
        assert_eq!(Vec::from_iter(text.lines().map(parse)), expected);
        assert_eq!(progress.dungeons().done, 20);
        assert_eq!(progress.dungeons().total, Some(20));
        assert_eq!(progress.bytes().done, 0);

        let only_grids = Writer::create(folder.path().join("set.npy")).unwrap();
        let error = generator.write(only_grids).unwrap_err();
        assert!(error.to_string().ends_with("no place for --route"));
    }

    #[test]
    fn a_cancelled_run_leaves_no_file() {
        let folder = tempfile::tempdir().unwrap();
        let progress = Progress::new();
        let engine = Engine::new().with_progress(progress.clone());
        let generator = Generator::new(&engine, &Recipe::new(1), 0..u64::MAX).unwrap();
        progress.cancel();
        let writer = Writer::create(folder.path().join("set.csv")).unwrap();
        assert_eq!(
            generator.write(writer).unwrap_err().kind(),
            ErrorKind::Cancelled
        );
        assert_eq!(folder.path().read_dir().unwrap().count(), 0);
    }

    #[test]
    fn bad_options_are_usage_errors() {
        for text in ["0/3", "4/3", "1/0", "3", "a/b"] {
            assert_eq!(text.parse::<Shard>().unwrap_err().kind(), ErrorKind::Usage);
        }
        let error = Recipe::new(0).with_size("8by8").unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Usage);
    }

    #[test]
    fn fresh_seeds_differ_and_fit_a_float() {
        let seed = Recipe::fresh_seed();
        assert!(seed < 1 << 53);
        assert_ne!(seed, Recipe::fresh_seed());
    }
}

mod claim {
    use super::*;

    fn verdict(claim: &Claim) -> Verdict {
        Engine::new().grade(&classic(), claim).unwrap().verdict
    }

    #[test]
    fn json_is_read_as_the_command_reads_a_field() {
        for (json, expected) in [
            (" 7.0 ", Verdict::Correct),
            ("7.00000000000000000001", Verdict::Wrong),
            (r#""\ud83d The answer is 7""#, Verdict::Correct),
            (
                r#"[{"role": "user", "content": "6"}, {"role": "assistant", "content": "7"}]"#,
                Verdict::Correct,
            ),
            ("null", Verdict::Missing),
            ("true", Verdict::Unreadable),
            (r#""7"#, Verdict::Unreadable),
        ] {
            assert_eq!(verdict(&Claim::from_json(json)), expected, "{json}");
        }
        assert_eq!(verdict(&Claim::from(&json!("6"))), Verdict::Wrong);
    }

    #[test]
    fn a_route_is_added_from_json() {
        for (json, expected) in [
            (r#"["right", "right", "down", "down"]"#, Verdict::Correct),
            (r#""DDRR""#, Verdict::Wrong),
            ("null", Verdict::Correct),
            (r#""up""#, Verdict::Unreadable),
        ] {
            let claim = Claim::from_number(7).with_json_route(json);
            assert_eq!(verdict(&claim), expected, "{json}");
        }
    }

    #[test]
    fn field_names_are_in_lower_case() {
        for name in [fields::GRIDS, fields::LABELS, fields::REPLIES].concat() {
            assert_eq!(name, name.to_lowercase());
        }
    }
}
