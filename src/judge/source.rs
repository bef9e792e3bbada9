//! Makes a solution's file, as people really save and paste it, into what its compiler takes.

use std::io::Read;

use super::language::Language;
use crate::error::Result;
use crate::text::decode::{utf8, without_mark};

const METHOD: &str = "calculateMinimumHP";

/// The texts to try to compile, in order. Lines keep their numbers, so that the compiler's messages
/// fit the file.
pub(super) fn candidates(bytes: &[u8], language: &Language) -> Result<Vec<String>> {
    let Parts { imports, body } = Parts::of(&read(bytes)?, language);
    let mut candidates = vec![format!("{imports}{body}")];
    if let Some(opener) = language.class_opener
        && has_method_outside_braces(&body)
    {
        candidates.push(format!("{imports}{opener}{body}}};\n"));
    }
    Ok(candidates)
}

/// The file as text with plain line ends, and without the no-break spaces that a web page leaves in
/// what is copied.
fn read(saved: &[u8]) -> Result<String> {
    let mut bytes = Vec::new();
    without_mark(saved).read_to_end(&mut bytes)?;
    let text = utf8(&bytes)
        .replace("\r\n", "\n")
        .replace('\r', "\n")
        .replace('\u{a0}', " ");
    Ok(text)
}

struct Parts {
    /// What must stand outside any class, all on one line.
    imports: String,
    body: String,
}

impl Parts {
    fn of(text: &str, language: &Language) -> Self {
        let mut parts = Self {
            imports: language.prelude.to_owned(),
            body: String::new(),
        };
        // Only Java has a prelude.
        let is_java = !language.prelude.is_empty();
        for line in text.lines() {
            let is_markdown_fence = line.trim_start().starts_with("```");
            if is_markdown_fence {
                // Only its line end is kept.
            } else if is_java {
                parts.add_java(line);
            } else {
                parts.body += without_stray_backslash(line);
            }
            parts.body.push('\n');
        }
        parts
    }

    /// Java wants imports outside the class, and a package or a public class in a file of its name.
    fn add_java(&mut self, line: &str) {
        let mut rest = line;
        while let Some(statement) = leading_import_or_package(rest) {
            if !statement.contains("package ") {
                self.imports += statement;
            }
            rest = &rest[statement.len()..];
        }
        self.body += &rest
            .replace("public class ", "class ")
            .replace("public final class ", "final class ");
    }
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

/// For example `import java.util.*;` in `import java.util.*; class Solution {`.
fn leading_import_or_package(line: &str) -> Option<&str> {
    let code = line.trim_start();
    if !code.starts_with("import ") && !code.starts_with("package ") {
        return None;
    }
    let semicolon = line.find(';')?;
    Some(&line[..=semicolon])
}

/// Whether the method may have been pasted without its class. A comment can mislead this, so both
/// are tried.
fn has_method_outside_braces(body: &str) -> bool {
    body.match_indices(METHOD).any(|(at, _)| {
        let before = &body[..at];
        before.matches('{').count() <= before.matches('}').count()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comment_in_gbk_does_not_swallow_the_next_line() {
        let cpp = Language::of("a.cpp").unwrap();
        let saved = b"// \xd5\x5c\n#define A \\\n1\n";
        let body = Parts::of(&utf8(saved), cpp).body;
        assert_eq!(body, "// Õ\n#define A \\\n1\n");
    }
}
