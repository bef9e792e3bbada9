//! Finds where JSON records start and end, by their brackets alone.

use crate::error::Error;
use crate::read::syntax::{Frame, Window};
use crate::read::text::brackets::{self, End, is_comment, is_seam, opens_levels, opens_record};
use crate::text::decode::BYTE_ORDER_MARK;
use crate::text::lines::{self, byte, skip, skip_blanks, skip_space};
use crate::text::number;

/// Where in the file the next record stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Place {
    #[default]
    Top,
    /// In a list of records.
    BeforeItem,
    AfterItem,
    /// After a broken item, which may have taken the list's end with it.
    AfterBrokenItem,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Framer {
    place: Place,
    /// How many bytes ahead a search for a closing bracket has already failed. Records that start
    /// there are not followed past the next one, or each of `{"a":` × 500,000 would search again.
    searched: usize,
    /// Whether the last record has a `,` or `;` after it, outside any list.
    expects_separator: bool,
}

impl Framer {
    pub fn is_at_top(&self) -> bool {
        self.place == Place::Top && self.searched == 0 && !self.expects_separator
    }

    pub fn abandon_record(&mut self) {
        self.searched = 0;
        if self.place != Place::Top {
            self.place = Place::AfterBrokenItem;
        }
    }

    pub fn finish(&mut self, end: usize) -> Option<Frame> {
        let is_open = matches!(
            std::mem::take(&mut self.place),
            Place::BeforeItem | Place::AfterItem
        );
        let cause = "the list of records is never closed; the file may be cut short";
        is_open.then(|| Frame::bad(end..end, Error::invalid(cause)))
    }

    pub fn frame(&mut self, window: Window<'_>, at: usize) -> Option<Frame> {
        // Nothing is remembered of an attempt that needs more text.
        let mut next = self.clone();
        let frame = next.attempt(window, at)?;
        next.searched = next.searched.saturating_sub(frame.end() - at);
        *self = next;
        Some(frame)
    }

    fn attempt(&mut self, window: Window<'_>, at: usize) -> Option<Frame> {
        let text = window.text;
        let start = skip_space(text, at);
        if start == text.len() {
            let is_endless = text.len() - at > 64 << 10;
            return (window.is_last || is_endless).then_some(Frame::Skip(start));
        }
        // Three bytes tell what starts here.
        if !window.is_last && text.len() - start < 3 && window.line_end(start).is_none() {
            return None;
        }
        let rest = &text[start..];
        if is_comment(rest) || rest.starts_with(b"```") || rest[0] == 0x1a {
            let end = window.line_end(start)?;
            // `}` at the end of a line looks like the end of a record to whoever cuts a chunk.
            let has_closer = matches!(text[..end].trim_ascii_end(), [.., b']' | b'}']);
            if has_closer && self.place == Place::BeforeItem {
                self.place = Place::AfterItem;
            }
            return Some(Frame::Skip(end));
        }
        if rest.starts_with(BYTE_ORDER_MARK) {
            return Some(Frame::Skip(start + BYTE_ORDER_MARK.len()));
        }

        let starts_line = start > at && lines::is_end(text[start - 1]);
        let is_after_item = matches!(self.place, Place::AfterItem | Place::AfterBrokenItem);
        if is_after_item && starts_line && opens_record(text, start) {
            return Some(self.finish(start).unwrap_or(Frame::Skip(start)));
        }
        let expects_separator = std::mem::take(&mut self.expects_separator);
        self.place = match (self.place, rest[0]) {
            (Place::Top, b'[') if self.searched <= start - at && opens_list(window, start)? => {
                Place::BeforeItem
            }
            // Lines that were cut out of a list still end with their comma.
            (Place::Top, b',' | b';') if expects_separator => Place::Top,
            (Place::Top, _) => return self.record(window, at, start),
            (_, b']') => Place::Top,
            (_, b',') if is_after_item => Place::BeforeItem,
            _ => return self.record(window, at, start),
        };
        Some(Frame::Skip(start + 1))
    }

    /// Frames the record at `start`, well formed or not. The last frame ended at `at`.
    fn record(&mut self, window: Window<'_>, at: usize, start: usize) -> Option<Frame> {
        let text = window.text;
        let is_in_list = self.place != Place::Top;
        let line = lines::start(&text[at..], start - at);
        let indent = if is_in_list && line > 0 {
            start - at - line
        } else {
            0
        };

        let mut seen = window;
        if self.searched > start - at {
            seen.text = &text[..resume(window, start, start, indent)?];
            seen.is_last = true;
        }
        let value_end = value_end(seen, start, is_in_list)?;
        let resume_from = match value_end {
            End::Closed(end) => match after_value(window, end, is_in_list)? {
                After::Nothing if is_in_list => {
                    self.place = Place::AfterItem;
                    return Some(Frame::Record(start..end));
                }
                After::Nothing => {
                    self.expects_separator =
                        matches!(byte(text, skip_blanks(text, end)), b',' | b';');
                    return Some(Frame::Record(start..end));
                }
                After::StrayText => end,
            },
            End::Broken(reached) | End::TooDeep(reached) => {
                self.searched = self.searched.max(reached - at);
                start
            }
            End::Open => {
                self.searched = self.searched.max(seen.text.len() - at);
                start
            }
        };
        let end = resume(window, start, resume_from, indent)?;
        if is_in_list {
            self.place = if text[end - 1] == b',' {
                Place::BeforeItem
            } else {
                Place::AfterBrokenItem
            };
        }
        match value_end {
            End::TooDeep(at) if at < end => Some(Frame::bad(start..end, brackets::too_deep())),
            _ => Some(Frame::Record(start..end)),
        }
    }
}

