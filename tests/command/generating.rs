//! `generate`.

use super::*;

const DATA_SET: &str =
    "generate --count 300 --size 2x3 --seed 5 --splits train=0.8,test=0.2 --to jsonl -o set/";

#[test]
fn the_bytes_do_not_depend_on_threads_kernel_or_shards() {
    let folder = Folder::new();
    let made = |more: &str| {
        folder.run(&format!("generate --count 3001 --size 1-9x2-9 --min -3 --seed 5 --rate --distinct {more}"), 0).out
    };
    let whole = made("");
    assert!(whole == made("-j 1") && whole == made("-j 5 --kernel scalar"));
    assert!(
        whole
            == ["1/3", "2/3", "3/3"]
                .map(|shard| made(&format!("--shard {shard}")))
                .concat()
    );
}

#[test]
fn a_drawn_seed_is_printed_and_repeats_the_run() {
    let folder = Folder::new();
    let first = folder.run("generate -q", 0);
    assert_eq!(
        folder
            .run(
                &format!(
                    "generate {}",
                    &first.err[first.err.find("--seed").unwrap()..]
                ),
                0
            )
            .out,
        first.out
    );
}

#[test]
fn a_worked_solution_is_graded_correct() {
    let folder = Folder::new();
    let replies = folder
        .run(
            "generate --count 50 --size 1-5x1-5 --seed 1 --prompt --route",
            0,
        )
        .out
        .replace("\"solution\":", "\"response\":");
    folder.write("replies.jsonl", replies);
    folder
        .run("grade replies.jsonl", 0)
        .says("50 of 50 correct; claims from `response`");
}

#[test]
fn a_data_set_is_finished_and_never_mixed() {
    let (folder, test) = (Folder::new(), "set/data/test-00000-of-00001.jsonl");
    folder.run(DATA_SET, 0);
    let (whole, card) = (folder.read(test), folder.read("set/README.md"));
    let modified = || {
        folder
            .path("set/data/train-00000-of-00001.jsonl")
            .metadata()
            .unwrap()
            .modified()
            .unwrap()
    };
    let before = modified();

    folder.write(test, &whole[..100]);
    folder.write("set/data/.dungeondp-tmp-left", "by a killed run");
    folder.run(DATA_SET, 0).says("1 were finished already");
    assert_eq!(
        (
            folder.read(test),
            folder.read("set/README.md"),
            modified(),
            folder.list("set/data").len()
        ),
        (whole, card, before, 2)
    );
    folder
        .run(&DATA_SET.replace("300", "301"), 2)
        .says("other options");
    folder
        .run(&DATA_SET.replace("set/", "data/"), 2)
        .says("other files");
}

/// A folder that a release has begun must be finished by every later one.
#[test]
fn a_manifest_of_format_1_is_taken_up() {
    let folder = Folder::new();
    let options = "--count 300 --size 2x3 --seed 5 --family balanced --min -1000 --max 1000 --splits \
        train=0.8,test=0.2 --to jsonl";
    folder.write(
        "set/.dungeondp.json",
        format!(r#"{{"format":1,"seed":"5","options":"{options}","files":{{}}}}"#),
    );
    folder
        .run(&DATA_SET.replace("--seed 5", ""), 0)
        .says("train 240, test 60");
}
