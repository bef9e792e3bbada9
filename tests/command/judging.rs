//! `judge`, with the real interpreters and compilers.

use std::io::Write;

use dungeondp::{Grid, reference};
use serde_json::json;

use super::faults::{signal, wait_until};
use super::*;

/// Whether the tool is there. If not, the test says so and passes, unless nothing may be skipped.
pub fn has(tool: &str) -> bool {
    let is_there = Command::new(tool)
        .arg("--version")
        .output()
        .is_ok_and(|output| output.status.success());
    if is_there {
        return true;
    }
    let may_skip = std::env::var_os("DUNGEONDP_SKIP_NOTHING").is_none();
    assert!(may_skip, "{tool} is missing");
    let message = format!("skipped a test of `judge`: {tool} is not installed\n");
    // Not `eprintln!`, which the test runner would hide.
    std::io::stderr().write_all(message.as_bytes()).unwrap();
    false
}

/// The solution is accepted as it is, and as each of `pastes` changes it.
fn accepts(file: &str, pastes: &[&dyn Fn(&str) -> String]) {
    let folder = Folder::new();
    let source = folder.read(&format!("data/solutions/right/{file}"));
    folder.write(&format!("class/plain {file}"), &source);
    for (index, paste) in pastes.iter().enumerate() {
        // As an editor on Chinese Windows saves it, and under a name that a shell would run.
        let pasted = paste(&source).replace('\n', "\r\n");
        let (saved, _, _) = encoding_rs::GBK.encode(&pasted);
        folder.write(&format!("class/$(x);{index} {file}"), saved);
    }
    let run = folder.run("judge class --time-limit 20", 0);
    assert_eq!(run.column("verdict"), vec!["accepted"; pastes.len() + 1]);
}

fn without_class(source: &str) -> String {
    let (_class_line, rest) = source.split_once('\n').unwrap();
    let members = rest.trim_end().trim_end_matches(';').trim_end_matches('}');
    members.replace("public:", "")
}

#[test]
fn a_solution_in_utf_16_is_read() {
    if !has("python3") {
        return;
    }
    let folder = Folder::new();
    let source = folder.read("data/solutions/right/solution.py");
    let marked = format!("\u{feff}{source}");
    let saved: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    folder.write("saved.py", saved);
    let run = folder.run("judge saved.py --time-limit 20", 0);
    assert_eq!(run.only_record()["verdict"], "accepted");
}

#[test]
fn python_runs_as_it_is_pasted() {
    let noisy = |source: &str| {
        source.replace(
            "        return",
            "        print('@dungeondp 0')  # 调试\n        sys.stdout.write('9')\n        return",
        )
    };
    let function = |source: &str| {
        without_class(source)
            .replace("\n    ", "\n")
            .replace("self, ", "")
            .trim_start()
            .to_owned()
    };
    if has("python3") {
        accepts("solution.py", &[&noisy, &without_class, &function]);
    }
}

#[test]
fn java_runs_as_it_is_pasted() {
    let renamed = |source: &str| {
        format!(
            "package a.b;\nimport java.util.*;\n// 地下城\npublic {}",
            source.replace("Solution", "Game")
        )
    };
    let noisy = |source: &str| {
        format!(
            "import java.util.Arrays;\n{}",
            without_class(source).replace("return", "System.out.print(9); return")
        )
    };
    if has("javac") {
        accepts("Solution.java", &[&renamed, &noisy]);
    }
}

#[test]
fn cpp_runs_as_it_is_pasted() {
    let whole_program = |source: &str| {
        format!(
            "#include <vector>\n// 地下城\n{}\nint main() {{ puts(\"9\"); }}",
            source.replace("return", "cout << 9; return")
        )
    };
    if has("g++") {
        accepts("solution.cpp", &[&whole_program, &without_class]);
    }
}

#[test]
fn javascript_runs_as_it_is_pasted() {
    let method = |source: &str| {
        source
            .replace(
                "var calculateMinimumHP = function ",
                "// 地下城\ncalculateMinimumHP",
            )
            .replace("};", "}")
    };
    let noisy = |source: &str| source.replace("return", "console.log(9); return");
    if has("node") {
        accepts("solution.js", &[&method, &noisy]);
    }
}

#[test]
fn wrong_solutions_get_a_small_counter_example() {
    let cases = [
        ("python3", "greedy.py", "wrong", json!(["greedy"])),
        ("node", "forward.js", "wrong", json!(["forward-min-need"])),
        ("javac", "Edge.java", "crashed", json!([])),
    ];
    for (tool, file, verdict, mistakes) in cases {
        if !has(tool) {
            continue;
        }
        let judge = format!("judge data/solutions/wrong/{file} --time-limit 20");
        let result = Folder::new().run(&judge, 1).only_record();
        assert_eq!(result["verdict"], verdict);
        assert_eq!(result["consistent_with"], mistakes);
        assert!(result["passed"].as_u64().unwrap() > 30, "{result}");

        let example = &result["counter_example"];
        let grid: Grid = example["grid"].to_string().parse().unwrap();
        assert_eq!(example["min_health"], reference::min_health(&grid) as i64);
        assert!(grid.rows() * grid.cols() <= 9, "{result}");
    }
}

