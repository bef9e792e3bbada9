//! JSON Lines and JSON: objects or bare grids, one after another or in a list.

mod frame;
mod lenient;
mod visit;

use std::ops::Range;

pub(crate) use visit::{items, members};

use self::frame::Framer;
use super::detect::{Detector, Head, Layout, Line, Verdict};
use super::fast::JsonShortcut;
use super::large::LargeStart;
use super::mapper::Mapper;
use super::node::{Node, Text};
use super::options::InputFormat;
use super::parse_error::{self, ParseError};
use super::syntax::{Frame, Shortcut, Syntax, Window};
use super::text::brackets::{self, End};
use super::text::{embedded, literal, prose};
use crate::text::lines::{self, byte, skip_blanks};
use crate::text::number;

pub(crate) const JSON: Detector = Detector {
    formats: &[InputFormat::Json],
    detect,
};

fn detect(head: &Head<'_>) -> Verdict {
    let layout = |skip| Verdict::Mine(Layout::new(Json::default(), "JSON", skip));
    if head.is_named(InputFormat::Json) {
        return layout(0);
    }
    let titles = head.titles();
    let Some(first) = head.data else {
        // A line such as `[a, b]` is best explained as JSON that holds no grid.
        let has_list = titles.iter().any(|line| line.text.contains(&b'['));
        let needs_grid = head.options.vocabulary.needs_grid();
        return if head.is_final && has_list && needs_grid {
            layout(0)
        } else {
            head.undecided()
        };
    };
    if !opens_value(first.text) {
        // The rest of a line whose start was cut off: `rid":[[1]]}`.
        let is_tail = memchr::memmem::find(first.text, b"\":").is_some() && titles.is_empty();
        return match head.filled_lines_after(first).next() {
            Some(next) if is_tail && opens_value(next.text) => layout(0),
            None if is_tail && !head.is_final => Verdict::TooShort,
            _ => Verdict::NotMine,
        };
    }
    if is_pasted(head, first, &titles) {
        return Verdict::NotMine;
    }
    // Words right above the records are a broken record. Set apart by a blank line, they are a title.
    let is_set_apart = titles
        .last()
        .is_some_and(|last| last.number + 1 < first.number);
    let is_titled = is_set_apart && titles.iter().all(is_prose);
    layout(if is_titled { first.number } else { 0 })
}

/// Whether the line starts like an object or a list, and not like `{{1}}` or `[link]`.
pub(crate) fn opens_value(line: &[u8]) -> bool {
    let at = skip_blanks(line, 0);
    let next = skip_blanks(line, (at + 1).min(line.len()));
    match byte(line, at) {
        b'{' => byte(line, next) != b'{' && !number::starts_at(line, next),
        b'[' => !byte(line, next).is_ascii_alphabetic() && byte(line, next) != b'(',
        _ => false,
    }
}

fn is_prose(line: &Line<'_>) -> bool {
    !line.text.iter().any(|byte| b"[]{}\"".contains(byte))
}

/// Whether the first value is a literal with words before it or an answer after it.
fn is_pasted(head: &Head<'_>, first: Line<'_>, titles: &[Line<'_>]) -> bool {
    let text = head.text;
    let start = skip_blanks(text, first.start);
    if !prose::has_literal(text, start..start + 1) {
        return false;
    }
    let introduces = |line: &Line<'_>| {
        let words = line.text.trim_ascii();
        let is_caption =
            words.ends_with(b":") || words.starts_with(b"Example") || words.starts_with(b"Input");
        words.ends_with(b"=") || is_prose(line) && is_caption
    };
    let states_answer = |end: usize| {
        let is_beside = byte(text, end) != b',' && prose::answer_beside(text, end).is_some();
        let next_line = lines::next(text, end);
        let is_stated = prose::stated_answer(&text[..lines::end(text, next_line)], end).is_some();
        is_beside
            || prose::answer_below(text, end).is_some()
            || is_stated && !opens_value(&text[next_line..])
    };
    text[start] == b'{'
        || titles.iter().any(introduces)
        || prose::literal_end(text, start).is_some_and(states_answer)
}

#[derive(Clone, Debug, Default)]
struct Json {
    framer: Framer,
}

impl Syntax for Json {
    fn frame(&mut self, window: Window<'_>, at: usize) -> Option<Frame> {
        self.framer.frame(window, at)
    }

