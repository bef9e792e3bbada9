//! The replies in a value: a text, a list of them, a chat, content blocks, or an API's response.

use std::borrow::Cow;

use serde_json::Value as Json;

use crate::grade::claim::{Claim, Doubt, Require, Said};
use crate::grade::reply::{self, Finish};
use crate::read::names;
use crate::read::value::Value;

/// Where an object keeps its reply, in order of preference.
const WRAPPERS: &[&str] = &[
    "choices",
    "candidates",
    "message",
    "content",
    "parts",
    "outputs",
    "output",
    "output_text",
    "text",
    "completion",
    "response",
    "generated_text",
    "messages",
    "value",
    "final_answer",
    "answer",
    "min_health",
];

/// Where a message keeps thinking apart from its content.
const THINKING: &[&str] = &["reasoning_content", "reasoning", "thinking"];

/// The fields that say why a model stopped, and their values for a reply that is not whole.
const STOP_FIELDS: &[&str] = &[
    "finish_reason",
    "finish_reasons",
    "stop_reason",
    "finishReason",
    "done_reason",
    "status",
];
const CUTS: &[&str] = &[
    "length",
    "max_tokens",
    "max_output_tokens",
    "model_length",
    "model_context_window_exceeded",
    "incomplete",
    "content_filter",
    "abort",
];

const ASSISTANTS: &[&str] = &["assistant", "model", "gpt", "ai", "bot"];

/// One sample of a model.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Reply<'a> {
    Text(Cow<'a, str>, Finish),
    /// Why there is no text.
    Absent(Said),
}

impl Reply<'_> {
    pub const NOTHING: Self = Self::Absent(Said::Nothing);
    pub const FAILED: Self = Self::Absent(Said::Failed);
    pub const UNKNOWN: Self = Self::Absent(Said::Unreadable(Doubt::UnknownShape));
    const REFUSED: Self = Self::Absent(Said::Unreadable(Doubt::Refused));
    const ONLY_THINKING: Self = Self::Absent(Said::Unreadable(Doubt::OnlyThinking));

    pub fn claim(&self, require: Require) -> Claim {
        match self {
            Self::Text(text, finish) => reply::read(text, *finish, require),
            Self::Absent(said) => Claim::saying(*said),
        }
    }

    fn cut_off(&mut self) {
        match self {
            Self::Text(_, finish) => *finish = Finish::CutOff,
            Self::Absent(Said::Failed) => {}
            Self::Absent(said) => *said = Said::Unreadable(Doubt::CutOff),
        }
    }

    fn whole(text: impl Into<String>) -> Self {
        Self::Text(text.into().into(), Finish::Complete)
    }
}

/// The replies in a field: at least one.
pub(crate) fn replies_in(value: Value<'_>) -> Vec<Reply<'_>> {
    if value.is_null() {
        return vec![Reply::NOTHING];
    }
    if let Value::Text(cell) = value
        && let Some(replies) = super::cells::replies(cell)
    {
        return replies;
    }
    if value.string().is_some() {
        return vec![Reply::Text(value.text(), Finish::Complete)];
    }
    let Some(json) = value.json() else {
        return vec![Reply::UNKNOWN];
    };
    match json.first() {
        Some(b'[' | b'{') => parse(&json).map_or(vec![Reply::UNKNOWN], |json| replies(&json)),
        // pandas writes NaN where nothing was said.
        _ if *json == *b"NaN" => vec![Reply::NOTHING],
        _ => vec![Reply::Text(value.text(), Finish::Complete)],
    }
}

/// Marks the replies that a field beside them, such as `finish_reason`, says were cut off. It may
/// list a reason for each.
pub(crate) fn apply_stops(replies: &mut [Reply<'_>], fields: super::Fields<'_, '_>) {
    for stop in STOP_FIELDS.iter().filter_map(|name| fields(name)) {
        let stop = stop.text();
        let reasons: Vec<_> = stop.split(',').collect();
        for (index, reply) in replies.iter_mut().enumerate() {
            let reason = reasons.get(index).unwrap_or(&reasons[0]);
            if is_cut(reason.trim_matches(['[', ']', '"', '\'', ' '])) {
                reply.cut_off();
            }
        }
    }
}

pub(crate) fn is_stop_field(name: &[u8]) -> bool {
    names::rank(STOP_FIELDS, name).is_some()
}

fn is_cut(reason: &str) -> bool {
    CUTS.iter().any(|cut| reason.eq_ignore_ascii_case(cut))
}

pub(crate) fn parse(json: &[u8]) -> Option<Json> {
    serde_json::from_slice(json)
        .or_else(|_| serde_json::from_slice(&mend(json)))
        .ok()
}

/// Python also writes `NaN`, `Infinity` and half an emoji, which serde_json refuses. No answer
/// depends on them, so they become blanks of the same length.
fn mend(json: &[u8]) -> Vec<u8> {
    let mut mended = json.to_vec();
    let mut is_in_string = false;
    let mut at = 0;
    while at < mended.len() {
        match &mut mended[at..] {
            [b'\\', b'u', digits @ ..] if is_surrogate_escape(digits) => {
                digits[..4].copy_from_slice(b"fffd");
            }
            [b'\\', ..] => at += 1,
            [b'"', ..] => is_in_string = !is_in_string,
            rest if !is_in_string && rest.starts_with(b"NaN") => rest[..3].copy_from_slice(b"[ ]"),
            rest if !is_in_string && rest.starts_with(b"-Infinity") => {
                rest[..9].copy_from_slice(b"null     ");
            }
            rest if !is_in_string && rest.starts_with(b"Infinity") => {
                rest[..8].copy_from_slice(b"null    ");
            }
            _ => {}
        }
        at += 1;
    }
    mended
}

/// Whether the digits after `\u` are from `d800` to `dfff`.
fn is_surrogate_escape(digits: &[u8]) -> bool {
    matches!(
        digits,
        [
            b'd' | b'D',
            b'8' | b'9' | b'a'..=b'f' | b'A'..=b'F',
            _,
            _,
            ..,
        ]
    )
}

pub(super) fn replies(json: &Json) -> Vec<Reply<'static>> {
    match json {
        Json::Null => vec![Reply::NOTHING],
        Json::String(text) => vec![Reply::whole(text)],
        Json::Number(number) => vec![Reply::whole(number.to_string())],
        Json::Bool(_) => vec![Reply::UNKNOWN],
        Json::Array(items) => in_list(items),
        Json::Object(_) => in_object(json),
    }
}

fn in_list(items: &[Json]) -> Vec<Reply<'static>> {
    let Some(last) = items.last() else {
        return vec![Reply::NOTHING];
    };
    if items.iter().all(|item| item["type"].is_string()) {
        return vec![in_blocks(items)];
    }
    if role(last).is_some() {
        // Only the last turn counts: an earlier one may be a worked example.
        return in_object(last);
    }
    items.iter().flat_map(replies).collect()
}

