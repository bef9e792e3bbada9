//! The value of a record's field.

use std::borrow::Cow;
use std::sync::Arc;

use super::typed::{Kind, TypedColumn};
use crate::grid::source::Source;

/// The value of a field. Its text is always UTF-8.
#[derive(Clone, Copy)]
pub(crate) enum Value<'a> {
    /// Valid JSON, as it was written.
    Json(&'a [u8]),
    /// A cell of a table.
    Text(&'a [u8]),
    /// The record's own dungeon.
    Grid,
    /// Another grid that is too large to hold, such as the `table` beside a large dungeon.
    Large(&'a Arc<dyn Source>),
    /// One row of a typed column.
    Typed(&'a Arc<dyn TypedColumn>, usize),
}

impl<'a> Value<'a> {
    /// Whether this is the record's own dungeon.
    #[inline]
    pub fn is_grid(self) -> bool {
        matches!(self, Self::Grid)
    }

    /// Whether this is a null or an empty cell.
    #[inline]
    pub fn is_null(self) -> bool {
        match self {
            Self::Json(b"null") | Self::Text(b"") => true,
            Self::Typed(column, row) => column.kind(row) == Kind::Null,
            _ => false,
        }
    }

    /// The content, if the value is a string or a cell.
    #[inline]
    pub fn string(self) -> Option<Cow<'a, [u8]>> {
        match self {
            Self::Text(text) => Some(text.into()),
            Self::Json(json @ [b'"', inner @ .., b'"']) => match memchr::memchr(b'\\', inner) {
                None => Some(inner.into()),
                Some(_) => Some(unescape(json).into()),
            },
            Self::Typed(column, row) if column.kind(row) == Kind::Text => Some(column.text(row)),
            _ => None,
        }
    }

    /// A string's content, or anything else as it was written. A grid gives no text.
    #[inline]
    pub fn bytes(self) -> Cow<'a, [u8]> {
        match self {
            Self::Text(text) => text.into(),
            Self::Json(json) => self.string().unwrap_or(json.into()),
            Self::Typed(column, row) => column.text(row),
            Self::Grid | Self::Large(_) => Cow::Borrowed(b""),
        }
    }

    /// [`Self::bytes`] as a string.
    pub fn text(self) -> Cow<'a, str> {
        match self.bytes() {
            Cow::Borrowed(bytes) => lossy(bytes),
            Cow::Owned(bytes) => lossy(&bytes).into_owned().into(),
        }
    }

    /// The value as JSON, if it is JSON or typed.
    pub fn json(self) -> Option<Cow<'a, [u8]>> {
        match self {
            Self::Json(json) => Some(json.into()),
            Self::Typed(column, row) => {
                let mut json = Vec::new();
                column.write_json(row, &mut json);
                Some(json.into())
            }
            Self::Text(_) | Self::Grid | Self::Large(_) => None,
        }
    }
}

/// The content of a valid JSON string, given with its quotes.
///
/// It is read as bytes because serde_json then accepts half a surrogate pair, which Python writes
/// for an emoji that was cut in two. Such a half becomes U+FFFD.
pub(super) fn unescape(json: &[u8]) -> Vec<u8> {
    struct Content;

    impl serde::de::Visitor<'_> for Content {
        type Value = Vec<u8>;

        fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            f.write_str("a string")
        }

        fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Vec<u8>, E> {
            Ok(lossy(bytes).into_owned().into_bytes())
        }
    }

    let mut parser = serde_json::Deserializer::from_slice(json);
    serde::Deserializer::deserialize_bytes(&mut parser, Content).unwrap_or_else(|_| json.to_vec())
}

/// [`String::from_utf8_lossy`], but many times faster on valid text.
fn lossy(bytes: &[u8]) -> Cow<'_, str> {
    simdutf8::basic::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::from)
}
