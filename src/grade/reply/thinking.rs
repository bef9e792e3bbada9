//! Takes a model's thinking out of its reply.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, Match};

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

/// The part of a reply that may hold its answer.
pub(super) fn strip(text: &str) -> Result<&str, Doubt> {
    match after_thinking(text) {
        Err(Doubt::OnlyThinking) => before_reasoning(text).ok_or(Doubt::OnlyThinking),
        rest => rest,
    }
}

/// Some prompts ask for the answer first: `<answer>7</answer><reasoning>...</reasoning>`.
fn before_reasoning(text: &str) -> Option<&str> {
    let explained = text.trim_end().strip_suffix("</reasoning>")?;
    let opening = SEARCHER.find_iter(explained).last()?;
    let answer = explained[..opening.end()]
        .strip_suffix("<reasoning>")?
        .trim_end();
    if !answer.ends_with("</answer>") {
        return None;
    }
    after_thinking(answer).ok()
}

/// The searcher has each opening tag just before its closing one.
fn is_opening(tag: Match) -> bool {
    tag.pattern().as_usize().is_multiple_of(2)
}

/// What follows the last closing tag. It needs no opening one, which many templates put in the prompt.
fn after_thinking(text: &str) -> Result<&str, Doubt> {
    let Some(last) = SEARCHER.find_iter(text).last() else {
        if starts_with_bare_channel(text) {
            return Err(Doubt::CutOff);
        }
        return Ok(text);
    };
    if is_opening(last) {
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