/// As `object[name]`, but the few names of a response are compared faster than one is hashed.
fn member<'a>(object: &'a Json, name: &str) -> &'a Json {
    let mut members = object.as_object().into_iter().flatten();
    members
        .find(|(key, _)| *key == name)
        .map_or(&Json::Null, |(_, value)| value)
}

fn role(message: &Json) -> Option<&str> {
    member(message, "role")
        .as_str()
        .or(member(message, "from").as_str())
}

fn in_object(object: &Json) -> Vec<Reply<'static>> {
    if role(object).is_some_and(|role| !ASSISTANTS.contains(&role)) {
        return vec![Reply::NOTHING];
    }
    if member(object, "refusal")
        .as_str()
        .is_some_and(|why| !why.is_empty())
        || member(object, "stop_reason") == "refusal"
    {
        return vec![Reply::REFUSED];
    }
    let wrapper = WRAPPERS.iter().find(|name| !member(object, name).is_null());
    let mut found = match wrapper {
        _ if member(object, "error").is_object() || member(object, "status") == "failed" => {
            vec![Reply::FAILED]
        }
        Some(&"parts") => vec![in_blocks(
            member(object, "parts")
                .as_array()
                .map_or(&[], Vec::as_slice),
        )],
        Some(&name) => replies(member(object, name)),
        None if WRAPPERS.iter().any(|name| object.get(name).is_some()) => vec![Reply::NOTHING],
        None => vec![Reply::UNKNOWN],
    };
    let has_thinking = THINKING.iter().any(|name| {
        member(object, name)
            .as_str()
            .is_some_and(|text| !text.is_empty())
    });
    let is_blank = match &found[..] {
        [Reply::Text(text, _)] => text.trim().is_empty(),
        [only] => *only == Reply::NOTHING,
        _ => false,
    };
    if has_thinking && is_blank {
        found = vec![Reply::ONLY_THINKING];
    }
    let mut stops = STOP_FIELDS
        .iter()
        .filter_map(|name| member(object, name).as_str());
    if stops.any(is_cut) {
        found.iter_mut().for_each(Reply::cut_off);
    }
    found
}

/// The text blocks of one reply, joined.
fn in_blocks(blocks: &[Json]) -> Reply<'static> {
    let mut texts: Vec<Cow<'_, str>> = Vec::new();
    let mut absent = Reply::NOTHING;
    for block in blocks {
        let is_aside = block["thought"] == true || block["phase"] == "commentary";
        match block["type"].as_str().unwrap_or("text") {
            _ if is_aside => absent = Reply::ONLY_THINKING,
            "thinking" | "redacted_thinking" | "reasoning" => absent = Reply::ONLY_THINKING,
            "refusal" => return Reply::REFUSED,
            "text" | "output_text" => texts.extend(block["text"].as_str().map(Cow::from)),
            // A turn starts the reply anew.
            "message" | "ai" | "human" => match in_turn(block) {
                Reply::Text(text, Finish::Complete) => texts = vec![text],
                other => {
                    texts.clear();
                    absent = other;
                }
            },
            _ => {}
        }
    }
    if texts.is_empty() {
        return absent;
    }
    Reply::whole(texts.join("\n"))
}

fn in_turn(turn: &Json) -> Reply<'static> {
    if turn["type"] == "human" {
        return Reply::NOTHING;
    }
    in_object(turn).pop().unwrap_or(Reply::NOTHING)
}
