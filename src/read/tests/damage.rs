//! However broken the text, no result depends on where a chunk ends, and the work stays linear.

use super::*;
use crate::Engine;
use crate::testing::Dice;
use crate::unstable::properties::{readers_agree, transcript};

#[test]
fn random_tokens_read_the_same_in_any_chunks() {
    const JSON: &str = "[|[|]|]|{|}|,|,|\n|\n|\n| |  |\"|\"a\"|x|1|[1]|[[1]]|[[2]]\n|{\"grid\":[[3]]}|\
                        {\"grid\":|\r|#|:|\\|Output: 1|(";
    const TABLE: &str =
        "a|,|,|\"|\"|\"\"|\\\"|\n|\n|\r\n| |[[1]]|\"[[1,2]]\"|[[1,2]]|b,\"[[3]]\"\n|[|é";
    const ROWS: &str = "1|2|-3|2 1\n|1 2\n|,| | |\n|\n|\n\n|\r|x|#|\"|V1";
    let mut dice = Dice(17);
    for (format, start, tokens) in [
        ("json", "", JSON),
        ("text", "", JSON),
        ("csv", "id,grid\n", TABLE),
        ("matrix", "", ROWS),
        ("judge", "", ROWS),
    ] {
        let tokens: Vec<_> = tokens.split('|').collect();
        for _ in 0..400 {
            let text = String::from_iter((0..dice.size(3, 30)).map(|_| dice.pick(&tokens)));
            readers_agree(format!("{start}{text}").as_bytes(), format);
        }
    }
}

#[test]
fn text_whose_framing_looks_far_ahead_reads_the_same_in_any_chunks() {
    let cases = [
        ("json", "[\n  {\"grid\":[[1]]},\n  {\"grid\":[[2]]}\n]\n"),
        ("json", "{] \n[]\n"),
        ("json", "[[],[[\n"),
        ("json", "[]{\n{\"\r,"),
        ("json", "[\n{]\r}1]1"),
        ("json", "[{},#]\n{\n "),
        ("json", " [{},\"\n]}"),
        ("text", "[# }\n[{}[1]Output: 1\n,x[[3]]"),
        ("text", "[#[[2]]\n[\n \n"),
        ("text", "[[1]]\nOutput: 2 x: [\n 9 = [[1]]\n"),
        ("text", "{#[[1x]]}\n{\"a\":[[2]]}\n{\"b\":[[3]]}\n"),
        ("matrix", "a,b\n1,2\n\na,b\n\na,b\n3,4\n"),
    ];
    for (format, text) in cases {
        let options = ReadOptions {
            format: format.parse().ok(),
            ..ReadOptions::default()
        };
        let whole = Way::usual().solve(text.as_bytes(), &options);
        for chunk in 1..30 {
            let cut = Way {
                chunk,
                ..Way::usual()
            }
            .solve(text.as_bytes(), &options);
            assert_eq!(whole, cut, "{text:?} in chunks of {chunk}");
        }
    }
}

#[test]
fn titles_and_headers_in_windows_1252_read_the_same_in_any_chunks() {
    let joined_tables = b"r\xe9f,grid\na,[[-1]]\nr\xe9f,grid\nb,[[-2]]\n";
    let titled_typo = b"Map 1\n-1,-2\n\n\xff,-2\n-3,-4\n";
    let cases: [(&[u8], [i64; 2]); 2] = [(joined_tables, [2, 3]), (titled_typo, [4, -1])];
    for (text, answers) in cases {
        for way in ways() {
            let read = way.solve(text, &ReadOptions::default());
            assert_eq!(read.answers(), answers, "{way:?}");
        }
    }
}

#[test]
fn a_pipe_is_not_judged_by_less_than_it_has_given() {
    let unfinished_last_line = "[[-6]]\nOutput: 7";
    let damaged_first_line = "\0\nInput: [[-6]]\n";
    for text in [unfinished_last_line, damaged_first_line] {
        for way in ways() {
            let read = way.solve(text.as_bytes(), &ReadOptions::default());
            assert_eq!(read.answers(), [7], "{text:?} {way:?}");
        }
    }
}