    fn finish(&mut self, end: usize) -> Option<Frame> {
        self.framer.finish(end)
    }

    fn parse(&self, record: Range<usize>, mapper: &mut Mapper<'_>) {
        let written = mapper.slice(record.clone());
        match checked(written.clone()) {
            Ok(json) if json.bytes[0] == b'{' => match members(&json) {
                Ok(fields) => mapper.record(record, &fields),
                Err(error) => mapper.broken(record.clone(), error.moved_to(record.start), &[]),
            },
            Ok(json) => mapper.unnamed(record, Node::Json(json)),
            Err(error) => parse_invalid(record, &written, error, mapper),
        }
    }

    fn seam(&self, stretch: &[u8]) -> Option<usize> {
        let mut line_starts = memchr::memchr2_iter(b'\n', b'\r', stretch).map(|end| end + 1);
        line_starts.find(|&at| brackets::is_seam(stretch, at))
    }

    fn large_grid(&self, text: &[u8]) -> Option<LargeStart> {
        LargeStart::of_literal(text)
    }

    fn next_record(&self, stretch: &[u8]) -> Option<usize> {
        let mut later = lines::from(stretch, 0).skip(1).map(|(start, _)| start);
        later.find(|&start| brackets::opens_record(stretch, start))
    }

    fn abandon_record(&mut self) {
        self.framer.abandon_record();
    }

    fn shortcut<'a>(&self) -> Option<Box<dyn Shortcut<'a> + 'a>> {
        Some(Box::new(JsonShortcut::default()))
    }

    fn is_at_top(&self) -> bool {
        self.framer.is_at_top()
    }

    fn duplicate(&self) -> Box<dyn Syntax> {
        Box::new(self.clone())
    }
}

/// The text as one valid JSON value: itself, or else what it was meant to be.
pub(crate) fn checked(text: Text<'_>) -> Result<Text<'_>, ParseError> {
    let Err(error) = visit::check(&text.bytes) else {
        return Ok(text);
    };
    let mended = lenient::mend(&text)?;
    match visit::check(&mended.bytes) {
        Ok(()) => Ok(mended),
        Err(_) if mended.bytes == text.bytes => Err(error),
        // The lines are the same in both, so the fault is on this line of the original.
        Err(later) => {
            let line = lines::count(&mended.bytes[..later.offset]) as usize;
            let start = lines::from(&text.bytes, 0)
                .nth(line)
                .map_or(0, |(start, _)| start);
            Err(later.moved_to(start))
        }
    }
}

/// Adds a record that is no JSON. It may still be a grid in another spelling, or a line of words.
fn parse_invalid(
    record: Range<usize>,
    written: &Text<'_>,
    error: ParseError,
    mapper: &mut Mapper<'_>,
) {
    let text = &*written.bytes;
    let error = match text[0] {
        b'{' => match brackets::end(text, 0, |_| false) {
            End::Closed(end) if end < text.len() => {
                embedded::stray_text(text, end, "the record's closing bracket")
            }
            _ => error,
        },
        _ if !mapper.options.vocabulary.needs_grid() => {
            return mapper.unnamed(record, Node::Text(written.clone()));
        }
        b'[' => match literal::grid(text, 0, &mut mapper.parsers, &mut mapper.batch.cells) {
            Ok(grid) if grid.end == text.len() => {
                let grid = mapper.parsed(record.clone(), grid.shape);
                return mapper.bare(record, Ok(grid), None);
            }
            Ok(grid) => embedded::stray_text(text, grid.end, "the record's closing bracket"),
            Err(error) => error,
        },
        _ => not_a_record(text),
    };
    mapper.broken(
        record.clone(),
        error.shifted(record.start),
        &visit::members_before_fault(written),
    );
}

fn not_a_record(text: &[u8]) -> ParseError {
    let is_pasted =
        prose::find_literal(text, 0).is_some() || prose::stated_answer(text, 0).is_some();
    let cure = if is_pasted && text[0].is_ascii_alphabetic() {
        "; for pasted text use `--from text`"
    } else {
        ""
    };
    let found = parse_error::found(text);
    ParseError::invalid(
        0,
        format_args!("expected a grid or a JSON object, found {found}{cure}"),
    )
}
