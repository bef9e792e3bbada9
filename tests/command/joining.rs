//! Which answer `grade` holds against which puzzle.

use serde_json::json;

use super::*;

const NAMES: [&str; 3] = ["\"p1\"", "\"p2\"", "\"p3\""];

/// Puzzles with these ids, or with none, whose answers are 11, 21, 31 and so on.
fn puzzles<const COUNT: usize>(field: &str, ids: [&str; COUNT]) -> Folder {
    let folder = Folder::new();
    let record = |(id, cell)| match field {
        "" => format!("[[{cell}]]\n"),
        _ => format!("{{\"{field}\":{id},\"grid\":[[{cell}]]}}\n"),
    };
    let cells = (1..).map(|place| -10 * place);
    let records: String = ids.into_iter().zip(cells).map(record).collect();
    folder.write("set.jsonl", records);
    folder
}

#[track_caller]
fn grade(folder: &Folder, answers: &str, status: i32) -> Run {
    folder.write("answers.txt", answers);
    folder.run("grade set.jsonl --answers answers.txt -q", status)
}

/// With the summary, which says how the answers were joined.
#[track_caller]
fn grade_with(folder: &Folder, answers: &str, options: &str, status: i32) -> Run {
    folder.write("answers.txt", answers);
    let arguments = format!("grade set.jsonl --answers answers.txt {options}");
    folder.run(&arguments, status)
}

#[test]
fn ids_join_quietly_under_any_name() {
    let named = puzzles("id", NAMES);
    for answers in [
        "which,answer\np3,31\np1,11\np2,21\n",
        "Homework 3,,\nPuzzle ID, Expected, Student Answer\np3, 0, 31\np1, 0, 11\np2, 0, 21\n",
        "id,task_id,pred\n1,p3,31\n2,p1,11\n3,p2,21\n",
        r#"[{"meta":{"id":"p3"},"pred":31},{"meta":{"id":"p1"},"pred":11},{"meta":{"id":"p2"},"pred":21}]"#,
        "worker_id,answer\np3,31\np1,11\np2,21\n",
        "task_id,answer\n1,11\n2,21\n3,31\n",
        "Aufgabe;Wert\np3;31\np1;11\np2;21\n",
        r#"{"p3":31,"p1":11,"p2":21}"#,
        "p3: 31\np1: 11\np2: 21\n",
        r#"[{"q":"p3","value":31},{"q":"p1","value":11},{"q":"p2","value":21}]"#,
    ] {
        assert_eq!(grade(&named, answers, 0).err, "", "{answers}");
    }
    let numbered = puzzles("", [""; 3]);
    for answers in [
        "id,answer\n3.0,31\n1.0,11\n2.0,21\n",
        "worker_id,answer\n1,11\n2,21\n1,31\n",
        "worker_id,answer\n1,11\n2,21\n3,31\n",
        "task_id,answer\n2,11\n2,21\n2,31\n",
        "student_id,answer\n1,11\n1,21\n1,31\n",
        "sample_idx,answer\n0,11\n0,21\n0,31\n",
        "id,task_id,answer\n3,3,31\n1,1,11\n2,2,21\n",
        "id,task_id,answer\n3,1,31\n1,2,11\n2,2,21\n",
        r#"{"3":31,"1":"The answer is 11","2":{"response":"21"}}"#,
        r#"[{"grid":[[-10]],"pred":11},{"grid":[[-20]],"pred":21},{"grid":[[-30]],"pred":31}]"#,
        "[11,11]\n[21,21]\n[31,31]\n",
        ",answer\n0,11\n1,21\n2,31\n",
        "3,31\n1,11\n2,21\n",
        "Answer: 11\nAnswer: 21\nAnswer: 31\n\n",
    ] {
        assert_eq!(grade(&numbered, answers, 0).err, "", "{answers}");
    }
    let unfit = puzzles("id", ["\"a/b\""]);
    assert_eq!(grade(&unfit, "custom_id,answer\na/b,11\n", 0).err, "");
    let keyed = puzzles("task_id", ["3", "1", "2"]);
    assert_eq!(
        grade(&keyed, "task_id,answer\n1,21\n2,31\n3,11\n", 0).err,
        ""
    );
    let strict = puzzles("id", ["1", "\"1\"", "\"1.0\""]);
    let answers = r#"[{"id":"1.0","answer":31},{"id":"1","answer":21},{"id":1,"answer":11}]"#;
    assert_eq!(grade(&strict, answers, 0).err, "");
}

