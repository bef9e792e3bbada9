//! Each form is read rightly, or the message names the cause.

use super::*;
use crate::DecimalMark;

/// Spellings of `[[-2,-3,3],[-5,-10,1]]`. Misread in any usual way, it does not give 6 at 2x3.
const ONE_DUNGEON: &[&str] = &[
    "[[-2,-3,3],[-5,-10,1]]",
    "{\"Dungeon\": [[-2, -3, 3], [-5, -10, 1]], \"points\": 10}\n",
    "[\n  [-2, -3, 3],\n  [-5, -10, 1]\n]\n",
    "[\n {\n  \"grid\": [\n   [-2.0, \"-3\", 3e+00],\n   [-5, -10, 1]\n  ]\n }\n]\n",
    "{\"rows\":2,\"cols\":3,\"cells\":[-2,-3,3,-5,-10,1]}\n",
    "{\"input\":\"dungeon = [[-2,-3,3],[-5,-10,1]]\"}\n",
    "{\"input\":\"2 3\\n-2 -3 3\\n-5 -10 1\\n\"}\n",
    "{\"tests\":[\"assert f([[-2,-3,3],[-5,-10,1]]) == 6\"]}\n",
    "{\"input_output\":\"{\\\"inputs\\\":[[[[-2,-3,3],[-5,-10,1]]]],\\\"outputs\\\":[6]}\"}\n",
    "id,grid\na,\"[[-2,-3,3],[-5,-10,1]]\"\n",
    "Week 3\n\nID;Level;GRID\na;1;[[-2, -3, 3], [-5, -10, 1]]\n",
    ",grid\n0,\"[[ -2  -3   3]\n [ -5 -10   1]]\"\n",
    "id\tgrid\na\t[[np.int64(-2), np.int64(-3), np.int64(3)], [np.int64(-5), np.int64(-10), np.int64(1)]]\n",
    "{\"version\":1,\"data\":[{\"grid\":[[-2,-3,3],[-5,-10,1]]}]}",
    "[([[-2,-3,3],[-5,-10,1]], 6)]\n",
    "-2,-3,3\n-5,-10,1",
    "sep=;\nMy dungeon;;\n;;\n-2;-3,0;+3;;\n−5;\"-10\";1;;\n;;\n",
    "# made by savetxt\n-2.000000000000000000e+00 -3.0e+00 3.0e+00\n-5.0e+00 -1.0e+01 1.0e+00\n",
    ",0,1,2\n0,-2,-3,3\n1,-5,-10,1\n",
    "V1,V2,V3\n-2,-3,3\n-5,-10,1\n",
    "| -2 | -3 | 3 |\n| -5 | -10 | 1 |\n",
    "1\n2 3\n-2 -3 3\n-5 -10 1\n",
    "Example 1:\nInput: dungeon = [[-2,-3,3],\n                  [-5,-10,1]]\nOutput: 6\n",
    "int[][] dungeon = {\n  {-2, -3, 3}, // the top\n  {-5, -10, 1}\n};\n",
    "Dungeon 1\n-2,-3,3\n-5,-10,1\n",
    "Case 1:\n-2 -3 3\n-5 -10 1\n",
    "-2 -3 3 # the top\n-5 -10 1\n",
    "Unnamed: 0,0,1,2\n5,-2,-3,3\n9,-5,-10,1\n",
    "Week 3 puzzles\n-2 -3 3\n-5 -10 1\n",
    "MATLAB homework 3\n\n-2,-3,3\n-5,-10,1\n",
    "\"V1\" \"V2\" \"V3\"\n\"1\" -2 -3 3\n\"2\" -5 -10 1\n",
    "2 3\n-2 -3 3 -5 -10 1\n",
    "dungeon := [][]int{\n\t{-2, -3, 3},\n\t{-5, -10, 1},\n}\n",
    "var dungeon = new[] { new[] {-2, -3, 3}, new[] {-5, -10, 1} };\n",
    "val dungeon = arrayOf(intArrayOf(-2, -3, 3), intArrayOf(-5, -10, 1))\n",
    "let dungeon = vec![vec![-2, -3, 3], vec![-5, -10, 1]];\n",
    "dungeon = ((-2, -3, 3), (-5, -10, 1))\n",
    "[[-2,-3,3],[-5,-10,1]]\n6\n",
    "{\"score\": NaN, \"best\": [-Infinity], \"grid\": [[−2, -3, +3], [-5, -10, 1],],}\n",
    "{\"a\":{\"b\":{\"hidden_tests\":{\"input\":[\"2 3\\n-2 -3 3\\n-5 -10 1\"]}}}}\n",
    "{\"tests\":\"[{\\\"grid\\\":[[-2,-3,3],[-5,-10,1]],\\\"note\\\":\\\"\\ud83d\\\"}]\"}\n",
    "id,\"Notes\n(optional)\",grid\na,,\"[[-2,-3,3],[-5,-10,1]]\"\n",
    "note,grid\n\"the \\\"easy\\\", short one\",\"[[-2,-3,3],[-5,-10,1]]\"\n",
    "reply,grid\n```6```,\"[[-2,-3,3],[-5,-10,1]]\"\n",
    "id, note, grid\n12\" map, \"a, b\", [[-2,-3,3],[-5,-10,1]]\n",
    "grid\n\"[array([-2, -3,  3], dtype=int32)\n array([ -5, -10,   1], dtype=int32)]\"\n",
    "| id | grid |\n|---|---|\n| a | [[-2,-3,3],[-5,-10,1]] |\n",
];

