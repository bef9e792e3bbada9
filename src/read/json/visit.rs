//! The serde visitors that read every JSON value.
//!
//! Values are kept as they were written, so that no number passes through floating point, no
//! duplicate key hides another, and carried fields come out unchanged.

use std::borrow::Cow;
use std::fmt;

use serde::Deserializer;
use serde::de::{Error as _, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use crate::error::Error;
use crate::read::node::{Field, MAX_FIELDS, Node, Text};
use crate::read::parse_error::{self, ParseError};
use crate::read::value::Value;

/// Checks that the text is one JSON value.
pub(super) fn check(json: &[u8]) -> Result<(), ParseError> {
    match serde_json::from_slice::<IgnoredAny>(json) {
        Ok(_) => Ok(()),
        Err(error) => Err(not_json(json, &error)),
    }
}

/// The members of a valid object.
pub(crate) fn members<'t>(object: &'t Text<'t>) -> Result<Vec<Field<'t>>, ParseError> {
    let mut fields = Vec::new();
    match read_members(object, &mut fields) {
        Ok(()) => Ok(fields),
        Err(_) if fields.len() == MAX_FIELDS => {
            let cause = format_args!("the record passes the limit of {MAX_FIELDS} fields");
            Err(ParseError::new(0, Error::limit(cause)))
        }
        Err(error) => Err(not_json(&object.bytes, &error)),
    }
}

/// The members of a broken object, as far as they can be read.
pub(super) fn members_before_fault<'t>(object: &'t Text<'t>) -> Vec<Field<'t>> {
    let mut fields = Vec::new();
    // The fault has been reported already.
    let _ = read_members(object, &mut fields);
    fields
}

/// The first `most` items of a valid list.
pub(crate) fn items<'t>(list: &'t Text<'t>, most: usize) -> Vec<Node<'t>> {
    let mut items = Vec::new();
    let visitor = Items {
        list,
        most,
        items: &mut items,
    };
    // The list is valid, so the only error is that the visitor has left before its end.
    let _ = serde_json::Deserializer::from_slice(&list.bytes).deserialize_seq(visitor);
    items
}

fn read_members<'t>(object: &'t Text<'t>, fields: &mut Vec<Field<'t>>) -> serde_json::Result<()> {
    serde_json::Deserializer::from_slice(&object.bytes).deserialize_map(Members { object, fields })
}

struct Members<'t, 'o> {
    object: &'t Text<'t>,
    fields: &'o mut Vec<Field<'t>>,
}

impl<'t> Visitor<'t> for Members<'t, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'t>>(self, mut map: A) -> Result<(), A::Error> {
        while let Some((name, value)) = map.next_entry::<&RawValue, &RawValue>()? {
            if self.fields.len() == MAX_FIELDS {
                return Err(A::Error::custom("too many fields"));
            }
            let name: Cow<'t, [u8]> = Value::Json(name.get().as_bytes()).bytes();
            let node = Node::Json(self.object.part(value.get().as_bytes()));
            self.fields.push(Field { name, node });
        }
        Ok(())
    }
}

struct Items<'t, 'o> {
    list: &'t Text<'t>,
    most: usize,
    items: &'o mut Vec<Node<'t>>,
}

impl<'t> Visitor<'t> for Items<'t, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list")
    }

    fn visit_seq<A: SeqAccess<'t>>(self, mut list: A) -> Result<(), A::Error> {
        while self.items.len() < self.most
            && let Some(item) = list.next_element::<&RawValue>()?
        {
            self.items
                .push(Node::Json(self.list.part(item.get().as_bytes())));
        }
        Ok(())
    }
}

fn not_json(json: &[u8], error: &serde_json::Error) -> ParseError {
    if error.is_eof() {
        let cause = "not valid JSON: the record ends before its closing bracket";
        return ParseError::invalid(json.trim_ascii_end().len(), cause);
    }
    // serde_json counts only LF as a line end, and puts its own idea of the place in the message.
    let line_feed = error
        .line()
        .checked_sub(2)
        .and_then(|n| memchr::memchr_iter(b'\n', json).nth(n));
    let at = line_feed.map_or(0, |end| end + 1) + error.column().saturating_sub(1);
    let at = at.min(json.len());
    let message = error.to_string();
    let cause = message.split(" at line ").next().unwrap_or_default();
    let found = parse_error::found(&json[at..]);
    ParseError::invalid(at, format_args!("not valid JSON: {cause} at {found}"))
}
