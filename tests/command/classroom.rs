//! `assign`, response sheets, rosters, feedback pages and Gradescope's results.

use serde_json::json;

use super::*;

const ROSTER: &str = "data/course/roster.csv";

/// A folder with `set.jsonl`, whose answers are 101, 201 and 301.
fn with_puzzles() -> Folder {
    let folder = Folder::new();
    folder.write("set.jsonl", "[[-100]]\n[[-200]]\n[[-300]]\n");
    folder
}

/// Each submission with its correct answers, as `name: 2`.
fn scores(folder: &Folder, arguments: &str) -> Vec<String> {
    folder.run(&format!("grade {arguments} --scores s.jsonl"), 1);
    let score_in = |line: &str| {
        let score: Value = serde_json::from_str(line).unwrap();
        let name = score["submission"].as_str().unwrap();
        format!("{name}: {}", score["correct"])
    };
    folder.read("s.jsonl").lines().map(score_in).collect()
}

/// The last column of `import.csv`, under its heading.
fn points(folder: &Folder) -> Vec<String> {
    let last_cell = |line: &str| line.rsplit(',').next().unwrap().to_owned();
    let text = folder.read("import.csv");
    text.lines().skip(1).map(last_cell).collect()
}

fn gradescope(folder: &Folder) -> Value {
    serde_json::from_str(&folder.read("results.json")).unwrap()
}

fn answers_of(folder: &Folder, student: &str) -> Vec<String> {
    let solved = folder.run(
        &format!("solve hw/puzzles.jsonl --where student={student}"),
        0,
    );
    let answers = solved.column("min_health");
    answers.iter().map(Value::to_string).collect()
}

#[test]
fn each_kind_of_response_sheet_is_read() {
    let sheets: [&[&str]; 7] = [
        &[
            "Timestamp,Email Address,Score,\"1. What does [[-2, 3]] need?\",2. And this?,3. And this?",
            "9:00,A,0 / 3,1,1,1",
            "9:01,b,1 / 3,101,,300",
            "9:02,a,3 / 3,101,201,301",
        ],
        &[
            "ID,Start time,Email,Name,Q1,Points - Q1,Q2,Points - Q2,Q3,Points - Q3",
            "1,9:00,anonymous,a,101,0,201,0,301,0",
            "2,9:01,anonymous,b,101,0,1,0,1,0",
        ],
        &[
            "Last name,First name,Username,Grade/3.00,Question 1,Response 1,Response 2,Response 3",
            "01,Student,a,3.00,What?,101,201,301",
            "02,Student,b,1.00,What?,101,-,-",
            "Overall average,,,2.00,,,,",
        ],
        &["Week 3", "", "Name;Q3;Q1;Q2", "a;301;101;201", "b;301;1;1"],
        &["Badge,Q1,Q2,Q3", "a,101,201,301", "b,101,1,1"],
        &["ID,Q1,Q2,Q3", "a,101,201,301", "b,101,1,1"],
        &["Student,1,2,3", "a,101,201,301", "b,101,1,1"],
    ];
    let folder = with_puzzles();
    for sheet in sheets {
        folder.write("form.csv", lines(sheet));
        let scores = scores(&folder, "set.jsonl --answers form.csv");
        assert_eq!(scores, ["a: 3", "b: 1"], "{}", sheet[0]);
    }
}

#[test]
fn puzzles_named_like_columns_of_students_make_no_sheet() {
    let folder = Folder::new();
    folder.write("set.csv", "id,grid\nfirst,[[-6]]\nlast,[[-8]]\n");
    for answers in ["first,7\nlast,9\n", "name,answer\nlast,9\nfirst,7\n"] {
        folder.write("a.csv", answers);
        let run = folder.run("grade set.csv --answers a.csv", 0);
        assert_eq!(run.column("claimed"), [7, 9]);
    }
}

#[test]
fn a_broken_row_costs_only_its_student() {
    let folder = with_puzzles();
    let rows = [
        "Name,Q1,Q2,Q3",
        "a,\"101,201,301",
        "b,101,201,301",
        "c,101,201,301,7",
        "d,=1+1,201,301",
    ];
    folder.write("form.csv", lines(&rows));
    let scores = scores(&folder, "set.jsonl --answers form.csv");
    assert_eq!(scores, ["a: 0", "b: 3", "c: 0", "d: 2"]);
}

