//! The examples in the README and the docs.
//!
//! In a `console` block each `$` line is run, in a folder that the page's examples share. The lines after it must be
//! what it prints, with `…` for any text on a line, or alone for any lines.

use super::*;

fn line_matches(pattern: &str, line: &str) -> bool {
    match pattern.split_once('…') {
        None => pattern == line,
        Some((start, more)) => line.strip_prefix(start).is_some_and(|rest| {
            (0..=rest.len()).any(|at| rest.get(at..).is_some_and(|rest| line_matches(more, rest)))
        }),
    }
}

fn lines_match(patterns: &[&str], lines: &[&str]) -> bool {
    match (patterns, lines) {
        (["…", rest @ ..], _) => {
            (0..=lines.len()).any(|skipped| lines_match(rest, &lines[skipped..]))
        }
        ([pattern, patterns @ ..], [line, lines @ ..]) => {
            line_matches(pattern, line) && lines_match(patterns, lines)
        }
        _ => patterns.is_empty() && lines.is_empty(),
    }
}

#[test]
fn every_example_prints_what_its_page_says() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let pages = std::fs::read_dir(root.join("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let path = format!(
        "{}:{}",
        Path::new(PROGRAM).parent().unwrap().display(),
        std::env::var("PATH").unwrap()
    );
    let (mut examples, mut failures) = (0, Vec::new());
    for page in pages
        .filter(|page| page.extension().is_some_and(|extension| extension == "md"))
        .chain([root.join("README.md")])
    {
        let (text, folder) = (std::fs::read_to_string(&page).unwrap(), Folder::new());
        let blocks = text
            .split("```console")
            .skip(1)
            .map(|rest| rest.split_once("\n```").unwrap().0);
        for example in blocks.flat_map(|block| block.split("\n$ ").skip(1)) {
            let lines: Vec<_> = example.lines().collect();
            if lines[0].contains("solutions/") && !super::judging::has("python3") {
                continue;
            }
            let script = format!(
                "exec 2>&1; {}",
                lines[0].replace("cargo run --release --", "dungeondp")
            );
            let run = Run::from(
                Command::new("sh")
                    .args(["-c", &script])
                    .env("PATH", &path)
                    .current_dir(&folder.0)
                    .output()
                    .unwrap(),
            );
            if !lines_match(&lines[1..], &Vec::from_iter(run.out.lines())) {
                failures.push(format!("{}: $ {}\n{}", page.display(), lines[0], run.out));
            }
            examples += 1;
        }
    }
    assert!(
        failures.is_empty() && examples > 20,
        "{examples} examples:\n{}",
        failures.join("\n")
    );
}
