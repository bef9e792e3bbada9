//! Plans, templates, shards that share a folder, and leaks.

use super::*;

const PLAN: &str = r#"seed = 3
count = 40

[[part]]
name = "small"
size = "2x3"

[[part]]
name = "hard | er"
count = 25
size = "4x5"
tier = "medium"
messages = true
"#;
const SPLIT: &str = "--splits train=0.7,test=0.3 --to jsonl";

fn with_plan() -> Folder {
    let folder = Folder::new();
    folder.write("plan.toml", PLAN);
    folder
}

/// The records of all files of a data set, sorted.
fn records_in(folder: &Folder, set: &str) -> Vec<String> {
    let mut records = Vec::new();
    for name in folder.list(&format!("{set}/data")) {
        let text = folder.read(&format!("{set}/data/{name}"));
        records.extend(text.lines().map(str::to_owned));
    }
    records.sort();
    records
}

/// What a card says of the parts.
fn scores_in(folder: &Folder, set: &str) -> String {
    let card = folder.read(&format!("{set}/README.md"));
    card[card.find("## Parts").unwrap()..card.find("## Fields").unwrap()].to_owned()
}

#[test]
fn a_part_does_not_change_when_others_do() {
    let folder = with_plan();
    let whole = folder.run("generate --plan plan.toml", 0);
    let ids = whole.column("id");
    assert_eq!(ids.len(), 65);
    assert_eq!([&ids[39], &ids[40]], ["small-40", "hard | er-1"]);

    let twin = "[[part]]\nname = 'twin'\nsize = '2x3'\nrate = true\n\n[[part]]";
    folder.write("grown.toml", PLAN.replacen("[[part]]", twin, 1));
    let grown = folder.run("generate --plan grown.toml", 0);
    assert!(grown.out.ends_with(&whole.out));
    assert_ne!(grown.column("grid")[0], whole.column("grid")[0]);

    let with_name = |name| {
        folder.write("accent.toml", PLAN.replace("small", name));
        folder.run("generate --plan accent.toml", 0).out
    };
    assert_eq!(with_name("caf\u{e9}"), with_name("cafe\u{301}"));

    let reseeded = folder.run("generate --plan plan.toml --seed 4", 0);
    assert_ne!(reseeded.column("grid")[0], whole.column("grid")[0]);
}

#[test]
fn the_shards_of_a_plan_are_the_whole_in_any_format() {
    let folder = Folder::new();
    // The second shard starts with the second part.
    folder.write(
        "plan.toml",
        PLAN.replace("messages", "distinct").replace("25", "80"),
    );
    for format in ["jsonl", "matrix"] {
        let generate = format!("generate --plan plan.toml --to {format}");
        let shard = |k| folder.run(&format!("{generate} --shard {k}/3"), 0).out;
        assert_eq!([1, 2, 3].map(shard).concat(), folder.run(&generate, 0).out);
    }
}

#[test]
fn a_fault_in_a_plan_names_its_line_before_anything_is_written() {
    let folder = Folder::new();
    folder.write("typo.jinja", "Rows:\n{{ rwos }}");
    let faults = [
        ("tier =", "teir =", "plan.toml:12: `teir`: no such key"),
        (
            "medium",
            "meduim",
            "plan.toml:12: `tier`: no tier is called `meduim`",
        ),
        (
            "= 25",
            "= -25",
            "plan.toml:10: `count`: this must be a whole number",
        ),
        (
            "\"4x5\"",
            "4x5",
            "plan.toml:11: `size = 4x5` is not valid TOML",
        ),
        (
            "true",
            "'yes'",
            "plan.toml:13: `messages`: this must be true or false",
        ),
        (
            "hard | er",
            "small",
            "plan.toml:9: another part is called `small`",
        ),
        ("count = 40", "", "plan.toml:4: this part has no `count`"),
        (
            "seed = 3",
            "edition = 1",
            "plan.toml:1: `edition`: a plan is always",
        ),
        (
            "4x5",
            "1x5",
            "plan.toml:8: the part `hard | er`: this goal is impossible",
        ),
        (
            "messages = true",
            "exclude = 'gone.csv'",
            "plan.toml:13: `exclude`: gone.csv",
        ),
        (
            "messages = true",
            "template = 'typo.jinja'",
            "typo.jinja:2: undefined value",
        ),
    ];
    for (right, wrong, message) in faults {
        folder.write("plan.toml", PLAN.replace(right, wrong));
        let run = folder.run("generate --plan plan.toml", 2);
        run.says(message);
        assert_eq!(run.out, "");
        folder.run("generate --plan plan.toml -o set/", 2);
        assert!(!folder.path("set").exists());
    }
}

#[test]
fn a_plan_is_read_as_windows_saves_it_and_finds_its_files_beside_it() {
    let folder = Folder::new();
    let text = format!("\u{feff}template = 'q.txt'\n{PLAN}").replace('\n', "\r\n");
    let utf16 = Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    folder.write("course/plan.toml", utf16);
    folder.write(
        "course/q.txt",
        b"Gr\xf6\xdfe {{ rows }}\r\n{{ id }} <{{ part }}>\r\n",
    );
    let questions = folder
        .run("generate --plan course/plan.toml", 0)
        .column("question");
    assert_eq!(questions[1], "Größe 2\nsmall-2 <small>");
    folder
        .run("generate --plan course/plan.toml -o course/q.txt", 2)
        .says("this is an input");
}