#[test]
fn a_students_file_neither_stops_the_class_nor_answers_for_another() {
    let folder = with_puzzles();
    folder.write("in/s01.txt", "101\n201\n301\n");
    folder.write("in/s02.csv", "Email,Q1,Q2,Q3\ns01@example.org,101,1,1\n");
    folder.write("in/s03.csv", "Name,Q1,Q1\nme,1,2\n");
    let grade = format!("grade set.jsonl --answers in/ --roster {ROSTER} --scores import.csv");
    let run = folder.run(&grade, 1);
    run.says("could not be marked: `s03@example.org`");
    run.says("absent, and left blank: `s04@example.org`");
    assert_eq!(points(&folder), ["3", "3", "1", "", ""]);
}

#[test]
fn a_roster_comes_back_with_one_more_column() {
    let folder = with_puzzles();
    let roster = [
        "Student,ID,SIS User ID,Section,Quiz (12)",
        "\"Één, Student\",1,0012,A,9.50",
        "=Student 02,2,1e5,A,-",
    ];
    folder.write("roster.csv", lines(&roster));
    folder.write(
        "form.csv",
        "Name,Q1,Q2,Q3\nstudent een,101,201,1\nguest,1,1,1\n",
    );
    let grade = "grade set.jsonl --answers form.csv --roster roster.csv --scores import.csv";
    folder.run(grade, 1).says("in the roster: `guest`");
    let expected = [
        "Student,ID,SIS User ID,Section,Quiz (12),Dungeon Game",
        "Points Possible,,,,,3",
        "\"Één, Student\",1,0012,A,9.50,2",
        "'=Student 02,2,1e5,A,-,",
    ];
    assert_eq!(folder.read("import.csv"), lines(&expected));

    folder.run(&format!("{grade} --title Quiz"), 1);
    assert_eq!(points(&folder), ["3", "2", "-"]);
    folder.run(&grade.replace("import.csv", "roster.csv"), 2);
}

#[test]
fn a_students_puzzles_never_change() {
    let folder = Folder::new();
    let assign = "assign --roster roster.csv --size 2x3 -o hw/";
    folder.write("roster.csv", "Name\nStudent É\n");
    folder.run(&format!("{assign} --seed 1"), 0);
    let grids = || folder.run("convert hw/", 0).column("grid");
    let golden = json!([[-625, 672, 493], [171, -704, -14]]);
    assert_eq!(grids(), std::slice::from_ref(&golden));

    // The folder keeps its seed for a late student.
    folder.write("roster.csv", "Name\nStudent 00\nSTUDENT  E\u{301}\n");
    folder.run(assign, 0);
    assert_eq!(grids()[1], golden);
    assert_ne!(grids()[0], golden);
}

#[test]
fn each_student_is_held_to_their_own_puzzles() {
    let folder = Folder::new();
    let options = "--count 2 --size 4x5 --family harsh --seed 1";
    folder.run(&format!("assign --roster {ROSTER} {options} -o hw/"), 0);
    let own = answers_of(&folder, "s01@example.org");
    let worksheet = folder.read("hw/sheets/s01@example.org.html");
    assert!(own.iter().all(|answer| !worksheet.contains(answer)));

    let [first, second] = &own[..] else {
        panic!("{own:?}")
    };
    let wide = format!(
        "Email,Q1,Q2\nS01@Example.org,{first},{second}\ns02@example.org,{first},{second}\n"
    );
    let long = format!(
        "student,id,answer\ns01@example.org,2,{second}\ns02@example.org,1,{first}\nS01@example.org,1,{first}\n"
    );
    for sheet in [wide, long] {
        folder.write("form.csv", &sheet);
        let scores = scores(&folder, "hw/puzzles.jsonl --answers form.csv");
        assert_eq!(
            scores[..2],
            ["s01@example.org: 2", "s02@example.org: 0"],
            "{sheet}"
        );
    }
}

#[test]
fn names_stay_text_and_inside_the_folder() {
    let folder = with_puzzles();
    let names = ["../up", "/up", "<b>up", "=up"];
    let rows = names.map(|name| format!("{name},101,1,1\n")).concat();
    folder.write("form.csv", format!("Name,Q1,Q2,Q3\n{rows}"));
    let reports = "--feedback out/pages --report r.html --scores s.csv";
    folder.run(&format!("grade set.jsonl --answers form.csv {reports}"), 1);
    assert_eq!(folder.list("out"), ["pages"]);
    let pages = ["b_up.html", "up.html", "up~2.html", "up~3.html"];
    assert_eq!(folder.list("out/pages"), pages);
    let page = folder.read("out/pages/b_up.html");
    assert!(page.contains("&lt;b&gt;up") && !page.contains("=up"));
    assert!(!folder.read("r.html").contains("<b>up"));
    assert!(folder.read("s.csv").contains("\n'=up,1,3"));
}