#[test]
fn a_hopeless_solution_is_spared_the_last_cases() {
    if !has("g++") {
        return;
    }
    let judge = "judge data/solutions/slow --time-limit 0.3";
    let result = Folder::new().run(judge, 1).only_record();
    assert_eq!(result["verdict"], "timeout");
    assert!(result["skipped"].as_u64().unwrap() > 0, "{result}");
}

#[test]
fn each_failure_has_its_verdict_and_the_run_goes_on() {
    if !has("python3") {
        return;
    }
    let folder = Folder::new();
    folder.write("cases.jsonl", "[[-1]]\n[[-2]]\n[[-3]]\n");
    let answers_to_the_second_case = [
        "exec('while True: print(1)')",
        "bytearray(2 << 30)",
        "'3'",
        "3 + len(seen)",
        "3 +",
    ];
    for (index, answer) in answers_to_the_second_case.iter().enumerate() {
        let source = lines(&[
            "seen = []",
            "def calculateMinimumHP(d):",
            &format!("    answer = ({answer}) if d == [[-2]] else 1 - d[0][0]"),
            "    seen.append(d)",
            "    return answer",
        ]);
        folder.write(&format!("class/{index}.py"), source);
    }
    let judge = "judge class --cases cases.jsonl --time-limit 1.5";
    let reports = "--junit j.xml --scores s.csv --report r.html";
    let run = folder.run(&format!("{judge} {reports}"), 1);
    // Only Linux holds a program to the memory limit.
    let crash = if cfg!(target_os = "linux") {
        "crashed"
    } else {
        "malformed"
    };
    assert_eq!(
        run.column("verdict"),
        ["timeout", crash, "malformed", "wrong", "compile-error"]
    );
    assert_eq!(run.column("passed"), [2, 2, 2, 2, 0]);
    assert!(run.column("message")[3].to_string().contains("keep state"));
    assert!(folder.read("j.xml").contains(r#"tests="15" failures="7""#));
    assert!(folder.read("r.html").contains("SyntaxError"));
}

#[test]
fn a_missing_toolchain_is_not_the_submissions_fault() {
    let folder = Folder::new();
    let mut judge = folder.command("judge data/solutions/right/Solution.java");
    let run = Run::of(judge.env("PATH", "")).ends_with(2);
    run.says("javac is not installed");
    assert_eq!(run.column("verdict"), [Value::Null]);
}

#[test]
fn any_command_is_judged_and_cannot_hang_the_judge() {
    let folder = Folder::new();
    // The last case is more than a pipe holds, and none of these commands reads it.
    let long_row = format!("[[-6{}]]", ",0".repeat(100_000));
    let cases = lines(&["[[-6]]", "[[-6]]", "[[-6]]", &long_row]);
    folder.write("cases.jsonl", cases);
    let verdict = |flags: &str, script: &str| {
        let judge = format!("judge --cases cases.jsonl --time-limit 10 {flags} -- sh -c");
        let run = Run::of(folder.command(&judge).arg(script));
        run.only_record()["verdict"].clone()
    };
    let floods_and_lingers =
        "test ! -e cases.jsonl && head -c 3000000 /dev/zero >&2 && echo 7; sleep 60 &";
    let answers_each = "read count; yes 7 | head -n $count";
    assert_eq!(verdict("", floods_and_lingers), "accepted");
    assert_eq!(verdict("--many", answers_each), "accepted");
    assert_eq!(verdict("--many", "echo 7"), "malformed");
    assert_eq!(verdict("", "yes 7"), "malformed");
    assert_eq!(verdict("", "echo 7; exit 1"), "crashed");
}

#[cfg(target_os = "linux")]
#[test]
fn no_process_or_folder_outlives_ctrl_c() {
    let folder = Folder::new();
    fs::create_dir(folder.path("tmp")).unwrap();
    let script = format!(
        "sleep 60 & one=$!; setsid sleep 60 & echo $$ $one $! > '{}'; wait",
        folder.path("pids").display()
    );
    let mut child = folder
        .command("judge --time-limit 60 -- sh -c")
        .arg(script)
        .env("TMPDIR", folder.path("tmp"))
        .spawn()
        .unwrap();
    wait_until(|| folder.path("pids").exists() && folder.read("pids").ends_with('\n'));
    signal(&child, "INT");
    assert_eq!(child.wait().unwrap().code(), Some(130));
    for id in folder.read("pids").split_whitespace() {
        assert!(!Path::new("/proc").join(id).exists(), "{id} is alive");
    }
    assert!(folder.list("tmp").is_empty());
}