#[test]
fn a_card_scores_each_part_once_however_often_the_run_is_resumed() {
    let folder = with_plan();
    let generate = format!("generate --plan plan.toml {SPLIT} -o set/");
    folder.run(&generate, 0);
    let card = folder.read("set/README.md");
    assert!(
        card.contains("| hard \\| er | 0% | 0% | 100% | 0% | 0% |"),
        "{card}"
    );
    assert!(card.contains(PLAN));

    let rated = folder.run("generate --plan plan.toml --rate", 0);
    let tiers = rated.column("tier");
    let trivial = tiers.iter().filter(|&tier| tier == "trivial").count();
    let score = format!("| `first-room` | {:.1}% | 0% |", trivial as f64 * 2.5);
    assert!(card.contains(&score), "{card}");
    let mut answers = Vec::from_iter(rated.column("min_health").iter().filter_map(Value::as_i64));
    answers[..40].sort();
    let quartiles = [0, 9, 19, 29, 39].map(|rank| answers[rank].to_string());
    assert!(card.contains(&format!("| small | {} |", quartiles.join(" | "))));

    fs::remove_file(folder.path("set/data/test-00000-of-00001.jsonl")).unwrap();
    folder.run(&generate, 0).says("1 were finished already");
    assert_eq!(folder.read("set/README.md"), card);
    let manifest = folder.read("set/.dungeondp.json");
    assert!(manifest.contains(r#""dungeons": 40"#), "{manifest}");

    folder.write("plan.toml", format!("# A comment changes nothing.\n{PLAN}"));
    folder.run(&generate, 0);
    folder.write("plan.toml", PLAN.replace("25", "26"));
    folder.run(&generate, 2).says("has changed");
}

#[test]
fn shards_share_a_folder_and_the_last_writes_the_card() {
    let folder = with_plan();
    folder.run(&format!("generate --plan plan.toml {SPLIT} -o whole/"), 0);
    let shard = |part: &str| format!("generate --plan plan.toml --shard {part} {SPLIT} -o set/");
    folder.write("set/.dungeondp-tmp-shard-3/data/.dungeondp-tmp-left", "");
    folder.run(&shard("3/4"), 0).says("waits for 3 more shards");
    assert!(!folder.path("set/README.md").exists());
    folder.run(&shard("1/2"), 2).says("other options");

    let others = ["1/4", "2/4", "4/4"].map(|part| {
        let mut command = folder.command(&format!("{} -q", shard(part)));
        command.spawn().unwrap()
    });
    for mut other in others {
        assert!(other.wait().unwrap().success());
    }
    assert_eq!(records_in(&folder, "set"), records_in(&folder, "whole"));
    assert_eq!(scores_in(&folder, "set"), scores_in(&folder, "whole"));
    assert_eq!(folder.list("set/data").len(), 8);
    assert!(!folder.list("set").concat().contains("tmp"));
}

/// The first release gave each shard a folder of its own.
#[test]
fn a_shard_that_was_begun_alone_is_finished_alone() {
    let folder = Folder::new();
    let options = "--count 30 --size 2x3 --seed 5 --family balanced --min -1000 --max 1000 \
        --shard 2/3 --splits train=1 --to jsonl";
    let manifest = format!(r#"{{"format":1,"seed":"5","options":"{options}","files":{{}}}}"#);
    folder.write("set/.dungeondp.json", manifest);
    folder.run(&format!("generate {options} -o set/"), 0);
    assert_eq!(folder.list("set/data"), ["train-00000-of-00001.jsonl"]);
    assert!(folder.read("set/README.md").contains("--shard 2/3"));
}

#[test]
fn what_audit_calls_leaked_is_what_exclude_keeps_out() {
    let folder = Folder::new();
    folder.run(
        "generate --count 50 --size 8x8 --seed 1 -o train.parquet",
        0,
    );
    let generate = "generate --count 80 --size 6x6 --seed 1";
    let leaked = |options: &str| {
        folder.run(&format!("{generate} {options} -o test.jsonl"), 0);
        let mut audit = folder.command("audit test.jsonl --against train.parquet --to json");
        let report = Run::of(&mut audit).only_record();
        assert!(report["leaked"] == 0 || report["passes"] == false);
        report["leaked"].clone()
    };
    assert_eq!(leaked(""), 50);
    let before = folder.read("test.jsonl");
    assert_eq!(leaked("--exclude train.parquet"), 0);
    assert!(
        before
            .lines()
            .skip(50)
            .eq(folder.read("test.jsonl").lines().skip(50))
    );
    assert_eq!(leaked("--exclude train.parquet --distinct"), 0);
    assert_eq!(leaked("--edition 2"), 0);

    folder.write("bad.jsonl", "[[1]]\n[[1],[2,3]]\n");
    folder
        .run("audit test.jsonl --against bad.jsonl", 2)
        .says("bad.jsonl:2");
    folder.write("all.jsonl", "[[-1]]\n[[0]]\n");
    let tiny = "generate --size 1 --min -1 --max 0 --seed 1 --exclude all.jsonl";
    folder.run(tiny, 2).says("rules out all");
    folder
        .run(&format!("{tiny} --distinct"), 2)
        .says("--exclude");
    folder
        .run(&format!("{tiny} -o all.jsonl"), 2)
        .says("this is an input");
}

#[test]
fn convert_words_its_own_grids_and_keeps_their_fields() {
    let folder = Folder::new();
    let record = r#"{"id":"a","dungeon":[[-2,5],[-7,-9]],"level":3,"answer":"old"}"#;
    folder.write("mine.jsonl", record);
    folder.write(
        "q.jinja",
        "{{ id }} {{ level + 1 }} {{ grid|tojson }} {{ route }}",
    );
    let convert = "convert mine.jsonl --template q.jinja";
    let record = folder
        .run(&format!("{convert} --messages"), 0)
        .only_record();
    let question = record["question"].as_str().unwrap();
    assert_eq!(question.replace(", ", ","), "a 4 [[-2,5],[-7,-9]] RD");
    assert_eq!([&record["answer"], &record["input_answer"]], ["7", "old"]);
    assert_eq!(record["messages"][1]["content"], record["solution"]);

    folder.run(&format!("{convert} --messages -o chat.parquet"), 0);
    let read_back = folder.run("convert chat.parquet", 0).only_record();
    assert_eq!(read_back["messages"], record["messages"]);
    let request = folder.run(&format!("{convert} --to openai-batch --model m"), 0);
    assert_eq!(
        request.only_record()["body"]["messages"][0],
        record["messages"][0]
    );
    folder
        .run(&format!("{convert} --to npy"), 2)
        .says("no place");

    folder.write("q.jinja", "\n{{ levle }}");
    let run = folder.run(convert, 2);
    run.says("q.jinja:2: undefined value");
    run.says("mine.jsonl:1");
}

#[test]
fn a_worked_solution_in_a_chat_never_passes_for_a_reply() {
    let folder = Folder::new();
    let generate = "generate --edition 2 --count 9 --size 3x3 --seed 1 --messages";
    for name in ["set.jsonl", "set.csv", "set.parquet"] {
        folder.run(&format!("{generate} -o {name}"), 0);
        folder.run(&format!("grade {name}"), 0).says("labels from");
    }
    let replies = folder
        .read("set.jsonl")
        .replace(r#""solution":"#, r#""worked":"#);
    folder.write("replies.jsonl", replies);
    folder
        .run("grade replies.jsonl", 0)
        .says("9 of 9 correct; replies from `messages`");
}

#[test]
fn no_transpose_is_in_another_split() {
    let folder = Folder::new();
    let generate = "generate --edition 2 --seed 1 --size 2x2 --min -3 --max 3 --family uniform";
    folder.run(
        &format!("{generate} --count 1000 --distinct {SPLIT} -o set/"),
        0,
    );
    let [test, train] = ["test", "train"].map(|s| format!("set/data/{s}-00000-of-00001.jsonl"));
    let mut audit = folder.command(&format!("audit {test} --against {train} --to json"));
    let report = Run::of(&mut audit).only_record();
    assert_eq!(report["leaked"], 0);
    assert!((240..360).contains(&report["dungeons"].as_u64().unwrap()));
}

#[test]
fn a_solution_is_of_the_edition_that_drew_the_cells() {
    let folder = Folder::new();
    let run = folder.run("generate --seed 1 --no-shortcuts --size 4 --messages", 0);
    assert!(run.out.contains("row 4, column 4: max(1, "));
    assert!(!run.err.contains("warning"));
    folder
        .run("generate --seed 1 --messages", 0)
        .says("give --edition 2");
}

#[test]
fn what_would_check_or_ask_nothing_is_refused() {
    let folder = Folder::new();
    folder.write("set.jsonl", r#"{"grid":[[-1]],"gold":2}"#);
    folder.write("empty.jsonl", "");
    folder.write("single.jinja", "Solve {grid}");
    folder.write("plan.toml", PLAN.replace("[[part]]", "[[parts]]"));
    let refusals = [
        ("audit set.jsonl --claim glod", "the field `glod`"),
        ("audit set.jsonl --claim glod", "`gold`"),
        ("audit set.jsonl --against empty.jsonl", "names no dungeon"),
        (
            "convert set.jsonl --template single.jinja",
            "names no field",
        ),
        ("generate --plan plan.toml", "did you mean [[part]]"),
    ];
    for (arguments, message) in refusals {
        folder.run(arguments, 2).says(message);
    }
}

#[test]
fn a_part_can_clear_the_default_tier() {
    let folder = with_plan();
    let cleared = PLAN.replace("size = \"2x3\"", "size = '2x3'\ntier = 'any'");
    folder.write("cleared.toml", format!("tier = 'easy'\n{cleared}"));
    let records = |plan: &str| folder.run(&format!("generate --plan {plan}"), 0).out;
    assert_eq!(records("cleared.toml"), records("plan.toml"));
}
