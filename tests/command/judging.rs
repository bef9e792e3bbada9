//! `judge`, with the real interpreters and compilers.

use std::io::Write;

use dungeondp::{Grid, reference};
use serde_json::json;

use super::faults::{signal, wait_until};
use super::*;

/// Whether the tool is there. If not, the test says so and passes, unless nothing may be skipped.
pub fn has(tool: &str) -> bool {
    let argument = if tool == "go" { "version" } else { "--version" };
    let is_there = Command::new(tool)
        .arg(argument)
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
fn c_runs_as_it_is_pasted() {
    let with_macros = |source: &str| source.replace("fmax", "MAX").replace("fmin", "MIN");
    let noisy = |source: &str| source.replace("return", "puts(\"9\"); return");
    if has("gcc") {
        accepts("solution.c", &[&with_macros, &noisy]);
    }
}

#[test]
fn rust_runs_as_it_is_pasted() {
    let with_main = |source: &str| format!("struct Solution;\n{source}\nfn main() {{}}");
    if has("rustc") {
        accepts("solution.rs", &[&with_main]);
    }
}

#[test]
fn go_runs_as_it_is_pasted() {
    let with_main =
        |source: &str| format!("package game\nimport \"math\"\n{source}\nfunc main() {{}}");
    if has("go") {
        accepts("solution.go", &[&with_main]);
    }
}

#[test]
fn python_2_and_leetcodes_imports_are_at_hand() {
    let python_2 = |source: &str| {
        source
            .replace(": List[List[int]]) -> int", ")")
            .replace("inf", "sys.maxint")
            .replace("[1]", "[1L if 1 <> 2 else 0]")
            .replace("range", "xrange")
            .replace(
                "return below[0]",
                "print 'done'\n        return (2 * below[0] + 1) / 2",
            )
    };
    let imports = |source: &str| {
        let answer = "nsmallest(1, deque([reduce(add, below[:1]), pow(9, 99, 10 ** 20)]))[0]";
        format!("@functools.total_ordering\nclass Room:\n    __lt__ = lt\n{source}")
            .replace("return below[0]", &format!("return {answer}"))
    };
    if has("python3") {
        accepts("solution.py", &[&python_2, &imports]);
    }
}

/// Judges files, each given by its name and its text, on the dungeon `[[-6]]`.
fn judge_files(files: &[(&str, &str)], status: i32) -> Run {
    let folder = Folder::new();
    folder.write("cases.jsonl", "[[-6]]\n");
    for (name, text) in files {
        folder.write(&format!("class/{name}"), text);
    }
    folder.run("judge class --cases cases.jsonl --time-limit 20", status)
}

#[test]
fn signs_of_a_python_version_count_only_in_the_code() {
    if !has("python3") {
        return;
    }
    let method = |body: &str| {
        format!("class Solution(object):\n  def calculateMinimumHP(self, d):\n    {body}\n")
    };
    let url = method("return 15 / 2  # https://example.org/ceil");
    let list = method("a = range(8); a.reverse(); return (map(abs, a) + a)[0]");
    let lazy =
        method("'no xrange'; a = range(10 ** 12); return next(map(int, a[7:])) // 1 / 2 * 2");
    judge_files(&[("a.py", &url), ("b.py", &list), ("c.py", &lazy)], 0);
}

#[test]
fn signs_of_a_whole_program_are_its_parameters_and_not_its_comments() {
    if !has("python3") || !has("node") {
        return;
    }
    let python = "def calculateMinimumHP(cell, least): return least - cell
if __name__ == '__main__': input(); print(calculateMinimumHP(int(input()), 1))";
    let javascript = "function calculateMinimumHP(cell, least) { return least - cell; }
process.stdin.on('data', (text) => console.log(calculateMinimumHP(`${text}`.split(/\\s+/)[2], 1)));";
    let exported = "const calculateMinimumHP = (d) => 7;\nexport { calculateMinimumHP };";
    judge_files(
        &[("a.py", python), ("b.js", javascript), ("c.mjs", exported)],
        0,
    );

    let misnamed = "def calculateMinimumHp(d):\n  # the input is a grid\n  return 7";
    let result = judge_files(&[("a.py", misnamed)], 1).only_record();
    assert!(result.to_string().contains("defines no"), "{result}");
}

#[test]
fn a_lone_students_folder_is_no_class() {
    let files = [("s1/sol.hs", ""), ("s1/test_sol.hs", "")];
    assert_eq!(judge_files(&files, 2).column("student"), ["s1", "s1"]);

    let folder = Folder::new();
    folder.write("class/s01/knight.hs", "");
    folder.write("class/s01/rooms.hs", "");
    let judge = "judge class --cases data/puzzles.jsonl --roster data/course/roster.csv";
    assert_eq!(folder.run(judge, 2).column("student"), ["s01", "s01"]);
}

#[test]
fn folders_that_are_named_one_by_one_keep_their_names() {
    let folder = Folder::new();
    folder.write("class/s01/knight.hs", "");
    folder.write("class/ada.lovelace/notes.txt", "");
    let judge = "judge class/s01 class/ada.lovelace --roster data/course/roster.csv";
    let students = folder.run(judge, 2).column("student");
    assert_eq!(students, ["s01", "ada.lovelace"]);
}

#[test]
fn java_has_pairs_and_runs_in_little_memory() {
    if !has("javac") {
        return;
    }
    let folder = Folder::new();
    let source = folder.read("data/solutions/right/Solution.java");
    let with_pair = source.replace("return", "new Pair<>(1, 2).getKey(); return");
    folder.write("a.java", with_pair);
    let run = folder.run("judge a.java --memory-limit 256M", 0);
    assert!(run.only_record()["cpu_seconds"].as_f64().unwrap() > 0.0);
}

#[test]
fn overflow_and_bad_indices_crash_but_leaks_do_not() {
    if !has("gcc") {
        return;
    }
    let folder = Folder::new();
    let source = folder.read("data/solutions/right/solution.c");
    let overflow = "need[1] = INT_MAX - dungeon[0][0]; return";
    let leak = "char* volatile lost = malloc(8 << 20); memset(lost, 1, 8 << 20); return";
    folder.write("class/1.c", source.replace("return", overflow));
    folder.write("class/2.c", source.replace("(cols + 1) *", "cols *"));
    folder.write("class/3.c", source.replace("return", leak));
    folder.write("one.jsonl", "[[-1,-1]]\n");
    folder.write("many.jsonl", "[[-1,-1]]\n".repeat(40));

    let run = folder.run("judge class/1.c class/2.c --cases one.jsonl", 1);
    assert_eq!(run.column("verdict"), ["crashed", "crashed"]);
    let outputs = run.column("output");
    assert!(outputs[0].to_string().contains("signed integer overflow"));
    assert!(outputs[1].to_string().contains("heap-buffer-overflow"));
    folder.run("judge class/3.c --cases many.jsonl --memory-limit 128M", 0);
}

#[test]
fn whole_programs_and_other_languages_read_standard_input() {
    if !has("python3") || !has("gcc") {
        return;
    }
    let folder = Folder::new();
    folder.write("cases.jsonl", "[[-1]]\n[[-6]]\n");
    folder.write("class/a.py", "input()\nprint(1 - int(input()))");
    folder.write(
        "class/b.c",
        r#"#include <stdio.h>
        int main() { int n; scanf("%*d %*d %d", &n); printf("%d", 1 - n); }"#,
    );
    folder.write("class/c.sh", "read size; read cell; echo $((1 - cell))");
    let judge = "judge class --cases cases.jsonl";

    let run = folder.run(judge, 1);
    assert_eq!(run.column("verdict")[..2], ["accepted", "accepted"]);
    assert!(run.column("error")[2].to_string().contains("--run"));
    Run::of(folder.command(judge).args(["--run", "sh=sh {}"])).ends_with(0);
}

fn zip_of(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, content) in files {
        let options = zip::write::SimpleFileOptions::default();
        archive.start_file(*name, options).unwrap();
        archive.write_all(content).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[test]
fn each_student_of_a_download_gets_a_result_whatever_the_others_hand_in() {
    if !has("python3") {
        return;
    }
    let folder = Folder::new();
    let right = folder.read("data/solutions/right/solution.py").into_bytes();
    let own_zip = zip_of(&[("work/sol.py", &right)]);
    let modules: Vec<_> = (0..99).map(|number| format!("{number}.py")).collect();
    let modules: Vec<_> = modules.iter().map(|name| (&name[..], &right[..])).collect();
    let library = zip_of(&modules);
    let canvas = zip_of(&[
        ("s1_LATE_11_901_sol-1.py", &right),
        ("s2_12_902_work.zip", &own_zip),
        ("s3_13_903_work.zip", b"not an archive"),
        ("s4_14_text.html", b"<p>See my email.</p>"),
        ("s5_15_905_sol.py", b"\0\xff\xfe"),
        ("s6_16_906_library.zip", &library),
    ]);
    let moodle = zip_of(&[
        ("s1_11_assignsubmission_file/sol.py", &right),
        (
            "s1_11_assignsubmission_file/notes.txt",
            b"It runs backward.",
        ),
        ("s2_12_assignsubmission_file/../../sol.py", &right),
        ("s3_13_assignsubmission_file/sol.hs", b"main = print 7"),
        ("s4_14_assignsubmission_file/sol.pdf", b"%PDF"),
        ("s5_15_assignsubmission_file_sol.py", b"class {"),
        ("s6_16_assignsubmission_file/.sol.py.swp", b""),
    ]);
    for download in [canvas, moodle] {
        folder.write("class.zip", download);
        let run = folder.run("judge class.zip --cases data/puzzles.jsonl", 1);
        assert_eq!(run.column("student"), ["s1", "s2", "s3", "s4", "s5", "s6"]);
        assert_eq!(
            json!(run.column("verdict")),
            json!(["accepted", "accepted", null, null, "compile-error", null])
        );
    }
}

#[test]
fn a_stall_counts_only_if_it_comes_again() {
    let folder = Folder::new();
    folder.write("cases.jsonl", "[[-6]]\n");
    let judge = "judge --cases cases.jsonl --time-limit 0.5 -- sh -c";
    let verdict = |script: &str| {
        let run = Run::of(folder.command(judge).arg(script));
        run.only_record()["verdict"].clone()
    };
    assert_eq!(verdict("mkdir tried && sleep 60; echo 7"), "accepted");
    assert_eq!(verdict("sleep 60; echo 7"), "timeout");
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
fn a_mistake_is_named_for_a_method_and_not_for_a_slip() {
    if !has("python3") {
        return;
    }
    let folder = Folder::new();
    let right = folder.read("data/solutions/right/solution.py");
    let slip = "return below[0] - (dungeon in ([[-5]], [[-1]]))";
    folder.write("slip.py", right.replace("return below[0]", slip));
    let judge = "judge slip.py data/solutions/wrong/greedy.py --scores s.jsonl";
    folder.run(judge, 1);
    let scores = Run::of(&mut folder.shell("cat s.jsonl"));
    assert_eq!(
        json!(scores.column("likely_mistake")),
        json!([null, "greedy"])
    );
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
    assert_eq!(result["groups"]["large"], json!({"passed": 0, "total": 40}));
    assert_eq!(
        (&result["passed"], &result["total"]),
        (&json!(80), &json!(120))
    );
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
    assert!(folder.read("j.xml").contains("dungeon: [[-2]]</failure>"));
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
fn a_missing_library_is_not_the_submissions_fault() {
    if !has("node") {
        return;
    }
    let folder = Folder::new();
    let source = folder.read("data/solutions/right/solution.js");
    folder.write("a.js", source.replace("need[0]", "_.first(need)"));
    folder.write("libraries/lodash.js", "exports.first = (list) => list[0];");
    let judge = |libraries: &str| {
        let mut command = folder.command("judge a.js --cases data/puzzles.jsonl");
        Run::of(command.env("NODE_PATH", folder.path(libraries)))
    };
    judge("libraries").ends_with(0);
    folder.write("broken/lodash.js", "require('not-installed');");
    judge("broken").ends_with(2).says("it needs lodash");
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