fn sizes_and_answers(transcript: &Transcript) -> Vec<[Option<i64>; 3]> {
    transcript
        .records()
        .iter()
        .map(|record| ["rows", "cols", "min_health"].map(|name| record[name].as_i64()))
        .collect()
}

#[test]
fn every_spelling_is_read_in_every_wrapping() {
    for text in ONE_DUNGEON {
        let utf16 = |text: &str| {
            [0xfeff]
                .into_iter()
                .chain(text.encode_utf16())
                .flat_map(u16::to_le_bytes)
                .collect::<Vec<_>>()
        };
        let wrappings = [
            text.as_bytes().to_vec(),
            format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes(),
            text.replace('\n', "\r").into_bytes(),
            text.replace('\n', "\r\r\n").into_bytes(),
            gzip(&utf16(&text.replace('\n', "\r\n"))),
            zstd::encode_all(text.as_bytes(), 1).unwrap(),
        ];
        for (bytes, way) in wrappings
            .iter()
            .flat_map(|bytes| ways().into_iter().map(move |way| (bytes, way)))
        {
            let read = way.solve(bytes, &ReadOptions::default());
            let what = format!("{:?} {way:?}: {read:?}", String::from_utf8_lossy(bytes));
            assert_eq!(
                (sizes_and_answers(&read), read.messages()),
                (vec![[Some(2), Some(3), Some(6)]], String::new()),
                "{what}"
            );
        }
    }
}

#[test]
fn a_fault_costs_one_record_and_is_named_with_its_place() {
    let cases: &[(&str, &[i64], &str)] = &[
        (
            "[[-1]]\n[[1,2],[3]]\n[[-2]]\n",
            &[2, -1, 3],
            "in:2: row 2: 1 cell, but the first row has 2",
        ),
        ("{\"grid\":[[1,\n{\"grid\":[[-1]]}\n", &[-1, 2], "in:1:"),
        (
            "[[-1]]\n\n{\"grid\":[[1,2.5]]}\n",
            &[2, -1],
            "in:3: row 1, column 2: `2.5` is not a whole number",
        ),
        (
            "{\"grid\":[[1,null]]}\n[[-1]]\n",
            &[-1, 2],
            "`null` is not a number",
        ),
        ("{\"grid\":[[1]],\"grid\":[[-9]]}\n", &[-1], "appears twice"),
        (
            "{\"grid\":[[1]],\"board\":\"[[-9]]\"}\n{\"grid\":\"[[-1]]\",\"doc\":{\"grid\":[[-1]]}}\n",
            &[-1, 2],
            "both `grid` and `board` hold a grid",
        ),
        (
            "[[-9223372036854775809]]\n",
            &[-1],
            "out of the 64-bit range",
        ),
        ("[[-9223372036854775808,-1]]\n", &[-1], "overflow"),
        ("[[1,000],[2,000]]\n", &[-1], "leading zero"),
        ("{\"cells2\":[[1]]}\n", &[-1], "--field"),
        (
            "id,grid\na,\"[[-1]]\nb,\"[[-2]]\"\n",
            &[-1, 3],
            "in:2: a quote is never closed",
        ),
        ("id,grid\na,\"[[1 2 ... 9]]\"\n", &[-1], "truncated"),
        (
            "-2,-3x,3\n-5,-10,1\n\n-1\n",
            &[-1, 2],
            "in:1: row 1, column 2: `-3x` is not a number",
        ),
        (
            "1,2,3\n4,,6\n",
            &[-1],
            "in:2: row 2, column 2: the cell is empty",
        ),
        ("-1.000;2\n3;4\n", &[-1], "--decimal"),
        ("2\n1 1\n-5\n", &[6, -1], "declares 2 dungeons"),
        ("0,1,2\n-5,-10,1\n", &[1], "--header"),
        ("-1,-2\n\n-3,-4\n", &[4, 8], "--one-grid"),
        ("1 2 -5 -6\n", &[9], "--from"),
        ("id,row,col,value\n1,0,0,-3\n", &[], "--field"),
        (
            "Name,Maze\na,\"[[-3]]\"\n",
            &[],
            "in:1: `Name,Maze` names no column of grids",
        ),
        ("%PDF-1.7\n", &[], "PDF document"),
        ("[\0[\x001\0]\0]\0", &[], "byte-order mark"),
        ("{\"grid\":[[[-1]],[[-2]]]}\n", &[-1], "two levels"),
        (
            "{\"rows\":2,\"cols\":1,\"grid\":[[-1,-2]]}\n",
            &[4],
            "in:1: the record declares 2 rows",
        ),
        (
            "{\"tests\":\"[{]\",\"cases\":[[[-1]]]}\n",
            &[-1, 2],
            "`tests` holds no list",
        ),
        ("1,\"2\"3\n4,5\n", &[-1], "`\"2\"3` is not a number"),
    ];
    for (text, answers, message) in cases {
        for way in ways() {
            let read = way.solve(text.as_bytes(), &ReadOptions::default());
            assert!(
                read.answers() == *answers && read.messages().contains(message),
                "{text:?} {way:?}: {read:?}"
            );
        }
    }
}

