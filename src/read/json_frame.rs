//! Finds where JSON records start and end, by brackets alone. The reader and the decoder share it, which is
//! why no result depends on where a chunk ends.

use memchr::{memchr2_iter, memrchr2};

use super::decoder::is_nested;
use super::literal::{is_comment, opens_record, starts_anew};
use super::members::{MAX_DEPTH, STRUCTURE};
use crate::text::lines::{self, byte, skip, skip_blanks, skip_space};
use crate::text::number;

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

/// How many of the last records are tried as the end of a chunk, and past how many any end will do.
const CUTS_TRIED: usize = 4;
const MOST_UNCUT: usize = 10_000;

/// Where a record ends, and where and in what place the next may start.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Step {
    pub end: usize,
    pub next: usize,
    place: Place,
    is_sound: bool,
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
            [b'{', ..] | [b'[', b'[', b'-' | b'0'..=b'9', ..]
                if self.place == Place::Top && !self.answers =>
            {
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
            let undecided = !self.is_whole
                && text.len() - at < 3
                && !text[at..].iter().any(|&byte| lines::is_end(byte));
            if at == text.len() || undecided {
                return self.is_whole.then_some(Next::End);
            }
            match (self.place, text[at]) {
                _ if is_comment(&text[at..])
                    || text[at..].starts_with(b"```")
                    || text[at] == 0x1a =>
                {
                    at = self.line_end(at)? - 1
                }
                // Files that were joined with `cat` have a byte-order mark at each joint.
                _ if text[at..].starts_with("\u{feff}".as_bytes()) => at += 2,
                (Place::InList, _) if starts_anew(text, at) => {
                    self.place = Place::Top;
                    return Some(Next::Unclosed(at));
                }
                (Place::AfterItem | Place::Unsure, b'{' | b'[')
                    if lines::is_end(byte(text, at.wrapping_sub(1))) && opens_record(text, at) =>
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
        let is_empty_so_far = byte(text, second) == b']'
            && text[second..]
                .iter()
                .filter(|byte| !byte.is_ascii_whitespace())
                .nth(3)
                .is_none();
        if !self.is_whole
            && (second == text.len()
                || is_empty_so_far && byte(text, skip_space(text, second + 1)) == b',')
        {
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
            _ => Some(
                lines::end(text, at) < first && !starts_anew(text, first) && text[first] != b'[',
            ),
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
        if !self.is_whole && text.len() - at < 4 && !ends_line {
            return None;
        }
        let fine = at == text.len()
            || ends_line
            || is_comment(&text[at..])
            || opens_record(text, at) && text[at + 1] != b']';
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
        if stray_row && self.place == Place::AfterItem || !fine && !matches!(text[at], b',' | b']')
        {
            return Some(Err(at));
        }
        self.place = Place::AfterItem;
        Some(Ok(end))
    }

    /// Passes over the record at `start`, well formed or not.
    pub fn extent(&mut self, start: usize) -> Option<Step> {
        let resume_from = match self.skim(start) {
            Skim::Closed(end) => match self.after_value(end)? {
                Ok(next) => {
                    return Some(Step {
                        end,
                        next,
                        place: self.place,
                        is_sound: true,
                    });
                }
                Err(_) => end,
            },
            Skim::CutShort if !self.is_whole => return None,
            _ => start,
        };
        let end = self.resume(start, resume_from)?;
        if self.place != Place::Top {
            self.place = if self.text[end - 1] == b',' {
                Place::InList
            } else {
                Place::Unsure
            };
        }
        Some(Step {
            end,
            next: end,
            place: self.place,
            is_sound: false,
        })
    }

    /// The end of a broken record: just before the next line that starts one.
    fn resume(&self, start: usize, from: usize) -> Option<usize> {
        let text = self.text;
        // Only what starts a line has an indent: the start of any other's line may lie in another chunk.
        let line = lines::start(text, start);
        let indent = if self.place != Place::Top && line > 0 && skip_blanks(text, line) == start {
            start - line
        } else {
            0
        };
        let trimmed = |end: usize| start + text[start..end].trim_ascii_end().len().max(1);
        let mut end = self.line_end(from)?;
        // A record that fills its line is not spread over several.
        if self.place == Place::Top && !matches!(text[start], b'[' | b'{') {
            return Some(end);
        }
        loop {
            let first = skip_space(text, end);
            if first == text.len() {
                return self.is_whole.then(|| trimmed(end));
            }
            let line_end = self.line_end(first)?;
            let depth = first - lines::start(text, first);
            let continues = matches!(
                text[..end].trim_ascii_end().last(),
                Some(b',' | b'[' | b':')
            );
            let starts_one = match text[first] {
                b'[' => !continues || opens_record(text, first),
                b']' => depth < indent,
                other => other == b'{' || other.is_ascii_alphabetic(),
            };
            if starts_one && depth <= indent {
                return Some(trimmed(end));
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
                let end = skip(text, start + 1, |byte| {
                    !matches!(byte, b',' | b']' | b'\n' | b'\r')
                });
                return if end < text.len() {
                    Skim::Closed(start + text[start..end].trim_ascii_end().len().max(1))
                } else {
                    Skim::CutShort
                };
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
        let seam = if self.place == Place::Top {
            last_seam(self.text).unwrap_or(0)
        } else {
            0
        };
        let first = Step {
            end: 0,
            next: seam,
            place: self.place,
            is_sound: true,
        };
        let steps: Vec<_> = self.steps(first).collect();
        // The decoder sees nothing after the cut, which can change how it takes the last records or a broken one.
        let sound = steps.iter().take_while(|step| step.is_sound).count();
        let reads_alike = |steps: &&[Step]| {
            let (last, from) = (
                steps[steps.len() - 1],
                sound.min(steps.len()).saturating_sub(3),
            );
            let decoder = Self {
                text: &self.text[..last.next],
                is_whole: true,
                ends_in_list: last.place != Place::Top,
                ..*self
            };
            decoder.steps(steps[from]).eq(steps[from..].iter().copied())
        };
        let mut candidates = (1..=steps.len())
            .rev()
            .take(CUTS_TRIED)
            .map(|count| &steps[..count]);
        let last = candidates
            .find(reads_alike)
            .or((steps.len() > MOST_UNCUT).then_some(&steps))
            .map_or(first, |steps| steps[steps.len() - 1]);
        self.place = last.place;
        last.next
    }

    /// `first`, and then a step for each record after it.
    fn steps(self, first: Step) -> impl Iterator<Item = Step> {
        std::iter::successors(Some(first), move |step| {
            let mut framer = Self {
                place: step.place,
                ..self
            };
            match framer.next(step.next)? {
                Next::Record(start) => framer.extent(start),
                Next::Unclosed(at) => Some(Step {
                    end: at,
                    next: at,
                    place: framer.place,
                    is_sound: false,
                }),
                Next::End => None,
            }
        })
    }
}

fn skim_string(text: &[u8], mut at: usize) -> Skim {
    loop {
        at = skip(text, at + 1, |byte| {
            byte != b'"' && byte != b'\\' && !lines::is_end(byte)
        });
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
    memchr2_iter(b'\n', b'\r', text)
        .map(|end| end + 1)
        .find(|&at| starts_anew(text, at))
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
