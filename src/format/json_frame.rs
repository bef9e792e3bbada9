//! Finds where JSON records start and end, by brackets alone. The reader and the decoder share it, which is
//! why no result depends on where a chunk ends.

use memchr::{memchr2_iter, memrchr2};

use super::decoder::is_nested;
use super::literal::{is_comment, opens_record, starts_anew};
use super::members::{MAX_DEPTH, STRUCTURE};
use crate::lines::{self, byte, skip, skip_blanks, skip_space};
use crate::number;

/// Where in the file the next record stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Place {
    #[default]
    Top,
    /// In a list of records, before an item.
    InList,
    AfterItem,
    /// In a list after a broken item, which may have taken the list's end with it.
    Unsure,
}

pub(crate) enum Next {
    Record(usize),
    /// A list was never closed, and the file goes on at this offset.
    Unclosed(usize),
    End,
}

enum Skim {
    Closed(usize),
    Broken,
    CutShort,
}

#[derive(Clone, Copy)]
pub(crate) struct Framer<'a> {
    pub text: &'a [u8],
    /// Whether the text ends where a record does, so that what is open is broken.
    pub is_whole: bool,
    /// Whether the text ends after an item of a list that goes on.
    pub ends_in_list: bool,
    /// Whether a list may hold plain numbers.
    pub answers: bool,
    pub place: Place,
}

