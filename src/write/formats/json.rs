//! JSON Lines, and a JSON array with one object a line.

use std::sync::Arc;

use super::{Encoding, FormatWriter, Open, Spec};
use crate::error::Result;
use crate::write::output::Output;
use crate::write::parts::{Part, Parts};
use crate::write::{Column, Item, Layout, spell};

pub(super) const LINES: Spec = Spec {
    names: &["jsonl", "ndjson"],
    extensions: &["jsonl", "ndjson"],
    own_extension: "jsonl",
    encoding: Encoding::Objects(Framing::Lines),
    ..Spec::PLAIN
};

pub(super) const ARRAY: Spec = Spec {
    names: &["json"],
    extensions: &["json"],
    own_extension: "json",
    encoding: Encoding::Objects(Framing::Array),
    open: Open::File(|| Ok(Box::new(ArrayWriter::default()))),
    ..Spec::PLAIN
};

/// What stands around each object.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::write) enum Framing {
    Lines,
    Array,
}

impl Framing {
    #[inline(always)]
    pub fn begin(self, column: &Column, item: Item<'_>, out: &mut Parts) {
        if self == Self::Array {
            let separator: &[u8] = if out.is_empty() { b"\n" } else { b",\n" };
            out.bytes.extend_from_slice(separator);
        }
        // The brace takes the place of the comma that the key starts with.
        let start = out.bytes.len();
        out.bytes.extend_from_slice(column.key.as_bytes());
        out.bytes[start] = b'{';
        item.write_json(out);
    }

    #[inline(always)]
    pub fn end(self, out: &mut Parts) {
        match self {
            Self::Lines => out.bytes.extend_from_slice(b"}\n"),
            Self::Array => out.bytes.push(b'}'),
        }
    }
}

#[inline(always)]
pub(in crate::write) fn put(column: &Column, item: Item<'_>, out: &mut Parts) {
    out.bytes.extend_from_slice(column.key.as_bytes());
    item.write_json(out);
}

/// [`put`] for a name that may need escapes.
pub(in crate::write) fn put_named(name: &[u8], item: Item<'_>, out: &mut Parts) {
    out.bytes.push(b',');
    member(name, item, out);
}

pub(in crate::write) fn member(name: &[u8], item: Item<'_>, out: &mut Parts) {
    spell::json_string(name, &mut out.bytes);
    out.bytes.push(b':');
    item.write_json(out);
}

#[derive(Default)]
struct ArrayWriter {
    has_rows: bool,
}

impl FormatWriter for ArrayWriter {
    fn begin(&mut self, _layout: &Arc<Layout>, out: &mut Output) -> Result<()> {
        out.put("[")
    }

    fn write(&mut self, parts: Vec<Part>, out: &mut Output) -> Result<()> {
        if self.has_rows {
            out.put(",")?;
        }
        self.has_rows = true;
        out.put_parts(parts)
    }

    fn end(&mut self, out: &mut Output) -> Result<()> {
        out.put("\n]\n")
    }
}