#[test]
fn namesakes_get_their_own_pages_and_points() {
    let folder = with_puzzles();
    folder.write("in/student_101_1_a.txt", "101\n201\n301\n");
    folder.write("in/student_102_2_a.txt", "101\n1\n1\n");
    let grade = "grade set.jsonl --answers in/";
    folder.run(&format!("{grade} --feedback pages"), 1);
    assert_eq!(
        folder.list("pages"),
        ["student_101.html", "student_102.html"]
    );

    folder.run(
        &format!("{grade} --roster {ROSTER} --scores import.csv --feedback named"),
        1,
    );
    assert_eq!(points(&folder), ["3", "3", "1", "", ""]);
    assert!(folder.read("named/s02@example.org.html").contains("1 of 3"));
}

#[test]
fn feedback_draws_a_wrong_route_beside_the_right_one() {
    let folder = Folder::new();
    folder.write("form.csv", "Name,classic,classic route\na,7,DDRR\n");
    folder.run(
        "grade data/puzzles.jsonl --answers form.csv --feedback pages",
        1,
    );
    let page = folder.read("pages/a.html");
    assert!(page.contains("Your number is right, but your route is not."));
    assert!(page.contains("With 7 he dies in row 2, column 1."));
    assert_eq!(page.matches("<svg").count(), ANSWERS.len() + 1);
}

#[test]
fn gradescope_gets_one_students_marks_and_no_answers() {
    let folder = with_puzzles();
    let grade = "grade set.jsonl --gradescope results.json --answers";
    folder.write("a.txt", "101\n5\n301\n");
    folder.run(&format!("{grade} a.txt"), 1);
    assert_eq!(gradescope(&folder)["score"], 2);
    assert_eq!(gradescope(&folder)["tests"][1]["score"], 0);
    assert!(!folder.read("results.json").contains("201"));

    folder.write("form.csv", "Name,Q1,Q2,Q3\na,1,1,1\nb,1,1,1\n");
    folder
        .run(&format!("{grade} form.csv"), 2)
        .says("one student's work");

    folder.write("a.xlsx", b"PK\x03\x04 cut short");
    folder.run(&format!("{grade} a.xlsx"), 1);
    assert_eq!(gradescope(&folder)["score"], 0);
}

#[cfg(unix)]
#[test]
fn gradescope_is_told_that_there_was_nothing_to_run() {
    let folder = Folder::new();
    folder.write("upload/solution.pdf", "%PDF-1.4");
    folder.run(
        "judge upload --cases data/puzzles.jsonl --gradescope results.json",
        2,
    );
    assert_eq!(gradescope(&folder)["score"], 0);
    assert!(folder.read("results.json").contains("no solution"));
}

#[test]
fn a_drawing_fits_eighty_columns() {
    let folder = Folder::new();
    for options in [
        "--size 9x9",
        "--size 3x40 --min -1000000000000",
        "--size 50x300",
    ] {
        folder.run(
            &format!("generate {options} --family harsh --seed 1 -o a.jsonl"),
            0,
        );
        let drawing = folder.run("show a.jsonl", 0).out;
        let widest = drawing.lines().map(|line| line.chars().count()).max();
        assert!(widest <= Some(80), "{drawing}");
    }
}

const LOGINS: &str = "Login\ns1\ns2\ns3\n";
const IMPORT: &str = "--roster roster.csv --scores import.csv";

#[test]
fn an_outside_address_takes_no_students_place() {
    let folder = with_puzzles();
    folder.write("roster.csv", LOGINS);
    let own = ["s1", "s2", "s3"]
        .map(|name| format!("{}\n", json!({"student": name, "id": 1, "grid": [[-100]]})));
    folder.write("own.jsonl", own.concat());
    let rows = [
        "Email,Q1",
        "s1@example.org,101",
        "s2@example.org,101",
        "s2@example.com,1",
        "s3@example.net,101",
    ];
    folder.write("form.csv", lines(&rows));
    for puzzles in ["set.jsonl", "own.jsonl"] {
        let run = folder.run(&format!("grade {puzzles} --answers form.csv {IMPORT}"), 1);
        assert_eq!(points(&folder), ["1", "1", ""]);
        run.says("in the roster: `s2@example.com`, `s3@example.net`");
        assert_eq!(run.err.matches("warning: unknown").count(), 1);
        assert!(!run.err.contains("similar"), "{}", run.err);
    }
}

