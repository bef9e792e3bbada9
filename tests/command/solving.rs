//! `solve`, `convert` and `stress`.

use super::*;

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
        assert_eq!(
            folder
                .run(&format!("solve data/{name} --verify"), 0)
                .column("min_health"),
            ANSWERS,
            "{name}"
        );
    }
    folder.run("grade data/puzzles.jsonl data/puzzles.csv data/puzzles.parquet data/judge.in data/pasted.txt", 0);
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
        assert_eq!(
            folder
                .run(&format!("convert {}", target.split(' ').next().unwrap()), 0)
                .column("grid"),
            grids,
            "{target}"
        );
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
    folder.write(
        "in.jsonl",
        "{\"id\":\"=1+1\",\"grid\":[[-1]],\"min_health\":9}\n{\"id\":-5,\"grid\":[[-2]],\"late\":\"\\u001b[2J\"}\n",
    );
    folder.run("solve in.jsonl --keep -o out.csv", 0);
    let expected = "id,rows,cols,min_health,grid,input_min_health,extra,line,error\n\
        '=1+1,1,1,2,\"[[-1]]\",9,,,\n-5,1,1,3,\"[[-2]]\",,\"{\"\"late\"\":\"\"\\u001b[2J\"\"}\",,\n";
    assert_eq!(folder.read("out.csv"), expected);
    assert_eq!(folder.run("solve out.csv", 0).column("id"), ["=1+1", "-5"]);
    assert!(
        !folder
            .run("solve in.jsonl --keep --to table", 0)
            .out
            .contains('\x1b')
    );
}

#[test]
fn bad_records_are_counted_saved_or_end_the_run() {
    let (folder, bad) = (
        Folder::new(),
        "{\"id\":\"x\",\"grid\":[[1],[2,3]]}\n".repeat(101),
    );
    folder.write("in.jsonl", format!("[[-1]]\n{bad}[]\n"));
    let run = folder.run("solve in.jsonl --rejects bad.jsonl", 1);
    run.says("Solved 2 dungeons (1 cell)");
    run.says("101 bad records, of which the first 100 are shown; 1 with no rooms");
    assert_eq!(
        (
            run.records().len(),
            run.err.matches("error: in.jsonl:").count(),
            folder.read("bad.jsonl")
        ),
        (103, 100, bad)
    );

    folder.write("out.jsonl", "old");
    folder.run("solve in.jsonl --fail-fast -o out.jsonl", 1);
    assert_eq!(
        (
            folder.read("out.jsonl").as_str(),
            folder.run("solve in.jsonl --fail-fast", 1).records().len()
        ),
        ("old", 2)
    );
}

#[test]
fn a_grid_past_the_budget_gives_one_result_from_every_source() {
    let (folder, options) = (Folder::new(), "--size 1100x1500 --seed 3 --family harsh");
    let expected = folder
        .run(&format!("stress {options} --route --verify"), 0)
        .records()
        .remove(0);
    for target in [
        "a.npy",
        "a.npy.zst",
        "a.jsonl",
        "a.csv --to matrix",
        "b.csv.zst --to matrix",
    ] {
        folder.run(&format!("generate {options} -o {target}"), 0);
        let solve = |flags| {
            format!(
                "solve {} --memory 2M {flags}",
                target.split(' ').next().unwrap()
            )
        };
        assert_eq!(
            folder.run(&solve(""), 0).column("min_health"),
            [expected["min_health"].clone()],
            "{target}"
        );
        assert_eq!(
            folder.run(&solve("--route --verify"), 0).column("route"),
            [expected["route"].clone()],
            "{target}"
        );
    }
    folder
        .run("solve a.npy --table --memory 2M", 1)
        .says("--memory");

    let without_spool = |name| {
        Run::from(
            folder
                .command(&format!("solve {name} --route --memory 2M"))
                .envs([("TMPDIR", "nowhere"), ("TMP", "nowhere")])
                .output()
                .unwrap(),
        )
    };
    without_spool("b.csv.zst").ends_with(2).says("TMPDIR");
    assert_eq!(
        without_spool("a.csv").column("route"),
        [expected["route"].clone()]
    );
}

#[test]
fn a_sweep_tries_every_kernel() {
    let run = Folder::new().run(
        "stress --sweep --size 900x1100 --seed 1 --family planted",
        0,
    );
    assert!(run.column("agrees").iter().all(|agrees| agrees == true));
    assert!(
        dungeondp::Kernel::available()
            .iter()
            .all(|kernel| run.column("kernel").contains(&kernel.name().into()))
    );
}

#[test]
fn completions_and_the_man_page_know_every_option() {
    let folder = Folder::new();
    assert!(
        folder
            .run("completions bash", 0)
            .out
            .contains("--time-limit")
    );
    assert!(
        folder
            .run("man", 0)
            .out
            .replace('\\', "")
            .contains("--time-limit")
    );
}
