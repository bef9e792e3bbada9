//! `grade`, `audit` and `show`.

use super::*;

#[test]
fn each_kind_of_answer_is_counted_apart() {
    let folder = Folder::new();
    folder.write(
        "a.csv",
        "id,answer\nclassic,7\nclassic,7\none-room,6\ncorridor,6\ncorridor,5\nnobody,1\nlong-way,six or so\n",
    );
    folder.write("b.txt", "7\n7\n\n2\n6\n2241\n");
    let run =
        folder.run("grade data/puzzles.jsonl --answers a.csv b.txt --scores s.csv --junit j.xml --report r.html", 1);
    run.says("a.csv: 1 unknown answer, such as `nobody`");
    let expected = "submission,correct,total,score,wrong,missing,unreadable,duplicate,unknown,likely_mistake\n\
        a.csv,1,6,0.1666,1,2,2,2,1,zero-is-alive\nb.txt,5,6,0.8333,0,1,0,0,0,\n";
    assert_eq!(folder.read("s.csv"), expected);
    assert!(
        folder
            .read("j.xml")
            .contains("<testsuites name=\"dungeondp\" tests=\"12\" failures=\"6\"")
    );
    let page = folder.read("r.html");
    assert!(
        page.matches("<svg").count() == 6 && !page.contains("http") && !page.contains("<script")
    );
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
    let (folder, labelled) = (Folder::new(), "{\"grid\":[[-6]],\"expected\":7}\n");
    folder.write(
        "late.jsonl",
        labelled.repeat(60_000) + "{\"grid\":[[-6]],\"expected\":7,\"Response\":\"7\"}\n",
    );
    folder
        .run("grade late.jsonl -o out.jsonl", 1)
        .says("1 of 60,001 correct, 60,000 missing; claims from `Response`");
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
    let report = folder
        .run("audit data/puzzles.jsonl --to json --fill more.csv", 1)
        .records()
        .remove(0);
    assert_eq!(
        (&report["dungeons"], &report["caught"]["greedy"]),
        (&6.into(), &3.into())
    );
    assert!(
        folder
            .run("audit data/puzzles.jsonl more.csv", 0)
            .out
            .contains("every shape is there")
    );
}

#[test]
fn pictures_keep_text_as_text_and_colour_on_terminals() {
    let folder = Folder::new();
    folder.write(
        "in.jsonl",
        "[[1]]\n{\"id\":\"<b>\\u001b\",\"grid\":[[-2,-3],[4,-1]]}\n",
    );
    let show = |to| {
        folder
            .command(&format!("show in.jsonl --to {to} --id <b>\x1b"))
            .output()
            .unwrap()
            .stdout
    };
    let [text, svg] = ["text", "svg"].map(|to| String::from_utf8(show(to)).unwrap());
    assert!(text.contains("With 2 he dies in row 1, column 1") && !text.contains('\x1b'));
    assert!(svg.contains("&lt;b&gt;") && !svg.contains("<b>") && !svg.contains('\x1b'));
    let png = png::Decoder::new(std::io::Cursor::new(show("png")))
        .read_info()
        .unwrap();
    assert!(png.info().width > 300);
    folder.run("show in.jsonl --id 3", 2).says("`3`");
}
