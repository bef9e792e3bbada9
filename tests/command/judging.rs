//! `judge`, with the real interpreters and compilers.

use std::io::Write;

use serde_json::json;

use super::faults::{signal, wait_until};
use super::*;

/// Whether the tool is there. If not, the test says so and passes, unless nothing may be skipped.
pub fn has(tool: &str) -> bool {
    let is_there = Command::new(tool)
        .arg("--version")
        .output()
        .is_ok_and(|output| output.status.success());
    if !is_there {
        assert!(
            std::env::var_os("DUNGEONDP_SKIP_NOTHING").is_none(),
            "{tool} is missing"
        );
        // Not `eprintln!`, which the test runner would hide.
        std::io::stderr()
            .write_all(format!("skipped a test of `judge`: {tool} is not installed\n").as_bytes())
            .unwrap();
    }
    is_there
}

/// The solution is accepted as it is, and as each of `pastes` changes it.
fn accepts(file: &str, pastes: &[&dyn Fn(&str) -> String]) {
    let folder = Folder::new();
    let source = folder.read(&format!("data/solutions/right/{file}"));
    folder.write(&format!("class/plain {file}"), &source);
    for (index, paste) in pastes.iter().enumerate() {
        let pasted = paste(&source).replace('\n', "\r\n");
        folder.write(
            &format!("class/$(x);{index} {file}"),
            encoding_rs::GBK.encode(&pasted).0,
        );
    }
    assert_eq!(
        folder
            .run("judge class --time-limit 20", 0)
            .column("verdict"),
        vec!["accepted"; pastes.len() + 1]
    );
}

fn without_class(source: &str) -> String {
    source
        .split_once('\n')
        .unwrap()
        .1
        .trim_end()
        .trim_end_matches(';')
        .trim_end_matches('}')
        .replace("public:", "")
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
    if has("node") {
        accepts(
            "solution.js",
            &[&method, &|source| {
                source.replace("return", "console.log(9); return")
            }],
        );
    }
}

#[test]
fn wrong_solutions_get_a_small_counter_example() {
    let cases = [
        ("python3", "greedy.py", "wrong", json!(["greedy"])),
        ("node", "forward.js", "wrong", json!(["forward-min-need"])),
        ("javac", "Edge.java", "crashed", json!([])),
    ];
    for (_, file, verdict, mistakes) in cases.into_iter().filter(|(tool, ..)| has(tool)) {
        let result = Folder::new()
            .run(
                &format!("judge data/solutions/wrong/{file} --time-limit 20"),
                1,
            )
            .records()
            .remove(0);
        let grid: dungeondp::Grid = result["counter_example"]["grid"]
            .to_string()
            .parse()
            .unwrap();
        assert_eq!(
            (&result["verdict"], &result["consistent_with"]),
            (&verdict.into(), &mistakes)
        );
        assert_eq!(
            result["counter_example"]["min_health"],
            dungeondp::reference::min_health(&grid) as i64
        );
        assert!(
            grid.rows() * grid.cols() <= 9 && result["passed"].as_u64() > Some(30),
            "{result}"
        );
    }
}

#[test]
fn a_hopeless_solution_is_spared_the_last_cases() {
    if has("g++") {
        let result = Folder::new()
            .run("judge data/solutions/slow --time-limit 0.3", 1)
            .records()
            .remove(0);
        assert!(
            result["verdict"] == "timeout" && result["skipped"].as_u64() > Some(0),
            "{result}"
        );
    }
}

#[test]
fn each_failure_has_its_verdict_and_the_run_goes_on() {
    if !has("python3") {
        return;
    }
    let folder = Folder::new();
    folder.write("cases.jsonl", "[[-1]]\n[[-2]]\n[[-3]]\n");
    let second = [
        "exec('while True: print(1)')",
        "bytearray(2 << 30)",
        "'3'",
        "3 + len(seen)",
        "3 +",
    ];
    for (index, answer) in second.iter().enumerate() {
        let body = format!(
            "answer = ({answer}) if d == [[-2]] else 1 - d[0][0]\n    seen.append(d)\n    return answer"
        );
        folder.write(
            &format!("class/{index}.py"),
            format!("seen = []\ndef calculateMinimumHP(d):\n    {body}\n"),
        );
    }
    let run =
        folder.run("judge class --cases cases.jsonl --time-limit 1.5 --junit j.xml --scores s.csv --report r.html", 1);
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
    assert!(
        folder.read("j.xml").contains("tests=\"15\" failures=\"7\"")
            && folder.read("r.html").contains("SyntaxError")
    );
}

#[test]
fn a_missing_toolchain_is_not_the_submissions_fault() {
    let output = Folder::new()
        .command("judge data/solutions/right/Solution.java")
        .env("PATH", "")
        .output()
        .unwrap();
    let run = Run::from(output).ends_with(2);
    run.says("javac is not installed");
    assert_eq!(run.column("verdict"), [Value::Null]);
}

#[test]
fn any_command_is_judged_and_cannot_hang_the_judge() {
    let folder = Folder::new();
    folder.write(
        "cases.jsonl",
        format!("[[-6]]\n[[-6]]\n[[-6]]\n[[-6{}]]\n", ",0".repeat(100_000)),
    );
    let verdict = |flags: &str, script: &str| {
        let output = folder
            .command(&format!(
                "judge --cases cases.jsonl --time-limit 10 {flags} -- sh -c"
            ))
            .arg(script)
            .output()
            .unwrap();
        Run::from(output).column("verdict").remove(0)
    };
    assert_eq!(
        verdict(
            "",
            "test ! -e cases.jsonl && head -c 3000000 /dev/zero >&2 && echo 7; sleep 60 &"
        ),
        "accepted"
    );
    assert_eq!(
        verdict("--many", "read count; yes 7 | head -n $count"),
        "accepted"
    );
    assert_eq!(
        [
            verdict("--many", "echo 7"),
            verdict("", "yes 7"),
            verdict("", "echo 7; exit 1")
        ],
        ["malformed", "malformed", "crashed"]
    );
}

#[cfg(target_os = "linux")]
#[test]
fn no_process_or_folder_outlives_ctrl_c() {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("tmp")).unwrap();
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
    assert!(
        folder
            .read("pids")
            .split_whitespace()
            .all(|id| !Path::new("/proc").join(id).exists())
            && folder.list("tmp").is_empty()
    );
}