#[test]
fn options_settle_what_the_text_leaves_open() {
    let usual = ReadOptions::default;
    let cases: &[(&str, ReadOptions, &[i64])] = &[
        (
            "0,1,2\n-5,-10,1\n",
            ReadOptions {
                header: Some(true),
                ..usual()
            },
            &[16],
        ),
        (
            "0,-5\n1,-6\n",
            ReadOptions {
                index: Some(true),
                ..usual()
            },
            &[12],
        ),
        (
            "-1,-2\n\n-3,-4\n",
            ReadOptions {
                one_grid: true,
                ..usual()
            },
            &[8],
        ),
        (
            "-1.000;2\n",
            ReadOptions {
                decimal: Some(DecimalMark::Comma),
                ..usual()
            },
            &[1001],
        ),
        (
            "-1.000;2\n",
            ReadOptions {
                decimal: Some(DecimalMark::Point),
                ..usual()
            },
            &[2],
        ),
        (
            "{\"grid\":[[-1]],\"maze\":[[-7]]}\n",
            ReadOptions {
                field: Some("maze".into()),
                ..usual()
            },
            &[8],
        ),
        (
            "set,grid\na,[[-1]]\nb,[[-2]]\n",
            ReadOptions {
                filters: vec!["set=b".parse().unwrap()],
                ..usual()
            },
            &[3],
        ),
    ];
    for (text, options, answers) in cases {
        let read = Way::usual().solve(text.as_bytes(), options);
        assert_eq!(
            (read.answers().as_slice(), read.messages().as_str()),
            (*answers, ""),
            "{text:?}"
        );
    }
}

#[test]
fn every_npy_type_and_layout_gives_the_same_cells() {
    let (by_rows, by_cols) = ([2i8, 3, 0, 5, 10, 1], [2i8, 5, 3, 10, 0, 1]);
    for descr in [
        "|i1", "<i2", ">i2", "<i4", ">i4", "<i8", ">i8", "|u1", "<u2", ">u4", "<u8", "<f4", ">f8",
    ] {
        let sign = if descr.contains('u') { 1 } else { -1 };
        let item = |cell: &i8| {
            let mut bytes = match &descr[1..] {
                "f4" => f32::from(sign * cell).to_le_bytes().to_vec(),
                "f8" => f64::from(sign * cell).to_le_bytes().to_vec(),
                _ => i64::from(sign * cell).to_le_bytes()[..descr[2..].parse().unwrap()].to_vec(),
            };
            if descr.starts_with('>') {
                bytes.reverse();
            }
            bytes
        };
        let expected = serde_json::json!([[2 * sign, 3 * sign, 0], [5 * sign, 10 * sign, sign]]);
        for (is_fortran, cells) in [(false, by_rows), (true, by_cols)] {
            let stack: Vec<i8> = if is_fortran {
                cells.iter().flat_map(|&cell| [cell; 2]).collect()
            } else {
                cells.repeat(2)
            };
            let array = |shape, cells: &[i8]| {
                npy(
                    descr,
                    is_fortran,
                    shape,
                    &cells.iter().flat_map(item).collect::<Vec<_>>(),
                )
            };
            let bytes = [array("2, 3", &cells), array("2, 2, 3", &stack)].concat();
            for way in ways().into_iter().flat_map(|way| {
                [
                    way,
                    Way {
                        large_record: 1,
                        ..way
                    },
                ]
            }) {
                let grids: Vec<_> = way
                    .solve(&bytes, &ReadOptions::default())
                    .records()
                    .iter()
                    .map(|record| record["grid"].clone())
                    .collect();
                assert_eq!(
                    grids,
                    vec![expected.clone(); 3],
                    "{descr} {is_fortran} {way:?}"
                );
            }
        }
    }
    assert!(
        solve(npy(
            "<f4",
            false,
            "1, 2",
            &[0f32, 2.5].map(f32::to_le_bytes).concat()
        ))
        .messages()
        .contains("row 1, column 2: `2.5`")
    );
    assert!(
        solve(npy("<i2", false, "2, 2", &[0; 7]))
            .messages()
            .contains("cut short")
    );
}

