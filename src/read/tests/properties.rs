//! The fast and general decoders agree, on generated and on mutated input.

use super::*;
use crate::grid::Grid;
use crate::solve::reference;
use crate::testing::Dice;
use crate::unstable::properties::{grids_agree, readers_agree, words_agree};

const FORMS: usize = 9;

fn spelled(form: usize, grids: &[Grid]) -> String {
    let lines = |grid: &Grid, delimiter: &str| {
        grid.to_rows()
            .iter()
            .map(|row| {
                row.iter()
                    .map(i64::to_string)
                    .collect::<Vec<_>>()
                    .join(delimiter)
                    + "\n"
            })
            .collect::<String>()
    };
    let each = |spell: &dyn Fn(usize, &Grid) -> String| {
        grids
            .iter()
            .enumerate()
            .map(|(id, grid)| spell(id, grid))
            .collect::<Vec<_>>()
    };
    let spaced = |grid: &Grid| grid.to_string().replace(',', ", ");
    match form {
        0 => each(&|_, grid| format!("{grid}\n")).concat(),
        1 => each(&|id, grid| {
            format!(
                "{{\"id\": \"d{id}\", \"grid\": {}, \"level\": {id}}}\r\n",
                spaced(grid)
            )
        })
        .concat(),
        2 => format!(
            "[\n{}\n]\n",
            each(&|id, grid| format!("  {{\"grid\":{grid},\"id\":{id}}}")).join(",\n")
        ),
        3 => format!(
            "id,grid,note\n{}",
            each(&|id, grid| format!("d{id},\"{grid}\",\"a \"\"b\"\"\"\n")).concat()
        ),
        4 => each(&|_, grid| lines(grid, ",")).join("\n"),
        5 => each(&|_, grid| lines(grid, "; "))
            .join("\n")
            .replace('\n', "\r\n"),
        6 => format!(
            "{}\n{}",
            grids.len(),
            each(&|_, grid| format!("{} {}\n{}", grid.rows(), grid.cols(), lines(grid, " ")))
                .concat()
        ),
        7 => each(&|_, grid| {
            format!(
                "Input: dungeon = {}\nOutput: 1\n\n",
                spaced(grid).replace("], ", "],\n  ")
            )
        })
        .concat(),
        _ => each(&|id, grid| format!("{{\"id\":{id},\"input\":\"dungeon = {grid}\"}}\n")).concat(),
    }
}

fn any_grids(dice: &mut Dice, most: usize, side: usize) -> Vec<Grid> {
    let grid = |dice: &mut Dice| {
        let low = dice.pick(&[-9, -1000, -1000, -99_999, -(1 << 40), -(1 << 56)]);
        let (rows, cols) = (dice.size(1, side), dice.size(3, side.max(3)));
        dice.grid(rows, cols, low, -low / 3)
    };
    (0..dice.size(1, most)).map(|_| grid(dice)).collect()
}

fn mutated(dice: &mut Dice, text: &str) -> Vec<u8> {
    let mut bytes = text.as_bytes().to_vec();
    for _ in 0..dice.size(1, 3) {
        let (at, byte) = (
            dice.size(0, bytes.len().max(1) - 1),
            dice.pick(b"[]{},,\"\n\n\r -09.e;x:\\\t#\xff"),
        );
        match dice.size(0, 9) {
            _ if bytes.is_empty() => {}
            0..=2 => bytes[at] = byte,
            3..=5 => bytes.insert(at, byte),
            6..=8 => drop(bytes.remove(at)),
            _ => bytes.truncate(at),
        }
    }
    bytes
}

fn expected_answers(grids: &[Grid]) -> Vec<i64> {
    grids
        .iter()
        .map(|grid| reference::min_health(grid) as i64)
        .collect()
}

#[test]
fn generated_input_gives_back_its_grids() {
    let mut dice = Dice(10);
    for round in 0..20 * FORMS {
        let grids = any_grids(&mut dice, 6, 20);
        let (text, way) = (spelled(round % FORMS, &grids), dice.pick(&ways()));
        let read = way.solve(text.as_bytes(), &ReadOptions::default());
        assert_eq!(read.answers(), expected_answers(&grids), "{way:?} {text}");
        for (record, grid) in read.records().iter().zip(&grids) {
            assert_eq!(
                record.get("grid").unwrap_or(&record["input"]).to_string(),
                grid.to_string()
            );
        }
    }
}

