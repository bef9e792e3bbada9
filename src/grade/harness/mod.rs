//! The records that evaluation tools write. A new tool is one more entry in `HARNESSES`.

mod cells;
mod shapes;
#[cfg(test)]
mod tests;

use serde_json::Value as Json;

pub(crate) use shapes::{Reply, apply_stops, is_stop_field, parse, replies_in};

use crate::read::value::Value;

/// A record's fields, by name.
pub(crate) type Fields<'f, 'a> = &'f dyn Fn(&str) -> Option<Value<'a>>;

#[derive(Debug)]
pub(crate) struct Harness {
    /// As the summary calls it.
    pub name: &'static str,
    /// The fields that together mark its records.
    signs: &'static [&'static str],
    /// The field that holds the replies.
    pub field: &'static str,
    /// Where it keeps the puzzle's id.
    pub id: &'static str,
    /// The object in which it keeps the puzzle's other fields.
    pub puzzle: Option<&'static str>,
    /// The field that counts the puzzles from 0.
    pub position: Option<&'static str>,
    /// It writes each record again for each value of this field.
    pub copies: Option<&'static str>,
    /// The field that numbers the samples of a puzzle, if each has a record of its own.
    pub sample: Option<&'static str>,
    read: fn(&Json) -> Vec<Reply<'static>>,
}

const PLAIN: Harness = Harness {
    name: "",
    signs: &[],
    field: "",
    id: "id",
    puzzle: None,
    position: None,
    copies: None,
    sample: None,
    read: shapes::replies,
};

const HARNESSES: &[Harness] = &[
    // `filtered_resps` are what its own regular expressions made of the replies.
    Harness {
        name: "lm-eval samples",
        signs: &["doc_id", "resps"],
        field: "resps",
        id: "doc.id",
        puzzle: Some("doc"),
        position: Some("doc_id"),
        copies: Some("filter"),
        ..PLAIN
    },
    Harness {
        name: "OpenAI batch results",
        signs: &["custom_id", "response"],
        field: "response",
        id: "custom_id",
        read: openai,
        ..PLAIN
    },
    // The file of failed requests may have no `response` at all.
    Harness {
        name: "OpenAI batch results",
        signs: &["custom_id", "error"],
        field: "response",
        id: "custom_id",
        read: openai,
        ..PLAIN
    },
    Harness {
        name: "Anthropic batch results",
        signs: &["custom_id", "result"],
        field: "result",
        id: "custom_id",
        read: anthropic,
        ..PLAIN
    },
    Harness {
        name: "Inspect log",
        signs: &["epoch", "target", "output"],
        field: "output",
        puzzle: Some("metadata"),
        sample: Some("epoch"),
        read: inspect,
        ..PLAIN
    },
];

impl Harness {
    /// The harness that wrote a record. None writes its replies as plain text or numbers.
    pub fn of(fields: Fields<'_, '_>) -> Option<&'static Self> {
        HARNESSES.iter().find(|harness| {
            let has_signs = harness.signs.iter().all(|sign| fields(sign).is_some());
            let is_nested = match fields(harness.field).and_then(Value::json) {
                Some(json) => {
                    matches!(json.first(), Some(b'{' | b'[')) || harness.is_failure(fields)
                }
                None => harness.is_failure(fields),
            };
            has_signs && is_nested
        })
    }

    fn is_failure(&self, fields: Fields<'_, '_>) -> bool {
        let has_error = fields("error").is_some_and(|error| !error.is_null());
        has_error && fields(self.field).is_none_or(Value::is_null)
    }

    /// A record's replies: at least one.
    pub fn replies(&self, fields: Fields<'_, '_>) -> Vec<Reply<'static>> {
        if self.is_failure(fields) {
            return vec![Reply::FAILED];
        }
        match fields(self.field).and_then(Value::json) {
            Some(json) => {
                shapes::parse(&json).map_or(vec![Reply::UNKNOWN], |json| (self.read)(&json))
            }
            None => vec![Reply::NOTHING],
        }
    }
}

fn openai(response: &Json) -> Vec<Reply<'static>> {
    let is_success = response["status_code"]
        .as_u64()
        .is_none_or(|code| code == 200);
    if response.is_null() || !is_success {
        return vec![Reply::FAILED];
    }
    shapes::replies(response.get("body").unwrap_or(response))
}

fn anthropic(result: &Json) -> Vec<Reply<'static>> {
    if result["type"]
        .as_str()
        .is_some_and(|kind| kind != "succeeded")
    {
        return vec![Reply::FAILED];
    }
    shapes::replies(result)
}

/// A sample that ended in an error has an empty output.
fn inspect(output: &Json) -> Vec<Reply<'static>> {
    let has_choices = output["choices"].get(0).is_some();
    let completion = output["completion"].as_str().unwrap_or_default();
    if !has_choices && completion.is_empty() {
        return vec![Reply::FAILED];
    }
    shapes::replies(if has_choices {
        output
    } else {
        &output["completion"]
    })
}
