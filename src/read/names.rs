//! The names that fields go by. Each list is in order of preference, and case never matters.

/// What holds a dungeon.
pub const GRIDS: &[&str] = &[
    "grid", "dungeon", "matrix", "board", "points", "map", "input",
];
pub(crate) const CASES: &[&str] = &[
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

/// Whether the field may hold an answer.
pub(crate) fn is_claim(name: &[u8]) -> bool {
    [REPLIES, LABELS, ROUTES]
        .iter()
        .any(|names| rank(names, name).is_some())
}

/// Rules out most names that are no claim's, by their length and first letter alone.
#[inline(always)]
pub(crate) fn may_be_claim(name: &[u8]) -> bool {
    const FIRST_LETTERS: [u32; 32] = {
        let (mut letters, lists, mut list) = ([0; 32], [REPLIES, LABELS, ROUTES], 0);
        while list < lists.len() {
            let mut names = lists[list];
            while let [name, rest @ ..] = names {
                letters[name.len() % 32] |= 1 << (name.as_bytes()[0] % 32);
                names = rest;
            }
            list += 1;
        }
        letters
    };
    name.first()
        .is_some_and(|first| FIRST_LETTERS[name.len() % 32] >> (first % 32) & 1 == 1)
}
