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

#[test]
fn cases_are_replaced_with_a_warning_or_appended() {
    let folder = Folder::new();
    folder.write("two.jsonl", "[[-1]]\n[[-2]]\n");
    let convert = "convert two.jsonl --to cases -o cases/ -q";
    assert_eq!(folder.run(convert, 0).err, "");
    folder.run(convert, 0).says("replacing 2 cases in cases");

    folder.write("cases/notes.txt", "mine");
    folder.run(convert, 2).says("notes.txt");
    assert_eq!(folder.run(&format!("{convert} --append"), 0).err, "");
    assert_eq!(folder.list("cases").len(), 9);
    assert_eq!(folder.read("cases/004.ans"), "3\n");
    folder.run("convert two.jsonl -o a.csv --append", 2);
}

#[test]
fn a_problem_package_promises_what_its_dungeons_keep() {
    let folder = Folder::new();
    folder.write("set.jsonl", "[[-5000,7]]\n[]\n[[2000]]\n");
    let convert = "convert set.jsonl --to kattis -o dungeon/";
    folder.run(convert, 1).says("no rooms");
    assert_eq!(folder.read("dungeon/data/secret/001.ans"), "5001\n");
    let validator = folder.read("dungeon/input_validators/dungeon.ctd");
    assert!(validator.contains("INT(-5000, 2000)"), "{validator}");
    folder.run(convert, 1).says("replacing the package");

    folder.write("dungeon/submissions/accepted/mine.py", "");
    folder.run(convert, 2).says("mine.py");
}

#[test]
fn the_suite_is_written_in_any_format_and_is_not_weak() {
    let folder = Folder::new();
    folder.run("generate --suite --rate -o suite.csv", 0);
    let audit = folder.run("audit suite.csv --to json", 0).only_record();
    assert_eq!(audit["labelled"], 120);
    assert_eq!(audit["weak"], false);
    folder.run("generate --suite --seed 1", 2);

    for (options, weakness) in [
        ("--size 8x8", "weak  no dungeon is large"),
        ("--size 30x30", "weak  no large dungeon is flat"),
        ("--min 1", "weak  most dungeons are trivial"),
    ] {
        folder.run(&format!("generate -n 9 --seed 1 {options} -o a.csv"), 0);
        let report = super::Run::of(&mut folder.command("audit a.csv")).out;
        assert!(report.contains(weakness), "{report}");
    }
}
