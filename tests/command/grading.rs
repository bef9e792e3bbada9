//! `grade`, `audit` and `show`.

use super::*;

#[test]
fn each_kind_of_answer_is_counted_apart() {
    let folder = Folder::new();
    let answers = [
        "id,answer",
        "classic,7",
        "classic,7",
        "one-room,6",
        "corridor,6",
        "corridor,5",
        "nobody,1",
        "long-way,six or so",
    ];
    folder.write("a.csv", lines(&answers));
    folder.write("b.txt", "7\n7\n\n2\n6\n2241\n");
    let grade = "grade data/puzzles.jsonl --answers a.csv b.txt";
    let reports = "--scores s.csv --junit j.xml --report r.html";
    let run = folder.run(&format!("{grade} {reports}"), 1);
    run.says("a.csv: 1 unknown answer, such as `nobody`");
    let expected = "submission,correct,total,score,wrong,missing,unreadable,duplicate,unknown,likely_mistake,\
        low,high,cut_off,route_only\n\
        a.csv,1,6,0.1666,1,2,2,2,1,,0.030053,0.563503,0,0\n\
        b.txt,5,6,0.8333,0,1,0,0,0,,0.436497,0.969947,0,0\n";
    assert_eq!(folder.read("s.csv"), expected);
    let junit = folder.read("j.xml");
    assert!(junit.contains(r#"<testsuites name="dungeondp" tests="12" failures="6""#));
    let page = folder.read("r.html");
    assert_eq!(page.matches("<details").count(), 6);
    assert!(!page.contains("http"));
    assert!(!page.contains("<script"));
}

#[test]
fn a_folder_of_outputs_is_one_submission() {
    let folder = Folder::new();
    folder.run("convert data/puzzles.jsonl --to cases -o cases/", 0);
    for (number, answer) in [(1, "7\n"), (3, "5\n"), (6, "2241")] {
        folder.write(&format!("mine/00{number}.out"), answer);
    }
    let verdicts = folder
        .run("grade cases/ --answers mine/", 1)
        .column("verdict");
    assert_eq!(
        verdicts,
        [
            "correct", "missing", "wrong", "missing", "missing", "correct"
        ]
    );
}

#[test]
fn a_label_never_passes_for_a_reply() {
    let folder = Folder::new();
    let labelled = "{\"grid\":[[-6]],\"expected\":7}\n";
    folder.write(
        "late.jsonl",
        labelled.repeat(60_000) + "{\"grid\":[[-6]],\"expected\":7,\"Response\":\"7\"}\n",
    );
    folder
        .run("grade late.jsonl -o out.jsonl", 1)
        .says("1 of 60,001 correct, 60,000 missing; replies from `Response`");
    folder.write(
        "two.jsonl",
        "{\"grid\":[[-6]],\"expected\":7,\"output\":3}\n",
    );
    folder.run("grade two.jsonl", 2).says("--claim");
    folder
        .run("grade data/matrices.csv", 2)
        .says("They are looked for in");
}

#[test]
fn a_filled_set_passes_the_same_audit() {
    let folder = Folder::new();
    let audit = "audit data/puzzles.jsonl --to json --fill more.csv";
    let before = folder.run(audit, 1).only_record();
    assert_eq!(before["dungeons"], 6);
    assert_eq!(before["caught"]["greedy"], 3);
    let after = folder.run("audit data/puzzles.jsonl more.csv", 0).out;
    assert!(after.contains("every shape is there"));
}

#[test]
fn pictures_keep_text_as_text_and_colour_on_terminals() {
    let folder = Folder::new();
    let records = ["[[1]]", r#"{"id":"<b>\u001b","grid":[[-2,-3],[4,-1]]}"#];
    folder.write("in.jsonl", lines(&records));
    let show = |to| {
        let mut command = folder.command(&format!("show in.jsonl --to {to} --id <b>\x1b"));
        command.output().unwrap().stdout
    };

    let text = String::from_utf8(show("text")).unwrap();
    assert!(text.contains("With 2 he dies in row 1, column 1"));
    assert!(!text.contains('\x1b'));

    let svg = String::from_utf8(show("svg")).unwrap();
    assert!(svg.contains("&lt;b&gt;"));
    assert!(!svg.contains("<b>"));
    assert!(!svg.contains('\x1b'));

    let png = png::Decoder::new(std::io::Cursor::new(show("png")));
    assert!(png.read_info().unwrap().info().width > 300);

    folder.run("show in.jsonl --id 3", 2).says("`3`");
}
