//! Claims that come as JSON.

use serde_json::value::RawValue;

use crate::grade::claim::{Claim, Doubt};
use crate::read::value::Value;

impl Claim {
    /// Reads a claim from JSON text, as the command reads a record's field: a number, a reply in a
    /// string, a chat that ends with the reply, or `null` for nothing. Anything else,
    /// including text that is not JSON, is unreadable.
    ///
    /// A number is read from its digits, so this is exact where a parsed float would not be.
    ///
    /// ```
    /// use dungeondp::Claim;
    ///
    /// let chat = r#"[{"role": "assistant", "content": "The answer is 7."}]"#;
    /// assert_eq!(Claim::from_json(chat), Claim::from_number(7));
    /// assert_eq!(Claim::from(&serde_json::json!(7)), Claim::from_number(7));
    /// ```
    pub fn from_json(json: &str) -> Self {
        value_of(json).map_or(Self::unreadable(Doubt::UnknownShape), Self::from_value)
    }

    /// Also claims the route in this JSON text, such as `"RRDD"` or `["right", "down"]`.
    /// `null` adds nothing, and anything that is no route makes the claim unreadable.
    #[must_use]
    pub fn with_json_route(self, json: &str) -> Self {
        match value_of(json) {
            Some(route) => self.and_route(Some(route)),
            None => Self::unreadable(Doubt::UnknownShape),
        }
    }
}

/// Reads the value as [`Claim::from_json`] reads its text.
impl From<&serde_json::Value> for Claim {
    fn from(value: &serde_json::Value) -> Self {
        Self::from_json(&value.to_string())
    }
}

fn value_of(json: &str) -> Option<Value<'_>> {
    let valid: &RawValue = serde_json::from_str(json).ok()?;
    Some(Value::Json(valid.get().as_bytes()))
}
