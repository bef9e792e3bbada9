//! Signals, pipes and full disks.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::{Child, Stdio};

use super::*;

pub fn signal(child: &Child, name: &str) {
    assert!(
        Command::new("sh")
            .args(["-c", &format!("kill -s {name} {}", child.id())])
            .status()
            .unwrap()
            .success()
    );
}

pub fn wait_until(condition: impl Fn() -> bool) {
    let is_met = (0..3000).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(10));
        condition()
    });
    assert!(is_met, "waited in vain");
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
        wait_until(|| folder.list("out").len() == 2);
        signal(&child, name);
        assert_eq!(child.wait().unwrap().code(), Some(130));
        assert_eq!(
            (folder.list("out"), folder.read("out/old.jsonl")),
            (vec!["old.jsonl".to_owned()], "old".to_owned())
        );
    }
}

#[test]
fn results_appear_while_the_pipe_is_open_and_a_closed_one_ends_quietly() {
    let mut child = Folder::new()
        .command("solve -q")
        .current_dir("/")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut input, mut line) = (child.stdin.take().unwrap(), String::new());
    input.write_all(b"[[-4]]\n").unwrap();
    BufReader::new(child.stdout.take().unwrap())
        .read_line(&mut line)
        .unwrap();
    assert!(line.contains("\"min_health\":5"));
    input.write_all(b"[[-5]]\n").unwrap();
    assert_eq!(
        Run::from(child.wait_with_output().unwrap())
            .ends_with(0)
            .err,
        ""
    );
}

#[test]
fn a_file_that_cannot_grow_keeps_the_old_output() {
    let folder = Folder::new();
    folder.write("out/old.jsonl", "old");
    let script =
        format!("ulimit -f 8; exec '{PROGRAM}' generate --count 9000 --seed 1 -o out/old.jsonl");
    let run = Run::from(
        Command::new("sh")
            .args(["-c", &script])
            .current_dir(&folder.0)
            .output()
            .unwrap(),
    );
    run.ends_with(2).says("cannot write out/old.jsonl");
    assert_eq!(
        (
            folder.list("out").len(),
            folder.read("out/old.jsonl").as_str()
        ),
        (1, "old")
    );
}

#[test]
fn links_and_modes_are_kept_and_inputs_are_refused() {
    let folder = Folder::new();
    folder.write("real.jsonl", "old");
    std::fs::set_permissions(folder.path("real.jsonl"), PermissionsExt::from_mode(0o640)).unwrap();
    symlink("real.jsonl", folder.path("link.jsonl")).unwrap();
    folder.run("convert data/puzzles.csv -o link.jsonl", 0);
    assert!(
        folder.path("link.jsonl").is_symlink() && folder.read("real.jsonl").contains("classic")
    );
    assert_eq!(
        folder
            .path("real.jsonl")
            .metadata()
            .unwrap()
            .permissions()
            .mode()
            & 0o777,
        0o640
    );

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
    folder
        .run(
            "solve data/puzzles.csv -o real.jsonl --rejects link.jsonl",
            2,
        )
        .says("two outputs");
}
