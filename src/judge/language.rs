//! The languages that solutions are written in. A new one is one entry here and one harness.
//!
//! A harness prints the line `@dungeondp ready`. It then reads one dungeon after another, as
//! little-endian 64-bit integers: the rows, the columns and the cells. For each it prints
//! `@dungeondp ANSWER`. It exits with [`REFUSED`] if the solution cannot be loaded, and with
//! [`LACKS_LIBRARY`] if this machine lacks a library that LeetCode has.

use super::launcher::Environment;
use super::process::Reservations;
use super::source;
use super::toolchain::Toolchain;

pub(super) const MARKER: &[u8] = b"@dungeondp ";
pub(super) const REFUSED: i32 = 3;
/// `EX_UNAVAILABLE`, which no solution exits with by chance.
pub(super) const LACKS_LIBRARY: i32 = 69;
/// In a command: the tool that was found, the optional flags that it takes, and the memory limit
/// in bytes.
pub(super) const TOOL: &str = "{tool}";
pub(super) const FLAGS: &str = "{flags}";
pub(super) const MEMORY: &str = "{memory}";
pub(super) const FUNCTION: &str = "calculateMinimumHP";
/// LeetCode's checks for bad indices and overflow.
pub(super) const SANITIZERS: &str = "-fsanitize=address,undefined -fno-sanitize-recover=all";

pub(crate) struct Language {
    pub name: &'static str,
    pub extensions: &'static [&'static str],
    /// The names that its interpreter or compiler goes by.
    pub(super) tools: &'static [&'static str],
    /// Arguments that show whether the tool works. If it prints its own path, that spares a
    /// launcher's time.
    pub(super) probe: &'static [&'static str],
    /// Each is used if `empty_program` can be built and run with it.
    pub(super) optional_flags: &'static [&'static str],
    pub(super) empty_program: &'static str,
    /// What the text of a solution as on LeetCode holds.
    pub(super) function: &'static str,
    /// What the text of a program that reads standard input may hold.
    pub(super) signs_of_input: &'static [&'static str],
    /// The names and texts of the harness's files.
    pub(super) harness: &'static [(&'static str, &'static str)],
    /// The ways to build a solution in the harness, and a whole program.
    pub(super) solution: Build,
    pub(super) whole: &'static [Build],
    pub(super) environment: Environment,
    pub(super) reservations: Reservations,
    /// No cell further from zero reaches a solution unchanged.
    pub(super) largest_cell: u64,
    pub(super) toolchain: Toolchain,
}

pub(super) struct Build {
    /// Where the student's text goes.
    pub file: &'static str,
    /// From that text to those that are tried, in order.
    pub adapt: fn(&str) -> Vec<String>,
    /// Commands, split at spaces. `compile` may be empty.
    pub compile: &'static str,
    pub run: &'static str,
}

/// Leaks are no fault. The rest keeps the checks' own memory and reports small.
const SANITIZER_OPTIONS: Environment = &[(
    "ASAN_OPTIONS",
    "detect_leaks=0:quarantine_size_mb=16:malloc_context_size=2:print_legend=0",
)];

const JAVAC: &str = "{tool} -J-XX:+UseSerialGC -J-XX:-UsePerfData -J-XX:TieredStopAtLevel=1 \
    -encoding UTF-8 -cp . -nowarn Solution.java Harness.java";

