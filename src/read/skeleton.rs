//! The shortcut through JSON objects: most are written exactly like the one before, apart from their values.

use super::decoder::{Decoder, Role};
use super::literal::Literal;
use super::members::{self, Member};
use crate::grid::Shape;
use crate::read::value::Value;
use crate::text::lines::byte;

/// The text between the values of an object that leaves the decoder no choice to make.
#[derive(Default)]
pub(super) struct Skeleton<'a> {
    bones: Vec<Bone<'a>>,
    /// What follows the last value.
    tail: Joint<'a>,
}

struct Bone<'a> {
    /// From the end of the value before to the start of this one.
    joint: Joint<'a>,
    role: Role,
    name: &'a [u8],
    /// In the object that was matched last.
    value: &'a [u8],
}

/// Text to match, with its start as a word.
#[derive(Default)]
struct Joint<'a> {
    text: &'a [u8],
    word: u128,
    mask: u128,
}

impl<'a> Joint<'a> {
    fn new(text: &'a [u8]) -> Self {
        let word = |byte_of: fn(u8) -> u8| {
            text.iter()
                .take(16)
                .rev()
                .fold(0, |word, &byte| word << 8 | u128::from(byte_of(byte)))
        };
        Self {
            text,
            word: word(|byte| byte),
            mask: word(|_| !0),
        }
    }

    /// Where it ends, if it stands at `at`.
    #[inline(always)]
    fn after(&self, text: &[u8], at: usize) -> Option<usize> {
        let starts_alike =
            u128::from_le_bytes(*text.get(at..)?.first_chunk()?) & self.mask == self.word;
        (starts_alike && (self.text.len() <= 16 || text[at..].starts_with(self.text)))
            .then_some(at + self.text.len())
    }
}

impl<'a> Skeleton<'a> {
    /// Takes the form of `object`, which has these members, if it is plain.
    pub fn learn(&mut self, decoder: &Decoder<'_>, object: &'a [u8], members: &[Member<'a>]) {
        self.bones.clear();
        let Some(roles) = decoder.roles(members.iter().map(|member| &*member.name)) else {
            return;
        };
        let mut at = 0;
        for (member, role) in members.iter().zip(roles) {
            let (&std::borrow::Cow::Borrowed(name), Value::Json(value)) =
                (&member.name, member.value)
            else {
                return self.bones.clear();
            };
            let start = object.element_offset(&value[0]).unwrap_or(at);
            self.bones.push(Bone {
                joint: Joint::new(&object[at..start]),
                role,
                name,
                value,
            });
            at = start + value.len();
        }
        self.tail = Joint::new(&object[at..]);
    }

    /// Reads the object at `at` if it has this form. Returns its grid's shape and its end.
    #[inline(always)]
    pub fn fit(&mut self, decoder: &mut Decoder<'a>, mut at: usize) -> Option<(Shape, usize)> {
        let (text, mut shape) = (decoder.text, None);
        for bone in &mut self.bones {
            let start = bone.joint.after(text, at)?;
            at = match bone.role {
                Role::Grid if byte(text, start) == b'[' => {
                    let (found, end) =
                        Literal::new(text, &mut decoder.scanner, &mut decoder.batch.cells)
                            .clean_grid(start)?;
                    shape = Some(found);
                    end
                }
                // More space than the joint has is no part of the value.
                _ if bone.role == Role::Grid || byte(text, start) <= b' ' => return None,
                _ => members::value_end(text, start).ok()?,
            };
            bone.value = &text[start..at];
        }
        shape.zip(self.tail.after(text, at))
    }

    /// The fields of the object that was read last.
    #[inline(always)]
    pub fn fields(&self) -> impl Iterator<Item = (Role, &'a [u8], Value<'a>)> {
        self.bones
            .iter()
            .map(|bone| (bone.role, bone.name, Value::Json(bone.value)))
    }
}