#[test]
fn an_unclear_join_is_asked_about_or_warned_of() {
    let folder = puzzles("", [""; 3]);
    grade(&folder, "task_id,answer\nx,11\ny,21\nz,31\n", 0)
        .says("`task_id`, so the answers are joined by order");
    grade(&folder, "idx,answer\n2,31\n0,11\n1,21\n", 0).says("positions from 0");
    grade(&folder, "id,puzzle,answer\n1,3,31\n2,1,11\n3,2,21\n", 0).says("only numbers the rows");
    grade(&folder, "student_id,k,answer\n2,3,31\n2,1,11\n2,2,21\n", 0).says("joined by `k`");
    grade(&folder, "finish_order,answer\n2,11\n1,21\n3,31\n", 0)
        .says("joined by order, though the numbers in `finish_order`");
    let reversed =
        r#"[{"grid":[[-30]],"pred":31},{"grid":[[-20]],"pred":21},{"grid":[[-10]],"pred":11}]"#;
    grade(&folder, reversed, 1).says("their own grids");
    grade(&folder, "Wert\n11\n21\n31\n", 0).says("taken as a header");
    grade(&folder, "11\n31\n", 1).says("2 answers joined by order to 3 puzzles");
    grade(&folder, "3,301\n1,101\n", 2).says("`id,answer`");
    grade(&folder, "id,task_id,answer\n2,3,31\n3,1,11\n1,2,21\n", 2).says("--id");
    let chosen = "grade set.jsonl --answers answers.txt --id";
    folder
        .run(&format!("{chosen} task_id"), 0)
        .says("joined by `task_id`");
    folder.run(&format!("{chosen} taskid"), 2).says("`task_id`");
}

#[test]
fn a_filter_that_shifts_a_join_by_order_is_named() {
    let folder = puzzles("id", ["1", "2", "3"]);
    folder.write("answers.txt", "11\n21\n31\n");
    folder
        .run("grade set.jsonl --answers answers.txt --where id>1", 1)
        .says("--where leaves out puzzles");
    assert_eq!(
        grade_with(&folder, "11\n21\n", "--where id<3 -q", 0).err,
        ""
    );
    let with_ids = grade_with(&folder, "id,answer\n1,11\n2,21\n3,31\n", "--where id>1", 0);
    let too_many = grade(&folder, "11\n21\n31\n41\n", 0);
    too_many.says("after the last puzzle");
    for run in [with_ids, too_many] {
        assert!(!run.err.contains("shifts"), "{}", run.err);
    }
}

#[test]
fn a_blank_answer_keeps_its_place() {
    let folder = puzzles("", [""; 3]);
    for answers in [
        "11\n\n31\n",
        "answer\n11\n\n31\n",
        "note,answer\nsure,11\n,\nsure,31\n",
        "[11,null,31]",
        "{\"answer\":11}\n{}\n{\"answer\":31}\n",
    ] {
        let verdicts = grade(&folder, answers, 1).column("verdict");
        assert_eq!(verdicts, ["correct", "missing", "correct"], "{answers}");
    }
}

