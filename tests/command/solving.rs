//! `solve`, `convert` and `stress`.

use super::*;

/// `m.csv` of `m.csv --to matrix`.
fn file_of(target: &str) -> &str {
    target.split(' ').next().unwrap()
}

#[test]
fn every_sample_gives_its_answers() {
    let folder = Folder::new();
    for name in [
        "puzzles.jsonl",
        "puzzles.csv",
        "puzzles.parquet",
        "matrices.csv",
        "judge.in",
        "pasted.txt",
        "arrays.npy",
    ] {
        let run = folder.run(&format!("solve data/{name} --verify"), 0);
        assert_eq!(run.column("min_health"), ANSWERS, "{name}");
    }
    let labelled = "data/puzzles.jsonl data/puzzles.csv data/puzzles.parquet \
        data/judge.in data/pasted.txt";
    folder.run(&format!("grade {labelled}"), 0);
}

#[test]
fn every_format_keeps_the_cells() {
    let folder = Folder::new();
    let grids = folder.run("convert data/puzzles.jsonl", 0).column("grid");
    for target in [
        "a.json",
        "a.csv.gz",
        "a.tsv",
        "a.jsonl.zst",
        "a.parquet",
        "m.csv --to matrix",
        "j.txt --to judge",
        "c/ --to cases",
    ] {
        folder.run(&format!("convert data/puzzles.jsonl -o {target}"), 0);
        let read_back = folder.run(&format!("convert {}", file_of(target)), 0);
        assert_eq!(read_back.column("grid"), grids, "{target}");
    }
    folder.write("old.npy", "old");
    folder
        .run("convert data/puzzles.jsonl -o old.npy", 2)
        .says("one size");
    assert_eq!(folder.read("old.npy"), "old");
}

#[test]
fn kept_fields_stay_text_and_never_clash() {
    let folder = Folder::new();
    let records = [
        r#"{"id":"=1+1","grid":[[-1]],"min_health":9}"#,
        r#"{"id":-5,"grid":[[-2]],"late":"\u001b[2J"}"#,
    ];
    folder.write("in.jsonl", lines(&records));
    folder.run("solve in.jsonl --keep -o out.csv", 0);
    let expected = [
        "id,rows,cols,min_health,grid,input_min_health,extra,line,error",
        r#"'=1+1,1,1,2,"[[-1]]",9,,,"#,
        r#"-5,1,1,3,"[[-2]]",,"{""late"":""\u001b[2J""}",,"#,
    ];
    assert_eq!(folder.read("out.csv"), lines(&expected));
    assert_eq!(folder.run("solve out.csv", 0).column("id"), ["=1+1", "-5"]);
    let table = folder.run("solve in.jsonl --keep --to table", 0).out;
    assert!(!table.contains('\x1b'));
}

#[test]
fn bad_records_are_counted_saved_or_end_the_run() {
    let folder = Folder::new();
    let bad = lines(&[r#"{"id":"x","grid":[[1],[2,3]]}"#; 101]);
    folder.write("in.jsonl", format!("[[-1]]\n{bad}[]\n"));
    let run = folder.run("solve in.jsonl --rejects bad.jsonl", 1);
    run.says("Solved 2 dungeons (1 cell)");
    run.says("101 bad records, of which the first 100 are shown; 1 with no rooms");
    assert_eq!(run.records().len(), 103);
    assert_eq!(run.err.matches("error: in.jsonl:").count(), 100);
    assert_eq!(folder.read("bad.jsonl"), bad);

    folder.write("out.jsonl", "old");
    folder.run("solve in.jsonl --fail-fast -o out.jsonl", 1);
    assert_eq!(folder.read("out.jsonl"), "old");
    let stopped = folder.run("solve in.jsonl --fail-fast", 1);
    assert_eq!(stopped.records().len(), 2);
}

#[test]
fn a_grid_past_the_budget_gives_one_result_from_every_source() {
    let folder = Folder::new();
    let options = "--size 1100x1500 --seed 3 --family harsh";
    let stress = format!("stress {options} --route --verify");
    let expected = folder.run(&stress, 0).only_record();
    for target in [
        "a.npy",
        "a.npy.zst",
        "a.jsonl",
        "a.csv --to matrix",
        "b.csv.zst --to matrix",
    ] {
        folder.run(&format!("generate {options} -o {target}"), 0);
        let solve = format!("solve {} --memory 2M", file_of(target));
        let plain = folder.run(&solve, 0).only_record();
        assert_eq!(plain["min_health"], expected["min_health"], "{target}");
        let with_route = folder.run(&format!("{solve} --route --verify"), 0);
        assert_eq!(
            with_route.only_record()["route"],
            expected["route"],
            "{target}"
        );
    }
    folder
        .run("solve a.npy --table --memory 2M", 1)
        .says("--memory");

    let without_spool = |name| {
        let mut solve = folder.command(&format!("solve {name} --route --memory 2M"));
        Run::of(solve.env("TMPDIR", "nowhere").env("TMP", "nowhere"))
    };
    without_spool("b.csv.zst").ends_with(2).says("TMPDIR");
    let from_plain_file = without_spool("a.csv").only_record();
    assert_eq!(from_plain_file["route"], expected["route"]);
}

#[test]
fn a_sweep_tries_every_kernel() {
    let sweep = "stress --sweep --size 900x1100 --seed 1 --family planted";
    let run = Folder::new().run(sweep, 0);
    assert!(run.column("agrees").iter().all(|agrees| agrees == true));
    let tried = run.column("kernel");
    for kernel in dungeondp::Kernel::available() {
        assert!(tried.contains(&kernel.name().into()), "{kernel}");
    }
}

#[test]
fn completions_and_the_man_page_know_every_option() {
    let folder = Folder::new();
    let script = folder.run("completions bash", 0).out;
    assert!(script.contains("--time-limit"));
    let page = folder.run("man", 0).out;
    assert!(page.contains(r"\-\-time\-limit"));
}
