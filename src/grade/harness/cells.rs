//! The lists and chats that a table holds as text, in JSON or as Python prints them.

use serde_json::Value as Json;

use super::shapes::{self, Reply};

/// An object with one of these is a message, a content block or an API's response.
const SIGNS: &[&str] = &[
    "role",
    "from",
    "choices",
    "candidates",
    "message",
    "generated_text",
];

const MOVES: &[&str] = &["r", "d", "right", "down", "→", "↓"];

const PYTHON_WORDS: [(&str, &str); 4] = [
    ("None", "null"),
    ("nan", "null"),
    ("True", "true"),
    ("False", "false"),
];

/// The replies in a cell that spells a list or a chat. Any other cell is the model's own words.
pub(super) fn replies(cell: &[u8]) -> Option<Vec<Reply<'static>>> {
    if !matches!(cell, [b'[', .., b']'] | [b'{', .., b'}']) {
        return None;
    }
    let Some(json) = shapes::parse(cell).or_else(|| shapes::parse(&python_as_json(cell))) else {
        // NumPy prints a list with no commas. Read as one text, its last reply would stand for all.
        let is_list = cell.starts_with(b"['") || cell.starts_with(b"[{'");
        return is_list.then(|| vec![Reply::UNKNOWN]);
    };
    let holds_replies = match &json {
        Json::Array(items) => !items.iter().all(is_move) && items.iter().any(is_reply),
        object => object["role"].is_string() || object["choices"].is_array(),
    };
    holds_replies.then(|| shapes::replies(&json))
}

/// `['R', 'D']` is one route.
fn is_move(item: &Json) -> bool {
    let text = item.as_str().unwrap_or_default();
    MOVES.iter().any(|step| text.eq_ignore_ascii_case(step))
}

fn is_reply(item: &Json) -> bool {
    match item {
        Json::String(_) => true,
        Json::Array(items) => items.iter().any(is_reply),
        Json::Object(members) => {
            let is_block = members.contains_key("text") || members.contains_key("thinking");
            is_block || SIGNS.iter().any(|sign| members.contains_key(*sign))
        }
        _ => false,
    }
}

/// Respells Python's strings and constants. What is no literal stays invalid.
fn python_as_json(mut rest: &[u8]) -> Vec<u8> {
    let mut json = Vec::with_capacity(rest.len());
    while let [first, after @ ..] = rest {
        let word = PYTHON_WORDS
            .iter()
            .find(|(python, _)| rest.starts_with(python.as_bytes()));
        if let Some((python, spelled)) = word {
            json.extend(spelled.as_bytes());
            rest = &rest[python.len()..];
        } else if matches!(first, b'\'' | b'"') {
            rest = copy_string(after, *first, &mut json);
        } else {
            json.push(*first);
            rest = after;
        }
    }
    json
}

/// Writes the string that `quote` has opened, and returns what follows it.
fn copy_string<'a>(mut rest: &'a [u8], quote: u8, json: &mut Vec<u8>) -> &'a [u8] {
    json.push(b'"');
    loop {
        let (spelled, length): (&[u8], usize) = match rest {
            [] => return rest,
            [first, after @ ..] if *first == quote => {
                json.push(b'"');
                return after;
            }
            [b'"', ..] => (b"\\\"", 1),
            [b'\\', b'\'', ..] => (b"'", 2),
            [b'\\', b'x', ..] => (b"\\u00", 2),
            // Python escapes only what cannot be printed.
            [b'\\', b'U', digits @ ..] if digits.len() >= 8 => (b" ", 10),
            [b'\\', _, ..] => (&rest[..2], 2),
            _ => (&rest[..1], 1),
        };
        json.extend(spelled);
        rest = &rest[length..];
    }
}
