//! What is spelled by hand equals what the crates write.

use std::sync::Arc;

use proptest::prelude::*;

use super::{report, text};
use crate::grid::Grid;
use crate::grid::source::{Dungeon, Source};
use crate::runtime::engine::Engine;
use crate::testing::{Dice, seeded};
use crate::write::{Column, Format, GRID, Item, ROWS, TABLE, column, spell};

const NOTE: Column = column!("note", Text);
const SHARE: Column = column!("share", Float);
const TAGS: Column = column!("tags", Names);

/// Text with all that CSV and JSON treat specially.
const TRICKY: &str = "[-=+@'\",;|\t\r\n\\\\ \\[\\]{}#a1.é\u{1}]{0,8}";

/// The columns above, for serde_json to write.
#[derive(serde::Serialize)]
struct Row<'a> {
    rows: i64,
    note: &'a str,
    share: f64,
    tags: [&'a str; 2],
    grid: Vec<Vec<i64>>,
    table: Vec<Vec<i128>>,
}

#[test]
fn integers_are_spelled_as_std_spells_them() {
    let powers = (0..19).map(|power| 10_i64.pow(power));
    let edges = powers.flat_map(|power| [power - 1, power, -power]);
    let halves = (0..10_000).flat_map(|half| [half, half * 10_001]);
    for value in halves.chain(edges).chain([i64::MIN, i64::MAX]) {
        let mut out = Vec::new();
        spell::int(value, &mut out);
        assert_eq!(out, value.to_string().as_bytes());
    }
}

#[test]
fn a_large_grid_is_spelled_as_a_small_one() {
    struct Stored(Grid);

    impl Source for Stored {
        fn shape(&self) -> crate::grid::Shape {
            self.0.view().shape
        }

        fn width(&self) -> crate::grid::cells::Width {
            self.0.view().width()
        }

        fn load(
            &self,
            rect: &crate::grid::Rect,
            out: &mut crate::grid::cells::Cells,
        ) -> crate::Result<()> {
            self.0.view().load(rect, out)
        }
    }

    // Rows that are longer than a stretch, and many rows a stretch.
    for (rows, cols) in [(2, 300_000), (3000, 101)] {
        let grid = Dice(1).grid(rows, cols, -20_000, 20_000);
        let large: Arc<dyn Source> = Arc::new(Stored(grid.clone()));
        for format in [Format::Jsonl, Format::Json, Format::Csv, Format::Tsv] {
            let written = |dungeon| report(format, &[&[(GRID, Item::Grid(dungeon))]]);
            assert!(written(Dungeon::Large(&large)) == written(Dungeon::Small(grid.view())));
        }
    }
}

#[test]
fn formulas_are_guarded_and_numbers_are_not() {
    let cell = |note| text(report(Format::Csv, &[&[(NOTE, Item::text(note))]]));
    assert_eq!(cell("=A1"), "note\n'=A1\n");
    assert_eq!(cell("'=A1"), "note\n''=A1\n");
    assert_eq!(cell("-5+A1"), "note\n'-5+A1\n");
    assert_eq!(cell("-inf"), "note\n'-inf\n");
    assert_eq!(cell("-1.5e3"), "note\n-1.5e3\n");
    assert_eq!(cell("[[1]"), "note\n\"[[1]\"\n");
}

#[test]
fn a_table_is_aligned_over_all_its_rows() {
    let first = [(NOTE, Item::text("a\tb")), (ROWS, Item::Int(7))];
    let second = [(NOTE, Item::text("longer")), (ROWS, Item::Int(12345))];
    let table = text(report(Format::Table, &[&first, &second]));
    assert_eq!(table, "note     rows\na\\tb        7\nlonger  12345\n");
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn json_rows_equal_serde(seed: u64, bits in 1..64_u32, number: i64, note in TRICKY) {
        let high = i64::MAX >> (63 - bits) >> 1;
        let grid = Dice(seed).any_grid(4, -high, high);
        let table = Engine::new().table(&grid).unwrap();
        let row = [
            (ROWS, Item::Int(number >> bits)),
            (NOTE, Item::text(&note)),
            (SHARE, Item::Float(number as f64 / 7.0)),
            (TAGS, Item::Names(&[&note, "b"])),
            (GRID, Item::Grid(Dungeon::Small(grid.view()))),
            (TABLE, Item::Table(&table)),
        ];
        let line = serde_json::to_string(&Row {
            rows: number >> bits,
            note: &note,
            share: number as f64 / 7.0,
            tags: [&note, "b"],
            grid: grid.to_rows(),
            table: table.to_rows(),
        }).unwrap() + "\n";
        prop_assert_eq!(&text(report(Format::Jsonl, &[&row])), &line);
        let array = format!("[\n{},\n{line}]\n", line.trim_end());
        prop_assert_eq!(text(report(Format::Json, &[&row, &row])), array);
    }

    #[test]
    fn csv_reads_every_cell_back(seed: u64, note in TRICKY) {
        let grid = Dice(seed).any_grid(3, -9, 9);
        let row = [
            (ROWS, Item::Int(-1)),
            (NOTE, Item::text(&note)),
            (TAGS, Item::Names(&[&note])),
            (GRID, Item::Grid(Dungeon::Small(grid.view()))),
        ];
        for (format, delimiter) in [(Format::Csv, b','), (Format::Tsv, b'\t')] {
            let bytes = report(format, &[&row]);
            let mut reader = csv::ReaderBuilder::new().delimiter(delimiter).from_reader(&*bytes);
            let records: Vec<_> = reader.records().map(Result::unwrap).collect();
            prop_assert_eq!(records.len(), 1);
            let cells = &records[0];
            let guarded = format!("'{note}");
            prop_assert!(cells[1] == note || cells[1] == guarded);
            prop_assert!(!cells[1].starts_with(['=', '+', '@', '\t', '\r']));
            prop_assert_eq!(&cells[2], serde_json::to_string(&[&note]).unwrap());
            prop_assert_eq!(&cells[3], grid.to_string());
        }
    }
}
