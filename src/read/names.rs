//! The names that fields go by. Each list is in order of preference, and case never matters.

/// What holds a dungeon.
pub const GRIDS: &[&str] = &[
    "grid", "dungeon", "matrix", "board", "points", "map", "input",
];
/// What holds a list of cases. So do these with a prefix, such as `public_tests`.
const CASES: &[&str] = &[
    "input_output",
    "test_cases",
    "testcases",
    "tests",
    "cases",
    "examples",
    "dungeons",
    "puzzles",
];

/// What a student or a model said.
pub const REPLIES: &[&str] = &[
    "response",
    "completion",
    "prediction",
    "predicted",
    "reply",
    "model_output",
    "model_answer",
    "model_response",
    "student_answer",
    "generation",
    "generated_text",
    "guess",
    "claim",
];

/// What a set says is right.
pub const LABELS: &[&str] = &[
    "expected",
    "expected_output",
    "expectedoutput",
    "expected_answer",
    "answer",
    "output",
    "min_health",
    "ground_truth",
    "label",
    "target",
    "result",
];

pub(crate) const ROUTES: &[&str] = &["route", "moves"];

/// The place of `name` in `names`.
#[inline]
pub(crate) fn rank(names: &[&str], name: &[u8]) -> Option<usize> {
    names
        .iter()
        .position(|known| name.eq_ignore_ascii_case(known.as_bytes()))
}

#[inline]
pub(crate) fn is(name: &[u8], known: &str) -> bool {
    name.eq_ignore_ascii_case(known.as_bytes())
}

pub(crate) fn lists_cases(name: &[u8]) -> bool {
    let last_word = name.rsplit(|&byte| byte == b'_').next().unwrap_or(name);
    rank(CASES, name).is_some() || rank(&["tests", "cases", "testcases"], last_word).is_some()
}

/// Whether the name is the path or its first step: `doc` starts `doc.grid`.
pub(crate) fn starts_path(name: &[u8], path: &str) -> bool {
    match path.as_bytes().split_at_checked(name.len()) {
        Some((first, [] | [b'.', ..])) => first.eq_ignore_ascii_case(name),
        _ => false,
    }
}

/// The columns that tables written here have, whether they are used or not.
pub(crate) fn is_bookkeeping(name: &[u8]) -> bool {
    matches!(name, b"extra" | b"line" | b"error")
}

/// Whether the field may hold an answer.
pub(crate) fn is_claim(name: &[u8]) -> bool {
    [REPLIES, LABELS, ROUTES]
        .iter()
        .any(|names| rank(names, name).is_some())
}
