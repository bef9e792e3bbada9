//! Fields whose names say nothing, and whose values read as answers.

use serde_json::Value as Json;

use super::claim::{Claim, Said};
use super::field::{MAX_FIELDS, SEARCHED_RECORDS, text};
use super::harness;
use super::names::{Name, Role};
use crate::read::record::RecordView;
use crate::read::value::Value;

/// How deep within a field answers are searched for.
const SEARCHED_DEPTH: usize = 4;

/// Answers may go by any name, as long as no other field could be meant.
pub(super) fn only_unknown(seen: &[(Vec<u8>, Role)], records: &[RecordView<'_>]) -> Option<String> {
    if let [(only, _)] = seen {
        return Some(text(only));
    }
    let mut candidates = unknown_answers(seen, records, "");
    if candidates.is_empty() {
        let not_metadata = seen
            .iter()
            .filter(|(name, _)| !Name::new(name).is_metadata());
        candidates = not_metadata.map(|(name, _)| text(name)).collect();
    }
    match &candidates[..] {
        [only] => Some(only.clone()),
        _ => None,
    }
}

/// The paths under unknown names, other than `graded`, whose values read as answers.
pub(super) fn unknown_answers(
    seen: &[(Vec<u8>, Role)],
    records: &[RecordView<'_>],
    graded: &str,
) -> Vec<String> {
    let mut found: Vec<(String, Vec<i64>)> = Vec::new();
    for record in records.iter().take(SEARCHED_RECORDS) {
        let label = record.value(graded).map(Claim::from_value);
        for (name, _) in seen.iter().filter(|(_, role)| *role == Role::Other) {
            let name = text(name);
            let Some(value) = record.value(&name).filter(|_| name != graded) else {
                continue;
            };
            let json = match value.json() {
                Some(json) => harness::parse(&json).unwrap_or_default(),
                None => Json::from(value.text()),
            };
            each_number(&name, &json, 0, &mut |path, number| {
                // A generated set has a worked `solution`.
                if path == "solution" && label == Some(Claim::from_number(number)) {
                    return;
                }
                match found.iter_mut().find(|(known, _)| known == path) {
                    Some((_, numbers)) => numbers.push(number),
                    None => found.push((path.to_owned(), vec![number])),
                }
            });
        }
    }
    found.retain(|(_, numbers)| !counts_records(numbers));
    found.into_iter().map(|(path, _)| path).collect()
}

/// Visits each value in `json` that reads as a number, and of a list the first.
fn each_number(path: &str, json: &Json, depth: usize, visit: &mut dyn FnMut(&str, i64)) {
    let last_name = path.rsplit('.').find(|step| *step != "0").unwrap_or(path);
    if depth > SEARCHED_DEPTH || Name::new(last_name.as_bytes()).is_metadata() {
        return;
    }
    let claim = match json {
        Json::Object(members) => {
            for (name, member) in members.iter().take(MAX_FIELDS) {
                each_number(&format!("{path}.{name}"), member, depth + 1, visit);
            }
            return;
        }
        // The last message of a chat, or the first of several replies, but no row of a grid.
        Json::Array(items) => match &items[..] {
            [Json::Array(row), ..] if row.first().is_some_and(Json::is_number) => return,
            [.., last] if last.get("role").is_some() => {
                Claim::from_value(Value::Json(json.to_string().as_bytes()))
            }
            [first, ..] => return each_number(&format!("{path}.0"), first, depth + 1, visit),
            [] => return,
        },
        Json::String(text) => Claim::from_text(text),
        Json::Number(number) => Claim::from_text(&number.to_string()),
        Json::Null | Json::Bool(_) => return,
    };
    if let Said::Number(number) = claim.said {
        visit(path, number);
    }
}

/// Whether the numbers go up by one, as those of rows do.
fn counts_records(numbers: &[i64]) -> bool {
    numbers.len() > 2
        && numbers
            .windows(2)
            .all(|pair| pair[0].checked_add(1) == Some(pair[1]))
}