impl Framer<'_> {
    /// Passes over what stands between records. `None` if only more input can tell.
    #[inline(always)]
    pub fn next(&mut self, from: usize) -> Option<Next> {
        let at = skip_space(self.text, from);
        match self.text[at..] {
            [b'{', ..] | [b'[', b'[', b'-' | b'0'..=b'9', ..] if self.place == Place::Top && !self.answers => {
                Some(Next::Record(at))
            }
            _ => self.any_next(at),
        }
    }

    #[inline(never)]
    fn any_next(&mut self, mut at: usize) -> Option<Next> {
        let text = self.text;
        loop {
            at = skip_space(text, at);
            let undecided =
                !self.is_whole && text.len() - at < 3 && !text[at..].iter().any(|&byte| lines::is_end(byte));
            if at == text.len() || undecided {
                return self.is_whole.then_some(Next::End);
            }
            match (self.place, text[at]) {
                _ if is_comment(&text[at..]) || text[at..].starts_with(b"```") || text[at] == 0x1a => {
                    at = self.line_end(at)? - 1
                }
                // Files that were joined with `cat` have a byte-order mark at each joint.
                _ if text[at..].starts_with("\u{feff}".as_bytes()) => at += 2,
                (Place::AfterItem | Place::Unsure, b'{' | b'[')
                    if lines::is_end(byte(text, at.wrapping_sub(1)))
                        && opens_record(text, at)
                        && text[..at].trim_ascii_end().last() != Some(&b',') =>
                {
                    if std::mem::take(&mut self.place) == Place::AfterItem {
                        return Some(Next::Unclosed(at));
                    }
                    continue;
                }
                (Place::AfterItem | Place::Unsure, b',') => self.place = Place::InList,
                (Place::InList | Place::AfterItem | Place::Unsure, b']') => self.place = Place::Top,
                (Place::Top, b'[') if self.opens_list(at)? => self.place = Place::InList,
                _ => return Some(Next::Record(at)),
            }
            at += 1;
        }
    }

    /// Whether the bracket at `at` opens a list of records. A grid with a stray bracket does not.
    fn opens_list(&self, at: usize) -> Option<bool> {
        let text = self.text;
        let first = skip_space(text, at + 1);
        let second = skip_space(text, (first + 1).min(text.len()));
        if second == text.len() && !self.is_whole {
            return None;
        }
        let holds_records = matches!(byte(text, first), b'{' | b'"')
            || is_nested(&text[first..], 2)
            || byte(text, first) == b'['
                && byte(text, second) == b']'
                && byte(text, skip_space(text, second + 1)) == b','
                && is_nested(&text[(skip_space(text, second + 1) + 1)..], 2);
        if !holds_records {
            return Some(self.answers);
        }
        match self.skim(first) {
            Skim::Closed(end) => {
                let next = skip_space(text, end);
                let after = skip_space(text, (next + 1).min(text.len()));
                if after == text.len() && !self.is_whole {
                    return None;
                }
                let is_pair = text[first] == b'[' && number::starts_at(text, after);
                Some(
                    next == text.len() && self.ends_in_list
                        || byte(text, next) == b']'
                        || byte(text, next) == b',' && !is_pair,
                )
            }
            Skim::CutShort if !self.is_whole => None,
            _ => Some(lines::end(text, at) < first && !starts_anew(text, first) && text[first] != b'['),
        }
    }

    /// Checks what follows a value that ends at `end`. Returns where the next may start, or `Err` at stray text.
    #[inline(always)]
    pub fn after_value(&mut self, end: usize) -> Option<Result<usize, usize>> {
        if self.place == Place::Top && byte(self.text, end) == b'\n' {
            return Some(Ok(end));
        }
        self.any_after_value(end)
    }

    fn any_after_value(&mut self, end: usize) -> Option<Result<usize, usize>> {
        let text = self.text;
        let mut at = skip_blanks(text, end);
        if self.place == Place::Top && matches!(byte(text, at), b',' | b';') {
            at = skip_blanks(text, at + 1);
        }
        let ends_line = lines::is_end(byte(text, at));
        if !self.is_whole && text.len() - at < 3 && !ends_line {
            return None;
        }
        let fine =
            at == text.len() || ends_line || is_comment(&text[at..]) || opens_record(text, at) && text[at + 1] != b']';
        if self.place == Place::Top {
            return Some(if fine { Ok(at) } else { Err(at) });
        }
        // In a list, a grid that was closed too early leaves its other rows behind.
        let next = skip_space(text, (at + 1).min(text.len()));
        let first = skip_space(text, (next + 1).min(text.len()));
        if byte(text, at) == b',' && first == text.len() && !self.is_whole {
            return None;
        }
        let stray_row = byte(text, at) == b','
            && byte(text, next) == b'['
            && number::starts_at(text, first)
            && text[end - 1] == b']';
        if stray_row && self.place == Place::AfterItem || !fine && !matches!(text[at], b',' | b']') {
            return Some(Err(at));
        }
        self.place = Place::AfterItem;
        Some(Ok(end))
    }

    /// The end of the record at `start`, well formed or not, and where the next may start.
    pub fn extent(&mut self, start: usize) -> Option<(usize, usize)> {
        let resume_from = match self.skim(start) {
            Skim::Closed(end) => match self.after_value(end)? {
                Ok(next) => return Some((end, next)),
                Err(_) => end,
            },
            Skim::CutShort if !self.is_whole => return None,
            _ => start,
        };
        let end = self.resume(start, resume_from)?;
        if self.place != Place::Top {
            self.place = if self.text[end - 1] == b',' { Place::InList } else { Place::Unsure };
        }
        Some((end, end))
    }

    /// The end of a broken record: just before the next line that starts one.
    fn resume(&self, start: usize, from: usize) -> Option<usize> {
        let text = self.text;
        let line = if self.place == Place::Top { start } else { lines::start(text, start) };
        let indent = skip_blanks(text, line) - line;
        let mut end = self.line_end(from)?;
        // A record that fills its line is not spread over several.
        if self.place == Place::Top && !matches!(text[start], b'[' | b'{') {
            return Some(end);
        }
        loop {
            let first = skip_space(text, end);
            if first == text.len() {
                return self.is_whole.then_some(end);
            }
            let line_end = self.line_end(first)?;
            let depth = first - lines::start(text, first);
            let continues = matches!(text[..end].trim_ascii_end().last(), Some(b',' | b'[' | b':'));
            let starts_one = match text[first] {
                b'[' => !continues || opens_record(text, first),
                b']' => depth < indent,
                other => other == b'{' || other.is_ascii_alphabetic(),
            };
            if starts_one && depth <= indent {
                return Some(start + text[start..end].trim_ascii_end().len().max(1));
            }
            end = line_end;
        }
    }

    fn line_end(&self, at: usize) -> Option<usize> {
        Some(lines::end(self.text, at)).filter(|&end| end < self.text.len() || self.is_whole)
    }

    /// Matches brackets and quotes. Inside an object only braces count, so a bad grid spoils only its record.
    fn skim(&self, start: usize) -> Skim {
        let text = self.text;
        let (opener, closer) = match text[start] {
            b'{' => (b'{', b'}'),
            b'[' => (b'[', b']'),
            b'"' => return skim_string(text, start),
            _ if self.place == Place::Top => return Skim::Broken,
            _ => {
                let end = skip(text, start + 1, |byte| !matches!(byte, b',' | b']' | b'\n' | b'\r'));
                return if end < text.len() { Skim::Closed(end) } else { Skim::CutShort };
            }
        };
        let (mut depth, mut at) = (0, start);
        loop {
            at = STRUCTURE.find(text, at);
            match text.get(at) {
                None => return Skim::CutShort,
                Some(b'"') => match skim_string(text, at) {
                    Skim::Closed(end) => at = end - 1,
                    open => return open,
                },
                Some(_) if at > start && starts_anew(text, at) => return Skim::Broken,
                Some(&byte) if byte == opener && depth == MAX_DEPTH => return Skim::Broken,
                Some(&byte) if byte == opener => depth += 1,
                Some(&byte) if byte == closer && depth == 1 => return Skim::Closed(at + 1),
                Some(&byte) if byte == closer => depth -= 1,
                Some(_) => {}
            }
            at += 1;
        }
    }

    /// The end of the last record that is surely whole, or 0. The place moves on to there.
    pub fn cut(&mut self) -> usize {
        let mut cut = if self.place == Place::Top { last_seam(self.text).unwrap_or(0) } else { 0 };
        loop {
            let mut ahead = *self;
            let next = match ahead.next(cut) {
                Some(Next::Record(start)) => ahead.extent(start).map(|(_, next)| next),
                Some(Next::Unclosed(at)) => Some(at),
                _ => None,
            };
            let Some(next) = next else { return cut };
            (*self, cut) = (ahead, next);
        }
    }
}

fn skim_string(text: &[u8], mut at: usize) -> Skim {
    loop {
        at = skip(text, at + 1, |byte| byte != b'"' && byte != b'\\' && !lines::is_end(byte));
        match text[at..] {
            [b'"', ..] => return Skim::Closed(at + 1),
            [] | [b'\\'] => return Skim::CutShort,
            [b'\\', next, ..] if !lines::is_end(next) => at += 1,
            _ => return Skim::Broken,
        }
    }
}

/// The first place in any stretch of a file where a record surely starts.
pub(crate) fn first_seam(text: &[u8]) -> Option<usize> {
    memchr2_iter(b'\n', b'\r', text).map(|end| end + 1).find(|&at| starts_anew(text, at))
}

fn last_seam(text: &[u8]) -> Option<usize> {
    let mut before = text.len();
    loop {
        before = memrchr2(b'\n', b'\r', &text[..before])?;
        if starts_anew(text, before + 1) {
            return Some(before + 1);
        }
    }
}