pub(crate) static LANGUAGES: [Language; 7] = [
    Language {
        name: "Python",
        extensions: &["py", "py3"],
        tools: &["python3", "python"],
        probe: &[
            "-c",
            "import sys; assert sys.version_info >= (3, 8); print(sys.executable)",
        ],
        optional_flags: &[],
        empty_program: "",
        function: FUNCTION,
        signs_of_input: &["input", "stdin", "open(0", "os.read("],
        harness: &[
            ("harness.py", include_str!("harness/harness.py")),
            ("python2.py", include_str!("harness/python2.py")),
        ],
        solution: Build {
            file: "solution.py",
            adapt: source::unchanged,
            compile: "",
            run: "{tool} -B -X utf8 harness.py serve",
        },
        whole: &[Build {
            file: "solution.py",
            adapt: source::unchanged,
            compile: "{tool} -B -X utf8 harness.py check",
            run: "{tool} -B -X utf8 harness.py whole",
        }],
        // The order of a set of strings must be the same in every run. NumPy's threads would each
        // reserve memory.
        environment: &[("PYTHONHASHSEED", "0"), ("OPENBLAS_NUM_THREADS", "1")],
        reservations: Reservations::Limited,
        largest_cell: u64::MAX,
        toolchain: Toolchain::unknown(),
    },
    Language {
        name: "Java",
        extensions: &["java"],
        tools: &["javac"],
        probe: &["-version"],
        optional_flags: &[],
        empty_program: "class Main { public static void main(String[] arguments) {} }",
        function: FUNCTION,
        signs_of_input: &["System.in"],
        harness: &[
            ("Harness.java", include_str!("harness/Harness.java")),
            ("javafx/util/Pair.java", include_str!("harness/Pair.java")),
        ],
        solution: Build {
            file: "Solution.java",
            adapt: source::java,
            compile: JAVAC,
            run: "java -XX:+UseSerialGC -XX:-UsePerfData -XX:MaxRAM={memory} \
                -XX:MaxRAMPercentage=60 -Xss32m -cp . Harness serve",
        },
        whole: &[Build {
            file: "Solution.java",
            adapt: source::java,
            compile: JAVAC,
            run: "java -XX:+UseSerialGC -XX:-UsePerfData -XX:MaxRAM={memory} \
                -XX:MaxRAMPercentage=60 -Xss32m -cp . Harness whole",
        }],
        environment: &[],
        reservations: Reservations::Free,
        largest_cell: i32::MAX as u64,
        toolchain: Toolchain::unknown(),
    },
    Language {
        name: "C",
        extensions: &["c"],
        tools: &["gcc", "clang", "cc"],
        probe: &["--version"],
        optional_flags: &[NO_PIE, SANITIZERS],
        empty_program: "int main(void) { return 0; }",
        function: FUNCTION,
        signs_of_input: &["scanf", "stdin", "getchar"],
        harness: &[("harness.c", include_str!("harness/harness.c"))],
        solution: Build {
            file: "solution.c",
            adapt: source::c,
            compile: "{tool} -std=gnu11 {flags} -O2 -g1 -w -pipe harness.c -o solution -lm",
            run: "./solution",
        },
        whole: &[Build {
            file: "solution.c",
            adapt: source::unchanged,
            compile: "{tool} -std=gnu11 {flags} -O2 -g1 -w -pipe solution.c -o solution -lm",
            run: "./solution",
        }],
        environment: SANITIZER_OPTIONS,
        reservations: Reservations::Free,
        largest_cell: i32::MAX as u64,
        toolchain: Toolchain::unknown(),
    },
    Language {
        name: "C++",
        extensions: &["cpp", "cc", "cxx", "c++"],
        tools: &["g++", "clang++"],
        probe: &["--version"],
        optional_flags: &["-std=c++20", "-std=c++2b", NO_PIE, SANITIZERS],
        empty_program: "int main() {}",
        function: FUNCTION,
        signs_of_input: &["cin", "scanf", "stdin", "getchar"],
        harness: &[("harness.cpp", include_str!("harness/harness.cpp"))],
        solution: Build {
            file: "solution.cpp",
            adapt: source::cpp,
            compile: "{tool} -std=c++17 {flags} -O1 -g1 -w -pipe harness.cpp -o solution",
            run: "./solution",
        },
        whole: &[Build {
            file: "solution.cpp",
            adapt: source::unchanged,
            compile: "{tool} -std=c++17 {flags} -O1 -g1 -w -pipe solution.cpp -o solution",
            run: "./solution",
        }],
        environment: SANITIZER_OPTIONS,
        reservations: Reservations::Free,
        largest_cell: i32::MAX as u64,
        toolchain: Toolchain::unknown(),
    },
    Language {
        name: "Rust",
        extensions: &["rs"],
        tools: &["rustc"],
        probe: &["--version"],
        optional_flags: &[],
        empty_program: "fn main() {}",
        function: "fn calculate_minimum_hp",
        signs_of_input: &["stdin"],
        harness: &[("harness.rs", include_str!("harness/harness.rs"))],
        solution: Build {
            file: "solution.rs",
            adapt: source::rust,
            compile: "{tool} --edition 2021 -O --cap-lints allow harness.rs -o solution",
            run: "./solution",
        },
        whole: &[Build {
            file: "solution.rs",
            adapt: source::unchanged,
            compile: "{tool} --edition 2021 -O --cap-lints allow solution.rs -o solution",
            run: "./solution",
        }],
        environment: &[("RUST_BACKTRACE", "0")],
        reservations: Reservations::Free,
        largest_cell: i32::MAX as u64,
        toolchain: Toolchain::unknown(),
    },
    Language {
        name: "Go",
        extensions: &["go"],
        tools: &["go"],
        probe: &["version"],
        optional_flags: &[],
        empty_program: "package main\nfunc main() {}",
        function: "func calculateMinimumHP",
        signs_of_input: &["Stdin", "fmt.Scan"],
        harness: &[("harness.go", include_str!("harness/harness.go"))],
        solution: Build {
            file: "solution.go",
            adapt: source::go,
            compile: "{tool} build -o solution harness.go solution.go",
            run: "./solution",
        },
        whole: &[Build {
            file: "solution.go",
            adapt: source::unchanged,
            compile: "{tool} build -o solution solution.go",
            run: "./solution",
        }],
        // Nothing is downloaded, and no C compiler is needed.
        environment: &[
            ("GO111MODULE", "off"),
            ("GOTOOLCHAIN", "local"),
            ("GOFLAGS", ""),
            ("CGO_ENABLED", "0"),
        ],
        reservations: Reservations::Free,
        largest_cell: u64::MAX,
        toolchain: Toolchain::unknown(),
    },
    Language {
        name: "JavaScript",
        extensions: &["js", "mjs", "cjs"],
        tools: &["node", "nodejs"],
        probe: &["-p", "process.execPath"],
        optional_flags: &[],
        empty_program: "",
        function: FUNCTION,
        signs_of_input: &["stdin", "readFileSync", "readline"],
        harness: &[("harness.cjs", include_str!("harness/harness.js"))],
        solution: Build {
            file: "solution.js",
            adapt: source::unchanged,
            compile: "",
            run: "{tool} harness.cjs",
        },
        whole: &[
            Build {
                file: "solution.cjs",
                adapt: source::unchanged,
                compile: "{tool} --check solution.cjs",
                run: "{tool} solution.cjs",
            },
            Build {
                file: "solution.mjs",
                adapt: source::unchanged,
                compile: "{tool} --check solution.mjs",
                run: "{tool} solution.mjs",
            },
        ],
        environment: &[],
        reservations: Reservations::Free,
        largest_cell: 1 << 53,
        toolchain: Toolchain::unknown(),
    },
];

/// Older sanitizers crash now and then where Linux places a program at a very random address.
const NO_PIE: &str = "-no-pie";

impl Language {
    pub fn of(file_name: &str) -> Option<&'static Self> {
        let (_, extension) = file_name.rsplit_once('.')?;
        let extension = extension.to_lowercase();
        LANGUAGES
            .iter()
            .find(|language| language.extensions.contains(&extension.as_str()))
    }
}
