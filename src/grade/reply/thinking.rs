//! Takes a model's thinking out of its reply.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

use crate::grade::claim::Doubt;

/// What opens thinking and what closes it, in lower case.
pub(super) const TAGS: &[[&str; 2]] = &[
    ["<think>", "</think>"],
    ["<thinking>", "</thinking>"],
    ["<thought>", "</thought>"],
    ["<reasoning>", "</reasoning>"],
    ["<scratchpad>", "</scratchpad>"],
    ["<seed:think>", "</seed:think>"],
    ["<|begin_of_thought|>", "<|end_of_thought|>"],
    ["◁think▷", "◁/think▷"],
    // Mistral
    ["[think]", "[/think]"],
    // Gemma
    ["<|channel>thought", "<channel|>"],
    // gpt-oss, with its special tokens and without
    ["<|channel|>analysis", "<|channel|>final"],
    ["<|channel|>commentary", "assistantfinal"],
];

static SEARCHER: LazyLock<AhoCorasick> =
    LazyLock::new(|| super::searcher(TAGS.as_flattened().iter().copied()));

/// What follows the last closing tag. It needs no opening one, which many templates put in the prompt.
pub(super) fn strip(text: &str) -> Result<&str, Doubt> {
    let Some(last) = SEARCHER.find_iter(text).last() else {
        if starts_with_bare_channel(text) {
            return Err(Doubt::CutOff);
        }
        return Ok(text);
    };
    let opens = last.pattern().as_usize() % 2 == 0;
    if opens {
        return Err(Doubt::CutOff);
    }
    let rest = &text[last.end()..];
    if super::tokens::Tokens::new(rest).all(|token| token.is_line_end()) {
        return Err(Doubt::OnlyThinking);
    }
    Ok(rest)
}

/// Without its special tokens gpt-oss starts thinking as `analysisWe need to`.
fn starts_with_bare_channel(text: &str) -> bool {
    text.strip_prefix("analysis")
        .is_some_and(|rest| rest.starts_with(|letter: char| letter.is_ascii_alphanumeric()))
}
