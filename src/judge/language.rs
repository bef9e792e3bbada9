//! The languages that solutions are written in. A new one is one entry here and one harness.
//!
//! A harness prints the line `@dungeondp ready`. It then reads one dungeon after another as judge text, and prints
//! `@dungeondp ANSWER` for each. It exits with [`REFUSED`] if the solution cannot be loaded.

use std::path::Path;
use std::sync::OnceLock;

use crate::text::decode::utf8;

pub(super) const MARKER: &[u8] = b"@dungeondp ";
pub(super) const REFUSED: i32 = 3;
/// In a command, the tool that was found, and the memory limit in bytes.
pub(super) const TOOL: &str = "{tool}";
pub(super) const MEMORY: &str = "{memory}";

const METHOD: &str = "calculateMinimumHP";

pub(crate) struct Language {
    pub name: &'static str,
    pub extensions: &'static [&'static str],
    /// The names that its interpreter or compiler goes by.
    pub(super) tools: &'static [&'static str],
    /// Arguments that show whether the tool works. If it prints its own path, that spares a launcher's time.
    pub(super) probe: &'static [&'static str],
    pub(super) solution_file: &'static str,
    /// The name and text of the harness.
    pub(super) harness: (&'static str, &'static str),
    /// What stands in front of the solution's first line.
    prelude: &'static str,
    /// What opens a class around a method that was pasted without one, where the harness cannot see to that.
    class_opener: Option<&'static str>,
    pub(super) compile: &'static [&'static str],
    pub(super) run: &'static [&'static str],
    /// No cell further from zero reaches the solution unchanged.
    pub(super) largest_cell: u64,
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
        harness: ("harness.py", include_str!("harness/harness.py")),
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
        harness: ("Harness.java", include_str!("harness/Harness.java")),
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
        harness: ("harness.cpp", include_str!("harness/harness.cpp")),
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
        harness: ("harness.cjs", include_str!("harness/harness.js")),
        prelude: "",
        class_opener: None,
        compile: &[],
        run: &[TOOL, "harness.cjs"],
        largest_cell: 1 << 53,
        found_tool: OnceLock::new(),
    },
];

impl Language {
    pub fn of(path: &Path) -> Option<&'static Self> {
        let extension = path.extension()?.to_str()?.to_lowercase();
        LANGUAGES
            .iter()
            .find(|language| language.extensions.contains(&extension.as_str()))
    }

    /// The texts to try for a saved file, in order. Its lines keep their numbers.
    pub(super) fn readings(&self, saved: &[u8]) -> Vec<String> {
        let text = decoded(saved)
            .replace("\r\n", "\n")
            .replace('\r', "\n")
            .replace('\u{a0}', " ");
        let (mut imports, mut body) = (self.prelude.to_owned(), String::new());
        for line in text.lines() {
            let code = line.trim_start();
            match code {
                _ if code.starts_with("```") => {}
                // Java wants imports outside the class, and a package or public class in a file of its name.
                _ if self.prelude.is_empty() => body += line,
                _ if code.starts_with("import ") || code.starts_with("package ") => {
                    let (head, rest) = line.split_at(header_len(line));
                    imports.extend(
                        head.split_inclusive(';')
                            .filter(|statement| !statement.contains("package ")),
                    );
                    body += &not_public(rest);
                }
                _ => body += &not_public(line),
            }
            body.push('\n');
        }
        let is_outside_braces = |(at, _): (usize, &str)| {
            body[..at].matches('{').count() <= body[..at].matches('}').count()
        };
        let opener = self
            .class_opener
            .filter(|_| body.match_indices(METHOD).any(is_outside_braces));
        let wrapped = opener.map(|opener| format!("{imports}{opener}{body}}};\n"));
        [format!("{imports}{body}")]
            .into_iter()
            .chain(wrapped)
            .collect()
    }
}

/// The length of the `import` and `package` statements that a line starts with.
fn header_len(line: &str) -> usize {
    let is_header = |statement: &&str| {
        statement.ends_with(';')
            && ["import ", "package "]
                .iter()
                .any(|word| statement.trim_start().starts_with(word))
    };
    line.split_inclusive(';')
        .take_while(is_header)
        .map(str::len)
        .sum()
}

fn not_public(line: &str) -> String {
    line.replace("public class ", "class ")
        .replace("public final class ", "final class ")
}

/// Editors on Chinese Windows save GBK, whose second bytes include the backslash.
fn decoded(saved: &[u8]) -> String {
    match encoding_rs::Encoding::for_bom(saved) {
        Some((encoding, _)) => encoding.decode(saved).0.into_owned(),
        None if std::str::from_utf8(saved).is_ok() => utf8(saved).into_owned(),
        None => encoding_rs::GBK
            .decode_without_bom_handling_and_without_replacement(saved)
            .unwrap_or_else(|| utf8(saved))
            .into_owned(),
    }
}