#[test]
fn each_limit_is_exact() {
    let nested = |depth: usize| {
        format!(
            "{{\"note\":{}0{},\"grid\":[[-1]]}}\n[[-2]]\n",
            "[".repeat(depth - 1),
            "]".repeat(depth - 1)
        )
    };
    let id = |length: usize| {
        format!(
            "{{\"id\":\"{}\",\"grid\":[[-1]]}}\n[[-2]]\n",
            "x".repeat(length)
        )
    };
    let number = |length: usize| format!("[[-1.{}]]\n[[-2]]\n", "0".repeat(length - 3));
    let answer = |need: usize| format!("[[-1,-{}]]\n[[-2]]\n", need - 2);
    type Spelling<'a> = &'a dyn Fn(usize) -> String;
    let limits: [(Spelling<'_>, usize, &str); 4] = [
        (&nested, 128, "128 levels"),
        (&id, 64 << 10, "64 KiB"),
        (&number, 1024, "1024 bytes"),
        (&answer, i64::MAX as usize, "64-bit"),
    ];
    for (text, limit, name) in limits {
        let (under, over) = (solve(text(limit)), solve(text(limit + 1)));
        assert!(
            under.messages().is_empty() && under.answers()[0] > 0,
            "{name}: {}",
            under.messages()
        );
        assert!(
            over.answers() == [-1, 3] && over.messages().contains(name),
            "{name}: {}",
            over.messages()
        );
    }
    let sides =
        |side: u64| solve(format!("{{\"rows\":1,\"cols\":{side},\"cells\":[1]}}")).messages();
    assert!(
        !sides(u32::MAX.into()).contains("limit") && sides(1 << 32).contains("limit of 4294967295")
    );
}

#[test]
fn every_list_of_cases_is_read_with_its_answers() {
    let text = r#"{"public_tests":[{"input":"[[-1]]","output":"2"}],"more":{"private_tests":{"inputs":["2\n1 1\n-2\n1 1\n-3\n"],"outputs":["3\n4\n"]}}}"#;
    let read = solve(text);
    assert_eq!(read.answers(), [2, 3, 4]);
    assert_eq!(read.column("output"), ["2", "3", "4"]);
}

#[test]
fn filters_and_paths_reach_into_records() {
    let text = "{\"doc\":{\"key\":\"a\",\"level\":1,\"maze\":[[-1]]}}\n\
                {\"doc\":{\"key\":\"b\",\"level\":2,\"maze\":[[-2],[-3]]}}\n";
    let read = |filter: &str| {
        let options = ReadOptions {
            field: Some("doc.maze".into()),
            id: Some("doc.key".into()),
            filters: vec![filter.parse().unwrap()],
            ..ReadOptions::default()
        };
        Way::usual().solve(text.as_bytes(), &options)
    };
    assert_eq!(read("doc.level<2").column("id"), ["a"]);
    assert_eq!(read("rows>1").answers(), [6]);
    assert_eq!(read("rows>1").messages(), "");
    assert_eq!(
        read("levl=2").messages(),
        "no record has the field `levl`, which --where names"
    );
}

#[test]
fn windows_1252_is_read_wherever_it_first_shows() {
    let mut bytes = format!("id,grid\n{}", "naïve,[[-1]]\n".repeat(3)).into_bytes();
    bytes.extend(b"caf\xe9,[[-2]]\n\x80,[[x]]\n");
    for way in ways() {
        let read = way.solve(&bytes, &ReadOptions::default());
        assert_eq!(read.column("id")[2..], ["naïve", "café", "€"]);
        assert!(read.messages().starts_with("in:6:"), "{read:?}");
    }
}

#[test]
fn a_header_of_any_width_is_dropped() {
    for cols in [2, 90_001] {
        let names = Vec::from_iter((1..=cols).map(|col| format!("V{col}"))).join(",");
        let row = vec!["-1"; cols].join(",");
        assert_eq!(
            solve(format!("{names}\n{row}\n{row}\n")).answers(),
            [cols as i64 + 2]
        );
    }
}

#[test]
fn a_stack_reads_the_same_in_either_order() {
    let mut dice = crate::testing::Dice(19);
    // Several blocks of rooms, gaps that are skipped, and grids that count as large.
    for (count, rows, cols) in [(3, 90, 70), (1100, 2, 3), (5, 1, 9)] {
        let cells = Vec::from_iter((0..count * rows * cols).map(|_| dice.size(0, 90) as i32 - 70));
        let mut interleaved = Vec::new();
        for col in 0..cols {
            for row in 0..rows {
                interleaved.extend((0..count).map(|grid| cells[(grid * rows + row) * cols + col]));
            }
        }
        let shape = format!("{count}, {rows}, {cols}");
        let in_c_order = solve(npy("<i4", false, &shape, bytemuck::cast_slice(&cells)));
        assert_eq!(in_c_order.answers().len(), count);
        let array = npy("<i4", true, &shape, bytemuck::cast_slice(&interleaved));
        for (chunk, large_record) in [(1 << 20, 1 << 20), (64, 16)] {
            let way = Way {
                chunk,
                large_record,
                ..Way::usual()
            };
            assert_eq!(way.solve(&array, &ReadOptions::default()), in_c_order);
        }
    }
}

#[test]
fn a_row_with_a_typo_is_never_taken_for_a_title_or_a_comment() {
    let cases: [(&str, &[i64]); 8] = [
        ("Dungeon 1\n-1,-2\n\nx,-2\n-3,-4\n", &[4, -1]),
        ("Map 1\n-1 -2\n\nMap 2\n-3 -4\n\nO -2\n-3 -4\n", &[4, 8, -1]),
        ("V1,V2\n-1,-2\n\n0,1\n-3,-4\n", &[4, 4]),
        ("start -2\n-3 -4\n", &[-1]),
        ("-5 hp\n-3\n-4\n", &[-1]),
        ("-1;-2\n#NV;-4\n-5;-6\n", &[-1]),
        ("-1,-2\n#ERROR!,-4\n-5,-6\n", &[-1]),
        ("#DRAFT\n-1,-2\n#3,-4\n", &[4]),
    ];
    for (text, answers) in cases {
        assert_eq!(solve(text).answers(), answers, "{text:?}");
    }
}

#[test]
fn a_dungeon_with_no_rooms_is_read_back_from_judge_text() {
    let cases: [(&str, &[i64]); 4] = [
        ("0 0\n", &[0]),
        ("1 0\n\n", &[0]),
        ("2 2\n-1 -2\n-3 -4\n0 0\n", &[8, 0]),
        ("0 0\n0 0\n", &[1]),
    ];
    for (text, answers) in cases {
        assert_eq!(solve(text).answers(), answers, "{text:?}");
    }
    assert!(solve("0 0\n").messages().contains("--from matrix"));
}

#[test]
fn a_blank_line_gets_its_warning_unless_a_title_or_header_follows() {
    let cases = [
        ("V1,V2\n-1,-2\n\n-3,-4\n", true),
        ("My map\n\n-1,-2\n\n-3,-4\n", true),
        ("V1,V2\n-1,-2\n\nV1,V2\n-3,-4\n", false),
        (",0,1\n0,-1,-2\n\n,0,1\n0,-3,-4\n", false),
        ("Map 1\n-1,-2\n\nMap 2\n-3,-4\n", false),
    ];
    for (text, warns) in cases {
        let read = solve(text);
        assert_eq!(read.answers(), [4, 8], "{text:?}");
        assert_eq!(read.messages().contains("--one-grid"), warns, "{text:?}");
    }
    assert!(!solve("-1,-2\n\n-3,2.5\n").messages().contains("--one-grid"));
}

#[test]
fn an_empty_cell_in_a_table_of_one_column_is_a_bad_record() {
    assert_eq!(solve("grid\n[[-1]]\n\"\"\n[[-2]]\n").answers(), [2, -1, 3]);
}

#[test]
fn an_answer_above_the_first_pasted_grid_gets_a_warning() {
    let read = solve("Expected: 2\nInput: [[-1]]\nExpected: 3\nInput: [[-2]]\n");
    assert!(read.messages().contains("before the first grid"));
    assert_eq!(solve("Input: [[-1]]\nExpected: 2\n").messages(), "");
}
