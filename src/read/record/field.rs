//! The value of a field as the Rust type that a caller asks for.

use serde::de::DeserializeOwned;

use crate::error::{Error, Result};
use crate::grid::source::Source;
use crate::read::value::Value;
use crate::runtime::engine::Engine;
use crate::text::number::{self, Decimal};

pub(super) fn parse<T: DeserializeOwned>(value: Value<'_>) -> Result<Option<T>> {
    if value.is_null() {
        return Ok(None);
    }
    if let Value::Large(source) = value {
        return parse_grid(source.as_ref());
    }
    let parsed = match (value.string(), value.json()) {
        (None, Some(json)) => serde_json::from_slice(&json),
        _ => serde_json::from_value(value.text().as_ref().into()),
    };
    match parsed {
        Ok(parsed) => Ok(Some(parsed)),
        Err(error) => match parse_text(&value.text()) {
            Some(parsed) => Ok(Some(parsed)),
            None => Err(Error::invalid(error)),
        },
    }
}

/// Reads what a table spells as `5`, `3.0`, `True` or `[1, 2]`.
fn parse_text<T: DeserializeOwned>(text: &str) -> Option<T> {
    if let Ok(parsed) = serde_json::from_str(text) {
        return Some(parsed);
    }
    let json = match number::parse(text.as_bytes(), Decimal::Point) {
        Ok(whole) => whole.into(),
        Err(_) => text.to_lowercase().parse::<bool>().ok()?.into(),
    };
    serde_json::from_value(json).ok()
}

pub(super) fn parse_grid<T: DeserializeOwned>(source: &dyn Source) -> Result<Option<T>> {
    let json = source.to_grid(&Engine::new())?.to_string();
    serde_json::from_str(&json)
        .map(Some)
        .map_err(Error::invalid)
}
