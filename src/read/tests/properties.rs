//! The fast paths and the general reader agree, on generated and on mutated input.

use std::sync::Arc;

use super::*;
use crate::read::record::{Batch, Feed};
use crate::runtime::large::Use;
use crate::testing::Dice;
use crate::unstable::properties::{grids_agree, readers_agree, words_agree};
use crate::{Grid, Reader, reference};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Form {
    BareLines,
    SpacedObjects,
    List,
    Table,
    Matrix,
    SemicolonMatrix,
    Judge,
    Pasted,
    InStrings,
    Cases,
}

const FORMS: [Form; 10] = [
    Form::BareLines,
    Form::SpacedObjects,
    Form::List,
    Form::Table,
    Form::Matrix,
    Form::SemicolonMatrix,
    Form::Judge,
    Form::Pasted,
    Form::InStrings,
    Form::Cases,
];

impl Form {
    fn spell(self, grids: &[Grid]) -> String {
        let records: Vec<_> = (0..)
            .zip(grids)
            .map(|(id, grid)| self.spell_one(id, grid))
            .collect();
        match self {
            Self::List => format!("[\n{}\n]\n", records.join(",\n")),
            Self::Table => format!("id,grid,note\n{}", records.concat()),
            Self::Matrix => records.join("\n"),
            Self::SemicolonMatrix => records.join("\n").replace('\n', "\r\n"),
            Self::Judge => format!("{}\n{}", grids.len(), records.concat()),
            Self::Cases => format!("{{\"task\":{{\"tests\":[{}]}}}}\n", records.join(",")),
            _ => records.concat(),
        }
    }

    fn spell_one(self, id: usize, grid: &Grid) -> String {
        let spaced = grid.to_string().replace(',', ", ");
        match self {
            Self::BareLines => format!("{grid}\n"),
            Self::SpacedObjects => {
                format!("{{\"id\": \"d{id}\", \"grid\": {spaced}, \"level\": {id}}}\r\n")
            }
            Self::List => format!("  {{\"grid\":{grid},\"id\":{id}}}"),
            Self::Table if id.is_multiple_of(2) => format!("d{id},\"{grid}\",\"a \"\"b\"\"\"\n"),
            Self::Table => format!("d{id},\"{grid}\",c\n"),
            Self::Matrix => rows(grid, ","),
            Self::SemicolonMatrix => rows(grid, "; "),
            Self::Judge => format!("{} {}\n{}", grid.rows(), grid.cols(), rows(grid, " ")),
            Self::Pasted => format!(
                "Input: dungeon = {}\nOutput: 1\n\n",
                spaced.replace("], ", "],\n  ")
            ),
            Self::InStrings => format!("{{\"id\":{id},\"input\":\"\\tdungeon = {grid}\"}}\n"),
            Self::Cases => format!("\"assert f({grid}) == {id}\""),
        }
    }
}

fn rows(grid: &Grid, delimiter: &str) -> String {
    let line =
        |row: &Vec<i64>| Vec::from_iter(row.iter().map(i64::to_string)).join(delimiter) + "\n";
    grid.to_rows().iter().map(line).collect()
}

/// Up to `most` grids of up to `side` rows and columns. Many have only one or two.
fn any_grids(dice: &mut Dice, most: usize, side: usize) -> Vec<Grid> {
    let mut grids = Vec::new();
    for _ in 0..dice.size(1, most) {
        let low = dice.pick(&[-9, -1000, -1000, -99_999, -(1 << 40), -(1 << 56)]);
        let rows = dice.size(1, side);
        let most_cols = dice.pick(&[2, side, side]);
        let cols = dice.size(1, most_cols);
        grids.push(dice.grid(rows, cols, low, -low / 3));
    }
    grids
}