#[test]
fn the_summary_says_how_the_answers_were_joined() {
    let folder = puzzles("id", NAMES);
    for (answers, join) in [
        ("11\n21\n31\n", "joined by order"),
        (r#"{"p3":31,"p1":11,"p2":21}"#, "joined by its keys"),
        ("id,answer\n1,11\n2,21\n3,31\n", "the positions in `id`"),
        (
            "task_id,answer\n3,31\n1,11\n2,21\n",
            "the positions in `task_id`",
        ),
    ] {
        grade_with(&folder, answers, "", 0).says(join);
    }
    for (name, cell, answer) in [("a", -1, "2"), ("b", -2, "3")] {
        folder.write(&format!("cases/{name}.in"), format!("1 1\n{cell}\n"));
        folder.write(&format!("outputs/{name}.out"), answer);
    }
    folder
        .run("grade cases --answers outputs", 0)
        .says("joined by file name");
}

#[test]
fn a_field_that_is_surely_an_id_is_joined_though_nothing_matches() {
    let folder = puzzles("id", NAMES);
    for (answers, options) in [
        ("id,answer\nx,11\ny,21\nz,31\n", ""),
        ("custom_id,answer\nx,11\ny,21\nz,31\n", ""),
        ("task_id,answer\n3,31\n1,11\n2,21\n", "--id task_id"),
    ] {
        let verdicts = grade_with(&folder, answers, options, 1).column("verdict");
        assert_eq!(verdicts, ["missing"; 3], "{answers}");
    }
}

#[test]
fn the_less_a_field_says_the_more_of_it_must_match() {
    let named = puzzles("id", NAMES);
    grade_with(&named, "which,answer\np3,31\nx,1\ny,1\n", "", 1).says("joined by `which`");
    grade(&named, "task_id,answer\nx,11\n", 1)
        .says("`task_id`, so the answers are joined by order");

    let numbered = puzzles("", [""; 3]);
    let half = "task_id,answer\n3,31\n1,11\n2,21\n7,1\n8,1\n9,1\n";
    grade_with(&numbered, half, "", 0).says("joined by `task_id`");
    grade_with(&numbered, &format!("{half}6,1\n"), "", 1).says("joined by order");
    let constant = "k,answer\n2,11\n2,21\n2,31\n";
    grade_with(&numbered, constant, "--samples", 0).says("joined by order");
}

#[test]
fn numbers_that_go_round_are_ids_only_if_something_says_so() {
    let four = puzzles("", [""; 4]);
    let rows = "1,11\n2,21\n1,31\n2,41\n";
    let of_groups = format!("group_id,answer\n{rows}");
    grade(&four, &of_groups, 0).says("joined by order, though");
    grade_with(&four, &of_groups, "--samples", 1).says("joined by `group_id`");
    grade_with(&four, &format!("puzzle_id,answer\n{rows}"), "", 1).says("joined by `puzzle_id`");
    let five = puzzles("", [""; 5]);
    grade_with(&five, &format!("{of_groups}3,31\n"), "", 1).says("joined by `group_id`");
}

#[test]
fn of_two_fields_that_agree_the_fuller_is_taken() {
    let folder = puzzles("", [""; 10]);
    let row = |id| format!("{id},{id},{id}1\n");
    let rows: String = (1..10).rev().map(row).collect();
    let answers = format!("id,task_id,answer\n99,10,101\n{rows}");
    grade_with(&folder, &answers, "", 0).says("joined by `task_id`");
}

#[test]
fn a_harness_is_joined_by_its_own_field() {
    let folder = puzzles("", [""; 3]);
    let of_batch = |(other, id)| {
        let body = json!({"choices": [{"message": {"content": format!("{id}1")}}]});
        let response = json!({"status_code": 200, "body": body});
        json!({"id": other, "custom_id": format!("{id}"), "response": response})
    };
    let of_inspect = |(_, id)| {
        let output = json!({"choices": [{"message": {"content": format!("{id}1")}}]});
        json!({"id": id, "epoch": 1, "target": "0", "output": output})
    };
    let ids = [(2, 3), (3, 1), (1, 2)];
    for records in [ids.map(of_batch), ids.map(of_inspect)] {
        assert_eq!(grade(&folder, &json!(records).to_string(), 0).err, "");
    }
}

#[test]
fn with_puzzles_from_a_pipe_the_name_of_a_field_decides() {
    let piped = |folder: &Folder, answers: &str| {
        folder.write("answers.txt", answers);
        let mut command = folder.command("grade - --answers answers.txt");
        let puzzles = fs::File::open(folder.path("set.jsonl")).unwrap();
        Run::of(command.stdin(puzzles)).ends_with(0)
    };
    let named = puzzles("id", NAMES);
    let numbered = puzzles("", [""; 3]);
    for (folder, answers, join) in [
        (
            &named,
            "task_id,answer\np3,31\np1,11\np2,21\n",
            "by `task_id`",
        ),
        (
            &named,
            "id,which,answer\np3,x,31\np1,y,11\np2,z,21\n",
            "by `id`",
        ),
        (&named, "task_id,answer\n1,11\n2,21\n3,31\n", "by order"),
        (&numbered, "id,answer\n1,11\n2,21\n3,31\n", "by `id`"),
    ] {
        let run = piped(folder, answers);
        run.says(&format!("joined {join}"));
        assert!(!run.err.contains("warning"), "{}", run.err);
    }
    piped(&named, "puzzle,task_id,answer\nx,p3,31\ny,p1,11\nz,p2,21\n")
        .says("joined by `task_id`, and not by `puzzle`");
    piped(&named, "which,answer\np1,11\np2,21\np3,31\n")
        .says("`which`, so the answers are joined by order");
}

/// The ids of a large file are read first only where the answers leave a doubt.
#[test]
fn doubtful_ids_are_held_against_a_large_file_too() {
    for (ids, answers) in [
        (["1", "2", "3"], "id,answer\n2,31\n0,11\n1,21\n"),
        (
            ["\"1\"", "\"1.0\"", "\"2\""],
            "id,answer\n1.0,21\n1,11\n2,31\n",
        ),
        (NAMES, "task_id,answer\nx,11\ny,21\nz,31\n"),
    ] {
        let folder = puzzles("id", ids);
        let padding = format!("{}\n", " ".repeat(1 << 16)).repeat(130);
        folder.write("set.jsonl", folder.read("set.jsonl") + &padding);
        grade(&folder, answers, 0);
    }
}

#[test]
fn many_answers_in_another_order_find_their_puzzles() {
    let folder = Folder::new();
    let ids = 1..=20_000;
    let puzzle = |id| format!("{{\"id\":{id},\"grid\":[[-{id}]]}}\n");
    let answer = |id| format!("{id},{}\n", id + 1);
    folder.write("set.jsonl", String::from_iter(ids.clone().map(puzzle)));
    let answers = format!("id,answer\n{}", String::from_iter(ids.rev().map(answer)));
    assert_eq!(grade(&folder, &answers, 0).err, "");
}

#[test]
fn a_bad_record_on_either_side_shifts_no_id() {
    let folder = puzzles("id", NAMES);
    let answers = lines(&[
        r#"{"answer": }"#,
        r#"{"which":"x","task_id":"p3","answer":31}"#,
        r#"{"which":"y","task_id":"p2","answer":21}"#,
    ]);
    let verdicts = grade(&folder, &answers, 1).column("verdict");
    assert_eq!(verdicts, ["missing", "correct", "correct"]);

    folder.write("set.jsonl", "[[-10]]\n[[2.5]]\n[[-30]]\n");
    let run = grade(&folder, "Wert\n11\n21\n31\n", 1);
    assert_eq!(run.column("verdict")[2], "correct");
}

#[test]
fn ids_from_parquet_keep_their_type() {
    let folder = puzzles("id", ["1", "\"1\""]);
    folder.write("run.jsonl", r#"{"id":"1","grid":[[-20]],"pred":21}"#);
    folder.run("convert run.jsonl -o run.parquet", 0);
    let run = folder.run("grade set.jsonl --answers run.parquet", 1);
    assert_eq!(run.column("verdict"), ["missing", "correct"]);
}

#[test]
fn a_repeated_id_is_named_and_counts_only_if_its_answers_agree() {
    let folder = puzzles("", [""; 2]);
    let run = grade(&folder, "id,answer\n1,11\n1,11\n2,21\n2,22\n", 1);
    assert_eq!(run.column("verdict"), ["correct", "unreadable"]);
    assert_eq!(run.column("sample"), [Value::Null, Value::Null]);

    let only = puzzles("", [""]);
    grade(&only, "id,answer\n0,11\n0,11\n", 0).says("positions from 0");

    let twins = puzzles("id", ["1", "1"]);
    grade(&twins, "id,answer\n1,11\n", 1).says("several puzzles");
}

#[test]
fn a_warning_names_five_unknown_ids_and_any_other_field_of_answers() {
    let folder = puzzles("", [""]);
    let run = grade(
        &folder,
        "id,answer\n1,11\na,1\nb,1\nc,1\nd,1\ne,1\nf,1\n",
        0,
    );
    run.says("`e`");
    assert!(!run.err.contains("`f`"), "{}", run.err);
    let labelled = r#"{"id":1,"answer":11,"run_b":"The answer is 12."}"#;
    grade(&folder, labelled, 0).says("answers in `run_b`");
}

#[test]
fn each_submission_may_be_joined_by_a_field_of_its_own() {
    let folder = Folder::new();
    let puzzles = lines(&[
        r#"{"name":"a","task_id":"x","grid":[[-10]]}"#,
        r#"{"name":"b","task_id":"y","grid":[[-20]]}"#,
    ]);
    folder.write("set.jsonl", puzzles);
    folder.write("one.csv", "name,answer\nb,21\na,11\n");
    folder.write("two.csv", "task_id,answer\ny,21\nx,11\n");
    folder.run("grade set.jsonl --answers one.csv two.csv", 0);
    folder
        .run("grade set.jsonl --answers one.csv --id nmae", 2)
        .says("no record has `nmae`");
}