/// Where the value at `start` ends; `None` if that takes more text.
fn value_end(window: Window<'_>, start: usize, is_in_list: bool) -> Option<End> {
    let text = window.text;
    let end = match text[start] {
        b'{' | b'[' => brackets::end(text, start, |at| is_seam(text, at)),
        b'"' => brackets::string_end(text, start),
        _ if is_in_list => match skip(text, start + 1, |byte| !b",]\n\r".contains(&byte)) {
            end if end == text.len() => End::Open,
            end => End::Closed(text[..end].trim_ascii_end().len()),
        },
        _ => End::Broken(start),
    };
    (end != End::Open || window.is_last).then_some(end)
}

/// Whether the bracket at `at` opens a list of records, and not a grid or `[grid, answer]`.
fn opens_list(window: Window<'_>, at: usize) -> Option<bool> {
    let text = window.text;
    let first = skip_space(text, at + 1);
    let marks = text[first..]
        .iter()
        .filter(|byte| !byte.is_ascii_whitespace());
    let marks: Vec<u8> = marks.take(5).copied().collect();
    match marks[..] {
        [b'{' | b'"', ..] | [b'[', b'[', ..] | [b'[', b']', b',', b'[', b'['] => {}
        [] | [b'['] | [b'[', b']'] | [b'[', b']', b','] | [b'[', b']', b',', b'[']
            if !window.is_last =>
        {
            return None;
        }
        _ => return Some(false),
    }
    let End::Closed(end) = value_end(window, first, true)? else {
        // The first item is broken. A bracket on a line of its own still opens a list.
        return Some(lines::end(text, at) < first && !opens_levels(&text[first..], 1));
    };
    let next = skip_space(text, end);
    let after = skip_space(text, (next + 1).min(text.len()));
    match byte(text, next) {
        b']' => Some(true),
        _ if after == text.len() && !window.is_last => None,
        b',' => Some(text[first] != b'[' || !number::starts_at(text, after)),
        _ => Some(false),
    }
}

/// What follows a value on its line, beside what may.
enum After {
    Nothing,
    StrayText,
}

fn after_value(window: Window<'_>, end: usize, is_in_list: bool) -> Option<After> {
    let text = window.text;
    let mut at = skip_blanks(text, end);
    if !is_in_list && matches!(byte(text, at), b',' | b';') {
        at = skip_blanks(text, at + 1);
    }
    if !window.is_last && text.len() - at < 4 {
        window.line_end(at)?;
    }
    let is_fine = match byte(text, at) {
        // A grid that was closed too early leaves its other rows behind: `[[[1]], [2]]`.
        b',' if is_in_list => {
            let next = skip_space(text, at + 1);
            let first = skip_space(text, (next + 1).min(text.len()));
            if first == text.len() && !window.is_last {
                return None;
            }
            !(text[end - 1] == b']' && byte(text, next) == b'[' && number::starts_at(text, first))
        }
        b']' => is_in_list,
        b'\n' | b'\r' => true,
        _ => {
            at == text.len()
                || is_comment(&text[at..])
                || opens_record(text, at) && text[at + 1] != b']'
        }
    };
    Some(if is_fine {
        After::Nothing
    } else {
        After::StrayText
    })
}

/// The end of the broken record at `start`: just before the first line after `from` that starts
/// another one, and is indented no further.
fn resume(window: Window<'_>, start: usize, from: usize, indent: usize) -> Option<usize> {
    let text = window.text;
    let mut end = window.line_end(from)?;
    let spans_lines = matches!(text[start], b'[' | b'{');
    loop {
        let record = text[start..end].trim_ascii_end();
        let trimmed_end = start + record.len().max(1);
        let next = skip_space(text, end);
        if !spans_lines || next == text.len() {
            return (!spans_lines || window.is_last).then_some(trimmed_end);
        }
        let line_end = window.line_end(next)?;
        let depth = next - lines::start(text, next);
        let goes_on = matches!(record.last(), Some(b',' | b'[' | b':'));
        let starts_another = match text[next] {
            b'[' => !goes_on || opens_record(text, next),
            b']' => depth < indent,
            other => other == b'{' || other.is_ascii_alphabetic(),
        };
        if starts_another && depth <= indent {
            return Some(trimmed_end);
        }
        end = line_end;
    }
}
