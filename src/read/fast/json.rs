//! The fast path through JSON. Most objects are written like the one before, apart from their
//! values, so the text between the values is only compared.

use std::ops::Range;

use super::clean_grid;
use crate::grid::Shape;
use crate::read::mapper::{Mapper, Role};
use crate::read::syntax::Shortcut;
use crate::read::value::Value;
use crate::sys::simd::Kernel;
use crate::text::json;
use crate::text::lines::{self, byte, skip_space};

/// An object with more members is left to the general reader.
const MOST_MEMBERS: usize = 256;

#[derive(Default)]
pub(crate) struct JsonShortcut<'a> {
    template: LineTemplate<'a>,
}

/// The last object, as the text between its values.
#[derive(Default)]
struct LineTemplate<'a> {
    members: Vec<Member<'a>>,
    /// What follows the last value; `None` until the members are known to be those of a plain record.
    tail: Option<Joint<'a>>,
}

struct Member<'a> {
    /// From the end of the value before to the start of this one: `,"grid":`.
    joint: Joint<'a>,
    name: &'a [u8],
    role: Role,
    value: &'a [u8],
}

/// Text to match, with its first sixteen bytes as one word.
#[derive(Clone, Copy)]
struct Joint<'a> {
    text: &'a [u8],
    word: u128,
    mask: u128,
}

/// A record that has been scanned.
struct Scanned {
    grid: Option<Shape>,
    end: usize,
}

impl<'a> Shortcut<'a> for JsonShortcut<'a> {
    fn take_lines(&mut self, mapper: &mut Mapper<'a>, mut at: usize) -> usize {
        let text = mapper.text;
        loop {
            let start = lines::skip_end(text, at);
            match self.scan(mapper, start) {
                Some(record) if lines::is_end(byte(text, record.end)) => {
                    at = record.end;
                    self.add(mapper, start, record);
                }
                _ => break,
            }
        }
        mapper.batch.cells.discard();
        at
    }

    fn take(&mut self, mapper: &mut Mapper<'a>, range: Range<usize>) -> bool {
        match self.scan(mapper, range.start) {
            Some(record) if record.end == range.end => self.add(mapper, range.start, record),
            _ => {
                mapper.batch.cells.discard();
                return false;
            }
        }
        true
    }
}

impl<'a> JsonShortcut<'a> {
    #[inline(always)]
    fn scan(&mut self, mapper: &mut Mapper<'a>, start: usize) -> Option<Scanned> {
        match byte(mapper.text, start) {
            b'{' => self.template.scan(mapper, start),
            b'[' if mapper.options.vocabulary.needs_grid() => {
                let grid = clean_grid(mapper, start)?;
                Some(Scanned {
                    grid: Some(grid.shape),
                    end: grid.end,
                })
            }
            _ => None,
        }
    }

    #[inline(always)]
    fn add(&self, mapper: &mut Mapper<'a>, start: usize, record: Scanned) {
        let raw = start..record.end;
        match record.grid {
            Some(shape) if mapper.text[start] == b'[' => mapper.plain_grid(raw, shape),
            grid => {
                let members = self.template.members.iter();
                let fields =
                    members.map(|member| (member.role, member.name, Value::Json(member.value)));
                mapper.plain(raw, grid, fields);
            }
        }
    }
}

impl<'a> LineTemplate<'a> {
    #[inline(always)]
    fn scan(&mut self, mapper: &mut Mapper<'a>, start: usize) -> Option<Scanned> {
        let text = mapper.text;
        let mut record = Scanned {
            grid: None,
            end: start,
        };
        let mut matched = 0;
        for member in &mut self.members {
            let Some(value) = member.joint.end(text, record.end) else {
                break;
            };
            // `"id":` also matches the start of `"id": `.
            if byte(text, value) == b' ' {
                break;
            }
            member.value = scan_value(mapper, value, member.role, &mut record)?;
            matched += 1;
        }
        if matched == self.members.len()
            && let Some(end) = self.tail.and_then(|tail| tail.end(text, record.end))
        {
            record.end = end;
            return Some(record);
        }
        self.members.truncate(matched);
        self.learn_the_rest(mapper, record)
    }

    /// Reads the members from where the object differs from the last one, and makes them the
    /// template's.
    #[inline(never)]
    fn learn_the_rest(&mut self, mapper: &mut Mapper<'a>, mut record: Scanned) -> Option<Scanned> {
        let text = mapper.text;
        self.tail = None;
        loop {
            let mark = skip_space(text, record.end);
            match (byte(text, mark), self.members.len()) {
                (b'}', 1..) => {
                    mapper.roles(self.members.iter().map(|member| member.name))?;
                    self.tail = Some(Joint::new(&text[record.end..=mark]));
                    record.end = mark + 1;
                    return Some(record);
                }
                (b'{', 0) | (b',', 1..MOST_MEMBERS) => {}
                _ => return None,
            }
            let quote = skip_space(text, mark + 1);
            let name_end = name_end(mapper.parsers.scanner.kernel(), text, quote)?;
            let colon = skip_space(text, name_end);
            if byte(text, colon) != b':' {
                return None;
            }
            let value_start = skip_space(text, colon + 1);
            let joint = Joint::new(&text[record.end..value_start]);
            let name = &text[quote + 1..name_end - 1];
            let role = mapper.role(name);
            let value = scan_value(mapper, value_start, role, &mut record)?;
            self.members.push(Member {
                joint,
                name,
                role,
                value,
            });
        }
    }
}

impl<'a> Joint<'a> {
    fn new(text: &'a [u8]) -> Self {
        let mut word = [0; 16];
        let mut mask = [0; 16];
        let len = text.len().min(16);
        word[..len].copy_from_slice(&text[..len]);
        mask[..len].fill(0xff);
        Self {
            text,
            word: u128::from_le_bytes(word),
            mask: u128::from_le_bytes(mask),
        }
    }

    /// Where it ends, if it stands at `at`.
    #[inline(always)]
    fn end(&self, text: &[u8], at: usize) -> Option<usize> {
        let word = u128::from_le_bytes(*text.get(at..)?.first_chunk()?);
        let is_here = word & self.mask == self.word
            && (self.text.len() <= 16 || text[at..].starts_with(self.text));
        is_here.then_some(at + self.text.len())
    }
}

/// Scans the value at `start`, moves the record's end past it, and returns its text.
#[inline(always)]
fn scan_value<'a>(
    mapper: &mut Mapper<'a>,
    start: usize,
    role: Role,
    record: &mut Scanned,
) -> Option<&'a [u8]> {
    let text = mapper.text;
    record.end = if role == Role::Grid {
        let grid = clean_grid(mapper, start)?;
        record.grid = Some(grid.shape);
        grid.end
    } else {
        json::value_end(mapper.parsers.scanner.kernel(), text, start)?
    };
    Some(&text[start..record.end])
}

/// Where the name at `start` ends, if it has no escapes.
fn name_end(kernel: Kernel, text: &[u8], start: usize) -> Option<usize> {
    if byte(text, start) != b'"' {
        return None;
    }
    let end = json::string_end(kernel, text, start)?;
    (!text[start..end].contains(&b'\\')).then_some(end)
}
