//! Where results go, and Parquet from end to end.

use super::{ANSWERS, Folder, lines};

#[test]
fn an_unknown_extension_gets_json_lines_and_a_warning() {
    let folder = Folder::new();
    let run = folder.run("solve data/puzzles.jsonl -o out.cvs -q", 0);
    run.says("out.cvs: the extension names no format");
    assert!(folder.read("out.cvs").starts_with("{\"id\":"));

    for output in ["out.cvs --to csv", "out", "out.csv.gz"] {
        let run = folder.run(&format!("solve data/puzzles.jsonl -q -o {output}"), 0);
        assert_eq!(run.err, "", "{output}");
    }
}

#[test]
fn parquet_that_was_written_here_is_solved() {
    let folder = Folder::new();
    folder.run("convert data/puzzles.jsonl -o a.parquet", 0);
    folder.run("solve a.parquet --keep -o b.parquet", 0);
    let run = folder.run("solve b.parquet", 0);
    assert_eq!(run.column("min_health"), ANSWERS);
}

#[test]
fn a_rejected_row_of_parquet_is_saved_whole() {
    let folder = Folder::new();
    let good = r#"{"id":"a","grid":[[1]],"level":1}"#;
    let past_64_bits = r#"{"id":"b","grid":[[-9223372036854775808]],"level":2}"#;
    folder.write("a.jsonl", lines(&[good, past_64_bits]));
    folder.run("convert a.jsonl -o a.parquet", 0);
    folder.run("solve a.parquet --rejects bad.jsonl", 1);
    assert_eq!(folder.read("bad.jsonl"), lines(&[past_64_bits]));
}