#[test]
fn a_long_matrix_of_labels_alone_is_carried_like_a_short_one() {
    let text = format!(",0,1\n{}", "7\n".repeat(40));
    let options = ReadOptions {
        format: "matrix".parse().ok(),
        ..ReadOptions::default()
    };
    let large = Way {
        chunk: 16,
        large_record: 16,
        ..Way::usual()
    };
    let read = large.solve(text.as_bytes(), &options);
    assert_eq!(read.column("grid"), [serde_json::json!(vec![[0; 0]; 40])]);
}

#[test]
fn a_bad_cell_of_a_large_carried_array_costs_only_its_grid() {
    let cells = [-1.0, -1.0, -1.0, 0.5, -1.0, -1.0, -1.0, -1.0];
    let stack = npy(
        "<f8",
        false,
        "2, 2, 2",
        bytemuck::cast_slice::<f64, _>(&cells),
    );
    let large = Way {
        chunk: 16,
        large_record: 16,
        ..Way::usual()
    };
    let read = large.solve(&stack, &ReadOptions::default());
    assert_eq!(read.answers(), [-1, 4]);
}

/// Were any of these quadratic, this test would not end.
#[test]
fn damage_that_repeats_is_read_in_one_pass() {
    const TIMES: usize = 20_000;
    let good = "{\"grid\":[[-1]]}\n";
    let names = String::from_iter((0..TIMES).map(|index| format!(",\"f{index}\":1")));
    let cases = [
        (format!("{good}{}", "{\"a\":\n".repeat(TIMES)), 1, TIMES),
        (
            format!("{good}{}", "{\"grid\":[[1,2],\n".repeat(TIMES)),
            1,
            TIMES,
        ),
        (format!("{good}{}", "[[\n".repeat(TIMES)), 1, TIMES),
        (format!("{{\"grid\":[[1]]{names}}}\n"), 1, 0),
        (
            format!("{{\"grid\":[[1]]{}}}\n", ",\"rows\":1".repeat(TIMES)),
            1,
            0,
        ),
        (format!("Input: {}", "x [[-1]] ".repeat(TIMES)), TIMES, 0),
        (
            format!("id,grid\n1,[[1]]{}\n", ",".repeat(100 * TIMES)),
            1,
            0,
        ),
        (
            format!("id,grid\n1,[[1]]{}x\n", ",".repeat(100 * TIMES)),
            0,
            1,
        ),
        (
            format!("id,grid\n{}", "a,\"[[1]]\n".repeat(TIMES)),
            0,
            TIMES,
        ),
    ];
    for (text, done, rejected) in cases {
        let summary = solve(&text).ending.unwrap();
        let counts = (summary.done as usize, summary.rejected as usize);
        assert_eq!(counts, (done, rejected), "{}", &text[..40]);
    }
}

#[test]
fn a_record_past_the_budget_costs_only_itself() {
    let engine = Engine::new().with_threads(2).with_memory(1 << 20);
    let row = format!("[{}-1]", "-1,".repeat(999));
    let rows = vec![row.as_str(); 2000].join(",");
    let lines = format!("{}-1\n", "-1,".repeat(999)).repeat(2000);
    let cases = [
        (
            format!("{{\"note\":\"{}\"}}\n[[-2]]\n", "x".repeat(5 << 20)),
            "in:1: the record passes the limit",
        ),
        (
            format!("[{rows},[7,x]]\n[[-2]]\n"),
            "in:1: row 2001, column 2: `x` is not a number",
        ),
        (
            format!("{{\"grid\":[{rows}\n[[-2]]\n"),
            "in:1: the grid ends before its closing bracket",
        ),
        (
            format!("id,grid\na,\"[{rows},[1]]\"\nb,[[-2]]\n"),
            "in:2: row 2001: 1 cell, but",
        ),
        (
            format!("{lines}2.5\n{lines}\n-2\n"),
            "in:2001: row 2001, column 1: `2.5`",
        ),
    ];
    for (text, message) in cases {
        for is_piped in [false, true] {
            let read = transcript(
                &engine,
                Way {
                    is_piped,
                    ..Way::usual()
                }
                .reader(text.as_bytes()),
            );
            assert_eq!(read.answers(), [-1, 3], "{message}");
            assert!(read.messages().contains(message), "{}", read.messages());
        }
    }
}
