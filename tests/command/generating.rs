//! `generate`.

use super::*;

const DATA_SET: &str =
    "generate --count 300 --size 2x3 --seed 5 --splits train=0.8,test=0.2 --to jsonl -o set/";

#[test]
fn the_bytes_do_not_depend_on_threads_kernel_or_shards() {
    let folder = Folder::new();
    let generate = "generate --count 3001 --size 1-9x2-9 --min -3 --seed 5 --rate --distinct";
    let made_with = |options: &str| folder.run(&format!("{generate} {options}"), 0).out;
    let whole = made_with("");
    // Not `assert_eq!`, which would print all 3001 records twice.
    assert!(whole == made_with("-j 1"));
    assert!(whole == made_with("-j 5 --kernel scalar"));
    let shards = ["--shard 1/3", "--shard 2/3", "--shard 3/3"].map(made_with);
    assert!(whole == shards.concat());
}

#[test]
fn a_drawn_seed_is_printed_and_repeats_the_run() {
    let folder = Folder::new();
    let first = folder.run("generate -q", 0);
    let (_, seed) = first.err.split_once("--seed").unwrap();
    let second = folder.run(&format!("generate --seed {seed}"), 0);
    assert_eq!(second.out, first.out);
}

#[test]
fn a_worked_solution_is_graded_correct() {
    let folder = Folder::new();
    let generate = "generate --count 50 --size 1-5x1-5 --seed 1 --prompt --route";
    let records = folder.run(generate, 0).out;
    let replies = records.replace(r#""solution":"#, r#""response":"#);
    folder.write("replies.jsonl", replies);
    folder
        .run("grade replies.jsonl", 0)
        .says("50 of 50 correct; replies from `response`");
}

#[test]
fn a_data_set_is_finished_and_never_mixed() {
    let folder = Folder::new();
    let test = "set/data/test-00000-of-00001.jsonl";
    let train = folder.path("set/data/train-00000-of-00001.jsonl");
    let train_modified = || train.metadata().unwrap().modified().unwrap();
    folder.run(DATA_SET, 0);
    let whole_test = folder.read(test);
    let card = folder.read("set/README.md");
    let first_written = train_modified();

    folder.write(test, &whole_test[..100]);
    folder.write("set/data/.dungeondp-tmp-left", "by a killed run");
    folder.run(DATA_SET, 0).says("1 were finished already");
    assert_eq!(folder.read(test), whole_test);
    assert_eq!(folder.read("set/README.md"), card);
    assert_eq!(train_modified(), first_written);
    assert_eq!(folder.list("set/data").len(), 2);

    let another_count = DATA_SET.replace("300", "301");
    folder.run(&another_count, 2).says("other options");
    let a_full_folder = DATA_SET.replace("set/", "data/");
    folder.run(&a_full_folder, 2).says("other files");
}

#[test]
fn a_data_set_is_read_without_a_warning_about_its_card() {
    let folder = Folder::new();
    folder.run(DATA_SET, 0);
    assert_eq!(folder.run("solve set -q", 0).err, "");

    std::fs::remove_file(folder.path("set/.dungeondp.json")).unwrap();
    folder.run("solve set -q", 0).says("README.md");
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
