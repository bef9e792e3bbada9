//! Which answer `grade` holds against which puzzle.

use super::*;

/// Three puzzles with these ids, or with none, whose answers are 11, 21 and 31.
fn puzzles(field: &str, ids: [&str; 3]) -> Folder {
    let folder = Folder::new();
    let record = |(id, cell)| match field {
        "" => format!("[[{cell}]]\n"),
        _ => format!("{{\"{field}\":{id},\"grid\":[[{cell}]]}}\n"),
    };
    let records: String = ids.into_iter().zip([-10, -20, -30]).map(record).collect();
    folder.write("set.jsonl", records);
    folder
}

#[track_caller]
fn grade(folder: &Folder, answers: &str, status: i32) -> Run {
    folder.write("answers.txt", answers);
    folder.run("grade set.jsonl --answers answers.txt -q", status)
}

#[test]
fn ids_join_quietly_under_any_name() {
    let named = puzzles("id", ["\"p1\"", "\"p2\"", "\"p3\""]);
    for answers in [
        "which,answer\np3,31\np1,11\np2,21\n",
        "Homework 3,,\nPuzzle ID, Expected, Student Answer\np3, 0, 31\np1, 0, 11\np2, 0, 21\n",
        "id,task_id,pred\n1,p3,31\n2,p1,11\n3,p2,21\n",
        r#"[{"meta":{"id":"p3"},"pred":31},{"meta":{"id":"p1"},"pred":11},{"meta":{"id":"p2"},"pred":21}]"#,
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
        r#"{"3":31,"1":"The answer is 11","2":{"response":"21"}}"#,
        r#"[{"grid":[[-10]],"pred":11},{"grid":[[-20]],"pred":21},{"grid":[[-30]],"pred":31}]"#,
        "[11,11]\n[21,21]\n[31,31]\n",
        ",answer\n0,11\n1,21\n2,31\n",
        "3,31\n1,11\n2,21\n",
        "Answer: 11\nAnswer: 21\nAnswer: 31\n\n",
    ] {
        assert_eq!(grade(&numbered, answers, 0).err, "", "{answers}");
    }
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
