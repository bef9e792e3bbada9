//! The examples in the README and the docs.
//!
//! In a `console` block each `$` line is run, in a folder that the page's examples share. The lines
//! after it must be what it prints, with `…` for any text on a line, or alone for any lines.

use super::*;

fn line_matches(pattern: &str, line: &str) -> bool {
    let Some((start, after_gap)) = pattern.split_once('…') else {
        return pattern == line;
    };
    let Some(rest) = line.strip_prefix(start) else {
        return false;
    };
    (0..=rest.len())
        .filter(|&gap| rest.is_char_boundary(gap))
        .any(|gap| line_matches(after_gap, &rest[gap..]))
}

fn lines_match(patterns: &[&str], lines: &[&str]) -> bool {
    let Some((&pattern, more_patterns)) = patterns.split_first() else {
        return lines.is_empty();
    };
    if pattern == "…" {
        return (0..=lines.len()).any(|skipped| lines_match(more_patterns, &lines[skipped..]));
    }
    let Some((line, more_lines)) = lines.split_first() else {
        return false;
    };
    line_matches(pattern, line) && lines_match(more_patterns, more_lines)
}

fn pages() -> Vec<PathBuf> {
    let mut pages = vec![repository().join("README.md")];
    for entry in fs::read_dir(repository().join("docs")).unwrap() {
        let path = entry.unwrap().path();
        if path.extension().is_some_and(|extension| extension == "md") {
            pages.push(path);
        }
    }
    pages
}

struct Example<'a> {
    command: &'a str,
    expected: Vec<&'a str>,
}

fn examples(page: &str) -> Vec<Example<'_>> {
    let mut examples = Vec::new();
    for from_block_on in page.split("```console").skip(1) {
        let (block, _) = from_block_on.split_once("\n```").unwrap();
        for example in block.split("\n$ ").skip(1) {
            let mut lines = example.lines();
            examples.push(Example {
                command: lines.next().unwrap(),
                expected: lines.collect(),
            });
        }
    }
    examples
}

/// What a terminal would show: standard output and standard error together.
fn printed_by(command: &str, folder: &Folder) -> String {
    let program_folder = Path::new(PROGRAM).parent().unwrap();
    let usual_path = std::env::var("PATH").unwrap();
    let path = format!("{}:{usual_path}", program_folder.display());
    let command = command.replace("cargo run --release --", "dungeondp");
    let mut shell = folder.shell(&format!("exec 2>&1; {command}"));
    Run::of(shell.env("PATH", path)).out
}

#[test]
fn every_example_prints_what_its_page_says() {
    let mut examples_run = 0;
    let mut failures = Vec::new();
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap();
        let folder = Folder::new();
        for Example { command, expected } in examples(&text) {
            if command.contains("solutions/") && !judging::has("python3") {
                continue;
            }
            let printed = printed_by(command, &folder);
            let lines: Vec<_> = printed.lines().collect();
            if !lines_match(&expected, &lines) {
                failures.push(format!("{}: $ {command}\n{printed}", page.display()));
            }
            examples_run += 1;
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    assert!(examples_run > 20, "only {examples_run} examples");
}
