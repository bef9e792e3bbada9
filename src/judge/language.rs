//! The languages that solutions are written in. A new one is one entry here and one harness.
//!
//! A harness prints the line `@dungeondp ready`. It then reads one dungeon after another as judge
//! text, and prints `@dungeondp ANSWER` for each. It exits with [`REFUSED`] if the solution cannot
//! be loaded.

use std::sync::OnceLock;

pub(super) const MARKER: &[u8] = b"@dungeondp ";
pub(super) const REFUSED: i32 = 3;
/// In a command, the tool that was found, and the memory limit in bytes.
pub(super) const TOOL: &str = "{tool}";
pub(super) const MEMORY: &str = "{memory}";

pub(crate) struct Language {
    pub name: &'static str,
    pub extensions: &'static [&'static str],
    /// The names that its interpreter or compiler goes by.
    pub(super) tools: &'static [&'static str],
    /// Arguments that show whether the tool works. If it prints its own path, that spares a
    /// launcher's time.
    pub(super) probe: &'static [&'static str],
    pub(super) solution_file: &'static str,
    pub(super) harness_file: &'static str,
    pub(super) harness_text: &'static str,
    /// What stands in front of the solution's first line.
    pub(super) prelude: &'static str,
    /// What opens a class around a method that was pasted without one, where the harness cannot see
    /// to that.
    pub(super) class_opener: Option<&'static str>,
    /// The command that compiles the harness and the solution; empty for an interpreter.
    pub(super) compile: &'static [&'static str],
    pub(super) run: &'static [&'static str],
    /// No cell further from zero reaches the solution unchanged.
    pub(super) largest_cell: u64,
    /// The first of `tools` that works here, once it has been looked for.
    pub(super) found_tool: OnceLock<Option<String>>,
}

pub(crate) static LANGUAGES: [Language; 4] = [
    Language {
        name: "Python",
        extensions: &["py"],
        tools: &["python3", "python"],
        probe: &[
            "-c",
            "import sys; assert sys.version_info >= (3, 8); print(sys.executable)",
        ],
        solution_file: "solution.py",
        harness_file: "harness.py",
        harness_text: include_str!("harness/harness.py"),
        prelude: "",
        class_opener: None,
        compile: &[],
        run: &[TOOL, "-B", "-X", "utf8", "harness.py"],
        largest_cell: u64::MAX,
        found_tool: OnceLock::new(),
    },
    Language {
        name: "Java",
        extensions: &["java"],
        tools: &["javac"],
        probe: &["-version"],
        solution_file: "Solution.java",
        harness_file: "Harness.java",
        harness_text: include_str!("harness/Harness.java"),
        prelude: "import java.util.*; import java.util.function.*; import java.util.stream.*; import java.math.*; ",
        class_opener: Some("class Solution { "),
        compile: &[
            TOOL,
            "-J-XX:+UseSerialGC",
            "-J-XX:-UsePerfData",
            "-encoding",
            "UTF-8",
            "Solution.java",
            "Harness.java",
        ],
        run: &[
            "java",
            "-XX:+UseSerialGC",
            "-XX:-UsePerfData",
            "-XX:MaxRAM={memory}",
            "-XX:MaxRAMPercentage=50",
            "-Xss32m",
            "-cp",
            ".",
            "Harness",
        ],
        largest_cell: i32::MAX as u64,
        found_tool: OnceLock::new(),
    },
    Language {
        name: "C++",
        extensions: &["cpp", "cc", "cxx", "c++"],
        tools: &["g++", "clang++"],
        probe: &["--version"],
        solution_file: "solution.cpp",
        harness_file: "harness.cpp",
        harness_text: include_str!("harness/harness.cpp"),
        prelude: "",
        class_opener: Some("class Solution { public: "),
        compile: &[
            TOOL,
            "-std=c++20",
            "-O2",
            "-w",
            "-pipe",
            "harness.cpp",
            "-o",
            "solution",
        ],
        run: &["./solution"],
        largest_cell: i32::MAX as u64,
        found_tool: OnceLock::new(),
    },
    Language {
        name: "JavaScript",
        extensions: &["js", "mjs", "cjs"],
        tools: &["node", "nodejs"],
        probe: &["-p", "process.execPath"],
        solution_file: "solution.js",
        harness_file: "harness.cjs",
        harness_text: include_str!("harness/harness.js"),
        prelude: "",
        class_opener: None,
        compile: &[],
        run: &[TOOL, "harness.cjs"],
        largest_cell: 1 << 53,
        found_tool: OnceLock::new(),
    },
];

impl Language {
    pub fn of(file_name: &str) -> Option<&'static Self> {
        let (_, extension) = file_name.rsplit_once('.')?;
        let extension = extension.to_lowercase();
        LANGUAGES
            .iter()
            .find(|language| language.extensions.contains(&extension.as_str()))
    }
}