#[test]
fn a_numbered_question_that_is_no_puzzle_shifts_nothing() {
    let folder = with_puzzles();
    folder.write(
        "form.csv",
        "Name,1. Section?,2. Health,3. Health,4. Health\na,2,101,201,301\n",
    );
    let run = folder.run("grade set.jsonl --answers form.csv", 2);
    run.says("`1. Section?` to puzzle `1`");
    for sheet in [
        "Name,1. Section?,2. Health in puzzle 1,3. Health in puzzle 2,4. Puzzle 3\na,2,101,201,301\n",
        "Name,1. Health,2. Health,3. Health,4. Was it hard?\na,101,201,301,no\n",
    ] {
        folder.write("form.csv", sheet);
        folder.run("grade set.jsonl --answers form.csv", 0);
    }
}

#[test]
fn a_form_with_no_evident_students_is_refused() {
    let folder = with_puzzles();
    for sheet in [
        "Timestamp,Who,Section (A or B),Q1,Q2,Q3\n9:00,a,A,101,201,301\n",
        "Who,Room,Q1,Q2,Q3\na,A,101,201,301\n",
    ] {
        folder.write("form.csv", sheet);
        let grade = "grade set.jsonl --answers form.csv";
        folder.run(grade, 2).says("--student");
        folder.run(&format!("{grade} --student Who"), 0);
    }
}

#[test]
fn an_empty_row_erases_nothing_and_an_older_one_is_named() {
    let folder = with_puzzles();
    let rows = [
        "Name,Started on,Question 1,Response 1,Response 2,Response 3",
        "a,2026-03-01 9:00,What?,101,201,301",
        "a,2026-03-02 9:00,What?,-,-,-",
        "b,2026-03-02 9:00,What?,101,201,301",
        "b,2026-03-01 9:00,What?,101,1,1",
    ];
    folder.write("form.csv", lines(&rows));
    assert_eq!(
        scores(&folder, "set.jsonl --answers form.csv"),
        ["a: 3", "b: 1"]
    );
    folder
        .run("grade set.jsonl --answers form.csv", 1)
        .says("oldest first: `b`");
}

#[test]
fn kept_grades_and_another_maximum_are_named() {
    let folder = with_puzzles();
    folder.write("form.csv", "Name,Q1,Q2,Q3\na,101,201,301\n");
    let grade = format!("grade set.jsonl --answers form.csv {IMPORT} --title Quiz");
    let canvas = [
        "Student,ID,Section,Quiz (7)",
        "Points Possible,,,10.00",
        "a,1,A,",
        "b,2,A,7.00",
        "\"Student, Test\",3,A,",
    ];
    folder.write("roster.csv", lines(&canvas));
    let run = folder.run(&grade, 0);
    run.says("left with their earlier grade: `b`");
    run.says("from `10.00` to 3");
    assert!(!run.err.contains("left blank"), "{}", run.err);
    assert_eq!(points(&folder), ["3", "3", "7.00", ""]);

    folder.write("roster.csv", "Full name,Quiz,Maximum Grade\na,,100.00\n");
    folder.run(&grade, 0).says("`Maximum Grade` is `100.00`");
}

#[test]
fn a_picture_or_an_empty_file_is_not_marked() {
    let folder = with_puzzles();
    folder.write("roster.csv", LOGINS);
    folder.write("in/s1.txt", "Puzzle 3: 301\npuzzle 1: 101\n");
    folder.write("in/s1.png", "");
    folder.write("in/s2.png", "");
    folder.write("in/s3.txt", "");
    let run = folder.run(&format!("grade set.jsonl --answers in/ {IMPORT}"), 1);
    run.says("could not be marked: `s2`, `s3`");
    assert_eq!(points(&folder), ["2", "", ""]);
}

#[test]
fn an_autograder_finds_the_students_puzzles_or_fails() {
    let folder = Folder::new();
    folder.write("roster.csv", LOGINS);
    folder.run("assign --roster roster.csv -n 2 --seed 1 -o hw/", 0);
    folder.write(
        "a.txt",
        format!("Puzzle 2: {}\n", answers_of(&folder, "s2")[1]),
    );
    let grade = "grade hw/puzzles.jsonl --answers a.txt --gradescope results.json --where";
    folder
        .run(&format!("{grade} student=s9"), 2)
        .says("no puzzle has the `student`");
    assert!(!folder.path("results.json").exists());
    folder.run(&format!("{grade} student=S2"), 1);
    assert_eq!(gradescope(&folder)["tests"][1]["score"], 1);
}

#[test]
fn other_options_never_replace_the_key() {
    let folder = Folder::new();
    let assign = format!("assign --roster {ROSTER} --seed 1 -o hw/");
    folder.run(&assign, 0);
    let key = folder.read("hw/puzzles.jsonl");
    for options in ["--count 2", "--student ID"] {
        folder
            .run(&format!("{assign} {options}"), 2)
            .says("`--count 1 ");
        assert_eq!(folder.read("hw/puzzles.jsonl"), key);
    }
}
