//! Progress where standard error is no terminal.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use super::*;

#[test]
fn progress_is_logged_as_plain_lines_while_the_run_lasts() {
    let folder = Folder::new();
    let mut child = folder
        .command("solve --progress -o out.jsonl")
        .stdin(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut input = child.stdin.take().unwrap();
    let stderr = BufReader::new(child.stderr.take().unwrap());
    let mut log = stderr.lines().map(Result::unwrap);

    // The open pipe keeps the run going until a line has counted both dungeons.
    input.write_all(b"[[-4]]\n[[-5]]\n").unwrap();
    let counts_both = |line: &String| line.starts_with("progress: 2 dungeons, ");
    let line = log.by_ref().take(6).find(counts_both).unwrap();
    assert!(!line.contains(char::is_control), "{line:?}");

    drop(input);
    assert!(log.any(|line| line.starts_with("Solved 2 dungeons")));
    assert!(child.wait().unwrap().success());
}
