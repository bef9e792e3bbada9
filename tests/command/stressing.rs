//! Checkpoints, and the user's own solver.

use super::faults::wait_until;
use super::*;

/// A solver for `stress -- COMMAND`, with `flaw` applied to its answer.
fn solver(flaw: &str) -> String {
    format!(
        "NR == 1 {{ rows = $1; cols = $2; next }}
        {{ for (c = 1; c <= cols; c++) cell[NR - 1, c] = $c }}
        END {{
            for (c = 1; c <= cols + 1; c++) need[c] = 1e15
            need[cols] = 1
            for (r = rows; r >= 1; r--) for (c = cols; c >= 1; c--) {{
                n = (need[c] < need[c + 1] ? need[c] : need[c + 1]) - cell[r, c]
                need[c] = n < 1 ? 1 : n
            }}
            print need[1] {flaw}
        }}"
    )
}

#[test]
fn a_killed_run_goes_on_and_any_other_is_refused() {
    let folder = Folder::new();
    let stress = "stress --size 3000x2000 --family harsh --seed 1 --kernel scalar";
    let whole = folder.run(stress, 0).only_record();

    let saved = format!("{stress} --checkpoint run.ckpt --checkpoint-every 0.001");
    let mut child = folder.command(&saved).spawn().unwrap();
    wait_until(|| folder.path("run.ckpt").exists());
    child.kill().unwrap();
    child.wait().unwrap();

    for other in ["--edition 2", "--min -999"] {
        folder
            .run(&format!("{saved} {other}"), 2)
            .says("another run");
    }
    let resumed = folder.run(&format!("{saved} --verify"), 0);
    resumed.says("Going on from the checkpoint");
    assert_eq!(resumed.only_record()["min_health"], whole["min_health"]);
    assert_eq!(folder.list("."), ["data", "run.ckpt"]);

    // Stored checkpoints are held to these words.
    let run = "stress --size 3000-3000x2000-2000 --seed 1 --family harsh --min -1000 --max 1000 --edition 1";
    assert!(folder.read("run.ckpt").contains(run));

    folder.run("stress --checkpoint run.ckpt", 2).says("--seed");
    let not_one = format!("{stress} --checkpoint data/puzzles.csv");
    folder.run(&not_one, 2).says("no checkpoint");
}

#[test]
fn solve_saves_only_one_npy_grid_and_notices_another_file() {
    let folder = Folder::new();
    let generate = |seed| format!("generate --size 300x200 --family harsh --seed {seed} -o a.npy");
    folder.run(&generate(1), 0);
    let expected = folder.run("solve a.npy", 0).out;
    for _ in 0..2 {
        assert_eq!(folder.run("solve a.npy --checkpoint c", 0).out, expected);
    }
    folder.run(&generate(2), 0);
    folder
        .run("solve a.npy --checkpoint c", 2)
        .says("another run");

    folder.run("generate --count 2 --seed 1 -o two.npy", 0);
    for input in ["two.npy", "data/puzzles.csv", "a.npy a.npy"] {
        let run = folder.run(&format!("solve {input} --checkpoint d"), 2);
        run.says("one uncompressed .npy file with one grid");
    }
    folder
        .run("solve a.npy --checkpoint a.npy", 2)
        .says("is an input");
}

#[test]
fn a_solver_of_ones_own_is_judged() {
    let folder = Folder::new();
    folder.write("right.awk", solver(""));
    folder.write("less.awk", solver("- 1"));
    let stress = "stress --size 300x250 --family valley --seed 1";

    let right = folder
        .run(&format!("{stress} -- awk -f right.awk"), 0)
        .only_record();
    assert_eq!(right["verdict"], "accepted");
    assert!(right["solver_peak_memory"].as_u64().unwrap() > 1 << 20);

    let wrong = folder
        .run(&format!("{stress} -- awk -f less.awk"), 1)
        .only_record();
    assert_eq!(wrong["verdict"], "wrong");
    assert_eq!(
        wrong["consistent_with"],
        serde_json::json!(["zero-is-alive"])
    );

    let too_wide_to_diagnose = "stress --size 2x600000 --seed 1 --memory 16M -- echo 0";
    assert_eq!(folder.run(too_wide_to_diagnose, 1).only_record()["got"], 0);

    for (command, verdict) in [
        ("-- false", "crashed"),
        ("-- cat", "malformed"),
        ("--time-limit 0.1 -- sleep 30", "timeout"),
    ] {
        let run = folder.run(&format!("{stress} {command}"), 1);
        assert_eq!(run.only_record()["verdict"], verdict);
    }
    folder
        .run(&format!("{stress} -- ./missing"), 2)
        .says("cannot start ./missing");
}

#[test]
fn a_sweep_stops_at_the_first_size_that_fails() {
    let folder = Folder::new();
    folder.write("short.awk", solver("% 32768"));
    let sweep = "stress --size 160x200 --family harsh --seed 1 --sweep -- awk -f short.awk";
    let run = folder.run(sweep, 1);
    assert_eq!(run.column("rows"), [20, 40, 80]);
    assert_eq!(run.column("verdict"), ["accepted", "accepted", "wrong"]);
    assert!(run.column("time_growth")[1].is_f64());
    run.says("first fails at 80x100");
}

#[test]
fn a_valley_defeats_the_best_total() {
    let folder = Folder::new();
    let generate = "generate --count 5 --size 200x250 --family valley --seed 1 --rate";
    for defeats in folder.run(generate, 0).column("defeats") {
        assert!(defeats.to_string().contains("forward-max-sum"), "{defeats}");
    }
}