#[test]
fn mutated_input_reads_the_same_on_every_path() {
    let mut dice = Dice(11);
    for round in 0..150 * FORMS {
        let text = spelled(round % FORMS, &any_grids(&mut dice, 4, 4));
        readers_agree(&mutated(&mut dice, &text), "");
    }
}

#[test]
fn every_kernel_scans_mutated_grids_alike() {
    let mut dice = Dice(12);
    for _ in 0..20_000 {
        let text = spelled(dice.pick(&[0, 0, 4, 5, 6, 7]), &any_grids(&mut dice, 1, 9));
        grids_agree(&mutated(&mut dice, &text));
        let word = dice.pick(&[
            "-1,200",
            "9223372036854775807",
            "1.5e3",
            "the answer is 7",
            "R, D",
        ]);
        words_agree(&mutated(&mut dice, word));
    }
}

fn large_way(dice: &mut Dice) -> Way {
    Way {
        chunk: dice.pick(&[16, 100, 700]),
        large_record: 256,
        is_piped: dice.pick(&[false, true]),
        ..Way::usual()
    }
}

#[test]
fn large_grids_are_read_like_small_ones() {
    let mut dice = Dice(13);
    for round in 0..12 * FORMS {
        let mut grids = if round % 2 == 0 {
            Vec::new()
        } else {
            any_grids(&mut dice, 3, 25)
        };
        let (rows, cols) = dice.pick(&[(1, 900), (300, 3), (150, 31)]);
        grids.insert(dice.size(0, grids.len()), dice.grid(rows, cols, -1000, 300));
        let (text, way) = (spelled(round % FORMS, &grids), large_way(&mut dice));
        let read = way.solve(text.as_bytes(), &ReadOptions::default());
        assert_eq!(
            (read.answers(), read.ending.is_ok()),
            (expected_answers(&grids), true),
            "{way:?} {}: {text}",
            read.messages()
        );
    }
}

#[test]
fn a_fault_deep_in_a_large_grid_has_the_place_that_it_has_in_a_small_one() {
    let mut dice = Dice(14);
    for round in 0..10 * FORMS {
        let mut rows = dice.grid(120, 17, -900, 300).to_rows();
        rows[dice.size(20, 119)][dice.size(1, 16)] = 7777;
        let grids = [Grid::from_rows(rows).unwrap(), dice.grid(2, 3, -9, 3)];
        let text = spelled(round % FORMS, &grids[..1 + round % 2]).replace("7777", "2.5")
            + if round % FORMS == 0 { "oops\n" } else { "" };
        let (small, way) = (solve(&text), large_way(&mut dice));
        let large = way.solve(text.as_bytes(), &ReadOptions::default());
        assert!(small.messages().contains("`2.5`"));
        assert_eq!(
            (large.answers(), large.messages()),
            (small.answers(), small.messages()),
            "{way:?} {text}"
        );
    }
}

#[test]
fn a_lone_large_grid_is_solved_in_the_pass_that_reads_it() {
    use crate::read::record::{Batch, Feed};
    let grids = [Dice(15).grid(400, 53, -1000, 300)];
    for form in [0, 1, 3, 4, 5, 6] {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, spelled(form, &grids)).unwrap();
        let engine = crate::testing::tiled(
            &Way {
                chunk: 700,
                large_record: 2000,
                ..Way::usual()
            }
            .engine(),
            16,
            32,
        );
        let options = ReadOptions {
            large_use: crate::runtime::large::Use::Answer(crate::solve::climb),
            ..ReadOptions::default()
        };
        let mut reader = crate::read::Reader::new(
            &engine,
            vec![crate::read::Input::Path(file.path().into())],
            options,
        );
        let (chunk, mut batch) = (
            reader.next(&Default::default()).unwrap().unwrap(),
            Batch::default(),
        );
        (chunk.fill)(&mut batch).unwrap();
        let dungeon = batch
            .records(&chunk.origin)
            .next()
            .unwrap()
            .dungeon()
            .unwrap();
        assert_eq!(
            dungeon.source().known_answer(),
            Some(expected_answers(&grids)[0]),
            "form {form}"
        );
        assert_eq!(dungeon.source().to_grid(&engine).unwrap(), grids[0]);

        file.as_file().set_len(5000).unwrap();
        assert!(
            dungeon
                .source()
                .to_grid(&engine)
                .unwrap_err()
                .to_string()
                .contains("shrank")
        );
    }
}
