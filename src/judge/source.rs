//! Makes a solution's file, as people really save and paste it, into what its compiler takes.
//!
//! Lines keep their numbers, so that the compiler's messages fit the file.

use std::io::Read;

use super::language::FUNCTION;
use crate::error::Result;
use crate::text::decode::{utf8, without_mark};

/// The file as text with plain line ends, and without what copying from a web page or a chat leaves
/// in it: no-break spaces and Markdown's fences.
pub(super) fn read(saved: &[u8]) -> Result<String> {
    let mut bytes = Vec::new();
    without_mark(saved).read_to_end(&mut bytes)?;
    let pasted = utf8(&bytes)
        .replace("\r\n", "\n")
        .replace('\r', "\n")
        .replace('\u{a0}', " ");
    let mut text = String::new();
    for line in pasted.lines() {
        if !line.trim_start().starts_with("```") {
            text += without_stray_backslash(line);
        }
        text.push('\n');
    }
    Ok(text)
}

/// Editors on Chinese Windows save GBK, in which a letter's second byte may be a backslash: `// 誠`
/// is read as `// Õ\`. In C++ that would make the next line part of the comment.
fn without_stray_backslash(line: &str) -> &str {
    let Some(start) = line.strip_suffix('\\') else {
        return line;
    };
    let follows_foreign_letter = start.ends_with(|letter: char| !letter.is_ascii());
    if follows_foreign_letter && start.contains("//") {
        return start;
    }
    line
}

/// Whether a word starts so: `cin` is in `std::cin`, but not in `facing`.
pub(super) fn mentions(text: &str, start: &str) -> bool {
    text.match_indices(start)
        .any(|(at, _)| !text[..at].ends_with(char::is_alphanumeric))
}

/// Without docstrings and the comments that are plain to see in any of our languages.
pub(super) fn without_comments(text: &str) -> String {
    let outside_docstrings: String = text.split("\"\"\"").step_by(2).collect();
    let mut code = String::new();
    for line in outside_docstrings.lines().map(str::trim_start) {
        if ["#", "//", "/*", "* "]
            .iter()
            .any(|start| line.starts_with(start))
        {
            continue;
        }
        code += line.split(" # ").next().unwrap_or(line);
        code.push('\n');
    }
    code
}

pub(super) fn unchanged(text: &str) -> Vec<String> {
    vec![text.to_owned()]
}

/// LeetCode has `MIN` and `MAX`, but a solution may define its own.
pub(super) fn c(text: &str) -> Vec<String> {
    let mut candidates = unchanged(text);
    if mentions(text, "MIN(") || mentions(text, "MAX(") {
        candidates.push(format!("#include <sys/param.h>\n#line 1\n{text}"));
    }
    candidates
}

pub(super) fn cpp(text: &str) -> Vec<String> {
    in_and_out_of_class("", "class Solution { public: ", text)
}

/// Java wants imports outside the class, and a package or a public class in a file of its name.
pub(super) fn java(text: &str) -> Vec<String> {
    let mut imports = "import java.util.*; import java.util.function.*; \
        import java.util.stream.*; import java.util.concurrent.*; \
        import java.util.concurrent.atomic.*; import java.math.*; import javafx.util.*; "
        .to_owned();
    let mut body = String::new();
    for line in text.lines() {
        let mut rest = line;
        while let Some(statement) = leading_import_or_package(rest) {
            if !statement.contains("package ") {
                imports += statement;
            }
            rest = &rest[statement.len()..];
        }
        body += &rest
            .replace("public class ", "class ")
            .replace("public final class ", "final class ");
        body.push('\n');
    }
    in_and_out_of_class(&imports, "class Solution { ", &body)
}

/// For example `import java.util.*;` in `import java.util.*; class Solution {`.
fn leading_import_or_package(line: &str) -> Option<&str> {
    let code = line.trim_start();
    if !code.starts_with("import ") && !code.starts_with("package ") {
        return None;
    }
    let semicolon = line.find(';')?;
    Some(&line[..=semicolon])
}

/// The method may have been pasted without its class. A comment can look so too, so both are tried.
fn in_and_out_of_class(imports: &str, class_opener: &str, body: &str) -> Vec<String> {
    let mut candidates = vec![format!("{imports}{body}")];
    let is_outside_braces = body.match_indices(FUNCTION).any(|(at, _)| {
        let before = &body[..at];
        before.matches('{').count() <= before.matches('}').count()
    });
    if is_outside_braces {
        candidates.push(format!("{imports}{class_opener}{body}}};\n"));
    }
    candidates
}

/// The call stands in the solution's own module, where it may use what is private.
pub(super) fn rust(text: &str) -> Vec<String> {
    let owner = if text.contains("impl Solution") {
        "Solution::"
    } else {
        ""
    };
    vec![format!(
        "{text}\nuse crate::given::*;
pub fn harness_call(dungeon: Vec<Vec<i32>>) -> String {{
    {owner}calculate_minimum_hp(dungeon).to_string()
}}\n"
    )]
}

/// The packages that a solution in Go may use without importing them, each with one of its values.
const GO_PACKAGES: [(&str, &str); 10] = [
    ("cmp", "Less[int]"),
    ("container/heap", "Init"),
    ("container/list", "New"),
    ("fmt", "Sprint"),
    ("math", "Abs"),
    ("math/bits", "Len"),
    ("slices", "Max[[]int]"),
    ("sort", "Ints"),
    ("strconv", "Itoa"),
    ("strings", "Join"),
];

pub(super) fn go(text: &str) -> Vec<String> {
    let mut body = String::new();
    for line in text.lines() {
        if !line.trim_start().starts_with("package ") {
            body += &line.replace("func main(", "func solutionMain(");
        }
        body.push('\n');
    }
    let mut imports = String::new();
    let mut uses = String::new();
    for (path, value) in GO_PACKAGES {
        let name = path.rsplit('/').next().unwrap_or(path);
        if mentions(&body, &format!("{name}.")) && !body.contains(&format!("\"{path}\"")) {
            imports += &format!("import \"{path}\"; ");
            // Go refuses an unused import, and the mention may be in a comment.
            uses += &format!("var _ = {name}.{value}\n");
        }
    }
    // They are built in only from Go 1.21 on.
    let mut min_and_max = String::new();
    for (name, sign) in [("min", '<'), ("max", '>')] {
        if mentions(&body, &format!("{name}(")) && !body.contains(&format!("func {name}")) {
            min_and_max += &format!(
                "func {name}[T ~int | ~int32 | ~int64 | ~float64](best T, others ...T) T {{
    for _, other := range others {{ if other {sign} best {{ best = other }} }}
    return best
}}\n"
            );
        }
    }
    let mut candidates = vec![
        format!("package main; {imports}{body}{uses}"),
        // The mention may be of a variable of the solution's own, such as `heap`.
        format!("package main; {body}"),
        format!("package main; {imports}{body}{uses}{min_and_max}"),
    ];
    candidates.dedup();
    candidates
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comment_in_gbk_does_not_swallow_the_next_line() {
        let saved = b"// \xd5\x5c\n#define A \\\n1\n";
        assert_eq!(read(saved).unwrap(), "// Õ\n#define A \\\n1\n");
    }
}
