//! Signals, pipes and full disks.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::{Child, Stdio};
use std::time::Duration;

use super::*;

pub fn signal(child: &Child, name: &str) {
    let script = format!("kill -s {name} {}", child.id());
    Run::of(Command::new("sh").args(["-c", &script])).ends_with(0);
}

pub fn wait_until(condition: impl Fn() -> bool) {
    for _ in 0..3000 {
        std::thread::sleep(Duration::from_millis(10));
        if condition() {
            return;
        }
    }
    panic!("waited in vain");
}

#[test]
fn a_signal_keeps_the_old_output_and_leaves_nothing() {
    let folder = Folder::new();
    folder.write("out/old.jsonl", "old");
    for name in ["INT", "TERM"] {
        let mut child = folder
            .command("solve -o out/old.jsonl")
            .stdin(Stdio::piped())
            .spawn()
            .unwrap();
        let _open_input = child.stdin.take();
        // The second file is the temporary one.
        wait_until(|| folder.list("out").len() == 2);
        signal(&child, name);
        assert_eq!(child.wait().unwrap().code(), Some(130));
        assert_eq!(folder.list("out"), ["old.jsonl"]);
        assert_eq!(folder.read("out/old.jsonl"), "old");
    }
}

#[test]
fn what_sigkill_leaves_goes_at_the_next_run() {
    let folder = Folder::new();
    for target in ["-o out/set.jsonl", "--to cases -o out/pairs/"] {
        folder.write("out/notes.txt", "");
        let generate = |count| format!("generate --count {count} --seed 1 {target}");
        let hidden = || folder.list("out").iter().any(|name| name.starts_with('.'));
        let mut child = folder.command(&generate(1_000_000_000)).spawn().unwrap();
        wait_until(hidden);
        child.kill().unwrap();
        child.wait().unwrap();
        assert!(hidden());
        folder.run(&generate(2), 0);
        assert!(!hidden());
    }
}

#[cfg(target_os = "linux")]
#[test]
fn running_out_of_memory_gets_a_message_and_leaves_nothing() {
    let folder = Folder::new();
    folder.write("out/old.jsonl", "old");
    let table = "generate --size 20000x20000 --seed 1 --table --memory 100G -j 1 -o out/old.jsonl";
    let script = format!("ulimit -d 300000; exec '{PROGRAM}' {table}");
    let run = Run::of(&mut folder.shell(&script));
    run.ends_with(2).says("the system has no memory for");
    assert_eq!(folder.list("out"), ["old.jsonl"]);
}

#[test]
fn results_appear_while_the_pipe_is_open_and_a_closed_one_ends_quietly() {
    let folder = Folder::new();
    let mut child = folder
        .command("solve -q")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut input = child.stdin.take().unwrap();
    let mut output = BufReader::new(child.stdout.take().unwrap());
    input.write_all(b"[[-4]]\n").unwrap();
    let mut line = String::new();
    output.read_line(&mut line).unwrap();
    assert!(line.contains(r#""min_health":5"#));

    drop(output);
    input.write_all(b"[[-5]]\n").unwrap();
    let run = Run::from(child.wait_with_output().unwrap());
    assert_eq!(run.ends_with(0).err, "");
}

#[test]
fn a_file_that_cannot_grow_keeps_the_old_output() {
    let folder = Folder::new();
    folder.write("out/old.jsonl", "old");
    let script =
        format!("ulimit -f 8; exec '{PROGRAM}' generate --count 9000 --seed 1 -o out/old.jsonl");
    let run = Run::of(&mut folder.shell(&script));
    run.ends_with(2).says("cannot write out/old.jsonl");
    assert_eq!(folder.list("out"), ["old.jsonl"]);
    assert_eq!(folder.read("out/old.jsonl"), "old");
}

#[test]
fn links_and_modes_are_kept_and_inputs_are_refused() {
    let folder = Folder::new();
    folder.write("real.jsonl", "old");
    fs::set_permissions(folder.path("real.jsonl"), PermissionsExt::from_mode(0o640)).unwrap();
    symlink("real.jsonl", folder.path("link.jsonl")).unwrap();
    folder.run("convert data/puzzles.csv -o link.jsonl", 0);
    assert!(folder.path("link.jsonl").is_symlink());
    assert!(folder.read("real.jsonl").contains("classic"));
    let permissions = folder.path("real.jsonl").metadata().unwrap().permissions();
    assert_eq!(permissions.mode() & 0o777, 0o640);

    for arguments in [
        "solve real.jsonl -o",
        "solve real.jsonl --rejects",
        "audit real.jsonl --fill",
        "grade data/puzzles.csv --answers real.jsonl --junit",
    ] {
        folder
            .run(&format!("{arguments} link.jsonl"), 2)
            .says("is an input");
    }
    let one_file_twice = "solve data/puzzles.csv -o real.jsonl --rejects link.jsonl";
    folder.run(one_file_twice, 2).says("two outputs");
}