fn mutated(dice: &mut Dice, text: &str) -> Vec<u8> {
    let mut bytes = text.as_bytes().to_vec();
    for _ in 0..dice.size(1, 3) {
        let at = dice.size(0, bytes.len().max(1) - 1);
        let byte = dice.pick(b"[]{},,\"\n\n\r -09.e;x:\\\t#\xff");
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

fn assert_gives_back(read: &Transcript, grids: &[Grid], what: &str) {
    let answers: Vec<_> = grids
        .iter()
        .map(|grid| reference::min_health(grid) as i64)
        .collect();
    assert_eq!(read.answers(), answers, "{}: {what}", read.messages());
    for (record, grid) in read.records().iter().zip(grids) {
        let carried = record.get("grid").unwrap_or(&record["input"]);
        assert_eq!(carried.to_string(), grid.to_string(), "{what}");
    }
}

#[test]
fn generated_input_gives_back_its_grids() {
    let mut dice = Dice(10);
    for form in FORMS.repeat(30) {
        let grids = any_grids(&mut dice, 6, 20);
        let text = form.spell(&grids);
        let way = dice.pick(&ways());
        let read = way.solve(text.as_bytes(), &ReadOptions::default());
        assert_gives_back(&read, &grids, &format!("{way:?} {text}"));
    }
}

#[test]
fn mutated_input_reads_the_same_on_every_path() {
    let mut dice = Dice(11);
    for form in FORMS.repeat(200) {
        let text = form.spell(&any_grids(&mut dice, 4, 7));
        readers_agree(&mutated(&mut dice, &text), "");
    }
}

#[test]
fn the_fast_path_reads_nested_fields_and_replies_like_the_general_reader() {
    let general = Way {
        kernel: crate::Kernel::SCALAR,
        ..Way::usual()
    };
    let mut dice = Dice(21);
    for _ in 0..600 {
        let mut text = String::new();
        for grid in any_grids(&mut dice, 4, 3) {
            let space = dice.pick(&["", "", " "]);
            let meta = r#"{"by": "Zoë", "at":[-0.5e1,true,null,{}]}"#;
            let reply = r#"So \"need\" ≥ 7.\n\u00e9\\"#.repeat(dice.size(0, 6));
            text += &format!(r#"{{"meta":{space}{meta},"grid":{grid},"reply":"{reply}"}}"#);
            text += "\n";
        }
        let bytes = mutated(&mut dice, &text);
        let options = ReadOptions::default();
        assert_eq!(
            Way::usual().solve(&bytes, &options),
            general.solve(&bytes, &options)
        );
    }
}

#[test]
fn every_kernel_scans_mutated_grids_alike() {
    const FORMS: [Form; 5] = [
        Form::BareLines,
        Form::Matrix,
        Form::SemicolonMatrix,
        Form::Judge,
        Form::Pasted,
    ];
    const WORDS: [&str; 5] = [
        "-1,200",
        "9223372036854775807",
        "1.5e3",
        "the answer is 7",
        "R, D",
    ];
    let mut dice = Dice(12);
    for form in FORMS.repeat(400) {
        let text = form.spell(&any_grids(&mut dice, 1, 9));
        grids_agree(&mutated(&mut dice, &text));
        let word = dice.pick(&WORDS);
        words_agree(&mutated(&mut dice, word));
    }
}

/// A way in which a grid of a few hundred bytes is large.
fn large_way(dice: &mut Dice) -> Way {
    Way {
        chunk: dice.pick(&[16, 100, 200]),
        large_record: 256,
        is_piped: dice.pick(&[false, true]),
        ..Way::usual()
    }
}

/// The source of the first dungeon that stays in its file.
fn first_large(way: Way, reader: Reader<'_>) -> Option<Arc<dyn crate::grid::source::Source>> {
    let engine = crate::testing::tiled(&way.engine(), 16, 32);
    let mut feed = reader.into_feed(&engine).unwrap();
    while let Some(chunk) = feed.next(&Default::default()).unwrap() {
        let mut batch = Batch::default();
        (chunk.fill)(&mut batch).unwrap();
        if let Some(source) = batch.sources.pop() {
            return Some(source);
        }
    }
    None
}

#[test]
fn large_grids_are_read_like_small_ones() {
    let mut dice = Dice(13);
    for (round, form) in FORMS.repeat(16).into_iter().enumerate() {
        let mut grids = if round % 3 == 0 {
            Vec::new()
        } else {
            any_grids(&mut dice, 3, 25)
        };
        let (rows, cols) =
            dice.pick(&[(1, 900), (2, 700), (600, 1), (400, 2), (300, 3), (150, 31)]);
        grids.insert(dice.size(0, grids.len()), dice.grid(rows, cols, -1000, 300));
        let text = form.spell(&grids);
        let way = large_way(&mut dice);
        let what = format!("{way:?} {form:?} {rows}x{cols}");
        assert_gives_back(
            &way.solve(text.as_bytes(), &ReadOptions::default()),
            &grids,
            &what,
        );
        assert!(
            first_large(way, way.reader(text.as_bytes())).is_some(),
            "it was held in memory: {what}"
        );
    }
}

#[test]
fn a_record_means_the_same_whether_its_grids_are_large_or_not() {
    let mut dice = Dice(18);
    let one = dice.grid(60, 9, -1000, 300);
    let other = dice.grid(9, 60, -1000, 300);
    let texts = [
        format!("{{\"grid\":{one},\"table\":{other},\"min_health\":5}}\n"),
        format!("{{\"table\":{other},\"grid\":{one}}}\n[[-1]]\n"),
        format!("id,grid,table\na,\"{one}\",\"{other}\"\n"),
        format!("{{\"grid\":[{one},{other}]}}\n"),
        format!("{{\"grid\":[{one}]}}\n"),
        format!("[{one},{other}]\n"),
        format!("[{one},7]\n"),
        format!("{{\"grid\":{one},\"dungeon\":{other}}}\n"),
        format!("{{\"grid\":{one},\"dungeon\":{one}}}\n"),
        format!("{{\"question\":\"Solve \\\"{other}\\\"\\n\",\"grid\":{one},\"score\":NaN}}\n"),
        format!("{{\"input\":\"{one} or {other}\"}}\n"),
        format!("{{\"id\":{other},\"grid\":{one}}}\n"),
        format!(
            "{{\"weights\":{},\"grid\":[[-1]]}}\n",
            other.to_string().replace(",-", ".5,-")
        ),
        format!("{{\"rows\":9,\"cols\":60,\"grid\":{one}}}\n"),
    ];
    for text in texts {
        let small = solve(&text);
        for _ in 0..4 {
            let way = large_way(&mut dice);
            assert_eq!(
                way.solve(text.as_bytes(), &ReadOptions::default()),
                small,
                "{way:?} {text}"
            );
        }
    }
}

#[test]
fn a_fault_deep_in_a_large_grid_has_the_place_that_it_has_in_a_small_one() {
    let mut dice = Dice(14);
    for (round, form) in FORMS.repeat(8).into_iter().enumerate() {
        let mut rows = dice.grid(120, 17, -900, 300).to_rows();
        rows[dice.size(20, 119)][dice.size(1, 16)] = 7777;
        let grids = [Grid::from_rows(rows).unwrap(), dice.grid(2, 3, -9, 3)];
        let text = form
            .spell(&grids[..1 + round % 3 % 2])
            .replace("7777", "2.5");
        let small = solve(&text);
        assert!(small.messages().contains("`2.5`"));
        let way = large_way(&mut dice);
        assert_eq!(
            way.solve(text.as_bytes(), &ReadOptions::default()),
            small,
            "{way:?} {text}"
        );
    }
}

#[test]
fn a_lone_large_grid_is_solved_in_the_pass_that_reads_it() {
    let grid = Dice(15).grid(400, 53, -1000, 300);
    let way = Way {
        chunk: 700,
        large_record: 2000,
        ..Way::usual()
    };
    for form in FORMS {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, form.spell(std::slice::from_ref(&grid))).unwrap();
        let mut reader = Reader::open(&file).unwrap();
        reader.options.large_use = Use::Answer(crate::solve::climb);
        let source = first_large(way, reader).unwrap();
        assert_eq!(
            source.known_answer(),
            Some(reference::min_health(&grid) as i64),
            "{form:?}"
        );
        assert_eq!(source.to_grid(&way.engine()).unwrap(), grid);

        file.as_file().set_modified(std::time::UNIX_EPOCH).unwrap();
        let error = source.to_grid(&way.engine()).unwrap_err();
        assert!(
            error.to_string().contains("changed while it was read"),
            "{error}"
        );
    }
}
