//! What a worker hands to the writer: bytes, with gaps for what it cannot write itself.

use std::any::Any;
use std::sync::Arc;

use super::spell::GridStyle;
use crate::grid::source::{Dungeon, Source};

pub(super) enum Part {
    Bytes(Vec<u8>),
    /// A grid that is too large to hold as text. It is spelled band by band when its turn comes.
    Grid(Arc<dyn Source>, GridStyle),
    /// What only the format's own writer understands, such as Arrow arrays.
    Custom(Box<dyn Any + Send>),
}

impl Part {
    /// The value of a custom part of this type, or else the part itself.
    pub fn into_custom<T: Any>(self) -> Result<T, Self> {
        match self {
            Self::Custom(value) => value.downcast().map(|value| *value).map_err(Self::Custom),
            other => Err(other),
        }
    }
}

#[derive(Default)]
pub(super) struct Parts {
    closed: Vec<Part>,
    /// The text after the closed parts.
    pub bytes: Vec<u8>,
}

impl Parts {
    pub fn is_empty(&self) -> bool {
        self.bytes.is_empty() && self.is_only_bytes()
    }

    pub fn is_only_bytes(&self) -> bool {
        self.closed.is_empty()
    }

    pub fn push(&mut self, part: Part) {
        self.close_bytes();
        self.closed.push(part);
    }

    pub fn push_custom(&mut self, value: impl Any + Send) {
        self.push(Part::Custom(Box::new(value)));
    }

    /// The last part, if it is a custom one of this type.
    pub fn last_custom<T: Any>(&mut self) -> Option<&mut T> {
        match self.closed.last_mut() {
            Some(Part::Custom(value)) if self.bytes.is_empty() => value.downcast_mut(),
            _ => None,
        }
    }

    pub fn grid(&mut self, dungeon: Dungeon<'_>, style: GridStyle) {
        match dungeon {
            Dungeon::Small(view) => {
                style.part(&view, &view.shape.whole(), view.shape, &mut self.bytes);
            }
            Dungeon::Large(source) => self.push(Part::Grid(Arc::clone(source), style)),
        }
    }

    /// Takes all the parts, and leaves none.
    pub fn take(&mut self) -> Vec<Part> {
        self.close_bytes();
        std::mem::take(&mut self.closed)
    }

    fn close_bytes(&mut self) {
        if !self.bytes.is_empty() {
            let bytes = std::mem::take(&mut self.bytes);
            self.closed.push(Part::Bytes(bytes));
        }
    }
}
